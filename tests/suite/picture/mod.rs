//! Where the objects of other peers are drawn.

mod burst_plot;
mod doors;
mod gaps;
mod handovers;
mod reactions;
mod riders;
mod silence;
mod view;
