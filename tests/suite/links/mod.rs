//! Links between peers: lines, routers, sockets, and the messages that they carry.

mod addresses;
mod bufferbloat_plot;
mod faults;
mod floods;
mod lines;
mod messages;
mod policers;
mod routers;
mod slow_progress;
mod sockets;
mod traffic;
mod unreliable;
