//! A list of moving things, each written as its difference from the frame before.
//!
//! A thing is expected to move as it did in the last frame, so most differences are zero or small,
//! and compress well.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::codec::{Malformed, put, take};
use crate::game::Data;
use crate::object::state::State;
use crate::values::Limit;

/// No picture has more objects, or more projectiles.
const MOST: usize = Limit::Peers.max() * Limit::Projectiles.max();

/// A position and a velocity, in their steps.
pub(super) type Motion = [[i32; 2]; 2];

fn combine(a: Motion, b: Motion, by: impl Fn(i32, i32) -> i32) -> Motion {
    let row = |row: usize| [by(a[row][0], b[row][0]), by(a[row][1], b[row][1])];
    [row(0), row(1)]
}

/// One thing in one frame.
pub(super) struct Sighting<'a, Id, Look> {
    pub(super) id: Id,
    pub(super) look: Look,
    /// A value of the game's, encoded.
    pub(super) data: &'a [u8],
    pub(super) motion: Motion,
    pub(super) has_jumped: bool,
}

/// All but `New` and `End` are about the next thing of the frame before. Those that no entry is
/// about are gone.
#[derive(Serialize, Deserialize)]
enum Entry<'a, Id, Look> {
    /// Its stride is the same.
    Steady,
    /// With how much the stride of its position has changed.
    Curved([i32; 2]),
    /// With how much the strides of both its position and its velocity have.
    Moved(Motion),
    Changed {
        look: Option<Look>,
        data: Option<&'a [u8]>,
        by: Motion,
    },
    New {
        id: Id,
        look: Look,
        data: &'a [u8],
        motion: Motion,
        stride: Motion,
    },
    Gone,
    End,
}

#[derive(Clone)]
struct Written<Id, Look> {
    id: Id,
    look: Look,
    data: SmallVec<[u8; 16]>,
    motion: Motion,
    stride: Motion,
}

#[derive(Clone)]
pub(super) struct TrackWriter<Id, Look> {
    /// The things of this frame so far, and then those of the frame before that no entry is about yet.
    things: Vec<Written<Id, Look>>,
    done: usize,
}

impl<Id, Look> Default for TrackWriter<Id, Look> {
    fn default() -> Self {
        Self { things: Vec::new(), done: 0 }
    }
}

impl<Id: Copy + PartialEq + Serialize, Look: Copy + PartialEq + Serialize> TrackWriter<Id, Look> {
    /// In a key frame every thing is written as new, for a reader that starts there.
    pub(super) fn write(&mut self, seen: Sighting<'_, Id, Look>, is_key: bool, out: &mut Vec<u8>) {
        let Sighting { id, look, data, motion, has_jumped } = seen;
        let place = self.done;
        self.done += 1;
        let Some(gone) = self.things[place..].iter().position(|it| it.id == id && !has_jumped)
        else {
            let stride = Motion::default();
            put(out, &Entry::New { id, look, data, motion, stride });
            let data = SmallVec::from_slice(data);
            return self.things.insert(place, Written { id, look, data, motion, stride });
        };
        for _ in self.things.drain(place..place + gone).filter(|_| !is_key) {
            put(out, &Entry::<Id, Look>::Gone);
        }

        let thing = &mut self.things[place];
        let stride = combine(motion, thing.motion, i32::wrapping_sub);
        let by = combine(stride, thing.stride, i32::wrapping_sub);
        let new_look = (look != thing.look).then_some(look);
        let new_data = (!data.iter().eq(&thing.data)).then_some(data);
        let entry = match by {
            _ if is_key => Entry::New { id, look, data, motion, stride },
            _ if new_look.is_some() || new_data.is_some() => {
                Entry::Changed { look: new_look, data: new_data, by }
            }
            [[0, 0], [0, 0]] => Entry::Steady,
            [position, [0, 0]] => Entry::Curved(position),
            _ => Entry::Moved(by),
        };
        put(out, &entry);
        (thing.look, thing.motion, thing.stride) = (look, motion, stride);
        if let Some(data) = new_data {
            thing.data = SmallVec::from_slice(data);
        }
    }

    pub(super) fn end_frame(&mut self, out: &mut Vec<u8>) {
        put(out, &Entry::<Id, Look>::End);
        self.things.truncate(std::mem::take(&mut self.done));
    }
}

pub(super) struct Track<Id, Look> {
    pub(super) id: Id,
    pub(super) look: Look,
    pub(super) data: Arc<State>,
    /// The game's value in the frame before, if that was another.
    pub(super) earlier_data: Option<Arc<State>>,
    pub(super) motion: Motion,
    /// How the motion has changed since the frame before.
    pub(super) stride: Motion,
}

impl<Id, Look> Track<Id, Look> {
    fn moved(self, by: Motion) -> Self {
        let stride = combine(self.stride, by, i32::wrapping_add);
        let motion = combine(self.motion, stride, i32::wrapping_add);
        Self { stride, motion, earlier_data: None, ..self }
    }
}

pub(super) struct Tracks<Id, Look> {
    pub(super) present: Vec<Track<Id, Look>>,
    /// Those that were in the frame before, and are not in this one.
    pub(super) gone: Vec<Track<Id, Look>>,
}

impl<Id, Look> Default for Tracks<Id, Look> {
    fn default() -> Self {
        Self { present: Vec::new(), gone: Vec::new() }
    }
}

impl<Id: DeserializeOwned, Look: DeserializeOwned> Tracks<Id, Look> {
    /// Moves on by one frame. `D` is the type of the game's value.
    pub(super) fn read<D: Data>(&mut self, input: &mut &[u8]) -> Result<(), Malformed> {
        let mut before = std::mem::take(&mut self.present).into_iter();
        self.present.reserve(before.len());
        self.gone.clear();
        while self.present.len() <= MOST {
            let entry = take::<Entry<'_, Id, Look>>(input)?;
            let mut next = |by| before.next().map(|track| track.moved(by)).ok_or(Malformed);
            match entry {
                Entry::Steady => self.present.push(next(Motion::default())?),
                Entry::Curved(position) => self.present.push(next([position, [0, 0]])?),
                Entry::Moved(by) => self.present.push(next(by)?),
                Entry::Changed { look, data, by } => {
                    let mut track = next(by)?;
                    track.look = look.unwrap_or(track.look);
                    if let Some(data) = data.map(State::decode::<D>).transpose()? {
                        track.earlier_data = Some(std::mem::replace(&mut track.data, data));
                    }
                    self.present.push(track);
                }
                Entry::New { id, look, data, motion, stride } => {
                    let data = State::decode::<D>(data)?;
                    self.present.push(Track { id, look, data, earlier_data: None, motion, stride });
                }
                Entry::Gone => self.gone.push(before.next().ok_or(Malformed)?),
                Entry::End => {
                    self.gone.extend(before);
                    return Ok(());
                }
            }
        }
        Err(Malformed)
    }
}
