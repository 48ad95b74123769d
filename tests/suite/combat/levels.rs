//! Tile maps, seams, and levels that change.

use std::cell::RefCell;

use jostle::{Error, Event, Judge, Level, Rect, Shot, Tick, Tile, TileMap, Up, Weapon};
use proptest::prelude::*;

use super::script::{Cue, ROUND_TRIPS, confirmed, play_in};
use super::{RIGHT, denials};
use crate::support::*;

#[test]
fn no_shot_passes_along_the_seam_between_two_walls_but_one_may_skim_a_wall() {
    for (weapon, rows) in [BULLET, LASER, ORB].into_iter().flat_map(|w| [(w, 1), (w, 2)]) {
        let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 200.0]);
        let walls = [0.0, -48.0].map(|y| Rect::from_corners([96.0, STANDING], [112.0, y]));
        game.walls.extend(&walls[..rows]);
        game.fire(a, weapon, RIGHT);
        game.wait(1500);
        assert_eq!(game[b].hits().len(), 2 - rows, "weapon {weapon}");
    }
}

#[test]
fn no_shot_passes_between_two_hitboxes_or_two_bodies() {
    let needle = Weapon::projectile(900.0, ms(1000));
    for weapon in [Weapon::trace(800.0), needle.clone(), needle.judge(Judge::Target)] {
        let game = Match::with(config().weapon(LASER, weapon.clone()), 1, 2, clean(100));
        let (mut game, [a, b]) = game.stand([0.0, 200.0]);
        game.fighter(b).pose = Some(UPRIGHT);
        for y in [-100.0, -120.0] {
            game.sim[b].spawn(jostle::Body::new([200.0, y], [20.0; 2]), &vec![]).unwrap();
        }
        game.wait(500);
        let id = game.fighter(a).id;
        for (neck, hits) in [(-34.0, 1), (-110.0, 2)] {
            game.sim[a].fire(id, Shot::new(LASER, [0.0, neck], RIGHT)).unwrap();
            game.wait(1000);
            assert_eq!(game[b].hits().len(), hits, "{weapon:?}");
        }
    }
}

const SIDE: usize = 12;

/// The cells that can be walked to from `start` through the sides of empty cells.
fn room(solid: &[bool], start: [usize; 2]) -> Vec<[usize; 2]> {
    let (mut room, mut next) = (vec![start], 0);
    while let Some(&[x, y]) = room.get(next) {
        next += 1;
        for cell @ [x, y] in [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]] {
            if !solid[y * SIDE + x] && !room.contains(&cell) {
                room.push(cell);
            }
        }
    }
    room
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Shots start in a closed room, most of them on an edge or a corner of a tile and aimed along
    /// the grid or a diagonal. They bounce, and must end in that room.
    #[test]
    fn no_shot_ends_behind_a_wall_of_a_random_tile_map(
        mut solid in prop::collection::vec(prop::bool::weighted(0.45), SIDE * SIDE),
        tile in prop::sample::select(vec![16.0_f32, 10.0, 7.3, 32.0]),
        corner in prop::sample::select(vec![0.0_f32, -96.0, 1000.1, -30_000.0]),
        seed in any::<u64>(),
    ) {
        let edge = |index: usize| corner + tile * index as f32;
        let mut map = TileMap::new(Rect::from_corners([corner; 2], [edge(SIDE); 2]), SIDE as u32, SIDE as u32)?;
        let mut rects = Vec::new();
        for (index, solid) in solid.iter_mut().enumerate() {
            let (x, y) = (index % SIDE, index / SIDE);
            *solid = [x, y] != [5, 5] && (*solid || x % (SIDE - 1) == 0 || y % (SIDE - 1) == 0);
            if *solid {
                map.set([x as u32, y as u32], Tile::Solid)?;
                rects.push(Rect::from_corners([edge(x), edge(y)], [edge(x + 1), edge(y + 1)]));
            }
        }
        let (room, mut dice) = (room(&solid, [5, 5]), Dice::new(seed));
        let bouncer = Weapon::projectile(960.0, ms(300)).bounces(4, 1.0);
        let config = config().weapon(BULLET, bouncer.clone()).weapon(GRENADE, bouncer.gravity([0.0, 2000.0]));
        for level in [&map as &dyn Level, &rects] {
            let mut game = Match::with(config.clone(), 1, 1, clean(0));
            let seat = game.seats[0];
            let id = game.sim[seat].spawn(jostle::Body::new([0.0; 2], [2.0; 2]), &vec![])?;
            for _ in 0..100 {
                let cell = dice.pick(&room);
                let origin = cell.map(|part| edge(part) + tile * dice.pick(&[0.0, 0.0, 0.5, 1.0, 0.3]));
                let mut aim = [dice.pick(&[-1.0, 1.0]), dice.pick(&[0.0, 0.0, 1.0, -1.0, 0.5, -0.37])];
                aim.rotate_left(dice.below(2));
                game.sim[seat].teleport(id, cell.map(|part| edge(part) + tile / 2.0))?;
                game.sim[seat].fire(id, Shot::new(dice.pick(&[BULLET, GRENADE, LASER]), origin, aim))?;
            }
            play_in(&mut game, &[level], 400, |_, _| {});
            let impacts = seen!(game[seat], Event::Impact(impact) => *impact);
            prop_assert_eq!(impacts.len(), 100);
            for impact in impacts {
                let within = |cell: &[usize; 2]| {
                    (0..2).all(|i| (edge(cell[i]) - 0.2..=edge(cell[i] + 1) + 0.2).contains(&impact.point[i]))
                };
                prop_assert!(room.iter().any(within), "{impact:?}");
            }
        }
    }
}

#[test]
fn a_one_way_tile_stops_only_what_comes_down_on_it() {
    let mut map = TileMap::new(Rect::from_corners([0.0; 2], [64.0; 2]), 4, 4).unwrap();
    [1, 2].into_iter().for_each(|column| map.set([column, 2], Tile::OneWay).unwrap());
    let stop = |map: &TileMap, from, to| {
        map.trace_at(Tick::new(0), from, to).map(|top| (top.fraction(), top.normal()))
    };
    assert_eq!(stop(&map, [32.0, 0.0], [32.0, 64.0]), Some((0.5, [0.0, -1.0])));
    assert_eq!(stop(&map, [32.0, 64.0], [32.0, 0.0]), None);
    assert_eq!(stop(&map, [0.0, 40.0], [64.0, 40.0]), None);
    assert_eq!(stop(&map, [0.0, 32.0], [64.0, 32.0]), None);
    let map = map.up(Up::PositiveY);
    assert_eq!(stop(&map, [32.0, 64.0], [32.0, 0.0]), Some((0.25, [0.0, 1.0])));
    assert_eq!(stop(&map, [32.0, 0.0], [32.0, 64.0]), None);
}

#[test]
fn a_tile_map_takes_any_input_without_a_panic() {
    let area = Rect::from_corners([0.0; 2], [64.0; 2]);
    assert!(matches!(TileMap::new(area, 0, 4), Err(Error::NotPositive { .. })));
    assert!(matches!(TileMap::new(area, u32::MAX, u32::MAX), Err(Error::OutOfRange { .. })));
    assert!(matches!(
        TileMap::new(Rect::new([f32::NAN; 2], [1.0; 2]), 4, 4),
        Err(Error::NotFinite { .. })
    ));
    let mut map = TileMap::new(area, 4, 4).unwrap();
    assert!(
        map.set([4, 0], Tile::Solid).is_err()
            && map.set_from(Tick::new(0), [0, 4], Tile::Solid).is_err()
    );
    assert_eq!(
        [[63.0, 0.0], [64.0, 0.0], [-1.0, 0.0], [f32::NAN; 2]].map(|p| map.cell_at(p)),
        [Some([3, 0]), None, None, None]
    );
    map.set([1, 1], Tile::Solid).unwrap();
    let odd = [0.0, 24.0, -1e30, f32::MAX, f32::INFINITY, f32::NAN];
    for [a, b, c] in odd.iter().flat_map(|&a| odd.iter().flat_map(move |&b| odd.map(|c| [a, b, c])))
    {
        let surface = map.trace_at(Tick::new(0), [a, b], [c, a]);
        assert!(surface.is_none_or(|surface| (0.0..=1.0).contains(&surface.fraction())));
    }
    assert_eq!(
        map.trace_at(Tick::new(0), [24.0; 2], [24.0; 2]).map(|surface| surface.normal()),
        Some([0.0; 2])
    );
}

#[test]
fn a_door_that_shuts_behind_a_shot_does_not_cancel_its_hit() {
    for weapon in [BULLET, ARROW, ORB] {
        let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 800.0]);
        game.fire(a, weapon, RIGHT);
        game.wait(500);
        game.walls.push(Rect::new([100.0, STANDING], [16.0, 64.0]));
        game.wait(2000);
        assert_eq!((game[b].hits().len(), denials(&game, a)), (1, vec![]), "weapon {weapon}");
    }
}

/// A third peer opens and shuts a door every two seconds, and announces that `notice` ticks ahead.
fn through_a_door(round_trip: u64, notice: i64, seconds: u64) -> (f64, usize) {
    let (mut game, seats) = Match::standing(1, rough(round_trip), [0.0, 240.0, -900.0]);
    let map = TileMap::new(Rect::from_corners([96.0, -64.0], [112.0, 0.0]), 1, 1).unwrap();
    let maps = seats.map(|_| RefCell::new(map.clone()));
    let mut dice = Dice::new(1);
    play_in(&mut game, &maps.each_ref().map(|map| map as _), seconds * 1000, |turn, cue| {
        let (Turn { seat, net, player }, door) = (turn, [0, 0]);
        let tick = net.current_tick() + notice;
        match cue {
            Cue::Act if seat == seats[2] && tick.number() % 120 == 0 => {
                net.announce(&Note::Number(tick.number() as u32)).unwrap();
            }
            Cue::Act if seat != seats[2] && dice.chance(0.2) => {
                let (Fighter { id, at, .. }, way) =
                    (&player.fighters[0], 1.0 - 2.0 * seat.index() as f32);
                net.fire(*id, Shot::new(dice.pick(&[BULLET, LASER, ARROW, ORB]), *at, [way, 0.0]))
                    .unwrap();
            }
            Cue::Read(Event::Announced { message: Note::Number(tick), .. }) => {
                let tile = if tick % 240 == 0 { Tile::Solid } else { Tile::Empty };
                maps[seat.index()]
                    .borrow_mut()
                    .set_from(Tick::new((*tick).into()), door, tile)
                    .unwrap();
            }
            _ => {}
        }
    });
    play_in(&mut game, &maps.each_ref().map(|map| map as _), 3000, |_, _| {});
    let hits = |seat| {
        std::collections::BTreeSet::from_iter(seen!(game[seat], Event::Hit(hit) => hit.shot))
    };
    assert!(seats.iter().all(|&seat| hits(seat) == hits(seats[0])), "peers differ");
    let fired = seen!(game[seats[0]], Event::Fired(_) => ()).len();
    assert!(hits(seats[0]).len() < fired * 6 / 10, "the door stops about half");
    confirmed(&game[seats[0]])
}

#[test]
fn hits_through_a_door_that_toggles_are_confirmed() {
    for (round_trip, notice) in ROUND_TRIPS.into_iter().flat_map(|t| [(t, 30), (t, 0)]) {
        let (share, hits) = through_a_door(round_trip, notice, 120);
        println!(
            "{round_trip} ms, announced {notice} ticks ahead: {share:.2}% of {hits} confirmed"
        );
        assert!(hits > 400 && share >= if notice > 0 { 99.0 } else { 85.0 });
    }
}
