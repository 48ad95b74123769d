//! The picture of one recorded frame.

use glam::Vec2;

use super::figures::LinkFigures;
use super::frame::{Age, Head, ObjectLook, ShotLook, Standing};
use super::tracks::{Track, Tracks};
use crate::clock::Tick;
use crate::codec::{Malformed, decode, take};
use crate::combat::report::Projectile;
use crate::config::Config;
use crate::contact::report::Contact;
use crate::game::Game;
use crate::object::handle::{Object, Recorded};
use crate::values::{Fixed, ObjectId, PeerId, ShotId};

pub(super) struct Scene<G: Game> {
    /// On the recording's clock.
    pub(super) time: Tick,
    /// How far that is ahead of the match clock.
    pub(super) shift: i64,
    pub(super) standing: Standing,
    pub(super) match_state: G::Match,
    pub(super) links: Vec<(PeerId, LinkFigures)>,
    pub(super) contacts: Vec<Contact>,
    pub(super) objects: Tracks<ObjectId, ObjectLook>,
    pub(super) shots: Tracks<ShotId, ShotLook>,
    /// The frame's events that the game has not been given, encoded.
    pub(super) events: Vec<u8>,
}

impl<G: Game> Scene<G> {
    pub(super) fn empty() -> Self {
        Self {
            time: Tick::default(),
            shift: 0,
            standing: Standing::default(),
            match_state: G::Match::default(),
            links: Vec::new(),
            contacts: Vec::new(),
            objects: Tracks::default(),
            shots: Tracks::default(),
            events: Vec::new(),
        }
    }

    /// Becomes the frame at the front of `input`, which is that of `time`.
    pub(super) fn read(&mut self, input: &mut &[u8], time: Tick) -> Result<(), Malformed> {
        let Head { shift, standing, match_state, links, contacts, events, .. } = take(input)?;
        if let Some(bytes) = standing {
            self.standing = decode(bytes)?;
        }
        if let Some(bytes) = match_state {
            self.match_state = decode(bytes)?;
        }
        if let Some(links) = links {
            self.links = links;
        }
        if let Some(contacts) = contacts {
            self.contacts = contacts;
        }
        (self.time, self.shift) = (time, shift);
        self.events.clear();
        self.events.extend(events);
        self.objects.read::<G::State>(input)?;
        self.shots.read::<G::Shot>(input)
    }

    pub(super) fn tick(&self) -> Tick {
        self.time - self.shift
    }

    /// `share` is how far the frame is from the tick before to this one.
    pub(super) fn object<'a>(
        &self,
        track: &'a Track<ObjectId, ObjectLook>,
        config: &'a Config,
        share: f32,
    ) -> Object<'a, G> {
        let recorded = Recorded {
            id: track.id,
            owner: track.look.owner,
            is_own: track.look.is_own,
            snapshot: track.look.snapshot(track.motion),
            smooth: between_ticks(track, config, share),
            tick: self.tick(),
            states: [track.earlier_data.as_ref().unwrap_or(&track.data), &track.data],
            share,
        };
        Object::recorded(recorded, config)
    }

    pub(super) fn projectile<'a>(
        &self,
        track: &'a Track<ShotId, ShotLook>,
        config: &Config,
        share: f32,
    ) -> Projectile<'a, G::Shot> {
        let ShotLook { shooter, weapon, origin, first_seen, radius, original, age, stuck_in } =
            track.look;
        let [position, velocity] = track.motion;
        let point = |steps| config.step.float(Fixed(steps)).into();
        let (age, stuck) = match age {
            Age::FlyingSince(since) => ((self.tick().number() as u32).wrapping_sub(since), false),
            Age::StuckAfter(age) => (age, true),
        };
        Projectile {
            shot: track.id,
            shooter,
            weapon,
            position: point(position),
            smooth_position: between_ticks(track, config, share).into(),
            velocity: config.step.for_speed().float(Fixed(velocity)).into(),
            age,
            origin: point(origin),
            first_seen: point(first_seen.unwrap_or(position)),
            stuck,
            radius,
            original,
            stuck_in,
            data: track.data.value(),
        }
    }
}

fn between_ticks<Id, Look>(track: &Track<Id, Look>, config: &Config, share: f32) -> Vec2 {
    let ([position, _], [stride, _]) = (track.motion, track.stride);
    let way = config.wrap.shortest(config.step.float(Fixed(stride)));
    config.wrap.inside(config.step.float(Fixed(position)) - way * (1.0 - share))
}
