//! A call that is wrong fails with its cause, and changes nothing.

use std::time::Duration;

use jostle::sim::{Network, Sim};
use jostle::{
    Body, Config, Error, Event, Judge, Lag, Motion, PoseId, Prize, Session, Shot, Weapon, WeaponId,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

/// Asserts that a call fails with an error of this shape.
macro_rules! fails {
    ($outcome:expr, $pattern:pat $(if $guard:expr)?) => {
        match $outcome.map(drop) {
            Err($pattern) $(if $guard)? => {}
            other => panic!("{other:?} is not {}", stringify!($pattern)),
        }
    };
}

#[test]
fn bad_numbers_and_ids_are_errors_that_name_the_cause_and_reach_nobody() {
    let config = config().weapon(ARROW, Weapon::trace(100.0).cooldown(ms(500)));
    let (mut game, [a, b]) = Match::with(config, 1, 2, clean(50)).stand([0.0, 100.0]);
    let (mine, theirs, gone) = (game.fighter(b).id, game.fighter(a).id, game.spawn(b, 500.0));
    game.sim[b].despawn(gone).unwrap();
    game.fire(b, ARROW, [1.0, 0.0]);
    game.wait(200);
    let (me, host, state, here) = (game.peer(b), game.peer(a), vec![], [100.0, STANDING]);
    game[a].events.clear();
    let net = &mut game.sim[b];

    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        let outcomes = [
            net.spawn(Body::new([bad, 0.0], SIZE), &vec![]).map(drop),
            net.spawn(Body::new(here, [1.0, bad]), &vec![]).map(drop),
            net.update(mine, Motion::at([0.0, bad]), &state),
            net.update(mine, Motion::new(here, [bad, 0.0]), &state),
            net.collide(mine, [bad, 0.0]).map(drop),
            net.teleport(mine, [bad, 0.0]),
            net.respawn(mine, [bad, 0.0]),
            net.set_size(mine, [bad, 1.0]),
            net.fire(mine, Shot::new(LASER, [bad, 0.0], [1.0, 0.0])).map(drop),
            net.fire(mine, Shot::new(LASER, here, [1.0, 0.0]).speed(bad)).map(drop),
        ];
        for outcome in outcomes {
            if bad.is_finite() {
                fails!(outcome, Error::OutOfRange { value, max, .. } if value > max);
            } else {
                fails!(outcome, Error::NotFinite { .. });
            }
        }
    }
    fails!(net.set_size(mine, [0.0, -1.0]), Error::NotPositive { .. });
    fails!(net.fire(mine, Shot::new(LASER, here, [0.0, 0.0])), Error::NotPositive { .. });
    fails!(net.fire(mine, Shot::new(LASER, here, [f32::NAN, 1.0])), Error::NotFinite { .. });
    fails!(net.fire(mine, Shot::new(LASER, [400.0, 0.0], [1.0, 0.0])), Error::OutOfRange { .. });
    let unknown = WeaponId::new(99);
    let shot = Shot::new(unknown, here, [1.0, 0.0]);
    fails!(net.fire(mine, shot), Error::UnknownWeapon(weapon) if weapon == unknown);
    assert_eq!(net.fire(mine, Shot::new(ARROW, here, [1.0, 0.0])).unwrap(), None);
    let posed = Motion::at(here).with_pose(PoseId::new(9));
    fails!(net.update(mine, posed, &state), Error::UnknownPose(pose) if pose.number() == 9);
    for id in [theirs, gone] {
        let outcomes = [
            net.update(id, Motion::at(here), &state),
            net.collide(id, [0.0, 0.0]).map(drop),
            net.teleport(id, here),
            net.set_solid(id, false),
            net.despawn(id),
            net.cooldown_left(id, LASER).map(drop),
            net.give(id, host),
            net.fire(id, Shot::new(LASER, here, [1.0, 0.0])).map(drop),
        ];
        for outcome in outcomes {
            if id == theirs {
                fails!(outcome, Error::NotOwner(named) if named == id);
            } else {
                fails!(outcome, Error::UnknownObject(named) if named == id);
            }
        }
    }
    fails!(net.send_to(me, &Note::Point), Error::UnknownPeer(peer) if peer == me);
    fails!(net.give(mine, me), Error::UnknownPeer(peer) if peer == me);
    fails!(net.kick(host, ""), Error::NotArbiter);
    fails!(net.set_open(false), Error::NotArbiter);

    game.wait(1000);
    assert_eq!(game[a].events, []);
    assert_eq!(game.sim[a].object(mine).unwrap().position(), here);
}

#[test]
fn a_hit_cannot_be_refused_once_it_is_confirmed() {
    let (mut game, [a, b]) = Match::standing(2, clean(50), [0.0, 100.0]);
    game.fire(a, LASER, [1.0, 0.0]);
    game.wait(500);
    let hit = game[b].hits()[0].clone();
    fails!(game.sim[b].refuse(&hit), Error::NotProposed);
}

#[test]
fn calls_that_need_a_match_fail_before_joining() {
    let mut game = Match::new(3, 2, clean(50));
    let joining = game.dial();
    let net = &mut game.sim[joining];
    let outcomes = [
        net.spawn(Body::new([0.0, 0.0], SIZE), &vec![]).map(drop),
        net.broadcast(&Note::Number(1)),
        net.announce(&Note::Point),
        net.claim(Prize::new(0, 0)),
        net.set_ready(true),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::NotInMatch))));
}

#[test]
fn a_bad_config_is_an_error_that_names_the_setting() {
    let gun = || Weapon::projectile(100.0, ms(100));
    let cases = [
        (config().tick_rate(0), "tick_rate"),
        (config().position_step(f32::NAN), "position_step"),
        (config().push_speed(-1.0), "push_speed"),
        (config().rewind_cap(Duration::MAX), "rewind_cap"),
        (config().hit_tolerance(-1.0), "hit_tolerance"),
        (config().max_peers(17), "max_peers"),
        (config().timeout(ms(5)), "timeout"),
        (config().stall_after(ms(20_000)), "stall_after"),
        (config().history(Duration::MAX), "history"),
        (config().packet_budget(0), "packet_budget"),
        (config().cull_distance(f32::NAN), "cull_distance"),
        (config().weapon(ORB, gun().drag(f32::NAN)), "drag"),
        (config().weapon(ORB, gun().bounces(1, 2.0)), "restitution"),
        (config().weapon(ORB, gun().firing_delay(ms(50))), "weapon 3"),
        (
            config().weapon(ORB, Weapon::trace(9.0).judge(Judge::Target).firing_delay(ms(50))),
            "weapon 3",
        ),
        (config().weapon(ORB, Weapon::trace(9.0).gravity([0.0, 1.0])), "weapon 3"),
        (config().max_peers(2).min_peers(5), "min_peers"),
    ];
    for (config, setting) in cases {
        let outcome = Sim::<Brawl>::new(0).host(config);
        fails!(outcome, Error::Config { problem, .. } if problem.contains(setting));
    }
    fails!(Sim::<Brawl>::new(0).set_lag(Lag::default().loss(5.0)), Error::Config { .. });
}

#[test]
fn a_time_that_jumps_about_and_calls_out_of_order_are_harmless() {
    let mut net = Session::<Brawl>::host(Network::new(0).socket(), config()).unwrap();
    let id = net.spawn(Body::new([0.0, 0.0], SIZE), &vec![]).unwrap();
    let mut last = net.match_time();
    for now in [ms(5000), ms(4500), ms(5100), Duration::MAX, Duration::MAX] {
        net.send().unwrap();
        net.fire(id, Shot::new(GRENADE, [0.0, 0.0], [1.0, 0.0])).unwrap();
        net.step_projectiles(&());
        net.receive(now).unwrap();
        net.step_projectiles(&());
        net.tick();
        assert!(net.match_time() >= std::mem::replace(&mut last, net.match_time()));
        assert!(net.ticks_due() <= 8);
        fails!(net.receive(ms(16)), Error::OutOfRange { .. });
    }
}

#[test]
fn a_type_that_postcard_cannot_read_back_is_an_error_here_and_not_a_dropped_peer_there() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Number(u32),
    }
    struct Sloppy;
    impl jostle::Game for Sloppy {
        type State = Loose;
        type Message = Loose;
        type Shot = ();
        type Match = ();
    }
    let mut net = Session::<Sloppy>::host(Network::new(0).socket(), Config::new("", "")).unwrap();
    fails!(net.spawn(Body::new([0.0, 0.0], SIZE), &Loose::Number(1)), Error::Encoding { .. });
    fails!(net.broadcast(&Loose::Number(1)), Error::Encoding { .. });
}

#[test]
fn a_session_can_be_an_engines_shared_resource() {
    let net = Session::<Brawl>::host(Network::new(0).socket(), config()).unwrap();
    let read_elsewhere = std::thread::scope(|scope| scope.spawn(|| net.me()).join().unwrap());
    assert_eq!(std::thread::spawn(move || net.me()).join().unwrap(), read_elsewhere);
}

#[test]
fn a_peer_that_has_ticked_ahead_of_the_clock_stays_in_touch() {
    let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 100.0]);
    (0..20).for_each(|_| _ = game.sim[b].tick());
    game.wait(5000);
    assert!([a, b].iter().all(|&seat| seen!(game[seat], Event::Stalled { .. } => ()).is_empty()));
    game.fire(a, LASER, [1.0, 0.0]);
    game.wait(500);
    assert_eq!(game[a].hits().len(), 1);
}

#[test]
fn a_frame_can_end_a_sim_with_an_error_of_its_own() {
    let (mut sim, mut other) = (Sim::<Brawl>::new(1), Sim::<Brawl>::new(2));
    let host = sim.host(config()).unwrap();
    let outcome = sim.try_run(ms(1000), |_, net| -> Result<(), Box<dyn std::error::Error>> {
        if net.match_time().ticks() < 30.0 { Ok(()) } else { Err("half time".into()) }
    });
    assert_eq!(outcome.unwrap_err().to_string(), "half time");
    assert!((ms(500)..ms(550)).contains(&sim.now()));
    assert!(sim.get(host).is_some() && other.get_mut(host).is_none());
}
