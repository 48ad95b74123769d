//! Who is in the match, who is the arbiter, and who owns or wins what.
//!
//! | Type | Its job |
//! |---|---|
//! | [`Replica`] | Applies decrees and journal entries to this peer's copy of the ledger |
//! | [`PendingRequests`](requests::PendingRequests) | Keeps this peer's requests until they are decreed |
//! | [`Arbiter`] | Answers requests with decrees, while this peer is the arbiter |
//! | [`Door`](admission::Door) | Decides who may join |
//! | [`Departures`](departures::Departures) | Decides who is dropped |
//!
//! [`Roster`] hands each message and call to the right one of them.

pub(crate) mod admission;
mod arbiter;
mod calls;
mod contest;
mod departures;
mod flush;
pub(crate) mod ledger;
pub(crate) mod log;
pub(crate) mod message;
pub(crate) mod output;
mod readiness;
mod replica;
mod requests;
mod seats;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::clock::{Clock, Pauses, Timekeeper};
use crate::codec::{Bytes, Malformed};
use crate::config::Config;
use crate::mesh::Mesh;
use crate::transport::address::Address;
use crate::values::{Departure, Error, Limit, PeerId, Random, plain_text};
use arbiter::{Arbiter, Moment};
use departures::Flush;
use ledger::{Decree, Epoch, Ledger, LogEntry, Member};
use log::{Counts, Progress};
use message::{Queued, Request, RosterSnapshot, Urgent};
use output::RosterOutput;
use replica::Replica;

/// How often a peer reports what it has applied. Only memory depends on it.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);
/// The most bytes that are kept for a member that does not report having them.
const MAX_UNREPORTED: usize = 4 * Limit::QueuedBytes.max();
/// A peer that ran past a pause by less than this waits for the others, which is hardly noticed.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

pub(crate) struct Roster {
    config: Arc<Config>,
    replica: Replica,
    arbiter: Arbiter,
    moment: Moment,
    /// What this peer last told the others that it has applied.
    reported: Progress,
    next_report: Duration,
}

impl Roster {
    pub(crate) fn host(config: Arc<Config>, mesh: &Mesh, random: Random) -> Self {
        // Joiners already have a link to the host, so its address is never needed.
        let host = Member::new(mesh.token(), Address::none(), mesh.identity().profile.clone());
        let ledger = Ledger {
            epoch: Epoch::default(),
            members: BTreeMap::from([(PeerId::HOST, host)]),
            next_peer: PeerId(1),
            max_peers: config.max_peers,
            open: true,
            settings: config.settings,
            start: None,
            start_before: None,
            seats: Default::default(),
            pauses: Default::default(),
            paused_by: None,
            granted: BTreeMap::new(),
        };
        let snapshot = RosterSnapshot {
            you: PeerId::HOST,
            ledger,
            applied: Counts::new(),
            kept: VecDeque::new(),
        };
        Self::new(config, snapshot, random)
    }

    pub(crate) fn join(
        config: Arc<Config>,
        host: PeerId,
        snapshot: RosterSnapshot,
        random: Random,
    ) -> Result<Self, Malformed> {
        let RosterSnapshot { you, ledger, kept, .. } = &snapshot;
        let sound = ledger.arbiter() == host
            && *you != host
            && ledger.has(*you)
            && kept.iter().all(|entry| entry.origin != *you && ledger.has(entry.origin))
            && ledger.members.len().max(ledger.max_peers) <= Limit::Peers.max()
            && ledger.members.keys().all(|&peer| peer < ledger.next_peer);
        if sound { Ok(Self::new(config, snapshot, random)) } else { Err(Malformed) }
    }

    fn new(config: Arc<Config>, snapshot: RosterSnapshot, random: Random) -> Self {
        // A member that has really gone silent has stalled well within this time.
        let patience = config.stall_after.saturating_mul(2);
        Self {
            replica: Replica::new(snapshot, patience),
            arbiter: Arbiter::new(config.clone(), random),
            config,
            moment: Moment::default(),
            reported: Progress::default(),
            next_report: REPORT_INTERVAL,
        }
    }

    pub(crate) fn me(&self) -> PeerId {
        self.replica.me
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.replica.ledger
    }

    pub(crate) fn is_arbiter(&self) -> bool {
        self.replica.is_arbiter()
    }

    /// Whether this peer has been kicked, and has no arbiter left to say so when all is delivered.
    pub(crate) fn is_kicked_out(&self) -> bool {
        let ledger = self.ledger();
        let is_kicked = ledger.members.get(&self.me()).is_some_and(|me| me.kicked.is_some());
        is_kicked && (self.is_arbiter() || !self.replica.departures.is_present(ledger.arbiter()))
    }

    /// The reason that the arbiter's game gave for kicking this peer, if it did.
    pub(crate) fn reason_for_kick(&self) -> Option<String> {
        plain_text(self.ledger().members.get(&self.me())?.kicked.as_ref()?)
    }

    /// Whether a member's goodbye puts this peer out of the match, which only the arbiter's can.
    /// Any other goodbye ends one link.
    pub(crate) fn is_expulsion(&self, by: PeerId, reason: Departure) -> bool {
        by == self.ledger().arbiter() && reason != Departure::TimedOut
    }

    pub(crate) fn timekeeper(&self) -> Timekeeper {
        if self.is_arbiter() { Timekeeper::Me } else { Timekeeper::Peer(self.ledger().arbiter()) }
    }

    /// The other members whose links have not been cut.
    pub(crate) fn linked_peers(&self) -> impl Iterator<Item = PeerId> {
        self.replica.departures.survivors()
    }

    pub(crate) fn next_output(&mut self) -> Option<RosterOutput> {
        self.replica.outputs.pop_front()
    }

    /// Adds an entry of this peer's to the journal, and applies it here.
    pub(crate) fn publish(&mut self, body: Bytes) {
        self.replica.publish(body);
    }

    /// Cuts the link to a member for good. Its departure follows once the survivors agree.
    pub(crate) fn lose(&mut self, peer: PeerId, reason: Departure) {
        self.replica.lose(peer, reason);
    }

    /// Acts on a member's message in its turn. An error is the reason to drop that member.
    pub(crate) fn receive_queued(
        &mut self,
        from: PeerId,
        message: Queued,
    ) -> Result<(), Departure> {
        if self.replica.departures.is_cut(from) {
            return Ok(());
        }
        match message {
            Queued::Entry { number, body } => {
                Ok(self.replica.apply_entry(LogEntry { origin: from, number, body })?)
            }
            Queued::Request(request) => {
                self.arbiter.answer(&mut self.replica, from, request, self.moment)
            }
        }
    }

    pub(crate) fn receive_urgent(
        &mut self,
        from: PeerId,
        message: Urgent,
    ) -> Result<(), Malformed> {
        let departures = &mut self.replica.departures;
        if departures.is_cut(from) {
            return Ok(());
        }
        match message {
            Urgent::Decree(..) if from != departures.coordinator() => return Err(Malformed),
            Urgent::Decree(epoch, decree) => self.apply_decree(epoch, decree)?,
            Urgent::Progress(progress) if progress.applied.len() > 2 * Limit::Peers.max() => {
                return Err(Malformed);
            }
            Urgent::Progress(progress) => {
                self.replica.log.progress.entry(from).and_modify(|known| *known = progress);
            }
            Urgent::Lost { peer, reason } => {
                departures.hear_report(from, peer, reason, self.moment.now);
            }
            Urgent::Flush { round, cut } => departures.hear_flush(from, Flush { round, cut })?,
            Urgent::Flushed { round, decrees, entries } => {
                self.merge_answer(from, round, decrees, &entries)?;
            }
        }
        Ok(())
    }

    /// Applies a decree that another peer has made.
    fn apply_decree(&mut self, epoch: Epoch, decree: Decree) -> Result<(), Malformed> {
        self.replica.apply(epoch, decree)?;
        self.follow_succession();
        Ok(())
    }

    /// If the arbiter has changed, asks the new one for all that the old one did not decree.
    fn follow_succession(&mut self) {
        let arbiter = self.ledger().arbiter();
        if let Some(unanswered) = self.replica.pending.redirect(arbiter) {
            self.arbiter.note_succession(self.moment.now);
            for request in unanswered {
                self.ask(request);
            }
        }
    }

    /// Puts a request to the arbiter, which may be this peer.
    fn ask(&mut self, request: Request) {
        let me = self.me();
        let arbiter = self.ledger().arbiter();
        if arbiter == me {
            // This peer's own requests are within the limits already.
            let _ = self.arbiter.answer(&mut self.replica, me, request, self.moment);
        } else {
            self.replica.outputs.push_back(RosterOutput::Queued(arbiter, Queued::Request(request)));
        }
    }

    /// The roster's share of the welcome for the joiner `you`.
    pub(crate) fn snapshot(&self, you: PeerId, mesh: &Mesh) -> RosterSnapshot {
        let mut ledger = self.ledger().clone();
        for (&peer, member) in &mut ledger.members {
            // The joiner gets each member's address as it is now, in a form that works from its machine.
            member.address = mesh
                .address(peer)
                .map_or_else(Address::none, |address| address.exported(mesh.address(you)));
        }
        let log = &self.replica.log;
        RosterSnapshot { you, ledger, applied: log.applied.clone(), kept: log.entries.clone() }
    }

    pub(crate) fn set_time(&mut self, clock: &Clock) {
        if clock.tick() != self.moment.tick {
            self.replica.readiness.tick();
        }
        self.moment =
            Moment { now: clock.now(), tick: clock.tick(), wall_tick: clock.wall_time().tick() };
    }

    /// Fails if so much waits for other members to report having it that more could get one dropped.
    pub(crate) fn check_backlog(&self) -> Result<(), Error> {
        if self.replica.log.weight < MAX_UNREPORTED / 2 {
            Ok(())
        } else {
            Err(Error::Limit(Limit::QueuedBytes))
        }
    }

    /// Does what has become due with time, or with what has arrived.
    pub(crate) fn advance(&mut self, mesh: &Mesh) {
        self.arbiter.set_round_trip(mesh.worst_round_trip());
        self.settle_departures(mesh);
        self.make_up_for_missed_pause();
        if self.is_arbiter() {
            self.arbiter.close_contests(&mut self.replica, self.moment);
            self.arbiter.start_if_ready(&mut self.replica, self.moment);
            self.arbiter.cancel_lonely_start(&mut self.replica, self.moment);
            self.arbiter.end_abandoned_pause(&mut self.replica, self.moment);
        }
        if self.moment.now >= self.next_report {
            self.next_report = self.moment.now + REPORT_INTERVAL;
            self.report_progress();
        }
    }

    /// Whether play has resumed after a pause at a tick that this peer is well past.
    fn has_missed_pause(&self) -> bool {
        let pauses = self.ledger().pauses;
        if pauses == Pauses::default() || pauses.stop().is_some() {
            return false;
        }
        let others_tick = pauses.match_time(self.moment.wall_tick.into()).tick();
        self.moment.tick - others_tick > self.config.rate.whole_ticks(LONGEST_WAIT)
    }

    /// Ticks never go back, so a peer that ran past a pause asks the others to skip ahead.
    fn make_up_for_missed_pause(&mut self) {
        let is_skip = |request: &Request| matches!(request, Request::SkipTo(_));
        if self.has_missed_pause() && !self.replica.pending.any(is_skip) {
            // If there is no room for the request now, the next frame tries again.
            let _ = self.request(Request::SkipTo(self.moment.tick));
        }
    }

    /// Tells the others what this peer has applied, and forgets what all of them have.
    fn report_progress(&mut self) {
        let replica = &mut self.replica;
        if self.reported.epoch != replica.ledger.epoch
            || self.reported.applied != replica.log.applied
        {
            self.reported =
                Progress { epoch: replica.ledger.epoch, applied: replica.log.applied.clone() };
            replica.send_to_all(&Urgent::Progress(self.reported.clone()));
        }
        replica.log.trim();
        if let Some(laggard) = replica.log.laggard(MAX_UNREPORTED) {
            replica.lose(laggard, Departure::OverLimit(Limit::QueuedBytes));
        }
    }
}
