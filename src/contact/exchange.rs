//! Carries contact records between owners. Each datagram lists all that its sender has for the
//! receiver, so a record that is missing from the newest datagram is no longer live.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::live::PairKey;
use super::pair::{Newest, SideRecord};
use crate::codec::{Malformed, put, take};
use crate::values::{ObjectId, PacketNumber};

/// The most records in a datagram. A contact whose record is left out still has the push limit.
const MAX_RECORDS: usize = 48;

/// A record with its pair, from its sender's point of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Listed {
    pub(super) own: ObjectId,
    pub(super) other: ObjectId,
    pub(super) record: SideRecord,
}

pub(super) type List = SmallVec<[Listed; 2]>;

/// The records that go to one peer and come from it.
#[derive(Debug, Default)]
pub(super) struct RecordExchange {
    heard: Newest<List>,
    pub(super) current: List,
    sent: List,
    /// The first datagram that carried `sent`, until that or a later one is acknowledged.
    unacked_since: Option<PacketNumber>,
}

impl RecordExchange {
    pub(super) fn theirs(&self, key: PairKey) -> Option<SideRecord> {
        let listed = self.heard.said().iter().find(|l| (l.other, l.own) == (key.own, key.other));
        listed.map(|listed| listed.record)
    }

    pub(super) fn has_news(&self) -> bool {
        self.current != self.sent || self.unacked_since.is_some()
    }

    pub(super) fn write(&mut self, datagram: PacketNumber, room: usize, out: &mut Vec<u8>) -> bool {
        if self.current != self.sent {
            self.sent.clone_from(&self.current);
            self.unacked_since = Some(datagram);
        }
        if self.current.is_empty() {
            return false;
        }
        let start = out.len();
        out.push(0);
        for listed in self.current.iter().take(MAX_RECORDS) {
            let before = out.len();
            put(out, listed);
            if out.len() - start > room {
                out.truncate(before);
                break;
            }
            out[start] += 1;
        }
        true
    }

    pub(super) fn delivered(&mut self, datagram: PacketNumber) {
        self.unacked_since.take_if(|since| datagram >= *since);
    }

    pub(super) fn read(
        &mut self,
        datagram: PacketNumber,
        any: bool,
        input: &mut &[u8],
    ) -> Result<(), Malformed> {
        if !any && self.heard.said().is_empty() {
            self.heard.hear_again(datagram);
            return Ok(());
        }
        let count: u8 = if any { take(input)? } else { 0 };
        let mut list = List::new();
        for _ in 0..count {
            list.push(take(input)?);
        }
        self.heard.hear(datagram, list);
        Ok(())
    }
}
