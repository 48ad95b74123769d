//! An exhaustive check of the succession, on three real rosters.
//!
//! Members claim a prize at any moment, and the next in line takes over at any moment, whether the
//! arbiter is silent or not. Messages arrive in every order that ordered links allow, so each may be
//! late by any amount, in one direction or both. Any member may time out any other, which loses
//! all that is on its way there. Every state that can be reached is visited and checked.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::arbiter::RoundTrips;
use super::departures::Evidence;
use super::ledger::{Decree, Epoch, Ledger, Member, Rank};
use super::message::{Queued, RosterSnapshot, Urgent};
use super::output::RosterOutput;
use super::{Roster, Surroundings};
use crate::clock::Tick;
use crate::config::Config;
use crate::transport::address::Address;
use crate::values::{Departure, ObjectId, PeerId, Prize, Random, Token};

const PEERS: [PeerId; 3] = [PeerId(0), PeerId(1), PeerId(2)];
/// The host's at first. It outlives its owner.
const CREEP: ObjectId = ObjectId { creator: PeerId::HOST, serial: 0 };
const PRIZE: Prize = Prize::new(0, 0);

#[derive(Debug, PartialEq)]
enum Fault {
    /// Two members of one match have applied different decrees under one epoch.
    TwoArbiters,
    TwoWinners,
    TwoOwners,
    HonestMemberBlamed,
    NeverSettles,
    ClaimUnanswered,
}

#[derive(Clone, Debug)]
enum Message {
    Urgent(Urgent),
    /// It waits until its receiver has applied this decree.
    Queued(Epoch, Queued),
}

/// A roster, and what its session would make of its outputs.
#[derive(Clone)]
struct Peer {
    roster: Roster,
    held: BTreeMap<PeerId, VecDeque<(Epoch, Queued)>>,
    /// The members whose links have been ended, so that nothing more can be sent to them.
    cut: Vec<PeerId>,
    creeps_owner: PeerId,
    winners: Vec<PeerId>,
    has_claimed: bool,
    fingerprint: u64,
}

/// How many more times each thing may happen.
#[derive(Clone, Copy, Debug, Hash)]
struct Budget {
    claims: u8,
    takeovers: u8,
    /// Timeouts of links that still work. A link that one end has cut always times out at the other.
    outages: u8,
}

/// Messages, oldest first, each with its fingerprint.
type Stream = VecDeque<(Rc<Message>, u64)>;

#[derive(Clone)]
struct World {
    peers: [Rc<Peer>; 3],
    /// By sender and receiver.
    in_flight: BTreeMap<(PeerId, PeerId), Stream>,
    budget: Budget,
    /// Has the arbiter apply its decrees unconfirmed, which the check must catch.
    is_hasty: bool,
}

fn fingerprint(value: &impl std::fmt::Debug) -> u64 {
    let mut hasher = DefaultHasher::new();
    format!("{value:?}").hash(&mut hasher);
    hasher.finish()
}

fn first_roster(me: PeerId) -> Roster {
    let config = Arc::new(Config::new("explore", "1"));
    let member = |peer: PeerId| {
        let profile = config.identity(&mut Random::seeded(peer.0.into())).profile;
        Member::new(Token([0; 8]), Address::none(), profile)
    };
    let mut ledger = Ledger::new(member(PeerId::HOST), &config);
    for &peer in &PEERS[1..] {
        let mut member = member(peer);
        member.rank = ledger.take_rank();
        ledger.members.insert(peer, member);
    }
    ledger.next_peer = PeerId(3);
    let (applied, kept) = Default::default();
    let snapshot = RosterSnapshot { you: me, ledger, applied, kept, floor: Rank::default() };
    Roster::new(config, snapshot, Random::seeded(0))
}

impl Peer {
    fn hears(&self, other: PeerId) -> bool {
        self.roster.replica.departures.is_present(other)
    }

    /// No member reports its progress here, so the log keeps every decree.
    fn decrees(&self) -> impl Iterator<Item = &Decree> {
        self.roster.replica.log.decrees.iter().map(|(_, decree)| decree)
    }

    fn take_fingerprint(&mut self) {
        let Roster { replica, arbiter, confirmed, .. } = &self.roster;
        let roster = (&replica.log.decrees, &replica.departures, &replica.pending, confirmed);
        let office = (&replica.proposals, &arbiter.contests);
        self.fingerprint = fingerprint(&(roster, office, &self.held, self.has_claimed));
    }
}

impl World {
    fn new(budget: Budget) -> Self {
        let peers = PEERS.map(|me| {
            Rc::new(Peer {
                roster: first_roster(me),
                held: BTreeMap::new(),
                cut: Vec::new(),
                creeps_owner: CREEP.creator,
                winners: Vec::new(),
                has_claimed: false,
                fingerprint: 0,
            })
        });
        Self { peers, in_flight: BTreeMap::new(), budget, is_hasty: false }
    }

    fn peer(&self, id: PeerId) -> &Peer {
        &self.peers[id.0 as usize]
    }

    fn are_together(&self, a: PeerId, b: PeerId) -> bool {
        self.peer(a).hears(b) && self.peer(b).hears(a)
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.peers.each_ref().map(|peer| peer.fingerprint), self.budget).hash(&mut hasher);
        for (path, messages) in &self.in_flight {
            (path, Vec::from_iter(messages.iter().map(|(_, print)| print))).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// The world after one frame of a member, in which `event` happens. In a frame that `is_late`,
    /// every wait of the arbiter's has run out.
    fn after(
        &self,
        me: PeerId,
        is_late: bool,
        event: impl FnOnce(&mut Peer) -> Result<(), Departure>,
    ) -> Result<Self, Fault> {
        let mut next = self.clone();
        let mut peer = self.peer(me).clone();
        event(&mut peer).map_err(|_| Fault::HonestMemberBlamed)?;
        next.carry_out(&mut peer)?;

        let moment = peer.roster.moment;
        // Every request and report comes at time zero, so that time adds no states.
        if is_late {
            peer.roster.moment.now = peer.roster.config.timeout;
            peer.roster.moment.tick = Tick::new(1000);
        }
        let owner = peer.creeps_owner;
        peer.roster.act(&Surroundings {
            evidence: Evidence {
                is_stalled: &|other| !self.are_together(me, other),
                is_to_blame: &|_, _| false,
            },
            round_trips: RoundTrips::default(),
            heirlooms: &|former| Vec::from_iter((former == owner).then_some(CREEP)),
        });
        peer.roster.moment = moment;
        next.carry_out(&mut peer)?;

        peer.take_fingerprint();
        next.in_flight.retain(|&(from, to), messages| {
            !messages.is_empty()
                && if to == me { peer.hears(from) } else { self.peer(to).hears(from) }
        });
        next.peers[me.0 as usize] = Rc::new(peer);
        Ok(next)
    }

    /// Does what the session does with a roster's outputs, and with the messages that it holds back.
    fn carry_out(&mut self, peer: &mut Peer) -> Result<(), Fault> {
        let me = peer.roster.me();
        loop {
            if self.is_hasty {
                let proposals = &mut peer.roster.replica.proposals;
                let last = proposals.iter().next_back().map(|&(epoch, _)| epoch);
                proposals.confirm(last.unwrap_or_default());
            }
            let epoch = peer.roster.ledger().epoch;
            let is_due = |(after, _): &mut (Epoch, Queued)| *after <= epoch;
            if let Some(output) = peer.roster.next_output() {
                if let Some((to, message)) = follow(peer, output)
                    && !peer.cut.contains(&to)
                {
                    let print = fingerprint(&message);
                    self.in_flight
                        .entry((me, to))
                        .or_default()
                        .push_back((Rc::new(message), print));
                }
            } else if let Some((from, (_, message))) = peer
                .held
                .iter_mut()
                .find_map(|(&from, held)| Some((from, held.pop_front_if(is_due)?)))
            {
                peer.roster.receive_queued(from, message).map_err(|_| Fault::HonestMemberBlamed)?;
            } else {
                peer.held.retain(|_, held| !held.is_empty());
                return Ok(());
            }
        }
    }

    fn deliver(&self, from: PeerId, to: PeerId) -> Result<Self, Fault> {
        let mut world = self.clone();
        let (message, _) = world.in_flight.get_mut(&(from, to)).unwrap().pop_front().unwrap();
        world.after(to, false, |peer| {
            match Rc::unwrap_or_clone(message) {
                Message::Urgent(urgent) => peer.roster.receive_urgent(from, urgent)?,
                Message::Queued(after, it) => {
                    peer.held.entry(from).or_default().push_back((after, it))
                }
            }
            Ok(())
        })
    }

    fn time_out(&self, me: PeerId, other: PeerId) -> Result<Self, Fault> {
        self.after(me, false, |peer| {
            peer.roster.lose(other, Departure::TimedOut);
            Ok(())
        })
    }

    fn spending(&self, count: impl FnOnce(&mut Budget) -> &mut u8) -> Option<Self> {
        let mut world = self.clone();
        let count = count(&mut world.budget);
        *count = count.checked_sub(1)?;
        Some(world)
    }

    /// The states that a step leads to which is bound to be taken in the end.
    fn inevitable(&self) -> Result<Vec<Self>, Fault> {
        let mut worlds = Vec::new();
        for &(from, to) in self.in_flight.keys() {
            worlds.push(self.deliver(from, to)?);
        }
        for me in PEERS {
            for other in self.peer(me).roster.linked_peers() {
                if !self.are_together(me, other) {
                    worlds.push(self.time_out(me, other)?);
                }
            }
            let later = self.after(me, true, |_| Ok(()))?;
            if later.fingerprint() != self.fingerprint() {
                worlds.push(later);
            }
        }
        Ok(worlds)
    }

    /// The states that a claim, a takeover or an outage leads to.
    fn possible(&self) -> Result<Vec<Self>, Fault> {
        let mut worlds = Vec::new();
        for me in PEERS {
            let Peer { roster, has_claimed, .. } = self.peer(me);
            if let Some(world) = self.spending(|it| &mut it.claims).filter(|_| !has_claimed) {
                worlds.push(world.after(me, false, |peer| {
                    peer.has_claimed = true;
                    peer.roster.claim(PRIZE).unwrap();
                    Ok(())
                })?);
            }
            if let Some(world) = self.spending(|it| &mut it.takeovers)
                && roster.replica.departures.may_take_over()
            {
                worlds.push(world.after(me, false, |peer| {
                    peer.roster.pass_over_arbiter();
                    Ok(())
                })?);
            }
            if let Some(world) = self.spending(|it| &mut it.outages) {
                for other in roster.linked_peers().filter(|&other| self.are_together(me, other)) {
                    worlds.push(world.time_out(me, other)?);
                }
            }
        }
        Ok(worlds)
    }

    fn pairs_in_one_match(&self) -> impl Iterator<Item = [&Peer; 2]> {
        let pairs = [[0, 1], [0, 2], [1, 2]].into_iter().map(|pair| pair.map(PeerId));
        pairs.filter(|&[a, b]| self.are_together(a, b)).map(|pair| pair.map(|it| self.peer(it)))
    }

    /// What must hold at every moment.
    fn check(&self) -> Result<(), Fault> {
        for [a, b] in self.pairs_in_one_match() {
            let differ = |(a, b): (&Decree, &Decree)| a != b;
            if a.winners.len() > 1
                || a.winners.iter().any(|it| b.winners.iter().any(|other| it != other))
            {
                return Err(Fault::TwoWinners);
            } else if a.decrees().zip(b.decrees()).any(differ) {
                return Err(Fault::TwoArbiters);
            } else if a.decrees().count() == b.decrees().count() && a.creeps_owner != b.creeps_owner
            {
                return Err(Fault::TwoOwners);
            }
        }
        Ok(())
    }

    /// What must hold once nothing more has to happen.
    fn check_settled(&self) -> Result<(), Fault> {
        for peer in &self.peers {
            let Roster { replica, .. } = &peer.roster;
            if replica.departures.is_under_way() || !replica.ledger.has(peer.creeps_owner) {
                return Err(Fault::NeverSettles);
            } else if replica.pending.any(|_| true) {
                return Err(Fault::ClaimUnanswered);
            }
        }
        let agree = |[a, b]: [&Peer; 2]| a.decrees().count() == b.decrees().count();
        if self.pairs_in_one_match().all(agree) { Ok(()) } else { Err(Fault::NeverSettles) }
    }

    /// Returns how many states there are.
    fn explore(self) -> Result<usize, Fault> {
        let mut seen = FxHashSet::default();
        let mut open = vec![self];
        while let Some(world) = open.pop() {
            world.check()?;
            let inevitable = world.inevitable()?;
            if inevitable.is_empty() {
                world.check_settled()?;
            }
            let successors = inevitable.into_iter().chain(world.possible()?);
            open.extend(successors.filter(|next| seen.insert(next.fingerprint())));
        }
        Ok(seen.len())
    }
}

/// Follows an output, and gives the message that it asks to be sent.
fn follow(peer: &mut Peer, output: RosterOutput) -> Option<(PeerId, Message)> {
    match output {
        RosterOutput::Urgent(to, message) => return Some((to, Message::Urgent(message))),
        RosterOutput::Queued(to, message) => {
            return Some((to, Message::Queued(peer.roster.ledger().epoch, message)));
        }
        RosterOutput::Cut(other, _) => {
            peer.held.remove(&other);
            peer.cut.push(other);
        }
        RosterOutput::Granted(_, winner) => peer.winners.push(winner),
        RosterOutput::Seized { from, to, objects } if from == peer.creeps_owner => {
            peer.creeps_owner = if objects.is_empty() { from } else { to };
        }
        RosterOutput::Left { peers, heir } if peers.iter().any(|it| it.0 == peer.creeps_owner) => {
            peer.creeps_owner = heir;
        }
        _ => {}
    }
    None
}

fn assert_sound(budgets: &[(u8, u8, u8)]) {
    for &(claims, takeovers, outages) in budgets {
        let budget = Budget { claims, takeovers, outages };
        match World::new(budget).explore() {
            Ok(states) => println!("{budget:?}: {states} states"),
            Err(fault) => panic!("{budget:?}: {fault:?}"),
        }
    }
}

#[test]
fn one_match_never_has_two_arbiters_two_owners_or_two_winners() {
    assert_sound(&[(2, 1, 0), (0, 3, 0), (0, 2, 1), (1, 1, 1)]);
}

#[test]
#[ignore = "long"]
fn the_same_holds_with_more_claims_takeovers_and_outages() {
    assert_sound(&[(3, 1, 0), (2, 2, 0), (0, 3, 3), (1, 1, 2)]);
}

#[test]
fn the_check_catches_an_arbiter_that_does_not_wait_for_a_confirmation() {
    let world = World::new(Budget { claims: 2, takeovers: 1, outages: 0 });
    let fault = World { is_hasty: true, ..world }.explore().unwrap_err();
    assert!(matches!(fault, Fault::TwoArbiters | Fault::TwoWinners), "{fault:?}");
}
