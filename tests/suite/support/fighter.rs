//! The test game's movement. The ground is at y = 0, and y points down.

use jostle::{Error, Motion, ObjectId, PoseId, Rect, Side, Tick};

use super::{Dice, Net};

pub const SIZE: [f32; 2] = [32.0, 48.0];
/// The height of the centre of a body that stands on the ground.
pub const STANDING: f32 = -24.0;
const GRAVITY: f32 = 1800.0;
const JUMP: f32 = 640.0;
const DT: f32 = 1.0 / 60.0;

#[derive(Clone, Debug)]
pub struct Fighter {
    pub id: ObjectId,
    pub at: [f32; 2],
    pub size: [f32; 2],
    /// The speed at which the player wants to go right.
    pub run: f32,
    pub facing: Side,
    pub pose: Option<PoseId>,
    pub state: Vec<u8>,
    /// The net distance that contacts have pushed it.
    pub pushed: f32,
    /// The body that it stands on.
    pub on: Option<ObjectId>,
    /// Its speed downwards.
    pub fall: f32,
    /// What it rides in place of the ground, also while it jumps.
    pub platform: Option<ObjectId>,
    /// Where its last step found that platform, and left the fighter from there.
    pub origin: [f32; 2],
    offset: [f32; 2],
}

impl Fighter {
    pub fn new(id: ObjectId, at: [f32; 2], size: [f32; 2]) -> Self {
        let (facing, state) = (Side::Right, Vec::new());
        Self {
            id,
            at,
            size,
            run: 0.0,
            facing,
            pose: None,
            state,
            pushed: 0.0,
            on: None,
            fall: 0.0,
            platform: None,
            origin: [0.0; 2],
            offset: at,
        }
    }

    fn in_world(&self, offset: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.origin[axis] + offset[axis])
    }

    /// Where it is on its platform.
    pub fn offset(&self) -> [f32; 2] {
        if self.at == self.in_world(self.offset) {
            return self.offset;
        }
        [0, 1].map(|axis| self.at[axis] - self.origin[axis])
    }

    pub fn place(&mut self, offset: [f32; 2]) {
        self.offset = offset;
        self.at = self.in_world(offset);
    }

    fn floor(&self) -> f32 {
        -self.size[1] / 2.0
    }

    pub fn jump(&mut self) {
        if self.offset()[1] == self.floor() || self.on.is_some() {
            self.fall = -JUMP;
        }
    }

    /// Rethinks every 250 ms: turns about once a second, and jumps about as often.
    pub fn roam(&mut self, tick: Tick, dice: &mut Dice) {
        if tick.number() % 15 == 0 {
            if dice.chance(0.25) {
                self.facing = self.facing.opposite();
            }
            self.run = 300.0 * self.facing.sign();
            if dice.chance(0.5) {
                self.jump();
            }
        }
    }

    pub fn step(&mut self, net: &mut Net, walls: &[Rect]) -> Result<(), Error> {
        let from = self.offset();
        let platform = self.platform.and_then(|id| net.object(id));
        let origin = platform.map_or(self.origin, |platform| platform.position());
        let carry = [0, 1].map(|axis| origin[axis] - self.origin[axis]);
        self.origin = origin;

        self.fall += GRAVITY * DT;
        let mut y = (from[1] + self.fall * DT).min(self.floor());
        if y == self.floor() {
            self.fall = 0.0;
        }
        let allowed = net.collide(self.id, [carry[0] + self.run * DT, carry[1] + (y - from[1])])?;
        let step = [0, 1].map(|axis| allowed.step()[axis] - carry[axis]);
        self.on = allowed.standing_on();
        if self.on.is_some() {
            (y, self.fall) = ((from[1] + step[1]).min(self.floor()), 0.0);
        }
        let mut x = from[0] + step[0];
        for wall in walls {
            if Rect::new([x, y], self.size).overlaps(wall) {
                let half = self.size[0] / 2.0;
                let left = from[0] < wall.centre()[0];
                x = if left { wall.min()[0] - half } else { wall.max()[0] + half };
            }
        }
        let velocity = [(carry[0] + (x - from[0])) / DT, carry[1] / DT + self.fall];
        self.pushed += allowed.push();
        self.place([x, y]);
        let motion = Motion::new(self.at, velocity).with_facing(self.facing).with_pose(self.pose);
        net.update(self.id, motion.with_platform(self.platform), &self.state)
    }
}
