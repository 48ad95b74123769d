//! The row of keys under the arena, and the panel with all of them.

use glam::Vec2;
use jostle::View;

use super::palette::*;
use crate::brawl::arena::{FLOOR, SIZE};
use crate::window::game::snapshot::Snapshot;
use crate::window::sketch::{Align, Sketch, fade, text_width};

const TEXT: f32 = 13.5;
/// The room around a key's name on its cap, between the parts of a hint, and between hints.
const PADDING: f32 = 4.0;
const SPACE: f32 = 5.0;
const BETWEEN: f32 = 12.0;
const PANEL: Vec2 = Vec2::new(592.0, 364.0);
const LINE: f32 = 20.0;

/// A key, what it does, and how that stands.
pub struct Hint {
    key: &'static str,
    action: &'static str,
    value: String,
}

pub fn hint(key: &'static str, action: &'static str) -> Hint {
    Hint { key, action, value: String::new() }
}

impl Hint {
    fn now(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    fn cap_width(&self) -> f32 {
        text_width(self.key, TEXT) + 2.0 * PADDING
    }

    fn width(&self) -> f32 {
        let words = [self.action, &self.value].into_iter().filter(|text| !text.is_empty());
        self.cap_width() + words.map(|text| SPACE + text_width(text, TEXT)).sum::<f32>()
    }

    /// `at` is the middle of its left edge.
    fn draw(&self, sketch: &mut Sketch, at: Vec2) {
        let middle = at + Vec2::X * self.cap_width() / 2.0;
        sketch.slab(middle, [self.cap_width(), 16.0], 3.5, CAP);
        sketch.text(self.key, middle, TEXT, Align::Centre, PAPER);
        let x = at.x + self.cap_width() + SPACE;
        let x = x + sketch.text(self.action, at.with_x(x), TEXT, Align::Left, MUTED) + SPACE;
        sketch.text(&self.value, at.with_x(x), TEXT, Align::Left, GOLD);
    }
}

pub fn centred_row(sketch: &mut Sketch, y: f32, hints: &[Hint]) {
    let width: f32 = hints.iter().map(|hint| hint.width() + BETWEEN).sum();
    let mut x = (SIZE.x - width + BETWEEN) / 2.0;
    for hint in hints {
        hint.draw(sketch, Vec2::new(x, y));
        x += hint.width() + BETWEEN;
    }
}

fn on_off(on: bool) -> &'static str {
    if on { "on" } else { "off" }
}

/// The keys that a newcomer needs first, and under them what the match suffers.
pub fn footer(sketch: &mut Sketch, snapshot: &Snapshot) {
    let [run, jump, attack, weapon] = match snapshot.weapons.len() {
        ..2 => ["A D", "W", "F", "G"],
        _ => ["AD|←→", "W|↑", "F|K", "G|L"],
    };
    let held: Vec<_> = snapshot.weapons.iter().map(|it| format!("{it:?}").to_lowercase()).collect();
    let hints = [
        hint(run, "run"),
        hint(jump, "jump"),
        hint(attack, "attack"),
        hint(weapon, "weapon").now(held.join("|")),
        hint("F1", "all keys"),
    ];
    let watching = [hint("Tab", "network"), hint("H", "hitboxes"), hint("F1", "all keys")];
    centred_row(sketch, FLOOR + 23.0, if held.is_empty() { &watching } else { &hints });
    let status =
        format!("{} line, {}, rule {}", snapshot.line, snapshot.settings.conditions, snapshot.rule);
    sketch.text(status, [BETWEEN, FLOOR + 46.0], 12.5, Align::Left, fade(MUTED, 0.8));
    if let Some(code) = &snapshot.room_code {
        let at = [SIZE.x - BETWEEN, FLOOR + 46.0];
        sketch.text(format!("room {code}"), at, TEXT, Align::Right, GOLD);
    }
}

pub fn panel(sketch: &mut Sketch, snapshot: &Snapshot) {
    let Snapshot { settings, rule, view, .. } = snapshot;
    let fighter = [
        hint("A D | ← →", "run"),
        hint("W Space | ↑", "jump"),
        hint("S | ↓", "duck; with jump, drop"),
        hint("Shift | J", "dodge, with a dash"),
        hint("F | K", "attack"),
        hint("E | I", "grab and throw"),
        hint("Q | O", "parry"),
        hint("G | L", "next weapon"),
        hint("1-5", "pick a weapon"),
    ];
    let game = [
        hint("Enter", "ready for a round"),
        hint("P", "pause"),
        hint("B", "bots in other windows").now(on_off(settings.bots_when_unfocused)),
        hint("Esc", "close"),
    ];
    let lag = [
        hint("- =", "round trip").now(settings.conditions.rtt),
        hint("0", "jitter").now(settings.conditions.jitter),
        hint("9", "loss").now(settings.conditions.loss),
        hint("N", "this window's line").now(snapshot.line),
    ];
    let view = if *view == View::Predicted { "predicted" } else { "interpolated" };
    let netcode = [
        hint("6", "collision rule").now(rule),
        hint("7", "lag compensation").now(on_off(snapshot.lag_compensation)),
        hint("8", "view").now(view),
        hint("C", "anticipation").now(on_off(snapshot.anticipation)),
        hint("R", "reactions").now(if snapshot.predict_reactions {
            "predicted"
        } else {
            "confirmed"
        }),
        hint("Tab", "network overlay"),
        hint("H", "combat overlay"),
    ];
    let columns: [[(&str, &[Hint]); 2]; 2] =
        [[("Fighter", &fighter), ("Match", &game)], [("Fake lag", &lag), ("Netcode", &netcode)]];

    let centre = Vec2::new(SIZE.x / 2.0, FLOOR / 2.0 + 14.0);
    sketch.slab(centre, PANEL, 12.0, NIGHT);
    for (sections, left) in columns.into_iter().zip([centre.x - PANEL.x / 2.0, centre.x]) {
        let mut at = Vec2::new(left + LINE, centre.y - PANEL.y / 2.0 + LINE);
        for (title, hints) in sections {
            sketch.text(title, at, 16.0, Align::Left, PAPER);
            for hint in hints {
                at.y += LINE;
                hint.draw(sketch, at);
            }
            at.y += 1.6 * LINE;
        }
    }
}
