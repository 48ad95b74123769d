//! The choices that can change while a match runs.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::values::Error;

/// What two owners do about disagreeing on who stands on which side.
///
/// `docs/contacts.md` compares the rules with figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rule {
    /// Nothing. Under lag both bodies can slide across the level. It exists to show that.
    Naive,
    /// On a clash only the higher id stops colliding, so the other can still be ploughed along.
    /// It exists to show that.
    OneSided,
    /// Each owner takes the side that it draws, and on a clash both suspend the pair until they
    /// separate. A push always starts at once, but many more blocks are lost than under `Aligned`.
    Suspend,
    /// The default. Like `Suspend`, but sides are picked so that they rarely clash. In return a push
    /// can start late, while the contact waits for both owners to see the same sides.
    #[default]
    Aligned,
}

impl Rule {
    /// Every rule.
    pub const ALL: &'static [Self] = &[Self::Naive, Self::OneSided, Self::Suspend, Self::Aligned];

    /// Whether it is meant for play, and not to show the bug.
    pub(crate) fn is_cure(self) -> bool {
        matches!(self, Self::Suspend | Self::Aligned)
    }

    const fn name(self) -> &'static str {
        match self {
            Self::Naive => "naive",
            Self::OneSided => "one-sided",
            Self::Suspend => "suspend",
            Self::Aligned => "aligned",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|rule| rule.name() == name).ok_or(Error::Parse {
            what: "rule",
            problem: "it must be naive, one-sided, suspend or aligned",
        })
    }
}

/// How this peer draws other peers' objects. Each peer chooses for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// A little in the past, between two states that the owner really had.
    #[default]
    Interpolated,
    /// At the present, by prediction from the newest state, with corrections blended away.
    Predicted,
}

/// A choice that holds for the whole match, with its new value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Setting {
    /// The collision rule.
    Rule(Rule),
    /// Whether hits are judged by what the shooter saw.
    LagCompensation(bool),
    /// Whether the match takes joiners.
    Open(bool),
}

/// The choices that all peers of a match share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) rule: Rule,
    pub(crate) push_limit: bool,
    pub(crate) lag_compensation: bool,
}

impl Settings {
    pub(crate) fn limits_push(self) -> bool {
        self.push_limit && self.rule.is_cure()
    }
}
