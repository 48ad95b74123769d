//! Finds the blocks of a file, and never holds more than one.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use super::block::{Header, KEY_INTERVAL};
use super::label::{self, Label};
use crate::clock::Tick;
use crate::values::{Error, ReplayFault};

/// The most key blocks whose places are kept. A seek reads its way on from the nearest.
const MOST_MARKS: usize = 512;

pub(super) trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// A place in the file, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offset(u64);

impl Offset {
    pub(super) fn after(self, header: &Header) -> Self {
        Self(self.0 + (Header::SIZE + header.length()) as u64)
    }

    pub(super) fn damaged(self) -> Error {
        ReplayFault::Damaged(self.0).into()
    }
}

#[derive(Clone, Copy)]
struct Mark {
    first: Tick,
    at: Offset,
}

pub(super) struct Reader {
    /// The lock is never taken. It lets a replay be `Sync` with a source that is not.
    source: Mutex<Box<dyn Source>>,
    /// Evenly spread, from the first block on.
    marks: Vec<Mark>,
    /// Where the last whole block ends.
    end: Offset,
    pub(super) first: Tick,
    pub(super) last: Tick,
}

impl Reader {
    /// Reads the whole file once, to check it.
    pub(super) fn open(source: Box<dyn Source>, label: &Label) -> Result<Self, Error> {
        let [first, last] = [Tick::new(i64::MIN); 2];
        let source = Mutex::new(source);
        let mut reader = Self { source, marks: Vec::new(), end: Offset(0), first, last };
        let start = reader.read(Offset(0), label::LONGEST)?;
        reader.end = Offset(label.check(&start)? as u64);
        reader.check_blocks()?;
        reader.first = reader.marks.first().ok_or(ReplayFault::Empty)?.first;
        Ok(reader)
    }

    fn check_blocks(&mut self) -> Result<(), Error> {
        let (mut since_key, mut keys, mut keys_per_mark) = (KEY_INTERVAL, 0_usize, 1);
        while let Some((header, packed)) = self.packed(self.end)? {
            let at = self.end;
            since_key = if header.is_key { 0 } else { since_key + 1 };
            if since_key >= KEY_INTERVAL || header.first() < self.last {
                return Err(at.damaged());
            }
            header.check(&packed).map_err(|_| at.damaged())?;
            (self.end, self.last) = (at.after(&header), header.last());

            if header.is_key && self.marks.len() == MOST_MARKS {
                self.marks = self.marks.iter().copied().step_by(2).collect();
                keys_per_mark *= 2;
            }
            if header.is_key && keys.is_multiple_of(keys_per_mark) {
                self.marks.push(Mark { first: header.first(), at });
            }
            keys += usize::from(header.is_key);
        }
        Ok(())
    }

    /// Gives fewer bytes where the file ends.
    fn read(&mut self, at: Offset, length: usize) -> Result<Vec<u8>, Error> {
        let source = self.source.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::with_capacity(length);
        let outcome = (source.seek(SeekFrom::Start(at.0)))
            .and_then(|_| source.take(length as u64).read_to_end(&mut bytes));
        outcome.map_err(|cause: io::Error| Error::io("cannot read the recording", cause))?;
        Ok(bytes)
    }

    /// There is none where the file ends, or where a crash has left zeros.
    fn header(&mut self, at: Offset) -> Result<Option<Header>, Error> {
        let bytes = <[u8; Header::SIZE]>::try_from(self.read(at, Header::SIZE)?).ok();
        let written = bytes.filter(|bytes| *bytes != [0; Header::SIZE]);
        written.map(|bytes| Header::read(&bytes).map_err(|_| at.damaged())).transpose()
    }

    fn packed(&mut self, at: Offset) -> Result<Option<(Header, Vec<u8>)>, Error> {
        let Some(header) = self.header(at)? else { return Ok(None) };
        let packed = self.read(Offset(at.0 + Header::SIZE as u64), header.length())?;
        Ok((packed.len() == header.length()).then_some((header, packed)))
    }

    /// The frames of the block at this place, unless the recording ends there.
    pub(super) fn block(&mut self, at: Offset) -> Result<Option<(Header, Vec<u8>)>, Error> {
        if at >= self.end {
            return Ok(None);
        }
        let (header, packed) = self.packed(at)?.ok_or(at.damaged())?;
        Ok(Some((header, header.unpack(&packed).map_err(|_| at.damaged())?)))
    }

    /// The last key block that starts before `time`, or else the first.
    pub(super) fn key_before(&mut self, time: Tick) -> Result<Offset, Error> {
        let nearest = self.marks.partition_point(|mark| mark.first < time).saturating_sub(1);
        let mut key = self.marks[nearest].at;
        let mut at = key;
        while at < self.end
            && let Some(header) = self.header(at)?.filter(|header| header.first() < time)
        {
            key = if header.is_key { at } else { key };
            at = at.after(&header);
        }
        Ok(key)
    }
}
