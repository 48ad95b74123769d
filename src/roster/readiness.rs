//! Tells a player who is ready again from a "ready" box that has stayed ticked.
//!
//! A start makes everyone unready. A game that passes its box to `set_ready` in every frame would
//! be ready again at once, and so put the start off for ever.

/// A game that has not said so for this many ticks has let go. Skipped ticks count as one.
const LONGEST_GAP: u32 = 30;

#[derive(Clone, Debug, Default)]
pub(super) struct Readiness {
    /// The ticks since the game last said that it is ready, if that is what it said last.
    since_said: Option<u32>,
    /// Whether a start has come while it kept saying so.
    is_spent: bool,
}

impl Readiness {
    /// Notes what the game says, and whether that is news.
    pub(super) fn say(&mut self, ready: bool) -> bool {
        let is_held = ready && self.since_said.is_some_and(|ticks| ticks <= LONGEST_GAP);
        self.is_spent &= is_held;
        self.since_said = ready.then_some(0);
        !self.is_spent
    }

    pub(super) fn tick(&mut self) {
        self.since_said = self.since_said.map(|ticks| ticks.saturating_add(1));
    }

    pub(super) fn spend(&mut self) {
        self.is_spent = true;
    }
}
