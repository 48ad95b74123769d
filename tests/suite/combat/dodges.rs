//! A defence that a player has chosen wins, and what a victim judges, it judges by its own screen.

use jostle::{Body, Config, Denial, Event, Judge, Motion, ObjectId, Shot, Tick, Weapon, WeaponId};

use super::script::{Cue, play};
use super::{RIGHT, denials};
use crate::support::*;

const ATTACKS: [WeaponId; 4] = [PUNCH, LASER, BULLET, ROCKET];

fn judged_by(judge: Judge) -> Config {
    config()
        .weapon(PUNCH, Weapon::melee(60.0, 8.0).active(ms(50)).judge(judge))
        .weapon(LASER, Weapon::trace(800.0).judge(judge))
        .weapon(BULLET, Weapon::projectile(600.0, ms(2000)).radius(4.0).judge(judge))
        .weapon(ROCKET, Weapon::projectile(600.0, ms(2000)).splash(60.0).judge(judge))
}

/// Ten attacks a second for a minute, at a target that dodges for 200 ms at a time if it `dodges`.
/// It gives how many attacks there were, how many hit, and why the others were denied.
fn barrage(judge: Judge, condition: Condition, dodges: bool) -> (usize, usize, Vec<Denial>) {
    let (mut game, [a, b]) = condition.start(judged_by(judge), 1, 2).stand([0.0, 60.0]);
    let mut dice = Dice::new(1);
    let mut dodges_until = Tick::default();
    let mut is_hittable = true;
    play(&mut game, 60_000, |Turn { seat, net, player }, cue| {
        let Fighter { id, at, .. } = player.fighters[0];
        let now = net.current_tick();
        match cue {
            Cue::Act if seat == a && now.number() % 6 == 0 => {
                net.fire(id, Shot::new(dice.pick(&ATTACKS), at, RIGHT)).unwrap();
            }
            // The dodge begins after the shots have flown, and before their events are read.
            Cue::Look if seat == b && dodges => {
                if dice.chance(0.03) {
                    dodges_until = now + 12;
                }
                is_hittable = now >= dodges_until;
                net.set_hittable(id, is_hittable).unwrap();
            }
            Cue::Read(Event::HitProposed { hit, .. }) => {
                assert!(is_hittable, "{hit:?} was proposed in a dodge, {judge:?}, {condition:?}");
            }
            _ => {}
        }
    });
    game.wait(3000);
    (seen!(game[a], Event::Fired(_) => ()).len(), game[a].hits().len(), denials(&game, a))
}

#[test]
fn no_hit_is_proposed_to_a_body_that_dodges_and_every_hit_counts_on_one_that_does_not() {
    for condition in Condition::ALL {
        for judge in [Judge::Shooter, Judge::Target] {
            let (fired, hits, _) = barrage(judge, condition, false);
            assert_eq!(hits, fired, "{judge:?}, {condition:?}");
            let (fired, hits, denials) = barrage(judge, condition, true);
            assert!((fired / 3..fired * 9 / 10).contains(&hits), "{hits} of {fired} hit");
            let is_dodge = |&it: &Denial| it == Denial::Unhittable || judge == Judge::Target;
            assert!(!denials.is_empty() && denials.iter().all(is_dodge), "{denials:?}");
        }
    }
}

#[test]
fn a_bullet_that_passes_during_a_dodge_is_denied_though_its_claim_comes_after_it() {
    let (mut game, [a, b]) = Match::standing(1, clean(300), [0.0, 600.0]);
    game.fire(a, BULLET, RIGHT);
    play(&mut game, 2000, |Turn { seat, net, player }, cue| {
        if seat == b && matches!(cue, Cue::Act) {
            let is_near = net.projectiles().any(|shot| (shot.position[0] - 600.0).abs() < 60.0);
            net.set_hittable(player.fighters[0].id, !is_near).unwrap();
        }
    });
    assert_eq!((game[a].hits().len(), denials(&game, a)), (0, vec![Denial::Unhittable]));
}

const WIND_UP: i64 = 20;
/// Each duel has a strike this often, in ticks.
const PERIOD: i64 = 150;

/// A creep of the host's, and the player that it attacks.
struct Duel {
    creep: ObjectId,
    at: [f32; 2],
    weapon: WeaponId,
    is_far: bool,
    /// The same seed in every match, so that each plays the same dodges.
    dice: Dice,
    /// The strike that the player last saw coming, and when it will react to it.
    seen: i64,
    reacts_at: Tick,
    rolls: bool,
}

impl Duel {
    fn attack(&self, net: &mut Net, time: i64) {
        let strike = (time / PERIOD + 1).to_le_bytes().to_vec();
        net.update(self.creep, Motion::at(self.at), &strike).unwrap();
        if time % PERIOD == WIND_UP {
            net.fire(self.creep, Shot::new(self.weapon, self.at, RIGHT)).unwrap();
        }
    }

    /// Jumps or rolls some time after it sees the wind-up, or a shot from afar come near.
    fn defend(&mut self, net: &mut Net, fighter: &mut Fighter) {
        let now = net.current_tick();
        let state = net.object(self.creep).unwrap().state().clone();
        let strike = state.try_into().map_or(0, i64::from_le_bytes);
        let is_near = |at: [f32; 2]| distance(at, fighter.at) < 220.0;
        let has_warning = !self.is_far || net.projectiles().any(|shot| is_near(shot.position));
        if strike > self.seen && has_warning {
            self.seen = strike;
            self.reacts_at = now + 6 + self.dice.below(24) as i64;
            self.rolls = self.dice.chance(0.5);
        }
        if self.rolls {
            net.set_hittable(fighter.id, !(0..18).contains(&(now - self.reacts_at))).unwrap();
        } else if now == self.reacts_at {
            fighter.jump();
        }
    }
}

/// The host's and the guest's shares of escapes, in per cent of `strikes` for each.
fn escapes(mut game: Match, strikes: i64) -> [f64; 2] {
    let seats @ [host, _] = game.first();
    let kinds = [(PUNCH, 50.0), (LASER, 300.0), (BULLET, 65.0), (BULLET, 800.0)];
    let mut duels = seats.map(|seat| {
        Vec::from_iter((0_u8..).zip(kinds).map(|(index, (weapon, range))| {
            let x = 5000.0 * f32::from(index) + 30_000.0 * seat.index() as f32;
            game.spawn(seat, x);
            let at = [x - range, STANDING];
            let creep = game.sim[host].spawn(Body::new(at, SIZE).solid(false), &vec![]).unwrap();
            let dice = Dice::new(index.into());
            let is_far = range > 500.0;
            Duel {
                creep,
                at,
                weapon,
                is_far,
                dice,
                seen: 0,
                reacts_at: Tick::default(),
                rolls: false,
            }
        }))
    });
    game.wait(2000);
    let start = game.sim[host].current_tick() + 1;
    let length = strikes / kinds.len() as i64 * PERIOD;
    game.play(length as u64 * 1000 / 60 + 2000, |Turn { seat, net, player }| {
        let time = net.current_tick() - start;
        if seat == host && time < length {
            duels.iter().flatten().for_each(|duel| duel.attack(net, time));
        }
        for (duel, fighter) in duels[seat.index()].iter_mut().zip(&mut player.fighters) {
            duel.defend(net, fighter);
        }
    });
    assert_eq!(seen!(game[host], Event::Fired(_) => ()).len() as i64, 2 * strikes);
    seats.map(|seat| {
        let hits = seen!(game[seat], Event::Hurt { .. } => ()).len();
        100.0 * (1.0 - hits as f64 / strikes as f64)
    })
}

#[test]
fn in_a_thousand_dodges_a_guest_escapes_as_often_as_the_host() {
    let config = judged_by(Judge::Target);
    let [_, without_lag] = escapes(Match::with(config.clone(), 1, 2, clean(0)), 1000);
    println!("no lag: {without_lag:.1}%");
    assert!((30.0..70.0).contains(&without_lag), "the dodges must be neither easy nor hopeless");
    for condition in Condition::ALL.into_iter().chain([Condition::Rough(450)]) {
        let [host, guest] = escapes(condition.start(config.clone(), 1, 2), 1000);
        println!("{condition:?}: the host escapes {host:.1}%, and the guest {guest:.1}%");
        let gaps = [host - guest, host - without_lag, guest - without_lag];
        assert!(gaps.iter().all(|gap| gap.abs() <= 2.0), "{condition:?}");
    }
}

/// A jab launches the victim, and a thrust follows where the attacker sees it land. The victim
/// jumps as soon as the jab is over, if it `steers`.
fn combo_lands(judge: Judge, condition: Condition, steers: bool) -> bool {
    let jab = Weapon::melee(40.0, 8.0).knockback([300.0, 0.0], ms(100));
    let thrust = Weapon::melee(90.0, 4.0).judge(judge);
    let config = config().weapon(PUNCH, jab).weapon(LASER, thrust);
    let (mut game, [a, b]) = condition.start(config, 1, 2).stand([0.0, 50.0]);
    let mut since = [None; 2];
    game.fire(a, PUNCH, RIGHT);
    play(&mut game, 2000, |Turn { seat, net, player }, cue| {
        let fighter = &mut player.fighters[0];
        let now = net.current_tick();
        match (cue, since[seat.index()].map(|then| now - then)) {
            (Cue::Read(Event::HitPredicted { .. } | Event::Hurt { .. }), None) => {
                since[seat.index()] = Some(now);
            }
            (Cue::Act, Some(1)) if seat == b => fighter.run = 300.0,
            (Cue::Act, Some(7)) if seat == b => {
                fighter.run = 0.0;
                if steers {
                    fighter.jump();
                }
            }
            (Cue::Act, Some(14)) if seat == a => {
                let victim = net.objects().find(|body| !body.is_own()).unwrap().position();
                let aim = [0, 1].map(|axis| victim[axis] - fighter.at[axis]);
                net.fire(fighter.id, Shot::new(LASER, fighter.at, aim)).unwrap();
            }
            _ => {}
        }
    });
    game[b].hits().len() == 2
}

#[test]
fn the_judge_decides_whether_a_victim_can_steer_out_of_a_combo() {
    for round_trip in [150, 300] {
        let condition = Condition::Rough(round_trip);
        assert!(combo_lands(Judge::Shooter, condition, true), "{condition:?}");
        assert!(combo_lands(Judge::Target, condition, false), "{condition:?}");
        assert!(!combo_lands(Judge::Target, condition, true), "{condition:?}");
    }
}

#[test]
fn a_shot_from_afar_skips_ahead_and_one_from_close_by_leaves_its_muzzle() {
    for (range, skips) in [(100.0, 0.0..9.0), (300.0, 9.0..60.0), (900.0, 150.0..250.0)] {
        let (mut game, [a, b]) = Match::standing(1, clean(300), [0.0, range]);
        game.fire(a, ORB, RIGHT);
        game.until("the shot", |game| game.sim[b].projectiles().count() == 1);
        let first_seen = game.sim[b].projectiles().next().unwrap().first_seen[0];
        assert!(skips.contains(&first_seen), "{first_seen} px at a range of {range}");
    }
}
