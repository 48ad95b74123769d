//! Which side an owner takes when a contact begins.

use super::ground::Ground;
use super::pair::SideRecord;
use super::push::{Meeting, side_of};
use crate::config::{Config, Rule};
use crate::object::Entity;
use crate::values::Side;

/// The side that the player sees. With level centres the lower id is on the left.
pub(super) fn as_drawn(meeting: &Meeting, lower: bool) -> Side {
    meeting.drawn_side().unwrap_or(if lower { Side::Left } else { Side::Right })
}

/// The side that the rule asks for.
pub(super) fn choose(
    rule: Rule,
    meeting: &Meeting,
    own: &Entity,
    other: &Entity,
    ground: Ground,
    theirs: Option<SideRecord>,
    config: &Config,
) -> Side {
    let drawn = as_drawn(meeting, own.id < other.id);
    if rule != Rule::Aligned && !other.is_own() {
        return drawn;
    }
    if let Some(theirs) = theirs.and_then(|theirs| theirs.side.side()) {
        return theirs.opposite();
    }
    // Both owners know both bodies at the drawn tick, so both find the same order there.
    let then = own.history.moment(other.seen.confirmed_time, config.step);
    if other.is_own()
        || then.sample.snapshot.discontinuities != own.seen.confirmed.snapshot.discontinuities
    {
        return drawn;
    }
    let Some(then) = ground.place_at(&then, config.step) else { return drawn };
    let other = config.wrap.nearest(other.seen.confirmed.position, then);
    side_of(then.x, other.x, meeting.slack).unwrap_or(drawn)
}
