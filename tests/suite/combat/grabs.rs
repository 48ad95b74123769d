//! No ring of holders lasts.

use jostle::{Body, Denial, Event, Motion, ObjectId, Reaction, Shot};

use super::denials;
use super::script::{Cue, play};
use crate::support::*;

const HAND: [f32; 2] = [10.0, -48.0];

/// What a game does about grabs.
#[derive(Clone, Copy)]
struct Rules {
    predicts: bool,
    lets_go: bool,
}

#[derive(Clone, Copy)]
struct Wrestler {
    id: ObjectId,
    at: [f32; 2],
    held_by: Option<ObjectId>,
}

/// Wrestlers at these places, each of which grabs the next in the tick that `delays` gives it.
fn wrestle(game: &mut Match, places: &[[f32; 2]], delays: &[i64], rules: Rules) -> Vec<Wrestler> {
    let mut wrestlers = Vec::new();
    for (&at, seat) in places.iter().zip(game.seats.clone()) {
        let id = game.sim[seat].spawn(Body::new(at, [16.0; 2]), &vec![]).unwrap();
        wrestlers.push(Wrestler { id, at, held_by: None });
    }
    game.wait(1500);
    let start = game.sim[game.seats[0]].current_tick() + 5;
    play(game, 3000, |Turn { seat, net, .. }, cue| {
        let index = seat.index();
        let me = &mut wrestlers[index];
        match cue {
            Cue::Act => {
                if let Some(holder) = me.held_by.and_then(|holder| net.object(holder)) {
                    me.at = [0, 1].map(|axis| holder.position()[axis] + HAND[axis]);
                }
                net.update(me.id, Motion::at(me.at).with_platform(me.held_by), &vec![]).unwrap();
                if net.current_tick() == start + delays[index] && me.held_by.is_none() {
                    let next = places[(index + 1) % places.len()];
                    let aim = [0, 1].map(|axis| next[axis] - me.at[axis]);
                    net.fire(me.id, Shot::new(LASER, me.at, aim)).unwrap();
                }
            }
            Cue::Read(Event::HitPredicted { shot, target, .. }) if rules.predicts => {
                let reaction = Reaction::new().follow(me.id, HAND, 600.0);
                net.predict_reaction(*target, *shot, reaction).unwrap();
            }
            Cue::Read(Event::Hurt { hit, .. }) => me.held_by = Some(hit.shooter),
            Cue::Read(Event::Dislodged { .. }) if rules.lets_go => me.held_by = None,
            _ => {}
        }
    });
    wrestlers
}

const PAIR: [[f32; 2]; 2] = [[0.0, -500.0], [60.0, -500.0]];
const TRIO: [[f32; 2]; 3] = [[0.0, -500.0], [60.0, -500.0], [30.0, -550.0]];

#[test]
fn of_two_players_that_grab_each_other_the_first_holds_the_second() {
    for condition in Condition::ALL {
        for (seed, delays) in (0..).zip([[0, 0], [0, 1], [0, 3], [1, 0], [3, 0], [9, 0]]) {
            let mut game = condition.start(config(), seed, 2);
            let rules = Rules { predicts: true, lets_go: false };
            let wrestlers = wrestle(&mut game, &PAIR, &delays, rules);
            let first = usize::from(delays[1] < delays[0]);
            let scene = format!("{condition:?}, {delays:?}");
            assert_eq!(wrestlers[first].held_by, None, "{scene}");
            assert_eq!(wrestlers[1 - first].held_by, Some(wrestlers[first].id), "{scene}");
            assert!(denials(&game, game.seats[1 - first]).iter().all(|&it| it == Denial::Clashed));
        }
    }
}

#[test]
fn a_ring_is_broken_even_if_the_game_neither_predicts_its_grabs_nor_lets_go() {
    for condition in Condition::ALL {
        for places in [&PAIR[..], &TRIO[..]] {
            for (predicts, lets_go) in [(true, true), (false, true), (false, false)] {
                let scene = format!("{} at {condition:?}, {predicts}, {lets_go}", places.len());
                let mut game = condition.start(config(), 1, places.len());
                let wrestlers = wrestle(&mut game, places, &[0; 3], Rules { predicts, lets_go });
                let held = wrestlers.iter().filter(|it| it.held_by.is_some()).count();
                assert_eq!(held, places.len() - usize::from(lets_go), "{scene}");
                let host = &game.sim[game.seats[0]];
                assert!(
                    host.objects().any(|body| body.latest_motion().platform().is_none()),
                    "{scene}"
                );
                let top = host.objects().map(|body| body.position()[1]).fold(0.0, f32::min);
                assert!(top > -900.0, "they have climbed to {top}: {scene}");
                let dislodged = seen!(game[game.seats[0]], Event::Dislodged { .. } => ()).len();
                assert!(dislodged <= 1 && (predicts || dislodged == 1), "{scene}");
            }
        }
    }
}

#[test]
fn a_player_that_has_been_let_go_can_grab_back_at_once() {
    let (mut game, seats) = Match::standing(1, rough(150), [0.0, 50.0]);
    for (seat, way) in seats.into_iter().zip([1.0, -1.0]) {
        game.fire(seat, PUNCH, [way, 0.0]);
        play(&mut game, 600, |Turn { net, .. }, cue| {
            if let Cue::Read(Event::HitPredicted { shot, shooter, target, .. }) = cue {
                let reaction = Reaction::new().follow(*shooter, [50.0 * way, 0.0], 600.0);
                net.predict_reaction(*target, *shot, reaction).unwrap();
            }
        });
    }
    assert_eq!(game[seats[0]].hits().len(), 2);
}
