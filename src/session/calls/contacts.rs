//! Bodies blocking and pushing each other.

use crate::config::Rule;
use crate::contact::landing::LandingOutput;
use crate::contact::report::{Allowed, Contact};
use crate::game::Game;
use crate::replication::journal::JournalEvent;
use crate::replication::message::EventMessage;
use crate::roster::ledger::Change;
use crate::session::Session;
use crate::values::{Error, ObjectId, vector};

/// # Contacts
impl<G: Game> Session<G> {
    /// What other bodies make of the step that an own body wants to take in this tick.
    ///
    /// It cannot walk into an enemy, and an overlap pushes it out sideways. A
    /// [standable](crate::Body::standable) body also lands on others. Call this once per
    /// tick for each body that should collide, also when it stands still. Then move the body
    /// through the level by the allowed step, and [`update`](Self::update) it.
    pub fn collide(
        &mut self,
        body: ObjectId,
        wanted_step: impl Into<[f32; 2]>,
    ) -> Result<Allowed, Error> {
        if self.is_out()? {
            return Ok(Allowed::whole(vector(wanted_step)));
        }
        self.cadence.played();
        let settings = self.settings();
        self.route(|Self { contacts, objects, mesh, .. }| {
            let round_trip = |peer| mesh.round_trip(peer);
            contacts.collide(objects, body, vector(wanted_step), settings, round_trip)
        })
    }

    /// Whether two bodies would block each other now. They do not if they are teammates, share no
    /// layer, are suspended, or one is not solid, is stalled or is on top of the other.
    ///
    /// Do not use it to let a physics engine collide players, as they can then pass through each
    /// other under lag. Give the engine [`Allowed::step`] instead.
    pub fn collides(&self, a: ObjectId, b: ObjectId) -> bool {
        self.contacts.collides(&self.objects, a, b)
    }

    /// The sideways contacts that this peer's bodies have in this tick.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.contacts.all()
    }

    /// Whether this peer uses [anticipation](crate::Config::anticipation).
    pub fn anticipation(&self) -> bool {
        self.contacts.anticipation.on
    }

    /// Switches [anticipation](crate::Config::anticipation) for this peer. The change is blended.
    pub fn set_anticipation(&mut self, on: bool) {
        self.contacts.anticipation.on = on;
    }

    pub(in crate::session) fn landing_output(&mut self, output: LandingOutput) {
        match output {
            LandingOutput::Claim(owner, claim) => self.post(owner, &EventMessage::Landing(claim)),
            LandingOutput::Agreed { upper, by, lower, life } => {
                self.publish(&JournalEvent::Landing { upper, by, lower, life });
            }
        }
    }

    /// The collision rule in force.
    pub fn rule(&self) -> Rule {
        self.settings().rule
    }

    /// Changes the collision rule for the whole match. Only the arbiter may.
    pub fn set_rule(&mut self, rule: Rule) -> Result<(), Error> {
        self.change_rules(Change::Rule(rule))
    }
}
