//! The whole API at once, on 3 to 6 peers, with each promise checked from outside.

mod player;

use std::collections::{BTreeMap, BTreeSet};

use jostle::sim::Seat;
use jostle::{Event, ObjectId, Rect, Status, Weapon};

use super::arsenal::Arsenal;
use super::meddler::Meddler;
use super::promises;
use crate::combat::script::play;
use crate::support::*;
use player::{Everything, GRAB, HEAL, team_of};

/// How often each thing has happened, so that no promise holds only because nothing did.
type Tally = BTreeMap<&'static str, usize>;

struct Party {
    game: Match,
    players: BTreeMap<Seat, Everything>,
    arsenal: Arsenal,
    meddler: Meddler,
    dice: Dice,
}

impl Party {
    fn play(&mut self, millis: u64) {
        let Self { game, players, meddler, dice, .. } = self;
        let weapons = self.arsenal.ids();
        let platform = game.platform;
        play(game, millis, |Turn { seat, net, player }, cue| {
            if net.status() != Status::Joined {
                return;
            }
            if player.fighters.is_empty() {
                player.fighters.push(Everything::enter(net, platform, dice));
            }
            let me = players.entry(seat).or_default();
            me.play(net, &mut player.fighters[0], &cue, &weapons, dice);
            if !me.is_calm {
                meddler.act(net, player.fighters[0].id, &cue, dice);
            }
        });
    }
}

/// A match in which one player leaves, another joins, and somebody pauses.
fn party(seed: u64, tally: &mut Tally) {
    let mut dice = Dice::new(seed);
    let arsenal = Arsenal::new();
    let config = (arsenal.config().weapon(GRAB, Weapon::melee(40.0, 12.0)))
        .weapon(HEAL, Weapon::trace(400.0).allies_only(true));
    let peers = 3 + dice.below(4);
    let mut game = dice.pick(&Condition::ALL).start(config, seed, peers);
    let mut stayers = game.seats.clone();
    let leaver = stayers.remove(dice.below(peers));
    game.board(dice.pick(&Ground::ALL), dice.pick(&stayers));
    game.walls = [-300.0, 300.0].map(|x| Rect::new([x, -2000.0], [20.0, 4000.0])).into();
    let meddler = Meddler::new(&arsenal.changeable());
    let mut party = Party { game, players: BTreeMap::new(), arsenal, meddler, dice };

    party.play(6000);
    let pauser = party.dice.pick(&stayers);
    party.game.sim[pauser].pause().unwrap();
    party.play(1000);
    party.game.sim[pauser].unpause().unwrap();
    party.play(3000);
    party.game.sim[leaver].leave();
    party.play(3000);
    let joiner = party.game.dial_through(pauser);
    party.play(8000);
    for seat in party.game.seats.clone() {
        party.players.entry(seat).or_default().is_calm = true;
    }
    party.play(10_000);

    let Party { game, players, arsenal, meddler, .. } = &party;
    let members = [&stayers[..], &[joiner]].concat();
    let agreed = promises::assert_all_agree(game, &stayers, seed);
    promises::assert_each_prediction_has_one_answer(&game[joiner], seed);
    for &seat in &members {
        promises::assert_one_fate(&game[seat], |id| arsenal.room(id), &meddler.picked_up, seed);
        assert_spawns_come_first(&game[seat], seed);
        assert_one_match(game, seat, &members, seed);
    }
    for &seat in &stayers {
        assert_no_message_is_lost(game, seat, &stayers, players, seed);
    }
    let ghosts = players.values().flat_map(|player| player.ghosts.iter().copied()).collect();
    assert_shots_keep_to_their_targets(&game[stayers[0]], &ghosts, seed);

    *tally.entry("shots").or_default() += agreed.shots;
    for event in stayers.iter().flat_map(|&seat| &game[seat].events) {
        *tally.entry(kind(event)).or_default() += 1;
    }
}

fn kind(event: &Event<Brawl>) -> &'static str {
    match event {
        Event::Hurt { hit, .. } if hit.weapon == GRAB => "grabs",
        Event::Hurt { hit, .. } if hit.weapon == HEAL => "heals",
        Event::Hurt { .. } => "hits",
        Event::HitDenied { .. } => "denials",
        Event::HitRefused { .. } => "parries",
        Event::ShotTaken { .. } => "takes",
        Event::Contact { .. } => "contacts",
        Event::Landed { .. } => "landings",
        Event::OwnerChanged { .. } => "handovers",
        Event::Granted { .. } => "grants",
        Event::Started(_) => "starts",
        Event::Paused { .. } => "pauses",
        _ => "others",
    }
}

fn assert_spawns_come_first(player: &Player, seed: u64) {
    let mut spawned = BTreeSet::new();
    for (index, event) in player.events.iter().enumerate() {
        if is_brought_along(&player.events[index..]) {
            continue;
        } else if let Event::Spawned { object, .. } = event {
            assert!(spawned.insert(*object), "{event:?} again, seed {seed}");
        }
        // A joiner may hear of a shot whose shooter was gone before it came.
        let is_known = |id: &ObjectId| spawned.contains(id) || !is_ever_spawned(player, *id);
        assert!(objects_named(event).iter().all(is_known), "{event:?} came early, seed {seed}");
    }
}

/// Whether the first event is a hit or a take that a decree has brought along, and so waits for nothing.
fn is_brought_along(events: &[Event<Brawl>]) -> bool {
    let is_journalled = |event: &&Event<Brawl>| {
        matches!(
            event,
            Event::Hit(_)
                | Event::ShotTaken { .. }
                | Event::Impact(_)
                | Event::Landed { .. }
                | Event::Clash { .. }
        )
    };
    let count = events.iter().take_while(is_journalled).count();
    let decree = events.get(count);
    count > 0
        && matches!(
            decree,
            Some(Event::Announced { .. } | Event::OwnerChanged { .. } | Event::PeerLeft { .. })
        )
}

fn is_ever_spawned(player: &Player, id: ObjectId) -> bool {
    seen!(player, Event::Spawned { object, .. } => *object).contains(&id)
}

/// A peer has the same members, match state and objects as each other, and draws each object where
/// its owner has it. On a platform that is the same place on the platform.
fn assert_one_match(game: &Match, seat: Seat, members: &[Seat], seed: u64) {
    let net = &game.sim[seat];
    assert_eq!(net.peers().count(), members.len(), "seed {seed}");
    let prizes = &net.match_state().prizes;
    let rounds = BTreeSet::from_iter(prizes.iter().map(|prize| prize.1));
    assert_eq!(rounds.len(), prizes.len(), "a prize was won twice, seed {seed}");
    let owners = |net: &Net| Vec::from_iter(net.objects().map(|it| (it.id(), it.owner())));
    for &other in members {
        let theirs = &game.sim[other];
        assert_eq!(net.match_state(), theirs.match_state(), "seed {seed}");
        assert_eq!((net.arbiter(), owners(net)), (theirs.arbiter(), owners(theirs)), "seed {seed}");
        let fighter = &game[other].fighters[0];
        let origin = game.platform.map_or([0.0; 2], |id| net.object(id).unwrap().position());
        let [x, y] = net.object(fighter.id).unwrap().position();
        let off = distance([x - origin[0], y - origin[1]], fighter.offset());
        // A body that leans on an own one may be drawn an eighth of its width further out.
        assert!(off <= 4.0, "{other:?} is drawn {off} px off by {seat:?}, seed {seed}");
        let height = -fighter.offset()[1];
        assert!(height <= SIZE[1] * members.len() as f32, "it is {height} px up, seed {seed}");
    }
}

fn assert_no_message_is_lost(
    game: &Match,
    seat: Seat,
    senders: &[Seat],
    players: &BTreeMap<Seat, Everything>,
    seed: u64,
) {
    for &sender in senders.iter().filter(|&&sender| sender != seat) {
        let peer = game.peer(sender);
        let heard = seen!(game[seat],
            Event::Message { from, message: Note::Number(n), .. } if *from == peer => *n);
        assert_eq!(heard, Vec::from_iter(0..players[&sender].sent), "seed {seed}");
    }
}

fn assert_shots_keep_to_their_targets(player: &Player, ghosts: &BTreeSet<ObjectId>, seed: u64) {
    for hit in player.hits() {
        let is_ally = team_of(hit.shooter.creator()) == team_of(hit.target.creator());
        assert!(!ghosts.contains(&hit.target), "{hit:?} hit a ghost, seed {seed}");
        assert_eq!(is_ally, hit.weapon == HEAL, "{hit:?}, seed {seed}");
    }
}

fn run(seeds: u64) {
    let mut tally = Tally::new();
    let first = std::env::var("FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    (first..first + seeds).for_each(|seed| party(seed, &mut tally));
    println!("{seeds} matches: {tally:?}");
    assert!(tally.len() == 14 && tally.values().all(|&count| count as u64 >= seeds));
}

#[test]
fn every_promise_holds_when_every_feature_is_used_at_once() {
    run(12);
}

#[test]
fn a_body_on_top_of_a_stack_on_a_lift_is_drawn_in_its_place() {
    party(184, &mut Tally::new());
}

#[test]
fn a_shot_that_starts_in_a_wall_and_is_steered_at_once_is_not_rejected() {
    party(267, &mut Tally::new());
}

#[test]
fn two_bodies_that_one_wall_has_stopped_in_one_place_are_drawn_there() {
    party(270, &mut Tally::new());
}

#[test]
fn a_body_that_is_drawn_far_from_its_place_and_stands_still_gets_there() {
    party(466, &mut Tally::new());
}

#[test]
fn two_bodies_that_have_fallen_into_each_other_are_drawn_where_they_are() {
    party(247, &mut Tally::new());
}

#[test]
#[ignore = "long"]
fn five_hundred_matches_of_everything() {
    run(500);
}
