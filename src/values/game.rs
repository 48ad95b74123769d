//! The trait that names a game's own types.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value of the game's that can cross the wire. Every type that meets the bounds has it.
///
/// The encoding is postcard, which is not self-describing: serde's `untagged`, `flatten` and
/// `skip_serializing_if` do not work with it.
pub trait Data: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// Names the game's own types. Use `()` for any that the game does not need.
///
/// To print, clone or compare an [`Event`](crate::Event), derive `Debug`, `Clone` or `PartialEq` for
/// the type that implements this, as well as for the types that it names.
pub trait Game: 'static {
    /// Travels with each object's position: health, an animation, what kind of object it is.
    type State: Data;
    /// Arrives exactly once, in its sender's order: chat, an emote, a kill.
    type Message: Data;
    /// Rides on a shot and on its hits: a charge, a combo count.
    type Shot: Data + Default;
    /// What a late joiner must be told, such as the score.
    type Match: Data + Default;
}
