//! Real windows and real key presses. These need an X display and xdotool:
//!
//! ```sh
//! xvfb-run -a -s '-screen 0 1280x480x24 -noreset' cargo test -p jostle-demo --test window -- --ignored
//! ```

#![cfg(target_os = "linux")]

mod support;

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use support::{Process, Row, assert_fails, demo};

/// A software renderer on a busy machine starts slowly.
const PATIENCE: Duration = Duration::from_secs(60);

/// There is one keyboard focus, so one test has the display at a time.
fn display() -> MutexGuard<'static, ()> {
    static DISPLAY: Mutex<()> = Mutex::new(());
    DISPLAY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        sleep(Duration::from_millis(100));
    }
}

fn xdotool(args: &str) -> String {
    let output = Command::new("xdotool").args(args.split(' ')).output().expect("xdotool is needed");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

struct Window(String);

impl Window {
    fn of(pid: u32) -> Self {
        let search = format!("search --all --onlyvisible --pid {pid} --name jostle");
        eventually("a window opens", || xdotool(&search).lines().next().map(|id| Self(id.into())))
    }

    fn keyboard(&self, action: &str) {
        xdotool(&format!("windowfocus --sync {} {action}", self.0));
    }

    /// Takes a line such as `X=0` or `WIDTH=640`.
    fn has(&self, measure: &str) -> bool {
        xdotool(&format!("getwindowgeometry --shell {}", self.0)).lines().any(|it| it == measure)
    }
}

/// Starts `play`, and returns it with its guest's process id once both windows are in place.
fn play() -> (Process, u32) {
    let host = Process::start("");
    let children = format!("/proc/{0}/task/{0}/children", host.0.id());
    let guest = eventually("the guest starts", || {
        std::fs::read_to_string(&children).ok()?.trim().parse().ok()
    });
    let windows = [host.0.id(), guest].map(Window::of);
    eventually("the windows are side by side", || {
        (windows[0].has("X=0") && windows[1].has("X=640")).then_some(())
    });
    (host, guest)
}

fn has_ended(pid: u32) -> bool {
    // An orphan that has ended stays listed, as a zombie, until something collects it.
    std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "))
}

fn assert_ends_well(process: &mut Process) {
    assert!(eventually("it ends", || process.0.try_wait().unwrap()).success());
}

#[test]
#[ignore = "needs a display"]
fn keys_in_one_window_are_seen_by_the_other_peer() {
    let _display = display();
    let trace = "window.csv";
    let _ = std::fs::remove_file(support::scratch(trace));
    let (host, door) = Process::host("--rtt 100");
    let guest = Process::start(&format!("join {} --trace {trace}", door.invite));
    let seen = |object: &str| -> Option<Row> {
        support::trace(trace).into_iter().rfind(|row| row.object == object)
    };
    let start = eventually("the guest sees the host's fighter", || seen("0.0"));
    let guest_start = eventually("the guest has a fighter", || seen("1.0"));
    assert!(!start.own);

    let window = Window::of(host.0.id());
    window.keyboard("keydown d");
    eventually("the fighter has run right", || seen("0.0").filter(|now| now.x > start.x + 100.0));
    window.keyboard("keyup d key 6");
    let changed =
        eventually("the rule has changed", || seen("0.0").filter(|now| now.rule != start.rule));
    Window::of(guest.0.id()).keyboard("key 6");
    eventually("the guest has had it changed", || {
        seen("0.0").filter(|now| now.rule != changed.rule)
    });

    // The trace is written in blocks, of which a running match fills one every second.
    let stands_still = || {
        let before = seen("0.0").map(|row| row.tick);
        sleep(Duration::from_secs(3));
        seen("0.0").map(|row| row.tick) == before
    };
    window.keyboard("key p");
    eventually("the guest has paused", || stands_still().then_some(()));
    window.keyboard("key p");
    eventually("the guest plays on", || (!stands_still()).then_some(()));

    assert_eq!(seen("1.0").unwrap().y, guest_start.y);
    // The match goes on with the host on Wi-Fi.
    window.keyboard("key n key b");
    let jumps = |row: &Row| row.object == "1.0" && row.y < guest_start.y - 50.0;
    eventually("a bot plays the guest", || support::trace(trace).into_iter().find(jumps));
}

#[test]
#[ignore = "needs a display"]
fn closing_the_hosts_window_leaves_no_process() {
    let _display = display();
    let (mut host, guest) = play();
    Window::of(host.0.id()).keyboard("key Escape");
    assert_ends_well(&mut host);
    assert!(has_ended(guest));
}

#[test]
#[ignore = "needs a display"]
fn ctrl_c_leaves_no_process() {
    let _display = display();
    let (mut host, guest) = play();
    let interrupt = format!("kill -INT {}", host.0.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_ends_well(&mut host);
    assert!(has_ended(guest));
}

#[test]
#[ignore = "needs a display"]
fn a_killed_host_leaves_no_process() {
    let _display = display();
    let (host, guest) = play();
    drop(host);
    eventually("the guest has ended", || has_ended(guest).then_some(()));
}

#[test]
#[ignore = "needs a display"]
fn a_scene_can_be_watched() {
    let _display = display();
    let mut slide = Process::start("slide --watch");
    Window::of(slide.0.id()).keyboard("key Right sleep 1 key Escape");
    assert_ends_well(&mut slide);
}

#[test]
#[ignore = "needs a display"]
fn a_lone_window_opens_centred_and_plays_on_at_any_size() {
    let _display = display();
    let (mut host, _) = Process::host("");
    let window = Window::of(host.0.id());
    eventually("the window is centred", || window.has("X=320").then_some(()));
    for (width, height) in [(1, 1), (1200, 200), (300, 470)] {
        xdotool(&format!("windowsize {} {width} {height}", window.0));
        eventually("it has the size", || window.has(&format!("WIDTH={width}")).then_some(()));
        window.keyboard("key F1 sleep 0.3");
    }
    window.keyboard("key Escape");
    assert_ends_well(&mut host);
}

#[test]
fn with_no_display_one_line_points_to_slide() {
    for args in ["", "play --players 4", "host", "slide --watch"] {
        let mut command = demo(args);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        assert_fails(&mut command, "there is no display. `slide`");
    }
}

#[test]
#[ignore = "needs a display"]
fn a_replay_takes_its_keys_and_closes_on_escape() {
    let _display = display();
    let (host, door) = Process::host("--headless --bot --json --seconds 6 --record left.jostle");
    let flags = "--headless --bot --json --seconds 4 --record right.jostle";
    Process::start(&format!("join {} {flags}", door.invite)).report();
    host.report();

    let mut replay = Process::start("replay left.jostle right.jostle");
    let window = Window::of(replay.0.id());
    window.keyboard("key space period comma n b Right Left Up Down h Home space");
    sleep(Duration::from_secs(1));
    assert!(replay.0.try_wait().unwrap().is_none());
    window.keyboard("key Escape");
    assert!(eventually("the window closes", || replay.0.try_wait().unwrap()).success());
}
