//! Bodies that run into and jump on each other at random, on links up to 500 ms and 20% loss.

use std::collections::BTreeMap;
use std::mem;

use jostle::{Event, MatchTime, ObjectId, Rect, Rule, Suspension};

use crate::support::*;

/// The default, in px/s.
const PUSH_SPEED: f32 = 120.0;

#[derive(Debug, Default)]
struct Tally {
    contacts: usize,
    suspensions: usize,
    /// The clashes under the default rule, which are rare and must still be resolved.
    aligned_clashes: usize,
    /// The furthest that a body slid in one spell of contact, in px and as a share of its bound.
    furthest: f32,
    worst: f32,
}

impl Tally {
    fn suspended_share(&self) -> f64 {
        100.0 * self.suspensions as f64 / self.contacts as f64
    }
}

/// One body's unbroken run of ticks with a contact.
#[derive(Default)]
struct Spell {
    /// How far it has moved beyond anything that its player asked for.
    slid: f32,
    /// For each body that it has touched: the push limit, plus one whole overlap. That much more
    /// can be pushed out while the other owner pushes back, which the limit does not count.
    bounds: BTreeMap<ObjectId, f32>,
}

/// With no `condition`, each encounter draws its own line.
fn encounter(seed: u64, ground: Ground, condition: Option<Condition>, tally: &mut Tally) {
    let mut dice = Dice::new(seed);
    let round_trip = dice.below(501) as u64;
    let lag = clean(round_trip).jitter(ms(10)).loss(dice.between(0.0, 0.2).into());
    let (rule, peers) = (dice.pick(&[Rule::Suspend, Rule::Aligned]), dice.pick(&[2, 2, 2, 3]));
    let mut game = match condition {
        Some(condition) => condition.start(config(), seed, peers),
        None => Match::with(config().rule(rule), seed, peers, lag),
    };
    let round_trip = condition.map_or(round_trip, Condition::round_trip);
    game.board(ground, game.seats[seed as usize % peers]);
    let wall = Rect::from_corners([150.0, -500.0], [160.0, 0.0]);
    game.walls.extend(dice.chance(0.3).then_some(wall));
    for seat in game.seats.clone() {
        let size = dice.pick(&[SIZE, SIZE, [20.0, 30.0], [56.0, 64.0]]);
        game.spawn_as(seat, [dice.between(-120.0, 120.0), -40.0], size, |body| {
            body.solid(condition.is_none())
        });
    }
    if condition.is_some() {
        // A spawn does not name a platform, so the bodies meet only once they are known to ride it.
        game.wait(1000);
        for seat in game.seats.clone() {
            let id = game.fighter(seat).id;
            game.sim[seat].set_solid(id, true).unwrap();
        }
    }

    let mut last_apart = BTreeMap::new();
    let mut spells = BTreeMap::<ObjectId, (f32, Spell)>::new();
    let mut watch = |Turn { net, player, .. }: Turn<'_>, dice: Option<&mut Dice>| {
        let fighter = &mut player.fighters[0];
        let own = net.object(fighter.id).unwrap().rect();
        let x = fighter.offset()[0];
        let (was, spell) = spells.entry(fighter.id).or_insert((x, Spell::default()));
        let (moved, asked) = (x - mem::replace(was, x), fighter.run / 60.0);
        spell.slid += moved - moved.clamp(asked.min(0.0), asked.max(0.0));
        if net.contacts().next().is_none() {
            *spell = Spell::default();
        }
        for contact in net.contacts() {
            let widths = own.size()[0] + net.object(contact.other).unwrap().rect().size()[0];
            let limit = widths + PUSH_SPEED * round_trip as f32 / 1000.0;
            spell.bounds.insert(contact.other, limit + widths / 2.0);
            let share = spell.slid.abs() / spell.bounds.values().sum::<f32>();
            assert!(share <= 1.0, "it slid {} px: {contact:?}, seed {seed}", spell.slid);
            tally.furthest = tally.furthest.max(spell.slid.abs());
            tally.worst = tally.worst.max(share);
            // Contacts go by confirmed states, or by the picture of a body that is anticipated. They
            // are judged before the body takes its step.
            let late = net.peer_stats(contact.other.creator()).unwrap().view_delay.as_secs_f64();
            let drawn = MatchTime::from(net.current_tick()) - late * 60.0;
            let reach = Rect::new(own.centre(), own.size().map(|side| side + 2.0 * 15.0));
            // A rider's history is in its owner's picture of the platform.
            let confirmed = match ground {
                Ground::Floor => net.history(contact.other, drawn),
                Ground::Train | Ground::Lift => net.object(contact.other),
            };
            let apart = [confirmed, net.object(contact.other)]
                .into_iter()
                .all(|other| other.is_some_and(|other| !reach.overlaps(&other.rect())));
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
    let pushed =
        |game: &Match| Vec::from_iter(game.seats.iter().map(|&s| game[s].fighters[0].offset()));
    let rest = pushed(&game);
    game.wait(500);
    let rests = pushed(&game).into_iter().zip(rest).all(|(now, was)| distance(now, was) < 0.01);
    assert!(rests, "a body still slides, seed {seed}");

    for seat in game.seats.clone() {
        game.fighter(seat).place([-1000.0 * (seat.index() + 1) as f32, -40.0]);
    }
    game.wait(2000);
    let ids = Vec::from_iter(game.seats.iter().map(|&seat| game[seat].fighters[0].id));
    for &seat in &game.seats {
        assert_eq!(game.sim[seat].contacts().count(), 0, "seed {seed}");
        assert!(game.sim[seat].collides(ids[0], ids[1]), "seed {seed}");
        tally.contacts += seen!(game[seat], Event::Contact { .. } => ()).len();
        tally.suspensions += seen!(game[seat], Event::Suspended { .. } => ()).len();
        if rule == Rule::Aligned {
            let clashes =
                seen!(game[seat], Event::Suspended { cause: Suspension::Clash, .. } => ());
            tally.aligned_clashes += clashes.len();
        }
    }
}

fn run(count: u64, ground: Ground, condition: Option<Condition>) -> Tally {
    let mut tally = Tally::default();
    (0..count).for_each(|seed| encounter(seed, ground, condition, &mut tally));
    println!(
        "{count} encounters, {ground:?}, {condition:?}: {:.2}% suspended, {tally:?}",
        tally.suspended_share()
    );
    assert!(tally.contacts as u64 > 2 * count && (tally.suspensions > 0 || condition.is_some()));
    tally
}

#[test]
fn no_body_slides_past_the_push_limit_or_stays_suspended_after_separating() {
    run(300, Ground::Floor, None);
}

#[test]
#[ignore = "long"]
fn ten_thousand_encounters() {
    assert!(
        run(10_000, Ground::Floor, None).aligned_clashes > 0,
        "the default rule was never put to the test"
    );
}

/// `allowed` is by how many points the share of suspended contacts may differ from that on the floor.
fn compare_grounds(count: u64, conditions: &[Condition], allowed: f64) {
    let mut misses = Vec::new();
    for &condition in conditions {
        let [floor, train, lift] =
            Ground::ALL.map(|ground| run(count, ground, Some(condition)).suspended_share());
        if (train - floor).abs().max((lift - floor).abs()) > allowed {
            misses.push((condition, floor, train, lift));
        }
    }
    assert_eq!(misses, []);
}

#[test]
fn contacts_on_a_train_and_on_a_lift_go_as_on_the_floor() {
    compare_grounds(60, &[Condition::Rough(200), Condition::Wifi], 3.0);
}

#[test]
#[ignore = "long"]
fn encounters_on_platforms() {
    compare_grounds(1000, &Condition::ALL, 1.0);
}
