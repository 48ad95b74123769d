//! This peer's bids that their referees have not answered.
//!
//! The game is asked about such a hit at once, so that it can parry what it sees. But other peers are
//! only told what became of the hit once it has been awarded.

use crate::clock::Tick;
use crate::combat::report::Denial;
use crate::values::{ObjectId, ShotId};

#[derive(Debug)]
pub(super) struct OpenBid {
    pub(super) shot: ShotId,
    pub(super) body: ObjectId,
    since: Tick,
    /// Why the hit will not count even if it is awarded.
    pub(super) denial: Option<Denial>,
}

#[derive(Default)]
pub(crate) struct Bids(Vec<OpenBid>);

impl Bids {
    pub(super) fn open(&mut self, shot: ShotId, body: ObjectId, now: Tick) {
        self.0.push(OpenBid { shot, body, since: now, denial: None });
    }

    fn index(&self, shot: ShotId, body: ObjectId) -> Option<usize> {
        self.0.iter().position(|bid| bid.shot == shot && bid.body == body)
    }

    pub(crate) fn is_open(&self, shot: ShotId, body: ObjectId) -> bool {
        self.index(shot, body).is_some()
    }

    pub(crate) fn has_any_on(&self, shot: ShotId) -> bool {
        self.0.iter().any(|bid| bid.shot == shot)
    }

    /// Keeps a denial until the hit is awarded, and says whether it has to.
    pub(super) fn defer(&mut self, shot: ShotId, body: ObjectId, denial: Denial) -> bool {
        let Some(index) = self.index(shot, body) else { return false };
        self.0[index].denial = Some(denial);
        true
    }

    pub(super) fn close(&mut self, shot: ShotId, body: ObjectId) -> Option<OpenBid> {
        Some(self.0.remove(self.index(shot, body)?))
    }

    /// Closes a bid from before `tick`, if there is one.
    pub(super) fn close_overdue(&mut self, tick: Tick) -> Option<OpenBid> {
        let is_overdue = self.0.first()?.since < tick;
        is_overdue.then(|| self.0.remove(0))
    }
}
