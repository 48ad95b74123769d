//! What a match is played on, and over which lines.

use jostle::sim::Seat;
use jostle::{Body, Config, Error, Line, Motion, ObjectId, Shot, WeaponId};

use super::{Match, Net, launch_speed, rough};

/// How fast a train or a lift goes, in px/s.
pub const PLATFORM_SPEED: f32 = 300.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    Floor,
    Train,
    Lift,
}

impl Ground {
    pub const ALL: [Self; 3] = [Self::Floor, Self::Train, Self::Lift];

    pub fn velocity(self) -> [f32; 2] {
        match self {
            Self::Floor => [0.0; 2],
            Self::Train => [PLATFORM_SPEED, 0.0],
            Self::Lift => [0.0, -PLATFORM_SPEED],
        }
    }

    /// A shot that flies over this ground as it would over the floor. On a platform that takes a
    /// config with [`headroom`](super::config_with_headroom).
    pub fn shot(self, weapon: WeaponId, origin: [f32; 2], aim: [f32; 2]) -> Shot<()> {
        let Some(speed) = launch_speed(weapon) else { return Shot::new(weapon, origin, aim) };
        let scale = speed / aim[0].hypot(aim[1]);
        let velocity = [0, 1].map(|axis| aim[axis] * scale + self.velocity()[axis]);
        Shot::new(weapon, origin, velocity).speed(velocity[0].hypot(velocity[1]))
    }
}

/// A platform, on the peer that moves it.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    id: ObjectId,
    at: [f32; 2],
    velocity: [f32; 2],
}

impl Platform {
    pub fn step(&mut self, net: &mut Net) -> Result<(), Error> {
        self.at = [0, 1].map(|axis| self.at[axis] + self.velocity[axis] / 60.0);
        net.update(self.id, Motion::new(self.at, self.velocity), &Vec::new())
    }
}

/// The lines that every promise about a fair fight is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    /// A round trip with jitter and 5% loss.
    Rough(u64),
    /// A round trip of 50 ms, with the last peer on Wi-Fi.
    Wifi,
}

impl Condition {
    pub const ALL: [Self; 5] =
        [Self::Rough(0), Self::Rough(100), Self::Rough(200), Self::Rough(300), Self::Wifi];

    pub fn round_trip(self) -> u64 {
        match self {
            Self::Rough(round_trip) => round_trip,
            Self::Wifi => 50,
        }
    }

    pub fn start(self, config: Config, seed: u64, peers: usize) -> Match {
        if let Self::Rough(round_trip) = self {
            return Match::with(config, seed, peers, rough(round_trip));
        }
        let mut game = Match::with(config, seed, peers, super::clean(self.round_trip()));
        game.put_last_on_wifi();
        game
    }
}

impl Match {
    pub fn put_last_on_wifi(&mut self) {
        self.sim.set_line(self.seats[self.seats.len() - 1], Line::wifi()).unwrap();
    }

    /// Puts every present and future fighter on a platform of `owner`'s, whose top is where the floor was. The walls go
    /// along, and no longer stop shots, since a level is the same on every peer.
    pub fn board(&mut self, ground: Ground, owner: Seat) {
        if ground == Ground::Floor {
            return;
        }
        let body = Body::new([0.0; 2], [4000.0, 2.0]).solid(false).hittable(false);
        let id = self.sim[owner].spawn(body, &Vec::new()).unwrap();
        self.platform = Some(id);
        self.until("the platform", |game| {
            game.seats.iter().all(|&s| game.sim[s].object(id).is_some())
        });
        for seat in self.seats.clone() {
            self[seat].fighters.iter_mut().for_each(|fighter| fighter.platform = Some(id));
        }
        self.wait(500);
        self[owner].platform = Some(Platform { id, at: [0.0; 2], velocity: ground.velocity() });
        self.wait(1000);
    }
}
