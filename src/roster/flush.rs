//! Carries out what [`Departures`](super::departures::Departures) decides, and hands over the
//! journal entries and decrees that go with a flush.

use super::Roster;
use super::departures::{Decision, Evidence, Flush, LostPeers};
use super::ledger::{Decree, Epoch, LogEntry};
use super::message::Urgent;
use crate::codec::Malformed;
use crate::mesh::Mesh;
use crate::values::PeerId;

impl Roster {
    pub(super) fn settle_departures(&mut self, mesh: &Mesh) {
        let evidence = Evidence {
            is_stalled: &|peer| mesh.is_stalled(peer),
            is_to_blame: &|peer, other| mesh.is_to_blame(peer, other),
        };
        for decision in self.replica.departures.decide(evidence, self.moment.now) {
            match decision {
                Decision::Cut { peer, reason } => self.replica.end_link(peer, reason),
                Decision::Report { to, peer, reason } => {
                    self.replica.send(to, Urgent::Lost { peer, reason });
                }
                Decision::Flush(Flush { round, cut }) => {
                    self.replica.send_to_all(&Urgent::Flush { round, cut });
                }
                Decision::Answer { to, flush } => self.answer_flush(to, &flush),
                Decision::Drop(peers) => self.decree_departure(peers),
            }
        }
    }

    /// Sends a coordinator all that this peer has from the members that are about to be dropped.
    fn answer_flush(&mut self, coordinator: PeerId, flush: &Flush) {
        let log = &self.replica.log;
        let entries = log.entries.iter().filter(|entry| flush.cut.contains_key(&entry.origin));
        let entries = entries.cloned().collect();
        // A successor may have missed the last decrees of the arbiter that it replaces.
        let is_successor = coordinator != self.replica.ledger.arbiter();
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
            if !self.is_arbiter() {
                self.apply_decree(epoch, decree)?;
            }
        }
        self.replica.apply_tail(entries)
    }

    fn decree_departure(&mut self, peers: LostPeers) {
        if !self.is_arbiter() {
            // Some survivors may lack decrees of the old arbiter that others have.
            for (epoch, decree) in self.replica.log.decrees.clone() {
                self.replica.send_to_all(&Urgent::Decree(epoch, decree));
            }
        }
        let tail = self.replica.log.entries.drain(..).collect();
        let seat_hold = self.config.rate.whole_ticks(self.config.admission.seat_hold);
        let seats_held_until = self.moment.tick + seat_hold;
        self.replica.decree(Decree::Leave { peers, tail, seats_held_until });
        self.follow_succession();
    }
}
