//! Counts contacts as a player would. The library's own begin and end with every graze, so here
//! one lasts from touching until the bodies have been well apart for a moment.

use std::collections::BTreeMap;

use glam::Vec2;
use jostle::{ObjectId, Side};
use serde::Serialize;

use crate::brawl::Net;
use crate::brawl::fighter::Step;
use crate::units::{BODY, Pixels, overlap};

const APART: f32 = 16.0;
const APART_TICKS: u32 = 6;
/// Centres this far apart are side by side. The library leaves an eighth of a width unpushed.
const BESIDE: f32 = BODY.x * 7.0 / 8.0 - 0.25;
/// Centres closer than this show no side.
const CENTRED: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ContactCounts {
    pub contacts: u64,
    pub suspensions: u64,
    /// Never suspended, and yet the body went in at one side and came out at the other.
    pub leaks: u64,
    /// The body was pushed towards the side that it was not drawn on when it touched.
    pub slid_unseen: u64,
    /// The mean over the contacts of how deep the bodies were drawn in each other at worst.
    pub mean_deepest_overlap: Pixels,
}

#[derive(Clone, Copy, Debug, Default)]
struct Encounter {
    suspended: bool,
    leaked: bool,
    slid_unseen: bool,
    deepest_overlap: f32,
    ticks_apart: u32,
}

impl ContactCounts {
    fn add(&mut self, encounter: Encounter) {
        self.contacts += 1;
        self.suspensions += u64::from(encounter.suspended);
        self.leaks += u64::from(encounter.leaked && !encounter.suspended);
        self.slid_unseen += u64::from(encounter.slid_unseen);
        let mean = &mut self.mean_deepest_overlap.0;
        *mean += (encounter.deepest_overlap - *mean) / self.contacts as f32;
    }
}

/// An own body and another in one tick.
#[derive(Clone, Copy, Debug)]
struct Observation {
    /// From the other's drawn centre to the own one, before its step.
    offset: Vec2,
    /// How deep they are drawn in each other after the step.
    overlap: f32,
    /// Whether both are solid, in these lives.
    lives: Option<(u32, u32)>,
    /// The side that the library keeps the body to, and whether that is suspended.
    contact: Option<(Side, bool)>,
    push: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Pair {
    encounter: Option<Encounter>,
    lives: Option<(u32, u32)>,
    /// Where the body was last beside the other, if they have been level ever since.
    beside: Option<Side>,
    /// The side of the library's contact, and the drawn side when that began.
    touch: Option<(Side, Option<Side>)>,
}

fn side_of(offset: f32, beyond: f32) -> Option<Side> {
    (offset.abs() >= beyond).then_some(if offset < 0.0 { Side::Left } else { Side::Right })
}

impl Pair {
    /// Returns an encounter that has just ended.
    fn observe(
        &mut self,
        Observation { offset, overlap, lives, contact, push }: Observation,
    ) -> Option<Encounter> {
        let unbroken = std::mem::replace(&mut self.lives, lives) == lives && lives.is_some();
        let level = unbroken && offset.y.abs() < BODY.y;
        let came_from = self.beside;
        self.beside = side_of(offset.x, BESIDE).or(came_from).filter(|_| level);
        self.touch = contact.map(|(side, _)| {
            self.touch.filter(|touch| touch.0 == side).unwrap_or((side, side_of(offset.x, CENTRED)))
        });
        if contact.is_some() {
            self.encounter.get_or_insert_default();
        }

        let encounter = self.encounter.as_mut()?;
        encounter.suspended |= contact.is_some_and(|(_, suspended)| suspended);
        encounter.leaked |= came_from.zip(self.beside).is_some_and(|(from, to)| from != to);
        encounter.slid_unseen |= self
            .touch
            .is_some_and(|(side, seen)| seen == Some(side.opposite()) && push * side.sign() > 0.0);
        // A dash or a corpse is meant to be passed through.
        if lives.is_some() {
            encounter.deepest_overlap = encounter.deepest_overlap.max(overlap);
        }
        let apart = contact.is_none() && (offset.abs() - BODY).max(Vec2::ZERO).length() >= APART;
        encounter.ticks_apart = if apart { encounter.ticks_apart + 1 } else { 0 };
        self.encounter.take_if(|encounter| encounter.ticks_apart >= APART_TICKS)
    }
}

#[derive(Debug, Default)]
pub struct ContactMeter {
    ended: ContactCounts,
    pairs: BTreeMap<(ObjectId, ObjectId), Pair>,
}

impl ContactMeter {
    pub fn observe(&mut self, net: &Net, steps: &[Step]) {
        for step in steps {
            let Some(own) = net.object(step.fighter) else { continue };
            for other in net.objects().filter(|o| o.id() != own.id() && o.state().is_fighter()) {
                let key = (own.id(), other.id());
                let contact = net.contacts().find(|contact| (contact.own, contact.other) == key);
                let observation = Observation {
                    offset: step.from - Vec2::from(other.position()),
                    overlap: overlap(Vec2::from(own.position()) - Vec2::from(other.position())),
                    lives: (own.is_solid() && other.is_solid()).then(|| (own.life(), other.life())),
                    contact: contact.map(|contact| (contact.side, contact.suspended.is_some())),
                    push: step.push,
                };
                if let Some(encounter) = self.pairs.entry(key).or_default().observe(observation) {
                    self.ended.add(encounter);
                }
            }
        }
    }

    /// Contacts that have not ended count as they stand.
    pub fn counts(&self) -> ContactCounts {
        let mut counts = self.ended;
        self.pairs.values().filter_map(|pair| pair.encounter).for_each(|open| counts.add(open));
        counts.mean_deepest_overlap = Pixels::rounded(counts.mean_deepest_overlap.0);
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOLID: Option<(Side, bool)> = Some((Side::Left, false));

    /// An offset and a contact.
    type Sighting = ([f32; 2], Option<(Side, bool)>);

    /// Counts a path, on which the body is pushed to its contact's side.
    fn measure(path: &[Sighting]) -> ContactCounts {
        let (mut pair, mut counts) = (Pair::default(), ContactCounts::default());
        let far = [([0.0, -200.0], None); APART_TICKS as usize];
        for &(offset, contact) in far.iter().chain(path).chain(&far) {
            let push = contact.map_or(0.0, |(side, _)| side.sign());
            let observation = Observation {
                offset: offset.into(),
                overlap: overlap(offset.into()),
                lives: Some((0, 0)),
                contact,
                push,
            };
            pair.observe(observation).into_iter().for_each(|encounter| counts.add(encounter));
        }
        counts
    }

    fn count(path: &[Sighting]) -> [u64; 4] {
        let counts = measure(path);
        [counts.contacts, counts.suspensions, counts.leaks, counts.slid_unseen]
    }

    #[test]
    fn touches_are_one_contact_until_the_bodies_have_been_apart() {
        let bounce = |x, ticks| {
            let touch = vec![([-32.0, 0.0], SOLID)];
            count(&[touch.clone(), vec![([x, 0.0], None); ticks], touch].concat())[0]
        };
        assert_eq!([bounce(-47.0, 60), bounce(-48.0, 5), bounce(-48.0, 6)], [1, 1, 2]);
    }

    #[test]
    fn each_contact_counts_once_towards_the_mean_overlap_with_its_deepest() {
        let apart = [([-60.0, 0.0], None); APART_TICKS as usize];
        let sink = |xs: &[f32]| xs.iter().map(|&x| ([x, 0.0], SOLID)).chain(apart).collect();
        let contacts: [Vec<_>; 2] = [sink(&[-30.0, -22.0, -28.0]), sink(&[-30.0])];
        assert_eq!(measure(&contacts.concat()).mean_deepest_overlap, Pixels(6.0));
    }

    #[test]
    fn going_through_is_a_leak_unless_suspended_and_going_over_is_none() {
        let cross = |middle| count(&[([-32.0, 0.0], SOLID), middle, ([33.0, 0.0], None)]);
        assert_eq!(cross(([0.0, 0.0], SOLID)), [1, 0, 1, 0]);
        assert_eq!(cross(([0.0, 0.0], Some((Side::Left, true)))), [1, 1, 0, 0]);
        assert_eq!(cross(([0.0, -50.0], None)), [1, 0, 0, 0]);
    }

    #[test]
    fn landing_on_one_side_and_slipping_off_the_other_is_unseen() {
        assert_eq!(count(&[([5.0, -40.0], SOLID), ([-30.0, 0.0], SOLID)]), [1, 0, 0, 1]);
        assert_eq!(count(&[([-5.0, -40.0], SOLID), ([-30.0, 0.0], SOLID)]), [1, 0, 0, 0]);
    }
}
