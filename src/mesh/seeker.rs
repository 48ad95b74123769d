//! Looks for the members that have timed out, and finds the match that this peer should go back to.
//!
//! A *seek* tells its receiver that the sender has dropped it. If the receiver misses the sender too,
//! it answers with the [`Standing`] of its side. Each peer yields by itself to a side that prevails.
//! Yielding only makes a weaker side weaker, so the strongest stays where it is.

use std::time::Duration;

use super::connection::Connection;
use super::credentials::Credentials;
use super::links::Links;
use super::notice::Notice;
use super::routing::Source;
use crate::link::greeting::Greeting;
use crate::link::seeking::{Proof, Standing};
use crate::transport::address::Address;
use crate::values::{Departure, DropCause, Limit, PeerId, Token};

const SEEK_INTERVAL: Duration = Duration::from_millis(240);
/// Both sides may have new addresses, so the LAN is searched too, if less often.
const BROADCAST_INTERVAL: Duration = Duration::from_millis(900);
/// An answer that has taken longer may describe a side that no longer is.
const STALE: Duration = Duration::from_secs(2);
/// A side that is silent for this long while this peer joins it is given up for any other.
const PATIENCE: Duration = Duration::from_secs(1);

/// How long a lost peer is sought.
#[derive(Clone, Copy)]
enum Wanted {
    /// While the match expects it back.
    As(PeerId),
    /// It belonged to a match that this peer has given up.
    Until(Duration),
}

struct LostPeer {
    address: Address,
    token: Token,
    /// The token by which it knows this peer.
    own_token: Token,
    wanted: Wanted,
    /// The time on its own timer at which it sent the latest seek that has arrived.
    latest_seek: Duration,
}

#[derive(Default)]
pub(super) struct Seeker {
    lost: Vec<LostPeer>,
    next_seek: Duration,
    next_broadcast: Duration,
    /// Until the other members are heard from after this, they may have been lost too.
    unsure_since: Duration,
    /// The side that this peer has chosen to go back to.
    chosen: Option<Standing>,
}

/// A seek is named by the time at which it was sent, so that its answer shows its own age.
fn dial_at(now: Duration) -> Token {
    Token((now.as_millis() as u64).to_le_bytes())
}

fn time_of(dial: Token) -> Duration {
    Duration::from_millis(u64::from_le_bytes(dial.0))
}

impl Seeker {
    pub(super) fn is_idle(&self) -> bool {
        self.lost.is_empty()
    }

    /// Starts to seek a member that has timed out.
    pub(super) fn miss(&mut self, member: &Connection, own_token: Token, now: Duration) {
        let Some(peer) = member.member() else { return };
        if self.lost.len() >= Limit::FormerPlayers.max() {
            self.lost.remove(0);
        }
        let (address, token) = (member.address.clone(), member.token);
        let (wanted, latest_seek) = (Wanted::As(peer), Duration::ZERO);
        self.lost.push(LostPeer { address, token, own_token, wanted, latest_seek });
        self.doubt(now);
    }

    /// Notes that what this peer knew of its side before `now` may no longer hold.
    pub(super) fn doubt(&mut self, now: Duration) {
        self.unsure_since = self.unsure_since.max(now);
    }

    /// Stops seeking the members that the match does not expect back.
    pub(super) fn keep(&mut self, is_expected: impl Fn(PeerId) -> bool) {
        self.lost.retain(|lost| !matches!(lost.wanted, Wanted::As(peer) if !is_expected(peer)));
    }

    /// Seeks all of a match that this peer gives up. Those of its own side can then follow it.
    pub(super) fn give_up_match(&mut self, links: &Links, own_token: Token, until: Duration) {
        for (_, member) in links.connections.members() {
            self.miss(member, own_token, links.now);
        }
        for lost in &mut self.lost {
            lost.wanted = Wanted::Until(until);
        }
    }

    pub(super) fn seek(&mut self, links: &mut Links, credentials: &Credentials) {
        let now = links.now;
        if self.is_idle() || now < self.next_seek {
            return;
        }
        self.next_seek = now + SEEK_INTERVAL;
        let is_back = |lost: &LostPeer| {
            let is_it = |member: &Connection| {
                member.is_established()
                    && (member.token == lost.token || member.address == lost.address)
            };
            links.membership.is_some() && links.connections.members().any(|(_, it)| is_it(it))
        };
        let has_expired = |lost: &LostPeer| matches!(lost.wanted, Wanted::Until(end) if now > end);
        self.lost.retain(|lost| !is_back(lost) && !has_expired(lost));

        let dial = dial_at(now);
        let key = &credentials.listener.room.key;
        let broadcasts = now >= self.next_broadcast;
        for lost in &self.lost {
            let proof = Proof::of(key, lost.own_token, lost.token, dial, None);
            let seek = Greeting::Seek { dial, proof }.to_bytes();
            links.socket.send(&lost.address, &seek);
            if broadcasts {
                // A transport that has no LAN has addresses that last.
                let _ = links.socket.broadcast(None, &seek);
                self.next_broadcast = now + BROADCAST_INTERVAL;
            }
        }
    }

    /// This peer's side, once it knows who is on it.
    fn standing(&self, links: &Links, own_token: Token) -> Option<Standing> {
        let me = links.membership?.me;
        // A joiner that has never been heard may have gone on to a stronger side.
        let has_gone = |it: &Connection| !it.is_established() && it.silence(links.now) > PATIENCE;
        let heard = || links.connections.members().filter(|(_, it)| !it.stalled && !has_gone(it));
        let is_sure =
            heard().all(|(_, it)| it.is_established() && it.last_acked > self.unsure_since);
        is_sure.then(|| Standing::of((me, own_token), heard().map(|(peer, it)| (peer, it.token))))
    }

    /// The lost peer that has made `proof`.
    fn author(
        &mut self,
        credentials: &Credentials,
        proof: Proof,
        dial: Token,
        standing: Option<&Standing>,
    ) -> Option<&mut LostPeer> {
        let key = &credentials.listener.room.key;
        let proof_of = |lost: &LostPeer| Proof::of(key, lost.token, lost.own_token, dial, standing);
        self.lost.iter_mut().find(|lost| proof_of(lost) == proof)
    }

    pub(super) fn hear_seek(
        &mut self,
        links: &mut Links,
        credentials: &Credentials,
        source: &Source,
        dial: Token,
        proof: Proof,
    ) -> Result<(), DropCause> {
        let from = source.direct().ok_or(DropCause::UnwantedGreeting)?;
        let key = &credentials.listener.room.key;
        let standing = self.standing(links, credentials.token);
        let Some(lost) = self.author(credentials, proof, dial, None) else {
            // A peer that has slept learns here that it was dropped, without a timeout of its own.
            let proof_of =
                |it: &Connection| Proof::of(key, it.token, credentials.token, dial, None);
            let sender = links.connections.members().find(|(_, it)| proof_of(it) == proof);
            let (peer, _) = sender.ok_or(DropCause::UnwantedGreeting)?;
            links.notices.push_back(Notice::Lost(peer, Departure::TimedOut));
            return Ok(());
        };
        // It may have a new address. A seek that is replayed from elsewhere is not the latest.
        if time_of(dial) > lost.latest_seek {
            (lost.address, lost.latest_seek) = (from.clone(), time_of(dial));
        }
        if let Some(standing) = standing {
            let proof = Proof::of(key, lost.own_token, lost.token, dial, Some(&standing));
            links.socket.send(from, &Greeting::Found { dial, standing, proof }.to_bytes());
        }
        Ok(())
    }

    pub(super) fn hear_answer(
        &mut self,
        links: &mut Links,
        credentials: &Credentials,
        source: &Source,
        dial: Token,
        theirs: Standing,
        proof: Proof,
    ) -> Result<(), DropCause> {
        let lost = self.author(credentials, proof, dial, Some(&theirs));
        // A replay from elsewhere leads nowhere. A new address shows in that peer's own next seek.
        let known = lost.map(|lost| &lost.address).filter(|&known| source.direct() == Some(known));
        let address = known.ok_or(DropCause::UnwantedGreeting)?.clone();
        let is_better = if links.membership.is_some() {
            let own = self.standing(links, credentials.token);
            own.is_some_and(|own| theirs.prevails_over(&own))
        } else {
            links.connections.iter().all(|arbiter| arbiter.silence(links.now) > PATIENCE)
                || self.chosen.as_ref().is_some_and(|chosen| theirs.prevails_over(chosen))
        };
        if is_better && links.now.saturating_sub(time_of(dial)) < STALE {
            self.chosen = Some(theirs);
            links.notices.push_back(Notice::FoundMatch(address));
        }
        Ok(())
    }
}
