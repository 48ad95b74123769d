//! Why a recording does not play.

use super::reasons::GameType;

/// What is wrong with a file that was given to [`Replay::open`](crate::Replay::open).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayFault {
    /// It does not start as a recording does.
    #[error("it is not a recording of a match")]
    NotARecording,
    /// A later release of this crate has made it.
    #[error("it has format {0}, which needs a newer version of the game")]
    Format(u16),
    /// It is of the game with this name, which is given without control characters.
    #[error("it is of another game, {0:?}")]
    Game(String),
    /// It is of the build with this name, which is given without control characters.
    #[error("it is of another build of the game, {0:?}")]
    Build(String),
    /// The build has the same name, but one of the game's types differs.
    #[error("it is of another build of the game, whose {0:?} type differs")]
    Types(GameType),
    /// The build has the same name, but the tick rate, the position step or the wrap differs.
    #[error("it is of another build of the game, whose tick rate or units differ")]
    Units,
    /// The block that starts at this byte has been changed.
    #[error("it is damaged, in the block at byte {0}")]
    Damaged(u64),
    /// It ends before its first picture.
    #[error("it ends before the match begins")]
    Empty,
}
