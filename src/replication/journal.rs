//! The events that reach all survivors or none.
//!
//! The roster numbers them and keeps them, as bytes, until every member has them.

use serde::{Deserialize, Serialize};

use crate::clock::Tick;
use crate::codec::decode;
use crate::combat::Combat;
use crate::combat::message::{Ruled, Ruling, Verdict};
use crate::combat::report::Hit;
use crate::config::Config;
use crate::game::Data;
use crate::object::Objects;
use crate::object::lifecycle::ObjectRecord;
use crate::values::{Departure, ObjectId, PeerId};

/// The body of a journal entry.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum JournalEvent<D> {
    Verdict(Verdict<D>),
    Spawn(ObjectRecord),
    Despawn(ObjectRecord),
    Landing {
        upper: ObjectId,
        by: PeerId,
        lower: ObjectId,
        life: u32,
    },
    Ruling(Ruling),
    /// An object as its owner leaves it in a pause, in which no state can be sent.
    LastState(ObjectRecord),
}

/// What the game must be told of an entry that has taken effect.
pub(crate) enum Applied<D> {
    /// A spawn or a despawn, which is reported when the picture reaches it.
    Cued,
    /// A change of which the game is not told.
    Revised,
    Hit(Hit<D>),
    Ruled(Option<Ruled>),
    Landed {
        upper: ObjectId,
        by: PeerId,
        lower: ObjectId,
        life: u32,
    },
}

/// The member whose entry it is.
#[derive(Clone, Copy)]
pub(crate) struct Author {
    pub(crate) peer: PeerId,
    /// It may then speak of objects that were taken from it while it was silent. Its own game has
    /// seen those hits and despawns, so they count for everyone.
    pub(crate) was_passed_over: bool,
}

/// Applies an entry. One that fails does so on every peer, which all drop its author.
pub(crate) fn apply<D: Data>(
    Author { peer: origin, was_passed_over }: Author,
    body: &[u8],
    tick: Tick,
    config: &Config,
    objects: &mut Objects,
    combat: &mut Combat<D>,
) -> Result<Applied<D>, Departure> {
    match decode::<JournalEvent<D>>(body)? {
        JournalEvent::Spawn(record) => {
            objects.spawn(origin, &record)?;
            Ok(Applied::Cued)
        }
        // Its former owner and its new one may both have ended it.
        JournalEvent::Despawn(record) | JournalEvent::LastState(record)
            if objects.is_over(record.id) =>
        {
            Ok(Applied::Revised)
        }
        JournalEvent::Despawn(record) if was_passed_over && objects.is_outdated(&record) => {
            objects.remove(record.id);
            Ok(Applied::Cued)
        }
        JournalEvent::LastState(record) if was_passed_over && objects.is_outdated(&record) => {
            Ok(Applied::Revised)
        }
        JournalEvent::Despawn(record) => {
            objects.despawn(origin, &record)?;
            Ok(Applied::Cued)
        }
        JournalEvent::LastState(record) => {
            objects.leave_as(origin, &record)?;
            Ok(Applied::Revised)
        }
        JournalEvent::Landing { upper, by, lower, life } => {
            Ok(Applied::Landed { upper, by, lower, life })
        }
        JournalEvent::Verdict(verdict) => {
            let is_anothers = objects.get(verdict.target).is_some_and(|it| it.owner != origin);
            if is_anothers && !was_passed_over {
                return Err(Departure::Malformed);
            }
            let hit = verdict.hit(origin, tick, config);
            combat.confirmed(verdict, objects)?;
            Ok(Applied::Hit(hit))
        }
        JournalEvent::Ruling(ruling) => {
            combat.ruled(origin, ruling, objects)?;
            Ok(Applied::Ruled(ruling.report(config)))
        }
    }
}
