//! What one peer tells the others.

use jostle::{PlayerId, Rule, Tick};
use serde::{Deserialize, Serialize};

use super::blocks::Block;
use super::state::LocalPlayer;
use crate::conditions::ConditionChanges;
use crate::units::Millis;

/// All but the last are announced, and change the match state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    /// The victim's owner credits a knockout to one of the fighters of a player.
    Knockout(PlayerId, LocalPlayer),
    /// A shooter has seen its shot meet a block, which is to break in this tick.
    Break(Block, Tick),
    Conditions(ConditionChanges),
    /// A step from wherever the round trip is, so that quick presses of a key add up.
    AddRoundTrip(Millis),
    StartTeams,
    ToggleBots,
    /// A guest sends this to the arbiter, which alone may change the rules.
    AskArbiter(RuleChange),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RuleChange {
    Rule(Rule),
    LagCompensation(bool),
}
