//! The side agreement: one owner's half of it, for one contact.
//!
//! 1. On contact each owner picks its side (left, right, above or below), and keeps it.
//! 2. The owner of the lower `ObjectId` announces its side. The other answers with its own.
//! 3. If the sides clash, both suspend collision for that pair.
//! 4. Collision resumes when they have separated: each owner drops its [`Pair`] by itself.
//!
//! Records are state, not events. Each rides in every datagram until it is outdated.

use serde::{Deserialize, Serialize};

use crate::config::Rule;
use crate::values::{PacketNumber, Side};

/// Numbers one owner's contacts. The two owners' numbers have nothing to do with each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct ContactNumber(pub(super) u16);

impl ContactNumber {
    pub(super) fn advance(&mut self) -> Self {
        self.0 = self.0.wrapping_add(1);
        *self
    }
}

/// The side of the other body that an owner has its own on, up and down included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Face {
    Left,
    Right,
    Above,
    Below,
}

impl Face {
    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Above => Self::Below,
            Self::Below => Self::Above,
        }
    }

    pub(super) fn side(self) -> Option<Side> {
        [Side::Left, Side::Right].into_iter().find(|&side| Self::from(side) == self)
    }
}

impl From<Side> for Face {
    fn from(side: Side) -> Self {
        if side == Side::Left { Self::Left } else { Self::Right }
    }
}

/// Why a pair has stopped colliding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Suspension {
    /// Both owners took the same side.
    Clash,
    /// The contact has pushed this peer's body as far as it may.
    PushLimit,
    /// The other owner has suspended it, and this peer saw no clash of its own.
    ByOther,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Solidity {
    Solid,
    /// Names the other owner's contact, once one is known, which is then suspended too.
    Suspended(Option<ContactNumber>),
}

/// What an owner says about a contact that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct SideRecord {
    pub(super) number: ContactNumber,
    pub(super) side: Face,
    pub(super) solidity: Solidity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub(super) record: SideRecord,
    lower: bool,
    /// Whether the other owner's record has been live during this contact.
    asked: bool,
}

impl Pair {
    pub(super) fn begin(number: ContactNumber, side: Face, lower: bool) -> Self {
        Self { record: SideRecord { number, side, solidity: Solidity::Solid }, lower, asked: false }
    }

    pub(super) fn is_solid(&self) -> bool {
        self.record.solidity == Solidity::Solid
    }

    /// Compares with the other owner's live record. This runs on every tick.
    pub(super) fn compare(&mut self, rule: Rule, theirs: Option<SideRecord>) -> Option<Suspension> {
        if rule == Rule::Naive {
            return None;
        }
        let theirs = theirs?;
        self.asked = true;
        let cause = if !self.is_solid() || (rule == Rule::OneSided && self.lower) {
            None
        } else if theirs.side == self.record.side {
            Some(Suspension::Clash)
        } else {
            let names_ours = theirs.solidity == Solidity::Suspended(Some(self.record.number));
            names_ours.then_some(Suspension::ByOther)
        };
        if cause.is_some() || !self.is_solid() {
            self.record.solidity = Solidity::Suspended(Some(theirs.number));
        }
        cause
    }

    pub(super) fn suspend(&mut self) {
        self.record.solidity = Solidity::Suspended(None);
    }

    /// Whether the other owner is known to push the other way, so that the push will end.
    pub(super) fn is_agreed(&self, theirs: Option<SideRecord>) -> bool {
        theirs.is_some_and(|theirs| {
            theirs.solidity == Solidity::Solid && theirs.side == self.record.side.opposite()
        })
    }

    /// The record for the next datagram, if this owner has anything to say.
    pub(super) fn announcement(&self, rule: Rule) -> Option<SideRecord> {
        let speaks = match rule {
            Rule::Naive => false,
            Rule::OneSided => self.lower,
            Rule::Suspend => self.lower || self.asked || !self.is_solid(),
            Rule::Aligned => true,
        };
        speaks.then_some(self.record)
    }
}

/// What the other owner said in its newest datagram. A late datagram changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Newest<T> {
    datagram: PacketNumber,
    said: T,
}

impl<T> Newest<T> {
    pub(super) fn hear(&mut self, datagram: PacketNumber, said: T) {
        if datagram > self.datagram {
            *self = Self { datagram, said };
        }
    }

    /// Takes in a datagram that says the same.
    pub(super) fn hear_again(&mut self, datagram: PacketNumber) {
        self.datagram = self.datagram.max(datagram);
    }

    pub(super) fn said(&self) -> &T {
        &self.said
    }
}
