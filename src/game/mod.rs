//! The trait that names a game's own types.

pub(crate) mod fact;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use fact::{Fact, Start};

/// A value of the game's that can cross the wire. Every type that meets the bounds has it.
///
/// The encoding is postcard, which is not self-describing: serde's `tag`, `untagged`, `flatten`
/// and `skip_serializing_if` do not work with it. A `usize` or an `isize` must fit in 32 bits, as it
/// does in a browser. A call with such a value fails with [`Error::Encoding`](crate::Error::Encoding).
pub trait Data: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// Names the game's own types. Use `()` for any that the game does not need.
///
/// To print, clone or compare an [`Event`](crate::Event), derive `Debug`, `Clone` or `PartialEq` for
/// the type that implements this, as well as for the types that it names.
pub trait Game: 'static {
    /// Travels with each object's position: health, an animation, what kind of object it is.
    type State: Data;
    /// Arrives exactly once, in its sender's order: chat, an emote, or an announced knockout.
    type Message: Data;
    /// Rides on a shot and on its hits: a charge, a combo count.
    type Shot: Data + Default;
    /// What all peers agree on, late joiners included, such as the score.
    type Match: Data + Default;

    /// Changes the match state by one fact. Nothing else changes it, except a
    /// [save](crate::Session::load_match).
    ///
    /// The session calls this on every peer with the same facts in the same order, and a joiner starts
    /// from the state that all earlier facts have made. So the copies stay equal, as long as the result
    /// depends on the two arguments alone. By default it does nothing.
    fn apply(state: &mut Self::Match, fact: Fact<Self::Message>) {
        let _ = (state, fact);
    }
}
