//! The facade. It routes calls and messages between the parts, and holds no rules of its own.

mod admitting;
mod cadence;
mod calls;
pub(crate) mod event;
mod facts;
mod frame;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod inbound;
mod joining;
mod outbound;
mod outputs;
mod picture;
mod queue;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::clock::{Clock, Tick};
use crate::combat::Combat;
use crate::config::Config;
use crate::contact::Contacts;
use crate::game::{Game, Start};
use crate::identity::Room;
use crate::link::digest::ConfigDigest;
use crate::mesh::Mesh;
use crate::mesh::inbound::ReadBuffers;
use crate::mesh::notice::ReceivedDatagram;
use crate::object::Objects;
use crate::object::lifecycle::AllObjects;
use crate::replication::holdback::Holdback;
use crate::replication::parts::Parts;
use crate::replication::profiles::Profiles;
use crate::replication::requests::OpenRequests;
use crate::replication::state::MatchState;
use crate::roster::Roster;
use crate::transport::Transport;
use crate::transport::destination::Destination;
use crate::values::{Error, Limit, PeerId, Random};
use cadence::Cadence;
use queue::EventQueue;

/// In pixels. Bodies that are about to touch need fresh states as much as those that can be shot.
const CONTACT_RANGE: f32 = 400.0;

/// Where a session is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It is calling the host.
    Joining,
    /// It is in a match.
    Joined,
    /// It is delivering what it has accepted, and saying goodbye.
    Leaving,
    /// It has left, was dropped, or could not join.
    Closed,
}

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
/// end the match at any moment, so once the session is leaving or closed such a call succeeds, does
/// nothing, and is counted in [`Stats::calls_ignored`](crate::Stats::calls_ignored). The same holds
/// for a call that names a peer that has left.
///
/// A session reads no clock, starts no thread and never blocks. Dropping it sends one goodbye and
/// abandons what is still queued; [`leave`](Self::leave) delivers that first.
pub struct Session<G: Game> {
    config: Arc<Config>,
    status: Status,
    clock: Clock,
    mesh: Mesh,
    /// Present from joining until the goodbyes begin.
    roster: Option<Roster>,
    objects: Objects,
    contacts: Contacts,
    combat: Combat<G::Shot>,
    state: MatchState<G>,
    events: EventQueue<G>,
    holdback: Holdback<G::Shot>,
    requests: OpenRequests,
    profiles: Profiles,
    cadence: Cadence,
    calls_ignored: u64,
    /// The tick in which shots were last flown.
    stepped: Option<Tick>,
    /// A start whose tick has not come.
    countdown: Option<Start>,
    /// When the game called `leave`.
    left_at: Duration,
    /// When distances are next surveyed, and old shots forgotten.
    next_survey: Duration,
    /// The longest reach of any weapon.
    range: f32,
    random: Random,
    buffers: ReadBuffers,
    received: ReceivedDatagram,
}

impl<G: Game> Session<G> {
    /// Opens a match. It is private: friends join with an [`invite`](Self::invite), and only a
    /// window on this machine can do with the address, through loopback. See [`Config::public`].
    ///
    /// # Errors
    ///
    /// [`Error::Config`] or [`Error::Limit`] if a value of the config cannot be used.
    pub fn host(transport: impl Transport, config: Config) -> Result<Self, Error> {
        Self::open(Box::new(transport), None, config, Random::from_system()?)
    }

    /// Starts to join a match through any of its members. [`Event::Joined`](crate::Event::Joined) or
    /// [`Event::JoinFailed`](crate::Event::JoinFailed) follows.
    ///
    /// `member` is what the player pasted: any text with an invite in it, or `host:port`. It can also
    /// be an [`Invite`](crate::Invite) or an address. A host name blocks until it has been looked up.
    ///
    /// # Errors
    ///
    /// [`Error::Parse`] if the text is a damaged invite or is neither of the two, [`Error::Io`] if the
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
        let (host, room) = match member {
            Some(member) => {
                let (address, key) = member.resolve(&*transport)?;
                (Some(address), Room::calling_with(key.or_else(|| config.key.clone())))
            }
            None => (None, config.room(&mut secrets)?),
        };
        let identity = config.identity(&mut secrets);
        let digest = ConfigDigest::of::<G>(&config);
        let config = Arc::new(config);
        let reach = config.weapons.values().map(|weapon| weapon.reach() + config.muzzle());
        let mut session = Self {
            status: Status::Joining,
            clock: Clock::new(config.rate),
            mesh: Mesh::new(transport, config.clone(), digest, room, identity, secrets),
            roster: None,
            objects: Objects::new::<G::State>(config.clone()),
            contacts: Contacts::new(config.clone()),
            combat: Combat::new(config.clone()),
            state: MatchState::new(),
            events: EventQueue::new(),
            holdback: Holdback::new(),
            requests: OpenRequests::default(),
            profiles: Profiles::default(),
            cadence: Cadence::new(config.rate),
            calls_ignored: 0,
            stepped: None,
            countdown: None,
            left_at: Duration::ZERO,
            next_survey: Duration::ZERO,
            range: reach
                .reduce(f32::max)
                .map_or(f32::INFINITY, |reach| reach.max(config.step.pixels(CONTACT_RANGE))),
            random,
            buffers: ReadBuffers::default(),
            received: ReceivedDatagram::default(),
            config,
        };
        match host {
            Some(address) => session.mesh.call(address),
            None => {
                let roster =
                    Roster::host(session.config.clone(), &session.mesh, session.random.fork());
                let _ = session.enter(roster, AllObjects::default());
                session.apply_join(PeerId::HOST);
            }
        }
        Ok(session)
    }

    /// Where the session is in its life.
    pub fn status(&self) -> Status {
        self.status
    }

    fn parts(&mut self) -> Parts<'_, G> {
        let Self { mesh, objects, contacts, combat, holdback, .. } = self;
        Parts { mesh, objects, contacts, combat, holdback }
    }

    /// Whether the match is over for this peer, so that the call that asks must do nothing.
    fn is_out(&mut self) -> Result<bool, Error> {
        match self.status {
            Status::Joining => Err(Error::NotInMatch),
            Status::Joined => self.events.check_room().map(|()| false),
            Status::Leaving | Status::Closed => {
                self.calls_ignored += 1;
                Ok(true)
            }
        }
    }

    /// The same for a message, which still goes out in the frame in which the game calls `leave`.
    fn is_cut_off(&mut self) -> Result<bool, Error> {
        let has_just_left = self.status == Status::Leaving && self.left_at == self.clock.now();
        if has_just_left && self.roster.is_some() { Ok(false) } else { self.is_out() }
    }

    /// The roster, for a call that changes the match.
    fn playing(&mut self) -> Result<&mut Roster, Error> {
        self.roster.as_mut().ok_or(Error::NotInMatch)
    }

    /// The same, for a call that queues events for other peers. It fails while they have much to
    /// catch up on, well before that would get one of them dropped.
    fn queueing(&mut self) -> Result<&mut Roster, Error> {
        self.playing()?.check_backlog()?;
        if self.mesh.is_backlogged() {
            Err(Error::Limit(Limit::QueuedBytes))
        } else {
            self.playing()
        }
    }

    /// The config that the session was made with. What has been changed since, such as the
    /// [`rule`](Self::rule), has a method of its own.
    pub fn config(&self) -> &Config {
        &self.config
    }
}

impl<G: Game> fmt::Debug for Session<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("status", &self.status)
            .field("me", &self.me())
            .field("tick", &self.clock.tick())
            .finish_non_exhaustive()
    }
}
