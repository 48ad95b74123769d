//! The match state: the score, the blocks and the demo's settings. Every peer changes its own copy
//! as announcements arrive. They are all ordered, so every copy goes through the same changes.

use std::collections::BTreeMap;

use jostle::{PeerId, Tick};
use serde::{Deserialize, Serialize};

use super::blocks::{Block, Breaks};
use super::state::{Contestant, LocalPlayer};
use crate::conditions::{ConditionChanges, Conditions};
use crate::units::Millis;

/// How many knockouts win a round.
pub const WINNING_SCORE: u32 = 5;

/// What one peer chooses for all. Fake lag only delays what a peer sends, so it takes every peer
/// to make it the same in both directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub conditions: Conditions,
    pub teams: bool,
    /// Whether a bot plays each window that has no focus.
    pub bots_when_unfocused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Announcement {
    /// The victim's owner credits a knockout that it saw in this tick.
    Knockout(Contestant, Tick),
    /// The sender is the player who had this id before, and takes its score along.
    Returned(PeerId),
    /// A shooter has seen its shot meet a block, which is to break in this tick.
    Break(Block, Tick),
    Conditions(ConditionChanges),
    /// A step from wherever the round trip is, so that quick presses of a key add up.
    AddRoundTrip(Millis),
    StartTeams,
    ToggleBots,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatchState {
    /// The first tick of the latest round. It is zero during the warm-up.
    round: Tick,
    knockouts: BTreeMap<Contestant, u32>,
    breaks: Breaks,
    settings: Settings,
}

impl MatchState {
    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn blocks(&self) -> Breaks {
        self.breaks
    }

    /// Everyone who has scored in this round, whether or not they are still here.
    pub fn scores(&self) -> &BTreeMap<Contestant, u32> {
        &self.knockouts
    }

    /// The score stands still once there is a winner, so there is never a second.
    pub fn winner(&self) -> Option<Contestant> {
        let (&winner, _) = self.knockouts.iter().find(|&(_, &score)| score >= WINNING_SCORE)?;
        Some(winner)
    }

    /// Clears the score for a round that is to start in this tick, unless that has been done.
    pub fn begin(&mut self, round: Tick) {
        if std::mem::replace(&mut self.round, round) != round {
            self.knockouts.clear();
        }
    }

    pub fn apply(&mut self, from: PeerId, announcement: Announcement) {
        let conditions = self.settings.conditions;
        match announcement {
            Announcement::Knockout(by, tick) if tick >= self.round && self.winner().is_none() => {
                let score = self.knockouts.entry(by).or_default();
                *score = score.saturating_add(1);
            }
            Announcement::Knockout(..) => {}
            Announcement::Returned(was) => {
                for player in [LocalPlayer::First, LocalPlayer::Second] {
                    if let Some(score) = self.knockouts.remove(&Contestant { peer: was, player }) {
                        self.knockouts.insert(Contestant { peer: from, player }, score);
                    }
                }
            }
            Announcement::Break(block, tick) => self.breaks.record(block, tick),
            Announcement::Conditions(changes) => {
                self.settings.conditions = changes.applied_to(conditions)
            }
            Announcement::AddRoundTrip(step) => {
                self.settings.conditions.rtt = conditions.rtt.plus(step)
            }
            Announcement::StartTeams => self.settings.teams = true,
            Announcement::ToggleBots => self.settings.bots_when_unfocused ^= true,
        }
    }
}
