//! What the brawler's reports do not show, played in virtual time.

mod arena;
mod creep;
mod moves;
mod reactions;
mod rounds;

use std::time::Duration;

use glam::Vec2;
use jostle::sim::{Seat, Sim};
use jostle::{Config, Event, Lag, Object, PeerId, Prize, Side};

use super::controls::Button;
use super::health::Health;
use super::options::Options;
use super::peer::{Input, Peer, Progress};
use super::state::State;
use super::{Brawl, Net};
use crate::units::{BODY, DT};

const RIGHT: Button = Button::Run(Side::Right);
const LEFT: Button = Button::Run(Side::Left);

struct Player {
    seat: Seat,
    peer: Peer,
    input: Input,
    grants: Vec<(Prize, PeerId)>,
    hits_seen: usize,
}

/// A match at 150 ms.
struct Match {
    sim: Sim<Brawl>,
    options: Options,
    players: Vec<Player>,
}

impl Match {
    fn of_two() -> Self {
        Self::of_two_with(Options::default())
    }

    fn of_two_with(options: Options) -> Self {
        let options = Options { bot_seed: 1, ..options };
        let mut game = Self { sim: Sim::new(5), options, players: Vec::new() };
        game.sim.set_lag(Lag::round_trip(Duration::from_millis(150))).unwrap();
        game.add();
        game.add();
        game
    }

    fn add(&mut self) {
        self.add_with(self.options.config());
    }

    fn add_with(&mut self, config: Config) {
        let seat = match self.players.first() {
            Some(host) => self.sim.join(host.seat, config),
            None => self.sim.host(config),
        };
        let (seat, peer) = (seat.unwrap(), Peer::new(self.options));
        self.players.push(Player {
            seat,
            peer,
            input: Input::default(),
            grants: Vec::new(),
            hits_seen: 0,
        });
        self.play(2.0);
    }

    /// Lets go of a player's buttons, and holds these.
    fn hold(&mut self, player: usize, buttons: &[Button]) {
        let input = &mut self.players[player].input;
        (input.gamepads, input.bots_play) = Default::default();
        buttons.iter().for_each(|&button| input.gamepads[0].set(button, true));
    }

    fn hand_to_bots(&mut self) {
        self.players.iter_mut().for_each(|player| player.input.bots_play = true);
    }

    fn play(&mut self, seconds: f32) {
        let frame = |seat: Seat, net: &mut Net, now| {
            let Player { peer, input, grants, hits_seen, .. } = &mut self.players[seat.index()];
            peer.frame(net, now, input, |_, progress| match progress {
                Progress::Event(&Event::Granted { prize, winner, .. }) => {
                    grants.push((prize, winner))
                }
                Progress::Event(Event::HitPredicted { .. }) => *hits_seen += 1,
                _ => {}
            })
        };
        self.sim.play(Duration::from_secs_f32(seconds), frame).unwrap();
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

    fn at(&self, of: usize, screen: usize) -> Vec2 {
        self.fighter(of, screen).position().into()
    }

    fn ball(&self, screen: usize) -> Option<Vec2> {
        Some(self.net(screen).objects().find(|it| *it.state() == State::Ball)?.position().into())
    }

    /// Returns how many ticks it took.
    #[track_caller]
    fn play_until(&mut self, done: impl Fn(&Self) -> bool) -> usize {
        let mut ticks = 0;
        while !done(self) {
            assert!(ticks < 600, "it did not happen within ten seconds");
            self.play(DT);
            ticks += 1;
        }
        ticks
    }

    /// The guest jumps over the ball, and runs up to the host.
    fn bring_together(&mut self) {
        self.hold(1, &[LEFT]);
        self.play_until(|game| game.at(1, 1).x < 410.0);
        self.hold(1, &[LEFT, Button::Jump]);
        self.play_until(|game| game.at(1, 1).distance(game.at(0, 1)) < 50.0);
        self.hold(1, &[]);
        self.play(1.0);
    }
}
