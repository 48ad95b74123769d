//! The match state: the score and the demo's settings. Every peer changes its own copy as
//! announcements arrive. Those of different peers come in any order, so no change depends on order.

use std::collections::BTreeMap;

use jostle::{ObjectId, PeerId, Tick};
use serde::{Deserialize, Serialize};

use super::blocks::{Block, Breaks};
use crate::conditions::Conditions;

/// A round is named by its first tick. The warm-up is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Round(pub Tick);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Edition {
    /// Five weapons, the lift, the creep and the health pack, with no end. The figures in the docs
    /// are measured on this game, so it does not change.
    #[default]
    Classic,
    /// Also the stomp, the grab, the parry, the ball and the blocks, and a winner.
    Full,
}

/// What one peer chooses for all. Fake lag only delays what a peer sends, so it takes every peer
/// to make it the same in both directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub conditions: Conditions,
    pub teams: bool,
    /// Whether a bot plays each window that has no focus.
    pub bots_when_unfocused: bool,
}

/// Of two changes, the one with the higher revision stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Revision(u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Announcement {
    /// The victim's owner credits a fighter with a knockout.
    Knockout {
        round: Round,
        by: ObjectId,
    },
    Settings(Revision, Settings),
    /// A shooter has seen its shot meet a block, which is to break in this tick.
    Break(Block, Tick),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatchState {
    /// The host sets it before anyone joins.
    pub edition: Edition,
    round: Round,
    knockouts: BTreeMap<ObjectId, u32>,
    breaks: Breaks,
    settings: Settings,
    /// The peer breaks a tie between two changes made at once.
    revision: (Revision, Option<PeerId>),
}

impl MatchState {
    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn is_full_game(&self) -> bool {
        self.edition == Edition::Full
    }

    /// The classic game has no blocks.
    pub fn blocks(&self) -> Option<Breaks> {
        self.is_full_game().then_some(self.breaks)
    }

    /// Each fighter that has scored in this round, whether or not it is still here.
    pub fn scores(&self) -> &BTreeMap<ObjectId, u32> {
        &self.knockouts
    }

    pub fn knockout(&self, by: ObjectId) -> Announcement {
        Announcement::Knockout { round: self.round, by }
    }

    pub fn change(&self, settings: Settings) -> Announcement {
        Announcement::Settings(Revision(self.revision.0.0.saturating_add(1)), settings)
    }

    /// Clears the score if the round is a new one, and says whether it is.
    pub fn begin(&mut self, round: Round) -> bool {
        let new = round > self.round;
        if new {
            self.round = round;
            self.knockouts.clear();
        }
        new
    }

    pub fn apply(&mut self, from: PeerId, announcement: Announcement) {
        match announcement {
            Announcement::Knockout { round, by } => {
                self.begin(round);
                if round == self.round {
                    let score = self.knockouts.entry(by).or_default();
                    *score = score.saturating_add(1);
                }
            }
            Announcement::Break(block, tick) => self.breaks.record(block, tick),
            Announcement::Settings(revision, settings) => {
                if (revision, Some(from)) > self.revision {
                    (self.revision, self.settings) = ((revision, Some(from)), settings);
                }
            }
        }
    }
}
