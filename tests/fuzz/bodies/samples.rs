//! Inputs for the `session` target to start from, made of the traffic of honest matches.

use std::collections::{BTreeMap, BTreeSet};

use super::session::{Act, Step, party, perform};
use crate::model::format::{Packet, Reassembly, Section, deed_in, encode};
use crate::model::member::{Edit, Fault};
use crate::model::party::Tapped;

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
    for Tapped { from, to, bytes } in traffic {
        let Some(packet) = Packet::parse(bytes) else { continue };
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
        found.extend((packet.cargo.len() > 2).then_some(Fault::Cargo(packet.cargo)));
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

/// What sets a message apart from those of other kinds, and a habit of changing all like it.
fn kind_and_habit(fault: &Fault, edit: Edit) -> (Vec<u8>, Fault) {
    match fault {
        Fault::Event(event) => {
            // Combat, queued and urgent events have a second variant, and requests a third.
            let depth = match event[..] {
                [1, 1, ..] => 3,
                [0..=2, ..] => 2,
                _ => 1,
            };
            let decree = event.get(3).filter(|_| event.starts_with(&[2, 0]));
            let kind = [0].iter().chain(&event[..depth]).chain(decree).copied().collect();
            (kind, Fault::EveryEvent(event[..depth].to_vec(), edit))
        }
        Fault::Deed(deed) => (vec![1, deed[0]], Fault::EveryDeed(deed[0], edit)),
        Fault::Cargo(cargo) => (vec![2, cargo[0]], Fault::EveryCargo(edit)),
        _ => (vec![3], Fault::Datagram(edit)),
    }
}

/// For the arbiter and each guest: every history, and every kind of message repeated and changed.
pub fn scripts() -> Vec<Vec<u8>> {
    let mut scripts = Vec::new();
    for faulty in 0..3 {
        let mut kinds = BTreeSet::new();
        let mut add = |parts: &[&[Step]]| {
            scripts.push([vec![faulty], script(&parts.concat())].concat());
        };
        for (history, traffic, sent) in recordings(faulty.into()) {
            add(&[&history]);
            // The latest of each kind is the one that best fits the end of the history.
            for fault in sent.into_iter().rev() {
                let size = encode(&fault).len() as u16;
                let edit = |at| Edit { at, remove: 1, insert: vec![1] };
                let (kind, _) = kind_and_habit(&fault, Edit::default());
                if kinds.insert(kind) {
                    for at in [size / 4, size / 2, size * 3 / 4] {
                        add(&[&[Step::ToAll(kind_and_habit(&fault, edit(at)).1)], &history]);
                    }
                    add(&[&[Step::ToOne(faulty + 1, fault.clone())], &history]);
                    add(&[&history, &[Step::ToAll(fault)]]);
                }
            }
            for (back, Tapped { bytes, .. }) in (0..).zip(traffic.into_iter().rev()) {
                if faulty == 0 && kinds.insert(vec![4, bytes[0]]) {
                    let replay = Step::Replay(back, Edit::default());
                    add(&[&history, &[Step::Stranger(0, bytes), replay]]);
                }
            }
        }
    }
    scripts
}
