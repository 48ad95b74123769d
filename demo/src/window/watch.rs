//! `slide --watch`: plays each rule's run in turn, with one peer's screen above the other's.

use std::time::Instant;

use ggez::input::keyboard::KeyCode;
use glam::Vec2;
use jostle::Side;

use super::art::character::{Character, Mood};
use super::art::costume::Costume;
use super::art::help::{self, hint};
use super::art::palette::*;
use super::art::scenery;
use super::display::Show;
use super::sketch::{Align, Sketch};
use crate::brawl::arena::SIZE;
use crate::brawl::pose::Pose;
use crate::output::trace::ContactState;
use crate::slide::recording::{Run, Sample};
use crate::slide::scene::{LENGTH, Role};
use crate::units::{DT, Pixels};

const HEADER: f32 = 44.0;
const STRIP: f32 = 206.0;
const GROUND: f32 = 22.0;
/// The camera follows the bodies, so marks on the ground show that they move.
const MARK_SPACING: f32 = 100.0;

pub struct Watch {
    title: String,
    runs: Vec<Run>,
    current: usize,
    began: Instant,
}

impl Watch {
    pub fn new(title: String, runs: Vec<Run>) -> Self {
        Self { title, runs, current: 0, began: Instant::now() }
    }

    fn skip(&mut self, runs: usize) {
        (self.current, self.began) =
            ((self.current + runs) % self.runs.len().max(1), Instant::now());
    }
}

impl Show for Watch {
    fn paint(&mut self, sketch: &mut Sketch) {
        if self.began.elapsed().as_secs_f32() >= LENGTH as f32 * DT {
            self.skip(1);
        }
        let Some(run) = self.runs.get(self.current) else { return };
        let time = self.began.elapsed().as_secs_f32();
        for (role, top) in Role::BOTH.into_iter().zip([HEADER, HEADER + STRIP]) {
            let samples = &run.screens.of(role).samples;
            strip(sketch, role, top, &samples[..samples.len().min((time / DT) as usize + 1)], time);
        }
        let with = if run.anticipation { "with" } else { "without" };
        let heading = format!("rule: {}, {with} anticipation", run.rule);
        sketch.text(heading, [SIZE.x / 2.0, 14.0], 20.0, Align::Centre, GOLD);
        sketch.text(&self.title, [SIZE.x / 2.0, 34.0], 13.0, Align::Centre, MUTED);
        let keys = [hint("← →", "rule"), hint("Space", "again"), hint("Esc", "close")];
        help::centred_row(sketch, SIZE.y - 12.0, &keys);
    }

    fn key(&mut self, key: KeyCode, down: bool) {
        match key {
            KeyCode::ArrowRight if down => self.skip(1),
            KeyCode::ArrowLeft if down => self.skip(self.runs.len().saturating_sub(1)),
            KeyCode::Space if down => self.skip(0),
            _ => {}
        }
    }
}

/// One peer's screen, at the last of `samples`.
fn strip(sketch: &mut Sketch, screen: Role, top: f32, samples: &[Sample], time: f32) {
    let Some((now, earlier)) = samples.split_last() else { return };
    let (before, horizon) = (earlier.last().unwrap_or(now), top + STRIP - GROUND);
    let camera = Vec2::new(SIZE.x / 2.0 - now.centres.of(screen).x, horizon);
    scenery::sky(sketch, top, horizon, time);
    scenery::ground(sketch, horizon, top + STRIP);
    let first = (-camera.x / MARK_SPACING).floor() as i32;
    for mark in
        (first..=first + (SIZE.x / MARK_SPACING) as i32 + 1).map(|n| n as f32 * MARK_SPACING)
    {
        let x = mark + camera.x;
        sketch
            .triangle([[x - 16.0, horizon], [x, horizon - 44.0], [x + 16.0, horizon]], NEAR_HILLS);
        sketch.text(mark.to_string(), [x, horizon + 14.0], 12.5, Align::Centre, MUTED);
    }

    for role in [screen.other(), screen] {
        let velocity = (now.centres.of(role) - before.centres.of(role)) / DT;
        let other_is_left = now.centres.of(role.other()).x < now.centres.of(role).x;
        let faces_left = if velocity.x == 0.0 { other_is_left } else { velocity.x < 0.0 };
        let character = Character {
            costume: Costume::nth(role as u32),
            centre: now.centres.of(role) + camera,
            velocity,
            facing: if faces_left { Side::Left } else { Side::Right },
            pose: Pose::Standing,
            mood: Mood::Keen,
            weapon: None,
            team: None,
        };
        character.draw(sketch, time);
    }

    let pushed = Pixels(samples.iter().map(|sample| sample.push).sum());
    let colour = match now.contact {
        ContactState::None => MUTED,
        ContactState::Solid => GOOD,
        ContactState::Suspended => ALARM,
    };
    let own = Costume::nth(screen as u32).colour();
    sketch.text(format!("the {screen}'s screen"), [12.0, top + 14.0], 16.0, Align::Left, own);
    sketch.text(format!("pushed {pushed}"), [SIZE.x - 12.0, top + 14.0], 16.0, Align::Right, PAPER);
    sketch.text(
        format!("contact: {}", now.contact),
        [SIZE.x - 12.0, top + 32.0],
        16.0,
        Align::Right,
        colour,
    );
}
