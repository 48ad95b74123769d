//! One shot: what a game says when it attacks, and how every peer keeps, flies and draws it.

mod blend;
pub(super) mod cooldown;
pub(super) mod course;
pub(super) mod draw;
mod drawing;
pub(super) mod ending;
mod entrance;
pub(super) mod flight;
pub(super) mod resume;
pub(super) mod state;
pub(super) mod store;
pub(super) mod tracked;
mod trail;

use std::time::Duration;

use glam::Vec2;

use crate::values::{Layers, WeaponId, vector};

/// An attack to pass to [`Session::fire`](crate::Session::fire). `D` is the game's
/// [`Game::Shot`](crate::Game::Shot).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Shot<D> {
    pub(super) weapon: WeaponId,
    pub(super) origin: Vec2,
    pub(super) aim: Vec2,
    pub(super) power: Option<f32>,
    pub(super) radius: Option<f32>,
    pub(super) cooldown: Option<Duration>,
    pub(super) layers: Option<Layers>,
    pub(super) data: D,
}

impl<D: Default> Shot<D> {
    /// A shot from `origin` in the direction of `aim`, whose length does not matter.
    pub fn new(weapon: WeaponId, origin: impl Into<[f32; 2]>, aim: impl Into<[f32; 2]>) -> Self {
        let origin = vector(origin);
        let aim = vector(aim);
        Self {
            weapon,
            origin,
            aim,
            power: None,
            radius: None,
            cooldown: None,
            layers: None,
            data: D::default(),
        }
    }
}

impl<D> Shot<D> {
    /// A lower speed than the weapon's, as for a half-drawn bow. For a trace or a swing it is a
    /// shorter range.
    pub fn speed(self, speed: f32) -> Self {
        Self { power: Some(speed), ..self }
    }

    /// Another radius than the weapon's, up to its [`max_radius`](crate::Weapon::max_radius).
    pub fn radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Another wait after this shot than the weapon's, from its
    /// [`min_cooldown`](crate::Weapon::min_cooldown) up to a minute.
    pub fn cooldown(self, cooldown: Duration) -> Self {
        Self { cooldown: Some(cooldown), ..self }
    }

    /// Makes it and its blast hit only bodies that are [on](crate::Body::layers) one of these layers,
    /// as for rooms that share coordinates. It passes through all others. By default layers do not
    /// matter to a shot.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// The game's data, which every peer gets with the shot and with each of its hits.
    pub fn data(self, data: D) -> Self {
        Self { data, ..self }
    }
}
