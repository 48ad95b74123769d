//! The arbiter's rules for who may join and who must go.

use super::Roster;
use super::ledger::{Decree, Member};
use super::seats::Ban;
use crate::mesh::Mesh;
use crate::mesh::application::Screening;
use crate::mesh::notice::Applicant;
use crate::transport::address::Address;
use crate::values::{Departure, Error, Limit, PeerId, Refusal};

/// What to do with a joiner.
pub(crate) enum Admission {
    Wait,
    AskGame,
    Refuse(Refusal),
    Admit,
}

impl Roster {
    pub(crate) fn judge_applicant(&mut self, applicant: &Applicant, mesh: &Mesh) -> Admission {
        let (ledger, player) = (&self.ledger, applicant.profile.player);
        let same_player = ledger.members.iter().find(|(_, m)| m.profile.player == player);
        let same_player = same_player.map(|(&peer, _)| peer);
        let known = same_player.is_some() || ledger.seats.knows(player);
        if ledger.seats.is_banned(player, known, &applicant.address) {
            return Admission::Refuse(Refusal::Banned);
        } else if same_player == Some(self.me) {
            return Admission::Refuse(Refusal::PlayerKey);
        }
        let old_selves = [same_player, applicant.replaces];
        old_selves.into_iter().flatten().for_each(|peer| self.lose(peer, Departure::Restarted));
        if old_selves != [None; 2] {
            return Admission::Wait;
        }

        let ledger = &self.ledger;
        let has_seat = ledger.seats.held(self.tick).any(|(_, holder)| holder == player);
        let expected = ledger.seats.expects(player, self.tick);
        let taken = ledger.players().count() + ledger.seats.held(self.tick).count();
        let crowded = ledger.members.len() >= Limit::Peers.max();
        let spectators =
            ledger.members.iter().filter(|(peer, m)| m.profile.spectator && **peer != self.me);
        let displaced =
            spectators.map(|(&peer, _)| peer).max().filter(|_| !applicant.profile.spectator);
        let seatless = !applicant.profile.spectator && !has_seat && taken >= ledger.max_peers;
        let full = seatless || (crowded && displaced.is_none());
        let screened = expected
            || !self.config.admission.screen_joiners
            || applicant.screening == Screening::Accepted;
        match () {
            () if !ledger.open && !expected => Admission::Refuse(Refusal::Closed),
            // A departure takes a round trip, unless it has to wait for a member that is silent.
            () if !self.departures.is_empty()
                && (full || crowded || !self.departures.is_held_up(mesh)) =>
            {
                Admission::Wait
            }
            // It may be a member that has restarted, and its old self is about to time out.
            () if full && !applicant.all_present => Admission::Wait,
            () if full => Admission::Refuse(Refusal::Full),
            () if !screened && applicant.screening == Screening::Unasked => Admission::AskGame,
            () if !screened => Admission::Wait,
            () if crowded => {
                displaced.into_iter().for_each(|peer| self.lose(peer, Departure::Displaced));
                Admission::Wait
            }
            () => Admission::Admit,
        }
    }

    pub(crate) fn admit(&mut self, Applicant { address, token, profile, .. }: Applicant) {
        self.decree(Decree::Join(Member::new(token, address.exported(None), profile)));
    }

    pub(crate) fn kick(&mut self, peer: PeerId, reason: &str) -> Result<(), Error> {
        Limit::ReasonSize.check(reason.len())?;
        self.decree(Decree::Kick { peer, reason: reason.into(), ban: None });
        Ok(())
    }

    /// Kicks a member, which is at `address` if its link is not cut yet, and keeps it out.
    pub(crate) fn ban(
        &mut self,
        peer: PeerId,
        reason: &str,
        address: Option<Address>,
    ) -> Result<(), Error> {
        Limit::ReasonSize.check(reason.len())?;
        Limit::Bans.check(self.ledger.seats.bans.len() + 1)?;
        let player = self.ledger.members.get(&peer).ok_or(Error::UnknownPeer(peer))?.profile.player;
        let ban = Some(Ban { peer, player, host: address.map(|address| address.host()) });
        self.decree(Decree::Kick { peer, reason: reason.into(), ban });
        Ok(())
    }

    pub(crate) fn unban(&mut self, peer: PeerId) {
        self.decree(Decree::Unban(peer));
    }

    pub(crate) fn release_seat(&mut self, peer: PeerId) {
        self.decree(Decree::ReleaseSeat(peer));
    }

    /// Whether this peer has been kicked, and has no arbiter left to say so when all is delivered.
    pub(crate) fn is_kicked_out(&self) -> bool {
        let kicked = self.ledger.members.get(&self.me).is_some_and(|me| me.kicked.is_some());
        kicked && (self.is_arbiter() || !self.is_present(self.ledger.arbiter()))
    }
}
