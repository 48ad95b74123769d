//! The rules of the `Transport` trait.

use std::net::UdpSocket;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use jostle::{MAX_DATAGRAM, Transport, WebRtc, WebRtcOptions, WebRtcStatus};
use jostle_webrtc_tests::{Server, deliver, eventually, join, next};

pub fn pair(server: &Server) -> (WebRtc, WebRtc) {
    let mut host = server.host();
    let mut guest = join(&host.address());
    deliver(&mut guest, &mut host, b"there");
    deliver(&mut host, &mut guest, b"back");
    (host, guest)
}

#[test]
fn datagrams_arrive_whole_or_cut_to_the_buffer() {
    let server = Server::start();
    let (mut host, mut guest) = pair(&server);
    for length in [1, 2, 999, MAX_DATAGRAM] {
        deliver(&mut host, &mut guest, &Vec::from_iter((0..length).map(|n| n as u8)));
    }
    let mut small = [0; 3];
    eventually("the start of a datagram", || {
        guest.send(&host.address(), b"longer").unwrap();
        host.receive(&mut small).unwrap().filter(|(_, length)| small[..*length] == *b"lon")
    });
}

#[test]
fn an_empty_datagram_does_no_harm() {
    let server = Server::start();
    let (mut host, mut guest) = pair(&server);
    host.send(&guest.address(), &[]).unwrap();
    deliver(&mut host, &mut guest, b"after");
}

#[test]
fn the_last_datagram_leaves_before_the_transport_stops() {
    let server = Server::start();
    let (mut host, mut guest) = pair(&server);
    guest.send(&host.address(), b"goodbye").unwrap();
    drop(guest);
    eventually("the goodbye", || next(&mut host).filter(|(_, datagram)| datagram == b"goodbye"));
}

#[test]
fn a_game_that_stops_reading_finds_only_the_newest_datagrams() {
    let server = Server::start();
    let (mut host, mut guest) = pair(&server);
    // Only reading tells whether all have arrived, so a slow machine may have to try again.
    eventually("a full queue that ends with the newest", || {
        for number in 0..2000_u32 {
            let _ = guest.send(&host.address(), &number.to_le_bytes());
            thread::sleep(Duration::from_millis(1));
        }
        thread::sleep(Duration::from_secs(2));
        let waiting = Vec::from_iter(std::iter::from_fn(|| next(&mut host)).map(|(_, got)| got));
        (waiting.len() == 1024 && waiting.contains(&1999_u32.to_le_bytes().to_vec())).then_some(())
    });
}

#[test]
fn peers_that_leave_in_mid_handshake_do_no_harm() {
    let server = Server::start();
    let mut host = server.host();
    for milliseconds in (0..20).map(|step| step * step) {
        let guest = join(&host.address());
        for _ in 0..milliseconds {
            let _ = [&host, &guest].map(|it| it.monitor().status());
            thread::sleep(Duration::from_millis(1));
        }
        drop(guest);
    }
    deliver(&mut join(&host.address()), &mut host, b"still here");
}

#[test]
fn a_transport_that_is_dropped_leaves_no_socket_open() {
    if env::var_os("JOSTLE_ALONE").is_none() {
        return run_again_alone("leaves_no_socket", "JOSTLE_ALONE", "exec \"$@\"");
    }
    let server = Server::start();
    let open_files = || std::fs::read_dir("/proc/self/fd").unwrap().count();
    drop(pair(&server));
    thread::sleep(Duration::from_secs(2));
    let before = open_files();
    (0..5).for_each(|_| drop(pair(&server)));
    eventually("the sockets to close", || (open_files() <= before).then_some(()));
}

/// Runs one test in a process of its own, with this variable set, through a shell script.
pub fn run_again_alone(test: &str, variable: &str, script: &str) {
    let mut command = Command::new("sh");
    command
        .args(["-c", script, "sh"])
        .arg(env::current_exe().unwrap())
        .args([test, "--nocapture"])
        .env(variable, "1");
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    println!("{printed}");
    assert!(printed.contains("ok. 1 passed"), "{output:?}");
}

#[test]
fn the_named_ice_servers_are_asked_and_a_silent_one_does_not_stop_a_lan_game() {
    const STUN_COOKIE: [u8; 4] = [0x21, 0x12, 0xa4, 0x42];
    let (binding, allocate) = ([0, 1], [0, 3]);
    let [stun, turn] =
        [(); 2].map(|()| UdpSocket::bind("10.0.0.1:0").expect("use tests/transports/webrtc/run"));
    let options = WebRtcOptions::new().stun(&format!("stun:{}", stun.local_addr().unwrap()));
    let options = options.turn(&format!("turn:{}", turn.local_addr().unwrap()), "user", "secret");
    assert!(!format!("{options:?}").contains("secret"));

    let server = Server::start();
    let mut host = server.host();
    let mut guest = WebRtc::join(host.address(), options).unwrap();
    deliver(&mut guest, &mut host, b"direct");
    for (socket, request) in [(stun, binding), (turn, allocate)] {
        socket.set_nonblocking(true).unwrap();
        let mut got = [0; 1500];
        eventually("a request", || {
            socket.recv(&mut got).ok().filter(|_| got[..2] == request && got[4..8] == STUN_COOKIE)
        });
    }
}

/// It runs itself again, in a namespace that has only loopback.
#[test]
fn a_machine_on_no_network_has_no_path() {
    if env::var_os("JOSTLE_OFFLINE").is_some() {
        let server = Server::start();
        let host = server.host();
        let guest = join(&host.address());
        return eventually("no path", || {
            host.monitor().status();
            (guest.monitor().status() == WebRtcStatus::NoPath).then_some(())
        });
    }
    let script = r#"unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@""#;
    run_again_alone("a_machine_on_no_network", "JOSTLE_OFFLINE", script);
}
