//! Carries out what the parts have decided.

use std::collections::BTreeMap;

use super::Session;
use super::event::Event;
use super::wire::{Deed, Unread, Wire};
use crate::contact::live::PairKey;
use crate::contact::report::ContactEvent;
use crate::roster::ledger::Change;
use crate::roster::{Output, Roster};
use crate::values::codec::{Bytes, decode};
use crate::values::game::Game;
use crate::values::ids::{ObjectId, PeerId};
use crate::values::limits::Limit;
use crate::values::reasons::Departure;

impl<G: Game> Session<G> {
    /// Runs until no part has anything more to say.
    pub(super) fn flush(&mut self) {
        loop {
            if let Some(output) = self.roster.as_mut().and_then(Roster::next_output) {
                self.roster_output(output);
            } else if let Some(output) = self.combat.next_output() {
                self.combat_output(output);
            } else {
                return self.report_contacts();
            }
        }
    }

    pub(super) fn report_contacts(&mut self) {
        while let Some((PairKey { own, other }, change)) = self.contacts.changes.pop_front() {
            self.events.push(match change {
                ContactEvent::Began(side) => Event::Contact { own, other, side },
                ContactEvent::Suspended(cause) => Event::Suspended { own, other, cause },
                ContactEvent::Ended => Event::Separated { own, other },
            });
        }
    }

    fn roster_output(&mut self, output: Output) {
        match output {
            Output::Queued(peer, message) => self.post(peer, &Wire::Queued(message)),
            Output::Urgent(peer, message) => self.post(peer, &Wire::Urgent(message)),
            Output::Apply(origin, body) => {
                if let (Err(reason), Some(roster)) = (self.apply(origin, body), &mut self.roster) {
                    roster.lose(origin, reason);
                }
            }
            Output::Joined { peer, member, admitted_here } => {
                self.add_peer(peer, &member);
                if admitted_here {
                    self.welcome(peer);
                }
                self.introduce(peer);
            }
            Output::Cut(peer, reason) => {
                // It is on its way out, so what is wrong with its last messages no longer matters.
                let _ = self.read_messages(peer, true);
                self.mesh.part(peer, reason);
                self.objects.set_stalled(peer, true);
                self.correspondents.remove(&peer);
            }
            Output::Left { peers, arbiter, new_arbiter } => {
                self.remove_peers(&peers, arbiter, new_arbiter)
            }
            Output::Transfer { from, to, object } => {
                if self.objects.transfer(from, to, &object) {
                    self.report_fate(object.id, Some(to));
                }
            }
            Output::Granted(prize, winner) => {
                self.events.push_with(
                    Event::Granted { prize, winner },
                    0,
                    Some(Unread::Grant(prize, winner)),
                );
            }
            Output::Denied(prize) => self.events.push(Event::ClaimDenied { prize }),
            Output::Changed(peer, Change::Ready(ready)) => {
                self.events.push(Event::Ready { peer, ready })
            }
            Output::Changed(_, Change::Rule(_)) => self.contacts.end_all(),
            Output::Changed(_, Change::LagCompensation(_)) => {}
            Output::Starting(start) => {
                self.countdown = Some(start);
                self.events.push(Event::Starting(start));
            }
        }
    }

    /// Applies a journal entry. One that fails does so on every peer.
    fn apply(&mut self, origin: PeerId, body: Bytes) -> Result<(), Departure> {
        let event = match decode::<Deed<G::Shot>>(&body)? {
            Deed::Spawn(record) => {
                self.objects.spawn(origin, &record)?;
                self.events.push(Event::Spawned { object: record.id, owner: origin });
                return Ok(());
            }
            Deed::Despawn(object) => {
                self.objects.despawn(origin, object)?;
                self.report_fate(object, None);
                return Ok(());
            }
            Deed::Verdict(verdict) => {
                let hit = verdict.hit(origin, self.clock.tick(), &self.config);
                self.combat.confirmed(origin, verdict, &self.objects)?;
                Event::Hit(hit)
            }
            Deed::Announcement(bytes) if bytes.len() <= Limit::AnnouncementSize.max() => {
                Event::Announced { from: origin, message: decode(&bytes)? }
            }
            Deed::Announcement(_) => return Err(Departure::OverLimit(Limit::AnnouncementSize)),
        };
        self.events.push_with(event, body.len(), Some(Unread::Deed(origin, body)));
        Ok(())
    }

    /// Tells the game that an object has a new owner, or is gone.
    fn report_fate(&mut self, object: ObjectId, owner: Option<PeerId>) {
        self.contacts.end_for(object);
        self.report_contacts();
        self.events.push(
            owner
                .map_or(Event::Despawned { object }, |owner| Event::OwnerChanged { object, owner }),
        );
    }

    fn remove_peers(
        &mut self,
        peers: &BTreeMap<PeerId, Departure>,
        arbiter: PeerId,
        new_arbiter: bool,
    ) {
        for (&peer, &reason) in peers {
            for (object, adopted) in self.objects.reassign_orphans(peer, arbiter) {
                self.report_fate(object, adopted.then_some(arbiter));
            }
            self.objects.remove_peer(peer);
            self.contacts.remove_peer(peer);
            self.combat.remove_peer(peer);
            self.events.push(Event::PeerLeft { peer, reason });
        }
        let timed_out = peers.iter().filter(|(_, reason)| **reason == Departure::TimedOut);
        let lost: Vec<_> = timed_out.map(|(&peer, _)| peer).collect();
        if !lost.is_empty() {
            self.events.push(Event::Split { lost });
        }
        if new_arbiter {
            self.mesh.set_place(self.objects.me(), arbiter);
            self.clock.hold();
            self.events.push(Event::ArbiterChanged { arbiter });
        }
    }
}
