//! Standable bodies that chase and jump on each other at random, at up to 300 ms and beyond.

use std::collections::BTreeMap;

use jostle::{Event, ObjectId, Rule, Tick, Up};

use crate::support::*;

/// How high a jump lifts a fighter.
const JUMP_HEIGHT: f32 = 109.0;

#[derive(Debug, Default)]
struct Tally {
    landings: usize,
    /// Landings that another in the opposite direction answered within the lag.
    mutual: usize,
    /// The highest climb and the longest stand on each other, as shares of their bounds.
    climb: f32,
    stand: f32,
    /// The encounters with a climb above its bound.
    leapfrogs: u64,
}

fn encounter(seed: u64, longest_round_trip: usize, ground: Ground, tally: &mut Tally) {
    let mut dice = Dice::new(seed);
    let round_trip = dice.below(longest_round_trip + 1) as u64;
    let (rule, peers) = (dice.pick(&[Rule::Suspend, Rule::Aligned]), dice.pick(&[2, 2, 2, 3]));
    let mut game = Match::with(config().rule(rule), seed, peers, rough(round_trip));
    game.board(ground, game.seats[seed as usize % peers]);
    let mut heights = 0.0;
    for seat in game.seats.clone() {
        let size = dice.pick(&[SIZE, SIZE, [20.0, 30.0], [56.0, 64.0]]);
        let at = [dice.between(-120.0, 120.0), -40.0];
        game.spawn_as(seat, at, size, |body| body.standable(Up::NegativeY));
        heights += size[1];
    }
    // A body that may jump off another adds its own jump to the stack.
    let jumps_off = dice.chance(0.5);
    let jumps = if jumps_off { peers as f32 } else { 1.0 };

    let mut standing = BTreeMap::<(Tick, ObjectId), ObjectId>::new();
    game.play(5000, |Turn { net, player, .. }| {
        let (fighter, now) = (&mut player.fighters[0], net.current_tick());
        let climb =
            (-fighter.offset()[1] + fighter.size[1] / 2.0) / (jumps * JUMP_HEIGHT + heights);
        tally.climb = tally.climb.max(climb);
        standing.extend(fighter.on.map(|on| ((now, fighter.id), on)));
        if now.number() % 5 == 0 && dice.chance(0.4) {
            let other = net.objects().find(|object| !object.is_own());
            let towards = other.map_or(0.0, |it| (it.position()[0] - fighter.at[0]).signum());
            fighter.run = towards * dice.pick(&[320.0, 320.0, 200.0, 120.0, 0.0, -120.0]);
            if dice.chance(0.6) && (jumps_off || fighter.on.is_none()) {
                fighter.jump();
            }
        }
    });
    game.seats.clone().into_iter().for_each(|seat| game[seat].fighters.clear());
    game.wait(1500);

    let delay = game.sim[game.seats[0]].peer_stats(game.peer(game.seats[1])).unwrap().view_delay;
    let lag = ((ms(round_trip) + delay).as_secs_f32() * 60.0).ceil() as i64;
    let stands = |tick, upper, lower| standing.get(&(tick, upper)) == Some(&lower);
    let mut begun = Vec::new();
    for (&(tick, upper), &lower) in &standing {
        let both =
            |&age: &i64| stands(tick + age, upper, lower) && stands(tick + age, lower, upper);
        let stand = (0..).take_while(both).count() as f32 / lag as f32;
        tally.stand = tally.stand.max(stand);
        begun.extend((!stands(tick - 1, upper, lower)).then_some((tick, upper, lower)));
    }

    let told = |seat| {
        let mut told = seen!(game[seat], Event::Landed { upper, lower, .. } => (*upper, *lower));
        told.sort();
        told
    };
    let first = told(game.seats[0]);
    assert!(game.seats.iter().all(|&seat| told(seat) == first), "seed {seed}");
    // A body that straddles two heads shifts its weight from one to the other without landing.
    let only_shifts = |tick: Tick, upper, lower| {
        let mut earlier = (1..).map_while(|age| standing.get(&(tick - age, upper)));
        earlier.any(|&support| support == lower)
    };
    // The later landing of a mutual pair must not count.
    let is_echo = |&(tick, upper, lower): &(Tick, ObjectId, ObjectId)| {
        let before = |&(then, a, b): &(Tick, _, _)| {
            (a, b) == (lower, upper)
                && (then, a) < (tick, upper)
                && tick - then <= lag
                && !only_shifts(then, a, b)
        };
        begun.iter().any(before)
    };
    for &(_, upper, lower) in &begun {
        let may_count = begun.iter().filter(|it| (it.1, it.2) == (upper, lower) && !is_echo(it));
        let counted = first.iter().filter(|&&pair| pair == (upper, lower)).count();
        assert!(counted <= may_count.count(), "both of a mutual stomp counted, seed {seed}");
    }
    tally.landings += first.len();
    tally.mutual += begun.iter().filter(|it| is_echo(it)).count();
}

/// Beyond 300 ms the bounds are only measured. Among three that jump off each other, one can land on
/// the late picture of another that has already jumped, and gain part of a jump. That must stay rare.
fn run(count: u64, longest_round_trip: usize, ground: Ground) {
    let mut tally = Tally::default();
    for seed in 0..count {
        let highest = std::mem::take(&mut tally.climb);
        encounter(seed, longest_round_trip, ground, &mut tally);
        tally.leapfrogs += u64::from(tally.climb > 1.0);
        tally.climb = tally.climb.max(highest);
        let holds = tally.leapfrogs <= count / 10_000 && tally.climb <= 1.1 && tally.stand <= 1.0;
        assert!(holds || longest_round_trip > 300, "{tally:?}, seed {seed}");
    }
    println!("{count} encounters at up to {longest_round_trip} ms, {ground:?}: {tally:?}");
    assert!(tally.landings as u64 > count && tally.mutual > 0);
}

#[test]
fn nobody_climbs_and_a_mutual_stomp_has_one_winner_at_most() {
    run(300, 300, Ground::Floor);
}

#[test]
fn that_holds_on_a_train_and_on_a_lift() {
    [Ground::Train, Ground::Lift].into_iter().for_each(|ground| run(100, 300, ground));
}

#[test]
#[ignore = "long"]
fn ten_thousand_stacks() {
    Ground::ALL.into_iter().for_each(|ground| run(10_000, 300, ground));
}

#[test]
#[ignore = "long"]
fn stacks_at_more_lag() {
    [400, 600].into_iter().for_each(|round_trip| run(2000, round_trip, Ground::Floor));
}
