//! One of this peer's fighters: its moves, attacks, wounds and lives.

use std::time::Duration;

use glam::Vec2;
use jostle::{Body, Error, Hit, ObjectId, Prize, Shot, Side, Team, Tick};

use super::controls::{Controls, Switch};
use super::health::Health;
use super::lift::Lift;
use super::movement::Movement;
use super::pose::Pose;
use super::state::{LocalPlayer, State};
use super::timer::Timer;
use super::weapons::WeaponKind;
use super::{Net, arena, is_enemy, pickup};
use crate::units::{BODY, TICK_RATE};

/// How long a fighter stays down, in ticks, which is long enough for a killcam.
pub const DOWN_TICKS: i64 = 5 * TICK_RATE / 2;
/// A killcam runs this far behind at most.
pub const KILLCAM_HISTORY: Duration = Duration::from_secs(4);
/// Ticks between two attacks with different weapons.
const RECOVERY: i64 = 12;
/// A keyboard cannot aim, so an enemy within this slope of straight ahead is aimed at.
const AIM_ASSIST_SLOPE: f32 = 0.6;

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

/// The verdict that a fighter went down to, and when that was applied.
#[derive(Clone, Debug)]
pub struct Knockout {
    pub hit: Hit<()>,
    pub tick: Tick,
}

#[derive(Debug)]
pub struct Fighter {
    id: ObjectId,
    player: LocalPlayer,
    /// It picks the starting place, and sets the fighter apart from the others when it respawns.
    slot: u32,
    movement: Movement,
    health: Health,
    weapon: WeaponKind,
    recovery: Timer,
    knockout: Option<Knockout>,
    claimed: Option<Prize>,
}

impl Fighter {
    pub fn spawn(net: &mut Net, player: LocalPlayer, slot: u32) -> Result<Self, Error> {
        let (centre, health, weapon) = (arena::start(slot), Health::FULL, WeaponKind::Rocket);
        Ok(Self {
            id: net.spawn(Body::new(centre, BODY), &State::Fighter { player, health, weapon })?,
            player,
            slot,
            movement: Movement::at(centre),
            health,
            weapon,
            recovery: Timer::default(),
            knockout: None,
            claimed: None,
        })
    }

    pub fn id(&self) -> ObjectId {
        self.id
    }

    pub fn is_grounded(&self) -> bool {
        self.movement.is_grounded()
    }

    pub fn knockout(&self) -> Option<&Knockout> {
        self.knockout.as_ref()
    }

    pub fn can_use(&self, net: &Net, weapon: WeaponKind) -> bool {
        !self.recovery.is_running(net.current_tick())
            && net.cooldown_left(self.id, weapon.id()).is_ok_and(|left| left.is_zero())
    }

    pub fn step(&mut self, net: &mut Net, controls: Controls) -> Result<Step, Error> {
        let (now, lift) = (net.current_tick(), Lift::find(net));
        if self.knockout.as_ref().is_some_and(|knockout| now - knockout.tick >= DOWN_TICKS) {
            let lives = net.object(self.id).map_or(0, |own| own.life());
            self.respawn(net, self.slot.wrapping_add(lives.wrapping_mul(RESPAWN_STRIDE)))?;
        }
        let alive = self.health.is_alive();
        let controls = if alive { controls } else { Controls::default() };
        self.weapon = match controls.switch {
            Some(Switch::Next) => self.weapon.next(),
            Some(Switch::To(weapon)) => weapon,
            None => self.weapon,
        };

        let (from, wanted) =
            (self.movement.centre, self.movement.wanted_step(&controls, lift, now));
        let team = Team::new(u8::from(!self.id.creator().number().is_multiple_of(2)));
        net.set_team(self.id, net.match_state().settings().teams.then_some(team))?;
        net.set_solid(self.id, alive && self.movement.pose != Pose::Dashing)?;
        net.set_hittable(self.id, alive)?;
        let allowed = net.collide(self.id, wanted)?;
        self.movement.take_step(allowed.step().into(), lift);
        let state =
            State::Fighter { player: self.player, health: self.health, weapon: self.weapon };
        net.update(self.id, self.movement.motion(), &state)?;

        if controls.attack && self.can_use(net, self.weapon) {
            self.attack(net, controls.aim)?;
        }
        if alive && self.health < Health::FULL && pickup::is_touched_from(self.movement.centre) {
            self.claim(net)?;
        }
        Ok(Step { fighter: self.id, from, push: allowed.push() })
    }

    fn attack(&mut self, net: &mut Net, aim: Option<Vec2>) -> Result<(), Error> {
        let ahead = Vec2::X * self.movement.facing.sign();
        let aim = aim.or_else(|| self.target_ahead(net, self.movement.facing)).unwrap_or(ahead);
        let aim = self.weapon.lob(aim.normalize_or(ahead));
        let hands = self.movement.centre + Vec2::Y * self.movement.pose.hand_height();
        net.fire(self.id, Shot::new(self.weapon.id(), hands + aim * BODY.x / 2.0, aim))?;
        self.recovery = Timer::until(net.current_tick() + RECOVERY);
        Ok(())
    }

    /// The way to the nearest enemy that is roughly ahead. It goes from centre to centre, so that
    /// a crouch still ducks it.
    fn target_ahead(&self, net: &Net, facing: Side) -> Option<Vec2> {
        let own = net.object(self.id)?;
        (net.objects().filter(|other| is_enemy(&own, other)))
            .map(|enemy| Vec2::from(enemy.position()) - self.movement.centre)
            .filter(|way| way.y.abs() < AIM_ASSIST_SLOPE * way.x * facing.sign())
            .min_by(|a, b| a.length().total_cmp(&b.length()))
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

    /// Applies a verdict, if it is about this fighter's present life.
    pub fn apply_hit(&mut self, net: &mut Net, hit: &Hit<()>) -> Result<(), Error> {
        let life = net.object(self.id).map(|own| own.life());
        if hit.target != self.id || life != Some(hit.life) || !self.health.is_alive() {
            return Ok(());
        }
        self.health = self.health.minus(WeaponKind::damage(hit));
        self.movement.knock(WeaponKind::knockback(hit), net.current_tick());
        if !self.health.is_alive() {
            self.knockout = Some(Knockout { hit: hit.clone(), tick: net.current_tick() });
            if net.object(hit.shooter).is_some_and(|shooter| shooter.state().is_fighter()) {
                net.announce(&net.match_state().knockout(hit.shooter))?;
            }
        }
        Ok(())
    }

    /// Goes back to its starting place, for a new round.
    pub fn restart(&mut self, net: &mut Net) -> Result<(), Error> {
        self.respawn(net, self.slot)
    }

    fn respawn(&mut self, net: &mut Net, slot: u32) -> Result<(), Error> {
        self.movement = Movement::at(arena::start(slot));
        (self.health, self.knockout) = (Health::FULL, None);
        net.respawn(self.id, self.movement.centre)
    }
}
