//! Runs one scene for every library at once, in real time.

use std::time::{Duration, Instant};

use jostle::sim::Network;
use jostle::{Address, Lag, RoomKey};

use crate::common::port::Port;
use crate::common::stopwatch::Stopwatch;
use crate::common::{Outcome, TICK, TICKS_PER_SECOND};
use crate::game::Pad;
use crate::with_ggrs::GgrsPeer;
use crate::with_jostle::JostlePeer;

/// Frames between the last peer's arrival and the first that counts.
const SETTLE: u32 = 2 * TICKS_PER_SECOND;
const PATIENCE: u32 = 20 * TICKS_PER_SECOND;

pub struct Scene {
    pub peers: usize,
    pub lag: Lag,
    pub moving: bool,
    pub length: Duration,
    pub pace: Pace,
}

/// How the time between frames passes.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Sleep,
    /// This keeps the caches warm.
    Spin,
    /// None does. GGRS reads the real clock, so only jostle can play like this.
    Virtual,
}

#[derive(Clone, Copy)]
pub enum Library {
    Ggrs,
    /// With the prediction window and the input delay that suit a 300 ms round trip.
    GgrsTuned,
    Jostle,
}

impl Library {
    /// The order of turns. The two take turns, so that no library finds its own code still cached
    /// from the turn before. jostle's second turn is there only for that.
    pub const LINEUP: [Self; 4] = [Self::Ggrs, Self::Jostle, Self::GgrsTuned, Self::Jostle];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ggrs => "GGRS",
            Self::GgrsTuned => "GGRS tuned",
            Self::Jostle => "jostle",
        }
    }
}

/// What the game did in one frame.
#[derive(Default)]
pub struct Progress {
    pub advanced: bool,
    /// Steps of the game, replayed ones included.
    pub steps: u32,
    /// Hits on the shooter's screen, and those that were confirmed.
    pub hits: [u32; 2],
}

pub trait Peer {
    /// Whether it plays with all the others.
    fn is_playing(&self) -> bool;
    fn frame(&mut self, now: Duration, pad: &mut Pad, watch: &mut Stopwatch) -> Outcome<Progress>;
    /// How far in the past it draws the others.
    fn view_delay(&self) -> Duration {
        Duration::ZERO
    }
}

/// Rates are per second, and per direction of a link.
pub struct Figures {
    pub bytes_per_link: f64,
    pub packets_per_peer: f64,
    pub packets_per_link: f64,
    pub cpu: Duration,
    /// The share of frames.
    pub stalled: f64,
    pub steps_per_tick: f64,
    pub view_delay: Duration,
    pub hits: [u32; 2],
}

struct Machine {
    peer: Box<dyn Peer>,
    port: Port,
    pad: Pad,
    watch: Stopwatch,
    ticks: u64,
    steps: u64,
    hits: [u32; 2],
    /// Summed over the frames.
    view_delay: Duration,
}

impl Machine {
    fn frame(&mut self, now: Duration) -> Outcome {
        self.port.deliver()?;
        let progress = self.peer.frame(now, &mut self.pad, &mut self.watch)?;
        self.watch.end_frame();
        self.ticks += u64::from(progress.advanced);
        self.steps += u64::from(progress.steps);
        self.hits = [0, 1].map(|kind| self.hits[kind] + progress.hits[kind]);
        self.view_delay += self.peer.view_delay();
        Ok(self.port.collect()?)
    }

    fn start_counting(&mut self) {
        (self.watch, self.ticks, self.steps) = (Stopwatch::default(), 0, 0);
        (self.port.packets_sent, self.port.bytes_sent) = (0, 0);
        (self.hits, self.view_delay) = ([0; 2], Duration::ZERO);
    }
}

fn build(library: Library, scene: &Scene, network: &Network) -> Outcome<Vec<Machine>> {
    let ports: Vec<_> = (0..scene.peers).map(|_| Port::new(network)).collect();
    let addresses: Vec<Address> = ports.iter().map(Port::address).collect();
    let key = RoomKey::generate()?;
    let machine = |(player, port): (usize, Port)| {
        let plug = port.plug.clone();
        let peer: Box<dyn Peer> = match library {
            Library::Ggrs => Box::new(GgrsPeer::new(plug, player, &addresses, false)?),
            Library::GgrsTuned => Box::new(GgrsPeer::new(plug, player, &addresses, true)?),
            Library::Jostle => Box::new(JostlePeer::new(plug, player, &addresses, key.clone())?),
        };
        let pad = Pad::new(player, scene.moving);
        let (watch, view_delay) = (Stopwatch::default(), Duration::ZERO);
        Ok(Machine { peer, port, pad, watch, ticks: 0, steps: 0, hits: [0; 2], view_delay })
    };
    ports.into_iter().enumerate().map(machine).collect()
}

fn sum_up(machines: &[Machine], frames: u32) -> Figures {
    let peers = machines.len() as f64;
    let mean = |of: fn(&Machine) -> u64| machines.iter().map(of).sum::<u64>() as f64 / peers;
    let seconds = (TICK * frames).as_secs_f64();
    let packets_per_peer = mean(|m| m.port.packets_sent) / seconds;
    Figures {
        bytes_per_link: mean(|m| m.port.bytes_sent) / seconds / (peers - 1.0),
        packets_per_peer,
        packets_per_link: packets_per_peer / (peers - 1.0),
        cpu: Stopwatch::typical_frame(machines.iter().map(|machine| &machine.watch)),
        stalled: 1.0 - mean(|m| m.ticks) / f64::from(frames),
        steps_per_tick: mean(|m| m.steps) / mean(|m| m.ticks),
        view_delay: machines.iter().map(|m| m.view_delay / frames).sum::<Duration>().div_f64(peers),
        hits: [0, 1].map(|kind| machines.iter().map(|m| m.hits[kind]).sum()),
    }
}

struct Race {
    network: Network,
    /// In the order of the lineup.
    matches: Vec<Vec<Machine>>,
    pace: Pace,
    started: Instant,
    /// When the next machine's frame is due, since `started`.
    due: Duration,
}

impl Race {
    /// Gives every machine one frame, spread evenly over a tick.
    fn frame(&mut self) -> Outcome {
        let (libraries, peers) = (self.matches.len(), self.matches[0].len());
        let (start, turns) = (self.due, libraries * peers);
        for turn in 0..turns {
            let now = start + TICK * turn as u32 / turns as u32;
            while self.pace == Pace::Spin && self.started.elapsed() < now {
                std::hint::spin_loop();
            }
            if self.pace == Pace::Sleep {
                std::thread::sleep(now.saturating_sub(self.started.elapsed()));
            }
            self.network.advance_to(now);
            self.matches[turn % libraries][turn / libraries].frame(now)?;
        }
        self.due += TICK;
        Ok(())
    }

    fn all_playing(&self) -> bool {
        self.matches.iter().flatten().all(|machine| machine.peer.is_playing())
    }
}

/// The figures of each library of the lineup.
pub fn run(scene: &Scene, lineup: &[Library]) -> Outcome<Vec<Figures>> {
    let network = Network::new(0);
    network.set_lag(scene.lag)?;
    let matches = lineup.iter().map(|&library| build(library, scene, &network));
    let matches = matches.collect::<Outcome<_>>()?;
    let mut race =
        Race { network, matches, pace: scene.pace, started: Instant::now(), due: Duration::ZERO };
    while !race.all_playing() {
        if race.due > TICK * PATIENCE {
            return Err("the peers did not all meet".into());
        }
        race.frame()?;
    }
    (0..SETTLE).try_for_each(|_| race.frame())?;
    race.matches.iter_mut().flatten().for_each(Machine::start_counting);
    let frames = scene.length.as_secs() as u32 * TICKS_PER_SECOND;
    (0..frames).try_for_each(|_| race.frame())?;
    if !race.all_playing() {
        return Err("a peer dropped out".into());
    }
    Ok(race.matches.iter().map(|machines| sum_up(machines, frames)).collect())
}
