//! Bodies in a world whose edges are joined.

use std::cell::Cell;

use jostle::sim::Sim;
use jostle::{Body, Config, Event, Level, Reaction, Rect, Refusal, Rule, Surface, Tick, Up, View};

use crate::support::*;

const WIDTH: f32 = 1000.0;

fn round() -> Config {
    config().wrap_x(0.0..WIDTH).rule(Rule::Aligned)
}

/// The way from one x to another, the short way round.
fn way(from: f32, to: f32) -> f32 {
    (to - from + WIDTH / 2.0).rem_euclid(WIDTH) - WIDTH / 2.0
}

#[test]
fn a_runner_is_drawn_crossing_the_edge_evenly_and_always_inside_the_world() {
    for view in [View::Interpolated, View::Predicted] {
        let mut game = Match::with(round().view(view), 1, 2, rough(150));
        let id = game.spawn(game.seats[0], 900.0);
        game.fighter(game.seats[0]).run = 300.0;
        game.wait(1000);
        let mut last = [None; 2];
        game.play(8000, |Turn { seat, net, .. }| {
            let object = net.object(id).unwrap();
            let [x, smooth] = [object.position()[0], object.smooth_position()[0]];
            assert!((0.0..WIDTH).contains(&x) && (0.0..WIDTH).contains(&smooth));
            assert!(way(x, smooth).abs() < 7.5, "{x} {smooth}");
            let step = last[seat.index()].replace(x).map_or(5.0, |last| way(last, x));
            assert!((4.0..6.0).contains(&step), "{step} at {x}");
        });
    }
}

#[test]
fn bodies_meet_across_the_edge_as_anywhere_else() {
    for (anticipation, crowd) in [(false, 0), (true, 0), (true, 20)] {
        let rest = |middle: f32| {
            let game = Match::with(round().anticipation(anticipation), 2, 2, rough(200));
            let (mut game, [a, b]) = game.stand([middle - 200.0, middle + 200.0]);
            // Enough objects for the broad phase to use its grid.
            (0..crowd)
                .for_each(|_| _ = game.spawn_as(a, [0.0, -900.0], SIZE, |it| it.solid(false)));
            (game.fighter(a).run, game.fighter(b).run) = (300.0, -300.0);
            game.wait(3000);
            [a, b].map(|seat| [game.fighter(seat).at[0] - middle, game.fighter(seat).pushed])
        };
        let (inside, across) = (rest(500.0), rest(WIDTH));
        assert!(
            inside.iter().zip(across).all(|(&a, b)| distance(a, b) < 1.0),
            "{inside:?} {across:?}"
        );
    }
}

#[test]
fn a_body_stands_on_another_that_carries_it_across_the_edge() {
    let mut game = Match::with(round(), 3, 3, rough(150));
    let [a, b, _] = game.first();
    let lower = game.spawn_as(a, [995.0, STANDING], SIZE, |it| it.standable(Up::NegativeY));
    let upper = game.spawn_as(b, [5.0, -400.0], SIZE, |it| it.standable(Up::NegativeY));
    game.wait(2000);
    game.fighter(a).run = -300.0;
    game.play(8000, |Turn { net, .. }| {
        let [low, high] = [lower, upper].map(|id| net.object(id).unwrap().position());
        assert!(
            distance([way(low[0], high[0]), high[1] - low[1]], [10.0, -48.0]) < 0.5,
            "{low:?} {high:?}"
        );
    });
}

#[test]
fn a_body_just_across_the_edge_is_not_culled() {
    let game = Match::with(round().cull_distance(300.0), 4, 2, clean(60));
    let (mut game, [a, b]) = game.stand([20.0, 950.0]);
    let id = game.fighter(b).id;
    game.fighter(b).run = -30.0;
    game.wait(500);
    game.play(2000, |Turn { seat, net, .. }| {
        assert!(seat != a || net.current_tick() - net.object(id).unwrap().latest_tick() < 6);
    });
}

/// A wall that counts the traces which reach outside the world.
struct WatchedWall {
    wall: Rect,
    traces_outside: Cell<u32>,
}

impl Level for WatchedWall {
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let world = -0.01..=WIDTH + 0.01;
        if !world.contains(&from[0]) || !world.contains(&to[0]) {
            self.traces_outside.set(self.traces_outside.get() + 1);
        }
        [self.wall].trace_at(tick, from, to)
    }
}

#[test]
fn a_predicted_knockback_stops_at_a_wall_just_across_the_edge() {
    const ROOM: f32 = 24.0;
    for face in [WIDTH / 2.0, 0.0] {
        let wall = Rect::from_corners([face, -200.0], [face + 32.0, 200.0]);
        let level = WatchedWall { wall, traces_outside: Cell::new(0) };
        let start = (face - ROOM - SIZE[0] / 2.0).rem_euclid(WIDTH);
        let mut game = Match::with(round(), 6, 2, clean(200));
        let [attacker, owner] = game.first();
        let victim = game.sim[owner].spawn(Body::new([start, 0.0], SIZE), &Vec::new()).unwrap();
        game.wait(1000);

        let knockback = Reaction::new().launch([600.0, 0.0]);
        game.sim[attacker].predict_reaction(victim, None, knockback).unwrap();
        let mut furthest = 0.0_f32;
        let frame = |_, net: &mut Net| {
            for _ in 0..net.ticks_due() {
                net.tick();
                net.step_projectiles(&level);
                furthest = furthest.max(way(start, net.object(victim).unwrap().position()[0]));
            }
            while net.next_event().is_some() {}
            Ok(())
        };
        game.sim.run(ms(2000), frame).unwrap();
        assert!((ROOM - 1.0..=ROOM + 1.0).contains(&furthest), "{furthest} px towards {face}");
        assert_eq!(level.traces_outside.get(), 0);
    }
}

#[test]
fn a_bad_or_differing_range_is_refused_by_name() {
    for range in [5.0..5.0, WIDTH..0.0, 0.0..f32::NAN, 0.0..f32::INFINITY, -1e30..0.0] {
        let error = Sim::<Brawl>::new(0).host(config().wrap_y(range)).unwrap_err();
        assert!(error.to_string().contains("wrap_y"), "{error}");
    }
    let mut game = Match::with(round(), 5, 1, clean(50));
    let seat = game.dial_with(game.seats[0], round().wrap_x(0.0..999.0));
    game.wait(1000);
    assert_eq!(seen!(game[seat], Event::JoinFailed { reason, .. } => *reason), [Refusal::Units]);
}
