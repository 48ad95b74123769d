//! What the recipes are tried on: two players who stand apart, at 150 ms with loss.

use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{
    Body, Config, Error, Event, Fact, Hit, Lag, Level, ObjectId, Session, Shot, ShotId, Tick,
    WeaponId,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct Brawl;

impl jostle::Game for Brawl {
    type State = ();
    type Message = Change;
    type Shot = ();
    type Match = Vec<Change>;

    fn apply(changes: &mut Vec<Change>, fact: Fact<Change>) {
        if let Fact::Announced { message, .. } = fact {
            changes.push(message);
        }
    }
}

/// From `tick` on, a cell of the map is solid or empty.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Change {
    pub tick: Tick,
    pub cell: [u32; 2],
    pub solid: bool,
}

pub type Net = Session<Brawl>;

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// One player's part in a recipe.
pub trait Script {
    /// Runs in each tick, before the shots fly.
    fn tick(&mut self, _net: &mut Net, _me: ObjectId) -> Result<(), Error> {
        Ok(())
    }

    fn event(&mut self, _net: &mut Net, _me: ObjectId, _event: &Event<Brawl>) -> Result<(), Error> {
        Ok(())
    }

    fn level(&self) -> &dyn Level {
        &()
    }
}

impl Script for () {}

pub struct Stage {
    pub sim: Sim<Brawl>,
    pub seats: [Seat; 2],
    pub bodies: [ObjectId; 2],
    /// What the first player has been told.
    pub events: Vec<Event<Brawl>>,
}

impl Stage {
    /// The first player stands at the origin, and the second at `there`.
    pub fn new(config: Config, there: [f32; 2]) -> Result<Self, Error> {
        let mut sim = Sim::new(1);
        sim.set_lag(Lag::round_trip(ms(150)).jitter(ms(10)).loss(0.05))?;
        let host = sim.host(config.clone())?;
        let seats = [host, sim.join(host, config)?];
        let first = sim[host].spawn(Body::new([0.0; 2], [32.0, 48.0]), &())?;
        let mut stage = Self { sim, seats, bodies: [first; 2], events: Vec::new() };
        stage.play(2000, [&mut (), &mut ()])?;
        stage.bodies[1] = stage.sim[seats[1]].spawn(Body::new(there, [32.0, 48.0]), &())?;
        stage.play(1000, [&mut (), &mut ()])?;
        Ok(stage)
    }

    pub fn net(&mut self, player: usize) -> &mut Net {
        &mut self.sim[self.seats[player]]
    }

    pub fn fire(
        &mut self,
        player: usize,
        weapon: WeaponId,
        aim: [f32; 2],
    ) -> Result<Option<ShotId>, Error> {
        let (me, net) = (self.bodies[player], self.net(player));
        let at = net.object(me).ok_or(Error::UnknownObject(me))?.position();
        net.fire(me, Shot::new(weapon, at, aim))
    }

    pub fn play(&mut self, millis: u64, scripts: [&mut dyn Script; 2]) -> Result<(), Error> {
        self.sim.run(ms(millis), |seat, net| {
            let (script, me) = (&mut *scripts[seat.index()], self.bodies[seat.index()]);
            for _ in 0..net.ticks_due() {
                net.tick();
                script.tick(net, me)?;
                net.step_projectiles(script.level());
            }
            while let Some(event) = net.next_event() {
                script.event(net, me, &event)?;
                self.events.extend((seat == self.seats[0]).then_some(event));
            }
            Ok(())
        })
    }

    pub fn hits(&self) -> Vec<&Hit<()>> {
        self.events
            .iter()
            .filter_map(|e| if let Event::Hit(hit) = e { Some(hit) } else { None })
            .collect()
    }

    pub fn count(&self, is: impl Fn(&Event<Brawl>) -> bool) -> usize {
        self.events.iter().filter(|event| is(event)).count()
    }
}

pub fn config() -> Config {
    Config::new("recipes", "1")
}
