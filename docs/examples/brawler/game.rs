//! A whole brawler: run, jump, shield and shoot, in rounds of first to five.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{Vec2, vec2};
use jostle::*;

const DT: f32 = 1.0 / 60.0;
const SIZE: Vec2 = vec2(32.0, 48.0);
/// The inside of the arena, with y pointing down.
const ARENA: Vec2 = vec2(800.0, 400.0);
/// The y of the centre of a body that stands on the floor.
const STANDING: f32 = ARENA.y - SIZE.y / 2.0;
const STUN: Duration = Duration::from_millis(166);
const GUN: WeaponId = WeaponId::new(0);
const FULL: Look = Look { health: 100, shield: false };

#[derive(Clone, Copy, Default)]
pub struct Pad {
    pub run: f32,
    pub jump: bool,
    pub shield: bool,
    pub fire: Option<Vec2>,
    pub ready: bool,
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Look {
    pub health: u8,
    pub shield: bool,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Table {
    pub score: BTreeMap<PlayerId, u32>,
    pub winners: Vec<PlayerId>,
}

impl Table {
    fn count_knockout(&mut self, by: PlayerId) {
        if self.score.values().any(|&count| count == 5) {
            return;
        }
        let count = self.score.entry(by).or_default();
        *count += 1;
        if *count == 5 {
            self.winners.push(by);
        }
    }
}

#[derive(Default)]
pub struct Brawl {
    pub player: Option<Player>,
}

impl Game for Brawl {
    type State = Look;
    type Message = PlayerId;
    type Shot = ();
    type Match = Table;

    fn apply(table: &mut Table, fact: Fact<PlayerId>) {
        match fact {
            Fact::Starting(_) => table.score.clear(),
            Fact::Announced { message: by, before_start: false, .. } => table.count_knockout(by),
            _ => {}
        }
    }
}

fn gun() -> Weapon {
    Weapon::projectile(700.0, Duration::from_secs(1))
        .cooldown(Duration::from_millis(250))
        .knockback([300.0, 0.0], STUN)
}

pub fn config() -> Config {
    Config::new("brawl", env!("CARGO_PKG_VERSION")).weapon(GUN, gun())
}

impl Brawl {
    pub fn frame(&mut self, net: &mut Session<Self>, now: Duration, pad: Pad) -> Result<(), Error> {
        let level = [Rect::from_corners([0.0, ARENA.y], [ARENA.x, ARENA.y + 50.0])];
        net.frame(now, &level, |net, event| match (event, &mut self.player) {
            (Event::Joined { me, .. }, slot) => Player::spawn(net, me).map(|new| *slot = Some(new)),
            (Event::Tick, Some(me)) => me.tick(net, pad),
            (Event::HitProposed { hit, .. }, Some(me)) if me.look.shield => net.refuse(&hit),
            (Event::Hurt { hit, by, .. }, Some(me)) => me.hurt(net, &hit, by),
            (Event::Started(_), Some(me)) => me.revive(net),
            _ => Ok(()),
        })
    }
}

pub struct Player {
    id: ObjectId,
    pub at: Vec2,
    velocity: Vec2,
    pub look: Look,
    stunned_for: f32,
}

fn home(peer: PeerId) -> Vec2 {
    vec2(100.0 + 200.0 * (peer.number() % 4) as f32, STANDING)
}

impl Player {
    fn spawn(net: &mut Session<Brawl>, me: PeerId) -> Result<Self, Error> {
        let id = net.spawn(Body::new(home(me), SIZE), &FULL)?;
        Ok(Self { id, at: home(me), velocity: Vec2::ZERO, look: FULL, stunned_for: 0.0 })
    }

    fn steer(&mut self, pad: Pad) {
        self.stunned_for -= DT;
        if self.stunned_for < 0.0 {
            self.velocity.x = pad.run * 240.0;
        }
        if self.at.y == STANDING {
            self.velocity.y = if pad.jump { -600.0 } else { 0.0 };
        }
        self.velocity.y += 1800.0 * DT;
        self.look.shield = pad.shield;
    }

    fn tick(&mut self, net: &mut Session<Brawl>, pad: Pad) -> Result<(), Error> {
        self.steer(pad);
        let step = net.collide(self.id, self.velocity * DT)?.step();
        self.at = (self.at + Vec2::from(step)).clamp(SIZE / 2.0, ARENA - SIZE / 2.0);
        net.update(self.id, Motion::moved_to(self.at), &self.look)?;
        if let Some(aim) = pad.fire
            && !pad.shield
        {
            net.fire(self.id, Shot::new(GUN, self.at, aim))?;
        }
        net.set_ready(pad.ready)
    }

    fn hurt(&mut self, net: &mut Session<Brawl>, hit: &Hit<()>, by: PlayerId) -> Result<(), Error> {
        self.velocity.x = hit.knockback[0];
        self.stunned_for = STUN.as_secs_f32();
        self.look.health -= 25;
        if self.look.health == 0 {
            net.announce(&by)?;
            self.revive(net)?;
        }
        Ok(())
    }

    fn revive(&mut self, net: &mut Session<Brawl>) -> Result<(), Error> {
        self.at = home(self.id.creator());
        self.velocity = Vec2::ZERO;
        self.look = FULL;
        self.stunned_for = 0.0;
        net.respawn(self.id, self.at)
    }
}
