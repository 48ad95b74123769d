//! Who is in the match, who is the arbiter, and who owns or wins what.
//!
//! | Type | Its job |
//! |---|---|
//! | [`Replica`] | Applies decrees and journal entries to this peer's copy of the ledger |
//! | [`PendingRequests`](requests::PendingRequests) | Keeps this peer's requests until they are decreed |
//! | [`Arbiter`] | Answers requests with decrees, while this peer is the arbiter |
//! | [`Proposals`](proposals::Proposals) | Keeps those decrees from this peer's game until another member has them |
//! | [`Door`](admission::Door) | Decides who may join |
//! | [`Departures`](departures::Departures) | Decides who is dropped, and who leads |
//!
//! [`Roster`] hands each message and call to the right one of them.

pub(crate) mod admission;
mod arbiter;
mod calls;
mod contest;
mod departures;
#[cfg(test)]
mod explore;
mod flush;
pub(crate) mod ledger;
pub(crate) mod log;
pub(crate) mod message;
pub(crate) mod output;
mod proposals;
mod readiness;
mod replica;
mod requests;
mod seats;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::clock::{Clock, Pauses, Timekeeper};
use crate::codec::{Bytes, Malformed};
use crate::config::Config;
use crate::link::query::Occupancy;
use crate::mesh::Mesh;
use crate::object::Objects;
use crate::transport::address::Address;
use crate::values::{Departure, Error, Limit, ObjectId, PeerId, Random, plain_text};
use arbiter::{Arbiter, Moment, RoundTrips};
use departures::{Evidence, FEWEST_FOR_TAKEOVER, Flush};
use ledger::{Decree, Epoch, Ledger, LogEntry, Member, Office, Rank};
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

/// What the roster goes by in the other parts.
struct Surroundings<'a> {
    evidence: Evidence<'a>,
    round_trips: RoundTrips,
    /// The objects of a member that outlive it.
    heirlooms: &'a dyn Fn(PeerId) -> Vec<ObjectId>,
}

#[derive(Clone)]
pub(crate) struct Roster {
    config: Arc<Config>,
    replica: Replica,
    arbiter: Arbiter,
    moment: Moment,
    /// What this peer last told the others that it has applied.
    reported: Progress,
    next_report: Duration,
    /// The latest decree that this peer has confirmed to an arbiter.
    confirmed: Epoch,
    /// Since when this peer could take over from an arbiter that no member hears.
    vacant_since: Option<Duration>,
}

impl Roster {
    pub(crate) fn host(config: Arc<Config>, mesh: &Mesh, random: Random) -> Self {
        // Joiners already have a link to the host, so its address is never needed.
        let host = Member::new(mesh.token(), Address::none(), mesh.identity().profile.clone());
        let snapshot = RosterSnapshot {
            you: PeerId::HOST,
            ledger: Ledger::new(host, &config),
            applied: Counts::new(),
            kept: VecDeque::new(),
            floor: Rank::default(),
        };
        Self::new(config, snapshot, random)
    }

    pub(crate) fn join(
        config: Arc<Config>,
        host: PeerId,
        snapshot: RosterSnapshot,
        random: Random,
    ) -> Result<Self, Malformed> {
        let RosterSnapshot { you, ledger, kept, floor, .. } = &snapshot;
        let sound = ledger.arbiter() == host
            && *floor <= ledger.office().rank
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
            confirmed: snapshot.ledger.epoch,
            vacant_since: None,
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

    /// How many members are ahead of this peer in the line of succession.
    pub(crate) fn place_in_line(&self) -> usize {
        self.replica.departures.elders_of(self.me()).count()
    }

    pub(crate) fn occupancy(&self) -> Occupancy {
        let ledger = self.ledger();
        let players = ledger.players().count();
        let free =
            ledger.max_peers.saturating_sub(players + ledger.seats.held(self.moment.tick).count());
        Occupancy { players: players as u8, free_seats: if ledger.open { free as u8 } else { 0 } }
    }

    /// The member whose decrees count, which is the arbiter unless that is being replaced.
    pub(crate) fn coordinator(&self) -> PeerId {
        self.replica.departures.coordinator()
    }

    /// This peer's own decrees are applied one by one, so that a welcome shows no later one.
    pub(crate) fn next_output(&mut self) -> Option<RosterOutput> {
        while self.replica.outputs.is_empty() {
            let (epoch, decree) = self.replica.next_own_decree()?;
            // It fails only once every peer id has been used, and then nobody is admitted.
            let _ = self.apply_decree(epoch, decree);
        }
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
            Queued::Request(rank, request) => self.answer(from, rank, request),
        }
    }

    /// Answers a request to the arbiter of this rank, unless this peer has been passed over since.
    fn answer(&mut self, from: PeerId, rank: Rank, request: Request) -> Result<(), Departure> {
        if rank < self.replica.departures.floor() {
            Ok(())
        } else if self.ledger().office() == (Office { rank, holder: self.me() }) {
            self.arbiter.answer(&mut self.replica, from, request, self.moment)
        } else {
            Err(Departure::Malformed)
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
            // Its sender had not heard yet that it has been passed over.
            Urgent::Decree(rank, ..) if rank < departures.floor() => {}
            Urgent::Decree(..) if from != departures.coordinator() => return Err(Malformed),
            Urgent::Decree(_, epoch, decree) => self.apply_decree(epoch, decree)?,
            Urgent::Applied(epoch) => self.replica.proposals.confirm(epoch),
            Urgent::Floor(floor) => {
                // This peer may have missed some joins, but not more than fill a match.
                let lead = floor.0.saturating_sub(self.replica.ledger.next_rank.0);
                if lead as usize > Limit::Peers.max() {
                    return Err(Malformed);
                }
                self.replica.raise_floor(floor);
            }
            Urgent::Progress(progress) if progress.applied.len() > 2 * Limit::Peers.max() => {
                return Err(Malformed);
            }
            Urgent::Progress(progress) => {
                self.replica.log.progress.entry(from).and_modify(|known| *known = progress);
            }
            Urgent::Lost { peer, reason } => {
                departures.hear_report(from, peer, reason, self.moment.now);
            }
            Urgent::Flush { rank, round, cut } => {
                departures.hear_flush(from, Flush { rank, round, cut })?;
            }
            Urgent::Flushed { round, decrees, entries } => {
                self.merge_answer(from, round, decrees, &entries)?;
            }
        }
        Ok(())
    }

    fn apply_decree(&mut self, epoch: Epoch, decree: Decree) -> Result<(), Malformed> {
        self.replica.apply(epoch, decree)?;
        self.follow_succession();
        Ok(())
    }

    /// If the arbiter has changed, asks the new one for all that the old one did not decree.
    fn follow_succession(&mut self) {
        let office = self.ledger().office();
        if let Some(unanswered) = self.replica.pending.redirect(office) {
            self.arbiter.note_succession(self.moment.now);
            for request in unanswered {
                self.ask(request);
            }
        }
    }

    /// Puts a request to the arbiter, which may be this peer.
    fn ask(&mut self, request: Request) {
        let Office { rank, holder } = self.ledger().office();
        if holder == self.me() {
            // This peer's own requests are within the limits already.
            let _ = self.answer(holder, rank, request);
        } else {
            let request = Queued::Request(rank, request);
            self.replica.outputs.push_back(RosterOutput::Queued(holder, request));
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
        let floor = self.replica.departures.floor();
        RosterSnapshot {
            you,
            ledger,
            applied: log.applied.clone(),
            kept: log.entries.clone(),
            floor,
        }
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
    pub(crate) fn advance(&mut self, mesh: &Mesh, objects: &Objects) {
        self.watch_arbiter(mesh);
        self.act(&Surroundings {
            evidence: Evidence {
                is_stalled: &|peer| mesh.is_stalled(peer),
                is_to_blame: &|peer, other| mesh.is_to_blame(peer, other),
            },
            round_trips: RoundTrips {
                best: mesh.live_round_trips().min().unwrap_or_default(),
                worst: mesh.worst_round_trip(),
            },
            heirlooms: &|peer| objects.heirlooms_of(peer),
        });
        if self.moment.now >= self.next_report {
            self.next_report = self.moment.now + REPORT_INTERVAL;
            self.report_progress();
        }
    }

    /// Passes over an arbiter that has been stalled, and out of every member's reach, for as long again.
    fn watch_arbiter(&mut self, mesh: &Mesh) {
        let now = self.moment.now;
        let is_vacant =
            mesh.is_lost_to_all(self.ledger().arbiter()) && self.replica.departures.may_take_over();
        self.vacant_since = is_vacant.then(|| self.vacant_since.unwrap_or(now));
        if self.vacant_since.is_some_and(|since| now - since >= self.config.stall_after) {
            self.pass_over_arbiter();
        }
    }

    fn pass_over_arbiter(&mut self) {
        self.replica.raise_floor(self.ledger().office().rank.next());
    }

    fn act(&mut self, around: &Surroundings<'_>) {
        self.arbiter.set_round_trips(around.round_trips, self.ledger().members.len());
        self.confirm_decrees();
        self.settle_departures(around);
        self.make_up_for_missed_pause();
        if self.replica.departures.is_in_office() {
            self.arbiter.close_contests(&mut self.replica, self.moment);
            self.arbiter.mind_lobby(&mut self.replica, self.moment);
        }
    }

    /// Tells the arbiter which of its decrees this peer has, if that waits for word of it.
    fn confirm_decrees(&mut self) {
        let epoch = self.ledger().epoch;
        if std::mem::replace(&mut self.confirmed, epoch) < epoch
            && self.ledger().members.len() >= FEWEST_FOR_TAKEOVER
            && !self.is_arbiter()
        {
            self.replica.send(self.ledger().arbiter(), Urgent::Applied(epoch));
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
