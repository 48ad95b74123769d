//! How a moving body is drawn as it changes hands.

use jostle::{Body, Event, Motion, View};

use crate::support::*;

/// The steps of a ball of 5 px a tick on each screen, as one of three peers gives it to another.
fn pass_ball(seed: u64, view: View, [giver, taker]: [usize; 2]) -> [Vec<f32>; 3] {
    let mut game = Match::with(config().view(view), seed, 3, clean(150).jitter(ms(5)));
    let to = game.peer(game.seats[taker]);
    let body = Body::new([0.0, -200.0], [16.0; 2]).solid(false);
    let ball = game.sim[game.seats[giver]].spawn(body, &vec![]).unwrap();
    let mut own = [0.0; 3];
    let mut drawn = [const { Vec::new() }; 3];
    game.play(4000, |Turn { seat, net, player }| {
        let x = &mut own[seat.index()];
        let handed = seen!(player, Event::OwnerChanged { handover, .. } => handover.motion());
        if seat.index() == taker && *x == 0.0 {
            *x = handed.first().map_or(0.0, |motion| motion.position()[0]);
        }
        if net.object(ball).is_some_and(|it| it.is_own()) && (seat.index() == giver || *x > 0.0) {
            *x += 5.0;
            net.update(ball, Motion::new([*x, -200.0], [300.0, 0.0]), &vec![]).unwrap();
            if seat.index() == giver && *x >= 500.0 {
                net.give(ball, to).unwrap();
            }
        }
        drawn[seat.index()]
            .extend(net.object(ball).map(|it| it.position()[0]).filter(|&x| x > 300.0));
    });
    assert!(drawn.iter().all(|xs| xs[xs.len() - 1] > 900.0));
    drawn.map(|xs| xs.windows(2).map(|pair| pair[1] - pair[0]).collect())
}

#[test]
fn a_ball_that_is_given_away_never_goes_back_leaps_or_stands_for_long() {
    for (seed, pair) in (0..).zip([[1, 2], [1, 2], [2, 1], [0, 1], [1, 0]]) {
        for (screen, steps) in pass_ball(seed, View::Interpolated, pair).iter().enumerate() {
            let context = format!("{pair:?}, screen {screen}: {steps:.1?}");
            assert!(steps.iter().all(|step| (-0.5..=10.0).contains(step)), "{context}");
            assert!(!steps.windows(7).any(|run| run.iter().all(|&step| step < 1.0)), "{context}");
        }
    }
}

#[test]
fn the_predicted_view_blends_a_change_of_owner_too() {
    for steps in pass_ball(0, View::Predicted, [1, 2]) {
        assert!(steps.iter().all(|step| step.abs() <= 10.0), "{steps:.1?}");
    }
}
