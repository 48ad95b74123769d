//! The arbiter's duties: it answers requests with decrees, settles contests and starts the match.

use std::sync::Arc;
use std::time::Duration;

use super::contest::Contests;
use super::departures::FEWEST_FOR_TAKEOVER;
use super::ledger::{Change, Decree, Ledger, Order};
use super::message::Request;
use super::output::RosterOutput;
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

/// The round trips from this peer to the members that it hears.
#[derive(Clone, Copy, Default)]
pub(super) struct RoundTrips {
    pub(super) best: Duration,
    pub(super) worst: Duration,
}

/// Every member has one, which lies idle until that member is the first in line.
#[derive(Clone)]
pub(super) struct Arbiter {
    config: Arc<Config>,
    pub(super) contests: Contests,
    random: Random,
    /// When the match's arbiter last changed.
    took_over: Duration,
    /// How long a message takes between this peer and the slowest member.
    notice: Duration,
    /// How long it takes until every member has applied a decree, this peer included.
    decree_time: Duration,
}

impl Arbiter {
    pub(super) fn new(config: Arc<Config>, random: Random) -> Self {
        Self {
            config,
            contests: Contests::default(),
            random,
            took_over: Duration::ZERO,
            notice: Duration::ZERO,
            decree_time: Duration::ZERO,
        }
    }

    pub(super) fn set_round_trips(
        &mut self,
        RoundTrips { best, worst }: RoundTrips,
        members: usize,
    ) {
        let confirmation = if members < FEWEST_FOR_TAKEOVER { Duration::ZERO } else { best };
        self.notice = (worst / 2 + NOTICE_MARGIN).min(LONGEST_NOTICE);
        self.decree_time = self.notice.max(confirmation + NOTICE_MARGIN).min(LONGEST_NOTICE);
    }

    pub(super) fn note_succession(&mut self, now: Duration) {
        self.took_over = now;
        self.contests = Contests::default();
    }

    /// Answers a member's request. An error is the reason to drop that member.
    pub(super) fn answer(
        &mut self,
        replica: &mut Replica,
        from: PeerId,
        request: Request,
        moment: Moment,
    ) -> Result<(), Departure> {
        // One that has been passed over asks its successor for what its game had ordered.
        let may_give_orders = from == replica.me || replica.was_passed_over(from);
        let pauses = replica.proposals.pauses().unwrap_or(replica.ledger.pauses);
        let decree = match request {
            Request::Change(Change::Paused(paused)) => {
                // It takes effect once every member can have heard of it, so that all stop on one tick.
                let when = moment.wall_tick + self.config.rate.whole_ticks(self.decree_time);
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
                let tail = replica.log.tail(|origin| origin == from);
                Decree::Announce { by: from, tick, message, tail }
            }
            Request::Change(Change::Rule(_) | Change::LagCompensation(_)) | Request::Order(_)
                if !may_give_orders =>
            {
                return Err(Departure::Malformed);
            }
            Request::Order(order) => Decree::Order { by: from, order: checked(order, replica)? },
            Request::Change(change) => Decree::Change { by: from, change },
            // The grant that is on its way to the claimant answers this claim too.
            Request::Claim { prize, .. } if replica.is_decided(prize) => return Ok(()),
            Request::Claim { prize, tick } => {
                let tick = tick.near(moment.tick).min(moment.tick + 1);
                return self.contests.enter(prize, from, tick, self.random.number());
            }
            Request::Give { to, object } => {
                // An object whose new owner has gone meanwhile returns to the giver.
                let to = if replica.departures.is_present(to) { to } else { from };
                let tail = replica.log.tail(|_| true);
                let early = RosterOutput::EarlyTransfer { from, to, object: object.clone() };
                replica.decree(Decree::Transfer { from, to, object, tail });
                replica.outputs.push_back(early);
                return Ok(());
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
            if !replica.is_decided(prize) {
                replica.decree(Decree::Grant { prize, winner });
            }
        }
    }

    /// Starts the match, or stops a countdown or a pause that nobody is left for.
    pub(super) fn mind_lobby(&mut self, replica: &mut Replica, moment: Moment) {
        if replica.proposals.is_settled() {
            self.start_if_ready(replica, moment);
            self.cancel_lonely_start(replica, moment);
            self.end_abandoned_pause(replica, moment);
        }
    }

    fn start_if_ready(&mut self, replica: &mut Replica, moment: Moment) {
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
    fn cancel_lonely_start(&mut self, replica: &mut Replica, moment: Moment) {
        let ledger = &replica.ledger;
        let notice = if ledger.members.len() == 1 { Duration::ZERO } else { self.decree_time };
        let heard = moment.tick + self.config.rate.whole_ticks(notice);
        if ledger.start.is_some_and(|start| start.tick > heard) && !self.has_enough_players(ledger)
        {
            replica.decree(Decree::CancelStart);
        }
    }

    /// Ends a pause whose peer has left, once there is no player to end it.
    fn end_abandoned_pause(&mut self, replica: &mut Replica, moment: Moment) {
        let ledger = &replica.ledger;
        let is_abandoned = ledger.paused_by.is_some_and(|peer| !ledger.has(peer));
        if is_abandoned && ledger.players().next().is_none() {
            let when = moment.wall_tick + self.config.rate.whole_ticks(self.decree_time);
            replica.decree(Decree::Pause { by: replica.me, pauses: ledger.pauses.resumed(when) });
        }
    }
}

/// An order that every member can apply. Another arbiter's bans may have taken the last place
/// since it was given, and then it only kicks.
fn checked(mut order: Order, replica: &Replica) -> Result<Order, Departure> {
    let ledger = &replica.ledger;
    match &mut order {
        Order::Load(save) if save.len() > Limit::MatchSize.max() => {
            return Err(Departure::OverLimit(Limit::MatchSize));
        }
        Order::Kick { peer, reason, ban } => {
            if *peer >= ledger.next_peer || reason.len() > Limit::ReasonSize.max() {
                return Err(Departure::Malformed);
            }
            ban.take_if(|_| {
                ledger.seats.bans.len() + replica.proposals.bans() >= Limit::Bans.max()
            });
        }
        _ => {}
    }
    Ok(order)
}
