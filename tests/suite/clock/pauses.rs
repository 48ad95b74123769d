//! Pausing the whole match.

use jostle::sim::Seat;
use jostle::{Event, Shot, Status, Tick, Weapon};

use crate::support::*;

fn ticks(game: &Match) -> Vec<Tick> {
    game.sim.seats().map(|seat| game.sim[seat].current_tick()).collect()
}

fn pause(game: &mut Match, by: Seat, paused: bool) {
    set_match_paused(&mut game.sim[by], paused);
    game.wait(1000);
}

#[test]
fn every_peer_stops_after_the_same_tick_and_none_is_skipped() {
    for seed in 0..10 {
        let mut game = Match::new(seed, 4, rough(150));
        let seats = game.seats.clone();
        for round in 0..3 {
            pause(&mut game, seats[round], true);
            let stop = seen!(game[seats[3]], Event::Paused { tick, .. } => *tick)[round];
            game.wait(2000);
            assert_eq!(ticks(&game), [stop; 4], "seed {seed}");
            assert!(seats.iter().all(|&seat| game.sim[seat].is_paused()));
            pause(&mut game, seats[3], false);
            assert!(
                ticks(&game).iter().all(|&tick| (30..60).contains(&(tick - stop))),
                "seed {seed}"
            );
        }
        assert!(
            seats
                .iter()
                .all(|&seat| game.sim[seat].stats().ticks_skipped == 0
                    && !game.sim[seat].is_paused())
        );
        assert_eq!(seen!(game[seats[1]], Event::Unpaused { by, .. } => by.number()), [3; 3]);
    }
}

#[test]
fn a_rocket_paused_for_three_seconds_hits_on_the_same_tick_of_play() {
    let hit_tick = |paused: bool| {
        let (mut game, [a, b]) = Match::standing(0, clean(100), [0.0, 700.0]);
        game.fire(a, ROCKET, [1.0, 0.0]);
        game.wait(300);
        if paused {
            pause(&mut game, b, true);
            game.wait(2000);
            assert!(game[b].hits().is_empty() && game.sim[b].projectiles().count() == 1);
            pause(&mut game, b, false);
        }
        game.until("the hit", |game| !game[b].hits().is_empty());
        game[b].hits()[0].tick
    };
    assert_eq!(hit_tick(true), hit_tick(false));
}

#[test]
fn cooldowns_and_countdowns_stand_still_while_messages_and_joins_go_on() {
    let config = config().weapon(LASER, Weapon::trace(100.0).cooldown(ms(3000)));
    let (mut game, [a, b]) = Match::with(config, 0, 2, clean(100)).stand([0.0, 500.0]);
    let Fighter { id, at, .. } = *game.fighter(a);
    game.sim[a].fire(id, Shot::new(LASER, at, [1.0, 0.0])).unwrap();
    [a, b].into_iter().for_each(|seat| game.sim[seat].set_ready(true).unwrap());
    pause(&mut game, a, true);
    let (left, stop) = (game.sim[a].cooldown_left(id, LASER).unwrap(), game.sim[a].current_tick());
    game.wait(15_000);
    game.sim[a].broadcast(&Note::Number(1)).unwrap();
    assert!(game.until("the message", |game| !game[b].notes().is_empty()) < 100);
    let joiner = game.dial();
    game.until("the join", |game| game.sim[joiner].status() == Status::Joined);
    assert_eq!(seen!(game[joiner], Event::Paused { tick, .. } => *tick), [stop]);
    assert_eq!(
        (ticks(&game), game.sim[a].tick(), game.sim[joiner].objects().count()),
        (vec![stop; 3], stop, 2)
    );
    assert!(left > ms(2500) && game.sim[a].cooldown_left(id, LASER).unwrap() == left);
    assert_eq!(seen!(game[b], Event::Started(_) | Event::Stalled { .. } => ()), []);
    pause(&mut game, joiner, false);
    game.wait(3000);
    assert_eq!(seen!(game[b], Event::Started(_) => ()).len(), 1);
}

#[test]
fn hits_count_and_the_picture_is_as_late_as_before_straight_after_a_pause() {
    let mut fight = Skirmish::new(0, 4, rough(100));
    let [host, guest] = fight.game.first();
    let delay = |game: &Match| game.sim[guest].peer_stats(game.peer(host)).unwrap().view_delay;
    for _ in 0..10 {
        let before = delay(&fight.game);
        for (paused, millis) in [(true, 2000), (false, 500)] {
            set_match_paused(&mut fight.game.sim[guest], paused);
            fight.play(millis);
        }
        assert!(delay(&fight.game).abs_diff(before) < ms(30));
        fight.play(500);
    }
    let hits = fight.take_hits();
    assert!(hits.confirmed > 50 && hits.share() >= 0.97, "{hits:?}");
}

#[test]
fn a_pause_outlasts_its_arbiter_and_a_peer_that_missed_it_is_not_left_standing() {
    let mut game = Match::new(0, 3, clean(100));
    let [host, heir, frozen] = game.first();
    game.sim.set_paused(frozen, true).unwrap();
    pause(&mut game, host, true);
    game.wait(3000);
    game.sim.set_paused(frozen, false).unwrap();
    game.wait(1000);
    game.sim.crash(host).unwrap();
    game.wait(12_000);
    assert!(
        game.sim[heir].is_arbiter() && game.sim[heir].is_paused() && game.sim[frozen].is_paused()
    );
    pause(&mut game, frozen, false);
    let [a, b] = ticks(&game)[..] else { unreachable!() };
    assert!((a - b).abs() <= 1 && !game.sim[frozen].is_paused());
}

#[test]
fn a_peer_that_hears_of_a_pause_late_stands_still_too() {
    for seed in 0..40 {
        let (mut game, [host, guest]) = Match::standing(seed, clean(150), [0.0, 500.0]);
        game.fighter(guest).run = 100.0;
        // Its frames drift against the ticks, so the news comes at every point of a tick.
        game.sim.set_frame_rate(guest, 59.5).unwrap();
        game.wait(50 * seed);
        game.sim.set_path(host, guest, cut()).unwrap();
        pause(&mut game, host, true);
        game.sim.set_path(host, guest, None).unwrap();
        game.wait(2000);
        let stopped_at = game.fighter(guest).at;
        game.wait(1000);
        assert_eq!(game.fighter(guest).at, stopped_at, "seed {seed}");
    }
}

#[test]
fn a_corrected_shot_stands_still_under_an_engine_that_steps_through_a_pause() {
    for phase in 0..20 {
        let config = config().weapon(ORB, Weapon::projectile(500.0, ms(4000)).redirects(ms(50)));
        let (mut game, [a, b]) = Match::with(config, phase, 2, clean(200)).stand([0.0, -500.0]);
        let shot = game.fire(a, ORB, [0.0, -1.0]);
        game.wait(300);
        game.sim[a].pause().unwrap();
        game.wait(1 + 10 * phase);
        game.sim[a].redirect(shot, [500.0, 0.0]).unwrap();
        game.wait(1000);
        let net = &mut game.sim[b];
        let drawn = |net: &Net| Vec::from_iter(net.projectiles().map(|shot| shot.position));
        let before = drawn(net);
        net.tick();
        net.step_projectiles(&());
        assert_eq!((before.len(), drawn(net)), (1, before), "phase {phase}");
    }
}
