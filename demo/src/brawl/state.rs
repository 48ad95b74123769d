//! The state that travels with each object. It is small and rarely changes, so it is rarely sent.

use jostle::PeerId;
use serde::{Deserialize, Serialize};

use super::health::Health;
use super::weapons::WeaponKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Fighter { player: LocalPlayer, health: Health, weapon: WeaponKind },
    Creep { health: Health },
    Lift,
    Ball,
}

impl State {
    pub fn is_fighter(self) -> bool {
        matches!(self, Self::Fighter { .. })
    }

    pub fn is_live_fighter(self) -> bool {
        matches!(self, Self::Fighter { health, .. } if health.is_alive())
    }
}

/// Half of the eight starting places and costumes, so that up to four peers share none.
const SECOND_PLAYERS_SLOT: u32 = 4;

/// Which of the players at one keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LocalPlayer {
    First,
    Second,
}

impl LocalPlayer {
    /// A number that picks a fighter's starting place and looks. Those of one peer are both even
    /// or both odd, as teams are.
    pub fn slot(self, peer: PeerId) -> u32 {
        peer.number().wrapping_add(SECOND_PLAYERS_SLOT * self as u32)
    }
}
