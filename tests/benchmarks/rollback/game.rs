//! The game that both libraries carry: characters that run, jump and shoot across one screen.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::common::TICKS_PER_SECOND;

pub const ARENA: [f32; 2] = [1280.0, 720.0];
pub const SIZE: [f32; 2] = [32.0, 48.0];
const GROUND: f32 = ARENA[1] - SIZE[1] / 2.0;
const DT: f32 = 1.0 / TICKS_PER_SECOND as f32;

/// One byte, which is the least that GGRS can be asked to carry: four buttons and eight aims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input(u8);

impl Input {
    const LEFT: u8 = 1;
    const RIGHT: u8 = 2;
    const JUMP: u8 = 4;
    const FIRE: u8 = 8;

    fn holds(self, button: u8) -> bool {
        self.0 & button != 0
    }

    /// The direction of the shot, if there is one.
    pub fn shot(self) -> Option<[f32; 2]> {
        let aim = || {
            let angle = f32::from(self.0 >> 4) * std::f32::consts::FRAC_PI_4;
            [angle.cos(), angle.sin()]
        };
        self.holds(Self::FIRE).then(aim)
    }
}

/// A player who never stops running, changes its mind three times a second and shoots twice.
pub struct Pad {
    random: ChaCha8Rng,
    moving: bool,
    ticks: u32,
    held: u8,
}

impl Pad {
    pub fn new(player: usize, moving: bool) -> Self {
        let random = ChaCha8Rng::seed_from_u64(player as u64);
        Self { random, moving, ticks: 7 * player as u32, held: Input::RIGHT }
    }

    pub fn read(&mut self) -> Input {
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_PER_SECOND / 3) {
            let dice = self.random.next_u32() as u8;
            let run = if dice & 1 == 0 { Input::LEFT } else { Input::RIGHT };
            self.held = run | dice & (Input::JUMP | 0x70);
        }
        let fire = if self.ticks.is_multiple_of(TICKS_PER_SECOND / 2) { Input::FIRE } else { 0 };
        Input(if self.moving { self.held | fire } else { 0 })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Character {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
}

impl Character {
    pub fn new(player: usize, players: usize) -> Self {
        let x = ARENA[0] * (player + 1) as f32 / (players + 1) as f32;
        Self { position: [x, GROUND], velocity: [0.0; 2] }
    }

    /// The step that the character wants to take.
    pub fn steer(&mut self, input: Input) -> [f32; 2] {
        let stick = f32::from(input.holds(Input::RIGHT)) - f32::from(input.holds(Input::LEFT));
        self.velocity[0] = 300.0 * stick;
        if self.position[1] < GROUND {
            self.velocity[1] += 1800.0 * DT;
        } else {
            self.velocity[1] = if input.holds(Input::JUMP) { -650.0 } else { 0.0 };
        }
        self.velocity.map(|speed| speed * DT)
    }

    pub fn take(&mut self, [dx, dy]: [f32; 2]) {
        let [x, y] = self.position;
        let margin = SIZE[0] / 2.0;
        self.position = [(x + dx).clamp(margin, ARENA[0] - margin), (y + dy).min(GROUND)];
    }
}
