//! Slopes and ledges, and what shots see of them.

use jostle::{Level, Tick};
use jostle_rapier::ball::{self, Ball};
use jostle_rapier::level::{Arena, LEDGE_TOP, SLOPE};
use jostle_rapier::player::Pad;
use rapier2d::prelude::*;

use crate::Match;

/// In metres. The controller keeps a gap, and on the slope a capsule's tip is off the ground.
const GAP: f32 = 0.1;
/// The level never changes.
const ANY_TICK: Tick = Tick::new(0);

#[test]
fn a_player_runs_up_and_down_the_slope_and_stands_on_it_on_both_screens() {
    let mut game = Match::new(0, 200, -2.0);
    for (run, ticks, ends) in [(1.0, 150, 8.0..13.0), (-1.0, 60, 1.0..7.0)] {
        for _ in 0..ticks {
            game.tick(Pad { run, ..Pad::default() });
            for feet in [game.feet(game.host), game.feet(game.guest)] {
                assert!((feet.y - SLOPE * feet.x.max(0.0)).abs() < 2.0 * GAP, "{feet}");
            }
        }
        let stopped = game.feet(game.guest);
        assert!(ends.contains(&stopped.x), "{stopped}");
        game.play(2.0, Pad::default());
        assert!(game.feet(game.host).distance(stopped) < GAP, "{}", game.feet(game.host));
    }
}

#[test]
fn a_player_jumps_up_through_the_ledge_stands_on_it_and_drops_through_it() {
    let mut game = Match::new(0, 200, LEDGE_TOP.x);
    let (jump, down) = (Pad { jump: true, ..Pad::default() }, Pad { down: true, ..Pad::default() });
    for (pad, height) in [(jump, LEDGE_TOP.y), (down, 0.0)] {
        game.play(0.2, pad);
        game.play(2.0, Pad::default());
        for feet in [game.feet(game.host), game.feet(game.guest)] {
            assert!((feet.y - height).abs() < GAP, "{feet}");
        }
    }
}

#[test]
fn a_trace_meets_the_slope_with_its_normal() {
    let surface = Arena::default().trace_at(ANY_TICK, [4.0, 4.0], [4.0, 0.0]).unwrap();
    assert!((surface.fraction() - 0.5).abs() < 1e-5);
    assert!(Vector::from(surface.normal()).distance(Vector::new(-SLOPE, 1.0).normalize()) < 1e-5);
}

#[test]
fn a_trace_from_a_surface_meets_it_only_if_it_leads_in() {
    let arena = Arena::default();
    for x in (-190..190).map(|x| x as f32 / 10.0 + 0.03) {
        let y = SLOPE * x.max(0.0);
        assert_eq!(arena.trace_at(ANY_TICK, [x, y], [x + 0.1, y + 1.0]), None, "{x}");
        let surface = arena.trace_at(ANY_TICK, [x, y], [x + 0.1, y - 1.0]).unwrap();
        assert!(surface.fraction() < 1e-4 && surface.normal()[1] > 0.8, "{surface:?} at {x}");
    }
    assert_eq!(arena.trace_at(ANY_TICK, [-5.0, -0.5], [-5.0, 1.0]).unwrap().fraction(), 0.0);
    assert_eq!(arena.trace_at(ANY_TICK, [-5.0, 1.0], [-5.0, 1.0]), None);
}

#[test]
fn a_trace_passes_through_the_ledge_and_the_ball() {
    let mut game = Match::new(0, 0, -2.0);
    let mut arena = Arena::default();
    Ball::spawn(&mut game.sim[game.host], &mut arena).unwrap();
    arena.physics.step();
    for centre in [ball::HOME, LEDGE_TOP] {
        let (from, to) = (centre + Vector::Y, centre - Vector::Y * 0.25);
        assert!(
            arena
                .physics
                .query_pipeline()
                .cast_ray(&Ray::new(from, to - from), 1.0, true)
                .is_some()
        );
        assert_eq!(arena.trace_at(ANY_TICK, from.into(), to.into()), None);
    }
}
