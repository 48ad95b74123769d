//! Joins, returns, bans, pauses, crashes, sleeps, slow lines, routers and outages, at 20% loss.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use jostle::sim::Seat;
use jostle::{Body, Departure, Event, Orphan, Prize, Refusal, Shot};

use super::disturbances::{Disturbances, playing};
use crate::support::*;

#[derive(Debug, Default)]
struct Tally {
    survivors: usize,
    arbiter_changes: usize,
    grants: usize,
    handovers: usize,
    messages: usize,
    splits: usize,
    returns: usize,
    refusals: usize,
    bans: usize,
    pauses: usize,
    ordered: usize,
    /// Pairs that had a working path throughout, and so had to stay together.
    kept_pairs: usize,
}

/// For each machine, how many messages it has broadcast, and from which on each peer was a member.
#[derive(Default)]
struct Post {
    sent: u32,
    first_for: BTreeMap<jostle::PeerId, u32>,
    /// How often it has joined. After a return, an id may mean another peer.
    entries: usize,
}

impl Post {
    fn note_returns(&mut self, player: &Player) {
        let entries = seen!(player, Event::Joined { .. } => ()).len();
        if std::mem::replace(&mut self.entries, entries) != entries {
            self.first_for.clear();
        }
    }
}

fn act(Turn { net, player, .. }: Turn<'_>, post: &mut Post, dice: &mut Dice) {
    let peers = Vec::from_iter(net.peers().filter(|&peer| Some(peer) != net.me()));
    let own = Vec::from_iter(net.objects().filter(|o| o.is_own()).map(|o| (o.id(), o.position())));
    if player.fighters.is_empty() {
        let at = [dice.between(-200.0, 200.0), STANDING];
        let id = net.spawn(Body::new(at, SIZE), &vec![]).unwrap();
        player.fighters.push(Fighter::new(id, at, SIZE));
    }
    player.fighters[0].roam(net.current_tick(), dice);
    let creeps = Vec::from_iter(own.into_iter().filter(|own| own.0 != player.fighters[0].id));
    match dice.below(120) {
        0..12 => {
            post.note_returns(player);
            peers.iter().for_each(|&peer| _ = post.first_for.entry(peer).or_insert(post.sent));
            net.broadcast(&Note::Number(post.sent)).unwrap();
            post.sent += 1;
        }
        12..16 => {
            let item = dice.below(3) as u16;
            let round = net.last_grant(item).map_or(0, |(prize, _)| prize.round() + 1);
            net.claim(Prize::new(item, round)).unwrap();
        }
        16..22 => {
            let Fighter { id, at, .. } = player.fighters[0];
            let aim = [dice.pick(&[-1.0, 1.0]), 0.0];
            net.fire(id, Shot::new(dice.pick(&[LASER, BULLET, ROCKET]), at, aim)).unwrap();
        }
        22..24 => net.announce(&Note::Point).unwrap(),
        24 if creeps.len() < 3 => {
            let body = Body::new([dice.between(-300.0, 300.0), STANDING], SIZE);
            net.spawn(body.orphan(dice.pick(&[Orphan::Adopt, Orphan::Remove])), &vec![]).unwrap();
        }
        25..27 if !creeps.is_empty() && !peers.is_empty() => {
            net.give(dice.pick(&creeps).0, dice.pick(&peers)).unwrap();
        }
        28..31 => net.announce(&Note::Ranked(post.sent)).unwrap(),
        27 if creeps.len() > 2 => net.despawn(dice.pick(&creeps).0).unwrap(),
        _ => {}
    }
}

/// What the peers of one match must agree on.
fn view(game: &Match, seat: Seat) -> impl PartialEq + std::fmt::Debug {
    let net = &game.sim[seat];
    let owners = Vec::from_iter(net.objects().map(|object| (object.id(), object.owner())));
    let seats = (
        Vec::from_iter(net.held_seats()),
        Vec::from_iter(net.peers().map(|peer| net.player_id(peer))),
    );
    (
        game.roster(seat),
        net.arbiter(),
        owners,
        net.match_state().clone(),
        seats,
        Vec::from_iter(net.bans()),
    )
}

fn chaos(seed: u64, tally: &mut Tally) {
    let mut dice = Dice::new(seed);
    let timeout = ms(dice.pick(&[4000, 10_000]));
    let config =
        config().timeout(timeout).seat_hold(ms(3_600_000)).screen_joiners(true).join_data([1]);
    let lag = clean(dice.pick(&[30, 100, 250])).jitter(ms(15)).loss(0.2).duplication(0.02);
    let mut game = Match::with(config.clone(), seed, 1, clean(50));
    for _ in 0..2 {
        game.dial();
        game.wait(500);
        Disturbances::screen(&mut game);
        game.wait(1500);
    }
    game.sim.set_lag(lag).unwrap();
    let mut posts = BTreeMap::<Seat, Post>::new();
    let mut disturbances = Disturbances::new(config, timeout);
    // A roll call shows which machines are in one match: a partition may reuse a peer id.
    let roll_call = |game: &mut Match, round: u8| {
        for seat in playing(game) {
            game.sim[seat].broadcast(&Note::Blob(vec![seat.index() as u8, round])).unwrap();
        }
    };
    for _ in 0..30 {
        disturbances.disturb(&mut game, &mut dice);
        roll_call(&mut game, 0);
        Disturbances::screen(&mut game);
        let time = dice.pick(&[30, 200, 1000, 2500]);
        game.play(time, |turn| {
            let post = posts.entry(turn.seat).or_default();
            act(turn, post, &mut dice);
        });
    }
    disturbances.heal(&mut game, |_| true);
    game.seats.clone().into_iter().for_each(|seat| game[seat].fighters.clear());
    // Each of several failures in a row can take its own timeout to settle.
    for _ in 0..11 {
        Disturbances::screen(&mut game);
        game.wait(5000);
    }

    let seats = playing(&game);
    for &seat in &game.seats {
        let refused = seen!(game[seat], Event::JoinFailed { reason, .. } => *reason);
        tally.refusals += usize::from(matches!(refused[..], [Refusal::Declined | Refusal::Banned]));
        let offence = |reason| matches!(reason, Departure::Malformed | Departure::OverLimit(_));
        let left = seen!(game[seat], Event::PeerLeft { reason, .. } => *reason);
        let ends = seen!(game[seat], Event::Closed { reason, .. } => *reason);
        assert!(
            disturbances.removed.contains(&seat) || ends.iter().all(|&end| end == Departure::Left),
            "{seat:?} {ends:?}, seed {seed}"
        );
        assert!(!left.into_iter().any(offence), "an honest peer was blamed, seed {seed}");
    }
    let stopped = |seat: Seat| {
        game.sim[seat]
            .is_paused()
            .then(|| seen!(game[seat], Event::Paused { tick, .. } => *tick).pop())
    };
    let stopped = BTreeMap::from_iter(seats.iter().map(|&seat| (seat, stopped(seat))));
    // An object that was despawned stays in a paused picture.
    seats.iter().for_each(|&seat| game.sim[seat].unpause().unwrap());
    roll_call(&mut game, 1);
    game.wait(5000);
    for &seat in &seats {
        let answered = |round| seen!(game[seat], Event::Message { message: Note::Blob(b), .. } if b[1..] == [round] => game.seats[usize::from(b[0])]);
        let mates = answered(1);
        for mate in BTreeSet::from_iter(answered(0)) {
            if seats.contains(&mate) && disturbances.had_a_path([seat, mate]) {
                assert!(mates.contains(&mate), "{seat:?} lost {mate:?}, seed {seed}");
                tally.kept_pairs += 1;
            }
        }
        assert_eq!(mates.len() + 1, game.roster(seat).len(), "{seat:?}, seed {seed}");
        for mate in mates {
            assert_eq!(view(&game, seat), view(&game, mate), "{seat:?}, {mate:?}, seed {seed}");
            assert_eq!(stopped[&seat], stopped[&mate], "{seat:?}, {mate:?}, seed {seed}");
            let sender = game.peer(mate);
            let post = posts.entry(mate).or_default();
            post.note_returns(&game[mate]);
            let mut heard = Vec::new();
            for event in &game[seat].events {
                match *event {
                    Event::Joined { .. } => heard.clear(),
                    Event::Message { from, message: Note::Number(n), .. } if from == sender => {
                        heard.push(n)
                    }
                    _ => {}
                }
            }
            let first = post.first_for.get(&game.peer(seat)).copied().unwrap_or(post.sent);
            assert_eq!(
                heard,
                Vec::from_iter(first..post.sent),
                "{mate:?} to {seat:?}, seed {seed}"
            );
            tally.messages += heard.len();
        }
        let net = &game.sim[seat];
        let player = &game[seat];
        assert!(net.objects().all(|o| o.is_own() == (Some(o.owner()) == net.me())), "seed {seed}");
        let prizes = &net.match_state().prizes;
        let rounds = BTreeSet::from_iter(prizes.iter().map(|prize| (prize.0, prize.1)));
        assert_eq!(rounds.len(), prizes.len(), "a prize was won twice, seed {seed}");
        tally.survivors += 1;
        tally.returns += seen!(player, Event::PeerJoined { was: Some(_), .. } => ()).len();
        tally.bans += net.bans().count();
        tally.pauses += seen!(player, Event::Paused { .. } => ()).len();
        tally.ordered += net.match_state().ranked.len();
        tally.grants += prizes.len();
        tally.arbiter_changes += seen!(player, Event::ArbiterChanged { .. } => ()).len();
        tally.handovers += seen!(player, Event::OwnerChanged { .. } => ()).len();
        tally.splits += usize::from(game.roster(seat).len() < seats.len());
    }
}

fn run(seeds: u64) {
    let mut tally = Tally::default();
    let first = std::env::var("FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let fails = |&seed: &u64| catch_unwind(AssertUnwindSafe(|| chaos(seed, &mut tally))).is_err();
    assert_eq!(Vec::from_iter((first..first + seeds).filter(fails)), [0; 0], "these seeds fail");
    println!("{seeds} seeds, as the survivors counted: {tally:?}");
    let counts = [tally.arbiter_changes, tally.grants, tally.handovers, tally.messages];
    assert!(counts.iter().all(|&count| count as u64 > seeds));
    assert!(
        [tally.returns, tally.refusals, tally.bans, tally.pauses, tally.ordered]
            .iter()
            .all(|&count| count as u64 > seeds / 20)
    );
    assert!(tally.kept_pairs as u64 > seeds && tally.splits < tally.survivors / 2);
}

#[test]
fn peers_that_stay_connected_agree_and_lose_no_message() {
    run(40);
}

#[test]
fn the_seeds_that_have_found_faults_pass() {
    [163, 779, 1586, 3881, 3994, 4646]
        .into_iter()
        .for_each(|seed| chaos(seed, &mut Tally::default()));
}

#[test]
#[ignore = "long"]
fn five_thousand_seeds_of_chaos() {
    run(5000);
}
