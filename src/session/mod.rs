//! The facade. It routes calls and messages between the parts, and holds no rules of its own.

mod admitting;
mod calls;
pub(crate) mod event;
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

use crate::clock::Clock;
use crate::combat::Combat;
use crate::contact::Contacts;
use crate::mesh::Mesh;
use crate::mesh::inbound::ReadBuffers;
use crate::mesh::notice::ReceivedDatagram;
use crate::object::Objects;
use crate::object::lifecycle::ObjectSnapshot;
use crate::replication::holdback::Holdback;
use crate::replication::message::EventMessage;
use crate::replication::parts::Parts;
use crate::replication::profiles::Profiles;
use crate::replication::requests::OpenRequests;
use crate::roster::Roster;
use crate::roster::ledger::Start;
use crate::transport::Transport;
use crate::transport::destination::Destination;
use crate::values::{Config, ConfigDigest, Error, Game, Limit, Nanos, Random, Room, Tick};
use event::Event;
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
/// # The order of calls
///
/// Once per frame, from the moment that the session is made:
///
/// 1. [`receive`](Self::receive).
/// 2. For each of the [`ticks_due`](Self::ticks_due): [`tick`](Self::tick); then for each own body
///    [`collide`](Self::collide), the game's own movement, and [`update`](Self::update); then any
///    [`fire`](Self::fire); then [`step_projectiles`](Self::step_projectiles).
/// 3. [`next_event`](Self::next_event) until there is none.
/// 4. [`send`](Self::send), then draw [`objects`](Self::objects) and
///    [`projectiles`](Self::projectiles).
///
/// A call at another point is harmless, and at worst takes effect a tick later. One that needs a
/// match fails with [`Error::NotInMatch`] until the session has joined, and again once it is
/// leaving or closed, although there may be events to read then.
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
    objects: Objects<G::State>,
    contacts: Contacts,
    combat: Combat<G::Shot>,
    state: G::Match,
    events: EventQueue<G>,
    holdback: Holdback<G::Shot>,
    requests: OpenRequests,
    profiles: Profiles,
    /// The tick in which shots were last flown.
    stepped: Option<Tick>,
    /// A start whose tick has not come.
    countdown: Option<Start>,
    /// When a leaving session stops waiting for all but what it had accepted.
    leave_by: Nanos,
    /// When distances are next surveyed, and old shots forgotten.
    next_survey: Nanos,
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

    /// Starts to join a match through any of its members. [`Event::Joined`] or
    /// [`Event::JoinFailed`] follows.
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
        let digest = ConfigDigest::of(&config);
        let config = Arc::new(config);
        let reach = config.weapons.values().map(|weapon| weapon.reach() + config.muzzle());
        let mut session = Self {
            status: Status::Joining,
            clock: Clock::new(config.rate),
            mesh: Mesh::new(transport, config.clone(), digest, room, identity, secrets),
            roster: None,
            objects: Objects::new(config.clone()),
            contacts: Contacts::new(config.clone()),
            combat: Combat::new(config.clone()),
            state: G::Match::default(),
            events: EventQueue::new(),
            holdback: Holdback::new(),
            requests: OpenRequests::default(),
            profiles: Profiles::default(),
            stepped: None,
            countdown: None,
            leave_by: Nanos::ZERO,
            next_survey: Nanos::ZERO,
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
                let _ = session.enter(roster, ObjectSnapshot::default());
            }
        }
        Ok(session)
    }

    /// Where the session is in its life.
    pub fn status(&self) -> Status {
        self.status
    }

    /// How many ticks the game should run in this frame to keep up with the match clock. After a
    /// stall it is at most 8, and the rest are skipped. While the match is paused it is 0.
    pub fn ticks_due(&self) -> u32 {
        self.clock.ticks_due()
    }

    /// Begins the next tick: remote objects move on to where they are drawn in it.
    ///
    /// An engine with a fixed step of its own calls this from there, ignores
    /// [`ticks_due`](Self::ticks_due), and follows [`rate_hint`](Self::rate_hint). While the match
    /// [is paused](Self::is_paused), the tick stays the same.
    pub fn tick(&mut self) -> Tick {
        if self.is_paused() {
            return self.clock.tick();
        }
        let tick = self.clock.next_tick();
        self.contacts.begin_tick();
        if self.contacts.has_outputs() {
            self.report_contacts();
        }
        self.enter_tick();
        if self.objects.picture.has_reactions() {
            self.objects.play_reactions();
        }
        let rule = self.rule();
        self.contacts.anticipate(&mut self.objects, rule);
        if !self.contacts.landings.is_idle() {
            self.route(|session| session.contacts.landings.judge(&session.objects));
        }
        tick
    }

    /// Brings the parts to the clock's tick, which skipping moves too.
    #[inline]
    fn enter_tick(&mut self) {
        let tick = self.clock.tick();
        self.objects.departed.end_frame();
        self.objects.begin_tick(tick);
        if self.objects.has_due_cues() {
            self.report_cues();
        }
        if let Some(roster) = &mut self.roster {
            roster.set_time(&self.clock);
        }
        if let Some(start) = self.countdown.take_if(|start| start.tick <= tick) {
            self.events.push(Event::Started(start));
        }
    }

    /// The oldest event that the game has not read.
    pub fn next_event(&mut self) -> Option<Event<G>> {
        let event = loop {
            // The game never sees a proposal or a request that it could no longer act on.
            match self.events.pop()? {
                Event::HitProposed { hit, .. }
                    if !self.combat.proposal_read(hit.shot, hit.target) => {}
                Event::Requested { object, by }
                    if self.objects.get_own(object).is_err() || !self.holdback.has_peer(by) => {}
                event => break event,
            }
        };
        if let Event::Requested { object, by } = event {
            self.post(by, &EventMessage::Heard(object));
        }
        self.note_read(&event);
        Some(event)
    }

    fn parts(&mut self) -> Parts<'_, G> {
        let Self { mesh, objects, contacts, combat, holdback, .. } = self;
        Parts { mesh, objects, contacts, combat, holdback }
    }

    /// The roster, for a call that changes the match.
    fn playing(&mut self) -> Result<&mut Roster, Error> {
        self.events.check_room()?;
        self.roster.as_mut().filter(|_| self.status == Status::Joined).ok_or(Error::NotInMatch)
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
