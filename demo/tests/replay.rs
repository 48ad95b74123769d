//! Recordings of real processes, and `replay` without a window.

mod support;

use std::fs;

use support::{Process, assert_fails, demo, scratch, stdout, trace};

#[test]
fn a_replays_trace_is_that_of_the_process_that_recorded_it() {
    let flags = "--headless --bot --json --rtt 200 --loss 5 --no-lag-compensation";
    let files = |who: &str| format!("--name {who} --record {who}.jostle --trace {who}.csv");
    let (host, door) = Process::host(&format!("{flags} --line wifi --seconds 16 {}", files("A<&")));
    let guest =
        Process::start(&format!("join {} {flags} --seconds 15 {}", door.invite, files("B")));
    let reports = [guest.report(), host.report()];

    for who in ["A<&", "B"] {
        stdout(&format!("replay {who}.jostle --headless --trace replayed.csv"));
        let (live, replayed) = (trace(&format!("{who}.csv")), trace("replayed.csv"));
        assert!(live.len() > 2500 && live.len() == replayed.len(), "{reports:?}");
        for (a, b) in live.iter().zip(&replayed) {
            let rest = |it: &support::Row| (it.tick, it.peer, it.object.clone(), it.own);
            assert_eq!((rest(a), &a.rule, &a.contact), (rest(b), &b.rule, &b.contact));
            assert!((a.x - b.x).hypot(a.y - b.y) < 0.05, "{a:?} {b:?}");
        }
    }

    let said = stdout("replay A<&.jostle B.jostle --headless --plot links.svg");
    assert!(said.contains("| A<& ") && said.contains("did not count: "), "{said}");
    let plot = fs::read_to_string(scratch("links.svg")).unwrap();
    let words = ["round trip", "loss", "view delay", "traffic", "A&lt;&amp; to B"];
    assert!(words.iter().all(|words| plot.contains(words)));

    let whole = fs::read(scratch("B.jostle")).unwrap();
    assert_fails(&mut demo("replay B.jostle --headless --trace ./B.jostle"), "not overwritten");
    fs::write(scratch("changed.jostle"), [&whole[..2000], b"?!", &whole[2000..]].concat()).unwrap();
    assert_fails(
        &mut demo("replay B.jostle changed.jostle --headless"),
        "changed.jostle: cannot play",
    );
}

#[test]
fn the_recording_of_a_killed_process_plays() {
    let (host, _) = Process::host("--headless --bot --record killed.jostle");
    std::thread::sleep(std::time::Duration::from_secs(4));
    drop(host);
    stdout("replay killed.jostle --headless --trace killed.csv");
    assert!(trace("killed.csv").last().unwrap().tick > 60);
}

#[test]
fn a_file_that_is_no_recording_of_the_demo_is_named() {
    let other_game = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/suite/replay/format-1.jostle");
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let cases =
        [(other_game, "another game"), (manifest, "not a recording"), ("none", "read none")];
    for (file, cause) in cases {
        assert_fails(demo("replay --headless").arg(file), cause);
    }
    assert_fails(&mut demo("host --headless --record no/such/folder"), "cannot write");
}

#[test]
fn the_readmes_film_is_what_its_command_draws() {
    stdout("slide --rule naive --anticipation off --film film.svg");
    let kept = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/film.svg");
    let [drawn, kept] =
        [scratch("film.svg"), kept.into()].map(|it| fs::read_to_string(it).unwrap());
    assert!(drawn.lines().eq(kept.lines()), "draw docs/film.svg again, as the README says");
}
