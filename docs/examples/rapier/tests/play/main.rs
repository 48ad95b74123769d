//! The game on a simulated network, judged by what its players see.

mod kicking;
mod level;
mod meeting;

use std::time::Duration;

use jostle::Lag;
use jostle::sim::{Seat, Sim};
use jostle_rapier::peer::Peer;
use jostle_rapier::player::{Pad, SIZE};
use jostle_rapier::{DT, Kickabout, Kind, config};
use rapier2d::prelude::*;

/// In milliseconds.
const ROUND_TRIPS: [u64; 5] = [0, 100, 200, 300, 400];

fn lag(round_trip: u64) -> Lag {
    let jitter = Duration::from_millis(round_trip.min(10));
    Lag::round_trip(Duration::from_millis(round_trip)).jitter(jitter).loss(0.05)
}

/// A host, which owns the ball and stands by, and a guest, which the test plays.
struct Match {
    sim: Sim<Kickabout>,
    peers: [Peer; 2],
    host: Seat,
    guest: Seat,
}

impl Match {
    fn new(seed: u64, round_trip: u64, guest_x: f32) -> Self {
        println!("seed {seed} at {round_trip} ms");
        let mut sim = Sim::new(seed);
        sim.set_lag(lag(round_trip)).unwrap();
        let host = sim.host(config()).unwrap();
        let guest = sim.join(host, config()).unwrap();
        let peers = [-13.0, guest_x].map(|x| Peer::new(Vector::new(x, SIZE.y)));
        let mut new = Self { sim, peers, host, guest };
        new.play(4.0, Pad::default());
        new
    }

    fn play(&mut self, seconds: f32, pad: Pad) {
        let pads = [Pad::default(), pad];
        let frame =
            |seat: Seat, net: &mut _| self.peers[seat.index()].frame(net, pads[seat.index()]);
        self.sim.run(Duration::from_secs_f32(seconds), frame).unwrap();
    }

    fn tick(&mut self, pad: Pad) {
        self.play(DT, pad);
    }

    fn ball(&self, screen: Seat) -> Vector {
        let ball = self.sim[screen].objects().find(|it| *it.state() == Kind::Ball);
        ball.unwrap().position().into()
    }

    /// The middle of the bottom of the guest's box.
    fn feet(&self, screen: Seat) -> Vector {
        let mut players = self.sim[screen].objects().filter(|it| *it.state() == Kind::Player);
        let guest = players.find(|it| Some(it.owner()) == self.sim[self.guest].me());
        Vector::from(guest.unwrap().position()) - Vector::Y * SIZE.y / 2.0
    }
}
