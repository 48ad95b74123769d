//! A replay shows what the live match did.

use std::collections::BTreeMap;

use jostle::{Body, Line, MatchTime, Motion, Orphan, Rect, Status, Tick};

use super::*;

/// One peer's recording, and the first picture that it drew in each tick.
struct Witness {
    seat: Seat,
    disk: Disk,
    read_before: usize,
    drawn: BTreeMap<Tick, Drawing>,
}

impl Witness {
    fn at(game: &mut Match, seat: Seat) -> Self {
        let (disk, read_before) = (Disk::of(game, seat), game[seat].events.len());
        Self { seat, disk, read_before, drawn: BTreeMap::new() }
    }
}

fn fight(game: &mut Match, witnesses: &mut [Witness], dice: &mut Dice, millis: u64) {
    let draw = |Turn { seat, net, .. }: Turn<'_>| {
        for witness in witnesses.iter_mut().filter(|it| it.seat == seat && net.me().is_some()) {
            witness.drawn.entry(net.current_tick()).or_insert_with(|| Drawing::of(net));
        }
    };
    game.play_and_draw(millis, |turn| brawl(turn, dice), draw);
}

/// A match on Wi-Fi with a late join, a pause and the host's crash, as two guests have recorded it.
fn eventful_match(seed: u64) -> (Match, Vec<Witness>) {
    let mut game = Match::new(seed, 3, clean(60));
    let [host, second, third] = game.first();
    game.walls = [-100.0, 700.0].map(|x| Rect::new([x, -500.0], [100.0, 1000.0])).into();
    for (seat, x) in [(host, 0.0), (second, 200.0), (third, 400.0)] {
        game.sim.set_line(seat, Line::wifi()).unwrap();
        game.spawn(seat, x);
    }
    game.sim[host].spawn(Body::new([50.0, -200.0], SIZE).orphan(Orphan::Adopt), &vec![7]).unwrap();
    game.sim.set_frame_rate(third, 25.0).unwrap();
    let (mut witnesses, dice) = (vec![Witness::at(&mut game, second)], &mut Dice::new(seed));
    fight(&mut game, &mut witnesses, dice, 6000);

    let late = game.dial();
    game.sim.set_line(late, Line::wifi()).unwrap();
    witnesses.extend([late, third].map(|seat| Witness::at(&mut game, seat)));
    while game.sim[late].status() != Status::Joined {
        fight(&mut game, &mut witnesses, dice, 100);
    }
    game.spawn(late, 300.0);
    fight(&mut game, &mut witnesses, dice, 6000);
    game.sim[late].pause().unwrap();
    fight(&mut game, &mut witnesses, dice, 2000);
    game.sim[third].announce(&Note::Ranked(1)).unwrap();
    fight(&mut game, &mut witnesses, dice, 2000);
    game.sim[second].unpause().unwrap();
    fight(&mut game, &mut witnesses, dice, 5000);
    game.sim.crash(host).unwrap();
    fight(&mut game, &mut witnesses, dice, 16_000);
    witnesses.iter().for_each(|witness| game.sim[witness.seat].stop_recording().unwrap());
    (game, witnesses)
}

#[test]
fn playback_has_the_events_and_the_pictures_of_the_live_match_also_after_any_seek() {
    for seed in 0..3 {
        let (game, witnesses) = eventful_match(seed);
        for Witness { seat, disk, read_before, drawn } in witnesses {
            let live = &game[seat].events[read_before..];
            assert!(all_events(&mut disk.replay()) == live, "seed {seed}, {seat:?}");
            let has = |kind: &str| live.iter().any(|event| format!("{event:?}").starts_with(kind));
            assert!(["Hit(", "Paused", "OwnerChanged", "PeerLeft", "Impact"].into_iter().all(has));

            let (mut replay, mut unseen) = (disk.replay(), Vec::from_iter(drawn.iter().rev()));
            while let Some((&tick, live)) = unseen.pop() {
                while replay.current_tick() < tick {
                    assert!(replay.step(|_, _| {}).unwrap());
                }
                Drawing::of(&replay).assert_is(live);
            }
            let (ticks, mut dice) = (Vec::from_iter(drawn.keys().copied()), Dice::new(seed));
            for tick in (0..150).map(|_| dice.pick(&ticks)).chain([ticks[0]]) {
                replay.seek(tick).unwrap();
                Drawing::of(&replay).assert_is(&drawn[&tick]);
            }
        }
    }
}

#[test]
fn it_plays_at_its_speed_and_moves_evenly_between_ticks() {
    let (mut game, [host, guest]) = Match::standing(1, clean(60), [0.0, 900.0]);
    let runner = game.sim[host].spawn(Body::new([0.0, -500.0], SIZE), &vec![]).unwrap();
    let disk = Disk::of(&mut game, guest);
    game.play(14_000, |Turn { seat, net, .. }| {
        let motion = Motion::new([2.0 * net.current_tick().number() as f32, -500.0], [120.0, 0.0]);
        if seat == host {
            net.update(runner, motion, &vec![]).unwrap();
        }
    });
    let mut replay = disk.replay();
    let x = |replay: &Replay<Brawl>| replay.object(runner).unwrap().smooth_position()[0];
    for speed in [0.0, 0.25, 1.0, 4.0] {
        replay.seek(*replay.span().start() + 180).unwrap();
        replay.set_speed(speed).unwrap();
        for _ in 0..400 {
            let before = x(&replay);
            replay.play(ms(5), |_, _| {}).unwrap();
            assert!((x(&replay) - before - 0.6 * speed as f32).abs() < 0.2, "at speed {speed}");
        }
    }
    let link = replay.peer_stats(game.peer(host)).unwrap();
    assert!((ms(60)..ms(100)).contains(&link.round_trip) && link.view_delay > ms(30), "{link:?}");

    assert!([-1.0, f64::NAN, f64::INFINITY].iter().all(|&speed| replay.set_speed(speed).is_err()));
    assert!(replay.seek(MatchTime::from_ticks(f64::NAN)).is_err());
    replay.set_speed(f64::MAX).unwrap();
    replay.play(std::time::Duration::MAX, |_, _| {}).unwrap();
    assert!(replay.is_over() && replay.current_tick() == *replay.span().end());
    replay.seek(MatchTime::from_ticks(f64::NEG_INFINITY)).unwrap();
    assert!(!replay.is_over() && replay.current_tick() == *replay.span().start());
}

#[test]
fn a_recording_goes_on_through_a_reconnection_that_sets_the_clock_back() {
    let (mut game, [host, second, lost]) = Match::standing(1, clean(60), [0.0, 100.0, 200.0]);
    let (disk, read_before) = (Disk::of(&mut game, lost), game[lost].events.len());
    [host, second].into_iter().for_each(|seat| game.set_link(seat, lost, cut()));
    game.wait(12_000);
    game.sim[host].pause().unwrap();
    game.wait(10_000);
    game.sim[host].unpause().unwrap();
    [host, second].into_iter().for_each(|seat| game.set_link(seat, lost, None));
    game.wait(4000);
    game.sim[lost].stop_recording().unwrap();

    let mut replay = disk.replay();
    assert!(all_events(&mut replay) == game[lost].events[read_before..]);
    assert!(replay.time() - replay.match_time() > 500.0);
    Drawing::of(&replay).assert_is(&Drawing::of(&game.sim[lost]));
    assert_eq!(replay.current_tick(), game.sim[lost].current_tick());
}

#[test]
fn a_game_that_calls_frame_gets_its_ticks_back_and_the_end_of_the_match() {
    let mut sim = jostle::sim::Sim::<Brawl>::new(1);
    let (host, disk, mut live) = (sim.host(config()).unwrap(), Disk::default(), Vec::new());
    sim[host].record(disk.clone()).unwrap();
    let mut play = |sim: &mut jostle::sim::Sim<Brawl>| {
        let mut note = |_: &mut Net, event| {
            live.push(event);
            Ok(())
        };
        sim.play(ms(1500), |_, net, now| net.frame(now, &(), &mut note)).unwrap();
    };
    play(&mut sim);
    sim[host].leave();
    play(&mut sim);
    assert!(matches!(live[..], [Event::Joined { .. }, .., Event::Closed { .. }]));
    assert!(live.contains(&Event::Tick) && all_events(&mut disk.replay()) == live);
}
