//! Who gets into a match: invites, strangers, loopback and public matches.

use std::collections::BTreeSet;
use std::io;
use std::net::SocketAddr;

use jostle::sim::{Network, Seat, Socket};
use jostle::{
    Address, Config, Destination, Error, Event, Invite, Refusal, RoomKey, Status, Transport,
};

use crate::support::*;

const KEY: RoomKey = RoomKey::from_bytes([7; 32]);

fn address(game: &Match, seat: Seat) -> Address {
    game.sim.address(seat).unwrap().clone()
}

fn assert_all_linked_directly(game: &mut Match) {
    game.wait(2000);
    let members = game.sim.seats().filter(|&seat| game.sim[seat].status() == Status::Joined);
    for net in members.map(|seat| &game.sim[seat]) {
        let links = net.peers().filter_map(|peer| net.peer_stats(peer));
        let direct = links.filter(|link| link.packets_received > 0 && link.forwarded_by.is_none());
        assert_eq!(direct.count(), net.peers().count() - 1);
    }
}

#[test]
fn a_stranger_is_told_that_the_match_is_private_by_any_member() {
    let mut game = Match::new(0, 2, rough(100));
    for member in game.first::<2>() {
        assert_eq!(game.try_join_at(address(&game, member), config()), Err(Refusal::Private));
        let told = seen!(game[member], Event::PeerRefused { reason, .. } => *reason);
        assert_eq!(told, [Refusal::Private]);
    }
    let text = Refusal::Private.to_string();
    assert!(text.contains("private") && text.contains("invite"), "{text}");
}

#[test]
fn any_members_invite_lets_a_friend_in_in_any_form_even_after_the_host_has_left() {
    let mut game = Match::new(1, 2, rough(100));
    let [host, guest] = game.first();
    let invite = game.sim[host].invite().unwrap();
    let pasted = format!("[12:01] ana: join me at **{}**!\n", game.sim[guest].invite().unwrap());
    let forms: [Destination; 4] =
        [(&invite).into(), invite.to_string().into(), pasted.as_str().into(), (&pasted).into()];
    for form in forms {
        game.try_join_at(form, config()).unwrap();
    }
    game.try_join_at(invite.address(), config().key(invite.key())).unwrap();
    game.sim[host].leave();
    game.wait(2000);
    game.try_join_at(pasted, config()).unwrap();
    assert_eq!(game.try_join_at(address(&game, guest), config()), Err(Refusal::Private));
    assert_eq!(game.roster(guest).len(), 7);
    assert_all_linked_directly(&mut game);
}

#[test]
fn the_key_of_one_match_does_not_open_another_made_from_the_same_config() {
    let [mut first, second] = [0, 1].map(|seed| Match::new(seed, 1, clean(50)));
    let key = second.sim[second.seats[0]].invite().unwrap().key();
    let stale = Invite::new(address(&first, first.seats[0]), key.clone());
    assert_eq!(first.try_join_at(stale, config()), Err(Refusal::WrongKey));
    assert_eq!(first.try_join(config().key(key)), Err(Refusal::WrongKey));
}

#[test]
fn a_key_that_the_game_gave_is_in_the_invite_and_is_always_needed() {
    let mut game = Match::with(config().key(KEY), 2, 2, rough(100));
    let invite = game.sim[game.seats[1]].invite().unwrap();
    assert_eq!(invite.key(), Some(KEY));
    assert_eq!(game.try_join(config()), Err(Refusal::Private));
    // The game's config may hold the key with which this player hosts.
    game.try_join_at(invite, config().key(RoomKey::from_bytes([8; 32]))).unwrap();
}

#[test]
fn a_public_match_needs_only_an_address_and_stays_public_under_the_next_arbiter() {
    let mut game = Match::with(config().public(true), 3, 1, rough(100));
    let [host] = game.first();
    let heir = game.try_join_at(address(&game, host), config()).unwrap();
    game.try_join_at(address(&game, heir), config()).unwrap();
    game.sim[host].leave();
    game.wait(2000);
    let invite = game.sim[heir].invite().unwrap();
    assert_eq!(invite.key(), None);
    game.try_join_at(invite, config()).unwrap();
    assert_eq!(game.roster(heir), [1, 2, 3]);
    assert_all_linked_directly(&mut game);
}

#[test]
fn a_guest_cannot_make_a_match_public_and_a_host_cannot_have_it_both_ways() {
    let mut game = Match::new(4, 1, clean(50));
    let guest = game.try_join(config().public(true)).unwrap();
    assert_eq!(game.try_join_at(address(&game, guest), config()), Err(Refusal::Private));
    let both = game.sim.host(config().public(true).key(KEY));
    assert!(matches!(both, Err(Error::Config { .. })));
}

#[test]
fn only_a_session_that_is_in_a_match_can_invite() {
    let mut game = Match::new(5, 1, clean(50));
    let joiner = game.dial();
    assert!(matches!(game.sim[joiner].invite(), Err(Error::NotInMatch)));
    // A machine of the simulation needs no invite, even to call one that is still joining.
    let next = game.dial_with(joiner, config());
    game.wait(2000);
    assert_eq!(game.roster(next), [0, 1, 2]);
    game.sim[joiner].leave();
    assert!(matches!(game.sim[joiner].invite(), Err(Error::NotInMatch)));
}

#[test]
fn sessions_from_one_config_are_different_players_and_a_seed_gives_the_same_ones() {
    let players = |seed| {
        let game = Match::new(seed, 3, clean(50));
        let ids = game.first::<3>().map(|seat| game.sim[seat].player_key().id());
        for net in game.seats.iter().map(|&seat| &game.sim[seat]) {
            assert!(net.peers().map(|peer| net.player_id(peer).unwrap()).eq(ids));
        }
        BTreeSet::from(ids)
    };
    assert_eq!(players(0).len(), 3);
    assert_eq!(players(0), players(0));
    assert!(players(0).is_disjoint(&players(1)));
}

/// A socket in memory that knows the others by the IP addresses that they have from its machine.
struct Renamed {
    socket: Socket,
    names: Vec<(Address, Address)>,
}

impl Transport for Renamed {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let known = self.names.iter().find(|(name, _)| name == to);
        known.map_or(Ok(()), |(_, real)| self.socket.send(real, datagram))
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        while let Some((from, length)) = self.socket.receive(buffer)? {
            if let Some((name, _)) = self.names.iter().find(|(_, real)| *real == from) {
                return Ok(Some((name.clone(), length)));
            }
        }
        Ok(None)
    }
}

/// The fate of a joiner with no key that calls one of the two members, and those of its links that
/// work. `views[a][b]` is the address that `a` has for `b`, or empty if it cannot reach it.
fn without_a_key(config: Config, views: [[&str; 3]; 3], calls: usize) -> Result<usize, Refusal> {
    let network = Network::new(0);
    let sockets = [(); 3].map(|()| network.socket());
    let real = sockets.each_ref().map(Socket::address);
    let ip = |text: &str| text.parse::<SocketAddr>().ok().map(Address::from);
    let mut nets: Vec<Net> = Vec::new();
    for (socket, view) in sockets.into_iter().zip(views) {
        let names =
            view.iter().zip(&real).filter_map(|(name, real)| Some((ip(name)?, real.clone())));
        let socket = Renamed { socket, names: names.collect() };
        let net = match &nets[..] {
            [] => Net::host(socket, config.clone()),
            [host] => {
                Net::join(socket, host.invite_at(ip(view[0]).unwrap()).unwrap(), self::config())
            }
            _ => Net::join(socket, ip(view[calls]).unwrap(), self::config()),
        };
        nets.push(net.unwrap());
        for _ in 0..180 {
            network.advance_to(network.now() + ms(17));
            for net in &mut nets {
                net.receive(network.now()).unwrap();
                net.send().unwrap();
            }
        }
    }
    let joiner = &mut nets[2];
    if let Some(Event::JoinFailed { reason, .. }) = joiner.next_event() {
        return Err(reason);
    }
    let links = joiner.peers().filter_map(|peer| joiner.peer_stats(peer));
    Ok(links.filter(|link| link.packets_received > 0).count())
}

const ONE_MACHINE: [[&str; 3]; 3] = [["127.0.0.1:1", "127.0.0.1:2", "[::1]:3"]; 3];

#[test]
fn a_window_on_the_hosts_machine_needs_no_invite_and_links_up_with_a_friend_elsewhere() {
    assert_eq!(without_a_key(config(), ONE_MACHINE, 0), Ok(2));
    assert_eq!(without_a_key(config(), ONE_MACHINE, 1), Ok(2));
    let here = ["127.0.0.1:1", "192.0.2.9:2", "127.0.0.1:3"];
    let there = ["192.0.2.1:1", "192.0.2.9:2", "192.0.2.1:3"];
    assert_eq!(without_a_key(config(), [here, there, here], 0), Ok(2));
}

#[test]
fn loopback_does_not_stand_in_for_a_key_that_the_game_gave() {
    for calls in [0, 1] {
        assert_eq!(without_a_key(config().key(KEY), ONE_MACHINE, calls), Err(Refusal::Private));
    }
}

#[test]
fn a_member_cannot_pass_a_joiner_off_as_one_on_the_hosts_loopback() {
    // The joiner is on the guest's machine.
    let host = ["192.0.2.1:1", "192.0.2.9:2", "192.0.2.9:3"];
    let guest = ["192.0.2.1:1", "127.0.0.1:2", "127.0.0.1:3"];
    assert_eq!(without_a_key(config(), [host, guest, guest], 1), Err(Refusal::Private));

    // The guest is on the host's machine, and the joiner can reach nobody else.
    for joiner in ["127.0.0.1:3", "192.0.2.9:3"] {
        let guest = ["127.0.0.1:1", "127.0.0.1:2", joiner];
        let views = [["127.0.0.1:1", "127.0.0.1:2", ""], guest, ["", "127.0.0.1:2", ""]];
        assert_eq!(without_a_key(config(), views, 1), Err(Refusal::Private));
        assert_eq!(without_a_key(config().public(true), views, 1), Ok(2));
    }
}
