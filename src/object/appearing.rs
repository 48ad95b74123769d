//! Lets objects into the picture and out of it as their cues come due.

use super::Objects;
use super::cues::{Cue, CueKind};
use super::history::History;
use super::picture::seen::Seen;
use super::snapshots::feed::Replica;
use crate::clock::{MatchTime, ShortTick};
use crate::values::{ObjectId, PeerId};

/// No honest peer's clock is this many ticks ahead, so a spawn or a despawn waits for no later tick.
const LATEST_CUE: i64 = 30;

impl Objects {
    pub(super) fn cue(&mut self, kind: CueKind, owner: PeerId, object: ObjectId, tick: ShortTick) {
        let tick = tick.near(self.store.tick).min(self.store.tick + LATEST_CUE);
        self.cues.push(Cue { kind, object, owner, tick });
        let reached = MatchTime::from(self.store.tick) - self.view_delay(owner) >= tick.into();
        if owner == self.store.me || (reached && kind == CueKind::Spawn) {
            self.cues.release(|cue| cue.object == object);
        }
    }

    pub(super) fn advance_cues(&mut self) {
        let mut cues = std::mem::take(&mut self.cues);
        cues.advance(|owner| MatchTime::from(self.store.tick) - self.view_delay(owner));
        self.cues = cues;
    }

    /// Lets every spawn and despawn happen now, as when the picture stands still.
    pub(crate) fn release_cues(&mut self) {
        self.cues.release(|_| true);
    }

    /// Lets the objects that `named` picks appear now, as the game is about to hear of them.
    pub(crate) fn reveal(&mut self, named: impl Fn(ObjectId) -> bool) {
        self.cues.release(|cue| cue.kind == CueKind::Spawn && named(cue.object));
    }

    /// Lets the next object that is due appear in the picture or leave it.
    pub(crate) fn next_cue(&mut self) -> Option<Cue> {
        let cue = self.cues.next_due()?;
        let index = self.store.index(cue.object)?;
        if cue.kind == CueKind::Spawn {
            self.store.entities[index].drawing.appeared = true;
            self.picture.broad_phase.file(&mut self.store.entities[index]);
            return Some(cue);
        }
        self.store.ids.remove(index);
        let mut entity = self.store.entities.remove(index);
        self.picture.broad_phase.remove(&mut entity);
        self.reindex();
        let last = entity.history.newest().clone();
        entity.seen = Seen::new(self.store.config.step.float(last.snapshot.position), &last);
        entity.history = History::new(last, 0, self.store.config.wrap);
        entity.own = None;
        entity.replica = Replica::incoming();
        self.departed.keep(entity);
        Some(cue)
    }
}
