//! The way back into a match that has gone on without this peer.
//!
//! The match that is given up stays in the parts, standing still, until the welcome has come. The two
//! are swapped while the game reads its events, so it never holds an id that has stopped working.

use super::parts::Parts;
use crate::clock::Clock;
use crate::event::Event;
use crate::game::Game;
use crate::link::chunk::Stream;
use crate::values::{Departure, PeerId};

pub(super) struct Returning {
    /// Follows the match that is being joined.
    pub(super) clock: Clock,
    /// The other members of the match that was given up, until the game has been told of its end.
    former: Option<Vec<PeerId>>,
}

impl Returning {
    pub(super) fn begin<G: Game>(parts: &Parts<G>) -> Self {
        let members = parts.ledger().into_iter().flat_map(|ledger| ledger.members.keys().copied());
        let former = members.filter(|&peer| peer != parts.objects.me()).collect();
        Self { clock: parts.clock.unsynchronised(), former: Some(former) }
    }

    /// Takes the next step, for a game that has read all its events. Once the parts have been
    /// emptied for the welcome, it gives the arbiter that has sent that.
    pub(super) fn step<G: Game>(&mut self, parts: &mut Parts<G>) -> Option<PeerId> {
        let arbiter = parts.mesh.next_with_unread(None)?;
        let has_welcome = !matches!(parts.mesh.peek(arbiter, Stream::Events), Ok(None));
        if !has_welcome || !self.clock.knows_match_time() {
            return None;
        }
        if let Some(former) = self.former.take() {
            report_end(parts, former);
        }
        if !parts.events.is_empty() {
            return None;
        }
        let unsynchronised = self.clock.unsynchronised();
        parts.forget_match(std::mem::replace(&mut self.clock, unsynchronised));
        Some(arbiter)
    }
}

/// Ends every object and peer that the game has been told of.
fn report_end<G: Game>(parts: &mut Parts<G>, former: Vec<PeerId>) {
    for object in parts.objects.all() {
        parts.events.push(Event::Despawned { object: object.id });
    }
    for peer in former {
        parts.events.push(Event::PeerLeft { peer, reason: Departure::TimedOut, note: None });
    }
}
