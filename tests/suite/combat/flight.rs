//! Projectiles fly alike on every peer, from one small message.

use std::collections::BTreeMap;

use jostle::{Config, Ending, Event, Rect, Shot, ShotId, Weapon, WeaponId};

use crate::support::*;

/// Each flight's position and velocity, as bits, at each age that a peer drew.
type Flights = BTreeMap<(ShotId, u32), [u32; 4]>;

fn fly_a_thousand() -> [Flights; 2] {
    let mut dice = Dice::new(1);
    let mut config = Config::new("flight", "1");
    for id in 0..16 {
        let weapon = Weapon::projectile(dice.between(100.0, 3000.0), ms(400 + 100 * u64::from(id)))
            .gravity([dice.between(-100.0, 100.0), dice.between(0.0, 2000.0)])
            .drag(dice.between(0.0, 2.0))
            .bounces(id, dice.between(0.2, 1.0));
        config = config.weapon(WeaponId::new(id), weapon);
    }
    let mut game = Match::with(config, 1, 2, rough(150));
    game.walls = Vec::from_iter((0..12).map(|n| {
        let side = if n % 2 == 0 { 1.0 } else { -1.0 };
        let centre = [side * dice.between(150.0, 600.0), dice.between(-500.0, 0.0)];
        Rect::new(centre, [dice.between(5.0, 150.0), dice.between(5.0, 150.0)])
    }));
    let shooter = game.seats[0];
    game.spawn(shooter, 0.0);
    let (mut flights, mut fired) = ([const { Flights::new() }; 2], 0);
    game.play(20_000, |Turn { seat, net, player }| {
        for shot in net.projectiles() {
            let ([x, y], [vx, vy]) = (shot.position, shot.velocity);
            flights[seat.index()].insert((shot.shot, shot.age), [x, y, vx, vy].map(f32::to_bits));
        }
        if seat == shooter && fired < 1000 {
            fired += 1;
            let origin = [dice.between(-40.0, 40.0), dice.between(-80.0, -10.0)];
            let aim = [dice.between(-1.0, 1.0), dice.between(-1.0, 0.2)];
            let shot = Shot::new(WeaponId::new(dice.below(16) as u8), origin, aim);
            net.fire(player.fighters[0].id, shot).unwrap();
        }
    });
    flights
}

#[test]
fn a_thousand_seeded_flights_are_the_same_to_the_bit_on_both_peers_and_in_every_build() {
    let [own, remote] = fly_a_thousand();
    assert!(remote.len() > 40_000, "{}", remote.len());
    assert!(remote.iter().all(|(key, bits)| own.get(key) == Some(bits)));
    let mut hash = crc32fast::Hasher::new();
    own.values().flatten().for_each(|bits| hash.update(&bits.to_le_bytes()));
    // Peers of different releases fly each other's shots, so a change here needs a new wire version.
    assert_eq!((own.len(), hash.finalize()), (67_173, 1_199_541_537));
}

#[test]
fn a_shot_arrives_advanced_by_its_age() {
    let (mut game, [a, b]) = Match::standing(2, clean(200), [0.0, -500.0]);
    game.fire(a, BULLET, [1.0, 0.0]);
    game.until("the shot", |game| game.sim[b].projectiles().count() == 1);
    let [own, remote] = [a, b].map(|seat| game.sim[seat].projectiles().next().unwrap());
    assert!(remote.age >= 7 && remote.age.abs_diff(own.age) <= 1);
    assert!(distance(remote.first_seen, [15.0 * remote.age as f32, STANDING]) < 0.001);
}

#[test]
fn a_shot_that_met_a_wall_on_its_way_here_ends_at_that_wall() {
    let (mut game, [a, b]) = Match::standing(3, clean(300), [0.0, 150.0]);
    game.walls.push(Rect::from_corners([60.0, -100.0], [61.0, 0.0]));
    game.fire(a, BULLET, [1.0, 0.0]);
    game.play(1000, |turn| assert!(turn.seat == a || turn.net.projectiles().count() == 0));
    for seat in [a, b] {
        let impacts = seen!(game[seat], Event::Impact(impact) => (impact.point, impact.ending));
        let [(point, Ending::Level { normal, .. })] = impacts[..] else { panic!("{impacts:?}") };
        assert_eq!((point, normal), ([59.9375, STANDING], [-1.0, 0.0]));
    }
}

#[test]
fn a_flight_ends_with_its_lifetime_and_nothing_is_sent_meanwhile() {
    let (mut game, [a, b]) = Match::standing(4, clean(100), [0.0, -500.0]);
    let sent_in_a_second = |game: &mut Match| {
        let before = game.sim[a].stats().bytes_sent;
        game.wait(1000);
        game.sim[a].stats().bytes_sent - before
    };
    let idle = sent_in_a_second(&mut game);
    (0..50).for_each(|_| _ = game.fire(a, BULLET, [1.0, 0.0]));
    game.wait(400);
    assert!(sent_in_a_second(&mut game) <= idle + 30);
    assert_eq!(game.sim[b].projectiles().count(), 50);
    game.wait(200);
    assert_eq!(seen!(game[b], Event::Impact(i) => i.ending), [Ending::Spent; 50]);
}

#[test]
fn a_spawn_message_takes_under_20_bytes() {
    for weapon in [BULLET, LASER, PUNCH, ROCKET, GRENADE, ARROW] {
        let size = |shots: u64| {
            let (mut game, [a, _]) = Match::standing(5, clean(100), [600.0, 5000.0]);
            game.fighter(a).at[1] = -400.0;
            game.wait(17);
            (0..shots).for_each(|_| _ = game.fire(a, weapon, [1.0, -1.0]));
            let before = game.sim[a].stats();
            game.until("a datagram", |game| game.sim[a].stats().packets_sent > before.packets_sent);
            game.sim[a].stats().bytes_sent - before.bytes_sent
        };
        // One byte of each is its length in the stream.
        let each = (size(9) - size(8)) - 1;
        assert!((12..20).contains(&each), "{each} bytes for weapon {weapon}");
    }
}
