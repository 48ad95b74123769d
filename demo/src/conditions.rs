//! The fake lag that a run suffers.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use jostle::{Error, Lag, Line};
use serde::{Deserialize, Serialize};

use crate::units::{Millis, Percent};

/// A bad network, the same in both directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    #[serde(rename = "rtt_ms")]
    pub rtt: Millis,
    #[serde(rename = "jitter_ms")]
    pub jitter: Millis,
    #[serde(rename = "loss_percent")]
    pub loss: Percent,
}

impl Conditions {
    /// What each direction suffers. A value that another peer has got wrong counts as none.
    pub fn lag(self) -> Lag {
        Lag::round_trip(self.rtt.duration())
            .jitter(self.jitter.duration())
            .loss(Some(self.loss.0 / 100.0).filter(|it| (0.0..=1.0).contains(it)).unwrap_or(0.0))
    }
}

/// New values for some of the conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ConditionChanges {
    pub rtt: Option<Millis>,
    pub jitter: Option<Millis>,
    pub loss: Option<Percent>,
}

impl ConditionChanges {
    pub fn applied_to(self, base: Conditions) -> Conditions {
        Conditions {
            rtt: self.rtt.unwrap_or(base.rtt),
            jitter: self.jitter.unwrap_or(base.jitter),
            loss: self.loss.unwrap_or(base.loss),
        }
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "round trip {}, jitter ±{}, loss {}", self.rtt, self.jitter, self.loss)
    }
}

/// The kind of line that one peer is on. The lag between the peers comes on top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum LineKind {
    /// No faults of its own
    #[default]
    Steady,
    /// Bursts of loss, and spikes of delay
    Wifi,
    /// A delay that is usually short, and now and then very long
    Mobile,
}

impl LineKind {
    pub fn line(self) -> Option<Line> {
        match self {
            Self::Steady => None,
            Self::Wifi => Some(Line::wifi()),
            Self::Mobile => Some(Line::mobile()),
        }
    }

    pub fn next(self) -> Self {
        match self {
            Self::Steady => Self::Wifi,
            Self::Wifi => Self::Mobile,
            Self::Mobile => Self::Steady,
        }
    }
}

impl fmt::Display for LineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Steady => "steady",
            Self::Wifi => "Wi-Fi",
            Self::Mobile => "mobile",
        })
    }
}

/// A slow line, and the text that it was given as, which `play` passes on to its guests.
#[derive(Clone, Debug)]
pub struct Uplink {
    pub line: Line,
    pub text: String,
}

impl FromStr for Uplink {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Self { line: text.parse()?, text: text.into() })
    }
}
