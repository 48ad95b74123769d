//! The iroh transport by itself, over real sockets and in real time.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::thread::sleep;
use std::time::{Duration, Instant};

use jostle::{Address, Error, Invite, Iroh, IrohOptions, IrohPath, MAX_DATAGRAM, Transport};
use jostle_iroh_tests::{LOOPBACK, Network, Relay, eventually};

/// An address is "iroh" and a 32-byte id, then the hints.
const ID_END: usize = 36;

fn poll(iroh: &mut Iroh) -> Option<(Address, Vec<u8>)> {
    let mut buffer = [0; MAX_DATAGRAM];
    let (from, length) = iroh.receive(&mut buffer).unwrap()?;
    Some((from, buffer[..length].to_vec()))
}

#[track_caller]
fn next(iroh: &mut Iroh) -> (Address, Vec<u8>) {
    eventually("a datagram", || poll(iroh))
}

/// Sends once, and returns the sender's address as the receiver sees it.
#[track_caller]
fn deliver(from: &mut Iroh, address: &Address, to: &mut Iroh, datagram: &[u8]) -> Address {
    from.send(address, datagram).unwrap();
    let (sender, received) = next(to);
    assert_eq!(received, datagram);
    sender
}

#[track_caller]
fn connect(from: &mut Iroh, to: &mut Iroh) {
    deliver(from, &to.address(), to, b"hello");
}

/// The id of one address with the hints of another.
fn splice(id: &Address, hints: &Address) -> Address {
    Address::from_bytes(&[&id.as_bytes()[..ID_END], &hints.as_bytes()[ID_END..]].concat()).unwrap()
}

fn without_hints(address: &Address) -> Address {
    Address::from_bytes(&[&address.as_bytes()[..ID_END], &[0, 0]].concat()).unwrap()
}

fn three_peers_meet_through_the_host(network: &Network) {
    let [mut host, mut ann, mut bob] = network.three();
    let invite: Invite = Invite::new(host.address(), None).to_string().parse().unwrap();
    let at_host = invite.address();
    assert_eq!(ann.path(at_host), None);
    let at_ann = deliver(&mut ann, at_host, &mut host, b"ann joins");
    let at_bob = deliver(&mut bob, at_host, &mut host, b"bob joins");
    assert_eq!((&at_ann, &at_bob), (&ann.address(), &bob.address()));

    host.send(&at_bob, at_ann.as_bytes()).unwrap();
    let (sender, told) = next(&mut bob);
    assert_eq!(&sender, at_host);
    let second_hand = Address::from_bytes(&told).unwrap();
    assert_eq!(&deliver(&mut host, &at_ann, &mut ann, b"welcome"), at_host);
    assert_eq!(deliver(&mut bob, &second_hand, &mut ann, b"bob calls"), at_bob);
    for length in [0, 1, MAX_DATAGRAM] {
        assert_eq!(deliver(&mut ann, &at_bob, &mut bob, &vec![7; length]), at_ann);
    }

    let all = [&host, &ann, &bob];
    for from in all {
        for to in all.map(Iroh::address).into_iter().filter(|to| *to != from.address()) {
            assert_eq!(eventually("a path", || from.path(&to)), network.path());
        }
    }
}

#[test]
fn three_peers_meet_directly() {
    three_peers_meet_through_the_host(&Network::direct());
}

#[test]
fn three_peers_meet_through_a_relay() {
    three_peers_meet_through_the_host(&Network::relayed());
}

#[test]
fn a_connection_made_through_the_relay_turns_direct() {
    let relay = Relay::start();
    let options = IrohOptions::offline().relay(relay.url());
    let hidden = Iroh::bind(options.clone().relay_only()).unwrap();
    let [mut ann, mut bob] = [(); 2].map(|()| Iroh::bind(options.clone().bind(LOOPBACK)).unwrap());
    let by_relay = splice(&bob.address(), &hidden.address());
    deliver(&mut ann, &by_relay, &mut bob, b"hello");
    eventually("a direct path", || ann.path(&by_relay).filter(|&path| path == IrohPath::Direct));
}

#[test]
fn the_relay_carries_a_peer_that_has_no_direct_path() {
    let relay = Relay::start();
    let options = IrohOptions::offline().relay(relay.url());
    let [mut ann, mut bob] = [(); 2].map(|()| Iroh::bind(options.clone().bind(LOOPBACK)).unwrap());
    let mut hidden = Iroh::bind(options.relay_only()).unwrap();
    connect(&mut ann, &mut hidden);
    connect(&mut hidden, &mut bob);
    for open in [ann, bob] {
        assert_eq!(eventually("a path", || open.path(&hidden.address())), IrohPath::Relayed);
    }
}

#[test]
fn peers_that_dial_each_other_at_once_lose_nothing() {
    for network in [Network::direct(), Network::relayed()] {
        let (mut ann, mut bob) = (network.transport(), network.transport());
        for round in 0..20 {
            ann.send(&bob.address(), &[round]).unwrap();
            bob.send(&ann.address(), &[round]).unwrap();
            assert_eq!(next(&mut ann), (bob.address(), vec![round]));
            assert_eq!(next(&mut bob), (ann.address(), vec![round]));
        }
    }
}

#[test]
fn two_addresses_with_one_id_share_a_connection() {
    let [mut ann, mut bob, _] = Network::direct().three();
    connect(&mut ann, &mut bob);
    let bare = without_hints(&bob.address());
    assert_eq!(eventually("a path", || ann.path(&bare)), IrohPath::Direct);
    assert_eq!(deliver(&mut ann, &bare, &mut bob, b"again"), ann.address());
}

#[test]
fn a_failed_dial_is_retried_by_a_later_send() {
    let [mut ann, mut bob, _] = Network::direct().three();
    ann.send(&without_hints(&bob.address()), b"lost").unwrap();
    let (_, datagram) = eventually("a second dial", || {
        ann.send(&bob.address(), b"found").unwrap();
        poll(&mut bob)
    });
    assert_eq!(datagram, b"found");
}

#[test]
fn datagrams_wait_for_a_dial() {
    let [mut ann, mut bob, _] = Network::direct().three();
    (0..16).for_each(|n| ann.send(&bob.address(), &[n]).unwrap());
    (0..16).for_each(|n| assert_eq!(next(&mut bob).1, [n]));
}

#[test]
fn a_goodbye_leaves_and_the_peer_is_forgotten() {
    for network in [Network::direct(), Network::relayed()] {
        let (mut host, mut ann) = (network.transport(), network.transport());
        let at_ann = ann.address();
        connect(&mut ann, &mut host);
        eventually("a path", || host.path(&at_ann));
        ann.send(&host.address(), b"goodbye").unwrap();
        drop(ann);
        assert_eq!(next(&mut host), (at_ann.clone(), b"goodbye".to_vec()));
        eventually("the connection to end", || host.path(&at_ann).is_none().then_some(()));
    }
}

#[test]
fn dropping_does_not_wait_for_a_dial_that_hangs() {
    let (network, other) = (Network::relayed(), Network::direct());
    let mut ann = network.transport();
    let absent = splice(&other.transport().address(), &ann.address());
    ann.send(&absent, b"anyone?").unwrap();
    let start = Instant::now();
    drop(ann);
    assert!(start.elapsed() < Duration::from_secs(3), "it took {:?}", start.elapsed());
}

#[test]
fn a_receiver_that_does_not_read_holds_a_bounded_queue() {
    let [mut ann, mut bob, _] = Network::direct().three();
    connect(&mut ann, &mut bob);
    for _ in 0..30 {
        (0..100).for_each(|_| drop(ann.send(&bob.address(), b"flood")));
        sleep(Duration::from_millis(10));
    }
    let at_ann = ann.address();
    drop(ann);
    eventually("the connection to end", || bob.path(&at_ann).is_none().then_some(()));
    sleep(Duration::from_millis(100));
    let held = std::iter::from_fn(|| poll(&mut bob)).count();
    assert!((1..=1024).contains(&held), "it held {held}");
}

#[test]
fn strangers_displace_each_other_and_not_a_peer_in_use() {
    let network = Network::direct();
    let (mut host, mut friend) = (network.transport(), network.transport());
    let mut strangers = Vec::new();
    for _ in 0..70 {
        connect(&mut host, &mut friend);
        let mut stranger = network.transport();
        connect(&mut stranger, &mut host);
        eventually("a path", || host.path(&stranger.address()));
        assert!(host.path(&friend.address()).is_some());
        strangers.push(stranger);
    }
    let kept = strangers.iter().filter(|stranger| host.path(&stranger.address()).is_some());
    assert_eq!(kept.count(), 63);
    assert_eq!(host.path(&strangers[0].address()), None);
}

#[test]
fn offline_does_not_use_another_peers_relay() {
    let (ours, theirs) = (Network::relayed(), Network::relayed());
    let (mut ann, mut bob) = (ours.transport(), theirs.transport());
    ann.send(&bob.address(), b"hello").unwrap();
    sleep(Duration::from_secs(1));
    assert_eq!(poll(&mut bob), None);
}

#[test]
fn it_lives_and_dies_inside_another_runtime() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async {
        let [mut ann, mut bob, _] = Network::direct().three();
        connect(&mut ann, &mut bob);
    });
}

#[test]
fn a_short_buffer_cuts_the_datagram() {
    let [mut ann, mut bob, _] = Network::direct().three();
    ann.send(&bob.address(), b"hello").unwrap();
    let mut buffer = [0; 2];
    let (_, length) = eventually("a datagram", || bob.receive(&mut buffer).unwrap());
    assert_eq!(&buffer[..length], b"he");
}

#[test]
fn junk_addresses_and_long_datagrams_are_errors() {
    let [mut ann, bob, _] = Network::direct().three();
    let udp = UdpSocket::bind(LOOPBACK).unwrap();
    let good = bob.address().as_bytes().to_vec();
    let mut junk: Vec<_> = (0..good.len()).map(|length| good[..length].to_vec()).collect();
    junk.push([&good[..], &[0]].concat());
    junk.push([&good[..ID_END], &[1, 4], b"junk", &[0]].concat());
    junk.push([&good[..ID_END], &[0, 0xff, 0xff, 0xff, 0xff, 0x0f]].concat());
    junk.push([&good[..ID_END], &[0, 7], &good[ID_END + 2..].repeat(7)].concat());
    junk.push(vec![0xff; 255]);
    junk.push(Address::from(udp.local_addr().unwrap()).as_bytes().to_vec());
    junk.push(ann.address().as_bytes().to_vec());
    for address in junk.iter().map(|bytes| Address::from_bytes(bytes).unwrap()) {
        assert_eq!(ann.send(&address, b"x").unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(ann.path(&address), None);
    }
    let error = ann.send(&bob.address(), &[0; MAX_DATAGRAM + 1]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
}

#[test]
fn bad_options_are_errors() {
    let relay = Relay::start();
    let url = relay.url();
    let local = || IrohOptions::offline().bind(LOOPBACK);
    for url in [
        "",
        "not a url",
        &url.replace("http://", ""),
        &url.replace("http", "ftp"),
        &url.replace("//", "//user:secret@"),
        &format!("{url}/{}", "x".repeat(128)),
    ] {
        let error = Iroh::bind(local().relay(url)).unwrap_err();
        assert!(matches!(error, Error::Parse { what: "relay URL", .. }), "{url}: {error}");
    }
    for (options, words) in [
        (IrohOptions::offline().relay_only(), "needs a relay"),
        (local().relay(url).relay_only(), "no socket"),
        (local().relay(&url.replace("127.0.0.1", "localhost")), "no DNS"),
        (local().relay(url).relay_timeout(Duration::ZERO), "above zero"),
    ] {
        let error = Iroh::bind(options).unwrap_err();
        assert!(matches!(&error, Error::Config { problem, .. } if problem.contains(words)));
    }
}

#[test]
fn a_port_in_use_is_an_error() {
    let taken = UdpSocket::bind(LOOPBACK).unwrap();
    let error = Iroh::bind(IrohOptions::offline().bind(taken.local_addr().unwrap())).unwrap_err();
    assert!(
        matches!(&error, Error::Io { cause, .. } if cause.kind() == ErrorKind::AddrInUse),
        "{error}"
    );
}

#[test]
fn a_relay_that_does_not_answer_is_an_error() {
    let silent = TcpListener::bind(LOOPBACK).unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let options = IrohOptions::offline().relay(&url).relay_only();
    let error = Iroh::bind(options.relay_timeout(Duration::from_millis(200))).unwrap_err();
    assert_eq!(error.to_string(), format!("cannot reach the relay {url}/: timed out"));
}
