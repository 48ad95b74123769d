//! A fighter's running, jumping and dashing through the level. The library has no say in it but
//! for the step that other bodies allow.

use glam::Vec2;
use jostle::{Motion, ObjectId, Side, Tick};

use super::arena::{FLOOR, Ledge, SIZE, WALL};
use super::controls::Controls;
use super::grab::DRAG_SPEED;
use super::lift::Lift;
use super::pose::Pose;
use super::terrain::Terrain;
use super::timer::Timer;
use crate::units::{BODY, DT, GRAVITY, JUMP_SPEED};

/// Speeds are in px/s. A run crosses the arena in a little over two seconds.
const RUN_SPEED: f32 = 270.0;
const CRAWL_SPEED: f32 = 90.0;
const DASH_SPEED: f32 = 660.0;
const TOP_FALL_SPEED: f32 = 900.0;
/// How fast the sideways speed follows the controls, in px/s².
const GROUND_GRIP: f32 = 3000.0;
const AIR_GRIP: f32 = 2100.0;
const HITSTUN_GRIP: f32 = 500.0;
/// A jump still works this many ticks after running off an edge, or if pressed this long before
/// landing. Both forgive a press that the player felt was in time.
const COYOTE_TICKS: i64 = 6;
const JUMP_BUFFER_TICKS: i64 = 7;
/// A dash covers 110 px, which is enough to clear a body from a step away.
const DASH_TICKS: i64 = 10;
const DASH_COOLDOWN: i64 = 45;
/// A parry lasts long enough to be timed by eye, and too briefly to be kept up.
const PARRY_TICKS: i64 = 18;
const PARRY_COOLDOWN: i64 = 60;
/// How long a knocked fighter has little grip, so that a knockback cannot be run against.
pub const HITSTUN_TICKS: i64 = 12;
/// Gravity is this many times as strong on the way up once the jump button is let go.
const JUMP_CUT_GRAVITY: f32 = 2.5;
/// Feet this far below a surface still land on it, which absorbs rounding.
const SNAP: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Footing {
    Air,
    Floor,
    Ledge,
    /// Another fighter. The session does the carrying.
    Head,
    /// The lift, and its x when the fighter last moved.
    Lift(ObjectId, f32),
}

#[derive(Clone, Debug)]
pub struct Movement {
    pub centre: Vec2,
    pub facing: Side,
    pub pose: Pose,
    velocity: Vec2,
    /// The sideways speed that it really had in the last tick, blocks and pushes included.
    real_speed: f32,
    /// The fighter that carries it.
    holder: Option<ObjectId>,
    footing: Footing,
    /// Whether it is on the way up from a jump, as opposed to a knock.
    jumping: bool,
    coyote: Timer,
    jump_buffer: Timer,
    dash: Timer,
    dash_cooldown: Timer,
    parry: Timer,
    parry_cooldown: Timer,
    hitstun: Timer,
}

impl Movement {
    /// At rest, and facing the middle.
    pub fn at(centre: Vec2) -> Self {
        Self {
            centre,
            facing: if centre.x < SIZE.x / 2.0 { Side::Right } else { Side::Left },
            pose: Pose::Standing,
            velocity: Vec2::ZERO,
            real_speed: 0.0,
            holder: None,
            footing: Footing::Air,
            jumping: false,
            coyote: Timer::default(),
            jump_buffer: Timer::default(),
            dash: Timer::default(),
            dash_cooldown: Timer::default(),
            parry: Timer::default(),
            parry_cooldown: Timer::default(),
            hitstun: Timer::default(),
        }
    }

    pub fn is_grounded(&self) -> bool {
        self.footing != Footing::Air
    }

    pub fn knock(&mut self, by: Vec2, now: Tick) {
        self.velocity = knocked(self.velocity, by);
        (self.hitstun, self.dash) = (Timer::until(now + HITSTUN_TICKS), Timer::default());
        self.jumping = false;
    }

    /// Returns the step towards the place where a holder has the fighter.
    pub fn dragged(&mut self, holder: ObjectId, place: Vec2) -> Vec2 {
        (self.holder, self.pose, self.velocity) = (Some(holder), Pose::Held, Vec2::ZERO);
        (place - self.centre).clamp_length_max(DRAG_SPEED * DT)
    }

    /// Follows the controls, and returns the step that the fighter wants to take.
    pub fn wanted_step(&mut self, controls: &Controls, lift: Option<Lift>, now: Tick) -> Vec2 {
        self.holder = None;
        if !self.dash.is_running(now) {
            self.facing = controls.run.unwrap_or(self.facing);
        }
        if controls.dash && !self.dash_cooldown.is_running(now) {
            self.dash = Timer::until(now + DASH_TICKS);
            self.dash_cooldown = Timer::until(now + DASH_COOLDOWN);
        }
        if controls.parry && !self.parry_cooldown.is_running(now) {
            self.parry = Timer::until(now + PARRY_TICKS);
            self.parry_cooldown = Timer::until(now + PARRY_COOLDOWN);
        }
        if controls.jump {
            self.jump_buffer = Timer::until(now + JUMP_BUFFER_TICKS);
        }
        if self.is_grounded() {
            self.coyote = Timer::until(now + COYOTE_TICKS);
        }
        if self.dash.is_running(now) {
            self.pose = Pose::Dashing;
            self.velocity = Vec2::new(self.facing.sign() * DASH_SPEED, 0.0);
        } else {
            self.run(controls, now);
            self.jump_and_fall(controls, now);
        }
        let carried = match (self.footing, lift) {
            (Footing::Lift(_, was), Some(lift)) => lift.centre.x - was,
            _ => 0.0,
        };
        self.velocity * DT + Vec2::X * carried
    }

    fn run(&mut self, controls: &Controls, now: Tick) {
        if self.pose == Pose::Dashing {
            self.velocity.x = self.velocity.x.clamp(-RUN_SPEED, RUN_SPEED);
        }
        let crouches = controls.crouch && self.is_grounded();
        self.pose = match crouches {
            _ if self.parry.is_running(now) => Pose::Parrying,
            true => Pose::Crouching,
            false => Pose::Standing,
        };
        let top = if crouches { CRAWL_SPEED } else { RUN_SPEED };
        let grip = match self.footing {
            _ if self.hitstun.is_running(now) => HITSTUN_GRIP,
            Footing::Air => AIR_GRIP,
            _ => GROUND_GRIP,
        };
        let wanted = controls.run.map_or(0.0, Side::sign) * top;
        self.velocity.x += (wanted - self.velocity.x).clamp(-grip * DT, grip * DT);
    }

    fn jump_and_fall(&mut self, controls: &Controls, now: Tick) {
        if self.jump_buffer.is_running(now) && self.coyote.is_running(now) {
            (self.jump_buffer, self.coyote) = (Timer::default(), Timer::default());
            if controls.crouch && matches!(self.footing, Footing::Ledge | Footing::Lift(..)) {
                self.centre.y += 2.0 * SNAP;
            } else {
                (self.velocity.y, self.jumping) = (-JUMP_SPEED, true);
            }
        }
        self.jumping &= self.velocity.y < 0.0;
        let weight = if self.jumping && !controls.hold_jump { JUMP_CUT_GRAVITY } else { 1.0 };
        self.velocity.y = (self.velocity.y + weight * GRAVITY * DT).min(TOP_FALL_SPEED);
    }

    /// Takes a step, as far as the level lets it.
    pub fn take_step(&mut self, step: Vec2, lift: Option<Lift>, terrain: &Terrain) {
        let margin = WALL + BODY.x / 2.0;
        let x = (self.centre.x + step.x).clamp(margin, SIZE.x - margin);
        if x != self.centre.x + step.x {
            self.velocity.x = 0.0;
        }
        self.real_speed = (x - self.centre.x) / DT;

        let feet = self.centre.y + BODY.y / 2.0;
        let lands = |ledge: &Ledge| {
            step.y >= 0.0 && ledge.is_under(x) && (feet - SNAP..=feet + step.y).contains(&ledge.top)
        };
        let moving = lift.map(|lift| (lift.ledge(), Footing::Lift(lift.id, lift.centre.x)));
        let landing = (terrain.ledges().map(|ledge| (ledge, Footing::Ledge)).chain(moving))
            .find_map(|(ledge, footing)| lands(&ledge).then_some((ledge.top, footing)))
            .or((feet + step.y >= FLOOR).then_some((FLOOR, Footing::Floor)));
        let (feet, footing) = landing.unwrap_or((feet + step.y, Footing::Air));
        (self.centre, self.footing) = (Vec2::new(x, feet - BODY.y / 2.0), footing);
        if self.is_grounded() {
            self.velocity.y = 0.0;
        }
    }

    /// Makes ground of the fighter that the last step ended on.
    pub fn land_on_head(&mut self) {
        (self.footing, self.velocity.y) = (Footing::Head, 0.0);
    }

    pub fn motion(&self) -> Motion {
        let riding = if let Footing::Lift(lift, _) = self.footing { Some(lift) } else { None };
        Motion::new(self.centre, [self.real_speed, self.velocity.y])
            .with_facing(self.facing)
            .with_pose(self.pose.id())
            .with_platform(self.holder.or(riding))
    }
}

/// A fighter's velocity after a knockback. Knocks in a row lift it no faster than a jump does.
pub fn knocked(velocity: Vec2, by: Vec2) -> Vec2 {
    Vec2::new(by.x, (velocity.y + by.y).max(-JUMP_SPEED))
}

/// The next tick of a remote fighter, as this peer guesses it: it keeps its sideways speed, and
/// falls until it lands.
pub fn predict(motion: Motion, terrain: &Terrain) -> Motion {
    let mut movement = Movement::at(motion.position().into());
    movement.velocity = motion.velocity().into();
    let rides = motion.platform().is_some() && movement.velocity.y == 0.0;
    if !rides && motion.pose() != Some(Pose::Dashing.id()) {
        movement.velocity.y = (movement.velocity.y + GRAVITY * DT).min(TOP_FALL_SPEED);
    }
    movement.take_step(movement.velocity * DT, None, terrain);
    motion.with_position(movement.centre).with_velocity(movement.velocity)
}

/// The next tick of a remote object that does not fall.
pub fn dead_reckon(motion: Motion) -> Motion {
    motion.with_position(Vec2::from(motion.position()) + Vec2::from(motion.velocity()) * DT)
}

#[cfg(test)]
mod tests;
