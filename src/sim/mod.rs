//! Many sessions on a seeded network in virtual time, for testing a game.
//!
//! The sessions are the real ones. A minute of play takes milliseconds, and the same seed gives
//! the same run.
//!
//! ```
//! use std::time::Duration;
//! use jostle::sim::Sim;
//! use jostle::{Config, Event, Lag};
//!
//! struct Chat;
//! impl jostle::Game for Chat {
//!     type State = ();
//!     type Message = String;
//!     type Shot = ();
//!     type Match = ();
//! }
//!
//! let mut sim = Sim::<Chat>::new(7);
//! sim.set_lag(Lag::round_trip(Duration::from_millis(150)).loss(0.2))?;
//! let host = sim.host(Config::new("chat", "1"))?;
//! let guest = sim.join(host, Config::new("chat", "1"))?;
//!
//! let mut heard = Vec::new();
//! sim.play(Duration::from_secs(5), |seat, net, now| {
//!     net.frame(now, &(), |net, event| {
//!         match event {
//!             Event::PeerJoined { peer, .. } if seat == host => net.send_to(peer, &"hi".into())?,
//!             Event::Message { message, .. } => heard.push((seat, message)),
//!             _ => {}
//!         }
//!         Ok(())
//!     })
//! })?;
//! assert_eq!(heard, [(guest, "hi".to_string())]);
//! # Ok::<(), jostle::Error>(())
//! ```

mod fabric;
mod faults;
mod machine;
mod network;
mod router;

use std::fmt;
use std::ops::{Index, IndexMut};
use std::time::Duration;

pub use fabric::Datagram;
pub use network::{Network, Socket};
pub use router::{Lan, Router};

use crate::config::Config;
use crate::game::Game;
use crate::session::Session;
use crate::transport::address::Address;
use crate::transport::destination::Destination;
use crate::transport::invite::Invite;
use crate::values::{Error, Random};
use machine::{Machine, Power, frame_length};

/// One simulated machine. Index the [`Sim`] with it to get its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seat(usize);

impl Seat {
    /// Seats count up from 0 in the order in which they were added.
    pub const fn index(self) -> usize {
        self.0
    }
}

/// Machines that each run a session, frame by frame, on one [`Network`].
///
/// Each has its own clock and its own phase of frames. By default it draws one frame per tick.
pub struct Sim<G: Game> {
    network: Network,
    random: Random,
    machines: Vec<Machine<G>>,
}

impl<G: Game> Sim<G> {
    /// An empty simulation with no lag.
    pub fn new(seed: u64) -> Self {
        let mut random = Random::seeded(seed);
        Self { network: Network::new(random.number()), random, machines: Vec::new() }
    }

    /// Adds a machine that hosts a match.
    ///
    /// # Errors
    ///
    /// It fails as [`Session::host`] does.
    pub fn host(&mut self, config: Config) -> Result<Seat, Error> {
        self.add(self.network.socket(), None, config)
    }

    /// Adds a machine that joins the match of the machine `through`. It needs no invite, as if it
    /// were on loopback. A key that either config gives with [`Config::key`] must still match.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if `through` is of another sim. A config fails as it does in
    /// [`Session::join`].
    pub fn join(&mut self, through: Seat, config: Config) -> Result<Seat, Error> {
        let invite = self.invite(through, &config)?;
        self.add_invited(self.network.socket(), invite, config)
    }

    /// Adds a machine that has only what it is given, as in [`Session::join`], such as a room code. With a member's bare
    /// [`address`](Self::address) it is a stranger, which a private match refuses.
    ///
    /// # Errors
    ///
    /// It fails as [`Session::join`] does.
    pub fn join_at(
        &mut self,
        member: impl Into<Destination>,
        config: Config,
    ) -> Result<Seat, Error> {
        self.add(self.network.socket(), Some(member.into()), config)
    }

    /// Crashes a machine, and adds one at the same address that [joins](Self::join) `through` another.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a seat is of another sim. A config fails as it does in
    /// [`Session::join`].
    pub fn restart(&mut self, seat: Seat, through: Seat, config: Config) -> Result<Seat, Error> {
        config.validate()?;
        let invite = self.invite(through, &config)?;
        let address = self.machine(seat)?.address.clone();
        self.crash(seat)?;
        self.add_invited(self.network.socket_at(address), invite, config)
    }

    /// The address of `through`, with the key that its host made unless `config` has its own.
    fn invite(&mut self, through: Seat, config: &Config) -> Result<Invite, Error> {
        let machine = self.machine(through)?;
        let key = match config.key {
            Some(_) => None,
            None => machine.session.generated_room_key().or_else(|| machine.lent_key.clone()),
        };
        Ok(Invite::new(&machine.address, key))
    }

    fn add_invited(
        &mut self,
        socket: Socket,
        invite: Invite,
        config: Config,
    ) -> Result<Seat, Error> {
        let key = invite.key();
        let seat = self.add(socket, Some(invite.into()), config)?;
        self.machine(seat)?.lent_key = key;
        Ok(seat)
    }

    fn add(
        &mut self,
        socket: Socket,
        member: Option<Destination>,
        config: Config,
    ) -> Result<Seat, Error> {
        let id = socket.id;
        let address = socket.address();
        let rate = config.rate;
        let now = self.now();
        let session = Session::open(Box::new(socket), member, config, self.random.fork())?;
        let frame = frame_length(rate.per_second());
        self.machines.push(Machine {
            session,
            socket: id,
            address,
            lent_key: None,
            power: Power::Running,
            frame,
            next_frame: now.saturating_add(frame.mul_f64(self.random.fraction())),
            clock: Duration::ZERO,
            clock_read: now,
            clock_rate: 1.0,
        });
        Ok(Seat(self.machines.len() - 1))
    }

    fn machine(&mut self, seat: Seat) -> Result<&mut Machine<G>, Error> {
        self.machines
            .get_mut(seat.0)
            .ok_or(Error::Config { problem: "the seat is of another sim".into() })
    }

    /// Runs every machine's frames for `time`, in order.
    ///
    /// `frame` is one whole frame of the game. It gets the time on that machine's timer, to pass to
    /// [`Session::frame`].
    ///
    /// # Errors
    ///
    /// The first error that `frame` returns ends the run.
    pub fn play(
        &mut self,
        time: Duration,
        frame: impl FnMut(Seat, &mut Session<G>, Duration) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.run_frames(time, frame)
    }

    /// Like [`play`](Self::play), for a game that makes [the separate
    /// calls](Session#the-separate-calls). The simulation calls `receive` before `frame`, and `send`
    /// after it.
    ///
    /// # Errors
    ///
    /// The first error from `receive`, `frame` or `send` ends the run.
    pub fn run(
        &mut self,
        time: Duration,
        frame: impl FnMut(Seat, &mut Session<G>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.try_run(time, frame)
    }

    /// Like [`run`](Self::run), for a frame that has an error type of its own.
    ///
    /// # Errors
    ///
    /// The first error from `receive`, `frame` or `send` ends the run.
    pub fn try_run<E: From<Error>>(
        &mut self,
        time: Duration,
        mut frame: impl FnMut(Seat, &mut Session<G>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.run_frames(time, |seat, net, now| {
            net.receive(now)?;
            frame(seat, net)?;
            Ok(net.send()?)
        })
    }

    fn run_frames<E>(
        &mut self,
        time: Duration,
        mut frame: impl FnMut(Seat, &mut Session<G>, Duration) -> Result<(), E>,
    ) -> Result<(), E> {
        let end = self.now().saturating_add(time);
        loop {
            let running =
                self.machines.iter_mut().enumerate().filter(|(_, m)| m.power == Power::Running);
            let next = running.min_by_key(|(_, machine)| machine.next_frame);
            let Some((index, machine)) = next.filter(|(_, machine)| machine.next_frame < end)
            else {
                self.network.advance_to(end);
                return Ok(());
            };
            let now = machine.next_frame;
            self.network.advance_to(now);
            machine.next_frame = now.saturating_add(machine.frame);
            machine.read_clock(now);
            frame(Seat(index), &mut machine.session, machine.clock)?;
        }
    }

    /// A machine's session, if the seat is one of this simulation's. `sim[seat]` is the short form.
    pub fn get(&self, seat: Seat) -> Option<&Session<G>> {
        self.machines.get(seat.0).map(|machine| &machine.session)
    }

    /// A machine's session, to call.
    pub fn get_mut(&mut self, seat: Seat) -> Option<&mut Session<G>> {
        self.machines.get_mut(seat.0).map(|machine| &mut machine.session)
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.network.now()
    }

    /// The network, to watch, filter or inject datagrams.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The machines that have not crashed.
    pub fn seats(&self) -> impl Iterator<Item = Seat> + use<G> {
        let alive = self.machines.iter().enumerate().filter(|(_, m)| m.power != Power::Crashed);
        alive.map(|(index, _)| Seat(index)).collect::<Vec<_>>().into_iter()
    }

    /// A machine's address.
    pub fn address(&self, seat: Seat) -> Option<&Address> {
        self.machines.get(seat.0).map(|machine| &machine.address)
    }
}

/// Like a slice's index, it panics if the seat is not one of this simulation's.
impl<G: Game> Index<Seat> for Sim<G> {
    type Output = Session<G>;

    fn index(&self, seat: Seat) -> &Session<G> {
        &self.machines[seat.0].session
    }
}

impl<G: Game> IndexMut<Seat> for Sim<G> {
    fn index_mut(&mut self, seat: Seat) -> &mut Session<G> {
        &mut self.machines[seat.0].session
    }
}

impl<G: Game> fmt::Debug for Sim<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sim")
            .field("now", &self.now())
            .field("seats", &self.machines.len())
            .finish()
    }
}
