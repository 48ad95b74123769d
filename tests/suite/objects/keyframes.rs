//! States are sent only when prediction would be off, and nobody can see that.

use std::collections::BTreeMap;

use jostle::sim::{Seat, Sim};
use jostle::{Body, Config, Lag, Motion, ObjectId, Shot};

use crate::support::*;

type Path = fn(f32) -> Motion;

/// Motions by the second, from the easiest to predict to the hardest.
const PATHS: [Path; 5] = [
    |t| Motion::new([93.7 * t, 0.0], [93.7, 0.0]),
    |t| Motion::at([0.0, 200.0 * t]),
    |t| Motion::new([0.0, 900.0 * (t % 1.0) * (t % 1.0 - 1.0)], [0.0, 1800.0 * (t % 1.0) - 900.0]),
    |t| Motion::new([200.0 * t.cos(), 200.0 * t.sin()], [-200.0 * t.sin(), 200.0 * t.cos()]),
    |t| Motion::new([(t * 977.0) % 13.0, 0.0], [t * 7919.0 % 300.0, 0.0]),
];

fn props(game: &mut Match, count: usize) -> Vec<ObjectId> {
    let (prop, owner) = (Body::new([0.0; 2], SIZE).solid(false), game.seats[0]);
    let ids = (0..count).map(|_| game.sim[owner].spawn(prop, &vec![]).unwrap()).collect();
    game.wait(2000);
    ids
}

/// Moves 20 objects along a path. Returns the bytes that each costs a second, and the furthest that
/// another peer's newest state of one was from the truth.
fn follow(config: Config, lag: Lag, path: Path) -> (u64, f32) {
    let mut game = Match::with(config, 1, 2, lag);
    let (owner, ids) = (game.seats[0], props(&mut game, 20));
    let (start, mut truth, mut worst) = (game.sim[owner].current_tick(), BTreeMap::new(), 0.0_f32);
    let before = game.sim[owner].stats().bytes_sent;
    game.play(30_000, |Turn { seat, net, .. }| {
        if seat == owner {
            let motion = path((net.current_tick() - start) as f32 / 60.0);
            truth.insert(net.current_tick(), motion.position());
            ids.iter().for_each(|&id| net.update(id, motion, &vec![]).unwrap());
        } else if let Some(object) = net.object(ids[7]).filter(|it| it.latest_tick() > start) {
            worst = worst
                .max(distance(object.latest_motion().position(), truth[&object.latest_tick()]));
        }
    });
    assert!(game.sim[game.seats[1]].object(ids[7]).unwrap().latest_tick() > start + 1740);
    ((game.sim[owner].stats().bytes_sent - before) / 30 / 20, worst)
}

#[test]
fn whatever_the_path_and_the_loss_every_state_is_within_the_tolerance() {
    for (index, path) in PATHS.into_iter().enumerate() {
        for lag in [clean(100), rough(200).loss(0.3).jitter(ms(40))] {
            let (bytes, worst) = follow(config(), lag, path);
            println!("path {index}: {bytes} B/s each, within {worst} px");
            assert!(worst <= 0.3 * 2_f32.sqrt(), "path {index}: {worst} px");
        }
    }
}

#[test]
fn a_straight_walk_costs_next_to_nothing_and_a_wider_tolerance_makes_a_curve_cheaper() {
    let cost = |tolerance, path| follow(config().position_tolerance(tolerance), clean(100), path);
    let ((straight, _), (exact, _)) = (cost(0.25, PATHS[0]), cost(0.0, PATHS[3]));
    let ((curve, _), (coarse, worst)) = (cost(0.25, PATHS[3]), cost(4.0, PATHS[3]));
    assert!(
        straight < 106 && coarse < curve && curve < exact,
        "{straight} {coarse} {curve} {exact}"
    );
    assert!(worst <= 4.1 * 2_f32.sqrt());
    let error = Sim::<Brawl>::new(0).host(config().position_tolerance(-1.0)).unwrap_err();
    assert!(error.to_string().contains("position_tolerance"));
}

#[test]
fn a_runner_that_stops_unheard_or_is_given_away_is_not_drawn_running_on() {
    for gives in [false, true] {
        let (mut game, [_, b, c]) = Match::standing(2, clean(200), [-900.0, 0.0, -500.0]);
        let (id, heir) = (game.fighter(b).id, game.peer(game.seats[0]));
        game.fighter(b).run = 300.0;
        game.wait(1000);
        game.sim.set_path(b, c, cut()).unwrap();
        if gives {
            game.sim[b].give(id, heir).unwrap();
        }
        game.fighter(b).run = 0.0;
        let end = game.fighter(b).at[0];
        let mut watch = |Turn { seat, net, .. }: Turn<'_>| {
            assert!(
                seat != c || net.object(id).unwrap().latest_motion().position()[0] <= end + 0.3
            );
        };
        game.play(70, &mut watch);
        game.sim.set_path(b, c, None).unwrap();
        game.play(1000, &mut watch);
        assert!((game.sim[c].object(id).unwrap().position()[0] - end).abs() < 0.05);
    }
}

#[test]
fn when_states_do_not_fit_a_higher_priority_gets_more_turns() {
    let mut game = Match::new(3, 2, clean(100));
    let ([owner, watcher], ids): ([Seat; 2], _) = (game.first(), props(&mut game, 1000));
    game.sim[owner].set_priority(ids[500], 4.0).unwrap();
    let mut heard = [Vec::new(), Vec::new()];
    game.play(5000, |Turn { seat, net, .. }| {
        let motion = PATHS[4](net.current_tick().number() as f32 / 60.0);
        ids.iter()
            .filter(|_| seat == owner)
            .for_each(|&id| net.update(id, motion, &vec![]).unwrap());
        for (ticks, id) in heard.iter_mut().zip([ids[499], ids[500]]).filter(|_| seat == watcher) {
            ticks.push(net.object(id).unwrap().latest_tick());
            ticks.dedup();
        }
    });
    let [plain, favoured] = heard.map(|ticks| ticks.len());
    assert!(plain > 20 && favoured >= 3 * plain, "{plain} and {favoured}");
    for bad in [0.0, -1.0, f32::NAN] {
        assert!(
            game.sim[owner].set_priority(ids[0], bad).unwrap_err().to_string().contains("priority")
        );
    }
    assert!(game.sim[watcher].set_priority(ids[0], 2.0).is_err());
}

#[test]
fn when_states_do_not_fit_a_crowd_of_shooters_starves_no_other_object() {
    let mut game = Match::new(4, 2, clean(100));
    let ([owner], ids): ([Seat; 1], _) = (game.first(), props(&mut game, 200));
    let (start, mut oldest) = (game.sim[owner].current_tick(), 0);
    game.play(5000, |Turn { seat, net, .. }| {
        let now = net.current_tick();
        if seat == owner {
            let motion = PATHS[4](now.number() as f32 / 60.0);
            ids.iter()
                .for_each(|&id| net.update(id, motion, &vec![now.number() as u8; 20]).unwrap());
            // The first sixty take turns to fire, and the rest never do.
            for &id in ids[..60].iter().skip(now.number() as usize % 5).step_by(5) {
                net.fire(id, Shot::new(LASER, motion.position(), [0.0, -1.0])).unwrap();
            }
        } else {
            let ages = net.objects().map(|object| now - object.latest_tick().max(start));
            oldest = ages.fold(oldest, i64::max);
        }
    });
    // The 140 others get about two turns in each datagram.
    assert!((5..100).contains(&oldest), "a state was {oldest} ticks old");
}
