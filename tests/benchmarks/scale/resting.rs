//! Four peers with 4,000 objects that nobody moves, as the crates and coins of a large level.

use std::time::Duration;

use jostle::sim::Network;
use jostle::{Body, Config, Error, Event, Lag, Session};

use crate::common::port::Port;
use crate::common::stopwatch::Stopwatch;
use crate::common::{Outcome, TICK, TICKS_PER_SECOND};
use crate::swarm::Types;

const PEERS: usize = 4;
const OBJECTS_EACH: usize = 1000;
pub const OBJECTS: usize = PEERS * OBJECTS_EACH;
/// Frames in which everyone joins and every object is delivered, and frames that count.
const WARM_UP: u32 = 20 * TICKS_PER_SECOND;
const MEASURED: u32 = 4 * TICKS_PER_SECOND;

struct Machine {
    net: Session<Types>,
    port: Port,
    watch: Stopwatch,
}

/// A frame of a game that spawns its objects in a row of its own, and then leaves them alone.
fn play(net: &mut Session<Types>, row: u32, now: Duration) -> Result<(), Error> {
    net.receive(now)?;
    for _ in 0..net.ticks_due() {
        net.tick();
        net.step_projectiles(&());
    }
    net.send()?;
    while let Some(event) = net.next_event() {
        if let Event::Joined { .. } = event {
            for column in 0..OBJECTS_EACH {
                let centre = [64.0 * column as f32, 256.0 * row as f32];
                net.spawn(Body::new(centre, [32.0, 32.0]), &0)?;
            }
        }
    }
    Ok(())
}

/// The time of a peer's frame, without the network and without drawing.
pub fn measure() -> Outcome<Duration> {
    let network = Network::new(0);
    network.set_lag(Lag::round_trip(Duration::from_millis(100)))?;
    let mut machines: Vec<Machine> = Vec::new();
    for _ in 0..PEERS {
        let port = Port::new(&network);
        let config = Config::new("scale", "1").public(true);
        let net = match machines.first() {
            None => Session::host(port.plug.clone(), config),
            Some(host) => Session::join(port.plug.clone(), host.port.address(), config),
        }?;
        machines.push(Machine { net, port, watch: Stopwatch::default() });
    }

    for frame in 0..WARM_UP + MEASURED {
        for (turn, Machine { net, port, watch }) in (0..).zip(&mut machines) {
            if frame == WARM_UP {
                if net.objects().count() != OBJECTS {
                    return Err(format!("peer {turn} does not see every resting object").into());
                }
                *watch = Stopwatch::default();
            }
            let now = TICK * frame + TICK * turn / PEERS as u32;
            network.advance_to(now);
            port.deliver()?;
            watch.time(|| play(net, turn, now))?;
            watch.end_frame();
            port.collect()?;
        }
    }
    Ok(Stopwatch::typical_frame(machines.iter().map(|machine| &machine.watch)))
}
