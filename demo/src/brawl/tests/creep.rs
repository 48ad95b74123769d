//! The host's creep bites a guest that stands still, and misses one that dodges what it sees.

use super::*;
use crate::brawl::creep::WIND_UP;

fn creep(game: &Match) -> Object<'_, Brawl> {
    game.net(1).objects().find(|it| matches!(it.state(), State::Creep { .. })).unwrap()
}

/// The guest stands in front of the creep, and presses `button` just before it sees the bite.
fn is_bitten(round_trip: u64, button: Option<Button>) -> bool {
    let mut game = Match::of_two();
    game.sim.set_lag(Lag::round_trip(Duration::from_millis(round_trip)).loss(0.05)).unwrap();
    game.play(4.0);
    let ahead = Vec2::new(creep(&game).facing().sign() * 30.0, -20.0);
    let place = Vec2::from(creep(&game).position()) + ahead;
    game.players[1].peer.fighters_mut().for_each(|fighter| fighter.put(place));
    game.play_until(|game| matches!(creep(game).state(), State::Creep { winds_up: true, .. }));
    game.play((WIND_UP - 6) as f32 * DT);
    game.hold(1, button.as_slice());
    game.play(1.0);
    game.health(1) < Health::FULL
}

#[test]
fn a_guest_dodges_the_creep_by_what_it_sees() {
    for round_trip in [0, 150, 300] {
        assert!(is_bitten(round_trip, None), "{round_trip} ms");
        assert!(!is_bitten(round_trip, Some(Button::Dash)), "{round_trip} ms");
        assert!(!is_bitten(round_trip, Some(Button::Jump)), "{round_trip} ms");
    }
}

#[test]
fn a_dash_cannot_be_hit() {
    let mut game = Match::of_two();
    game.hold(1, &[Button::Dash]);
    game.play_until(|game| game.fighter(1, 0).hitboxes().count() == 0);
    game.play_until(|game| game.fighter(1, 0).hitboxes().count() > 0);
}
