//! What the player is told: what the game is waiting for, or why it cannot go on and what helps.

use jostle::{Departure, Error, Refusal, WebRtcStatus};
use serde::Serialize;

use crate::scene::Scene;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Notice {
    pub kind: Kind,
    pub title: String,
    pub detail: &'static str,
    /// What went wrong in a programmer's words, for the browser's console.
    pub cause: Option<String>,
}

/// What the player can do. The page shows the buttons that go with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Wait,
    /// Play meanwhile.
    Hint,
    /// Type a code, or start a match.
    Choose,
    Retry,
    Reload,
    /// Join under a new player key.
    NewPlayer,
}

impl Kind {
    fn says(self, title: impl Into<String>, detail: &'static str) -> Notice {
        Notice { kind: self, title: title.into(), detail, cause: None }
    }
}

impl Notice {
    pub fn joining(status: WebRtcStatus) -> Self {
        let (title, detail) = match status {
            WebRtcStatus::ReachingServer | WebRtcStatus::ServerLost => {
                ("Reaching the server", "It introduces the players to each other.")
            }
            WebRtcStatus::FindingPeer | WebRtcStatus::PeerAbsent => {
                ("Looking for the match", "Any player who is still in it can let you in.")
            }
            _ => ("Connecting to the players", "The game runs directly between you."),
        };
        Kind::Wait.says(title, detail)
    }

    pub fn nobody_there() -> Self {
        Kind::Choose.says(
            "Nobody is in this match",
            "It is over, or its players' pages are asleep. You will join if one of them comes back.",
        )
    }

    pub fn reconnecting() -> Self {
        Kind::Hint.says("Reconnecting", "The match goes on when the connection is back.")
    }

    pub fn playing(scene: &Scene, status: WebRtcStatus, is_reconnecting: bool) -> Option<Self> {
        let others = || scene.fighters.iter().filter(|it| !it.own);
        let is_alone = others().next().is_none();
        let winner = scene.fighters.iter().find(|it| it.has_won);
        // The session waits out its timeout before it looks for the others, but the player should
        // know at once why they all stand still.
        Some(if is_reconnecting || (!is_alone && others().all(|it| it.away)) {
            Self::reconnecting()
        } else if status == WebRtcStatus::ServerLost {
            Kind::Hint.says("The server has gone", "Play on. Nobody can join until it is back.")
        } else if is_alone {
            Kind::Hint.says("Waiting for a friend", "Send them the link or the code.")
        } else {
            let title = format!("{} has won", winner?.name);
            Kind::Hint.says(title, "The next knockout starts a new round.")
        })
    }

    /// The session only knows that nobody answered, and the transport knows why.
    pub fn refused(reason: &Refusal, status: WebRtcStatus) -> Self {
        let notice = match (reason, status) {
            (Refusal::NoAnswer, WebRtcStatus::ReachingServer | WebRtcStatus::ServerLost) => {
                Self::unreachable()
            }
            (Refusal::NoAnswer, WebRtcStatus::Connecting | WebRtcStatus::NoPath) => Kind::Retry.says(
                "There is no route to the players",
                "They are there, but your networks do not connect. Try again on the same Wi-Fi as \
                 they are, or ask whoever runs this site to check its relay.",
            ),
            (Refusal::Full | Refusal::SeatsHeld, _) => {
                Kind::Retry.says("The match is full", "Try again when someone has left.")
            }
            (
                Refusal::Build | Refusal::Types(_) | Refusal::Weapons | Refusal::WireVersion { .. },
                _,
            ) => Kind::Reload.says(
                "The match runs another version",
                "Reload this page. If that does not help, ask the others to reload theirs.",
            ),
            (Refusal::PlayerKey, _) => Self::copied_tab(),
            _ => Kind::Retry.says("The match did not let you in", CHECK_AND_RETRY),
        };
        notice.because(reason)
    }

    pub fn dropped(reason: &Departure) -> Self {
        match reason {
            Departure::Restarted => Self::copied_tab(),
            _ => Kind::Retry.says("You are out of the match", CHECK_AND_RETRY).because(reason),
        }
    }

    pub fn cannot_start(error: Error) -> Self {
        let notice = match error {
            Error::Io { .. } => Kind::Reload.says(
                "This browser has WebRTC turned off",
                "Turn it on and reload, or open the link in another browser.",
            ),
            _ => Self::bad_settings(),
        };
        notice.because(error)
    }

    pub fn bad_settings() -> Self {
        Kind::Retry.says(
            "The site is not set up right",
            "Try again in a moment. If it stays like this, tell whoever runs the site.",
        )
    }

    pub fn stopped(error: &Error, status: WebRtcStatus) -> Self {
        let notice = match status {
            WebRtcStatus::ServerUnreachable => Self::unreachable(),
            _ => Kind::Reload.says("The game has stopped", "Reload to get back into the match."),
        };
        notice.because(error)
    }

    pub fn because(self, cause: impl ToString) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }

    fn unreachable() -> Self {
        Kind::Retry.says("The server cannot be reached", CHECK_AND_RETRY)
    }

    /// A browser that duplicates a tab copies its storage, and so its player key.
    fn copied_tab() -> Self {
        Kind::NewPlayer
            .says("You are in this match in another tab", "Play there, or be a second player here.")
    }
}

const CHECK_AND_RETRY: &str = "Check that you are online, and try again.";
