//! Turns what a data file has under a key into the arguments of a builder call.

use std::time::Duration;

use super::written::Written;
use super::{BlastResponse, Judge};

/// A value, and the place that an error calls it by, such as `pellets.count`.
pub(super) struct Argument<'a> {
    place: String,
    value: &'a Written,
}

impl<'a> Argument<'a> {
    pub(super) fn new(key: &str, value: &'a Written) -> Self {
        Self { place: key.into(), value }
    }

    fn part(&self, name: &str, value: &'a Written) -> Self {
        Self { place: format!("{}.{name}", self.place), value }
    }

    fn must_be(&self, wanted: &str) -> String {
        format!("`{}` must be {wanted}, but is {}", self.place, self.value)
    }

    /// A table that was exported from a spreadsheet has its numbers in quotes.
    fn finite(&self) -> Option<f64> {
        let number = match self.value {
            Written::Number(number) => *number,
            Written::Word(word) => word.trim().parse().ok()?,
            _ => return None,
        };
        number.is_finite().then_some(number)
    }

    pub(super) fn number(&self) -> Result<f32, String> {
        let number = self.finite().ok_or_else(|| self.must_be("a number, such as 12 or 0.5"))?;
        Ok(number as f32)
    }

    pub(super) fn count(&self) -> Result<u8, String> {
        match self.finite() {
            Some(number) if f64::from(number as u8) == number => Ok(number as u8),
            _ => Err(self.must_be("a whole number from 0 to 255")),
        }
    }

    pub(super) fn seconds(&self) -> Result<Duration, String> {
        let time = self.finite().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        time.ok_or_else(|| self.must_be("a number of seconds, zero or more, such as 0.25"))
    }

    pub(super) fn flag(&self) -> Result<bool, String> {
        match self.value {
            Written::Flag(flag) => Ok(*flag),
            word if word.is_named("true") => Ok(true),
            word if word.is_named("false") => Ok(false),
            _ => Err(self.must_be("true or false")),
        }
    }

    pub(super) fn vector(&self) -> Result<[f32; 2], String> {
        let [x, y] = self.pair(["x", "y"])?;
        Ok([x.number()?, y.number()?])
    }

    /// Two values, as a list in this order or as a table with these names.
    pub(super) fn pair(&self, names: [&str; 2]) -> Result<[Self; 2], String> {
        let [first, second] = names;
        let wanted = format!("[{first}, {second}] or a table with those two keys");
        match self.value {
            Written::List(list) if list.len() == 2 => {
                Ok([self.part(first, &list[0]), self.part(second, &list[1])])
            }
            Written::Table(entries) => {
                let is_known = |key: &Written| key.is_named(first) || key.is_named(second);
                if let Some((key, _)) = entries.iter().find(|(key, _)| !is_known(key)) {
                    return Err(format!("`{}` has no key {key}: it must be {wanted}", self.place));
                }
                Ok([self.entry(entries, first)?, self.entry(entries, second)?])
            }
            _ => Err(self.must_be(&wanted)),
        }
    }

    fn entry(&self, entries: &'a [(Written, Written)], name: &str) -> Result<Self, String> {
        let mut found = entries.iter().filter(|(key, _)| key.is_named(name));
        match (found.next(), found.next()) {
            (Some((_, value)), None) => Ok(self.part(name, value)),
            (None, _) => Err(format!("`{}.{name}` is missing: add it", self.place)),
            (Some(_), Some(_)) => Err(format!("`{}.{name}` is given twice: keep one", self.place)),
        }
    }

    /// What the table `{ name = value }` has under its one key.
    fn only_entry(&self, name: &str) -> Option<Self> {
        match self.value {
            Written::Table(entries) if entries.len() == 1 => self.entry(entries, name).ok(),
            _ => None,
        }
    }

    /// Whether it is this choice: as a word, or as serde's other form, a table with that one key.
    fn chooses(&self, name: &str) -> bool {
        match self.only_entry(name).map(|entry| entry.value) {
            Some(Written::Nothing) => true,
            Some(Written::List(list)) => list.is_empty(),
            Some(Written::Table(entries)) => entries.is_empty(),
            _ => self.value.is_named(name),
        }
    }

    pub(super) fn judge(&self) -> Result<Judge, String> {
        if self.chooses("shooter") {
            Ok(Judge::Shooter)
        } else if self.chooses("target") {
            Ok(Judge::Target)
        } else {
            Err(self.must_be("\"shooter\" or \"target\""))
        }
    }

    pub(super) fn blast_response(&self) -> Result<BlastResponse, String> {
        if self.chooses("ignore") {
            Ok(BlastResponse::Ignore)
        } else if self.chooses("detonate") {
            Ok(BlastResponse::Detonate)
        } else if let Some(speed) = self.only_entry("push") {
            speed.number().map(BlastResponse::Push)
        } else {
            Err(self.must_be("\"ignore\", \"detonate\" or a table such as { push = 300 }"))
        }
    }
}
