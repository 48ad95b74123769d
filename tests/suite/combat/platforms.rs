//! Riders of one platform fight as they would on the ground, whoever owns the platform.

use jostle::sim::Seat;
use jostle::{Config, Ending, Event, Judge, Shot, Weapon};

use super::script::{Cue, play};
use super::{RIGHT, denials};
use crate::support::*;

/// Runs `scene` on a train and on a lift of each of three peers, with the second and the third
/// standing on it. It is given the match, the ground and words for a failure.
fn on_every_ride(
    config: &Config,
    xs: [f32; 2],
    mut scene: impl FnMut(&mut Match, [Seat; 3], Ground, &str),
) {
    for ground in [Ground::Train, Ground::Lift] {
        for (owner, round_trip) in [(0, 150), (1, 150), (2, 150), (1, 300), (2, 600)] {
            let mut game = Match::with(config.clone(), 1, 3, rough(round_trip));
            let seats = game.first();
            game.spawn(seats[1], xs[0]);
            game.spawn(seats[2], xs[1]);
            game.board(ground, seats[owner]);
            game.wait(1000);
            scene(
                &mut game,
                seats,
                ground,
                &format!("{ground:?} of peer {owner} at {round_trip} ms"),
            );
        }
    }
}

#[test]
fn every_kind_of_attack_hits_under_either_judge_and_is_drawn_on_the_platform() {
    for (judge, way) in
        [Judge::Shooter, Judge::Target].into_iter().flat_map(|j| [(j, 1.0), (j, -1.0)])
    {
        let config = config_with_headroom(PLATFORM_SPEED)
            .weapon(ORB, Weapon::projectile(800.0, ms(2000)).judge(judge))
            .weapon(LASER, Weapon::trace(60.0).judge(judge))
            .weapon(PUNCH, Weapon::melee(40.0, 4.0).active(ms(100)).judge(judge));
        on_every_ride(&config, [0.0, 56.0 * way], |game, [_, a, b], ground, ride| {
            let [shooter, target] = [a, b].map(|seat| game.fighter(seat).id);
            let mut weapons = vec![ORB, LASER, PUNCH];
            let mut wait = 0;
            play(game, 4500, |Turn { seat, net, player }, cue| match cue {
                Cue::Act if seat == a => {
                    if wait % 60 == 0
                        && let Some(weapon) = weapons.pop()
                    {
                        let shot = ground.shot(weapon, player.fighters[0].at, [way, 0.0]);
                        net.fire(shooter, shot).unwrap();
                    }
                    wait += 1;
                }
                Cue::Read(Event::Fired(fired)) => {
                    let off = distance(fired.origin, net.object(shooter).unwrap().position());
                    assert!(off <= 11.0, "fired {off} px from its shooter: {judge:?}, {ride}");
                }
                Cue::Read(Event::Impact(impact))
                    if matches!(impact.ending, Ending::Body { .. }) =>
                {
                    let off = distance(impact.point, net.object(target).unwrap().position());
                    assert!(off <= 30.0, "ended {off} px from its target: {judge:?}, {ride}");
                }
                _ => {}
            });
            assert_eq!((game[b].hits().len(), denials(game, a)), (3, vec![]), "{judge:?}, {ride}");
        });
    }
}

#[test]
fn a_blast_reaches_as_far_in_front_as_behind_and_is_drawn_beside_its_victim() {
    for (judge, way) in
        [Judge::Shooter, Judge::Target].into_iter().flat_map(|j| [(j, 1.0), (j, -1.0)])
    {
        let config = config().weapon(LASER, Weapon::trace(100.0).splash(40.0).judge(judge));
        on_every_ride(&config, [-136.0 * way, 0.0], |game, [_, a, b], _, ride| {
            let target = game.fighter(b).id;
            let Fighter { id, at, .. } = *game.fighter(a);
            game.sim[a].fire(id, Shot::new(LASER, at, [way, 0.0])).unwrap();
            play(game, 2000, |Turn { net, .. }, cue| {
                if let Cue::Read(Event::Impact(impact)) = cue {
                    let [x, y] = net.object(target).unwrap().position();
                    let off = distance(impact.point, [x - 36.0 * way, y]);
                    assert!(off <= 11.0, "the blast is {off} px off: {judge:?}, {ride}");
                }
            });
            let strengths = seen!(game[b], Event::Hit(hit) => hit.strength);
            let is_half = matches!(strengths[..], [strength] if (strength - 0.5).abs() < 0.15);
            assert!(is_half, "{strengths:?}: {judge:?}, {ride}");
        });
    }
}

#[test]
fn two_swings_clash_on_a_platform_under_either_judge() {
    for judge in [Judge::Shooter, Judge::Target] {
        let sword = Weapon::melee(40.0, 12.0).active(ms(100)).clashes(true).judge(judge);
        on_every_ride(&config().weapon(PUNCH, sword), [0.0, 60.0], |game, seats, _, ride| {
            let start = game.sim[seats[1]].current_tick() + 5;
            game.play(2000, |Turn { seat, net, player }| {
                if let Some(fighter) =
                    player.fighters.first().filter(|_| net.current_tick() == start)
                {
                    let aim = if seat == seats[1] { RIGHT } else { [-1.0, 0.0] };
                    net.fire(fighter.id, Shot::new(PUNCH, fighter.at, aim)).unwrap();
                }
            });
            for seat in seats {
                let clashes = seen!(game[seat], Event::Clash { .. } => ()).len();
                assert_eq!((clashes, game[seat].hits().len()), (1, 0), "{judge:?}, {ride}");
            }
        });
    }
}

#[test]
fn a_knockback_is_predicted_relative_to_the_platform() {
    let fist = Weapon::melee(40.0, 12.0).knockback([300.0, 0.0], ms(200));
    on_every_ride(&config().weapon(PUNCH, fist), [0.0, 50.0], |game, [_, a, b], _, ride| {
        let platform = game.platform.unwrap();
        let victim = game.fighter(b).id;
        let mut path = Vec::new();
        let mut flight = 0;
        game.fire(a, PUNCH, RIGHT);
        play(game, 2000, |Turn { seat, net, player }, cue| match cue {
            Cue::Read(Event::Hurt { .. }) => flight = 12,
            Cue::Act if seat == b => {
                player.fighters[0].run = if flight > 0 { 300.0 } else { 0.0 };
                flight -= 1;
            }
            Cue::Look if seat == a => {
                let [on, under] = [victim, platform].map(|id| net.object(id).unwrap().position());
                path.push([on[0] - under[0], on[1] - under[1]]);
            }
            _ => {}
        });
        assert!(path[6][0] > 60.0, "it has only got to {:?}: {ride}", path[6]);
        let strays = |[x, y]: &&[f32; 2]| !(44.0..125.0).contains(x) || (y - STANDING).abs() > 6.0;
        assert_eq!(path.iter().find(strays), None, "{ride}");
        assert!(distance(path[path.len() - 1], [110.0, STANDING]) < 0.5, "{ride}");
    });
}
