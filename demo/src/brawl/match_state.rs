//! The match state: the score, the blocks and the demo's settings. The session changes it through
//! `apply`, with the same facts in the same order on every peer.

use std::collections::BTreeMap;

use jostle::{Fact, Limit, PeerId, PlayerId};
use serde::{Deserialize, Serialize};

use super::blocks::Breaks;
use super::message::Message;
use super::state::{Contestant, LocalPlayer};
use crate::conditions::Conditions;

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

/// What the match keeps of a player, also while the player is away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    /// The peer that the player is, or last was.
    peer: PeerId,
    /// The peer that it first joined as, which picks its team and its looks for good.
    first_id: PeerId,
    is_here: bool,
    /// In this round, for each fighter at the player's keyboard that has any.
    knockouts: BTreeMap<LocalPlayer, u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatchState {
    players: BTreeMap<PlayerId, Record>,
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

    /// Each player's latest id, with the one that it first joined as.
    pub fn first_ids(&self) -> impl Iterator<Item = (PeerId, PeerId)> {
        self.players.values().map(|record| (record.peer, record.first_id))
    }

    /// Everyone who has scored in this round, whether or not they are still here.
    pub fn scores(&self) -> impl Iterator<Item = (Contestant, &u32)> {
        self.players.values().flat_map(|Record { peer, knockouts, .. }| {
            knockouts.iter().map(|(&player, score)| (Contestant { peer: *peer, player }, score))
        })
    }

    pub fn score(&self, of: Contestant) -> u32 {
        self.scores().find(|&(contestant, _)| contestant == of).map_or(0, |(_, &score)| score)
    }

    /// The score stands still once there is a winner, so there is never a second.
    pub fn winner(&self) -> Option<Contestant> {
        let (winner, _) = self.scores().find(|&(_, &score)| score >= WINNING_SCORE)?;
        Some(winner)
    }

    pub fn apply(&mut self, fact: Fact<Message>) {
        match fact {
            Fact::Joined { peer, player, .. } => {
                let knockouts = BTreeMap::new();
                let new = Record { peer, first_id: peer, is_here: true, knockouts };
                let record = self.players.entry(player).or_insert(new);
                (record.peer, record.is_here) = (peer, true);
            }
            Fact::Left { peer, player, .. } => {
                if let Some(record) = self.players.get_mut(&player)
                    && record.peer == peer
                {
                    record.is_here = false;
                    self.forget_beyond_the_limit();
                }
            }
            Fact::Starting(_) => {
                self.players.values_mut().for_each(|record| record.knockouts.clear());
            }
            Fact::Announced { message: Message::Knockout(..), before_start: true, .. } => {}
            Fact::Announced { message, .. } => self.apply_message(message),
            _ => {}
        }
    }

    /// Of the players that are away and have no score, as many are kept as the session knows again.
    fn forget_beyond_the_limit(&mut self) {
        let is_idle = |record: &&Record| !record.is_here && record.knockouts.is_empty();
        let idle = || self.players.values().filter(is_idle).map(|record| record.peer);
        if idle().count() > Limit::FormerPlayers.max() {
            let earliest = idle().min();
            self.players.retain(|_, record| Some(record.peer) != earliest);
        }
    }

    fn apply_message(&mut self, message: Message) {
        let conditions = self.settings.conditions;
        match message {
            Message::Knockout(player, fighter) => {
                if self.winner().is_none()
                    && let Some(record) = self.players.get_mut(&player)
                {
                    *record.knockouts.entry(fighter).or_default() += 1;
                }
            }
            Message::Break(block, tick) => self.breaks.record(block, tick),
            Message::Conditions(changes) => {
                self.settings.conditions = changes.applied_to(conditions)
            }
            Message::AddRoundTrip(step) => self.settings.conditions.rtt = conditions.rtt.plus(step),
            Message::StartTeams => self.settings.teams = true,
            Message::ToggleBots => self.settings.bots_when_unfocused ^= true,
            Message::AskArbiter(_) => {}
        }
    }
}
