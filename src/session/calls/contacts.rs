//! Bodies blocking and pushing each other.

use glam::Vec2;

use crate::config::Rule;
use crate::contact::report::{Allowed, Contact};
use crate::game::Game;
use crate::roster::ledger::Change;
use crate::session::Session;
use crate::session::parts::Parts;
use crate::values::{Error, ObjectId, vector};

/// # Contacts
impl<G: Game> Session<G> {
    /// What other bodies make of the step that an own body wants to take in this tick.
    ///
    /// It cannot walk into an enemy, and an overlap pushes it out sideways. A
    /// [standable](crate::Body::standable) body also lands on others. Call this once per
    /// tick for each body that should collide, also when it stands still. Then move the body
    /// through the level by the allowed step, and [`update`](Self::update) it. A rider's step includes that
    /// of its [platform](crate::Motion::with_platform).
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's, and
    /// [`Error::NotFinite`] or [`Error::OutOfRange`] for a number that cannot be sent.
    pub fn collide(
        &mut self,
        body: ObjectId,
        wanted_step: impl Into<[f32; 2]>,
    ) -> Result<Allowed, Error> {
        let wanted = vector(wanted_step);
        self.play(Allowed::whole(wanted), |parts| collide(parts, body, wanted))
    }

    /// Whether two bodies would block each other now. They do not if they are teammates, share no
    /// layer, are suspended, or one is not solid, is stalled or is on top of the other.
    ///
    /// Do not use it to let a physics engine collide players, as they can then pass through each
    /// other under lag. Give the engine [`Allowed::step`] instead.
    pub fn collides(&self, a: ObjectId, b: ObjectId) -> bool {
        self.parts.contacts.collides(&self.parts.objects, a, b)
    }

    /// The sideways contacts that this peer's bodies have in this tick.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.parts.contacts.all()
    }

    /// Whether this peer uses [anticipation](crate::Config::anticipation).
    pub fn anticipation(&self) -> bool {
        self.parts.contacts.anticipation.on
    }

    /// Switches [anticipation](crate::Config::anticipation) for this peer. The change is blended.
    pub fn set_anticipation(&mut self, on: bool) {
        self.parts.contacts.anticipation.on = on;
    }

    /// The collision rule in force.
    pub fn rule(&self) -> Rule {
        self.parts.settings().rule
    }

    /// Changes the collision rule for the whole match. Only the arbiter may.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer.
    pub fn set_rule(&mut self, rule: Rule) -> Result<(), Error> {
        self.act(|parts| parts.decreeing()?.change(Change::Rule(rule)))
    }
}

fn collide<G: Game>(parts: &mut Parts<G>, body: ObjectId, wanted: Vec2) -> Result<Allowed, Error> {
    let settings = parts.settings();
    let round_trip = |peer| parts.mesh.round_trip(peer);
    parts.contacts.collide(&parts.objects, body, wanted, settings, round_trip)
}
