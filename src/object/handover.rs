//! An object as it was when it changed hands.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Entity;
use super::body::Motion;
use super::state::State;
use crate::codec::Bytes;
use crate::game::Game;
use crate::values::{ObjectId, PoseId, Side, Step};

/// The motion and state that an object's new owner carries on from. They stay as they were handed
/// over, even if the game has updated the object before it reads the event.
pub struct Handover<G: Game> {
    motion: Motion,
    state: Arc<State>,
    value: PhantomData<Arc<G::State>>,
}

impl<G: Game> Handover<G> {
    pub(crate) fn of(entity: &Entity, step: Step) -> Self {
        let newest = entity.history.newest();
        Self {
            motion: newest.snapshot.motion(step),
            state: newest.state.clone(),
            value: PhantomData,
        }
    }

    /// Where it was, and how it moved.
    pub fn motion(&self) -> Motion {
        self.motion
    }

    /// The game's state.
    pub fn state(&self) -> &G::State {
        self.state.value()
    }
}

// These are written out so that an event needs none of them from the game's state.
impl<G: Game> Clone for Handover<G> {
    fn clone(&self) -> Self {
        Self { motion: self.motion, state: self.state.clone(), value: PhantomData }
    }
}

impl<G: Game> PartialEq for Handover<G> {
    fn eq(&self, other: &Self) -> bool {
        self.motion == other.motion && self.state.bytes == other.state.bytes
    }
}

impl<G: Game> fmt::Debug for Handover<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handover").field("motion", &self.motion).finish_non_exhaustive()
    }
}

/// A handover as a recording holds it.
#[derive(Serialize, Deserialize)]
struct Stored {
    position: [f32; 2],
    velocity: [f32; 2],
    facing: Side,
    pose: Option<PoseId>,
    platform: Option<ObjectId>,
    state: Bytes,
}

impl<G: Game> Serialize for Handover<G> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            position: self.motion.position(),
            velocity: self.motion.velocity(),
            facing: self.motion.facing(),
            pose: self.motion.pose(),
            platform: self.motion.platform(),
            state: self.state.bytes.to_vec().into(),
        };
        stored.serialize(out)
    }
}

impl<'a, G: Game> Deserialize<'a> for Handover<G> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        let Stored { position, velocity, facing, pose, platform, state } =
            Stored::deserialize(input)?;
        let motion = Motion::new(position, velocity).with_facing(facing).with_pose(pose);
        let state = State::decode::<G::State>(&state)
            .map_err(|_| de::Error::custom("the state is not of the game's type"))?;
        Ok(Self { motion: motion.with_platform(platform), state, value: PhantomData })
    }
}
