//! A value as a data file has it, before its key says what it must be.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// With its feature `arbitrary_precision`, serde_json gives a number as a table with this one key.
const JSON_NUMBER: &str = "$serde_json::private::Number";

pub(super) enum Written {
    /// JSON's `null`, or RON's `None`.
    Nothing,
    Flag(bool),
    Number(f64),
    /// A string, or a bare name in RON.
    Word(String),
    List(Vec<Written>),
    /// RON's `Push(30)` is a table too, with one entry.
    Table(Vec<(Written, Written)>),
}

impl Written {
    pub(super) fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        // RON reveals a bare name such as `Target` only to the buffer behind an untagged enum.
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number, a word, a list or a table")]
        enum Buffered {
            Value(Written),
        }

        let Buffered::Value(value) = Buffered::deserialize(from)?;
        Ok(value)
    }

    /// Whether it is this name, in any case and with its words joined in any way.
    pub(super) fn is_named(&self, name: &str) -> bool {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|c| !"_- ".contains(*c)).map(|c| c.to_ascii_lowercase())
        }
        matches!(self, Self::Word(word) if letters(word).eq(letters(name)))
    }
}

/// How an error quotes it.
impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("nothing"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Word(word) => write!(f, "{word:?}"),
            Self::List(elements) => write!(f, "a list of {}", elements.len()),
            Self::Table(_) => f.write_str("a table"),
        }
    }
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Written;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a word, a list or a table")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Written, E> {
        Ok(Written::Nothing)
    }

    fn visit_none<E: de::Error>(self) -> Result<Written, E> {
        Ok(Written::Nothing)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Written, D::Error> {
        Written::deserialize(inner)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Written, E> {
        Ok(Written::Flag(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Written, E> {
        Ok(Written::Number(number as f64))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Written, E> {
        Ok(Written::Number(number as f64))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Written, E> {
        Ok(Written::Number(number))
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Written, E> {
        Ok(Written::Word(word.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Written, A::Error> {
        let mut elements = Vec::new();
        while let Some(element) = list.next_element()? {
            elements.push(element);
        }
        Ok(Written::List(elements))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Written, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = table.next_entry::<Written, Written>()? {
            if key.is_named(JSON_NUMBER) {
                return Ok(value);
            }
            entries.push((key, value));
        }
        Ok(Written::Table(entries))
    }
}
