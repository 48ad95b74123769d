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
    let preamble = 0_u8;
    let id = (1_u8, object.creator());
    let age = 1_u8;
    let baseline = 0_u8;
    let x_y_and_state = 0b100_0011_u8;
    let whole_state = (4_u8 << 1, [0_u8; 4]);
    let keyframe = (age, baseline, x_y_and_state, fixed(at, STEPS_PER_PIXEL), whole_state);
    Fault::Cargo(encode(&(preamble, id, keyframe)))
}

/// Ends an object at the origin, with every field of its last state zero.
pub fn despawn(object: ObjectId) -> Fault {
    let generation = 0_u8;
    let orphan = 0_u8;
    let tick = [0_u8; 2];
    let frame = [0_u8; 18];
    let state = [0_u8; 4];
    Fault::Deed(encode(&(2_u8, object, generation, orphan, tick, frame, &state[..])))
}

/// Confirms that a shot of the gun hit `target`.
pub fn verdict(shooter: ObjectId, target: ObjectId, tick: Tick) -> Fault {
    let shot = (shooter.creator(), 0_u32);
    let life = 0_u32;
    let part = 0_u8;
    let splash = false;
    let data = 0_u8;
    let point = [0_i32; 2];
    let offset = [0_i32; 2];
    let direction = [127_i8, 0];
    let hit = (shot, shooter, GUN, target, life, part, short(tick), point, offset, direction);
    Fault::Deed(encode(&(0_u8, hit, splash, data)))
}

/// A shot of the gun, straight up.
pub fn shot(shooter: ObjectId, tick: Tick, origin: [f32; 2], speed: f32) -> Fault {
    let delay = 0_u8;
    let view_delay = 0_u16;
    let referee = shooter.creator();
    let data = 0_u8;
    let origin = fixed(origin, STEPS_PER_PIXEL);
    let velocity = fixed([0.0, -speed], SPEED_STEPS_PER_PIXEL);
    let spawn = (shooter, GUN, short(tick), delay, origin, velocity, view_delay, referee, data);
    Fault::Event(encode(&([0_u8, 0], spawn)))
}

/// The match's decree with this number, which closes it to joiners.
pub fn closing_decree(epoch: u64) -> Fault {
    let (rank, by) = (0_u32, 0_u32);
    Fault::Event(encode(&([2_u8, 0], rank, epoch, 6_u8, by, 0_u8, false)))
}

/// Says that the sender's first shot flies on from the origin with this velocity.
pub fn redirect(velocity: [f32; 2]) -> Fault {
    let number = 0_u32;
    let age = 0_u32;
    let position = [0.0_f32; 2];
    let bounces = 0_u8;
    Fault::Event(encode(&([0_u8, 3], number, age, position, velocity, bounces)))
}
