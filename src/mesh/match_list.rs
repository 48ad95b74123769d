//! The public matches on the local network.

use std::fmt;
use std::time::Duration;

use super::socket::CountedTransport;
use crate::config::Config;
use crate::link::greeting::Greeting;
use crate::link::query::{Advert, MatchTag, NameTag};
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::values::{Error, Limit, MAX_DATAGRAM, Token, plain_text, system_bytes};

const SURVEY_INTERVAL: Duration = Duration::from_millis(500);
/// A match stays in the list through a few lost broadcasts, and through a change of its arbiter.
const KEPT_FOR: Duration = Duration::from_secs(4);
/// Anyone on the LAN can make up matches, so the list is bounded.
const MAX_MATCHES: usize = 256;

/// The [public](Config::public) matches of one game on the local network, for a menu.
///
/// Call [`update`](Self::update) in each frame of the menu, and show [`matches`](Self::matches).
/// To join one, pass its [`address`](ListedMatch::address) to [`Session::join`](crate::Session::join).
pub struct MatchList {
    socket: CountedTransport,
    dial: Token,
    game: NameTag,
    build: NameTag,
    next_survey: Duration,
    /// In the order in which they were found, so that a menu's rows stay where they are.
    found: Vec<Found>,
}

struct Found {
    id: MatchTag,
    heard: Duration,
    listed: ListedMatch,
}

/// One match of a [`MatchList`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedMatch {
    /// Its host's [`Config::match_name`], without control characters.
    pub name: String,
    /// Where to join it.
    pub address: Address,
    /// How many play in it, not counting spectators.
    pub players: usize,
    /// How many more players it takes. A match that is closed takes none.
    pub free_seats: usize,
    /// Whether its build has the same name as this one. If not, a join is refused.
    pub is_same_build: bool,
}

impl MatchList {
    /// Starts to look for the matches of the config's game.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the system has no randomness to give.
    pub fn new(transport: impl Transport, config: &Config) -> Result<Self, Error> {
        Ok(Self {
            socket: CountedTransport::new(Box::new(transport)),
            dial: Token(system_bytes()?),
            game: NameTag::of_game(config),
            build: NameTag::of_build(config),
            next_survey: Duration::ZERO,
            found: Vec::new(),
        })
    }

    /// Reads the answers that have come, and asks again twice a second. `now` is the time since any
    /// fixed moment.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the transport has no local network, as [`Udp`](crate::Udp) alone has one, or
    /// cannot send on it now. The next call carries on.
    pub fn update(&mut self, now: Duration) -> Result<(), Error> {
        self.socket.advance(now);
        let mut buffer = [0; MAX_DATAGRAM];
        while let Some((from, length)) = self.socket.receive(&mut buffer)? {
            if let Ok(Greeting::Listed { dial, advert }) =
                Greeting::parse(&buffer[..length.min(MAX_DATAGRAM)])
                && dial == self.dial
            {
                self.note(from, &advert, now);
            }
        }
        self.found.retain(|found| now.saturating_sub(found.heard) < KEPT_FOR);
        if now < self.next_survey {
            return Ok(());
        }
        self.next_survey = now.saturating_add(SURVEY_INTERVAL);
        let survey = Greeting::Survey { dial: self.dial, game: self.game };
        let sent = self.socket.broadcast(None, &survey.to_bytes());
        sent.map_err(|cause| Error::io("cannot search the local network", cause))
    }

    fn note(&mut self, address: Address, advert: &Advert, heard: Duration) {
        let title = &advert.title[..advert.title.floor_char_boundary(Limit::MatchName.max())];
        let listed = ListedMatch {
            name: plain_text(title).unwrap_or_default(),
            address,
            players: advert.occupancy.players.into(),
            free_seats: advert.occupancy.free_seats.into(),
            is_same_build: advert.build == self.build,
        };
        let found = Found { id: advert.id, heard, listed };
        if let Some(known) = self.found.iter_mut().find(|known| known.id == advert.id) {
            *known = found;
        } else if self.found.len() < MAX_MATCHES {
            self.found.push(found);
        }
    }

    /// The matches that have answered in the last 4 s, in the order in which they were found.
    pub fn matches(&self) -> impl Iterator<Item = &ListedMatch> {
        self.found.iter().map(|found| &found.listed)
    }
}

impl fmt::Debug for MatchList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.matches()).finish()
    }
}
