//! A full match with many objects and shots, then ten times as many: `cargo bench --bench scale`.
//!
//! Sixteen peers play in virtual time, with a 100 ms round trip and the default config. Every
//! object is solid, can be hit and moves in every tick, and each peer's are spread over the whole
//! level, so nobody is out of range. The larger level has ten times the area.
//!
//! The time is a peer's whole frame without the network, from `receive` to reading every object and
//! projectile. The heap is the process's, divided among the peers. A state's age includes the three
//! ticks of its trip.
//!
//! The last line is another match, in which every object lies at rest.

#[path = "../common/mod.rs"]
mod common;
mod resting;
mod swarm;

use std::alloc::System;
use std::time::Duration;

use cap::Cap;
use jostle::Lag;
use jostle::sim::Network;

use common::port::Port;
use common::stopwatch::Stopwatch;
use common::{Outcome, TICK, TICKS_PER_SECOND};
use swarm::{Share, Swarm};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const PEERS: usize = 16;
/// Frames in which everyone joins and the histories fill up, and frames that count.
const WARM_UP: u32 = 7 * TICKS_PER_SECOND;
const MEASURED: u32 = 4 * TICKS_PER_SECOND;

struct Machine {
    swarm: Swarm,
    port: Port,
    watch: Stopwatch,
}

/// Plays a match of this many times the basic size, prints its row, and returns a frame's time.
fn measure(times: usize) -> Outcome<Duration> {
    let heap_before = HEAP.allocated();
    let network = Network::new(0);
    network.set_lag(Lag::round_trip(Duration::from_millis(100)))?;
    let share = Share {
        objects: times * 256 / PEERS,
        projectiles: (times * 1000).div_ceil(PEERS),
        level: [3840.0, 2160.0].map(|side| side * (times as f32).sqrt()),
    };
    let mut machines: Vec<Machine> = Vec::new();
    for player in 0..PEERS {
        let (port, host) = (Port::new(&network), machines.first().map(|m| m.port.address()));
        let swarm = Swarm::new(port.plug.clone(), host, share, player as u64)?;
        machines.push(Machine { swarm, port, watch: Stopwatch::default() });
    }

    let (mut oldest, mut projectiles, mut heap) = (0, 0, 0);
    for frame in 0..WARM_UP + MEASURED {
        for (turn, Machine { swarm, port, watch }) in (0..).zip(&mut machines) {
            if frame == WARM_UP {
                *watch = Stopwatch::default();
                port.packets_sent = 0;
                port.bytes_sent = 0;
            }
            let now = TICK * frame + TICK * turn / PEERS as u32;
            network.advance_to(now);
            port.deliver()?;
            watch.time(|| swarm.frame(now))?;
            watch.end_frame();
            port.collect()?;
            if frame >= WARM_UP {
                if swarm.net.objects().count() != PEERS * share.objects {
                    return Err(format!("peer {turn} does not see every object").into());
                }
                oldest = oldest.max(swarm.oldest_state());
                projectiles += swarm.net.projectiles().count();
                heap = heap.max(HEAP.allocated() - heap_before);
            }
        }
    }

    let time = Stopwatch::typical_frame(machines.iter().map(|machine| &machine.watch));
    let per_second = |of: fn(&Port) -> u64| {
        let total: u64 = machines.iter().map(|machine| of(&machine.port)).sum();
        total as f64 / PEERS as f64 / (TICK * MEASURED).as_secs_f64()
    };
    println!(
        "{:>8}{:>13}{:>13.3}{:>13.1}{:>17.0}{:>12.0}{:>11.0}",
        PEERS * share.objects,
        projectiles / PEERS / MEASURED as usize,
        time.as_secs_f64() * 1e3,
        heap as f64 / PEERS as f64 / 1e6,
        oldest as f64 * TICK.as_secs_f64() * 1e3,
        per_second(|port| port.packets_sent),
        per_second(|port| port.bytes_sent) / 1e3,
    );
    Ok(time)
}

fn main() -> Outcome {
    println!(
        "{:>8}{:>13}{:>13}{:>13}{:>17}{:>12}{:>11}",
        "objects",
        "projectiles",
        "ms per tick",
        "MB per peer",
        "oldest state ms",
        "pkt/s peer",
        "kB/s peer"
    );
    let small = measure(1)?;
    let large = measure(10)?;
    println!("ten times the load takes {:.1} times the time", large.div_duration_f64(small));
    let at_rest = resting::measure()?.as_secs_f64() * 1e3;
    println!("{} objects at rest take {at_rest:.3} ms per tick", resting::OBJECTS);
    Ok(())
}
