//! Making a decree, and what each does to the ledger.

use super::Roster;
use super::ledger::{Change, Decree, Epoch, Member};
use super::log::Progress;
use super::message::{Queued, Request, Urgent};
use super::output::{Announcement, RosterOutput};
use crate::values::{Departure, Limit, Malformed, PeerId};

impl Roster {
    /// Makes a decree as the arbiter.
    pub(super) fn decree(&mut self, decree: Decree) {
        let epoch = self.ledger.epoch.next();
        self.send_to_all(&Urgent::Decree(epoch, decree.clone()));
        // It fails only once every peer id has been used, and then nobody is admitted.
        let _ = self.apply(epoch, decree);
    }

    pub(super) fn apply(&mut self, epoch: Epoch, decree: Decree) -> Result<(), Malformed> {
        if epoch <= self.ledger.epoch {
            return Ok(());
        } else if epoch != self.ledger.epoch.next() {
            return Err(Malformed);
        }
        match &decree {
            Decree::Join(member) => {
                let peer = self.ledger.next_peer;
                if self.ledger.members.len() >= Limit::Peers.max() {
                    return Err(Malformed);
                }
                self.ledger.next_peer = PeerId(peer.0.checked_add(1).ok_or(Malformed)?);
                let was = self.ledger.seats.recall(member.profile.player);
                let member = Member { was, ..member.clone() };
                self.ledger.members.insert(peer, member.clone());
                self.log.progress.insert(peer, Progress { epoch, ..Progress::default() });
                let admitted_here = self.is_arbiter();
                self.outputs.push_back(RosterOutput::Joined { peer, member, admitted_here });
                self.catch_up(peer);
            }
            Decree::Leave { peers, tail, seats_held_until } => {
                if peers.keys().any(|&peer| peer == self.me || !self.ledger.has(peer)) {
                    return Err(Malformed);
                }
                self.apply_tail(tail)?;
                self.remove(peers, *seats_held_until);
            }
            Decree::Transfer { from, to, object, tail } => {
                if !self.ledger.has(*to) {
                    return Err(Malformed);
                }
                self.apply_tail(tail)?;
                self.answered(
                    *from,
                    |r| matches!(r, Request::Give { object: given, .. } if given == object),
                );
                self.outputs.push_back(RosterOutput::Transfer {
                    from: *from,
                    to: *to,
                    object: object.clone(),
                });
            }
            &Decree::Grant { prize, winner } => {
                self.ledger.granted.insert(prize.item(), (prize.round(), winner));
                self.outputs.push_back(RosterOutput::Granted(prize, winner));
                self.deny_decided(Some(prize).filter(|_| winner == self.me));
            }
            &Decree::Change { by, change } => {
                match change {
                    Change::Ready(ready) => {
                        self.ledger.members.get_mut(&by).ok_or(Malformed)?.ready = ready
                    }
                    Change::Rule(rule) => self.ledger.settings.rule = rule,
                    Change::LagCompensation(on) => self.ledger.settings.lag_compensation = on,
                    Change::Paused(_) => return Err(Malformed),
                }
                self.answered(by, |request| *request == Request::Change(change));
                self.outputs.push_back(RosterOutput::Changed(by, change));
            }
            &Decree::Start(start) => {
                self.ledger.start = Some(start);
                self.ledger.members.values_mut().for_each(|member| member.ready = false);
                self.outputs.push_back(RosterOutput::Starting(start));
            }
            &Decree::Open(open) => {
                self.ledger.open = open;
                self.outputs.push_back(RosterOutput::Opened(self.ledger.arbiter(), open));
            }
            Decree::Kick { peer, reason, ban } => {
                let bans = &mut self.ledger.seats.bans;
                if reason.len() > Limit::ReasonSize.max()
                    || bans.len() + ban.iter().len() > Limit::Bans.max()
                {
                    return Err(Malformed);
                }
                self.ledger.members.get_mut(peer).ok_or(Malformed)?.kicked = Some(reason.clone());
                bans.extend(ban.clone());
                self.lose(*peer, Departure::Kicked);
            }
            &Decree::Unban(peer) => self.ledger.seats.bans.retain(|ban| ban.peer != peer),
            &Decree::ReleaseSeat(peer) => self.ledger.seats.release(peer),
            &Decree::Pause { by, pauses } => {
                self.answered(by, |request| {
                    matches!(request, Request::Change(Change::Paused(_)) | Request::SkipTo(_))
                });
                let toggled =
                    std::mem::replace(&mut self.ledger.pauses, pauses).stop() != pauses.stop();
                self.outputs
                    .push_back(RosterOutput::Paused { pauses, toggled_by: toggled.then_some(by) });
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
        let left = matches!(decree, Decree::Leave { .. });
        self.log.keep_decree(epoch, decree);
        if left {
            self.ask_again();
        }
        Ok(())
    }

    /// Sends a new member this peer's entries that its welcome may not have covered.
    fn catch_up(&mut self, peer: PeerId) {
        if let Some(reason) = self.departures.reason(peer) {
            self.outputs.push_back(RosterOutput::Cut(peer, reason));
        }
        for entry in self.log.entries.iter().filter(|entry| entry.origin == self.me) {
            let entry = Queued::Entry { number: entry.number, body: entry.body.clone() };
            self.outputs.push_back(RosterOutput::Queued(peer, entry));
        }
    }
}
