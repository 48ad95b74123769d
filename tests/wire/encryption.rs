//! What a room key hides, and whom it keeps out. `junk` has the altered and replayed datagrams.

use jostle::{Event, Lag, Refusal, RoomKey, Status};

use crate::checks::{GUEST, HOST, OTHER, SECOND, SEEDS};
use crate::model::brawl::{Mood, config};
use crate::model::party::Party;

const KEY: RoomKey = RoomKey::from_bytes([7; 32]);
const SECRET: &str = "the rocket launcher is behind the waterfall";

fn party(seed: u64, key: Option<RoomKey>) -> Party {
    Party::new(seed, &config().key(key), Mood::Calm, None).gather()
}

/// Sends the secret from one guest to the other, and says whether any datagram showed it.
fn leaks(party: &mut Party) -> bool {
    let other = party.id(OTHER);
    party.net(GUEST).send_to(other, &SECRET.into()).unwrap();
    party.play(SECOND);
    assert_eq!(party.heard(OTHER), [SECRET]);
    let mut windows = party.traffic.iter().flat_map(|tapped| tapped.bytes.windows(SECRET.len()));
    windows.any(|window| window == SECRET.as_bytes())
}

#[test]
fn a_message_can_be_read_off_the_wire_only_without_a_key() {
    for seed in SEEDS {
        assert!(leaks(&mut party(seed, None)), "seed {seed}");
        assert!(!leaks(&mut party(seed, Some(KEY))), "seed {seed}");
    }
}

#[test]
fn a_forwarded_message_can_be_read_off_the_wire_only_without_a_key() {
    for (seed, key) in SEEDS.flat_map(|seed| [(seed, None), (seed, Some(KEY))]) {
        let mut party = party(seed, key.clone());
        for (from, to) in [(GUEST, OTHER), (OTHER, GUEST)] {
            let cut = Lag::default().loss(1.0);
            party.sim.set_path(party.seats[from], party.seats[to], cut).unwrap();
        }
        party.play(3 * SECOND);
        let (host, other) = (party.id(HOST), party.id(OTHER));
        assert_eq!(party.net(GUEST).peer_stats(other).unwrap().forwarded_by, Some(host));
        assert_eq!(leaks(&mut party), key.is_none());
    }
}

#[test]
fn a_wrong_missing_or_needless_key_is_refused_and_both_sides_are_told() {
    let wrong = RoomKey::from_bytes([8; 32]);
    let pairs = [(Some(KEY), Some(wrong)), (Some(KEY), None), (None, Some(KEY))];
    for (seed, (hosts, joiners)) in (0..).zip(pairs) {
        for through in [HOST, GUEST] {
            let mut party = party(seed, hosts.clone());
            let joiner = party.join(through, config().key(joiners.clone()));
            party.assert_playing(&[HOST, GUEST, OTHER]);
            let events = &party.events[joiner][..];
            assert!(
                matches!(events, [Event::JoinFailed { reason: Refusal::WrongKey, .. }]),
                "got {events:?}"
            );
            assert_eq!(party.net(joiner).status(), Status::Closed);
            let told = |e: &_| matches!(e, &Event::PeerRefused { reason: Refusal::WrongKey, .. });
            assert_eq!(party.count(through, told), 1);
        }
    }
}

#[test]
fn the_same_seed_and_key_never_give_the_same_ciphertext() {
    let last = |key| party(0, key).traffic.pop().unwrap().bytes;
    assert_eq!(last(None), last(None));
    assert_ne!(last(Some(KEY)), last(Some(KEY)));
}
