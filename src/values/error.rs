//! Why a call failed.

use std::io;

use super::ids::{ObjectId, PeerId, PoseId, ShotId, WeaponId};
use super::limits::Limit;
use super::replay_fault::ReplayFault;

/// Why a call failed. A call that fails changes nothing and sends nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The transport or the operating system failed.
    #[error("{action}: {cause}")]
    #[non_exhaustive]
    Io {
        /// What was being done.
        action: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A value in the [`Config`](crate::Config) cannot be used.
    #[error("bad config: {problem}")]
    #[non_exhaustive]
    Config {
        /// Which value, and what it must be.
        problem: String,
    },
    /// Text that should be an invite, an address or a key is not one.
    #[error("not a valid {what}: {problem}")]
    #[non_exhaustive]
    Parse {
        /// What was expected.
        what: &'static str,
        /// What is wrong with the text.
        problem: &'static str,
    },
    /// Text that should be a [`Recording`](crate::Recording) is not one.
    #[error("bad recording: line {line}: {problem}")]
    #[non_exhaustive]
    Recording {
        /// The number of the line at fault, from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// The address is not that of one machine's port, so nobody can be called there.
    #[error("nobody can be called at {address}: {problem}")]
    #[non_exhaustive]
    Address {
        /// The address, as text.
        address: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The call needs a match, and the session is still joining.
    #[error("the session is not in a match yet: wait for Event::Joined")]
    NotInMatch,
    /// The game moves its objects, and runs no ticks.
    #[error("tick is not being called: use Session::frame, or call it for each of the ticks_due")]
    TickMissing,
    /// The game runs ticks, and shots have waited for a second to be flown.
    #[error("step_projectiles is not being called: use Session::frame, or call it in every tick")]
    StepMissing,
    /// The game keeps running more ticks than the match has.
    #[error(
        "tick is being called faster than the tick rate: use Session::frame, call it only for the \
         ticks_due, or give a fixed step the config's tick_rate and follow rate_hint"
    )]
    TicksTooFast,
    /// The message would change the match state, which a broadcast never does.
    #[error("Game::apply acts on this message, which a broadcast does not reach: announce it")]
    NeedsAnnounce,
    /// Only the arbiter may do this.
    #[error("only the arbiter may do this")]
    NotArbiter,
    /// No other peer in the match has this id.
    #[error("no other peer in the match has the id {0}")]
    UnknownPeer(PeerId),
    /// No object has this id, or it has been despawned.
    #[error("there is no object {0}")]
    UnknownObject(ObjectId),
    /// The object belongs to another peer, or is being handed over.
    #[error("object {0} does not belong to this peer")]
    NotOwner(ObjectId),
    /// The config has no such weapon.
    #[error("the config has no weapon {0}")]
    UnknownWeapon(WeaponId),
    /// The config has no such pose.
    #[error("the config has no pose {0}")]
    UnknownPose(PoseId),
    /// The hit was not proposed here, or has already been confirmed.
    #[error("the hit is not waiting for this peer's verdict")]
    NotProposed,
    /// A number is NaN or infinite.
    #[error("{what} is NaN or infinite")]
    #[non_exhaustive]
    NotFinite {
        /// Which value.
        what: &'static str,
    },
    /// A length that must be above zero is not.
    #[error("{what} must be above zero")]
    #[non_exhaustive]
    NotPositive {
        /// Which value.
        what: &'static str,
    },
    /// A number is too large.
    #[error("{what} is {value}, but at most {max} is allowed")]
    #[non_exhaustive]
    OutOfRange {
        /// Which value.
        what: &'static str,
        /// Its magnitude.
        value: f32,
        /// The largest magnitude allowed.
        max: f32,
    },
    /// postcard cannot carry a value of the game's.
    #[error("postcard cannot carry this value: {cause}")]
    #[non_exhaustive]
    Encoding {
        /// What went wrong.
        cause: String,
    },
    /// The call would pass a limit.
    #[error("over the limit of {0}")]
    Limit(Limit),
    /// The shot is not in play here, or is another peer's to change.
    #[error("shot {0} is not in play, or is another peer's to change")]
    UnknownShot(ShotId),
    /// The weapon does not allow it, or the hit is splash; see
    /// [`Weapon::redirects`](crate::Weapon::redirects).
    #[error("this shot of weapon {0} cannot be redirected, reflected or caught")]
    NotRedirectable(WeaponId),
    /// A file cannot be played as a recording of this game.
    #[error("cannot play the recording: {0}")]
    Replay(ReplayFault),
}

impl Error {
    pub(crate) fn io(action: impl Into<String>, cause: io::Error) -> Self {
        Self::Io { action: action.into(), cause }
    }
}

impl From<ReplayFault> for Error {
    fn from(fault: ReplayFault) -> Self {
        Self::Replay(fault)
    }
}

impl Limit {
    pub(crate) fn check(self, amount: usize) -> Result<(), Error> {
        if amount <= self.max() { Ok(()) } else { Err(Error::Limit(self)) }
    }
}

/// Fails with a config error unless `holds`.
pub(crate) fn require(holds: bool, problem: impl Into<String>) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Config { problem: problem.into() }) }
}
