//! Piercing, pellets, upgrades within a weapon's bounds, and weapons from a data file.

use jostle::{BlastResponse, Event, Judge, Shot, Weapon};

use super::RIGHT;
use super::script::ROUND_TRIPS;
use crate::support::*;

#[test]
fn a_piercing_shot_goes_through_so_many_bodies_and_ends_in_the_next() {
    let bolt = Weapon::projectile(900.0, ms(1500));
    let weapons = [Weapon::trace(800.0), bolt.clone(), bolt.judge(Judge::Target)];
    for (weapon, round_trip) in weapons.iter().flat_map(|w| ROUND_TRIPS.map(|t| (w, t))) {
        let config = config().weapon(BULLET, weapon.clone().pierces(2));
        let (mut game, seats) =
            Match::with(config, 1, 3, rough(round_trip)).stand([0.0, 100.0, 200.0]);
        let [third, _] = [(1, 150.0), (1, 250.0)].map(|(owner, x)| game.spawn(seats[owner], x));
        game.wait(1000);
        game.fire(seats[0], BULLET, RIGHT);
        game.wait(2500);
        let mut expected = [game.fighter(seats[1]).id, game.fighter(seats[2]).id, third];
        expected.sort();
        for seat in seats {
            let mut targets = seen!(game[seat], Event::Hit(hit) => hit.target);
            targets.sort();
            assert_eq!(targets, expected, "{weapon:?} at {round_trip} ms");
            assert_eq!(game.sim[seat].projectiles().count(), 0);
        }
    }
}

#[test]
fn pellets_fan_out_from_one_message_and_one_cooldown() {
    let sent = |count: u8| {
        let shotgun = Weapon::projectile(900.0, ms(500)).pellets(count, 0.6).cooldown(ms(500));
        let game = Match::with(config().weapon(BULLET, shotgun), 1, 2, clean(100));
        let (mut game, [a, b]) = game.stand([0.0, -900.0]);
        let (id, before) = (game.fighter(a).id, game.sim[a].stats().bytes_sent);
        let first = game.fire(a, BULLET, [0.0, -1.0]);
        let again = game.sim[a].fire(id, Shot::new(BULLET, [0.0, STANDING], RIGHT));
        assert_eq!(again.unwrap(), None);
        game.wait(1000);
        let sent = game.sim[a].stats().bytes_sent - before;
        game.fire(a, LASER, [-1.0, 0.0]);
        game.wait(1000);
        let [own, remote] =
            [a, b].map(|seat| seen!(game[seat], Event::Fired(fired) => fired.clone()));
        assert_eq!((own.len(), own[0].shot, &own), (usize::from(count) + 1, first, &remote));
        for (fired, index) in own[..own.len() - 1].iter().zip(0_u8..).filter(|_| count > 1) {
            let angle = fired.direction[0].atan2(-fired.direction[1]);
            assert!((angle + 0.3 - 0.6 * f32::from(index) / f32::from(count - 1)).abs() < 0.001);
        }
        sent
    };
    assert_eq!(sent(7), sent(1));
}

#[test]
fn each_pellet_hits_by_itself() {
    for judge in [Judge::Shooter, Judge::Target] {
        let shotgun = Weapon::projectile(900.0, ms(500)).pellets(5, 0.8).judge(judge);
        let game = Match::with(config().weapon(BULLET, shotgun), 1, 2, rough(200));
        let (mut game, [a, b]) = game.stand([0.0, 100.0]);
        game.fire(a, BULLET, RIGHT);
        game.wait(1500);
        assert_eq!(game[b].hits().len(), 3, "the outer two pass above and below");
    }
}

#[test]
fn a_shot_may_be_larger_and_cool_down_sooner_within_its_weapons_bounds() {
    for judge in [Judge::Shooter, Judge::Target] {
        let gun = Weapon::projectile(900.0, ms(500)).radius(2.0).cooldown(ms(500)).judge(judge);
        let config = config().weapon(BULLET, gun.max_radius(20.0).min_cooldown(ms(100)));
        let (mut game, [a, b]) = Match::with(config, 1, 2, rough(100)).stand([0.0, 300.0]);
        let (id, high) = (game.fighter(a).id, Shot::new(BULLET, [0.0, -60.0], RIGHT));
        for bad in [
            high.clone().radius(21.0),
            high.clone().radius(-1.0),
            high.clone().radius(f32::NAN),
            high.clone().cooldown(ms(99)),
            high.clone().cooldown(ms(61_000)),
        ] {
            assert!(game.sim[a].fire(id, bad).is_err());
        }
        let large =
            game.sim[a].fire(id, high.clone().radius(20.0).cooldown(ms(100))).unwrap().unwrap();
        assert_eq!(game.sim[a].cooldown_left(id, BULLET).unwrap(), ms(100));
        game.wait(150);
        assert_eq!(game.sim[b].projectiles().next().unwrap().radius, 20.0);
        game.sim[a].fire(id, high).unwrap();
        game.wait(1500);
        assert_eq!(seen!(game[b], Event::Hit(hit) => hit.shot), [large]);
        assert_eq!(seen!(game[b], Event::Fired(_) => ()).len(), 2);
    }
}

#[test]
fn a_weapon_from_a_file_is_the_one_that_the_builder_makes() {
    let read = |text| serde_json::from_str::<Weapon>(text).unwrap();
    let rocket = r#"{
        "projectile": [500, 2], "radius": 4, "gravity": [0, 90], "drag": 0.5, "bounces": [2, 0.5],
        "cooldown": 0.5, "judge": "target", "firing_delay": 0.1, "splash": 80, "pierces": 1,
        "on_blast": {"push": 30}, "friendly_fire": true, "pellets": [3, 0.25], "max_radius": 8,
        "min_cooldown": 0.25, "redirects": 0.1
    }"#;
    let flight = Weapon::projectile(500.0, ms(2000)).gravity([0.0, 90.0]).drag(0.5).bounces(2, 0.5);
    let firing =
        flight.cooldown(ms(500)).min_cooldown(ms(250)).pellets(3, 0.25).firing_delay(ms(100));
    let size = firing.radius(4.0).max_radius(8.0).splash(80.0).pierces(1).redirects(ms(100));
    assert_eq!(
        read(rocket),
        size.judge(Judge::Target).on_blast(BlastResponse::Push(30.0)).friendly_fire(true)
    );
    let sword = Weapon::melee(40.0, 12.0).active(ms(100)).clashes(true);
    assert_eq!(read(r#"{"melee": [40, 12], "active": 0.1, "clashes": true}"#), sword);
    assert_eq!(read(r#"{"trace": 800}"#), Weapon::trace(800.0));
    assert_eq!(
        read(r#"{"projectile": [9, 1], "sticks": 3}"#),
        Weapon::projectile(9.0, ms(1000)).sticks(ms(3000))
    );
}

#[test]
fn a_bad_weapon_in_a_file_is_an_error_that_says_why() {
    let cases = [
        (r#"{}"#, "exactly one of"),
        (r#"{"trace": 1, "melee": [1, 1]}"#, "exactly one of"),
        (r#"{"trace": 1, "raduis": 1}"#, "raduis"),
        (r#"{"trace": 0}"#, "above zero"),
        (r#"{"trace": 1, "cooldown": -1}"#, "number of seconds"),
        (r#"{"trace": 1, "active": 0.1}"#, "only a swing"),
        (r#"{"trace": 1, "redirects": 0.1}"#, "only a projectile"),
        (r#"{"trace": 1, "pellets": [0, 1]}"#, "1 to 64"),
        (r#"{"trace": 1, "pellets": [2, 7]}"#, "full turn"),
        (r#"{"trace": 1, "radius": 2, "max_radius": 1}"#, "max_radius"),
        (r#"{"trace": 1, "min_cooldown": 1}"#, "min_cooldown"),
        (r#"{"melee": [1, 1], "pierces": 1}"#, "cannot pierce"),
        (r#"{"melee": [1, 1], "active": 2}"#, "at most 1 s"),
    ];
    for (text, why) in cases {
        let error = serde_json::from_str::<Weapon>(text).unwrap_err().to_string();
        assert!(error.contains(why), "{text}: {error}");
    }
}

#[test]
fn a_predicted_hit_has_the_direction_of_the_confirmed_one() {
    for weapon in [BULLET, LASER, PUNCH, GRENADE, ARROW] {
        let (mut game, [a, _]) = Match::standing(1, rough(150), [0.0, 50.0]);
        game.fire(a, weapon, [1.0, -0.3]);
        game.wait(1000);
        let predicted = seen!(game[a], Event::HitPredicted { direction, .. } => *direction);
        let confirmed = seen!(game[a], Event::Hit(hit) if !hit.splash => hit.direction);
        assert_eq!((predicted.len(), predicted), (1, confirmed), "{weapon:?}");
    }
}
