//! What a stranger can get out of an open port.

use std::time::Duration;

use jostle::sim::Network;
use jostle::{Config, Event, Limit, Refusal, Session, Transport, WIRE_VERSION};

use crate::caller::{Caller, JOIN, JOIN_FORWARDED, genuine_hello, sized, unread};
use crate::checks::{GUEST, HOST, OTHER, SECOND, calm};
use crate::model::brawl::{Brawl, Mood, config};
use crate::model::format::{Greeting, HELLO_SIZE, KNOCK_SIZE, VERSION, encode};
use crate::model::noise::WELL_KNOWN;
use crate::model::party::Party;

fn refusal(dial: [u8; 8], refusal: Refusal) -> Option<Greeting> {
    Some(Greeting::Refuse { dial, refusal, weapon: None, host_build: String::new() })
}

/// The first event of a joiner whose hello is answered like this.
fn answered_with(answer: impl Fn([u8; 8]) -> Greeting) -> Option<Event<Brawl>> {
    let network = Network::new(0);
    let mut host = network.socket();
    let mut joiner = Session::<Brawl>::join(network.socket(), host.address(), config()).unwrap();
    for frame in 0..SECOND {
        joiner.receive(Duration::from_secs(1) * frame / SECOND).unwrap();
        joiner.send().unwrap();
        for (from, bytes) in unread(&mut host) {
            let answer = match Greeting::parse(&bytes) {
                Some(Greeting::Knock { dial, .. }) => Greeting::Challenge { dial, cookie: [7; 16] },
                Some(Greeting::Hello { dial, version: VERSION, .. }) => answer(dial),
                other => panic!("the joiner sent {other:?}"),
            };
            host.send(&from, &encode(&answer)).unwrap();
        }
    }
    joiner.next_event()
}

#[test]
fn a_host_tells_its_game_and_the_caller_of_a_different_wire_version() {
    assert_eq!(VERSION, WIRE_VERSION);
    for theirs in [VERSION - 1, VERSION + 1] {
        let mut party = calm(0, None);
        let mut caller = Caller::new(&party, HOST, 1);
        let dial = caller.dial;
        let cookie = caller.cookie(&mut party);
        let hello = Greeting::Hello { dial, cookie, version: theirs, offer: vec![0; 80] };
        // A retry is answered again, and not reported again.
        for _ in 0..2 {
            let answer = caller.ask(&mut party, &sized(&hello, HELLO_SIZE));
            assert_eq!(answer, Some(Greeting::OtherVersion { dial, version: VERSION }));
        }
        let expected = Refusal::WireVersion { host: VERSION, joiner: theirs };
        let told = |e: &_| matches!(e, &Event::PeerRefused { reason, .. } if reason == expected);
        assert_eq!(party.count(HOST, told), 1);
    }
}

#[test]
fn a_joiner_tells_its_game_of_a_different_wire_version() {
    for version in [VERSION - 1, VERSION + 1] {
        let event = answered_with(|dial| Greeting::OtherVersion { dial, version });
        let expected = Refusal::WireVersion { host: version, joiner: VERSION };
        let told = matches!(event, Some(Event::JoinFailed { reason, .. }) if reason == expected);
        assert!(told, "got {event:?}");
    }
}

#[test]
fn a_build_name_from_the_wire_is_cut_short_and_cannot_steer_a_terminal() {
    let event = answered_with(|dial| Greeting::Refuse {
        dial,
        refusal: Refusal::Build,
        weapon: None,
        host_build: format!("\x1b[2J\n{}", "é".repeat(400)),
    });
    let Some(Event::JoinFailed { host_build, .. }) = event else { panic!("got {event:?}") };
    assert_eq!(host_build, Some(format!(" [2J {}", "é".repeat(61))));
}

#[test]
fn the_longest_build_name_makes_no_answer_longer_than_its_hello() {
    let mut party = Party::new(0, &config().public(true), Mood::Calm, None).gather();
    let other = party.sim.host(Config::new(config().get_game(), "9".repeat(2000)).public(true));
    let other = party.add(other.unwrap());
    let answer = Caller::new(&party, other, 1).greet(&mut party);
    let Some(Greeting::Refuse { host_build, .. }) = answer else { panic!("got {answer:?}") };
    assert_eq!(host_build, "9".repeat(128));
}

#[test]
fn a_caller_with_no_key_learns_only_that_the_match_is_private() {
    let mut party = calm(0, None);
    for (name, calls) in [(1, HOST), (2, GUEST)] {
        for purpose in [JOIN, JOIN_FORWARDED] {
            let mut caller = Caller::new(&party, calls, name);
            caller.key = WELL_KNOWN;
            caller.purpose = purpose;
            assert_eq!(caller.greet(&mut party), refusal(caller.dial, Refusal::Private));
        }
    }
}

#[test]
fn a_stranger_is_never_answered_with_more_bytes_than_it_sent() {
    for (seed, calls) in [(0, HOST), (1, GUEST)] {
        let mut party = calm(seed, None);
        let mut stranger = Caller::new(&party, calls, 1);
        let knock = stranger.knock();
        for size in 0..=KNOCK_SIZE {
            let answer = stranger.ask(&mut party, &sized(&knock, size));
            assert_eq!(answer.is_some(), size == KNOCK_SIZE);
        }
        for key in [[9; 32], WELL_KNOWN, party.key] {
            stranger.key = key;
            let hello = stranger.hello(&mut party);
            for size in [encode(&hello).len(), HELLO_SIZE - 1, HELLO_SIZE] {
                let answer = stranger.ask(&mut party, &sized(&hello, size));
                assert_eq!(answer.is_some(), size == HELLO_SIZE);
            }
        }
        // Nor is an answer repeated later, to a caller that has fallen silent.
        party.play(12 * SECOND);
        assert_eq!(unread(&mut stranger.socket), []);

        let overheard: Vec<_> = party.traffic.iter().take(100).map(|t| t.bytes.clone()).collect();
        overheard.iter().for_each(|datagram| drop(stranger.ask(&mut party, datagram)));
        party.assert_playing(&[HOST, GUEST, OTHER]);
    }
}

#[test]
fn a_cookie_is_good_only_at_the_address_that_it_was_sent_to() {
    let mut party = calm(0, None);
    let mut stranger = Caller::new(&party, HOST, 1);
    let hello = sized(&stranger.hello(&mut party), HELLO_SIZE);
    assert_eq!(Caller::new(&party, HOST, 1).ask(&mut party, &hello), None);
    assert!(matches!(stranger.ask(&mut party, &hello), Some(Greeting::Accept { .. })));
}

#[test]
fn joiners_beyond_the_pending_handshakes_are_refused_until_those_expire() {
    let mut party = calm(0, None);
    for name in 0..Limit::Handshakes.max() as u8 {
        let mut stranger = Caller::new(&party, HOST, name);
        let hello = sized(&stranger.hello(&mut party), HELLO_SIZE);
        assert!(matches!(stranger.ask(&mut party, &hello), Some(Greeting::Accept { .. })));
    }
    let refused = party.join(HOST, config());
    party.assert_playing(&[HOST, GUEST, OTHER]);
    let expected = Refusal::OverLimit(Limit::Handshakes);
    let failed = |e: &_| matches!(e, &Event::JoinFailed { reason, .. } if reason == expected);
    assert_eq!(party.count(refused, failed), 1);

    party.play(10 * SECOND);
    let later = party.join(HOST, config());
    party.play(2 * SECOND);
    party.assert_playing(&[HOST, GUEST, OTHER, later]);
}

#[test]
fn a_recorded_hello_gets_neither_a_link_nor_the_arbiters_address() {
    let mut party = calm(0, None);
    let (dial, offer) = genuine_hello(&party);
    for (calls, dial) in [(HOST, [1; 8]), (GUEST, [1; 8]), (OTHER, dial)] {
        let mut stranger = Caller::new(&party, calls, 0);
        stranger.dial = dial;
        let cookie = stranger.cookie(&mut party);
        let replayed = Greeting::Hello { dial, cookie, version: VERSION, offer: offer.clone() };
        let answer = stranger.ask(&mut party, &sized(&replayed, HELLO_SIZE));
        assert_eq!(answer, refusal(dial, Refusal::WrongKey));
    }
}
