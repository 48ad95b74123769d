//! A WebSocket and a data channel, from the browser or from a native stack. Each works in the
//! background, leaves what happens in a mailbox, and ends when it is dropped.

#[cfg(target_family = "wasm")]
mod browser;
mod mailbox;
#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(target_family = "wasm")]
pub(super) use browser::{Channel, Socket, await_last_datagrams, check_support};
pub(super) use mailbox::{ChannelEvent, IceServer, QUEUE};
#[cfg(not(target_family = "wasm"))]
pub(super) use native::{Channel, Socket, await_last_datagrams, check_support};
