//! Who a shot can hit: enemies, allies, or the bodies on some layers.

use jostle::{BlastResponse, Event, Judge, Layers, Shot, Team, Weapon};

use super::RIGHT;
use crate::support::*;

/// Each kind of attack under each judge.
fn attacks() -> impl Iterator<Item = Weapon> {
    let kinds =
        [Weapon::projectile(600.0, ms(1000)), Weapon::trace(400.0), Weapon::melee(140.0, 8.0)];
    kinds
        .into_iter()
        .flat_map(|it| [Judge::Shooter, Judge::Target].map(|judge| it.clone().judge(judge)))
}

#[test]
fn a_heal_passes_through_enemies_and_hits_an_ally() {
    for weapon in attacks() {
        let config = config().weapon(ORB, weapon.clone().allies_only(true));
        let (mut game, seats) =
            Match::with(config, 1, 4, rough(150)).stand([0.0, 40.0, 80.0, 120.0]);
        let ids = seats.map(|seat| game.fighter(seat).id);
        for (index, team) in [Some(0), None, Some(1), Some(0)].into_iter().enumerate() {
            game.sim[seats[index]].set_team(ids[index], team.map(Team::new)).unwrap();
        }
        game.wait(500);
        game.fire(seats[0], ORB, RIGHT);
        game.wait(1500);
        assert_eq!(seen!(game[seats[1]], Event::Hit(hit) => hit.target), [ids[3]], "{weapon:?}");
    }
}

#[test]
fn a_healing_blast_reaches_allies_and_with_friendly_fire_its_shooter() {
    for heals_self in [false, true] {
        let spray = Weapon::trace(20.0).splash(200.0).allies_only(true).friendly_fire(heals_self);
        let game = Match::with(config().weapon(LASER, spray), 1, 3, rough(150));
        let (mut game, seats) = game.stand([0.0, 60.0, 120.0]);
        let ids = seats.map(|seat| game.fighter(seat).id);
        [0, 2].into_iter().for_each(|n| game.sim[seats[n]].set_team(ids[n], Team::new(0)).unwrap());
        game.wait(500);
        game.fire(seats[0], LASER, [0.0, -1.0]);
        game.wait(1500);
        let healed = seen!(game[seats[0]], Event::Hit(hit) => hit.target);
        assert_eq!(healed, if heals_self { vec![ids[0], ids[2]] } else { vec![ids[2]] });
    }
}

const CELLAR: Layers = Layers::from_bits(1);
const ATTIC: Layers = Layers::from_bits(2);

/// A shooter and a target in the attic, and between them a body in the cellar.
fn two_rooms(config: jostle::Config) -> (Match, [jostle::sim::Seat; 3]) {
    let (mut game, seats) = Match::with(config, 1, 3, rough(150)).stand([0.0, 70.0, 120.0]);
    for (seat, room) in seats.into_iter().zip([ATTIC, CELLAR, ATTIC]) {
        let id = game.fighter(seat).id;
        game.sim[seat].set_layers(id, room, room).unwrap();
    }
    game.wait(500);
    (game, seats)
}

#[test]
fn a_shot_and_its_blast_pass_through_the_bodies_in_another_room() {
    let rocket = Weapon::projectile(600.0, ms(1000)).splash(100.0);
    for weapon in attacks().chain([rocket.clone(), rocket.judge(Judge::Target)]) {
        let (mut game, [a, b, c]) = two_rooms(config().weapon(ORB, weapon.clone()));
        let Fighter { id, at, .. } = *game.fighter(a);
        game.sim[a].fire(id, Shot::new(ORB, at, RIGHT).layers(ATTIC)).unwrap();
        game.wait(1500);
        let target = game.fighter(c).id;
        assert_eq!(seen!(game[b], Event::Hit(hit) => hit.target), [target], "{weapon:?}");
    }
}

#[test]
fn a_blast_sets_off_only_the_shots_in_its_own_room() {
    for (room, goes_off) in [(ATTIC, true), (CELLAR, false)] {
        let mine = Weapon::projectile(1.0, ms(9000)).splash(1.0).on_blast(BlastResponse::Detonate);
        let config = config().weapon(ORB, mine).weapon(LASER, Weapon::trace(9.0).splash(200.0));
        let (mut game, [a, b, _]) = two_rooms(config);
        for (seat, weapon, layers) in [(b, ORB, room), (a, LASER, ATTIC)] {
            let Fighter { id, at, .. } = *game.fighter(seat);
            game.sim[seat].fire(id, Shot::new(weapon, at, [0.0, -1.0]).layers(layers)).unwrap();
            game.wait(1000);
        }
        assert_eq!(game.sim[a].projectiles().count(), usize::from(!goes_off));
    }
}
