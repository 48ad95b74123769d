//! How a body is drawn through a gap in its states, and after it.

use jostle::sim::Seat;
use jostle::{Body, Motion, ObjectId, Rect, View};

use crate::support::*;

const VIEWS: [View; 2] = [View::Interpolated, View::Predicted];
/// How far a fighter runs in a frame.
const STRIDE: f32 = 5.0;

#[track_caller]
fn assert_smooth(xs: &[f32], context: &str) {
    for (frame, pair) in xs.windows(2).enumerate() {
        let step = pair[1] - pair[0];
        assert!((-0.5..=4.0 * STRIDE).contains(&step), "{step} px in frame {frame}, {context}");
    }
}

/// Plays, and gives where `watcher` draws a body in each frame that has it.
fn watch(game: &mut Match, watcher: Seat, id: ObjectId, millis: u64) -> Vec<f32> {
    let mut xs = Vec::new();
    let draw = |Turn { seat, net, .. }: Turn<'_>| {
        xs.extend(net.object(id).filter(|_| seat == watcher).map(|it| it.smooth_position()[0]));
    };
    game.play_and_draw(millis, |_| {}, draw);
    xs
}

/// Where a runner really is in each frame, and where it is drawn, around a burst of loss.
pub fn run_through_burst(seed: u64, view: View, burst: u64) -> Vec<[f32; 2]> {
    let game = Match::with(config().view(view), seed, 2, clean(50));
    let (mut game, [host, guest]) = game.stand([-900.0, 0.0]);
    let id = game.fighter(guest).id;
    game.fighter(guest).run = 60.0 * STRIDE;
    game.wait(500);
    let mut real = game.fighter(guest).at[0];
    let mut frames = Vec::new();
    for (millis, lag) in [(300, None), (burst, Some(cut())), (600 + burst, None)] {
        game.sim.set_path(guest, host, lag).unwrap();
        let draw = |Turn { seat, net, .. }: Turn<'_>| {
            let x = net.object(id).unwrap().smooth_position()[0];
            if seat == host { frames.push([real, x]) } else { real = x }
        };
        game.play_and_draw(millis, |_| {}, draw);
    }
    frames
}

#[test]
fn a_runner_catches_up_after_a_burst_and_never_goes_back() {
    for view in VIEWS {
        for (seed, burst) in (0..).zip([80, 150, 400, 400, 700, 3000]) {
            let frames = run_through_burst(seed, view, burst);
            let context = format!("{view:?}, {burst} ms");
            assert_smooth(&Vec::from_iter(frames.iter().map(|frame| frame[1])), &context);
            let [real, drawn] = frames[frames.len() - 1];
            assert!(real - drawn < 30.0, "{} px behind, {context}", real - drawn);
        }
    }
}

#[test]
fn a_whole_move_that_a_burst_has_swallowed_is_drawn_as_a_move() {
    let (mut game, [host, guest]) = Match::standing(1, clean(50), [-900.0, 0.0]);
    let id = game.fighter(guest).id;
    let mut xs = Vec::new();
    let steps = [(200, 300.0, false), (500, 0.0, false), (350, 300.0, true), (80, 0.0, true)];
    for (millis, run, is_cut) in steps.into_iter().chain([(1000, 0.0, false)]) {
        game.fighter(guest).run = run;
        game.sim.set_path(guest, host, is_cut.then(cut)).unwrap();
        xs.extend(watch(&mut game, host, id, millis));
    }
    assert_smooth(&xs, "from rest to rest");
    assert!((xs[xs.len() - 1] - game.fighter(guest).at[0]).abs() < 0.1);
}

#[test]
fn a_joiner_sees_a_runner_set_off_as_its_link_opens() {
    for (seed, view) in (0..6).zip(VIEWS.into_iter().cycle()) {
        let game = Match::with(config().view(view), seed, 2, rough(200));
        let (mut game, [_, guest]) = game.stand([-900.0, 0.0]);
        let id = game.fighter(guest).id;
        game.fighter(guest).run = 60.0 * STRIDE;
        let joiner = game.dial();
        let xs = watch(&mut game, joiner, id, 4000);
        assert_smooth(&xs, &format!("{view:?}, seed {seed}"));
        assert!(game.fighter(guest).at[0] - xs[xs.len() - 1] < 60.0);
    }
}

#[test]
fn a_jumper_whose_game_hitches_is_not_drawn_in_the_floor_or_in_a_wall() {
    for view in VIEWS {
        let game = Match::with(config().view(view), 1, 2, clean(50));
        let (mut game, [host, guest]) = game.stand([-900.0, 0.0]);
        game.walls = [-150.0, 150.0].map(|x| Rect::new([x, -500.0], [100.0, 1000.0])).into();
        let id = game.fighter(guest).id;
        let mut deepest = 0.0_f32;
        for round in 0..60 {
            game.fighter(guest).run = if round % 2 == 0 { 300.0 } else { -300.0 };
            for (is_frozen, millis) in [(false, 437 + 7 * round), (true, 100), (false, 200)] {
                game.sim.set_paused(guest, is_frozen).unwrap();
                let hop = |turn: Turn<'_>| turn.player.fighters.iter_mut().for_each(Fighter::jump);
                game.play_and_draw(millis, hop, |turn| {
                    let [x, y] = turn.net.object(id).unwrap().position();
                    if turn.seat == host {
                        deepest = deepest.max(y - STANDING).max(x.abs() - 84.0);
                    }
                });
            }
        }
        assert!(deepest < 1.0, "{deepest} px deep, {view:?}");
    }
}

#[test]
fn a_body_that_got_past_a_wall_unheard_is_not_left_behind_it() {
    let (mut game, [host, guest]) = Match::standing(1, clean(50), [-900.0, 0.0]);
    game.walls.push(Rect::from_corners([100.0, -40.0], [120.0, 0.0]));
    let id = game.fighter(guest).id;
    game.fighter(guest).run = 300.0;
    game.wait(50);
    game.sim.set_path(guest, host, cut()).unwrap();
    game.fighter(guest).jump();
    game.wait(900);
    game.fighter(guest).run = 0.0;
    game.sim.set_path(guest, host, None).unwrap();
    game.wait(1000);
    let at = game.fighter(guest).at;
    assert!(at[0] > 150.0 && distance(game.sim[host].object(id).unwrap().position(), at) < 0.1);
}

#[test]
fn a_player_on_a_lift_is_not_yanked_when_the_lift_is_heard_again() {
    let mut game = Match::new(1, 3, clean(50));
    let [owner, rider, _] = game.first();
    let ghost = |at| Body::new(at, SIZE).solid(false);
    let lift = game.sim[owner].spawn(ghost([0.0, -200.0]), &vec![]).unwrap();
    let player = game.sim[rider].spawn(ghost([0.0, -250.0]), &vec![]).unwrap();
    game.wait(500);
    let mut x = 0.0;
    let mut screens = [const { Vec::new() }; 3];
    for (millis, is_cut) in [(1000, false), (500, true), (1000, false)] {
        game.set_link(owner, rider, is_cut.then(cut));
        let ride = |Turn { seat, net, .. }: Turn<'_>| {
            if seat == owner {
                x += STRIDE;
                net.update(lift, Motion::moved_to([x, -200.0]), &vec![]).unwrap();
            } else if seat == rider {
                let at = [net.object(lift).unwrap().position()[0], -250.0];
                net.update(player, Motion::at(at).with_platform(lift), &vec![]).unwrap();
            }
        };
        game.play_and_draw(millis, ride, |Turn { seat, net, .. }| {
            let [on, under] = [player, lift].map(|id| net.object(id).unwrap().smooth_position()[0]);
            screens[seat.index()].push([on, under]);
        });
    }
    for (seat, frames) in screens.iter().enumerate() {
        let frames = &frames[40..];
        assert_smooth(&Vec::from_iter(frames.iter().map(|it| it[0])), &format!("screen {seat}"));
        assert!(frames.iter().all(|[on, under]| (on - under).abs() < 1.0), "screen {seat}");
    }
}

#[test]
fn what_changes_in_one_tick_shows_in_one_frame() {
    for peers in [2, 8] {
        let mut game = Match::new(1, peers, clean(100).jitter(ms(20)).loss(0.1));
        let owner = game.seats[0];
        let lamp = Body::new([0.0, -200.0], SIZE).solid(false);
        let [resting, moving] = [(); 2].map(|()| game.sim[owner].spawn(lamp, &vec![0]).unwrap());
        game.wait(1500);
        let mut ticks = 0;
        let mut last = 0;
        let switch = |Turn { seat, net, .. }: Turn<'_>| {
            if seat == owner {
                ticks += 1;
                let state = vec![(ticks / 20) as u8];
                net.update(resting, Motion::at([0.0, -200.0]), &state).unwrap();
                net.update(moving, Motion::moved_to([ticks as f32, -200.0]), &state).unwrap();
            }
        };
        game.play_and_draw(34_000, switch, |Turn { net, .. }| {
            let [one, other] = [resting, moving].map(|id| net.object(id).unwrap().state()[0]);
            assert_eq!(one, other, "with {peers} peers");
            last = one;
        });
        assert!(last >= 100);
    }
}

#[test]
fn a_hit_counts_on_a_body_that_is_drawn_at_rest_because_its_first_steps_were_lost() {
    let (mut game, [host, guest]) = Match::standing(1, clean(50), [0.0, 200.0]);
    game.sim.set_path(guest, host, cut()).unwrap();
    game.fighter(guest).jump();
    game.wait(300);
    game.fire(host, LASER, [1.0, 0.0]);
    game.wait(100);
    game.sim.set_path(guest, host, None).unwrap();
    game.wait(500);
    assert_eq!(game[host].hits().len(), 1);
}
