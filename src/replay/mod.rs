//! Recording what one peer drew, and playing it back. `docs/replays.md` has the format.
//!
//! | File | Its job |
//! |---|---|
//! | `picture` | What a game draws from, whether that is a live match or a replay |
//! | `frame`, `figures` | What one frame holds |
//! | `tracks` | Writes moving things as differences from a prediction, and reads them back |
//! | `label`, `block` | The start of a file, and the sealed blocks that follow it |
//! | `recorder` | Turns a session's pictures and events into blocks |
//! | `reader`, `scene`, `playback` | Find the blocks, rebuild a picture from them, and move through time |

mod block;
mod figures;
pub(crate) mod frame;
mod label;
pub(crate) mod picture;
pub(crate) mod playback;
mod reader;
pub(crate) mod recorder;
mod scene;
mod tracks;
