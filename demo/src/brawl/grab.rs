//! Being grabbed and thrown. The victim's owner does all of it, so the holder needs no say over
//! another peer's fighter.

use glam::Vec2;
use jostle::{ObjectId, Tick};

use super::Net;
use super::pose::Pose;
use super::timer::Timer;
use super::weapons::WeaponKind;

/// Half a second, which is long enough to carry a victim to an edge.
const HOLD_TICKS: i64 = 30;
/// How fast a victim is pulled into place, in px/s. It keeps up with a holder that dashes.
pub const DRAG_SPEED: f32 = 660.0;
/// Where a victim hangs from a holder that grabbed to the right.
const OFFSET: Vec2 = Vec2::new(34.0, -14.0);

#[derive(Clone, Copy, Debug)]
pub struct Grab {
    pub holder: ObjectId,
    pub offset: Vec2,
    pub throw: Vec2,
    hold: Timer,
}

impl Grab {
    pub fn new(holder: ObjectId, direction: Vec2, now: Tick) -> Self {
        let ahead = Vec2::X * direction.x.signum();
        Self {
            holder,
            offset: OFFSET * ahead.with_y(1.0),
            throw: WeaponKind::Grab.knockback(ahead),
            hold: Timer::until(now + HOLD_TICKS),
        }
    }

    /// Where the victim belongs in this tick. There is no such place once it is to be thrown, or
    /// if the holder has fallen, left or been grabbed itself.
    pub fn place(&self, net: &Net) -> Option<Vec2> {
        let holder = net.object(self.holder)?;
        let holds = holder.state().is_live_fighter() && holder.pose() != Some(Pose::Held.id());
        (holds && self.hold.is_running(net.current_tick()))
            .then(|| Vec2::from(holder.position()) + self.offset)
    }
}
