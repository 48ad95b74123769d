//! An exhaustive check of [`Departures`].
//!
//! Three or four members suffer one or two failures. Their messages arrive in every order that
//! ordered links allow, timeouts fire at every moment, and what a member sent last may be lost with
//! it. Every state that can be reached is visited, and each in which all has settled is checked.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::{Decision, Departures, Evidence, Flush, LostPeers, Rank};
use crate::codec::Malformed;
use crate::values::{Departure, PeerId};

const PATIENCE: Duration = Duration::from_secs(2);
/// Every report arrives at this time, so that time adds no states.
const EARLY: Duration = Duration::ZERO;
/// By this time the arbiter's patience with every report has run out.
const LATE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Failure {
    /// The member stops for good, at any moment.
    Crash(PeerId),
    /// The member was silent for about the timeout, and is back. Each of its links may or may not
    /// time out, at either end.
    Outage(PeerId),
    /// Two members cannot reach each other, and nobody forwards for them.
    BrokenLink(PeerId, PeerId),
}

/// A fault in the machine's surroundings, which the check must catch.
#[derive(Clone, Copy, PartialEq)]
enum Sabotage {
    NobodyIsBlamed,
    DecreesAreNotHandedOn,
}

/// What must hold once all has settled.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    /// Members that stay together agree on every departure, and have working links.
    Agreement,
    /// That, and the members that no failure touched are all still together.
    NobodyHealthyIsDropped,
}

#[derive(Debug, PartialEq)]
enum Fault {
    NeverSettles,
    SurvivorsDisagree,
    CrashedMemberStays,
    BrokenLinkStays,
    HealthyMemberDropped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Message {
    Report { lost: PeerId, reason: Departure },
    Flush(Flush),
    Answer { round: u32, decrees: Vec<LostPeers> },
    Decree { index: usize, peers: LostPeers },
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Member {
    departures: Departures,
    /// The departures that it has seen decreed, in order.
    decrees: Vec<LostPeers>,
}

// `Departure` has no `Hash`, so these two hash only the parts that tell most states apart.
impl Hash for Message {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Report { lost, .. } => lost.hash(state),
            Self::Flush(Flush { cut: peers, .. }) | Self::Decree { peers, .. } => {
                peers.keys().for_each(|peer| peer.hash(state));
            }
            Self::Answer { round, .. } => round.hash(state),
        }
    }
}

impl Hash for Member {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let departures = &self.departures;
        (departures.round, &departures.members, &departures.known_cuts).hash(state);
        let named = departures.cut.keys().chain(departures.unanswered.keys()).copied();
        named.chain(departures.awaited()).for_each(|peer| peer.hash(state));
        departures.reports.keys().for_each(|link| link.hash(state));
    }
}

/// One direction of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Path {
    from: PeerId,
    to: PeerId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct World {
    /// The members that have not crashed.
    running: BTreeMap<PeerId, Rc<Member>>,
    /// The messages on their way, oldest first.
    in_flight: BTreeMap<Path, Vec<Rc<Message>>>,
}

impl World {
    fn new(size: u32) -> Self {
        let members = BTreeMap::from_iter((0..size).map(|peer| (PeerId(peer), Rank(peer))));
        let running = members.keys().map(|&me| {
            let departures = Departures::new(me, members.clone(), PeerId(size), Rank(0), PATIENCE);
            (me, Rc::new(Member { departures, decrees: Vec::new() }))
        });
        Self { running: running.collect(), in_flight: BTreeMap::new() }
    }

    fn member(&mut self, peer: PeerId) -> &mut Member {
        Rc::make_mut(self.running.get_mut(&peer).unwrap())
    }

    /// Whether `to` is running and has not cut `from`.
    fn listens(&self, Path { from, to }: Path) -> bool {
        self.running.get(&to).is_some_and(|member| member.departures.is_present(from))
    }

    /// Forgets the messages that can no longer arrive.
    fn tidy(&mut self) {
        let mut in_flight = std::mem::take(&mut self.in_flight);
        in_flight.retain(|&path, messages| !messages.is_empty() && self.listens(path));
        self.in_flight = in_flight;
    }
}

impl Member {
    fn apply(&mut self, index: usize, peers: &LostPeers) -> Result<(), Malformed> {
        if index < self.decrees.len() {
            return Ok(());
        }
        let departures = &mut self.departures;
        let can_leave =
            |peer: &PeerId| *peer != departures.me && departures.members.contains_key(peer);
        if index > self.decrees.len() || !peers.keys().all(can_leave) {
            return Err(Malformed);
        }
        for &peer in peers.keys() {
            departures.left(peer);
        }
        self.decrees.push(peers.clone());
        Ok(())
    }

    fn receive(&mut self, from: PeerId, message: &Message) -> Result<(), Malformed> {
        match message {
            Message::Report { lost, reason } => {
                self.departures.hear_report(from, *lost, *reason, EARLY);
            }
            Message::Flush(flush) => self.departures.hear_flush(from, flush.clone())?,
            Message::Answer { round, decrees } => {
                if self.departures.hear_answer(from, *round)?.is_some() {
                    for (index, peers) in decrees.iter().enumerate() {
                        self.apply(index, peers)?;
                    }
                }
            }
            Message::Decree { index, peers } if from == self.departures.coordinator() => {
                self.apply(*index, peers)?;
            }
            Message::Decree { .. } => return Err(Malformed),
        }
        Ok(())
    }
}

struct Explorer {
    size: u32,
    failures: Vec<Failure>,
    promise: Promise,
    sabotage: Option<Sabotage>,
}

/// The states that one step leads to.
#[derive(Default)]
struct Successors {
    /// By a step that is bound to be taken in the end, such as a delivery.
    inevitable: Vec<World>,
    /// By a step that may never be taken, such as a crash.
    possible: Vec<World>,
}

impl Explorer {
    fn new(size: u32, failures: &[Failure]) -> Self {
        let promise = Promise::NobodyHealthyIsDropped;
        Self { size, failures: failures.to_vec(), promise, sabotage: None }
    }

    fn is_broken(&self, a: PeerId, b: PeerId) -> bool {
        self.failures.contains(&Failure::BrokenLink(a.min(b), a.max(b)))
    }

    fn had_outage(&self, peer: PeerId) -> bool {
        self.failures.contains(&Failure::Outage(peer))
    }

    /// Whether a link carries nothing both ways any more, so that its ends stall and time out.
    fn is_dead(&self, world: &World, a: PeerId, b: PeerId) -> bool {
        self.is_broken(a, b)
            || !world.listens(Path { from: a, to: b })
            || !world.listens(Path { from: b, to: a })
    }

    fn send(&self, world: &mut World, path: Path, message: Message) {
        if !self.is_broken(path.from, path.to) {
            world.in_flight.entry(path).or_default().push(Rc::new(message));
        }
    }

    fn broadcast(&self, world: &mut World, from: PeerId, message: &Message) {
        for to in Vec::from_iter(world.running[&from].departures.survivors()) {
            self.send(world, Path { from, to }, message.clone());
        }
    }

    /// Lets a member apply the rules, and carries out its decisions as the roster does.
    fn decide(&self, world: &mut World, me: PeerId, now: Duration) {
        let peers = (0..self.size).map(PeerId);
        let linked = Vec::from_iter(world.running[&me].departures.survivors());
        let stalled =
            Vec::from_iter(peers.filter(|&peer| peer == me || self.is_dead(world, me, peer)));
        let is_stalled = |peer| stalled.contains(&peer);
        let is_to_blame = |peer, other| {
            self.sabotage != Some(Sabotage::NobodyIsBlamed)
                && self.had_outage(peer)
                && linked.contains(&peer)
                && !self.had_outage(other)
                && !is_stalled(other)
        };
        let evidence = Evidence { is_stalled: &is_stalled, is_to_blame: &is_to_blame };

        for decision in world.member(me).departures.decide(evidence, now) {
            let mut decrees = world.running[&me].decrees.clone();
            if self.sabotage == Some(Sabotage::DecreesAreNotHandedOn) {
                decrees.clear();
            }
            match decision {
                Decision::Cut { .. } => {}
                Decision::Report { to, peer, reason } => {
                    self.send(world, Path { from: me, to }, Message::Report { lost: peer, reason });
                }
                Decision::Flush { to, flush } => {
                    self.send(world, Path { from: me, to }, Message::Flush(flush));
                }
                Decision::Answer { to, flush } => {
                    let answer = Message::Answer { round: flush.round, decrees };
                    self.send(world, Path { from: me, to }, answer);
                }
                Decision::Conclude { cut: peers, .. } => {
                    if !world.running[&me].departures.is_in_office() {
                        for (index, peers) in decrees.into_iter().enumerate() {
                            self.broadcast(world, me, &Message::Decree { index, peers });
                        }
                    }
                    let index = world.running[&me].decrees.len();
                    self.broadcast(world, me, &Message::Decree { index, peers: peers.clone() });
                    world.member(me).apply(index, &peers).unwrap();
                }
            }
        }
        world.tidy();
    }

    fn deliver(&self, world: &World, path: Path) -> World {
        let mut next = world.clone();
        let message = next.in_flight.get_mut(&path).unwrap().remove(0);
        let receiver = next.member(path.to);
        if receiver.receive(path.from, &message).is_err() {
            receiver.departures.lose(path.from, Departure::Malformed);
        }
        self.decide(&mut next, path.to, EARLY);
        next
    }

    fn time_out(&self, world: &World, me: PeerId, peer: PeerId) -> World {
        let mut next = world.clone();
        next.member(me).departures.lose(peer, Departure::TimedOut);
        self.decide(&mut next, me, EARLY);
        next
    }

    fn successors(&self, world: &World) -> Successors {
        let mut successors = Successors::default();
        for &path in world.in_flight.keys() {
            successors.inevitable.push(self.deliver(world, path));
        }
        for (&me, member) in &world.running {
            for peer in member.departures.survivors() {
                if self.is_dead(world, me, peer) {
                    successors.inevitable.push(self.time_out(world, me, peer));
                } else if self.had_outage(me) || self.had_outage(peer) {
                    successors.possible.push(self.time_out(world, me, peer));
                }
            }
            // Time passes, and what it has kept for later is judged by who is silent now.
            if !member.departures.reports.is_empty() || !member.departures.unanswered.is_empty() {
                let mut next = world.clone();
                self.decide(&mut next, me, LATE);
                if next != *world {
                    successors.inevitable.push(next);
                }
            }
            if self.failures.contains(&Failure::Crash(me)) {
                let mut next = world.clone();
                next.running.remove(&me);
                next.tidy();
                successors.possible.push(next);
            }
        }
        successors
    }

    /// Checks a state in which nothing more has to happen.
    fn check(&self, world: &World) -> Result<(), Fault> {
        for (&me, member) in &world.running {
            if member.departures.is_under_way() {
                return Err(Fault::NeverSettles);
            }
            for peer in member.departures.survivors() {
                let other = world.running.get(&peer).ok_or(Fault::CrashedMemberStays)?;
                if other.decrees != member.decrees {
                    return Err(Fault::SurvivorsDisagree);
                } else if self.is_broken(me, peer) {
                    return Err(Fault::BrokenLinkStays);
                }
            }
        }

        if self.promise == Promise::Agreement {
            return Ok(());
        }
        let has_failed = |peer: PeerId| {
            !world.running.contains_key(&peer)
                || self.had_outage(peer)
                || (0..self.size).any(|other| self.is_broken(peer, PeerId(other)))
        };
        let healthy = Vec::from_iter((0..self.size).map(PeerId).filter(|&peer| !has_failed(peer)));
        for me in &healthy {
            if !healthy.iter().all(|&peer| world.running[me].departures.is_present(peer)) {
                return Err(Fault::HealthyMemberDropped);
            }
        }
        Ok(())
    }

    /// Returns how many states there are.
    fn explore(&self) -> Result<usize, Fault> {
        let mut seen = FxHashSet::default();
        let mut open = vec![Rc::new(World::new(self.size))];
        while let Some(world) = open.pop() {
            let Successors { inevitable, possible } = self.successors(&world);
            if inevitable.is_empty() {
                self.check(&world)?;
            }
            for next in inevitable.into_iter().chain(possible).map(Rc::new) {
                if seen.insert(next.clone()) {
                    open.push(next);
                }
            }
        }
        Ok(seen.len())
    }
}

fn pairs(size: u32) -> impl Iterator<Item = [PeerId; 2]> {
    (0..size).flat_map(move |a| (a + 1..size).map(move |b| [PeerId(a), PeerId(b)]))
}

fn assert_sound(explorer: &Explorer) {
    let Explorer { size, failures, .. } = explorer;
    match explorer.explore() {
        Ok(states) => println!("{size} members, {failures:?}: {states} states"),
        Err(fault) => panic!("{size} members, {failures:?}: {fault:?}"),
    }
}

/// A member that may crash need not, so this covers every single crash too.
#[test]
fn after_one_or_two_crashes_the_survivors_agree_and_nobody_else_is_dropped() {
    for size in [3, 4] {
        for [a, b] in pairs(size) {
            assert_sound(&Explorer::new(size, &[Failure::Crash(a), Failure::Crash(b)]));
        }
    }
}

#[test]
fn a_member_that_was_away_takes_nobody_with_it_even_if_it_is_the_arbiter() {
    for size in [3, 4] {
        for peer in (0..size).map(PeerId) {
            assert_sound(&Explorer::new(size, &[Failure::Outage(peer)]));
        }
    }
}

#[test]
fn a_broken_link_costs_only_its_own_ends() {
    for size in [3, 4] {
        for [a, b] in pairs(size) {
            assert_sound(&Explorer::new(size, &[Failure::BrokenLink(a, b)]));
        }
    }
}

/// An arbiter that crashes while it flushes a broken link may have reached some survivors and not
/// others. A healthy member can then be dropped, so only agreement is promised here.
#[test]
fn survivors_agree_when_a_member_crashes_during_another_failure() {
    for size in [3, 4] {
        let outages = (0..size).map(|peer| Failure::Outage(PeerId(peer)));
        let broken_links = pairs(size).map(|[a, b]| Failure::BrokenLink(a, b));
        for other in outages.chain(broken_links) {
            for crashed in (0..size).map(PeerId) {
                let explorer = Explorer::new(size, &[Failure::Crash(crashed), other]);
                assert_sound(&Explorer { promise: Promise::Agreement, ..explorer });
            }
        }
    }
}

#[test]
fn the_check_catches_an_arbiter_that_drops_others_for_its_own_outage() {
    let explorer = Explorer::new(3, &[Failure::Outage(PeerId(0))]);
    let explorer = Explorer { sabotage: Some(Sabotage::NobodyIsBlamed), ..explorer };
    assert_eq!(explorer.explore(), Err(Fault::HealthyMemberDropped));
}

#[test]
fn the_check_catches_a_successor_that_ignores_the_last_arbiters_decrees() {
    let explorer = Explorer::new(4, &[Failure::Crash(PeerId(0)), Failure::Crash(PeerId(3))]);
    let explorer = Explorer { sabotage: Some(Sabotage::DecreesAreNotHandedOn), ..explorer };
    assert!(explorer.explore().is_err());
}
