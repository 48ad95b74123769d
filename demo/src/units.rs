//! The units that every command shares. Lengths are pixels, and y points down.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Ticks in a second, which is the library's default.
pub const TICK_RATE: i64 = 60;
/// The length of a tick in seconds.
pub const DT: f32 = 1.0 / TICK_RATE as f32;
/// The box of a character.
pub const BODY: Vec2 = Vec2::new(32.0, 48.0);
pub const GRAVITY: f32 = 1800.0;
pub const JUMP_SPEED: f32 = 640.0;
pub const PUSH_SPEED: f32 = 120.0;

/// How deep two bodies whose centres are `offset` apart are in each other: the shortest move that
/// would part them.
pub fn overlap(offset: Vec2) -> f32 {
    (BODY - offset.abs()).min_element().max(0.0)
}

/// Reads a number from 0 to `most`, which may end in one of `units`, each with its factor.
fn quantity(text: &str, units: &[(&str, f64)], most: f64) -> Result<f64, String> {
    let text = text.trim().to_ascii_lowercase();
    let (digits, factor) = (units.iter())
        .find_map(|&(unit, factor)| Some((text.strip_suffix(unit)?, factor)))
        .unwrap_or((&text, 1.0));
    let unit = units.first().map_or("", |(unit, _)| unit);
    (digits.trim().parse::<f64>().ok())
        .map(|number| number * factor)
        .filter(|number| (0.0..=most).contains(number))
        .map(f64::abs)
        .ok_or_else(|| format!("it must be a number from 0 to {most} {unit}"))
}

/// A delay in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Millis(pub f64);

impl Millis {
    /// Beyond this a handshake no longer fits in the session's timeout.
    const MOST: f64 = 2000.0;

    /// The sum, kept within what the command line takes.
    pub fn plus(self, step: Self) -> Self {
        Self((self.0 + step.0).clamp(0.0, Self::MOST))
    }

    /// A value from another peer is not checked on arrival, so a bad one counts as none.
    pub fn duration(self) -> Duration {
        Duration::try_from_secs_f64(self.0.min(Self::MOST) / 1000.0).unwrap_or_default()
    }
}

impl From<Duration> for Millis {
    fn from(time: Duration) -> Self {
        Self((time.as_secs_f64() * 1e4).round() / 10.0)
    }
}

impl FromStr for Millis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        quantity(text, &[("ms", 1.0), ("s", 1000.0)], Self::MOST).map(Self)
    }
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ms", self.0)
    }
}

/// A share from 0 to 100.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Percent(pub f64);

impl Percent {
    /// What `part` is of `whole`, to one decimal. Nothing of nothing is 0.
    pub fn of(part: usize, whole: usize) -> Self {
        Self((part as f64 * 1000.0 / whole.max(1) as f64).round() / 10.0)
    }
}

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        quantity(text, &[("%", 1.0)], 100.0).map(Self)
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.0)
    }
}

/// A distance in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize)]
pub struct Pixels(pub f32);

impl Pixels {
    /// To two decimals, which is finer than any screen shows.
    pub fn rounded(length: f32) -> Self {
        Self((length * 100.0).round() / 100.0)
    }
}

impl FromStr for Pixels {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        quantity(text, &[("px", 1.0)], 3000.0).map(|pixels| Self(pixels as f32))
    }
}

impl fmt::Display for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns a negative zero into a plain one.
        write!(f, "{} px", self.0.round() + 0.0)
    }
}

/// How long a run lasts.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Seconds(pub Duration);

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let units = [("s", 1.0), ("min", 60.0), ("h", 3600.0)];
        match Duration::from_secs_f64(quantity(text, &units, 86_400.0)?) {
            Duration::ZERO => Err("it must be above zero".into()),
            time => Ok(Self(time)),
        }
    }
}

/// Whole seconds are written as an integer, as they were typed.
impl Serialize for Seconds {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.subsec_nanos() {
            0 => out.serialize_u64(self.0.as_secs()),
            _ => out.serialize_f64(self.0.as_secs_f64()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_read_as_people_write_them() {
        for text in ["200", "200ms", " 200 MS ", "0.2s"] {
            assert_eq!(text.parse(), Ok(Millis(200.0)), "{text}");
        }
        assert_eq!("5%".parse(), Ok(Percent(5.0)));
        assert_eq!("2min".parse(), Ok(Seconds(Duration::from_secs(120))));
    }

    #[test]
    fn what_is_no_sane_number_is_refused() {
        for text in ["", "ms", "NaN", "inf", "-1", "1e9", "5%"] {
            assert!(text.parse::<Millis>().is_err(), "{text}");
        }
        assert!("0".parse::<Seconds>().is_err());
    }
}
