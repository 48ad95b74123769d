//! The game's state of an object, with its type erased, so that no part below the session is generic.

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::codec::{Malformed, decode, read_back};
use crate::game::Data;
use crate::values::{Error, Limit};

/// Makes a state of the game's type from the bytes that a peer has sent.
pub(super) type Decoder = fn(&[u8]) -> Result<Arc<State>, Malformed>;

/// The game's state with its encoding. All the ticks in which it did not change share one.
#[derive(Debug)]
pub(crate) struct State<V: ?Sized = dyn Any + Send + Sync> {
    pub(crate) bytes: SmallVec<[u8; 16]>,
    value: V,
}

// A state is never changed once it is made, so a panic cannot leave it half written.
impl RefUnwindSafe for State {}

impl State {
    /// Reads the bytes that a peer has sent.
    pub(crate) fn decode<S: Data>(bytes: &[u8]) -> Result<Arc<Self>, Malformed> {
        if bytes.len() > Limit::StateSize.max() {
            return Err(Malformed);
        }
        Ok(Self::new(bytes, decode::<S>(bytes)?))
    }

    /// Reads the bytes that this peer has just encoded, so that it holds what the others will.
    pub(super) fn read_back<S: Data>(bytes: &[u8]) -> Result<Arc<Self>, Error> {
        Ok(Self::new(bytes, read_back::<S>(bytes)?))
    }

    fn new<S: Data>(bytes: &[u8], value: S) -> Arc<Self> {
        Arc::new(State { bytes: SmallVec::from_slice(bytes), value })
    }

    /// The value. `S` is the `Game::State` of the session that made it.
    pub(crate) fn value<S: Data>(&self) -> &S {
        self.value.downcast_ref().expect("a session makes and reads states of one type only")
    }
}
