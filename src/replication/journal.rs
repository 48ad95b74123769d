//! The events that reach all survivors or none.
//!
//! The roster numbers them and keeps them, as bytes, until every member has them.

use serde::{Deserialize, Serialize};

use crate::combat::message::{Ruled, Ruling, Verdict};
use crate::combat::report::Hit;
use crate::game::Game;
use crate::object::lifecycle::ObjectRecord;
use crate::values::{ObjectId, PeerId};

/// The body of a journal entry.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum JournalEvent<D> {
    Verdict(Verdict<D>),
    Spawn(ObjectRecord),
    Despawn(ObjectRecord),
    Landing { upper: ObjectId, by: PeerId, lower: ObjectId, life: u32 },
    Ruling(Ruling),
}

/// What the game must be told of an entry that has taken effect.
pub(crate) enum Applied<G: Game> {
    /// A spawn or a despawn, which is reported when the picture reaches it.
    Cued,
    Hit(Hit<G::Shot>),
    Ruled(Option<Ruled>),
    Landed {
        upper: ObjectId,
        by: PeerId,
        lower: ObjectId,
        life: u32,
    },
}
