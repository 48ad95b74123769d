//! What this peer asks of the roster: a member's requests, and the arbiter's own decrees.

use super::Roster;
use super::admission::{Admission, Door, Leaving, Ruling};
use super::ledger::{Change, Decree, Member, Order};
use super::message::Request;
use super::output::RosterOutput;
use super::seats::Ban;
use crate::mesh::Mesh;
use crate::mesh::notice::Applicant;
use crate::transport::address::Address;
use crate::values::{Error, Limit, PeerId, Prize};

/// For any member.
impl Roster {
    /// Fails if one more request would be too many.
    pub(crate) fn check_room(&self) -> Result<(), Error> {
        self.replica.pending.check_room()
    }

    /// Asks the arbiter, and each of its successors until a decree answers.
    pub(crate) fn request(&mut self, request: Request) -> Result<(), Error> {
        self.replica.pending.add(request.clone())?;
        self.ask(request);
        Ok(())
    }

    /// Whether an announcement of this peer's has yet to be decreed.
    pub(crate) fn is_announcing(&self) -> bool {
        self.replica.pending.any(|request| matches!(request, Request::Announce { .. }))
    }

    /// Asks for a change, unless it is in force or was the last of its kind to be asked for.
    pub(crate) fn change(&mut self, change: Change) -> Result<(), Error> {
        if let Change::Ready(ready) = change
            && !self.replica.readiness.say(ready)
        {
            return Ok(());
        }
        let ledger = self.ledger();
        let in_force = match change {
            Change::Ready(_) => Change::Ready(ledger.is_ready(self.me())),
            Change::Paused(_) => Change::Paused(ledger.pauses.stop().is_some()),
            Change::Rule(_) => Change::Rule(ledger.settings.rule),
            Change::LagCompensation(_) => Change::LagCompensation(ledger.settings.lag_compensation),
        };
        if self.replica.pending.latest_like(change).unwrap_or(in_force) == change {
            return Ok(());
        }
        self.request(Request::Change(change))
    }

    pub(crate) fn claim(&mut self, prize: Prize) -> Result<(), Error> {
        let is_claimed = self.replica.pending.any(
            |request| matches!(request, Request::Claim { prize: claimed, .. } if *claimed == prize),
        );
        let is_won = self.ledger().last_grant(prize.item()) == Some((prize, self.me()));
        if is_claimed || is_won {
            Ok(())
        } else if self.ledger().is_decided(prize) {
            self.replica.outputs.push_back(RosterOutput::Denied(prize));
            Ok(())
        } else {
            self.request(Request::Claim { prize, tick: self.moment.tick.into() })
        }
    }
}

/// For the arbiter.
impl Roster {
    /// Decides what to do with a joiner, and starts to drop the members that must make room for it.
    pub(crate) fn judge_applicant(&mut self, applicant: &Applicant, mesh: &Mesh) -> Admission {
        let departures = &self.replica.departures;
        if !departures.is_in_office() {
            return Admission::SendOn;
        } else if !self.replica.proposals.is_settled() {
            return Admission::Wait;
        }
        let leaving = if !departures.has_cuts() {
            Leaving::Nobody
        } else if departures.awaited().any(|peer| mesh.is_stalled(peer)) {
            Leaving::HeldUp
        } else {
            Leaving::Soon
        };
        let door = Door {
            ledger: self.ledger(),
            me: self.me(),
            tick: self.moment.tick,
            leaving,
            screens_joiners: self.config.admission.screen_joiners,
        };
        match door.judge(applicant) {
            Ruling::Answer(admission) => admission,
            Ruling::MakeRoom(peers, reason) => {
                for peer in peers {
                    self.lose(peer, reason);
                }
                Admission::Wait
            }
        }
    }

    pub(crate) fn admit(&mut self, Applicant { address, token, profile, .. }: Applicant) {
        self.replica.decree(Decree::Join(Member::new(token, address.exported(None), profile)));
    }

    pub(crate) fn kick(&mut self, peer: PeerId, reason: &str) -> Result<(), Error> {
        Limit::ReasonSize.check(reason.len())?;
        self.order(Order::Kick { peer, reason: reason.into(), ban: None })
    }

    /// Kicks a member or a former one, which is at `address` if its link is not over yet, and keeps it out.
    pub(crate) fn ban(
        &mut self,
        peer: PeerId,
        reason: &str,
        address: Option<Address>,
    ) -> Result<(), Error> {
        Limit::ReasonSize.check(reason.len())?;
        let ordered = self.replica.pending.orders().filter(|order| order.is_ban()).count();
        Limit::Bans.check(self.ledger().seats.bans.len() + ordered + 1)?;
        let member = self.ledger().members.get(&peer);
        let player = member.map(|it| it.profile.player).or(self.ledger().seats.player_of(peer));
        let host = address.as_ref().or(member.map(|it| &it.address)).map(Address::host);
        let ban = Some(Ban { peer, player: player.ok_or(Error::UnknownPeer(peer))?, host });
        self.order(Order::Kick { peer, reason: reason.into(), ban })
    }

    pub(crate) fn set_open(&mut self, open: bool) -> Result<(), Error> {
        let ordered = self.replica.pending.orders().rev().find_map(|order| match order {
            Order::Open(open) => Some(*open),
            _ => None,
        });
        if ordered.unwrap_or(self.ledger().open) == open {
            return Ok(());
        }
        self.order(Order::Open(open))
    }

    /// A game may repeat a kick in every frame until it takes effect.
    pub(crate) fn order(&mut self, order: Order) -> Result<(), Error> {
        let is_kick = |it: &&Order| matches!(it, Order::Kick { .. });
        let is_repeated =
            self.replica.pending.orders().rev().take_while(is_kick).any(|it| *it == order);
        if is_repeated { Ok(()) } else { self.request(Request::Order(order)) }
    }
}
