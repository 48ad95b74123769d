//! A run of frames, compressed and checksummed. A file is a label and then blocks.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::{Deserialize, Serialize};

use crate::clock::Tick;
use crate::codec::{Malformed, put, take};

/// The most bytes of frames in a block, before or after compression.
pub(super) const LARGEST: usize = 16 << 20;
/// At least one in this many blocks starts with a key frame, which bounds the work of a seek.
pub(super) const KEY_INTERVAL: usize = 10;
/// The fastest, since a block is compressed within a frame.
const LEVEL: u8 = 1;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    /// Whether its first frame needs no earlier one.
    pub(super) is_key: bool,
    /// The times of its first and last frames.
    #[serde(with = "postcard::fixint::le")]
    first: i64,
    #[serde(with = "postcard::fixint::le")]
    last: i64,
    #[serde(with = "postcard::fixint::le")]
    length: u32,
    #[serde(with = "postcard::fixint::le")]
    checksum: u32,
}

impl Header {
    /// Its fields, and a checksum of its own, by which a changed length is told from a file that
    /// was cut short.
    pub(super) const SIZE: usize = 29;

    pub(super) fn read(bytes: &[u8; Self::SIZE]) -> Result<Self, Malformed> {
        let (mut fields, checksum) = bytes.split_last_chunk().ok_or(Malformed)?;
        if crc32fast::hash(fields) != u32::from_le_bytes(*checksum) {
            return Err(Malformed);
        }
        let header: Self = take(&mut fields)?;
        // Within this range a `MatchTime` can tell any two ticks apart.
        let is_time = |tick: i64| tick.unsigned_abs() < 1 << 48;
        let is_ordered =
            is_time(header.first) && is_time(header.last) && header.first <= header.last;
        if is_ordered && header.length() <= LARGEST { Ok(header) } else { Err(Malformed) }
    }

    pub(super) fn first(&self) -> Tick {
        Tick::new(self.first)
    }

    pub(super) fn last(&self) -> Tick {
        Tick::new(self.last)
    }

    /// How many bytes follow the header.
    pub(super) fn length(&self) -> usize {
        self.length as usize
    }

    pub(super) fn check(&self, packed: &[u8]) -> Result<(), Malformed> {
        if crc32fast::hash(packed) == self.checksum { Ok(()) } else { Err(Malformed) }
    }

    pub(super) fn unpack(&self, packed: &[u8]) -> Result<Vec<u8>, Malformed> {
        self.check(packed)?;
        let frames = decompress_to_vec_with_limit(packed, LARGEST).map_err(|_| Malformed)?;
        if frames.is_empty() { Err(Malformed) } else { Ok(frames) }
    }
}

/// A block that frames are still being added to.
#[derive(Clone)]
pub(super) struct OpenBlock {
    pub(super) is_key: bool,
    pub(super) first: Tick,
    pub(super) last: Tick,
    pub(super) frames: Vec<u8>,
}

impl OpenBlock {
    /// The block as a file has it, unless it is too large.
    pub(super) fn seal(&self) -> Option<Vec<u8>> {
        let packed = compress_to_vec(&self.frames, LEVEL);
        if packed.len().max(self.frames.len()) > LARGEST {
            return None;
        }
        let header = Header {
            is_key: self.is_key,
            first: self.first.number(),
            last: self.last.number(),
            length: packed.len() as u32,
            checksum: crc32fast::hash(&packed),
        };
        let mut bytes = Vec::with_capacity(Header::SIZE + packed.len());
        put(&mut bytes, &header);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes.extend(packed);
        Some(bytes)
    }
}
