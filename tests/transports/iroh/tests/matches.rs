//! Whole matches of three peers over iroh.

use std::time::{Duration, Instant};

use jostle::{
    Body, Config, Event, Iroh, Motion, ObjectId, PeerId, Session, Shot, ShotId, Weapon, WeaponId,
};
use jostle_iroh_tests::{Network, eventually};

const LASER: WeaponId = WeaponId::new(0);

struct Brawl;

impl jostle::Game for Brawl {
    type State = ();
    type Message = Vec<u8>;
    type Shot = ();
    type Match = ();
}

struct Player {
    net: Session<Brawl>,
    x: f32,
    body: Option<ObjectId>,
    hits: Vec<(ShotId, ObjectId)>,
    messages: Vec<(PeerId, Vec<u8>)>,
}

impl Player {
    fn frame(&mut self, now: Duration) {
        let net = &mut self.net;
        net.receive(now).unwrap();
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
                Event::JoinFailed { reason, .. } => panic!("cannot join: {reason}"),
                _ => {}
            }
        }
    }

    fn sees(&self, places: [f32; 3]) -> bool {
        let mut drawn: Vec<_> = self.net.objects().map(|body| body.position()[0]).collect();
        drawn.sort_by(f32::total_cmp);
        drawn == places
    }
}

struct Match {
    players: Vec<Player>,
    started: Instant,
}

impl Match {
    fn new([host, second, third]: [Iroh; 3]) -> Self {
        let config = Config::new("brawl", "1").weapon(LASER, Weapon::trace(500.0));
        let host = Session::host(host, config.clone()).unwrap();
        let pasted = format!(" \"{}\"\n", host.invite().unwrap());
        let join = |iroh| Session::join(iroh, &pasted, config.clone()).unwrap();
        let sessions = [host, join(second), join(third)];
        let players = sessions.into_iter().zip([0.0, 100.0, 200.0]).map(|(net, x)| Player {
            net,
            x,
            body: None,
            hits: Vec::new(),
            messages: Vec::new(),
        });
        Self { players: players.collect(), started: Instant::now() }
    }

    #[track_caller]
    fn until_each(&mut self, what: &str, done: impl Fn(&Player) -> bool) {
        eventually(what, || {
            self.players.iter_mut().for_each(|player| player.frame(self.started.elapsed()));
            self.players.iter().all(&done).then_some(())
        });
    }
}

fn play(network: &Network) {
    let mut game = Match::new(network.three());
    game.until_each("all three bodies", |player| player.sees([0.0, 100.0, 200.0]));
    game.players[2].x = 300.0;
    game.until_each("the move", |player| player.sees([0.0, 100.0, 300.0]));

    let Player { net, body, .. } = &mut game.players[1];
    let shot =
        net.fire(body.unwrap(), Shot::new(LASER, [100.0, 0.0], [1.0, 0.0])).unwrap().unwrap();
    let target = game.players[2].body.unwrap();
    game.until_each("the hit", |player| player.hits == [(shot, target)]);

    let letter = |from: PeerId| vec![from.number() as u8; 20_000];
    for Player { net, .. } in &mut game.players {
        net.broadcast(&letter(net.me().unwrap())).unwrap();
    }
    game.until_each("the messages", |player| player.messages.len() == 2);
    assert!(game.players.iter().flat_map(|p| &p.messages).all(|(from, got)| *got == letter(*from)));
    game.until_each("links that no third peer forwards", |Player { net, .. }| {
        net.peers().filter_map(|peer| net.peer_stats(peer)).all(|link| link.forwarded_by.is_none())
    });

    drop(game.players.remove(0));
    game.until_each("a new arbiter", |player| player.net.peers().count() == 2);
    assert_eq!(game.players[0].net.arbiter(), game.players[1].net.arbiter());
}

#[test]
fn three_peers_play_directly_with_no_relay() {
    play(&Network::direct());
}

#[test]
fn three_peers_play_through_a_relay_with_no_sockets_of_their_own() {
    play(&Network::relayed());
}
