//! Bot brawls in virtual time.

mod support;

use serde_json::Value;
use support::{json, number, stdout};

fn peers(args: &str) -> Vec<Value> {
    json(&format!("sim {args}"))["peers"].as_array().unwrap().clone()
}

fn total(peers: &[Value], field: &str) -> f64 {
    peers.iter().map(|peer| number(&peer[field])).sum()
}

fn assert_agree(args: &str) {
    // A run that ends just after a win has no score to agree on, so another seed is played then.
    let scored = (1..=8).any(|seed| agreed_score(&format!("{args} --seed {seed}")) > 0.0);
    assert!(scored, "{args}");
}

/// Checks that all peers of a run agree, and returns the sum of the scores.
fn agreed_score(args: &str) -> f64 {
    let peers = peers(args);
    let fired = total(&peers, "shots_fired");
    let scores = &peers[0]["scores"];
    assert!(fired > 0.0, "{args}");
    for peer in &peers {
        assert_eq!(peer["roster"].as_array().unwrap().len(), peers.len(), "{args}: {peer}");
        assert_eq!((&peer["scores"], number(&peer["arbiter"])), (scores, 0.0), "{args}: {peer}");
        let heard = number(&peer["shots_fired"]) + number(&peer["shots_received"]);
        assert_eq!(heard, fired, "{args}: {peer}");
    }
    scores.as_object().unwrap().values().map(number).sum()
}

#[test]
fn sixteen_peers_on_a_bad_network_agree_on_scores_and_shots() {
    assert_agree("--players 16 --seconds 40 --rtt 150 --jitter 20 --loss 5");
}

#[test]
fn so_do_teams_shared_keyboards_and_the_predicted_view() {
    for flags in ["--teams", "--couch", "--view predicted", "--no-lag-compensation"] {
        assert_agree(&format!("--players 4 --seconds 60 --rtt 200ms --loss 5% {flags}"));
    }
}

#[test]
fn with_no_flags_the_bots_play_on_the_defaults_of_the_library() {
    let config = jostle::Config::new("any", "1");
    let anticipation = if config.get_anticipation() { "on" } else { "off" };
    let run = |flags: &str| peers(&format!("--seconds 20 --rtt 150 {flags}"));
    assert_eq!(run("--trace defaults.csv"), run(&format!("--anticipation {anticipation}")));
    assert_eq!(support::trace("defaults.csv")[0].rule, config.get_rule().to_string());
}

#[test]
fn the_report_has_the_fields_that_scripts_read() {
    let report = json("sim --seconds 10 --rtt 100");
    assert_eq!(report["seconds"], 10);
    for (id, peer) in report["peers"].as_array().unwrap().iter().enumerate() {
        assert_eq!(peer["peer"], id);
        assert!((100.0..135.0).contains(&number(&peer["rtt_ms"])), "{peer}");
        assert!(peer["scores"]["0"].is_u64() && peer["scores"]["1"].is_u64(), "{peer}");
        let counts = "contacts suspensions leaks slid_unseen shots_fired shots_received \
            impacts_predicted impacts_confirmed packets_sent bytes_sent bytes_per_second";
        counts.split_whitespace().for_each(|field| assert!(peer[field].is_u64(), "{field}"));
    }
    assert!(stdout("sim --seconds 10").contains("the same on every peer"));
}

#[test]
fn a_seed_decides_the_run() {
    let run = |seed| json(&format!("sim --seconds 20 --rtt 100 --loss 5 --seed {seed}"));
    assert_eq!(run(7), run(7));
    assert_ne!(run(7), run(8));
}

#[test]
fn two_bots_stay_within_the_bandwidth_budget() {
    for peer in peers("--seconds 120 --rtt 100") {
        assert!(number(&peer["bytes_per_second"]) <= 3200.0, "{peer}");
    }
}

#[test]
fn hits_that_the_shooter_saw_are_confirmed_thanks_to_lag_compensation() {
    let confirmed = |flag| {
        let report = json(&format!("sim --seconds 600 --rtt 200 --jitter 10 --loss 5 {flag}"));
        number(&report["hits_counted_percent"])
    };
    let with = confirmed("");
    let without = confirmed("--no-lag-compensation");
    assert!(with >= 99.0 && without < 80.0, "{with}% with, {without}% without");
}

#[test]
fn the_aligned_rule_keeps_most_of_the_blocks_that_suspend_loses() {
    let shares = |rule| {
        let flags = format!("--rtt 200 --jitter 10 --loss 5 --anticipation off --rule {rule}");
        let peers = peers(&format!("--seconds 1200 {flags}"));
        assert!(total(&peers, "contacts") >= 500.0, "{peers:?}");
        ["suspensions", "leaks"].map(|field| total(&peers, field) / total(&peers, "contacts"))
    };
    let [suspended, leaked] = shares("aligned");
    let baseline = shares("suspend");
    assert!(suspended <= baseline[0] / 3.0, "{suspended} against {baseline:?}");
    assert!(suspended + leaked < baseline[0] + baseline[1], "{leaked} against {baseline:?}");
}

#[test]
fn the_trace_shows_each_object_as_each_peer_sees_it() {
    stdout("sim --seconds 5 --rule aligned --trace sim.csv");
    let rows = support::trace("sim.csv");
    for (peer, object) in [(0, "0.0"), (0, "1.0"), (1, "0.0"), (1, "1.0")] {
        let seen: Vec<_> = rows.iter().filter(|r| r.peer == peer && r.object == object).collect();
        assert!((298..=302).contains(&seen.len()), "{} rows", seen.len());
        let own = object.starts_with(&peer.to_string());
        assert!(seen.iter().all(|row| row.own == own && row.rule == "aligned"));
        assert!(seen.iter().any(|row| row.x != seen[0].x) && seen.iter().any(|r| r.y != seen[0].y));
    }
}

#[test]
fn on_a_slow_uplink_peers_send_less_and_still_agree() {
    let args = "--players 6 --seconds 40 --rtt 100";
    let sent = |uplink| number(&peers(&format!("{args} {uplink}"))[0]["bytes_per_second"]);
    let free = sent("");
    for held in ["--uplink 80kbit", "--uplink 80kbit --seed 2"].map(sent) {
        assert!(held < 0.9 * free, "{held} B/s against {free}");
    }
    assert_agree(&format!("{args} --uplink 80kbit"));
}

#[test]
fn on_the_defaults_two_percent_of_blocks_are_lost_at_most_and_nearly_every_hit_counts() {
    let report = json("sim --players 8 --seconds 150 --rtt 300 --jitter 10 --loss 5");
    let lost = number(&report["blocks_lost_percent"]);
    let counted = number(&report["hits_counted_percent"]);
    assert!(lost <= 2.0 && counted >= 99.8, "{lost}% of blocks lost, {counted}% of hits counted");
}

#[test]
fn with_one_peer_on_wifi_or_a_mobile_line_all_agree_and_hits_count() {
    let steady = peers("--players 4 --seconds 60 --rtt 50");
    for line in ["wifi", "Mobile"] {
        let args = format!("--players 4 --seconds 60 --rtt 50 --line {line}");
        let report = json(&format!("sim {args}"));
        assert!(number(&report["peers"][0]["rtt_ms"]) != number(&steady[0]["rtt_ms"]), "{line}");
        assert!(number(&report["hits_counted_percent"]) >= 99.0, "{line}: {report}");
        assert_agree(&args);
    }
}
