//! Carries out the arbiter's answers to the joiners that wait.

use super::parts::Parts;
use crate::event::Event;
use crate::game::Game;
use crate::identity::{JoinRequest, Profile};
use crate::mesh::application::Screening;
use crate::mesh::notice::Applicant;
use crate::roster::admission::Admission;

pub(super) fn answer_applicants<G: Game>(parts: &mut Parts<G>) {
    let applicants: Vec<_> = parts.mesh.applicants().collect();
    for applicant in applicants {
        parts.route(|parts| answer(parts, applicant));
    }
}

fn answer<G: Game>(parts: &mut Parts<G>, applicant: Applicant) {
    let Some(roster) = &mut parts.roster else { return };
    match roster.judge_applicant(&applicant, &parts.mesh) {
        Admission::Wait => {}
        Admission::SendOn => parts.mesh.send_applicants_on(),
        Admission::AskGame => {
            let Applicant { token, address, profile, .. } = applicant;
            let Profile { data, player, spectator, .. } = profile;
            parts.mesh.screen(token, Screening::Asked);
            parts.events.push(Event::JoinRequested {
                request: JoinRequest(token),
                data: data.into_vec(),
                player,
                spectator,
                address,
            });
        }
        Admission::Refuse(refusal) => parts.mesh.turn_away(applicant.token, refusal, None),
        Admission::Admit => match parts.state.check_fits_welcome() {
            Ok(()) => roster.admit(applicant),
            Err(refusal) => parts.mesh.turn_away(applicant.token, refusal, None),
        },
    }
}
