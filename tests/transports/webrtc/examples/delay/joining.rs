//! How long a join by a room code takes, with the default config.

use std::time::Instant;

use jostle::{Config, Event, Session, Status, WebRtc, WebRtcOptions};
use jostle_webrtc_tests::{Server, eventually};

use crate::picture::Race;

/// Returns the milliseconds from the joiner's first call until it is in the match.
pub fn measure(server: &Server) -> f64 {
    let (config, start) = (Config::new("race", "1"), Instant::now());
    let frame = |net: &mut Session<Race>| {
        let read = |_: &mut Session<Race>, event| match event {
            Event::JoinFailed { reason, .. } => panic!("cannot join: {reason}"),
            _ => Ok(()),
        };
        net.frame(start.elapsed(), &(), read).unwrap();
    };
    let mut host = Session::host(server.host(), config.clone()).unwrap();
    frame(&mut host);

    let asked = Instant::now();
    let transport = WebRtc::join(server.url(), WebRtcOptions::new()).unwrap();
    let mut guest = Session::join(transport, host.room_code().unwrap(), config).unwrap();
    eventually("the join", || {
        [&mut host, &mut guest].into_iter().for_each(frame);
        (guest.status() == Status::Joined).then(|| asked.elapsed().as_secs_f64() * 1000.0)
    })
}
