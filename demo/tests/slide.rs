//! The slide, its cures, and the files that show them.

mod support;

use serde_json::{Value, json};
use support::{number, scratch, stdout};

const FURTHEST: f64 = 128.0;
const BAD_LINK: &str = "--loss 5 --jitter 10";

fn outcome(rule: &str, args: &str) -> Value {
    support::json(&format!("slide --rule {rule} {args}"))["rules"][0].clone()
}

fn pushes(outcome: &Value) -> [f64; 2] {
    ["chaser", "leader"].map(|role| number(&outcome[role]["pushed"]))
}

fn sweep(rule: &str, scene: &str) -> Value {
    let args = format!("slide --sweep --rule {rule} --scene {scene} --plot {rule}-{scene}.svg");
    support::json(&format!("{args} {BAD_LINK} --anticipation off"))["rules"][0].clone()
}

#[test]
fn with_no_protocol_both_bodies_slide_but_only_under_lag() {
    let lagged = pushes(&outcome("naive", ""));
    assert!(lagged.iter().all(|&push| push > 300.0), "{lagged:?}");
    let direct = pushes(&outcome("naive", "--rtt 0"));
    assert!(direct.iter().all(|push| push.abs() <= 32.0), "{direct:?}");
}

#[test]
fn the_one_sided_fix_still_ploughs_a_body_along() {
    let pushes = pushes(&outcome("one-sided", "--scene walk-on"));
    assert_eq!(pushes.iter().filter(|&&push| push > 300.0).count(), 1, "{pushes:?}");
}

#[test]
fn the_agreement_stops_the_slide_without_the_push_limit() {
    let outcome = outcome("suspend", "--no-push-limit --anticipation off");
    assert!(pushes(&outcome).iter().all(|push| push.abs() <= FURTHEST), "{outcome}");
    for role in ["chaser", "leader"] {
        assert_eq!(outcome[role]["suspended"], json!(["clash"]), "{outcome}");
    }
}

#[test]
fn no_gap_round_trip_or_id_order_pushes_a_body_far() {
    for rule in ["suspend", "aligned"] {
        for scene in ["landing", "walk-on"] {
            let summary = sweep(rule, scene);
            assert!(number(&summary["furthest_push"]) <= FURTHEST, "{scene}: {summary}");
            if scene == "landing" {
                let rare = number(&summary["suspended_percent"]) <= 5.0;
                assert_eq!(rare, rule == "aligned", "{summary}");
            }
            let picture = std::fs::read_to_string(scratch(&format!("{rule}-{scene}.svg"))).unwrap();
            assert!(picture.matches("<rect").count() as f64 > number(&summary["runs"]));
        }
    }
}

#[test]
fn running_into_a_body_is_a_block() {
    for scene in ["head-on", "block"] {
        for start in ["--gap 60", "--gap 110 --swap-ids", "--gap 203"] {
            for rtt in [0, 100, 200, 300] {
                for rule in ["suspend", "aligned"] {
                    let args = format!("--scene {scene} {start} --rtt {rtt} {BAD_LINK}");
                    let outcome = outcome(rule, &args);
                    assert_eq!(outcome["passed_through"], false, "{args}: {outcome}");
                    assert!(pushes(&outcome).iter().all(|push| push.abs() <= FURTHEST), "{args}");
                    if rtt <= 200 {
                        assert_eq!(outcome["at_rest"], true, "{args}: {outcome}");
                        assert_eq!(outcome["chaser"]["suspended"], json!([]), "{args}: {outcome}");
                        assert_eq!(outcome["leader"]["suspended"], json!([]), "{args}: {outcome}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_table_and_the_plot_show_every_rule() {
    let table = stdout("slide --plot slide.svg");
    let plot = std::fs::read_to_string(scratch("slide.svg")).unwrap();
    for rule in ["naive", "one-sided", "suspend", "aligned"] {
        assert!(table.contains(&format!("| {rule} ")), "{table}");
        assert!(plot.contains(&format!("{rule}: pushed")), "{rule}");
    }
}

#[test]
fn the_table_shows_the_clash_that_anticipation_avoids() {
    let table = stdout("slide --rule suspend --anticipation on");
    let (with, without) = table.split_once("Without anticipation").expect(&table);
    assert!(!with.contains("clash") && without.contains("clash"), "{table}");
}

#[test]
fn the_trace_has_every_tick_and_adds_up_to_the_reported_push() {
    let reported = pushes(&outcome("suspend", "--anticipation off --trace slide.csv"));
    let rows = support::trace("slide.csv");
    assert_eq!(rows.len(), 6 * 60 * 2 * 2);
    assert!(rows.iter().all(|row| row.rule == "suspend"));
    assert!(rows.iter().filter(|row| !row.own).all(|row| row.push == 0.0 && row.contact == "none"));
    for (peer, reported) in (0..).zip(reported) {
        let own: Vec<_> = rows.iter().filter(|row| row.own && row.peer == peer).collect();
        assert!(own.windows(2).all(|two| two[1].tick == two[0].tick + 1));
        assert!(own.iter().any(|row| row.contact == "suspended"));
        assert!((own.iter().map(|row| row.push).sum::<f64>() - reported).abs() < 0.1);
    }
}

#[test]
fn the_reported_overlap_is_the_one_in_the_trace_and_grows_with_lag() {
    let overlaps = [0, 100, 200].map(|rtt| {
        let args = format!("--scene head-on --rtt {rtt} --anticipation off --trace sink.csv");
        let outcome = outcome("suspend", &args);
        let rows = support::trace("sink.csv");
        let screen: Vec<_> = rows.iter().filter(|row| row.peer == 0).collect();
        let depths = screen.chunks(2).map(|both| 32.0 - (both[0].x - both[1].x).abs());
        let reported = number(&outcome["chaser"]["deepest_overlap"]);
        assert!((depths.fold(0.0, f64::max) - reported).abs() < 0.02, "{outcome}");
        reported
    });
    assert!(overlaps.is_sorted_by(|less, more| less < more), "{overlaps:?}");
}

#[test]
fn with_anticipation_bodies_meet_as_if_there_were_no_lag() {
    for scene in ["head-on", "block"] {
        for (rule, rtt) in [("suspend", 100), ("aligned", 200)] {
            let args = format!("--scene {scene} --rtt {rtt} {BAD_LINK} --anticipation on");
            let outcome = outcome(rule, &args);
            for screen in [&outcome["chaser"], &outcome["leader"]] {
                for field in ["deepest_overlap", "pushed", "stopped_gap"] {
                    let pixels = screen[field].as_f64().unwrap_or(0.0);
                    assert!(pixels.abs() <= 8.0, "{field} with {args}: {outcome}");
                }
                let real = number(&screen["other_real_speed"]);
                assert!(number(&screen["other_drawn_speed"]) <= 1.6 * real, "{args}: {outcome}");
            }
        }
    }
}

#[test]
fn anticipation_leaves_the_rules_that_show_the_bug_alone() {
    for rule in ["naive", "one-sided"] {
        assert_eq!(outcome(rule, "--anticipation on"), outcome(rule, "--anticipation off"));
    }
}

#[test]
fn a_predicted_punch_shows_at_once_and_a_confirmed_one_after_the_round_trip() {
    for rtt in [0, 150, 300] {
        let screen = |reactions| {
            let args = format!("--scene punch --rtt {rtt} {BAD_LINK} --reactions {reactions}");
            outcome("aligned", &args)["chaser"].clone()
        };
        let (predicted, confirmed) = (screen("predicted"), screen("confirmed"));
        assert!(number(&predicted["reaction_ticks"]) <= 2.0, "{predicted}");
        assert!(number(&predicted["other_drawn_speed"]) <= 1.5 * 600.0, "{predicted}");
        assert!(number(&confirmed["reaction_ticks"]) > f64::from(rtt) * 0.06, "{confirmed}");
    }
}
