//! Bots in a simulated match, with a record of every event and every datagram.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{Address, Config, Destination, Event, Lag, ObjectId};

use super::brawl::{Brawl, Mood, Player};
use super::format::Packet;
use super::member::{Fault, Member};
use super::noise::{Key, WELL_KNOWN};

const FRAME: Duration = Duration::from_nanos(16_666_667);
/// Long enough that a datagram which the tap injects overtakes the one that it copies.
const ROUND_TRIP: Duration = Duration::from_millis(50);

/// A datagram as it went on the wire.
#[derive(Clone, Debug)]
pub struct Tapped {
    pub from: Address,
    pub to: Address,
    pub bytes: Vec<u8>,
    /// What its session put in it. Only the faulty member's links are opened.
    pub opened: Option<Packet>,
}

pub struct Party {
    pub sim: Sim<Brawl>,
    /// The host's is the first. The next two lists are in the same order.
    pub seats: Vec<Seat>,
    pub players: Vec<Player>,
    pub events: Vec<Vec<Event<Brawl>>>,
    pub traffic: Vec<Tapped>,
    seed: u64,
    mood: Mood,
    tap: Receiver<Tapped>,
    faulty: Option<Member>,
    /// What is on its way to the faulty member, and arrives after the next frame.
    approaching: Vec<Tapped>,
    /// What the host's invite lets a joiner call with.
    pub key: Key,
}

impl Party {
    /// A host and two guests that have not met yet. The one in the place `faulty` can be made to
    /// [`commit`](Self::commit) faults, and behaves until then.
    pub fn new(seed: u64, config: &Config, mood: Mood, faulty: Option<usize>) -> Self {
        let mut sim = Sim::new(seed);
        sim.set_lag(Lag::round_trip(ROUND_TRIP)).expect("the lag is valid");
        let host = sim.host(config.clone()).expect("the config is valid");
        let invite = sim[host].invite().expect("a host can invite");
        let (sender, tap) = channel();
        let mut party = Self {
            sim,
            seats: vec![host],
            players: vec![Player::new(0, mood)],
            events: vec![Vec::new()],
            traffic: Vec::new(),
            seed,
            mood,
            tap,
            faulty: None,
            approaching: Vec::new(),
            key: invite.key().map_or(WELL_KNOWN, |key| *key.as_bytes()),
        };
        party.join(0, config.clone());
        party.join(0, config.clone());
        let held = faulty.map(|place| party.address(place));
        party.faulty = held.clone().map(|address| Member::new(address, party.key));
        party.sim.network().set_filter(move |datagram| {
            let from = datagram.from.clone();
            let to = datagram.to.clone();
            // Sessions say goodbye as the party is dropped, when nobody listens any more.
            let _ = sender.send(Tapped { from, to, bytes: datagram.bytes.to_vec(), opened: None });
            held.as_ref().is_none_or(|held| held != datagram.from && held != datagram.to)
        });
        party
    }

    /// Adds a guest that calls the peer in the place `through`, and returns its own place.
    pub fn join(&mut self, through: usize, config: Config) -> usize {
        let seat = self.sim.join(self.seats[through], config).expect("the config is valid");
        self.add(seat)
    }

    /// Adds a guest that has only this address or invite.
    pub fn join_at(&mut self, member: impl Into<Destination>, config: Config) -> usize {
        let seat = self.sim.join_at(member, config).expect("the config is valid");
        self.add(seat)
    }

    /// Lets a bot play on a machine of the simulation, and returns its place.
    pub fn add(&mut self, seat: Seat) -> usize {
        self.seats.push(seat);
        self.players.push(Player::new(seat.index(), self.mood));
        self.events.push(Vec::new());
        seat.index()
    }

    pub fn address(&self, place: usize) -> Address {
        self.sim.address(self.seats[place]).expect("the seat is of this sim").clone()
    }

    pub fn fighter(&self, place: usize) -> ObjectId {
        self.players[place].fighter.expect("the peer has joined")
    }

    /// Makes the faulty member misbehave, towards the peer in one place or towards all.
    pub fn commit(&mut self, only: Option<usize>, fault: Fault) {
        let only = only.map(|place| self.address(place));
        self.faulty.as_mut().expect("one member is faulty").commit(only.as_ref(), fault);
    }

    /// Plays this many frames on every machine.
    pub fn play(&mut self, frames: u32) {
        for _ in 0..frames {
            let outcome = self.sim.run(FRAME, |seat, net| {
                let log = &mut self.events[seat.index()];
                // A peer that has been dropped or robbed goes on trying, as a careless game would.
                let _ = self.players[seat.index()].frame(net, |event| log.push(event));
                Ok(())
            });
            outcome.expect("receiving and sending never fail in memory");
            for Tapped { from, to, bytes, .. } in self.approaching.drain(..) {
                self.sim.network().inject(&from, &to, &bytes);
            }
            while let Ok(mut tapped) = self.tap.try_recv() {
                self.pass_on(&mut tapped);
                self.traffic.push(tapped);
            }
        }
    }

    /// Rewrites and delivers a datagram that the tap has held back, as it is the faulty member's.
    fn pass_on(&mut self, tapped: &mut Tapped) {
        let Some(member) = &mut self.faulty else { return };
        if tapped.from != member.address && tapped.to != member.address {
            return;
        }
        let sender = self.seats.iter().find(|&&seat| self.sim.address(seat) == Some(&tapped.from));
        if let Some(&sender) = sender
            && let Some(rewritten) = member.intercept(
                &tapped.from,
                &tapped.to,
                &tapped.bytes,
                self.sim[sender].player_key(),
            )
        {
            tapped.bytes = rewritten.bytes;
            tapped.opened = rewritten.opened;
        }
        if tapped.from == member.address {
            self.sim.network().inject(&tapped.from, &tapped.to, &tapped.bytes);
        } else {
            self.approaching.push(tapped.clone());
        }
    }

    /// Plays until everyone sees everyone's objects.
    pub fn gather(mut self) -> Self {
        let all = 2 * self.seats.len();
        for _ in 0..300 {
            if self.seats.iter().all(|&seat| self.sim[seat].objects().count() == all) {
                return self;
            }
            self.play(1);
        }
        panic!("the peers did not all meet: {:?}", self.events);
    }
}

impl Drop for Party {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the simulation's seed was {}", self.seed);
        }
    }
}
