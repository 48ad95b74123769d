//! Prints how long datagrams take over WebRTC and over UDP, at 60 a second each way. Its arguments
//! are their sizes. `tests/webrtc/line` gives it a slow, lossy line.

use std::thread::sleep;
use std::time::{Duration, Instant};

use jostle::{Address, MAX_DATAGRAM, Transport, Udp};
use jostle_webrtc_tests::{Server, deliver, join};

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: u32 = 1200;
/// How long datagrams are awaited after the last has been sent.
const DRAIN: Duration = Duration::from_secs(3);

fn measure(what: &str, size: usize, mut ends: [(&mut dyn Transport, Address); 2]) {
    let (start, mut sent, mut delays) = (Instant::now(), 0, Vec::new());
    let mut buffer = [0; MAX_DATAGRAM];
    while start.elapsed() < FRAME * FRAMES + DRAIN {
        let due = sent < FRAMES && start.elapsed() > FRAME * sent;
        sent += u32::from(due);
        for (transport, other) in &mut ends {
            if due {
                buffer[..8].copy_from_slice(&start.elapsed().as_secs_f64().to_le_bytes());
                transport.send(other, &buffer[..size]).expect("the transport sends");
            }
            while let Some((_, length)) = transport.receive(&mut buffer).expect("it receives") {
                if length == size {
                    let sent_at =
                        f64::from_le_bytes(*buffer.first_chunk().expect("it has 8 bytes"));
                    delays.push((start.elapsed().as_secs_f64() - sent_at) * 1000.0);
                }
            }
        }
        sleep(Duration::from_micros(100));
    }
    delays.sort_by(f64::total_cmp);
    let [median, p99, worst] = [50, 99, 100].map(|rank| delays[(delays.len() - 1) * rank / 100]);
    let arrived = delays.len() as f64 * 50.0 / f64::from(FRAMES);
    println!(
        "{what}, {size} bytes: {arrived:.1}% arrive; one way, median {median:.1} ms, \
         99th percentile {p99:.1} ms, worst {worst:.1} ms"
    );
}

fn main() {
    let server = Server::start();
    for size in std::env::args().skip(1) {
        let size = size.parse().ok().filter(|size| (8..=MAX_DATAGRAM).contains(size));
        let size = size.expect("a size is from 8 to 1000");
        let (mut host, start) = (server.host(), Instant::now());
        let mut guest = join(&host.address());
        deliver(&mut guest, &mut host, b"first");
        println!("WebRTC's first datagram arrived after {:.0?}", start.elapsed());
        let (to_host, to_guest) = (host.address(), guest.address());
        measure("WebRTC", size, [(&mut host, to_guest), (&mut guest, to_host)]);
    }
    let sockets = ["10.0.0.1:7001", "10.0.0.1:7002"];
    let [mut one, mut two] = sockets.map(|at| Udp::bind(at).expect("use tests/webrtc/run"));
    let [to_one, to_two] = sockets.map(|at| one.resolve(at).expect("it is an IP address"));
    measure("UDP", MAX_DATAGRAM, [(&mut one, to_two), (&mut two, to_one)]);
}
