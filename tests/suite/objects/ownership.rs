//! Objects that change hands.

use jostle::{Event, Orphan};

use crate::support::*;

/// Makes a player simulate what it has been given, as a game would.
fn take_over(net: &Net, player: &mut Player) {
    for object in net.objects().filter(|object| object.is_own()) {
        if player.fighters.iter().all(|fighter| fighter.id != object.id()) {
            let mut fighter = Fighter::new(object.id(), object.latest_motion().position(), SIZE);
            (fighter.run, fighter.state) = (120.0, object.latest_state().clone());
            player.fighters.push(fighter);
        }
    }
}

#[test]
fn a_requested_object_changes_hands_with_never_two_owners_and_no_jump() {
    for (seed, from, to) in [(0, 0, 1), (1, 1, 0), (2, 1, 2), (3, 2, 1)] {
        let mut game = Match::new(seed, 3, rough(150));
        let (giver, taker) = (game.seats[from], game.seats[to]);
        let id = game.spawn(giver, 0.0);
        (game.fighter(giver).run, game.fighter(giver).state) = (120.0, vec![7]);
        game.wait(1000);
        game.sim[taker].request(id).unwrap();
        let (mut owns, mut drawn) = ([false; 3], [None; 3]);
        game.play(3000, |Turn { seat, net, player }| {
            for by in seen!(player, Event::Requested { by, .. } => *by) {
                net.give(id, by).unwrap();
                player.events.clear();
            }
            take_over(net, player);
            let object = net.object(id).unwrap();
            owns[seat.index()] = object.is_own();
            assert!(owns.iter().filter(|&&owns| owns).count() <= 1);
            let x = object.position()[0];
            let moved = x - drawn[seat.index()].replace(x).unwrap_or(x);
            assert!((-2.0..=8.0).contains(&moved), "{moved} px for {seat:?}, seed {seed}");
        });
        for &seat in &game.seats {
            let object = game.sim[seat].object(id).unwrap();
            assert_eq!((object.owner(), object.state()), (game.peer(taker), &vec![7]));
            assert!(object.position()[0] > 380.0, "it runs on");
        }
    }
}

#[test]
fn a_leavers_creep_is_adopted_and_its_character_removed() {
    for leaver in 0..2 {
        let mut game = Match::new(5, 3, rough(100));
        let (leaver, heir, other) = (game.seats[leaver], game.seats[1 - leaver], game.seats[2]);
        game.spawn(leaver, -100.0);
        let creep = game.spawn_as(leaver, [50.0, STANDING], SIZE, |b| b.orphan(Orphan::Adopt));
        game.wait(1000);
        game.sim[leaver].leave();
        game.play(3000, |turn| take_over(turn.net, turn.player));
        for seat in [heir, other] {
            let objects = Vec::from_iter(game.sim[seat].objects().map(|o| (o.id(), o.owner())));
            assert_eq!(objects, [(creep, game.peer(heir))]);
            assert!(game.sim[seat].object(creep).unwrap().position()[0] > 250.0);
        }
    }
}

#[test]
fn an_object_given_to_a_peer_that_is_leaving_is_not_left_without_an_owner() {
    for delay in (0..400).step_by(40) {
        let mut game = Match::new(delay, 3, rough(100));
        let [host, giver, leaver] = game.first();
        let id = game.spawn_as(giver, [0.0, STANDING], SIZE, |body| body.orphan(Orphan::Adopt));
        let to = game.peer(leaver);
        game.sim[leaver].leave();
        game.wait(delay);
        if game.sim[giver].give(id, to).is_ok() {
            game.wait(2000);
        }
        game.wait(500);
        let owns = [host, giver].map(|seat| game.sim[seat].object(id).unwrap().is_own());
        assert!(owns[0] != owns[1], "given after {delay} ms");
    }
}
