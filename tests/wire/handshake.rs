//! What a stranger can get out of an open port.

use std::time::Duration;

use jostle::sim::{Network, Socket};
use jostle::{Address, Event, Limit, MAX_DATAGRAM, PlayerKey, Refusal, Session, Transport};

use crate::checks::{GUEST, HOST, OTHER, SECOND, SEEDS, calm};
use crate::model::brawl::{Brawl, Mood, config};
use crate::model::format::{Greeting, Packet, Section, encode, seal};
use crate::model::party::Party;

const KNOCK_SIZE: usize = 32;
const HELLO_SIZE: usize = 288;
/// Frames in which any answer arrives.
const ANSWER_TIME: u32 = 6;

fn unread(socket: &mut Socket) -> Vec<(Address, Vec<u8>)> {
    let mut buffer = [0; MAX_DATAGRAM];
    let next = || {
        let (from, length) = socket.receive(&mut buffer).unwrap()?;
        Some((from, buffer[..length].to_vec()))
    };
    std::iter::from_fn(next).collect()
}

/// The greeting, padded or cut to `size`.
fn sized(greeting: &Greeting, size: usize) -> Vec<u8> {
    let mut bytes = encode(greeting);
    bytes.resize(size, 0);
    bytes
}

/// A caller that speaks the handshake by hand.
struct Stranger {
    socket: Socket,
    to: Address,
    dial: [u8; 8],
}

impl Stranger {
    fn new(party: &Party, calls: usize, name: u8) -> Self {
        Self { socket: party.sim.network().socket(), to: party.address(calls), dial: [name; 8] }
    }

    /// Sends a datagram, and fails if the answers to it have more bytes.
    fn ask(&mut self, party: &mut Party, datagram: &[u8]) -> Option<Greeting> {
        self.socket.send(&self.to, datagram).unwrap();
        party.play(ANSWER_TIME);
        let answers = unread(&mut self.socket);
        let size: usize = answers.iter().map(|(_, bytes)| bytes.len()).sum();
        assert!(size <= datagram.len(), "{size} bytes answer {datagram:?}");
        Greeting::parse(&answers.first()?.1)
    }

    fn knock(&self) -> Greeting {
        Greeting::Knock { magic: *b"jostle", dial: self.dial }
    }

    /// Gets a cookie, and makes a hello like a genuine guest's from it.
    fn hello(&mut self, party: &mut Party, versions_ahead: u16) -> Greeting {
        let answer = self.ask(party, &sized(&self.knock(), KNOCK_SIZE));
        let Some(Greeting::Challenge { cookie, .. }) = answer else { panic!("got {answer:?}") };
        let (version, mut offer) = genuine_offer(party);
        // An offer to join ends in the caller's token, a link id and one byte for its purpose.
        let token = offer.len() - 11;
        offer[token..][..8].copy_from_slice(&self.dial);
        Greeting::Hello { dial: self.dial, cookie, version: version + versions_ahead, offer }
    }
}

fn genuine_offer(party: &Party) -> (u16, Vec<u8>) {
    let offer = party.traffic.iter().find_map(|tapped| match Greeting::parse(&tapped.bytes)? {
        Greeting::Hello { version, offer, .. } => Some((version, offer)),
        _ => None,
    });
    offer.expect("a guest has said hello")
}

#[test]
fn a_host_tells_its_game_and_the_caller_of_a_different_wire_version() {
    for seed in SEEDS {
        let mut party = calm(seed, None);
        let (version, _) = genuine_offer(&party);
        let mut stranger = Stranger::new(&party, HOST, 1);
        let hello = sized(&stranger.hello(&mut party, 1), HELLO_SIZE);
        // A retry is answered again, and not reported again.
        for _ in 0..2 {
            let answer = stranger.ask(&mut party, &hello);
            assert_eq!(answer, Some(Greeting::OtherVersion { dial: stranger.dial, version }));
        }
        let expected = Refusal::WireVersion { host: version, joiner: version + 1 };
        let told = |e: &_| matches!(e, &Event::PeerRefused { reason, .. } if reason == expected);
        assert_eq!(party.count(HOST, told), 1);
    }
}

#[test]
fn a_joiner_tells_its_game_of_a_different_wire_version() {
    let network = Network::new(0);
    let mut host = network.socket();
    let mut joiner = Session::<Brawl>::join(network.socket(), host.address(), config()).unwrap();
    let mut expected = None;
    for frame in 0..SECOND {
        joiner.receive(Duration::from_secs(1) * frame / SECOND).unwrap();
        joiner.send().unwrap();
        for (from, bytes) in unread(&mut host) {
            let answer = match Greeting::parse(&bytes) {
                Some(Greeting::Knock { dial, .. }) => Greeting::Challenge { dial, cookie: [7; 16] },
                Some(Greeting::Hello { dial, version, .. }) => {
                    expected = Some(Refusal::WireVersion { host: version + 1, joiner: version });
                    Greeting::OtherVersion { dial, version: version + 1 }
                }
                other => panic!("the joiner sent {other:?}"),
            };
            host.send(&from, &encode(&answer)).unwrap();
        }
    }
    let event = joiner.next_event();
    let told = matches!(event, Some(Event::JoinFailed { reason, .. }) if Some(reason) == expected);
    assert!(told, "got {event:?}");
}

#[test]
fn a_stranger_is_never_answered_with_more_bytes_than_it_sent() {
    for (seed, calls) in [(0, HOST), (1, GUEST)] {
        let mut party = calm(seed, None);
        let mut stranger = Stranger::new(&party, calls, 1);
        let knock = stranger.knock();
        for size in 0..=KNOCK_SIZE {
            let answer = stranger.ask(&mut party, &sized(&knock, size));
            assert_eq!(answer.is_some(), size == KNOCK_SIZE);
        }
        for versions_ahead in [1, 0] {
            let hello = stranger.hello(&mut party, versions_ahead);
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
    let mut stranger = Stranger::new(&party, HOST, 1);
    let hello = sized(&stranger.hello(&mut party, 0), HELLO_SIZE);
    assert_eq!(Stranger::new(&party, HOST, 1).ask(&mut party, &hello), None);
    assert!(matches!(stranger.ask(&mut party, &hello), Some(Greeting::Accept { .. })));
}

#[test]
fn joiners_beyond_the_pending_handshakes_are_refused_until_those_expire() {
    let mut party = calm(0, None);
    for name in 0..Limit::Handshakes.max() as u8 {
        let mut stranger = Stranger::new(&party, HOST, name);
        let hello = sized(&stranger.hello(&mut party, 0), HELLO_SIZE);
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
fn with_a_key_a_recorded_hello_gets_neither_a_link_nor_the_arbiters_address() {
    let config = config().key(jostle::RoomKey::from_bytes([7; 32]));
    let mut party = Party::new(0, &config, Mood::Calm, None).gather();
    let recorded = party.traffic.iter().find_map(|tapped| match Greeting::parse(&tapped.bytes)? {
        Greeting::Hello { dial, version, offer, .. } => Some((dial, version, offer)),
        _ => None,
    });
    let (dial, version, offer) = recorded.unwrap();
    for (calls, dial) in [(HOST, [1; 8]), (GUEST, [1; 8]), (OTHER, dial)] {
        let mut stranger = Stranger { dial, ..Stranger::new(&party, calls, 0) };
        let Greeting::Hello { cookie, .. } = stranger.hello(&mut party, 0) else { unreachable!() };
        let replayed = Greeting::Hello { dial, cookie, version, offer: offer.clone() };
        let answer = stranger.ask(&mut party, &sized(&replayed, HELLO_SIZE));
        assert_eq!(
            answer,
            Some(Greeting::Refuse { dial, refusal: Refusal::WrongKey, weapon: None })
        );
    }
}

#[test]
fn nothing_that_a_player_sent_gets_another_peer_its_seat() {
    let mut party = calm(0, None);
    let player = party.join(HOST, config().player_key(PlayerKey::from_bytes([1; 32])));
    party.play(SECOND);
    let mut sections = party
        .traffic
        .iter()
        .filter_map(|tapped| Packet::parse(&tapped.bytes))
        .flat_map(|packet| packet.sections);
    let recorded = sections
        .find(|section| matches!(section, Section::Application { proof: Some(_), .. }))
        .unwrap();
    let keyless =
        Section::Application { data: vec![], player: None, spectator: false, proof: None };
    let mut unproven = recorded.clone();
    if let Section::Application { proof, .. } = &mut unproven {
        *proof = None;
    }

    // The last shows that an application made by hand is otherwise taken.
    for (name, application) in [(1, recorded), (2, unproven), (3, keyless)] {
        let mut thief = Stranger::new(&party, HOST, name);
        let hello = sized(&thief.hello(&mut party, 0), HELLO_SIZE);
        let accept = thief.ask(&mut party, &hello).unwrap();
        let Greeting::Accept { answer, .. } = &accept else { panic!("got {accept:?}") };
        let head = [&[0x44], &answer[1..3], &[1, 0], &[0, 0, 1, 0, 0, 0]].concat();
        let packet = Packet { head, sections: vec![application], cargo: vec![] };
        thief.socket.send(&thief.to, &seal(packet.unsealed(), accept.salt().unwrap())).unwrap();
        party.play(SECOND / 2);
        assert_eq!(party.net(HOST).peers().count(), if name == 3 { 5 } else { 4 });
    }
    let refused = |e: &_| matches!(e, &Event::PeerRefused { reason: Refusal::PlayerKey, .. });
    assert_eq!(party.count(HOST, refused), 2);
    assert_eq!(party.net(player).status(), jostle::Status::Joined);
}
