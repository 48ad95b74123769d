//! The ring, and the raft that drifts over it. Units are metres, and y points up.

use glam::{Vec2, vec2};
use jostle::{Body, Error, Level, Motion, Object, Orphan, Session, Surface, Tick};

use crate::rules::{DT, Kind, RingOut};

/// A floor at height 0, with nothing beyond its edges.
pub struct Ring {
    pub radius: f32,
}

pub const RING: Ring = Ring { radius: 4.0 };

impl Level for Ring {
    fn trace_at(&self, _: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let (from, to) = (Vec2::from(from), Vec2::from(to));
        let fraction = (from.y >= 0.0 && to.y < 0.0).then(|| from.y / (from.y - to.y))?;
        (from.lerp(to, fraction).x.abs() <= self.radius).then(|| Surface::new(fraction, Vec2::Y))
    }
}

const RAFT_SPEED: f32 = 1.0;

/// Archers land on the raft by their own physics, so to jostle it is neither solid nor a target.
pub fn launch_raft(net: &mut Session<RingOut>) -> Result<(), Error> {
    let body = Body::new([0.0, 1.0], [2.0, 0.2]).solid(false).hittable(false);
    net.spawn(body.orphan(Orphan::Adopt), &Kind::Raft).map(drop)
}

pub fn raft(net: &Session<RingOut>) -> Option<Object<'_, RingOut>> {
    net.objects().find(|object| *object.state() == Kind::Raft)
}

/// The session holds all that there is to know of the raft, so whoever adopts it just carries on.
pub fn steer_raft(net: &mut Session<RingOut>) -> Result<(), Error> {
    let Some(raft) = raft(net).filter(Object::is_own) else { return Ok(()) };
    let (id, motion) = (raft.id(), raft.latest_motion());
    let at = Vec2::from(motion.position());
    let heading = if at.x.abs() > RING.radius { -at.x } else { motion.velocity()[0] };
    let velocity = vec2(RAFT_SPEED.copysign(heading), 0.0);
    net.update(id, Motion::new(at + velocity * DT, velocity), &Kind::Raft)
}
