//! How often a shot that is true on the shooter's screen counts, against targets that run, turn
//! and jump.

use std::collections::{BTreeMap, BTreeSet};

use jostle::{Config, Denial, Event, ObjectId, Rect, Shot, ShotId, View, WeaponId};

use crate::support::*;

#[derive(Clone, Copy, Default)]
struct Count {
    /// Hits on the shooter's screen, the hits that the target's owner confirmed, and both.
    predicted: usize,
    confirmed: usize,
    agreed: usize,
}

impl Count {
    fn confirmed_share(self) -> f64 {
        100.0 * self.agreed as f64 / self.predicted as f64
    }

    fn agreed_share(self) -> f64 {
        100.0 * self.agreed as f64 / (self.predicted + self.confirmed - self.agreed) as f64
    }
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

    fn launch(&mut self, shot: ShotId, at: [f32; 2], aim: [f32; 2]) {
        let step = aim.map(|part| part / distance(aim, [0.0; 2]) * 500.0 / 60.0);
        self.orbs.push(Orb { shot, at, step, ticks_left: 120 });
    }

    fn tick(&mut self, net: &Net, level: &[Rect]) {
        let enemies =
            Vec::from_iter(net.objects().filter(|object| !object.is_own()).map(|object| {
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

/// Everyone roams a walled yard, and shoots three times a second at where it draws an enemy.
fn brawl(
    config: Config,
    peers: usize,
    weapons: &[WeaponId],
    round_trip: u64,
    seconds: u64,
) -> Count {
    let mut game = Match::with(config, round_trip, peers, rough(round_trip));
    let half = 125.0 * peers as f32;
    game.walls = [-half, half].map(|x| Rect::new([x, -500.0], [20.0, 1000.0])).into();
    for seat in game.seats.clone() {
        game.spawn(seat, seat.index() as f32 * 100.0 - half / 2.0);
    }
    game.wait(1000);
    let mut dice = Dice::new(round_trip);
    let (level, mut screens) =
        (game.level(), Vec::from_iter((0..peers).map(|_| Screen::default())));
    game.play(seconds * 1000, |Turn { seat, net, player }| {
        let fighter = &mut player.fighters[0];
        fighter.roam(net.current_tick(), &mut dice);
        if dice.chance(0.03) {
            fighter.pose = Some(dice.pick(&[UPRIGHT, UPRIGHT, CROUCHED, REACHING]));
        }
        if dice.chance(0.05) {
            let enemies = net.objects().filter(|object| !object.is_own()).map(|o| o.position());
            let range = |at: &[f32; 2]| distance(*at, fighter.at);
            let [x, y] = enemies.min_by(|a, b| range(a).total_cmp(&range(b))).unwrap();
            let aim = [x - fighter.at[0] + 0.01, y - fighter.at[1] + dice.between(-24.0, 24.0)];
            let shot = net
                .fire(fighter.id, Shot::new(dice.pick(weapons), fighter.at, aim))
                .unwrap()
                .unwrap();
            if weapons == [ORB] {
                screens[seat.index()].launch(shot, fighter.at, aim);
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
        count.predicted += predicted.len();
        count.confirmed += confirmed.len();
        count.agreed += predicted.intersection(&confirmed).count();
    }
    count
}

fn table(seconds: u64, round_trips: &[u64]) {
    println!(
        "peers view         rtt | shooter-judged: hits confirmed uncompensated | target-judged: hits agreed unanticipated"
    );
    let rows = [(2, View::Interpolated), (8, View::Interpolated), (2, View::Predicted)];
    let mut misses = Vec::new();
    for ((peers, view), &rtt) in rows.iter().flat_map(|r| round_trips.iter().map(move |t| (*r, t)))
    {
        let (config, seconds) = (config().view(view), seconds * 2 / peers as u64);
        let instant = [BULLET, LASER, PUNCH, ARROW];
        let shooter = brawl(config.clone(), peers, &instant, rtt, seconds);
        let plain = brawl(config.clone().lag_compensation(false), peers, &instant, rtt, seconds);
        let target = brawl(config.clone(), peers, &[ORB], rtt, seconds);
        let unanticipated = brawl(config.anticipation(false), peers, &[ORB], rtt, seconds);
        println!(
            "{peers:5} {:12} {rtt:3} | {:20} {:8.2}% {:12.2}% | {:19} {:5.2}% {:12.2}%",
            format!("{view:?}"),
            shooter.predicted,
            shooter.confirmed_share(),
            plain.confirmed_share(),
            target.predicted + target.confirmed - target.agreed,
            target.agreed_share(),
            unanticipated.agreed_share(),
        );
        // A target that judges for itself honours no guess. The predicted view is one throughout,
        // and an anticipated body is one for as long as it closes in.
        let agrees = view == View::Predicted
            || (unanticipated.agreed_share() >= 95.0 && target.agreed_share() >= 65.0);
        if shooter.predicted < 200 || shooter.confirmed_share() < 99.0 || !agrees {
            misses.push((peers, view, rtt));
        }
    }
    assert_eq!(misses, []);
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
