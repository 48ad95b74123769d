//! A member speaks only for itself, and only in well-formed data.
//!
//! Each forgery is also sent by the one peer that may send it, which shows that it is refused for
//! its sender and not for its form.

use jostle::{Departure, Event, Status};

use crate::checks::{GUEST, HOST, OTHER, SECOND, SEEDS, calm};
use crate::forge;
use crate::model::member::{Edit, Fault};
use crate::model::party::Party;

/// The decree that follows those of the two joins.
const NEXT_EPOCH: u64 = 3;

/// Whether a peer ever believes the faulty member that an object is high in the air.
fn believes_in_flight(party: &mut Party, owner: usize, witness: usize) -> bool {
    let fighter = party.fighter(owner);
    (0..SECOND).any(|_| {
        party.commit(None, forge::place(fighter, [0.0, -300.0]));
        party.play(1);
        party.net(witness).object(fighter).unwrap().latest_motion().position()[1] != 0.0
    })
}

#[test]
fn a_member_moves_its_own_object_and_no_other() {
    for seed in SEEDS {
        for (faulty, owner, witness) in [(GUEST, OTHER, HOST), (HOST, OTHER, GUEST)] {
            let mut party = calm(seed, Some(faulty));
            assert!(!believes_in_flight(&mut party, owner, witness));
            assert!(!believes_in_flight(&mut party, owner, owner));
            assert!(believes_in_flight(&mut party, faulty, witness));
        }
    }
}

#[test]
fn a_member_despawns_its_own_object_and_is_dropped_for_despawning_anothers() {
    for seed in SEEDS {
        let mut party = calm(seed, Some(GUEST));
        let own = party.fighter(GUEST);
        let others = party.fighter(OTHER);
        party.commit(None, forge::despawn(own));
        party.play(SECOND / 2);
        assert!(party.net(HOST).object(own).is_none());
        assert_eq!(party.departures(HOST), []);

        party.commit(None, forge::despawn(others));
        party.assert_dropped_as_malformed(GUEST);
        assert!([HOST, OTHER].iter().all(|&place| party.net(place).object(others).is_some()));
    }
}

#[test]
fn a_member_gives_verdicts_for_its_own_object_and_is_dropped_for_anothers() {
    for seed in SEEDS {
        let mut party = calm(seed, Some(GUEST));
        let [shooter, own, others] = [HOST, GUEST, OTHER].map(|place| party.fighter(place));
        let tick = party.net(GUEST).current_tick();
        party.commit(None, forge::verdict(shooter, own, tick));
        party.commit(None, forge::verdict(shooter, others, tick));
        party.assert_dropped_as_malformed(GUEST);
        for place in [HOST, OTHER] {
            let hits = |on| party.count(place, |e| matches!(e, Event::Hit(h) if h.target == on));
            assert_eq!((hits(own), hits(others)), (1, 0));
        }
    }
}

#[test]
fn only_the_arbiter_decrees() {
    for seed in SEEDS {
        let mut party = calm(seed, Some(HOST));
        party.commit(None, forge::closing_decree(NEXT_EPOCH));
        party.play(SECOND / 2);
        assert!(!party.net(GUEST).is_open() && !party.net(OTHER).is_open());

        let mut party = calm(seed, Some(GUEST));
        party.commit(None, forge::closing_decree(NEXT_EPOCH));
        party.assert_dropped_as_malformed(GUEST);
        assert!(party.net(HOST).is_open() && party.net(OTHER).is_open());
    }
}

fn malformations() -> [Fault; 5] {
    // The prefix and a header that reports no loss.
    let first_section = 11;
    [
        Fault::Event(vec![99]),
        Fault::Deed(vec![99]),
        Fault::Message(vec![0, 2, 0xff, 0xff]),
        Fault::Cargo(vec![0x20, 200]),
        Fault::Datagram(Edit { at: first_section, remove: Some(0), insert: vec![99] }),
    ]
}

#[test]
fn a_guest_that_sends_malformed_data_is_dropped_and_told_why() {
    for (seed, fault) in (0..).zip(malformations()) {
        let mut party = calm(seed, Some(GUEST));
        party.commit(None, fault);
        party.assert_dropped_as_malformed(GUEST);
        assert_eq!(party.net(GUEST).status(), Status::Closed);
        let told = |e: &_| matches!(e, &Event::Closed { reason: Departure::Malformed, .. });
        assert_eq!(party.count(GUEST, told), 1);
    }
}

#[test]
fn malformed_data_that_reaches_one_peer_drops_its_sender_everywhere() {
    for (seed, fault) in (0..).zip(malformations()) {
        for victim in [HOST, OTHER] {
            let mut party = calm(seed, Some(GUEST));
            party.commit(Some(victim), fault.clone());
            party.assert_dropped_as_malformed(GUEST);
        }
    }
}

#[test]
fn an_arbiter_that_sends_malformed_data_is_replaced() {
    for (seed, fault) in (0..).zip(malformations()) {
        let mut party = calm(seed, Some(HOST));
        party.commit(None, fault);
        party.assert_dropped_as_malformed(HOST);
        let successor = party.id(GUEST).min(party.id(OTHER));
        assert_eq!(party.net(OTHER).arbiter(), Some(successor));
    }
}
