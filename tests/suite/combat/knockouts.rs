//! Damage needs no check of the target, the life or the cooldown, and one death is one knockout.

use jostle::sim::Seat;
use jostle::{Body, Config, Denial, Error, Event, Motion, ObjectId, Shot, Weapon};

use crate::support::*;

const RIGHT: [f32; 2] = [1.0, 0.0];
const FAR_AWAY: [f32; 2] = [200.0, -900.0];

fn with_shotgun(pellets: u8) -> Config {
    config().weapon(LASER, Weapon::trace(800.0).pellets(pellets, 0.05))
}

/// Plays whole frames, and gives the events other than ticks with the machines that read them.
fn play(
    game: &mut Match,
    millis: u64,
    mut script: impl FnMut(Seat, &mut Net, &Event<Brawl>) -> Result<(), Error>,
) -> Vec<(Seat, Event<Brawl>)> {
    let mut events = Vec::new();
    let frame = |seat, net: &mut Net, now| {
        net.frame(now, &(), |net, event| {
            script(seat, net, &event)?;
            if event != Event::Tick {
                events.push((seat, event));
            }
            Ok(())
        })
    };
    game.sim.play(ms(millis), frame).unwrap();
    events
}

fn count(events: &[(Seat, Event<Brawl>)], seat: Seat, is: fn(&Event<Brawl>) -> bool) -> usize {
    events.iter().filter(|(reader, event)| *reader == seat && is(event)).count()
}

#[test]
fn only_the_peer_that_was_hit_is_hurt_and_it_learns_the_shooters_player() {
    let (mut game, seats) = Match::standing(1, rough(150), [0.0, 200.0, -400.0]);
    game.fire(seats[0], LASER, RIGHT);
    game.wait(1500);
    let shooter = game.sim[seats[0]].player_id(game.peer(seats[0])).unwrap();
    let hurts = seats.map(|seat| seen!(game[seat], Event::Hurt { by, .. } => *by));
    assert_eq!(hurts, [vec![], vec![shooter], vec![]]);
    assert_eq!(seats.map(|seat| game[seat].hits().len()), [1; 3]);
}

#[test]
fn a_blast_or_a_burst_ends_one_life_however_the_game_buries_the_body() {
    type Burial = fn(&mut Net, ObjectId) -> Result<(), Error>;
    let burials: [(Burial, Denial); 3] = [
        (|net, body| net.respawn(body, FAR_AWAY), Denial::EarlierLife),
        (|net, body| net.set_hittable(body, false), Denial::Unhittable),
        (|net, body| net.despawn(body), Denial::Gone),
    ];
    for (bury, denial) in burials {
        for (pellets, shots) in [(20, 1), (1, 20)] {
            let game = Match::with(with_shotgun(pellets), 2, 2, rough(150));
            let (mut game, [shooter, victim]) = game.stand([0.0, 200.0]);
            let gun = game.fighter(shooter).id;
            let (mut fired, mut health, mut knockouts) = (0, 4, 0);
            let events = play(&mut game, 3000, |seat, net, event| {
                match event {
                    Event::Tick if seat == shooter && fired < shots => {
                        fired += 1;
                        net.fire(gun, Shot::new(LASER, [0.0, STANDING], RIGHT))?;
                    }
                    Event::Hurt { hit, .. } if health == 1 => {
                        (health, knockouts) = (4, knockouts + 1);
                        bury(net, hit.target)?;
                    }
                    Event::Hurt { .. } => health -= 1,
                    _ => {}
                }
                Ok(())
            });
            let case = format!("{denial:?}, {pellets} pellets");
            assert_eq!((knockouts, health), (1, 4), "{case}");
            let hits = count(&events, shooter, |event| matches!(event, Event::Hit(_)));
            assert_eq!(hits, count(&events, victim, |event| matches!(event, Event::Hurt { .. })));
            let predicted = count(&events, shooter, |it| matches!(it, Event::HitPredicted { .. }));
            let denials = Vec::from_iter(events.iter().filter_map(|(_, event)| match event {
                Event::HitDenied { reason, .. } => Some(*reason),
                _ => None,
            }));
            assert!(predicted > 10, "{case}");
            assert_eq!(denials, vec![denial; predicted - 4], "{case}");
        }
    }
}

#[test]
fn all_pellets_of_a_blast_hurt_in_one_frame_if_the_body_lives() {
    let (mut game, [shooter, victim]) =
        Match::with(with_shotgun(20), 3, 2, clean(100)).stand([0.0, 200.0]);
    game.fire(shooter, LASER, RIGHT);
    let hurts = |game: &Match| seen!(game[victim], Event::Hurt { .. } => ()).len();
    game.until("the first pellet", |game| hurts(game) > 0);
    assert_eq!(hurts(&game), 20);
}

#[test]
fn a_held_trigger_fires_at_the_weapons_rate() {
    let config = config().weapon(LASER, Weapon::trace(800.0).cooldown(ms(250)));
    let (mut game, [shooter, victim]) = Match::with(config, 4, 2, rough(100)).stand([0.0, 200.0]);
    let mut shots = Vec::new();
    game.play(2100, |Turn { seat, net, player }| {
        let Fighter { id, at, .. } = player.fighters[0];
        if seat == shooter {
            shots.extend(net.fire(id, Shot::new(LASER, at, RIGHT)).unwrap());
        }
    });
    game.wait(1000);
    assert_eq!(shots.len(), 9);
    assert_eq!(seen!(game[victim], Event::Hurt { hit, .. } => hit.shot), shots);
}

#[test]
fn an_update_in_place_of_a_respawn_is_a_teleport() {
    for motion in [Motion::at(FAR_AWAY), Motion::moved_to(FAR_AWAY)] {
        let (mut game, [shooter, victim]) = Match::standing(5, rough(200), [0.0, 200.0]);
        let body = game.fighter(victim).id;
        game.sim[victim].update(body, motion, &vec![]).unwrap();
        game.fire(shooter, LASER, RIGHT);
        let events = play(&mut game, 2000, |_, net, _| {
            let [_, y] = net.object(body).unwrap().smooth_position();
            assert!(y == STANDING || y == FAR_AWAY[1], "it is drawn on the way, at {y}");
            Ok(())
        });
        assert_eq!(count(&events, victim, |event| matches!(event, Event::Hurt { .. })), 0);
        let is_denial = |it: &_| matches!(it, Event::HitDenied { reason: Denial::Teleported, .. });
        assert_eq!(count(&events, shooter, is_denial), 1);
    }
}

#[test]
fn a_fast_body_is_not_taken_for_one_that_teleports() {
    for (speed, gives_velocity) in [(3000.0, false), (20_000.0, true)] {
        let mut game = Match::new(6, 2, clean(100));
        let [owner, watcher] = game.first();
        game.sim.set_frame_rate(watcher, 240.0).unwrap();
        let body = game.sim[owner].spawn(Body::new([0.0; 2], SIZE), &vec![]).unwrap();
        game.wait(1000);
        let (mut x, mut drawn) = (0.0, Vec::new());
        let frame = |seat, net: &mut Net, now| {
            net.frame(now, &(), |net, event| {
                if seat != owner || event != Event::Tick {
                    return Ok(());
                }
                x += speed / 60.0;
                let motion = Motion::moved_to([x, 0.0]);
                let given = motion.with_velocity([speed, 0.0]);
                net.update(body, if gives_velocity { given } else { motion }, &vec![])
            })?;
            if seat == watcher {
                drawn.push(net.object(body).unwrap().smooth_position()[0]);
            }
            Ok(())
        };
        game.sim.play(ms(1000), frame).unwrap();
        let longest = drawn.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max);
        assert!(longest > 0.0 && longest < 0.6 * speed / 60.0, "{longest} px at {speed} px/s");
        let velocity = game.sim[watcher].object(body).unwrap().velocity();
        assert!((velocity[0] - speed).abs() <= 0.25, "{velocity:?}");
    }
}

#[test]
fn a_weapons_knockback_reaches_the_victim_and_shows_at_once_for_the_shooter() {
    let config = config().weapon(LASER, Weapon::trace(800.0).knockback([300.0, -60.0], ms(200)));
    let (mut game, [shooter, victim]) = Match::with(config, 7, 2, clean(300)).stand([0.0, -200.0]);
    let body = game.fighter(victim).id;
    game.fire(shooter, LASER, [-1.0, 0.0]);
    game.wait(120);
    assert!(game[victim].hits().is_empty());
    assert!(game.sim[shooter].object(body).unwrap().position()[0] < -220.0);
    game.wait(500);
    assert_eq!(seen!(game[victim], Event::Hurt { hit, .. } => hit.knockback), [[-300.0, -60.0]]);
}
