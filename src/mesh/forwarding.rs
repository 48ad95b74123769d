//! The datagrams of other links that wait to ride on one link, shared fairly among those links.

use super::routing::Source;
use super::section::Section;
use crate::codec::encode;
use crate::values::{PeerId, Token};

/// How many may wait. More would only arrive stale.
const CAPACITY: usize = 32;

/// The link that a forwarded datagram belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Member(PeerId),
    Joiner(Token),
}

/// A datagram for this peer that arrived inside another link's.
pub(super) struct Unwrapped {
    pub(super) source: Source,
    pub(super) datagram: Vec<u8>,
}

/// An encoded forwarding section.
pub(super) struct Forwarded {
    flow: Flow,
    pub(super) bytes: Vec<u8>,
    /// How many of them are this peer's own bulk.
    pub(super) bulk: usize,
}

#[derive(Default)]
pub(super) struct ForwardQueue(Vec<Forwarded>);

impl ForwardQueue {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.iter().map(|section| section.bytes.len()).sum()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// The bytes that wait for the link of the section at `index`.
    fn backlog(&self, index: usize) -> usize {
        self.0.iter().filter(|f| f.flow == self.0[index].flow).map(|f| f.bytes.len()).sum()
    }

    /// Queues a section, and says whether there was room. If not, the busiest link loses one.
    pub(super) fn push(&mut self, section: &Section<'_>, bulk: usize) -> bool {
        let flow = match *section {
            Section::ForwardTo(peer, _) | Section::ForwardedFrom(peer, _) => Flow::Member(peer),
            Section::FromJoiner(dial, ..) | Section::ToJoiner(dial, _) => Flow::Joiner(dial),
            _ => return false,
        };
        self.0.push(Forwarded { flow, bytes: encode(section), bulk });
        let fits = self.0.len() <= CAPACITY;
        if !fits {
            let busiest = (0..self.0.len()).rev().max_by_key(|&index| self.backlog(index));
            self.0.remove(busiest.unwrap_or(0));
        }
        fits
    }

    /// The oldest section of the least busy link, if it fits in `room`.
    pub(super) fn pop(&mut self, room: usize) -> Option<Forwarded> {
        let next = (0..self.0.len()).min_by_key(|&index| self.backlog(index))?;
        (self.0[next].bytes.len() <= room).then(|| self.0.remove(next))
    }
}
