//! A small game that uses every kind of weapon and message, and a bot that plays it.

use std::time::Duration;

use jostle::{
    BlastResponse, Body, Config, Error, Event, Fact, Game, Judge, Motion, ObjectId, Orphan, Part,
    PoseId, Prize, Rect, Session, Shot, Side, Weapon, WeaponId,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Brawl;

impl Game for Brawl {
    /// Several bytes, so that a change of one travels as a patch.
    type State = [u8; 4];
    type Message = String;
    type Shot = u8;
    type Match = u32;

    fn apply(points: &mut u32, fact: Fact<String>) {
        if matches!(fact, Fact::Announced { message, .. } if message == "point") {
            *points = points.wrapping_add(1);
        }
    }
}

pub const GUN: WeaponId = WeaponId::new(0);
pub const GUN_SPEED: f32 = 600.0;
/// It can be redirected ten times a second.
pub const MISSILE: WeaponId = WeaponId::new(7);
const WEAPONS: u8 = 10;
const CROUCH: PoseId = PoseId::new(0);
const SIZE: [f32; 2] = [32.0, 48.0];

pub fn config() -> Config {
    let ms = Duration::from_millis;
    let grenade = Weapon::projectile(200.0, ms(500)).gravity([0.0, 900.0]).bounces(3, 0.5);
    let weapons: [Weapon; WEAPONS as usize] = [
        Weapon::projectile(GUN_SPEED, ms(500)).cooldown(ms(100)),
        Weapon::projectile(300.0, ms(800)).judge(Judge::Target).firing_delay(ms(50)).splash(70.0),
        Weapon::trace(400.0),
        grenade.clone().splash(60.0).on_blast(BlastResponse::Push(200.0)),
        Weapon::melee(50.0, 12.0),
        Weapon::projectile(400.0, ms(600)).drag(0.5).judge(Judge::Target).sticks(ms(300)),
        grenade.splash(40.0).friendly_fire(true).on_blast(BlastResponse::Detonate),
        Weapon::projectile(GUN_SPEED, ms(800))
            .judge(Judge::Target)
            .redirects(ms(100))
            .max_radius(4.0),
        Weapon::projectile(300.0, ms(400)).pellets(2, 0.2).pierces(1).redirects(ms(50)),
        Weapon::melee(50.0, 12.0).active(ms(600)).clashes(true),
    ];
    let config = Config::new("brawl", "1").pose(
        CROUCH,
        [
            (Part::new(1), Rect::new([6.0, -4.0], [16.0, 16.0])),
            (Part::new(0), Rect::new([0.0, 12.0], [32.0, 24.0])),
        ],
    );
    let ids = GUN.number()..;
    ids.zip(weapons).fold(config, |config, (id, weapon)| config.weapon(WeaponId::new(id), weapon))
}

fn level() -> [Rect; 3] {
    [
        Rect::from_corners([-400.0, 24.0], [1200.0, 64.0]),
        Rect::from_corners([-400.0, -400.0], [-200.0, 24.0]),
        Rect::from_corners([1000.0, -400.0], [1200.0, 24.0]),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    /// It paces to and fro, and touches nobody.
    Calm,
    /// It runs into its neighbours, shoots, talks and claims prizes.
    Wild,
}

/// One peer's game: a fighter, and a crate that others inherit.
#[derive(Debug)]
pub struct Player {
    pub mood: Mood,
    pub fighter: Option<ObjectId>,
    home: f32,
    x: f32,
    ticks: u32,
    wounds: u8,
}

impl Player {
    /// The player that starts in the `place`th spot from the left.
    pub fn new(place: usize, mood: Mood) -> Self {
        let home = place as f32 * if mood == Mood::Calm { 100.0 } else { 40.0 };
        Self { mood, fighter: None, home, x: home, ticks: place as u32 * 17, wounds: 0 }
    }

    /// Plays a whole frame even if a call fails, and then returns the first error.
    pub fn frame(
        &mut self,
        net: &mut Session<Brawl>,
        mut witness: impl FnMut(Event<Brawl>),
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for _ in 0..net.ticks_due() {
            net.tick();
            if let Some(fighter) = self.fighter {
                self.ticks += 1;
                outcome = outcome.and(self.walk(net, fighter));
                if self.mood == Mood::Wild {
                    outcome = outcome.and(self.fight(net, fighter));
                }
            }
            net.step_projectiles(&level());
        }
        while let Some(event) = net.next_event() {
            outcome = outcome.and(self.react(net, &event));
            witness(event);
        }
        outcome
    }

    fn facing(&self) -> Side {
        if self.ticks % 40 < 20 { Side::Right } else { Side::Left }
    }

    fn walk(&mut self, net: &mut Session<Brawl>, fighter: ObjectId) -> Result<(), Error> {
        // The pull towards home keeps hours of pushing from walking anyone out of the level.
        let wanted = 2.0 * self.facing().sign() + (self.home - self.x) / 64.0;
        let [step, _] = net.collide(fighter, [wanted, 0.0])?.step();
        self.x += step;
        let motion = Motion::new([self.x, 0.0], [step * 60.0, 0.0])
            .with_facing(self.facing())
            .with_pose((self.ticks % 50 < 10).then_some(CROUCH));
        net.update(fighter, motion, &[self.wounds, (self.ticks / 8) as u8, 0, 0])
    }

    fn fight(&mut self, net: &mut Session<Brawl>, fighter: ObjectId) -> Result<(), Error> {
        if self.ticks.is_multiple_of(4) {
            let weapon = WeaponId::new((self.ticks / 4 % u32::from(WEAPONS)) as u8);
            let shot = Shot::new(weapon, [self.x, 0.0], [self.facing().sign(), 0.0]);
            let shot = if weapon == MISSILE { shot.radius(3.0) } else { shot };
            net.fire(fighter, shot.data(self.wounds))?;
        }
        let own = net.projectiles().find(|shot| shot.shooter == fighter && shot.weapon == MISSILE);
        // Most missiles hit something before long, so every other one is ended at once.
        let ends_early = (self.ticks / 4 / u32::from(WEAPONS)).is_multiple_of(2);
        // A shot that has been taken or used up meanwhile is no fault of the bot's.
        match own.map(|shot| (shot.shot, shot.age)) {
            Some((shot, 2)) if ends_early => _ = net.end_shot(shot),
            Some((shot, 1 | 8)) => _ = net.redirect(shot, [100.0, -50.0]),
            Some((shot, 20)) => _ = net.end_shot(shot),
            _ => {}
        }
        match self.ticks % 30 {
            5 => net.broadcast_about(&[fighter], &format!("taunt {}", self.ticks)),
            15 => net.claim(Prize::new(0, (net.current_tick().number() / 30) as u32)),
            25 => net.announce(&"point".into()),
            _ => Ok(()),
        }
    }

    fn react(&mut self, net: &mut Session<Brawl>, event: &Event<Brawl>) -> Result<(), Error> {
        match event {
            Event::Joined { .. } => {
                self.fighter = Some(net.spawn(Body::new([self.x, 0.0], SIZE), &[0; 4])?);
                let body = Body::new([self.x, -60.0], [16.0; 2]).orphan(Orphan::Adopt);
                net.spawn(body, &[0; 4])?;
            }
            Event::HitProposed { hit, .. } if hit.data % 8 == 3 => net.refuse(hit)?,
            Event::HitProposed { hit, .. } if hit.weapon.number() == 8 => match self.ticks % 3 {
                0 => net.catch(hit.shot, hit.target)?,
                1 => drop(net.reflect(hit, [-200.0 * self.facing().sign(), 0.0])?),
                _ => net.hold_hit(hit, Duration::from_millis(50))?,
            },
            Event::Hurt { hit, .. } if Some(hit.target) == self.fighter => {
                self.wounds = self.wounds.wrapping_add(1);
            }
            &Event::Requested { object, by, .. } if Some(object) != self.fighter => {
                net.give(object, by)?;
            }
            _ => {}
        }
        Ok(())
    }
}
