//! A brawl on a lossy network that keeps count, in constant space, of all that must arrive.

use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{Config, Event, Lag};

use crate::Outcome;
use crate::brawl::{Brawl, Mood, Player};

/// Each peer sends a numbered message once in this many frames.
const MESSAGE_INTERVAL: u64 = 10;

/// What every peer must have seen the same number of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Shared {
    shots: u64,
    hits: u64,
    grants: u64,
}

#[derive(Default)]
struct Tally {
    shared: Shared,
    contacts: u64,
    /// By the sender's id: the number of its next message.
    heard: Vec<u64>,
    trouble: Option<String>,
}

impl Tally {
    fn note(&mut self, event: Event<Brawl>) {
        match event {
            Event::Fired(_) => self.shared.shots += 1,
            Event::Hit(_) => self.shared.hits += 1,
            Event::Granted { .. } => self.shared.grants += 1,
            Event::Contact { .. } => self.contacts += 1,
            Event::Message { from, message, .. } => {
                let Ok(number) = message.parse::<u64>() else { return };
                let next = &mut self.heard[from.number() as usize];
                if number != std::mem::replace(next, number + 1) {
                    self.trouble = Some(format!("message {number} of {from} is out of order"));
                }
            }
            Event::PeerLeft { .. } | Event::Closed { .. } | Event::JoinFailed { .. } => {
                self.trouble = Some(format!("{event:?}"));
            }
            _ => {}
        }
    }
}

struct Peer {
    player: Player,
    tally: Tally,
    frames: u64,
    said: u64,
}

pub struct Match {
    pub sim: Sim<Brawl>,
    pub host: Seat,
    peers: Vec<Peer>,
}

impl Match {
    pub fn new(size: usize, config: Config) -> Outcome<Self> {
        let (mut sim, ms) = (Sim::new(0), Duration::from_millis);
        sim.set_lag(Lag::round_trip(ms(100)).jitter(ms(10)).loss(0.02))?;
        let host = sim.host(config.clone())?;
        for _ in 1..size {
            sim.join(host, config.clone())?;
        }
        let peer = |place| {
            let mut player = Player::new(place, Mood::Wild);
            player.mood = Mood::Calm;
            let tally = Tally { heard: vec![0; size], ..Tally::default() };
            Peer { player, tally, frames: 0, said: 0 }
        };
        Ok(Self { sim, host, peers: (0..size).map(peer).collect() })
    }

    /// Starts the fight once everyone has joined, so that all see all of it.
    pub fn gather(&mut self) -> Outcome {
        self.play(Duration::from_secs(5))?;
        self.peers.iter_mut().for_each(|peer| peer.player.mood = Mood::Wild);
        Ok(())
    }

    pub fn play(&mut self, time: Duration) -> Outcome {
        self.sim.run(time, |seat, net| {
            let Peer { player, tally, frames, said } = &mut self.peers[seat.index()];
            *frames += 1;
            if player.mood == Mood::Wild && frames.is_multiple_of(MESSAGE_INTERVAL) {
                net.broadcast(&said.to_string())?;
                *said += 1;
            }
            player.frame(net, |event| tally.note(event))
        })?;
        let trouble = self.peers.iter_mut().find_map(|peer| peer.tally.trouble.take());
        trouble.map_or(Ok(()), |trouble| Err(trouble.into()))
    }

    /// Lets the last events arrive, checks that everyone has them all, and says how many there were.
    pub fn finish(mut self) -> Outcome<String> {
        self.peers.iter_mut().for_each(|peer| peer.player.mood = Mood::Calm);
        self.play(Duration::from_secs(5))?;
        let total = |of: fn(&Peer) -> u64| self.peers.iter().map(of).sum::<u64>();
        let (messages, contacts) = (total(|peer| peer.said), total(|peer| peer.tally.contacts));
        let shared = self.peers[0].tally.shared;
        for Peer { tally, said, .. } in &self.peers {
            let (heard, sent) = (tally.heard.iter().sum::<u64>(), messages - said);
            if (tally.shared, heard) != (shared, sent) {
                let seen = tally.shared;
                let problem = format!("{seen:?} of {shared:?}, and {heard} of {sent} messages");
                return Err(format!("a peer saw {problem}").into());
            }
        }
        let Shared { shots, hits, grants } = shared;
        Ok(format!(
            "{shots} shots, {hits} hits, {grants} grants and {messages} messages ({contacts} contacts)"
        ))
    }
}
