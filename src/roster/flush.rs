//! Carries out what [`Departures`](super::departures::Departures) decides, and hands over the
//! journal entries and decrees that go with a flush.

use super::departures::{Decision, Flush, LostPeers};
use super::ledger::{Decree, Epoch, LogEntry};
use super::message::Urgent;
use super::{Roster, Surroundings};
use crate::codec::Malformed;
use crate::values::PeerId;

impl Roster {
    pub(super) fn settle_departures(&mut self, around: &Surroundings<'_>) {
        for decision in self.replica.departures.decide(around.evidence, self.moment.now) {
            match decision {
                Decision::Cut { peer, reason } => self.replica.end_link(peer, reason),
                Decision::Report { to, peer, reason } => {
                    self.replica.send(to, Urgent::Lost { peer, reason });
                }
                Decision::Flush { to, flush: Flush { rank, round, cut } } => {
                    self.replica.send(to, Urgent::Flush { rank, round, cut });
                }
                Decision::Answer { to, flush } => self.answer_flush(to, &flush),
                Decision::Conclude { passed_over, cut } => self.conclude(passed_over, cut, around),
            }
        }
    }

    /// Sends a coordinator all that this peer has from the members that are about to be dropped.
    fn answer_flush(&mut self, coordinator: PeerId, flush: &Flush) {
        let log = &self.replica.log;
        let entries = log.entries.iter().filter(|entry| flush.cut.contains_key(&entry.origin));
        let entries = entries.cloned().collect();
        // A successor may have missed the last decrees of the arbiter that it replaces.
        let is_successor = self.replica.departures.in_office() != Some(coordinator);
        let decrees = if is_successor { log.decrees.clone().into() } else { Vec::new() };
        self.replica.send(coordinator, Urgent::Flushed { round: flush.round, decrees, entries });
    }

    /// Takes in such an answer, as the coordinator.
    pub(super) fn merge_answer(
        &mut self,
        from: PeerId,
        round: u32,
        decrees: Vec<(Epoch, Decree)>,
        entries: &[LogEntry],
    ) -> Result<(), Malformed> {
        let Some(cut) = self.replica.departures.hear_answer(from, round)? else { return Ok(()) };
        if !entries.iter().all(|entry| cut.contains_key(&entry.origin)) {
            return Err(Malformed);
        }
        for (epoch, decree) in decrees {
            if !self.replica.departures.is_in_office() {
                self.apply_decree(epoch, decree)?;
            }
        }
        self.replica.apply_tail(entries)
    }

    /// Decrees what a flush has agreed on. That needs no confirmation: nobody passes over a
    /// successor before it has these decrees, nor an arbiter while a member is cut.
    fn conclude(&mut self, passed_over: Vec<PeerId>, cut: LostPeers, around: &Surroundings<'_>) {
        let replica = &mut self.replica;
        if !replica.departures.is_in_office() {
            // Some survivors may lack decrees of the old arbiter that others have.
            let rank = replica.departures.leading_rank();
            for (epoch, decree) in replica.log.decrees.clone() {
                replica.send_to_all(&Urgent::Decree(rank, epoch, decree));
            }
        }
        let mut decrees = Vec::from_iter(passed_over.into_iter().map(|former| {
            let objects = (around.heirlooms)(former);
            let tail = replica.log.tail(|_| true);
            Decree::Succession { former, heir: replica.me, objects, tail }
        }));
        if !cut.is_empty() {
            let seat_hold = self.config.rate.whole_ticks(self.config.admission.seat_hold);
            let seats_held_until = self.moment.tick + seat_hold;
            let tail = replica.log.tail(|_| true);
            decrees.push(Decree::Leave { peers: cut, tail, seats_held_until });
        }
        for decree in decrees {
            let epoch = replica.decree(decree);
            replica.proposals.confirm(epoch);
        }
    }
}
