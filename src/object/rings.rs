//! Rings of riders. Bodies that each ride or hold the next would carry each other away for ever, so
//! the one with the lowest id is put off.

use std::iter::successors;

use super::body::Motion;
use super::reference::HIGHEST_STACK;
use super::store::Store;
use crate::values::{Error, ObjectId};

/// What is left of the motion that the game gives an own body.
pub(crate) struct Checked {
    pub(crate) motion: Motion,
    /// The platform that it has been put off, the first time that happens.
    pub(crate) dislodged_from: Option<ObjectId>,
}

impl Store {
    /// Puts a body off a platform that would close a ring, and keeps it where it is if the game goes
    /// on naming that platform.
    pub(super) fn break_ring(&mut self, id: ObjectId, motion: Motion) -> Result<Checked, Error> {
        let index = self.own_index(id)?;
        let platform = motion.platform.filter(|&platform| self.is_lowest_in_ring(id, platform));
        let body = &mut self.entities[index];
        let was_dislodged = std::mem::replace(&mut body.is_dislodged, platform.is_some());
        if platform.is_none() {
            return Ok(Checked { motion, dislodged_from: None });
        }
        if !was_dislodged {
            // The game has had no chance to let go yet, and may fire from where it has put the body.
            return Ok(Checked { motion: motion.with_platform(None), dislodged_from: platform });
        }
        let motion = Motion::at(body.seen.confirmed.position)
            .with_facing(motion.facing)
            .with_pose(motion.pose);
        Ok(Checked { motion, dislodged_from: None })
    }

    fn is_lowest_in_ring(&self, id: ObjectId, platform: ObjectId) -> bool {
        let under = |&id: &ObjectId| Some(self.get(id)?.history.newest().snapshot.ride?.platform);
        let mut chain = successors(Some(platform), under).take(HIGHEST_STACK);
        platform != id && chain.find(|&link| link <= id) == Some(id)
    }
}
