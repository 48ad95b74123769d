//! The player: it charges the nearest archer that it sees, shooting and shielding by turns.

use glam::Vec2;
use jostle::{Session, Side, Start};

use crate::archer::Archer;
use crate::arena::RING;
use crate::rules::{Kind, RingOut};

#[derive(Default)]
pub struct Pad {
    pub run: f32,
    pub facing: Side,
    pub jump: bool,
    pub shield: bool,
    pub shoot_at: Option<Vec2>,
}

/// How many ticks a bot's routine lasts.
const ROUTINE: i64 = 120;

pub fn play(net: &Session<RingOut>, me: &Archer, start: Start) -> Pad {
    let rivals = net.objects().filter(|o| *o.state() == Kind::Archer && !o.is_own());
    let nearest = rivals
        .map(|rival| Vec2::from(rival.position()))
        .min_by(|a, b| a.distance(me.centre).total_cmp(&b.distance(me.centre)));
    let Some(rival) = nearest else { return Pad::default() };

    // The seed varies the match, and the peer's number keeps the bots out of step.
    let offset = i64::from(start.seed as u8) + 37 * i64::from(me.id.creator().number());
    let beat = (net.current_tick() - start.tick + offset) % ROUTINE;
    let shield = beat < ROUTINE / 4;
    let facing = if rival.x < me.centre.x { Side::Left } else { Side::Right };
    let head = rival + Vec2::Y * 0.6;
    let near_edge = me.centre.x.abs() > RING.radius - 0.5;
    Pad {
        run: if near_edge { -me.centre.x.signum() } else { facing.sign() },
        facing,
        jump: beat > ROUTINE - 10,
        shield,
        shoot_at: (!shield && head.distance(me.centre) > 0.1).then_some(head),
    }
}
