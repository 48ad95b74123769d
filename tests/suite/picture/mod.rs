//! Where the objects of other peers are drawn.

mod reactions;
mod riders;
mod silence;
mod view;
