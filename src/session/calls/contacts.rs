//! Bodies blocking and pushing each other.

use crate::contact::report::{Allowed, Contact};
use crate::roster::ledger::Change;
use crate::session::Session;
use crate::values::{Error, Game, ObjectId, Rule, vector};

/// # Contacts
impl<G: Game> Session<G> {
    /// What other bodies make of the step that an own body wants to take in this tick.
    ///
    /// It cannot walk into an enemy, and an overlap pushes it out sideways. Call this once per
    /// tick for each body that should collide, also when it stands still. Then move the body
    /// through the level by the allowed step, and [`update`](Self::update) it.
    pub fn collide(
        &mut self,
        body: ObjectId,
        wanted_step: impl Into<[f32; 2]>,
    ) -> Result<Allowed, Error> {
        let settings = self.playing()?.ledger().settings;
        let round_trip = |peer| self.mesh.round_trip(peer);
        let allowed =
            self.contacts.collide(&self.objects, body, vector(wanted_step), settings, round_trip);
        self.report_contacts();
        allowed
    }

    /// Whether two bodies would block each other now, for a physics engine's pair filter. They do
    /// not if they are teammates, share no layer, are suspended, or one is not solid or stalled.
    pub fn collides(&self, a: ObjectId, b: ObjectId) -> bool {
        self.contacts.collides(&self.objects, a, b)
    }

    /// The contacts that this peer's bodies have in this tick.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.contacts.all()
    }

    /// The collision rule in force.
    pub fn rule(&self) -> Rule {
        self.settings().rule
    }

    /// Changes the collision rule for the whole match, by way of the arbiter.
    pub fn set_rule(&mut self, rule: Rule) -> Result<(), Error> {
        self.change(Change::Rule(rule))
    }
}
