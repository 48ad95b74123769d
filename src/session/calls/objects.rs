//! Spawning, moving, handing over and drawing objects.

use glam::Vec2;

use crate::clock::MatchTime;
use crate::combat::report::Denial;
use crate::config::View;
use crate::event::Event;
use crate::game::Game;
use crate::object::body::{Body, Motion};
use crate::object::handle::Object;
use crate::object::owned::Relocation;
use crate::object::picture::reaction::Reaction;
use crate::object::rings::Checked;
use crate::replication::journal::JournalEvent;
use crate::roster::message::Request;
use crate::session::Session;
use crate::session::parts::Parts;
use crate::session::presence::Presence;
use crate::values::{Error, Layers, ObjectId, PeerId, ShotId, Team, vector};

/// # Objects
impl<G: Game> Session<G> {
    /// Makes an object that this peer owns and simulates.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`], [`Error::NotPositive`] or [`Error::OutOfRange`] for a position or a
    /// size that cannot be sent. [`Error::Limit`] if this peer has 1,024 objects. The state and the
    /// pose fail as in [`update`](Self::update).
    pub fn spawn(&mut self, body: Body, state: &G::State) -> Result<ObjectId, Error> {
        spawn(&mut self.parts, &self.presence, body, state)
    }

    /// Removes an own object for everyone. Others draw it up to this tick, and get its last state.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's.
    pub fn despawn(&mut self, object: ObjectId) -> Result<(), Error> {
        self.act(|parts| despawn(parts, object))
    }

    /// Says where an own object is in this tick, and what its state is. Only changes are sent, and
    /// an object that is not updated stays where it is. It keeps the velocity that it was last
    /// given, so update it once more when it stops.
    ///
    /// A move that is far longer than the velocity explains, by over 64 px in a tick at the default
    /// config, counts as a [`teleport`](Self::teleport).
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's, and
    /// [`Error::NotFinite`] or [`Error::OutOfRange`] for a number that cannot be sent.
    /// [`Error::Limit`] if the state has over 200 bytes, [`Error::Encoding`] if postcard cannot
    /// carry it, and [`Error::UnknownPose`] for a pose that the config lacks.
    pub fn update(
        &mut self,
        object: ObjectId,
        motion: Motion,
        state: &G::State,
    ) -> Result<(), Error> {
        self.play((), |parts| update(parts, object, motion, state))
    }

    /// Moves an own object in one jump. Nobody draws, touches or hits it in between, even if the
    /// datagram is lost. Its velocity becomes zero, and its pose, facing and state stay.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's, and
    /// [`Error::NotFinite`] or [`Error::OutOfRange`] for a number that cannot be sent.
    pub fn teleport(&mut self, object: ObjectId, to: impl Into<[f32; 2]>) -> Result<(), Error> {
        self.act(|parts| parts.objects.relocate(object, vector(to), Relocation::Teleport))
    }

    /// Teleports an own object and starts its next life. Beyond what a teleport does, that denies the
    /// hits that have been found and not yet confirmed, and counts up [`Object::life`].
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's, and
    /// [`Error::NotFinite`] or [`Error::OutOfRange`] for a number that cannot be sent.
    pub fn respawn(&mut self, object: ObjectId, at: impl Into<[f32; 2]>) -> Result<(), Error> {
        self.act(|parts| respawn(parts, object, vector(at)))
    }

    /// Changes whether an own body blocks and is blocked, as for a dash or a death.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's.
    pub fn set_solid(&mut self, object: ObjectId, solid: bool) -> Result<(), Error> {
        self.act(|parts| parts.objects.reshape(object, |shape| shape.solid = solid))
    }

    /// Changes whether shots hit an own body or pass through it. While it is not hittable, as when it
    /// lies dead or dodges, hits that other peers saw a moment earlier are denied too.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's.
    pub fn set_hittable(&mut self, object: ObjectId, hittable: bool) -> Result<(), Error> {
        self.act(|parts| parts.objects.reshape(object, |shape| shape.hittable = hittable))
    }

    /// Changes an own body's team.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's.
    pub fn set_team(
        &mut self,
        object: ObjectId,
        team: impl Into<Option<Team>>,
    ) -> Result<(), Error> {
        self.act(|parts| parts.objects.reshape(object, |shape| shape.team = team.into()))
    }

    /// Changes an own body's layers; see [`Body::layers`].
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's.
    pub fn set_layers(
        &mut self,
        object: ObjectId,
        on: Layers,
        collides_with: Layers,
    ) -> Result<(), Error> {
        self.act(|parts| set_layers(parts, object, on, collides_with))
    }

    /// Changes an own body's width and height, around its centre.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's, and
    /// [`Error::NotFinite`], [`Error::NotPositive`] or [`Error::OutOfRange`] for a size that cannot
    /// be sent.
    pub fn set_size(&mut self, object: ObjectId, size: impl Into<[f32; 2]>) -> Result<(), Error> {
        self.act(|parts| set_size(parts, object, vector(size)))
    }

    /// How often an own object gets its turn when states do not all fit into a datagram, beside the
    /// default of 1. One with the priority 4 is then sent four times as often. It lasts until the
    /// object changes hands.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's, and
    /// [`Error::NotFinite`] or [`Error::NotPositive`] unless the priority is a number above zero.
    pub fn set_priority(&mut self, object: ObjectId, priority: f32) -> Result<(), Error> {
        self.act(|parts| parts.objects.set_priority(object, priority))
    }

    /// Hands an own object to another peer. It can no longer be updated here, and rests until
    /// [`Event::OwnerChanged`](crate::Event::OwnerChanged). If that peer has left by then, the
    /// event hands it back.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's.
    /// [`Error::UnknownPeer`] for this peer itself, or an id that the match has not given out.
    pub fn give(&mut self, object: ObjectId, to: PeerId) -> Result<(), Error> {
        self.act(|parts| give(parts, object, to))
    }

    /// Asks an object's owner for it. That peer's game gets
    /// [`Event::Requested`](crate::Event::Requested), and may give it or not. If the object
    /// changes hands first, its new owner is asked. If it is gone first,
    /// [`Event::RequestRefused`](crate::Event::RequestRefused) follows.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] if there is no such object.
    pub fn request(&mut self, object: ObjectId) -> Result<(), Error> {
        self.act(|parts| request(parts, object))
    }

    /// Every object as it is drawn, this peer's own included, in order of id. A closed session
    /// keeps its last picture.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_, G>> {
        drawn(&self.parts)
    }

    /// One object as it is drawn, from its `Spawned` until its `Despawned`.
    ///
    /// Once the game has read either event, the object is here until the next `receive` or `tick`,
    /// however short its life was. One that is gone is in its last state, and nobody's own.
    pub fn object(&self, object: ObjectId) -> Option<Object<'_, G>> {
        Some(Object::drawn(
            self.parts.objects.readable(object)?,
            &self.parts.config,
            self.parts.clock.fraction(),
        ))
    }

    /// An object as it was at a moment of the match, as for a killcam. There is none from before
    /// it spawned or beyond the [kept history](crate::Config::history). After its newest state it
    /// stays as it was then.
    pub fn history(&self, object: ObjectId, time: impl Into<MatchTime>) -> Option<Object<'_, G>> {
        Object::at(self.parts.objects.get(object)?, &self.parts.config, time.into())
    }

    /// How this peer draws other peers' objects.
    pub fn view(&self) -> View {
        self.parts.objects.picture.view()
    }

    /// Changes how this peer draws other peers' objects. The change is blended.
    pub fn set_view(&mut self, view: View) {
        self.parts.objects.set_view(view);
    }

    /// Shows at once what a hit is expected to do to another peer's object, usually on
    /// [`Event::HitPredicted`](crate::Event::HitPredicted). Every bystander shows it too, so only
    /// the peer that causes it calls this. Nothing changes for the object's owner.
    ///
    /// From the next tick on the object is drawn reacting, and bodies and shots meet it there. Within
    /// a round trip and half a second it has joined the path that its owner really gives it. If
    /// `shot` is denied, it glides back. Pass no shot for what the game asks of the owner in a
    /// message, such as a throw. The level of [`step_projectiles`](Self::step_projectiles) keeps it
    /// out of walls.
    ///
    /// A hit whose reaction [follows](Reaction::follow) a body is a grab. If two bodies grab each
    /// other at once, the later grab is denied.
    ///
    /// A newer reaction replaces an older one. Nothing happens to an own object or one that is gone.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] or [`Error::OutOfRange`] if a number of the reaction cannot be used.
    pub fn predict_reaction(
        &mut self,
        object: ObjectId,
        shot: impl Into<Option<ShotId>>,
        reaction: Reaction,
    ) -> Result<(), Error> {
        self.parts.predict_reaction(object, shot.into(), reaction)
    }

    /// Gives the picture the game's own idea of an object's next tick, in place of dead reckoning:
    /// gravity, friction and floors, say. [`View::Predicted`], anticipation and predicted reactions
    /// use it. It can be called a second's worth of times per object and tick, so keep it cheap.
    pub fn set_predictor(
        &mut self,
        step: impl Fn(Motion, &G::State) -> Motion + Send + Sync + 'static,
    ) {
        self.parts.objects.set_predictor(step);
    }
}

/// The game gets an id even if the match is over, so that it needs no check for that.
fn spawn<G: Game>(
    parts: &mut Parts<G>,
    presence: &Presence,
    body: Body,
    state: &G::State,
) -> Result<ObjectId, Error> {
    let is_out = presence.is_out(parts)?;
    let record = parts.objects.describe(body, state)?;
    let id = record.id;
    if !is_out {
        parts.queueing()?;
        parts.route(|parts| parts.publish(&JournalEvent::Spawn(record)));
    }
    Ok(id)
}

fn despawn<G: Game>(parts: &mut Parts<G>, object: ObjectId) -> Result<(), Error> {
    wind_up(parts, object, Denial::Gone)?;
    let record = parts.objects.last_record(object)?;
    parts.publish(&JournalEvent::Despawn(record));
    Ok(())
}

/// Settles an own object's shots and hits, before its life or its time here ends.
fn wind_up<G: Game>(parts: &mut Parts<G>, object: ObjectId, denial: Denial) -> Result<(), Error> {
    parts.objects.get_own(object)?;
    parts.route(|parts| parts.combat.settle(object, denial, &parts.objects));
    Ok(())
}

fn update<G: Game>(
    parts: &mut Parts<G>,
    object: ObjectId,
    motion: Motion,
    state: &G::State,
) -> Result<(), Error> {
    let Checked { motion, dislodged_from } = parts.objects.break_ring(object, motion)?;
    if let Some(platform) = dislodged_from {
        parts.events.push(Event::Dislodged { object, platform });
    }
    // A body that stands on a rider is carried by that rider, and no longer by their platform.
    let objects = &parts.objects;
    let is_fellow_rider = |head| {
        let frame = objects.get(head).and_then(|head| objects.frame_under(head));
        frame.map(|frame| frame.platform) == motion.platform()
    };
    let platform = match parts.contacts.support(object) {
        Some(head) if motion.platform().is_none() || is_fellow_rider(head) => Some(head),
        _ => motion.platform(),
    };
    parts.objects.update(object, motion.with_platform(platform), state)?;
    parts.contacts.moved(object, motion.position()[0]);
    Ok(())
}

fn respawn<G: Game>(parts: &mut Parts<G>, object: ObjectId, at: Vec2) -> Result<(), Error> {
    let at = parts.config.step.check("the position", at)?;
    wind_up(parts, object, Denial::EarlierLife)?;
    parts.objects.relocate(object, at, Relocation::Respawn)
}

fn set_layers<G: Game>(
    parts: &mut Parts<G>,
    object: ObjectId,
    on: Layers,
    collides_with: Layers,
) -> Result<(), Error> {
    parts.objects.reshape(object, |shape| {
        shape.on = on;
        shape.collides_with = collides_with;
    })
}

fn set_size<G: Game>(parts: &mut Parts<G>, object: ObjectId, size: Vec2) -> Result<(), Error> {
    let size = parts.objects.size(size)?;
    parts.objects.reshape(object, |shape| shape.size = size)
}

fn give<G: Game>(parts: &mut Parts<G>, object: ObjectId, to: PeerId) -> Result<(), Error> {
    let roster = parts.queueing()?;
    roster.check_room()?;
    if !roster.ledger().has_left(to) {
        parts.check_peer(to)?;
    }
    wind_up(parts, object, Denial::Gone)?;
    let object = parts.objects.release(object)?;
    parts.roster.as_mut().ok_or(Error::NotInMatch)?.request(Request::Give { to, object })
}

fn request<G: Game>(parts: &mut Parts<G>, object: ObjectId) -> Result<(), Error> {
    parts.queueing()?;
    let owner = parts.objects.get(object).ok_or(Error::UnknownObject(object))?.owner;
    if parts.objects.get_own(object).is_err() {
        parts.ask_owner(object, owner);
    }
    Ok(())
}

fn drawn<G: Game>(parts: &Parts<G>) -> impl Iterator<Item = Object<'_, G>> {
    let fraction = parts.clock.fraction();
    let entities = parts.objects.all().filter(|entity| entity.is_drawn());
    entities.map(move |entity| Object::drawn(entity, &parts.config, fraction))
}
