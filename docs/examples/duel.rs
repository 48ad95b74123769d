//! A whole two-peer game, in two terminals. Type `a`, `d` or `s` and Enter to run left, run right
//! or stop, and `f` to fire. Three hits win.
//!
//!     cargo run --example duel -- host 127.0.0.1:7777
//!     cargo run --example duel -- join 127.0.0.1:7777

use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{env, sync::mpsc, thread};

use jostle::{Body, Config, Event, Motion, Session, Shot, Status, Udp, Weapon, WeaponId};

struct Duel;

impl jostle::Game for Duel {
    type State = u8; // health
    type Message = ();
    type Shot = ();
    type Match = ();
}

const GUN: WeaponId = WeaponId::new(0);
const WIDTH: f32 = 640.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = Config::new("duel", "1").max_peers(2);
    let config = config.weapon(GUN, Weapon::projectile(400.0, Duration::from_secs(2)));
    let (mut net, mut x, mut facing) = match (env::args().nth(1).as_deref(), env::args().nth(2)) {
        (Some("host"), Some(at)) => (Session::<Duel>::host(Udp::bind(at)?, config)?, 160.0, 1.0),
        (Some("join"), Some(at)) => {
            let udp = Udp::bind(if at.starts_with("127.") { "127.0.0.1:0" } else { "0.0.0.0:0" })?;
            let host = udp.resolve(at)?;
            (Session::join(udp, host, config)?, 480.0, -1.0)
        }
        _ => return Err("usage: duel host|join ADDRESS:PORT".into()),
    };
    let (typed, keys) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|l| typed.send(l))
    });

    let (started, mut me, mut speed, mut health) = (Instant::now(), None, 0.0, 3_u8);
    loop {
        net.receive(started.elapsed())?;
        for _ in 0..net.ticks_due() {
            net.tick();
            if let (Some(me), Status::Joined) = (me, net.status()) {
                match keys.try_recv().unwrap_or_default().trim() {
                    "a" => (speed, facing) = (-120.0, -1.0),
                    "d" => (speed, facing) = (120.0, 1.0),
                    "s" => speed = 0.0,
                    "f" => _ = net.fire(me, Shot::new(GUN, [x, 0.0], [facing, 0.0]))?,
                    _ => {}
                }
                let [step, _] = net.collide(me, [speed / 60.0, 0.0])?.step();
                let moved = (x + step).clamp(0.0, WIDTH) - x;
                x += moved;
                net.update(me, Motion::new([x, 0.0], [moved * 60.0, 0.0]), &health)?;
            }
            net.step_projectiles(&());
        }
        while let Some(event) = net.next_event() {
            match event {
                Event::Joined { .. } => {
                    me = Some(net.spawn(Body::new([x, 0.0], [10.0; 2]), &health)?)
                }
                Event::Hit(hit) if Some(hit.target) == me => health = health.saturating_sub(1),
                Event::PeerLeft { .. } => net.leave(),
                Event::JoinFailed { reason, .. } => return Err(reason.into()),
                Event::Closed { .. } => {
                    println!("\nYou {}.", if health > 0 { "win" } else { "lose" });
                    return Ok(());
                }
                _ => {}
            }
        }
        if health == 0 {
            net.leave();
        }
        net.send()?;

        let mut row = ['_'; 65];
        let shots = net.projectiles().map(|shot| (shot.position[0], '-'));
        let fighters = net.objects().map(|o| (o.position()[0], char::from(b'0' + o.state() % 10)));
        for (x, mark) in shots.chain(fighters).filter(|(x, _)| (0.0..=WIDTH).contains(x)) {
            row[(x / 10.0) as usize] = mark;
        }
        print!("\r{} ", String::from_iter(row));
        io::stdout().flush()?;
        thread::sleep(Duration::from_millis(10));
    }
}
