//! A MOBA on one uplink: `cargo bench --bench creeps`.
//!
//! Six peers play in virtual time, at 150 ms with ±10 ms of jitter and 5% loss. Each has a player
//! that changes its mind three times a second. The host also owns 40 creeps, which walk, stop and
//! turn every two seconds or so, and whose health changes every second and a half.
//!
//! Then everyone fights while the host has 256 kbit/s: each player shoots at a creep or a player
//! twice a second, and each creep at a player every four seconds.

use std::collections::HashMap;
use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{Body, Config, Error, Event, Lag, Line, Motion, ObjectId, Session, Shot, Tick};
use jostle::{Weapon, WeaponId};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

const PEERS: usize = 6;
const CREEPS: usize = 40;
const SECONDS: u64 = 120;
const GUN: WeaponId = WeaponId::new(0);
const HALF_LANE: f32 = 900.0;

struct Moba;

impl jostle::Game for Moba {
    /// Health.
    type State = u16;
    type Message = ();
    type Shot = ();
    type Match = ();
}

struct Walker {
    id: ObjectId,
    x: f32,
    speed: f32,
    health: u16,
}

struct Lane {
    fighting: bool,
    random: ChaCha8Rng,
    /// Each peer's bodies. The first is its player.
    bodies: [Vec<Walker>; PEERS],
    /// Where each creep really was in each tick.
    truth: HashMap<(ObjectId, Tick), f32>,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    /// How far each creep was drawn from its real path, in each tick on one screen.
    errors: Vec<f32>,
    seen: u32,
    confirmed: u32,
    stalls: u32,
}

impl Lane {
    fn walk(&mut self, peer: usize, net: &mut Session<Moba>) -> Result<(), Error> {
        let mut roll = |sides: u32| (self.random.next_u32() % sides) as usize;
        for (index, Walker { id, x, speed, health }) in self.bodies[peer].iter_mut().enumerate() {
            let (whim, top, reload) = if index == 0 { (20, 300.0, 30) } else { (120, 90.0, 240) };
            if roll(whim) == 0 {
                *speed = [0.0, top, -top][roll(3)];
            }
            if (*x + *speed / 60.0).abs() > HALF_LANE {
                *speed = -*speed;
            }
            if roll(90) == 0 {
                *health = health.checked_sub(7).unwrap_or(500);
            }
            *x += *speed / 60.0;
            net.update(*id, Motion::new([*x, 0.0], [*speed, 0.0]), health)?;
            if index > 0 {
                self.truth.insert((*id, net.current_tick()), *x);
            }
            if self.fighting && roll(reload) == 0 {
                let side = [-1.0, 1.0][roll(2)];
                net.fire(*id, Shot::new(GUN, [*x, 0.0], [side, 0.0]))?;
            }
        }
        Ok(())
    }

    fn watch(&mut self, net: &Session<Moba>) {
        let Some(host) = net.arbiter().and_then(|host| net.peer_stats(host)) else { return };
        let time = net.current_tick().number() as f64 - host.view_delay.as_secs_f64() * 60.0;
        for object in net.objects() {
            let real =
                [0, 1].map(|next| self.truth.get(&(object.id(), Tick::new(time as i64 + next))));
            if let [Some(from), Some(to)] = real {
                let real = from + (to - from) * time.fract() as f32;
                self.tally.errors.push((real - object.position()[0]).abs());
            }
        }
    }

    fn frame(&mut self, seat: Seat, net: &mut Session<Moba>) -> Result<(), Error> {
        let peer = seat.index();
        for _ in 0..net.ticks_due() {
            net.tick();
            self.walk(peer, net)?;
            net.step_projectiles(&());
            if peer == 3 {
                self.watch(net);
            }
        }
        while let Some(event) = net.next_event() {
            match event {
                Event::Joined { .. } => self.spawn(peer, net)?,
                Event::HitPredicted { .. } => self.tally.seen += 1,
                Event::Hit(hit) => {
                    self.tally.confirmed += u32::from(Some(hit.shot.peer()) == net.me());
                    let hurt = self.bodies[peer].iter_mut().find(|body| body.id == hit.target);
                    hurt.into_iter().for_each(|body| body.health = body.health.saturating_sub(20));
                }
                Event::Stalled { .. } | Event::PeerLeft { .. } => self.tally.stalls += 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// The creeps are one team, so their shots fly through each other to the players.
    fn spawn(&mut self, peer: usize, net: &mut Session<Moba>) -> Result<(), Error> {
        for index in 0..if peer == 0 { 1 + CREEPS } else { 1 } {
            let (x, team) =
                (index as f32 * 40.0 - 800.0, (index > 0).then_some(jostle::Team::new(0)));
            let id = net.spawn(Body::new([x, 0.0], [24.0, 32.0]).solid(false).team(team), &500)?;
            self.bodies[peer].push(Walker { id, x, speed: 0.0, health: 500 });
        }
        Ok(())
    }
}

fn play(fighting: bool, kbit: Option<u64>) -> Result<(), Error> {
    let config = Config::new("creeps", "1").weapon(GUN, Weapon::trace(2000.0));
    let mut sim = Sim::new(3);
    sim.set_lag(
        Lag::round_trip(Duration::from_millis(150)).jitter(Duration::from_millis(10)).loss(0.05),
    )?;
    let host = sim.host(config.clone())?;
    (1..PEERS).try_for_each(|_| sim.join(host, config.clone()).map(drop))?;
    sim.set_uplink(host, kbit.map(|kbit| Line::new(kbit * 1000)))?;
    let (random, bodies) = (ChaCha8Rng::seed_from_u64(5), Default::default());
    let mut lane =
        Lane { fighting: false, random, bodies, truth: HashMap::new(), tally: Tally::default() };
    sim.run(Duration::from_secs(10), |seat, net| lane.frame(seat, net))?;

    (lane.fighting, lane.tally) = (fighting, Tally::default());
    let before = sim[host].stats().bytes_sent;
    sim.run(Duration::from_secs(SECONDS), |seat, net| lane.frame(seat, net))?;
    let upload = (sim[host].stats().bytes_sent - before) / SECONDS;
    lane.fighting = false;
    sim.run(Duration::from_secs(2), |seat, net| lane.frame(seat, net))?;

    let Tally { mut errors, seen, confirmed, stalls } = lane.tally;
    errors.sort_by(f32::total_cmp);
    let line = kbit.map_or("no cap".into(), |kbit| format!("{kbit} kbit/s"));
    println!(
        "{line}: the host sends {upload} B/s, creeps are within {:.1} px at p99, {confirmed} of {seen} hits count, {stalls} stalls",
        errors[errors.len() * 99 / 100],
    );
    Ok(())
}

fn main() -> Result<(), Error> {
    play(false, None)?;
    [None, Some(256), Some(192)].into_iter().try_for_each(|kbit| play(true, kbit))
}
