//! The replay that a fighter's player sees while it is down.

use std::collections::BTreeMap;

use jostle::Tick;

use super::effects::Effects;
use super::world::{DrawnObject, DrawnProjectile, World};
use crate::brawl::Net;
use crate::brawl::fighter::{DOWN_TICKS, Knockout};
use crate::brawl::state::Contestant;

/// The fall is seen live for this many ticks. The replay then runs to as long after the blow.
const LIVE: i64 = 24;
const BEHIND: i64 = DOWN_TICKS - LIVE;

#[derive(Clone, Debug)]
pub struct Killcam {
    pub world: World,
    /// None for a knockout that was no fighter's doing.
    pub by: Option<Contestant>,
}

/// The session keeps the history of bodies. That of shots is kept here.
#[derive(Debug, Default)]
pub struct Recorder(BTreeMap<Tick, Vec<DrawnProjectile>>);

impl Recorder {
    pub fn record(&mut self, net: &Net) {
        let now = net.current_tick();
        self.0.entry(now).or_insert_with(|| DrawnProjectile::all(net));
        self.0 = self.0.split_off(&(now - DOWN_TICKS));
    }

    pub fn replay(&self, net: &Net, effects: &Effects, knockout: &Knockout) -> Option<Killcam> {
        if net.current_tick() - knockout.tick < LIVE {
            return None;
        }
        let time = net.match_time() - BEHIND as f64;
        let objects =
            net.objects().filter_map(|object| net.history(object.id(), time)).map(DrawnObject::of);
        let projectiles =
            self.0.range(..=time.tick()).next_back().map(|(_, projectiles)| projectiles.clone());
        let world =
            World::new(net, effects, time, objects.collect(), projectiles.unwrap_or_default());
        let by =
            net.object(knockout.by).and_then(|shooter| shooter.state().contestant(knockout.by));
        Some(Killcam { world, by })
    }
}
