//! The states that a shot passes through on one peer, and every transition between them.

use glam::Vec2;
use smallvec::SmallVec;

use super::flight::Stop;
use crate::clock::Tick;
use crate::object::snapshot::Snapshot;
use crate::values::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShotPhase {
    Flying,
    /// It has met a body, at `offset` from its centre, and waits for the word of that body's owner.
    /// With no `until`, it waits for as long as this peer's prediction of the hit is open.
    Held {
        body: ObjectId,
        offset: Vec2,
        until: Option<Tick>,
    },
    /// Its flight has stopped here, but it may have been reflected or steered before that. It stays
    /// in sight until word of that has had time to come.
    Lingering {
        stop: Stop,
        until: Tick,
    },
    /// It has stopped here, but another peer will say how it ended.
    Stopped,
    Stuck {
        anchor: Anchor,
        until: Tick,
    },
    Ended,
}

/// What a stuck shot sticks in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    Level(Vec2),
    /// It is `offset` from the body's centre, and falls off at the body's next teleport.
    Body {
        body: ObjectId,
        teleports: u32,
        offset: Vec2,
    },
}

/// What has used a shot up. It only moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// Nothing has, so its owner may still redirect it, even if it has ended here.
    Open,
    /// A claim or a verdict has ended it in a body.
    Absorbed,
    /// It was ended early, cleared, caught or reflected, and hits nothing more.
    Removed,
}

/// Who has the right to a shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Title {
    /// It is a reflection, and its hits wait until the referee of the shot before it agrees.
    Provisional,
    Owned,
    /// A body has caught or reflected it, and no other can.
    Taken,
}

/// What is known of a shot's meeting with one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Its shooter or the body's owner saw it hit.
    Seen,
    /// The hit has been proposed on this peer, whatever the game has made of it.
    Struck,
    /// The body's owner has kept the shot, whether or not the hit counts.
    Answered,
    /// The body's owner says that it went past.
    Missed,
    Splashed,
}

/// What a body has of a shot's room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    None,
    /// A claim or an award has kept room for its hit, or for its taking the shot instead.
    Reserved,
    /// Its owner's answer has used that room.
    Used,
}

#[derive(Clone, Copy, Debug)]
struct MetBody {
    body: ObjectId,
    outcome: Outcome,
    /// The age at which its shooter saw the hit.
    age: Option<u32>,
    /// How often the body had teleported by then.
    teleports: Option<u32>,
    share: Share,
}

#[derive(Debug)]
pub(crate) struct ShotState {
    phase: ShotPhase,
    fate: Fate,
    has_blown: bool,
    /// Whether it has left this screen for a catch or a reflection that has yet to be ruled on.
    is_set_aside: bool,
    title: Title,
    /// It meets a body at most once.
    met: SmallVec<[MetBody; 1]>,
}

impl ShotState {
    pub(super) fn new(title: Title) -> Self {
        let phase = ShotPhase::Flying;
        let met = SmallVec::new();
        Self { phase, fate: Fate::Open, has_blown: false, is_set_aside: false, title, met }
    }

    pub(crate) fn phase(&self) -> ShotPhase {
        self.phase
    }

    pub(crate) fn title(&self) -> Title {
        self.title
    }

    pub(crate) fn is_flying(&self) -> bool {
        self.phase == ShotPhase::Flying
    }

    /// Whether it, or at least its picture, is on its way.
    pub(crate) fn can_hit(&self) -> bool {
        matches!(self.phase, ShotPhase::Flying | ShotPhase::Lingering { .. })
    }

    /// Whether there is nothing to fly or to draw.
    pub(crate) fn is_over(&self) -> bool {
        matches!(self.phase, ShotPhase::Ended | ShotPhase::Stopped)
    }

    /// Whether nothing has used it up.
    pub(crate) fn is_open(&self) -> bool {
        self.fate == Fate::Open && !self.has_blown
    }

    pub(crate) fn is_removed(&self) -> bool {
        self.fate == Fate::Removed
    }

    pub(crate) fn can_blow(&self) -> bool {
        !self.has_blown && !self.is_removed()
    }

    pub(crate) fn is_set_aside(&self) -> bool {
        self.is_set_aside
    }

    /// The body that it is held at.
    pub(crate) fn held_at(&self) -> Option<ObjectId> {
        if let ShotPhase::Held { body, .. } = self.phase { Some(body) } else { None }
    }

    /// Where on this body it is held, if it is.
    pub(crate) fn offset_on(&self, target: ObjectId) -> Option<Vec2> {
        match self.phase {
            ShotPhase::Held { body, offset, .. } if body == target => Some(offset),
            _ => None,
        }
    }

    fn find(&self, body: ObjectId) -> Option<&MetBody> {
        self.met.iter().find(|met| met.body == body)
    }

    pub(crate) fn outcome(&self, body: ObjectId) -> Option<Outcome> {
        self.find(body).map(|met| met.outcome)
    }

    pub(crate) fn claimed_age(&self, body: ObjectId) -> Option<u32> {
        self.find(body)?.age
    }

    /// How many bodies it has met with one of these outcomes.
    pub(crate) fn count(&self, outcomes: &[Outcome]) -> usize {
        self.met.iter().filter(|met| outcomes.contains(&met.outcome)).count()
    }

    /// Notes that it was seen to hit a body, at this age if its shooter saw it.
    pub(crate) fn see(&mut self, body: ObjectId, age: Option<u32>) {
        match self.met.iter_mut().find(|met| met.body == body) {
            Some(known) => known.age = known.age.or(age),
            None => self.met.push(MetBody {
                body,
                outcome: Outcome::Seen,
                age,
                teleports: None,
                share: Share::None,
            }),
        }
    }

    /// Notes which of a body's snapshots it met, so that it follows no teleport.
    pub(crate) fn pin(&mut self, body: ObjectId, snapshot: &Snapshot) {
        for met in self.met.iter_mut().filter(|met| met.body == body) {
            met.teleports = Some(snapshot.discontinuities.teleports);
        }
    }

    /// How often a body had teleported when the shot met it.
    pub(super) fn teleports_of(&self, body: ObjectId) -> Option<u32> {
        self.find(body)?.teleports
    }

    /// Whether a teleport lies between this snapshot of a body and the one that the shot met.
    pub(crate) fn is_parted_from(&self, body: ObjectId, snapshot: &Snapshot) -> bool {
        self.teleports_of(body).is_some_and(|then| then != snapshot.discontinuities.teleports)
    }

    /// Notes the word of a body's owner. A direct hit stands, whatever follows.
    pub(crate) fn judge(&mut self, body: ObjectId, outcome: Outcome) {
        self.see(body, None);
        for met in self.met.iter_mut().filter(|met| met.body == body) {
            if met.outcome != Outcome::Struck {
                met.outcome = outcome;
            }
        }
    }

    /// Notes that it has gone past a body after all, which frees the room that the body had.
    pub(crate) fn miss(&mut self, body: ObjectId) {
        self.see(body, None);
        for met in self.met.iter_mut().filter(|met| met.body == body) {
            met.outcome = Outcome::Missed;
            met.share = Share::None;
        }
    }

    /// Gives a body some of its room, unless that body's owner has let it go past since.
    pub(crate) fn award(&mut self, body: ObjectId) {
        self.see(body, None);
        for met in self.met.iter_mut().filter(|met| met.body == body) {
            if met.outcome != Outcome::Missed {
                met.share = met.share.max(Share::Reserved);
            }
        }
    }

    /// Notes that a body has stopped it or been pierced by it, whether or not the hit counts.
    pub(crate) fn use_room(&mut self, body: ObjectId) {
        self.judge(body, Outcome::Answered);
        for met in self.met.iter_mut().filter(|met| met.body == body) {
            met.share = Share::Used;
        }
    }

    /// How much of its room is not to be had by this body.
    pub(crate) fn room_denied_to(&self, body: ObjectId) -> usize {
        let is_gone = |met: &&MetBody| match met.share {
            Share::None => false,
            Share::Reserved => met.body != body,
            Share::Used => true,
        };
        self.met.iter().filter(is_gone).count()
    }

    pub(super) fn hold(&mut self, body: ObjectId, offset: Vec2, until: Option<Tick>) {
        if self.is_open() && !self.is_set_aside {
            self.phase = ShotPhase::Held { body, offset, until };
        }
    }

    /// Lets it fly again, unless it has been used up.
    pub(super) fn fly_on(&mut self) {
        if self.is_open() && !self.is_set_aside {
            self.phase = ShotPhase::Flying;
        }
    }

    pub(super) fn linger(&mut self, stop: Stop, until: Tick) {
        self.phase = ShotPhase::Lingering { stop, until };
    }

    pub(crate) fn stop(&mut self) {
        self.phase = ShotPhase::Stopped;
    }

    /// Notes that it has ended in a body, and says whether that is news.
    pub(super) fn absorb(&mut self) -> bool {
        let news = self.fate == Fate::Open;
        self.fate = self.fate.max(Fate::Absorbed);
        news
    }

    pub(super) fn blow(&mut self) {
        self.has_blown = true;
    }

    /// Ends the flight. With an anchor, the shot stays in it until `until`.
    pub(super) fn land(&mut self, anchor: Option<Anchor>, until: Tick) {
        self.phase = anchor.map_or(ShotPhase::Ended, |anchor| ShotPhase::Stuck { anchor, until });
    }

    pub(super) fn end(&mut self) {
        self.phase = ShotPhase::Ended;
    }

    pub(super) fn remove(&mut self) {
        self.phase = ShotPhase::Ended;
        self.fate = Fate::Removed;
    }

    /// Takes it off this screen. If the take is denied, it can still end in a body or go off.
    pub(super) fn set_aside(&mut self) {
        self.phase = ShotPhase::Ended;
        self.is_set_aside = true;
    }

    /// Ends it if it sticks in this body.
    pub(crate) fn fall_off(&mut self, target: ObjectId) {
        if let ShotPhase::Stuck { anchor: Anchor::Body { body, .. }, .. } = self.phase
            && body == target
        {
            self.end();
        }
    }

    pub(crate) fn confirm_title(&mut self) {
        if self.title == Title::Provisional {
            self.title = Title::Owned;
        }
    }

    /// Gives it to a body that would catch or reflect it, and says whether it was there to be had.
    pub(crate) fn take(&mut self) -> bool {
        let there = self.is_open() || matches!(self.phase, ShotPhase::Stuck { .. });
        let granted = there && self.title == Title::Owned;
        if granted {
            self.give_away();
        }
        granted
    }

    pub(crate) fn give_away(&mut self) {
        self.title = Title::Taken;
    }
}
