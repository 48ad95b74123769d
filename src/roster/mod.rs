//! Joining, leaving, the arbiter, ready-up, ownership and claims.

pub(crate) mod admission;
mod contest;
mod decree;
mod departure;
mod flush;
pub(crate) mod ledger;
pub(crate) mod log;
pub(crate) mod message;
pub(crate) mod output;
mod request;
mod seats;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::clock::Clock;
use crate::mesh::Mesh;
use crate::transport::address::Address;
use crate::values::{
    Bytes, Config, Departure, Error, Limit, Malformed, MatchTime, Nanos, PeerId, Random, Start,
    Tick,
};
use contest::Contests;
use flush::Departures;
use ledger::{Decree, Epoch, Ledger, LogEntry, Member};
use log::{Progress, RetainedLog};
use message::{Queued, Request, RosterSnapshot, Urgent};
use output::RosterOutput;

/// How often a peer reports what it has applied. Only memory depends on it.
const REPORT_INTERVAL: Nanos = Nanos::from_secs(1);
/// What word may take beyond the slowest member's trip: a wait for a frame and two losses.
const NOTICE_MARGIN: Nanos = Nanos::from_millis(90);
/// One member's bad link delays every pickup and pause by at most this much.
const LONGEST_NOTICE: Nanos = Nanos::from_millis(400);
/// The most bytes that are kept for a member that does not report having them.
const MAX_UNREPORTED: usize = 4 * Limit::QueuedBytes.max();

pub(crate) struct Roster {
    config: Arc<Config>,
    me: PeerId,
    ledger: Ledger,
    log: RetainedLog,
    departures: Departures,
    /// This peer's requests that have not been decreed.
    pending: VecDeque<Request>,
    /// The arbiter that they were last sent to.
    asked: PeerId,
    contests: Contests,
    /// When the arbiter last changed.
    took_over: Nanos,
    random: Random,
    now: Nanos,
    tick: Tick,
    wall: MatchTime,
    /// How long word takes to get between this peer and every member.
    notice: Nanos,
    reported: (Nanos, Progress),
    /// The latest decree whose consequences have been looked into.
    reviewed: Option<Epoch>,
    outputs: VecDeque<RosterOutput>,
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
            seats: Default::default(),
            pauses: Default::default(),
            granted: BTreeMap::new(),
        };
        let (applied, kept) = Default::default();
        Self::new(config, RosterSnapshot { you: PeerId::HOST, ledger, applied, kept }, random)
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
        let RosterSnapshot { you: me, ledger, applied, kept: entries } = snapshot;
        let others = ledger.members.keys().filter(|&&peer| peer != me);
        let progress = others.map(|&peer| (peer, Progress::default())).collect();
        Self {
            config,
            me,
            asked: ledger.arbiter(),
            took_over: Nanos::ZERO,
            ledger,
            log: RetainedLog { applied, entries, progress, ..RetainedLog::default() },
            departures: Departures::default(),
            pending: VecDeque::new(),
            contests: Contests::default(),
            random,
            now: Nanos::ZERO,
            tick: Tick::default(),
            wall: MatchTime::default(),
            notice: Nanos::ZERO,
            reported: (Nanos::ZERO, Progress::default()),
            reviewed: None,
            outputs: VecDeque::new(),
        }
    }

    pub(crate) fn me(&self) -> PeerId {
        self.me
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub(crate) fn is_arbiter(&self) -> bool {
        self.ledger.arbiter() == self.me
    }

    pub(crate) fn has_outputs(&self) -> bool {
        !self.outputs.is_empty()
    }

    pub(crate) fn next_output(&mut self) -> Option<RosterOutput> {
        self.outputs.pop_front()
    }

    /// The other members whose links have not been cut.
    fn reachable(&self) -> impl Iterator<Item = PeerId> {
        (self.ledger.members.keys().copied())
            .filter(|&peer| peer != self.me && !self.departures.has(peer))
    }

    fn send_to_all(&mut self, message: &Urgent) {
        let peers: Vec<_> = self.reachable().collect();
        self.outputs
            .extend(peers.into_iter().map(|peer| RosterOutput::Urgent(peer, message.clone())));
    }

    /// Adds an entry of this peer's to the journal, and applies it here.
    pub(crate) fn publish(&mut self, body: Bytes) {
        let number = self.log.count(self.me).saturating_add(1);
        for peer in self.ledger.members.keys().filter(|&&peer| peer != self.me) {
            self.outputs.push_back(RosterOutput::Queued(
                *peer,
                Queued::Entry { number, body: body.clone() },
            ));
        }
        let _ = self.apply_entry(LogEntry { origin: self.me, number, body });
    }

    fn apply_entry(&mut self, entry: LogEntry) -> Result<(), Malformed> {
        if self.ledger.has(entry.origin) && self.log.accept(&entry)? {
            self.outputs.push_back(RosterOutput::Apply(entry.origin, entry.body));
        }
        Ok(())
    }

    /// Applies entries that another peer hands on. None of this peer's own can be news to it.
    fn apply_tail(&mut self, tail: &[LogEntry]) -> Result<(), Malformed> {
        let me = self.me;
        tail.iter()
            .filter(|entry| entry.origin != me)
            .try_for_each(|entry| self.apply_entry(entry.clone()))
    }

    pub(crate) fn receive_queued(
        &mut self,
        from: PeerId,
        message: Queued,
    ) -> Result<(), Departure> {
        match message {
            _ if self.departures.has(from) => Ok(()),
            Queued::Entry { number, body } => {
                Ok(self.apply_entry(LogEntry { origin: from, number, body })?)
            }
            Queued::Request(request) => self.arbitrate(from, request),
        }
    }

    pub(crate) fn receive_urgent(
        &mut self,
        from: PeerId,
        message: Urgent,
    ) -> Result<(), Malformed> {
        match message {
            _ if self.departures.has(from) => {}
            Urgent::Decree(epoch, decree) if from == self.coordinator() => {
                self.apply(epoch, decree)?
            }
            Urgent::Decree(..) => return Err(Malformed),
            Urgent::Progress(progress) if progress.applied.len() <= 2 * Limit::Peers.max() => {
                self.log.progress.entry(from).and_modify(|known| *known = progress);
            }
            Urgent::Progress(_) => return Err(Malformed),
            Urgent::Lost { peer, reason } => self.note_report(from, peer, reason),
            Urgent::Flush { round, gone } => self.note_flush(from, round, gone)?,
            Urgent::Flushed { round, decrees, entries } => {
                self.merge(from, round, decrees, &entries)?
            }
        }
        Ok(())
    }

    pub(crate) fn snapshot(&self, you: PeerId, mesh: &Mesh) -> RosterSnapshot {
        let mut ledger = self.ledger.clone();
        for (&peer, member) in &mut ledger.members {
            // The joiner gets each member's address as it is now, in a form that works from its machine.
            member.address = mesh
                .address(peer)
                .map_or_else(Address::none, |address| address.exported(mesh.address(you)));
        }
        let RetainedLog { applied, entries, .. } = &self.log;
        RosterSnapshot { you, ledger, applied: applied.clone(), kept: entries.clone() }
    }

    pub(crate) fn set_open(&mut self, open: bool) {
        if open != self.ledger.open {
            self.decree(Decree::Open(open));
        }
    }

    /// Replaces every peer's match state, as the arbiter.
    pub(crate) fn load(&mut self, save: Bytes) {
        self.decree(Decree::Load(save));
    }

    pub(crate) fn set_time(&mut self, clock: &Clock) {
        (self.now, self.tick, self.wall) = (clock.now(), clock.tick(), clock.wall_time());
    }

    /// Fails if so much waits for other members to report having it that more could get one dropped.
    pub(crate) fn check_backlog(&self) -> Result<(), Error> {
        if self.log.weight < MAX_UNREPORTED / 2 {
            Ok(())
        } else {
            Err(Error::Limit(Limit::QueuedBytes))
        }
    }

    pub(crate) fn set_round_trip(&mut self, worst: Nanos) {
        self.notice = (worst / 2 + NOTICE_MARGIN).min(LONGEST_NOTICE);
    }

    /// Whether [`Self::advance`] has nothing to do, as in nearly every frame.
    pub(crate) fn is_idle(&self) -> bool {
        self.reviewed == Some(self.ledger.epoch)
            && self.departures.is_idle()
            && self.contests.is_empty()
            && !self.has_missed_pause()
            && self.now < self.reported.0 + REPORT_INTERVAL
    }

    /// Does what has become due with time, or with what has arrived.
    pub(crate) fn advance(&mut self, mesh: &Mesh) {
        self.reviewed = Some(self.ledger.epoch);
        self.settle_departures(mesh);
        self.make_up_for_missed_pause();
        if self.is_arbiter() {
            self.close_contests();
            self.start_if_ready();
        }
        if self.now >= self.reported.0 + REPORT_INTERVAL {
            let progress = Progress { epoch: self.ledger.epoch, applied: self.log.applied.clone() };
            if progress != self.reported.1 {
                self.send_to_all(&Urgent::Progress(progress.clone()));
            }
            self.reported = (self.now, progress);
            self.log.trim();
            if let Some(laggard) = self.log.laggard(MAX_UNREPORTED) {
                self.lose(laggard, Departure::OverLimit(Limit::QueuedBytes));
            }
        }
    }

    fn start_if_ready(&mut self) {
        if self.ledger.players().all(|player| player.ready)
            && self.ledger.players().count() >= self.config.min_ready
        {
            let tick = self.tick + self.config.rate.whole_ticks(self.config.countdown);
            let seed = self.random.number();
            self.decree(Decree::Start(Start { tick, seed }));
        }
    }
}
