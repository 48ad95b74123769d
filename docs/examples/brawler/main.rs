//! The tutorial's game, played by a bot and drawn as a line of text.
//!
//!     cargo run --example brawler -- host 127.0.0.1:7777
//!     cargo run --example brawler -- join 127.0.0.1:0 127.0.0.1:7777
//!     cargo test --example brawler
//!
//! On another machine, `join` needs the room code that `host` prints. `public ADDRESS` hosts for
//! anyone, and `list ADDRESS` finds such matches.

mod connect;
mod game;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use game::{Brawl, Look, Pad};
use glam::Vec2;
use jostle::{Session, Status};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let mut net = match Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["host", bind] => connect::host(bind)?,
        ["join", bind, typed] => connect::join(bind, typed)?,
        ["public", bind] => connect::host_in_public(bind)?,
        ["list", bind] => {
            for listed in connect::public_matches(bind)? {
                println!("{} at {}: {} free seats", listed.name, listed.address, listed.free_seats);
            }
            return Ok(());
        }
        _ => return Err("usage: host BIND | public BIND | list BIND | join BIND CODE".into()),
    };
    let started = Instant::now();
    let mut game = Brawl::default();
    while net.status() != Status::Closed {
        let pad = bot(&net);
        game.frame(&mut net, started.elapsed(), pad)?;
        draw(&net)?;
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

/// Runs at the first enemy that this peer draws, and shoots. It is ready whenever a round is won.
fn bot(net: &Session<Brawl>) -> Pad {
    let place = |own| net.objects().find(|o| o.is_own() == own).map(|o| Vec2::from(o.position()));
    let way = place(false).zip(place(true)).and_then(|(enemy, me)| (enemy - me).try_normalize());
    let jump = net.current_tick().number() % 70 == 0 && net.is_arbiter();
    let ready = net.match_state().score.values().any(|&count| count == 5);
    Pad { run: way.map_or(0.0, |way| way.x.signum()), jump, shield: false, fire: way, ready }
}

fn draw(net: &Session<Brawl>) -> io::Result<()> {
    let draw_fighter =
        |[x, y]: [f32; 2], look: &Look| print!("[{} at {x:.0},{y:.0}] ", look.health);
    let draw_shot = |[x, _]: [f32; 2]| print!("*{x:.0} ");
    print!("\r\x1b[Kscore {:?} ", Vec::from_iter(net.match_state().score.values()));
    for object in net.objects() {
        draw_fighter(object.smooth_position(), object.state());
    }
    for shot in net.projectiles() {
        draw_shot(shot.smooth_position);
    }
    io::stdout().flush()
}
