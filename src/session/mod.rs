//! The facade. It routes calls and messages between the parts, and holds no rules of its own.
//!
//! | Type | Its job |
//! |---|---|
//! | [`Parts`] | Holds the parts, and carries out what they decide |
//! | [`Presence`] | Takes the parts into a match and out of it |
//! | [`Returning`](returning::Returning) | Swaps a match that was given up for the one that went on |
//! | [`Inbound`](inbound::Inbound) | Hands what arrives to the right part |
//! | [`Reporter`](reporter::Reporter) | Queues the game's events in an order that it can follow |
//! | [`Taping`] | Shows the recorder each picture |
//! | [`Cadence`] | Notices a game loop that leaves a call out |

mod admitting;
mod cadence;
mod calls;
mod frame;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod inbound;
mod messages;
mod owners;
mod parts;
mod payload;
pub(crate) mod presence;
mod queue;
mod reading;
mod reporter;
mod returning;
mod routing;
mod taping;

use std::fmt;
use std::sync::Arc;

use crate::clock::Tick;
use crate::config::Config;
use crate::game::Game;
use crate::identity::{CodeSecret, Room, RoomKey};
use crate::link::digest::ConfigDigest;
use crate::mesh::Mesh;
use crate::transport::Transport;
use crate::transport::destination::{Destination, Target};
use crate::values::{Error, Random};
use cadence::Cadence;
use inbound::Inbox;
use parts::Parts;
use payload::States;
use presence::{Presence, Status};
use taping::Taping;

/// One peer's part in a match.
///
/// Call [`frame`](Self::frame) once per frame from the moment that the session is made, and then draw
/// [`objects`](Self::objects) and [`projectiles`](Self::projectiles).
///
/// # The separate calls
///
/// An engine that spreads a frame over several systems makes the calls of `frame` itself:
///
/// 1. [`receive`](Self::receive).
/// 2. For each of the [`ticks_due`](Self::ticks_due): [`tick`](Self::tick); then for each own body
///    [`collide`](Self::collide), the game's own movement, and [`update`](Self::update); then any
///    [`fire`](Self::fire); then [`step_projectiles`](Self::step_projectiles).
/// 3. [`next_event`](Self::next_event) until there is none, acting on each event in turn.
/// 4. [`send`](Self::send).
///
/// A call at another point is harmless, and at worst takes effect a tick later. If `tick` or
/// `step_projectiles` is left out, or ticks run too fast, `receive` fails and says so.
///
/// # Before and after the match
///
/// A call that needs a match fails with [`Error::NotInMatch`] while the session is joining. A kick can
/// end the match at any moment, so once the session is reconnecting, leaving or closed such a call succeeds, does
/// nothing, and is counted in [`Stats::calls_ignored`](crate::Stats::calls_ignored). The same holds
/// for a call that names a peer that has left, or an object that was
/// [adopted](crate::Orphan::Adopt) while this peer was silent.
///
/// Any call that changes the match can also fail with [`Error::Limit`], if the game has left 65,536
/// events unread or another peer has megabytes to catch up on. Each call lists its other errors.
///
/// A session reads no clock and starts no thread, and only a [recording's](Self::record) file can block it.
/// Dropping it sends one goodbye and
/// abandons what is still queued; [`leave`](Self::leave) delivers that first.
pub struct Session<G: Game> {
    parts: Parts<G>,
    presence: Presence,
    cadence: Cadence,
    inbox: Inbox,
    taping: Taping,
    /// Whether a tick has begun since the last `send`.
    is_ticking: bool,
    /// The tick in which shots were last flown.
    stepped: Option<Tick>,
}

impl<G: Game> Session<G> {
    /// Opens a match. It is private: friends join with its [`room_code`](Self::room_code) or an
    /// [`invite`](Self::invite), and only a window on this machine can do with the address, through
    /// loopback. See [`Config::public`].
    ///
    /// # Errors
    ///
    /// [`Error::Config`] or [`Error::Limit`] if a value of the config cannot be used.
    pub fn host(transport: impl Transport, config: Config) -> Result<Self, Error> {
        let session = Self::open(Box::new(transport), None, config, Random::from_system()?)?;
        session.parts.mesh.room().code.iter().for_each(CodeSecret::prepare);
        Ok(session)
    }

    /// Starts to join a match through any of its members. [`Event::Joined`](crate::Event::Joined) or
    /// [`Event::JoinFailed`](crate::Event::JoinFailed) follows.
    ///
    /// `member` is what the player typed or pasted: any text with a room code or an invite in it, or
    /// `host:port`. It can also be a [`RoomCode`](crate::RoomCode), an [`Invite`](crate::Invite) or an
    /// address. A host name blocks until it has been looked up.
    ///
    /// # Errors
    ///
    /// [`Error::Parse`] if the text is a mistyped code, a damaged invite or none of the three, [`Error::Io`] if the
    /// transport cannot look it up, and [`Error::Address`] for an address such as `0.0.0.0:7777` at
    /// which nobody can be called. A config fails as it does in [`host`](Self::host).
    pub fn join(
        transport: impl Transport,
        member: impl Into<Destination>,
        config: Config,
    ) -> Result<Self, Error> {
        Self::open(Box::new(transport), Some(member.into()), config, Random::from_system()?)
    }

    pub(crate) fn open(
        transport: Box<dyn Transport>,
        member: Option<Destination>,
        config: Config,
        mut random: Random,
    ) -> Result<Self, Error> {
        config.validate()?;
        let mut secrets = random.fork();
        let target = member.map(|member| member.resolve(&*transport, &config.game)).transpose()?;
        let room = match &target {
            Some(Target::Member(_, key)) => Room::calling_with(key.clone().or(config.key.clone())),
            Some(Target::Room(code)) => Room::calling_with(Some(RoomKey::of_code(code))),
            None => config.room(&mut secrets)?,
        };
        let identity = config.identity(&mut secrets);
        let digest = ConfigDigest::of::<G>(&config);
        let config = Arc::new(config);
        let mesh = Mesh::new(transport, config.clone(), digest, room, identity, secrets);
        let cadence = Cadence::new(config.rate);
        let taping = Taping::new::<G>(&config);
        let mut parts = Parts::new(config, mesh, random);
        let mut presence = Presence::Joining;
        match target {
            Some(Target::Member(address, _)) => parts.mesh.call(address),
            Some(Target::Room(code)) => parts.mesh.search(code),
            None => presence.host(&mut parts),
        }
        Ok(Self {
            parts,
            presence,
            cadence,
            inbox: Inbox::default(),
            taping,
            is_ticking: false,
            stepped: None,
        })
    }

    /// Where the session is in its life.
    pub fn status(&self) -> Status {
        self.presence.status()
    }

    /// Whether to tell the player that the game is reconnecting: this peer has lost all the others
    /// and is looking for them, or is on its way [back into their match](Status::Reconnecting).
    pub fn is_reconnecting(&self) -> bool {
        let is_alone = self.parts.holdback.peers().is_empty();
        self.status() == Status::Reconnecting || (self.parts.mesh.is_seeking() && is_alone)
    }

    /// Leaves the match. Keep calling `receive` and `send` until
    /// [`Event::Closed`](crate::Event::Closed): the session
    /// first delivers everything that it has accepted and its objects' last states, then says
    /// goodbye. With little queued that takes about two round trips. It waits for as long as a peer
    /// keeps acknowledging, and gives up on one that is silent for the timeout.
    ///
    /// Events keep coming meanwhile. The messages and announcements of this frame still go out, and
    /// every other call that would change the match does nothing.
    pub fn leave(&mut self) {
        self.presence.leave(&mut self.parts);
    }

    /// How much of the match has arrived, from 0 to 1, for a loading bar. There is none until the
    /// arbiter has begun to send it, and none once the session has joined.
    pub fn join_progress(&self) -> Option<f32> {
        if self.presence.is_calling() { self.parts.mesh.welcome_share() } else { None }
    }

    /// The config that the session was made with. What has been changed since, such as the
    /// [`rule`](Self::rule), has a method of its own.
    pub fn config(&self) -> &Config {
        &self.parts.config
    }
}

/// What all of the game's calls go through.
impl<G: Game> Session<G> {
    /// Runs a call that changes the match, and carries out what follows from it. Once the match is
    /// over for this peer, it gives `ignored` in place of that, and so it does for an object that
    /// has been taken from this peer.
    fn act_or<T>(
        &mut self,
        ignored: T,
        call: impl FnOnce(&mut Parts<G>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.presence.is_out(&mut self.parts)? {
            return Ok(ignored);
        }
        match self.parts.route(call) {
            Err(Error::NotOwner(object) | Error::UnknownObject(object))
                if self.parts.objects.was_seized(object) =>
            {
                self.parts.calls_ignored += 1;
                Ok(ignored)
            }
            outcome => outcome,
        }
    }

    /// The same for a call that gives nothing back.
    fn act(&mut self, call: impl FnOnce(&mut Parts<G>) -> Result<(), Error>) -> Result<(), Error> {
        self.act_or((), call)
    }

    /// The same for a call that belongs in a tick, and so shows that the game should be running them.
    fn play<T>(
        &mut self,
        ignored: T,
        call: impl FnOnce(&mut Parts<G>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.cadence.played();
        self.act_or(ignored, call)
    }

    /// The same for a message, which still goes out in the frame in which the game calls `leave`.
    fn say(&mut self, call: impl FnOnce(&mut Parts<G>) -> Result<(), Error>) -> Result<(), Error> {
        if !self.presence.has_just_left(&self.parts) {
            return self.act(call);
        }
        self.parts.route(call)?;
        self.parts.mesh.mark_last_words();
        Ok(())
    }

    /// The same for an answer to a proposed hit. The end of the match has settled all of those, so
    /// from then on it is no error that the hit does not wait.
    fn answer(
        &mut self,
        call: impl FnOnce(&mut Parts<G>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let outcome = self.parts.route(call);
        if outcome.is_err() && self.presence.is_out(&mut self.parts)? { Ok(()) } else { outcome }
    }
}

impl<G: Game> Drop for Session<G> {
    fn drop(&mut self) {
        // Nobody is left to tell of a failure.
        let _ = self.stop_recording();
        let Parts { mesh, clock, objects, contacts, .. } = &mut self.parts;
        mesh.close();
        mesh.send_goodbyes(clock.send_times(), &mut States { objects, contacts, in_match: false });
    }
}

impl<G: Game> fmt::Debug for Session<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("status", &self.status())
            .field("me", &self.me())
            .field("tick", &self.current_tick())
            .finish_non_exhaustive()
    }
}
