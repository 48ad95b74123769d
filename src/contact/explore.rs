//! An exhaustive check of the side agreement in [`super::pair`].
//!
//! Two owners begin, suspend and end contacts in every order, each picking any side. Their
//! datagrams are lost, repeated, late and overtaken. Every state that can be reached is visited,
//! and from each the network is also allowed to heal.

use rustc_hash::FxHashSet;

use super::pair::{ContactNumber, Face, Newest, Pair, SideRecord, Solidity, Suspension};
use crate::config::Rule;
use crate::values::PacketNumber;

/// The sides that an owner may pick, and how many contacts it has in succession.
type Scope = (&'static [Face], u16);

const SIDEWAYS: Scope = (&[Face::Left, Face::Right], 3);
/// More sides multiply the states, so this has fewer contacts.
const ALL_SIDES: Scope = (&[Face::Above, Face::Below, Face::Left, Face::Right], 2);

type Said = Option<SideRecord>;

/// Which datagram an owner believes.
#[derive(Clone, Copy, PartialEq)]
enum Belief {
    Newest,
    /// The fault that the check must catch.
    LastToArrive,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Owner {
    pair: Option<Pair>,
    begun: u16,
    /// What each of its datagrams says now. One may arrive at any time, again and again, or never.
    saying: Said,
    /// Any one of its earlier datagrams, still on its way and not yet overtaken.
    late: Option<Said>,
    heard: Said,
}

type World = [Owner; 2];

#[derive(Debug, PartialEq)]
enum Fault {
    StaleRecordChangedContact,
    SuspendedForAnotherContact,
    ClashLasts,
    OnlyOneSuspended,
    NotResumed,
}

struct Explorer {
    rule: Rule,
    belief: Belief,
    scope: Scope,
}

/// All that an owner can have said in its first `begun` contacts, and more.
fn everything((sides, contacts): Scope, begun: u16) -> impl Iterator<Item = Said> {
    let named = (1..=contacts).map(|number| Solidity::Suspended(Some(ContactNumber(number))));
    let solidities = named.chain([Solidity::Solid, Solidity::Suspended(None)]);
    let records = solidities.flat_map(move |solidity| {
        (1..=begun).flat_map(move |n| {
            sides.iter().map(move |&side| SideRecord { number: ContactNumber(n), side, solidity })
        })
    });
    records.map(Some).chain([None])
}

fn begin(world: &mut World, who: usize, side: Face) {
    world[who].begun += 1;
    world[who].pair = Some(Pair::begin(ContactNumber(world[who].begun), side, who == 0));
}

impl Explorer {
    fn tick(&self, owner: &mut Owner) -> Option<Suspension> {
        let cause = owner.pair.as_mut().and_then(|pair| pair.compare(self.rule, owner.heard));
        owner.saying = owner.pair.and_then(|pair| pair.announcement(self.rule));
        cause
    }

    /// Hands an owner a datagram that was sent after the last that it heard, or before it.
    fn hear(&self, owner: &mut Owner, said: Said, overtaken: bool) {
        let mut newest = Newest::default();
        if self.belief == Belief::Newest {
            newest.hear(PacketNumber(2), owner.heard);
        }
        newest.hear(PacketNumber(if overtaken { 1 } else { 3 }), said);
        owner.heard = *newest.said();
    }

    fn hear_newest(&self, world: &mut World, who: usize) {
        let said = world[1 - who].saying;
        world[1 - who].late = None;
        self.hear(&mut world[who], said, false);
    }

    fn successors(&self, world: World, who: usize, mut visit: impl FnMut(World)) {
        let mut after = |change: &dyn Fn(&mut World)| {
            let mut next = world;
            change(&mut next);
            visit(next);
        };
        after(&|world| _ = self.tick(&mut world[who]));
        let mut in_a_tick = |change: &dyn Fn(&mut World)| {
            after(&|world| {
                change(world);
                self.tick(&mut world[who]);
            })
        };
        in_a_tick(&|world| world[who].pair = None);
        if world[who].pair.is_some_and(|pair| pair.is_solid()) {
            in_a_tick(&|world| world[who].pair.iter_mut().for_each(Pair::suspend));
        } else if world[who].pair.is_none() && world[who].begun < self.scope.1 {
            // The very first side only decides which way round everything is mirrored.
            let choices =
                if world.iter().all(|owner| owner.begun == 0) { 1 } else { self.scope.0.len() };
            self.scope.0[..choices]
                .iter()
                .for_each(|&side| in_a_tick(&|world| begin(world, who, side)));
        }
        after(&|world| world[who].late = Some(world[who].saying));
        after(&|world| self.hear_newest(world, who));
        if let Some(said) = world[1 - who].late {
            after(&|world| self.hear(&mut world[who], said, false));
        }
    }

    /// Lets the newest datagrams through until nothing changes any more.
    fn heal(&self, world: &mut World) {
        let mut before = None;
        while before.replace(*world) != Some(*world) {
            for who in 0..2 {
                self.hear_newest(world, who);
                self.tick(&mut world[who]);
            }
        }
    }

    fn check_records(&self, owner: Owner, other: Owner) -> Result<(), Fault> {
        let mut undisturbed = owner;
        let cause = self.tick(&mut undisturbed);
        let this_one = Solidity::Suspended(owner.pair.map(|pair| pair.record.number));
        if cause == Some(Suspension::ByOther) && owner.heard.map(|r| r.solidity) != Some(this_one) {
            return Err(Fault::SuspendedForAnotherContact);
        }
        for said in everything(self.scope, other.begun) {
            let mut disturbed = owner;
            self.hear(&mut disturbed, said, true);
            self.tick(&mut disturbed);
            if disturbed.pair != undisturbed.pair {
                return Err(Fault::StaleRecordChangedContact);
            }
        }
        Ok(())
    }

    fn check_healing(&self, mut world: World) -> Result<(), Fault> {
        self.heal(&mut world);
        if let [Some(a), Some(b)] = world.map(|owner| owner.pair) {
            if a.is_solid() != b.is_solid() {
                return Err(Fault::OnlyOneSuspended);
            } else if a.is_solid() && a.record.side == b.record.side {
                return Err(Fault::ClashLasts);
            }
        }
        world.iter_mut().for_each(|owner| owner.pair = None);
        self.heal(&mut world);
        (0..2).for_each(|who| begin(&mut world, who, self.scope.0[who]));
        self.heal(&mut world);
        let solid = world.iter().all(|owner| owner.pair.is_some_and(|pair| pair.is_solid()));
        if solid { Ok(()) } else { Err(Fault::NotResumed) }
    }

    /// Returns how many states there are.
    fn explore(&self) -> Result<usize, Fault> {
        let mut seen = FxHashSet::default();
        let mut checked = FxHashSet::default();
        let mut open = vec![World::default()];
        while let Some(world) = open.pop() {
            // No check depends on the late datagrams, only on what they have done.
            if checked.insert(world.map(|owner| Owner { late: None, ..owner })) {
                (0..2).try_for_each(|who| self.check_records(world[who], world[1 - who]))?;
                self.check_healing(world)?;
            }
            for who in 0..2 {
                self.successors(world, who, |next| open.extend(seen.insert(next).then_some(next)));
            }
        }
        Ok(seen.len())
    }
}

#[test]
fn every_order_of_events_ends_in_agreement() {
    for scope in [SIDEWAYS, ALL_SIDES] {
        for rule in [Rule::Suspend, Rule::Aligned] {
            let states = Explorer { rule, belief: Belief::Newest, scope }.explore().unwrap();
            println!("{rule}, {scope:?}: {states} states");
            assert!(states > 10_000);
        }
    }
}

#[test]
fn the_check_catches_a_machine_that_acts_on_stale_records() {
    let explorer = Explorer { rule: Rule::Suspend, belief: Belief::LastToArrive, scope: ALL_SIDES };
    assert_eq!(explorer.explore(), Err(Fault::StaleRecordChangedContact));
}

#[test]
fn the_check_catches_the_rules_that_slide_and_climb() {
    for scope in [SIDEWAYS, ALL_SIDES] {
        for rule in [Rule::Naive, Rule::OneSided] {
            let outcome = Explorer { rule, belief: Belief::Newest, scope }.explore();
            assert!(matches!(outcome, Err(Fault::ClashLasts | Fault::OnlyOneSuspended)), "{rule}");
        }
    }
}
