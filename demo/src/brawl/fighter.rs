//! One of this peer's fighters: its moves, attacks, wounds and lives.

use std::time::Duration;

use glam::Vec2;
use jostle::{Body, Error, Hit, ObjectId, Prize, Shot, Side, Team, Tick};

use super::arms::Arm;
use super::controls::{Controls, Switch};
use super::lift::Lift;
use super::movement::{Mover, Timer};
use super::pose::Pose;
use super::thing::{Health, Seat, Thing, is_enemy};
use super::{Net, arena, pickup};
use crate::units::{BODY, TICK_RATE};

/// How long a fighter stays down, in ticks, which is long enough for a killcam.
pub const DOWN_TICKS: i64 = 5 * TICK_RATE / 2;
/// A killcam runs this far behind at most.
pub const KILLCAM_HISTORY: Duration = Duration::from_secs(4);
/// Ticks between two attacks with different weapons.
const RECOVERY: i64 = 12;
/// A keyboard cannot aim, so an enemy within this slope of straight ahead is aimed at.
const AIM_HELP: f32 = 0.6;

/// What became of a fighter's step.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub fighter: ObjectId,
    /// Its centre before the step.
    pub from: Vec2,
    /// How far contacts pushed it, to the right.
    pub push: f32,
}

/// The verdict that a fighter went down to, and when that was applied.
#[derive(Clone, Debug)]
pub struct Downfall {
    pub hit: Hit<()>,
    pub tick: Tick,
}

#[derive(Debug)]
pub struct Fighter {
    id: ObjectId,
    seat: Seat,
    /// Its starting place, which also sets it apart from the others when it respawns.
    place: u32,
    mover: Mover,
    health: Health,
    arm: Arm,
    recovery: Timer,
    downfall: Option<Downfall>,
    claimed: Option<Prize>,
}

impl Fighter {
    pub fn spawn(net: &mut Net, seat: Seat, place: u32) -> Result<Self, Error> {
        let (centre, health, arm) = (arena::start(place), Health::FULL, Arm::Rocket);
        Ok(Self {
            id: net.spawn(Body::new(centre, BODY), &Thing::Fighter { seat, health, arm })?,
            seat,
            place,
            mover: Mover::at(centre),
            health,
            arm,
            recovery: Timer::default(),
            downfall: None,
            claimed: None,
        })
    }

    pub fn id(&self) -> ObjectId {
        self.id
    }

    pub fn seat(&self) -> Seat {
        self.seat
    }

    pub fn is_grounded(&self) -> bool {
        self.mover.is_grounded()
    }

    pub fn downfall(&self) -> Option<&Downfall> {
        self.downfall.as_ref()
    }

    pub fn can_use(&self, net: &Net, arm: Arm) -> bool {
        !self.recovery.runs(net.current_tick())
            && net.cooldown_left(self.id, arm.id()).is_ok_and(|left| left.is_zero())
    }

    pub fn step(&mut self, net: &mut Net, controls: Controls) -> Result<Stride, Error> {
        let (now, lift) = (net.current_tick(), Lift::find(net));
        if self.downfall.as_ref().is_some_and(|downfall| now - downfall.tick >= DOWN_TICKS) {
            let lives = net.object(self.id).map_or(0, |own| own.life());
            self.respawn(net, self.place.wrapping_add(lives.wrapping_mul(3)))?;
        }
        let alive = self.health.is_alive();
        let controls = if alive { controls } else { Controls::default() };
        self.arm = match controls.switch {
            Some(Switch::Next) => self.arm.next(),
            Some(Switch::To(arm)) => arm,
            None => self.arm,
        };

        let (from, wanted) = (self.mover.centre, self.mover.wanted_step(&controls, lift, now));
        let side = Team::new(u8::from(!self.id.creator().number().is_multiple_of(2)));
        net.set_team(self.id, net.match_state().settings().teams.then_some(side))?;
        net.set_solid(self.id, alive && self.mover.pose != Pose::Dashing)?;
        net.set_hittable(self.id, alive)?;
        let allowed = net.collide(self.id, wanted)?;
        self.mover.take_step(allowed.step().into(), lift);
        let state = Thing::Fighter { seat: self.seat, health: self.health, arm: self.arm };
        net.update(self.id, self.mover.motion(), &state)?;

        if controls.attack && self.can_use(net, self.arm) {
            self.attack(net, controls.aim)?;
        }
        if alive && self.health < Health::FULL && pickup::is_touched_from(self.mover.centre) {
            self.claim(net)?;
        }
        Ok(Stride { fighter: self.id, from, push: allowed.push() })
    }

    fn attack(&mut self, net: &mut Net, aim: Option<Vec2>) -> Result<(), Error> {
        let ahead = Vec2::X * self.mover.facing.sign();
        let aim = aim.or_else(|| self.target_ahead(net, self.mover.facing)).unwrap_or(ahead);
        let aim = self.arm.lob(aim.normalize_or(ahead));
        let hands = self.mover.centre + Vec2::Y * self.mover.pose.hand_height();
        net.fire(self.id, Shot::new(self.arm.id(), hands + aim * BODY.x / 2.0, aim))?;
        self.recovery = Timer::until(net.current_tick() + RECOVERY);
        Ok(())
    }

    /// The way to the nearest enemy that is roughly ahead. It goes from centre to centre, so that
    /// a crouch still ducks it.
    fn target_ahead(&self, net: &Net, facing: Side) -> Option<Vec2> {
        let own = net.object(self.id)?;
        (net.objects().filter(|other| is_enemy(&own, other)))
            .map(|enemy| Vec2::from(enemy.position()) - self.mover.centre)
            .filter(|way| way.y.abs() < AIM_HELP * way.x * facing.sign())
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
            self.health = self.health.healed(pickup::HEALS);
        }
        collects
    }

    /// Applies a verdict, if it is about this fighter's present life.
    pub fn take(&mut self, net: &mut Net, hit: &Hit<()>) -> Result<(), Error> {
        let life = net.object(self.id).map(|own| own.life());
        if hit.target != self.id || life != Some(hit.life) || !self.health.is_alive() {
            return Ok(());
        }
        self.health = self.health.after(hit);
        self.mover.knock(Arm::knockback(hit), net.current_tick());
        if !self.health.is_alive() {
            self.downfall = Some(Downfall { hit: hit.clone(), tick: net.current_tick() });
            if net.object(hit.shooter).is_some_and(|shooter| shooter.state().is_fighter()) {
                net.announce(&net.match_state().knockout(hit.shooter))?;
            }
        }
        Ok(())
    }

    /// Goes back to its starting place, for a new round.
    pub fn restart(&mut self, net: &mut Net) -> Result<(), Error> {
        self.respawn(net, self.place)
    }

    fn respawn(&mut self, net: &mut Net, place: u32) -> Result<(), Error> {
        self.mover = Mover::at(arena::start(place));
        (self.health, self.downfall) = (Health::FULL, None);
        net.respawn(self.id, self.mover.centre)
    }
}
