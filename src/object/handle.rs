//! What a game reads about an object.

use std::fmt;
use std::marker::PhantomData;

use glam::Vec2;

use super::body::Motion;
use super::entity::Entity;
use super::picture::seen::Placed;
use super::snapshot::Snapshot;
use super::state::State;
use crate::clock::{MatchTime, Tick};
use crate::config::Config;
use crate::game::Game;
use crate::values::{ObjectId, Part, PeerId, PoseId, Rect, Side, Team};

/// An object as this peer draws it, as it was at a moment of its history, or as a
/// [`Replay`](crate::Replay) has it.
pub struct Object<'a, G: Game> {
    id: ObjectId,
    owner: PeerId,
    is_own: bool,
    config: &'a Config,
    placed: Placed,
    smooth: Vec2,
    source: Source<'a>,
    state: PhantomData<&'a G::State>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    /// `smooth_time` is the moment of its history that goes with the smooth position.
    Live { entity: &'a Entity, smooth_time: MatchTime, sample_tick: Tick },
    /// `share` is how far the frame is from the tick before to this one.
    Recorded { tick: Tick, earlier: &'a State, state: &'a State, share: f32 },
}

/// What a recording has of an object in one frame.
pub(crate) struct Recorded<'a> {
    pub(crate) id: ObjectId,
    pub(crate) owner: PeerId,
    pub(crate) is_own: bool,
    pub(crate) snapshot: Snapshot,
    pub(crate) smooth: Vec2,
    pub(crate) tick: Tick,
    /// Its states in the tick before and in this one, and how far the frame is between the two.
    pub(crate) states: [&'a State; 2],
    pub(crate) share: f32,
}

impl<'a, G: Game> Object<'a, G> {
    /// `fraction` is how far the clock is from this tick towards the next.
    pub(crate) fn drawn(entity: &'a Entity, config: &'a Config, fraction: f32) -> Self {
        let seen = &entity.seen;
        let time = if entity.is_own() { seen.sample_time } else { seen.confirmed_time };
        let smooth_time = time - f64::from(1.0 - fraction);
        Self {
            id: entity.id,
            owner: entity.owner,
            is_own: entity.is_own(),
            config,
            placed: seen.drawn,
            smooth: config.wrap.inside(seen.between_ticks(fraction)),
            source: Source::Live { entity, smooth_time, sample_tick: seen.sample_tick },
            state: PhantomData,
        }
    }

    pub(crate) fn at(entity: &'a Entity, config: &'a Config, time: MatchTime) -> Option<Self> {
        let moment = entity.history.moment(time, config.step);
        let object = Self {
            placed: Placed { position: moment.position, snapshot: moment.sample.snapshot },
            smooth: moment.position,
            source: Source::Live { entity, smooth_time: time, sample_tick: moment.sample.tick },
            ..Self::drawn(entity, config, 1.0)
        };
        (time >= entity.history.oldest().tick.into()).then_some(object)
    }

    pub(crate) fn recorded(recorded: Recorded<'a>, config: &'a Config) -> Self {
        let Recorded { id, owner, is_own, snapshot, smooth, tick, states, share } = recorded;
        let [earlier, state] = states;
        Self {
            id,
            owner,
            is_own,
            config,
            placed: Placed { position: config.step.float(snapshot.position), snapshot },
            smooth,
            source: Source::Recorded { tick, earlier, state, share },
            state: PhantomData,
        }
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.placed.snapshot
    }

    /// Whether it has come to its place in this tick by a teleport.
    pub(crate) fn has_jumped(&self) -> bool {
        matches!(self.source, Source::Live { entity, .. } if entity.seen.teleported)
    }

    pub(crate) fn drawn_state(&self) -> &'a State {
        match self.source {
            Source::Live { entity, sample_tick, .. } => {
                &entity.history.at_or_oldest(sample_tick).state
            }
            Source::Recorded { state, .. } => state,
        }
    }

    /// Its id.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// The peer that owns it now.
    pub fn owner(&self) -> PeerId {
        self.owner
    }

    /// Whether this peer owns it, and is not handing it over.
    pub fn is_own(&self) -> bool {
        self.is_own
    }

    /// Its centre in this tick. Shots are tested against this.
    pub fn position(&self) -> [f32; 2] {
        self.placed.position.into()
    }

    /// Its centre between the last two ticks, at the time of the last `receive`. Draw this when
    /// frames and ticks do not come at the same rate.
    pub fn smooth_position(&self) -> [f32; 2] {
        self.smooth.into()
    }

    /// Its box in this tick.
    pub fn rect(&self) -> Rect {
        self.placed.snapshot.rect(self.placed.position, self.config.step)
    }

    /// Its velocity in units a second.
    pub fn velocity(&self) -> [f32; 2] {
        self.config.step.for_speed().float(self.placed.snapshot.velocity).into()
    }

    /// Which way it faces.
    pub fn facing(&self) -> Side {
        self.placed.snapshot.stance.facing
    }

    /// Its pose.
    pub fn pose(&self) -> Option<PoseId> {
        self.placed.snapshot.stance.pose
    }

    /// Its team.
    pub fn team(&self) -> Option<Team> {
        self.placed.snapshot.shape.team
    }

    /// Whether its owner has it solid. [`Session::collides`](crate::Session::collides) says
    /// whether a given pair blocks now.
    pub fn is_solid(&self) -> bool {
        self.placed.snapshot.shape.solid
    }

    /// Where it can be hit, in world coordinates. There are none if it is not hittable.
    pub fn hitboxes(&self) -> impl Iterator<Item = (Part, Rect)> + use<'a, G> {
        let centre = self.placed.position;
        self.placed
            .snapshot
            .hitboxes(self.config)
            .map(move |(part, rect)| (part, rect.moved(centre)))
    }

    /// How many times it has respawned.
    pub fn life(&self) -> u32 {
        self.placed.snapshot.discontinuities.life
    }

    /// The game's state that goes with this picture.
    pub fn state(&self) -> &'a G::State {
        self.drawn_state().value()
    }

    /// A value of the game's state that changes smoothly from frame to frame, such as an aim angle.
    ///
    /// `blend` gets the two states around this frame, and how far it is from the first to the
    /// second, from 0 to 1. Nothing is blended across a teleport.
    pub fn smooth_state<T>(&self, blend: impl FnOnce(&'a G::State, &'a G::State, f32) -> T) -> T {
        match self.source {
            Source::Live { entity, smooth_time, .. } => {
                let moment = entity.history.moment(smooth_time, self.config.step);
                let (next, share) = moment.next.unwrap_or((moment.sample, 0.0));
                blend(moment.sample.state.value(), next.state.value(), share)
            }
            Source::Recorded { earlier, state, share, .. } => {
                blend(earlier.value(), state.value(), share)
            }
        }
    }

    /// A replay knows nothing newer than what was drawn.
    fn latest(&self) -> (Tick, &Snapshot, &'a State) {
        match self.source {
            Source::Live { entity, .. } => {
                let newest = entity.history.newest();
                (newest.tick, &newest.snapshot, &newest.state)
            }
            Source::Recorded { tick, state, .. } => (tick, &self.placed.snapshot, state),
        }
    }

    /// The newest motion known, with no delay or blending. For an own object it is the last update,
    /// so a new owner starts from the [`Handover`](crate::Handover) instead.
    pub fn latest_motion(&self) -> Motion {
        let (_, snapshot, _) = self.latest();
        snapshot.motion(self.config.step)
    }

    /// The newest state known.
    pub fn latest_state(&self) -> &'a G::State {
        let (_, _, state) = self.latest();
        state.value()
    }

    /// The tick of the newest motion and state. It stands still while the object does not change.
    pub fn latest_tick(&self) -> Tick {
        let (tick, ..) = self.latest();
        tick
    }
}

impl<G: Game> Clone for Object<'_, G> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<G: Game> fmt::Debug for Object<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Object")
            .field("id", &self.id())
            .field("owner", &self.owner())
            .field("position", &self.position())
            .finish_non_exhaustive()
    }
}
