//! Who is hit: rewinding, catch-up, and the checks that keep both fair.

mod cover;
mod dodges;
mod effects;
mod fates;
mod flight;
mod grabs;
mod joiners;
mod knockouts;
mod lag;
mod levels;
mod melee;
mod platforms;
pub mod script;
mod steering;
mod takes;
mod targets;
mod teleports;
mod weapon_files;
mod weapons;
mod wrap;

use jostle::sim::Seat;
use jostle::{Denial, Event, Judge, Rect, Shot, Side, Team, Weapon, WeaponId};

use crate::support::*;

const RIGHT: [f32; 2] = [1.0, 0.0];
const EVERY_KIND: [WeaponId; 4] = [BULLET, LASER, PUNCH, ORB];

fn denials(game: &Match, seat: Seat) -> Vec<Denial> {
    seen!(game[seat], Event::HitDenied { reason, .. } => *reason)
}

#[test]
fn a_hit_is_predicted_then_proposed_then_confirmed_once_for_everyone() {
    for weapon in EVERY_KIND {
        let (mut game, [a, b, c]) = Match::standing(1, rough(200), [0.0, 50.0, -500.0]);
        let shot = game.fire(a, weapon, RIGHT);
        game.wait(85);
        assert_eq!(seen!(game[a], Event::HitPredicted { shot, .. } => *shot), [shot]);
        assert!(game[a].hits().is_empty(), "damage waits for the verdict");
        game.wait(1000);
        let proposed = seen!(game[b], Event::HitProposed { hit, .. } => hit);
        assert_eq!((proposed.len(), proposed[0].shot, proposed[0].direction), (1, shot, RIGHT));
        assert!([a, b, c].iter().all(|&seat| game[seat].hits() == proposed));
        assert!(denials(&game, a).is_empty());
    }
}

#[test]
fn a_target_that_has_jumped_away_since_is_hit_only_with_lag_compensation() {
    for compensate in [true, false] {
        let (mut game, [a, b]) = Match::standing(2, clean(200), [0.0, 300.0]);
        game.sim[a].set_lag_compensation(compensate).unwrap();
        game.wait(500);
        game.fighter(b).jump();
        game.wait(50);
        game.fire(a, LASER, RIGHT);
        game.wait(1000);
        assert_eq!(game[a].hits().len(), usize::from(compensate));
        assert_eq!(denials(&game, a), if compensate { vec![] } else { vec![Denial::Missed] });
        for rewind in seen!(game[b], Event::HitProposed { rewind, .. } => *rewind) {
            assert_eq!(rewind.hitbox.centre(), [300.0, STANDING]);
            assert!((ms(200)..ms(280)).contains(&rewind.age), "{rewind:?}");
        }
    }
}

#[test]
fn the_rewind_restores_pose_and_facing() {
    let cases = [
        (UPRIGHT, [0.0, -42.0], RIGHT, Some(HEAD)),
        (UPRIGHT, [0.0, -24.0], RIGHT, Some(TORSO)),
        (CROUCHED, [0.0, -42.0], RIGHT, None),
        (REACHING, [50.0, -80.0], [0.0, 1.0], Some(ARM)),
    ];
    for (pose, origin, aim, part) in cases {
        let (mut game, [a, b]) = Match::standing(3, clean(200), [0.0, 100.0]);
        (game.fighter(b).pose, game.fighter(b).facing) = (Some(pose), Side::Left);
        game.wait(500);
        let since = if pose == CROUCHED { UPRIGHT } else { CROUCHED };
        (game.fighter(b).pose, game.fighter(b).facing) = (Some(since), Side::Right);
        game.wait(40);
        let id = game.fighter(a).id;
        game.sim[a].fire(id, Shot::new(LASER, origin, aim)).unwrap();
        game.wait(1000);
        assert_eq!(game[b].hits().first().map(|hit| hit.part), part);
    }
}

#[test]
fn a_hit_on_an_earlier_life_is_dropped() {
    for weapon in [BULLET, LASER, PUNCH] {
        let (mut game, [a, b]) = Match::standing(5, clean(200), [0.0, 50.0]);
        let id = game.fighter(b).id;
        game.sim[b].respawn(id, [50.0, STANDING]).unwrap();
        game.fire(a, weapon, RIGHT);
        game.wait(1500);
        assert_eq!((game[b].hits().len(), denials(&game, a)), (0, vec![Denial::EarlierLife]));
    }
}

#[test]
fn the_owners_game_can_refuse_a_hit_and_the_shot_is_used_up() {
    for weapon in EVERY_KIND {
        let (mut game, seats) = Match::standing(6, rough(100), [0.0, 50.0, 300.0]);
        game[seats[1]].shielded = true;
        game.fire(seats[0], weapon, RIGHT);
        game.wait(1500);
        assert_eq!(denials(&game, seats[0]), [Denial::Refused]);
        assert!(seats.iter().all(|&seat| game[seat].hits().is_empty()));
    }
}

#[test]
fn shots_pass_through_teammates_and_bodies_that_are_not_hittable() {
    for weapon in [BULLET, LASER, ORB] {
        let (mut game, seats) = Match::standing(7, rough(100), [0.0, 50.0, 100.0, 150.0]);
        let ids = seats.map(|seat| game.fighter(seat).id);
        (0..2).for_each(|n| game.sim[seats[n]].set_team(ids[n], Team::new(0)).unwrap());
        game.sim[seats[2]].set_hittable(ids[2], false).unwrap();
        game.wait(500);
        game.fire(seats[0], weapon, RIGHT);
        game.wait(1500);
        assert_eq!(seen!(game[seats[0]], Event::Hit(hit) => hit.target), [ids[3]]);
    }
}

#[test]
fn a_third_body_in_the_way_takes_the_shot_but_a_swing_hits_both() {
    for weapon in EVERY_KIND {
        let (mut game, [a, near, far]) = Match::standing(8, clean(200), [0.0, 32.0, 64.0]);
        let ids = [near, far].map(|seat| game.fighter(seat).id);
        game.fire(a, weapon, RIGHT);
        game.wait(1500);
        let mut targets = seen!(game[a], Event::Hit(hit) => hit.target);
        targets.sort();
        assert_eq!(targets, ids[..if weapon == PUNCH { 2 } else { 1 }], "weapon {weapon}");
    }
}

#[test]
fn a_point_blank_shot_that_starts_inside_its_target_hits() {
    for weapon in EVERY_KIND {
        let (mut game, [a, b]) = Match::standing(9, rough(200), [0.0, 32.0]);
        let id = game.fighter(a).id;
        game.sim[a].fire(id, Shot::new(weapon, [40.0, STANDING], RIGHT)).unwrap();
        game.wait(1000);
        assert_eq!(game[b].hits().len(), 1, "weapon {weapon}");
    }
}

#[test]
fn a_shooter_beside_a_wall_cannot_poke_its_muzzle_or_its_blast_through() {
    for weapon in [BULLET, LASER, PUNCH, ORB, ROCKET] {
        let (mut game, [a, b]) = Match::standing(10, rough(200), [0.0, 34.0]);
        game.walls.push(Rect::from_corners([16.0, -200.0], [18.0, 0.0]));
        let id = game.fighter(a).id;
        game.sim[a].fire(id, Shot::new(weapon, [30.0, STANDING], RIGHT)).unwrap();
        game.wait(1000);
        assert!(game[b].hits().is_empty() && denials(&game, a).is_empty(), "weapon {weapon}");
        assert_eq!(seen!(game[b], Event::Impact(impact) => impact.point[0] < 16.0), [true]);
    }
}

#[test]
fn nothing_tunnels_at_10_000_px_a_second() {
    for (judge, walled) in
        [Judge::Shooter, Judge::Target].into_iter().flat_map(|j| [(j, false), (j, true)])
    {
        let config = config().weapon(BULLET, Weapon::projectile(10_000.0, ms(1000)).judge(judge));
        let (mut game, [a]) = Match::with(config, 11, 2, rough(150)).stand([0.0]);
        let b = game.seats[1];
        game.spawn_as(b, [300.0, STANDING], [2.0, 48.0], |body| body);
        game.walls.extend(walled.then(|| Rect::new([250.0, STANDING], [0.5, 100.0])));
        game.fighter(b).run = 200.0;
        for _ in 0..50 {
            game.wait(400);
            game.fire(a, BULLET, RIGHT);
        }
        game.wait(1500);
        assert_eq!(game[a].hits().len(), if walled { 0 } else { 50 }, "{judge:?}");
    }
}

#[test]
fn a_target_judged_shot_is_dodged_on_the_targets_screen() {
    let (mut game, [a, b]) = Match::standing(12, clean(200), [0.0, 600.0]);
    game.fire(a, ORB, RIGHT);
    game.play(2500, |Turn { seat, net, player }| {
        if seat == b && net.projectiles().any(|shot| (500.0..550.0).contains(&shot.position[0])) {
            player.fighters[0].jump();
        }
    });
    assert!(game[b].hits().is_empty());
    assert!(seen!(game[a], Event::HitPredicted { .. } => ()).is_empty(), "the shooter sees it too");
}

#[test]
fn a_firing_delay_lets_the_target_see_more_of_the_flight() {
    let first_seen = |delay, round_trip| {
        let orb = Weapon::projectile(600.0, ms(2000)).judge(Judge::Target).firing_delay(ms(delay));
        let game = Match::with(config().weapon(ORB, orb), 13, 2, clean(round_trip));
        let (mut game, [a, b]) = game.stand([0.0, 1000.0]);
        game.fire(a, ORB, RIGHT);
        let held = game.until("the shot", |game| game.sim[a].projectiles().count() == 1);
        game.until("the shot", |game| game.sim[b].projectiles().count() == 1);
        (held, game.sim[b].projectiles().next().unwrap().first_seen[0])
    };
    let [plain, delayed, capped, near] =
        [(0, 200), (150, 200), (50, 200), (150, 20)].map(|(d, t)| first_seen(d, t));
    assert!(plain.0 <= 20 && near.0 <= 55, "{plain:?} {near:?}");
    assert!((100..=140).contains(&delayed.0) && (50..=70).contains(&capped.0));
    assert!(delayed.1 <= plain.1 - 60.0, "{delayed:?} {plain:?}");
}

#[test]
fn two_players_that_shoot_each_other_dead_at_once_are_both_hit() {
    for weapon in EVERY_KIND {
        let (mut game, [a, b]) = Match::standing(14, rough(200), [0.0, 50.0]);
        game.fire(a, weapon, RIGHT);
        game.fire(b, weapon, [-1.0, 0.0]);
        game.play(1500, |Turn { net, player, .. }| {
            let Some(id) = player.fighters.first().map(|fighter| fighter.id) else { return };
            if player.hits().iter().any(|hit| hit.target == id) {
                net.despawn(id).unwrap();
            }
        });
        for seat in [a, b] {
            assert_eq!((game[seat].hits().len(), game.sim[seat].objects().count()), (2, 0));
        }
    }
}

#[test]
fn a_prediction_is_denied_when_its_judge_leaves() {
    let (mut game, [a, b]) = Match::standing(15, clean(100), [0.0, 50.0]);
    game.sim.crash(b).unwrap();
    game.fire(a, LASER, RIGHT);
    game.wait(11_000);
    assert_eq!(denials(&game, a), [Denial::Gone]);
}

#[test]
fn a_weapon_can_be_fired_again_exactly_when_no_cooldown_is_left() {
    let config = config().weapon(LASER, Weapon::trace(100.0).cooldown(ms(500)));
    let (mut game, [a, b]) = Match::with(config, 1, 2, rough(100)).stand([0.0, 500.0]);
    game.play(2200, |Turn { seat, net, player }| {
        let Fighter { id, at, .. } = player.fighters[0];
        if seat == a {
            let ready = net.cooldown_left(id, LASER).unwrap().is_zero();
            assert_eq!(net.fire(id, Shot::new(LASER, at, [1.0, 0.0])).unwrap().is_some(), ready);
            assert_eq!(net.cooldown_left(id, LASER).unwrap() == ms(500), ready);
        }
    });
    assert_eq!(seen!(game[b], Event::Fired(_) => ()).len(), 5);
}

#[test]
fn a_shot_that_starts_inside_two_bodies_hits_only_one() {
    for weapon in [BULLET, ORB] {
        let (mut game, [a]) = Match::new(1, 3, clean(200)).stand([0.0]);
        let ids = [1, 2].map(|n| {
            game.spawn_as(game.seats[n], [10.0, STANDING], SIZE, |body| body.solid(false))
        });
        game.wait(1000);
        game.fire(a, weapon, RIGHT);
        game.wait(1500);
        assert_eq!(seen!(game[a], Event::Hit(hit) => hit.target), ids[..1], "weapon {weapon}");
    }
}
