//! What the command line makes of bad input.

mod support;

use std::net::UdpSocket;

use support::{assert_fails, demo, json, stdout};

#[test]
fn a_bad_flag_is_named_in_one_line() {
    for (args, cause) in [
        ("--nonsense", "--nonsense"),
        ("dance", "dance"),
        ("play --players 9", "--players"),
        ("slide --rtt NaN", "--rtt"),
        ("slide --rtt -5", "--rtt"),
        ("slide --rtt", "--rtt"),
        ("slide --jitter inf", "--jitter"),
        ("slide --gap 1e30", "--gap"),
        ("slide --scene waltz", "--scene"),
        ("slide --rule polite", "one-sided"),
        ("sim --loss 101%", "--loss"),
        ("sim --uplink fast", "--uplink"),
        ("sim --line dsl", "--line"),
        ("sim --line wifi --uplink 1mbit", "--line"),
        ("sim --uplink -1kbit", "--uplink"),
        ("host --headless --public 127.0.0.1", "--bind"),
        ("sim --players 0", "--players"),
        ("sim --players 17", "--players"),
        ("sim --seconds 0", "--seconds"),
        ("sim --seconds 1e300", "--seconds"),
        ("sim --seed -1", "--seed"),
        ("host --headless --key abc", "64 hex digits"),
        ("join --transport iroh", "room code"),
        ("host --headless --name thirteenchars", "--name"),
        ("host --headless --spectate --bot", "--spectate"),
        ("host --headless --bind 127.0.0.1:0 --player-file no/such/folder", "player file"),
        ("slide --anticipation maybe", "--anticipation"),
    ] {
        assert_fails(&mut demo(args), cause);
    }
}

#[test]
fn a_bad_address_is_named_in_one_line() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let bind_taken = format!("host --headless --bind {}", taken.local_addr().unwrap());
    for (args, cause) in [
        (bind_taken.as_str(), "cannot bind 127.0.0.1:"),
        ("host --headless --bind 127.0.0.1", "cannot bind 127.0.0.1"),
        ("host --headless --bind 127.0.0.1:0 --public 0.0.0.0", "--public"),
        ("join --headless 127.0.0.1", "no port"),
        ("join --headless 127.0.0.1:70000", "up to 65535"),
        ("join --headless jostle-aeegs4d7", "invite"),
        ("join --headless --bind 127.0.0.1:0 K7QF-9XMD-2PHA", "room code"),
        ("join --headless --bind 127.0.0.1:0 K7QF-9XMD-2PHK", "code"),
    ] {
        assert_fails(&mut demo(args), cause);
    }
}

#[test]
fn a_network_that_loses_everything_ends_the_run() {
    assert_fails(&mut demo("slide --loss 100"), "loss 100%");
    assert_fails(&mut demo("sim --loss 100"), "loss 100%");
}

#[test]
fn an_unwritable_file_is_an_error_before_the_run() {
    for args in [
        "slide --plot",
        "slide --sweep --plot",
        "sim --seconds 24h --trace",
        "host --headless --trace",
    ] {
        assert_fails(&mut demo(&format!("{args} no/such/folder")), "cannot write no/such/folder");
    }
}

#[test]
fn units_may_be_spelled_out() {
    assert_eq!(
        json("slide --rtt 150ms --loss 5% --gap 90px"),
        json("slide --rtt 150 --loss 5 --gap 90")
    );
}

#[test]
fn help_goes_to_stdout() {
    let help = stdout("--help");
    assert!(["play", "host", "join", "slide", "sim"].iter().all(|name| help.contains(name)));
}

#[test]
fn a_closed_pipe_is_no_error() {
    for args in ["slide", "sim --seconds 1 --json", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = demo(args).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{args}: {output:?}");
    }
}

#[cfg(not(feature = "iroh"))]
#[test]
fn a_build_without_iroh_says_how_to_get_it() {
    assert_fails(&mut demo("host --headless --transport iroh"), "--features iroh");
}

#[test]
fn a_match_is_private_unless_the_host_wants_no_key() {
    for (flags, keyed) in [("127.0.0.1:0", true), ("127.0.0.1:0 --no-key", false)] {
        let host = demo(&format!("host --headless --seconds 0.1 --bind {flags}")).output().unwrap();
        let said = String::from_utf8(host.stderr).unwrap();
        let invite = said.split_whitespace().find_map(|word| word.parse::<jostle::Invite>().ok());
        assert_eq!(invite.expect(&said).key().is_some(), keyed, "{said}");
    }
}

#[test]
fn a_named_public_address_gets_the_first_invite_and_a_key() {
    let mut host = demo("host --headless --seconds 0.1 --bind 127.0.0.1:0 --public 127.0.0.2:4000");
    let said = String::from_utf8(host.output().unwrap().stderr).unwrap();
    let invite: jostle::Invite = said.lines().next().unwrap().parse().expect(&said);
    assert_eq!(invite.address().to_socket(), "127.0.0.2:4000".parse().ok(), "{said}");
    assert!(invite.key().is_some(), "{said}");
}

#[test]
fn a_public_ip_address_alone_keeps_the_port_that_is_bound() {
    let mut host = demo("host --headless --seconds 0.1 --bind 127.0.0.1:0 --public 127.0.0.2");
    let said = String::from_utf8(host.output().unwrap().stderr).unwrap();
    let socket = |line: &str| line.parse::<jostle::Invite>().ok()?.address().to_socket();
    let sockets: Vec<_> = said.lines().filter_map(socket).collect();
    let [public, own] = sockets[..] else { panic!("{said}") };
    assert_eq!((public.ip().to_string(), public.port()), ("127.0.0.2".into(), own.port()));
}
