//! The proof of a player key holds on the link that it was made for, and on no other.

use jostle::{Event, PlayerKey, Refusal, Status, Transport};

use crate::caller::{ANSWER_TIME, Caller, unread};
use crate::checks::{HOST, SECOND, calm};
use crate::model::brawl::config;
use crate::model::format::{Answer, Greeting, Packet, Section, encode};
use crate::model::noise::{Cipher, Handshake, Key, WELL_KNOWN, proof};
use crate::model::party::Party;

const PLAYER: PlayerKey = PlayerKey::from_bytes([1; 32]);

/// Hosts another match by hand, and returns what the player answers to this challenge there.
fn application_elsewhere(party: &mut Party, challenge: Key) -> Section {
    let mut host = party.sim.network().socket();
    party.join_at(host.address(), config().player_key(PLAYER));
    let mut cipher: Option<Cipher> = None;
    for _ in 0..10 * ANSWER_TIME {
        party.play(1);
        for (from, bytes) in unread(&mut host) {
            let answer = match (Greeting::parse(&bytes), &cipher) {
                (Some(Greeting::Knock { dial, .. }), _) => {
                    Greeting::Challenge { dial, cookie: [7; 16] }
                }
                (Some(Greeting::Hello { dial, offer, .. }), None) => {
                    let (mut handshake, _) = Handshake::listen(&WELL_KNOWN, &offer).unwrap();
                    let challenge = Some(challenge);
                    let answer = Answer { link: [1, 1], peer: 0, forwarded: false, challenge };
                    let answer = handshake.write(&encode(&answer));
                    cipher = Some(handshake.finish());
                    Greeting::Accept { dial, answer }
                }
                (None, Some(cipher)) => {
                    let packet = Packet::parse(&cipher.open(&bytes).unwrap()).unwrap();
                    let mut sections = packet.sections.into_iter();
                    return sections.find(|s| matches!(s, Section::Application { .. })).unwrap();
                }
                _ => continue,
            };
            host.send(&from, &encode(&answer)).unwrap();
        }
    }
    panic!("the player never applied");
}

#[test]
fn a_host_that_relays_another_matchs_challenge_does_not_get_the_players_seat_there() {
    let mut party = calm(0, None);
    let player = party.join(HOST, config().player_key(PLAYER));
    party.play(SECOND);

    let mut thief = Caller::new(&party, HOST, 1);
    let (cipher, answer) = thief.connect(&mut party);
    let relayed = application_elsewhere(&mut party, answer.challenge.unwrap());
    thief.send(&cipher, &answer, relayed.clone());
    party.play(SECOND);
    let refused = |e: &_| matches!(e, &Event::PeerRefused { reason: Refusal::PlayerKey, .. });
    assert_eq!(party.count(HOST, refused), 1);
    assert_eq!(party.net(player).status(), Status::Joined);

    // The same application takes the seat once its proof names the link that it is sent on.
    let Section::Application { profile, .. } = relayed else { unreachable!() };
    let mut owner = Caller::new(&party, HOST, 2);
    let (cipher, answer) = owner.connect(&mut party);
    let proof = proof(&PLAYER, answer.challenge.unwrap(), cipher.hash, &profile);
    owner.send(&cipher, &answer, Section::Application { profile, proof });
    party.play(SECOND);
    assert_eq!(party.count(HOST, refused), 1);
    assert_eq!(party.net(player).status(), Status::Closed);
}
