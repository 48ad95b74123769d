//! A match in which everyone roams and shoots, with the figures that its players would notice.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jostle::sim::Seat;
use jostle::{Event, Lag, Rect, Shot};

use super::{Dice, Fighter, LASER, Match, Turn, distance};

/// A datagram as it enters its sender's uplink.
#[derive(Clone, Copy)]
pub struct Departed {
    pub time: Duration,
    pub queue_delay: Duration,
    /// With the headers of UDP and IP.
    pub bits: usize,
}

pub struct Skirmish {
    pub game: Match,
    dice: Dice,
}

impl Skirmish {
    pub fn new(seed: u64, peers: usize, lag: Lag) -> Self {
        let mut game = Match::new(seed, peers, lag);
        let width = 100.0 * peers as f32 + 300.0;
        game.walls = [-100.0, width].map(|x| Rect::new([x, -500.0], [100.0, 1000.0])).into();
        for seat in game.seats.clone() {
            game.spawn(seat, 100.0 * seat.index() as f32);
        }
        let mut skirmish = Self { game, dice: Dice::new(seed) };
        skirmish.play(2000);
        skirmish.take_hits();
        skirmish
    }

    /// Everyone fires at the nearest body twice a second.
    pub fn play(&mut self, millis: u64) {
        self.game.play(millis, |Turn { seat, net, player }| {
            let (tick, Some(fighter)) = (net.current_tick(), player.fighters.first_mut()) else {
                return;
            };
            fighter.roam(tick, &mut self.dice);
            let Fighter { id, at, .. } = *fighter;
            let others = net.objects().filter(|object| !object.is_own()).map(|o| o.position());
            if (tick.number() + 7 * seat.index() as i64) % 30 == 0
                && let Some([x, y]) =
                    others.min_by(|a, b| distance(*a, at).total_cmp(&distance(*b, at)))
            {
                net.fire(id, Shot::new(LASER, at, [x - at[0] + 0.01, y - at[1]])).unwrap();
            }
        });
    }

    /// Plays until `done`, and returns how long that took.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&Match) -> bool) -> Duration {
        let start = self.game.sim.now();
        while !done(&self.game) {
            assert!(self.game.sim.now() < start + Duration::from_secs(300), "gave up waiting");
            self.play(20);
        }
        self.game.sim.now() - start
    }

    /// How many shooters' hits were confirmed and denied since the last call, which drops them.
    pub fn take_hits(&mut self) -> Hits {
        let mut hits = Hits::default();
        for seat in self.game.seats.clone() {
            let me = self.game.sim[seat].me();
            self.game[seat].events.retain(|event| {
                hits.confirmed +=
                    usize::from(matches!(event, Event::Hit(hit) if Some(hit.shot.peer()) == me));
                hits.denied += usize::from(matches!(event, Event::HitDenied { .. }));
                matches!(
                    event,
                    Event::Joined { .. }
                        | Event::Message { .. }
                        | Event::Stalled { .. }
                        | Event::PeerLeft { .. }
                )
            });
        }
        hits
    }

    /// Records from now on what a machine sends. The closure gives what it has recorded so far.
    pub fn watch(&self, seat: Seat) -> impl Fn() -> Vec<Departed> + use<> {
        let (log, address) =
            (Arc::new(Mutex::new(Vec::new())), self.game.sim.address(seat).cloned());
        let shared = log.clone();
        self.game.sim.network().set_filter(move |datagram| {
            if Some(datagram.from) == address.as_ref() {
                let (time, queue_delay, bits) =
                    (datagram.time, datagram.queue_delay, 8 * (datagram.bytes.len() + 28));
                shared.lock().unwrap().push(Departed { time, queue_delay, bits });
            }
            true
        });
        move || log.lock().unwrap().clone()
    }
}

#[derive(Debug, Default)]
pub struct Hits {
    pub confirmed: usize,
    pub denied: usize,
}

impl Hits {
    pub fn share(&self) -> f64 {
        self.confirmed as f64 / (self.confirmed + self.denied) as f64
    }
}
