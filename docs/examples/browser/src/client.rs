//! One player's way into a match over WebRTC, and back into it after a sleep.

use std::time::Duration;

use jostle::{
    Address, Error, Event, Invite, PlayerKey, Refusal, RoomKey, Session, Status, WebRtc,
    WebRtcMonitor, WebRtcOptions, WebRtcStatus,
};
use serde::Serialize;
use web_time::{Instant, SystemTime};

use crate::arena::Pad;
use crate::notice::Notice;
use crate::rules::{Brawl, Fight, config};
use crate::scene::Scene;

/// After this long without a frame, the others have dropped this peer or are about to: their
/// timeout is 10 s, and counts from the last datagram that reached them.
const REJOIN_AFTER: Duration = Duration::from_secs(8);

/// All that there is to show in one frame.
#[derive(Debug, Default, Serialize)]
pub struct View {
    pub scene: Scene,
    pub notice: Option<Notice>,
    /// Every member invites by its own address, so the match stays open when its host leaves.
    pub invite: Option<String>,
}

/// Who wants to play, and where.
struct Ticket {
    player: PlayerKey,
    room_key: Option<RoomKey>,
    options: WebRtcOptions,
}

/// One session, from its first datagram to its last.
struct Visit {
    net: Session<Brawl>,
    monitor: WebRtcMonitor,
    invite: String,
    fight: Fight,
    started: Instant,
}

pub struct Client {
    ticket: Ticket,
    /// The signalling server on which to host, while there is nobody to join.
    server: String,
    /// Whom to join through: first the inviter, and later the members that were last seen.
    members: Vec<Address>,
    /// How many of them have not answered.
    tried: usize,
    has_played: bool,
    visit: Result<Visit, Notice>,
    /// By the calendar, because an `Instant` can stand still while the machine sleeps.
    last_frame: SystemTime,
}

impl Client {
    /// Starts a match on the signalling server at this URL.
    pub fn host(server: &str, player: PlayerKey, options: WebRtcOptions) -> Result<Self, Notice> {
        let room_key = Some(RoomKey::generate().map_err(|error| Notice::broken(&error))?);
        Ok(Self::new(Ticket { player, room_key, options }, server.into(), Vec::new()))
    }

    /// Joins by the invite in `link`, which names the signalling server too.
    pub fn join(link: &str, player: PlayerKey, options: WebRtcOptions) -> Result<Self, Notice> {
        let invite: Invite = link.parse().map_err(|_| Notice::damaged_link())?;
        let ticket = Ticket { player, room_key: invite.key(), options };
        Ok(Self::new(ticket, String::new(), vec![invite.address().clone()]))
    }

    fn new(ticket: Ticket, server: String, members: Vec<Address>) -> Self {
        let visit = ticket.open(&server, members.first());
        let last_frame = SystemTime::now();
        Self { ticket, server, members, tried: 0, has_played: false, visit, last_frame }
    }

    /// Starts over with a new session, as the same player.
    pub fn retry(&mut self) {
        self.call(0);
    }

    fn call(&mut self, member: usize) {
        self.tried = member;
        self.visit = self.ticket.open(&self.server, self.members.get(member));
    }

    pub fn frame(&mut self, pad: Pad) -> View {
        let slept = std::mem::replace(&mut self.last_frame, SystemTime::now()).elapsed();
        // A player who is alone in its match has lost nothing, and its link must stay good.
        let has_company = |visit: &Visit| visit.net.peers().count() != 1;
        if slept.is_ok_and(|slept| slept > REJOIN_AFTER)
            && self.visit.as_ref().is_ok_and(has_company)
        {
            self.retry();
        }
        self.play(pad).unwrap_or_else(|failure| {
            self.visit = Err(failure.clone());
            View { notice: Some(failure), ..View::default() }
        })
    }

    fn play(&mut self, pad: Pad) -> Result<View, Notice> {
        let visit = self.visit.as_mut().map_err(|failure| failure.clone())?;
        let outcome = visit.frame(pad);
        let (net, status) = (&visit.net, visit.monitor.status());
        let events = outcome.map_err(|error| match status {
            WebRtcStatus::ServerUnreachable => Notice::unreachable(&error),
            _ => Notice::broken(&error),
        })?;
        for event in &events {
            match event {
                Event::JoinFailed { reason: Refusal::NoAnswer, .. }
                    if self.tried + 1 < self.members.len() =>
                {
                    self.call(self.tried + 1);
                    return self.play(pad);
                }
                Event::JoinFailed { reason, .. } => {
                    return Err(Notice::refused(reason, status, self.has_played));
                }
                Event::Closed { reason, .. } => return Err(Notice::dropped(reason)),
                _ => {}
            }
        }
        if net.status() != Status::Joined {
            let notice = Some(Notice::joining(status, self.has_played));
            return Ok(View { notice, ..View::default() });
        }

        let others = net.peers().filter_map(|peer| net.peer_address(peer));
        let others: Vec<Address> = others.cloned().collect();
        let notice = Notice::playing(status, others.is_empty());
        if !others.is_empty() {
            (self.members, self.has_played) = (others, true);
        }
        let invite = (status == WebRtcStatus::Ready).then(|| visit.invite.clone());
        Ok(View { scene: Scene::new(net, &events), notice, invite })
    }
}

impl Ticket {
    /// Joins through `member`, or hosts if there is none.
    fn open(&self, server: &str, member: Option<&Address>) -> Result<Visit, Notice> {
        let open = || {
            let rtc = match member {
                Some(member) => WebRtc::join(member, self.options.clone())?,
                None => WebRtc::host(server, self.options.clone())?,
            };
            let monitor = rtc.monitor();
            let invite = Invite::new(rtc.address(), self.room_key.clone()).to_string();
            let config = config().key(self.room_key.clone()).player_key(self.player.clone());
            let net = match member {
                Some(member) => Session::join(rtc, member, config)?,
                None => Session::host(rtc, config)?,
            };
            Ok(Visit { net, monitor, invite, fight: Fight::default(), started: Instant::now() })
        };
        open().map_err(|error| Notice::broken(&error))
    }
}

impl Visit {
    fn frame(&mut self, pad: Pad) -> Result<Vec<Event<Brawl>>, Error> {
        self.fight.frame(&mut self.net, self.started.elapsed(), pad)
    }
}
