//! Joining, leaving, the arbiter, ready-up, ownership and claims.

mod contest;
mod decree;
mod departure;
mod flush;
pub(crate) mod ledger;
pub(crate) mod log;
pub(crate) mod message;
mod request;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::mesh::Mesh;
use crate::mesh::notice::Applicant;
use crate::object::lifecycle::ObjectRecord;
use crate::transport::address::Address;
use crate::values::{
    Bytes, Config, Departure, Limit, Malformed, PeerId, Prize, Random, Refusal, Tick, Token,
};
use contest::Contests;
use flush::Departures;
use ledger::{Change, Decree, Epoch, Ledger, LogEntry, Member, Start};
use log::{Progress, RetainedLog};
use message::{Queued, Request, RosterSnapshot, Urgent};

/// How often a peer reports what it has applied. Only memory depends on it.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);
/// The most bytes that are kept for a member that does not report having them.
const MAX_UNREPORTED: usize = 4 * Limit::QueuedBytes.max();

/// Something for the session to send or to carry out, in order.
#[derive(Debug)]
pub(crate) enum RosterOutput {
    Queued(PeerId, Queued),
    Urgent(PeerId, Urgent),
    /// A journal entry, this peer's own included.
    Apply(PeerId, Bytes),
    Joined {
        peer: PeerId,
        member: Member,
        admitted_here: bool,
    },
    /// The link to a member must end. Its departure follows once the survivors agree.
    Cut(PeerId, Departure),
    Left {
        peers: BTreeMap<PeerId, Departure>,
        arbiter: PeerId,
        new_arbiter: bool,
    },
    Transfer {
        from: PeerId,
        to: PeerId,
        object: ObjectRecord,
    },
    Granted(Prize, PeerId),
    Denied(Prize),
    Changed(PeerId, Change),
    Starting(Start),
}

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
    took_over: Duration,
    random: Random,
    now: Duration,
    tick: Tick,
    reported: (Duration, Progress),
    outputs: VecDeque<RosterOutput>,
}

impl Roster {
    pub(crate) fn host(config: Arc<Config>, token: Token, random: Random) -> Self {
        // Joiners already have a link to the host, so its address is never needed.
        let host = Member { token, address: Address::none(), ready: false };
        let ledger = Ledger {
            epoch: Epoch::default(),
            members: BTreeMap::from([(PeerId::HOST, host)]),
            next_peer: PeerId(1),
            max_peers: config.max_peers,
            open: true,
            settings: config.settings,
            start: None,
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
            took_over: Duration::ZERO,
            ledger,
            log: RetainedLog { applied, entries, progress, ..RetainedLog::default() },
            departures: Departures::default(),
            pending: VecDeque::new(),
            contests: Contests::default(),
            random,
            now: Duration::ZERO,
            tick: Tick::default(),
            reported: (Duration::ZERO, Progress::default()),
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

    /// What the arbiter should answer a joiner with. `None` means that it must wait.
    pub(crate) fn judge_applicant(&mut self, applicant: &Applicant) -> Option<Result<(), Refusal>> {
        if let Some(old_self) = applicant.replaces {
            self.lose(old_self, Departure::Restarted);
        }
        let full = self.ledger.members.len() >= self.ledger.max_peers;
        match () {
            () if !self.ledger.open => Some(Err(Refusal::Closed)),
            () if !self.departures.is_empty() => None,
            // It may be a member that has restarted, and its old self is about to time out.
            () if full => applicant.all_present.then_some(Err(Refusal::Full)),
            () => Some(Ok(())),
        }
    }

    pub(crate) fn admit(&mut self, Applicant { address, token, .. }: Applicant) {
        self.decree(Decree::Join(Member { token, address: address.exported(None), ready: false }));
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

    pub(crate) fn set_time(&mut self, now: Duration, tick: Tick) {
        (self.now, self.tick) = (now, tick);
    }

    /// Does what has become due with time, or with what has arrived.
    pub(crate) fn advance(&mut self, mesh: &Mesh) {
        self.settle_departures(mesh);
        if self.is_arbiter() {
            self.close_contests(mesh);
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
        let members = &self.ledger.members;
        if members.len() >= self.config.min_ready && members.values().all(|member| member.ready) {
            let tick = self.tick + self.config.rate.whole_ticks(self.config.countdown);
            let seed = self.random.number();
            self.decree(Decree::Start(Start { tick, seed }));
        }
    }
}
