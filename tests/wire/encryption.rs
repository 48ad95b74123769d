//! What a link hides, and whom a room key keeps out. `junk` has the altered and replayed datagrams.

use jostle::{Config, Event, Lag, Refusal, RoomKey, Status};

use crate::checks::{GUEST, HOST, OTHER, SECOND, SEEDS};
use crate::model::brawl::{Mood, config};
use crate::model::party::Party;

const KEY: RoomKey = RoomKey::from_bytes([7; 32]);
const SECRET: &str = "the rocket launcher is behind the waterfall";

fn party(seed: u64, config: &Config) -> Party {
    Party::new(seed, config, Mood::Calm, None).gather()
}

/// The default, a key of the game's, and a public match.
fn every_kind_of_match() -> impl Iterator<Item = Party> {
    let configs = || [config(), config().key(KEY), config().public(true)];
    SEEDS.flat_map(move |seed| configs().map(|config| party(seed, &config)))
}

/// Sends the secret from one guest to the other, and says whether any datagram showed it.
fn leaks(party: &mut Party) -> bool {
    let other = party.id(OTHER);
    party.net(GUEST).send_to(other, &SECRET.into()).unwrap();
    party.play(SECOND);
    assert_eq!(party.heard(OTHER), [SECRET]);
    party.traffic.iter().any(|tapped| shows_secret(&tapped.bytes))
}

fn shows_secret(bytes: &[u8]) -> bool {
    bytes.windows(SECRET.len()).any(|window| window == SECRET.as_bytes())
}

#[test]
fn no_message_can_be_read_off_the_wire() {
    for mut party in every_kind_of_match() {
        assert!(!leaks(&mut party));
    }
}

#[test]
fn the_search_for_a_leak_would_find_a_message_that_was_not_encrypted() {
    let mut party = Party::new(0, &config(), Mood::Calm, Some(GUEST)).gather();
    assert!(!leaks(&mut party));
    let mut opened = party.traffic.iter().filter_map(|tapped| tapped.opened.as_ref());
    assert!(opened.any(|packet| shows_secret(&packet.unsealed())));
}

#[test]
fn neither_join_data_nor_a_room_key_can_be_read_off_the_wire() {
    let mut party = party(0, &config().public(true));
    let joiner = party.join(GUEST, config().join_data(SECRET));
    party.play(SECOND);
    let peer = party.id(joiner);
    assert_eq!(party.net(OTHER).join_data(peer), Some(SECRET.as_bytes()));
    assert!(!party.traffic.iter().any(|tapped| shows_secret(&tapped.bytes)));

    let party = self::party(0, &config());
    let mut windows = party.traffic.iter().flat_map(|tapped| tapped.bytes.windows(party.key.len()));
    assert!(!windows.any(|window| window == party.key));
}

#[test]
fn no_forwarded_message_can_be_read_off_the_wire() {
    for mut party in every_kind_of_match() {
        for (from, to) in [(GUEST, OTHER), (OTHER, GUEST)] {
            let cut = Lag::default().loss(1.0);
            party.sim.set_path(party.seats[from], party.seats[to], cut).unwrap();
        }
        party.play(3 * SECOND);
        let host = party.id(HOST);
        let other = party.id(OTHER);
        assert_eq!(party.net(GUEST).peer_stats(other).unwrap().forwarded_by, Some(host));
        assert!(!leaks(&mut party));
    }
}

#[test]
fn a_wrong_missing_or_needless_key_is_refused_and_both_sides_are_told() {
    let wrong = RoomKey::from_bytes([8; 32]);
    let cases = [
        (config().key(KEY), Some(wrong.clone()), Refusal::WrongKey),
        (config().key(KEY), None, Refusal::Private),
        (config(), Some(wrong.clone()), Refusal::WrongKey),
        (config().public(true), Some(wrong), Refusal::WrongKey),
    ];
    for (seed, (hosts, joiners, expected)) in (0..).zip(cases) {
        for through in [HOST, GUEST] {
            let mut party = party(seed, &hosts);
            let joiner = party.join(through, config().key(joiners.clone()));
            party.assert_playing(&[HOST, GUEST, OTHER]);
            let events = &party.events[joiner][..];
            assert!(
                matches!(events, [Event::JoinFailed { reason, .. }] if *reason == expected),
                "got {events:?}"
            );
            assert_eq!(party.net(joiner).status(), Status::Closed);
            let told =
                |e: &_| matches!(e, &Event::PeerRefused { reason, .. } if reason == expected);
            assert_eq!(party.count(through, told), 1);
        }
    }
}

#[test]
fn the_same_seed_gives_the_same_traffic_but_never_the_same_ciphertext() {
    let [first, second] = [(); 2].map(|()| party(0, &config()));
    let sizes = |party: &Party| Vec::from_iter(party.traffic.iter().map(|t| t.bytes.len()));
    assert_eq!(sizes(&first), sizes(&second));
    assert_ne!(first.traffic.last().unwrap().bytes, second.traffic.last().unwrap().bytes);
}
