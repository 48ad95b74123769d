//! What has bent a flight, from which it can be flown again without asking the level.
//!
//! The level may have changed since, and flight that has happened stays as it was.

use std::collections::VecDeque;

use super::flight::{Flight, Leg};

/// How many bends are kept. A rolling grenade adds one per tick, and a claim is about a second old
/// at most.
const BENDS_KEPT: usize = 512;

#[derive(Clone, Copy, Debug)]
enum Bend {
    /// A leg met the level, and left the flight like this.
    Level(Leg, Flight),
    /// Its owner redirected it, or a blast did.
    Turn(Flight),
}

impl Bend {
    fn flight(&self) -> Flight {
        let (Self::Level(_, flight) | Self::Turn(flight)) = self;
        *flight
    }
}

#[derive(Debug)]
pub(super) struct Trail {
    base: Flight,
    /// In order of age.
    bends: VecDeque<Bend>,
    /// Turns at ages that the flight has not reached here.
    ahead: VecDeque<Flight>,
}

impl Trail {
    pub(super) fn new(base: Flight) -> Self {
        Self { base, bends: VecDeque::new(), ahead: VecDeque::new() }
    }

    pub(super) fn start_from(&mut self, base: Flight) {
        self.base = base;
    }

    fn push(&mut self, bend: Bend) {
        self.bends.push_back(bend);
        if self.bends.len() > BENDS_KEPT {
            self.base = self.bends.pop_front().map_or(self.base, |oldest| oldest.flight());
        }
    }

    pub(super) fn record(&mut self, leg: Leg, after: Flight) {
        if leg.met_level {
            self.push(Bend::Level(leg, after));
        }
    }

    /// The newest flight that its owner has vouched for.
    pub(super) fn last_turn(&self) -> Flight {
        let turn = self.bends.iter().rfind(|bend| matches!(bend, Bend::Turn(_)));
        self.ahead.back().copied().or(turn.map(Bend::flight)).unwrap_or(self.base)
    }

    /// Makes `turn` the flight from its age on: at once, if `flight` has reached that age.
    pub(super) fn turn(&mut self, flight: &mut Flight, turn: Flight) {
        if turn.age > flight.age {
            self.ahead.truncate(BENDS_KEPT);
            self.ahead.push_back(turn);
        } else if turn.age >= self.base.age {
            while self.bends.pop_back_if(|bend| bend.flight().age > turn.age).is_some() {}
            self.push(Bend::Turn(turn));
            *flight = turn;
        }
    }

    /// Makes the turns that `flight` has now reached.
    pub(super) fn catch_up(&mut self, flight: &mut Flight) {
        while let Some(turn) = self.ahead.pop_front_if(|turn| turn.age <= flight.age) {
            self.turn(flight, turn);
        }
    }

    /// Makes the next turn that the flight stopped short of, and says whether there was one.
    pub(super) fn skip_to_turn(&mut self, flight: &mut Flight) -> bool {
        let Some(turn) = self.ahead.pop_front() else { return false };
        self.push(Bend::Turn(turn));
        *flight = turn;
        true
    }

    /// Every leg with the flight after it. Those up to the age `flown` are as they happened, and
    /// `step` is told whether it must ask the level for one. With no trail it flies from `launch`.
    pub(super) fn replay(
        trail: Option<&Self>,
        launch: Flight,
        flown: u32,
        step: impl Fn(&mut Flight, bool) -> Leg,
    ) -> impl Iterator<Item = (Leg, Flight)> {
        let bends = trail.into_iter().flat_map(|trail| {
            trail.bends.iter().copied().chain(trail.ahead.iter().map(|&turn| Bend::Turn(turn)))
        });
        let (mut bends, mut next) = (bends.peekable(), Some(trail.map_or(launch, |t| t.base)));
        std::iter::from_fn(move || {
            let mut flight = next?;
            while let Some(bend) = bends.next_if(|bend| bend.flight().age <= flight.age) {
                if let Bend::Turn(turn) = bend {
                    flight = turn;
                }
            }
            let happened = flight.age < flown;
            let leg = match bends.peek() {
                Some(&Bend::Level(leg, after)) if happened && after.age - 1 == flight.age => {
                    flight = after;
                    leg
                }
                _ => step(&mut flight, !happened),
            };
            next = match leg.stop {
                None => Some(flight),
                Some(_) => bends.find(|bend| matches!(bend, Bend::Turn(_))).map(|b| b.flight()),
            };
            Some((leg, flight))
        })
    }
}
