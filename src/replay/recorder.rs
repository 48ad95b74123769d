//! Turns a session's pictures and events into blocks, for a file and for the killcam.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::block::{KEY_INTERVAL, OpenBlock};
use super::frame::{Head, ObjectLook, ShotLook, Standing};
use super::label::Label;
use super::picture::Picture;
use super::tracks::TrackWriter;
use crate::clock::Tick;
use crate::codec::{encode, put};
use crate::config::Config;
use crate::contact::report::Contact;
use crate::event::Event;
use crate::game::Game;
use crate::values::{ObjectId, ShotId, Step};

/// A block is written when it is this old or this large. A crash loses no more.
const BLOCK_TIME: Duration = Duration::from_secs(1);
const BLOCK_BYTES: usize = 256 * 1024;
const USUAL_BLOCK_BYTES: usize = 8 * 1024;
const LINK_INTERVAL: Duration = Duration::from_millis(500);

/// The blocks from one key frame to the next.
#[derive(Clone)]
struct Stretch {
    first: Tick,
    blocks: Vec<u8>,
}

pub(crate) struct Recorder {
    label: Vec<u8>,
    step: Step,
    /// The lock is never taken. It lets a session be `Sync` with a writer that is not.
    file: Option<Mutex<Box<dyn Write + Send>>>,
    /// Why the file was given up, until the game is told.
    failure: Option<io::Error>,
    killcam: VecDeque<Stretch>,
    killcam_ticks: i64,

    /// With the time at which it is due.
    open: Option<(OpenBlock, Duration)>,
    blocks_until_key: usize,
    /// The match's tick in the latest frame, and how far the recording's time is ahead of it.
    latest: Option<Tick>,
    shift: i64,
    links_due: Duration,
    standing: Vec<u8>,
    match_state: Vec<u8>,
    contacts: Vec<Contact>,
    objects: TrackWriter<ObjectId, ObjectLook>,
    shots: TrackWriter<ShotId, ShotLook>,
    /// Those that have been read since the latest frame.
    events: Vec<u8>,
    scratch: Vec<u8>,
}

impl Recorder {
    pub(crate) fn new<G: Game>(config: &Config) -> Self {
        Self {
            label: Label::of::<G>(config).to_bytes(),
            step: config.step,
            file: None,
            failure: None,
            killcam: VecDeque::new(),
            killcam_ticks: config.rate.ticks(config.killcam).ceil() as i64,
            open: None,
            blocks_until_key: 0,
            latest: None,
            shift: 0,
            links_due: Duration::ZERO,
            standing: Vec::new(),
            match_state: Vec::new(),
            contacts: Vec::new(),
            objects: TrackWriter::default(),
            shots: TrackWriter::default(),
            events: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// A copy that carries on from here, in memory alone.
    pub(crate) fn without_file(&self) -> Self {
        Self {
            label: self.label.clone(),
            file: None,
            failure: None,
            killcam: self.killcam.clone(),
            open: self.open.clone(),
            standing: self.standing.clone(),
            match_state: self.match_state.clone(),
            contacts: self.contacts.clone(),
            objects: self.objects.clone(),
            shots: self.shots.clone(),
            events: self.events.clone(),
            scratch: Vec::new(),
            ..*self
        }
    }

    pub(crate) fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.has_file() || self.killcam_ticks > 0
    }

    /// Writes to `file` from the next frame on, in place of any other.
    pub(crate) fn start_file(&mut self, mut file: Box<dyn Write + Send>) -> io::Result<()> {
        file.write_all(&self.label).and_then(|()| file.flush())?;
        self.close_block();
        self.blocks_until_key = 0;
        self.file = Some(Mutex::new(file));
        Ok(())
    }

    pub(crate) fn end_file(&mut self) {
        self.close_block();
        self.file = None;
    }

    pub(crate) fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    /// Events about joiners that did not get in are left out, as they can name addresses.
    pub(crate) fn note<G: Game>(&mut self, event: &Event<G>) {
        use Event::{JoinFailed, JoinRequested, PeerRefused, RecordingFailed};
        if let JoinFailed { .. }
        | JoinRequested { .. }
        | PeerRefused { .. }
        | RecordingFailed { .. } = event
        {
            return;
        }
        self.scratch.clear();
        put(&mut self.scratch, event);
        put(&mut self.events, &serde_bytes::Bytes::new(&self.scratch));
    }

    pub(crate) fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub(crate) fn has_frames(&self) -> bool {
        self.latest.is_some()
    }

    pub(crate) fn has_frame_of(&self, tick: Tick) -> bool {
        self.latest == Some(tick)
    }

    /// Whether the next frame must have the standing, changed or not.
    pub(crate) fn is_key_due(&self) -> bool {
        self.open.is_none() && self.blocks_until_key == 0
    }

    /// `decided` is the standing and the encoded match state, if either may have changed.
    pub(crate) fn add_frame<G: Game>(
        &mut self,
        picture: &impl Picture<G>,
        decided: Option<(Standing, Vec<u8>)>,
        now: Duration,
    ) {
        let (tick, is_key) = (picture.current_tick(), self.is_key_due());
        if let Some(latest) = self.latest.replace(tick).filter(|&latest| latest > tick) {
            self.shift = self.shift.saturating_add(latest + 1 - tick);
        }
        let time = tick + self.shift;
        let (block, _) = self.open.get_or_insert_with(|| {
            let frames = Vec::with_capacity(USUAL_BLOCK_BYTES);
            (OpenBlock { is_key, first: time, last: time, frames }, now + BLOCK_TIME)
        });

        let links = (is_key || now >= self.links_due).then(|| {
            self.links_due = now + LINK_INTERVAL;
            let figures = |peer| Some((peer, picture.peer_stats(peer)?.into()));
            picture.peers().filter_map(figures).collect()
        });
        let has_same_contacts = picture.contacts().eq(self.contacts.iter().copied());
        let contacts = (is_key || !has_same_contacts).then(|| {
            self.contacts = picture.contacts().collect();
            self.contacts.clone()
        });
        let (standing, match_state) = decided.unzip();
        let standing = standing.map(|standing| encode(&standing));
        let head = Head {
            advance: (time - std::mem::replace(&mut block.last, time)).unsigned_abs(),
            shift: self.shift,
            standing: news(&mut self.standing, standing, is_key),
            match_state: news(&mut self.match_state, match_state, is_key),
            links,
            contacts,
            events: &self.events,
        };
        let out = &mut block.frames;
        put(out, &head);
        self.events.clear();

        for object in picture.objects() {
            self.objects.write(ObjectLook::sighting(&object, self.step), is_key, out);
        }
        self.objects.end_frame(out);
        for shot in picture.projectiles() {
            self.scratch.clear();
            put(&mut self.scratch, shot.data);
            self.shots.write(
                ShotLook::sighting(&shot, &self.scratch, tick, self.step),
                is_key,
                out,
            );
        }
        self.shots.end_frame(out);
    }

    pub(crate) fn write_if_due(&mut self, now: Duration) {
        let is_due =
            |(block, due): &(OpenBlock, _)| now >= *due || block.frames.len() > BLOCK_BYTES;
        if self.open.as_ref().is_some_and(is_due) {
            self.close_block();
        }
    }

    fn close_block(&mut self) {
        let Some((block, _)) = self.open.take() else { return };
        let Some(bytes) = block.seal() else {
            self.killcam.clear();
            self.blocks_until_key = 0;
            return self.give_up_file(io::Error::other("one frame has over 16 MiB of messages"));
        };
        self.blocks_until_key = self.blocks_until_key.checked_sub(1).unwrap_or(KEY_INTERVAL - 1);
        if self.killcam_ticks > 0 {
            self.keep(&block, &bytes);
        }
        if let Some(file) = &mut self.file {
            let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
            if let Err(cause) = file.write_all(&bytes).and_then(|()| file.flush()) {
                self.give_up_file(cause);
            }
        }
    }

    fn give_up_file(&mut self, cause: io::Error) {
        if self.file.take().is_some() {
            self.failure = Some(cause);
        }
    }

    fn keep(&mut self, block: &OpenBlock, bytes: &[u8]) {
        if block.is_key {
            self.killcam.push_back(Stretch { first: block.first, blocks: Vec::new() });
        }
        if let Some(latest) = self.killcam.back_mut() {
            latest.blocks.extend(bytes);
        }
        // In a pause, messages can add any number of stretches to one tick.
        let most = self.killcam_ticks as usize + 2;
        let reach = block.last - self.killcam_ticks;
        while self.killcam.len() > most || self.killcam.get(1).is_some_and(|it| it.first <= reach) {
            self.killcam.pop_front();
        }
    }

    /// What is kept in memory, as a file.
    pub(crate) fn killcam(&self) -> Vec<u8> {
        let mut file = self.label.clone();
        self.killcam.iter().for_each(|stretch| file.extend(&stretch.blocks));
        file.extend(self.open.as_ref().and_then(|(block, _)| block.seal()).unwrap_or_default());
        file
    }
}

/// Keeps the latest encoding of something, and gives it if a frame must have it.
fn news(known: &mut Vec<u8>, latest: Option<Vec<u8>>, is_key: bool) -> Option<&serde_bytes::Bytes> {
    *known = latest.filter(|latest| is_key || latest != known)?;
    Some(serde_bytes::Bytes::new(known))
}
