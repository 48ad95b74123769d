//! One app, and what can be seen of it from outside the plugin.

use bevy::ecs::error::{FallbackErrorHandler, panic};
use bevy::ecs::query::QueryFilter;
use bevy::prelude::*;
use jostle::{Event, Session, Tick};
use jostle_bevy::game::{self, Duel, Health, Pad};
use jostle_bevy::net::{Net, NetEvent, NetObject, Own};

pub type Others = (With<NetObject>, Without<Own>);

#[derive(Resource, Default)]
pub struct Log {
    /// For each run of `FixedUpdate`, the match's tick if there was a session.
    pub steps: Vec<Option<Tick>>,
    pub events: Vec<Event<Duel>>,
}

#[derive(Deref, DerefMut)]
pub struct Screen(App);

impl Screen {
    pub fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, game::plugin))
            .insert_resource(FallbackErrorHandler(panic))
            .init_resource::<Log>()
            .add_systems(FixedUpdate, |mut log: ResMut<Log>, net: Option<Res<Net<Duel>>>| {
                log.steps.push(net.map(|net| net.current_tick()));
            })
            .add_observer(|event: On<NetEvent<Duel>>, mut log: ResMut<Log>| {
                log.events.push(event.0.clone());
            });
        Self(app)
    }

    pub fn connect(&mut self, session: Result<Session<Duel>, jostle::Error>) {
        self.insert_resource(Net::new(session.unwrap()));
    }

    pub fn is_online(&self) -> bool {
        self.world().contains_resource::<Net<Duel>>()
    }

    pub fn net(&mut self) -> Mut<'_, Net<Duel>> {
        self.world_mut().resource_mut()
    }

    pub fn hold(&mut self, run: f32, fire: Option<Vec2>) {
        self.insert_resource(Pad { run, fire });
    }

    pub fn log(&self) -> &Log {
        self.world().resource()
    }

    pub fn count(&self, is_wanted: impl Fn(&Event<Duel>) -> bool) -> usize {
        self.log().events.iter().filter(|event| is_wanted(event)).count()
    }

    /// The x of each such entity.
    pub fn xs<F: QueryFilter>(&mut self) -> Vec<f32> {
        let mut query = self.world_mut().query_filtered::<&Transform, F>();
        query.iter(self.world()).map(|at| at.translation.x).collect()
    }

    /// The health that would be drawn for the only such entity.
    pub fn health<F: QueryFilter>(&mut self) -> Health {
        let mut query = self.world_mut().query_filtered::<&NetObject, F>();
        let id = query.single(self.world()).unwrap().0;
        *self.net().object(id).unwrap().state()
    }
}
