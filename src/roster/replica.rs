//! This peer's copy of what the match agrees on, and what each decree and journal entry does to it.

use std::collections::VecDeque;
use std::time::Duration;

use super::departures::{Departures, LostPeers};
use super::ledger::{Change, Decree, Epoch, Ledger, LogEntry, Member};
use super::log::{Progress, RetainedLog};
use super::message::{Queued, Request, RosterSnapshot, Urgent};
use super::output::{Announcement, RosterOutput};
use super::readiness::Readiness;
use super::requests::PendingRequests;
use super::seats::Ban;
use crate::clock::Tick;
use crate::codec::{Bytes, Malformed};
use crate::values::{Departure, Limit, PeerId, Prize, plain_text};

pub(super) struct Replica {
    pub(super) me: PeerId,
    pub(super) ledger: Ledger,
    pub(super) log: RetainedLog,
    pub(super) departures: Departures,
    pub(super) pending: PendingRequests,
    pub(super) readiness: Readiness,
    pub(super) outputs: VecDeque<RosterOutput>,
}

impl Replica {
    /// `patience` is how long the arbiter waits before it settles a broken link without evidence.
    pub(super) fn new(snapshot: RosterSnapshot, patience: Duration) -> Self {
        let RosterSnapshot { you: me, ledger, applied, kept: entries } = snapshot;
        let members = ledger.members.keys().copied();
        let others = members.clone().filter(|&peer| peer != me);
        let progress = others.map(|peer| (peer, Progress::default())).collect();
        Self {
            me,
            log: RetainedLog { applied, entries, progress, ..RetainedLog::default() },
            departures: Departures::new(me, members.collect(), ledger.next_peer, patience),
            pending: PendingRequests::new(ledger.arbiter()),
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
            self.outputs.push_back(RosterOutput::Apply(entry.origin, entry.body));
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

    /// Makes a decree as the arbiter: sends it to everyone, and applies it here.
    pub(super) fn decree(&mut self, decree: Decree) {
        let epoch = self.ledger.epoch.next();
        self.send_to_all(&Urgent::Decree(epoch, decree.clone()));
        // It fails only once every peer id has been used, and then nobody is admitted.
        let _ = self.apply(epoch, decree);
    }

    /// Applies the next decree. One that has been applied already is ignored.
    pub(super) fn apply(&mut self, epoch: Epoch, decree: Decree) -> Result<(), Malformed> {
        if epoch <= self.ledger.epoch {
            return Ok(());
        } else if epoch != self.ledger.epoch.next() {
            return Err(Malformed);
        }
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
            &Decree::Open(open) => {
                self.ledger.open = open;
                self.outputs.push_back(RosterOutput::Opened(self.ledger.arbiter(), open));
            }
            Decree::Kick { peer, reason, ban } => self.kick(*peer, reason, ban.as_ref())?,
            &Decree::Unban(peer) => self.ledger.seats.bans.retain(|ban| ban.peer != peer),
            &Decree::ReleaseSeat(peer) => self.ledger.seats.release(peer),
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
            Decree::Load(save) if save.len() > Limit::MatchSize.max() => return Err(Malformed),
            Decree::Load(save) => {
                self.outputs.push_back(RosterOutput::Loaded(self.ledger.arbiter(), save.clone()));
            }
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
        let member = Member { was, ..member.clone() };
        self.ledger.members.insert(peer, member.clone());
        self.log.progress.insert(peer, Progress { epoch, ..Progress::default() });
        let admitted_here = self.is_arbiter();
        self.outputs.push_back(RosterOutput::Joined { peer, member, admitted_here });
        if let Some(reason) = self.departures.joined(peer) {
            self.end_link(peer, reason);
        }

        // The arbiter may have written the welcome before it had this peer's latest entries.
        for entry in self.log.entries.iter().filter(|entry| entry.origin == self.me) {
            let entry = Queued::Entry { number: entry.number, body: entry.body.clone() };
            self.outputs.push_back(RosterOutput::Queued(peer, entry));
        }
        Ok(())
    }

    fn remove_members(&mut self, peers: &LostPeers, seats_held_until: Tick) {
        let old_arbiter = self.ledger.arbiter();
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
        let arbiter = self.ledger.arbiter();
        let new_arbiter = arbiter != old_arbiter;
        self.outputs.push_back(RosterOutput::Left { peers: left, arbiter, new_arbiter });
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
