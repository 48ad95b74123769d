//! Turns events into things to see for a moment.

use std::time::Duration;

use glam::Vec2;
use jostle::{Denial, Event, MatchTime, ObjectId, Picture, Rect, ShotId};

use crate::brawl::fighter::STOMP;
use crate::brawl::health::Health;
use crate::brawl::state::State;
use crate::brawl::weapons::{self, WeaponKind};
use crate::brawl::{Brawl, pickup};
use crate::units::DT;

/// No effect lasts for more seconds.
pub const LONGEST: f32 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Beam {
        from: Vec2,
    },
    Swing {
        direction: Vec2,
    },
    Blast,
    Spark,
    Wound {
        target: ObjectId,
        damage: Health,
    },
    Heal(Health),
    Denied(Denial),
    /// A word that floats up, such as "parried".
    Word(&'static str),
    Rewind {
        hitbox: Rect,
        age: Duration,
    },
}

impl Kind {
    /// In seconds.
    fn length(self) -> f32 {
        match self {
            Self::Swing { .. } | Self::Spark => 0.2,
            Self::Beam { .. } => 0.3,
            Self::Blast => 0.45,
            Self::Wound { .. } | Self::Heal(_) | Self::Denied(_) | Self::Word(_) => 0.8,
            Self::Rewind { .. } => LONGEST,
        }
    }
}

/// An effect at one moment.
#[derive(Clone, Copy, Debug)]
pub struct DrawnEffect {
    pub kind: Kind,
    pub at: Vec2,
    /// From 0 to 1.
    pub progress: f32,
}

#[derive(Debug)]
struct Effect {
    kind: Kind,
    at: Vec2,
    born: MatchTime,
    /// The shot whose impact it shows.
    impact_of: Option<ShotId>,
}

impl Effect {
    /// In seconds.
    fn age(&self, time: MatchTime) -> f32 {
        (time - self.born) as f32 * DT
    }
}

#[derive(Debug, Default)]
pub struct Effects(Vec<Effect>);

impl Effects {
    pub fn observe(&mut self, net: &impl Picture<Brawl>, event: &Event<Brawl>) {
        let Some((kind, at)) = effect_of(net, event) else { return };
        let born = net.match_time();
        let impact_of = if let Event::Impact(impact) = event { Some(impact.shot) } else { None };
        // A second impact of one shot corrects the first.
        self.0.retain(|old| {
            old.age(born) < old.kind.length() && (impact_of.is_none() || old.impact_of != impact_of)
        });
        self.0.push(Effect { kind, at, born, impact_of });
    }

    pub fn at(&self, time: MatchTime) -> Vec<DrawnEffect> {
        let effect = |it: &Effect| DrawnEffect {
            kind: it.kind,
            at: it.at,
            progress: it.age(time) / it.kind.length(),
        };
        self.0.iter().map(effect).filter(|effect| (0.0..1.0).contains(&effect.progress)).collect()
    }
}

fn effect_of(net: &impl Picture<Brawl>, event: &Event<Brawl>) -> Option<(Kind, Vec2)> {
    let (kind, at) = match *event {
        Event::Fired(ref fired)
            if [WeaponKind::Punch, WeaponKind::Grab, WeaponKind::Bite]
                .map(WeaponKind::id)
                .contains(&fired.weapon) =>
        {
            (Kind::Swing { direction: fired.direction.into() }, fired.origin)
        }
        Event::Impact(impact) => match WeaponKind::from_id(impact.weapon)? {
            WeaponKind::Laser => (Kind::Beam { from: impact.origin.into() }, impact.point),
            WeaponKind::Rocket | WeaponKind::Grenade => (Kind::Blast, impact.point),
            _ => return None,
        },
        Event::HitPredicted { point, .. } => (Kind::Spark, point),
        Event::HitProposed { rewind, .. } => {
            (Kind::Rewind { hitbox: rewind.hitbox, age: rewind.age }, rewind.hitbox.centre())
        }
        Event::Hit(ref hit)
            if hit.weapon != WeaponKind::Kick.id()
                && *net.object(hit.target)?.state() != State::Ball =>
        {
            let wound = Kind::Wound { target: hit.target, damage: weapons::damage(hit) };
            (wound, net.object(hit.target)?.position())
        }
        Event::Landed { lower, .. } => {
            (Kind::Wound { target: lower, damage: STOMP }, net.object(lower)?.position())
        }
        Event::HitRefused { target, .. } | Event::ShotTaken { by: target, .. } => {
            (Kind::Word("parry!"), net.object(target)?.position())
        }
        Event::Clash { point, .. } => (Kind::Word("clash!"), point),
        Event::HitDenied { reason: Denial::Refused | Denial::Taken | Denial::Clashed, .. } => {
            return None;
        }
        Event::HitDenied { target, reason, .. } => {
            (Kind::Denied(reason), net.object(target)?.position())
        }
        Event::Granted { .. } => (Kind::Heal(pickup::HEALS), pickup::CENTRE.into()),
        _ => return None,
    };
    Some((kind, at.into()))
}
