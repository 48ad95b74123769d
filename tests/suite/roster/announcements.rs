//! Announcements in one order, and requests for an object that changes hands.

use jostle::{Body, Event};

use crate::support::*;

#[test]
fn ordered_announcements_arrive_once_and_in_one_order_though_the_arbiter_crashes() {
    for seed in 0..10 {
        let mut game = Match::with(config().timeout(ms(2000)), seed, 4, clean(100).loss(0.2));
        let ([host, member], mut sent) = (game.first(), [0; 5]);
        for step in 0..6 {
            game.play(700, |Turn { seat, net, .. }| {
                net.announce(&Note::Ranked(sent[seat.index()])).unwrap();
                sent[seat.index()] += 1;
            });
            match step {
                0 => _ = game.dial_with(member, config().timeout(ms(4000))),
                2 => game.sim.crash(host).unwrap(),
                _ => {}
            }
        }
        game.wait(8000);
        let order = &game.sim[member].match_state().ranked;
        for seat in game.sim.seats() {
            assert_eq!(&game.sim[seat].match_state().ranked, order, "seed {seed}");
            let own = order.iter().filter(|(from, _)| *from == game.peer(seat));
            assert!(own.map(|(_, number)| *number).eq(0..sent[seat.index()]), "seed {seed}");
        }
    }
}

#[test]
fn each_of_two_requests_reaches_an_owner_that_can_give_however_close_they_come() {
    for gap in 0..20 {
        let mut game = Match::new(gap as u64, 3, clean(100));
        let [host, ..] = game.first::<3>();
        let ball = game.sim[host].spawn(Body::new([0.0; 2], SIZE), &vec![]).unwrap();
        game.wait(1000);
        let (start, mut askers) = (game.sim[host].current_tick() + 10, Vec::new());
        let frame = |seat: jostle::sim::Seat, net: &mut Net| {
            for _ in 0..net.ticks_due() {
                if [None, Some(start), Some(start + gap)][seat.index()] == Some(net.tick()) {
                    net.request(ball)?;
                }
            }
            while let Some(event) = net.next_event() {
                if let Event::Requested { object, by, .. } = event {
                    askers.push(by.number());
                    net.give(object, by)?;
                }
            }
            Ok(())
        };
        game.sim.run(ms(3000), frame).unwrap();
        askers.sort();
        assert_eq!(askers, [1, 2], "{gap} ticks apart");
    }
}

#[test]
fn a_request_for_an_object_that_is_gone_first_is_refused() {
    for crash in [false, true] {
        let (mut game, [asker, owner]) = Match::standing(0, clean(100), [0.0, 100.0]);
        let object = game.fighter(owner).id;
        game.sim[asker].request(object).unwrap();
        if crash { game.sim.crash(owner) } else { game.sim[owner].despawn(object) }.unwrap();
        game.wait(11_000);
        assert_eq!(seen!(game[asker], Event::RequestRefused { object, .. } => *object), [object]);
    }
}
