//! This peer's copy of what the match agrees on, and what each decree and journal entry does to it.

use std::collections::VecDeque;
use std::time::Duration;

use super::departures::{Departures, FEWEST_FOR_TAKEOVER, LostPeers};
use super::ledger::{Change, Decree, Epoch, Ledger, LogEntry, Member, Order, Rank};
use super::log::{Progress, RetainedLog};
use super::message::{Queued, Request, RosterSnapshot, Urgent};
use super::output::{Announcement, RosterOutput};
use super::proposals::Proposals;
use super::readiness::Readiness;
use super::requests::PendingRequests;
use super::seats::Ban;
use crate::clock::Tick;
use crate::codec::{Bytes, Malformed};
use crate::values::{Departure, Limit, PeerId, Prize, plain_text};

#[derive(Clone, Debug)]
pub(super) struct Replica {
    pub(super) me: PeerId,
    pub(super) ledger: Ledger,
    pub(super) log: RetainedLog,
    pub(super) departures: Departures,
    pub(super) pending: PendingRequests,
    pub(super) proposals: Proposals,
    pub(super) readiness: Readiness,
    pub(super) outputs: VecDeque<RosterOutput>,
}

impl Replica {
    /// `patience` is how long the arbiter waits before it settles a broken link without evidence.
    pub(super) fn new(snapshot: RosterSnapshot, patience: Duration) -> Self {
        let RosterSnapshot { you: me, ledger, applied, kept: entries, floor } = snapshot;
        let ranks = ledger.members.iter().map(|(&peer, member)| (peer, member.rank));
        let others = ledger.members.keys().copied().filter(|&peer| peer != me);
        let progress = others.map(|peer| (peer, Progress::default())).collect();
        Self {
            me,
            log: RetainedLog { applied, entries, progress, ..RetainedLog::default() },
            departures: Departures::new(me, ranks.collect(), ledger.next_peer, floor, patience),
            pending: PendingRequests::new(ledger.office()),
            proposals: Proposals::default(),
            readiness: Readiness::default(),
            outputs: VecDeque::new(),
            ledger,
        }
    }

    pub(super) fn is_arbiter(&self) -> bool {
        self.ledger.arbiter() == self.me
    }

    pub(super) fn send(&mut self, to: PeerId, message: Urgent) {
        self.outputs.push_back(RosterOutput::Urgent(to, message));
    }

    /// Sends a message to every member whose link has not been cut.
    pub(super) fn send_to_all(&mut self, message: &Urgent) {
        for peer in self.departures.survivors() {
            self.outputs.push_back(RosterOutput::Urgent(peer, message.clone()));
        }
    }

    /// Cuts the link to a member for good.
    pub(super) fn lose(&mut self, peer: PeerId, reason: Departure) {
        if self.departures.lose(peer, reason) {
            self.end_link(peer, reason);
        }
    }

    /// Has the session end the link to a member that [`Departures`] has cut.
    pub(super) fn end_link(&mut self, peer: PeerId, reason: Departure) {
        tracing::info!(%peer, %reason, "dropped a peer");
        self.outputs.push_back(RosterOutput::Cut(peer, reason));
    }

    /// Adds an entry of this peer's to the journal, and applies it here.
    pub(super) fn publish(&mut self, body: Bytes) {
        let number = self.log.count(self.me).saturating_add(1);
        for &peer in self.ledger.members.keys().filter(|&&peer| peer != self.me) {
            let entry = Queued::Entry { number, body: body.clone() };
            self.outputs.push_back(RosterOutput::Queued(peer, entry));
        }
        // Only a gap in the numbers is refused, and this is the next.
        let _ = self.apply_entry(LogEntry { origin: self.me, number, body });
    }

    pub(super) fn apply_entry(&mut self, entry: LogEntry) -> Result<(), Malformed> {
        if self.ledger.has(entry.origin) && self.log.accept(&entry)? {
            // The decree that brings the entry may also remove its author from the ledger.
            let (origin, was_passed_over) = (entry.origin, self.was_passed_over(entry.origin));
            self.outputs.push_back(RosterOutput::Apply {
                origin,
                was_passed_over,
                body: entry.body,
            });
        }
        Ok(())
    }

    /// Applies entries that another peer hands on. This peer has all of its own already.
    pub(super) fn apply_tail(&mut self, tail: &[LogEntry]) -> Result<(), Malformed> {
        for entry in tail {
            if entry.origin != self.me {
                self.apply_entry(entry.clone())?;
            }
        }
        Ok(())
    }

    /// Makes a decree as the arbiter, and gives its epoch. It is applied here once it is confirmed.
    pub(super) fn decree(&mut self, decree: Decree) -> Epoch {
        let epoch = self.proposals.add(self.ledger.epoch, decree.clone());
        self.send_to_all(&Urgent::Decree(self.departures.leading_rank(), epoch, decree));
        epoch
    }

    /// This peer's oldest decree that it has not applied, if that can no longer become void.
    pub(super) fn next_own_decree(&mut self) -> Option<(Epoch, Decree)> {
        if self.ledger.members.len() < FEWEST_FOR_TAKEOVER {
            self.proposals.confirm(self.ledger.epoch.next());
        }
        self.proposals.next_confirmed()
    }

    /// Whether a member has been passed over as the arbiter, or is about to be.
    pub(super) fn was_passed_over(&self, peer: PeerId) -> bool {
        let floor = self.departures.floor();
        self.ledger.members.get(&peer).is_some_and(|it| it.was_passed_over || it.rank < floor)
    }

    /// Whether a prize has a winner, or is about to.
    pub(super) fn is_decided(&self, prize: Prize) -> bool {
        self.ledger.is_decided(prize) || self.proposals.decide(prize)
    }

    /// Follows nobody whose rank is below `floor` any more, and tells the others if that is news.
    pub(super) fn raise_floor(&mut self, floor: Rank) {
        let was_in_office = self.departures.is_in_office();
        if self.departures.raise_floor(floor) {
            self.send_to_all(&Urgent::Floor(floor));
        }
        if was_in_office && !self.departures.is_in_office() {
            self.proposals = Proposals::default();
            self.log.carried.clear();
            self.outputs.push_back(RosterOutput::SteppedDown);
        }
    }

    /// Applies the next decree. One that has been applied already is ignored.
    pub(super) fn apply(&mut self, epoch: Epoch, decree: Decree) -> Result<(), Malformed> {
        if epoch <= self.ledger.epoch {
            return Ok(());
        } else if epoch != self.ledger.epoch.next() {
            return Err(Malformed);
        }
        let arbiter = self.ledger.arbiter();
        match &decree {
            Decree::Join(member) => self.add_member(member, epoch)?,
            Decree::Leave { peers, tail, seats_held_until } => {
                if peers.keys().any(|&peer| peer == self.me || !self.ledger.has(peer)) {
                    return Err(Malformed);
                }
                self.apply_tail(tail)?;
                self.remove_members(peers, *seats_held_until);
            }
            &Decree::Transfer { from, to, ref object, ref tail } => {
                if !self.ledger.has(to) {
                    return Err(Malformed);
                }
                self.apply_tail(tail)?;
                self.answered(from, |request| {
                    matches!(request, Request::Give { object: given, .. } if given == object)
                });
                self.outputs.push_back(RosterOutput::Transfer { from, to, object: object.clone() });
            }
            &Decree::Grant { prize, winner } => self.grant(prize, winner),
            &Decree::Change { by, change } => self.change(by, change)?,
            Decree::CancelStart => {
                self.ledger.start = self.ledger.start_before;
                self.outputs.push_back(RosterOutput::StartCancelled);
            }
            &Decree::Start { start, replaces } => {
                if !replaces {
                    self.ledger.start_before = self.ledger.start;
                }
                self.ledger.start = Some(start);
                if self.ledger.is_ready(self.me) {
                    self.readiness.spend();
                }
                for member in self.ledger.members.values_mut() {
                    member.ready = false;
                }
                self.outputs.push_back(RosterOutput::Starting(start));
            }
            &Decree::Order { by, ref order } => self.obey(by, order)?,
            &Decree::Pause { by, pauses } => {
                self.answered(by, |request| {
                    matches!(request, Request::Change(Change::Paused(_)) | Request::SkipTo(_))
                });
                let is_toggled = pauses.stop() != self.ledger.pauses.stop();
                self.ledger.pauses = pauses;
                if is_toggled {
                    self.ledger.paused_by = pauses.stop().map(|_| by);
                }
                let toggled_by = is_toggled.then_some(by);
                self.outputs.push_back(RosterOutput::Paused { pauses, toggled_by });
            }
            &Decree::Announce { by, tick, ref message, ref tail } => {
                if !self.ledger.has(by) {
                    return Err(Malformed);
                }
                self.apply_tail(tail)?;
                self.answered(by, |request| matches!(request, Request::Announce { .. }));
                self.outputs.push_back(RosterOutput::Announced(Announcement {
                    from: by,
                    message: message.clone(),
                    tick,
                    before_start: self.ledger.start.is_some_and(|start| tick < start.tick),
                }));
            }
            &Decree::Succession { former, heir, ref objects, ref tail } => {
                if !self.ledger.has(heir) {
                    return Err(Malformed);
                }
                self.apply_tail(tail)?;
                self.departures.moved(former, self.ledger.pass_over(former).ok_or(Malformed)?);
                let objects = objects.clone();
                self.outputs.push_back(RosterOutput::Seized { from: former, to: heir, objects });
            }
        }
        if self.ledger.arbiter() != arbiter {
            self.outputs.push_back(RosterOutput::NewArbiter(self.ledger.arbiter()));
        }
        self.ledger.epoch = epoch;
        self.log.keep_decree(epoch, decree);
        Ok(())
    }

    /// Closes the request that a decree answers, if this peer is the one that asked.
    fn answered(&mut self, asker: PeerId, is_answered: impl Fn(&Request) -> bool) {
        if asker == self.me {
            self.pending.close_first(is_answered);
        }
    }

    fn add_member(&mut self, member: &Member, epoch: Epoch) -> Result<(), Malformed> {
        if self.ledger.members.len() >= Limit::Peers.max() {
            return Err(Malformed);
        }
        let peer = self.ledger.next_peer;
        self.ledger.next_peer = PeerId(peer.0.checked_add(1).ok_or(Malformed)?);
        let was = self.ledger.seats.recall(member.profile.player);
        let mut member = member.clone();
        member.was = was;
        member.rank = self.ledger.take_rank();
        let rank = member.rank;
        self.ledger.members.insert(peer, member.clone());
        self.log.progress.insert(peer, Progress { epoch, ..Progress::default() });
        let admitted_here = self.departures.is_in_office();
        self.outputs.push_back(RosterOutput::Joined { peer, member, admitted_here });
        if let Some(reason) = self.departures.joined(peer, rank) {
            self.end_link(peer, reason);
        }
        if self.departures.is_succession_due() {
            self.send(peer, Urgent::Floor(self.departures.floor()));
        }
        for (epoch, decree) in self.proposals.iter().cloned() {
            let decree = Urgent::Decree(self.departures.leading_rank(), epoch, decree);
            self.outputs.push_back(RosterOutput::Urgent(peer, decree));
        }

        // The arbiter may have written the welcome before it had this peer's latest entries.
        for entry in self.log.entries.iter().filter(|entry| entry.origin == self.me) {
            let entry = Queued::Entry { number: entry.number, body: entry.body.clone() };
            self.outputs.push_back(RosterOutput::Queued(peer, entry));
        }
        Ok(())
    }

    fn remove_members(&mut self, peers: &LostPeers, seats_held_until: Tick) {
        let mut left = Vec::new();
        for (&peer, &reason) in peers {
            self.lose(peer, reason);
            self.departures.left(peer);
            let Some(Member { profile, kicked, .. }) = self.ledger.members.remove(&peer) else {
                continue;
            };
            // A kick stands, even if its arbiter was lost before it could finish it.
            let reason = if kicked.is_some() { Departure::Kicked } else { reason };
            let is_expected_back = matches!(reason, Departure::TimedOut | Departure::Restarted);
            self.ledger.seats.remember(
                &profile,
                peer,
                is_expected_back.then_some(seats_held_until),
            );
            self.log.forget(peer);
            left.push((peer, reason, kicked.as_deref().and_then(plain_text)));
        }
        self.outputs.push_back(RosterOutput::Left { peers: left, heir: self.ledger.arbiter() });
    }

    fn grant(&mut self, prize: Prize, winner: PeerId) {
        self.ledger.granted.insert(prize.item(), (prize.round(), winner));
        self.outputs.push_back(RosterOutput::Granted(prize, winner));
        // A grant also decides the claims to the item's earlier rounds.
        for claimed in self.pending.close_decided_claims(&self.ledger) {
            let is_won = claimed == prize && winner == self.me;
            if !is_won {
                self.outputs.push_back(RosterOutput::Denied(claimed));
            }
        }
    }

    fn change(&mut self, by: PeerId, change: Change) -> Result<(), Malformed> {
        match change {
            Change::Ready(ready) => {
                self.ledger.members.get_mut(&by).ok_or(Malformed)?.ready = ready
            }
            Change::Rule(rule) => self.ledger.settings.rule = rule,
            Change::LagCompensation(on) => self.ledger.settings.lag_compensation = on,
            // A pause has a decree of its own, which names its tick.
            Change::Paused(_) => return Err(Malformed),
        }
        self.answered(by, |request| *request == Request::Change(change));
        self.outputs.push_back(RosterOutput::Changed(by, change));
        Ok(())
    }

    fn obey(&mut self, by: PeerId, order: &Order) -> Result<(), Malformed> {
        match order {
            &Order::Open(open) => {
                self.ledger.open = open;
                self.outputs.push_back(RosterOutput::Opened(by, open));
            }
            Order::Kick { peer, reason, ban } => self.kick(*peer, reason, ban.as_ref())?,
            &Order::Unban(peer) => self.ledger.seats.bans.retain(|ban| ban.peer != peer),
            &Order::ReleaseSeat(peer) => self.ledger.seats.release(peer),
            Order::Load(save) if save.len() > Limit::MatchSize.max() => return Err(Malformed),
            Order::Load(save) => self.outputs.push_back(RosterOutput::Loaded(by, save.clone())),
        }
        self.answered(by, |request| matches!(request, Request::Order(_)));
        Ok(())
    }

    fn kick(&mut self, peer: PeerId, reason: &str, ban: Option<&Ban>) -> Result<(), Malformed> {
        let bans = &mut self.ledger.seats.bans;
        let has_too_many_bans = bans.len() + usize::from(ban.is_some()) > Limit::Bans.max();
        if reason.len() > Limit::ReasonSize.max() || has_too_many_bans {
            return Err(Malformed);
        }
        bans.extend(ban.cloned());
        if self.ledger.has_left(peer) {
            self.ledger.seats.release(peer);
            return Ok(());
        }
        self.ledger.members.get_mut(&peer).ok_or(Malformed)?.kicked = Some(reason.into());
        self.lose(peer, Departure::Kicked);
        Ok(())
    }
}
