//! The state that travels with each object. It is small and rarely changes, so it is rarely sent.

use jostle::{Hit, Object};
use serde::{Deserialize, Serialize};

use super::Brawl;
use super::arms::Arm;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Thing {
    Fighter { seat: Seat, health: Health, arm: Arm },
    Creep { health: Health },
    Lift,
}

impl Thing {
    pub fn is_fighter(self) -> bool {
        matches!(self, Self::Fighter { .. })
    }

    pub fn is_live_fighter(self) -> bool {
        matches!(self, Self::Fighter { health, .. } if health.is_alive())
    }
}

/// Whether `other` is a live fighter that `own` is up against.
pub fn is_enemy(own: &Object<'_, Brawl>, other: &Object<'_, Brawl>) -> bool {
    other.id() != own.id()
        && other.state().is_live_fighter()
        && (own.team().is_none() || own.team() != other.team())
}

/// Which of the players at one keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seat {
    First,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Health(pub u8);

impl Health {
    pub const FULL: Self = Self(100);

    pub fn is_alive(self) -> bool {
        self.0 > 0
    }

    pub fn after(self, hit: &Hit<()>) -> Self {
        Self(self.0.saturating_sub(Arm::damage(hit).0))
    }

    pub fn healed(self, by: Self) -> Self {
        Self(self.0.saturating_add(by.0)).min(Self::FULL)
    }
}
