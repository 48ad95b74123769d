//! The game under jostle: each peer simulates its own character, with contacts and hits.

use std::hint::black_box;
use std::time::Duration;

use jostle::{
    Address, Body, Config, Error, Event, Motion, ObjectId, Rect, RoomKey, Session, Shot, Weapon,
    WeaponId,
};

use crate::common::Outcome;
use crate::common::port::Plug;
use crate::common::stopwatch::Stopwatch;
use crate::game::{ARENA, Character, Input, Pad, SIZE};
use crate::harness::{Peer, Progress};

const GUN: WeaponId = WeaponId::new(0);

struct Types;

impl jostle::Game for Types {
    /// Health.
    type State = u8;
    type Message = ();
    type Shot = ();
    type Match = ();
}

pub struct JostlePeer {
    net: Session<Types>,
    players: usize,
    level: [Rect; 3],
    me: Option<ObjectId>,
    character: Character,
    health: u8,
}

impl JostlePeer {
    pub fn new(plug: Plug, player: usize, addresses: &[Address], key: RoomKey) -> Outcome<Self> {
        let gun = Weapon::projectile(900.0, Duration::from_secs(1));
        let config = Config::new("bench", "1").weapon(GUN, gun).key(key);
        let net = match player {
            0 => Session::host(plug, config),
            _ => Session::join(plug, &addresses[0], config),
        }?;
        let [width, height] = ARENA;
        let level = [
            Rect::from_corners([0.0, height], [width, height + 100.0]),
            Rect::from_corners([-100.0, 0.0], [0.0, height]),
            Rect::from_corners([width, 0.0], [width + 100.0, height]),
        ];
        let (players, character) = (addresses.len(), Character::new(player, addresses.len()));
        Ok(Self { net, players, level, me: None, character, health: 100 })
    }

    fn tick(&mut self, me: ObjectId, input: Input, watch: &mut Stopwatch) -> Result<(), Error> {
        let (net, wanted) = (&mut self.net, self.character.steer(input));
        let allowed = watch.time(|| {
            net.tick();
            net.collide(me, wanted)
        })?;
        self.character.take(allowed.step());
        let (Character { position, velocity }, aim) = (self.character, input.shot());
        watch.time(|| {
            net.update(me, Motion::new(position, velocity), &self.health)?;
            if let Some(aim) = aim {
                net.fire(me, Shot::new(GUN, position, aim))?;
            }
            net.step_projectiles(&self.level);
            Ok(())
        })
    }

    /// Returns how many of this peer's hits were answered, and how many of those were confirmed.
    fn finish_frame(&mut self) -> Result<[u32; 2], Error> {
        let mut hits = [0; 2];
        self.net.send()?;
        while let Some(event) = self.net.next_event() {
            match event {
                Event::Joined { .. } => {
                    let body = Body::new(self.character.position, SIZE);
                    self.me = Some(self.net.spawn(body, &self.health)?);
                }
                Event::Hit(hit) if Some(hit.target) == self.me => {
                    self.health = self.health.checked_sub(10).unwrap_or(100);
                }
                Event::HitDenied { .. } => hits[0] += 1,
                Event::Hit(hit) if Some(hit.shooter) == self.me => hits = hits.map(|n| n + 1),
                _ => {}
            }
        }
        for object in self.net.objects() {
            black_box((object.smooth_position(), object.state()));
        }
        for shot in self.net.projectiles() {
            black_box(shot.smooth_position);
        }
        Ok(hits)
    }
}

impl Peer for JostlePeer {
    fn is_playing(&self) -> bool {
        self.net.objects().count() == self.players
    }

    fn frame(&mut self, now: Duration, pad: &mut Pad, watch: &mut Stopwatch) -> Outcome<Progress> {
        let steps = watch.time(|| self.net.receive(now).map(|()| self.net.ticks_due()))?;
        for _ in 0..steps {
            match self.me {
                Some(me) => self.tick(me, pad.read(), watch)?,
                None => drop(self.net.tick()),
            }
        }
        let hits = watch.time(|| self.finish_frame())?;
        Ok(Progress { advanced: steps > 0, steps, hits })
    }

    fn view_delay(&self) -> Duration {
        let delays = self.net.peers().filter_map(|peer| self.net.peer_stats(peer));
        delays.map(|stats| stats.view_delay).sum::<Duration>() / (self.players as u32 - 1)
    }
}
