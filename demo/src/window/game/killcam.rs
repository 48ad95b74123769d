//! The replay that a fighter's player sees while it is down.

use std::time::Duration;

use jostle::Error;

use super::screening::Screening;
use super::world::World;
use crate::brawl::Net;
use crate::brawl::fighter::{DOWN_TICKS, Knockout};
use crate::brawl::state::Contestant;

/// How much of the match the session must keep for it.
pub const LENGTH: Duration = Duration::from_secs(4);
/// The fall is seen live for this many ticks. The replay then runs to as long after the blow.
const LIVE: i64 = 24;
const BEHIND: i64 = DOWN_TICKS - LIVE;

#[derive(Clone, Debug)]
pub struct Killcam {
    pub world: World,
    /// None for a knockout that was no fighter's doing.
    pub by: Option<Contestant>,
}

#[derive(Debug, Default)]
pub struct Projector(Option<Screening>);

impl Projector {
    pub fn show(&mut self, net: &Net, down: Option<&Knockout>) -> Result<Option<Killcam>, Error> {
        let Some(knockout) = down.filter(|it| net.current_tick() - it.tick >= LIVE) else {
            self.0 = None;
            return Ok(None);
        };
        let screening = match &mut self.0 {
            Some(screening) => screening,
            None => self.0.insert(Screening::new(net.killcam()?)),
        };
        let world = screening.show(net.match_time() - BEHIND as f64)?;
        let by =
            net.object(knockout.by).and_then(|shooter| shooter.state().contestant(knockout.by));
        Ok(Some(Killcam { world, by }))
    }
}
