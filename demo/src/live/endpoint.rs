//! The two ends of a join: where a host listens, and what a joiner is told to reach.

use anyhow::Result;
use jostle::{Address, Invite, Transport};

/// A transport that waits for joiners.
pub struct Listener {
    pub transport: Box<dyn Transport>,
    pub addresses: Vec<Address>,
    /// Whether other machines can reach it.
    pub is_exposed: bool,
}

/// What a joiner was given.
pub enum Target {
    Name(String),
    Invite(Invite),
}

impl Target {
    pub fn read(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(invite) => Ok(Self::Invite(invite)),
            // A name with a port has a colon, so this was meant to be an invite.
            Err(error) if !text.contains(':') && text.to_ascii_lowercase().contains("jostle") => {
                Err(error.into())
            }
            Err(_) => Ok(Self::Name(text.trim().into())),
        }
    }
}
