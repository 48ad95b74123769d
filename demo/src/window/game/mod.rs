//! The brawler in a window. Some systems stop a window's loop while it is hidden or dragged, so the
//! game runs on a thread of its own: keys go to it, and snapshots come back.

pub mod effects;
mod front;
mod keys;
mod killcam;
pub mod snapshot;
mod traffic;
pub mod world;

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Result, anyhow};
use ggez::input::keyboard::KeyCode;

use super::art::{hud, overlay, stage};
use super::display::{Display, Show};
use super::sketch::Sketch;
use super::tile::Tile;
use crate::cli::flags::PeerFlags;
use crate::live::connect::Connection;
use crate::live::runner;
use crate::live::stop::Stop;
use crate::measure::report::Report;
use crate::output::trace::Trace;
use front::{Input, Windowed};
use keys::Action;
use snapshot::Snapshot;

/// The newest snapshot that the window has not taken yet.
#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Option<Snapshot>>>);

impl Mailbox {
    fn swap(&self, snapshot: Option<Snapshot>) -> Option<Snapshot> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), snapshot)
    }
}

struct Screen {
    inputs: Sender<Input>,
    mailbox: Mailbox,
    snapshot: Option<Snapshot>,
    shows_network: bool,
    shows_hitboxes: bool,
    stop: Stop,
}

impl Screen {
    fn send(&self, input: Input) {
        // With the game over, the window is about to close anyway.
        let _ = self.inputs.send(input);
    }
}

impl Show for Screen {
    fn paint(&mut self, sketch: &mut Sketch) {
        self.snapshot = self.mailbox.swap(None).or(self.snapshot.take());
        let Some(snapshot) = &self.snapshot else { return };
        let world = snapshot.killcam.as_ref().map_or(&snapshot.world, |killcam| &killcam.world);
        stage::draw(sketch, world);
        if self.shows_hitboxes {
            overlay::combat(sketch, world);
        }
        sketch.next_layer();
        if self.shows_network && snapshot.killcam.is_none() {
            overlay::network(sketch, snapshot);
        }
        hud::draw(sketch, snapshot);
    }

    fn key(&mut self, key: KeyCode, down: bool) {
        match keys::action(key) {
            Some(Action::Button(seat, button)) => self.send(Input::Button { seat, button, down }),
            Some(Action::Order(order)) if down => self.send(Input::Order(order)),
            Some(Action::NetworkOverlay) => self.shows_network ^= down,
            Some(Action::CombatOverlay) => self.shows_hitboxes ^= down,
            Some(Action::Order(_)) | None => {}
        }
    }

    fn focus(&mut self, gained: bool) {
        self.send(Input::Focus(gained));
    }

    fn is_over(&self) -> bool {
        self.stop.is_raised()
    }
}

pub fn open(tile: Option<Tile>) -> Result<Display> {
    Display::open(&tile.map_or("jostle".into(), |tile| format!("jostle {tile}")), tile)
}

/// Plays until the window is closed, the time is up or `stop` is raised.
pub fn run(
    display: Display,
    connection: Connection,
    flags: &PeerFlags,
    trace: Trace,
    stop: &Stop,
) -> Result<Option<Report>> {
    let ((inputs, received), mailbox) = (mpsc::channel(), Mailbox::default());
    let front = Windowed::new(flags, received, mailbox.clone());
    let (shows_network, shows_hitboxes) = (true, false);
    let screen = Screen {
        inputs,
        mailbox,
        snapshot: None,
        shows_network,
        shows_hitboxes,
        stop: stop.clone(),
    };
    thread::scope(|scope| {
        let game = scope.spawn(|| {
            let _ends_window = stop.raised_on_drop();
            runner::run(connection, flags, trace, front, stop)
        });
        let shown = {
            let _ends_game = stop.raised_on_drop();
            display.run(screen)
        };
        shown.and(game.join().map_err(|_| anyhow!("the game's thread panicked"))?)
    })
}
