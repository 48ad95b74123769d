//! What every part of the mesh works on: the socket, the connections and the notices.

use std::collections::VecDeque;
use std::time::Duration;

use super::application::{Candidacy, Screening};
use super::connection::Relation;
use super::connections::Connections;
use super::notice::{Applicant, Notice};
use super::section::Farewell;
use super::socket::CountedTransport;
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::values::{PeerId, Refusal, Token};

/// Where this peer stands in the match, once it is in one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Membership {
    pub(super) me: PeerId,
    pub(super) arbiter: PeerId,
}

impl Membership {
    pub(super) fn is_arbiter(self) -> bool {
        self.me == self.arbiter
    }
}

pub(super) struct Links {
    pub(super) socket: CountedTransport,
    pub(super) connections: Connections,
    pub(super) membership: Option<Membership>,
    pub(super) notices: VecDeque<Notice>,
    /// When the current round of reading began.
    pub(super) now: Duration,
}

impl Links {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            socket: CountedTransport::new(transport),
            connections: Connections::default(),
            membership: None,
            notices: VecDeque::new(),
            now: Duration::ZERO,
        }
    }

    /// The address to use here for one that the member `teller` has passed on.
    pub(super) fn import(&self, address: &Address, teller: PeerId) -> Address {
        match self.connections.member(teller) {
            Some(connection) => address.imported(&connection.address),
            None => address.clone(),
        }
    }

    /// The joiners that have proved who they are, and wait for the arbiter's answer.
    pub(super) fn applicants(&self) -> impl Iterator<Item = Applicant> {
        let members = || self.connections.members();
        self.connections.iter().filter_map(move |applicant| {
            let Candidacy::Verified(profile, screening) = &applicant.candidacy else { return None };
            if applicant.relation != Relation::Applicant {
                return None;
            }
            let same_address = members().find(|(_, member)| member.address == applicant.address);
            Some(Applicant {
                address: applicant.address.clone(),
                token: applicant.token,
                profile: profile.clone(),
                screening: *screening,
                replaces: same_address.map(|(peer, _)| peer),
                all_present: members().all(|(_, member)| member.last_acked > applicant.opened),
            })
        })
    }

    /// Notes how far the game has got with screening a joiner.
    pub(super) fn screen(&mut self, token: Token, reached: Screening) {
        if let Some(applicant) = self.connections.applicant_mut(token)
            && let Candidacy::Verified(_, screening) = &mut applicant.candidacy
        {
            *screening = reached;
        }
    }

    /// Refuses a joiner, if it still waits. `reason` is the game's, for [`Refusal::Declined`].
    pub(super) fn turn_away(&mut self, token: Token, refusal: Refusal, reason: Option<&str>) {
        let Some(applicant) = self.connections.applicant_mut(token) else { return };
        applicant.part(Farewell::Refused(refusal), self.now);
        if let Some(reason) = reason {
            applicant.candidacy = Candidacy::Declined(reason.into());
        }
        self.notices.push_back(Notice::TurnedAway(applicant.address.clone(), refusal, None));
    }
}
