//! What the roster has decided.

use super::ledger::{Change, Member};
use super::message::{Queued, Urgent};
use crate::clock::{Pauses, Tick};
use crate::codec::Bytes;
use crate::game::Start;
use crate::object::lifecycle::ObjectRecord;
use crate::values::{Departure, ObjectId, PeerId, Prize};

/// Something for the session to send or to carry out, in order.
#[derive(Clone, Debug)]
pub(crate) enum RosterOutput {
    Queued(PeerId, Queued),
    Urgent(PeerId, Urgent),
    /// A journal entry, this peer's own included.
    Apply {
        origin: PeerId,
        was_passed_over: bool,
        body: Bytes,
    },
    Joined {
        peer: PeerId,
        member: Member,
        admitted_here: bool,
    },
    /// The link to a member must end. Its departure follows once the survivors agree.
    Cut(PeerId, Departure),
    Left {
        /// Each with the reason that it was given, if it was kicked.
        peers: Vec<(PeerId, Departure, Option<String>)>,
        /// It adopts their objects.
        heir: PeerId,
    },
    /// A silent arbiter is still a member, but these objects of its have a new owner.
    Seized {
        from: PeerId,
        to: PeerId,
        objects: Vec<ObjectId>,
    },
    NewArbiter(PeerId),
    /// This peer has been passed over, and admits nobody any more.
    SteppedDown,
    Transfer {
        from: PeerId,
        to: PeerId,
        object: ObjectRecord,
    },
    /// This peer has proposed a transfer. It is carried out here at once, since an object would
    /// otherwise stand still for a round trip, and undone if this peer [steps down](Self::SteppedDown).
    EarlyTransfer {
        from: PeerId,
        to: PeerId,
        object: ObjectRecord,
    },
    Granted(Prize, PeerId),
    Denied(Prize),
    Changed(PeerId, Change),
    Starting(Start),
    StartCancelled,
    Opened(PeerId, bool),
    Paused {
        pauses: Pauses,
        toggled_by: Option<PeerId>,
    },
    Announced(Announcement),
    /// The match state is replaced with this peer's save.
    Loaded(PeerId, Bytes),
}

/// A message of the game's, in the order that all peers share.
#[derive(Clone, Debug)]
pub(crate) struct Announcement {
    pub(crate) from: PeerId,
    pub(crate) message: Bytes,
    pub(crate) tick: Tick,
    pub(crate) before_start: bool,
}
