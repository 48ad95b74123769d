//! Measures delay over WebRTC or UDP. `tests/transports/webrtc/line` gives it a slow, lossy line.

mod datagrams;
mod joining;
mod picture;

use jostle::{Address, Limit, MAX_DATAGRAM, Transport, Udp};
use jostle_webrtc_tests::{Server, deliver, join};

const USAGE: &str = "usage: delay webrtc|udp datagrams|picture BYTES, or delay webrtc join TIMES, \
                     with a number from 8 to 1000, or to 198 for a picture";

fn ends(transport: &str, server: &Server) -> [(Box<dyn Transport>, Address); 2] {
    if transport == "udp" {
        let sockets = ["10.0.0.1:7001", "10.0.0.1:7002"];
        let [host, guest] =
            sockets.map(|at| Udp::bind(at).expect("use tests/transports/webrtc/run"));
        let [to_host, to_guest] = sockets.map(|at| host.resolve(at).unwrap());
        return [(Box::new(host), to_guest), (Box::new(guest), to_host)];
    }
    let mut host = server.host();
    let mut guest = join(&host.address());
    deliver(&mut guest, &mut host, b"first");
    let (to_host, to_guest) = (host.address(), guest.address());
    [(Box::new(host), to_guest), (Box::new(guest), to_host)]
}

fn main() -> Result<(), &'static str> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [transport, what, number] = &arguments[..] else { return Err(USAGE) };
    let number = number.parse().ok().filter(|n| (8..=MAX_DATAGRAM).contains(n)).ok_or(USAGE)?;
    let server = Server::start();
    let mut times = match (transport.as_str(), what.as_str()) {
        ("webrtc" | "udp", "datagrams") => datagrams::measure(number, ends(transport, &server)),
        ("webrtc" | "udp", "picture") if number < Limit::StateSize.max() - 1 => {
            picture::measure(number, ends(transport, &server))
        }
        ("webrtc", "join") => (0..number).map(|_| joining::measure(&server)).collect(),
        _ => return Err(USAGE),
    };
    times.sort_by(f64::total_cmp);
    let last = times.len().checked_sub(1).ok_or("nothing arrived")?;
    let [median, p99, worst] = [50, 99, 100].map(|rank| times[last * rank / 100]);
    let count = times.len();
    println!(
        "{count} times: median {median:.1} ms, 99th percentile {p99:.1} ms, worst {worst:.1} ms"
    );
    Ok(())
}
