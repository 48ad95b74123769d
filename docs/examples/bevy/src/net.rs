//! A bevy plugin for any jostle game. Copy this file, add [`plugin`], and insert a [`Net`].
//!
//! The game moves its own bodies in `FixedUpdate`, steps the projectiles in `FixedPostUpdate`, and
//! observes [`NetEvent`]s. With no `Net`, the app runs as it would without the plugin.

use std::collections::HashMap;
use std::hash::Hash;
use std::thread;
use std::time::{Duration, Instant};

use bevy::app::RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop, FixedMainLoop};
use bevy::app::{FixedMain, MainScheduleOrder};
use bevy::ecs::query::QueryFilter;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use jostle::{Game, ObjectId, Session, ShotId, Status};

/// The longest that an exiting app waits to leave. That is a few round trips of a bad line.
const LONGEST_EXIT: Duration = Duration::from_secs(2);
/// It is shorter than a tick, so that the wait for an answer does not slow the exit.
const EXIT_POLL: Duration = Duration::from_millis(4);

/// Runs the session in [`Net`], whenever there is one.
pub fn plugin<G: Game>(app: &mut App) {
    let online = resource_exists::<Net<G>>;
    app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, AfterLast);
    app.add_systems(PreUpdate, receive::<G>.run_if(online))
        .configure_sets(RunFixedMainLoop, FixedMainLoop.run_if(not(online)))
        .add_systems(
            RunFixedMainLoop,
            (run_ticks::<G>, mirror::<G>, trigger_events::<G>, mirror::<G>)
                .chain()
                .after(BeforeFixedMainLoop)
                .after(FixedMainLoop)
                .before(AfterFixedMainLoop),
        )
        .add_systems(AfterLast, send::<G>.run_if(online))
        .add_systems(
            AfterLast,
            leave::<G>.after(send::<G>).run_if(online).run_if(on_message::<AppExit>),
        );
}

/// The session. Insert it at any time. It is removed after the frame in which it closes.
#[derive(Resource, Deref, DerefMut)]
pub struct Net<G: Game> {
    #[deref]
    session: Session<G>,
    objects: HashMap<NetObject, Entity>,
    shots: HashMap<NetShot, Entity>,
}

impl<G: Game> Net<G> {
    pub fn new(session: Session<G>) -> Self {
        Self { session, objects: default(), shots: default() }
    }

    /// The entity of an object that is drawn.
    pub fn entity(&self, object: ObjectId) -> Option<Entity> {
        self.objects.get(&NetObject(object)).copied()
    }
}

/// One of the session's events. Its observers have run before the next event is read.
#[derive(Event, Deref)]
pub struct NetEvent<G: Game>(pub jostle::Event<G>);

/// The entity of an object. The plugin spawns and despawns it, and sets its x and y in every frame.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NetObject(pub ObjectId);

/// The same for a projectile.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NetShot(pub ShotId);

/// Marks a [`NetObject`] for as long as this peer owns it, and so has to simulate it.
#[derive(Component)]
pub struct Own;

/// bevy writes `AppExit` as late as `Last` when a window closes.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

fn receive<G: Game>(mut net: ResMut<Net<G>>, time: Res<Time<Real>>) -> Result {
    // Virtual time would lose most of a long frame, and the other peers do not wait.
    net.receive(time.elapsed()).with_severity(Severity::Error)
}

/// Stands in for bevy's fixed loop, so that each run of `FixedUpdate` is one tick of the match.
fn run_ticks<G: Game>(world: &mut World) -> Result {
    let Some(net) = world.get_resource::<Net<G>>() else { return Ok(()) };
    let (due, rate) = (net.ticks_due(), net.config().get_tick_rate());
    let step = Duration::from_secs(1) / u32::from(rate);
    let ahead = net.match_time().ticks() - (net.current_tick().number() + i64::from(due)) as f64;

    // Plugins that interpolate between fixed steps go by the overstep.
    let mut fixed = world.resource_mut::<Time<Fixed>>();
    fixed.set_timestep(step);
    fixed.discard_overstep(Duration::MAX);
    fixed.accumulate_overstep(step.mul_f64(ahead.clamp(0.0, 1.0)));

    for _ in 0..due {
        // The game may have removed the session in the tick before.
        let Some(mut net) = world.get_resource_mut::<Net<G>>() else { break };
        net.tick();
        // The tick must not simulate an object that has just gone, or changed hands.
        world.run_system_cached(mirror::<G>)?;
        world.resource_mut::<Time<Fixed>>().advance_by(step);
        *world.resource_mut::<Time>() = world.resource::<Time<Fixed>>().as_generic();
        world.run_schedule(FixedMain);
    }
    *world.resource_mut::<Time>() = world.resource::<Time<Virtual>>().as_generic();
    Ok(())
}

/// Observers, unlike a queue of messages, let the game answer a hit before the next is confirmed.
fn trigger_events<G: Game>(world: &mut World) {
    while let Some(event) = world.get_resource_mut::<Net<G>>().and_then(|mut net| net.next_event())
    {
        world.trigger(NetEvent(event));
        world.flush();
    }
}

/// Makes the entities match the session's picture, which is empty if there is no session.
fn mirror<G: Game>(
    mut commands: Commands,
    net: Option<ResMut<Net<G>>>,
    objects: Query<(Entity, &NetObject, &mut Transform), Without<NetShot>>,
    shots: Query<(Entity, &NetShot, &mut Transform), Without<NetObject>>,
    own: Query<(), With<Own>>,
) {
    let Some(net) = net.map(ResMut::into_inner) else {
        mirror_each(&mut commands, objects, &mut default(), []);
        mirror_each(&mut commands, shots, &mut default(), []);
        return;
    };
    let drawn = net.session.objects().map(|it| (NetObject(it.id()), it.smooth_position()));
    mirror_each(&mut commands, objects, &mut net.objects, drawn);
    let drawn = net.session.projectiles().map(|it| (NetShot(it.original), it.smooth_position));
    mirror_each(&mut commands, shots, &mut net.shots, drawn);

    for object in net.objects() {
        let entity = net.objects[&NetObject(object.id())];
        match (object.is_own(), own.contains(entity)) {
            (true, false) => _ = commands.entity(entity).insert(Own),
            (false, true) => _ = commands.entity(entity).remove::<Own>(),
            _ => {}
        }
    }
}

fn mirror_each<Id: Component + Copy + Eq + Hash>(
    commands: &mut Commands,
    mut mirrors: Query<(Entity, &Id, &mut Transform), impl QueryFilter>,
    entities: &mut HashMap<Id, Entity>,
    drawn: impl IntoIterator<Item = (Id, [f32; 2])>,
) {
    let before = std::mem::take(entities);
    for (id, [x, y]) in drawn {
        let entity = match before.get(&id).and_then(|&entity| mirrors.get_mut(entity).ok()) {
            Some((entity, _, mut transform)) => {
                transform.translation = Vec3::new(x, y, transform.translation.z);
                entity
            }
            None => commands.spawn((id, Transform::from_xyz(x, y, 0.0))).id(),
        };
        entities.insert(id, entity);
    }
    // This also finds the entities of an earlier session, whose ids a new one uses again.
    for (entity, id, _) in &mirrors {
        if entities.get(id) != Some(&entity) {
            commands.entity(entity).try_despawn();
        }
    }
}

fn send<G: Game>(mut commands: Commands, mut net: ResMut<Net<G>>) -> Result {
    if net.status() == Status::Closed {
        commands.remove_resource::<Net<G>>();
    }
    net.send().with_severity(Severity::Error)
}

/// No frame follows an `AppExit`, so this one lasts until the others have all that was queued.
fn leave<G: Game>(mut net: ResMut<Net<G>>, time: Res<Time<Real>>) -> Result {
    net.leave();
    let began = Instant::now();
    while net.status() != Status::Closed && began.elapsed() < LONGEST_EXIT {
        net.receive(time.elapsed() + began.elapsed()).with_severity(Severity::Error)?;
        for _ in 0..net.ticks_due() {
            net.tick();
        }
        while net.next_event().is_some() {}
        net.send().with_severity(Severity::Error)?;
        thread::sleep(EXIT_POLL);
    }
    Ok(())
}
