//! The match as a joiner finds it: the arbiter writes it down, and the joiner starts from it.

use serde::{Deserialize, Serialize};

use super::journal::{Applied, JournalEvent, Replay};
use super::profiles::Profiles;
use crate::mesh::Mesh;
use crate::object::Objects;
use crate::object::lifecycle::ObjectSnapshot;
use crate::roster::Roster;
use crate::roster::message::RosterSnapshot;
use crate::values::{Bytes, Config, Data, Game, Malformed, PeerId, Profile, Room, Tick, decode};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) room: Room,
    pub(crate) roster: RosterSnapshot,
    pub(crate) objects: ObjectSnapshot,
    /// The arbiter's match state.
    pub(crate) state: Bytes,
    /// What the arbiter's game has not read yet, and so is missing from `state`.
    unread: Vec<Replay>,
    /// The peers that have left, whom a hit may still name.
    pub(crate) former: Vec<(PeerId, Profile)>,
}

impl Welcome {
    pub(crate) fn new<S: Data>(
        joiner: PeerId,
        roster: &Roster,
        mesh: &Mesh,
        objects: &Objects<S>,
        state: Vec<u8>,
        unread: Vec<Replay>,
        profiles: &Profiles,
    ) -> Self {
        Self {
            room: mesh.room().clone(),
            roster: roster.snapshot(joiner, mesh),
            objects: objects.snapshot(),
            state: state.into(),
            unread,
            former: profiles.former(roster.ledger()),
        }
    }

    /// The events with which the joiner's game brings the match state up to date.
    pub(crate) fn replay<G: Game>(
        &self,
        tick: Tick,
        config: &Config,
    ) -> Result<Vec<Applied<G>>, Malformed> {
        let replay = |unread: &Replay| match *unread {
            Replay::Grant(prize, winner) => Ok(Applied::Granted(prize, winner)),
            Replay::Entry(from, ref body) => match decode::<JournalEvent<G::Shot>>(body)? {
                JournalEvent::Verdict(verdict) => Ok(Applied::Hit(verdict.hit(from, tick, config))),
                JournalEvent::Ruling(ruling) => Ok(Applied::Ruled(ruling.report(config))),
                JournalEvent::Announcement(bytes) => Ok(Applied::Announced(from, decode(&bytes)?)),
                JournalEvent::Landing { upper, by, lower, life } => {
                    Ok(Applied::Landed { upper, by, lower, life })
                }
                JournalEvent::Spawn(_) | JournalEvent::Despawn(_) => Err(Malformed),
            },
        };
        self.unread.iter().map(replay).collect()
    }
}
