//! How survivors agree on a departure, the arbiter's own included.
//!
//! A peer that loses a link cuts it for good and reports that to the coordinator: the
//! longest-standing member that it has not cut. The coordinator flushes: every survivor cuts the
//! same links and sends what it has from them. Only then does it decree the departure, with all
//! that was gathered. If it is lost half-way, the next in line starts again.

use std::collections::BTreeSet;

use super::Roster;
use super::flush::{Flush, LostPeers};
use super::ledger::Member;
use super::ledger::{Decree, Epoch, LogEntry};
use super::message::Urgent;
use super::output::RosterOutput;
use crate::mesh::Mesh;
use crate::values::{Departure, Limit, Malformed, Nanos, PeerId, Tick, plain_text};

impl Roster {
    pub(super) fn coordinator(&self) -> PeerId {
        let mut members = self.ledger.members.keys().copied();
        members.find(|&peer| !self.departures.has(peer)).unwrap_or(self.me)
    }

    /// Whether a peer is a member whose link has not been cut.
    pub(super) fn is_present(&self, peer: PeerId) -> bool {
        self.ledger.has(peer) && !self.departures.has(peer)
    }

    /// Cuts the link to a member for good.
    pub(crate) fn lose(&mut self, peer: PeerId, reason: Departure) {
        if peer != self.me && self.is_present(peer) {
            tracing::info!(%peer, %reason, "dropped a peer");
            self.departures.gone.insert(peer, reason);
            self.outputs.push_back(RosterOutput::Cut(peer, reason));
        }
    }

    pub(super) fn note_report(&mut self, by: PeerId, peer: PeerId, reason: Departure) {
        if peer != self.me && peer != by && self.ledger.has(peer) {
            self.departures.reports.entry((by, peer)).or_insert((reason, self.now));
        }
    }

    pub(super) fn note_flush(
        &mut self,
        from: PeerId,
        round: u32,
        gone: LostPeers,
    ) -> Result<(), Malformed> {
        if from > self.me
            || gone.len() > Limit::Peers.max()
            || gone.contains_key(&self.me)
            || gone.contains_key(&from)
        {
            return Err(Malformed);
        }
        self.departures.asked.insert(from, (round, gone));
        Ok(())
    }

    pub(super) fn settle_departures(&mut self, mesh: &Mesh) {
        if self.departures.is_idle() {
            return;
        }
        self.judge_reports(mesh);
        self.answer_flushes(mesh);
        let coordinator = self.coordinator();
        if coordinator == self.me {
            self.coordinate();
            return;
        }
        for (&peer, &reason) in &self.departures.gone {
            if self.departures.reported.insert((coordinator, peer)) {
                self.outputs
                    .push_back(RosterOutput::Urgent(coordinator, Urgent::Lost { peer, reason }));
            }
        }
    }

    /// Drops the fewest peers that leave no broken link between those that stay.
    fn judge_reports(&mut self, mesh: &Mesh) {
        let mut reports = std::mem::take(&mut self.departures.reports);
        for (&(by, peer), &(reason, _)) in &reports {
            let offence = matches!(reason, Departure::Malformed | Departure::OverLimit(_));
            if !self.is_present(by) || !self.is_present(peer) {
                continue;
            } else if reason == Departure::TimedOut && mesh.is_to_blame(by, peer) {
                self.lose(by, reason);
            } else if reason == Departure::Left
                || mesh.is_stalled(peer)
                || mesh.is_to_blame(peer, by)
                || (offence && self.is_arbiter())
            {
                self.lose(peer, reason);
            }
        }
        reports.retain(|&(by, peer), _| self.is_present(by) && self.is_present(peer));
        // All that remain seem well from here, so the one that most others name goes, or the newer.
        let ripe = |since: Nanos| self.now > since + Nanos::from(self.config.stall_after) * 2;
        if self.is_arbiter()
            && reports.iter().any(|(&(by, _), &(_, since))| !mesh.is_stalled(by) && ripe(since))
        {
            let broken: BTreeSet<_> = reports.keys().flat_map(|&(a, b)| [(a, b), (b, a)]).collect();
            let links = |peer: PeerId| broken.iter().filter(|link| link.0 == peer).count();
            let worst = broken.iter().map(|link| link.0).max_by_key(|&peer| (links(peer), peer));
            worst.into_iter().for_each(|peer| self.lose(peer, Departure::TimedOut));
        }
        self.departures.reports = reports;
    }

    fn answer_flushes(&mut self, mesh: &Mesh) {
        for (from, (round, gone)) in std::mem::take(&mut self.departures.asked) {
            if !self.is_present(from) {
                continue;
            }
            // A coordinator that was itself away does not get to drop those that were not.
            if gone.iter().any(|(&peer, &reason)| {
                reason == Departure::TimedOut && mesh.is_to_blame(from, peer)
            }) {
                self.lose(from, Departure::TimedOut);
                continue;
            }
            // A peer that has lost an arbiter that this one still hears does not get to replace it.
            let elders: Vec<_> = self.reachable().filter(|&peer| peer < from).collect();
            if !elders.iter().all(|&elder| {
                mesh.is_stalled(elder)
                    || mesh.is_to_blame(elder, from)
                    || gone.get(&elder) == Some(&Departure::Left)
            }) {
                self.departures.asked.insert(from, (round, gone));
                continue;
            }
            for (&peer, &reason) in &gone {
                self.lose(peer, reason);
                if !self.ledger.has(peer)
                    && !self.ledger.has_left(peer)
                    && self.departures.gone.len() < 2 * Limit::Peers.max()
                {
                    // Its join is among the decrees that this peer has missed.
                    self.departures.gone.insert(peer, reason);
                }
                self.departures.reported.insert((from, peer));
            }
            elders.into_iter().for_each(|elder| self.lose(elder, Departure::TimedOut));
            let succession = from != self.ledger.arbiter();
            let decrees = self.log.decrees.iter().filter(|_| succession).cloned().collect();
            let entries = self.log.entries.iter().filter(|e| gone.contains_key(&e.origin));
            let reply = Urgent::Flushed { round, decrees, entries: entries.cloned().collect() };
            self.outputs.push_back(RosterOutput::Urgent(from, reply));
        }
    }

    /// Takes in what a survivor has from the departed.
    pub(super) fn merge(
        &mut self,
        from: PeerId,
        round: u32,
        decrees: Vec<(Epoch, Decree)>,
        entries: &[LogEntry],
    ) -> Result<(), Malformed> {
        let current = self.departures.flush.as_mut().filter(|_| round == self.departures.round);
        let Some(flush) = current else { return Ok(()) };
        if !flush.waiting.remove(&from)
            || entries.iter().any(|e| !flush.gone.contains_key(&e.origin))
        {
            return Err(Malformed);
        }
        for (epoch, decree) in decrees {
            if !self.is_arbiter() {
                self.apply(epoch, decree)?;
            }
        }
        self.apply_tail(entries)
    }

    fn coordinate(&mut self) {
        let ledger = &self.ledger;
        self.departures.gone.retain(|&peer, _| ledger.has(peer));
        let gone = self.departures.gone.clone();
        if gone.is_empty() {
            self.departures.flush = None;
            return;
        }
        let survivors: BTreeSet<_> = self.reachable().collect();
        let same = |flush: &Flush| flush.gone == gone && flush.survivors == survivors;
        if !self.departures.flush.as_ref().is_some_and(same) {
            self.departures.round = self.departures.round.wrapping_add(1);
            self.send_to_all(&Urgent::Flush { round: self.departures.round, gone: gone.clone() });
            self.departures.flush =
                Some(Flush { gone: gone.clone(), waiting: survivors.clone(), survivors });
        }
        if self.departures.flush.take_if(|flush| flush.waiting.is_empty()).is_some() {
            if !self.is_arbiter() {
                for (epoch, decree) in self.log.decrees.clone() {
                    self.send_to_all(&Urgent::Decree(epoch, decree));
                }
            }
            let tail = self.log.entries.drain(..).collect();
            let seats_held_until =
                self.tick + self.config.rate.whole_ticks(self.config.admission.seat_hold);
            self.decree(Decree::Leave { peers: gone, tail, seats_held_until });
        }
    }

    /// Carries out a decree of departure.
    pub(super) fn remove(&mut self, peers: &LostPeers, seats_held_until: Tick) {
        let (before, mut left) = (self.ledger.arbiter(), Vec::new());
        for (&peer, &reason) in peers {
            self.lose(peer, reason);
            let Some(Member { profile, kicked, .. }) = self.ledger.members.remove(&peer) else {
                continue;
            };
            // A kick stands, even if its arbiter was lost before it could finish it.
            let reason = if kicked.is_some() { Departure::Kicked } else { reason };
            let expected =
                !profile.spectator && matches!(reason, Departure::TimedOut | Departure::Restarted);
            self.ledger.seats.remember(&profile, peer, expected.then_some(seats_held_until));
            left.push((peer, reason, kicked.as_deref().and_then(plain_text)));
            self.log.forget(peer);
            self.departures.gone.remove(&peer);
        }
        self.departures.reported.retain(|(_, peer)| !peers.contains_key(peer));
        let arbiter = self.ledger.arbiter();
        if arbiter != before {
            self.took_over = self.now;
        }
        self.outputs.push_back(RosterOutput::Left {
            peers: left,
            arbiter,
            new_arbiter: arbiter != before,
        });
    }
}
