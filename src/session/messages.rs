//! The game's own messages, on their way out and in.

use super::parts::Parts;
use crate::codec::{decode, encode, encode_game, read_back, take};
use crate::event::Event;
use crate::game::{Data, Fact, Game};
use crate::link::chunk::Stream;
use crate::replication::message::Envelope;
use crate::roster::message::Request;
use crate::values::{Departure, Error, Limit, ObjectId, PeerId};

pub(super) fn broadcast<G: Game>(
    parts: &mut Parts<G>,
    about: &[ObjectId],
    message: &G::Message,
) -> Result<(), Error> {
    check_is_no_fact(parts, message)?;
    let peers = parts.holdback.peers();
    deliver(parts, &peers, about, message)
}

pub(super) fn send_to<G: Game>(
    parts: &mut Parts<G>,
    peer: PeerId,
    message: &G::Message,
) -> Result<(), Error> {
    if parts.has_left(peer)? {
        return Ok(());
    }
    deliver(parts, &[peer], &[], message)
}

pub(super) fn broadcast_unreliable<G: Game>(
    parts: &mut Parts<G>,
    message: &G::Message,
) -> Result<(), Error> {
    check_is_no_fact(parts, message)?;
    let bytes = encode_checked(message, Limit::UnreliableSize)?;
    for peer in parts.holdback.peers() {
        parts.mesh.post_unreliable(peer, &bytes);
    }
    Ok(())
}

pub(super) fn send_unreliable_to<G: Game>(
    parts: &mut Parts<G>,
    peer: PeerId,
    message: &G::Message,
) -> Result<(), Error> {
    if !parts.has_left(peer)? {
        parts.mesh.post_unreliable(peer, &encode_checked(message, Limit::UnreliableSize)?);
    }
    Ok(())
}

pub(super) fn announce<G: Game>(parts: &mut Parts<G>, message: &G::Message) -> Result<(), Error> {
    let message = encode_checked(message, Limit::AnnouncementSize)?.into();
    let tick = parts.clock.tick();
    parts.queueing()?.request(Request::Announce { tick, message })
}

/// Fails for a message that the game must have meant to announce.
fn check_is_no_fact<G: Game>(parts: &mut Parts<G>, message: &G::Message) -> Result<(), Error> {
    let from = parts.objects.me();
    let player = parts.mesh.identity().profile.player;
    let tick = parts.clock.tick();
    let fact =
        || Fact::Announced { from, player, message: message.clone(), tick, before_start: false };
    if parts.state.would_change(fact) { Err(Error::NeedsAnnounce) } else { Ok(()) }
}

fn encode_checked<M: Data>(message: &M, limit: Limit) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    encode_game(&mut bytes, message, limit)?;
    read_back::<M>(&bytes)?;
    Ok(bytes)
}

/// Queues a message for all of `peers`, or for none.
fn deliver<G: Game>(
    parts: &mut Parts<G>,
    peers: &[PeerId],
    about: &[ObjectId],
    message: &G::Message,
) -> Result<(), Error> {
    let body = encode_checked(message, Limit::MessageSize)?;
    Limit::Objects.check(about.len())?;
    if let Some(&unknown) = about.iter().find(|&&object| !parts.has_heard_of(object)) {
        return Err(Error::UnknownObject(unknown));
    }
    let bytes = [encode(&Envelope { about: about.to_vec() }), body].concat();
    if !peers.iter().all(|&peer| parts.mesh.has_room(peer, Stream::Messages, bytes.len())) {
        return Err(Error::Limit(Limit::QueuedBytes));
    }
    for &peer in peers {
        parts.mesh.post(peer, Stream::Messages, &bytes);
    }
    Ok(())
}

/// Hands the game a member's messages, up to the first that names an object which has not arrived.
pub(super) fn read<G: Game>(parts: &mut Parts<G>, from: PeerId) -> Result<(), Departure> {
    let is_due = |parts: &Parts<G>, envelope: &Envelope| {
        parts.events.check_room().is_ok()
            && envelope.about.iter().all(|&object| parts.has_heard_of(object))
    };
    read_while(parts, from, is_due)
}

pub(super) fn read_unreliable<G: Game>(
    parts: &mut Parts<G>,
    from: PeerId,
    bytes: &[u8],
) -> Result<(), Departure> {
    if bytes.len() > Limit::UnreliableSize.max() {
        return Err(Departure::OverLimit(Limit::UnreliableSize));
    }
    // The same datagram may have ended the sender's part in the match.
    if parts.holdback.has_peer(from) {
        parts.events.push_sized(Event::Message { from, message: decode(bytes)? }, bytes.len());
    }
    Ok(())
}

/// Hands the game all that has arrived from a member whose link is ending.
pub(super) fn read_last<G: Game>(parts: &mut Parts<G>, from: PeerId) {
    // The member is on its way out, so it no longer matters if a message is malformed.
    let _ = read_while(parts, from, |_, _| true);
}

fn read_while<G: Game>(
    parts: &mut Parts<G>,
    from: PeerId,
    is_due: impl Fn(&Parts<G>, &Envelope) -> bool,
) -> Result<(), Departure> {
    while let Some(mut bytes) = parts.mesh.peek(from, Stream::Messages)? {
        let envelope: Envelope = take(&mut bytes)?;
        if !is_due(parts, &envelope) {
            break;
        }
        let size = bytes.len();
        if size > Limit::MessageSize.max() {
            return Err(Departure::OverLimit(Limit::MessageSize));
        }
        let event = Event::Message { from, message: decode(bytes)? };
        let mut reporter = parts.reporter();
        reporter.reveal(|object| envelope.about.contains(&object));
        reporter.event(event, size);
        parts.mesh.pop(from, Stream::Messages);
    }
    Ok(())
}
