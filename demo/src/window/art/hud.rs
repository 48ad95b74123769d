//! The scoreboard, the banners and the keys.

use glam::Vec2;
use jostle::View;

use super::character::portrait;
use super::palette::*;
use crate::brawl::arena::{FLOOR, SIZE};
use crate::window::game::snapshot::{Phase, Score, Snapshot};
use crate::window::sketch::{Align, Sketch, fade, text_width};

const BAR: f32 = 28.0;
const SMALL: f32 = 12.5;

pub fn draw(sketch: &mut Sketch, snapshot: &Snapshot) {
    scoreboard(sketch, &snapshot.scores);
    keys(sketch, snapshot);
    let middle = SIZE.x / 2.0;
    match snapshot.phase {
        Phase::Joining => banner(sketch, "Joining...", SIZE.y / 2.0),
        Phase::WarmUp { ready, peers } | Phase::Fight { ready: ready @ 1.., peers, .. } => {
            banner(
                sketch,
                &format!("Enter starts a round: {ready} of {peers} ready"),
                FLOOR - 128.0,
            );
        }
        Phase::Countdown { left } => shout(sketch, &left.ceil().to_string(), [middle, 205.0]),
        Phase::Fight { since: ..0.8, .. } => shout(sketch, "FIGHT!", [middle, 205.0]),
        Phase::Fight { .. } => {}
    }
    if let Some(killcam) = &snapshot.killcam {
        sketch.gradient([0.0, BAR], [SIZE.x, 120.0], fade(ALARM, 0.25), fade(ALARM, 0.0));
        let by = killcam.by.map_or("the creep", |costume| costume.name());
        banner(sketch, &format!("KILLCAM: knocked out by {by}"), 196.0);
    }
}

pub fn banner(sketch: &mut Sketch, text: &str, y: f32) {
    let centre = [SIZE.x / 2.0, y];
    sketch.slab(centre, [text_width(text, 15.0) + 24.0, 24.0], 12.0, fade(NIGHT, 0.85));
    sketch.text(text, centre, 15.0, Align::Centre, PAPER);
}

fn shout(sketch: &mut Sketch, text: &str, at: [f32; 2]) {
    sketch.text(text, Vec2::from(at) + 3.0, 72.0, Align::Centre, NIGHT);
    sketch.text(text, at, 72.0, Align::Centre, GOLD);
}

fn scoreboard(sketch: &mut Sketch, scores: &[Score]) {
    sketch.gradient([0.0, 0.0], [SIZE.x, BAR], NIGHT, NIGHT);
    let count = scores.len() as f32;
    let width = ((SIZE.x - 8.0) / count).min(140.0);
    for (entry, index) in scores.iter().zip(0_u16..) {
        let centre =
            Vec2::new(SIZE.x / 2.0 + (f32::from(index) - (count - 1.0) / 2.0) * width, BAR / 2.0);
        let (left, right) = (centre.x - width / 2.0, centre.x + width / 2.0);
        sketch.slab(centre, [width - 3.0, 22.0], 8.0, if entry.is_own { CAP } else { STONE });
        portrait(sketch, entry.costume, centre.with_x(left + 13.0));
        if width > 100.0 {
            let you = if entry.is_own && width > 135.0 { " (you)" } else { "" };
            let name = format!("{}{you}", entry.costume.name());
            sketch.text(
                name,
                centre.with_x(left + 26.0),
                14.0,
                Align::Left,
                entry.costume.colour(),
            );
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

/// A centred row of keys, each with what it does and how that stands.
pub fn key_row(sketch: &mut Sketch, y: f32, keys: &[(&str, &str, String)]) {
    let width = |text: &str| text_width(text, SMALL);
    let space = |value: &str| if value.is_empty() { 0.0 } else { width(value) + 5.0 };
    let total: f32 =
        keys.iter().map(|(key, what, value)| width(key) + width(what) + space(value) + 20.0).sum();
    let mut x = (SIZE.x - total + 8.0) / 2.0;
    for (key, what, value) in keys {
        sketch.slab([x + width(key) / 2.0 + 4.0, y], [width(key) + 8.0, 14.0], 3.5, CAP);
        x += sketch.text(*key, [x + 4.0, y], SMALL, Align::Left, PAPER) + 12.0;
        x += sketch.text(*what, [x, y], SMALL, Align::Left, MUTED);
        if !value.is_empty() {
            sketch.text(value, [x + 5.0, y], SMALL, Align::Left, GOLD);
        }
        x += space(value) + 8.0;
    }
}

fn keys(sketch: &mut Sketch, snapshot: &Snapshot) {
    let plain = |key, what| (key, what, String::new());
    let on_off = |on| if on { "on" } else { "off" }.to_string();
    let Snapshot { settings, rule, view, weapons, .. } = snapshot;
    let [run, jump, crouch, dash, attack, weapon] = match weapons.len() {
        ..2 => ["A D", "W", "S", "Shift", "F", "G 1-5"],
        _ => ["AD|←→", "W|↑", "S|↓", "Shift|J", "F|K", "G|L"],
    };
    let weapons: Vec<_> =
        weapons.iter().map(|weapon| format!("{weapon:?}").to_lowercase()).collect();
    let moves = [
        plain(run, "run"),
        plain(jump, "jump"),
        plain(crouch, "duck"),
        plain(dash, "dash"),
        plain(attack, "attack"),
        (weapon, "weapon", weapons.join("|")),
    ];
    key_row(sketch, FLOOR + 16.0, &moves);
    let lag = [
        ("- =", "lag", settings.conditions.rtt.to_string()),
        ("0", "jitter", settings.conditions.jitter.to_string()),
        ("9", "loss", settings.conditions.loss.to_string()),
        ("B", "bot plays other window", on_off(settings.bots_when_unfocused)),
        plain("Enter", "ready"),
    ];
    key_row(sketch, FLOOR + 33.0, &lag);
    let view = if *view == View::Predicted { "predicted" } else { "interpolated" };
    let netcode = [
        ("6", "rule", rule.to_string()),
        ("7", "rewind", on_off(snapshot.lag_compensation)),
        ("8", "view", view.into()),
        plain("Tab", "network"),
        plain("H", "hitboxes"),
    ];
    key_row(sketch, FLOOR + 50.0, &netcode);
}
