//! Which side an owner takes when a contact begins.

use super::pair::SideRecord;
use super::push::{Meeting, side_of};
use crate::object::Entity;
use crate::values::{Rule, Side, Step};

/// The side that the player sees. With level centres the lower id is on the left.
pub(super) fn as_drawn(meeting: &Meeting, lower: bool) -> Side {
    meeting.drawn_side().unwrap_or(if lower { Side::Left } else { Side::Right })
}

/// The side that the rule asks for.
pub(super) fn choose<S>(
    rule: Rule,
    meeting: &Meeting,
    own: &Entity<S>,
    other: &Entity<S>,
    theirs: Option<SideRecord>,
    step: Step,
) -> Side {
    let drawn = as_drawn(meeting, own.id < other.id);
    if rule != Rule::Aligned && !other.is_own() {
        return drawn;
    }
    if let Some(theirs) = theirs {
        return theirs.side.opposite();
    }
    // Both owners know both bodies at the drawn tick, so both find the same order there.
    let then = own.history.moment(other.seen.confirmed_time, step);
    if other.is_own()
        || then.sample.frame.discontinuities != own.seen.confirmed.frame.discontinuities
    {
        return drawn;
    }
    side_of(then.position.x, meeting.other.centre.x, meeting.slack).unwrap_or(drawn)
}
