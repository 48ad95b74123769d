//! A player that uses every feature at random, and checks what it is promised as it reads each event.

use std::collections::BTreeSet;

use jostle::{
    Body, Event, Layers, Motion, ObjectId, Orphan, PeerId, Prize, Reaction, Shot, Team, Tick, Up,
    View, WeaponId,
};

use crate::combat::script::Cue;
use crate::support::*;

pub const GRAB: WeaponId = WeaponId::new(100);
pub const HEAL: WeaponId = WeaponId::new(101);
const HAND: [f32; 2] = [10.0, -48.0];
/// Fighters are on the lowest layer, and ghosts on this one. Only a heal is fired on all layers.
const GHOSTS: Layers = Layers::from_bits(2);
const LIVING: Layers = Layers::from_bits(1);

pub fn team_of(peer: PeerId) -> Team {
    Team::new(peer.number() as u8 % 2)
}

#[derive(Default)]
pub struct Everything {
    /// How many numbers it has broadcast.
    pub sent: u32,
    pub ghosts: BTreeSet<ObjectId>,
    /// Whether it only finishes what is under way.
    pub is_calm: bool,
    dodges_until: Tick,
    is_unhittable: bool,
    held: Option<(ObjectId, Tick)>,
}

impl Everything {
    pub fn enter(net: &mut Net, platform: Option<ObjectId>, dice: &mut Dice) -> Fighter {
        let origin = platform.and_then(|id| net.object(id)).map_or([0.0; 2], |it| it.position());
        let offset = [dice.between(-250.0, 250.0), -100.0];
        let body = Body::new([origin[0] + offset[0], origin[1] + offset[1]], SIZE);
        let body = body.team(team_of(net.me().unwrap())).standable(Up::NegativeY);
        let mut fighter = Fighter::new(net.spawn(body, &vec![]).unwrap(), offset, SIZE);
        fighter.platform = platform;
        fighter.origin = origin;
        fighter.place(offset);
        fighter
    }

    pub fn play(
        &mut self,
        net: &mut Net,
        fighter: &mut Fighter,
        cue: &Cue<'_>,
        weapons: &[WeaponId],
        dice: &mut Dice,
    ) {
        match cue {
            Cue::Act => {
                self.carry_on(net, fighter);
                if !self.is_calm {
                    fighter.roam(net.current_tick(), dice);
                    self.fight(net, fighter, weapons, dice);
                    self.keep_props(net, fighter, dice);
                    self.talk(net, dice);
                }
            }
            Cue::Read(event) => self.read(net, fighter, event, dice),
            Cue::Look => {}
        }
    }

    /// Goes on with a dodge, or with being held.
    fn carry_on(&mut self, net: &mut Net, fighter: &mut Fighter) {
        let now = net.current_tick();
        self.is_unhittable = now < self.dodges_until;
        net.set_hittable(fighter.id, !self.is_unhittable).unwrap();
        self.held.take_if(|&mut (holder, until)| now >= until || net.object(holder).is_none());
        if let Some((holder, _)) = self.held {
            let hand = net.object(holder).unwrap().position();
            fighter.at = [0, 1].map(|axis| hand[axis] + HAND[axis]);
            fighter.fall = 0.0;
            net.update(fighter.id, Motion::at(fighter.at).with_platform(holder), &vec![]).unwrap();
        }
        if self.is_calm {
            fighter.run = 0.0;
        }
    }

    fn fight(
        &mut self,
        net: &mut Net,
        fighter: &mut Fighter,
        weapons: &[WeaponId],
        dice: &mut Dice,
    ) {
        let aim = [dice.pick(&[-1.0, 1.0]), dice.between(-0.3, 0.3)];
        let shot = |weapon| Shot::new(weapon, fighter.at, aim);
        match dice.below(200) {
            0..16 => drop(net.fire(fighter.id, shot(dice.pick(weapons)).layers(LIVING)).unwrap()),
            16..22 => drop(net.fire(fighter.id, shot(GRAB).layers(LIVING)).unwrap()),
            22..25 => drop(net.fire(fighter.id, shot(HEAL)).unwrap()),
            25..27 => self.dodges_until = net.current_tick() + 15,
            27 => {
                self.held = None;
                fighter.place([dice.between(-250.0, 250.0), -150.0]);
                match dice.chance(0.5) {
                    true => net.respawn(fighter.id, fighter.at).unwrap(),
                    false => net.teleport(fighter.id, fighter.at).unwrap(),
                }
            }
            28 => fighter.pose = Some(dice.pick(&[UPRIGHT, CROUCHED, REACHING])),
            29 if dice.chance(0.2) => {
                net.set_view(dice.pick(&[View::Interpolated, View::Predicted]))
            }
            _ => {}
        }
    }

    /// Spawns ghosts, which stay where they are, and hands them round.
    fn keep_props(&mut self, net: &mut Net, fighter: &Fighter, dice: &mut Dice) {
        let others = Vec::from_iter(net.peers().filter(|&peer| Some(peer) != net.me()));
        let is_ghost = |it: &jostle::Object<'_, Brawl>| *it.state() == [1];
        let ghosts =
            Vec::from_iter(net.objects().filter(is_ghost).map(|it| (it.id(), it.is_own())));
        let ghost = ghosts.get(dice.below(ghosts.len().max(1)));
        match (dice.below(200), ghost) {
            (0, _) if ghosts.len() < 8 => {
                let body = Body::new(fighter.at, SIZE).layers(GHOSTS, GHOSTS);
                let body = body.orphan(dice.pick(&[Orphan::Adopt, Orphan::Remove]));
                self.ghosts.insert(net.spawn(body, &vec![1]).unwrap());
            }
            (1..5, Some(&(ghost, true))) => net.give(ghost, dice.pick(&others)).unwrap(),
            (5..7, Some(&(ghost, false))) => net.request(ghost).unwrap(),
            (7..9, Some(&(ghost, true))) => net.despawn(ghost).unwrap(),
            _ => {}
        }
    }

    fn talk(&mut self, net: &mut Net, dice: &mut Dice) {
        match dice.below(200) {
            0..10 => {
                net.broadcast(&Note::Number(self.sent)).unwrap();
                self.sent += 1;
            }
            10..13 => net.announce(&Note::Ranked(self.sent)).unwrap(),
            13..16 => {
                let round = net.last_grant(0).map_or(0, |(prize, _)| prize.round() + 1);
                net.claim(Prize::new(0, round)).unwrap();
            }
            17..27 => net.broadcast_unreliable(&Note::Blob(vec![0; 80])).unwrap(),
            16 => net.set_ready(true).unwrap(),
            _ => {}
        }
    }

    fn read(&mut self, net: &mut Net, fighter: &Fighter, event: &Event<Brawl>, dice: &mut Dice) {
        match *event {
            Event::HitPredicted { shot, weapon: GRAB, target, .. } => {
                let reaction = Reaction::new().follow(fighter.id, HAND, 600.0).lasting(ms(500));
                net.predict_reaction(target, shot, reaction).unwrap();
            }
            Event::HitProposed { ref hit, .. } => {
                assert!(hit.target != fighter.id || !self.is_unhittable, "{hit:?} in a dodge");
            }
            Event::Hurt { ref hit, .. } => {
                let body = net.object(hit.target).unwrap();
                assert!(body.is_own() && body.life() == hit.life, "{hit:?}");
                self.held = (hit.weapon == GRAB).then_some((hit.shooter, net.current_tick() + 30));
            }
            Event::Dislodged { .. } => self.held = None,
            Event::Requested { object, by, .. } if dice.chance(0.5) => {
                net.give(object, by).unwrap()
            }
            _ => {}
        }
    }
}
