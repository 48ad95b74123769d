//! Carries out what the parts have decided.

use super::messages;
use super::parts::Parts;
use crate::combat::message::{Ruled, Take};
use crate::combat::outbox::CombatOutput;
use crate::config::Setting;
use crate::contact::landing::LandingOutput;
use crate::event::Event;
use crate::game::{Fact, Game};
use crate::object::picture::reaction::Reaction;
use crate::replication::journal::{self, Applied, Author, JournalEvent};
use crate::replication::message::EventMessage;
use crate::replication::welcome::Welcome;
use crate::roster::Roster;
use crate::roster::ledger::Change;
use crate::roster::output::RosterOutput;
use crate::values::{Departure, Error, ObjectId, PeerId, ShotId};

impl<G: Game> Parts<G> {
    /// Runs `call`, and then carries out what the parts have decided until none has anything more
    /// to say. Whatever can make the roster or combat decide something goes through here.
    pub(super) fn route<T>(&mut self, call: impl FnOnce(&mut Self) -> T) -> T {
        let outcome = call(self);
        self.carry_out();
        outcome
    }

    /// Routes a call to the roster, if there is one.
    pub(super) fn route_roster<T>(&mut self, call: impl FnOnce(&mut Roster) -> T) -> Option<T> {
        self.route(|parts| parts.roster.as_mut().map(call))
    }

    /// Shows a reaction in this peer's picture, and has the bystanders show it too.
    pub(super) fn predict_reaction(
        &mut self,
        object: ObjectId,
        shot: Option<ShotId>,
        reaction: Reaction,
    ) -> Result<(), Error> {
        self.objects.react(object, shot, reaction, |peer| self.mesh.round_trip(peer))?;
        // A guess is not worth adding to a backlog.
        if self.queueing().is_ok()
            && let Some(body) = self.objects.get(object)
        {
            let round_trip = self.mesh.round_trip(body.owner);
            self.combat.share_reaction((object, shot), reaction, round_trip, &self.objects);
            self.carry_out();
        }
        Ok(())
    }

    pub(super) fn carry_out(&mut self) {
        loop {
            if let Some(output) = self.roster.as_mut().and_then(Roster::next_output) {
                self.roster_output(output);
            } else if let Some(output) = self.combat.next_output() {
                self.combat_output(output);
            } else if let Some(output) = self.contacts.landings.next_output() {
                self.landing_output(output);
            } else {
                return self.reporter().contacts();
            }
        }
    }

    fn roster_output(&mut self, output: RosterOutput) {
        match output {
            RosterOutput::Queued(peer, message) => self.post(peer, &EventMessage::Queued(message)),
            RosterOutput::Urgent(peer, message) => {
                let is_save = message.is_save();
                self.post(peer, &EventMessage::Urgent(message));
                if is_save {
                    // It can be as large as a welcome, and must not crowd out the objects' states.
                    self.mesh.mark_welcome(peer);
                }
            }
            RosterOutput::Apply { origin, was_passed_over, body } => {
                let tick = self.clock.tick();
                let author = Author { peer: origin, was_passed_over };
                let Self { objects, combat, config, .. } = self;
                match journal::apply(author, &body, tick, config, objects, combat) {
                    Ok(applied) => self.report_entry(applied, body.len()),
                    Err(reason) => self.blame(origin, reason),
                }
            }
            RosterOutput::Joined { peer, member, admitted_here } => {
                self.add_peer(peer, &member);
                self.facts().joined(peer);
                if admitted_here {
                    self.welcome(peer);
                }
                self.introduce(peer);
            }
            RosterOutput::Cut(peer, reason) => {
                messages::read_last(self, peer);
                self.cut_peer(peer, reason);
            }
            RosterOutput::Left { peers, heir } => self.remove_peers(peers, heir),
            RosterOutput::Seized { from, to, objects } => {
                objects.into_iter().for_each(|object| self.seize(object, from, to));
            }
            RosterOutput::NewArbiter(arbiter) => {
                self.mesh.set_place(self.objects.me(), arbiter);
                self.clock.hold();
                self.events.push(Event::ArbiterChanged { arbiter });
            }
            RosterOutput::SteppedDown => {
                self.mesh.send_applicants_on();
                self.undo_early_transfers();
            }
            RosterOutput::Transfer { from, to, object } => {
                self.transfer_as_decreed(from, to, &object)
            }
            RosterOutput::EarlyTransfer { from, to, object } => {
                self.transfer_early(from, to, object)
            }
            RosterOutput::Granted(prize, winner) => {
                self.facts().granted(prize, winner);
                self.events.push(Event::Granted { prize, winner });
            }
            RosterOutput::Denied(prize) => self.events.push(Event::ClaimDenied { prize }),
            RosterOutput::Changed(peer, Change::Ready(ready)) => {
                self.events.push(Event::Ready { peer, ready })
            }
            RosterOutput::Changed(by, Change::Rule(rule)) => {
                self.contacts.end_all();
                self.events.push(Event::SettingChanged { by, setting: Setting::Rule(rule) });
            }
            RosterOutput::Changed(by, Change::LagCompensation(on)) => {
                let setting = Setting::LagCompensation(on);
                self.events.push(Event::SettingChanged { by, setting });
            }
            RosterOutput::Changed(_, Change::Paused(_)) => {}
            RosterOutput::Opened(by, open) => {
                self.events.push(Event::SettingChanged { by, setting: Setting::Open(open) })
            }
            RosterOutput::Paused { pauses, toggled_by } => {
                self.clock.set_pauses(pauses);
                match (toggled_by, pauses.stop()) {
                    (Some(by), Some(tick)) => self.events.push(Event::Paused { by, tick }),
                    (Some(by), None) => self.events.push(Event::Unpaused { by }),
                    (None, _) => {}
                }
            }
            RosterOutput::Announced(announcement) => {
                let from = announcement.from;
                let size = announcement.message.len();
                match self.facts().announced(&announcement) {
                    Ok(message) => self.reporter().event(Event::Announced { from, message }, size),
                    Err(malformed) => self.blame(from, malformed.into()),
                }
            }
            RosterOutput::Loaded(by, save) => self.load(by, &save),
            RosterOutput::Starting(start) => {
                self.facts().starting(start);
                self.countdown = Some(start);
                self.events.push(Event::Starting(start));
            }
            RosterOutput::StartCancelled => {
                self.state.apply(Fact::StartCancelled);
                self.countdown = None;
                self.events.push(Event::StartCancelled);
            }
        }
    }

    /// Drops the member whose entry or decree could not be applied.
    fn blame(&mut self, peer: PeerId, reason: Departure) {
        if let Some(roster) = &mut self.roster {
            roster.lose(peer, reason);
        }
    }

    fn welcome(&mut self, peer: PeerId) {
        let Self { roster: Some(roster), mesh, objects, state, profiles, .. } = self else {
            return;
        };
        let welcome = Welcome::new(peer, roster, mesh, objects, state, profiles);
        self.post(peer, &EventMessage::Welcome(Box::new(welcome)));
        self.mesh.mark_welcome(peer);
    }

    fn load(&mut self, by: PeerId, save: &[u8]) {
        if let Err(malformed) = self.state.load(save) {
            return self.blame(by, malformed.into());
        }
        self.events.push(Event::MatchLoaded);
    }

    fn remove_peers(&mut self, peers: Vec<(PeerId, Departure, Option<String>)>, heir: PeerId) {
        let timed_out = peers.iter().filter(|(_, reason, _)| *reason == Departure::TimedOut);
        let lost: Vec<_> = timed_out.map(|(peer, ..)| *peer).collect();
        for (peer, reason, note) in peers {
            self.remove_peer(peer, heir);
            self.facts().left(peer, reason);
            self.events.push(Event::PeerLeft { peer, reason, note });
        }
        if !lost.is_empty() {
            self.events.push(Event::Split { lost });
        }
    }

    /// Tells the game of a journal entry, which took `size` bytes.
    fn report_entry(&mut self, applied: Applied<G::Shot>, size: usize) {
        let event = match applied {
            Applied::Cued => return self.reporter().cues(),
            Applied::Revised => return,
            Applied::Landed { upper, by, lower, life } => Event::Landed { upper, by, lower, life },
            Applied::Hit(hit) => Event::Hit(hit),
            Applied::Ruled(Some(Ruled::Clash(shots, shooters, point))) => {
                Event::Clash { shots, shooters, point }
            }
            Applied::Ruled(Some(Ruled::Taken(Take { shot, by, reflected }))) => {
                Event::ShotTaken { shot, by, reflected }
            }
            Applied::Ruled(None) => return,
        };
        let for_victim = self.victims_event(&event);
        self.reporter().event(event, size);
        if let Some(event) = for_victim {
            self.events.push(event);
        }
    }

    /// The event that follows a hit or a landing on one of this peer's bodies.
    fn victims_event(&self, event: &Event<G>) -> Option<Event<G>> {
        let player = |peer| self.profiles.get(peer).map(|profile| profile.player);
        match *event {
            Event::Hit(ref hit) if hit.owner == self.objects.me() => {
                Some(Event::Hurt { hit: hit.clone(), by: player(hit.shot.peer())? })
            }
            Event::Landed { upper, by, lower, life } if self.objects.get_own(lower).is_ok() => {
                Some(Event::Stomped { upper, by: player(by)?, lower, life })
            }
            _ => None,
        }
    }

    fn combat_output(&mut self, output: CombatOutput<G::Shot>) {
        let event = match output {
            CombatOutput::Broadcast { message, timed } => {
                let mut wire = EventMessage::Combat(message);
                for peer in self.holdback.peers() {
                    if timed && let EventMessage::Combat(message) = &mut wire {
                        let is_drawn = !self.objects.is_stalled(peer);
                        message.set_view_delay(is_drawn.then(|| self.objects.view_delay(peer)));
                    }
                    self.post(peer, &wire);
                }
                return;
            }
            CombatOutput::Publish(verdict) => return self.publish(&JournalEvent::Verdict(verdict)),
            CombatOutput::Rule(ruling) => return self.publish(&JournalEvent::Ruling(ruling)),
            CombatOutput::React { object, shot, reaction } => {
                // It was checked on arrival, so this cannot fail.
                let _ =
                    self.objects.react(object, shot, reaction, |peer| self.mesh.round_trip(peer));
                return;
            }
            CombatOutput::TakeBack { object, shot } => {
                return self.objects.settle_reaction(object, shot, false);
            }
            CombatOutput::Refused { shot, target } => Event::HitRefused { shot, target },
            CombatOutput::Fired(fired) => Event::Fired(fired),
            CombatOutput::Impact(impact) => Event::Impact(impact),
            CombatOutput::Predicted {
                shot,
                shooter,
                weapon,
                target,
                part,
                point,
                direction,
                data,
            } => {
                Event::HitPredicted { shot, shooter, weapon, target, part, point, direction, data }
            }
            CombatOutput::Proposed(hit, rewind) => Event::HitProposed { hit, rewind },
            CombatOutput::Denied { shot, target, reason } => {
                Event::HitDenied { shot, target, reason }
            }
        };
        self.reporter().event(event, 0);
    }

    fn landing_output(&mut self, output: LandingOutput) {
        match output {
            LandingOutput::Claim(owner, claim) => self.post(owner, &EventMessage::Landing(claim)),
            LandingOutput::Agreed { upper, by, lower, life } => {
                self.publish(&JournalEvent::Landing { upper, by, lower, life });
            }
        }
    }
}
