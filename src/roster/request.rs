//! A member's requests, and the arbiter's answers to them.

use std::time::Duration;

use super::Roster;
use super::ledger::{Change, Decree};
use super::message::{Queued, Request};
use super::output::RosterOutput;
use crate::values::{Departure, Error, Limit, Pauses, PeerId, Prize};

/// A peer that ran past a pause by less than this waits for the others, which is hardly noticed.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

impl Roster {
    pub(crate) fn check_room(&self) -> Result<(), Error> {
        Limit::Requests.check(self.pending.len() + 1)
    }

    pub(crate) fn request(&mut self, request: Request) -> Result<(), Error> {
        self.check_room()?;
        self.pending.push_back(request.clone());
        self.ask(request);
        Ok(())
    }

    /// Whether an announcement of this peer's has yet to be decreed.
    pub(crate) fn is_announcing(&self) -> bool {
        self.pending.iter().any(|request| matches!(request, Request::Announce { .. }))
    }

    fn ask(&mut self, request: Request) {
        if self.is_arbiter() {
            // This peer's own requests are within the limit already.
            let _ = self.arbitrate(self.me, request);
        } else {
            self.outputs
                .push_back(RosterOutput::Queued(self.ledger.arbiter(), Queued::Request(request)));
        }
    }

    /// Asks a new arbiter for all that the old one did not decree.
    pub(super) fn ask_again(&mut self) {
        if std::mem::replace(&mut self.asked, self.ledger.arbiter()) != self.asked {
            self.pending.clone().into_iter().for_each(|request| self.ask(request));
        }
    }

    /// Asks for a change, unless it is in force or was the last of its kind to be asked for.
    pub(crate) fn change(&mut self, change: Change) -> Result<(), Error> {
        let asked = self.pending.iter().rev().find_map(|request| match request {
            Request::Change(asked)
                if std::mem::discriminant(asked) == std::mem::discriminant(&change) =>
            {
                Some(*asked)
            }
            _ => None,
        });
        let in_force = match change {
            Change::Ready(_) => {
                Change::Ready(self.ledger.members.get(&self.me).is_some_and(|me| me.ready))
            }
            Change::Paused(_) => Change::Paused(self.ledger.pauses.stop().is_some()),
            Change::Rule(_) => Change::Rule(self.ledger.settings.rule),
            Change::LagCompensation(_) => {
                Change::LagCompensation(self.ledger.settings.lag_compensation)
            }
        };
        if asked.unwrap_or(in_force) == change {
            Ok(())
        } else {
            self.request(Request::Change(change))
        }
    }

    pub(crate) fn claim(&mut self, prize: Prize) -> Result<(), Error> {
        let repeats =
            |request: &Request| matches!(request, Request::Claim { prize: p, .. } if *p == prize);
        if self.pending.iter().any(repeats)
            || self.ledger.last_grant(prize.item()) == Some((prize, self.me))
        {
            Ok(())
        } else if self.ledger.is_decided(prize) {
            self.outputs.push_back(RosterOutput::Denied(prize));
            Ok(())
        } else {
            self.request(Request::Claim { prize, tick: self.tick.into() })
        }
    }

    /// Whether play has gone on after a pause well short of this peer's tick.
    pub(super) fn has_missed_pause(&self) -> bool {
        let pauses = self.ledger.pauses;
        let lead = || self.tick - pauses.match_time(self.wall.tick().into()).tick();
        pauses != Pauses::default()
            && pauses.stop().is_none()
            && lead() > self.config.rate.whole_ticks(LONGEST_WAIT)
    }

    /// Asks the others to catch up then.
    pub(super) fn make_up_for_missed_pause(&mut self) {
        if self.has_missed_pause()
            && !self.pending.iter().any(|request| matches!(request, Request::SkipTo(_)))
        {
            let _ = self.request(Request::SkipTo(self.tick));
        }
    }

    /// Closes the first pending request that a decree for `by` answers.
    pub(super) fn answered(&mut self, by: PeerId, matches: impl Fn(&Request) -> bool) {
        if let Some(index) = self.pending.iter().position(matches).filter(|_| by == self.me) {
            self.pending.remove(index);
        }
    }

    /// Closes this peer's claims that have been decided: all are lost, but for `won`.
    pub(super) fn deny_decided(&mut self, won: Option<Prize>) {
        self.pending.retain(|request| match *request {
            Request::Claim { prize, .. } if self.ledger.is_decided(prize) => {
                self.outputs.extend((Some(prize) != won).then_some(RosterOutput::Denied(prize)));
                false
            }
            _ => true,
        });
    }

    pub(super) fn arbitrate(&mut self, from: PeerId, request: Request) -> Result<(), Departure> {
        match request {
            _ if !self.is_arbiter() => return Err(Departure::Malformed),
            Request::Change(Change::Paused(paused)) => {
                // It takes effect once every member can have heard of it, so that all stop on one tick.
                let (pauses, wall) = (
                    self.ledger.pauses,
                    self.wall.tick() + self.config.rate.whole_ticks(self.notice),
                );
                let pauses = match (paused, pauses.stop()) {
                    (true, None) => pauses.paused(wall),
                    (true, Some(_)) => pauses,
                    (false, _) => pauses.resumed(wall),
                };
                self.decree(Decree::Pause { by: from, pauses });
            }
            Request::SkipTo(tick) => self.decree(Decree::Pause {
                by: from,
                pauses: self.ledger.pauses.skipped_to(tick, self.wall.tick()),
            }),
            Request::Announce { message, .. } if message.len() > Limit::AnnouncementSize.max() => {
                return Err(Departure::OverLimit(Limit::AnnouncementSize));
            }
            Request::Announce { tick, message } => {
                let tail = self.log.take_entries_of(from);
                self.decree(Decree::Announce { by: from, tick, message, tail });
            }
            Request::Change(Change::Rule(_) | Change::LagCompensation(_)) if from != self.me => {
                return Err(Departure::Malformed);
            }
            Request::Change(change) => self.decree(Decree::Change { by: from, change }),
            Request::Claim { prize, .. } if self.ledger.is_decided(prize) => {}
            Request::Claim { prize, tick } => {
                let tick = tick.near(self.tick).min(self.tick + 1);
                self.contests.enter(prize, from, tick, self.random.number())?;
            }
            Request::Give { to, object } => {
                let to = if self.is_present(to) { to } else { from };
                let tail = self.log.entries.drain(..).collect();
                self.decree(Decree::Transfer { from, to, object, tail });
            }
        }
        Ok(())
    }

    pub(super) fn close_contests(&mut self) {
        if self.contests.is_empty() {
            return;
        }
        let alone = self.ledger.members.len() == 1;
        let window = self.notice;
        // A claim that a departed arbiter never answered is old, so it may close a contest at once.
        // The wait since the takeover gives the other members' claims their time to come again.
        if alone || self.now >= self.took_over + window * 2 {
            let deadline = self.tick - if alone { 0 } else { self.config.rate.whole_ticks(window) };
            let mut contests = std::mem::take(&mut self.contests);
            for (prize, winner) in contests.close(deadline, |peer| self.is_present(peer)) {
                if !self.ledger.is_decided(prize) {
                    self.decree(Decree::Grant { prize, winner });
                }
            }
            self.contests = contests;
        }
    }
}
