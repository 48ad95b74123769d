//! What several tests set up, and ask of a match afterwards.

use std::ops::Range;

use jostle::{Departure, Event, PeerId, Session};

use crate::model::brawl::{Brawl, Mood, config};
use crate::model::party::Party;

pub const SEEDS: Range<u64> = 0..4;
pub const HOST: usize = 0;
pub const GUEST: usize = 1;
pub const OTHER: usize = 2;
/// In frames.
pub const SECOND: u32 = 60;

/// Three calm peers that have met.
pub fn calm(seed: u64, faulty: Option<usize>) -> Party {
    let mut party = Party::new(seed, &config(), Mood::Calm, faulty).gather();
    party.play(SECOND / 2);
    party
}

impl Party {
    pub fn net(&mut self, place: usize) -> &mut Session<Brawl> {
        &mut self.sim[self.seats[place]]
    }

    pub fn id(&self, place: usize) -> PeerId {
        self.fighter(place).creator()
    }

    pub fn count(&self, place: usize, wanted: impl Fn(&Event<Brawl>) -> bool) -> usize {
        self.events[place].iter().filter(|event| wanted(event)).count()
    }

    pub fn heard(&self, place: usize) -> Vec<&str> {
        let messages = self.events[place].iter().filter_map(|event| match event {
            Event::Message { message, .. } => Some(message.as_str()),
            _ => None,
        });
        messages.collect()
    }

    pub fn departures(&self, place: usize) -> Vec<(PeerId, Departure)> {
        let left = self.events[place].iter().filter_map(|event| match *event {
            Event::PeerLeft { peer, reason, .. } => Some((peer, reason)),
            _ => None,
        });
        left.collect()
    }

    /// Fails unless these peers, and no others, are in a match in which they hear and see each other.
    #[track_caller]
    pub fn assert_playing(&mut self, places: &[usize]) {
        let since = self.net(places[0]).current_tick();
        for &place in places {
            self.net(place).broadcast(&format!("{place} is here at {since}")).unwrap();
        }
        self.play(SECOND);
        for &place in places {
            assert_eq!(self.net(place).peers().count(), places.len(), "the roster of {place}");
            for &other in places.iter().filter(|&&other| other != place) {
                let greeting = format!("{other} is here at {since}");
                assert!(self.heard(place).contains(&&*greeting), "{place} does not hear {other}");
                let fighter = self.fighter(other);
                let latest = self.net(place).object(fighter).map(|object| object.latest_tick());
                assert!(latest > Some(since), "{place} does not see {other} move");
            }
        }
    }

    /// Fails unless the other two drop this peer for malformed data, and play on.
    #[track_caller]
    pub fn assert_dropped_as_malformed(&mut self, culprit: usize) {
        self.play(SECOND);
        let others: Vec<_> = (0..3).filter(|&place| place != culprit).collect();
        for &place in &others {
            let expected = [(self.id(culprit), Departure::Malformed)];
            assert_eq!(self.departures(place), expected, "as {place} has it");
        }
        self.assert_playing(&others);
    }
}
