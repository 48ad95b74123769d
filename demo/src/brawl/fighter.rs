//! One of this peer's fighters: its moves, attacks, wounds and lives.

use glam::Vec2;
use jostle::{Body, Error, Hit, ObjectId, PlayerId, Prize, Team, Tick, Up};

use super::attacks::Attacks;
use super::controls::Controls;
use super::grab::Grab;
use super::health::Health;
use super::lift::Lift;
use super::message::Message;
use super::movement::Movement;
use super::pose::Pose;
use super::state::{LocalPlayer, State};
use super::terrain::Terrain;
use super::weapons::{self, WeaponKind};
use super::{Net, arena, pickup};
use crate::units::{BODY, TICK_RATE};

/// How long a fighter stays down, in ticks, which is long enough for a killcam.
pub const DOWN_TICKS: i64 = 5 * TICK_RATE / 2;
/// The damage of a landing on a head. It is below that of a punch, since it needs no aim.
pub const STOMP: Health = Health(5);
/// Each life begins this many starting places on, which changes both the side and the floor.
const RESPAWN_STRIDE: u32 = 3;

/// What became of a fighter's step.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub fighter: ObjectId,
    /// Its centre before the step.
    pub from: Vec2,
    /// How far contacts pushed it, to the right.
    pub push: f32,
}

/// Who knocked a fighter out, and when.
#[derive(Clone, Debug)]
pub struct Knockout {
    pub by: ObjectId,
    pub tick: Tick,
}

#[derive(Debug)]
pub struct Fighter {
    id: ObjectId,
    player: LocalPlayer,
    /// It picks the starting place and the team, and sets the fighter apart from the others when it respawns.
    slot: u32,
    movement: Movement,
    health: Health,
    attacks: Attacks,
    /// The grab that it is held in.
    grab: Option<Grab>,
    knockout: Option<Knockout>,
    claimed: Option<Prize>,
}

impl Fighter {
    pub fn spawn(net: &mut Net, player: LocalPlayer, slot: u32) -> Result<Self, Error> {
        let (centre, health, weapon) = (arena::start(slot), Health::FULL, WeaponKind::Rocket);
        let id = net.spawn(
            Body::new(centre, BODY).standable(Up::NegativeY),
            &State::Fighter { player, health, weapon },
        )?;
        Ok(Self {
            id,
            player,
            slot,
            movement: Movement::at(centre),
            health,
            attacks: Attacks::new(id, weapon),
            grab: None,
            knockout: None,
            claimed: None,
        })
    }

    pub fn id(&self) -> ObjectId {
        self.id
    }

    #[cfg(test)]
    pub fn put(&mut self, centre: Vec2) {
        self.movement = Movement::at(centre);
    }

    pub fn is_grounded(&self) -> bool {
        self.movement.is_grounded()
    }

    pub fn knockout(&self) -> Option<&Knockout> {
        self.knockout.as_ref()
    }

    pub fn can_use(&self, net: &Net, weapon: WeaponKind) -> bool {
        self.attacks.can_use(net, weapon)
    }

    pub fn step(&mut self, net: &mut Net, controls: Controls) -> Result<Step, Error> {
        let (now, lift) = (net.current_tick(), Lift::find(net));
        if self.knockout.as_ref().is_some_and(|knockout| now - knockout.tick >= DOWN_TICKS) {
            let lives = net.object(self.id).map_or(0, |own| own.life());
            self.respawn(net, self.slot.wrapping_add(lives.wrapping_mul(RESPAWN_STRIDE)))?;
        }
        let alive = self.health.is_alive();
        let controls = self.possible(controls);
        self.attacks.switch(controls.switch);

        let from = self.movement.centre;
        let wanted = match self.grab.and_then(|grab| Some((grab.holder, grab.place(net)?))) {
            Some((holder, place)) => self.movement.dragged(holder, place),
            None => {
                if let Some(grab) = self.grab.take() {
                    self.movement.knock(grab.throw, now);
                }
                self.movement.wanted_step(&controls, lift, now)
            }
        };
        let team = Team::new(u8::from(!self.slot.is_multiple_of(2)));
        net.set_team(self.id, net.match_state().settings().teams.then_some(team))?;
        net.set_solid(self.id, alive && !matches!(self.movement.pose, Pose::Dashing | Pose::Held))?;
        net.set_hittable(self.id, alive && self.movement.pose != Pose::Dashing)?;
        let allowed = net.collide(self.id, wanted)?;
        self.movement.take_step(allowed.step().into(), lift, &Terrain::of(net));
        if allowed.standing_on().is_some() {
            self.movement.land_on_head();
        }
        let state = State::Fighter {
            player: self.player,
            health: self.health,
            weapon: self.attacks.weapon,
        };
        net.update(self.id, self.movement.motion(), &state)?;

        self.attacks.step(net, &self.movement, &controls)?;
        if alive && self.health < Health::FULL && pickup::is_touched_from(self.movement.centre) {
            self.claim(net)?;
        }
        Ok(Step { fighter: self.id, from, push: allowed.push() })
    }

    /// The part of the controls that the fighter can follow now.
    fn possible(&self, controls: Controls) -> Controls {
        if self.health.is_alive() && self.grab.is_none() { controls } else { Controls::default() }
    }

    fn claim(&mut self, net: &mut Net) -> Result<(), Error> {
        let Some(prize) = pickup::on_offer(net) else { return Ok(()) };
        self.claimed = Some(prize);
        net.claim(prize)
    }

    /// Takes a prize that this peer has won if this fighter claimed it, and says whether it did.
    pub fn collect(&mut self, prize: Prize) -> bool {
        let collects = self.claimed == Some(prize) && self.health.is_alive();
        if collects {
            self.health = self.health.plus(pickup::HEALS);
        }
        collects
    }

    pub fn hurt(&mut self, net: &mut Net, hit: &Hit<()>, by: PlayerId) -> Result<(), Error> {
        if hit.weapon == WeaponKind::Grab.id() {
            self.grab = Some(Grab::new(hit.shooter, hit.direction.into(), net.current_tick()));
        } else {
            self.movement.knock(weapons::knockback(hit), net.current_tick());
        }
        self.wound(net, weapons::damage(hit), hit.shooter, by)
    }

    pub fn break_free(&mut self) {
        self.grab = None;
    }

    /// Takes damage from `attacker`, which is an object of the player `by`.
    pub fn wound(
        &mut self,
        net: &mut Net,
        damage: Health,
        attacker: ObjectId,
        by: PlayerId,
    ) -> Result<(), Error> {
        self.health = self.health.minus(damage);
        if self.health.is_alive() {
            return Ok(());
        }
        self.knockout = Some(Knockout { by: attacker, tick: net.current_tick() });
        net.set_hittable(self.id, false)?;
        // The creep scores for nobody.
        match net.object(attacker).map(|attacker| *attacker.state()) {
            Some(State::Fighter { player, .. }) => net.announce(&Message::Knockout(by, player)),
            _ => Ok(()),
        }
    }

    /// Goes back to its starting place, for a new round.
    pub fn restart(&mut self, net: &mut Net) -> Result<(), Error> {
        self.respawn(net, self.slot)
    }

    fn respawn(&mut self, net: &mut Net, slot: u32) -> Result<(), Error> {
        self.movement = Movement::at(arena::start(slot));
        (self.health, self.knockout, self.grab) = (Health::FULL, None, None);
        net.respawn(self.id, self.movement.centre)?;
        net.set_hittable(self.id, true)
    }
}
