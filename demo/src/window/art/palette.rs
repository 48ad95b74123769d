//! The colours: a dusk in purples, against which the fighters are the only strong hues.

use ggez::graphics::Color;

const fn hex(rgb: u32) -> Color {
    let [_, r, g, b] = rgb.to_be_bytes();
    Color::new(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, 1.0)
}

pub const NIGHT: Color = hex(0x16122b);
pub const SKY: [Color; 4] = [hex(0x1d1a44), hex(0x35296b), hex(0x74408a), hex(0xe08a80)];
pub const FAR_HILLS: Color = hex(0x6b4186);
pub const NEAR_HILLS: Color = hex(0x452f6b);
pub const STONE: Color = hex(0x2a2250);
pub const TURF: Color = hex(0x5fcfa8);
pub const TURF_SHADE: Color = hex(0x35907f);
pub const STEEL: Color = hex(0xb4b8dc);
pub const CAP: Color = hex(0x3f3670);
pub const PAPER: Color = hex(0xfff6e8);
pub const MUTED: Color = hex(0xb9b0dc);
pub const GOLD: Color = hex(0xffd166);
pub const FLAME: Color = hex(0xff8a3d);
pub const ALARM: Color = hex(0xff5470);
pub const GOOD: Color = hex(0x7be495);
pub const BEAM: Color = hex(0x6ff3ff);
pub const BRICK: Color = hex(0xc9704f);
pub const CREEP: Color = hex(0xa6d94a);

/// Even peers are warm and odd ones cool, so that teams are told apart at a glance.
pub const FIGHTERS: [(&str, Color); 8] = [
    ("Ember", hex(0xff7b54)),
    ("Tide", hex(0x4cc3ff)),
    ("Honey", hex(0xffc93c)),
    ("Mint", hex(0x52e0b0)),
    ("Rose", hex(0xff8fc0)),
    ("Iris", hex(0x9d8cff)),
    ("Clay", hex(0xd99a6c)),
    ("Frost", hex(0xcfe6f5)),
];
pub const TEAMS: [Color; 2] = [hex(0xe02f44), hex(0x2457e6)];
