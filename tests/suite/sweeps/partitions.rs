//! Every way in which the six paths among three peers can fail, while all three keep deciding things.

use std::collections::BTreeSet;

use jostle::sim::Seat;
use jostle::{Body, Event, Orphan, Status};

use crate::support::*;

const PATHS: [(usize, usize); 6] = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Path {
    Works,
    Lost,
    /// What is sent takes 2.5 s, and so is overtaken once the path works again.
    Late,
}

/// How each path behaves, and for how many milliseconds.
type Phase = ([Path; 6], u64);

fn patterns(kinds: &[Path]) -> impl Iterator<Item = [Path; 6]> {
    let count = kinds.len();
    (0..count.pow(6)).map(move |number| {
        std::array::from_fn(|path| kinds[number / count.pow(path as u32) % count])
    })
}

/// Of two peers that count each other as members, one's facts must be the start of the other's.
fn assert_no_two_stories(game: &Match, phases: &[Phase]) {
    let counts = |a: Seat, b: Seat| {
        let (a, b) = (&game.sim[a], &game.sim[b]);
        let is_b = |peer| Some(peer) == b.me() && a.player_id(peer) == Some(b.player_key().id());
        a.peers().any(is_b)
    };
    for (a, b) in PATHS.into_iter().step_by(2).map(|(a, b)| (game.seats[a], game.seats[b])) {
        if counts(a, b) && counts(b, a) {
            let [a, b] = [a, b].map(|seat| game.sim[seat].match_state());
            assert!(a.ranked.iter().zip(&b.ranked).all(|(a, b)| a == b), "{phases:?}");
            assert!(a.prizes.iter().zip(&b.prizes).all(|(a, b)| a == b), "{phases:?}");
        }
    }
}

/// Says whether a peer had to come back.
fn run(seed: u64, phases: &[Phase]) -> bool {
    let mut game = Match::new(seed, 3, clean(60));
    let seats: [Seat; 3] = game.first();
    let creep = Body::new([0.0, STANDING], SIZE).orphan(Orphan::Adopt);
    let creep = game.sim[seats[0]].spawn(creep, &vec![]).unwrap();
    let mut chatter = Chatter::default();
    game.play(500, |turn| chatter.talk(turn));
    // A departure that was under way may take a timeout of its own to settle.
    for &(pattern, length) in phases.iter().chain(&[([Path::Works; 6], 15_000)]) {
        for ((from, to), path) in PATHS.into_iter().zip(pattern) {
            let lag = match path {
                Path::Works => None,
                Path::Lost => Some(cut()),
                Path::Late => Some(clean(5000)),
            };
            game.sim.set_path(seats[from], seats[to], lag).unwrap();
        }
        for _ in 0..length / 250 {
            game.play(250, |turn| chatter.talk(turn));
            assert_no_two_stories(&game, phases);
        }
    }
    game.wait(3000);

    assert!(game.is_one(), "seed {seed}, {phases:?}");
    let nets = seats.map(|seat| &game.sim[seat]);
    assert!(nets.iter().all(|net| net.status() == Status::Joined));
    assert_eq!(nets.iter().filter(|net| net.is_arbiter()).count(), 1, "{phases:?}");
    let owners = nets.iter().filter(|net| net.object(creep).unwrap().is_own());
    assert_eq!(owners.count(), 1, "{phases:?}");
    let prizes = &nets[0].match_state().prizes;
    assert_eq!(BTreeSet::from_iter(prizes.iter().map(|it| it.1)).len(), prizes.len(), "{phases:?}");

    let has_split =
        seats.iter().any(|&seat| !seen!(game[seat], Event::Reconnecting => ()).is_empty());
    if !has_split {
        chatter.assert_all_heard(&game, &format!("seed {seed}, {phases:?}"));
    }
    has_split
}

fn run_all(stories: impl Iterator<Item = Vec<Phase>>) {
    let splits = Vec::from_iter((0..).zip(stories).map(|(seed, phases)| run(seed, &phases)));
    let healed = splits.iter().filter(|&&has_split| has_split).count();
    println!("{} runs, of which {healed} split and healed", splits.len());
    assert!(healed > 0 && healed < splits.len());
}

#[test]
fn three_peers_stay_or_become_one_match_whichever_paths_are_lost() {
    run_all(patterns(&[Path::Works, Path::Lost]).map(|it| vec![(it, 13_000)]));
}

#[test]
#[ignore = "long"]
fn every_partition_with_lost_and_late_paths_heals() {
    let all = patterns(&[Path::Works, Path::Lost, Path::Late]);
    run_all(all.flat_map(|it| [4000, 13_000].map(|length| vec![(it, length)])));
}

#[test]
#[ignore = "long"]
fn every_partition_that_turns_into_another_heals() {
    let all = || patterns(&[Path::Works, Path::Lost]);
    run_all(all().flat_map(|first| all().map(move |next| vec![(first, 2250), (next, 11_000)])));
}
