//! Causal delivery: a member's events wait until the decrees, objects and shots that they name are
//! here. Those come from other members, on links that may be slower.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::message::EventMessage;
use super::names::Names;
use crate::codec::put;
use crate::combat::Combat;
use crate::game::Data;
use crate::link::chunk::Stream;
use crate::mesh::Mesh;
use crate::object::Objects;
use crate::roster::ledger::{Epoch, Ledger};
use crate::values::{Departure, Limit, ObjectId, PeerId, PeerMap, ShotId};

/// One member's events that wait, each with what it costs to keep.
struct HoldbackQueue<D> {
    held: VecDeque<(EventMessage<D>, usize)>,
    bytes: usize,
    /// The latest decree that the member has been told to wait for.
    told: Epoch,
}

/// A queue for each member whose link has not been cut.
pub(crate) struct Holdback<D> {
    queues: PeerMap<HoldbackQueue<D>>,
    scratch: Vec<u8>,
}

/// Whether an object's spawn has arrived, or never will.
pub(crate) fn has_heard_of(object: ObjectId, objects: &Objects, ledger: &Ledger) -> bool {
    objects.was_spawned(object) || ledger.has_left(object.creator())
}

/// Whether a shot's spawn is worth waiting for. A shooter that is silent or gone must not hold up
/// the events of the members that it has hit.
fn is_on_its_way<D: Data>(shot: ShotId, objects: &Objects, combat: &Combat<D>) -> bool {
    let shooter = shot.peer();
    !combat.has_heard_of(shot)
        && objects.other_peers().any(|peer| peer == shooter)
        && !objects.is_stalled(shooter)
}

impl<D: Data> Holdback<D> {
    pub(crate) fn new() -> Self {
        Self { queues: PeerMap::new(), scratch: Vec::new() }
    }

    pub(crate) fn add_peer(&mut self, peer: PeerId) {
        let queue = HoldbackQueue { held: VecDeque::new(), bytes: 0, told: Epoch::default() };
        self.queues.insert(peer, queue);
    }

    pub(crate) fn remove_peer(&mut self, peer: PeerId) {
        self.queues.remove(peer);
    }

    pub(crate) fn has_peer(&self, peer: PeerId) -> bool {
        self.queues.get(peer).is_some()
    }

    pub(crate) fn peers(&self) -> SmallVec<[PeerId; Limit::Peers.max()]> {
        self.queues.iter().map(|(peer, _)| peer).collect()
    }

    /// The members of which something waits.
    pub(crate) fn blocked(&self) -> Vec<PeerId> {
        self.queues.iter().filter(|(_, q)| !q.held.is_empty()).map(|(peer, _)| peer).collect()
    }

    /// Queues an event for a member, behind word of the decree `epoch` if it has had none.
    pub(crate) fn send(
        &mut self,
        mesh: &mut Mesh,
        peer: PeerId,
        epoch: Epoch,
        message: &EventMessage<D>,
    ) {
        let Some(queue) = self.queues.get_mut(peer) else { return };
        let waits = !matches!(message, EventMessage::Urgent(_) | EventMessage::Welcome(_));
        let after = (waits && std::mem::replace(&mut queue.told, epoch) < epoch)
            .then_some(EventMessage::After(epoch));
        for message in after.iter().chain([message]) {
            self.scratch.clear();
            put(&mut self.scratch, message);
            mesh.post(peer, Stream::Events, &self.scratch);
        }
    }

    /// Keeps a member's event, which took `size` bytes on the wire, until its turn.
    pub(crate) fn hold(
        &mut self,
        peer: PeerId,
        message: EventMessage<D>,
        size: usize,
    ) -> Result<(), Departure> {
        let Some(queue) = self.queues.get_mut(peer) else { return Ok(()) };
        let cost = size + size_of::<EventMessage<D>>();
        queue.held.push_back((message, cost));
        queue.bytes += cost;
        let fits = queue.bytes <= 2 * Stream::Events.capacity();
        if fits { Ok(()) } else { Err(Departure::OverLimit(Limit::QueuedBytes)) }
    }

    /// A member's next event, if all that it depends on has arrived.
    pub(crate) fn release(
        &mut self,
        peer: PeerId,
        objects: &Objects,
        combat: &Combat<D>,
        ledger: &Ledger,
    ) -> Option<EventMessage<D>> {
        let queue = self.queues.get_mut(peer)?;
        let (message, cost) = queue.held.pop_front_if(|(message, _)| {
            let names = Names::of(message);
            names.decree.is_none_or(|epoch| ledger.epoch >= epoch)
                && names.objects.iter().all(|&object| has_heard_of(object, objects, ledger))
                && !names.shots.iter().any(|&shot| is_on_its_way(shot, objects, combat))
        })?;
        queue.bytes -= cost;
        Some(message)
    }
}
