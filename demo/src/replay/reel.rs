//! One player's recording, and what a pass over it finds.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glam::Vec2;
use jostle::{Denial, Event, ObjectId, PeerId, Picture, Rect, Replay, ShotId, Tick};

use crate::brawl::Brawl;
use crate::brawl::options::Options;
use crate::brawl::state::Contestant;
use crate::brawl::weapons::WeaponKind;
use crate::measure::traffic::Traffic;
use crate::output::trace::Trace;
use crate::window::art::costume::Cast;
use crate::window::game::screening::Screening;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Hit,
    Denial,
    Suspension,
}

impl MarkKind {
    pub const ALL: [Self; 3] = [Self::Hit, Self::Denial, Self::Suspension];
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub tick: Tick,
    pub kind: MarkKind,
}

/// A hit as its shooter saw it.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub tick: Tick,
    pub weapon: Option<WeaponKind>,
    pub point: Vec2,
    pub target: ObjectId,
    pub seen_at: Rect,
}

pub struct Reel {
    path: PathBuf,
    pub screening: Screening,
    /// Its peer's first id in the match.
    pub me: Option<PeerId>,
    /// Everyone who is in it at any time.
    pub cast: Cast,
    pub marks: Vec<Mark>,
    pub denied: Vec<(Claim, Denial)>,
    pub traffic: Traffic,
}

impl Reel {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let replay = Replay::open(file, &Options::default().config());
        let replay = replay.with_context(|| path.display().to_string())?;
        Ok(Self {
            path: path.into(),
            me: replay.me(),
            screening: Screening::new(replay),
            cast: Cast::default(),
            marks: Vec::new(),
            denied: Vec::new(),
            traffic: Traffic::keeping_all(),
        })
    }

    /// The name of the player who has recorded it.
    pub fn name(&self) -> String {
        self.me.map_or("?".into(), |me| self.name_of(me))
    }

    pub fn name_of(&self, peer: PeerId) -> String {
        self.cast.name(Contestant::first_of(peer))
    }

    /// Plays it through once, from its start.
    pub fn survey(&mut self, trace: &mut Trace) -> Result<()> {
        let Self { path, screening, cast, marks, denied, traffic, .. } = self;
        let (replay, mut traced) = (&mut screening.replay, None);
        let mut claims = BTreeMap::<(ShotId, ObjectId), Claim>::new();
        let mut note = |replay: &Replay<Brawl>, event: Event<Brawl>| {
            let tick = replay.time().tick();
            match event {
                Event::HitPredicted { shot, weapon, target, point, .. } => {
                    let (weapon, point) = (WeaponKind::from_id(weapon), point.into());
                    let seen = replay.object(target).map(|target| target.rect());
                    let claim = seen.map(|seen_at| Claim { tick, weapon, point, target, seen_at });
                    claims.extend(claim.map(|claim| ((shot, target), claim)));
                }
                Event::Hit(hit) => {
                    claims.remove(&(hit.shot, hit.target));
                    marks.push(Mark { tick, kind: MarkKind::Hit });
                }
                Event::HitDenied { shot, target, reason, .. } => {
                    if let Some(claim) = claims.remove(&(shot, target)) {
                        marks.push(Mark { tick: claim.tick, kind: MarkKind::Denial });
                        denied.push((claim, reason));
                    }
                }
                Event::Suspended { .. } => marks.push(Mark { tick, kind: MarkKind::Suspension }),
                Event::Joined { .. } | Event::PeerJoined { .. } => cast.extend(replay),
                _ => {}
            }
        };
        loop {
            if traced.replace(replay.current_tick()) != Some(replay.current_tick()) {
                trace.record(replay, |_| None);
                traffic.read(replay);
            }
            if !replay.step(&mut note).with_context(|| path.display().to_string())? {
                return Ok(());
            }
        }
    }
}
