//! Starts, plays and ends predicted reactions.

use std::time::Duration;

use glam::Vec2;

use super::Picture;
use super::extrapolation::predicted;
use super::playback::{Playback, Timing};
use super::reaction::{Physics, Reaction};
use crate::object::body::Motion;
use crate::object::entity::Entity;
use crate::object::reference::ReferenceFrame;
use crate::object::store::Store;
use crate::values::{Error, ObjectId, PeerId, ShotId};

/// A reaction allows for no longer round trip than this.
const LONGEST_ROUND_TRIP: Duration = Duration::from_secs(1);

/// The moving platform that a body's reaction is relative to. A holder is none: it throws the body
/// into the world.
fn platform_under(body: &Entity, store: &Store) -> Option<ReferenceFrame> {
    let frame = ReferenceFrame::under(body, store)?;
    let is_holder = store.get(frame.platform)?.seen.drawn.snapshot.shape.solid;
    (!is_holder).then_some(frame)
}

impl Picture {
    fn timing(&self, store: &Store, owner: PeerId) -> Timing {
        let heard = self.owners.get(owner).map_or(store.tick, |owner| owner.heard.min(store.tick));
        Timing { now: store.tick, heard, view_delay: self.view_delay(store, owner) }
    }

    pub(in crate::object) fn react(
        &mut self,
        store: &mut Store,
        id: ObjectId,
        shot: Option<ShotId>,
        reaction: Reaction,
        round_trip: impl Fn(PeerId) -> Duration,
    ) -> Result<(), Error> {
        let config = &self.config;
        let script = reaction.check(&self.config)?;
        let Some(index) = store.index(id).filter(|&index| store.entities[index].owner != store.me)
        else {
            return Ok(());
        };
        let entity = &store.entities[index];
        let round_trip = config.rate.whole_ticks(round_trip(entity.owner).min(LONGEST_ROUND_TRIP));
        let new = || Playback::new(entity, platform_under(entity, store), config);
        let playback = self.reactions.entry(id).or_insert_with(new);
        playback.play(script, shot, store.tick, round_trip, config);
        Ok(())
    }

    pub(in crate::object) fn settle_reaction(
        &mut self,
        store: &Store,
        id: ObjectId,
        shot: ShotId,
        confirmed: bool,
    ) {
        let timing = store.get(id).map(|entity| self.timing(store, entity.owner));
        if let Some((playback, timing)) = self.reactions.get_mut(&id).zip(timing) {
            playback.settle(shot, confirmed, timing, &self.config);
        }
    }

    /// Draws each reacting object in this tick.
    pub(in crate::object) fn play_reactions(&mut self, store: &mut Store) {
        let mut reactions = std::mem::take(&mut self.reactions);
        reactions.retain(|&id, playback| {
            let index = store.index(id).filter(|&index| store.entities[index].owner != store.me);
            index.is_some_and(|index| self.play_reaction(store, index, playback))
        });
        self.reactions = reactions;
    }

    /// Returns whether the reaction goes on.
    fn play_reaction(&mut self, store: &mut Store, index: usize, playback: &mut Playback) -> bool {
        let entity = &store.entities[index];
        let config = &*self.config;
        let timing = self.timing(store, entity.owner);
        let dt = config.rate.dt();
        let coast = |motion: Motion| {
            let predictor = self.predictor.as_ref();
            let state = &entity.history.newest().state;
            let sound = predictor.and_then(|it| predicted(it, motion, state, config));
            sound.unwrap_or(motion.with_position(motion.position + motion.velocity * dt))
        };
        // An own leader has yet to take this tick's step.
        let locate = |id| {
            let (leader, drawn) = store.get(id).map(|it| (it, it.seen.drawn))?;
            let ahead = if leader.is_own() { dt } else { 0.0 };
            Some(drawn.position + drawn.snapshot.motion(config.step).velocity * ahead)
        };
        let frame = platform_under(entity, store);
        playback.advance(
            entity,
            timing,
            &Physics { coast: &coast, locate: &locate, frame, config },
        );

        let leader = playback.script(store.tick).and_then(|(script, age)| script.leader(age));
        let is_held = leader.is_some()
            && entity.drawn_platform() == leader
            && playback.is_answered(timing.heard);
        let lead = config.wrap.shortest(playback.motion.position - entity.seen.before_lead);
        let has_joined = playback.is_due(store.tick) && lead.length() < config.step.0;
        let goes_on = !(entity.seen.teleported || is_held || has_joined);
        let config = &*self.config;
        let entity = &mut store.entities[index];
        if is_held && !entity.seen.teleported {
            entity.drawing.riding.glide_from(&mut entity.seen, lead, config);
        } else if goes_on {
            let carried = frame.map_or(Vec2::ZERO, |frame| frame.stride / dt);
            entity.seen.drawn.snapshot.velocity =
                config.step.for_speed().fix(playback.motion.velocity + carried);
        }
        self.set_lead(store, store.ids[index], goes_on.then_some(lead));
        let seen = &mut store.entities[index].seen;
        seen.reacting = goes_on;
        seen.is_overdue = goes_on && playback.is_overdue(store.tick, &self.config);
        seen.led_by = if goes_on { leader } else { None };
        goes_on
    }
}
