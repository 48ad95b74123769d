//! The names of peers, objects, shots and the game's own table entries.

use std::fmt;
use std::ops::BitOr;

use serde::{Deserialize, Serialize};

/// A peer in a match. The host is 0, later peers count up, and an id is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub(crate) u32);

impl PeerId {
    pub(crate) const HOST: Self = Self(0);

    /// The id as a number, for a scoreboard or a colour.
    pub const fn number(self) -> u32 {
        self.0
    }
}

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An object in a match. Ids are ordered by creator, then by spawn order, and survive a change of
/// owner. They print as `creator.serial`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId {
    pub(crate) creator: PeerId,
    pub(crate) serial: u32,
}

impl ObjectId {
    pub(crate) const FIRST: Self = Self { creator: PeerId(0), serial: 0 };
    pub(crate) const LAST: Self = Self { creator: PeerId(u32::MAX), serial: u32::MAX };

    /// The peer that spawned the object, which may no longer own it.
    pub const fn creator(self) -> PeerId {
        self.creator
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.creator, self.serial)
    }
}

/// One attack: a projectile, a trace or a melee swing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShotId {
    pub(crate) peer: PeerId,
    pub(crate) number: u32,
}

impl ShotId {
    /// The peer that fired.
    pub const fn peer(self) -> PeerId {
        self.peer
    }
}

impl fmt::Display for ShotId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.peer, self.number)
    }
}

macro_rules! game_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(u8);

        impl $name {
            /// The id with this number. The game chooses the numbers.
            pub const fn new(number: u8) -> Self {
                Self(number)
            }

            /// The number that the id was made with.
            pub const fn number(self) -> u8 {
                self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

game_id! {
    /// An entry in the weapon table; see [`Config::weapon`](crate::Config::weapon).
    WeaponId
}
game_id! {
    /// An entry in the pose table; see [`Config::pose`](crate::Config::pose).
    PoseId
}
game_id! {
    /// A hitbox of a pose, such as the head. A body without a pose is all part 0.
    Part
}
game_id! {
    /// Bodies of one team pass through each other, and by default cannot hit each other.
    Team
}

/// A set of up to 32 collision layers; see [`Body::layers`](crate::Body::layers).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layers(u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// The layers whose bits are set.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The set as bits.
    pub const fn bits(self) -> u32 {
        self.0
    }

    pub(crate) const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Something that only one peer can win, such as one appearance of a health pack.
///
/// An item is won once per round. Granting a round also closes the item's earlier rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Prize {
    item: u16,
    round: u32,
}

impl Prize {
    /// The `round`th appearance of `item`. The game chooses both numbers.
    pub const fn new(item: u16, round: u32) -> Self {
        Self { item, round }
    }

    /// Which item it is.
    pub const fn item(self) -> u16 {
        self.item
    }

    /// Which appearance of the item it is.
    pub const fn round(self) -> u32 {
        self.round
    }
}

/// A random number that tells one run of a peer from another with the same address or id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Token(pub(crate) [u8; 8]);

/// Counts the datagrams of one direction of a link, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PacketNumber(pub(crate) u64);
