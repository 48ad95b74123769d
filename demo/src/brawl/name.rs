//! A player's name, which it brings to the match as its join data.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

/// As many characters as the scoreboard has room for.
const LONGEST: usize = 12;

/// It is safe to print: it has no control character, and none that is invisible or reorders text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Name(String);

fn is_plain(c: char) -> bool {
    c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric()
}

impl Name {
    /// Another peer may send any bytes, so what does not belong is cut off or replaced.
    pub fn from_join_data(bytes: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(bytes);
        let plain = text.trim().chars().take(LONGEST).map(|c| if is_plain(c) { c } else { '?' });
        Some(Self(plain.collect())).filter(|name| !name.0.is_empty())
    }

    pub fn join_data(&self) -> Vec<u8> {
        self.0.clone().into()
    }
}

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = Self::from_join_data(text.as_bytes()).filter(|name| name.0 == text.trim());
        name.ok_or_else(|| format!("it must have 1 to {LONGEST} letters, digits or marks"))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_bytes_from_the_wire_make_a_name_that_is_unsafe_to_print() {
        let shown = |bytes: &[u8]| Name::from_join_data(bytes).map(|name| name.to_string());
        assert_eq!(shown(b"\x1b[2J\r\n\xffa").unwrap(), "?[2J???a");
        assert_eq!(shown("a\u{202e}b\u{9b}".as_bytes()).unwrap(), "a?b?");
        assert_eq!(shown(&[b'x'; 256]).unwrap().len(), LONGEST);
        assert_eq!(shown(b" \n"), None);
        assert!("a\tb".parse::<Name>().is_err());
    }
}
