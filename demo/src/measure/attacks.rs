//! Counts shots, and what becomes of the hits that a shooter sees.

use std::collections::{BTreeMap, BTreeSet};

use jostle::{Denial, Event, Judge, ObjectId, ShotId};
use serde::Serialize;

use crate::brawl::weapons::WeaponKind;
use crate::brawl::{Brawl, Net};

#[derive(Clone, Debug, Default, Serialize)]
pub struct AttackCounts {
    /// Projectiles only.
    pub shots_fired: u64,
    pub shots_received: u64,
    /// This peer's hits with shooter-judged weapons.
    pub impacts_predicted: u64,
    pub impacts_confirmed: u64,
    /// By the reason that the target's owner gave.
    pub impacts_denied: BTreeMap<String, u64>,
    /// Those of the denied hits whose target parried, dodged, died or left.
    pub impacts_escaped: u64,
}

/// Whether the target's own doing or fate explains a denial to the shooter. Any other is a hit lost.
fn is_escape(reason: Denial) -> bool {
    let parried = matches!(reason, Denial::Refused | Denial::Taken | Denial::Clashed);
    let died = matches!(reason, Denial::EarlierLife | Denial::Unhittable);
    parried || died || reason == Denial::Teleported || reason == Denial::Gone
}

#[derive(Debug, Default)]
pub struct AttackMeter {
    counts: AttackCounts,
    unanswered: BTreeSet<(ShotId, ObjectId)>,
}

impl AttackMeter {
    pub fn observe(&mut self, net: &Net, event: &Event<Brawl>) {
        let counts = &mut self.counts;
        match *event {
            Event::Fired(ref fired)
                if WeaponKind::from_id(fired.weapon).is_some_and(WeaponKind::is_projectile) =>
            {
                if Some(fired.shot.peer()) == net.me() {
                    counts.shots_fired += 1;
                } else {
                    counts.shots_received += 1;
                }
            }
            Event::HitPredicted { shot, weapon, target, .. }
                if WeaponKind::from_id(weapon)
                    .is_some_and(|weapon| weapon.judge() == Judge::Shooter) =>
            {
                counts.impacts_predicted += 1;
                self.unanswered.insert((shot, target));
            }
            Event::Hit(ref hit)
                if !hit.splash && self.unanswered.remove(&(hit.shot, hit.target)) =>
            {
                counts.impacts_confirmed += 1;
            }
            Event::HitDenied { shot, target, reason, .. }
                if self.unanswered.remove(&(shot, target)) =>
            {
                *counts.impacts_denied.entry(format!("{reason:?}")).or_default() += 1;
                counts.impacts_escaped += u64::from(is_escape(reason));
            }
            _ => {}
        }
    }

    pub fn into_counts(self) -> AttackCounts {
        self.counts
    }
}
