//! Home routers, and joiners that cannot reach the arbiter.

use std::io;
use std::net::SocketAddr;

use jostle::sim::{Network, Router, Seat, Socket};
use jostle::{Address, Event, Invite, RoomKey, Status, Transport};

use crate::support::*;

/// A public host, and two guests that join from behind these routers, or from behind one.
fn guests_behind(routers: &[Router]) -> (Match, [Seat; 3]) {
    let mut game = Match::new(0, 1, rough(60));
    let lans = Vec::from_iter(routers.iter().map(|&router| game.sim.add_router(router)));
    for guest in 0..2 {
        let seat = game.dial();
        game.sim.set_lan(seat, lans[guest % lans.len()]).unwrap();
    }
    game.wait(6000);
    let seats = game.first();
    (game, seats)
}

fn assert_all_linked(game: &mut Match, seats: &[Seat]) {
    for &seat in seats {
        game[seat].events.retain(|event| !matches!(event, Event::Message { .. }));
        game.sim[seat].broadcast(&Note::Number(0)).unwrap();
    }
    game.wait(12_000);
    for &seat in seats {
        assert_eq!(game.roster(seat).len(), seats.len(), "{seat:?}");
        assert_eq!(game[seat].notes().len(), seats.len() - 1, "{seat:?}");
    }
}

#[test]
fn guests_behind_routers_go_direct_where_udp_can_and_are_forwarded_where_it_cannot() {
    let (cone, symmetric) = (Router::cone(), Router::symmetric());
    for (routers, direct) in [
        (&[cone, cone][..], true),
        (&[cone], true),
        (&[cone, symmetric], false),
        (&[symmetric, symmetric], false),
        (&[cone.hairpinning(false)], false),
    ] {
        let (mut game, seats @ [_, a, b]) = guests_behind(routers);
        assert_all_linked(&mut game, &seats);
        let stats = game.sim[a].peer_stats(game.peer(b)).unwrap();
        assert_eq!(stats.forwarded_by.is_none(), direct, "{routers:?}");
    }
}

#[test]
fn a_guest_behind_a_symmetric_router_goes_direct_to_a_public_one() {
    let mut game = Match::new(0, 1, rough(60));
    let lan = game.sim.add_router(Router::symmetric());
    let (public, hidden) = (game.dial(), game.dial());
    game.sim.set_lan(hidden, lan).unwrap();
    game.wait(6000);
    assert_eq!(game.sim[public].peer_stats(game.peer(hidden)).unwrap().forwarded_by, None);
}

#[test]
fn a_guest_whose_mapping_expires_while_it_sleeps_carries_on_at_its_new_address() {
    let (mut game, seats @ [host, a, _]) =
        guests_behind(&[Router::cone().mapping_timeout(ms(2000)); 2]);
    let before = game.sim[host].peer_address(game.peer(a)).cloned();
    game.sim.set_asleep(a, true).unwrap();
    game.wait(4000);
    game.sim.set_asleep(a, false).unwrap();
    assert_all_linked(&mut game, &seats);
    assert_ne!(game.sim[host].peer_address(game.peer(a)).cloned(), before);
}

#[test]
fn a_host_behind_a_router_needs_a_forwarded_port() {
    for forwarded in [false, true] {
        let mut game = Match::new(0, 1, clean(60));
        let ([host], lan) = (game.first(), game.sim.add_router(Router::cone()));
        game.sim.set_lan(host, lan).unwrap();
        if forwarded {
            game.sim.forward_port(host).unwrap();
        }
        let guest = game.dial();
        game.wait(11_000);
        assert_eq!(
            game.sim[guest].status(),
            if forwarded { Status::Joined } else { Status::Closed }
        );
    }
}

#[test]
fn a_joiner_gets_in_through_a_member_though_it_cannot_reach_the_arbiter() {
    for (seed, key) in (0..6).zip([None, Some(RoomKey::from_bytes([9; 32]))].into_iter().cycle()) {
        let config = config().key(key);
        let mut game = Match::with(config.clone(), seed, 3, rough(100));
        let [host, member, _] = game.first();
        game.load_prizes(host, 20_000);
        // A member that is still loading would hear of the joiner only after it has joined.
        game.until("the load", |game| {
            game.seats.iter().all(|&seat| game.sim[seat].match_state().prizes.len() == 20_000)
        });
        let joiner = game.dial_with(member, config);
        game.set_link(joiner, host, cut());
        game.until("the join", |game| game.sim[joiner].status() == Status::Joined);
        assert_eq!(game.sim[joiner].match_state().prizes.len(), 20_000);
        let seats = game.seats.clone();
        assert_all_linked(&mut game, &seats);

        game.set_link(joiner, host, None);
        game.wait(3000);
        assert_eq!(game.sim[joiner].peer_stats(game.peer(host)).unwrap().forwarded_by, None);
    }
}

#[test]
fn a_joiner_gets_in_through_a_member_whenever_the_arbiter_leaves_or_crashes() {
    for (crash, after) in [false, true].into_iter().flat_map(|c| (0..12).map(move |n| (c, 60 * n)))
    {
        let mut game = Match::new(after, 3, clean(60));
        let [host, member, other] = game.first();
        game.load_prizes(host, 5000);
        let joiner = game.dial_with(member, config());
        game.wait(after);
        if crash {
            game.sim.crash(host).unwrap()
        } else {
            game.sim[host].leave()
        }
        game.until("the join", |game| game.sim[joiner].status() != Status::Joining);
        game.wait(12_000);
        assert_eq!(game.sim[joiner].status(), Status::Joined, "crash {crash} after {after} ms");
        assert_all_linked(&mut game, &[member, other, joiner]);
    }
}

#[test]
fn a_joiner_that_was_sent_to_a_crashed_arbiter_learns_the_address_of_the_next() {
    let mut game = Match::new(0, 3, clean(60));
    let [host, next, entry] = game.first();
    game.sim.crash(host).unwrap();
    let (joiner, lan) = (game.dial_with(entry, config()), game.sim.add_router(Router::symmetric()));
    game.sim.set_lan(joiner, lan).unwrap();
    game.wait(14_000);
    game.sim[entry].leave();
    game.wait(1000);
    assert_all_linked(&mut game, &[next, joiner]);
}

#[test]
fn a_forwarded_link_is_back_soon_after_one_end_has_slept() {
    for nap in (1200..3000).step_by(50) {
        let (mut game, [_, a, b]) = guests_behind(&[Router::symmetric(); 2]);
        game.spawn(a, 0.0);
        game.fighter(a).run = 100.0;
        game.sim.set_asleep(a, true).unwrap();
        game.wait(nap);
        game.sim.set_asleep(a, false).unwrap();
        game.wait(2000);
        let stalled = |at, other| game.sim[at].peer_stats(game.peer(other)).unwrap().stalled;
        assert!(!stalled(a, b) && !stalled(b, a), "after {nap} ms");
    }
}

/// A socket that knows the others by the IP addresses that they have from its machine.
struct Machine {
    socket: Socket,
    names: Vec<(Address, Address)>,
}

impl Transport for Machine {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let known = self.names.iter().find(|(name, _)| name == to);
        self.socket
            .send(&known.unwrap_or_else(|| panic!("{to} is nobody's address here")).1, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        let name = |from| self.names.iter().find(|(_, real)| *real == from).unwrap().0.clone();
        Ok(self.socket.receive(buffer)?.map(|(from, length)| (name(from), length)))
    }
}

fn ip(text: &str) -> Address {
    text.parse::<SocketAddr>().unwrap().into()
}

#[test]
fn a_loopback_address_or_a_scope_id_is_never_handed_to_another_machine() {
    let here = ["127.0.0.1:1", "127.0.0.1:2", "192.0.2.9:3"];
    let link_local = |scope| [1, 2, 3].map(|n| ip(&format!("[fe80::{n}%{scope}]:1")));
    for views in [
        [here.map(ip), here.map(ip), ["192.0.2.1:1", "192.0.2.1:2", "192.0.2.9:3"].map(ip)],
        [4, 5, 6].map(link_local),
    ] {
        let network = Network::new(0);
        let sockets = [(); 3].map(|()| network.socket());
        let real = sockets.each_ref().map(Socket::address);
        let mut nets = Vec::new();
        for (socket, view) in sockets.into_iter().zip(&views) {
            let machine =
                Machine { socket, names: view.iter().cloned().zip(real.clone()).collect() };
            let net = if nets.is_empty() {
                Net::host(machine, config().public(true))
            } else {
                Net::join(machine, &view[0], config())
            };
            nets.push(net.unwrap());
            for _ in 0..120 {
                network.advance_to(network.now() + ms(17));
                nets.iter_mut()
                    .try_for_each(|net| net.receive(network.now()).and_then(|()| net.send()))
                    .unwrap();
            }
        }
        let second = nets[1].me().unwrap();
        assert_eq!(nets[2].peer_address(second), Some(&views[2][1]));
        assert!(nets[2].peer_stats(second).unwrap().packets_received > 0);
    }
    assert_eq!(Invite::new(ip("[fe80::1%4]:1"), None).address(), &ip("[fe80::1]:1"));
}

#[test]
fn guests_that_need_forwarding_find_each_other_through_relays_with_full_queues() {
    for seed in 0..6 {
        let mut game = Match::new(seed, 2, clean(50));
        game.sim
            .set_lag(clean([30, 100, 250][seed as usize % 3]).jitter(ms(15)).loss(0.2))
            .unwrap();
        for seat in game.seats.clone() {
            game.sim
                .set_downlink(seat, jostle::Line::new(256_000).queue(ms(500)).competing(281_600))
                .unwrap();
        }
        for _ in 0..2 {
            let (seat, lan) =
                (game.dial_with(game.seats[1], config()), game.sim.add_router(Router::symmetric()));
            game.sim.set_lan(seat, lan).unwrap();
        }
        game.wait(40_000);
        assert_eq!(game.roster(game.seats[0]), [0, 1, 2, 3], "seed {seed}");
    }
}
