//! A whole two-peer game, in two terminals. Type `a`, `d` or `s` and Enter to run left, run right
//! or stop, and `f` to fire. Three hits win.
//!
//!     cargo run --example duel -- host 127.0.0.1:7777
//!     cargo run --example duel -- join 127.0.0.1:7777
//!
//! On a LAN, host on `0.0.0.0:0`, and join with the room code that the host prints.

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
            (Session::join(udp, at, config)?, 480.0, -1.0)
        }
        _ => return Err("usage: duel host ADDRESS:PORT | join CODE".into()),
    };
    let (typed, keys) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|l| typed.send(l))
    });

    let (started, mut me, mut speed, mut health) = (Instant::now(), None, 0.0, 3_u8);
    let mut refusal = None;
    while net.status() != Status::Closed {
        net.frame(started.elapsed(), &(), |net, event| {
            match (event, me) {
                (Event::Joined { .. }, _) => {
                    println!("The room code is {}.", net.room_code()?);
                    me = Some(net.spawn(Body::new([x, 0.0], [10.0; 2]), &health)?)
                }
                (Event::Tick, Some(me)) => {
                    match keys.try_recv().unwrap_or_default().trim() {
                        "a" => (speed, facing) = (-120.0, -1.0),
                        "d" => (speed, facing) = (120.0, 1.0),
                        "s" => speed = 0.0,
                        "f" => _ = net.fire(me, Shot::new(GUN, [x, 0.0], [facing, 0.0]))?,
                        _ => {}
                    }
                    x = (x + net.collide(me, [speed / 60.0, 0.0])?.step()[0]).clamp(0.0, WIDTH);
                    net.update(me, Motion::moved_to([x, 0.0]), &health)?;
                }
                (Event::Hurt { .. }, _) => {
                    health -= 1;
                    if health == 0 {
                        net.leave();
                    }
                }
                (Event::PeerLeft { .. }, _) => net.leave(),
                (Event::JoinFailed { reason, .. }, _) => refusal = Some(reason),
                _ => {}
            }
            Ok(())
        })?;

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
    if let Some(reason) = refusal {
        return Err(reason.into());
    }
    println!("\nYou {}.", if health > 0 { "win" } else { "lose" });
    Ok(())
}
