//! The game that each peer of a scene plays: one body on endless flat ground.

use std::time::Duration;

use glam::Vec2;
use jostle::{
    Body, Error, Event, Motion, ObjectId, Reaction, Rect, Session, Shot, Tick, Weapon, WeaponId,
};

use super::recording::{Recording, Sample};
use super::scene::{Both, Cue, LENGTH, Role, Scene, Script};
use crate::brawl::weapons::WeaponKind;
use crate::output::trace::{ContactState, Trace};
use crate::units::{BODY, DT, GRAVITY, JUMP_SPEED, Pixels};

/// The y of a standing body's centre. The ground is at 0.
const STANDING: f32 = -BODY.y / 2.0;
/// The speed that a punch gives, in px/s, and the friction that takes it away again within 0.4 s.
const KNOCKBACK: f32 = 600.0;
const FRICTION: f32 = 1500.0;
const NO_WALLS: [Rect; 0] = [];
pub const PUNCH: WeaponId = WeaponId::new(0);

/// The same as the brawl's.
pub fn punch() -> Weapon {
    WeaponKind::Punch.weapon()
}

/// What is left of a knockback's speed one tick later.
fn slowed(speed: f32) -> f32 {
    speed - speed.clamp(-FRICTION * DT, FRICTION * DT)
}

/// The next tick of a body that has been knocked.
fn slide_on(motion: Motion) -> Motion {
    let ([x, y], [speed, _]) = (motion.position(), motion.velocity());
    motion.with_position([x + speed * DT, y]).with_velocity([slowed(speed), 0.0])
}

pub struct FlatGround;

impl jostle::Game for FlatGround {
    type State = ();
    type Message = ();
    type Shot = ();
    type Match = ();
}

/// One peer's game.
pub struct ScriptedPeer {
    role: Role,
    script: Script,
    predict_reactions: bool,
    body: Option<ObjectId>,
    centre: Vec2,
    fall_speed: f32,
    knockback: f32,
    pub recording: Recording,
}

impl ScriptedPeer {
    pub fn new(scene: Scene, role: Role, gap: Pixels, predict_reactions: bool) -> Self {
        let x = if role == Role::Leader { gap.0 } else { 0.0 };
        Self {
            role,
            script: Script::new(scene, role),
            predict_reactions,
            body: None,
            centre: Vec2::new(x, STANDING),
            fall_speed: 0.0,
            knockback: 0.0,
            recording: Recording::default(),
        }
    }

    pub fn frame(
        &mut self,
        net: &mut Session<FlatGround>,
        now: Duration,
        start: Option<Tick>,
        trace: &mut Trace,
    ) -> Result<(), Error> {
        net.frame(now, &NO_WALLS, |net, event| {
            let tick = start.map(|start| net.current_tick() - start);
            let tick = tick.filter(|tick| (0..LENGTH).contains(tick));
            if let (Event::Tick, Some(body), Some(tick)) = (&event, self.body, tick) {
                let cue = self.script.cue(tick);
                let push = self.step(net, body, cue)?;
                self.record(net, body, cue.speed * DT, push);
                trace.record(net, |id| Some(if id == body { push } else { 0.0 }));
            }
            self.handle(net, event, tick)
        })
    }

    /// Moves the body through one tick, and returns how far it was pushed.
    fn step(
        &mut self,
        net: &mut Session<FlatGround>,
        body: ObjectId,
        cue: Cue,
    ) -> Result<f32, Error> {
        if cue.jump {
            self.fall_speed = -JUMP_SPEED;
        }
        self.fall_speed += GRAVITY * DT;
        let fall = (self.fall_speed * DT).min(STANDING - self.centre.y);
        let allowed = net.collide(body, [(cue.speed + self.knockback) * DT, fall])?;
        self.knockback = slowed(self.knockback);
        let step = Vec2::from(allowed.step());
        self.centre += step;
        if self.centre.y >= STANDING {
            self.fall_speed = 0.0;
        }
        net.update(body, Motion::new(self.centre, [step.x / DT, self.fall_speed]), &())?;
        if cue.punch {
            net.fire(body, Shot::new(PUNCH, self.centre + Vec2::X * BODY.x / 2.0, Vec2::X))?;
        }
        Ok(allowed.push())
    }

    fn record(&mut self, net: &Session<FlatGround>, body: ObjectId, wanted: f32, push: f32) {
        let Some(other) = net.objects().find(|object| !object.is_own()) else { return };
        let centres =
            Both::from_fn(
                |role| if role == self.role { self.centre } else { other.position().into() },
            );
        self.recording.samples.push(Sample {
            centres,
            wanted,
            push,
            contact: ContactState::of(net, body),
        });
    }

    fn handle(
        &mut self,
        net: &mut Session<FlatGround>,
        event: Event<FlatGround>,
        tick: Option<i64>,
    ) -> Result<(), Error> {
        match (event, tick) {
            (Event::Joined { .. }, _) => {
                self.body = Some(net.spawn(Body::new(self.centre, BODY), &())?);
            }
            (Event::Contact { .. }, Some(tick)) => self.script.contact_began(tick),
            (Event::Suspended { cause, .. }, Some(_)) => self.recording.suspensions.push(cause),
            (Event::HitPredicted { shot, target, .. }, _) => {
                if self.predict_reactions {
                    net.set_predictor(|motion, _| slide_on(motion));
                    net.predict_reaction(target, shot, Reaction::new().launch([KNOCKBACK, 0.0]))?;
                }
                self.recording.saw_hit = self.recording.samples.len().checked_sub(1);
            }
            (Event::Hurt { hit, .. }, _) => {
                self.knockback = KNOCKBACK * hit.direction[0];
            }
            _ => {}
        }
        Ok(())
    }
}
