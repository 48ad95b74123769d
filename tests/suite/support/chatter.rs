//! Players that keep announcing, broadcasting and claiming, so that every decree is in doubt.

use std::collections::{BTreeMap, BTreeSet};

use jostle::sim::Seat;
use jostle::{Event, Prize};

use super::{Match, Note, Turn, seen};

/// How many numbers each machine has said.
#[derive(Default)]
pub struct Chatter(BTreeMap<Seat, u32>);

impl Chatter {
    pub fn talk(&mut self, Turn { seat, net, .. }: Turn<'_>) {
        if net.current_tick().number() % 10 == 0 {
            let said = self.0.entry(seat).or_default();
            net.broadcast(&Note::Number(*said)).unwrap();
            net.announce(&Note::Ranked(*said)).unwrap();
            *said += 1;
            let round = net.last_grant(0).map_or(0, |(prize, _)| prize.round() + 1);
            net.claim(Prize::new(0, round)).unwrap();
        }
    }

    /// Every machine has had all of it once, and has been told of the same winners.
    pub fn assert_all_heard(&self, game: &Match, what: &str) {
        let score = game.sim[game.seats[0]].match_state();
        let rounds = BTreeSet::from_iter(score.prizes.iter().map(|prize| prize.1));
        assert_eq!(rounds.len(), score.prizes.len(), "a prize was won twice, {what}");
        for (&sender, &said) in &self.0 {
            let peer = game.peer(sender);
            let announced = score.ranked.iter().filter(|it| it.0 == peer).map(|it| it.1);
            assert!(announced.eq(0..said), "{sender:?}, {what}");
            assert_eq!(game.sim[sender].match_state(), score, "{sender:?}, {what}");
            for &seat in game.seats.iter().filter(|&&seat| seat != sender) {
                let heard = seen!(game[seat], Event::Message { from, message: Note::Number(n), .. } if *from == peer => *n);
                assert!(heard.into_iter().eq(0..said), "{sender:?} to {seat:?}, {what}");
            }
        }
    }
}
