//! The game under GGRS: every peer simulates every character, and replays them after a surprise.

use std::time::Duration;

use ggrs::{
    GgrsError, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType,
    PredictRepeatLast, SessionBuilder, SessionState,
};
use jostle::{Address, Transport};

use crate::common::Outcome;
use crate::common::port::{BUFFER, Plug};
use crate::common::stopwatch::Stopwatch;
use crate::game::{Character, Input, Pad};
use crate::harness::{Peer, Progress};

/// In frames. Together they cover the nine frames that an input takes at 300 ms, with room to spare.
const PREDICTION_WINDOW: usize = 12;
const INPUT_DELAY: usize = 2;

struct Types;

impl ggrs::Config for Types {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    /// Shots are left out. They would cost the game's time, and neither GGRS's time nor its bytes.
    type State = Vec<Character>;
    /// The player's number, which is cheaper to hash than a socket address.
    type Address = usize;
}

/// Encodes messages as GGRS's own UDP socket does.
struct Socket {
    plug: Plug,
    addresses: Vec<Address>,
    buffer: [u8; BUFFER],
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, player: &usize) {
        let bytes = bincode::serialize(message).expect("bincode encodes GGRS's messages");
        self.plug.send(&self.addresses[*player], &bytes).expect("a plug never fails");
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut messages = Vec::new();
        while let Ok(Some((from, length))) = self.plug.receive(&mut self.buffer) {
            let player = self.addresses.iter().position(|address| *address == from);
            messages.extend(player.zip(bincode::deserialize(&self.buffer[..length]).ok()));
        }
        messages
    }
}

pub struct GgrsPeer {
    session: P2PSession<Types>,
    player: usize,
    world: Vec<Character>,
    frames_to_wait: u32,
}

impl GgrsPeer {
    pub fn new(plug: Plug, player: usize, addresses: &[Address], tuned: bool) -> Outcome<Self> {
        let players = addresses.len();
        let mut builder = SessionBuilder::new().with_num_players(players)?;
        if tuned {
            builder =
                builder.with_max_prediction_window(PREDICTION_WINDOW).with_input_delay(INPUT_DELAY);
        }
        for other in 0..players {
            let kind = if other == player { PlayerType::Local } else { PlayerType::Remote(other) };
            builder = builder.add_player(kind, other)?;
        }
        let socket = Socket { plug, addresses: addresses.to_vec(), buffer: [0; BUFFER] };
        let world = (0..players).map(|player| Character::new(player, players)).collect();
        Ok(Self { session: builder.start_p2p_session(socket)?, player, world, frames_to_wait: 0 })
    }

    /// The library's part of a frame. Without an input it only keeps the connections going.
    fn advance(&mut self, input: Option<Input>) -> Outcome<Vec<GgrsRequest<Types>>> {
        let requests = if let Some(input) = input {
            self.session.add_local_input(self.player, input)?;
            match self.session.advance_frame() {
                Err(GgrsError::PredictionThreshold) => Vec::new(),
                requests => requests?,
            }
        } else {
            self.session.poll_remote_clients();
            Vec::new()
        };
        for event in self.session.events() {
            match event {
                GgrsEvent::WaitRecommendation { skip_frames } => self.frames_to_wait = skip_frames,
                GgrsEvent::Disconnected { .. } => return Err("a GGRS peer dropped out".into()),
                _ => {}
            }
        }
        Ok(requests)
    }
}

impl Peer for GgrsPeer {
    fn is_playing(&self) -> bool {
        self.session.current_state() == SessionState::Running
    }

    fn frame(&mut self, _: Duration, pad: &mut Pad, watch: &mut Stopwatch) -> Outcome<Progress> {
        let input = (self.is_playing() && self.frames_to_wait == 0).then(|| pad.read());
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        let (before, mut steps) = (self.session.current_frame(), 0);
        for request in watch.time(|| self.advance(input))? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(self.world.clone()), None);
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    self.world = cell.load().ok_or("GGRS asked for a state that was not saved")?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    steps += 1;
                    for (character, (input, _)) in self.world.iter_mut().zip(inputs) {
                        let step = character.steer(input);
                        character.take(step);
                    }
                }
            }
        }
        Ok(Progress { advanced: self.session.current_frame() > before, steps, hits: [0; 2] })
    }
}
