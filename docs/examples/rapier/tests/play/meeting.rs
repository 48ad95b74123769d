//! Three ways to combine jostle's contacts with rapier's, and whether players block under each.

use std::time::Duration;

use jostle::sim::Sim;
use jostle::{Error, Event};
use jostle_rapier::level::{Arena, SLOPE, SOLID, groups};
use jostle_rapier::player::{Pad, Player, SIZE};
use jostle_rapier::{Kickabout, Kind, Net, config};
use rapier2d::prelude::*;

use crate::{ROUND_TRIPS, lag};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    /// rapier gets the wanted step plus `Allowed::push`.
    PushOnly,
    /// rapier gets the wanted step, and a collider for the other player while `collides` says so.
    Filter,
    /// The same, plus the push.
    FilterAndPush,
    /// rapier gets `Allowed::step`, as in the game.
    WholeStep,
}

struct Runner {
    arena: Arena,
    player: Option<Player>,
    other: ColliderHandle,
}

impl Runner {
    fn new() -> Self {
        let mut arena = Arena::default();
        let other = ColliderBuilder::cuboid(SIZE.x / 2.0, SIZE.y / 2.0).enabled(false);
        let other = other.collision_groups(groups(SOLID, Group::ALL));
        Self { other: arena.physics.insert_collider(other, None), arena, player: None }
    }

    fn tick(&mut self, net: &mut Net, way: Way, pad: Pad) -> Result<(), Error> {
        let Some(player) = &mut self.player else { return Ok(()) };
        if way == Way::WholeStep {
            return player.tick(net, &self.arena, pad);
        }
        let mut step = player.wanted_step(pad);
        let allowed = net.collide(player.id, step)?;
        if way != Way::Filter {
            step.x += allowed.push();
        }
        if way != Way::PushOnly
            && let Some(other) = net.objects().find(|object| !object.is_own())
        {
            let collider = &mut self.arena.physics.colliders[self.other];
            collider.set_translation(other.position().into());
            collider.set_enabled(net.collides(player.id, other.id()));
            self.arena.physics.step();
        }
        let motion = player.move_through_level(&self.arena, step, pad);
        net.update(player.id, motion, &Kind::Player)
    }
}

#[derive(Clone, Copy, Debug)]
struct Scene {
    way: Way,
    round_trip: u64,
    on_slope: bool,
    anticipation: bool,
    seed: u64,
}

/// The x of the player who began on the left and of the other, as one screen draws them.
type Picture = [f32; 2];

impl Scene {
    /// One player runs at the other, who stands or runs too. These are both screens after 3 s of
    /// that, and again after 4 s.
    fn play(self) -> Result<Vec<[Picture; 2]>, Error> {
        let Self { way, seed, .. } = self;
        let left_seat = (seed % 2) as usize;
        let runs = [[1.0, -1.0], [1.0, 0.0], [1.0, -1.0], [0.0, -1.0]][(seed / 2 % 4) as usize];
        let gap = 1.0 + (seed % 25) as f32 * 0.2;
        let middle = if self.on_slope { 10.0 } else { -8.0 };
        let starts = [middle - gap / 2.0, middle + gap / 2.0];

        let config = config().anticipation(self.anticipation);
        let mut sim = Sim::<Kickabout>::new(seed);
        sim.set_lag(lag(self.round_trip))?;
        let host = sim.host(config.clone())?;
        let seats = [host, sim.join(host, config)?];
        let mut runners = [Runner::new(), Runner::new()];
        let mut pictures = Vec::new();
        for (seconds, runs) in [(4, [0.0; 2]), (3, runs), (1, runs)] {
            sim.run(Duration::from_secs(seconds), |seat, net| {
                let (runner, side) = (&mut runners[seat.index()], seat.index() ^ left_seat);
                for _ in 0..net.ticks_due() {
                    net.tick();
                    runner.tick(net, way, Pad { run: runs[side], ..Pad::default() })?;
                }
                while let Some(event) = net.next_event() {
                    if let Event::Joined { .. } = event {
                        let ground = SLOPE * f32::max(starts[side], 0.0);
                        let start = Vector::new(starts[side], ground + SIZE.y);
                        runner.player = Some(Player::spawn(net, start)?);
                    }
                }
                Ok(())
            })?;
            let id = |side: usize| runners[side ^ left_seat].player.as_ref().unwrap().id;
            let x = |seat, side| sim[seat].object(id(side)).unwrap().position()[0];
            pictures.push(seats.map(|seat| [x(seat, 0), x(seat, 1)]));
        }
        Ok(pictures.split_off(1))
    }
}

/// The seed also picks the gap, the host's side and who runs. Eight of them cover the last two.
fn scenes(way: Way, round_trip: u64, seeds: u64) -> impl Iterator<Item = Scene> {
    let kinds = [(false, false), (false, true), (true, false), (true, true)].into_iter();
    kinds.flat_map(move |(on_slope, anticipation)| {
        (0..seeds).map(move |seed| Scene { way, round_trip, on_slope, anticipation, seed })
    })
}

fn passes_through(scene: &Scene) -> bool {
    scene.play().unwrap().iter().flatten().any(|[left, right]| left > right)
}

#[test]
fn with_the_whole_step_players_come_to_rest_against_each_other() {
    for scene in ROUND_TRIPS.into_iter().flat_map(|ms| scenes(Way::WholeStep, ms, 16)) {
        let pictures = scene.play().unwrap();
        for ([before, _], [left, right]) in pictures[0].into_iter().zip(pictures[1]) {
            let touch = (0.75..1.1).contains(&((right - left) / SIZE.x));
            assert!(touch && (left - before).abs() < 0.05, "{pictures:?} in {scene:?}");
        }
    }
}

#[test]
fn with_the_push_or_the_filter_players_pass_through() {
    assert!(scenes(Way::PushOnly, 0, 8).any(|scene| passes_through(&scene)));
    assert!(scenes(Way::Filter, 300, 8).any(|scene| passes_through(&scene)));
}

#[test]
#[ignore = "it prints the docs' figures, from 4,800 matches"]
fn figures() {
    const SEEDS: u64 = 50;
    println!("Runs of {SEEDS} that pass through: flat, then slope; anticipation off, then on");
    for way in [Way::PushOnly, Way::Filter, Way::FilterAndPush, Way::WholeStep] {
        for ms in ROUND_TRIPS.into_iter().chain([500]) {
            let scenes: Vec<_> = scenes(way, ms, SEEDS).collect();
            let kinds = scenes.chunks(SEEDS as usize);
            let counts: Vec<_> =
                kinds.map(|kind| kind.iter().filter(|it| passes_through(it)).count()).collect();
            println!("{way:?} at {ms} ms: {counts:?}");
        }
    }
}
