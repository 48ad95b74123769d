//! The choices and the state of this peer's drawing that belong to no one object.

use std::collections::BTreeMap;

use super::extrapolation::Predictor;
use super::playback::Playback;
use crate::values::{ObjectId, View};

/// How this peer draws.
pub(crate) struct Picture {
    pub(super) view: View,
    pub(crate) predictor: Option<Predictor>,
    /// Move Sync's delay, in ticks.
    pub(crate) delay: f64,
    /// Other peers' objects that are on a platform in this tick or glide off one, by platform.
    pub(super) riders: Vec<(Option<ObjectId>, ObjectId)>,
    pub(super) reactions: BTreeMap<ObjectId, Playback>,
    /// Whether anything has been drawn ahead of its states in this tick.
    pub(crate) has_shifts: bool,
    /// Whether an extrapolation has run out that the level has not been asked about.
    pub(crate) has_overruns: bool,
}

impl Picture {
    pub(super) fn new(view: View) -> Self {
        Self {
            view,
            predictor: None,
            delay: 0.0,
            riders: Vec::new(),
            reactions: BTreeMap::new(),
            has_shifts: false,
            has_overruns: false,
        }
    }

    pub(crate) fn has_reactions(&self) -> bool {
        !self.reactions.is_empty()
    }

    pub(crate) fn view(&self) -> View {
        self.view
    }
}
