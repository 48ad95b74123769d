//! How other peers' objects are drawn: interpolated, predicted, with Move Sync, and on platforms.

use std::collections::BTreeMap;

use jostle::{Body, Motion, Tick, View};

use crate::support::*;

#[test]
fn an_interpolated_runner_moves_evenly_a_little_in_the_past() {
    let (mut game, [a, b]) = Match::standing(1, rough(100), [0.0, -500.0]);
    let id = game.fighter(a).id;
    game.fighter(a).run = 300.0;
    game.wait(2000);
    let mut xs = Vec::new();
    game.play(20_000, |turn| {
        xs.extend((turn.seat == b).then(|| turn.net.object(id).unwrap().position()[0]));
    });
    assert!(xs.windows(2).all(|pair| (4.5..5.5).contains(&(pair[1] - pair[0]))));
    let late = (game.fighter(a).at[0] - xs[xs.len() - 1]) / 300.0;
    assert!((0.05..0.125).contains(&late), "{late} s");
}

/// The mean distance between where a body that runs, turns and jumps is drawn, and where it is.
fn drawing_error(view: View, with_predictor: bool) -> f32 {
    let (mut sum, mut count) = (0.0, 0.0);
    for seed in 0..4 {
        let game = Match::with(config().view(view), seed, 2, rough(200));
        let (mut game, [a, b]) = game.stand([0.0, 100_000.0]);
        if with_predictor {
            game.sim[b].set_predictor(|motion, _| {
                let ([x, y], [run, fall]) = (motion.position(), motion.velocity());
                let y = (y + (fall + 30.0) / 60.0).min(STANDING);
                let fall = if y < STANDING { fall + 30.0 } else { 0.0 };
                motion.with_position([x + run / 60.0, y]).with_velocity([run, fall])
            });
        }
        let (id, mut dice) = (game.fighter(a).id, Dice::new(seed));
        let mut places = [const { BTreeMap::<Tick, [f32; 2]>::new() }; 2];
        game.play(60_000, |Turn { seat, net, player }| {
            places[seat.index()].insert(net.current_tick(), net.object(id).unwrap().position());
            if seat == a {
                player.fighters[0].roam(net.current_tick(), &mut dice);
            }
        });
        for (tick, &drawn) in &places[1] {
            if let Some(&real) = places[0].get(tick) {
                (sum, count) = (sum + distance(drawn, real), count + 1.0);
            }
        }
    }
    sum / count
}

#[test]
fn the_predicted_view_at_least_halves_the_distance_to_the_true_position() {
    let interpolated = drawing_error(View::Interpolated, false);
    let [reckoned, stepped] = [false, true].map(|own| drawing_error(View::Predicted, own));
    println!(
        "interpolated {interpolated:.1} px, dead reckoning {reckoned:.1}, predictor {stepped:.1}"
    );
    assert!(reckoned <= interpolated / 2.0 && stepped <= reckoned);
}

#[test]
fn move_sync_reaches_its_maximum_and_returns_to_zero_without_doubling_or_skipping_a_frame() {
    let config = config().view(View::Predicted).move_sync(4);
    let (mut game, [a, b]) = Match::with(config, 3, 2, rough(50)).stand([0.0, 5000.0]);
    [a, b].iter().for_each(|&seat| game.fighter(seat).run = 60.0);
    game.wait(500);
    let (mut last, mut delays, mut paces) = (None, Vec::new(), Vec::new());
    for round_trip in [50, 400, 50, 400, 50] {
        game.sim.set_lag(rough(round_trip)).unwrap();
        game.play(5000, |Turn { seat, net, player }| {
            if seat == b {
                let x = net.object(player.fighters[0].id).unwrap().position()[0];
                if let Some((time, was)) = last.replace((net.drawn_time(), x)) {
                    paces.push(net.drawn_time() - time);
                    assert!((0.9..=1.1).contains(&(x - was)), "the own body moved {}", x - was);
                }
            }
        });
        let net = &game.sim[b];
        delays.push(net.current_tick().number() as f64 - net.drawn_time().ticks());
    }
    paces.sort_by(f64::total_cmp);
    let (least, most) = (paces[0], paces[paces.len() - 1]);
    println!("delays {delays:?}; drawn time advanced by {least:.2} to {most:.2} ticks per tick");
    assert_eq!(delays, [0.0, 4.0, 0.0, 4.0, 0.0]);
    assert!(least >= 0.9 && most <= 1.1);
}

#[test]
fn a_rider_is_seen_standing_on_its_moving_platform() {
    for view in [View::Interpolated, View::Predicted] {
        let mut game = Match::with(config().view(view), 4, 3, rough(150));
        let [owner, rider, _] = game.first();
        let scenery = Body::new([0.0, 0.0], [96.0, 12.0]).solid(false);
        let platform = game.sim[owner].spawn(scenery, &vec![]).unwrap();
        let body = game.sim[rider].spawn(Body::new([20.0, -30.0], SIZE), &vec![]).unwrap();
        game.wait(1000);
        let settled = game.sim[owner].current_tick() + 60;
        game.play(10_000, |Turn { seat, net, .. }| {
            if seat == owner {
                let (sin, cos) = (net.current_tick().number() as f32 / 40.0).sin_cos();
                let motion = Motion::new([200.0 * sin, 90.0 * cos], [300.0 * cos, -135.0 * sin]);
                net.update(platform, motion, &vec![]).unwrap();
            }
            let [x, y] = net.object(platform).unwrap().position();
            if seat == rider {
                net.update(body, Motion::at([x + 20.0, y - 30.0]).with_platform(platform), &vec![])
                    .unwrap();
            }
            let off = distance(net.object(body).unwrap().position(), [x + 20.0, y - 30.0]);
            assert!(net.current_tick() < settled || off < 0.1, "{off} px off for {seat:?}");
        });
    }
}

#[test]
fn changing_the_view_is_blended() {
    let (mut game, [a, b]) = Match::standing(5, clean(200), [0.0, -500.0]);
    let id = game.fighter(a).id;
    game.fighter(a).run = 300.0;
    game.wait(1000);
    let mut xs = vec![game.sim[b].object(id).unwrap().position()[0]];
    game.sim[b].set_view(View::Predicted);
    game.play(1000, |turn| {
        xs.extend((turn.seat == b).then(|| turn.net.object(id).unwrap().position()[0]));
    });
    assert!(xs.windows(2).all(|pair| (4.0..22.0).contains(&(pair[1] - pair[0]))), "{xs:?}");
    assert!((game.fighter(a).at[0] - xs[xs.len() - 1]).abs() <= 6.0);
}
