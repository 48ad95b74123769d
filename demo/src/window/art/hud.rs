//! The scoreboard and the banners.

use glam::Vec2;

use super::character::portrait;
use super::palette::*;
use crate::brawl::arena::{FLOOR, SIZE};
use crate::brawl::match_state::WINNING_SCORE;
use crate::window::game::snapshot::{Phase, Snapshot};
use crate::window::sketch::{Align, Sketch, fade, text_width};

const BAR: f32 = 28.0;
const SMALL: f32 = 12.5;

pub fn draw(sketch: &mut Sketch, snapshot: &Snapshot) {
    scoreboard(sketch, snapshot);
    let call_for_round = |sketch: &mut Sketch, ready, peers| {
        let text = format!("Enter starts a round to {WINNING_SCORE}: {ready} of {peers} ready");
        banner(sketch, &text, FLOOR - 128.0);
    };
    match snapshot.phase {
        Phase::Joining { progress } => {
            let text =
                progress.map_or("Joining...".into(), |it| format!("Joining: {:.0}%", it * 100.0));
            banner(sketch, &text, SIZE.y / 2.0);
        }
        Phase::Reconnecting => banner(sketch, "Reconnecting...", SIZE.y / 2.0),
        _ if snapshot.is_paused => {
            shout(sketch, "PAUSED");
            banner(sketch, "P plays on", FLOOR - 128.0);
            return;
        }
        Phase::Countdown { left } => shout(sketch, &left.ceil().to_string()),
        Phase::Fight { since: ..0.8, .. } => shout(sketch, "FIGHT!"),
        Phase::Fight { ready: 0, .. } if snapshot.winner.is_none() => {}
        Phase::WarmUp { ready, peers } | Phase::Fight { ready, peers, .. } => {
            call_for_round(sketch, ready, peers)
        }
    }
    if let Some(winner) = snapshot.winner {
        return shout(sketch, &format!("{} wins!", snapshot.name(winner)));
    }
    if let Some(killcam) = &snapshot.killcam {
        sketch.gradient([0.0, BAR], [SIZE.x, 120.0], fade(ALARM, 0.25), fade(ALARM, 0.0));
        let by = killcam.by.map_or("the creep".into(), |who| snapshot.name(who));
        banner(sketch, &format!("KILLCAM: knocked out by {by}"), 196.0);
    }
}

pub fn banner(sketch: &mut Sketch, text: &str, y: f32) {
    let centre = [SIZE.x / 2.0, y];
    sketch.slab(centre, [text_width(text, 15.0) + 24.0, 24.0], 12.0, fade(NIGHT, 0.85));
    sketch.text(text, centre, 15.0, Align::Centre, PAPER);
}

fn shout(sketch: &mut Sketch, text: &str) {
    let (at, size) = (Vec2::new(SIZE.x / 2.0, 205.0), (560.0 / text_width(text, 1.0)).min(72.0));
    sketch.text(text, at + 3.0, size, Align::Centre, NIGHT);
    sketch.text(text, at, size, Align::Centre, GOLD);
}

fn scoreboard(sketch: &mut Sketch, snapshot: &Snapshot) {
    let scores = &snapshot.scores;
    sketch.gradient([0.0, 0.0], [SIZE.x, BAR], NIGHT, NIGHT);
    let count = scores.len() as f32;
    let width = ((SIZE.x - 8.0) / count).min(140.0);
    for (entry, index) in scores.iter().zip(0_u16..) {
        let centre =
            Vec2::new(SIZE.x / 2.0 + (f32::from(index) - (count - 1.0) / 2.0) * width, BAR / 2.0);
        let (left, right) = (centre.x - width / 2.0, centre.x + width / 2.0);
        sketch.slab(centre, [width - 3.0, 22.0], 8.0, if entry.is_own { CAP } else { STONE });
        let costume = snapshot.world.cast.costume(entry.contestant);
        portrait(sketch, costume, centre.with_x(left + 13.0));
        if width > 100.0 {
            let room = ((width - 50.0) / text_width("M", 14.0)) as usize;
            let name = snapshot.name(entry.contestant);
            let you = if entry.is_own && name.chars().count() + 6 <= room { " (you)" } else { "" };
            let name = format!("{name:.room$}{you}");
            sketch.text(name, centre.with_x(left + 26.0), 14.0, Align::Left, costume.colour());
        }
        let size = if width > 55.0 { 18.0 } else { SMALL };
        sketch.text(
            entry.score.to_string(),
            centre.with_x(right - size / 2.5),
            size,
            Align::Right,
            PAPER,
        );
    }
}
