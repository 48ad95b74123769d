//! Which STUN and TURN servers the transport may use.

use std::fmt;

use super::platform::IceServer;
use super::url;
use crate::values::{Error, require};

/// Browsers refuse more servers than this.
const MAX_SERVERS: usize = 32;
/// The longest user name that STUN carries, in bytes.
const MAX_USER: usize = 508;

/// How a [`WebRtc`](crate::WebRtc) gets through routers. The values are checked when it starts.
///
/// ```
/// let options = jostle::WebRtcOptions::new()
///     .stun("stun:turn.example.com:3478")
///     .turn("turn:turn.example.com:3478", "user", "password");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WebRtcOptions {
    stun: Vec<String>,
    turn: Vec<(String, Login)>,
}

#[derive(Clone)]
struct Login {
    user: String,
    password: String,
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login").field("user", &self.user).finish_non_exhaustive()
    }
}

impl WebRtcOptions {
    /// Uses no STUN or TURN server, which is enough for one machine or a LAN.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a STUN server, such as `stun:stun.example.com:3478`. It tells a peer its public IP
    /// address, so that peers behind most home routers can connect directly.
    pub fn stun(mut self, url: &str) -> Self {
        self.stun.push(url.into());
        self
    }

    /// Adds a TURN server, such as `turn:turn.example.com:3478`. It relays for peers that have no
    /// direct path.
    pub fn turn(mut self, url: &str, user: &str, password: &str) -> Self {
        self.turn.push((url.into(), Login { user: user.into(), password: password.into() }));
        self
    }

    pub(super) fn check(self) -> Result<Vec<IceServer>, Error> {
        let mut servers = Vec::new();
        for url in self.stun {
            url::check_stun(&url)?;
            servers.push(IceServer { url, ..IceServer::default() });
        }
        for (url, Login { user, password }) in self.turn {
            url::check_turn(&url)?;
            require(
                (1..=MAX_USER).contains(&user.len()) && !password.is_empty(),
                "turn() needs a user name of 1 to 508 bytes, and a password",
            )?;
            servers.push(IceServer { url, user, password });
        }
        require(servers.len() <= MAX_SERVERS, "at most 32 STUN and TURN servers are allowed")?;
        Ok(servers)
    }
}
