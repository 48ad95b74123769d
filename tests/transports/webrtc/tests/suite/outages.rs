//! Lines that stop for a while, and addresses that change. Each test has a network of its own.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use jostle::{Transport, WebRtc};
use jostle_webrtc_tests::{Server, deliver, eventually, next};

use crate::datagrams::{pair, run_again_alone};

const OUTAGE: Duration = Duration::from_secs(3);
const OLDEST: Duration = Duration::from_millis(300);
const FRAME: Duration = Duration::from_millis(16);

/// Runs the test again in a new namespace, and says so, unless this is that run.
fn is_run_elsewhere(test: &str) -> bool {
    let is_first_run = env::var_os("JOSTLE_OWN_NETWORK").is_none();
    if is_first_run {
        let script = concat!("exec '", env!("CARGO_MANIFEST_DIR"), "/run' \"$@\"");
        run_again_alone(test, "JOSTLE_OWN_NETWORK", script);
    }
    is_first_run
}

fn shell(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

/// Two transports that send each other the time.
struct Clocks {
    ends: [WebRtc; 2],
    started: Instant,
    oldest: Duration,
}

impl Clocks {
    /// Plays one frame, and counts the datagrams that each end has got.
    fn frame(&mut self) -> [usize; 2] {
        let (began, mut counts) = (self.started.elapsed(), [0; 2]);
        for index in 0..2 {
            let other = self.ends[1 - index].address();
            let mut datagram = [0; 100];
            datagram[..8].copy_from_slice(&self.started.elapsed().as_secs_f64().to_le_bytes());
            self.ends[index].send(&other, &datagram).unwrap();
        }
        while self.started.elapsed() < began + FRAME {
            for (end, count) in self.ends.iter_mut().zip(&mut counts) {
                while let Some((_, datagram)) = next(end) {
                    let Some(sent) = datagram.first_chunk() else { continue };
                    let sent = Duration::from_secs_f64(f64::from_le_bytes(*sent));
                    self.oldest = self.oldest.max(self.started.elapsed() - sent);
                    *count += 1;
                }
            }
            thread::sleep(Duration::from_millis(1));
        }
        counts
    }

    fn await_flow(&mut self) {
        let mut totals = [0; 2];
        eventually("two seconds of datagrams each way", || {
            totals.iter_mut().zip(self.frame()).for_each(|(total, count)| *total += count);
            totals.iter().all(|&total| total > 120).then_some(())
        });
    }
}

#[test]
fn nothing_stale_is_delivered_after_a_line_has_lost_or_queued_everything() {
    if is_run_elsewhere("nothing_stale") {
        return;
    }
    let server = Server::start();
    let mut clocks =
        Clocks { ends: pair(&server).into(), started: Instant::now(), oldest: Duration::ZERO };
    clocks.await_flow();
    let queue = |rate| format!("tc qdisc replace dev lo root tbf rate {rate} burst 9k limit 10m");
    let lose = "nft 'add chain inet watch cut { type filter hook input priority 0; policy drop; }'";
    for (kind, start, end) in [
        ("lost", lose.into(), "nft delete chain inet watch cut".into()),
        ("queued", queue("8bit"), queue("1gbit")),
    ] {
        // The commands take a while, in which the game must go on reading.
        let script = format!("{start}; sleep {}; {end}", OUTAGE.as_secs());
        let (line, mut silent_frames) = (thread::spawn(move || shell(&script)), 0);
        while !line.is_finished() {
            silent_frames += u32::from(clocks.frame() == [0; 2]);
        }
        line.join().unwrap();
        clocks.await_flow();
        let oldest = std::mem::take(&mut clocks.oldest);
        println!("{kind}: the oldest datagram was {oldest:.0?} old");
        assert!(FRAME * silent_frames > OUTAGE / 2, "the line was not out");
        assert!(oldest <= OLDEST);
    }
}

#[test]
fn a_dead_path_is_replaced_and_the_addresses_stay() {
    if is_run_elsewhere("a_dead_path") {
        return;
    }
    let server = Server::start();
    let (mut host, mut guest) = pair(&server);
    shell(
        "ip address flush dev near
         ip address add 10.0.0.2/24 dev near
         ip route replace default via 10.0.0.254",
    );
    deliver(&mut guest, &mut host, b"moved");
    deliver(&mut host, &mut guest, b"found");
}
