//! What the match remembers of each player. It is kept by player and not by peer, so it outlasts a
//! reload or a lost connection.

use std::collections::BTreeMap;

use jostle::{Fact, PeerId, PlayerId};
use serde::{Deserialize, Serialize};

/// The page's colours, in order. A player who has chosen no name goes by its colour.
pub const COLOURS: [&str; 4] = ["Coral", "Mint", "Honey", "Sky"];
pub const FULL_HEALTH: u8 = 4;
/// The knockouts that win a round.
pub const WINNING_SCORE: u32 = 5;
/// In characters.
const LONGEST_NAME: usize = 12;
/// Beyond this many, the player who left first is forgotten.
const MAX_RECORDS: usize = 16;

/// What a player announces about itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Report {
    Named(String),
    Wounded,
    /// `by` is who has just hit it, if anyone has.
    KnockedOut {
        by: Option<PlayerId>,
        at: [f32; 2],
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    name: String,
    colour: u8,
    pub score: u32,
    /// What it enters with, so that a reload heals nobody.
    pub wounds: u8,
    presence: Presence,
}

/// In order of their claim to a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Presence {
    /// With the number of departures before its own.
    Left(u32),
    Playing(PeerId),
}

impl Record {
    /// One that the page has, whatever the arbiter has sent.
    pub fn colour(&self) -> u8 {
        self.colour % COLOURS.len() as u8
    }

    pub fn name(&self) -> &str {
        if self.name.is_empty() { COLOURS[usize::from(self.colour())] } else { &self.name }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scoreboard {
    records: BTreeMap<PlayerId, Record>,
    departures: u32,
}

impl Scoreboard {
    pub fn get(&self, player: PlayerId) -> Option<&Record> {
        self.records.get(&player)
    }

    pub fn apply(&mut self, fact: Fact<Report>) {
        match fact {
            Fact::Joined { peer, player, data, .. } => self.admit(peer, player, &data),
            Fact::Left { peer, player, .. } => {
                if let Some(record) = self.records.get_mut(&player)
                    && record.presence == Presence::Playing(peer)
                {
                    record.presence = Presence::Left(self.departures);
                    self.departures = self.departures.saturating_add(1);
                }
            }
            Fact::Announced { player, message, .. } => self.note(player, message),
            _ => {}
        }
    }

    fn admit(&mut self, peer: PeerId, player: PlayerId, name: &[u8]) {
        let former = self.records.remove(&player);
        let claim = |colour: &u8| {
            self.records.values().filter(|it| it.colour == *colour).map(|it| it.presence).max()
        };
        let is_free = |colour: &u8| !matches!(claim(colour), Some(Presence::Playing(_)));
        let least_claimed = || (0..COLOURS.len() as u8).min_by_key(claim);
        let colour = former.as_ref().map(Record::colour).filter(is_free).or_else(least_claimed);
        let (colour, presence) = (colour.unwrap_or(0), Presence::Playing(peer));
        let record = former.map_or_else(
            || {
                let name = tidy(&String::from_utf8_lossy(name));
                Record { name, colour, score: 0, wounds: 0, presence }
            },
            |former| Record { colour, presence, ..former },
        );
        self.records.insert(player, record);
        if self.records.len() > MAX_RECORDS
            && let Some((&oldest, _)) = self.records.iter().min_by_key(|(_, it)| it.presence)
        {
            self.records.remove(&oldest);
        }
    }

    fn note(&mut self, player: PlayerId, report: Report) {
        let Some(record) = self.records.get_mut(&player) else { return };
        match report {
            Report::Named(name) => record.name = tidy(&name),
            Report::Wounded => record.wounds = record.wounds.saturating_add(1),
            Report::KnockedOut { by, .. } => {
                record.wounds = 0;
                if self.records.values().any(|it| it.score >= WINNING_SCORE) {
                    self.records.values_mut().for_each(|it| it.score = 0);
                }
                if let Some(scorer) = by.and_then(|by| self.records.get_mut(&by)) {
                    scorer.score += 1;
                }
            }
        }
    }
}

/// A name that fits a card, with nothing in it that breaks the line or turns the text around.
pub fn tidy(name: &str) -> String {
    let steers =
        |c: &char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let name = String::from_iter(name.trim().chars().filter(|c| !steers(c)).take(LONGEST_NAME));
    name.trim().into()
}
