//! Real UDP on loopback, fake lag, and transports that fail.

use std::io;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use jostle::sim::{Network, Socket};
use jostle::{
    Address, Body, Departure, Error, Event, FakeLag, Lag, MAX_DATAGRAM, Refusal, RoomKey, Session,
    Transport, Udp,
};

use crate::support::*;

/// Runs sessions in real time until `done` says so of the events so far.
fn run<const N: usize>(
    start: Instant,
    nets: &mut [Net; N],
    mut done: impl FnMut(&mut [Net; N], &[Vec<Event<Brawl>>; N]) -> bool,
) {
    let mut events = [const { Vec::new() }; N];
    while !done(nets, &events) {
        assert!(start.elapsed() < ms(60_000), "gave up: {events:?}");
        for (net, events) in nets.iter_mut().zip(&mut events) {
            net.receive(start.elapsed()).unwrap();
            (0..net.ticks_due()).for_each(|_| _ = net.tick());
            net.send().unwrap();
            events.extend(std::iter::from_fn(|| net.next_event()));
        }
        std::thread::sleep(ms(2));
    }
}

/// Starts a match in which all three see each other's bodies. Each guest is given as the address
/// that it binds, and its name for the host.
fn meet(start: Instant, host: &str, guests: [(&str, &str); 2]) -> [Net; 3] {
    let host = Udp::bind(host).unwrap();
    let port = host.local_addr().port();
    let lagged = |udp| FakeLag::new(udp, rough(40), 1).unwrap();
    let [b, c] = guests.map(|(bind, host_name)| {
        let udp = Udp::bind(bind).unwrap();
        Session::join(lagged(udp), format!("{host_name}:{port}"), config()).unwrap()
    });
    let mut nets = [Session::host(lagged(host), config()).unwrap(), b, c];
    run(start, &mut nets, |nets, _| nets.iter().all(|net| net.peers().count() == 3));
    for net in &mut nets {
        net.spawn(Body::new([0.0, 0.0], SIZE), &vec![1]).unwrap();
    }
    run(start, &mut nets, |nets, _| nets.iter().all(|net| net.objects().count() == 3));
    nets
}

fn play_over(bind: &str, host_name: &str) {
    let start = Instant::now();
    let mut nets = meet(start, bind, [(bind, host_name); 2]);
    nets[0].leave();
    run(start, &mut nets, |_, events| {
        let left = |e: &_| matches!(e, Event::PeerLeft { reason: Departure::Left, .. });
        events[1..].iter().all(|events| events.iter().any(left))
    });
    assert_eq!(nets[1].arbiter(), nets[2].arbiter());
}

#[test]
fn three_peers_play_over_ipv4() {
    play_over("127.0.0.1:0", "127.0.0.1");
}

#[test]
fn three_peers_play_by_host_name() {
    play_over("127.0.0.1:0", "localhost");
}

#[test]
fn three_peers_play_over_ipv6() {
    play_over("[::1]:0", "[::1]");
}

#[test]
fn a_dual_stack_host_brings_an_ipv4_and_an_ipv6_guest_together() {
    let guests = [("127.0.0.1:0", "127.0.0.1"), ("[::1]:0", "[::1]")];
    let [host, ..] = meet(Instant::now(), "[::]:0", guests);
    let sockets = host.peers().filter_map(|peer| host.peer_address(peer)?.to_socket());
    let mut ips = Vec::from_iter(sockets.map(|socket| socket.ip().to_string()));
    ips.sort();
    assert_eq!(ips, ["127.0.0.1", "::1"]);
}

#[test]
fn with_a_key_of_the_games_a_pasted_invite_joins_and_a_bare_loopback_address_does_not() {
    let [host, friend, stranger] = [(); 3].map(|()| Udp::bind("127.0.0.1:0").unwrap());
    let address = host.local_addr();
    let host = Net::host(host, config().key(RoomKey::generate().unwrap())).unwrap();
    let pasted = format!("come and play: <{}>\r\n", host.invite().unwrap());
    let friend = Net::join(friend, pasted, config()).unwrap();
    let stranger = Net::join(stranger, address, config()).unwrap();
    run(Instant::now(), &mut [host, friend, stranger], |nets, events| {
        nets[1].peers().count() == 2
            && matches!(events[2][..], [Event::JoinFailed { reason: Refusal::Private, .. }])
    });
}

#[test]
fn every_real_session_makes_keys_of_its_own() {
    let config = config();
    let [a, b] = [(); 2].map(|()| Net::host(Network::new(0).socket(), config.clone()).unwrap());
    assert_ne!(a.invite().unwrap().key(), b.invite().unwrap().key());
    assert_ne!(a.player_key(), b.player_key());
}

/// Linux cuts such a datagram short, and Windows reports an error in its place.
#[test]
fn oversized_datagrams_are_counted_and_do_not_stop_a_host() {
    const COUNT: u64 = 600;
    let [host, guest] = [(); 2].map(|()| Udp::bind("127.0.0.1:0").unwrap());
    let (address, stranger) = (host.local_addr(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (start, mut nets) = (Instant::now(), [Session::host(host, config()).unwrap()]);
    run(start, &mut nets, |[host], _| {
        // As many as the socket's buffer takes.
        (0..COUNT).for_each(|_| _ = stranger.send_to(&[7; MAX_DATAGRAM + 100], address));
        host.stats().packets_dropped + host.stats().transport_errors >= COUNT
    });

    let [host] = nets;
    let mut nets = [host, Session::join(guest, address, config()).unwrap()];
    run(start, &mut nets, |nets, _| nets.iter().all(|net| net.peers().count() == 2));
}

#[test]
fn a_bad_address_is_an_error_that_names_it() {
    let taken = Udp::bind("127.0.0.1:0").unwrap();
    let again = Udp::bind(taken.local_addr()).unwrap_err().to_string();
    assert!(again.contains(&taken.local_addr().to_string()), "{again}");
    for bad in ["127.0.0.1", "127.0.0.1:99999", "[::1]:7777"] {
        assert!(taken.resolve(bad).unwrap_err().to_string().contains(bad));
    }
}

/// Reports an error before each datagram that it has.
struct Faulty {
    socket: Socket,
    kind: io::ErrorKind,
    errors: u32,
    reported: u32,
}

impl Transport for Faulty {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        self.socket.send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        if self.reported < self.errors {
            self.reported += 1;
            return Err(self.kind.into());
        }
        self.reported = 0;
        self.socket.receive(buffer)
    }
}

fn faulty_host(kind: io::ErrorKind, errors: u32) -> Net {
    let network = Network::new(1);
    let socket = network.socket();
    (0..10).for_each(|_| network.inject(&network.socket().address(), &socket.address(), b"junk"));
    Session::host(Faulty { socket, kind, errors, reported: 0 }, config()).unwrap()
}

#[test]
fn after_a_connection_reset_the_remaining_datagrams_are_read_in_the_same_call() {
    for kind in [io::ErrorKind::ConnectionReset, io::ErrorKind::Other] {
        let mut net = faulty_host(kind, 1);
        net.receive(Duration::ZERO).unwrap();
        assert_eq!((net.stats().packets_received, net.stats().transport_errors), (10, 11));
    }
}

#[test]
fn a_transport_that_only_fails_is_an_error() {
    let outcome = faulty_host(io::ErrorKind::BrokenPipe, u32::MAX).receive(Duration::ZERO);
    assert!(matches!(outcome, Err(Error::Io { .. })));
}

/// Sends a numbered datagram every millisecond, and lists what arrives with its delay.
fn through(lag: Lag, later: Lag, seed: u64) -> Vec<(u64, u64)> {
    let network = Network::new(0);
    let mut sender = FakeLag::new(network.socket(), lag, seed).unwrap();
    let (mut receiver, mut buffer, mut arrivals) = (network.socket(), [0; 8], Vec::new());
    for now in 0..10_500_u64 {
        if now == 5000 {
            sender.control().set(later).unwrap();
        }
        sender.advance(ms(now));
        if now < 10_000 {
            sender.send(&receiver.address(), &now.to_le_bytes()).unwrap();
        }
        while receiver.receive(&mut buffer).unwrap().is_some() {
            arrivals.push((u64::from_le_bytes(buffer), now - u64::from_le_bytes(buffer)));
        }
    }
    arrivals
}

#[test]
fn fake_lag_does_each_thing_that_it_is_asked_to() {
    let run = |lag| through(lag, lag, 1);
    let jittered = run(Lag::one_way(ms(50)).jitter(ms(10)));
    let delays = || jittered.iter().map(|arrival| arrival.1);
    assert_eq!((delays().count(), delays().min(), delays().max()), (10_000, Some(41), Some(60)));
    assert!((8850..9150).contains(&run(Lag::default().loss(0.1)).len()));
    assert!((10_850..11_150).contains(&run(Lag::default().duplication(0.1)).len()));
    let bursts = run(Lag::default().burst_loss(0.01, 7));
    let gaps = Vec::from_iter(bursts.windows(2).map(|pair| pair[1].0 - pair[0].0 - 1));
    assert!(gaps.contains(&7) && gaps.iter().all(|gap| gap % 7 == 0));
    let reordered = run(Lag::default().reordering(0.1, ms(5)));
    assert!((850..1150).contains(&reordered.iter().filter(|arrival| arrival.1 == 5).count()));
}

#[test]
fn fake_lag_is_seeded_and_changes_while_running() {
    assert_eq!(through(rough(100), cut(), 1), through(rough(100), cut(), 1));
    assert_ne!(through(rough(100), cut(), 1), through(rough(100), cut(), 2));
    let changed = through(clean(20), clean(200), 1);
    assert_eq!([changed[4999], changed[5000]], [(4999, 10), (5000, 100)]);
}
