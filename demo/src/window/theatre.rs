//! `replay` in a window: each player's screen beside the others', on one clock.

use std::ops::Range;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use anyhow::Result;
use ggez::input::keyboard::KeyCode;
use glam::{Affine2, Vec2};
use jostle::{Error, MatchTime, Picture, Tick};

use super::art::help::{self, hint};
use super::art::palette::*;
use super::art::{hud, overlay, stage, timeline};
use super::display::{Display, Show};
use super::game::world::World;
use super::sketch::{Align, Sketch};
use crate::brawl::arena::{FLOOR, SIZE};
use crate::brawl::state::Contestant;
use crate::replay::denial::DeniedHit;
use crate::replay::reel::{Mark, Reel};
use crate::units::{DT, TICK_RATE};

/// The height of the clock and the keys, under the timeline.
const FOOTER: f32 = 48.0;
/// In ticks: how far a skip goes, and for how long a denied hit is marked.
const SKIP: i64 = 5 * TICK_RATE;
const MARKED_FOR: i64 = TICK_RATE;
const SPEEDS: Range<f64> = 0.125..8.0;
/// A tick's objects arrive at their places just before the next tick.
const END_OF_TICK: f64 = 0.99;

pub struct Theatre {
    reels: Vec<Reel>,
    denied: Vec<DeniedHit>,
    marks: Vec<Mark>,
    span: Range<MatchTime>,
    time: MatchTime,
    speed: f64,
    is_paused: bool,
    shows_hitboxes: bool,
    painted: Instant,
}

/// How many screens go across and down.
fn grid(screens: usize) -> Vec2 {
    let columns = (screens as f32).sqrt().ceil();
    Vec2::new(columns, (screens as f32 / columns).ceil())
}

impl Theatre {
    pub fn open(screens: usize) -> Result<Display> {
        let size = SIZE * grid(screens) + Vec2::Y * (timeline::HEIGHT + FOOTER);
        Display::open_wide("jostle replay", size)
    }

    pub fn new(reels: Vec<Reel>, denied: Vec<DeniedHit>) -> Self {
        let spans = || reels.iter().map(|reel| reel.screening.replay.span());
        let first = spans().map(|span| *span.start()).min().unwrap_or_default();
        let last = spans().map(|span| *span.end()).max().unwrap_or_default();
        let mut marks = Vec::from_iter(reels.iter().flat_map(|reel| reel.marks.iter().copied()));
        marks.sort_by_key(|mark| mark.tick);
        Self {
            reels,
            denied,
            marks,
            span: first.into()..MatchTime::from(last) + END_OF_TICK,
            time: first.into(),
            speed: 1.0,
            is_paused: false,
            shows_hitboxes: false,
            painted: Instant::now(),
        }
    }

    /// Returns when the window is closed, or when a file can no longer be read.
    pub fn run(self, display: Display) -> Result<()> {
        let (failures, failed) = mpsc::channel();
        display.run(Showing { theatre: self, failures, has_failed: false })?;
        failed.try_recv().map_or(Ok(()), |error| Err(error.into()))
    }

    fn go_to(&mut self, time: MatchTime) {
        let ticks = time.ticks().clamp(self.span.start.ticks(), self.span.end.ticks());
        self.time = MatchTime::from_ticks(ticks);
    }

    fn stop_at(&mut self, tick: Option<Tick>) {
        if let Some(tick) = tick {
            self.is_paused = true;
            self.go_to(MatchTime::from(tick) + END_OF_TICK);
        }
    }

    fn obey(&mut self, key: KeyCode) {
        let now = self.time.tick();
        let mut denials = self.denied.iter().map(|hit| hit.claim.tick);
        let (before, after) = (denials.clone().rfind(|&it| it < now), denials.find(|&it| it > now));
        match key {
            KeyCode::Space | KeyCode::KeyP => self.is_paused ^= true,
            KeyCode::Comma => self.stop_at(Some(now - 1)),
            KeyCode::Period => self.stop_at(Some(now + 1)),
            KeyCode::KeyB => self.stop_at(before),
            KeyCode::KeyN => self.stop_at(after),
            KeyCode::ArrowLeft => self.go_to(self.time - SKIP as f64),
            KeyCode::ArrowRight => self.go_to(self.time + SKIP as f64),
            KeyCode::Home => self.go_to(self.span.start),
            KeyCode::ArrowDown => self.speed = (self.speed / 2.0).max(SPEEDS.start),
            KeyCode::ArrowUp => self.speed = (self.speed * 2.0).min(SPEEDS.end),
            KeyCode::KeyH => self.shows_hitboxes ^= true,
            _ => {}
        }
    }

    fn paint(&mut self, sketch: &mut Sketch) -> Result<(), Error> {
        let elapsed = std::mem::replace(&mut self.painted, Instant::now()).elapsed();
        if !self.is_paused {
            self.go_to(self.time + elapsed.as_secs_f64() * TICK_RATE as f64 * self.speed);
        }
        let grid = grid(self.reels.len());
        for index in 0..self.reels.len() {
            let world = self.reels[index].screening.show(self.time)?;
            let place = Vec2::new(index as f32 % grid.x, (index as f32 / grid.x).floor());
            sketch.framed(SIZE * place, SIZE, |sketch| self.screen(sketch, index, &world));
        }
        let below = Affine2::from_translation(Vec2::Y * SIZE.y * grid.y);
        sketch.within(below, |sketch| self.controls(sketch, SIZE.x * grid.x));
        Ok(())
    }

    fn screen(&self, sketch: &mut Sketch, index: usize, world: &World) {
        let (reel, now) = (&self.reels[index], self.time.tick());
        let replay = &reel.screening.replay;
        if !replay.span().contains(&now) {
            let text = format!("{} has recorded nothing at this time", reel.name());
            return hud::banner(sketch, &text, SIZE.y / 2.0);
        }
        stage::draw(sketch, world);
        if self.shows_hitboxes {
            overlay::combat(sketch, world);
        }
        sketch.next_layer();
        let colour =
            reel.me.map_or(PAPER, |me| reel.cast.costume(Contestant::first_of(me)).colour());
        sketch.text(format!("{}'s screen", reel.name()), [24.0, 18.0], 16.0, Align::Left, colour);
        let scores = world
            .objects
            .iter()
            .filter_map(|object| object.contestant())
            .map(|who| format!("{} {}", world.cast.name(who), replay.match_state().score(who)));
        let at = [SIZE.x / 2.0, FLOOR + 23.0];
        sketch.text(Vec::from_iter(scores).join("   "), at, 13.5, Align::Centre, MUTED);

        let is_marked = |hit: &&DeniedHit| (0..MARKED_FOR).contains(&(now - hit.claim.tick));
        if let Some(hit) = self.denied.iter().filter(|hit| hit.reel == index).rfind(is_marked) {
            timeline::denied_hit(sketch, hit);
        }
    }

    fn controls(&self, sketch: &mut Sketch, width: f32) {
        timeline::draw(sketch, width, &self.span, self.time, &self.marks);
        let (tick, y) = (self.time.tick(), timeline::HEIGHT + 12.0);
        let pace = if self.is_paused { "paused".into() } else { format!("{}×", self.speed) };
        let clock = format!("{:.2} s, tick {tick}, {pace}", tick.number() as f32 * DT);
        sketch.text(clock, [width / 2.0, y], 15.0, Align::Centre, PAPER);
        let keys = [
            hint("Space", "pause"),
            hint(", .", "step"),
            hint("← →", "5 s"),
            hint("↓ ↑", "speed"),
            hint("B N", "denied hit"),
            hint("H", "boxes"),
        ];
        let centred = Affine2::from_translation(Vec2::X * (width - SIZE.x) / 2.0);
        sketch.within(centred, |sketch| help::centred_row(sketch, y + 22.0, &keys));
    }
}

/// The window's loop owns this, so a failure leaves by a channel.
struct Showing {
    theatre: Theatre,
    failures: Sender<Error>,
    has_failed: bool,
}

impl Show for Showing {
    fn paint(&mut self, sketch: &mut Sketch) {
        if let Err(error) = self.theatre.paint(sketch) {
            self.has_failed = self.failures.send(error).is_ok();
        }
    }

    fn key(&mut self, key: KeyCode, down: bool) {
        if down {
            self.theatre.obey(key);
        }
    }

    fn is_over(&self) -> bool {
        self.has_failed
    }
}
