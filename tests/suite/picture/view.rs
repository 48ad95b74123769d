//! How other peers' objects are drawn: interpolated, predicted, and with Move Sync.

use std::collections::BTreeMap;

use jostle::sim::Seat;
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

#[test]
fn after_a_lag_spike_or_a_freeze_nobody_is_drawn_going_back_and_the_delay_is_soon_normal() {
    for (peers, spike) in [(2, 0), (2, 600), (2, 1200), (2, 1600), (2, 3000), (8, 1200)] {
        let (mut game, [a, b]) = Match::new(1, peers, clean(60)).stand([0.0, -500.0]);
        let (id, mut furthest, mut back) = (game.fighter(a).id, 0.0_f32, 0.0_f32);
        game.fighter(a).run = 300.0;
        let mut watch = |Turn { seat, net, .. }: Turn<'_>| {
            let x = net.object(id).unwrap().position()[0];
            if seat == b {
                (furthest, back) = (furthest.max(x), back.max(furthest - x));
            }
        };
        game.play(2000, &mut watch);
        let delay = |game: &Match| game.sim[b].peer_stats(game.peer(a)).unwrap().view_delay;
        let normal = delay(&game) + ms(34);
        game.sim.set_paused(a, spike == 0).unwrap();
        game.sim.set_lag(clean(spike.max(60))).unwrap();
        game.play(if spike == 0 { 3000 } else { 2000 }, &mut watch);
        game.sim.set_paused(a, false).unwrap();
        game.sim.set_lag(clean(60)).unwrap();
        let mut late_until = 0;
        for tenth in 1..=100 {
            game.play(100, &mut watch);
            late_until = if delay(&game) > normal { tenth * 100 } else { late_until };
        }
        println!("{peers} peers, {spike} ms: normal after {late_until} ms, back {back} px");
        assert!(late_until <= 3000 && back < 1.0, "{spike} ms: {late_until} ms, {back} px");
    }
}

#[test]
fn a_blended_state_moves_in_every_frame_at_any_frame_rate() {
    for view in [View::Interpolated, View::Predicted] {
        let mut game = Match::with(config().view(view), 6, 2, rough(100));
        let [a, b] = game.first();
        let id = game.sim[a].spawn(Body::new([0.0, 0.0], SIZE), &vec![0]).unwrap();
        [a, b].into_iter().for_each(|seat| game.sim.set_frame_rate(seat, 144.0).unwrap());
        game.wait(1000);
        let (start, mut angles) = (game.sim[a].current_tick(), [Vec::new(), Vec::new()]);
        let frame = |seat: Seat, net: &mut Net| {
            for _ in 0..net.ticks_due() {
                let angle = (net.tick() - start) as u8;
                if seat == a {
                    net.update(id, Motion::at([0.0, 0.0]), &vec![angle])?;
                }
            }
            let blend = |from: &Vec<u8>, to: &Vec<u8>, share| {
                f32::from(from[0]) + f32::from(to[0] - from[0]) * share
            };
            angles[seat.index()].push(net.object(id).unwrap().smooth_state(blend));
            Ok(())
        };
        game.sim.run(ms(4000), frame).unwrap();
        for angles in angles.map(|angles| angles[72..].to_vec()) {
            let still = angles.windows(2).filter(|two| two[1] <= two[0]).count();
            println!("{view:?}: the angle stands still in {still} of {} frames", angles.len());
            assert!(still * 20 < angles.len(), "{still} of {}", angles.len());
        }
    }
}
