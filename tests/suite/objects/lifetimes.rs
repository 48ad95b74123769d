//! Spawns and despawns happen when the picture reaches them.

use jostle::sim::Seat;
use jostle::{Body, Event, Lag, Motion, ObjectId, Shot, View};

use crate::support::*;

/// What one screen showed of a crate.
#[derive(Debug, Default)]
struct Sighting {
    /// Its x in each tick in which it was drawn.
    path: Vec<f32>,
    /// Its state, as read along with its `Spawned` and its `Despawned`.
    states: Vec<u8>,
}

/// The host throws a crate at 10 px a tick, and despawns it `life` ticks later in the state 2.
fn throw(game: &mut Match, life: u16) -> Vec<Sighting> {
    let mut sightings = Vec::from_iter(game.seats.iter().map(|_| Sighting::default()));
    let (mut thrown, mut age) = (None, 0);
    let frame = |seat: Seat, net: &mut Net| {
        let sighting = &mut sightings[seat.index()];
        for _ in 0..net.ticks_due() {
            net.tick();
            if seat.index() == 0 && age <= life {
                let id =
                    thrown.map_or_else(|| net.spawn(Body::new([0.0; 2], SIZE), &vec![1]), Ok)?;
                let motion = Motion::new([10.0 * f32::from(age), 0.0], [600.0, 0.0]);
                net.update(id, motion, &vec![1 + u8::from(age == life)])?;
                if age == life {
                    net.despawn(id)?;
                    assert!(net.object(id).is_none());
                }
                (thrown, age) = (Some(id), age + 1);
            }
            sighting.path.extend(net.objects().map(|object| object.position()[0]));
        }
        while let Some(event) = net.next_event() {
            if let Event::Spawned { object, .. } | Event::Despawned { object, .. } = event {
                sighting.states.push(net.object(object).expect("it can be read").state()[0]);
            }
        }
        Ok(())
    };
    game.sim.run(ms(2500), frame).unwrap();
    assert!(game.seats.iter().all(|&seat| game.sim[seat].object(thrown.unwrap()).is_none()));
    sightings
}

fn matches() -> impl Iterator<Item = Match> {
    let lines: [(usize, Lag); 3] =
        [(2, clean(100)), (2, clean(300)), (8, clean(100).jitter(ms(20)))];
    lines.into_iter().flat_map(|(peers, lag)| (0..3).map(move |seed| Match::new(seed, peers, lag)))
}

#[test]
fn an_object_is_drawn_moving_from_its_first_tick_to_its_last() {
    for mut game in matches() {
        for Sighting { path, .. } in throw(&mut game, 60).into_iter().skip(1) {
            assert!(path[0] <= 25.0 && path[1] > 0.0, "{path:?}");
            assert_eq!(path.last(), Some(&600.0));
            assert!((57..=64).contains(&path.len()), "{path:?}");
        }
    }
}

#[test]
fn an_object_can_be_read_with_its_events_and_ends_in_its_last_state_however_short_its_life() {
    for (view, life) in [View::Interpolated, View::Predicted]
        .into_iter()
        .flat_map(|view| [0, 1, 3, 30].map(|life| (view, life)))
    {
        for (seed, lag) in (0..).zip([clean(0), rough(150), rough(300).loss(0.3)]) {
            let mut game = Match::with(config().view(view), seed, 3, lag);
            for (peer, sighting) in throw(&mut game, life).into_iter().enumerate() {
                assert!(matches!(sighting.states[..], [_, 2]), "{sighting:?}");
                let last = sighting.path.last().copied();
                assert!(peer == 0 || last.is_some_and(|x| view == View::Predicted || x == 10.0 * f32::from(life)), "{sighting:?}");
            }
        }
    }
}

/// Every event that names `id` or may speak of it, by its variant.
fn story(player: &Player, id: ObjectId) -> Vec<String> {
    let may_speak_of_it = |event: &&Event<Brawl>| {
        matches!(event, Event::Announced { .. } | Event::Message { .. } | Event::PeerLeft { .. })
            || objects_named(event).contains(&id)
    };
    let variant = |event| format!("{event:?}").split([' ', '(']).next().unwrap().to_owned();
    player.events.iter().filter(may_speak_of_it).map(variant).collect()
}

#[test]
fn no_event_overtakes_the_spawn_that_it_follows() {
    const FROM: [f32; 2] = [0.0, STANDING];
    type Act = fn(&mut Net, ObjectId);
    let acts: [(Act, &[&str]); 6] = [
        (|net, id| _ = net.fire(id, Shot::new(BULLET, FROM, [-1.0, 0.0])), &["Fired"]),
        (
            |net, id| _ = net.fire(id, Shot::new(LASER, FROM, [1.0, 0.0])),
            &["Fired", "HitProposed", "Hit", "Hurt"],
        ),
        (|net, _| net.announce(&Note::Point).unwrap(), &["Announced"]),
        (|net, id| net.broadcast_about(&[id], &Note::Number(1)).unwrap(), &["Message"]),
        (|net, id| net.give(id, net.peers().last().unwrap()).unwrap(), &["OwnerChanged"]),
        (|net, _| net.leave(), &["Despawned", "PeerLeft"]),
    ];
    for (act, then) in acts {
        let mut game = Match::new(3, 3, clean(100).jitter(ms(40)));
        let [a, b, _] = game.first();
        game.spawn(b, 300.0);
        game.wait(1000);
        let id = game.spawn(a, 0.0);
        act(&mut game.sim[a], id);
        game.wait(3000);
        assert_eq!(story(&game[b], id), [&["Spawned"], then].concat());
    }
}

#[test]
fn a_body_and_the_one_that_replaces_it_are_never_drawn_together() {
    let (mut game, [a, b]) = Match::standing(4, rough(150), [0.0, 500.0]);
    for _ in 0..10 {
        let old = game[a].fighters.remove(0).id;
        game.sim[a].despawn(old).unwrap();
        game.spawn(a, 0.0);
        game.play(400, |turn| assert!(turn.seat != b || turn.net.objects().count() <= 2));
    }
    assert_eq!(game.sim[b].objects().count(), 2);
}

#[test]
fn a_handover_keeps_its_motion_and_state_even_if_the_new_owner_updates_before_reading_it() {
    let mut game = Match::new(5, 2, rough(100));
    let [a, b] = game.first();
    let (motion, peer) = (Motion::new([40.0, -8.0], [120.0, -60.0]), game.peer(b));
    let id = game.sim[a].spawn(Body::new([0.0; 2], SIZE), &vec![]).unwrap();
    game.sim[a].update(id, motion, &vec![7]).unwrap();
    game.sim[a].give(id, peer).unwrap();
    game.play(1000, |Turn { net, .. }| {
        if net.object(id).is_some_and(|object| object.is_own()) {
            net.update(id, Motion::at([0.0; 2]), &vec![]).unwrap();
        }
    });
    for seat in [a, b] {
        let last = seen!(game[seat], Event::OwnerChanged { handover, .. } => (handover.motion(), handover.state().clone()));
        assert_eq!(last, [(motion, vec![7])]);
    }
}

#[test]
fn no_spawn_or_despawn_is_reported_after_the_session_has_closed() {
    let mut game = Match::new(6, 2, clean(100).jitter(ms(40)));
    let [a, b] = game.first();
    let (peer, id) = (game.peer(b), game.spawn(a, 0.0));
    game.sim[a].despawn(id).unwrap();
    game.sim[a].kick(peer, "").unwrap();
    game.wait(3000);
    assert_eq!(story(&game[b], id), ["Spawned", "Despawned"]);
    assert!(matches!(game[b].events.last(), Some(Event::Closed { .. })));
}
