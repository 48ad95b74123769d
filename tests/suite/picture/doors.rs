//! A player carries another through a door that teleports it, and lets go a moment later.

use jostle::{Body, Event, Motion, Shot};

use crate::support::*;

const FAR_ROOM: f32 = -1200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Release {
    Message,
    Punch,
}

fn carry(seed: u64, after: i32, release: Release) {
    let context = format!("seed {seed}, {release:?} after {after} ticks");
    let mut game = Match::new(seed, 3, rough(150));
    let [carrier, victim, _] = game.first();
    let holder = game.sim[carrier].spawn(Body::new([0.0, -200.0], SIZE), &vec![]).unwrap();
    let mut at = [0.0, -250.0];
    let held = game.sim[victim].spawn(Body::new(at, SIZE), &vec![]).unwrap();
    game.wait(800);
    let mut ticks = 0;
    let mut by = Some(holder);
    let script = |Turn { seat, net, player }: Turn<'_>| {
        if seat == carrier {
            ticks += 1;
            if ticks == 60 {
                net.teleport(holder, [0.0, FAR_ROOM]).unwrap();
            }
            match release {
                _ if ticks != 60 + after => {}
                Release::Message => net.broadcast(&Note::Number(0)).unwrap(),
                Release::Punch => {
                    net.fire(holder, Shot::new(PUNCH, [0.0, FAR_ROOM], [0.0, -1.0])).unwrap();
                }
            }
        } else if seat == victim {
            let lets_go = |event| matches!(event, &Event::Message { .. } | &Event::Hurt { .. });
            by.take_if(|_| player.events.iter().any(lets_go));
            if let Some([x, y]) = by.map(|id| net.object(id).unwrap().position()) {
                at = [x, y - 50.0];
            }
            net.update(held, Motion::at(at).with_platform(by), &vec![]).unwrap();
        }
    };
    game.play_and_draw(2500, script, |turn| {
        let y = turn.net.object(held).unwrap().smooth_position()[1];
        assert!(!(FAR_ROOM + 50.0..-300.0).contains(&y), "at {y} on {:?}, {context}", turn.seat);
    });
    assert!(by.is_none() && at[1] < FAR_ROOM, "held by {by:?} at {at:?}, {context}");
    assert!(distance(game.sim[carrier].object(held).unwrap().position(), at) < 0.1, "{context}");
}

#[test]
fn a_teleport_takes_its_rider_along_whenever_that_is_let_go() {
    for release in [Release::Message, Release::Punch] {
        for seed in 0..12 {
            [0, 1, 3, 6, 10, 30].into_iter().for_each(|after| carry(seed, after, release));
        }
    }
}
