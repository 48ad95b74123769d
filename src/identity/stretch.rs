//! From a room code to a key and a public name. A code is short, so each guess at it is made costly.

use std::fmt;
use std::sync::{Arc, OnceLock};

use argon2::{Algorithm, Argon2, Params, Version};
use blake2::{Blake2s256, Digest};
use serde::{Deserialize, Serialize};

use super::code::{RoomCode, Symbols};

/// One pass over 8 MiB takes a few milliseconds, and there are over 2⁵³ codes to try.
const MEMORY_KIB: u32 = 8 * 1024;

/// The name under which a [`Transport`](crate::Transport) finds the members of one match. It is
/// made from the room code and the game's name, and gives away neither the code nor any key.
#[derive(Clone)]
pub struct RoomName(Arc<Stretch>);

/// A room code and all that follows from it. The welcome carries it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Sent", into = "Sent")]
pub(crate) struct CodeSecret(RoomName);

type Sent = (Symbols, [u8; 32], Option<[u8; 32]>);

struct Stretch {
    code: Symbols,
    salt: [u8; 32],
    /// It is worked out on first use, as most simulated matches never need it.
    stretched: OnceLock<[u8; 32]>,
}

impl Stretch {
    fn stretched(&self) -> &[u8; 32] {
        self.stretched.get_or_init(|| {
            let params = Params::new(MEMORY_KIB, 1, 1, None).expect("the costs are in range");
            let password = RoomCode(self.code).to_string();
            let mut stretched = [0; 32];
            Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
                .hash_password_into(password.as_bytes(), &self.salt, &mut stretched)
                .expect("the lengths are in range");
            stretched
        })
    }

    fn derive(&self, label: &str) -> [u8; 32] {
        Blake2s256::new().chain_update(self.stretched()).chain_update(label).finalize().into()
    }
}

impl CodeSecret {
    pub(crate) fn new(code: &RoomCode, game: &str) -> Self {
        let salt = Blake2s256::new().chain_update("jostle room").chain_update(game).finalize();
        Self::from((code.0, salt.into(), None))
    }

    /// Does the costly part now, and not in the frame in which a friend first calls.
    pub(crate) fn prepare(&self) {
        self.0.0.stretched();
    }

    pub(crate) fn code(&self) -> RoomCode {
        RoomCode(self.0.0.code)
    }

    pub(super) fn key(&self) -> [u8; 32] {
        self.0.0.derive("key")
    }

    pub(crate) fn name(&self) -> &RoomName {
        &self.0
    }
}

impl From<Sent> for CodeSecret {
    fn from((code, salt, stretched): Sent) -> Self {
        let stretched = stretched.map(OnceLock::from).unwrap_or_default();
        Self(RoomName(Arc::new(Stretch { code, salt, stretched })))
    }
}

impl From<CodeSecret> for Sent {
    fn from(CodeSecret(RoomName(stretch)): CodeSecret) -> Self {
        (stretch.code, stretch.salt, stretch.stretched.get().copied())
    }
}

impl RoomName {
    /// The name's bytes, which are the same on every member and on every joiner that has the code.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0.derive("name")
    }
}

impl fmt::Debug for RoomName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RoomName(..)")
    }
}
