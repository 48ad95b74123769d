//! The match state is the same on every peer, since all apply the same facts in the same order.

use std::collections::BTreeMap;

use jostle::sim::{Seat, Sim};
use jostle::{
    Body, Config, Error, Event, Fact, Game, Limit, PlayerId, PlayerKey, Prize, Rule, Session, Shot,
    Status,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

struct Rounds;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Word {
    Knockout,
    Chat(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Table {
    score: BTreeMap<PlayerId, u32>,
    winners: Vec<PlayerId>,
    /// Every fact that it has counted, in order.
    log: Vec<String>,
}

impl Game for Rounds {
    type State = ();
    type Message = Word;
    type Shot = ();
    type Match = Table;

    fn apply(table: &mut Table, fact: Fact<Word>) {
        match fact {
            Fact::Announced { message: Word::Chat(_), .. } => return,
            Fact::Announced { player, before_start: false, .. }
                if table.score.values().all(|&count| count < 5) =>
            {
                *table.score.entry(player).or_default() += 1;
                table.winners.extend((table.score[&player] == 5).then_some(player));
            }
            Fact::Starting(_) => table.score.clear(),
            _ => {}
        }
        table.log.push(format!("{fact:?}"));
    }
}

fn rounds() -> Config {
    Config::new("rounds", "1").countdown(ms(500))
}

fn party(seed: u64, peers: usize) -> (Sim<Rounds>, Vec<Seat>) {
    let mut sim = Sim::new(seed);
    sim.set_lag(rough(200)).unwrap();
    let mut seats = vec![sim.host(rounds()).unwrap()];
    for _ in 1..peers {
        seats.push(sim.join(seats[0], rounds()).unwrap());
    }
    wait(&mut sim, 4000);
    (sim, seats)
}

fn wait(sim: &mut Sim<Rounds>, millis: u64) {
    each_tick(sim, millis, |_| Ok(()));
}

fn each_tick(
    sim: &mut Sim<Rounds>,
    millis: u64,
    mut tick: impl FnMut(&mut Session<Rounds>) -> Result<(), Error>,
) {
    let frame = |_, net: &mut Session<Rounds>, now| {
        net.frame(now, &(), |net, event| if let Event::Tick = event { tick(net) } else { Ok(()) })
    };
    sim.play(ms(millis), frame).unwrap();
}

fn the_one_state(sim: &Sim<Rounds>) -> &Table {
    let members = Vec::from_iter(sim.seats().filter(|&seat| sim[seat].status() == Status::Joined));
    for &seat in &members {
        assert_eq!(sim[seat].match_state(), sim[members[0]].match_state(), "{seat:?}");
        assert_eq!(sim[seat].peers().count(), members.len());
    }
    sim[members[0]].match_state()
}

#[test]
fn match_points_resets_prizes_joins_and_an_arbiters_crash_leave_all_states_equal() {
    for seed in 0..8 {
        println!("seed {seed}");
        let (mut sim, seats) = party(seed, 4);
        let mut dice = Dice::new(seed);
        for step in 0..8 {
            each_tick(&mut sim, 3000, |net| match dice.below(40) {
                0..3 => net.announce(&Word::Knockout),
                3 => net.claim(Prize::new(0, net.current_tick().number() as u32 / 100)),
                4 if net.match_state().score.values().any(|&count| count == 5) => {
                    net.set_ready(true)
                }
                _ => Ok(()),
            });
            match step {
                0 | 1 | 7 => _ = sim.join(seats[1], rounds()).unwrap(),
                2 => sim[seats[2]].leave(),
                3 => sim.crash(seats[0]).unwrap(),
                _ => {}
            }
        }
        wait(&mut sim, 8000);
        let table = the_one_state(&sim);
        assert!(table.winners.len() >= 2);
        let count = |kind| table.log.iter().filter(|fact| fact.starts_with(kind)).count();
        assert_eq!([count("Joined"), count("Left")], [7, 2]);
        assert!(count("Granted") > 3 && count("Starting") >= table.winners.len() - 1);
    }
}

#[test]
fn a_knockout_from_before_a_start_is_marked_so_on_every_peer() {
    let (mut sim, seats) = party(1, 3);
    seats.iter().for_each(|&seat| sim[seat].set_ready(true).unwrap());
    let mut made_in_round = 0;
    each_tick(&mut sim, 1500, |net| {
        if net.is_arbiter() || made_in_round == 4 {
            return Ok(());
        }
        made_in_round += u32::from(net.start().is_some_and(|it| it.tick <= net.current_tick()));
        net.announce(&Word::Knockout)
    });
    wait(&mut sim, 2000);
    assert_eq!((made_in_round, the_one_state(&sim).score.values().sum()), (4, 4));
}

#[test]
fn a_player_that_comes_back_has_its_score_with_or_without_a_key_of_its_own() {
    for key in [Some(PlayerKey::from_bytes([1; 32])), None] {
        let (mut sim, seats) = party(2, 1);
        let first = sim.join(seats[0], rounds().player_key(key)).unwrap();
        wait(&mut sim, 3000);
        sim[first].announce(&Word::Knockout).unwrap();
        wait(&mut sim, 1000);
        let key = sim[first].player_key().clone();
        sim.crash(first).unwrap();
        let again = sim.join(seats[0], rounds().player_key(key.clone())).unwrap();
        wait(&mut sim, 4000);
        sim[again].announce(&Word::Knockout).unwrap();
        wait(&mut sim, 1000);
        assert_eq!(the_one_state(&sim).score, BTreeMap::from([(key.id(), 2)]));
    }
}

#[test]
fn a_broadcast_of_a_message_that_changes_the_state_is_an_error() {
    let (mut sim, seats) = party(3, 2);
    let net = &mut sim[seats[1]];
    let before = net.match_state().clone();
    assert!(matches!(net.broadcast(&Word::Knockout), Err(Error::NeedsAnnounce)));
    net.broadcast(&Word::Chat("good game".into())).unwrap();
    wait(&mut sim, 1000);
    assert_eq!(*the_one_state(&sim), before);
}

#[test]
fn a_save_that_the_host_loads_in_the_lobby_reaches_members_and_later_joiners() {
    for lines in [1, 2400] {
        let (mut sim, seats) = party(4, 3);
        let save = Table { log: vec!["x".repeat(100); lines], ..Table::default() };
        assert!(matches!(sim[seats[1]].load_match(&save), Err(Error::NotArbiter)));
        let too_large = Table { log: vec!["x".repeat(300_000)], ..Table::default() };
        assert!(matches!(
            sim[seats[0]].load_match(&too_large),
            Err(Error::Limit(Limit::MatchSize))
        ));

        sim[seats[0]].load_match(&save).unwrap();
        sim[seats[2]].announce(&Word::Knockout).unwrap();
        sim.join(seats[0], rounds()).unwrap();
        wait(&mut sim, 30_000);
        let table = the_one_state(&sim);
        assert_eq!((&table.log[..lines], table.score.len()), (&save.log[..], 1));
    }
}

#[test]
fn an_announcement_made_on_leaving_counts_even_if_the_arbiter_leaves_too() {
    for seed in 0..10 {
        let (mut sim, seats) = party(seed, 3);
        sim[seats[0]].leave();
        wait(&mut sim, seed * 20);
        sim[seats[2]].leave();
        sim[seats[2]].announce(&Word::Knockout).unwrap();
        wait(&mut sim, 5000);
        assert_eq!(the_one_state(&sim).score.len(), 1, "seed {seed}");
    }
}

#[test]
fn an_announcement_follows_its_senders_spawn_though_it_takes_a_quicker_way() {
    let mut game = Match::new(5, 3, clean(20));
    let [_, sender, reader] = game.first();
    game.sim.set_path(sender, reader, clean(800)).unwrap();
    let object = game.sim[sender].spawn(Body::new([0.0; 2], SIZE), &vec![]).unwrap();
    game.sim[sender].announce(&Note::Point).unwrap();
    game.until("the announcement", |game| !game[reader].notes().is_empty());
    assert!(game.sim[reader].object(object).is_some());
    game.wait(2000);
    assert_eq!(seen!(game[reader], Event::Spawned { object, .. } => *object), [object]);
}

#[test]
fn a_start_removes_the_shots_of_the_round_before() {
    let game = Match::with(config().countdown(ms(300)), 6, 2, rough(100));
    let (mut game, seats) = game.stand([0.0, 900.0]);
    let body = game.fighter(seats[0]).id;
    game.sim[seats[0]].fire(body, Shot::new(ORB, [0.0, STANDING], [1.0, 0.0])).unwrap();
    seats.iter().for_each(|&seat| game.sim[seat].set_ready(true).unwrap());
    game.wait(1000);
    assert_eq!(seats.map(|seat| game.sim[seat].projectiles().count()), [0; 2]);
    game.wait(2000);
    assert!(game[seats[1]].hits().is_empty());
}

#[test]
fn only_the_arbiter_changes_the_rules() {
    let mut game = Match::new(7, 3, rough(100));
    let [host, guest, _] = game.first();
    let rule = game.sim[host].rule();
    assert!(matches!(game.sim[guest].set_rule(Rule::Naive), Err(Error::NotArbiter)));
    assert!(matches!(game.sim[guest].set_lag_compensation(false), Err(Error::NotArbiter)));
    game.wait(1000);
    let rules = |game: &Match| {
        let nets = game.sim.seats().map(|seat| &game.sim[seat]);
        Vec::from_iter(nets.map(|net| (net.rule(), net.lag_compensation())))
    };
    assert_eq!(rules(&game), [(rule, true); 3]);

    game.sim.crash(host).unwrap();
    game.until("a new arbiter", |game| game.sim[guest].is_arbiter());
    game.sim[guest].set_rule(Rule::Naive).unwrap();
    game.sim[guest].set_lag_compensation(false).unwrap();
    game.wait(1000);
    assert_eq!(rules(&game), [(Rule::Naive, false); 2]);
}
