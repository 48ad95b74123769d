//! Hit points.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Health(pub u8);

impl Health {
    pub const FULL: Self = Self(100);

    pub fn is_alive(self) -> bool {
        self.0 > 0
    }

    pub fn minus(self, damage: Self) -> Self {
        Self(self.0.saturating_sub(damage.0))
    }

    pub fn plus(self, healing: Self) -> Self {
        Self(self.0.saturating_add(healing.0)).min(Self::FULL)
    }
}
