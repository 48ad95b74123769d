//! The arbiter's duties: it answers requests with decrees, settles contests and starts the match.

use std::sync::Arc;
use std::time::Duration;

use super::contest::Contests;
use super::ledger::{Change, Decree, Ledger};
use super::message::Request;
use super::replica::Replica;
use crate::clock::Tick;
use crate::config::Config;
use crate::game::Start;
use crate::values::{Departure, Limit, PeerId, Random};

/// What a message may take beyond the slowest member's one-way trip: a frame's wait and two losses.
const NOTICE_MARGIN: Duration = Duration::from_millis(90);
/// One member's bad link delays every pickup and pause by at most this much.
const LONGEST_NOTICE: Duration = Duration::from_millis(400);

/// One moment, on each of the clocks that the roster goes by.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    /// This peer's own timer.
    pub(super) now: Duration,
    /// The match's tick, which stands still in a pause.
    pub(super) tick: Tick,
    /// The ticks since the host started, pauses included.
    pub(super) wall_tick: Tick,
}

/// Every member has one, which lies idle until that member is the longest-standing.
pub(super) struct Arbiter {
    config: Arc<Config>,
    contests: Contests,
    random: Random,
    /// When the match's arbiter last changed.
    took_over: Duration,
    /// How long a message takes between this peer and the slowest member.
    notice: Duration,
}

impl Arbiter {
    pub(super) fn new(config: Arc<Config>, random: Random) -> Self {
        Self {
            config,
            contests: Contests::default(),
            random,
            took_over: Duration::ZERO,
            notice: Duration::ZERO,
        }
    }

    pub(super) fn set_round_trip(&mut self, worst: Duration) {
        self.notice = (worst / 2 + NOTICE_MARGIN).min(LONGEST_NOTICE);
    }

    pub(super) fn note_succession(&mut self, now: Duration) {
        self.took_over = now;
    }

    /// Answers a member's request. An error is the reason to drop that member.
    pub(super) fn answer(
        &mut self,
        replica: &mut Replica,
        from: PeerId,
        request: Request,
        moment: Moment,
    ) -> Result<(), Departure> {
        if !replica.is_arbiter() {
            return Err(Departure::Malformed);
        }
        let pauses = replica.ledger.pauses;
        let decree = match request {
            Request::Change(Change::Paused(paused)) => {
                // It takes effect once every member can have heard of it, so that all stop on one tick.
                let when = moment.wall_tick + self.config.rate.whole_ticks(self.notice);
                let pauses = if !paused {
                    pauses.resumed(when)
                } else if pauses.stop().is_none() {
                    pauses.paused(when)
                } else {
                    pauses
                };
                Decree::Pause { by: from, pauses }
            }
            Request::SkipTo(tick) => {
                Decree::Pause { by: from, pauses: pauses.skipped_to(tick, moment.wall_tick) }
            }
            Request::Announce { message, .. } if message.len() > Limit::AnnouncementSize.max() => {
                return Err(Departure::OverLimit(Limit::AnnouncementSize));
            }
            Request::Announce { tick, message } => {
                let tail = replica.log.take_entries_of(from);
                Decree::Announce { by: from, tick, message, tail }
            }
            Request::Change(Change::Rule(_) | Change::LagCompensation(_)) if from != replica.me => {
                return Err(Departure::Malformed);
            }
            Request::Change(change) => Decree::Change { by: from, change },
            // The grant that is on its way to the claimant answers this claim too.
            Request::Claim { prize, .. } if replica.ledger.is_decided(prize) => return Ok(()),
            Request::Claim { prize, tick } => {
                let tick = tick.near(moment.tick).min(moment.tick + 1);
                return self.contests.enter(prize, from, tick, self.random.number());
            }
            Request::Give { to, object } => {
                // An object whose new owner has gone meanwhile returns to the giver.
                let to = if replica.departures.is_present(to) { to } else { from };
                let tail = replica.log.entries.drain(..).collect();
                Decree::Transfer { from, to, object, tail }
            }
        };
        replica.decree(decree);
        Ok(())
    }

    /// Grants each prize for which every member's claim has had time to arrive.
    pub(super) fn close_contests(&mut self, replica: &mut Replica, moment: Moment) {
        let deadline = if replica.ledger.members.len() == 1 {
            moment.tick
        } else if moment.now < self.took_over + self.notice * 2 {
            // A claim that a departed arbiter never answered is old, and would close its contest at
            // once. The other members need a round trip to send their claims again.
            return;
        } else {
            moment.tick - self.config.rate.whole_ticks(self.notice)
        };
        let winners = self.contests.close(deadline, |peer| replica.departures.is_present(peer));
        for (prize, winner) in winners {
            if !replica.ledger.is_decided(prize) {
                replica.decree(Decree::Grant { prize, winner });
            }
        }
    }

    pub(super) fn start_if_ready(&mut self, replica: &mut Replica, moment: Moment) {
        let ledger = &replica.ledger;
        let all_are_ready = ledger.players().all(|player| player.ready);
        if all_are_ready && self.has_enough_players(ledger) {
            let tick = moment.tick + self.config.rate.whole_ticks(self.config.countdown);
            let seed = self.random.number();
            let replaces = ledger.start.is_some_and(|last| last.tick > moment.tick);
            replica.decree(Decree::Start { start: Start { tick, seed }, replaces });
        }
    }

    fn has_enough_players(&self, ledger: &Ledger) -> bool {
        ledger.players().count() >= self.config.min_ready.min(ledger.max_peers)
    }

    /// Stops a countdown that too many players have left, if every member can hear of that in time.
    pub(super) fn cancel_lonely_start(&mut self, replica: &mut Replica, moment: Moment) {
        let ledger = &replica.ledger;
        let notice = if ledger.members.len() == 1 { Duration::ZERO } else { self.notice };
        let heard = moment.tick + self.config.rate.whole_ticks(notice);
        if ledger.start.is_some_and(|start| start.tick > heard) && !self.has_enough_players(ledger)
        {
            replica.decree(Decree::CancelStart);
        }
    }

    /// Ends a pause whose peer has left, once there is no player to end it.
    pub(super) fn end_abandoned_pause(&mut self, replica: &mut Replica, moment: Moment) {
        let ledger = &replica.ledger;
        let is_abandoned = ledger.paused_by.is_some_and(|peer| !ledger.has(peer));
        if is_abandoned && ledger.players().next().is_none() {
            let when = moment.wall_tick + self.config.rate.whole_ticks(self.notice);
            replica.decree(Decree::Pause { by: replica.me, pauses: ledger.pauses.resumed(when) });
        }
    }
}
