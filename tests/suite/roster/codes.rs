//! Joining by a room code, and the list of a LAN's public matches.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use jostle::sim::{Router, Seat};
use jostle::{
    Config, Error, Event, ListedMatch, MatchList, Refusal, RoomCode, RoomKey, Session, Status,
    Transport, Udp,
};

use crate::support::*;

const CODE: &str = "K7Q0-9XM1-2PHC";

fn code_of(game: &Match, seat: Seat) -> RoomCode {
    game.sim[seat].room_code().unwrap()
}

/// Joins by a text, and gives the outcome with the milliseconds that it took.
fn join_timed(game: &mut Match, text: &str, config: Config) -> (Result<Seat, Refusal>, u128) {
    let began = game.sim.now();
    let outcome = game.try_join_at(text, config);
    (outcome, (game.sim.now() - began).as_millis() - 500)
}

#[test]
fn a_code_is_read_as_people_type_it() {
    let code: RoomCode = CODE.parse().unwrap();
    assert_eq!((code.to_string().as_str(), format!("{code:?}").as_str()), (CODE, "RoomCode(..)"));
    let wide = |c: char| char::from_u32(u32::from(c) + 0xfee0).unwrap();
    for typed in [
        CODE.to_lowercase(),
        CODE.replace('-', ""),
        CODE.replace('-', " "),
        CODE.replace('-', " – "),
        CODE.replace('-', "%20"),
        CODE.replace('-', "\u{200b}\r\n"),
        CODE.replace('0', "O").replace('1', "l"),
        CODE.chars().flat_map(|c| [c, ' ']).collect(),
        CODE.chars().map(wide).collect(),
        format!("join with code {} when 2day's game ends", CODE.replace('-', " ")),
        format!("\u{feff}**`{CODE}`**!"),
        format!("jostle-demo join {CODE}"),
        format!("http://192.168.1.2:8080/#{CODE}"),
        format!("https://example.com/%23{CODE}."),
    ] {
        assert_eq!(typed.parse().ok(), Some(code.clone()), "{typed}");
        assert!(
            Net::join(jostle::sim::Network::new(0).socket(), &typed, config()).is_ok(),
            "{typed}"
        );
    }
}

#[test]
fn every_wrong_character_and_every_swap_is_an_error_that_does_not_repeat_the_code() {
    let right = Vec::from_iter(CODE.chars().filter(|&c| c != '-'));
    let mut typos = vec![right[1..].to_vec(), [&right[..], &['7']].concat(), vec![]];
    for at in 0..right.len() {
        typos.extend("0123456789ABCDEFGHJKMNPQRSTVWXYZ".chars().map(|wrong| {
            let mut typo = right.clone();
            typo[at] = wrong;
            typo
        }));
        let mut swapped = right.clone();
        swapped.swap(at, (at + 1) % right.len());
        typos.push(swapped);
    }
    for typo in typos.into_iter().filter(|typo| *typo != right).map(String::from_iter) {
        let error = Net::join(jostle::sim::Network::new(0).socket(), &typo, config()).unwrap_err();
        assert!(matches!(error, Error::Parse { .. }), "{typo}: {error}");
        assert!(error.to_string().contains("room code") && !error.to_string().contains(&CODE[..4]));
    }
}

/// A peer of another release must find the room under the same name, to be told that it differs.
#[test]
fn a_code_has_the_same_room_name_in_every_release() {
    struct Spy(Arc<Mutex<[u8; 32]>>);
    impl jostle::Transport for Spy {
        fn send(&mut self, _: &jostle::Address, _: &[u8]) -> std::io::Result<()> {
            Ok(())
        }
        fn receive(&mut self, _: &mut [u8]) -> std::io::Result<Option<(jostle::Address, usize)>> {
            Ok(None)
        }
        fn broadcast(&mut self, room: Option<&jostle::RoomName>, _: &[u8]) -> std::io::Result<()> {
            *self.0.lock().unwrap() = room.unwrap().to_bytes();
            Ok(())
        }
    }
    let name = Arc::default();
    let config = Config::new("brawl", "1");
    let mut net =
        jostle::Session::<Brawl>::join(Spy(Arc::clone(&name)), "K7QF-9XMD-2PHK", config).unwrap();
    net.frame(std::time::Duration::ZERO, &(), |_, _| Ok(())).unwrap();
    let hex = name.lock().unwrap().map(|byte| format!("{byte:02x}")).concat();
    assert_eq!(hex, "2b6ff6cbf71ed17d646d33fd05a215941a525d6525b53778de8b829126fc7260");
}

#[test]
fn new_codes_differ_and_read_back() {
    let codes = BTreeSet::from_iter((0..2000).map(|_| RoomCode::generate().unwrap().to_string()));
    assert_eq!(codes.len(), 2000);
    assert!(codes.iter().all(|code| code.parse::<RoomCode>().unwrap().to_string() == *code));
}

#[test]
fn the_code_works_for_as_long_as_anyone_plays_whoever_has_crashed_or_moved() {
    let mut game = Match::new(1, 3, rough(20));
    let code = code_of(&game, game.seats[0]).to_string();
    let (joined, took) = join_timed(&mut game, &code, known_as(1, &config()));
    let player = joined.unwrap();
    assert!(took < 1000, "{took} ms");
    for round in 0..4 {
        let arbiter = game.sim.seats().find(|&seat| game.sim[seat].is_arbiter()).unwrap();
        game.sim.crash(arbiter).unwrap();
        let (joined, took) = join_timed(&mut game, &code, config());
        assert!(took < 5000, "round {round}: {took} ms");
        assert_eq!(code_of(&game, joined.unwrap()).to_string(), code);
        game.wait(12_000);
    }

    // The player has crashed as the last arbiter, and nobody is left that it has ever met.
    assert!(game.sim.seats().all(|seat| seat > player));
    game.sim.seats().for_each(|seat| game.sim.change_address(seat).unwrap());
    let back = join_timed(&mut game, &code, known_as(1, &config())).0.unwrap();
    assert_eq!(seen!(game[back], Event::Joined { was, .. } => *was), [Some(game.peer(player))]);
}

#[test]
fn a_match_whose_addresses_all_change_at_once_becomes_one_again() {
    for peers in [2, 3, 5] {
        let mut game = Match::new(1, peers, rough(20));
        game.sim.seats().for_each(|seat| game.sim.change_address(seat).unwrap());
        game.wait(14_000);
        assert!(game.is_one(), "{peers} peers");
    }
}

#[test]
fn two_matches_on_one_lan_never_mix() {
    let mut game = Match::new(1, 1, rough(20));
    let hosts = [game.seats[0], game.add_host(config())];
    for host in hosts.into_iter().cycle().take(6) {
        let guest = game.try_join_at(code_of(&game, host), config()).unwrap();
        let first = game.sim[guest].peers().next().unwrap();
        assert_eq!(game.sim[guest].player_id(first), Some(game.sim[host].player_key().id()));
    }
    assert_eq!(hosts.map(|host| game.roster(host).len()), [4, 4]);
}

#[test]
fn no_such_room_another_game_and_another_lan_are_refused_within_five_seconds() {
    let mut game = Match::new(1, 2, rough(20));
    let code = code_of(&game, game.seats[0]).to_string();
    let refused = |game: &mut Match, text: &str, config| {
        let (outcome, took) = join_timed(game, text, config);
        assert!(took < 5000, "{took} ms");
        outcome.unwrap_err()
    };
    assert_eq!(refused(&mut game, CODE, config()), Refusal::NoSuchRoom);
    assert_eq!(refused(&mut game, &code, Config::new("chess", "1")), Refusal::NoSuchRoom);
    assert_eq!(refused(&mut game, &code, Config::new("brawl", "2")), Refusal::Build);

    let home = game.sim.add_router(Router::cone());
    game.first::<2>().into_iter().for_each(|seat| game.sim.set_lan(seat, home).unwrap());
    let refusal = refused(&mut game, &code, config());
    assert!(refusal == Refusal::NoSuchRoom && refusal.to_string().contains("iroh"));
}

#[test]
fn a_chosen_code_opens_a_match_that_has_a_key_and_never_crosses_the_wire() {
    let keyed = config().key(RoomKey::from_bytes([7; 32])).room_code(CODE.parse().ok());
    let mut game = Match::with(keyed, 1, 1, clean(20));
    let wire = Arc::new(Mutex::new(Vec::<u8>::new()));
    let tap = wire.clone();
    game.sim.network().set_filter(move |datagram| {
        tap.lock().unwrap().extend(datagram.bytes);
        true
    });
    let guests = [(); 2].map(|()| game.try_join_at(CODE, config()).unwrap());
    assert_eq!(guests.map(|guest| game.roster(guest).len()), [3, 3]);
    let wire = wire.lock().unwrap();
    assert!(CODE.split('-').all(|group| !wire.windows(4).any(|bytes| bytes == group.as_bytes())));
}

fn browse(game: &mut Match, list: &mut MatchList, millis: u64) -> Vec<ListedMatch> {
    for _ in 0..millis / 50 {
        list.update(game.sim.now()).unwrap();
        game.wait(50);
    }
    list.matches().cloned().collect()
}

#[test]
fn the_list_has_this_games_public_matches_on_this_lan_with_their_names_and_free_seats() {
    let public = config().public(true).max_peers(4);
    let mut game = Match::with(public.clone().match_name("Åsa's\n<b>room"), 1, 3, rough(20));
    game.add_host(config().match_name("private"));
    game.add_host(Config::new("chess", "1").public(true));
    let elsewhere = game.add_host(public.clone().match_name("elsewhere"));
    let home = game.sim.add_router(Router::cone());
    game.sim.set_lan(elsewhere, home).unwrap();
    let mut list = MatchList::new(game.sim.network().socket(), &config()).unwrap();
    browse(&mut game, &mut list, 1000);
    let newer = game.add_host(Config::new("brawl", "2").public(true));
    game.sim[newer].set_open(false).unwrap();
    let rows = |matches: &[ListedMatch]| {
        Vec::from_iter(
            matches.iter().map(|it| (it.name.clone(), it.players, it.free_seats, it.is_same_build)),
        )
    };
    let name = "Åsa's <b>room".to_string();
    let found = browse(&mut game, &mut list, 1500);
    assert_eq!(rows(&found), [(name.clone(), 3, 1, true), (String::new(), 1, 0, false)]);
    let mut at_home = MatchList::new(game.sim.socket_on(home).unwrap(), &config()).unwrap();
    assert_eq!(rows(&browse(&mut game, &mut at_home, 1500)), [("elsewhere".into(), 1, 3, true)]);

    [game.seats[0], newer].into_iter().for_each(|seat| game.sim.crash(seat).unwrap());
    let found = browse(&mut game, &mut list, 12_000);
    assert_eq!(rows(&found), [(name, 2, 2, true)]);
    assert!(game.try_join_at(&found[0].address, config()).is_ok());
}

#[test]
fn answers_are_no_longer_than_queries_and_a_flood_of_one_kind_keeps_no_friend_out() {
    let mut game = Match::with(config().public(true).match_name("x".repeat(64)), 1, 1, clean(20));
    let host = game.sim.address(game.seats[0]).unwrap().clone();
    let sent = Arc::new(Mutex::new(Vec::new()));
    let tap = sent.clone();
    game.sim.network().set_filter(move |it| {
        tap.lock().unwrap().push((it.to.clone(), it.bytes.to_vec()));
        true
    });
    MatchList::new(game.sim.network().socket(), &config()).unwrap().update(ms(0)).unwrap();
    game.try_join_at(code_of(&game, game.seats[0]), config()).unwrap();
    let first_of = |kind| sent.lock().unwrap().iter().find(|it| it.1[0] == kind).unwrap().1.clone();
    let [query, survey] = [10, 12].map(first_of);

    for request in [query, survey.clone()] {
        let victim = game.sim.network().socket().address();
        for _ in 0..100 {
            (0..50).for_each(|_| game.sim.network().inject(&victim, &host, &request));
            game.wait(20);
        }
        let answers = Vec::from_iter(
            sent.lock().unwrap().iter().filter(|it| it.0 == victim).map(|it| it.1.len()),
        );
        assert!((64..=3 * 64).contains(&answers.len()), "{} answers", answers.len());
        assert!(answers.iter().all(|&length| length <= request.len()));
    }
    (0..200).for_each(|_| game.sim.network().inject(&host, &host, &survey));
    let code = code_of(&game, game.seats[0]).to_string();
    assert!(join_timed(&mut game, &code, config()).1 < 400);
    assert!(matches!(game.sim.host(config().match_name("x".repeat(65))), Err(Error::Limit(_))));
}

#[test]
fn a_transport_that_cannot_search_says_so_at_once() {
    struct Silent;
    impl Transport for Silent {
        fn send(&mut self, _: &jostle::Address, _: &[u8]) -> std::io::Result<()> {
            Ok(())
        }
        fn receive(&mut self, _: &mut [u8]) -> std::io::Result<Option<(jostle::Address, usize)>> {
            Ok(None)
        }
    }
    let mut net = Net::join(Silent, CODE, config()).unwrap();
    net.receive(ms(0)).unwrap();
    assert!(matches!(
        net.next_event(),
        Some(Event::JoinFailed { reason: Refusal::CannotSearch, .. })
    ));
    assert!(matches!(net.room_code(), Err(Error::NotInMatch)));
    assert!(matches!(
        MatchList::new(Silent, &config()).unwrap().update(ms(0)),
        Err(Error::Io { .. })
    ));
}

/// Only Linux has been seen to broadcast on loopback.
#[cfg(target_os = "linux")]
#[test]
fn two_real_hosts_share_the_port_and_each_is_found_by_its_code_and_in_the_list() {
    let udp = || Udp::bind("127.0.0.1:0").unwrap();
    let config = Config::new(RoomCode::generate().unwrap().to_string(), "1").public(true);
    let mut nets = Vec::from_iter([(); 2].map(|()| Net::host(udp(), config.clone()).unwrap()));
    for host in 0..2 {
        nets.push(Session::join(udp(), nets[host].room_code().unwrap(), config.clone()).unwrap());
    }
    let (mut list, started) = (MatchList::new(udp(), &config).unwrap(), Instant::now());
    while nets.iter().any(|net| net.status() != Status::Joined)
        || list.matches().filter(|it| it.players == 2).count() < 2
    {
        assert!(started.elapsed() < ms(30_000), "{nets:?} {list:?}");
        nets.iter_mut().for_each(|net| net.frame(started.elapsed(), &(), |_, _| Ok(())).unwrap());
        list.update(started.elapsed()).unwrap();
        std::thread::sleep(ms(5));
    }
    assert_eq!(nets[0].room_code().unwrap(), nets[2].room_code().unwrap());
    assert_eq!(nets[1].room_code().unwrap(), nets[3].room_code().unwrap());
}
