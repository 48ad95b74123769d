//! What the player is told: what the game is waiting for, or why it cannot go on.

use jostle::{Departure, Error, Refusal, WebRtcStatus};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Notice {
    pub kind: Kind,
    pub title: &'static str,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The player has to wait.
    Busy,
    /// The player can play meanwhile.
    Hint,
    /// Nothing more happens until the player tries again.
    Failure,
}

impl Kind {
    fn says(self, title: &'static str, detail: impl Into<String>) -> Notice {
        Notice { kind: self, title, detail: detail.into() }
    }
}

impl Notice {
    pub fn joining(status: WebRtcStatus, returning: bool) -> Self {
        let (title, detail) = match status {
            _ if returning => ("Rejoining the match", "Your score has been kept."),
            WebRtcStatus::ReachingServer | WebRtcStatus::ServerLost => {
                ("Reaching the server", "It introduces the players to each other.")
            }
            WebRtcStatus::FindingPeer | WebRtcStatus::PeerAbsent => {
                ("Looking for the host", "The page that made this link must still be open.")
            }
            _ => ("Connecting to the host", "The game runs directly between the players."),
        };
        Kind::Busy.says(title, detail)
    }

    pub fn playing(status: WebRtcStatus, alone: bool) -> Option<Self> {
        let (title, detail) = match status {
            WebRtcStatus::ReachingServer => return Some(Self::joining(status, false)),
            WebRtcStatus::ServerLost => {
                ("The server has gone", "Play on. Nobody can join until it is back.")
            }
            _ if alone => {
                ("Waiting for a friend", "Send them the invite link, or open it in another window.")
            }
            _ => return None,
        };
        Some(Kind::Hint.says(title, detail))
    }

    /// The session only knows that nobody answered, and the transport knows why.
    pub fn refused(reason: &Refusal, status: WebRtcStatus, returning: bool) -> Self {
        let (title, detail) = match (reason, status) {
            (Refusal::NoAnswer, WebRtcStatus::ReachingServer | WebRtcStatus::ServerLost) => {
                (UNREACHABLE, "It went away while you were joining.")
            }
            (Refusal::NoAnswer, WebRtcStatus::Connecting | WebRtcStatus::NoPath) => (
                "There is no route to the host",
                "WebRTC needs a network, even on one machine. Between networks it needs STUN or TURN.",
            ),
            (Refusal::NoAnswer, _) if returning => {
                ("The match is over", "None of the other players is still there.")
            }
            (Refusal::NoAnswer, _) => (
                "The host has gone",
                "The page that made this link is closed or asleep. Any player can send a new one.",
            ),
            (Refusal::WrongKey, _) => {
                ("The link has the wrong key", "Ask a player in the match for a new link.")
            }
            (Refusal::Full | Refusal::SeatsHeld, _) => {
                ("The match is full", "Try again when someone has left.")
            }
            (Refusal::Build | Refusal::Weapons | Refusal::WireVersion { .. }, _) => {
                ("The host has another build", "Both of you should reload, and use a new link.")
            }
            (Refusal::PlayerKey, _) => (COPIED_TAB, COPIED_TAB_ADVICE),
            _ => return Kind::Failure.says("The host turned you away", sentence(reason)),
        };
        Kind::Failure.says(title, detail)
    }

    pub fn dropped(reason: &Departure) -> Self {
        match reason {
            Departure::Restarted => Kind::Failure.says(COPIED_TAB, COPIED_TAB_ADVICE),
            _ => Kind::Failure.says("You are out of the match", format!("This player {reason}.")),
        }
    }

    pub fn damaged_link() -> Self {
        Kind::Failure
            .says("The link is damaged", "Part of it is missing or mistyped. Copy it again.")
    }

    pub fn unreachable(error: &Error) -> Self {
        match error {
            Error::Io { cause, .. } => Kind::Failure.says(UNREACHABLE, sentence(cause)),
            _ => Self::broken(error),
        }
    }

    pub fn broken(error: &Error) -> Self {
        Kind::Failure.says("The game has stopped", sentence(error))
    }
}

const UNREACHABLE: &str = "The server cannot be reached";
// A browser that duplicates a tab copies its storage, and so its player key.
const COPIED_TAB: &str = "You are in this match in another tab";
const COPIED_TAB_ADVICE: &str = "For a second player, paste the link into a new tab.";

fn sentence(phrase: impl ToString) -> String {
    let mut text = phrase.to_string() + ".";
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
