//! The moving platform. It is an object like any other, so others see its riders stand on it.

use glam::Vec2;
use jostle::{Body, Error, Motion, ObjectId, Orphan, Tick};

use super::Net;
use super::arena::{self, LEDGE_THICKNESS, Ledge};
use super::state::State;
use crate::units::DT;

pub const SIZE: Vec2 = Vec2::new(96.0, LEDGE_THICKNESS);
/// A jump above the lower ledges, and a jump below the top one.
const MIDDLE: Vec2 = Vec2::new(arena::SIZE.x / 2.0, 246.0);
/// How far it travels to each side of the middle.
const TRAVEL: f32 = 150.0;
/// In ticks: the way across, and the wait at each end that makes it easy to board.
const CROSSING: i64 = 200;
const WAIT: i64 = 100;

/// The lift as this peer draws it.
#[derive(Clone, Copy, Debug)]
pub struct Lift {
    pub id: ObjectId,
    pub centre: Vec2,
}

impl Lift {
    pub fn find(net: &Net) -> Option<Self> {
        let lift = net.objects().find(|object| *object.state() == State::Lift)?;
        Some(Self { id: lift.id(), centre: lift.position().into() })
    }

    pub fn ledge(&self) -> Ledge {
        let (min, max) = (self.centre - SIZE / 2.0, self.centre + SIZE / 2.0);
        Ledge { left: min.x, right: max.x, top: min.y }
    }
}

/// Its place depends on the tick alone, so a peer that adopts it needs to know nothing more.
fn centre(tick: Tick) -> Vec2 {
    let (leg, into) =
        (tick.number().div_euclid(CROSSING + WAIT), tick.number().rem_euclid(CROSSING + WAIT));
    let across = 2.0 * into.min(CROSSING) as f32 / CROSSING as f32 - 1.0;
    MIDDLE + Vec2::X * TRAVEL * if leg % 2 == 0 { across } else { -across }
}

pub fn spawn(net: &mut Net) -> Result<(), Error> {
    let body = Body::new(centre(net.current_tick()), SIZE);
    net.spawn(body.solid(false).hittable(false).orphan(Orphan::Adopt), &State::Lift).map(drop)
}

pub fn step(net: &mut Net, id: ObjectId) -> Result<(), Error> {
    let (at, next) = (centre(net.current_tick()), centre(net.current_tick() + 1));
    net.update(id, Motion::new(at, (next - at) / DT), &State::Lift)
}
