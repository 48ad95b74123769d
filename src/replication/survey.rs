//! Decides a few times a second which peers are near enough to need states often.

use std::time::Duration;

use crate::config::Config;
use crate::mesh::Mesh;
use crate::object::Objects;

/// Bodies move little in this time, so rates of states need not be planned more often.
const INTERVAL: Duration = Duration::from_millis(250);
/// In pixels. Bodies that are about to touch need fresh states as much as those that can be shot.
const CONTACT_RANGE: f32 = 400.0;

pub(crate) struct Survey {
    /// How far one body can affect another. A game without weapons has no such bound.
    range: f32,
    next: Duration,
}

impl Survey {
    pub(crate) fn new(config: &Config) -> Self {
        let reaches = config.weapons.values().map(|weapon| weapon.reach() + config.muzzle());
        let range = match reaches.reduce(f32::max) {
            Some(longest) => longest.max(config.step.pixels(CONTACT_RANGE)),
            None => f32::INFINITY,
        };
        Self { range, next: Duration::ZERO }
    }

    /// Makes the next survey due at once, as for a new member.
    pub(crate) fn bring_forward(&mut self) {
        self.next = Duration::ZERO;
    }

    pub(crate) fn is_due(&self, now: Duration) -> bool {
        now >= self.next
    }

    pub(crate) fn take(&mut self, now: Duration, objects: &mut Objects, mesh: &mut Mesh) {
        self.next = now + INTERVAL;
        objects.survey();
        mesh.plan(self.range, |peer| objects.distance_to(peer));
    }
}
