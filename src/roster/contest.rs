//! The arbiter's judging of claims: the earliest within a short window wins.

use std::collections::BTreeMap;

use crate::clock::Tick;
use crate::values::{Departure, Limit, PeerId, Prize};

#[derive(Clone, Debug)]
struct Entrant {
    tick: Tick,
    /// Breaks a tie by chance, so that no peer always wins it.
    lot: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Contests {
    open: BTreeMap<Prize, BTreeMap<PeerId, Entrant>>,
    entries: BTreeMap<PeerId, usize>,
}

impl Contests {
    pub(super) fn enter(
        &mut self,
        prize: Prize,
        peer: PeerId,
        tick: Tick,
        lot: u64,
    ) -> Result<(), Departure> {
        let count = self.entries.entry(peer).or_default();
        if *count >= Limit::Requests.max() {
            return Err(Departure::OverLimit(Limit::Requests));
        }
        self.open.entry(prize).or_default().entry(peer).or_insert_with(|| {
            *count += 1;
            Entrant { tick, lot }
        });
        Ok(())
    }

    /// Closes the contests whose earliest claim was made by `deadline`, and names their winners.
    pub(super) fn close(
        &mut self,
        deadline: Tick,
        present: impl Fn(PeerId) -> bool,
    ) -> Vec<(Prize, PeerId)> {
        let due =
            self.open.extract_if(.., |_, entrants| entrants.values().any(|e| e.tick <= deadline));
        let mut winners = Vec::new();
        for (prize, entrants) in due {
            for peer in entrants.keys() {
                self.entries.entry(*peer).and_modify(|count| *count -= 1);
            }
            let present = entrants.iter().filter(|&(&peer, _)| present(peer));
            let winner = present.min_by_key(|(_, entrant)| (entrant.tick, entrant.lot));
            winners.extend(winner.map(|(&peer, _)| (prize, peer)));
        }
        self.entries.retain(|_, count| *count > 0);
        winners
    }
}
