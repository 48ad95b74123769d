//! The start of a file, which says what it is a recording of.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::codec::{Malformed, put, take};
use crate::config::Config;
use crate::game::Game;
use crate::link::fingerprint::fingerprint;
use crate::values::{GameType, ReplayFault, plain_text};

const MAGIC: &[u8] = b"jostle recording";
const FORMAT: u16 = 1;
/// Names are cut to this many bytes.
const LONGEST_NAME: usize = 256;
/// A label is within this many bytes.
pub(super) const LONGEST: usize = 1024;

#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    game: String,
    build: String,
    /// Those of the game's state, message, shot and match types.
    fingerprints: [[u8; 8]; 4],
    units: Units,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Units {
    tick_rate: u16,
    position_step: f32,
    wrap: [Option<Range<f32>>; 2],
}

impl Label {
    pub(super) fn of<G: Game>(config: &Config) -> Self {
        let cut = |name: &str| name[..name.floor_char_boundary(LONGEST_NAME)].into();
        Self {
            game: cut(&config.game),
            build: cut(&config.build),
            fingerprints: [
                fingerprint::<G::State>(),
                fingerprint::<G::Message>(),
                fingerprint::<G::Shot>(),
                fingerprint::<G::Match>(),
            ],
            units: Units {
                tick_rate: config.rate.0,
                position_step: config.step.0,
                wrap: config.wrap.0.map(|span| span.map(Range::from)),
            },
        }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &FORMAT.to_le_bytes()].concat();
        put(&mut bytes, self);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Checks that a file with this start is of the same build, and gives the length of its label.
    pub(super) fn check(&self, start: &[u8]) -> Result<usize, ReplayFault> {
        if self.to_bytes().starts_with(start) {
            return Err(ReplayFault::Empty);
        }
        let after_magic = start.strip_prefix(MAGIC).ok_or(ReplayFault::NotARecording)?;
        let (format, rest) = after_magic.split_first_chunk().ok_or(ReplayFault::Damaged(0))?;
        match u16::from_le_bytes(*format) {
            FORMAT => {}
            other => return Err(ReplayFault::Format(other)),
        }
        let (theirs, length) = Self::read(start, rest).map_err(|_| ReplayFault::Damaged(0))?;
        self.difference(&theirs).map_or(Ok(length), Err)
    }

    /// `rest` is the end of `start`, from the label's fields on.
    fn read(start: &[u8], mut rest: &[u8]) -> Result<(Self, usize), Malformed> {
        let label = take(&mut rest)?;
        let summed = &start[..start.len() - rest.len()];
        let checksum = crc32fast::hash(summed).to_le_bytes();
        let length = summed.len() + checksum.len();
        if rest.starts_with(&checksum) { Ok((label, length)) } else { Err(Malformed) }
    }

    fn difference(&self, theirs: &Self) -> Option<ReplayFault> {
        let plain = |name: &str| plain_text(name).unwrap_or_default();
        let types = [GameType::State, GameType::Message, GameType::Shot, GameType::Match];
        let changed = (0..types.len()).find(|&it| self.fingerprints[it] != theirs.fingerprints[it]);
        if self.game != theirs.game {
            Some(ReplayFault::Game(plain(&theirs.game)))
        } else if self.build != theirs.build {
            Some(ReplayFault::Build(plain(&theirs.build)))
        } else if let Some(index) = changed {
            Some(ReplayFault::Types(types[index]))
        } else {
            (self.units != theirs.units).then_some(ReplayFault::Units)
        }
    }
}
