//! Spawning, moving, handing over and drawing objects.

use crate::clock::MatchTime;
use crate::combat::report::Denial;
use crate::config::View;
use crate::game::Game;
use crate::object::body::{Body, Motion};
use crate::object::handle::Object;
use crate::object::owned::Relocation;
use crate::object::picture::reaction::Reaction;
use crate::object::snapshot::Shape;
use crate::replication::journal::JournalEvent;
use crate::roster::message::Request;
use crate::session::Session;
use crate::values::{Error, Layers, ObjectId, PeerId, ShotId, Team, vector};

/// # Objects
impl<G: Game> Session<G> {
    /// Makes an object that this peer owns and simulates.
    pub fn spawn(&mut self, body: Body, state: &G::State) -> Result<ObjectId, Error> {
        let is_out = self.is_out()?;
        let record = self.objects.describe(body, state)?;
        let id = record.id;
        if is_out {
            return Ok(id);
        }
        self.queueing()?;
        self.route(|session| session.publish(&JournalEvent::Spawn(record)));
        Ok(id)
    }

    /// Removes an own object for everyone. Others draw it up to this tick, and get its last state.
    pub fn despawn(&mut self, object: ObjectId) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.wind_up(object, Denial::Gone)?;
        let record = self.objects.last_record(object)?;
        self.route(|session| session.publish(&JournalEvent::Despawn(record)));
        Ok(())
    }

    /// Settles an own object's shots and hits, before its life or its time here ends.
    fn wind_up(&mut self, object: ObjectId, denial: Denial) -> Result<(), Error> {
        self.objects.get_own(object)?;
        self.route(|session| session.combat.settle(object, denial, &session.objects));
        Ok(())
    }

    /// Says where an own object is in this tick, and what its state is. Only changes are sent, and
    /// an object that is not updated stays where it is. It keeps the velocity that it was last
    /// given, so update it once more when it stops.
    ///
    /// A move that is far longer than the velocity explains, by over 64 px in a tick at the default
    /// config, counts as a [`teleport`](Self::teleport).
    pub fn update(
        &mut self,
        object: ObjectId,
        motion: Motion,
        state: &G::State,
    ) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.cadence.played();
        let platform = motion.platform().or(self.contacts.support(object));
        self.objects.update(object, motion.with_platform(platform), state)?;
        self.contacts.moved(object, motion.position()[0]);
        Ok(())
    }

    /// Moves an own object in one jump. Nobody draws, touches or hits it in between, even if the
    /// datagram is lost. Its velocity becomes zero, and its pose, facing and state stay.
    pub fn teleport(&mut self, object: ObjectId, to: impl Into<[f32; 2]>) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.objects.relocate(object, vector(to), Relocation::Teleport)
    }

    /// Teleports an own object and starts its next life. Beyond what a teleport does, that denies the
    /// hits that have been found and not yet confirmed, and counts up [`Object::life`].
    pub fn respawn(&mut self, object: ObjectId, at: impl Into<[f32; 2]>) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        let at = self.config.step.check("the position", vector(at))?;
        self.wind_up(object, Denial::EarlierLife)?;
        self.objects.relocate(object, at, Relocation::Respawn)
    }

    fn reshape(&mut self, object: ObjectId, edit: impl FnOnce(&mut Shape)) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.objects.reshape(object, edit)
    }

    /// Changes whether an own body blocks and is blocked, as for a dash or a death.
    pub fn set_solid(&mut self, object: ObjectId, solid: bool) -> Result<(), Error> {
        self.reshape(object, |shape| shape.solid = solid)
    }

    /// Changes whether shots hit an own body or pass through it. While it is not hittable, as when it
    /// lies dead or dodges, hits that other peers saw a moment earlier are denied too.
    pub fn set_hittable(&mut self, object: ObjectId, hittable: bool) -> Result<(), Error> {
        self.reshape(object, |shape| shape.hittable = hittable)
    }

    /// Changes an own body's team.
    pub fn set_team(
        &mut self,
        object: ObjectId,
        team: impl Into<Option<Team>>,
    ) -> Result<(), Error> {
        self.reshape(object, |shape| shape.team = team.into())
    }

    /// Changes an own body's layers; see [`Body::layers`].
    pub fn set_layers(
        &mut self,
        object: ObjectId,
        on: Layers,
        collides_with: Layers,
    ) -> Result<(), Error> {
        self.reshape(object, |shape| (shape.on, shape.collides_with) = (on, collides_with))
    }

    /// Changes an own body's width and height, around its centre.
    pub fn set_size(&mut self, object: ObjectId, size: impl Into<[f32; 2]>) -> Result<(), Error> {
        let size = self.objects.size(vector(size))?;
        self.reshape(object, |shape| shape.size = size)
    }

    /// How often an own object gets its turn when states do not all fit into a datagram, beside the
    /// default of 1. One with the priority 4 is then sent four times as often. It lasts until the
    /// object changes hands.
    pub fn set_priority(&mut self, object: ObjectId, priority: f32) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.objects.set_priority(object, priority)
    }

    /// Hands an own object to another peer. It can no longer be updated here, and rests until
    /// [`Event::OwnerChanged`](crate::Event::OwnerChanged). If that peer has left by then, the
    /// event hands it back.
    pub fn give(&mut self, object: ObjectId, to: PeerId) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.queueing()?.check_room()?;
        if !self.ledger().is_some_and(|ledger| ledger.has_left(to)) {
            self.check_peer(to)?;
        }
        self.wind_up(object, Denial::Gone)?;
        let object = self.objects.release(object)?;
        self.route_roster(|roster| roster.request(Request::Give { to, object }))
            .unwrap_or(Err(Error::NotInMatch))
    }

    /// Asks an object's owner for it. That peer's game gets
    /// [`Event::Requested`](crate::Event::Requested), and may give it or not. If the object
    /// changes hands first, its new owner is asked. If it is gone first,
    /// [`Event::RequestRefused`](crate::Event::RequestRefused) follows.
    pub fn request(&mut self, object: ObjectId) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.queueing()?;
        let owner = self.objects.get(object).ok_or(Error::UnknownObject(object))?.owner;
        if self.objects.get_own(object).is_err() {
            self.ask_owner(object, owner);
        }
        Ok(())
    }

    /// Every object as it is drawn, this peer's own included, in order of id. A closed session
    /// keeps its last picture.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_, G>> {
        let fraction = self.clock.fraction();
        self.objects
            .all()
            .filter(|entity| entity.is_drawn())
            .map(move |entity| Object::drawn(entity, &self.config, fraction))
    }

    /// One object as it is drawn, from its `Spawned` until its `Despawned`.
    ///
    /// Once the game has read either event, the object is here until the next `receive` or `tick`,
    /// however short its life was. One that is gone is in its last state, and nobody's own.
    pub fn object(&self, object: ObjectId) -> Option<Object<'_, G>> {
        Some(Object::drawn(self.objects.readable(object)?, &self.config, self.clock.fraction()))
    }

    /// An object as it was at a moment of the match, as for a killcam. There is none from before
    /// it spawned or beyond the [kept history](crate::Config::history). After its newest state it
    /// stays as it was then.
    pub fn history(&self, object: ObjectId, time: impl Into<MatchTime>) -> Option<Object<'_, G>> {
        Object::at(self.objects.get(object)?, &self.config, time.into())
    }

    /// How this peer draws other peers' objects.
    pub fn view(&self) -> View {
        self.objects.picture.view()
    }

    /// Changes how this peer draws other peers' objects. The change is blended.
    pub fn set_view(&mut self, view: View) {
        self.objects.set_view(view);
    }

    /// Shows at once what a hit is expected to do to another peer's object, usually on
    /// [`Event::HitPredicted`](crate::Event::HitPredicted). Only this peer's picture changes.
    ///
    /// From the next tick on the object is drawn reacting, and bodies and shots meet it there. Within
    /// a round trip and half a second it has joined the path that its owner really gives it. If
    /// `shot` is denied, it glides back. Pass no shot for what the game asks of the owner in a
    /// message, such as a throw. The level of [`step_projectiles`](Self::step_projectiles) keeps it
    /// out of walls.
    ///
    /// A newer reaction replaces an older one. Nothing happens to an own object or one that is gone.
    pub fn predict_reaction(
        &mut self,
        object: ObjectId,
        shot: impl Into<Option<ShotId>>,
        reaction: Reaction,
    ) -> Result<(), Error> {
        self.objects.react(object, shot.into(), reaction, |peer| self.mesh.round_trip(peer))
    }

    /// Gives the picture the game's own idea of an object's next tick, in place of dead reckoning:
    /// gravity, friction and floors, say. [`View::Predicted`], anticipation and predicted reactions
    /// use it. It can be called a second's worth of times per object and tick, so keep it cheap.
    pub fn set_predictor(
        &mut self,
        step: impl Fn(Motion, &G::State) -> Motion + Send + Sync + 'static,
    ) {
        self.objects.set_predictor(step);
    }
}
