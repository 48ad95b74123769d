//! Bad URLs, options and addresses.

use std::io::ErrorKind;
use std::net::TcpListener;

use jostle::{Address, Error, MAX_DATAGRAM, Transport, WebRtc, WebRtcOptions};
use jostle_webrtc_tests::{LOOPBACK, Server, deliver, join};

/// A transport that gets as far as trying finds nothing here.
const NOWHERE: &str = "ws://127.0.0.1:1";
/// Where the server's URL starts in an address.
const URL_AT: usize = 27;

fn on_server(address: &Address, url: &[u8]) -> Address {
    Address::from_bytes(&[&address.as_bytes()[..URL_AT], url].concat()).unwrap()
}

#[test]
fn a_bad_server_url_is_an_error_from_the_game_or_from_an_invite() {
    let good = WebRtc::host(NOWHERE, WebRtcOptions::new()).unwrap().address();
    let long = format!("{NOWHERE}/{}", "a".repeat(112));
    let bad = [
        "",
        "ws://",
        "127.0.0.1:1",
        "http://127.0.0.1:1",
        "ws://127.0.0.1:",
        "ws://127.0.0.1:0",
        "ws://127.0.0.1:+1",
        "ws://127.0.0.1:65536",
        "ws://[::1",
        "ws://::1",
        "ws://me:secret@127.0.0.1:1",
        "ws://127.0.0.1:1/?next=2",
        "ws://127.0.0.1:1/#",
        "ws://127.0.0.1:1/\r\nHeader: 1",
        "ws://127.0.0.1:1/é",
        &long,
    ];
    for url in bad {
        let error = WebRtc::host(url, WebRtcOptions::new()).unwrap_err().to_string();
        assert!(error.starts_with("not a valid signalling server URL: "), "{url}: {error}");
        let error = WebRtc::join(on_server(&good, url.as_bytes()), WebRtcOptions::new());
        assert!(matches!(error, Err(Error::Parse { what: "WebRTC address", .. })), "{url}");
    }
    for url in ["wss://127.0.0.1:1/", "ws://[::1]:1/games/brawl", &long[..128]] {
        join(&WebRtc::host(url, WebRtcOptions::new()).unwrap().address());
    }
}

#[test]
fn bad_ice_servers_are_errors() {
    let (new, turn) = (WebRtcOptions::new, "turn:127.0.0.1:1");
    let cases = [
        (new().stun("127.0.0.1:1"), "STUN server URL"),
        (new().stun("stun://127.0.0.1:1"), "STUN server URL"),
        (new().stun("stun:127.0.0.1:1?transport=udp"), "STUN server URL"),
        (new().stun(turn), "STUN server URL"),
        (new().turn("turn:", "user", "secret"), "TURN server URL"),
        (new().turn("turn:user@127.0.0.1", "user", "secret"), "TURN server URL"),
        (new().turn("turn:127.0.0.1?transport=sctp", "user", "secret"), "TURN server URL"),
        (new().turn(turn, "", "secret"), "needs a user name"),
        (new().turn(turn, &"u".repeat(509), "secret"), "needs a user name"),
        (new().turn(turn, "user", ""), "and a password"),
        ((0..33).fold(new(), |options, _| options.stun("stun:127.0.0.1:1")), "at most 32"),
    ];
    for (options, problem) in cases {
        let error = WebRtc::host(NOWHERE, options).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn an_address_on_another_server_is_refused_and_that_server_is_left_alone() {
    let server = Server::start();
    let (mut host, elsewhere) = (server.host(), TcpListener::bind(LOOPBACK).unwrap());
    let mut guest = join(&host.address());
    let address = guest.address();
    let mut bad = vec![
        host.address(),
        on_server(&address, format!("ws://{}", elsewhere.local_addr().unwrap()).as_bytes()),
        on_server(&address, b"\xff"),
        LOOPBACK.into(),
    ];
    let bytes = address.as_bytes();
    bad.extend((0..bytes.len()).map(|length| Address::from_bytes(&bytes[..length]).unwrap()));
    for to in bad {
        assert_eq!(host.send(&to, b"hello").unwrap_err().kind(), ErrorKind::InvalidInput, "{to}");
    }
    let error = host.send(&address, &[0; MAX_DATAGRAM + 1]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(WebRtc::join(Address::from(LOOPBACK), WebRtcOptions::new()).is_err());

    deliver(&mut host, &mut guest, b"hello");
    elsewhere.set_nonblocking(true).unwrap();
    assert_eq!(elsewhere.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
