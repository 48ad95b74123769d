//! What must come out the same on every processor: the flight hash, the values that can be sent, and
//! the reliable streams, which wasm32 orders without laminar. `.ci/platforms` runs it.

#[path = "../../suite/session/encoding.rs"]
mod encoding;
#[path = "../../suite/combat/flight.rs"]
mod flight;
#[path = "../../suite/links/messages.rs"]
mod messages;
#[allow(dead_code, unused_imports, reason = "the rest of the suite uses the rest")]
#[path = "../../suite/support/mod.rs"]
mod support;

use jostle::RoomKey;

use support::*;

#[test]
fn a_key_from_the_systems_randomness_lets_two_peers_play() {
    let [key, other] = [(); 2].map(|()| RoomKey::generate().unwrap());
    assert_ne!(key.to_string(), other.to_string());
    let game = Match::with(config().key(key), 1, 2, rough(100));
    assert!(game.seats.iter().all(|&seat| game.sim[seat].peers().count() == 2));
}

#[test]
#[cfg(target_family = "wasm")]
fn binding_a_socket_is_an_error_that_names_the_way_out() {
    let error = jostle::Udp::bind("127.0.0.1:0").unwrap_err().to_string();
    assert!(error.contains("WebRtc"), "{error}");
}
