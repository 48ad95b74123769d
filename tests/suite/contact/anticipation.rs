//! With anticipation, bodies meet as if there were no lag. All figures come from drawn positions.

use jostle::{Config, Event, Lag, Reaction, Rule, Shot, View};

use crate::support::*;

/// The worst of two screens, in px.
#[derive(Debug, Default, PartialEq)]
struct Meeting {
    overlap: f32,
    push: f32,
    /// The widest gap at which a runner was stopped.
    stopped_at: f32,
    /// The other body's longest step. A runner's real one is 5 px.
    step: f32,
}

/// One body runs at another, which runs at `other` px/s.
fn meet(config: Config, seed: u64, lag: Lag, gap: f32, other: f32) -> Meeting {
    let (mut game, seats) = Match::with(config, seed, 2, lag).stand([0.0, gap]);
    (game.fighter(seats[0]).run, game.fighter(seats[1]).run) = (300.0, other);
    let ids = seats.map(|seat| game.fighter(seat).id);
    let (mut worst, mut last) = (Meeting::default(), [[0.0, gap]; 2]);
    game.play(3000, |Turn { seat, net, player }| {
        let (own, xs) = (seat.index(), ids.map(|id| net.object(id).unwrap().position()[0]));
        let was = std::mem::replace(&mut last[own], xs);
        let (gap, fighter) = (xs[1] - xs[0] - SIZE[0], &player.fighters[0]);
        let is_stopped = fighter.run != 0.0 && (xs[own] - was[own]) / fighter.run < 0.5 / 60.0;
        worst.overlap = worst.overlap.max(-gap);
        worst.push = worst.push.max(fighter.pushed.abs());
        worst.stopped_at = worst.stopped_at.max(if is_stopped { gap } else { 0.0 });
        worst.step = worst.step.max((xs[1 - own] - was[1 - own]).abs());
    });
    let [left, right] = seats.map(|seat| game.fighter(seat).at[0]);
    assert!((27.9..32.1).contains(&(right - left)), "they rest at {left} and {right}");
    worst
}

fn worst_of(meetings: impl Iterator<Item = Meeting>) -> Meeting {
    meetings.fold(Meeting::default(), |a, b| Meeting {
        overlap: a.overlap.max(b.overlap),
        push: a.push.max(b.push),
        stopped_at: a.stopped_at.max(b.stopped_at),
        step: a.step.max(b.step),
    })
}

#[test]
fn runners_stop_as_they_touch_each_other_or_a_blocker() {
    for (rule, other) in
        [Rule::Suspend, Rule::Aligned].into_iter().flat_map(|r| [(r, -300.0), (r, 0.0)])
    {
        for round_trip in [0, 100, 200, 300, 400] {
            let config = config().rule(rule);
            let gap = |seed| 400.0 + 13.0 * seed as f32;
            let worst = worst_of(
                (0..6).map(|seed| meet(config.clone(), seed, rough(round_trip), gap(seed), other)),
            );
            println!("{rule}, {other} px/s, {round_trip} ms: {worst:?}");
            let Meeting { overlap, push, stopped_at, step } = worst;
            assert!(overlap <= 8.0 && push <= 8.0 && stopped_at <= 8.0 && step <= 1.6 * 5.0);
        }
    }
}

#[test]
fn runners_that_meet_before_either_has_heard_of_the_other_moving_still_look_right() {
    for round_trip in [100, 200, 300] {
        let run = |on| {
            let config = config().anticipation(on);
            worst_of(
                (0..6).map(|seed| meet(config.clone(), seed, rough(round_trip), 110.0, -300.0)),
            )
        };
        let (with, without) = (run(true), run(false));
        println!("{round_trip} ms: {with:?}, and without anticipation {without:?}");
        assert!(with.overlap <= 8.0 && with.stopped_at <= 8.0 && with.step <= 1.6 * 5.0);
        assert!(with.push <= without.push / 2.0);
    }
}

#[test]
fn it_works_with_the_predicted_view() {
    let config = config().view(View::Predicted);
    let worst = worst_of((0..6).map(|seed| meet(config.clone(), seed, rough(300), 400.0, -300.0)));
    assert!(worst.overlap <= 8.0 && worst.push <= 8.0 && worst.stopped_at <= 8.0, "{worst:?}");
}

#[test]
fn it_changes_nothing_under_the_rules_that_show_the_bug() {
    for rule in [Rule::Naive, Rule::OneSided] {
        let run = |on| meet(config().rule(rule).anticipation(on), 1, rough(200), 400.0, -300.0);
        assert!(run(true) == run(false) && run(true).overlap > 16.0);
    }
}

#[test]
fn a_shot_at_an_anticipated_body_counts_and_the_picture_eases_back_when_it_is_switched_off() {
    let (mut game, [a, b]) = Match::standing(2, clean(300), [0.0, 700.0]);
    let target = game.fighter(b).id;
    game.fighter(b).run = -300.0;
    game.wait(1800);
    let drawn = game.sim[a].object(target).unwrap().position()[0];
    assert!((drawn - game.fighter(b).at[0]).abs() <= 6.0, "{drawn}");
    // Straight down, at where it is drawn in the next tick. Its past is 50 px from there.
    let (id, from) = (game.spawn(a, drawn - 5.0), [drawn - 5.0, -100.0]);
    game[a].fighters.pop();
    game.sim[a].set_solid(id, false).unwrap();
    game.sim[a].fire(id, Shot::new(LASER, from, [0.0, 1.0])).unwrap();
    game.wait(17);
    game.sim[a].set_anticipation(false);
    let mut last = game.sim[a].object(target).unwrap().position()[0];
    game.play(400, |Turn { seat, net, .. }| {
        let x = net.object(target).unwrap().position()[0];
        assert!(seat != a || (2.0..5.5).contains(&(std::mem::replace(&mut last, x) - x)));
    });
    assert_eq!(seen!(game[a], Event::Hit(hit) => hit.target), [target]);
}

#[test]
fn a_predictor_that_gives_nonsense_is_ignored() {
    for (view, wild) in [View::Interpolated, View::Predicted]
        .into_iter()
        .flat_map(|view| [(view, f32::NAN), (view, f32::MAX)])
    {
        let game = Match::with(config().view(view), 3, 2, rough(200));
        let (mut game, [a, b]) = game.stand([0.0, 300.0]);
        game.sim[a].set_predictor(move |motion, _| {
            motion.with_position([wild; 2]).with_velocity([-wild; 2])
        });
        let id = game.fighter(b).id;
        game.fighter(b).run = -300.0;
        game.wait(300);
        game.sim[a].predict_reaction(id, None, Reaction::new().launch([100.0, 0.0])).unwrap();
        game.play(2000, |turn| assert!(turn.net.object(id).unwrap().position()[0].abs() < 400.0));
    }
}

#[test]
fn a_body_that_has_got_past_and_stopped_is_not_held_on_the_wrong_side_for_ever() {
    for predicts in [false, true] {
        let (mut game, [a, b]) = Match::standing(1, clean(200), [0.0, 40.0]);
        let id = game.fighter(b).id;
        if predicts {
            game.sim[a]
                .predict_reaction(id, None, jostle::Reaction::new().freeze(ms(300)))
                .unwrap();
        }
        // It slips through in a way that the other screen cannot foresee.
        game[b].fighters.clear();
        let mut x = 40.0_f32;
        game.play(4000, |Turn { seat, net, .. }| {
            if seat == b {
                x = (x - 10.0).max(-60.0);
                net.update(id, jostle::Motion::moved_to([x, STANDING]), &vec![]).unwrap();
            }
        });
        let drawn = game.sim[a].object(id).unwrap().position();
        assert!(distance(drawn, [-60.0, STANDING]) < 0.1, "it is drawn at {drawn:?}");
    }
}
