//! Hits count at any lag, and every answer to one is final.

use jostle::{Denial, Event, Rect, Shot, Weapon};

use super::script::{Cue, play};
use super::{RIGHT, denials};
use crate::support::*;

#[test]
fn a_target_that_stands_still_is_hit_at_any_round_trip() {
    let splash = Weapon::projectile(900.0, ms(1000)).splash(80.0);
    for (round_trip, cap) in [(300, 600), (600, 600), (900, 600), (600, 100), (300, 0)] {
        let config = config().weapon(GRENADE, splash.clone()).rewind_cap(ms(cap));
        let (mut game, [a, b]) = Match::with(config, 1, 2, rough(round_trip)).stand([0.0, 50.0]);
        game.wait(2000);
        let weapons = [BULLET, LASER, PUNCH, ORB, ROCKET, GRENADE];
        for weapon in weapons.into_iter().cycle().take(120) {
            // A blast on the floor in front of the target, and every other shot straight at it.
            game.fire(a, weapon, if weapon == GRENADE { [0.5, 1.0] } else { RIGHT });
            game.wait(100);
        }
        game.wait(3000);
        assert_eq!(game[a].hits().len(), 120, "{round_trip} ms, {:?}", denials(&game, a));
        let ages = seen!(game[b], Event::HitProposed { rewind, .. } => rewind.age);
        assert!(ages.iter().all(|&age| age <= ms(cap + 1)), "{ages:?}");
    }
}

#[test]
fn a_claim_from_beyond_the_cap_is_too_old_only_if_it_misses_at_the_cap() {
    for (head_start, hit) in [(0, false), (400, true)] {
        let game = Match::with(config().rewind_cap(ms(200)), 4, 2, clean(600));
        let (mut game, [a, b]) = game.stand([0.0, 100.0]);
        game.wait(1000);
        game.fire(a, LASER, RIGHT);
        game.wait(head_start / 2);
        game.fighter(b).jump();
        game.wait(2000);
        let expected = if hit { vec![] } else { vec![Denial::TooOld] };
        assert_eq!((game[a].hits().len(), denials(&game, a)), (usize::from(hit), expected));
    }
}

#[test]
fn a_blast_still_reaches_a_body_whose_direct_hit_was_denied() {
    for (blink_to, splashed) in [(206.0, true), (600.0, false)] {
        let config = config().weapon(GRENADE, Weapon::projectile(600.0, ms(1000)).splash(80.0));
        let (mut game, [a, b]) = Match::with(config, 1, 2, clean(200)).stand([0.0, 200.0]);
        game.fire(a, GRENADE, RIGHT);
        game.wait(300);
        let id = game.fighter(b).id;
        game.fighter(b).at[0] = blink_to;
        game.sim[b].teleport(id, [blink_to, STANDING]).unwrap();
        game.wait(2000);
        assert_eq!(denials(&game, a), [Denial::Teleported]);
        assert_eq!(
            seen!(game[a], Event::Hit(hit) => hit.splash),
            Vec::from_iter(splashed.then_some(true))
        );
    }
}

#[test]
fn every_proposal_that_the_game_reads_can_be_refused_even_after_a_respawn() {
    for (gap, respawn_on_proposal) in (0..4).flat_map(|gap| [(gap, false), (gap, true)]) {
        let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 200.0]);
        let (id, mut shielded) = (game.fighter(b).id, false);
        for pause in [gap * 17, 1000] {
            game.fire(a, LASER, RIGHT);
            play(&mut game, pause, |Turn { seat, net, .. }, cue| {
                let Cue::Read(event) = cue else { return };
                let dies = match event {
                    Event::Hit(_) => seat == b,
                    Event::HitProposed { .. } => respawn_on_proposal,
                    _ => false,
                };
                if dies && !std::mem::replace(&mut shielded, true) {
                    net.respawn(id, [200.0, STANDING]).unwrap();
                }
                if let (true, Event::HitProposed { hit, .. }) = (shielded, event) {
                    net.refuse(hit).unwrap();
                }
            });
        }
        assert_eq!(game[a].hits().len() + denials(&game, a).len(), 2);
        assert!(!respawn_on_proposal || game[a].hits().is_empty());
    }
}

#[test]
fn a_verdict_that_is_long_overdue_is_not_taken_for_a_denial() {
    let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 60.0]);
    game.sim.set_path(b, a, cut()).unwrap();
    game.fire(a, ORB, RIGHT);
    game.wait(800);
    game.sim.set_path(b, a, None).unwrap();
    game.wait(2000);
    assert_eq!(seen!(game[a], Event::HitPredicted { .. } => ()).len(), 1);
    assert_eq!((game[a].hits().len(), denials(&game, a)), (1, vec![]));
}

#[test]
fn a_shooter_that_goes_at_once_cannot_poke_its_muzzle_through_a_wall() {
    for (way, walled) in
        ["despawn", "give", "leave"].into_iter().flat_map(|w| [(w, true), (w, false)])
    {
        let (mut game, [a, b]) = Match::standing(10, rough(100), [0.0, 60.0]);
        game.walls.extend(walled.then(|| Rect::from_corners([16.0, -200.0], [18.0, 0.0])));
        let (id, peer) = (game.fighter(a).id, game.peer(b));
        game.sim[a].fire(id, Shot::new(ORB, [30.0, STANDING], RIGHT)).unwrap();
        match way {
            "despawn" => game.sim[a].despawn(id).unwrap(),
            "give" => game.sim[a].give(id, peer).unwrap(),
            _ => game.sim[a].leave(),
        }
        game.wait(1000);
        assert_eq!(game[b].hits().len(), usize::from(!walled), "{way}");
    }
}
