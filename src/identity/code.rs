//! The twelve characters that a player reads aloud.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::values::{Error, Random};

/// Crockford's base 32, which has no I, L, O or U to be misread.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const LENGTH: usize = 12;
const GROUP: usize = 4;
/// x⁵ + x² + 1. A sum over the field that it defines shows any one wrong or two swapped characters.
const POLYNOMIAL: u8 = 0b10_0101;

/// The name and the secret of a match, such as `K7QF-9XMD-2PHK`. Any member gets it from
/// [`Session::room_code`](crate::Session::room_code), and it lets a friend
/// [join](crate::Session::join) for as long as any member plays.
///
/// Parsing finds it inside a sentence or a link, in any case, with spaces or no hyphens, and with O
/// for 0 and I or L for 1. Its last character catches a typo. `Debug` hides it.
#[derive(Clone, PartialEq, Eq)]
pub struct RoomCode(pub(super) Symbols);

/// Each is an index into the alphabet.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Symbols([u8; LENGTH]);

impl Symbols {
    fn checksum(&self) -> u8 {
        let doubled = |sum: u8| (sum << 1) ^ if sum & 0b1_0000 == 0 { 0 } else { POLYNOMIAL };
        self.0.iter().fold(0, |sum, symbol| doubled(sum) ^ (symbol % 32))
    }

    /// Every group has a digit that is like no letter, and some group has a letter. So neither three
    /// words of a sentence nor the numbers of an IP address are taken for a code.
    fn is_shaped_like_a_code(&self) -> bool {
        let has_digit = |group: &[u8]| group.iter().any(|symbol| (2..10).contains(symbol));
        self.0.chunks(GROUP).all(has_digit) && self.0.iter().any(|&symbol| symbol >= 10)
    }
}

impl RoomCode {
    /// A new code from the operating system's random source, for
    /// [`Config::room_code`](crate::Config::room_code).
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the system has no randomness to give.
    pub fn generate() -> Result<Self, Error> {
        Ok(Self::drawn(&mut Random::from_system()?))
    }

    pub(crate) fn drawn(random: &mut Random) -> Self {
        loop {
            let mut symbols = Symbols(random.bytes().map(|byte| byte % 32));
            symbols.0[LENGTH - 1] ^= symbols.checksum();
            if symbols.is_shaped_like_a_code() {
                return Self(symbols);
            }
        }
    }

    /// The code in a text, or an error if that has one with a typo, or `None` if nothing in it is
    /// like one.
    pub(crate) fn find(text: &str) -> Option<Result<Self, Error>> {
        let words = words(text);
        let candidates = (0..words.len()).filter_map(|start| spelling(&words[start..]));
        // Words that hyphens join are a likelier code than words that only stand side by side.
        let (_, symbols) = candidates
            .filter(|(_, symbols)| symbols.is_shaped_like_a_code())
            .min_by_key(|(gaps, symbols)| (symbols.checksum() != 0, *gaps))?;
        let problem = "one of its characters is wrong; check it and try again";
        let is_right = symbols.checksum() == 0;
        Some(is_right.then_some(Self(symbols)).ok_or(Error::Parse { what: "room code", problem }))
    }
}

#[derive(Default)]
struct Word {
    symbols: Vec<u8>,
    /// Whether anything but a hyphen parts it from the word before.
    follows_gap: bool,
}

fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut word = Word::default();
    // A link that has been through a chat program may have its space or its `#` escaped.
    for typed in text.replace("%20", " ").replace("%23", "#").chars() {
        if let Some(symbol) = symbol(typed) {
            word.symbols.push(symbol);
            continue;
        }
        if !word.symbols.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        word.follows_gap |= typed != '-';
    }
    words.extend(Some(word).filter(|word| !word.symbols.is_empty()));
    words
}

fn symbol(typed: char) -> Option<u8> {
    // A keyboard for Chinese or Japanese types ASCII's characters at full width.
    let narrow = match typed {
        '！'..='～' => char::from_u32(u32::from(typed) - u32::from('！') + u32::from('!'))?,
        _ => typed,
    };
    let meant = match narrow.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        'U' => 'V',
        other => other,
    };
    ALPHABET.iter().position(|&letter| char::from(letter) == meant).map(|index| index as u8)
}

/// The symbols of the first words, if those have just enough, and how many gaps are between them.
fn spelling(words: &[Word]) -> Option<(usize, Symbols)> {
    let mut symbols = Vec::new();
    let mut gaps = 0;
    for word in words {
        if symbols.len() + word.symbols.len() > LENGTH {
            break;
        }
        gaps += usize::from(word.follows_gap && !symbols.is_empty());
        symbols.extend(&word.symbols);
    }
    Some((gaps, Symbols(symbols.try_into().ok()?)))
}

impl FromStr for RoomCode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let problem = "it must be 12 letters and digits, with a digit from 2 to 9 in every four";
        Self::find(text).unwrap_or(Err(Error::Parse { what: "room code", problem }))
    }
}

impl fmt::Display for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |symbol: &u8| char::from(ALPHABET[usize::from(symbol % 32)]);
        let groups =
            self.0.0.chunks(GROUP).map(|group| String::from_iter(group.iter().map(letter)));
        f.pad(&Vec::from_iter(groups).join("-"))
    }
}

impl fmt::Debug for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RoomCode(..)")
    }
}
