//! The ways to make a simulated machine or its connection worse.

use std::time::Duration;

use super::fabric::{Port, SocketId};
use super::machine::{Power, frame_length};
use super::network::Socket;
use super::router::{Lan, Nat, Router};
use super::{Seat, Sim};
use crate::game::Game;
use crate::transport::lag::Lag;
use crate::transport::line::Line;
use crate::transport::line::recording::Recording;
use crate::values::{Error, require};

/// # Bad lines and bad machines
impl<G: Game> Sim<G> {
    /// Changes a machine's port, unless the machine has crashed.
    fn edit_port(&mut self, seat: Seat, edit: impl FnOnce(&mut Port)) -> Result<(), Error> {
        let socket = self.machine(seat)?.socket;
        self.network.fabric().port(socket).map(edit);
        Ok(())
    }

    /// Puts a machine on `line` in both directions, as with [`Line::wifi`]. `None` takes it off.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim, or if a value is outside the range that
    /// [`Line`] states for it.
    pub fn set_line(&mut self, seat: Seat, line: impl Into<Option<Line>>) -> Result<(), Error> {
        let line = line.into().map(|line| line.validate("line")).transpose()?;
        self.set_uplink(seat, line)?;
        self.set_downlink(seat, line)
    }

    /// Passes all that a machine sends through `line`. `None` lifts the limit.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim, or if a value is outside the range that
    /// [`Line`] states for it.
    pub fn set_uplink(&mut self, seat: Seat, line: impl Into<Option<Line>>) -> Result<(), Error> {
        let line = line.into().map(|line| line.validate("uplink")).transpose()?;
        let now = self.now();
        self.edit_port(seat, |port| port.uplink.set_line(line, now))
    }

    /// Passes all that a machine receives through `line`. `None` lifts the limit.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim, or if a value is outside the range that
    /// [`Line`] states for it.
    pub fn set_downlink(&mut self, seat: Seat, line: impl Into<Option<Line>>) -> Result<(), Error> {
        let line = line.into().map(|line| line.validate("downlink")).transpose()?;
        let now = self.now();
        self.edit_port(seat, |port| port.downlink.set_line(line, now))
    }

    /// Makes a machine's uplink follow a recording, on top of any [`Line`] that it has. `None`
    /// ends that.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn set_uplink_recording<'a>(
        &mut self,
        seat: Seat,
        recording: impl Into<Option<&'a Recording>>,
    ) -> Result<(), Error> {
        let now = self.now();
        self.edit_port(seat, |port| port.uplink.set_recording(recording.into(), now))
    }

    /// Makes a machine's downlink follow a recording, on top of any [`Line`] that it has. `None`
    /// ends that.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn set_downlink_recording<'a>(
        &mut self,
        seat: Seat,
        recording: impl Into<Option<&'a Recording>>,
    ) -> Result<(), Error> {
        let now = self.now();
        self.edit_port(seat, |port| port.downlink.set_recording(recording.into(), now))
    }

    /// Adds a home router, for [`set_lan`](Self::set_lan).
    pub fn add_router(&mut self, router: Router) -> Lan {
        let nats = &mut self.network.fabric().nats;
        nats.push(Nat::new(router));
        Lan(nats.len() - 1)
    }

    /// Puts a machine behind a router, or with `None` straight on the internet. Behind one, its own
    /// address works only for machines behind the same router.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat or the router is of another sim.
    pub fn set_lan(&mut self, seat: Seat, lan: impl Into<Option<Lan>>) -> Result<(), Error> {
        let socket = self.machine(seat)?.socket;
        self.connect(socket, lan.into())
    }

    /// A socket behind a router, as for a [`MatchList`](crate::MatchList).
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the router is of another sim.
    pub fn socket_on(&mut self, lan: Lan) -> Result<Socket, Error> {
        let socket = self.network.socket();
        self.connect(socket.id, Some(lan))?;
        Ok(socket)
    }

    fn connect(&mut self, socket: SocketId, lan: Option<Lan>) -> Result<(), Error> {
        let mut fabric = self.network.fabric();
        require(lan.is_none_or(|lan| lan.0 < fabric.nats.len()), "the router is of another sim")?;
        if let Some(port) = fabric.port(socket) {
            port.lan = lan;
        }
        Ok(())
    }

    /// Lets everyone reach a machine at its own address, though it is behind a router.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn forward_port(&mut self, seat: Seat) -> Result<(), Error> {
        self.edit_port(seat, |port| port.forwarded = true)
    }

    /// Sets the lag of each direction of every path that has none of its own.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a share of the lag is outside 0 to 1, or one of its delays is 60 s or
    /// more.
    pub fn set_lag(&mut self, lag: Lag) -> Result<(), Error> {
        self.network.set_lag(lag)
    }

    /// Gives one direction of one path a lag of its own, or with `None` takes that away. A loss of
    /// 1 cuts the path.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a seat is of another sim, or if the lag is one that
    /// [`set_lag`](Self::set_lag) refuses.
    pub fn set_path(
        &mut self,
        from: Seat,
        to: Seat,
        lag: impl Into<Option<Lag>>,
    ) -> Result<(), Error> {
        let from = self.machine(from)?.socket;
        let to = self.machine(to)?.socket;
        self.network.set_path(from, to, lag.into())
    }

    /// Drops a machine's connection, or brings it back. Its game runs on, and all that it sends or
    /// is sent meanwhile is lost.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn set_offline(&mut self, seat: Seat, offline: bool) -> Result<(), Error> {
        self.edit_port(seat, |port| port.offline = offline)
    }

    /// Sets how many frames a second a machine draws, from 0.1 to 10,000.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim, or the rate is out of range.
    pub fn set_frame_rate(&mut self, seat: Seat, per_second: f64) -> Result<(), Error> {
        require((0.1..=10_000.0).contains(&per_second), "a frame rate must be 0.1 to 10,000")?;
        self.machine(seat)?.frame = frame_length(per_second);
        Ok(())
    }

    /// Makes a machine's clock run fast or slow by this many parts per million, up to 100,000.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim, or the clock error is out of range.
    pub fn set_clock_error(&mut self, seat: Seat, ppm: f64) -> Result<(), Error> {
        require(ppm.abs() <= 1e5, "a clock error must be within 100,000 ppm")?;
        self.machine(seat)?.clock_rate = 1.0 + ppm / 1e6;
        Ok(())
    }

    /// Freezes a machine's game, or lets it go on. Its clock runs on and its socket fills up.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn set_paused(&mut self, seat: Seat, paused: bool) -> Result<(), Error> {
        self.set_power(seat, if paused { Power::Paused } else { Power::Running })
    }

    /// Puts a machine to sleep, or wakes it. Its timer stops, as `Instant` does on Linux and macOS,
    /// and what is sent to it meanwhile is lost.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn set_asleep(&mut self, seat: Seat, asleep: bool) -> Result<(), Error> {
        self.set_power(seat, if asleep { Power::Asleep } else { Power::Running })
    }

    fn set_power(&mut self, seat: Seat, power: Power) -> Result<(), Error> {
        let now = self.now();
        self.machine(seat)?.set_power(power, now);
        self.edit_port(seat, |port| port.asleep = power == Power::Asleep)
    }

    /// Moves a machine's timer ahead, though no time has passed.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn jump_timer(&mut self, seat: Seat, by: Duration) -> Result<(), Error> {
        let machine = self.machine(seat)?;
        machine.clock = machine.clock.saturating_add(by);
        Ok(())
    }

    /// Stops a machine for good, with no goodbye. Its session can still be read.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn crash(&mut self, seat: Seat) -> Result<(), Error> {
        let machine = self.machine(seat)?;
        machine.power = Power::Crashed;
        let socket = machine.socket;
        self.network.fabric().unplug(socket);
        Ok(())
    }

    /// Gives a running machine a new address, as when a router forgets its mapping.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the seat is of another sim.
    pub fn change_address(&mut self, seat: Seat) -> Result<(), Error> {
        let socket = self.machine(seat)?.socket;
        let rebound = self.network.fabric().rebind(socket);
        if let Some(address) = rebound {
            self.machine(seat)?.address = address;
        }
        Ok(())
    }
}
