//! Bodies that run into and jump on each other at random, on links up to 500 ms and 20% loss.

use std::collections::BTreeMap;

use jostle::{Event, MatchTime, Rect, Rule};

use crate::support::*;

#[derive(Debug, Default)]
struct Tally {
    contacts: usize,
    suspensions: usize,
    /// The largest share of its limit that a contact pushed.
    worst: f32,
}

fn encounter(seed: u64, tally: &mut Tally) {
    let mut dice = Dice::new(seed);
    let lag = clean(dice.below(501) as u64).jitter(ms(10)).loss(dice.between(0.0, 0.2).into());
    let (rule, peers) = (dice.pick(&[Rule::Suspend, Rule::Aligned]), dice.pick(&[2, 2, 2, 3]));
    let mut game = Match::with(config().rule(rule), seed, peers, lag);
    let wall = Rect::from_corners([150.0, -500.0], [160.0, 0.0]);
    game.walls.extend(dice.chance(0.3).then_some(wall));
    for seat in game.seats.clone() {
        let size = dice.pick(&[SIZE, SIZE, [20.0, 30.0], [56.0, 64.0]]);
        game.spawn_as(seat, [dice.between(-120.0, 120.0), -40.0], size, |body| body);
    }

    let mut last_apart = BTreeMap::new();
    let mut watch = |Turn { net, player, .. }: Turn<'_>, dice: Option<&mut Dice>| {
        let fighter = &mut player.fighters[0];
        let own = net.object(fighter.id).unwrap().rect();
        for contact in net.contacts() {
            let share = contact.pushed / contact.push_limit.unwrap();
            assert!(share <= 1.0, "{contact:?}, seed {seed}");
            tally.worst = tally.worst.max(share);
            // Contacts go by confirmed states, and are judged before the body takes its step.
            let late = net.peer_stats(contact.other.creator()).unwrap().view_delay.as_secs_f64();
            let drawn = MatchTime::from(net.current_tick()) - late * 60.0;
            let reach = Rect::new(own.centre(), own.size().map(|side| side + 2.0 * 15.0));
            let apart =
                net.history(contact.other, drawn).is_some_and(|o| !reach.overlaps(&o.rect()));
            if apart && contact.suspended.is_some() {
                let before = last_apart.insert((contact.own, contact.other), net.current_tick());
                assert_ne!(before, Some(net.current_tick() - 1), "{contact:?}, seed {seed}");
            }
        }
        match dice {
            Some(dice) if net.current_tick().number() % 15 == 0 => {
                let other = net.objects().find(|object| !object.is_own());
                let towards = other.map_or(0.0, |o| (o.position()[0] - fighter.at[0]).signum());
                fighter.run =
                    towards * dice.pick(&[320.0, 320.0, 200.0, 120.0, 0.0, -120.0, -200.0]);
                if dice.chance(0.4) {
                    fighter.jump();
                }
            }
            _ => {}
        }
    };
    game.play(3000, |turn| watch(turn, Some(&mut dice)));

    // They keep their last controls, which is when a slide would never end, and then let go.
    game.play(1500, |turn| watch(turn, None));
    game.seats.clone().into_iter().for_each(|seat| game.fighter(seat).run = 0.0);
    game.play(4000, |turn| watch(turn, None));
    let pushed = |game: &Match| Vec::from_iter(game.seats.iter().map(|&s| game[s].fighters[0].at));
    let rest = pushed(&game);
    game.wait(500);
    assert_eq!(pushed(&game), rest, "a body still slides, seed {seed}");

    for seat in game.seats.clone() {
        game.fighter(seat).at[0] = -1000.0 * (seat.index() + 1) as f32;
    }
    game.wait(2000);
    let ids = Vec::from_iter(game.seats.iter().map(|&seat| game[seat].fighters[0].id));
    for &seat in &game.seats {
        assert_eq!(game.sim[seat].contacts().count(), 0, "seed {seed}");
        assert!(game.sim[seat].collides(ids[0], ids[1]), "seed {seed}");
        tally.contacts += seen!(game[seat], Event::Contact { .. } => ()).len();
        tally.suspensions += seen!(game[seat], Event::Suspended { .. } => ()).len();
    }
}

fn run(count: u64) {
    let mut tally = Tally::default();
    (0..count).for_each(|seed| encounter(seed, &mut tally));
    println!("{count} encounters: {tally:?}");
    assert!(tally.contacts as u64 > 2 * count && tally.suspensions > 0);
}

#[test]
fn no_contact_pushes_past_its_limit_or_stays_suspended_after_separating() {
    run(300);
}

#[test]
#[ignore = "long"]
fn ten_thousand_encounters() {
    run(10_000);
}
