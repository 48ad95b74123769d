//! A shot has one fate, whatever becomes of its shooter, its referee or the bodies in its way.

use jostle::{Body, Event, Judge, Lag, Shot, Team, Weapon};

use super::RIGHT;
use super::script::{Cue, play};
use crate::support::*;

const JUDGES: [Judge; 2] = [Judge::Shooter, Judge::Target];

#[test]
fn a_shot_hits_the_first_of_two_bodies_in_its_way_however_slow_that_ones_line() {
    for (slow, range) in (0..3).flat_map(|slow| [(slow, 60.0), (slow, 700.0)]) {
        let mut game = Match::new(1, 3, rough(50));
        let seats: [_; 3] = game.first();
        for other in seats.into_iter().filter(|&other| other != seats[slow]) {
            game.set_link(seats[slow], other, rough(600));
        }
        game.wait(4000);
        let (mut game, [a, near, _]) = game.stand([0.0, range, range + 40.0]);
        game.fire(a, ORB, RIGHT);
        game.wait(4000);
        let first = game.fighter(near).id;
        for seat in seats {
            assert_eq!(
                seen!(game[seat], Event::Hit(hit) => hit.target),
                [first],
                "{slow}, {range}"
            );
        }
    }
}

#[test]
fn the_body_that_a_shot_is_aimed_at_waits_for_nobody_and_another_for_one_round_trip() {
    for dodges in [false, true] {
        let (mut game, [a, near, far]) = Match::standing(1, clean(300), [0.0, 100.0, 200.0]);
        let id = game.fighter(near).id;
        game.fire(a, ORB, RIGHT);
        game.sim[near].set_hittable(id, !dodges).unwrap();
        let mut ticks = Vec::new();
        play(&mut game, 2000, |Turn { net, .. }, cue| {
            if let Cue::Read(Event::HitProposed { .. } | Event::Hurt { .. }) = cue {
                ticks.push((net.me(), net.current_tick()));
            }
        });
        let [.., (asked, proposed), (hurt, confirmed)] = ticks[..] else { panic!("{ticks:?}") };
        let victim = Some(game.peer(if dodges { far } else { near }));
        assert_eq!((asked, hurt), (victim, victim));
        assert!(confirmed - proposed <= if dodges { 22 } else { 1 }, "{ticks:?}");
    }
}

#[test]
fn a_catch_of_a_reflection_that_has_not_been_granted_yet_counts_for_everyone() {
    for judge in JUDGES {
        let ball = Weapon::projectile(200.0, ms(10_000)).judge(judge).redirects(ms(100));
        let mut game = Match::with(config().weapon(ORB, ball), 1, 3, clean(40));
        let seats @ [a, b, c] = game.first();
        game.set_link(a, b, Lag::one_way(ms(400)));
        game.wait(4000);
        let (mut game, _) = game.stand([0.0, 400.0, 600.0]);
        let first = game.fire(a, ORB, RIGHT);
        let mut reflection = None;
        play(&mut game, 6000, |Turn { seat, net, player }, cue| match cue {
            Cue::Read(Event::HitProposed { hit, .. }) => {
                reflection = Some(net.reflect(hit, [-120.0, -120.0]).unwrap());
            }
            Cue::Look if seat == c && net.projectiles().any(|it| Some(it.shot) == reflection) => {
                net.catch(reflection.unwrap(), player.fighters[0].id).unwrap();
            }
            _ => {}
        });
        for seat in seats {
            let mut taken = seen!(game[seat], Event::ShotTaken { shot, .. } => *shot);
            taken.sort();
            assert_eq!(taken, [first, reflection.unwrap()], "{judge:?}");
            assert_eq!(game.sim[seat].projectiles().count(), 0, "{judge:?}");
        }
    }
}

#[test]
fn a_late_shot_counts_though_its_shooter_has_been_given_on_or_despawned_since() {
    for (despawns, is_ally) in [(false, false), (true, false), (true, true)] {
        let mut game = Match::new(1, 4, clean(50));
        let [heir, a, b, last] = game.first();
        let team = |number| move |body: Body| body.team(Team::new(number));
        let shooter = game.spawn_as(a, [0.0, STANDING], SIZE, team(0));
        game.spawn_as(b, [200.0, STANDING], SIZE, team(u8::from(!is_ally)));
        game.wait(1000);
        game.sim.set_path(a, b, cut()).unwrap();
        game.fire(a, ORB, RIGHT);
        game.wait(20);
        let [heir_id, last_id] = [heir, last].map(|seat| game.peer(seat));
        game.sim[a].give(shooter, heir_id).unwrap();
        game.wait(100);
        match despawns {
            true => game.sim[heir].despawn(shooter).unwrap(),
            false => game.sim[heir].give(shooter, last_id).unwrap(),
        }
        game.wait(300);
        game.sim.set_path(a, b, None).unwrap();
        game.wait(3000);
        assert_eq!(seen!(game[b], Event::Fired(_) => ()).len(), 1);
        assert_eq!(game[b].hits().len(), usize::from(!is_ally));
        assert_eq!(game.sim[b].stats().shots_rejected, 0);
    }
}

#[test]
fn a_grenade_hits_once_whenever_its_thrower_leaves() {
    for (judge, condition) in JUDGES.into_iter().flat_map(|j| Condition::ALL.map(|c| (j, c))) {
        // The flight takes about 950 ms, to the target or to the floor in front of it.
        for (after, aim) in
            [0, 300, 800, 900, 950, 1000].into_iter().flat_map(|t| [(t, 0.0), (t, 0.09)])
        {
            let scene = format!("{judge:?}, {condition:?}, after {after} ms, aimed {aim}");
            let grenade = Weapon::projectile(300.0, ms(3000)).splash(80.0).judge(judge);
            let mut game = condition.start(config().weapon(GRENADE, grenade), after, 3);
            let [host, thrower, target] = game.first();
            game.spawn(thrower, 0.0);
            game.spawn(target, 300.0);
            game.wait(1000);
            game.fire(thrower, GRENADE, [1.0, aim]);
            game.wait(after);
            game.sim[thrower].leave();
            game.wait(3500);
            for seat in [host, target] {
                assert_eq!(
                    seen!(game[seat], Event::Hit(hit) => hit.splash),
                    [aim > 0.0],
                    "{scene}"
                );
                assert_eq!(seen!(game[seat], Event::Impact(_) => ()).len(), 1, "{scene}");
            }
            assert_eq!(seen!(game[target], Event::Hurt { .. } => ()).len(), 1, "{scene}");
        }
    }
}

#[test]
fn a_punch_and_a_laser_hit_though_their_shooter_leaves_before_it_has_flown_them() {
    for weapon in [PUNCH, LASER, BULLET] {
        let (mut game, [a, b]) = Match::standing(1, rough(150), [0.0, 50.0]);
        game.fire(a, weapon, RIGHT);
        game.sim[a].leave();
        game.wait(2000);
        assert_eq!(game[b].hits().len(), 1, "weapon {weapon}");
    }
}

#[test]
fn a_rocket_flies_on_when_the_player_that_it_is_aimed_at_leaves() {
    for after in [0, 200, 500, 700] {
        let (mut game, [a, near, far]) = Match::standing(1, rough(150), [0.0, 400.0, 440.0]);
        let id = game.fighter(near).id;
        game.fire(a, ROCKET, RIGHT);
        game.sim[near].set_hittable(id, false).unwrap();
        game.wait(after);
        game.sim[near].leave();
        game.wait(3000);
        let target = game.fighter(far).id;
        assert_eq!(seen!(game[a], Event::Hit(hit) => hit.target), [target], "after {after} ms");
    }
}

#[test]
fn a_target_judged_shot_is_reflected_and_hits_though_its_shooter_has_crashed() {
    let orb = Weapon::projectile(500.0, ms(3000)).judge(Judge::Target).redirects(ms(100));
    let game = Match::with(config().weapon(ORB, orb), 1, 3, clean(100));
    let (mut game, [a, b, c]) = game.stand([0.0, 300.0, 900.0]);
    game.fire(a, ORB, RIGHT);
    game.wait(200);
    game.sim.crash(a).unwrap();
    play(&mut game, 3000, |Turn { seat, net, .. }, cue| {
        if let Cue::Read(Event::HitProposed { hit, .. }) = cue
            && seat == b
        {
            net.reflect(hit, [500.0, 0.0]).unwrap();
        }
    });
    let target = game.fighter(c).id;
    for seat in [b, c] {
        assert_eq!(seen!(game[seat], Event::Hit(hit) => hit.target), [target]);
    }
}

#[test]
fn a_reflection_hits_nobody_if_its_referee_crashes_before_it_can_rule() {
    let orb = Weapon::projectile(500.0, ms(20_000)).redirects(ms(100));
    let game = Match::with(config().weapon(ORB, orb), 1, 3, clean(100));
    let (mut game, [a, b, c]) = game.stand([0.0, 300.0, 900.0]);
    game.fire(a, ORB, RIGHT);
    game.until("the claim", |game| !seen!(game[a], Event::HitPredicted { .. } => ()).is_empty());
    game.wait(20);
    game.sim.crash(a).unwrap();
    let mut reflected = 0;
    play(&mut game, 12_000, |Turn { net, .. }, cue| {
        if let Cue::Read(Event::HitProposed { hit, .. }) = cue {
            reflected += usize::from(net.reflect(hit, [400.0, -10.0]).is_ok());
        }
    });
    assert_eq!(reflected, 1);
    for seat in [b, c] {
        assert!(seen!(game[seat], Event::Hit(_) | Event::ShotTaken { .. } => ()).is_empty());
        assert_eq!(game.sim[seat].projectiles().count(), 0);
    }
}

#[test]
fn shots_pass_through_a_stalled_peers_body_and_do_not_hit_it_when_it_is_back() {
    for weapon in [BULLET, LASER, ORB, ROCKET, GRENADE] {
        let bomb = Weapon::projectile(900.0, ms(1000)).splash(80.0);
        let game = Match::with(config().weapon(GRENADE, bomb), 1, 3, rough(150));
        let (mut game, [a, frozen, behind]) = game.stand([0.0, 100.0, 140.0]);
        game.sim.set_paused(frozen, true).unwrap();
        game.wait(1500);
        game.fire(a, weapon, RIGHT);
        game.wait(2000);
        game.sim.set_paused(frozen, false).unwrap();
        game.wait(3000);
        let target = game.fighter(behind).id;
        for seat in [a, frozen] {
            assert_eq!(
                seen!(game[seat], Event::Hit(hit) => hit.target),
                [target],
                "weapon {weapon}"
            );
        }
    }
}

#[test]
fn a_hit_on_a_frozen_peer_from_before_it_is_stalled_counts_when_it_is_back() {
    for weapon in [BULLET, LASER, PUNCH, ORB] {
        let (mut game, [a, frozen]) = Match::standing(1, rough(150), [0.0, 50.0]);
        game.sim.set_paused(frozen, true).unwrap();
        game.wait(300);
        game.fire(a, weapon, RIGHT);
        game.wait(2500);
        game.sim.set_paused(frozen, false).unwrap();
        game.wait(2000);
        assert_eq!(game[a].hits().len(), 1, "weapon {weapon}");
    }
}

#[test]
fn each_of_two_clears_happens_in_its_own_tick() {
    let config = config().weapon(ORB, Weapon::projectile(100.0, ms(20_000)));
    let (mut game, [a]) = Match::with(config, 1, 1, clean(0)).stand([0.0]);
    let start = game.sim[a].current_tick();
    [start + 120, start + 30].into_iter().for_each(|tick| game.sim[a].clear_shots(tick).unwrap());
    game.sim[a].clear_shots(start + 200).unwrap();
    let mut empty = Vec::new();
    play(&mut game, 4000, |Turn { net, player, .. }, cue| {
        if matches!(cue, Cue::Look) && net.projectiles().count() == 0 {
            empty.push(net.current_tick() - start);
            let Fighter { id, at, .. } = player.fighters[0];
            net.fire(id, Shot::new(ORB, at, RIGHT)).unwrap();
        }
    });
    assert_eq!(empty, [1, 30, 120, 200]);
}
