//! How often a shot that is true on the shooter's screen counts, against targets that run, turn
//! and jump.

use std::collections::{BTreeMap, BTreeSet};

use jostle::{Config, Denial, Event, ObjectId, Rect, ShotId, Side, View, WeaponId};

use crate::support::*;

#[derive(Clone, Copy, Default)]
struct Count {
    fired: usize,
    /// Hits on the shooter's screen, the hits that the target's owner confirmed, and both.
    predicted: usize,
    confirmed: usize,
    agreed: usize,
}

impl Count {
    fn plus(self, other: Self) -> Self {
        Self {
            fired: self.fired + other.fired,
            predicted: self.predicted + other.predicted,
            confirmed: self.confirmed + other.confirmed,
            agreed: self.agreed + other.agreed,
        }
    }

    fn hit_share(self) -> f64 {
        100.0 * self.confirmed as f64 / self.fired as f64
    }

    fn confirmed_share(self) -> f64 {
        100.0 * self.agreed as f64 / self.predicted as f64
    }

    fn agreed_share(self) -> f64 {
        100.0 * self.agreed as f64 / (self.predicted + self.confirmed - self.agreed) as f64
    }
}

fn enemies(net: &Net) -> impl Iterator<Item = jostle::Object<'_, Brawl>> {
    net.objects().filter(|object| !object.is_own() && object.is_solid())
}

/// An orb as its shooter would see it fly, worked out here in small steps. The session's own
/// prediction cannot serve: a verdict that arrives first ends the flight before it is made.
struct Orb {
    shot: ShotId,
    at: [f32; 2],
    step: [f32; 2],
    ticks_left: u32,
}

/// A shooter's screen.
#[derive(Default)]
struct Screen {
    orbs: Vec<Orb>,
    drawn: BTreeMap<ObjectId, [f32; 2]>,
    hits: Vec<(ShotId, ObjectId)>,
}

impl Screen {
    const STEPS: u8 = 32;

    fn launch(&mut self, shot: ShotId, at: [f32; 2], aim: [f32; 2], ground: Ground) {
        let velocity = aim.map(|part| part / distance(aim, [0.0; 2]) * 500.0);
        let step = [0, 1].map(|axis| (velocity[axis] + ground.velocity()[axis]) / 60.0);
        self.orbs.push(Orb { shot, at, step, ticks_left: 120 });
    }

    fn tick(&mut self, net: &Net, level: &[Rect]) {
        let enemies = Vec::from_iter(enemies(net).map(|object| {
            let now = object.position();
            let was = self.drawn.insert(object.id(), now).unwrap_or(now);
            (object, [now[0] - was[0], now[1] - was[1]])
        }));
        self.orbs.retain_mut(|orb| {
            for left in (0..Self::STEPS).rev().map(|left| f32::from(left) / f32::from(Self::STEPS))
            {
                orb.at = [0, 1].map(|axis| orb.at[axis] + orb.step[axis] / f32::from(Self::STEPS));
                if level.iter().any(|wall| wall.overlaps(&Rect::new(orb.at, [0.0; 2]))) {
                    return false;
                }
                for (enemy, moved) in &enemies {
                    let relative = Rect::new([0, 1].map(|i| orb.at[i] + moved[i] * left), [8.0; 2]);
                    if enemy.hitboxes().any(|(_, hitbox)| hitbox.overlaps(&relative)) {
                        self.hits.push((orb.shot, enemy.id()));
                        return false;
                    }
                }
            }
            orb.ticks_left -= 1;
            orb.ticks_left > 0
        });
    }
}

const INSTANT: [WeaponId; 4] = [BULLET, LASER, PUNCH, ARROW];

#[derive(Clone, Copy)]
struct Yard {
    peers: usize,
    condition: Condition,
    ground: Ground,
    /// Whether two players keep at least 600 px apart.
    is_wide: bool,
    seed: u64,
    seconds: u64,
}

/// Everyone roams a walled yard, and shoots three times a second at where it draws an enemy.
fn brawl(config: Config, weapons: &[WeaponId], yard: Yard) -> Count {
    let Yard { peers, condition, ground, is_wide, seed, seconds } = yard;
    let mut game = condition.start(config, seed, peers);
    game.board(ground, game.seats[seed as usize % peers]);
    let half = if is_wide { 480.0 } else { 125.0 * peers as f32 };
    game.walls = [-half, half].map(|x| Rect::new([x, -500.0], [20.0, 1000.0])).into();
    for seat in game.seats.clone() {
        let index = seat.index() as f32;
        game.spawn(seat, if is_wide { index * 800.0 - 400.0 } else { index * 100.0 - half / 2.0 });
    }
    game.wait(1000);
    let mut dice = Dice::new(seed);
    let (level, mut screens) =
        (game.level(), Vec::from_iter((0..peers).map(|_| Screen::default())));
    game.play(seconds * 1000, |Turn { seat, net, player }| {
        let fighter = &mut player.fighters[0];
        fighter.roam(net.current_tick(), &mut dice);
        if is_wide && fighter.offset()[0].abs() < 305.0 {
            fighter.facing = if seat.index() == 0 { Side::Left } else { Side::Right };
            fighter.run = 300.0 * fighter.facing.sign();
        }
        if dice.chance(0.03) {
            fighter.pose = Some(dice.pick(&[UPRIGHT, UPRIGHT, CROUCHED, REACHING]));
        }
        if dice.chance(0.05) {
            let enemies = enemies(net).map(|enemy| enemy.position());
            let range = |at: &[f32; 2]| distance(*at, fighter.at);
            let [x, y] = enemies.min_by(|a, b| range(a).total_cmp(&range(b))).unwrap();
            let aim = [x - fighter.at[0] + 0.01, y - fighter.at[1] + dice.between(-24.0, 24.0)];
            let shot = net
                .fire(fighter.id, ground.shot(dice.pick(weapons), fighter.at, aim))
                .unwrap()
                .unwrap();
            if weapons == [ORB] {
                screens[seat.index()].launch(shot, fighter.at, aim, ground);
            }
        }
        screens[seat.index()].tick(net, &level);
    });
    game.play(3000, |turn| screens[turn.seat.index()].tick(turn.net, &level));

    let mut count = Count::default();
    for &seat in &game.seats {
        let (player, me) = (&game[seat], game.peer(seat));
        let predicted = seen!(player, Event::HitPredicted { shot, target, .. } => (*shot, *target));
        let confirmed = seen!(player, Event::Hit(h) if h.shot.peer() == me => (h.shot, h.target));
        let denied: Vec<Denial> = seen!(player, Event::HitDenied { reason, .. } => *reason);
        let [predicted, confirmed] = [predicted, confirmed].map(BTreeSet::from_iter);
        assert!(predicted.difference(&confirmed).count() <= denied.len(), "a prediction is open");
        let on_screen = BTreeSet::from_iter(screens[seat.index()].hits.iter().copied());
        let predicted = if weapons == [ORB] { on_screen } else { predicted };
        count.fired += seen!(player, Event::Fired(it) if it.shot.peer() == me => ()).len();
        count.predicted += predicted.len();
        count.confirmed += confirmed.len();
        count.agreed += predicted.intersection(&confirmed).count();
    }
    count
}

fn table(seconds: u64, round_trips: &[u64]) {
    println!(
        "peers view rtt | shooter-judged: hits confirmed uncompensated | target-judged: agreed near, far"
    );
    let rows = [(2, View::Interpolated), (8, View::Interpolated), (2, View::Predicted)];
    let mut misses = Vec::new();
    for ((peers, view), &rtt) in rows.iter().flat_map(|r| round_trips.iter().map(move |t| (*r, t)))
    {
        let config = config().view(view);
        let condition = Condition::Rough(rtt);
        let seconds = seconds * 2 / peers as u64;
        let yard =
            Yard { peers, condition, ground: Ground::Floor, is_wide: false, seed: rtt, seconds };
        let shooter = brawl(config.clone(), &INSTANT, yard);
        let plain = brawl(config.clone().lag_compensation(false), &INSTANT, yard);
        let near = brawl(config.clone(), &[ORB], yard);
        let far = (peers == 2).then(|| brawl(config, &[ORB], Yard { is_wide: true, ..yard }));
        println!(
            "{peers} {view:?} {rtt} | {} {:.2}% {:.2}% | {} {:.1}%, {:.1?}",
            shooter.predicted,
            shooter.confirmed_share(),
            plain.confirmed_share(),
            near.predicted,
            near.agreed_share(),
            far.map(|far| (far.predicted, far.agreed_share())),
        );
        // A target that judges for itself honours no guess, and the predicted view is one.
        let agrees = view == View::Predicted || far.is_none_or(|far| far.agreed_share() >= 90.0);
        if shooter.predicted < 200 || shooter.confirmed_share() < 99.0 || !agrees {
            misses.push((peers, view, rtt));
        }
    }
    assert_eq!(misses, []);
}

/// Three players fight `matches` of five minutes on each ground. The share of target-judged shots
/// that hit may differ from that on the floor by `allowed` points, and the share of shooter-judged
/// hits that are confirmed by one.
fn compare_grounds(matches: u64, conditions: &[Condition], allowed: f64) {
    let mut misses = Vec::new();
    for &condition in conditions {
        let [floor, train, lift] = Ground::ALL.map(|ground| {
            let count = |weapons: &[WeaponId], matches| {
                let yard = |seed| Yard { peers: 3, condition, ground, is_wide: false, seed, seconds: 300 };
                let play = |seed| brawl(config_with_headroom(PLATFORM_SPEED), weapons, yard(seed));
                (0..matches).map(play).fold(Count::default(), Count::plus)
            };
            let shooter = count(&INSTANT, matches.min(3));
            let target = count(&[ORB], matches);
            println!(
                "{condition:?}, {ground:?}: {:.2}% of {} hits confirmed, {:.1}% of {} target-judged shots hit",
                shooter.confirmed_share(),
                shooter.predicted,
                target.hit_share(),
                target.fired,
            );
            [shooter.confirmed_share(), target.hit_share()]
        });
        let is_near =
            |it: [f64; 2]| (it[0] - floor[0]).abs() <= 1.0 && (it[1] - floor[1]).abs() <= allowed;
        if !is_near(train) || !is_near(lift) {
            misses.push(condition);
        }
    }
    assert_eq!(misses, []);
}

#[test]
fn shots_on_a_train_and_on_a_lift_hit_as_on_the_floor() {
    compare_grounds(1, &[Condition::Rough(200)], 4.0);
}

#[test]
#[ignore = "long"]
fn aim_on_platforms() {
    compare_grounds(15, &Condition::ALL, 1.0);
}

#[test]
fn what_hits_on_the_shooters_screen_counts() {
    table(180, &[200]);
}

#[test]
#[ignore = "long"]
fn aim_figures() {
    table(1200, &[50, 100, 150, 200]);
}
