//! What a run of a scene comes to.

use jostle::Suspension;
use serde::Serialize;

use super::picture::Picture;
use super::recording::Run;
use super::scene::{Both, Role};
use crate::output::{self, or_dash};
use crate::units::{BODY, Pixels, TICK_RATE};

/// A body is at rest if it stays within this many pixels through the scene's last second.
const REST: f32 = 0.5;

#[derive(Clone, Debug, Serialize)]
pub struct BodyOutcome {
    /// The net push, to the right.
    pub pushed: Pixels,
    /// Why its owner suspended contacts, each cause once.
    pub suspended: Vec<&'static str>,
    /// What its owner saw.
    #[serde(flatten)]
    pub picture: Picture,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub rule: String,
    #[serde(flatten)]
    pub bodies: Both<BodyOutcome>,
    pub passed_through: bool,
    pub at_rest: bool,
}

pub fn cause_name(cause: Suspension) -> &'static str {
    match cause {
        Suspension::Clash => "clash",
        Suspension::PushLimit => "push-limit",
        Suspension::ByOther => "by-other",
        _ => "other",
    }
}

impl BodyOutcome {
    fn of(run: &Run, role: Role) -> Self {
        let recording = run.screens.of(role);
        let mut suspended: Vec<_> = recording.suspensions.iter().copied().map(cause_name).collect();
        suspended.sort_unstable();
        suspended.dedup();
        Self {
            pushed: Pixels(recording.samples.iter().map(|sample| sample.push).sum()),
            suspended,
            picture: Picture::of(run, role),
        }
    }
}

impl Outcome {
    pub fn of(run: &Run) -> Self {
        // Where a body really is, is where its owner has it. The newest comes first.
        let path =
            |role| run.screens.of(role).samples.iter().rev().map(move |s| *s.centres.of(role));
        let end = Both::from_fn(|role| path(role).next().unwrap_or_default());
        let rests = |role| {
            path(role).take(TICK_RATE as usize).all(|centre| centre.distance(*end.of(role)) <= REST)
        };
        Self {
            rule: run.rule.to_string(),
            bodies: Both::from_fn(|role| BodyOutcome::of(run, role)),
            passed_through: end.chaser.x - end.leader.x >= BODY.x,
            at_rest: Role::BOTH.into_iter().all(rests),
        }
    }

    pub fn furthest_push(&self) -> Pixels {
        Pixels(self.bodies.chaser.pushed.0.abs().max(self.bodies.leader.pushed.0.abs()))
    }

    pub fn pictures(&self) -> [Picture; 2] {
        Role::BOTH.map(|role| self.bodies.of(role).picture)
    }

    pub fn deepest_overlap(&self) -> Pixels {
        Pixels(self.pictures().map(|it| it.deepest_overlap.0).into_iter().fold(0.0, f32::max))
    }

    pub fn was_suspended(&self) -> bool {
        Role::BOTH.iter().any(|&role| !self.bodies.of(role).suspended.is_empty())
    }
}

pub fn table(outcomes: &[Outcome]) -> comfy_table::Table {
    let yes_no = |yes| if yes { "yes" } else { "no" }.to_string();
    let causes = |body: &BodyOutcome| match body.suspended.as_slice() {
        [] => yes_no(false),
        causes => causes.join(", "),
    };
    let header = [
        "rule",
        "chaser pushed",
        "leader pushed",
        "chaser suspended",
        "leader suspended",
        "passed through",
        "at rest",
    ];
    let row = |outcome: &Outcome| {
        let Both { chaser, leader } = &outcome.bodies;
        [
            outcome.rule.clone(),
            chaser.pushed.to_string(),
            leader.pushed.to_string(),
            causes(chaser),
            causes(leader),
            yes_no(outcome.passed_through),
            yes_no(outcome.at_rest),
        ]
    };
    output::table(header, outcomes.iter().map(row))
}

/// A row for each screen under each rule.
pub fn picture_table(outcomes: &[Outcome]) -> comfy_table::Table {
    let header = ["rule", "screen", "deepest overlap", "stopped at", "other's speed", "reaction"];
    let row = |outcome: &Outcome, screen: Role| {
        let picture = outcome.bodies.of(screen).picture;
        [
            outcome.rule.clone(),
            format!("{screen}'s"),
            picture.deepest_overlap.to_string(),
            or_dash(picture.stopped_gap),
            or_dash(picture.speed_ratio().map(times)),
            or_dash(picture.reaction_ticks.map(ticks)),
        ]
    };
    output::table(header, outcomes.iter().flat_map(|it| Role::BOTH.map(|screen| row(it, screen))))
}

pub fn ticks(count: usize) -> String {
    format!("{count} tick{}", if count == 1 { "" } else { "s" })
}

pub fn times(ratio: f32) -> String {
    format!("{ratio:.2}×")
}
