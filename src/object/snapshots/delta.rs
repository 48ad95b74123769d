//! A keyframe on the wire, as its difference from what an acknowledged one predicts.

use std::sync::Arc;

use smallvec::SmallVec;

use super::track::{Keyframe, Trend};
use crate::clock::Tick;
use crate::codec::{Malformed, put, take};
use crate::config::Config;
use crate::object::snapshot::{Discontinuities, Ride, Shape, Snapshot, Stance};
use crate::object::state::{Decoder, State};
use crate::values::{ObjectId, PeerId, PoseId, Side};

/// The bits of the mask, in the order in which their fields follow it. The mask is a varint, so the
/// seven commonest come first.
const NUMBERS: [u16; 8] = [1, 1 << 1, 1 << 2, 1 << 3, 1 << 7, 1 << 4, 1 << 8, 1 << 9];
const STANCE: u16 = 1 << 5;
const STATE: u16 = 1 << 6;
const SHAPE: u16 = 1 << 10;
const DISCONTINUITIES: u16 = 1 << 11;
const RIDE: u16 = 1 << 12;
const AWAKE: u16 = 1 << 13;
const CULLED: u16 = 1 << 14;

/// In the varint that starts the game's state, or each byte of a patch to it.
const PATCH: usize = 1;
const PATCH_GOES_ON: usize = 2;

/// How the states around a keyframe are spaced out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pacing {
    /// How many ticks before it the object last rested, if the receiver cannot tell.
    pub(super) awake: Option<u8>,
    /// Whether the next may be a second away, however the object moves, as the receiver is far off.
    pub(super) culled: bool,
}

/// The numbers that go as differences: position, velocity, acceleration and drift, x before y.
fn numbers<'a>(
    snapshot: &'a mut Snapshot,
    trend: &'a mut Trend,
) -> impl Iterator<Item = &'a mut i32> {
    let vectors =
        [&mut snapshot.position, &mut snapshot.velocity, &mut trend.acceleration, &mut trend.drift];
    vectors.into_iter().flat_map(|vector| &mut vector.0)
}

/// What a keyframe of `tick` is compared with.
fn expected(base: Option<&Keyframe>, tick: Tick, config: &Config) -> (Snapshot, Trend) {
    base.map(|base| (base.predict(tick, config), base.trend)).unwrap_or_default()
}

fn pack(stance: Stance) -> u16 {
    let pose = stance.pose.map_or(0, |pose| u16::from(pose.number()) + 1);
    pose << 2 | u16::from(stance.facing == Side::Left) << 1 | u16::from(stance.still)
}

fn unpack(bits: u16) -> Stance {
    let pose = (bits >> 2).checked_sub(1).map(|pose| PoseId::new(pose as u8));
    Stance {
        facing: if bits & 2 == 0 { Side::Right } else { Side::Left },
        pose,
        still: bits & 1 == 1,
    }
}

/// Starts an object's entry. Its creator is named only if that is not the sender.
pub(super) fn write_id(out: &mut Vec<u8>, id: ObjectId, sender: PeerId) {
    put(out, &(u64::from(id.serial) << 1 | u64::from(id.creator != sender)));
    if id.creator != sender {
        put(out, &id.creator);
    }
}

/// Ends an entry that only names the keyframe that is in force, by its age in ticks.
pub(super) fn write_mention(out: &mut Vec<u8>, age: i64) {
    put(out, &((age as u64) << 1));
}

/// Ends an entry with a keyframe, for a datagram of the tick `now`.
pub(super) fn write(
    out: &mut Vec<u8>,
    now: Tick,
    key: &Keyframe,
    base: Option<&Keyframe>,
    pacing: Pacing,
    config: &Config,
) {
    let (mut old, mut old_trend) = expected(base, key.tick, config);
    let mut new = key.snapshot;
    let mut trend = key.trend;
    let mut differences = [0; NUMBERS.len()];
    for (difference, (new, old)) in differences
        .iter_mut()
        .zip(numbers(&mut new, &mut trend).zip(numbers(&mut old, &mut old_trend)))
    {
        *difference = new.wrapping_sub(*old);
    }
    let old_state = base.map(|base| &*base.state.bytes);
    let fields = [
        (STANCE, new.stance != old.stance),
        (STATE, old_state != Some(&*key.state.bytes)),
        (SHAPE, new.shape != old.shape),
        (DISCONTINUITIES, new.discontinuities != old.discontinuities),
        (RIDE, new.ride != old.ride),
        (AWAKE, pacing.awake.is_some()),
        (CULLED, pacing.culled),
    ];
    let changes =
        NUMBERS.into_iter().zip(differences.map(|difference| difference != 0)).chain(fields);
    let mask = changes.fold(0, |mask, (bit, changed)| if changed { mask | bit } else { mask });

    let base_age = base.map_or(0, |base| (key.tick - base.tick) as u64 + 1);
    put(out, &(((now - key.tick) as u64) << 1 | 1, base_age, mask));
    differences
        .iter()
        .filter(|&&difference| difference != 0)
        .for_each(|difference| put(out, difference));
    macro_rules! field {
        ($bit:expr, $value:expr) => {
            if mask & $bit != 0 {
                put(out, &$value);
            }
        };
    }
    field!(STANCE, pack(new.stance));
    field!(SHAPE, new.shape);
    field!(DISCONTINUITIES, new.discontinuities);
    field!(RIDE, new.ride);
    field!(AWAKE, pacing.awake.unwrap_or(0));
    if mask & STATE != 0 {
        write_state(out, &key.state.bytes, old_state);
    }
}

/// The game's state goes whole, or as the bytes that have changed if that is shorter.
fn write_state(out: &mut Vec<u8>, new: &[u8], old: Option<&[u8]>) {
    let old = old.filter(|old| old.len() == new.len()).unwrap_or_default();
    let changed: SmallVec<[usize; 8]> = (0..old.len()).filter(|&i| new[i] != old[i]).collect();
    if changed.is_empty() || 2 * changed.len() > new.len() {
        put(out, &(new.len() << 1));
        return out.extend_from_slice(new);
    }
    for (count, &index) in (1..).zip(&changed) {
        let goes_on = if count < changed.len() { PATCH_GOES_ON } else { 0 };
        put(out, &(index << 2 | goes_on | PATCH, new[index]));
    }
}

/// An object's entry in a datagram: its id, the tick of its keyframe, and perhaps that keyframe.
pub(super) fn read<'a>(
    input: &mut &'a [u8],
    sender: PeerId,
    now: Tick,
) -> Result<(ObjectId, Tick, Option<Delta<'a>>), Malformed> {
    let id: u64 = take(input)?;
    let creator = if id & 1 == 1 { take(input)? } else { sender };
    let id = ObjectId { creator, serial: u32::try_from(id >> 1).map_err(|_| Malformed)? };
    let age: u32 = take(input)?;
    let tick = now - i64::from(age >> 1);
    if age & 1 == 0 {
        return Ok((id, tick, None));
    }
    let (base, mask): (u32, u16) = take(input)?;
    macro_rules! field {
        ($bit:expr) => {
            if mask & $bit == 0 { None } else { Some(take(input)?) }
        };
    }
    let mut differences = [0; NUMBERS.len()];
    for (difference, bit) in differences.iter_mut().zip(NUMBERS) {
        *difference = field!(bit).unwrap_or(0);
    }
    let mut delta = Delta {
        tick,
        base: base.checked_sub(1).map(|age| tick - i64::from(age)),
        differences,
        stance: field!(STANCE).map(unpack),
        shape: field!(SHAPE),
        discontinuities: field!(DISCONTINUITIES),
        ride: field!(RIDE),
        pacing: Pacing { awake: field!(AWAKE), culled: mask & CULLED != 0 },
        whole_state: None,
        patch: SmallVec::new(),
    };
    let mut goes_on = mask & STATE != 0;
    while goes_on {
        let head: usize = take(input)?;
        goes_on = head & PATCH != 0 && head & PATCH_GOES_ON != 0;
        if head & PATCH == 0 {
            delta.whole_state = Some(input.split_off(..head >> 1).ok_or(Malformed)?);
        } else {
            delta.patch.push((head >> 2, take(input)?));
        }
    }
    Ok((id, tick, Some(delta)))
}

pub(super) struct Delta<'a> {
    pub(super) tick: Tick,
    /// The tick of its baseline.
    pub(super) base: Option<Tick>,
    pub(super) pacing: Pacing,
    differences: [i32; NUMBERS.len()],
    stance: Option<Stance>,
    shape: Option<Shape>,
    discontinuities: Option<Discontinuities>,
    ride: Option<Option<Ride>>,
    whole_state: Option<&'a [u8]>,
    patch: SmallVec<[(usize, u8); 2]>,
}

impl Delta<'_> {
    /// `latest` is the newest state known, which is shared if this one turns out to be the same.
    pub(super) fn apply(
        &self,
        base: Option<&Keyframe>,
        latest: &Arc<State>,
        decode: Decoder,
        config: &Config,
    ) -> Result<Keyframe, Malformed> {
        let (mut snapshot, mut trend) = expected(base, self.tick, config);
        for (number, difference) in numbers(&mut snapshot, &mut trend).zip(self.differences) {
            *number = number.wrapping_add(difference);
        }
        snapshot.stance = self.stance.unwrap_or(snapshot.stance);
        snapshot.shape = self.shape.unwrap_or(snapshot.shape);
        snapshot.discontinuities = self.discontinuities.unwrap_or(snapshot.discontinuities);
        snapshot.ride = self.ride.unwrap_or(snapshot.ride);
        let bytes = self.whole_state.or(base.map(|base| &*base.state.bytes)).ok_or(Malformed)?;
        let mut bytes = SmallVec::<[u8; 64]>::from_slice(bytes);
        for &(index, byte) in &self.patch {
            *bytes.get_mut(index).ok_or(Malformed)? = byte;
        }
        let state = if *bytes == *latest.bytes { latest.clone() } else { decode(&bytes)? };
        Ok(Keyframe { tick: self.tick, snapshot, trend, state })
    }
}
