//! What the brawler's reports do not show, played in virtual time.

use std::time::Duration;

use clap::{Args, Command, FromArgMatches};
use glam::Vec2;
use jostle::sim::{Seat as Machine, Sim};
use jostle::{Event, Lag, Object, PeerId, Prize, Side};

use super::arms::Arm;
use super::controls::{Controls, Switch};
use super::fighter::Stride;
use super::lift::Lift;
use super::peer::{Driver, Peer, Pilot};
use super::thing::{Health, Seat, Thing};
use super::{Brawl, Net};
use crate::cli::flags::BrawlFlags;
use crate::units::{BODY, DT};

struct Hands {
    pilot: Pilot,
    grants: Vec<(Prize, PeerId)>,
}

impl Driver for Hands {
    fn pilot(&mut self, _: Seat) -> Pilot {
        self.pilot
    }

    fn is_hostile(&self) -> bool {
        true
    }

    fn ticked(&mut self, _: &Net, _: &[Stride]) {}

    fn event(&mut self, _: &Net, event: &Event<Brawl>) {
        if let Event::Granted { prize, winner, .. } = *event {
            self.grants.push((prize, winner));
        }
    }
}

/// A match at 150 ms.
struct Match {
    sim: Sim<Brawl>,
    flags: BrawlFlags,
    players: Vec<(Machine, Peer, Hands)>,
}

impl Match {
    fn of_two(args: &str) -> Self {
        let command = BrawlFlags::augment_args(Command::new("brawl").no_binary_name(true));
        let flags =
            BrawlFlags::from_arg_matches(&command.get_matches_from(args.split_whitespace()));
        let mut game = Self { sim: Sim::new(5), flags: flags.unwrap(), players: Vec::new() };
        game.sim.set_lag(Lag::round_trip(Duration::from_millis(150))).unwrap();
        game.add();
        game.add();
        game
    }

    fn add(&mut self) {
        let config = super::config(&self.flags);
        let machine = match self.players.first() {
            Some(&(host, ..)) => self.sim.join(host, config),
            None => self.sim.host(config),
        };
        let hands = Hands { pilot: Pilot::Player(Controls::default()), grants: Vec::new() };
        self.players.push((machine.unwrap(), Peer::new(self.flags), hands));
        self.play(2.0);
    }

    fn hold(&mut self, player: usize, controls: Controls) {
        self.players[player].2.pilot = Pilot::Player(controls);
    }

    fn hand_to_bots(&mut self) {
        self.players.iter_mut().for_each(|(.., hands)| hands.pilot = Pilot::Bot);
    }

    fn play(&mut self, seconds: f32) {
        let frame = |machine: Machine, net: &mut Net| {
            let (_, peer, hands) = &mut self.players[machine.index()];
            peer.frame(net, hands)
        };
        self.sim.run(Duration::from_secs_f32(seconds), frame).unwrap();
    }

    fn net(&self, player: usize) -> &Net {
        &self.sim[self.players[player].0]
    }

    /// One player's fighter on another's screen.
    fn fighter(&self, of: usize, screen: usize) -> Object<'_, Brawl> {
        let id = self.players[of].1.fighters().next().unwrap().id();
        self.net(screen).object(id).unwrap()
    }

    fn health(&self, of: usize) -> Health {
        let Thing::Fighter { health, .. } = *self.fighter(of, of).state() else { unreachable!() };
        health
    }

    fn way(&self, from: usize, to: usize) -> Vec2 {
        Vec2::from(self.fighter(to, from).position())
            - Vec2::from(self.fighter(from, from).position())
    }

    fn host_has_passed_guest(&self) -> bool {
        self.fighter(0, 0).position()[0] > self.fighter(1, 1).position()[0] + BODY.x
    }
}

fn run_right() -> Controls {
    Controls { run: Some(Side::Right), ..Controls::default() }
}

#[test]
fn an_enemy_blocks_a_run_but_not_a_dash() {
    let mut game = Match::of_two("");
    game.hold(0, run_right());
    game.play(3.0);
    assert!(!game.host_has_passed_guest());
    game.hold(0, Controls { dash: true, ..run_right() });
    game.play(0.5);
    assert!(game.host_has_passed_guest());
}

#[test]
fn a_crouch_ducks_a_level_laser() {
    let laser =
        Controls { attack: true, switch: Some(Switch::To(Arm::Laser)), ..Controls::default() };
    for crouch in [false, true] {
        let mut game = Match::of_two("");
        game.hold(1, Controls { crouch, ..Controls::default() });
        game.play(0.5);
        game.hold(0, laser);
        game.play(1.0);
        assert_eq!(game.health(1) == Health::FULL, crouch);
    }
}

#[test]
fn only_teammates_are_passed_through_unhurt() {
    for (flag, teammates) in [("--teams", true), ("", false)] {
        let mut game = Match::of_two(flag);
        game.add();
        // The third player starts on the ledge above the first, and drops down behind it.
        let drop = Controls { crouch: true, jump: true, ..Controls::default() };
        game.hold(2, Controls { run: Some(Side::Left), ..drop });
        game.play(0.6);
        game.hold(2, run_right());
        game.play(1.0);
        let passed = game.fighter(2, 2).position()[0] > game.fighter(0, 0).position()[0];
        game.hold(2, Controls { attack: true, aim: Some(game.way(2, 0)), ..Controls::default() });
        game.play(2.0);
        assert_eq!([passed, game.health(0) == Health::FULL], [teammates; 2]);
    }
}

#[test]
fn a_late_joiner_gets_the_score_and_a_new_round_clears_it() {
    let mut game = Match::of_two("");
    game.hand_to_bots();
    game.play(60.0);
    (0..2).for_each(|player| game.hold(player, Controls::default()));
    game.add();
    game.play(2.0);
    assert!(!game.net(0).match_state().scores().is_empty());
    assert!((1..3).all(|player| game.net(player).match_state() == game.net(0).match_state()));

    game.sim.seats().for_each(|machine| game.sim[machine].set_ready(true).unwrap());
    game.play(4.0);
    assert!((0..3).all(|player| game.net(player).match_state().scores().is_empty()));
    assert!((0..3).all(|player| game.health(player) == Health::FULL));
}

#[test]
fn a_rider_is_seen_standing_on_the_lift() {
    let mut game = Match::of_two("");
    game.hand_to_bots();
    let rides = |game: &Match| game.fighter(1, 1).latest_motion().platform().is_some();
    for _ in 0..30_000 {
        if rides(&game) {
            break;
        }
        game.play(DT);
    }
    (0..2).for_each(|player| game.hold(player, Controls::default()));
    game.play(2.0);

    let footing = |game: &Match, screen| {
        let (lift, [x, y]) =
            (Lift::find(game.net(screen)).unwrap(), game.fighter(1, screen).position());
        (lift.centre.x, [x - lift.centre.x, y + BODY.y / 2.0 - lift.ledge().top])
    };
    let (start, [offset, _]) = footing(&game, 1);
    let mut furthest = 0.0_f32;
    for _ in 0..360 {
        game.play(DT);
        for (lift, [x, y]) in [footing(&game, 0), footing(&game, 1)] {
            assert!((x - offset).abs() < 1.0 && y.abs() < 0.1, "{x} for {offset}, {y}");
            furthest = furthest.max((lift - start).abs());
        }
    }
    assert!(furthest > 100.0);
}

#[test]
fn a_health_pack_heals_the_winner_that_all_agree_on() {
    let mut game = Match::of_two("");
    game.hand_to_bots();
    let mut healed = 0;
    for _ in 0..3000 {
        let before =
            [0, 1].map(|player| (game.health(player), game.fighter(player, player).life()));
        game.play(0.2);
        for (player, (health, life)) in before.into_iter().enumerate() {
            if game.health(player) > health && game.fighter(player, player).life() == life {
                let winner = game.players[player].2.grants.last().map(|&(_, winner)| winner);
                assert_eq!(winner, game.net(player).me());
                healed += 1;
            }
        }
    }
    (0..2).for_each(|player| game.hold(player, Controls::default()));
    game.play(2.0);
    assert!((1..=game.players[0].2.grants.len()).contains(&healed), "{healed}");
    assert_eq!(game.players[0].2.grants, game.players[1].2.grants);
}
