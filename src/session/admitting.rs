//! The arbiter's letting others in.

use super::event::Event;
use super::{Session, Status};
use crate::codec::encode_game;
use crate::game::Game;
use crate::identity::{JoinRequest, Profile};
use crate::mesh::application::Screening;
use crate::mesh::notice::Applicant;
use crate::replication::message::EventMessage;
use crate::replication::state::MatchState;
use crate::replication::welcome::Welcome;
use crate::roster::admission::Admission;
use crate::values::{Error, Limit, PeerId, Refusal};

impl<G: Game> Session<G> {
    /// Answers the joiners that wait, if this peer is the arbiter.
    pub(super) fn admit(&mut self) {
        let applicants: Vec<_> = self.mesh.applicants().collect();
        for applicant in applicants {
            self.route(|session| session.answer(applicant));
        }
    }

    fn answer(&mut self, applicant: Applicant) {
        let Some(roster) = self.roster.as_mut().filter(|_| self.status == Status::Joined) else {
            return;
        };
        match roster.judge_applicant(&applicant, &self.mesh) {
            Admission::Wait => {}
            Admission::AskGame => {
                let Applicant {
                    token,
                    address,
                    profile: Profile { data, player, spectator, .. },
                    ..
                } = applicant;
                self.mesh.screen(token, Screening::Asked);
                self.events.push(Event::JoinRequested {
                    request: JoinRequest(token),
                    data: data.into_vec(),
                    player,
                    spectator,
                    address,
                });
            }
            Admission::Refuse(refusal) => self.mesh.turn_away(applicant.token, refusal, None),
            Admission::Admit => match MatchState::<G>::encode(self.state.get()) {
                Ok(_) => roster.admit(applicant),
                Err(Error::Limit(limit)) => {
                    self.mesh.turn_away(applicant.token, Refusal::OverLimit(limit), None)
                }
                Err(_) => self.mesh.turn_away(applicant.token, Refusal::MatchState, None),
            },
        }
    }

    pub(super) fn welcome(&mut self, peer: PeerId) {
        let Some(roster) = &self.roster else { return };
        // The state was checked when the peer was admitted. The fact of its joining may since have
        // taken it a little past the limit, for which a welcome has room.
        let mut state = Vec::new();
        let _ = encode_game(&mut state, self.state.get(), Limit::MatchSize);
        let welcome = Welcome::new(peer, roster, &self.mesh, &self.objects, state, &self.profiles);
        self.post(peer, &EventMessage::Welcome(Box::new(welcome)));
        self.mesh.mark_welcome(peer);
    }
}
