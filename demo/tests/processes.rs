//! Real processes that play over loopback UDP, in real time.

mod support;

use std::net::UdpSocket;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use support::{Process, assert_fails, demo, number};

const BOT: &str = "--headless --bot --json";

#[test]
fn each_of_two_bots_receives_exactly_the_shots_of_the_other() {
    let flags = format!("{BOT} --seconds 12 --rtt 150 --loss 10");
    let (host, door) = Process::host(&flags);
    let guest = Process::start(&format!("join {} {flags}", door.address));
    let (host, guest) = (host.report(), guest.report());
    for (one, other) in [(&host, &guest), (&guest, &host)] {
        assert!(number(&one["shots_fired"]) > 0.0, "{one}");
        assert_eq!(one["shots_fired"], other["shots_received"], "{one} {other}");
        assert_eq!((&one["roster"], &one["scores"]), (&json!([0, 1]), &other["scores"]));
    }
}

#[test]
fn fake_lag_is_the_same_whether_one_peer_or_both_ask_for_it() {
    let pairs = [("--rtt 200", ""), ("", "--rtt 200"), ("--rtt 200", "--rtt 200")].map(|(a, b)| {
        let (host, door) = Process::host(&format!("{BOT} --seconds 7 {a}"));
        [host, Process::start(&format!("join {} {BOT} --seconds 6 {b}", door.invite))]
    });
    for [_host, guest] in pairs {
        let report = guest.report();
        // Half or double would be 100 or 400. The rest is room for a busy machine.
        assert!((180.0..320.0).contains(&number(&report["rtt_ms"])), "{report}");
    }
}

#[test]
fn four_bots_play_on_when_the_host_is_killed() {
    // The roster is read a second before the end, which is the timeout plus 2 s after the kill.
    let (kill_at, seconds) = (Duration::from_secs(3), 3 + 10 + 2 + 1);
    let (host, door) = Process::host(BOT);
    let started = Instant::now();
    let guests = [0, 1, 2, 3].map(|n| {
        let args = format!("join {} {BOT} --seconds {seconds}", door.invite);
        Process::start(&format!("{args} --trace survivor-{n}.csv"))
    });
    sleep(kill_at.saturating_sub(started.elapsed()));
    drop(host);

    let reports = guests.map(Process::report);
    let fired: f64 = reports.iter().map(|report| number(&report["shots_fired"])).sum();
    for (n, report) in reports.iter().enumerate() {
        assert_eq!((&report["roster"], &report["arbiter"]), (&json!([1, 2, 3, 4]), &json!(1)));
        assert_eq!(report["scores"], reports[0]["scores"]);
        assert!(number(&report["shots_fired"]) + number(&report["shots_received"]) >= fired);

        // The host's fighter is gone. Its lift, creep and ball go on with the new arbiter.
        let rows = support::trace(&format!("survivor-{n}.csv"));
        let end = rows.last().unwrap().tick;
        let left = rows.iter().filter(|row| row.tick == end && row.object.starts_with("0."));
        let left: Vec<_> = left.map(|row| (row.object.as_str(), row.own)).collect();
        let adopter = report["peer"] == 1;
        assert_eq!(left, [("0.1", adopter), ("0.2", adopter), ("0.3", adopter)]);
        let lift: Vec<_> =
            rows.iter().filter(|r| r.object == "0.1" && r.tick > end - 120).collect();
        assert!(lift.iter().any(|row| row.x != lift[0].x), "the lift stands still");
    }
}

#[test]
fn only_the_right_key_opens_a_room() {
    let (_host, door) = Process::host(&format!("--headless --key {}", "ab".repeat(32)));
    for (key, cause) in
        [(format!("--key {}", "cd".repeat(32)), "not this match's"), (String::new(), "invite")]
    {
        assert_fails(&mut demo(&format!("join {} --headless {key}", door.address)), cause);
    }
    let invited = Process::start(&format!("join {} {BOT} --seconds 3", door.invite));
    assert_eq!(invited.report()["roster"], json!([0, 1]));
}

#[test]
fn a_guest_on_this_machine_needs_no_invite_and_its_rule_holds_for_the_host() {
    let (host, door) = Process::host(&format!("{BOT} --seconds 4 --trace asked.csv"));
    let by_name = door.address.replace("127.0.0.1", "localhost");
    let flags = "--bind 127.0.0.1:0 --seconds 3 --rule one-sided";
    let guest = Process::start(&format!("join {by_name} {BOT} {flags}"));
    assert_eq!(guest.report()["roster"], json!([0, 1]));
    host.report();
    assert_eq!(support::trace("asked.csv").last().unwrap().rule, "one-sided");
}

#[test]
fn a_join_that_nobody_answers_fails() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let join = format!("join {} --headless", silent.local_addr().unwrap());
    assert_fails(&mut demo(&format!("{join} --seconds 1")), "nobody answered");
    assert_fails(&mut demo(&join), "nobody answered");
}

#[test]
fn an_invite_is_read_from_a_chat_message() {
    let (_host, door) = Process::host("--headless");
    let mut join = demo(&format!("join {BOT} --seconds 3"));
    let guest = Process(join.arg(format!("join me: `{}`!\n", door.invite)).spawn().unwrap());
    assert_eq!(guest.report()["roster"], json!([0, 1]));
}

#[test]
fn an_uplink_too_slow_for_the_game_fills_its_queue() {
    let matches = ["", "--uplink 16kbit"].map(|uplink| {
        let (host, door) = Process::host(&format!("{BOT} --seconds 8 {uplink}"));
        [host, Process::start(&format!("join {} {BOT} --seconds 7", door.invite))]
    });
    let [free, slow] = matches.map(|[_host, guest]| number(&guest.report()["rtt_ms"]));
    assert!(slow > free + 300.0, "{slow} ms against {free}");
}

#[test]
fn a_spectator_sees_the_players_by_name_and_has_no_fighter() {
    let (_host, door) = Process::host("--headless --bot --name Åsa");
    let flags = "--headless --json --seconds 4 --spectate --name =1+1 --trace watcher.csv";
    let report = Process::start(&format!("join {} {flags}", door.invite)).report();
    assert_eq!(report["names"], json!({ "0": "Åsa", "1": "=1+1" }));
    let rows = support::trace("watcher.csv");
    assert!(rows.iter().any(|row| row.object == "0.0") && rows.iter().all(|row| !row.own));
    assert!(!std::fs::read_to_string(support::scratch("watcher.csv")).unwrap().contains('='));
}

#[test]
fn a_killed_player_is_back_within_two_seconds_and_its_old_self_is_gone() {
    let _ = std::fs::remove_file(support::scratch("returning.key"));
    let (_host, door) = Process::host("--headless --rtt 150");
    let join = format!("join {} {BOT} --rtt 150 --player-file returning.key", door.invite);
    let first = Process::start(&join);
    sleep(Duration::from_secs(3));
    drop(first);
    // The roster is read a second before the end.
    let report = Process::start(&format!("{join} --seconds 3")).report();
    assert_eq!(report["roster"], json!([0, 2]));
}

#[cfg(unix)]
#[test]
fn a_host_that_is_stopped_for_twenty_seconds_is_back_within_three() {
    let started = Instant::now();
    // The roster is read a second before the end, which is 3 s after the host wakes.
    let (stop_at, wake_at, seconds) = (6, 26, 30);
    let flags = format!("{BOT} --rtt 150");
    let (host, door) = Process::host(&format!("{flags} --seconds {seconds}"));
    let join = format!("join {} {flags} --seconds {seconds}", door.address);
    let guests = [(); 2].map(|()| Process::start(&join));
    for (at, signal) in [(stop_at, "-STOP"), (wake_at, "-CONT")] {
        sleep(Duration::from_secs(at).saturating_sub(started.elapsed()));
        let id = host.0.id().to_string();
        assert!(std::process::Command::new("kill").args([signal, &id]).status().unwrap().success());
    }
    let host = host.report();
    assert_eq!((&host["peer"], &host["roster"]), (&json!(3), &json!([1, 2, 3])), "{host}");
    for guest in guests.map(Process::report) {
        assert_eq!((&guest["roster"], &guest["scores"]), (&host["roster"], &host["scores"]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_code_still_joins_the_match_after_its_host_is_killed() {
    let (host, door) = Process::host("--headless");
    let join = format!("join {} --bind 127.0.0.1:0 {BOT}", door.code.to_lowercase());
    let _guests = [(); 2].map(|()| Process::start(&join));
    sleep(Duration::from_secs(3));
    drop(host);
    let report = Process::start(&format!("{join} --seconds 13")).report();
    assert_eq!(report["roster"], json!([1, 2, 3]));
}

#[cfg(target_os = "linux")]
#[test]
fn join_alone_lists_the_public_matches_and_no_private_one() {
    let (_public, door) = Process::host("--headless --no-key --name Åsa");
    let (_private, hidden) = Process::host("--headless --name Hidden");
    let listed = support::json("join --bind 127.0.0.1:0");
    let at = |address: &str| listed.as_array().unwrap().iter().find(|it| it["address"] == address);
    let public = at(&door.address).unwrap_or_else(|| panic!("{listed}"));
    assert_eq!((&public["name"], &public["players"]), (&json!("Åsa"), &json!(1)));
    assert_eq!(at(&hidden.address), None);
    assert!(support::stdout("join --bind 127.0.0.1:0").contains(&format!("join {}", door.address)));
}
