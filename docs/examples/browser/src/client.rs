//! One player's way into a match over WebRTC. After an outage, the session finds its own way back.

use jostle::{
    Error, Event, PlayerKey, Refusal, RoomCode, Session, WebRtc, WebRtcMonitor, WebRtcOptions,
};
use web_time::Instant;

use crate::arena::Pad;
use crate::notice::Notice;
use crate::rules::{Brawl, Fight, config};
use crate::view::View;

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Host,
    Guest,
    /// It joins if anyone still plays, and otherwise opens the match again under the same code.
    FormerHost,
}

/// Who wants to play, and where.
pub struct Ticket {
    /// The signalling server's URL.
    pub server: String,
    pub options: WebRtcOptions,
    pub code: RoomCode,
    pub role: Role,
    pub player: PlayerKey,
    pub name: String,
}

impl Ticket {
    fn open(&self) -> Result<(Session<Brawl>, WebRtcMonitor), Error> {
        let config = config(&self.name).player_key(self.player.clone());
        let (server, options, code) = (&self.server, self.options.clone(), self.code.clone());
        if self.role == Role::Host {
            let rtc = WebRtc::host(server, options)?;
            let monitor = rtc.monitor();
            Ok((Session::host(rtc, config.room_code(code))?, monitor))
        } else {
            let rtc = WebRtc::join(server, options)?;
            let monitor = rtc.monitor();
            Ok((Session::join(rtc, code, config)?, monitor))
        }
    }
}

pub struct Client {
    ticket: Ticket,
    net: Session<Brawl>,
    monitor: WebRtcMonitor,
    fight: Fight,
    started: Instant,
    has_found_nobody: bool,
}

impl Client {
    pub fn new(ticket: Ticket) -> Result<Self, Notice> {
        let (net, monitor) = ticket.open().map_err(Notice::cannot_start)?;
        let (fight, started) = (Fight::default(), Instant::now());
        Ok(Self { ticket, net, monitor, fight, started, has_found_nobody: false })
    }

    pub fn rename(&mut self, name: &str) {
        self.ticket.name = name.into();
    }

    /// Plays one frame. After an error, this client is of no more use.
    pub fn frame(&mut self, pad: Pad) -> Result<View, Notice> {
        let now = self.started.elapsed();
        let events = self.fight.frame(&mut self.net, now, pad, &self.ticket.name);
        let status = self.monitor.status();
        let events = events.map_err(|error| Notice::stopped(&error, status))?;
        for event in &events {
            match event {
                // A guest goes on looking, as the only player's phone may be asleep.
                Event::JoinFailed { reason: Refusal::NoSuchRoom, .. } => {
                    self.has_found_nobody = self.ticket.role == Role::Guest;
                    if !self.has_found_nobody {
                        self.ticket.role = Role::Host;
                    }
                    (self.net, self.monitor) = self.ticket.open().map_err(Notice::cannot_start)?;
                }
                Event::JoinFailed { reason, .. } => return Err(Notice::refused(reason, status)),
                Event::Closed { reason, .. } => return Err(Notice::dropped(reason)),
                _ => {}
            }
        }
        Ok(View::new(&self.net, &events, status, self.has_found_nobody))
    }
}
