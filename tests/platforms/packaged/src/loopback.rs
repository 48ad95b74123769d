//! A short match over real sockets, which the guests join by an invite.

use std::thread;
use std::time::{Duration, Instant};

use jostle::{Session, Status, Udp};

use crate::peer::Peer;
use crate::rules::{RingOut, config};
use crate::{Outcome, ensure};

/// The deadline of each wait, and the peers' timeout. It is far more than a busy machine needs.
const PATIENCE: Duration = Duration::from_secs(60);

struct Machine {
    net: Session<RingOut>,
    peer: Peer,
    booted: Instant,
}

impl Machine {
    fn new(net: Session<RingOut>) -> Self {
        Self { net, peer: Peer::default(), booted: Instant::now() }
    }

    fn join(pasted: &str) -> Outcome<Self> {
        let config = config().timeout(PATIENCE);
        Ok(Self::new(Session::join(Udp::bind("127.0.0.1:0")?, pasted, config)?))
    }
}

fn run_until(room: &mut [Machine], goal: &str, reached: impl Fn(&[Machine]) -> bool) -> Outcome {
    let deadline = Instant::now() + PATIENCE;
    while !reached(room) {
        ensure(Instant::now() < deadline, goal)?;
        for Machine { net, peer, booted } in &mut *room {
            peer.frame(net, booted.elapsed())?;
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

pub fn play() -> Outcome {
    let host = Machine::new(Session::host(Udp::bind("127.0.0.1:0")?, config().timeout(PATIENCE))?);
    let invite = host.net.invite()?.to_string();
    let mut room = [host, Machine::join(&invite)?, Machine::join(&invite)?];

    run_until(&mut room, "everyone sees hits, and has a contact", |room| {
        room.iter().all(|m| m.net.match_state().hits >= 5 && m.peer.contacts > 0)
    })?;
    room.iter_mut().for_each(|m| m.peer.resting = true);
    run_until(&mut room, "the shots land, and the scores agree", |room| {
        let score = room[0].net.match_state();
        room.iter().all(|m| m.net.projectiles().count() == 0 && m.net.match_state() == score)
    })?;
    println!("udp: {:?}", room[0].net.match_state());

    room.iter_mut().for_each(|m| m.net.leave());
    run_until(&mut room, "everyone has left", |room| {
        room.iter().all(|m| m.net.status() == Status::Closed)
    })
}
