//! Moving through a recording.

use std::fmt;
use std::io::{Read, Seek};
use std::ops::RangeInclusive;
use std::time::Duration;

use super::label::Label;
use super::picture::Picture;
use super::reader::{Offset, Reader};
use super::scene::Scene;
use crate::clock::{MatchTime, Tick};
use crate::codec::{decode, take};
use crate::combat::report::Projectile;
use crate::config::Config;
use crate::config::Rule;
use crate::contact::report::Contact;
use crate::event::Event;
use crate::game::{Game, Start};
use crate::identity::PlayerId;
use crate::mesh::stats::PeerStats;
use crate::object::handle::Object;
use crate::values::{Error, ObjectId, PeerId, Prize};

/// What one peer saw of a match, to be watched again. It needs no network and none of the game's physics.
///
/// [`open`](Self::open) a file that [`Session::record`](crate::Session::record) has written, or take
/// the last few seconds from [`Session::killcam`](crate::Session::killcam). Call [`play`](Self::play)
/// in each frame, and draw it as a [`Picture`].
///
/// Its time is the match clock, so the recordings of several players line up, and a pause takes no
/// time. If a reconnection has set that clock back, the replay's time runs on, ahead of
/// [`match_time`](Picture::match_time).
pub struct Replay<G: Game> {
    config: Config,
    reader: Reader,
    /// The block that the next frame is in, and that frame's time, unless the last has been read.
    block: Block,
    next: Option<Tick>,
    scene: Scene<G>,
    time: MatchTime,
    speed: f64,
}

struct Block {
    at: Offset,
    end: Offset,
    last: Tick,
    frames: Vec<u8>,
    read: usize,
}

impl<G: Game> Replay<G> {
    /// Checks a whole recording, and shows its first frame. `config` is the one that the game plays
    /// with. A file that was cut short plays up to its last whole second.
    ///
    /// # Errors
    ///
    /// [`Error::Replay`] if it is no recording, is damaged, or is of another game or build, and
    /// [`Error::Io`] if it cannot be read. A config fails as it does for a session.
    pub fn open(file: impl Read + Seek + Send + 'static, config: &Config) -> Result<Self, Error> {
        config.validate()?;
        let mut reader = Reader::open(Box::new(file), &Label::of::<G>(config))?;
        let (time, at) = (reader.first.into(), reader.key_before(reader.first)?);
        let block = Block { at, end: at, last: reader.first, frames: Vec::new(), read: 0 };
        let (config, scene) = (config.clone(), Scene::empty());
        let mut replay = Self { config, reader, block, next: None, scene, time, speed: 1.0 };
        replay.seek(time)?;
        Ok(replay)
    }

    /// The times of its first and its last frame.
    pub fn span(&self) -> RangeInclusive<Tick> {
        self.reader.first..=self.reader.last
    }

    /// The moment that it shows.
    pub fn time(&self) -> MatchTime {
        self.time
    }

    /// Whether it shows its last frame.
    pub fn is_over(&self) -> bool {
        self.next.is_none()
    }

    /// How many times as fast as the match it plays.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Makes it play this many times as fast as the match. Zero holds it still. Default 1.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] or [`Error::NotPositive`]. To go backwards, [`seek`](Self::seek).
    pub fn set_speed(&mut self, speed: f64) -> Result<(), Error> {
        let what = "a replay's speed";
        match speed {
            _ if !speed.is_finite() => return Err(Error::NotFinite { what }),
            ..0.0 => return Err(Error::NotPositive { what }),
            _ => self.speed = speed,
        }
        Ok(())
    }

    /// Moves on by the time since the game's last frame, at its speed. `game` gets each event that
    /// the recording peer's game read on the way, with the picture of that event's tick.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] or [`Error::Replay`] if the file can no longer be read, or holds nonsense.
    pub fn play(
        &mut self,
        elapsed: Duration,
        mut game: impl FnMut(&Self, Event<G>),
    ) -> Result<(), Error> {
        let goal = self.within_span(self.time + self.config.rate.ticks(elapsed) * self.speed);
        self.hand_events_to(&mut game)?;
        while self.next.is_some_and(|next| next <= goal.tick()) {
            self.step(&mut game)?;
        }
        self.time = goal;
        Ok(())
    }

    /// Moves on to the next recorded frame, and says whether there was one. Each tick that the peer
    /// ran has a frame, and a pause has one for each time that events came. `game` gets the events.
    ///
    /// # Errors
    ///
    /// It fails as [`play`](Self::play) does.
    pub fn step(&mut self, mut game: impl FnMut(&Self, Event<G>)) -> Result<bool, Error> {
        self.hand_events_to(&mut game)?;
        let has_moved = self.read_frame()?;
        self.hand_events_to(&mut game)?;
        Ok(has_moved)
    }

    /// Jumps to a moment, or to the nearer end of the recording. The events that it passes are
    /// skipped, and those of the tick that it lands on come with the next `play` or `step`.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] for a time that is NaN. It also fails as [`play`](Self::play) does.
    pub fn seek(&mut self, time: impl Into<MatchTime>) -> Result<(), Error> {
        let time = time.into();
        if time.ticks().is_nan() {
            return Err(Error::NotFinite { what: "the time to seek" });
        }
        let goal = self.within_span(time);
        let key = self.reader.key_before(goal.tick())?;
        self.load(key)?;
        self.scene = Scene::empty();
        self.read_frame()?;
        while self.scene.time < goal.tick() && self.next.is_some_and(|next| next <= goal.tick()) {
            self.read_frame()?;
        }
        if self.scene.time < goal.tick() {
            self.scene.events.clear();
        }
        self.time = goal;
        Ok(())
    }

    /// The last frame is shown up to the end of its tick, where its objects have arrived.
    fn within_span(&self, time: MatchTime) -> MatchTime {
        let [first, end] = [self.reader.first, self.reader.last + 1].map(MatchTime::from);
        MatchTime::from_ticks(time.ticks().clamp(first.ticks(), end.ticks()))
    }

    fn load(&mut self, at: Offset) -> Result<(), Error> {
        self.next = None;
        if let Some((header, frames)) = self.reader.block(at)? {
            self.block = Block { at, end: at.after(&header), last: header.last(), frames, read: 0 };
            self.next = Some(header.first());
        }
        Ok(())
    }

    fn read_frame(&mut self) -> Result<bool, Error> {
        let Some(time) = self.next.take() else { return Ok(false) };
        let Block { at, end, last, frames, read } = &mut self.block;
        let mut rest = &frames[*read..];
        self.scene.read(&mut rest, time).map_err(|_| at.damaged())?;
        (*read, self.time) = (frames.len() - rest.len(), time.into());
        if rest.is_empty() {
            let end = *end;
            self.load(end)?;
        } else {
            let advance = take::<u64>(&mut rest).ok().and_then(|ticks| i64::try_from(ticks).ok());
            let next = advance.map(|ticks| time + ticks).filter(|next| next <= last);
            self.next = Some(next.ok_or(at.damaged())?);
        }
        Ok(true)
    }

    fn hand_events_to(&mut self, game: &mut impl FnMut(&Self, Event<G>)) -> Result<(), Error> {
        let events = std::mem::take(&mut self.scene.events);
        let mut rest = events.as_slice();
        while !rest.is_empty() {
            let event = take(&mut rest).and_then(decode).map_err(|_| self.block.at.damaged())?;
            game(self, event);
        }
        Ok(())
    }

    /// How far the replay's time is from its frame's tick towards the next.
    fn share(&self) -> f32 {
        (self.time - MatchTime::from(self.scene.time)).clamp(0.0, 1.0) as f32
    }
}

impl<G: Game> Picture<G> for Replay<G> {
    fn objects(&self) -> impl Iterator<Item = Object<'_, G>> {
        let tracks = self.scene.objects.present.iter();
        tracks.map(|track| self.scene.object(track, &self.config, self.share()))
    }

    fn object(&self, object: ObjectId) -> Option<Object<'_, G>> {
        let tracks = &self.scene.objects;
        let track = tracks.present.iter().chain(&tracks.gone).find(|track| track.id == object)?;
        Some(self.scene.object(track, &self.config, self.share()))
    }

    fn projectiles(&self) -> impl Iterator<Item = Projectile<'_, G::Shot>> {
        let tracks = self.scene.shots.present.iter();
        tracks.map(|track| self.scene.projectile(track, &self.config, self.share()))
    }

    fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.scene.contacts.iter().copied()
    }

    fn match_state(&self) -> &G::Match {
        &self.scene.match_state
    }

    fn current_tick(&self) -> Tick {
        self.scene.tick()
    }

    fn match_time(&self) -> MatchTime {
        self.time - self.scene.shift as f64
    }

    fn me(&self) -> Option<PeerId> {
        self.scene.standing.me
    }

    fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.scene.standing.members.iter().copied()
    }

    fn join_data(&self, peer: PeerId) -> Option<&[u8]> {
        self.scene.standing.players.get(&peer).map(|player| player.join_data.as_slice())
    }

    fn player_id(&self, peer: PeerId) -> Option<PlayerId> {
        self.scene.standing.players.get(&peer).map(|player| player.id)
    }

    fn is_spectator(&self, peer: PeerId) -> bool {
        self.scene.standing.players.get(&peer).is_some_and(|player| player.is_spectator)
    }

    fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        self.scene.links.iter().find(|&&(other, _)| other == peer).map(|&(_, it)| it.into())
    }

    fn start(&self) -> Option<Start> {
        self.scene.standing.start
    }

    fn last_grant(&self, item: u16) -> Option<(Prize, PeerId)> {
        self.scene.standing.grants.iter().copied().find(|(prize, _)| prize.item() == item)
    }

    fn rule(&self) -> Rule {
        self.scene.standing.rule
    }
}

impl<G: Game> fmt::Debug for Replay<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("span", &self.span())
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}
