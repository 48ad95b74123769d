//! What a player pastes, and the addresses at which nobody can be called. No name is looked up.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use jostle::sim::{Network, Socket};
use jostle::{Address, Error, Event, FakeLag, Invite, Refusal, RoomKey, Transport, Udp};

use crate::support::*;

const UNCALLABLE: [&str; 8] = [
    "0.0.0.0:7777",
    "[::]:7777",
    "[::ffff:0.0.0.0]:7777",
    "127.0.0.1:0",
    "[::1]:0",
    "224.0.0.1:7777",
    "[ff02::1]:7777",
    "255.255.255.255:7777",
];

fn loopback() -> Udp {
    Udp::bind("127.0.0.1:0").unwrap()
}

/// What is wrong with joining at this text. The session is on a network in memory.
fn error_for(text: &str) -> Error {
    Net::join(Network::new(0).socket(), text, config()).unwrap_err()
}

#[test]
fn an_address_that_names_no_one_machine_is_an_error_at_once_in_every_form() {
    let network = Network::new(0);
    let host = Net::host(network.socket(), config()).unwrap();
    for text in UNCALLABLE {
        let socket: SocketAddr = text.parse().unwrap();
        let errors = [
            Net::join(network.socket(), socket, config()).unwrap_err(),
            error_for(&Invite::new(socket, None).to_string()),
            host.invite_at(socket).unwrap_err(),
        ];
        for error in errors {
            assert!(matches!(error, Error::Address { .. }), "{text}: {error}");
            assert!(error.to_string().contains(&Address::from(socket).to_string()), "{error}");
        }
        assert!(loopback().resolve(text).is_err(), "{text}");
    }
    let empty = Net::join(network.socket(), Address::from_bytes(&[]).unwrap(), config());
    assert!(matches!(empty, Err(Error::Address { .. })));
}

#[test]
fn a_break_or_a_control_character_inside_an_address_is_an_error_and_not_another_address() {
    for gap in [" ", "\n", "\r\n", "\t", "\0", "\x1b", "\u{85}", "\u{a0}", "\u{2028}", "\\", "\""] {
        for text in [format!("127.0.0.1:77{gap}77"), format!("127.0.0.1{gap}1:7777")] {
            assert!(loopback().resolve(&text).is_err(), "{text:?}");
            assert!(Udp::bind(&text).is_err(), "{text:?}");
            assert!(matches!(error_for(&text), Error::Parse { .. }), "{text:?}");
        }
    }
}

#[test]
fn text_that_is_neither_an_invite_nor_an_address_is_an_error_that_says_what_is_wrong() {
    let long = format!("{}:7777", "a".repeat(100_000));
    let cases = [
        ("", "no port"),
        ("127.0.0.1", "no port"),
        ("see you there", "12 letters and digits"),
        ("see you: there", "a space"),
        ("127.0.0.1:65536", "up to 65535"),
        ("127.0.0.1:+7", "up to 65535"),
        (":7777", "host name"),
        ("udp://127.0.0.1:7777", "host name"),
        (&long, "host name"),
        // The network in memory has no ports.
        ("jostle-server.example:7777", "needs an invite"),
    ];
    for (text, expected) in cases {
        let error = error_for(text).to_string();
        assert!(error.contains(expected), "{text:?}: {error}");
    }
}

#[test]
fn a_damaged_invite_is_called_that_and_its_key_stays_out_of_the_error() {
    let address = Address::from_bytes(b"host").unwrap();
    let word = Invite::new(address, RoomKey::from_bytes([9; 32])).to_string();
    let error = error_for(&format!("here: {}", &word[..word.len() - 3]));
    assert!(error.to_string().contains("cut short"), "{error}");
    assert!(!format!("{error:?}").contains(&word[20..40]));
}

#[test]
fn an_invite_names_the_bound_address_or_the_one_that_it_is_given() {
    let udp = loopback();
    let bound = udp.local_addr();
    let boxed: Box<dyn Transport> = Box::new(FakeLag::new(udp, clean(0), 0).unwrap());
    let host = Net::host(boxed, config()).unwrap();
    let invite = host.invite().unwrap();
    assert_eq!(invite.address().to_socket(), Some(bound));
    let forwarded: SocketAddr = "203.0.113.7:9000".parse().unwrap();
    let expected = Invite::new(forwarded, invite.key().unwrap());
    assert_eq!(host.invite_at(forwarded).unwrap(), expected);
    assert_eq!(host.invite_at(" 203.0.113.7:9000\n").unwrap(), expected);
}

/// Nothing is sent. The machine that runs this may have no network at all.
#[test]
fn a_host_on_every_interface_invites_to_an_address_of_its_machine_or_says_why_it_cannot() {
    for bind in ["0.0.0.0:0", "[::]:0"] {
        let udp = Udp::bind(bind).unwrap();
        let port = udp.local_addr().port();
        match Net::host(udp, config()).unwrap().invite() {
            Ok(invite) => {
                let socket = invite.address().to_socket().unwrap();
                assert!(!socket.ip().is_unspecified() && !socket.ip().is_loopback(), "{socket}");
                assert_eq!(socket.port(), port);
                // Only an address of this machine can be bound.
                Udp::bind((socket.ip(), 0)).unwrap();
            }
            Err(error) => assert!(error.to_string().contains("no default route"), "{error}"),
        }
    }
}

#[test]
fn of_several_addresses_for_a_name_the_first_that_the_socket_can_reach_is_taken() {
    let [v4, v6] = ["127.0.0.1:7777", "[::1]:7777"].map(|text| text.parse::<SocketAddr>().unwrap());
    let dual_stack = Udp::bind("[::]:0").unwrap();
    assert_eq!(dual_stack.resolve(&[v4, v6][..]).unwrap(), v4.into());
    assert_eq!(dual_stack.resolve(&[v6, v4][..]).unwrap(), v6.into());
    assert_eq!(loopback().resolve(&[v6, v4][..]).unwrap(), v4.into());
}

/// Fails to send the first `failures` datagrams.
struct Blocked {
    socket: Socket,
    kind: io::ErrorKind,
    failures: u32,
}

impl Transport for Blocked {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        if self.failures == 0 {
            return self.socket.send(to, datagram);
        }
        self.failures -= 1;
        Err(io::Error::new(self.kind, "no route to host"))
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        self.socket.receive(buffer)
    }
}

/// The joiner's first event, and when it came.
fn first_event(mut host: Net, mut joiner: Net) -> (Event<Brawl>, Duration) {
    for now in (0..15_000).step_by(16).map(ms) {
        for net in [&mut host, &mut joiner] {
            net.receive(now).unwrap();
            net.send().unwrap();
        }
        if let Some(event) = joiner.next_event() {
            return (event, now);
        }
    }
    panic!("the join never ended");
}

fn join_blocked(kind: io::ErrorKind, failures: u32, lag: u64) -> (Event<Brawl>, Duration) {
    let network = Network::new(0);
    let host = Net::host(network.socket(), config()).unwrap();
    let blocked = Blocked { socket: network.socket(), kind, failures };
    let lagged = FakeLag::new(blocked, clean(lag), 0).unwrap();
    let joiner = Net::join(lagged, host.invite().unwrap(), config()).unwrap();
    first_event(host, joiner)
}

#[test]
fn a_join_whose_sends_all_fail_ends_within_a_second_with_the_transports_error() {
    for lag in [0, 300] {
        let (event, after) = join_blocked(io::ErrorKind::HostUnreachable, u32::MAX, lag);
        let Event::JoinFailed { reason, note, .. } = event else { panic!("got {event:?}") };
        assert_eq!((reason, note.as_deref()), (Refusal::CannotSend, Some("no route to host")));
        assert!(after < ms(1000), "after {after:?}");
    }
}

#[test]
fn a_few_failed_sends_or_a_full_buffer_do_not_end_a_join() {
    for (kind, failures) in [(io::ErrorKind::NetworkDown, 3), (io::ErrorKind::WouldBlock, 30)] {
        let (event, _) = join_blocked(kind, failures, 0);
        assert!(matches!(event, Event::Joined { .. }), "got {event:?}");
    }
}

#[test]
fn an_ipv4_socket_with_an_ipv6_invite_is_told_that_it_cannot_send() {
    let host = Net::host(Udp::bind("[::1]:0").unwrap(), config()).unwrap();
    let joiner = Net::join(loopback(), host.invite().unwrap(), config()).unwrap();
    let (event, after) = first_event(host, joiner);
    assert!(matches!(event, Event::JoinFailed { reason: Refusal::CannotSend, .. }), "{event:?}");
    assert!(after < ms(1000), "after {after:?}");
}
