//! A player that steers, ends, catches, reflects, holds and refuses shots at random.

use std::collections::BTreeSet;

use jostle::{Error, Event, ObjectId, ShotId, WeaponId};

use crate::combat::script::Cue;
use crate::support::*;

pub struct Meddler {
    /// The weapons that allow redirects.
    changeable: Vec<WeaponId>,
    /// How many shots have turned.
    pub turns: usize,
    /// The shots that anyone has reached for while they were stuck.
    pub picked_up: BTreeSet<ShotId>,
}

impl Meddler {
    pub fn new(changeable: &[WeaponId]) -> Self {
        Self { changeable: changeable.to_vec(), turns: 0, picked_up: BTreeSet::new() }
    }

    pub fn act(&mut self, net: &mut Net, me: ObjectId, cue: &Cue<'_>, dice: &mut Dice) {
        let velocity = [dice.between(-280.0, 280.0), dice.between(-280.0, 280.0)];
        match cue {
            Cue::Act if dice.chance(0.3) => {
                let shots = net.projectiles().filter(|shot| self.changeable.contains(&shot.weapon));
                let shots = Vec::from_iter(shots.map(|shot| (shot.shot, shot.stuck)));
                let Some(&(shot, stuck)) = shots.get(dice.below(shots.len() + 1)) else { return };
                let outcome = match dice.below(20) {
                    0 => net.end_shot(shot),
                    1 => {
                        self.picked_up.extend(stuck.then_some(shot));
                        net.catch(shot, me)
                    }
                    _ => net.redirect(shot, velocity).map(|it| self.turns += usize::from(it)),
                };
                // The shot may be another peer's, or stuck.
                assert!(matches!(outcome, Ok(()) | Err(Error::UnknownShot(_))), "{outcome:?}");
            }
            Cue::Read(Event::HitProposed { hit, .. }) => {
                let can_be_taken = !hit.splash && self.changeable.contains(&hit.weapon);
                match dice.below(6) {
                    0 | 1 if can_be_taken => net.reflect(hit, velocity).map(drop),
                    2 if can_be_taken => net.catch(hit.shot, hit.target),
                    3 => net.refuse(hit),
                    _ => net.hold_hit(hit, ms(dice.pick(&[0, 250]))),
                }
                .unwrap();
            }
            _ => {}
        }
    }
}
