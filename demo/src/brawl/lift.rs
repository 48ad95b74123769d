//! The moving platform. It is an object like any other, so others see its riders stand on it.

use glam::Vec2;
use jostle::{Body, Error, Motion, ObjectId, Orphan, Tick};

use super::Net;
use super::arena::{LEDGE_THICKNESS, Ledge, SIZE};
use super::thing::Thing;
use crate::units::DT;

pub const EXTENT: Vec2 = Vec2::new(96.0, LEDGE_THICKNESS);
const MIDDLE: Vec2 = Vec2::new(SIZE.x / 2.0, 246.0);
const SWING: f32 = 150.0;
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
        let lift = net.objects().find(|object| *object.state() == Thing::Lift)?;
        Some(Self { id: lift.id(), centre: lift.position().into() })
    }

    pub fn ledge(&self) -> Ledge {
        let (min, max) = (self.centre - EXTENT / 2.0, self.centre + EXTENT / 2.0);
        Ledge { left: min.x, right: max.x, top: min.y }
    }
}

/// Its place depends on the tick alone, so a peer that adopts it needs to know nothing more.
fn centre(tick: Tick) -> Vec2 {
    let (leg, into) =
        (tick.number().div_euclid(CROSSING + WAIT), tick.number().rem_euclid(CROSSING + WAIT));
    let across = 2.0 * into.min(CROSSING) as f32 / CROSSING as f32 - 1.0;
    MIDDLE + Vec2::X * SWING * if leg % 2 == 0 { across } else { -across }
}

pub fn spawn(net: &mut Net) -> Result<(), Error> {
    let body = Body::new(centre(net.current_tick()), EXTENT);
    net.spawn(body.solid(false).hittable(false).orphan(Orphan::Adopt), &Thing::Lift).map(drop)
}

pub fn step(net: &mut Net, id: ObjectId) -> Result<(), Error> {
    let (at, next) = (centre(net.current_tick()), centre(net.current_tick() + 1));
    net.update(id, Motion::new(at, (next - at) / DT), &Thing::Lift)
}
