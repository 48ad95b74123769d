//! An object's state on the wire, as its difference from one that the receiver has acknowledged.

use std::sync::Arc;

use serde_bytes::Bytes;
use smallvec::SmallVec;

use super::frame::{Discontinuities, Frame, Ride, Shape, Stance, State};
use super::history::Sample;
use crate::values::{Data, Fixed, Malformed, ObjectId, put, take};

/// The oldest baseline, in ticks. Every history is at least this long.
pub(super) const OLDEST_BASELINE: i64 = 127;

/// The bits of the mask, in the order in which their fields follow it.
const POSITION: u8 = 1;
const VELOCITY: u8 = 1 << 1;
const STANCE: u8 = 1 << 2;
const SHAPE: u8 = 1 << 3;
const LEAPS: u8 = 1 << 4;
const RIDE: u8 = 1 << 5;
const STATE: u8 = 1 << 6;
const PACING: u8 = 1 << 7;
/// Set in the baseline's byte if the game's state comes as (index, byte) pairs, not whole.
const PATCHED: u8 = 1 << 7;

/// How the states before and after this one are spaced out. It takes one byte.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pacing {
    /// How many ticks ago the object last rested, if the receiver may not know; at most 127.
    pub(super) awake: Option<u8>,
    /// Whether the next state may be a second away, because the receiver is far off.
    pub(super) culled: bool,
}

const CULLED: u8 = 1 << 7;

/// `base` is the baseline and its age in ticks.
pub(super) fn write<S>(
    out: &mut Vec<u8>,
    id: ObjectId,
    sample: &Sample<S>,
    base: Option<(&Sample<S>, u8)>,
    pacing: Pacing,
) {
    let (new, old) = (&sample.frame, base.map(|(base, _)| base.frame).unwrap_or_default());
    put(out, &id);
    let head = out.len();
    out.extend_from_slice(&[0, base.map_or(0, |(_, age)| age)]);
    macro_rules! field {
        ($bit:expr, $changed:expr, $value:expr) => {
            if $changed {
                out[head] |= $bit;
                put(out, &$value);
            }
        };
    }
    field!(POSITION, new.position != old.position, new.position.minus(old.position));
    field!(VELOCITY, new.velocity != old.velocity, new.velocity.minus(old.velocity));
    field!(STANCE, new.stance != old.stance, new.stance);
    field!(SHAPE, new.shape != old.shape, new.shape);
    field!(LEAPS, new.discontinuities != old.discontinuities, new.discontinuities);
    field!(RIDE, new.ride != old.ride, new.ride);
    let (new, old) = (&*sample.state.bytes, base.map(|(base, _)| &*base.state.bytes));
    if old != Some(new) {
        let patch = old.filter(|old| old.len() == new.len()).map(|old| {
            let changed = (0..new.len()).filter(|&i| new[i] != old[i]);
            changed.flat_map(|i| [i as u8, new[i]]).collect::<SmallVec<[u8; 32]>>()
        });
        let patch = patch.filter(|patch| patch.len() < new.len());
        out[head + 1] |= if patch.is_some() { PATCHED } else { 0 };
        field!(STATE, true, Bytes::new(patch.as_deref().unwrap_or(new)));
    }
    let pacing = pacing.awake.unwrap_or(0) | if pacing.culled { CULLED } else { 0 };
    field!(PACING, pacing != 0, pacing);
}

pub(super) struct Delta<'a> {
    pub(super) id: ObjectId,
    /// The baseline's age in ticks.
    pub(super) base: Option<u8>,
    pub(super) pacing: Pacing,
    position: Option<Fixed>,
    velocity: Option<Fixed>,
    stance: Option<Stance>,
    shape: Option<Shape>,
    discontinuities: Option<Discontinuities>,
    ride: Option<Option<Ride>>,
    state: Option<&'a [u8]>,
    patched: bool,
}

impl<'a> Delta<'a> {
    pub(super) fn read(input: &mut &'a [u8]) -> Result<Self, Malformed> {
        let (id, mask, base): (ObjectId, u8, u8) = take(input)?;
        macro_rules! field {
            ($bit:expr) => {
                if mask & $bit == 0 { None } else { Some(take(input)?) }
            };
        }
        Ok(Self {
            id,
            base: Some(base & !PATCHED).filter(|&age| age > 0),
            patched: base & PATCHED != 0,
            position: field!(POSITION),
            velocity: field!(VELOCITY),
            stance: field!(STANCE),
            shape: field!(SHAPE),
            discontinuities: field!(LEAPS),
            ride: field!(RIDE),
            state: field!(STATE),
            pacing: field!(PACING).map_or(Pacing::default(), |byte: u8| Pacing {
                awake: Some(byte & !CULLED).filter(|&age| age > 0),
                culled: byte & CULLED != 0,
            }),
        })
    }

    /// `latest` is the newest state known, which is shared if this one turns out to be the same.
    pub(super) fn apply<S: Data>(
        &self,
        base: Option<&Sample<S>>,
        latest: &Arc<State<S>>,
    ) -> Result<(Frame, Arc<State<S>>), Malformed> {
        let old = base.map(|base| base.frame).unwrap_or_default();
        let frame = Frame {
            position: old.position.plus(self.position.unwrap_or_default()),
            velocity: old.velocity.plus(self.velocity.unwrap_or_default()),
            stance: self.stance.unwrap_or(old.stance),
            shape: self.shape.unwrap_or(old.shape),
            discontinuities: self.discontinuities.unwrap_or(old.discontinuities),
            ride: self.ride.unwrap_or(old.ride),
        };
        let decode = |bytes: &[u8]| {
            if *bytes == *latest.bytes { Ok(latest.clone()) } else { State::decode(bytes) }
        };
        let state = match (self.state, base) {
            (Some(whole), _) if !self.patched => decode(whole)?,
            (Some(patch), Some(base)) => {
                let mut bytes = SmallVec::<[u8; 64]>::from_slice(&base.state.bytes);
                for &[index, byte] in patch.as_chunks().0 {
                    *bytes.get_mut(usize::from(index)).ok_or(Malformed)? = byte;
                }
                decode(&bytes)?
            }
            (None, Some(base)) => base.state.clone(),
            (_, None) => return Err(Malformed),
        };
        Ok((frame, state))
    }
}
