//! The scripts. They work the controls and nothing else: all sliding comes from the session.

use std::fmt;

use clap::ValueEnum;
use serde::Serialize;

use crate::units::{PUSH_SPEED, Pixels, TICK_RATE};

/// A scene's length, the chaser's jump and punch, and the latest moment to let go, in ticks.
pub const LENGTH: i64 = 6 * TICK_RATE;
const JUMP_AT: i64 = TICK_RATE / 2;
const PUNCH_AT: i64 = TICK_RATE;
const LET_GO_BY: i64 = 3 * TICK_RATE / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scene {
    /// The chaser jumps onto the running leader, and both let go
    Landing,
    /// The same, but the leader then walks on
    WalkOn,
    /// Both run at each other
    HeadOn,
    /// The chaser runs into a leader who stands still
    Block,
    /// The chaser punches a leader who stands within reach, and knocks it away
    Punch,
}

impl Scene {
    /// The distance between the centres at the start, unless another is asked for.
    pub fn usual_gap(self) -> Pixels {
        Pixels(if self == Self::Punch { 48.0 } else { 110.0 })
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// The chaser starts on the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Chaser,
    Leader,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Chaser, Self::Leader];

    pub fn other(self) -> Self {
        match self {
            Self::Chaser => Self::Leader,
            Self::Leader => Self::Chaser,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Chaser => "chaser",
            Self::Leader => "leader",
        })
    }
}

/// One value for each role.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Both<T> {
    pub chaser: T,
    pub leader: T,
}

impl<T> Both<T> {
    pub fn from_fn(mut make: impl FnMut(Role) -> T) -> Self {
        Self { chaser: make(Role::Chaser), leader: make(Role::Leader) }
    }

    pub fn of(&self, role: Role) -> &T {
        match role {
            Role::Chaser => &self.chaser,
            Role::Leader => &self.leader,
        }
    }

    pub fn of_mut(&mut self, role: Role) -> &mut T {
        match role {
            Role::Chaser => &mut self.chaser,
            Role::Leader => &mut self.leader,
        }
    }
}

/// What a player does in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cue {
    /// In pixels a second, to the right.
    pub speed: f32,
    pub jump: bool,
    pub punch: bool,
}

/// One player's hands.
#[derive(Clone, Copy, Debug)]
pub struct Script {
    scene: Scene,
    role: Role,
    has_met: bool,
}

impl Script {
    pub fn new(scene: Scene, role: Role) -> Self {
        Self { scene, role, has_met: false }
    }

    /// Tells the player that a contact has begun, `tick` ticks into the scene.
    pub fn contact_began(&mut self, tick: i64) {
        self.has_met |= tick > JUMP_AT;
    }

    pub fn cue(&self, tick: i64) -> Cue {
        let let_go = self.has_met || tick >= LET_GO_BY;
        let speed = match (self.scene, self.role) {
            (Scene::HeadOn | Scene::Block, Role::Chaser) => 300.0,
            (Scene::HeadOn, Role::Leader) => -300.0,
            (Scene::Block, Role::Leader) | (Scene::Punch, _) => 0.0,
            (Scene::WalkOn, Role::Leader) if let_go => PUSH_SPEED,
            (Scene::Landing | Scene::WalkOn, _) if let_go => 0.0,
            (Scene::Landing | Scene::WalkOn, Role::Chaser) => 320.0,
            (Scene::Landing | Scene::WalkOn, Role::Leader) => 200.0,
        };
        let jumps = matches!(self.scene, Scene::Landing | Scene::WalkOn);
        let chaser_at = |moment| self.role == Role::Chaser && tick == moment;
        let punch = self.scene == Scene::Punch && chaser_at(PUNCH_AT);
        Cue { speed, jump: jumps && chaser_at(JUMP_AT), punch }
    }
}
