//! The match clock and fixed ticks.

use std::collections::BTreeSet;

use jostle::sim::{Seat, Sim};
use jostle::{Event, MatchTime, Shot};

use crate::support::*;

#[test]
fn clocks_200_ppm_apart_agree_within_a_tick_for_an_hour_and_never_go_back() {
    let mut game = Match::new(1, 2, rough(100));
    let [host, guest] = game.first();
    game.sim.set_clock_error(host, -100.0).unwrap();
    game.sim.set_clock_error(guest, 100.0).unwrap();
    game.wait(1000);
    let network = game.sim.network().clone();
    let (mut times, mut leads, mut worst) = ([MatchTime::default(); 2], [None; 2], 0.0_f64);
    game.play(3_600_000, |Turn { seat, net, .. }| {
        assert!(net.match_time() >= std::mem::replace(&mut times[seat.index()], net.match_time()));
        leads[seat.index()] = Some(net.match_time().ticks() - network.now().as_secs_f64() * 60.0);
        if let [Some(a), Some(b)] = leads {
            worst = worst.max((a - b).abs());
        }
    });
    println!("the clocks were at most {worst:.2} ticks apart");
    assert!(worst < 1.0 && times[1].ticks() > 216_000.0, "{worst}");
}

#[test]
fn nothing_changes_when_every_counter_wraps_and_an_idle_object_still_updates() {
    let (mut game, [a, b]) = Match::standing(2, rough(80), [0.0, 5000.0]);
    let idle = game.spawn(a, -5000.0);
    let (mut sent, mut heard, mut fired) = (0, 0, 0);
    // Each tick sends a datagram with a chunk of both streams, so all 16-bit numbers wrap.
    for _ in 0..120 {
        game.play(10_000, |Turn { seat, net, player }| {
            if seat == a {
                player.fighters[0].run = if sent / 60 % 2 == 0 { 100.0 } else { -100.0 };
                let Fighter { id, at, .. } = player.fighters[0];
                net.fire(id, Shot::new(PUNCH, at, [1.0, 0.0])).unwrap();
                net.broadcast(&Note::Number(sent)).unwrap();
                sent += 1;
            } else if let Some(object) = net.object(idle) {
                assert_eq!(object.position(), [-5000.0, STANDING]);
            }
        });
        game[a].events.clear();
        for event in game[b].events.drain(..) {
            match event {
                Event::Message { message, .. } => {
                    assert_eq!(message, Note::Number(heard));
                    heard += 1;
                }
                Event::Fired(_) => fired += 1,
                _ => {}
            }
        }
    }
    game[a].fighters[1].at[0] = -4990.0;
    game.wait(1000);
    assert!(sent > 70_000);
    assert_eq!(heard + game[b].notes().len() as u32, sent);
    assert_eq!(fired + seen!(game[b], Event::Fired(_) => ()).len() as u32, sent);
    assert_eq!(game.sim[b].object(idle).unwrap().position(), [-4990.0, STANDING]);
}

#[test]
fn at_30_and_144_frames_a_second_a_tap_is_one_shot() {
    const TAPS: usize = 20;
    let (mut game, seats) = Match::standing(3, clean(100).jitter(ms(5)), [0.0, 2000.0]);
    let ids = seats.map(|seat| game.fighter(seat).id);
    for (seat, rate) in seats.into_iter().zip([30.0, 144.0]) {
        game.sim.set_frame_rate(seat, rate).unwrap();
    }
    // A press is latched until a tick takes it. At 144 most frames have no tick, and at 30 two.
    let (mut latched, mut ticks_per_frame, mut fired) = ([false; 2], BTreeSet::new(), [[0; 2]; 2]);
    for tap in 0..=TAPS {
        let mut pressed = [tap < TAPS; 2];
        let frame = |seat: Seat, net: &mut Net| {
            let me = seat.index();
            latched[me] |= std::mem::take(&mut pressed[me]);
            ticks_per_frame.insert(net.ticks_due());
            for _ in 0..net.ticks_due() {
                net.tick();
                if std::mem::take(&mut latched[me]) {
                    let at = net.object(ids[me]).unwrap().position();
                    net.fire(ids[me], Shot::new(BULLET, at, [0.0, -1.0]))?;
                }
                net.step_projectiles(&());
            }
            while let Some(event) = net.next_event() {
                if let Event::Fired(shot) = event {
                    fired[me][usize::from(shot.shooter == ids[1])] += 1;
                }
            }
            Ok(())
        };
        game.sim.run(ms(203), frame).unwrap();
    }
    assert!(ticks_per_frame.is_superset(&[0, 1, 2].into()), "{ticks_per_frame:?}");
    assert_eq!(fired, [[TAPS; 2]; 2]);
}

#[test]
fn at_30_and_144_frames_a_second_motion_is_smooth() {
    let (mut game, [slow, fast]) = Match::standing(3, clean(100).jitter(ms(5)), [0.0, 2000.0]);
    let rates = [30.0, 144.0];
    let ids = [slow, fast].map(|seat| {
        game.sim.set_frame_rate(seat, rates[seat.index()]).unwrap();
        game.fighter(seat).run = 240.0;
        game.fighter(seat).id
    });
    game.wait(3000);

    let mut drawn = [const { Vec::new() }; 2];
    for _ in 0..3000 {
        game.wait(1);
        for seat in [slow, fast] {
            let net = &game.sim[seat];
            drawn[seat.index()].push(ids.map(|id| net.object(id).unwrap().smooth_position()[0]));
        }
    }
    for (mut frames, rate) in drawn.into_iter().zip(rates) {
        frames.dedup();
        assert!(frames.len().abs_diff(3 * rate as usize) <= 2, "a frame showed no motion");
        for (pair, body) in frames.windows(2).flat_map(|pair| [(pair, 0), (pair, 1)]) {
            let speed = (pair[1][body] - pair[0][body]) * rate as f32;
            assert!((204.0..276.0).contains(&speed), "{speed} px/s at {rate} frames a second");
        }
    }
}

#[test]
fn after_a_stall_a_few_ticks_are_caught_up_and_the_rest_skipped() {
    let mut game = Match::new(4, 2, clean(100));
    let [host, guest] = game.first();
    game.sim.set_paused(guest, true).unwrap();
    game.wait(3000);
    game.sim.set_paused(guest, false).unwrap();
    let mut ticks = 0;
    game.play(5, |turn| ticks += u64::from(turn.seat == guest));
    assert_eq!(ticks, 8);
    assert!((170..175).contains(&game.sim[guest].stats().ticks_skipped));
    assert!((game.sim[guest].current_tick() - game.sim[host].current_tick()).abs() <= 1);
}

#[test]
fn an_engine_with_its_own_fixed_step_stays_on_the_match_clock_by_the_rate_hint() {
    let mut sim = Sim::<Brawl>::new(5);
    sim.set_lag(rough(100)).unwrap();
    let host = sim.host(config()).unwrap();
    let guest = sim.join(host, config()).unwrap();
    let (mut owed, mut speed, mut worst) = ([0.0; 2], [1.0; 2], 0.0_f64);
    let frame = |seat: Seat, net: &mut Net| {
        // The engine's step is 1% too long.
        owed[seat.index()] += 0.99 * speed[seat.index()];
        while owed[seat.index()] >= 1.0 {
            owed[seat.index()] -= 1.0;
            net.tick();
        }
        speed[seat.index()] = net.rate_hint();
        worst = worst.max((net.match_time() - MatchTime::from(net.current_tick())).abs());
        Ok(())
    };
    sim.run(ms(120_000), frame).unwrap();
    assert!(worst < 2.0, "{worst}");
    assert_eq!(sim[guest].stats().ticks_skipped, 0);
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let run = |seed| {
        let (mut game, [a, b]) = Match::standing(seed, rough(150), [0.0, 100.0]);
        game.fighter(a).run = 300.0;
        game.fire(b, ROCKET, [-1.0, 0.0]);
        game.wait(3000);
        (game[a].events.clone(), game.sim[a].stats())
    };
    assert_eq!(run(6), run(6));
    assert_ne!(run(6), run(7));
}
