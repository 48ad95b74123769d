//! Peer-to-peer netcode for 2D platformers and brawlers.
//!
//! Each peer owns and simulates its own character, so controls never lag. jostle carries the
//! states, keeps two bodies from disagreeing on who stands on which side, and judges hits by what
//! the shooter saw. There is no server and no rollback, and the game need not be deterministic.
//!
//! The game keeps its own movement, level and types, and calls [`Session::frame`] once per frame:
//!
//! ```no_run
//! use std::time::{Duration, Instant};
//! use jostle::{Body, Config, Event, Motion, Rect, Session, Shot, Status, Udp, Weapon, WeaponId};
//!
//! struct Brawl;
//! impl jostle::Game for Brawl {
//!     type State = u8;        // travels with each object's position: here, health
//!     type Message = String;  // arrives exactly once, in its sender's order
//!     type Shot = ();         // rides on a shot and its hits
//!     type Match = ();        // what all peers agree on, such as the score
//! }
//!
//! const GUN: WeaponId = WeaponId::new(0);
//! let gun = Weapon::projectile(600.0, Duration::from_secs(1)).cooldown(Duration::from_millis(250));
//! let config = Config::new("brawl", env!("CARGO_PKG_VERSION")).weapon(GUN, gun);
//! let level = [Rect::from_corners([0.0, 400.0], [640.0, 480.0])];
//!
//! # let (room_code, stick, trigger) = ("", || 1.0, || false);
//! let mut net = Session::<Brawl>::join(Udp::bind("0.0.0.0:0")?, room_code, config)?;
//! let (started, mut me, mut at, mut health) = (Instant::now(), None, [100.0, 376.0], 100);
//! while net.status() != Status::Closed {
//!     net.frame(started.elapsed(), &level, |net, event| {
//!         match (event, me) {
//!             (Event::Joined { .. }, _) => {
//!                 me = Some(net.spawn(Body::new(at, [32.0, 48.0]), &health)?);
//!             }
//!             (Event::Tick, Some(me)) => {
//!                 // The game's own physics goes here.
//!                 at[0] += net.collide(me, [stick() * 5.0, 0.0])?.step()[0];
//!                 net.update(me, Motion::moved_to(at), &health)?;
//!                 if trigger() {
//!                     net.fire(me, Shot::new(GUN, at, [1.0, 0.0]))?;
//!                 }
//!             }
//!             (Event::Hurt { .. }, _) => health = health.saturating_sub(10),
//!             (Event::JoinFailed { reason, .. }, _) => eprintln!("cannot join: {reason}"),
//!             _ => {}
//!         }
//!         Ok(())
//!     })?;
//!     for object in net.objects() { /* draw it at object.smooth_position() */ }
//!     for shot in net.projectiles() { /* draw it at shot.smooth_position */ }
//! }
//! # Ok::<(), jostle::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Choose rules, weapons, units and timeouts | [`Config`], [`Rule`], [`Weapon`] |
//! | Learn what has happened | [`Event`] |
//! | Keep a score that all peers agree on | [`Game::apply`], [`Session::announce`] |
//! | Let friends in | [`Session::room_code`], [`MatchList`], [`Session::invite`] |
//! | Record a match, or show a killcam | [`Session::record`], [`Session::killcam`], [`Replay`] |
//! | Play over the internet | `Iroh`, with the feature `iroh` |
//! | Play in a browser | `WebRtc`, with the feature `webrtc` |
//! | Use another network, or a worse one | [`Transport`], [`FakeLag`], [`Line`] |
//! | Test a game in virtual time | [`sim`] |
//!
//! Units are the game's, and y may point up or down. Positions are centres. Vectors come in as
//! anything that converts to `[f32; 2]`, such as any version of glam's `Vec2`, and go out as that.
//!
//! Peers are trusted not to cheat about their own objects. Nothing that the game passes to a session or
//! that arrives from the network causes a panic: misuse is an [`Error`], and bad datagrams are counted
//! in [`Stats`] and dropped.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod clock;
mod codec;
mod combat;
mod config;
mod contact;
mod event;
mod game;
mod identity;
mod level;
mod link;
mod mesh;
mod object;
mod replay;
mod replication;
mod roster;
mod session;
pub mod sim;
mod transport;
mod values;
mod weapon;

pub use clock::time::{MatchTime, Tick};
pub use combat::report::{Denial, Ending, Fired, Hit, Impact, Projectile, Rewind};
pub use combat::shot::Shot;
pub use config::Config;
pub use config::settings::{Rule, Setting, View};
pub use contact::pair::Suspension;
pub use contact::report::{Allowed, Contact};
pub use event::Event;
pub use game::fact::{Fact, Start};
pub use game::{Data, Game};
pub use identity::code::RoomCode;
pub use identity::player::{JoinRequest, PlayerId, PlayerKey};
pub use identity::room::RoomKey;
pub use identity::stretch::RoomName;
pub use level::tiles::{Tile, TileMap};
pub use level::{Level, Surface};
pub use link::greeting::WIRE_VERSION;
pub use mesh::match_list::{ListedMatch, MatchList};
pub use mesh::stats::{PeerStats, Stats};
pub use object::body::{Body, Motion, Orphan};
pub use object::handle::Object;
pub use object::handover::Handover;
pub use object::picture::reaction::Reaction;
pub use replay::picture::Picture;
pub use replay::playback::Replay;
pub use session::Session;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub use session::fuzz;
pub use session::presence::Status;
pub use transport::Transport;
pub use transport::address::Address;
pub use transport::destination::Destination;
pub use transport::fake_lag::{FakeLag, LagControl};
pub use transport::invite::Invite;
#[cfg(feature = "iroh")]
pub use transport::iroh::{Iroh, IrohPath, IrohPaths, options::IrohOptions};
pub use transport::lag::Lag;
pub use transport::line::Line;
pub use transport::line::recording::Recording;
pub use transport::udp::Udp;
#[cfg(feature = "webrtc")]
pub use transport::webrtc::{WebRtc, WebRtcMonitor, WebRtcStatus, options::WebRtcOptions};
pub use values::error::Error;
pub use values::geometry::{Rect, Side, Up};
pub use values::ids::{Layers, ObjectId, Part, PeerId, PoseId, Prize, ShotId, Team, WeaponId};
pub use values::limits::{Limit, MAX_DATAGRAM};
pub use values::reasons::{Departure, GameType, Refusal};
pub use values::replay_fault::ReplayFault;
pub use weapon::{BlastResponse, Judge, Weapon};
