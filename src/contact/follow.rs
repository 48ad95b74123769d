//! One pair's contact from tick to tick: its beginning, its comparing, and its end.

use std::time::Duration;

use super::ground::Ground;
use super::live::{Identity, LiveContact, PairKey};
use super::pair::Pair;
use super::push::Meeting;
use super::report::ContactEvent;
use super::{Contacts, side};
use crate::config::Rule;
use crate::object::Entity;

/// Under `aligned`, the side that the other owner will agree with may not be the one that the
/// player sees. The picture usually catches up within the view delay, so the contact waits for that
/// rather than slide off on the unseen side. Waiting longer than this gains nothing.
const LONGEST_WAIT: Duration = Duration::from_millis(300);
/// An anticipated body is drawn beside the own one meanwhile, and not inside it. So the contact can
/// wait for about the length of a jump, by when the two have usually parted.
const LONGEST_HELD_WAIT: Duration = Duration::from_millis(750);
/// What a record may take beyond the view delay: a few lost datagrams.
const NEWS_MARGIN: Duration = Duration::from_millis(60);

impl Contacts {
    /// If the bodies have a contact in this tick, says whether the other owner is known to push the
    /// other way.
    pub(super) fn follow(
        &mut self,
        own: &Entity,
        other: &Entity,
        ground: Ground,
        meeting: &Meeting,
        rule: Rule,
    ) -> Option<bool> {
        let key = PairKey { own: own.id, other: other.id };
        let lower = own.id < other.id;
        let identity = Identity::of(own, other);
        let drawn = side::as_drawn(meeting, lower);
        let ended = self.live.get(&key).map(|live| {
            // A solid contact keeps its side even if lag has carried the other body right through.
            let side = if live.pair.is_solid() { live.side } else { drawn };
            live.identity != identity || !meeting.touches(side)
        });
        if ended == Some(true) {
            self.end(key);
        }
        if ended != Some(false) && !meeting.touches(drawn) {
            return None;
        }
        self.unlisted = true;

        let theirs = self.theirs(key, other.owner);
        let now = own.seen.confirmed_time.tick();
        let live = self.live.get(&key);
        if live.is_none_or(|live| !live.is_firm()) {
            let agreeable = side::choose(rule, meeting, own, other, ground, theirs, &self.config);
            let began = live.and_then(|live| live.waiting_since).unwrap_or(now);
            let waited = self.config.rate.duration((now - began) as f64);
            // The other owner may have chosen when this wait began, so its record gets time to come.
            let delay = own.seen.confirmed_time - other.seen.confirmed_time;
            let news_due = self.config.rate.duration(delay) + NEWS_MARGIN;
            let awaits_news = live.is_some() && theirs.is_none() && waited < news_due;
            let longest =
                if self.anticipation.includes(other.id) { LONGEST_HELD_WAIT } else { LONGEST_WAIT };
            let waits = (agreeable != drawn || awaits_news) && waited < longest && !other.is_own();
            let side = if waits { drawn } else { agreeable };
            if live.is_some_and(|live| live.side != side) {
                self.end(key);
            }
            let live = self.live.entry(key).or_insert_with(|| {
                self.changes.push_back((key, ContactEvent::Began(side)));
                LiveContact {
                    pair: Pair::begin(self.next.advance(), side.into(), lower),
                    side,
                    cause: None,
                    other_owner: other.owner,
                    identity,
                    total_push: 0.0,
                    pushed: 0.0,
                    limit: None,
                    counts_to_limit: false,
                    pending: None,
                    in_crowd: false,
                    current: true,
                    waiting_since: None,
                }
            });
            live.waiting_since = waits.then_some(began);
        }

        let live = self.live.get_mut(&key)?;
        live.current = true;
        let theirs = if live.is_firm() { theirs } else { None };
        if let Some(cause) = live.pair.compare(rule, theirs) {
            live.cause = Some(cause);
            self.changes.push_back((key, ContactEvent::Suspended(cause)));
        }
        Some(live.pair.is_agreed(theirs))
    }
}
