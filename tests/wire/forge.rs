//! Well-formed messages that an honest session would refuse to send.
//!
//! postcard writes a struct as its fields and a variant as its index, so tuples stand in for both.

use jostle::{ObjectId, Tick};

use crate::model::brawl::GUN;
use crate::model::format::encode;
use crate::model::member::Fault;

const STEPS_PER_PIXEL: f32 = 16.0;
const SPEED_STEPS_PER_PIXEL: f32 = 4.0;

fn short(tick: Tick) -> [u8; 2] {
    (tick.number() as u16).to_le_bytes()
}

fn fixed(vector: [f32; 2], steps: f32) -> [i32; 2] {
    vector.map(|part| (part * steps) as i32)
}

/// A whole state, with no baseline, that puts a peer's first object here.
pub fn place(object: ObjectId, at: [f32; 2]) -> Fault {
    let (preamble, id, age, baseline) = (0_u8, (1_u8, object.creator()), 1_u8, 0_u8);
    let (x_y_and_state, whole_state) = (0b100_0011_u8, (4_u8 << 1, [0_u8; 4]));
    let keyframe = (age, baseline, x_y_and_state, fixed(at, STEPS_PER_PIXEL), whole_state);
    Fault::Cargo(encode(&(preamble, id, keyframe)))
}

/// Ends an object at the origin, with every field of its last state zero.
pub fn despawn(object: ObjectId) -> Fault {
    let (generation, orphan, tick, frame, state) = (0_u8, 0_u8, [0_u8; 2], [0_u8; 18], [0_u8; 4]);
    Fault::Deed(encode(&(2_u8, object, generation, orphan, tick, frame, &state[..])))
}

/// Confirms that a shot of the gun hit `target`.
pub fn verdict(shooter: ObjectId, target: ObjectId, tick: Tick) -> Fault {
    let (shot, life, part, splash, data) = ((shooter.creator(), 0_u32), 0_u32, 0_u8, false, 0_u8);
    let (point, offset, direction) = ([0_i32; 2], [0_i32; 2], [127_i8, 0]);
    let hit = (shot, shooter, GUN, target, life, part, short(tick), point, offset, direction);
    Fault::Deed(encode(&(0_u8, hit, splash, data)))
}

/// A shot of the gun, straight up.
pub fn shot(shooter: ObjectId, tick: Tick, origin: [f32; 2], speed: f32) -> Fault {
    let (delay, view_delay, data) = (0_u8, 0_u16, 0_u8);
    let (origin, velocity) =
        (fixed(origin, STEPS_PER_PIXEL), fixed([0.0, -speed], SPEED_STEPS_PER_PIXEL));
    let spawn = (shooter, GUN, short(tick), delay, origin, velocity, view_delay, data);
    Fault::Event(encode(&([0_u8, 0], spawn)))
}

/// The match's decree with this number, which closes it to joiners.
pub fn closing_decree(epoch: u64) -> Fault {
    Fault::Event(encode(&([2_u8, 0], epoch, 6_u8, false)))
}

/// Says that the sender's first shot flies on from the origin with this velocity.
pub fn redirect(velocity: [f32; 2]) -> Fault {
    let (number, age, position, bounces) = (0_u32, 0_u32, [0.0_f32; 2], 0_u8);
    Fault::Event(encode(&([0_u8, 3], number, age, position, velocity, bounces)))
}
