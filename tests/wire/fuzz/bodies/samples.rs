//! Inputs for the `session` target to start from, made of the traffic of honest matches.

use std::collections::{BTreeMap, BTreeSet};

use super::session::{Act, Step, party, perform};
use crate::model::format::{Reassembly, Section, deed_in, encode};
use crate::model::member::{Edit, Fault};
use crate::model::party::Tapped;

/// How far into a message extreme values are tried. Longer ones are lists that repeat themselves.
const LONGEST_SWEEP: usize = 160;

/// Honest histories that between them make every kind of message cross the wire.
fn histories() -> [Vec<Step>; 8] {
    use Act::*;
    use Step::{Honest, Play};
    [
        vec![Play(30)],
        vec![Honest(0, Predict), Honest(1, Predict), Honest(2, Align), Honest(1, Ride), Play(30)],
        vec![Honest(0, Request), Honest(2, Request), Play(20), Honest(1, Despawn), Play(10)],
        vec![Honest(0, Ready), Honest(1, Ready), Honest(2, Ready), Honest(1, Respawn), Play(25)],
        vec![Play(10), Honest(0, Invite), Honest(1, Uncompensate), Play(40)],
        vec![Play(10), Honest(0, Kick), Play(20)],
        vec![Honest(1, Invite), Play(40), Honest(0, Crash), Play(63), Play(20)],
        vec![Honest(2, CutPath), Play(60), Honest(2, Leave), Play(20)],
    ]
}

/// The events, deeds, messages and cargo in these datagrams, each as the fault that repeats it.
fn contents<'a>(traffic: impl IntoIterator<Item = &'a Tapped>) -> Vec<Fault> {
    let (mut streams, mut found) = (BTreeMap::<_, Reassembly>::new(), Vec::new());
    for Tapped { from, to, opened, .. } in traffic {
        let Some(packet) = opened.clone() else { continue };
        for section in packet.sections {
            let Section::Chunk { stream, number, bytes } = section else { continue };
            for message in streams.entry((from, to, stream)).or_default().add(number, &bytes) {
                found.push(match deed_in(&message) {
                    _ if stream > 0 => Fault::Message(message),
                    Some((_, deed)) => Fault::Deed(deed),
                    None => Fault::Event(message),
                });
            }
        }
        found.extend((packet.cargo.len() > 1).then_some(Fault::Cargo(packet.cargo)));
    }
    found
}

fn script(steps: &[Step]) -> Vec<u8> {
    steps.iter().flat_map(encode).collect()
}

/// Each history, its datagrams, and what the member in the place `faulty` sent in them.
pub fn recordings(faulty: usize) -> impl Iterator<Item = (Vec<Step>, Vec<Tapped>, Vec<Fault>)> {
    histories().into_iter().map(move |history| {
        let mut party = party(faulty);
        perform(&mut party, &script(&history));
        let address = party.address(faulty);
        let own = contents(party.traffic.iter().filter(|tapped| tapped.from == address));
        (history, std::mem::take(&mut party.traffic), own)
    })
}

/// The leading bytes of an event that are variants, and so say what kind it is.
fn variants(event: &[u8]) -> &[u8] {
    // Combat, queued and urgent events have a second variant, and requests a third.
    match event {
        [1, 1, ..] => &event[..3],
        [0..=2, ..] => &event[..2],
        _ => &event[..1],
    }
}

/// What sets a message apart from those of other kinds.
fn kind(fault: &Fault) -> Vec<u8> {
    match fault {
        // A decree's own variant follows its epoch.
        Fault::Event(decree) if decree.starts_with(&[2, 0]) => vec![0, 2, 0, decree[3]],
        Fault::Event(event) => [&[0], variants(event)].concat(),
        Fault::Deed(deed) => vec![1, deed[0]],
        Fault::Cargo(cargo) => vec![2, cargo[0] >> 5 & 1],
        _ => vec![3],
    }
}

/// The habit of making this change to every message like this one.
fn habit(fault: &Fault, edit: Edit) -> Fault {
    match fault {
        Fault::Event(event) => Fault::EveryEvent(variants(event).to_vec(), edit),
        Fault::Deed(deed) => Fault::EveryDeed(deed[0], edit),
        Fault::Cargo(_) => Fault::EveryCargo(edit),
        _ => Fault::Datagram(edit),
    }
}

/// The ends of each type's range, which are what overflows. Random mutation rarely writes them.
fn extremes() -> [Vec<u8>; 7] {
    [
        encode(&0_u8),
        encode(&i8::MAX),
        encode(&u16::MAX),
        encode(&i32::MIN),
        encode(&i32::MAX),
        encode(&i64::MIN),
        encode(&i64::MAX),
    ]
}

/// For the arbiter and a guest: every history, and every kind of message repeated, and changed to
/// hold each extreme value at each place.
pub fn scripts() -> Vec<Vec<u8>> {
    let mut scripts = Vec::new();
    for faulty in 0..2 {
        let mut kinds = BTreeSet::new();
        let mut add = |parts: &[&[Step]]| {
            scripts.push([vec![faulty], script(&parts.concat())].concat());
        };
        for (history, traffic, sent) in recordings(faulty.into()) {
            add(&[&history]);
            // The latest of each kind is the one that best fits the end of the history.
            for fault in sent.into_iter().rev().filter(|fault| kinds.insert(kind(fault))) {
                for at in 0..encode(&fault).len().min(LONGEST_SWEEP) as u16 {
                    for insert in extremes() {
                        let habit = habit(&fault, Edit { at, remove: None, insert });
                        add(&[&[Step::ToAll(habit)], &history]);
                    }
                }
                add(&[&[Step::ToOne(faulty + 1, fault.clone())], &history]);
                add(&[&history, &[Step::ToAll(fault)]]);
            }
            for (back, Tapped { bytes, .. }) in (0..).zip(traffic.into_iter().rev()) {
                if kinds.insert(vec![4, bytes[0]]) {
                    let unchanged = Edit { at: 0, remove: Some(0), insert: Vec::new() };
                    let replay = Step::Replay(back, unchanged);
                    add(&[&history, &[Step::Stranger(faulty, bytes), replay]]);
                }
            }
        }
    }
    scripts
}
