//! A projectile as it is told to a peer that has just joined.

use super::flight::Flight;
use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::combat::message::{ResumedShot, Stuck};
use crate::game::Data;
use crate::object::Objects;

impl<D: Data> TrackedShot<D> {
    pub(super) fn describe(&self) -> ResumedShot<D> {
        let stuck = if let ShotPhase::Stuck { anchor, until } = self.state.phase() {
            let (body, offset) = match anchor {
                Anchor::Level(point) => (None, point),
                Anchor::Body { body, teleports, offset } => (Some((body, teleports)), offset),
            };
            Some(Stuck { body, offset: self.config.step.fix(offset), until: until.into() })
        } else {
            None
        };
        let spawn = self.spawn.clone();
        let extras = self.extras.clone();
        ResumedShot { number: self.id.number, spawn, extras, flight: self.flight, stuck }
    }

    /// Takes it up from where its owner has it.
    pub(crate) fn resume(&mut self, flight: Flight, stuck: Option<Stuck>, objects: &Objects) {
        self.restart(flight);
        self.blend.iter_mut().for_each(|blend| blend.resumed = true);
        // A ruling on a reflection may have been given before this peer joined.
        self.state.confirm_title();
        if let Some((stuck, sticks)) =
            stuck.zip(self.weapon.sticks).filter(|_| self.state.is_open())
        {
            let now = objects.tick();
            let offset = self.config.step.float(stuck.offset);
            let anchor = stuck.body.map_or(Anchor::Level(offset), |(body, teleports)| {
                Anchor::Body { body, teleports, offset }
            });
            let until = stuck.until.near(now).min(now + self.config.rate.whole_ticks(sticks));
            self.state.land(Some(anchor), until);
            self.keep_after(until);
        }
    }
}
