//! What both peers saw in one run of a scene.

use glam::Vec2;
use jostle::{Rule, Suspension};

use super::scene::Both;
use crate::output::trace::ContactState;

/// One peer's screen in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub centres: Both<Vec2>,
    /// The step to the right that this peer's player asked for.
    pub wanted: f32,
    /// How far contacts pushed this peer's body.
    pub push: f32,
    pub contact: ContactState,
}

/// What one peer saw.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub samples: Vec<Sample>,
    /// The cause of each suspension that the session reported.
    pub suspensions: Vec<Suspension>,
    /// The index of the sample in which the peer saw its own punch land.
    pub saw_hit: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub rule: Rule,
    pub anticipation: bool,
    pub screens: Both<Recording>,
}
