//! Standable bodies land on each other, stand, and ride along.

use jostle::sim::Seat;
use jostle::{Config, Event, Lag, Motion, ObjectId, Rule, Up};

use crate::support::*;

/// A standable fighter for each place, the first on the first peer and so on round.
fn standable<const N: usize>(
    config: Config,
    peers: usize,
    lag: Lag,
    places: [[f32; 2]; N],
) -> (Match, [(Seat, ObjectId); N]) {
    let mut game = Match::with(config, 1, peers, lag);
    let bodies = std::array::from_fn(|index| {
        let seat = game.seats[index % peers];
        let id = game.spawn_as(seat, places[index], SIZE, |body| body.standable(Up::NegativeY));
        game.wait(1000);
        (seat, id)
    });
    (game, bodies)
}

fn landings(game: &Match, seat: Seat) -> Vec<(ObjectId, ObjectId)> {
    seen!(game[seat], Event::Landed { upper, lower, life: 0, .. } => (*upper, *lower))
}

#[test]
fn a_stack_of_three_rides_along_and_is_drawn_stacked_on_every_screen() {
    for (peers, round_trip, anticipation) in
        [(4, 0, false), (4, 150, true), (4, 300, true), (1, 0, true)]
    {
        let places = [[0.0, STANDING], [5.0, -200.0], [-5.0, -300.0]];
        let config = config().anticipation(anticipation);
        let (mut game, bodies) = standable(config, peers, rough(round_trip), places);
        let [bottom, middle, top] = bodies.map(|(_, id)| id);
        let (carrier, mut dice) = (bodies[0].0, Dice::new(round_trip));
        game.play(10_000, |Turn { seat, net, player }| {
            if seat == carrier {
                player.fighters[0].roam(net.current_tick(), &mut dice);
            }
            let [low, mid, high] =
                [bottom, middle, top].map(|id| net.object(id).unwrap().position());
            let off = distance(mid, [low[0] + 5.0, low[1] - 48.0])
                + distance(high, [mid[0] - 10.0, mid[1] - 48.0]);
            assert!(off < 0.5, "{off} px off for {seat:?} at {round_trip} ms");
        });
        assert_eq!(game.fighter(carrier).pushed, 0.0);
        for &seat in &game.seats {
            assert_eq!(landings(&game, seat), [(middle, bottom), (top, middle)]);
        }
    }
}

#[test]
fn a_body_walks_off_a_head_and_is_then_blocked_from_the_side() {
    let (mut game, [(a, lower), (b, _)]) =
        standable(config(), 2, rough(150), [[0.0, STANDING], [0.0, -200.0]]);
    assert_eq!((game.fighter(b).on, game.fighter(b).at), (Some(lower), [0.0, STANDING - 48.0]));
    game.fighter(b).run = 100.0;
    game.wait(1000);
    assert_eq!((game.fighter(b).on, game.fighter(b).at[1]), (None, STANDING));
    game.fighter(b).run = -100.0;
    game.wait(2000);
    assert_eq!([game.fighter(a).at[0], game.fighter(b).at[0]], [0.0, 32.0]);
}

#[test]
fn a_stomp_that_bounces_off_at_once_is_reported_once_everywhere_despite_loss() {
    let (mut game, [(_, lower), (b, upper)]) =
        standable(config(), 3, rough(200).loss(0.3), [[0.0, STANDING], [500.0, STANDING]]);
    game.sim[b].teleport(upper, [0.0, -200.0]).unwrap();
    game.fighter(b).at = [0.0, -200.0];
    let mut bounces = 0;
    game.play(10_000, |Turn { seat, player, .. }| {
        if seat == b && player.fighters[0].on.is_some() && bounces < 10 {
            player.fighters[0].jump();
            bounces += 1;
        }
    });
    for &seat in &game.seats {
        assert_eq!(landings(&game, seat), [(upper, lower); 11]);
    }
}

#[test]
fn a_body_does_not_go_along_when_the_one_under_it_teleports_or_despawns() {
    for despawns in [false, true] {
        let (mut game, [(a, lower), (b, upper)]) =
            standable(config(), 3, rough(200), [[0.0, STANDING], [0.0, -200.0]]);
        game.fighter(a).at[0] = 200.0;
        let net = &mut game.sim[a];
        if despawns { net.despawn(lower) } else { net.respawn(lower, [200.0, STANDING]) }.unwrap();
        game.play(1500, |turn| assert_eq!(turn.net.object(upper).unwrap().position()[0], 0.0));
        assert_eq!(game.fighter(b).at, [0.0, STANDING]);
    }
}

#[test]
fn only_two_standable_bodies_with_the_same_up_stack() {
    for (ups, stands) in [
        ([Some(Up::NegativeY), None], false),
        ([None, Some(Up::NegativeY)], false),
        ([Some(Up::PositiveY), Some(Up::NegativeY)], false),
        ([Some(Up::NegativeY); 2], true),
    ] {
        let mut game = Match::new(2, 2, clean(100));
        let [a, b] = game.first();
        game.spawn_as(a, [0.0, STANDING], SIZE, |body| body.standable(ups[0]));
        game.spawn_as(b, [6.0, -300.0], SIZE, |body| body.standable(ups[1]));
        game.wait(2000);
        assert_eq!(game.fighter(b).at[1] < STANDING, stands);
    }
}

#[test]
fn a_body_lands_on_a_crate_where_y_points_up() {
    let mut game = Match::new(3, 2, clean(100));
    let [a, b] = game.first();
    let body = |y| jostle::Body::new([0.0, y], SIZE).standable(Up::PositiveY);
    let box_ = game.sim[a].spawn(body(24.0), &vec![]).unwrap();
    let (id, mut y) = (game.sim[b].spawn(body(400.0), &vec![]).unwrap(), 400.0);
    game.wait(500);
    game.play(1000, |Turn { seat, net, .. }| {
        if seat == b {
            // It falls further in a tick than the crate is high.
            let allowed = net.collide(id, [0.0, -150.0]).unwrap();
            y += allowed.step()[1];
            assert_eq!(allowed.standing_on(), (y == 72.0).then_some(box_));
            net.update(id, Motion::at([0.0, y]), &vec![]).unwrap();
        }
    });
    assert_eq!(y, 72.0);
}

/// Two bodies on the same spot, each of which is put above the other's past in the same tick.
fn cross_jump(rule: Rule) -> (Match, [Seat; 2], f32) {
    let places = [[0.0, STANDING], [500.0, STANDING]];
    let (mut game, bodies) = standable(config().rule(rule), 3, clean(200), places);
    game.fighter(bodies[1].0).at[0] = 40.0;
    game.wait(1000);
    for ((seat, _), x) in bodies.into_iter().zip([22.0, 18.0]) {
        game.fighter(seat).at = [x, STANDING - 50.0];
    }
    let mut highest = 0.0_f32;
    game.play(4000, |turn| {
        highest =
            turn.player.fighters.iter().fold(highest, |most, it| most.max(STANDING - it.at[1]));
    });
    (game, bodies.map(|(seat, _)| seat), highest)
}

#[test]
fn two_that_land_on_each_other_both_come_down_and_one_landing_counts() {
    for rule in [Rule::Suspend, Rule::Aligned] {
        let (mut game, seats, highest) = cross_jump(rule);
        assert!(highest <= 50.0 + 48.0, "{highest} px");
        assert!(seats.iter().all(|&seat| game.fighter(seat).at[1] == STANDING));
        let first = landings(&game, game.seats[0]);
        assert!(first.len() == 1 && game.seats.iter().all(|&seat| landings(&game, seat) == first));
    }
    assert!(cross_jump(Rule::Naive).2 > 300.0, "without the agreement they climb");
}

#[test]
fn a_joiner_draws_a_moving_stack_in_one_piece_from_the_start_even_in_a_pause() {
    for paused in [false, true] {
        let (mut game, [(a, lower), (_, upper)]) =
            standable(config(), 2, rough(200), [[0.0, STANDING], [0.0, -200.0]]);
        game.fighter(a).run = 150.0;
        game.wait(1000);
        set_match_paused(&mut game.sim[a], paused);
        game.wait(500);
        let joiner = game.dial();
        game.until("the join", |game| game.sim[joiner].objects().count() == 2);
        for _ in 0..100 {
            let [low, high] =
                [lower, upper].map(|id| game.sim[joiner].object(id).unwrap().position());
            assert!(distance(high, [low[0], low[1] - 48.0]) < 0.5, "{low:?} {high:?}");
            game.wait(10);
        }
    }
}

#[test]
fn a_body_that_leaps_without_teleporting_carries_nobody_along() {
    let (mut game, [(a, _), (b, _)]) =
        standable(config(), 2, clean(0), [[0.0, STANDING], [0.0, -200.0]]);
    game.fighter(a).at[0] = 500_000.0;
    game.wait(1000);
    assert_eq!(game.fighter(b).at, [0.0, STANDING]);
}

#[test]
fn a_stomper_is_never_drawn_where_its_victim_respawns() {
    for (round_trip, bounces) in [0, 150, 300].into_iter().flat_map(|t| [(t, true), (t, false)]) {
        let places = [[0.0, STANDING], [-500.0, STANDING]];
        let (mut game, [(a, lower), (b, upper)]) =
            standable(config(), 3, rough(round_trip), places);
        // The third peer sees the respawn before the stomp.
        game.sim.set_path(b, game.seats[2], Lag::one_way(ms(round_trip + 100))).unwrap();
        game.wait(3000);
        game.sim[b].teleport(upper, [0.0, -200.0]).unwrap();
        game.fighter(b).at = [0.0, -200.0];
        game.play(2500, |Turn { seat, net, player }| {
            let x = net.object(upper).unwrap().position()[0];
            assert!(x < 1.0, "{seat:?} draws it at {x}, at {round_trip} ms");
            let stomped = !seen!(player, Event::Landed { .. } => ()).is_empty();
            if seat == a && stomped && net.object(lower).unwrap().life() == 0 {
                player.fighters[0].at[0] = 500.0;
                net.respawn(lower, player.fighters[0].at).unwrap();
            } else if seat == b && bounces && player.fighters[0].on.is_some() {
                player.fighters[0].jump();
            }
        });
        assert_eq!(game.fighter(a).at[0], 500.0);
        for &seat in &game.seats {
            assert_eq!(seen!(game[seat], Event::Landed { by, .. } => *by)[0], game.peer(b));
        }
    }
}

#[test]
fn a_stomper_does_not_jump_aside_for_an_earlier_bounce_when_its_victim_respawns() {
    let places = [[0.0, STANDING], [-500.0, STANDING]];
    let (mut game, [(a, lower), (b, upper)]) = standable(config(), 2, clean(150), places);
    // The first bounce is off a victim that is 30 px further on its own screen by then.
    for (run, respawns) in [(150.0, false), (0.0, true)] {
        let above = [game.fighter(a).at[0] + run * 0.2, -200.0];
        game.sim[b].teleport(upper, above).unwrap();
        (game.fighter(b).at, game.fighter(a).run) = (above, run);
        game[a].events.clear();
        game.play(2000, |Turn { seat, net, player }| {
            let [x, y] = net.object(upper).unwrap().position();
            assert!(!respawns || y > -50.0 || (x - above[0]).abs() < 1.0, "drawn at {x}");
            let stomped = !seen!(player, Event::Landed { .. } => ()).is_empty();
            if seat == a && respawns && stomped && net.object(lower).unwrap().life() == 0 {
                player.fighters[0].at[0] = 2000.0;
                net.respawn(lower, player.fighters[0].at).unwrap();
            } else if seat == b && player.fighters[0].on.is_some() {
                player.fighters[0].jump();
            }
        });
        assert!(!seen!(game[a], Event::Landed { .. } => ()).is_empty());
        game.fighter(a).run = 0.0;
        game.wait(1000);
    }
}
