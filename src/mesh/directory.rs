//! Makes this member's match findable: by its room code, and in the LAN's list if it is public.

use std::time::Duration;

use super::links::Links;
use super::routing::Source;
use crate::config::Config;
use crate::identity::{Access, Room};
use crate::link::greeting::Greeting;
use crate::link::query::{Advert, CodeTag, MatchTag, NameTag, Occupancy};
use crate::values::{DropCause, Limit, Token};

/// Of each kind. It is enough for a full match's joiners, or for thirty players who browse.
const ANSWERS_PER_SECOND: u32 = 64;

#[derive(Default)]
struct Ration {
    renewed_at: Duration,
    left: u32,
}

impl Ration {
    fn take(&mut self, now: Duration) -> Result<(), DropCause> {
        if now >= self.renewed_at {
            *self = Self { renewed_at: now + Duration::from_secs(1), left: ANSWERS_PER_SECOND };
        }
        self.left = self.left.checked_sub(1).ok_or(DropCause::TooManyQueries)?;
        Ok(())
    }
}

pub(super) struct Directory {
    game: NameTag,
    build: NameTag,
    /// The place in the line of succession that the transport was last told.
    place: Option<usize>,
    pub(super) occupancy: Occupancy,
    /// The two are rationed apart, so that strangers who browse cannot keep friends out.
    queries: Ration,
    surveys: Ration,
}

impl Directory {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            game: NameTag::of_game(config),
            build: NameTag::of_build(config),
            place: None,
            occupancy: Occupancy::default(),
            queries: Ration::default(),
            surveys: Ration::default(),
        }
    }

    /// Has the transport listen for queries while this peer has a place in a match.
    pub(super) fn set_place(&mut self, links: &mut Links, room: &Room, place: Option<usize>) {
        if std::mem::replace(&mut self.place, place) != place {
            links.socket.listen(room.code.as_ref().map(|code| code.name()).zip(place));
        }
    }

    /// A query for another match is no fault, as every match on a LAN gets each one.
    pub(super) fn hear_query(
        &mut self,
        links: &mut Links,
        room: &Room,
        source: &Source,
        dial: Token,
        asked: CodeTag,
    ) -> Result<(), DropCause> {
        let from = source.direct().ok_or(DropCause::UnwantedGreeting)?;
        if let Some(code) = room.code.as_ref().filter(|_| links.membership.is_some())
            && asked == CodeTag::asking(code, dial)
        {
            self.queries.take(links.now)?;
            let answer = Greeting::Here { dial, code: CodeTag::answering(code, dial) };
            links.socket.send(from, &answer.to_bytes());
        }
        Ok(())
    }

    pub(super) fn hear_survey(
        &mut self,
        links: &mut Links,
        room: &Room,
        source: &Source,
        dial: Token,
        game: NameTag,
    ) -> Result<(), DropCause> {
        let from = source.direct().ok_or(DropCause::UnwantedGreeting)?;
        let is_arbiter = links.membership.is_some_and(|place| place.is_arbiter());
        if is_arbiter && room.access == Access::Public && game == self.game {
            self.surveys.take(links.now)?;
            // The title has come in a welcome, and must not make an answer longer than its query.
            let title = room.title[..room.title.floor_char_boundary(Limit::MatchName.max())].into();
            let advert = Advert {
                id: MatchTag::of(room),
                build: self.build,
                occupancy: self.occupancy,
                title,
            };
            links.socket.send(from, &Greeting::Listed { dial, advert }.to_bytes());
        }
        Ok(())
    }
}
