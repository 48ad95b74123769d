//! The match as a joiner finds it: the arbiter writes it down, and the joiner starts from it.

use serde::{Deserialize, Serialize};

use super::profiles::Profiles;
use super::state::MatchState;
use crate::codec::Bytes;
use crate::game::Game;
use crate::identity::{Profile, Room};
use crate::mesh::Mesh;
use crate::object::Objects;
use crate::object::lifecycle::AllObjects;
use crate::roster::Roster;
use crate::roster::message::RosterSnapshot;
use crate::values::PeerId;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) room: Room,
    pub(crate) roster: RosterSnapshot,
    pub(crate) objects: AllObjects,
    /// The arbiter's match state.
    pub(crate) state: Bytes,
    /// The peers that have left, whom a hit may still name.
    pub(crate) former: Vec<(PeerId, Profile)>,
}

impl Welcome {
    pub(crate) fn new<G: Game>(
        joiner: PeerId,
        roster: &Roster,
        mesh: &Mesh,
        objects: &Objects,
        state: &MatchState<G>,
        profiles: &Profiles,
    ) -> Self {
        Self {
            room: mesh.room().clone(),
            roster: roster.snapshot(joiner, mesh),
            objects: objects.describe_all(),
            state: state.for_welcome().into(),
            former: profiles.former(roster.ledger()),
        }
    }
}
