//! What two peers that have lost each other say, with no link, to find out which match goes on.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::hash::{Hash, digest};
use crate::identity::RoomKey;
use crate::values::{PeerId, Token};

/// Names a member without giving its token away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct MemberMark([u8; 4]);

/// Who plays on one side of a split.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Standing {
    eldest: PeerId,
    /// The eldest's comes first.
    members: Vec<MemberMark>,
}

impl Standing {
    /// The side of this peer, `me`, and of the `others` that it hears.
    pub(crate) fn of(me: (PeerId, Token), others: impl Iterator<Item = (PeerId, Token)>) -> Self {
        let mut all = Vec::from_iter(others.chain([me]));
        all.sort_by_key(|&(peer, _)| peer);
        let mark = |(_, token): &(PeerId, Token)| {
            let hash = digest(token);
            MemberMark(std::array::from_fn(|i| hash[i]))
        };
        Self { eldest: all[0].0, members: all.iter().map(mark).collect() }
    }

    /// Whether `other` is a different match, which must join this one: the smaller side yields, and
    /// on a tie the one without the longest-standing member.
    pub(crate) fn prevails_over(&self, other: &Self) -> bool {
        let rank =
            |side: &Self| (side.members.len(), Reverse(side.eldest), side.members.first().copied());
        let is_same_match = self.members.iter().any(|member| other.members.contains(member));
        !is_same_match && rank(self) > rank(other)
    }
}

/// Shows that a greeting is from one former member to another. Their tokens never travel in the
/// clear, so this holds in a public room too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Proof(Hash);

impl Proof {
    pub(crate) fn of(
        key: &RoomKey,
        from: Token,
        to: Token,
        dial: Token,
        standing: Option<&Standing>,
    ) -> Self {
        Self(digest(&(key.as_bytes(), from, to, dial, standing)))
    }
}
