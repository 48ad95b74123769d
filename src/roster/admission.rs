//! The arbiter's rules for who may join. They read the ledger, and change nothing.

use super::ledger::Ledger;
use crate::clock::Tick;
use crate::mesh::application::Screening;
use crate::mesh::notice::Applicant;
use crate::values::{Departure, Limit, PeerId, Refusal};

/// What to do with a joiner.
pub(crate) enum Admission {
    Wait,
    /// This peer has been passed over, so the joiner must call its successor.
    SendOn,
    AskGame,
    Refuse(Refusal),
    Admit,
}

pub(super) enum Ruling {
    Answer(Admission),
    /// These members must go first. The joiner waits until they have.
    MakeRoom(Vec<PeerId>, Departure),
}

/// Whether the survivors are agreeing on a departure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaving {
    Nobody,
    /// It takes a round trip.
    Soon,
    /// It waits for a member that is silent, which may take the whole timeout.
    HeldUp,
}

/// The match as a joiner finds it.
pub(super) struct Door<'a> {
    pub(super) ledger: &'a Ledger,
    pub(super) me: PeerId,
    pub(super) tick: Tick,
    pub(super) leaving: Leaving,
    /// Whether the game wants to be asked about each joiner.
    pub(super) screens_joiners: bool,
}

impl Door<'_> {
    pub(super) fn judge(&self, applicant: &Applicant) -> Ruling {
        let Ledger { members, seats, .. } = self.ledger;
        let player = applicant.profile.player;
        let same_player = members.iter().find(|(_, member)| member.profile.player == player);
        let same_player = same_player.map(|(&peer, _)| peer);

        // A player that the match knows is not shut out for sharing a machine with a banned one.
        let is_known = same_player.is_some() || seats.knows(player);
        if seats.bans_player(player) || (!is_known && seats.bans_host(&applicant.address)) {
            return Ruling::Answer(Admission::Refuse(Refusal::Banned));
        }
        if same_player == Some(self.me) {
            return Ruling::Answer(Admission::Refuse(Refusal::PlayerKey));
        }
        let old_selves = Vec::from_iter(same_player.into_iter().chain(applicant.replaces));
        if !old_selves.is_empty() {
            return Ruling::MakeRoom(old_selves, Departure::Restarted);
        }
        self.judge_newcomer(applicant)
    }

    /// Judges a joiner that is not banned, and is not in the match already.
    fn judge_newcomer(&self, applicant: &Applicant) -> Ruling {
        let is_expected = self.ledger.seats.expects(applicant.profile.player, self.tick);
        if !self.ledger.open && !is_expected {
            return Ruling::Answer(Admission::Refuse(Refusal::Closed));
        }

        let is_crowded = self.ledger.members.len() >= Limit::Peers.max();
        let displaced = if is_crowded { self.spectator_to_displace(applicant) } else { None };
        let is_full = !self.has_seat_for(applicant) || (is_crowded && displaced.is_none());
        let waits_for_departure = match self.leaving {
            Leaving::Nobody => false,
            Leaving::Soon => true,
            Leaving::HeldUp => is_full || is_crowded,
        };
        let needs_screening = self.screens_joiners && !is_expected;

        let admission = if waits_for_departure {
            Admission::Wait
        } else if is_full && !applicant.all_present {
            // It may be a member that has restarted, whose old self is about to time out.
            Admission::Wait
        } else if is_full && !is_crowded && self.ledger.players().count() < self.ledger.max_peers {
            Admission::Refuse(Refusal::SeatsHeld)
        } else if is_full {
            Admission::Refuse(Refusal::Full)
        } else if needs_screening && applicant.screening == Screening::Unasked {
            Admission::AskGame
        } else if needs_screening && applicant.screening == Screening::Asked {
            Admission::Wait
        } else if let Some(spectator) = displaced {
            return Ruling::MakeRoom(vec![spectator], Departure::Displaced);
        } else {
            Admission::Admit
        };
        Ruling::Answer(admission)
    }

    /// Whether the joiner needs no seat, has one held for it, or finds one free.
    fn has_seat_for(&self, applicant: &Applicant) -> bool {
        let held = || self.ledger.seats.held(self.tick);
        applicant.profile.spectator
            || held().any(|(_, holder)| holder == applicant.profile.player)
            || self.ledger.players().count() + held().count() < self.ledger.max_peers
    }

    /// The newest spectator gives way to a player, but not to another spectator.
    fn spectator_to_displace(&self, applicant: &Applicant) -> Option<PeerId> {
        if applicant.profile.spectator {
            return None;
        }
        let spectators = self.ledger.members.iter().filter(|(_, member)| member.profile.spectator);
        spectators.map(|(&peer, _)| peer).filter(|&peer| peer != self.me).max()
    }
}
