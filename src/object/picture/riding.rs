//! Draws a rider on this peer's picture of its platform.
//!
//! A rider's owner saw the platform at another moment than this peer does. So the rider's place on
//! the platform and its place in the world differ, and it glides from one to the other as it steps
//! on or off.

use glam::Vec2;

use super::seen::{Perch, Seen};
use crate::config::Config;
use crate::values::ObjectId;

/// How long a glide takes, in seconds. It is about the lag that it makes up for, so the rider's
/// drawn speed changes by about the platform's.
const GLIDE_TIME: f32 = 0.25;

/// What is left of a difference, which shrinks evenly to nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Glide {
    way: Vec2,
    ticks: f32,
}

impl Glide {
    fn new(way: Vec2, config: &Config) -> Self {
        Self { way: config.wrap.shortest(way), ticks: GLIDE_TIME / config.rate.dt() }
    }

    fn advance(&mut self) {
        self.way *= if self.ticks > 1.0 { 1.0 - 1.0 / self.ticks } else { 0.0 };
        self.ticks = (self.ticks - 1.0).max(0.0);
    }
}

#[derive(Debug, Default)]
pub(super) struct Riding {
    /// What its states say that it rides in this tick.
    pub(super) perch: Option<Perch>,
    /// What it was drawn on in the tick before.
    last_platform: Option<ObjectId>,
    /// Where its states put it in the world, and how far from there it was last drawn.
    in_world: Vec2,
    off: Vec2,
    glide: Glide,
    /// Whether it has changed platforms in this tick, and has yet to be put on the new one.
    stepping_on: bool,
    /// Whether it has been drawn before. One that appears on a platform does not step on.
    is_known: bool,
    /// Whether no player has seen it in the tick before.
    may_jump: bool,
    /// Whether a teleport of its platform lies between its two places, so that it cannot glide.
    is_apart: bool,
}

impl Riding {
    /// Begins a tick in which `seen` has just been placed in the world.
    pub(super) fn begin(&mut self, seen: &mut Seen, perch: Option<Perch>, was_in_sight: bool) {
        let platform = perch.map(|perch| perch.platform);
        let was_known = std::mem::replace(&mut self.is_known, true);
        self.may_jump = !(was_known && was_in_sight);
        self.last_platform =
            if was_known { self.perch.map(|perch| perch.platform) } else { platform };
        self.perch = perch;
        self.in_world = seen.before_lead;
        seen.rides = self.perch.is_some() || self.off != Vec2::ZERO;
        if !seen.rides {
            // A ride of one tick ends before its glide has begun, which must not wait for the next.
            self.glide = Glide::default();
        }
    }

    /// Moves the glide on by a tick, or starts one.
    pub(super) fn step(&mut self, seen: &mut Seen, config: &Config) {
        let changed = self.perch.map(|perch| perch.platform) != self.last_platform;
        if changed && std::mem::take(&mut self.is_apart) {
            seen.jump_to(self.in_world);
        }
        self.stepping_on = changed && !seen.teleported;
        if seen.teleported {
            self.glide = Glide::default();
        } else if changed {
            self.glide = Glide::new(self.off, config);
        }
        self.glide.advance();
    }

    /// Glides onto the perch from where it would be with `lead`.
    pub(super) fn glide_from(&mut self, seen: &mut Seen, lead: Vec2, config: &Config) {
        self.glide = Glide::new(self.glide.way + lead, config);
        self.off += lead;
        seen.before_lead += lead;
    }

    /// Puts the rider where it belongs. It is called again whenever the platform moves in a tick.
    pub(super) fn place(&mut self, seen: &mut Seen, platform: Option<&Seen>, config: &Config) {
        // A body that stands on another does not teleport with it, as one on a lift does.
        let stands =
            |on: &Seen| seen.drawn.snapshot.shape.stacks_on(&on.drawn.snapshot.shape).is_some();
        if self.perch.is_some() && platform.is_some_and(|on| on.teleported && stands(on)) {
            self.perch = None;
            self.glide = Glide::new(self.off, config);
        }
        let mut place = self.in_world;
        if let Some((perch, platform)) = self.perch.zip(platform) {
            place = platform.drawn.position + perch.offset;
            let ride = seen.drawn.snapshot.ride;
            self.is_apart =
                ride.is_some_and(|it| it.is_teleport_away_from(&platform.drawn.snapshot));
            match std::mem::take(&mut self.stepping_on) {
                true if self.is_apart => seen.jump_to(place),
                true => self.glide = Glide::new(self.in_world + self.glide.way - place, config),
                false => {}
            }
            if platform.teleported || seen.teleported {
                seen.previous = platform.previous + perch.offset + self.glide.way;
                seen.teleported |= platform.teleported;
            }
            seen.confirmed.position = platform.footing + perch.offset;
        }
        // A glide must not sink it into a floor, nor lift those that stand on it, so it stays between
        // two heights that the rider has really had.
        let from = if self.perch.is_some() { self.in_world } else { seen.previous_before_lead };
        let way = config.wrap.shortest(from - place).y;
        self.glide.way.y = self.glide.way.y.clamp(way.min(0.0), way.max(0.0));
        if !seen.teleported && !self.may_jump {
            let carried = platform.filter(|_| self.perch.is_some());
            let carried = carried.map_or(Vec2::ZERO, |on| on.drawn.position - on.previous);
            self.limit_speed(seen, place, carried, config);
        }
        self.off = place - self.in_world + self.glide.way;
        seen.move_to(place + self.glide.way, &config.wrap);
    }

    /// Glides for longer where a late state or a long way would make the rider outrun itself. It is
    /// never held back from going as far as its platform has `carried` it.
    fn limit_speed(&mut self, seen: &Seen, place: Vec2, carried: Vec2, config: &Config) {
        let step = config.wrap.shortest(place + self.glide.way - seen.previous_before_lead);
        let longest = seen.longest_step(config);
        let excess = step - step.clamp(carried.min(-longest), carried.max(longest));
        if excess != Vec2::ZERO {
            self.glide = Glide::new(self.glide.way - excess, config);
        }
    }
}
