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
        // An invite never has a colon, and a name with a port always does.
        if !text.contains(':') && text.to_ascii_lowercase().contains("jostle") {
            Ok(Self::Invite(text.parse()?))
        } else {
            Ok(Self::Name(text.trim().into()))
        }
    }
}
