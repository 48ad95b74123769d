//! What the chaos sweep does to machines and lines, with a record of who had an excuse to be dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jostle::sim::{Router, Seat};
use jostle::{Config, Event, Line, PeerId, Status};

use crate::support::*;

pub fn playing(game: &Match) -> Vec<Seat> {
    game.sim.seats().filter(|&seat| game.sim[seat].status() == Status::Joined).collect()
}

pub struct Disturbances {
    config: Config,
    timeout: Duration,
    /// Since when each machine has been frozen, asleep, or at either end of a cut path.
    since: BTreeMap<Seat, Duration>,
    cuts: BTreeSet<(Seat, Seat)>,
    /// The machines for which that lasted half the timeout.
    unreachable: BTreeSet<Seat>,
    behind_routers: BTreeSet<Seat>,
    /// The key of each machine that has one.
    players: BTreeMap<Seat, u8>,
    /// The machines that were banned, or whose player came back on another.
    pub removed: BTreeSet<Seat>,
}

impl Disturbances {
    pub fn new(config: Config, timeout: Duration) -> Self {
        Self {
            config,
            timeout,
            since: BTreeMap::new(),
            cuts: BTreeSet::new(),
            unreachable: BTreeSet::new(),
            behind_routers: BTreeSet::new(),
            players: BTreeMap::new(),
            removed: BTreeSet::new(),
        }
    }

    /// Whether two machines could reach each other throughout, short outages aside.
    pub fn had_a_path(&self, pair: [Seat; 2]) -> bool {
        !pair.iter().any(|seat| self.unreachable.contains(seat) || self.removed.contains(seat))
            && !pair.iter().all(|seat| self.behind_routers.contains(seat))
    }

    pub fn disturb(&mut self, game: &mut Match, dice: &mut Dice) {
        let seats = playing(game);
        let now = game.sim.now();
        if seats.is_empty() {
            return;
        }
        let one = dice.pick(&seats);
        let other = dice.pick(&seats);
        let arbiter =
            seats.iter().copied().find(|&seat| game.sim[seat].is_arbiter()).unwrap_or(one);
        let bits = dice.pick(&[256_000, 1_000_000]);
        let line = Line::new(bits).queue(ms(500)).competing(dice.pick(&[0, 0, 11 * bits / 10]));
        let policed = Line::new(bits / 2).policer(16_000);
        let rough_line = dice.pick(&[Line::wifi(), Line::mobile(), policed]);
        match dice.below(28) {
            0..4 if seats.len() < 7 => self.dial_as(game, one, game.seats.len() as u8, dice),
            4 if seats.len() > 2 => game.sim[one].leave(),
            5 if seats.len() > 2 => game.sim.crash(one).unwrap(),
            // Claims are always under way, so this falls in mid-grant.
            6 if seats.len() > 2 => game.sim.crash(arbiter).unwrap(),
            fault @ (7 | 8) => {
                self.since.entry(one).or_insert(now);
                if fault == 7 {
                    game.sim.set_paused(one, true)
                } else {
                    game.sim.set_asleep(one, true)
                }
                .unwrap();
            }
            9 | 10 if one != other => {
                self.cuts.insert((one, other));
                [one, other].into_iter().for_each(|seat| _ = self.since.entry(seat).or_insert(now));
                game.sim.set_path(one, other, cut()).unwrap();
            }
            11 => game.sim.jump_timer(one, ms(dice.pick(&[100, 5000, 600_000]))).unwrap(),
            12 => game.sim.set_uplink(one, line).unwrap(),
            13 => game.sim.set_downlink(one, line).unwrap(),
            14 => game.sim[one].broadcast(&Note::Blob(vec![0; 30_000])).unwrap(),
            15 | 16 => {
                // A player comes back from a new address, perhaps while its old self still runs.
                if let Some(&key) = self.players.get(&dice.pick(&game.seats))
                    && seats.len() < 7
                {
                    self.dial_as(game, one, key, dice);
                }
            }
            17 if seats.len() > 2 && other != arbiter && game.sim[arbiter].is_arbiter() => {
                self.ban(game, arbiter, game.peer(other));
            }
            18 | 19 => set_match_paused(&mut game.sim[one], dice.chance(0.4)),
            20 | 21 => game.sim.set_line(one, rough_line).unwrap(),
            _ => return self.heal(game, |_| dice.chance(0.6)),
        }
        if seats.len() > 2 && dice.chance(0.04) {
            // Whatever was just begun is half done.
            game.wait(dice.pick(&[20, 150, 400]));
            if playing(game).len() > 2 {
                game.sim.crash(arbiter).unwrap();
            }
        }
    }

    /// Bans the arbiter's member with this id, if it has one, and notes which machine that is.
    ///
    /// After a partition each side gives out the same ids. So the member need not be the machine that
    /// the id was read from, and may be one that is still waiting for its welcome, and has no id yet.
    fn ban(&mut self, game: &mut Match, arbiter: Seat, peer: PeerId) {
        let player = game.sim[arbiter].player_id(peer);
        if game.sim[arbiter].ban(peer, "chaos").is_err() {
            return;
        }
        for &seat in &game.seats {
            let net = &game.sim[seat];
            if Some(net.player_key().id()) == player && net.me().is_none_or(|me| me == peer) {
                self.removed.insert(seat);
            }
        }
    }

    fn dial_as(&mut self, game: &mut Match, through: Seat, key: u8, dice: &mut Dice) {
        let ticket = [u8::from(dice.chance(0.8))];
        let seat = game.dial_with(through, known_as(key, &self.config).join_data(ticket));
        self.removed
            .extend(self.players.iter().filter(|(_, theirs)| **theirs == key).map(|(&old, _)| old));
        // Of two that apply with one key, either may be admitted last, also as a split heals.
        let may_apply = |old: Seat| {
            let net = &game.sim[old];
            let is_apart =
                net.player_id(game.peer(through)) != Some(game.sim[through].player_key().id());
            matches!(net.status(), Status::Joining | Status::Reconnecting)
                || is_apart
                || self.since.contains_key(&old)
                || self.unreachable.contains(&old)
        };
        if self.players.iter().any(|(&old, &theirs)| theirs == key && may_apply(old)) {
            self.removed.insert(seat);
        }
        self.players.insert(seat, key);
        if dice.chance(0.3) {
            let router =
                dice.pick(&[Router::cone(), Router::symmetric()]).mapping_timeout(ms(2000));
            let lan = game.sim.add_router(router);
            game.sim.set_lan(seat, lan).unwrap();
            self.behind_routers.insert(seat);
        }
    }

    /// Answers the joiners that have asked since the last step: those with a ticket get in.
    pub fn screen(game: &mut Match) {
        for seat in game.seats.clone() {
            for event in Vec::from_iter(
                game[seat].events.extract_if(.., |e| matches!(e, Event::JoinRequested { .. })),
            ) {
                match event {
                    _ if game.sim[seat].status() != Status::Joined => {}
                    Event::JoinRequested { request, data, .. } if data == [1] => {
                        game.sim[seat].accept_joiner(request).unwrap()
                    }
                    Event::JoinRequested { request, .. } => {
                        game.sim[seat].decline_joiner(request, "no ticket").unwrap()
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn heal(&mut self, game: &mut Match, mut which: impl FnMut(Seat) -> bool) {
        let healed = Vec::from_iter(game.seats.iter().copied().filter(|&seat| which(seat)));
        for &seat in &healed {
            game.sim.set_paused(seat, false).unwrap();
            game.sim.set_uplink(seat, None).and(game.sim.set_downlink(seat, None)).unwrap();
        }
        for (from, to) in self.cuts.extract_if(.., |cut| healed.contains(&cut.0)) {
            game.sim.set_path(from, to, None).unwrap();
        }
        for seat in healed.into_iter().filter(|&seat| self.cuts.iter().all(|cut| cut.1 != seat)) {
            if self
                .since
                .remove(&seat)
                .is_some_and(|since| game.sim.now() > since + self.timeout / 2)
            {
                self.unreachable.insert(seat);
            }
        }
    }
}
