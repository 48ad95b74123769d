//! The state that travels with each object. It is small and rarely changes, so it is rarely sent.

use jostle::{ObjectId, PeerId};
use serde::{Deserialize, Serialize};

use super::health::Health;
use super::weapons::WeaponKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Fighter { player: LocalPlayer, health: Health, weapon: WeaponKind },
    Creep { health: Health, winds_up: bool },
    Lift,
    Ball,
}

impl State {
    pub fn is_fighter(self) -> bool {
        matches!(self, Self::Fighter { .. })
    }

    /// Who plays the object that has this state, if it is a fighter.
    pub fn contestant(self, object: ObjectId) -> Option<Contestant> {
        let Self::Fighter { player, .. } = self else { return None };
        Some(Contestant { peer: object.creator(), player })
    }

    pub fn is_live_fighter(self) -> bool {
        matches!(self, Self::Fighter { health, .. } if health.is_alive())
    }
}

/// Half of the eight starting places and costumes, so that up to four peers share none.
const SECOND_PLAYERS_SLOT: u32 = 4;

/// Which of the players at one keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LocalPlayer {
    First,
    Second,
}

impl LocalPlayer {
    /// A number that picks a fighter's starting place, team and looks. Those of one peer are both
    /// even or both odd, as teams are.
    pub fn slot(self, first_id: PeerId) -> u32 {
        first_id.number().wrapping_add(SECOND_PLAYERS_SLOT * self as u32)
    }
}

/// One player of the match, who has a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Contestant {
    pub peer: PeerId,
    pub player: LocalPlayer,
}

impl Contestant {
    /// The player that stands for a whole peer.
    pub fn first_of(peer: PeerId) -> Self {
        Self { peer, player: LocalPlayer::First }
    }
}
