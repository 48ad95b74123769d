//! The brawler in a window. Some systems stop a window's loop while it is hidden or dragged, so the
//! game runs on a thread of its own: keys go to it, and snapshots come back.

pub mod bridge;
pub mod effects;
mod keys;
pub mod killcam;
pub mod screening;
pub mod snapshot;
pub mod world;

use std::sync::mpsc::{self, Sender};

use anyhow::Result;
use ggez::input::keyboard::KeyCode;

use super::art::{graph, help, hud, overlay, stage};
use super::display::{Display, Show};
use super::sketch::Sketch;
use super::tile::Tile;
use crate::stop::Stop;
use bridge::{Bridge, Mailbox, WindowInput};
use keys::Action;
use snapshot::Snapshot;

struct Screen {
    inputs: Sender<WindowInput>,
    mailbox: Mailbox,
    snapshot: Option<Snapshot>,
    shows_network: bool,
    shows_hitboxes: bool,
    shows_help: bool,
    stop: Stop,
}

impl Screen {
    fn send(&self, input: WindowInput) {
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
        if self.shows_network && !self.shows_help && snapshot.killcam.is_none() {
            overlay::network(sketch, snapshot);
            graph::draw(sketch, &snapshot.links, &world.cast);
        }
        hud::draw(sketch, snapshot);
        help::footer(sketch, snapshot);
        if self.shows_help {
            sketch.next_layer();
            help::panel(sketch, snapshot);
        }
    }

    fn key(&mut self, key: KeyCode, down: bool) {
        match keys::action(key) {
            Some(Action::Button(player, button)) => {
                self.send(WindowInput::Button { player, button, down })
            }
            Some(Action::Command(command)) if down => self.send(WindowInput::Command(command)),
            Some(Action::NetworkOverlay) => self.shows_network ^= down,
            Some(Action::CombatOverlay) => self.shows_hitboxes ^= down,
            Some(Action::Help) => self.shows_help ^= down,
            Some(Action::Command(_)) | None => {}
        }
    }

    fn focus(&mut self, gained: bool) {
        self.send(WindowInput::Focus(gained));
    }

    fn is_over(&self) -> bool {
        self.stop.is_raised()
    }
}

pub fn open(tile: Option<Tile>) -> Result<Display> {
    Display::open(&tile.map_or("jostle".into(), |tile| format!("jostle {tile}")), tile)
}

/// The window's end of the game, and the game thread's end of the window.
pub fn screen_and_bridge(couch: bool, stop: Stop) -> (impl Show, Bridge) {
    let ((inputs, received), mailbox) = (mpsc::channel(), Mailbox::default());
    let bridge = Bridge::new(couch, received, mailbox.clone());
    let (shows_network, shows_hitboxes, shows_help) = (true, false, false);
    (
        Screen { inputs, mailbox, snapshot: None, shows_network, shows_hitboxes, shows_help, stop },
        bridge,
    )
}
