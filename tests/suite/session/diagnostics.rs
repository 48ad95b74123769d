//! Saying why: `tracing` events, the weapon that differs, and values that postcard cannot carry.

use std::io;
use std::sync::{Arc, Mutex};

use jostle::sim::Sim;
use jostle::{Config, Error, Event, Game, Invite, Limit, Refusal, RoomKey, Udp, Weapon};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn tracing_says_why_datagrams_hits_joiners_and_peers_were_dropped_and_never_shows_the_key() {
    let (log, key) = (Log::default(), RoomKey::from_bytes([0xab; 32]));
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
    // With one subscriber alone, a test on another thread could cache that nobody is listening.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    tracing::subscriber::with_default(
        subscriber.with_writer(move || writer.clone()).finish(),
        || {
            let mut game = Match::with(config().key(key.clone()), 0, 2, clean(50).duplication(0.1));
            let [host, guest] = game.first();
            let [to, from] = [host, guest].map(|seat| game.sim.address(seat).unwrap().clone());
            game.sim.network().inject(&from, &to, b"junk");
            game.dial_with(host, config());
            [host, guest]
                .into_iter()
                .for_each(|seat| _ = game.spawn(seat, 100.0 * seat.index() as f32));
            game[guest].shielded = true;
            game.wait(1000);
            game.fire(host, LASER, [1.0, 0.0]);
            game.wait(1000);
            game.sim.crash(guest).unwrap();
            game.wait(11_000);
        },
    );
    let text = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    for said in [
        "cause=Junk",
        "cause=Replayed",
        "denied a hit",
        "dropped a peer peer=1 reason=timed out",
        "the match is private",
    ] {
        assert!(text.contains(said), "{said} is missing from {text}");
    }
    assert!(!text.contains("abababab") && !text.contains("171, 171"));
}

#[test]
fn a_refusal_for_differing_weapons_names_the_first_that_differs() {
    let mut game = Match::new(0, 1, clean(50));
    let other = config().weapon(PUNCH, Weapon::melee(41.0, 12.0)).weapon(ARROW, Weapon::trace(1.0));
    let ([host], joiner) = (game.first(), game.dial_with(game.seats[0], other));
    game.wait(1000);
    let expected = [(Refusal::Weapons, Some(PUNCH))];
    assert_eq!(
        seen!(game[joiner], Event::JoinFailed { reason, weapon, .. } => (*reason, *weapon)),
        expected
    );
    assert_eq!(
        seen!(game[host], Event::PeerRefused { reason, weapon, .. } => (*reason, *weapon)),
        expected
    );
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Awkward {
    Empties(Vec<()>),
    Nested(Box<Awkward>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Skipping {
    #[serde(skip_serializing_if = "Option::is_none")]
    winner: Option<u8>,
}

#[derive(Debug)]
struct Odd;

impl Game for Odd {
    type State = ();
    type Message = Awkward;
    type Shot = ();
    type Match = Skipping;
}

/// What a guest's game reads, if the host has loaded this save and then does this.
fn odd_match(
    save: Option<Skipping>,
    act: impl FnOnce(&mut jostle::Session<Odd>),
) -> Vec<Event<Odd>> {
    let (mut sim, mut events) = (Sim::<Odd>::new(0), Vec::new());
    let host = sim.host(Config::new("odd", "1")).unwrap();
    save.iter().for_each(|save| sim[host].load_match(save).unwrap());
    let guest = sim.join(host, Config::new("odd", "1")).unwrap();
    let mut second = |sim: &mut Sim<Odd>| {
        sim.run(ms(1000), |_, _| Ok(())).unwrap();
        events.extend(std::iter::from_fn(|| sim[guest].next_event()));
    };
    second(&mut sim);
    act(&mut sim[host]);
    second(&mut sim);
    events
}

#[test]
fn a_value_at_the_limits_of_nesting_and_elements_arrives_and_one_beyond_is_an_error() {
    let nested = |levels| {
        (2..levels).fold(Awkward::Empties(vec![]), |inner, _| Awkward::Nested(inner.into()))
    };
    let empties = |count| Awkward::Empties(vec![(); count]);
    let (depth, count) = (Limit::Nesting.max(), Limit::Elements.max());
    let events = odd_match(Some(Skipping { winner: Some(1) }), |net| {
        assert!(matches!(net.broadcast(&nested(depth + 1)), Err(Error::Limit(Limit::Nesting))));
        assert!(matches!(net.broadcast(&empties(2 * count)), Err(Error::Limit(Limit::Elements))));
        net.broadcast(&nested(depth)).unwrap();
        net.broadcast(&empties(count)).unwrap();
    });
    let arrived = events.into_iter().filter_map(|event| match event {
        Event::Message { message, .. } => Some(message),
        _ => None,
    });
    assert!(arrived.eq([nested(depth), empties(count)]));
}

#[test]
fn a_match_state_that_postcard_cannot_carry_is_named_as_the_reason() {
    let events = odd_match(None, |_| {});
    assert!(
        matches!(events[..], [Event::JoinFailed { reason: Refusal::MatchState, .. }]),
        "{events:?}"
    );
}

#[test]
fn an_address_and_an_invite_survive_what_a_chat_program_puts_around_them() {
    let udp = Udp::bind(" 127.0.0.1:0\n").unwrap();
    let address = udp.resolve("127.0.0.1:7777").unwrap();
    for text in ["127.0.0.1:7777 ", "\t127.0.0.1:7777\r\n", "\u{200e}127.0.0.1:7777\u{a0}"] {
        assert_eq!(udp.resolve(text).unwrap(), address, "{text:?}");
    }
    let invite = Invite::new(address, RoomKey::from_bytes([9; 32]));
    let word = invite.to_string();
    let (start, end) = word.split_at(30);
    for text in [
        format!("**{word}**"),
        format!("||{word}||!"),
        format!("[12:01] \u{200e}my jostle-game: {word} see you there"),
        format!("> {start}-\n> {end}"),
        word.replace('-', "\u{2011}"),
    ] {
        assert_eq!(text.parse::<Invite>().unwrap(), invite, "{text:?}");
    }
}
