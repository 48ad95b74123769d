//! A replay together with the effects that its events cause.

use std::time::Duration;

use jostle::{Error, MatchTime, Replay};

use super::effects::{self, Effects};
use super::world::World;
use crate::brawl::Brawl;
use crate::units::TICK_RATE;

#[derive(Debug)]
pub struct Screening {
    pub replay: Replay<Brawl>,
    effects: Effects,
    shown: Option<MatchTime>,
}

impl Screening {
    pub fn new(replay: Replay<Brawl>) -> Self {
        Self { replay, effects: Effects::default(), shown: None }
    }

    /// For a jump it starts a little earlier, so that the effects that last until then are there.
    pub fn show(&mut self, time: MatchTime) -> Result<World, Error> {
        let run_up = f64::from(effects::LONGEST) * TICK_RATE as f64;
        if !self.shown.replace(time).is_some_and(|shown| (0.0..run_up).contains(&(time - shown))) {
            self.effects = Effects::default();
            self.replay.seek(time - run_up)?;
        }
        let seconds = (time - self.replay.time()) / TICK_RATE as f64;
        let elapsed = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.replay.play(elapsed, |replay, event| self.effects.observe(replay, &event))?;
        Ok(World::of(&self.replay, &self.effects))
    }
}
