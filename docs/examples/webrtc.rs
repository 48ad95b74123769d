//! A host and a friend meet over WebRTC. `tests/transports/webrtc/run` plays it against a signalling server.

use std::thread::sleep;
use std::time::{Duration, Instant};

use jostle::{Config, Error, Event, Session, WebRtc, WebRtcOptions};

struct Brawl;

impl jostle::Game for Brawl {
    type State = ();
    type Message = ();
    type Shot = ();
    type Match = ();
}

/// For players in different homes. Pass it where the code below passes `WebRtcOptions::new()`.
#[expect(dead_code, reason = "the tests must not contact these servers")]
fn across_the_internet(user: &str, password: &str) -> WebRtcOptions {
    let options = WebRtcOptions::new().stun("stun:turn.example.com:3478");
    options.turn("turn:turn.example.com:3478", user, password)
}

/// `server` is a URL such as `ws://127.0.0.1:3536`.
pub fn play(server: &str) -> Result<(), Box<dyn std::error::Error>> {
    let config = Config::new("brawl", "1");
    let (mut host, typed) = host(server, config.clone())?;

    let rtc = WebRtc::join(server, WebRtcOptions::new())?;
    let monitor = rtc.monitor();
    let mut net = Session::<Brawl>::join(rtc, typed, config)?;

    let started = Instant::now();
    loop {
        for net in [&mut host, &mut net] {
            net.receive(started.elapsed())?;
            (0..net.ticks_due()).for_each(|_| _ = net.tick());
            net.send()?;
        }
        match net.next_event() {
            Some(Event::Joined { .. }) => return Ok(()),
            Some(Event::JoinFailed { reason, .. }) => {
                return Err(format!("{reason} ({})", monitor.status()).into());
            }
            _ => sleep(Duration::from_millis(16)),
        }
    }
}

fn host(server: &str, config: Config) -> Result<(Session<Brawl>, String), Error> {
    let rtc = WebRtc::host(server, WebRtcOptions::new())?;
    let net = Session::<Brawl>::host(rtc, config)?;
    let code = net.room_code()?;
    Ok((net, code.to_string()))
}
