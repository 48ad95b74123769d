//! The arbiter's letting others in.

use super::event::Event;
use super::{Session, Status};
use crate::mesh::application::Screening;
use crate::mesh::notice::Applicant;
use crate::replication::message::EventMessage;
use crate::replication::welcome::Welcome;
use crate::roster::admission::Admission;
use crate::values::{
    Data, Error, Game, JoinRequest, Limit, PeerId, Profile, Refusal, encode_game, read_back,
};

fn encode_state<M: Data>(state: &M) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    encode_game(&mut bytes, state, Limit::MatchSize)?;
    read_back::<M>(&bytes)?;
    Ok(bytes)
}

impl<G: Game> Session<G> {
    /// Answers the joiners that wait, if this peer is the arbiter.
    #[cold]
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
            Admission::Admit => match encode_state(&self.state) {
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
        // It was checked a moment ago, when the peer was admitted.
        let state = encode_state(&self.state).unwrap_or_default();
        let Self { mesh, objects, events, profiles, .. } = &*self;
        let welcome = Welcome::new(peer, roster, mesh, objects, state, events.unread(), profiles);
        self.post(peer, &EventMessage::Welcome(Box::new(welcome)));
        self.mesh.mark_welcome(peer);
    }
}
