//! The joiners that wait for the arbiter's answer.

use super::Mesh;
use super::application::{Candidacy, Screening};
use super::connection::{Connection, Relation};
use super::notice::{Applicant, Notice};
use super::section::Farewell;
use crate::values::{Refusal, Token};

impl Mesh {
    pub(crate) fn has_applicants(&self) -> bool {
        self.connections.iter().any(|connection| connection.relation == Relation::Applicant)
    }

    pub(crate) fn applicants(&self) -> impl Iterator<Item = Applicant> {
        self.connections.iter().filter(|c| c.relation == Relation::Applicant).filter_map(
            |applicant| {
                let Candidacy::Verified(profile, screening) = &applicant.candidacy else {
                    return None;
                };
                let same_address =
                    self.connections.members().find(|(_, c)| c.address == applicant.address);
                Some(Applicant {
                    address: applicant.address.clone(),
                    token: applicant.token,
                    profile: profile.clone(),
                    screening: *screening,
                    replaces: same_address.map(|(peer, _)| peer),
                    all_present: self
                        .connections
                        .members()
                        .all(|(_, c)| c.last_acked > applicant.opened),
                })
            },
        )
    }

    fn applicant(&mut self, token: Token) -> Option<&mut Connection> {
        self.connections.iter_mut().find(|c| c.relation == Relation::Applicant && c.token == token)
    }

    pub(crate) fn screen(&mut self, token: Token, reached: Screening) {
        if let Some(Connection { candidacy: Candidacy::Verified(_, screening), .. }) =
            self.applicant(token)
        {
            *screening = reached;
        }
    }

    /// Refuses a joiner, if it still waits. `reason` is the game's, for [`Refusal::Declined`].
    pub(crate) fn turn_away(&mut self, token: Token, refusal: Refusal, reason: Option<&str>) {
        let now = self.now;
        let Some(connection) = self.applicant(token) else { return };
        connection.part(Farewell::Refused(refusal), now);
        connection.candidacy =
            reason.map_or(Candidacy::None, |text| Candidacy::Declined(text.into()));
        let address = connection.address.clone();
        self.notices.push_back(Notice::TurnedAway(address, refusal, None));
    }
}
