//! Carries out what the parts have decided.

use super::Session;
use super::event::Event;
use crate::config::Setting;
use crate::contact::live::PairKey;
use crate::contact::report::ContactEvent;
use crate::game::Game;
use crate::replication::journal::Applied;
use crate::replication::message::EventMessage;
use crate::roster::Roster;
use crate::roster::ledger::Change;
use crate::roster::output::RosterOutput;
use crate::values::{Departure, PeerId};

impl<G: Game> Session<G> {
    /// Runs `call`, and then carries out what the parts have decided until none has anything more
    /// to say. Whatever can make the roster or combat decide something goes through here.
    pub(super) fn route<T>(&mut self, call: impl FnOnce(&mut Self) -> T) -> T {
        let outcome = call(self);
        if self.roster.as_ref().is_some_and(Roster::has_outputs)
            || self.combat.has_outputs()
            || self.contacts.has_outputs()
        {
            self.carry_out();
        }
        outcome
    }

    fn carry_out(&mut self) {
        loop {
            if let Some(output) = self.roster.as_mut().and_then(Roster::next_output) {
                self.roster_output(output);
            } else if let Some(output) = self.combat.next_output() {
                self.combat_output(output);
            } else if let Some(output) = self.contacts.landings.next_output() {
                self.landing_output(output);
            } else {
                return self.report_contacts();
            }
        }
    }

    /// Routes a call to the roster, if there is one.
    pub(super) fn route_roster<T>(&mut self, call: impl FnOnce(&mut Roster) -> T) -> Option<T> {
        self.route(|session| session.roster.as_mut().map(call))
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

    fn roster_output(&mut self, output: RosterOutput) {
        match output {
            RosterOutput::Queued(peer, message) => self.post(peer, &EventMessage::Queued(message)),
            RosterOutput::Urgent(peer, message) => self.post(peer, &EventMessage::Urgent(message)),
            RosterOutput::Apply(origin, body) => {
                let tick = self.clock.tick();
                let config = self.config.clone();
                match self.parts().apply(origin, &body, tick, &config) {
                    Ok(applied) => self.report(applied, body.len()),
                    Err(reason) => self.roster.iter_mut().for_each(|r| r.lose(origin, reason)),
                }
            }
            RosterOutput::Joined { peer, member, admitted_here } => {
                self.add_peer(peer, &member);
                self.apply_join(peer);
                if admitted_here {
                    self.welcome(peer);
                }
                self.introduce(peer);
            }
            RosterOutput::Cut(peer, reason) => {
                // It is on its way out, so what is wrong with its last messages no longer matters.
                let _ = self.read_messages(peer, true);
                self.parts().cut_peer(peer, reason);
            }
            RosterOutput::Left { peers, arbiter, new_arbiter } => {
                self.remove_peers(peers, arbiter, new_arbiter)
            }
            RosterOutput::Transfer { from, to, object } => {
                self.requests.handed_over(object.id);
                if self.objects.transfer(from, to, &object) {
                    self.report_owner(object.id, to);
                }
            }
            RosterOutput::Granted(prize, winner) => self.apply_grant(prize, winner),
            RosterOutput::Denied(prize) => self.events.push(Event::ClaimDenied { prize }),
            RosterOutput::Changed(peer, Change::Ready(ready)) => {
                self.events.push(Event::Ready { peer, ready })
            }
            RosterOutput::Changed(by, Change::Rule(rule)) => {
                self.contacts.end_all();
                self.events.push(Event::SettingChanged { by, setting: Setting::Rule(rule) });
            }
            RosterOutput::Changed(by, Change::LagCompensation(on)) => self
                .events
                .push(Event::SettingChanged { by, setting: Setting::LagCompensation(on) }),
            RosterOutput::Changed(_, Change::Paused(_)) => {}
            RosterOutput::Opened(by, open) => {
                self.events.push(Event::SettingChanged { by, setting: Setting::Open(open) })
            }
            RosterOutput::Paused { pauses, toggled_by } => {
                self.clock.set_pauses(pauses);
                if let Some(by) = toggled_by {
                    self.events.push(
                        pauses
                            .stop()
                            .map_or(Event::Unpaused { by }, |tick| Event::Paused { by, tick }),
                    );
                }
            }
            RosterOutput::Announced(announcement) => {
                let from = announcement.from;
                if self.apply_announcement(announcement).is_err() {
                    self.roster.iter_mut().for_each(|r| r.lose(from, Departure::Malformed));
                }
            }
            RosterOutput::Loaded(arbiter, save) => {
                if self.apply_save(&save).is_err() {
                    self.roster.iter_mut().for_each(|r| r.lose(arbiter, Departure::Malformed));
                }
            }
            RosterOutput::Starting(start) => self.apply_start(start),
        }
    }

    /// Tells the game of a journal entry, which took `size` bytes.
    fn report(&mut self, applied: Applied<G>, size: usize) {
        let event = match applied {
            Applied::Cued => return self.report_cues(),
            Applied::Landed { upper, by, lower, life } => Event::Landed { upper, by, lower, life },
            Applied::Hit(hit) => Event::Hit(hit),
            Applied::Ruled(Some(ruled)) => Self::ruling_event(ruled),
            Applied::Ruled(None) => return,
        };
        let for_victim = self.victims_event(&event);
        self.reveal_for(&event);
        self.events.push_sized(event, size);
        if let Some(event) = for_victim {
            self.events.push(event);
        }
    }

    /// The event that follows a hit or a landing on one of this peer's bodies.
    fn victims_event(&self, event: &Event<G>) -> Option<Event<G>> {
        match *event {
            Event::Hit(ref hit) if hit.owner == self.objects.me() => {
                Some(Event::Hurt { hit: hit.clone(), by: self.player_id(hit.shot.peer())? })
            }
            Event::Landed { upper, by, lower, life } if self.objects.get_own(lower).is_ok() => {
                Some(Event::Stomped { upper, by: self.player_id(by)?, lower, life })
            }
            _ => None,
        }
    }

    fn remove_peers(
        &mut self,
        peers: Vec<(PeerId, Departure, Option<String>)>,
        arbiter: PeerId,
        new_arbiter: bool,
    ) {
        let timed_out = peers.iter().filter(|(_, reason, _)| *reason == Departure::TimedOut);
        let lost: Vec<_> = timed_out.map(|(peer, ..)| *peer).collect();
        for (peer, reason, note) in peers {
            let adopted = self.parts().remove_peer(peer, arbiter);
            self.report_cues();
            adopted.into_iter().for_each(|object| self.report_owner(object, arbiter));
            self.apply_departure(peer, reason);
            self.events.push(Event::PeerLeft { peer, reason, note });
        }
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
