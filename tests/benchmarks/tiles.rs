//! A thousand projectiles on a small tile map and on a large one: `cargo bench --bench tiles`.
//!
//! One tile in fifty is solid, and the shots start all over the map and bounce. The time is that of
//! `step_projectiles` alone.

#[path = "common/stopwatch.rs"]
mod stopwatch;

use std::time::Duration;

use jostle::sim::Sim;
use jostle::{Body, Config, Error, Rect, Shot, Tile, TileMap, Weapon, WeaponId};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use stopwatch::Stopwatch;

const BALL: WeaponId = WeaponId::new(0);
const PROJECTILES: usize = 1000;
const TILE: f32 = 16.0;

struct Range;

impl jostle::Game for Range {
    type State = ();
    type Message = ();
    type Shot = ();
    type Match = ();
}

fn measure(side: u32) -> Result<Duration, Error> {
    let (mut random, width) = (ChaCha8Rng::seed_from_u64(1), side as f32 * TILE);
    let mut map = TileMap::new(Rect::from_corners([0.0; 2], [width; 2]), side, side)?;
    for cell in (0..side * side).map(|index| [index % side, index / side]) {
        if cell.iter().any(|&part| part == 0 || part == side - 1) || random.next_u32() % 50 == 0 {
            map.set(cell, Tile::Solid)?;
        }
    }
    let ball = Weapon::projectile(900.0, Duration::from_secs(60)).bounces(255, 1.0);
    let mut sim = Sim::<Range>::new(1);
    let seat = sim.host(Config::new("tiles", "1").weapon(BALL, ball))?;
    let shooter = sim[seat].spawn(Body::new([0.0; 2], [8.0; 2]), &())?;
    let (mut watch, mut share) =
        (Stopwatch::default(), || random.next_u32() as f32 / u32::MAX as f32);
    sim.run(Duration::from_secs(15), |_, net| {
        for _ in 0..net.ticks_due() {
            net.tick();
            for _ in net.projectiles().count()..PROJECTILES {
                let at = [share() * width, share() * width];
                net.teleport(shooter, at)?;
                net.fire(shooter, Shot::new(BALL, at, [share() - 0.5, share() - 0.5]))?;
            }
            watch.time(|| net.step_projectiles(&map));
            watch.end_frame();
        }
        while net.next_event().is_some() {}
        Ok(())
    })?;
    Ok(Stopwatch::typical_frame([&watch].into_iter()))
}

fn main() -> Result<(), Error> {
    // The two take turns, and each counts with its best run, so that a busy machine favours neither.
    let [mut small, mut large] = [Duration::MAX; 2];
    for _ in 0..10 {
        (small, large) = (small.min(measure(100)?), large.min(measure(1000)?));
    }
    println!("100 × 100 tiles: {small:.1?} a tick");
    println!(
        "1,000 × 1,000 tiles: {large:.1?} a tick, {:.2} times that",
        large.div_duration_f64(small)
    );
    Ok(())
}
