//! A frame runs in the right order, and a loop of separate calls that gets it wrong is told so.

use jostle::sim::Seat;
use jostle::{Error, Event, Motion, Prize, Shot, Status};

use crate::support::*;

const HERE: [f32; 2] = [200.0, STANDING];
const LEFT: [f32; 2] = [-1.0, 0.0];

/// A still host, and a guest at `HERE` whose loop the test writes.
fn range() -> (Match, [Seat; 2]) {
    Match::standing(1, rough(150), [0.0, HERE[0]])
}

fn read_events(net: &mut Net) -> Vec<Event<Brawl>> {
    std::iter::from_fn(|| net.next_event()).collect()
}

fn sound_frame(net: &mut Net) -> Result<(), Error> {
    for _ in 0..net.ticks_due() {
        net.tick();
        net.step_projectiles(&());
    }
    read_events(net);
    Ok(())
}

/// Plays a guest whose own fixed step runs `steps` ticks in each frame, and fires every 30th tick
/// of the last third. Gives the shots that it fired, and its hits.
fn engine(
    game: &mut Match,
    seconds: u64,
    mut steps: impl FnMut(&Net) -> f64,
) -> Result<(u32, u32), Error> {
    let guest = game.seats[1];
    let body = game.fighter(guest).id;
    let (mut owed, mut ticks, mut fired, mut hits) = (0.0, 0, 0, 0);
    game.sim.run(ms(seconds * 1000), |seat, net| {
        if seat != guest {
            return sound_frame(net);
        }
        owed += steps(net);
        while owed >= 1.0 {
            owed -= 1.0;
            ticks += 1;
            net.tick();
            if (seconds * 40..seconds * 55).contains(&ticks) && ticks % 30 == 0 {
                net.fire(body, Shot::new([LASER, BULLET, ORB][fired as usize % 3], HERE, LEFT))?;
                fired += 1;
            }
            net.step_projectiles(&());
        }
        hits += read_events(net).iter().filter(|event| matches!(event, Event::Hit(_))).count();
        Ok(())
    })?;
    Ok((fired, hits as u32))
}

#[test]
fn one_call_runs_every_tick_and_lands_every_shot_at_any_frame_rate_and_tick_rate() {
    for (tick_rate, frame_rate) in [(60, 25.0), (60, 144.0), (240, 25.0), (240, 8.0), (10, 360.0)] {
        let game = Match::with(config().tick_rate(tick_rate), 1, 2, rough(150));
        let (mut game, [_, guest]) = game.stand([0.0, HERE[0]]);
        game.sim.set_frame_rate(guest, frame_rate).unwrap();
        game.wait(2000);
        let body = game.fighter(guest).id;
        let skipped = game.sim[guest].stats().ticks_skipped;
        let (mut ticks, mut hurts) = (0_u32, 0);
        let per_second = u32::from(tick_rate);
        let frame = |seat, net: &mut Net, now| {
            net.frame(now, &(), |net, event| {
                match event {
                    Event::Tick if seat == guest => {
                        ticks += 1;
                        if ticks <= 8 * per_second && ticks.is_multiple_of(per_second) {
                            net.fire(body, Shot::new(BULLET, HERE, LEFT))?;
                        }
                    }
                    Event::Hurt { .. } => hurts += 1,
                    _ => {}
                }
                Ok(())
            })
        };
        game.sim.play(ms(10_000), frame).unwrap();
        let case = format!("{tick_rate} ticks and {frame_rate} frames a second");
        assert!(ticks.abs_diff(10 * per_second) <= per_second / 8, "{ticks} ticks at {case}");
        assert_eq!((hurts, game.sim[guest].stats().ticks_skipped), (8, skipped), "{case}");
    }
}

#[test]
fn a_tick_in_every_frame_at_144_hz_is_an_error_within_a_second() {
    let (mut game, [_, guest]) = range();
    game.sim.set_frame_rate(guest, 144.0).unwrap();
    assert!(matches!(engine(&mut game, 1, |_| 1.0), Err(Error::TicksTooFast)));
}

#[test]
fn a_fixed_step_of_64_hz_is_an_error_unless_it_follows_the_rate_hint() {
    assert!(matches!(engine(&mut range().0, 10, |_| 64.0 / 60.0), Err(Error::TicksTooFast)));
    let (fired, hits) = engine(&mut range().0, 60, |net| 64.0 / 60.0 * net.rate_hint()).unwrap();
    assert!(fired >= 30 && hits == fired, "{hits} of {fired}");
}

#[test]
fn a_fixed_step_that_drifts_ahead_is_held_to_the_clock_and_its_shots_count() {
    let (mut game, [host, guest]) = range();
    let (fired, hits) = engine(&mut game, 60, |_| 1.015).unwrap();
    assert!(fired >= 30 && hits == fired, "{hits} of {fired}");
    assert!(game.sim[guest].current_tick() - game.sim[host].current_tick() <= 10);
}

#[test]
fn an_engine_that_runs_every_tick_of_a_freeze_afterwards_is_not_too_fast() {
    let (mut game, [_, guest]) = range();
    for _ in 0..5 {
        game.sim.set_paused(guest, true).unwrap();
        game.wait(2000);
        game.sim.set_paused(guest, false).unwrap();
        let mut backlog = 120.0;
        let (fired, hits) = engine(&mut game, 5, |_| 1.0 + std::mem::take(&mut backlog)).unwrap();
        assert!(fired > 0 && hits >= fired - 1, "{hits} of {fired}");
    }
}

#[test]
fn moving_a_body_without_ever_ticking_is_an_error() {
    let (mut game, [_, guest]) = range();
    let body = game.fighter(guest).id;
    let outcome = game.sim.run(ms(1000), |seat, net| {
        if seat == guest { net.update(body, Motion::at(HERE), &vec![]) } else { sound_frame(net) }
    });
    assert!(matches!(outcome, Err(Error::TickMissing)));
}

#[test]
fn leaving_out_step_projectiles_is_an_error_on_the_shooter_and_on_the_target() {
    for (forgetful, weapon) in [(0, LASER), (0, ORB), (1, LASER), (1, BULLET)] {
        let (mut game, seats) = range();
        game.fire(seats[1], weapon, LEFT);
        let outcome = game.sim.run(ms(2000), |seat, net| {
            if seat != seats[forgetful] {
                return sound_frame(net);
            }
            (0..net.ticks_due()).for_each(|_| _ = net.tick());
            Ok(())
        });
        assert!(matches!(outcome, Err(Error::StepMissing)), "peer {forgetful}, weapon {weapon}");
    }
}

#[test]
fn a_peer_that_runs_no_ticks_while_it_loads_still_answers_a_predicted_hit() {
    let (mut game, [loading, shooter]) = range();
    game.fire(shooter, LASER, LEFT);
    let mut events = Vec::new();
    let frame = |seat, net: &mut Net, now| {
        if seat == loading {
            return net.receive(now).and_then(|()| net.send());
        }
        net.frame(now, &(), |_, event| {
            events.push(event);
            Ok(())
        })
    };
    game.sim.play(ms(12_000), frame).unwrap();
    events.retain(|event| matches!(event, Event::HitPredicted { .. } | Event::HitDenied { .. }));
    assert!(matches!(events[..], [Event::HitPredicted { .. }, Event::HitDenied { .. }]));
}

#[test]
fn a_game_with_no_status_guard_survives_a_kick_and_a_leave_in_any_frame() {
    for (delay, is_kicked) in (0..10).flat_map(|step| [(step * 17, true), (step * 17, false)]) {
        let (mut game, [host, guest]) = range();
        let bodies = [host, guest].map(|seat| game.fighter(seat).id);
        let peers = [host, guest].map(|seat| game.peer(seat));
        let mut careless = |seat: Seat, net: &mut Net| {
            let (body, at) = (bodies[seat.index()], [seat.index() as f32 * HERE[0], STANDING]);
            for _ in 0..net.ticks_due() {
                net.tick();
                assert_eq!(net.collide(body, [0.0, 0.0])?.step(), [0.0; 2]);
                net.update(body, Motion::at(at), &vec![])?;
                net.fire(body, Shot::new(LASER, at, [HERE[0] - 2.0 * at[0], 0.0]))?;
                net.set_ready(false)?;
                net.step_projectiles(&());
            }
            for event in read_events(net) {
                match event {
                    Event::HitProposed { hit, .. } if hit.tick.number() % 2 == 0 => {
                        net.refuse(&hit)?
                    }
                    Event::Hit(hit) if hit.target == body => {
                        net.announce(&Note::Point)?;
                        net.send_to(peers[1 - seat.index()], &Note::Number(1))?;
                        net.claim(Prize::new(0, 0))?;
                        net.set_solid(body, true)?;
                    }
                    Event::Closed { .. } => net.respawn(body, at)?,
                    _ => {}
                }
            }
            Ok(())
        };
        game.sim.run(ms(500 + delay), &mut careless).unwrap();
        if is_kicked {
            game.sim[host].kick(peers[1], "").unwrap();
        } else {
            game.sim[guest].leave();
        }
        game.sim.run(ms(12_000), &mut careless).unwrap();
        assert_eq!(game.sim[guest].status(), Status::Closed, "after {delay} ms");
        assert!(game.sim[guest].stats().calls_ignored > 0);
        assert_eq!(game.roster(host), [0]);
    }
}

#[test]
fn a_frame_gives_no_tick_before_joining_or_after_the_match() {
    let mut game = Match::new(1, 1, rough(100));
    let guest = game.dial();
    let mut events = Vec::new();
    let frame = |seat, net: &mut Net, now| {
        net.frame(now, &(), |net, event| {
            if seat == guest {
                events.push(event);
                if events.len() == 60 {
                    net.leave();
                }
            }
            Ok(())
        })
    };
    game.sim.play(ms(5000), frame).unwrap();
    assert!(matches!(events[0], Event::Joined { .. }));
    assert!(events[10..60].iter().all(|event| *event == Event::Tick));
    assert!(matches!(events[60..], [Event::Closed { .. }]));
}
