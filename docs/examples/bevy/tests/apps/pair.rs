//! Two apps on a simulated network, each with a frame rate of its own.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use jostle::sim::Network;
use jostle::{Lag, Session};
use jostle_bevy::game::config;

use crate::screen::Screen;

const FRAMES_PER_SECOND: [u32; 2] = [144, 25];

pub struct Pair {
    pub host: Screen,
    pub guest: Screen,
    pub network: Network,
    last_frames: [Duration; 2],
}

impl Pair {
    /// A host, and a guest with no session yet, at 150 ms with jitter and loss.
    pub fn apart(seed: u64) -> Self {
        println!("seed {seed}");
        let network = Network::new(seed);
        let lag = Lag::round_trip(Duration::from_millis(150)).jitter(Duration::from_millis(10));
        network.set_lag(lag.loss(0.05)).unwrap();
        let (socket, mut host) = (network.socket(), Screen::new());
        host.connect(Session::host(socket, config()));
        Self { host, guest: Screen::new(), network, last_frames: default() }
    }

    pub fn joined(seed: u64) -> Self {
        let mut pair = Self::apart(seed);
        pair.join();
        pair
    }

    pub fn join(&mut self) {
        let invite = self.host.net().invite().unwrap();
        self.guest.connect(Session::join(self.network.socket(), invite, config()));
        self.play(3.0);
    }

    pub fn screens(&mut self) -> [&mut Screen; 2] {
        [&mut self.host, &mut self.guest]
    }

    pub fn play(&mut self, seconds: f32) {
        self.run(seconds, 2);
    }

    /// Runs the host alone, so that the guest's next frame is this much longer.
    pub fn freeze_guest(&mut self, seconds: f32) {
        self.run(seconds, 1);
    }

    fn run(&mut self, seconds: f32, apps: usize) {
        let end = self.network.now() + Duration::from_secs_f32(seconds);
        while self.network.now() < end {
            let next = |app: usize| {
                (self.last_frames[app] + Duration::from_secs(1) / FRAMES_PER_SECOND[app], app)
            };
            let (due, app) = (0..apps).map(next).min().unwrap();
            self.network.advance_to(due);
            let now = self.network.now();
            let frame = now - std::mem::replace(&mut self.last_frames[app], now);
            self.screens()[app].insert_resource(TimeUpdateStrategy::ManualDuration(frame)).update();
        }
    }
}
