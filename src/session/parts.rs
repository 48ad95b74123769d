//! The parts of one peer, and the changes that touch several of them at once.

use std::sync::Arc;

use super::queue::EventQueue;
use super::reporter::Reporter;
use crate::clock::Clock;
use crate::codec::{Bytes, encode};
use crate::combat::Combat;
use crate::config::{Config, Settings};
use crate::contact::Contacts;
use crate::event::Event;
use crate::game::{Game, Start};
use crate::mesh::Mesh;
use crate::object::Objects;
use crate::object::lifecycle::ObjectRecord;
use crate::replication::facts::Facts;
use crate::replication::holdback::{Holdback, has_heard_of};
use crate::replication::journal::JournalEvent;
use crate::replication::message::EventMessage;
use crate::replication::profiles::Profiles;
use crate::replication::requests::OpenRequests;
use crate::replication::state::MatchState;
use crate::replication::survey::Survey;
use crate::roster::Roster;
use crate::roster::ledger::{Ledger, Member};
use crate::values::{Departure, Error, Limit, ObjectId, PeerId, Random};

/// A handover that this peer has carried out as the arbiter, and that no member has confirmed yet.
pub(super) struct EarlyTransfer {
    pub(super) from: PeerId,
    pub(super) object: ObjectRecord,
}

pub(super) struct Parts<G: Game> {
    pub(super) config: Arc<Config>,
    pub(super) clock: Clock,
    pub(super) mesh: Mesh,
    /// Present from joining until the goodbyes begin.
    pub(super) roster: Option<Roster>,
    pub(super) objects: Objects,
    pub(super) contacts: Contacts,
    pub(super) combat: Combat<G::Shot>,
    pub(super) state: MatchState<G>,
    pub(super) holdback: Holdback<G::Shot>,
    pub(super) requests: OpenRequests,
    pub(super) early_transfers: Vec<EarlyTransfer>,
    pub(super) profiles: Profiles,
    pub(super) survey: Survey,
    pub(super) events: EventQueue<G>,
    /// A start whose tick has not come.
    pub(super) countdown: Option<Start>,
    /// The game's calls that came too late to have an effect.
    pub(super) calls_ignored: u64,
    pub(super) random: Random,
}

impl<G: Game> Parts<G> {
    pub(super) fn new(config: Arc<Config>, mesh: Mesh, random: Random) -> Self {
        Self {
            clock: Clock::new(config.rate),
            mesh,
            roster: None,
            objects: Objects::new::<G::State>(config.clone()),
            contacts: Contacts::new(config.clone()),
            combat: Combat::new(config.clone()),
            state: MatchState::new(),
            holdback: Holdback::new(),
            requests: OpenRequests::default(),
            early_transfers: Vec::new(),
            profiles: Profiles::default(),
            survey: Survey::new(&config),
            events: EventQueue::new(),
            countdown: None,
            calls_ignored: 0,
            random,
            config,
        }
    }

    /// Empties all that belongs to one match, for another that runs by `clock`.
    pub(super) fn forget_match(&mut self, clock: Clock) {
        self.clock = clock;
        let objects = Objects::new::<G::State>(self.config.clone());
        let former = std::mem::replace(&mut self.objects, objects);
        self.objects.draw_like(former);
        let anticipates = self.contacts.anticipation.on;
        self.contacts = Contacts::new(self.config.clone());
        self.contacts.anticipation.on = anticipates;
        self.combat = Combat::new(self.config.clone());
        self.requests = OpenRequests::default();
        self.profiles = Profiles::default();
        self.early_transfers.clear();
        self.countdown = None;
    }

    pub(super) fn reporter(&mut self) -> Reporter<'_, G> {
        Reporter {
            events: &mut self.events,
            objects: &mut self.objects,
            contacts: &mut self.contacts,
        }
    }

    pub(super) fn facts(&mut self) -> Facts<'_, G> {
        Facts { state: &mut self.state, profiles: &self.profiles }
    }

    pub(super) fn ledger(&self) -> Option<&Ledger> {
        self.roster.as_ref().map(Roster::ledger)
    }

    pub(super) fn settings(&self) -> Settings {
        self.ledger().map_or(self.config.settings, |ledger| ledger.settings)
    }

    pub(super) fn has_heard_of(&self, object: ObjectId) -> bool {
        self.ledger().is_some_and(|ledger| has_heard_of(object, &self.objects, ledger))
    }
}

/// Checks of the game's calls.
impl<G: Game> Parts<G> {
    /// The roster, for a call that queues events for other peers. It fails while they have much to
    /// catch up on, well before that would get one of them dropped.
    pub(super) fn queueing(&mut self) -> Result<&mut Roster, Error> {
        let roster = self.roster.as_mut().ok_or(Error::NotInMatch)?;
        roster.check_backlog()?;
        if self.mesh.is_backlogged() {
            return Err(Error::Limit(Limit::QueuedBytes));
        }
        Ok(roster)
    }

    /// The roster, for a call that only the arbiter may make.
    pub(super) fn arbitrating(&mut self) -> Result<&mut Roster, Error> {
        let roster = self.roster.as_mut().ok_or(Error::NotInMatch)?;
        if roster.is_arbiter() { Ok(roster) } else { Err(Error::NotArbiter) }
    }

    /// The roster, for a call of the arbiter's that queues a decree.
    pub(super) fn decreeing(&mut self) -> Result<&mut Roster, Error> {
        self.arbitrating()?;
        self.queueing()
    }

    /// Fails unless `peer` is another member.
    pub(super) fn check_peer(&self, peer: PeerId) -> Result<(), Error> {
        let is_member = self.ledger().is_some_and(|ledger| ledger.has(peer));
        if is_member && peer != self.objects.me() { Ok(()) } else { Err(Error::UnknownPeer(peer)) }
    }

    /// Whether another peer has left, perhaps before the game could read of it. The call that asks
    /// must then do nothing.
    pub(super) fn has_left(&mut self, peer: PeerId) -> Result<bool, Error> {
        if self.ledger().is_some_and(|ledger| ledger.has_left(peer)) {
            self.calls_ignored += 1;
            return Ok(true);
        }
        self.check_peer(peer)?;
        Ok(false)
    }
}

/// Sending the crate's own events.
impl<G: Game> Parts<G> {
    /// Queues an event for a member.
    pub(super) fn post(&mut self, peer: PeerId, message: &EventMessage<G::Shot>) {
        if let Some(roster) = &self.roster {
            self.holdback.send(&mut self.mesh, peer, roster.ledger().epoch, message);
        }
    }

    /// Adds an event of this peer's to the journal. It takes effect here when it is routed.
    pub(super) fn publish(&mut self, event: &JournalEvent<G::Shot>) {
        if let Some(roster) = &mut self.roster {
            roster.publish(Bytes::from(encode(event)));
        }
    }

    pub(super) fn ask_owner(&mut self, object: ObjectId, owner: PeerId) {
        self.requests.asked(object, owner);
        self.post(owner, &EventMessage::Ask(object));
    }

    /// Tells a new member of this peer's shots in flight.
    pub(super) fn introduce(&mut self, peer: PeerId) {
        let resume = self.combat.resume(&self.objects);
        self.post(peer, &EventMessage::Combat(resume));
    }
}

/// Peers that come and go.
impl<G: Game> Parts<G> {
    pub(super) fn add_peer(&mut self, peer: PeerId, member: &Member) {
        self.mesh.add(peer, member.token, &member.address);
        self.objects.add_peer(peer);
        self.contacts.add_peer(peer);
        self.holdback.add_peer(peer);
        self.profiles.add(peer, member);
        self.survey.bring_forward();
        self.events.push(Event::PeerJoined { peer, was: member.was });
        if member.ready {
            self.events.push(Event::Ready { peer, ready: true });
        }
    }

    /// Takes nothing more from a peer. Its objects stay until the survivors agree that it has left.
    pub(super) fn cut_peer(&mut self, peer: PeerId, reason: Departure) {
        self.mesh.part(peer, reason);
        self.objects.set_stalled(peer, true);
        self.holdback.remove_peer(peer);
    }

    /// Forgets a peer that was cut. `heir` adopts those of its objects that outlive it.
    pub(super) fn remove_peer(&mut self, peer: PeerId, heir: PeerId) {
        let adopted = self.objects.reassign_orphans(peer, heir);
        self.combat.remove_peer(peer, heir, &self.objects);
        self.objects.remove_peer(peer);
        self.contacts.remove_peer(peer);
        self.reporter().cues();
        for object in adopted {
            self.report_owner(object, heir);
        }
    }
}
