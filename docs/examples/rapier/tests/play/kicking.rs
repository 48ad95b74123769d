//! One peer kicks a ball that another owns.

use std::thread;
use std::time::{Duration, Instant};

use jostle::{Session, Udp};
use jostle_rapier::ball::{HOME, RADIUS};
use jostle_rapier::level::SLOPE;
use jostle_rapier::peer::Peer;
use jostle_rapier::player::{Pad, SIZE};
use jostle_rapier::{Kind, Net, config};
use rapier2d::prelude::*;

use crate::{Match, ROUND_TRIPS};

const KICK: Pad = Pad { run: 0.0, jump: false, down: false, kick: Some(Vector::X) };
const BEHIND_THE_BALL: f32 = HOME.x - 1.0;

#[test]
fn a_kick_shows_at_once_and_the_ball_comes_to_rest_in_one_place() {
    for (seed, round_trip) in (0..8).flat_map(|seed| ROUND_TRIPS.map(|ms| (seed, ms))) {
        let aim = if seed % 2 == 0 { Vector::X } else { -Vector::X };
        let mut game = Match::new(seed, round_trip, HOME.x - aim.x);
        game.play(0.05, Pad { kick: Some(aim), ..KICK });
        assert!((game.ball(game.guest) - HOME).dot(aim) > 0.05, "the kicker does not see it fly");

        let mut furthest = 0.0_f32;
        for _ in 0..900 {
            let before = game.ball(game.guest);
            game.tick(Pad::default());
            let ball = game.ball(game.guest);
            assert!(ball.distance(before) < 0.3, "it jumps from {before} to {ball}");
            assert!(ball.y > SLOPE * ball.x.max(0.0) + RADIUS / 2.0, "it sinks in at {ball}");
            furthest = furthest.max((game.ball(game.host) - HOME).dot(aim));
        }
        assert!(furthest > 5.0, "the owner's ball only went {furthest} m");
        assert!(game.ball(game.guest).distance(game.ball(game.host)) < 0.01);
    }
}

#[test]
fn the_ball_flies_on_when_its_owner_leaves() {
    for seed in 0..8 {
        let mut game = Match::new(seed, 100, BEHIND_THE_BALL);
        game.play(0.05, KICK);
        game.play(0.25, Pad::default());
        game.sim[game.host].leave();
        game.play(15.0, Pad::default());
        assert_eq!(game.sim[game.guest].peers().count(), 1);
        let ball = game.ball(game.guest);
        assert!(ball.x > HOME.x + 4.0 && (ball.y - RADIUS).abs() < 0.01, "{ball}");
    }
}

#[test]
fn a_kick_moves_the_owners_ball_over_real_sockets() -> Result<(), jostle::Error> {
    let (host, guest) = (Udp::bind("127.0.0.1:0")?, Udp::bind("127.0.0.1:0")?);
    let address = host.local_addr();
    let mut nets = [Session::host(host, config())?, Session::join(guest, address, config())?];
    let mut peers = [-13.0, BEHIND_THE_BALL].map(|x| Peer::new(Vector::new(x, SIZE.y)));
    let has_flown = |net: &Net| {
        net.objects().any(|it| *it.state() == Kind::Ball && it.position()[0] > HOME.x + 3.0)
    };

    let started = Instant::now();
    while !nets.iter().all(has_flown) {
        assert!(started.elapsed() < Duration::from_secs(60), "the ball has not flown");
        for ((net, peer), pad) in nets.iter_mut().zip(&mut peers).zip([Pad::default(), KICK]) {
            net.receive(started.elapsed())?;
            peer.frame(net, pad)?;
            net.send()?;
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}
