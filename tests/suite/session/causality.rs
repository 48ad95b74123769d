//! No event comes before what it names, or after the session has closed.

use std::collections::BTreeSet;

use jostle::{Body, Event, Judge, Lag, Shot, Weapon, WeaponId};

use crate::support::*;

const RIGHT: [f32; 2] = [1.0, 0.0];

#[track_caller]
fn assert_in_order(player: &Player) {
    let mut objects = BTreeSet::new();
    let mut shots = BTreeSet::new();
    for event in &player.events {
        match event {
            Event::Spawned { object, .. } => _ = objects.insert(*object),
            Event::Fired(fired) => _ = shots.insert(fired.shot),
            _ => {}
        }
        let named_objects = objects_named(event);
        let named_shots = shots_named(event);
        assert!(named_objects.iter().all(|id| objects.contains(id)), "before a spawn: {event:?}");
        assert!(named_shots.iter().all(|id| shots.contains(id)), "before a shot: {event:?}");
    }
}

#[test]
fn a_hit_or_a_refusal_follows_its_shot_though_the_shooters_line_drops_out() {
    for is_shielded in [false, true] {
        let (mut game, [shooter, victim, bystander]) =
            Match::standing(1, clean(50), [0.0, 200.0, -900.0]);
        game[victim].shielded = is_shielded;
        for _ in 0..10 {
            game.sim.set_path(shooter, bystander, cut()).unwrap();
            game.fire(shooter, LASER, RIGHT);
            game.wait(200);
            game.sim.set_path(shooter, bystander, None).unwrap();
            game.wait(1800);
        }
        assert_eq!(
            seen!(game[bystander], Event::Hit(_) | Event::HitRefused { .. } => ()).len(),
            10
        );
        assert_in_order(&game[bystander]);
    }
}

/// The second peer spawns a body in the tick in which that catches, refuses or parries a shot.
fn answer_with_a_new_body(seed: u64, weapon: WeaponId) -> Match {
    let config = config()
        .weapon(ARROW, Weapon::projectile(600.0, ms(2000)).sticks(ms(20_000)))
        .weapon(ORB, Weapon::projectile(200.0, ms(3000)).judge(Judge::Target))
        .weapon(PUNCH, Weapon::melee(50.0, 10.0).active(ms(300)).clashes(true));
    let mut game = Match::with(config, seed, 3, clean(100).jitter(ms(40)));
    let [shooter, defender, bystander] = game.first();
    game.sim.set_path(defender, bystander, Lag::one_way(ms(400))).unwrap();
    game[defender].shielded = true;
    game.spawn(shooter, 0.0);
    game.wait(1500);

    game.fire(shooter, weapon, if weapon == ARROW { [1.0, 1.0] } else { RIGHT });
    let fired_in = game.sim[shooter].current_tick();
    let at = [if weapon == PUNCH { 80.0 } else { 200.0 }, STANDING];
    let mut has_answered = false;
    game.play(4000, |Turn { seat, net, .. }| {
        let shot = net.projectiles().next().map(|shot| (shot.shot, shot.stuck, shot.position[0]));
        let is_time = match weapon {
            ARROW => shot.is_some_and(|(_, stuck, _)| stuck),
            ORB => shot.is_some_and(|(_, _, x)| x > 175.0),
            _ => net.current_tick() >= fired_in + 3,
        };
        if seat != defender || !is_time || std::mem::replace(&mut has_answered, true) {
            return;
        }
        let body = net.spawn(Body::new(at, SIZE).solid(false), &vec![]).unwrap();
        match (weapon, shot) {
            (ARROW, Some((arrow, ..))) => net.catch(arrow, body).unwrap(),
            (PUNCH, _) => _ = net.fire(body, Shot::new(PUNCH, at, [-1.0, 0.0])).unwrap(),
            _ => {}
        }
    });
    game
}

#[test]
fn a_catch_a_refusal_and_a_clash_follow_the_spawn_of_the_body_that_made_them() {
    for weapon in [ARROW, ORB, PUNCH] {
        let mut answers = 0;
        for seed in 0..5 {
            let game = answer_with_a_new_body(seed, weapon);
            for &seat in &game.seats {
                assert_in_order(&game[seat]);
                answers += seen!(game[seat],
                    Event::ShotTaken { .. } | Event::HitRefused { .. } | Event::Clash { .. } => ())
                .len();
            }
        }
        assert!(answers > 0, "weapon {weapon}");
    }
}

#[test]
fn closed_is_the_last_event_of_a_peer_that_is_kicked_in_a_fight() {
    for delay in (0..200).step_by(20) {
        let (mut game, [host, guest]) = Match::standing(delay, rough(100), [0.0, 30.0]);
        let fight = |Turn { seat, net, player }: Turn<'_>| {
            let Fighter { id, at, .. } = player.fighters[0];
            let aim = [if seat == host { 1.0 } else { -1.0 }, 0.0];
            net.fire(id, Shot::new(BULLET, at, aim)).unwrap();
        };
        game.play(300 + delay, fight);
        let peer = game.peer(guest);
        game.sim[host].kick(peer, "").unwrap();
        game.play(3000, fight);
        assert!(matches!(game[guest].events.last(), Some(Event::Closed { .. })), "{delay} ms");
    }
}
