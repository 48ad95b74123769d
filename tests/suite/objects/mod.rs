//! Objects, their owners, and the states that are sent of them.

mod culling;
mod keyframes;
mod lifetimes;
mod ownership;
mod spawning;
