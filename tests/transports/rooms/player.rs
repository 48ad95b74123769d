//! A player with no window, which prints what it sees as lines of JSON. `run` starts it.
//!
//!     room-player udp|iroh|relayed|webrtc PLAYER_NUMBER [CODE]
//!     room-player signalling

#[path = "../../../docs/examples/relay/options.rs"]
mod options;

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use jostle::{
    Body, Config, Event, Iroh, IrohPaths, Motion, PlayerKey, Session, Transport, Udp, WebRtc,
    WebRtcOptions,
};
use serde_json::json;

const SERVER: &str = "198.51.100.100";
const REPORT_INTERVAL: Duration = Duration::from_millis(50);

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Stroll;

impl jostle::Game for Stroll {
    /// The player's number.
    type State = u8;
    type Message = ();
    type Shot = ();
    type Match = ();
}

fn open(kind: &str, is_host: bool) -> Outcome<(Box<dyn Transport>, Option<IrohPaths>)> {
    Ok(match kind {
        "udp" => (Box::new(Udp::bind("0.0.0.0:0")?), None),
        "iroh" | "relayed" => {
            let options = options::own_relay(&format!("https://{SERVER}"), &fs::read("relay.crt")?);
            let iroh = Iroh::bind(if kind == "relayed" { options.relay_only() } else { options })?;
            let paths = iroh.paths();
            (Box::new(iroh), Some(paths))
        }
        "webrtc" => {
            let options = WebRtcOptions::new().stun(&format!("stun:{SERVER}:3478"));
            let options = options.turn(&format!("turn:{SERVER}:3478"), "user", "secret");
            let url = format!("ws://{SERVER}:3536");
            (
                Box::new(if is_host {
                    WebRtc::host(&url, options)
                } else {
                    WebRtc::join(url, options)
                }?),
                None,
            )
        }
        _ => return Err("no such transport".into()),
    })
}

fn main() -> Outcome<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [kind, number, code @ ..] = &arguments[..] else {
        let _server = jostle_webrtc_tests::Server::start_at(format!("{SERVER}:3536").parse()?);
        loop {
            thread::park();
        }
    };
    let number: u8 = number.parse()?;
    let config = Config::new("stroll", "1").player_key(PlayerKey::from_bytes([number; 32]));
    let (transport, paths) = open(kind, code.is_empty())?;
    let mut net = match code.first() {
        None => Session::<Stroll>::host(transport, config)?,
        Some(code) => Session::join(transport, code, config)?,
    };

    let (started, mut next_report) = (Instant::now(), Duration::ZERO);
    let (mut body, mut entries, mut refusal) = (None, Vec::new(), None);
    loop {
        net.frame(started.elapsed(), &(), |net, event| {
            match (event, body) {
                (Event::Joined { was, .. }, _) => {
                    entries.push(was.is_some());
                    body = Some(net.spawn(Body::new([0.0; 2], [32.0; 2]).solid(false), &number)?);
                }
                (Event::Tick, Some(body)) => {
                    let x = net.current_tick().number() as f32;
                    net.update(body, Motion::new([x, 0.0], [60.0, 0.0]), &number)?;
                }
                (Event::JoinFailed { reason, .. }, _) => refusal = Some(format!("{reason:?}")),
                _ => {}
            }
            Ok(())
        })?;
        if started.elapsed() >= next_report {
            next_report = started.elapsed() + REPORT_INTERVAL;
            let now = net.current_tick().number() as f32;
            let moving = net.objects().filter(|it| now - it.position()[0] < 30.0);
            let path = |peer| Some(format!("{:?}", paths.as_ref()?.get(net.peer_address(peer)?)?));
            let report = json!({
                "code": net.room_code().ok().map(|code| code.to_string()),
                "sees": Vec::from_iter(moving.map(|it| *it.state())),
                "paths": Vec::from_iter(net.peers().filter_map(path)),
                "entries": entries,
                "refusal": refusal,
            });
            println!("{report}");
        }
        thread::sleep(Duration::from_millis(8));
    }
}
