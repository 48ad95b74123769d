//! Whole matches over WebRTC.

use std::net::TcpListener;
use std::time::Instant;

use jostle::{
    Body, Config, Departure, Event, Invite, Motion, ObjectId, PeerId, Refusal, RoomCode, RoomKey,
    Session, Shot, ShotId, Weapon, WeaponId, WebRtc, WebRtcMonitor, WebRtcOptions, WebRtcStatus,
};
use jostle_webrtc_tests::{LOOPBACK, Server, await_status, eventually, join};

const LASER: WeaponId = WeaponId::new(0);

struct Brawl;

impl jostle::Game for Brawl {
    type State = ();
    type Message = Vec<u8>;
    type Shot = ();
    type Match = ();
}

fn config() -> Config {
    Config::new("brawl", "1").weapon(LASER, Weapon::trace(500.0))
}

struct Player {
    net: Session<Brawl>,
    started: Instant,
    /// The one that this player would send to a friend.
    invite: Invite,
    monitor: WebRtcMonitor,
    x: f32,
    body: Option<ObjectId>,
    hits: Vec<(ShotId, ObjectId)>,
    messages: Vec<(PeerId, Vec<u8>)>,
    departures: Vec<Departure>,
    refusal: Option<Refusal>,
}

impl Player {
    fn host(rtc: WebRtc) -> Self {
        let monitor = rtc.monitor();
        let net = Session::host(rtc, config()).unwrap();
        let invite = net.invite().unwrap();
        Self::new(net, invite, monitor, 0.0)
    }

    fn join(invite: &Invite, x: f32) -> Self {
        let pasted: Invite = format!("https://example.com/#{invite}").parse().unwrap();
        let rtc = join(pasted.address());
        let (own, monitor) = (Invite::new(rtc.address(), pasted.key()), rtc.monitor());
        Self::new(Session::join(rtc, pasted, config()).unwrap(), own, monitor, x)
    }

    fn new(net: Session<Brawl>, invite: Invite, monitor: WebRtcMonitor, x: f32) -> Self {
        let (body, hits, messages, departures, refusal) = Default::default();
        let started = Instant::now();
        Self { net, started, invite, monitor, x, body, hits, messages, departures, refusal }
    }

    fn frame(&mut self) {
        let net = &mut self.net;
        net.receive(self.started.elapsed()).unwrap();
        for _ in 0..net.ticks_due() {
            net.tick();
            if let Some(body) = self.body {
                net.update(body, Motion::at([self.x, 0.0]), &()).unwrap();
            }
            net.step_projectiles(&());
        }
        net.send().unwrap();
        while let Some(event) = net.next_event() {
            match event {
                Event::Joined { .. } => {
                    self.body =
                        Some(net.spawn(Body::new([self.x, 0.0], [32.0, 48.0]), &()).unwrap());
                }
                Event::Hit(hit) => self.hits.push((hit.shot, hit.target)),
                Event::Message { from, message, .. } => self.messages.push((from, message)),
                Event::PeerLeft { reason, .. } => self.departures.push(reason),
                Event::JoinFailed { reason, .. } => self.refusal = Some(reason),
                _ => {}
            }
        }
    }

    fn sees(&self, places: &[f32]) -> bool {
        assert_eq!(self.refusal, None, "{}", self.monitor.status());
        let mut drawn: Vec<_> = self.net.objects().map(|body| body.position()[0]).collect();
        drawn.sort_by(f32::total_cmp);
        drawn == places
    }

    fn is_direct(&self) -> bool {
        let mut links = self.net.peers().filter_map(|peer| self.net.peer_stats(peer));
        links.all(|link| link.forwarded_by.is_none())
    }
}

#[track_caller]
fn until_each(players: &mut [Player], what: &str, done: impl Fn(&Player) -> bool) {
    eventually(what, || {
        players.iter_mut().for_each(Player::frame);
        players.iter().all(&done).then_some(())
    });
}

/// Nobody waits for a transport before making a session of it.
fn three_players(server: &Server) -> Vec<Player> {
    let host = Player::host(WebRtc::host(&server.url(), WebRtcOptions::new()).unwrap());
    let [second, third] = [100.0, 200.0].map(|x| Player::join(&host.invite, x));
    let mut players = vec![host, second, third];
    until_each(&mut players, "all three bodies", |player| player.sees(&[0.0, 100.0, 200.0]));
    until_each(&mut players, "links that no third peer forwards", Player::is_direct);
    players
}

#[test]
fn three_peers_play_by_an_invite_with_a_room_key() {
    let server = Server::start();
    let mut players = three_players(&server);
    assert!(players.iter().all(|player| player.monitor.status() == WebRtcStatus::Ready));
    players[2].x = 300.0;
    until_each(&mut players, "the move", |player| player.sees(&[0.0, 100.0, 300.0]));

    let Player { net, body, .. } = &mut players[1];
    let shot =
        net.fire(body.unwrap(), Shot::new(LASER, [100.0, 0.0], [1.0, 0.0])).unwrap().unwrap();
    let target = players[2].body.unwrap();
    until_each(&mut players, "the hit", |player| player.hits == [(shot, target)]);

    let letter = |from: PeerId| vec![from.number() as u8; 20_000];
    for Player { net, .. } in &mut players {
        net.broadcast(&letter(net.me().unwrap())).unwrap();
    }
    until_each(&mut players, "the messages", |player| player.messages.len() == 2);
    assert!(players.iter().flat_map(|p| &p.messages).all(|(from, got)| *got == letter(*from)));
}

#[test]
fn the_match_outlives_its_host_and_any_member_can_invite() {
    let server = Server::start();
    let mut players = three_players(&server);
    let old_invite = players.remove(0).invite;
    until_each(&mut players, "the goodbye", |player| player.departures == [Departure::Left]);

    let guest = players.iter().find(|player| player.net.arbiter() != player.net.me()).unwrap();
    players.push(Player::join(&guest.invite, 300.0));
    until_each(&mut players, "the late joiner", |player| player.sees(&[100.0, 200.0, 300.0]));
    until_each(&mut players, "direct links", Player::is_direct);

    players.push(Player::join(&old_invite, 400.0));
    let refusal = eventually("the refusal", || {
        players.iter_mut().for_each(Player::frame);
        players[3].refusal
    });
    assert_eq!(refusal, Refusal::NoAnswer);
    await_status(&players[3].monitor, WebRtcStatus::PeerAbsent);
}

#[test]
fn a_code_and_an_invite_lead_to_one_match_and_a_code_of_no_room_is_refused() {
    let server = Server::start();
    let by_code = |code, x| {
        let rtc = WebRtc::join(server.url(), WebRtcOptions::new()).unwrap();
        let (own, monitor) = (Invite::new(rtc.address(), None), rtc.monitor());
        Player::new(Session::join(rtc, code, config()).unwrap(), own, monitor, x)
    };
    let host = Player::host(server.host());
    let mut players = vec![by_code(host.net.room_code().unwrap(), 100.0), host];
    until_each(&mut players, "both bodies", |player| player.sees(&[0.0, 100.0]));
    players.push(Player::join(&players[0].net.invite().unwrap(), 200.0));
    until_each(&mut players, "all three bodies", |player| player.sees(&[0.0, 100.0, 200.0]));
    until_each(&mut players, "direct links", Player::is_direct);

    let mut lost = by_code(RoomCode::generate().unwrap(), 0.0);
    let refusal = eventually("the refusal", || {
        lost.frame();
        lost.refusal
    });
    assert_eq!(refusal, Refusal::NoSuchRoom);
}

#[test]
fn a_wrong_key_is_refused() {
    let server = Server::start();
    let host = Player::host(server.host());
    let wrong = Invite::new(host.invite.address(), RoomKey::generate().unwrap());
    let mut players = [Player::join(&wrong, 100.0), host];
    let refusal = eventually("the refusal", || {
        players.iter_mut().for_each(Player::frame);
        players[0].refusal
    });
    assert_eq!((refusal, players[1].net.peers().count()), (Refusal::WrongKey, 1));
}

#[test]
fn the_match_goes_on_without_the_server_and_takes_joiners_when_it_is_back() {
    let server = Server::start();
    let (mut players, socket) = (three_players(&server), server.socket());
    drop(server);
    let is = |status| move |player: &Player| player.monitor.status() == status;
    until_each(&mut players, "the loss", is(WebRtcStatus::ServerLost));
    players[1].x = 150.0;
    until_each(&mut players, "a move", |player| player.sees(&[0.0, 150.0, 200.0]));

    let _server = Server::start_at(socket);
    until_each(&mut players, "the return", is(WebRtcStatus::Ready));
    players.push(Player::join(&players[0].invite, 300.0));
    until_each(&mut players, "a joiner", |player| player.sees(&[0.0, 150.0, 200.0, 300.0]));
    until_each(&mut players, "direct links", Player::is_direct);
    assert!(players.iter().all(|player| player.departures.is_empty()));
}

#[test]
fn a_server_that_refuses_or_never_answers_is_an_error_for_host_and_joiner() {
    let mute = TcpListener::bind(LOOPBACK).unwrap();
    // Only a program that asks for this port gets it, unlike one that has just been freed.
    let closed = "ws://127.0.0.1:1".to_string();
    let mute = format!("ws://{}", mute.local_addr().unwrap());
    for (url, cause) in [(closed, "refused"), (mute, "did not answer in 8 s")] {
        let host = Player::host(WebRtc::host(&url, WebRtcOptions::new()).unwrap());
        for mut player in [Player::join(&host.invite, 0.0), host] {
            let error =
                eventually("the error", || player.net.receive(player.started.elapsed()).err());
            let text = error.to_string();
            assert!(text.contains(&format!("signalling server at {url}: ")), "{text}");
            assert!(text.contains(cause), "{text}");
            assert_eq!(player.monitor.status(), WebRtcStatus::ServerUnreachable);
        }
    }
}
