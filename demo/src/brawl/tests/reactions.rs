//! How soon the guest sees its hits take effect, at 300 ms with jitter and loss.

use super::*;
use crate::brawl::controls::Switch;
use crate::brawl::weapons::WeaponKind;

const PUNCH: [Button; 2] = [Button::Switch(Switch::To(WeaponKind::Punch)), Button::Attack];

/// Plays until the guest sees a hit, and returns the ticks from then until `target` has moved on
/// its screen.
fn ticks_to_react(
    game: &mut Match,
    predict: bool,
    buttons: &[Button],
    target: fn(&Match) -> Vec2,
) -> usize {
    let lag = Lag::round_trip(Duration::from_millis(300)).jitter(Duration::from_millis(10));
    game.sim.set_lag(lag.loss(0.05)).unwrap();
    game.play(4.0);
    game.players[1].input.predict_reactions = predict;
    let seen = game.players[1].hits_seen;
    game.hold(1, buttons);
    game.play_until(|game| game.players[1].hits_seen > seen);
    game.hold(1, &[]);
    let struck_at = target(game);
    game.play_until(|game| target(game).distance(struck_at) >= 1.0)
}

#[test]
fn a_predicted_punch_or_grab_shows_within_two_ticks_and_ends_where_the_owner_has_it() {
    for buttons in [&PUNCH[..], &[Button::Grab]] {
        let [predicted, confirmed] = [true, false].map(|predict| {
            let mut game = Match::of_two();
            game.bring_together();
            let ticks = ticks_to_react(&mut game, predict, buttons, |game| game.at(0, 1));
            game.play(2.5);
            assert!(game.at(0, 1).distance(game.at(0, 0)) < 0.5, "{buttons:?}");
            ticks
        });
        println!("{buttons:?}: {predicted} ticks predicted, {confirmed} confirmed");
        assert!(predicted <= 2 && confirmed >= 18);
    }
}

#[test]
fn a_predicted_kick_shows_within_two_ticks() {
    let [predicted, confirmed] = [true, false].map(|predict| {
        ticks_to_react(&mut Match::of_two(), predict, &[LEFT], |game| game.ball(1).unwrap())
    });
    println!("kick: {predicted} ticks predicted, {confirmed} confirmed");
    assert!(predicted <= 2 && confirmed >= 18);
}

#[test]
fn a_predicted_throw_leaves_on_time_and_never_jumps() {
    let mut game = Match::of_two();
    game.bring_together();
    ticks_to_react(&mut game, true, &[Button::Grab], |game| game.at(0, 1));
    let mut path = Vec::new();
    for _ in 0..120 {
        game.play(DT);
        path.push(game.at(0, 1));
    }
    let thrown = path.iter().position(|at| at.x < path[10].x - 5.0).unwrap();
    assert!((27..=32).contains(&thrown), "thrown after {thrown} ticks");
    let fastest = path.windows(2).map(|two| two[0].distance(two[1]) / DT).fold(0.0, f32::max);
    assert!(fastest <= 1.5 * WeaponKind::Grab.knockback(Vec2::X).length(), "{fastest} px/s");
}
