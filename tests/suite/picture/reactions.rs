//! Predicted reactions, as the attacker's and a bystander's screens show them.

use jostle::sim::{Seat, Sim};
use jostle::{Body, Error, Event, Motion, ObjectId, Reaction, Rect, Shot, Weapon};

use crate::combat::script::{self, Cue};
use crate::support::*;

const DT: f32 = 1.0 / 60.0;
const RUN: f32 = 300.0;
const HAND: [f32; 2] = [34.0, -10.0];
const FREEZE_TICKS: i64 = 6;
const PULL_TICKS: i64 = 18;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mechanic {
    Knockback,
    HitStop,
    Hook,
    /// It is thrown half a second later, by a message.
    Grab,
    Kick,
    Shove,
}

impl Mechanic {
    const ALL: [Self; 6] =
        [Self::Knockback, Self::HitStop, Self::Hook, Self::Grab, Self::Kick, Self::Shove];

    fn velocity(self) -> [f32; 2] {
        match self {
            Self::Knockback | Self::HitStop | Self::Grab => [600.0, -300.0],
            Self::Hook => [600.0, 0.0],
            Self::Kick => [700.0, -500.0],
            Self::Shove => [120.0, 0.0],
        }
    }

    fn reaction(self, attacker: ObjectId) -> Reaction {
        let (reaction, ticks) = (Reaction::new(), |count: i64| ms(count as u64 * 1000 / 60));
        match self {
            Self::Knockback | Self::Kick => reaction.launch(self.velocity()),
            Self::HitStop => reaction.freeze(ticks(FREEZE_TICKS)).launch(self.velocity()),
            Self::Hook => reaction.follow(attacker, HAND, 600.0).lasting(ticks(PULL_TICKS)),
            Self::Grab => reaction.follow(attacker, HAND, 600.0),
            Self::Shove => reaction.launch(self.velocity()).lasting(ticks(PULL_TICKS)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Doing {
    Standing,
    Running(f32),
    Jumping,
}

#[derive(Clone, Copy, Debug)]
struct Scene {
    mechanic: Mechanic,
    doing: Doing,
    denied: bool,
    /// Where the face of a wall behind the victim is.
    wall: f32,
    /// Whether the attacker's game has given a predictor. It knows the floor, and not the wall.
    predictor: bool,
    predicts: bool,
    round_trip: u64,
    seed: u64,
}

/// Gravity, the floor, and friction on it for whatever is faster than a run.
fn coast(motion: Motion) -> Motion {
    let ([x, y], [mut speed, fall]) = (motion.position(), motion.velocity());
    let y = (y + (fall + 30.0) * DT).min(STANDING);
    if y == STANDING && speed.abs() > RUN {
        speed -= 25.0_f32.copysign(speed);
    }
    motion
        .with_position([x + speed * DT, y])
        .with_velocity([speed, if y < STANDING { fall + 30.0 } else { 0.0 }])
}

/// The victim's own game.
struct Victim {
    id: ObjectId,
    motion: Motion,
    /// Ticks since the hit, and whether it has been thrown since.
    age: Option<i64>,
    thrown: bool,
}

impl Victim {
    fn step(&mut self, net: &mut Net, scene: &Scene, attacker: ObjectId) -> Result<(), Error> {
        let age = self.age.inspect(|age| self.age = Some(age + 1));
        let [at, holder] = [self.motion.position(), net.object(attacker).unwrap().position()];
        let way = [0, 1].map(|axis| holder[axis] + HAND[axis] - at[axis]);
        let pull = way.map(|part| part / DT * (10.0 / distance(way, [0.0; 2]).max(10.0)));
        let pulled = Motion::new([at[0] + pull[0] * DT, at[1] + pull[1] * DT], pull);
        let launched = coast(Motion::new(at, scene.mechanic.velocity()));
        self.motion = match (scene.mechanic, age) {
            (Mechanic::HitStop, Some(..FREEZE_TICKS)) => Motion::at(at),
            (Mechanic::HitStop, Some(FREEZE_TICKS)) => launched,
            (Mechanic::Hook, Some(..PULL_TICKS)) => pulled,
            (Mechanic::Hook | Mechanic::Shove, Some(PULL_TICKS)) => coast(Motion::at(at)),
            (Mechanic::Grab, Some(_)) if !self.thrown => pulled.with_platform(attacker),
            (_, Some(0)) => launched,
            (_, None) if scene.doing == Doing::Jumping && at[1] == STANDING => {
                coast(Motion::new(at, [0.0, -500.0]))
            }
            _ => coast(self.motion),
        };
        let ([x, y], limit) = (self.motion.position(), scene.wall - SIZE[0] / 2.0);
        if x > limit && self.motion.velocity()[0] > 0.0 {
            self.motion = Motion::new([limit, y], [0.0, self.motion.velocity()[1]]);
        }
        net.update(self.id, self.motion, &vec![])
    }
}

/// The attacker's screen from the tick in which it saw its hit.
#[derive(Debug, Default)]
struct Screen {
    drawn: Vec<[f32; 2]>,
    /// The victim's top speed on its own screen.
    top_speed: f32,
    /// The tick of the last reaction: the throw, or the hit.
    last_reaction: usize,
}

fn play(scene: Scene) -> Screen {
    let mut sim = Sim::<Brawl>::new(scene.seed);
    sim.set_lag(rough(scene.round_trip)).unwrap();
    let a = sim.host(config()).unwrap();
    let b = sim.join(a, config()).unwrap();
    let level = [
        Rect::from_corners([-1e5, 0.0], [1e5, 100.0]),
        Rect::from_corners([scene.wall, -1e3], [1e5, 0.0]),
    ];
    let idle = |_: Seat, net: &mut Net| Ok((0..net.ticks_due()).for_each(|_| _ = net.tick()));
    sim.run(ms(3000), idle).unwrap();
    let speed = if let Doing::Running(speed) = scene.doing { speed } else { 0.0 };
    // The hit comes a second after the victim sets off, at about x = 200.
    let start = [200.0 - speed * (1.0 - scene.round_trip as f32 / 2000.0), STANDING];
    let mut spawn =
        |seat: Seat, at| sim[seat].spawn(Body::new(at, SIZE).solid(false), &vec![]).unwrap();
    let from = [if scene.mechanic == Mechanic::Hook { 0.0 } else { 130.0 }, STANDING];
    let (attacker, id) = (spawn(a, from), spawn(b, start));
    sim.run(ms(1000), idle).unwrap();
    if scene.predictor {
        sim[a].set_predictor(|motion, _| coast(motion));
    }

    let mut victim =
        Victim { id, motion: Motion::new(start, [speed, 0.0]), age: None, thrown: false };
    let (fire_at, mut screen) = (sim[a].current_tick() + 60, Screen::default());
    let frame = |seat: Seat, net: &mut Net| {
        for _ in 0..net.ticks_due() {
            let now = net.tick();
            let seen = net.object(id).unwrap().position();
            if seat == b {
                victim.step(net, &scene, attacker)?;
                screen.top_speed =
                    screen.top_speed.max(distance(victim.motion.velocity(), [0.0; 2]));
            } else if now == fire_at {
                net.fire(attacker, Shot::new(LASER, from, [seen[0] - from[0], seen[1] - from[1]]))?;
            } else if now == fire_at + 30 && scene.mechanic == Mechanic::Grab && !scene.denied {
                net.broadcast(&Note::Number(0))?;
                screen.last_reaction = screen.drawn.len();
                if scene.predicts {
                    net.predict_reaction(
                        id,
                        None,
                        Reaction::new().launch(scene.mechanic.velocity()),
                    )?;
                }
            }
            net.step_projectiles(&level);
            screen
                .drawn
                .extend((seat == a && now >= fire_at).then(|| net.object(id).unwrap().position()));
        }
        while let Some(event) = net.next_event() {
            match event {
                Event::HitPredicted { shot, shooter, target, .. } if scene.predicts => {
                    net.predict_reaction(target, shot, scene.mechanic.reaction(shooter))?;
                }
                Event::HitProposed { hit, .. } if scene.denied => net.refuse(&hit)?,
                Event::Hit(_) if seat == b => victim.age = Some(0),
                Event::Message { .. } => (victim.age, victim.thrown) = (Some(0), true),
                _ => {}
            }
        }
        Ok(())
    };
    sim.run(ms(3500), frame).unwrap();
    assert!(victim.age.is_some() != scene.denied, "{scene:?}");
    screen
}

#[derive(Debug, Default)]
struct Worst {
    /// Ticks until the picture parts from the one without prediction, or freezes.
    reaction: usize,
    /// The drawn speed, as a share of the greater of the body's and the reaction's.
    speed: f32,
    /// Milliseconds beyond the round trip until the two pictures are the same for good.
    join: f32,
    in_wall: f32,
}

fn measure(scene: Scene, worst: &mut Worst) {
    let (with, without) = (play(scene), play(Scene { predicts: false, ..scene }));
    let apart =
        Vec::from_iter(with.drawn.iter().zip(&without.drawn).map(|(&a, &b)| distance(a, b) > 0.5));
    let is_frozen = |tick: usize| {
        scene.mechanic == Mechanic::HitStop && tick > 0 && with.drawn[tick] == with.drawn[0]
    };
    let reaction = (0..apart.len()).position(|tick| apart[tick] || is_frozen(tick));
    let reaction = reaction.unwrap_or_else(|| panic!("it never reacts in {scene:?}"));
    let joined = apart.iter().rposition(|&apart| apart).map_or(0, |last| last + 1);
    let join =
        joined.saturating_sub(with.last_reaction) as f32 * 1000.0 / 60.0 - scene.round_trip as f32;
    let steps = with.drawn[..=joined].windows(2).map(|two| distance(two[0], two[1]) / DT);
    let speed = steps.fold(0.0, f32::max)
        / with.top_speed.max(distance(scene.mechanic.velocity(), [0.0; 2]));
    let depths = with.drawn[..joined]
        .iter()
        .map(|at| (at[0] + SIZE[0] / 2.0 - scene.wall).max(at[1] - STANDING));
    let in_wall = depths.fold(0.0, f32::max);
    if reaction > 2 || speed > 1.5 || join > 500.0 || in_wall > 0.1 {
        println!("{scene:?}: {reaction} {speed} {join} {in_wall}");
    }
    (worst.reaction, worst.speed) = (worst.reaction.max(reaction), worst.speed.max(speed));
    (worst.join, worst.in_wall) = (worst.join.max(join), worst.in_wall.max(in_wall));
}

fn sweep(round_trips: &[u64], seeds: u64) -> Worst {
    let (mut worst, mut dice) = (Worst::default(), Dice::new(0));
    let doings = [Doing::Standing, Doing::Running(-RUN), Doing::Running(RUN), Doing::Jumping];
    for mechanic in Mechanic::ALL {
        for (doing, denied) in doings.into_iter().flat_map(|doing| [(doing, false), (doing, true)])
        {
            for (&round_trip, _) in
                round_trips.iter().flat_map(|it| (0..seeds).map(move |n| (it, n)))
            {
                let (wall, predictor) = (dice.pick(&[330.0, 5000.0]), dice.chance(0.5));
                let seed = dice.below(1000) as u64;
                let scene = Scene {
                    mechanic,
                    doing,
                    denied,
                    wall,
                    predictor,
                    predicts: true,
                    round_trip,
                    seed,
                };
                measure(scene, &mut worst);
            }
        }
    }
    println!("{round_trips:?} ms: {worst:?}");
    worst
}

fn assert_holds(Worst { reaction, speed, join, in_wall }: Worst) {
    assert!(reaction <= 2 && speed <= 1.5 && join <= 500.0 && in_wall <= 0.1);
}

#[test]
fn a_reaction_shows_at_once_and_joins_the_real_path_without_a_rush_or_a_wall() {
    assert_holds(sweep(&[0, 150, 300], 1));
}

#[test]
#[ignore = "long"]
fn reaction_figures() {
    assert_holds(sweep(&[0, 50, 100, 150, 200, 250, 300], 10));
    sweep(&[400], 10);
}

#[test]
fn a_reaction_is_drawn_at_once_but_never_for_the_owner_and_is_met_where_it_is_drawn() {
    let (mut game, [a, b, c]) = Match::standing(1, clean(200), [0.0, 32.0, -500.0]);
    let id = game.fighter(b).id;
    game.sim[a].predict_reaction(id, None, Reaction::new().launch([600.0, 0.0])).unwrap();
    game.fighter(a).run = 300.0;
    game.play(100, |Turn { seat, net, .. }| {
        assert_eq!(net.object(id).unwrap().position()[0] > 32.0, seat == a);
    });
    assert!(game.fighter(a).at[0] >= 25.0, "the body's past does not block");
    game.fighter(a).run = -300.0;
    game.wait(1500);
    for seat in [a, b, c] {
        let x = game.sim[seat].object(id).unwrap().position()[0];
        assert!((x - game.fighter(b).at[0]).abs() < 0.1, "the owner has the last word");
    }
}

#[test]
fn a_bystander_sees_a_knockback_as_soon_as_the_attacker_and_sees_it_taken_back() {
    for (by_weapon, shielded) in [(true, false), (false, false), (true, true)] {
        let fist = Weapon::melee(40.0, 12.0);
        let fist = if by_weapon { fist.knockback([400.0, 0.0], ms(200)) } else { fist };
        let mut game = Match::with(config().weapon(PUNCH, fist), 1, 3, rough(40));
        let [a, b, c] = game.first();
        [a, c].into_iter().for_each(|other| game.set_link(b, other, rough(300)));
        let (mut game, _) = game.stand([0.0, 50.0]);
        game.wait(2000);
        game[b].shielded = shielded;
        let victim = game.fighter(b).id;
        let mut punched = [None; 3];
        let mut flew = [None; 3];
        let mut flight = 0;
        game.fire(a, PUNCH, [1.0, 0.0]);
        script::play(&mut game, 1500, |Turn { seat, net, player }, cue| match cue {
            Cue::Read(Event::Fired(_)) => punched[seat.index()] = Some(net.current_tick()),
            Cue::Read(Event::HitPredicted { shot, .. }) if !by_weapon => {
                let reaction = Reaction::new().launch([400.0, 0.0]).lasting(ms(200));
                net.predict_reaction(victim, *shot, reaction).unwrap();
            }
            Cue::Read(Event::HitProposed { hit, .. }) if shielded => net.refuse(hit).unwrap(),
            Cue::Read(Event::Hurt { .. }) => flight = 12,
            Cue::Act if seat == b => {
                player.fighters[0].run = if flight > 0 { 400.0 } else { 0.0 };
                flight -= 1;
            }
            Cue::Look if net.object(victim).unwrap().position()[0] > 51.0 => {
                flew[seat.index()].get_or_insert(net.current_tick());
            }
            _ => {}
        });
        for seat in [a, c] {
            let waited = flew[seat.index()].unwrap() - punched[seat.index()].unwrap();
            assert!(waited <= 2, "peer {} waited {waited} ticks", seat.index());
            let x = game.sim[seat].object(victim).unwrap().position()[0];
            assert!((x - game.fighter(b).at[0]).abs() < 0.1 && (x > 100.0) != shielded);
        }
    }
}

#[test]
fn a_reaction_that_throws_a_body_at_the_players_own_stops_there() {
    for round_trip in [50, 150, 300] {
        let (mut game, [a, b]) = Match::standing(1, rough(round_trip), [0.0, 80.0]);
        let id = game.fighter(b).id;
        game.sim[a].predict_reaction(id, None, Reaction::new().launch([-600.0, 0.0])).unwrap();
        let mut nearest = f32::MAX;
        game.play(1500, |turn| nearest = nearest.min(turn.net.object(id).unwrap().position()[0]));
        assert!((27.9..32.1).contains(&nearest), "{nearest} px at {round_trip} ms");
        assert_eq!(game.fighter(a).at[0], 0.0, "a guess pushes nobody");
    }
}

#[test]
fn a_bad_reaction_is_an_error_that_names_it_and_one_for_an_own_or_vanished_object_does_nothing() {
    let (mut game, [a, b]) = Match::standing(2, clean(50), [0.0, 100.0]);
    let (own, other, new) = (game.fighter(a).id, game.fighter(b).id, Reaction::new());
    for (reaction, word) in [
        (new.launch([f32::NAN, 0.0]), "velocity"),
        (new.follow(own, [1e30, 0.0], 1.0), "offset"),
        (new.follow(own, HAND, 0.0), "speed"),
        (new.follow(own, HAND, f32::NAN), "speed"),
        (new.freeze(ms(1001)), "freeze"),
    ] {
        let error = game.sim[a].predict_reaction(other, None, reaction).unwrap_err().to_string();
        assert!(error.contains(word), "{error}");
    }
    game.sim[b].despawn(other).unwrap();
    game.wait(500);
    for id in [own, other] {
        let reaction = new.launch([600.0, 0.0]).lasting(std::time::Duration::MAX);
        game.sim[a].predict_reaction(id, None, reaction).unwrap();
    }
    game.wait(100);
    assert_eq!(game.sim[a].object(own).unwrap().position(), [0.0, STANDING]);
}
