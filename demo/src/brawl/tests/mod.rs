//! What the brawler's reports do not show, played in virtual time.

mod classic;
mod full;

use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{Event, Lag, Object, PeerId, Prize, Side};

use super::controls::Button;
use super::health::Health;
use super::options::Options;
use super::peer::{Input, Peer, Progress};
use super::state::State;
use super::{Brawl, Net};
use crate::units::BODY;

const RIGHT: Button = Button::Run(Side::Right);
const LEFT: Button = Button::Run(Side::Left);

struct Player {
    seat: Seat,
    peer: Peer,
    input: Input,
    grants: Vec<(Prize, PeerId)>,
}

/// A match at 150 ms.
struct Match {
    sim: Sim<Brawl>,
    options: Options,
    players: Vec<Player>,
}

impl Match {
    fn of_two(options: Options) -> Self {
        let options = Options { bot_seed: 1, ..options };
        let mut game = Self { sim: Sim::new(5), options, players: Vec::new() };
        game.sim.set_lag(Lag::round_trip(Duration::from_millis(150))).unwrap();
        game.add();
        game.add();
        game
    }

    fn add(&mut self) {
        let seat = match self.players.first() {
            Some(host) => self.sim.join(host.seat, self.options.config()),
            None => self.sim.host(self.options.config()),
        };
        let (seat, peer) = (seat.unwrap(), Peer::new(self.options));
        self.players.push(Player { seat, peer, input: Input::default(), grants: Vec::new() });
        self.play(2.0);
    }

    /// Lets go of a player's buttons, and holds these.
    fn hold(&mut self, player: usize, buttons: &[Button]) {
        let input = &mut self.players[player].input;
        *input = Input::default();
        buttons.iter().for_each(|&button| input.gamepads[0].set(button, true));
    }

    fn hand_to_bots(&mut self) {
        self.players.iter_mut().for_each(|player| player.input.bots_play = true);
    }

    fn play(&mut self, seconds: f32) {
        let frame = |seat: Seat, net: &mut Net| {
            let Player { peer, input, grants, .. } = &mut self.players[seat.index()];
            peer.frame(net, input, |_, progress| {
                if let Progress::Event(&Event::Granted { prize, winner, .. }) = progress {
                    grants.push((prize, winner));
                }
            })
        };
        self.sim.run(Duration::from_secs_f32(seconds), frame).unwrap();
    }

    fn net(&self, player: usize) -> &Net {
        &self.sim[self.players[player].seat]
    }

    /// One player's fighter on another's screen.
    fn fighter(&self, of: usize, screen: usize) -> Object<'_, Brawl> {
        let id = self.players[of].peer.fighters().next().unwrap().id();
        self.net(screen).object(id).unwrap()
    }

    fn health(&self, of: usize) -> Health {
        let State::Fighter { health, .. } = *self.fighter(of, of).state() else { unreachable!() };
        health
    }

    fn host_has_passed_guest(&self) -> bool {
        self.fighter(0, 0).position()[0] > self.fighter(1, 1).position()[0] + BODY.x
    }
}
