//! The datagrams of the handshake.

use serde::{Deserialize, Serialize};

use super::digest::ConfigDigest;
use super::query::{Advert, CodeTag, NameTag};
use super::seeking::{Proof, Standing};
use crate::codec::{Malformed, encode, take};
use crate::identity::PlayerId;
use crate::transport::address::Address;
use crate::values::{PeerId, Rejection, Token};

/// The version of the wire format. Peers whose versions differ refuse each other, and say so.
pub const WIRE_VERSION: u16 = 3;
pub(super) const MAGIC: [u8; 6] = *b"jostle";
/// Requests are padded to the size of their largest answer, so that answers never amplify.
const KNOCK_SIZE: usize = 32;
const HELLO_SIZE: usize = 288;
const SEEK_SIZE: usize = 88;
const SURVEY_SIZE: usize = 96;

/// Tells a receiver which of its links a datagram is for, whatever address it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LinkId(pub(crate) [u8; 2]);

/// Proof that a dialer can receive at its address, which costs the listener no memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cookie(pub(super) [u8; 16]);

/// `dial` names one attempt to connect. The first four variants, and those from `Query` on, stay
/// as they are in every wire version, so that any two releases can tell each other that they differ.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Greeting<'a> {
    Knock {
        magic: [u8; 6],
        dial: Token,
    },
    Challenge {
        dial: Token,
        cookie: Cookie,
    },
    Hello {
        dial: Token,
        cookie: Cookie,
        version: u16,
        offer: &'a [u8],
    },
    OtherVersion {
        dial: Token,
        version: u16,
    },
    Accept {
        dial: Token,
        answer: &'a [u8],
    },
    Refuse {
        dial: Token,
        rejection: Rejection,
    },
    /// The listener is not the arbiter, which is at this address.
    Redirect {
        dial: Token,
        arbiter: Address,
    },
    /// The listener is not the arbiter, which is silent or gone. The dialer should keep trying.
    Wait {
        dial: Token,
    },
    /// The sender has dropped the receiver for its silence, and would like to know where it plays.
    Seek {
        dial: Token,
        proof: Proof,
    },
    /// The answer to that.
    Found {
        dial: Token,
        standing: Standing,
        proof: Proof,
    },
    /// The sender has a room code, and would like to hear from the members of that match.
    Query {
        dial: Token,
        code: CodeTag,
    },
    /// The sender is one of them.
    Here {
        dial: Token,
        code: CodeTag,
    },
    /// The sender would like to hear of this game's public matches.
    Survey {
        dial: Token,
        game: NameTag,
    },
    Listed {
        dial: Token,
        advert: Advert,
    },
}

impl<'a> Greeting<'a> {
    pub(crate) fn parse(datagram: &'a [u8]) -> Result<Self, Malformed> {
        let mut rest = datagram;
        let greeting: Self = take(&mut rest)?;
        // Another match's query and a late answer are not counted as junk, so junk must not pass for one.
        let foreign = match greeting {
            Self::Knock { magic, .. } => magic != MAGIC,
            Self::Query { .. } | Self::Here { .. } => !rest.is_empty(),
            Self::Survey { .. } => rest.iter().any(|&byte| byte != 0),
            _ => false,
        };
        if foreign || datagram.len() < greeting.least_size() {
            return Err(Malformed);
        }
        Ok(greeting)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = encode(self);
        bytes.resize(bytes.len().max(self.least_size()), 0);
        bytes
    }

    pub(crate) fn dial(&self) -> Token {
        let (Self::Knock { dial, .. }
        | Self::Challenge { dial, .. }
        | Self::Hello { dial, .. }
        | Self::OtherVersion { dial, .. }
        | Self::Accept { dial, .. }
        | Self::Refuse { dial, .. }
        | Self::Redirect { dial, .. }
        | Self::Wait { dial }
        | Self::Seek { dial, .. }
        | Self::Found { dial, .. }
        | Self::Query { dial, .. }
        | Self::Here { dial, .. }
        | Self::Survey { dial, .. }
        | Self::Listed { dial, .. }) = self;
        *dial
    }

    fn least_size(&self) -> usize {
        match self {
            Self::Knock { .. } => KNOCK_SIZE,
            Self::Hello { .. } => HELLO_SIZE,
            Self::Seek { .. } => SEEK_SIZE,
            Self::Survey { .. } => SURVEY_SIZE,
            _ => 0,
        }
    }
}

/// What a dialer says in its hello.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) config_digest: ConfigDigest,
    pub(crate) token: Token,
    pub(crate) link: LinkId,
    pub(crate) purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Join,
    /// A member links up with an older one, whose token it has from the roster.
    Meet {
        from: PeerId,
        to: Token,
    },
    /// A join that the listener should forward to the arbiter, which the dialer cannot reach.
    JoinForwarded,
}

/// What a listener says when it accepts.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub(crate) link: LinkId,
    pub(crate) peer: PeerId,
    /// Whether the hello came through another member.
    pub(crate) forwarded: bool,
    /// For a joiner: a fresh public key, against which it proves its own.
    pub(crate) challenge: Option<PlayerId>,
}
