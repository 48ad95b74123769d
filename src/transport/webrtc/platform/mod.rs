//! The few things that differ between a browser and a native program.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(target_family = "wasm")]
pub(super) use browser::{WebSocket, Worker, abandon, reserve_connection};
#[cfg(not(target_family = "wasm"))]
pub(super) use native::{WebSocket, Worker, abandon, reserve_connection};
