//! Slow lines: a large message takes what is spare, and the fight goes on as before.

use std::time::Duration;

use jostle::sim::Seat;
use jostle::{Event, Lag, Line};

use crate::support::*;

const LARGE: usize = 262_000;

pub fn send_large(game: &mut Match, from: Seat) {
    game.sim[from].broadcast(&Note::Blob(vec![7; LARGE])).unwrap();
}

fn delay_at(share: f64, sent: &[Departed]) -> Duration {
    let mut delays = Vec::from_iter(sent.iter().map(|datagram| datagram.queue_delay));
    delays.sort();
    delays[((delays.len() - 1) as f64 * share) as usize]
}

fn count(game: &Match, which: impl Fn(&Event<Brawl>) -> bool) -> usize {
    game.seats.iter().flat_map(|&seat| &game[seat].events).filter(|event| which(event)).count()
}

fn troubles(game: &Match) -> usize {
    count(game, |event| matches!(event, Event::Stalled { .. } | Event::PeerLeft { .. }))
}

/// A fight of two, in which the guest sends a large message through a slow uplink. Gives the hits,
/// what the guest sent meanwhile, and the share of the spare rate that the message got.
pub fn bufferbloat(seed: u64, bits: u64, lag: Lag) -> (Hits, Vec<Departed>, f64) {
    let mut fight = Skirmish::new(seed, 2, lag);
    let [host, guest] = fight.game.first();
    fight.game.sim.set_uplink(guest, Line::new(bits)).unwrap();
    let before = fight.watch(guest);
    fight.play(2000);
    let spare =
        bits as f64 - before().iter().map(|datagram| datagram.bits).sum::<usize>() as f64 / 2.0;
    let during = fight.watch(guest);
    fight.take_hits();
    send_large(&mut fight.game, guest);
    let took = fight.until(|game| !game[host].notes().is_empty());
    assert_eq!(troubles(&fight.game), 0);
    (fight.take_hits(), during(), 8.0 * LARGE as f64 / took.as_secs_f64() / spare)
}

/// Over these seeds: the hits, the worst 95th percentile of the delay, and the least share.
fn bufferbloats(seeds: u64, bits: u64, lag: Lag) -> (Hits, Duration, f64) {
    let (mut hits, mut delay, mut share) = (Hits::default(), Duration::ZERO, 1.0_f64);
    for (run, sent, got) in (0..seeds).map(|seed| bufferbloat(seed, bits, lag)) {
        (hits.confirmed, hits.denied) = (hits.confirmed + run.confirmed, hits.denied + run.denied);
        (delay, share) = (delay.max(delay_at(0.95, &sent)), share.min(got));
    }
    println!(
        "{bits} bit/s: {hits:?}, p95 delay {delay:.0?}, {:.0}% of the spare rate",
        100.0 * share
    );
    (hits, delay, share)
}

#[test]
fn a_large_message_on_a_slow_uplink_takes_the_spare_rate_and_leaves_the_fight_alone() {
    let (hits, delay, share) = bufferbloats(10, 256_000, clean(50));
    assert!(hits.share() >= 0.99 && delay < ms(60) && share >= 0.6);
}

#[test]
#[ignore = "figures"]
fn bufferbloat_figures() {
    for (name, lag) in
        [("50 ms", clean(50)), ("100 ms, rough", rough(100)), ("200 ms, rough", rough(200))]
    {
        println!("{name}");
        for bits in [64_000, 128_000, 256_000, 400_000] {
            assert!(bufferbloats(20, bits, lag).0.share() > 0.9);
        }
    }
}

#[test]
fn random_loss_and_jitter_do_not_slow_a_large_message() {
    for (seed, jitter) in [(0, 0), (1, 0), (2, 10), (3, 10), (4, 30)] {
        let mut game = Match::new(seed, 2, clean(100).loss(0.1).jitter(ms(jitter)));
        let [host, guest] = game.first();
        send_large(&mut game, guest);
        let took = game.until("the message", |game| !game[host].notes().is_empty());
        println!("{took} ms with {jitter} ms of jitter");
        // A full datagram in every tick takes 5.3 s at this loss.
        assert!(took < 7900, "{took} ms, seed {seed}");
    }
}

pub const STEPS: [u64; 4] = [1_000_000, 2_500_000, 600_000, 1_000_000];
pub const STEP_TIME: Duration = Duration::from_secs(20);

/// What one of eight peers sends through an uplink that goes through `STEPS`, with bulk waiting.
pub fn variable_capacity(seed: u64) -> Vec<Departed> {
    let mut fight = Skirmish::new(seed, 8, clean(100));
    let [_, sender] = fight.game.first();
    let sent = fight.watch(sender);
    (0..7).for_each(|_| send_large(&mut fight.game, sender));
    for bits in STEPS {
        fight.game.sim.set_uplink(sender, Line::new(bits)).unwrap();
        fight.play(STEP_TIME.as_millis() as u64);
    }
    assert_eq!(count(&fight.game, |event| matches!(event, Event::PeerLeft { .. })), 0);
    sent()
}

#[test]
fn the_queue_drains_within_three_seconds_of_each_step_in_the_uplinks_capacity() {
    let sent = variable_capacity(0);
    for (step, bits) in (0..).zip(STEPS) {
        let start = sent[0].time + step * STEP_TIME;
        let within = |from: Duration, to: Duration| {
            Vec::from_iter(
                sent.iter().copied().filter(|d| (start + from..start + to).contains(&d.time)),
            )
        };
        let long = within(ms(0), ms(3000)).into_iter().filter(|d| d.queue_delay >= ms(60));
        let drained = long.map(|datagram| datagram.time - start).max().unwrap_or_default();
        let settled = within(ms(3000), STEP_TIME);
        let used = settled.iter().map(|d| d.bits).sum::<usize>() as f64 / 17.0 / bits as f64;
        let (p95, worst) = (delay_at(0.95, &settled), delay_at(1.0, &settled));
        println!(
            "{bits} bit/s: drained in {drained:.1?}, then p95 {p95:.0?}, worst {worst:.0?}, {:.0}% used",
            100.0 * used
        );
        assert!(drained < ms(2900) && p95 < ms(60) && used > 0.6);
    }
}

#[test]
fn one_peers_slow_downlink_slows_only_what_is_sent_to_it() {
    let mut fight = Skirmish::new(0, 3, clean(60));
    let [host, slow, fast] = fight.game.first();
    fight.game.sim.set_downlink(slow, Line::new(200_000)).unwrap();
    send_large(&mut fight.game, host);
    assert!(fight.until(|game| !game[fast].notes().is_empty()) < ms(8000));
    let stats = fight.game.sim[host].peer_stats(fight.game.peer(slow)).unwrap();
    assert!((120_000..240_000).contains(&stats.bandwidth.unwrap()), "{stats:?}");
    assert!(stats.queue_delay < ms(100) && stats.queued_bytes > 0, "{stats:?}");
    fight.until(|game| !game[slow].notes().is_empty());
    assert!(fight.take_hits().share() >= 0.98);
}

#[test]
fn a_download_that_fills_the_queue_drops_nobody_and_is_forgotten_in_three_seconds() {
    for (victim, down) in [(0, true), (1, true), (0, false), (1, false)] {
        let mut fight = Skirmish::new(victim as u64, 4, clean(60));
        let (seats, line) = (fight.game.seats.clone(), Line::new(2_000_000));
        let set = if down { jostle::sim::Sim::set_downlink } else { jostle::sim::Sim::set_uplink };
        set(&mut fight.game.sim, seats[victim], line.competing(2_400_000)).unwrap();
        fight.play(30_000);
        set(&mut fight.game.sim, seats[victim], line).unwrap();
        fight.play(3000);
        for (&seat, &other) in seats.iter().flat_map(|a| seats.iter().map(move |b| (a, b))) {
            let (net, peer) = (&fight.game.sim[seat], fight.game.peer(other));
            assert_eq!(net.peers().count(), 4);
            assert!((net.match_time() - fight.game.sim[other].match_time()).abs() < 2.0);
            let late = net.peer_stats(peer).map(|stats| stats.view_delay).unwrap_or_default();
            assert!(late < ms(150), "{seat:?} draws {other:?} {late:?} late, {victim} {down}");
        }
        fight.take_hits();
        fight.play(5000);
        let hits = fight.take_hits();
        assert!(hits.share() >= 0.99, "{hits:?}, {victim} {down}");
    }
}

fn crowd_on_slow_lines(bits: u64, seconds: u64) -> (Hits, usize) {
    let mut fight = Skirmish::new(0, 16, clean(100).jitter(ms(10)).loss(0.01));
    for seat in fight.game.seats.clone() {
        fight.game.sim.set_uplink(seat, Line::new(bits)).unwrap();
        fight.game.sim.set_downlink(seat, Line::new(bits)).unwrap();
    }
    fight.play(1000 * seconds);
    let outcome = (fight.take_hits(), troubles(&fight.game));
    println!("16 peers on {bits} bit/s for {seconds} s, hits and stalls: {outcome:?}");
    outcome
}

#[test]
fn sixteen_peers_fight_on_a_megabit_each() {
    let (hits, troubles) = crowd_on_slow_lines(1_000_000, 10);
    assert!(hits.share() >= 0.99 && troubles == 0);
}

#[test]
#[ignore = "long"]
fn sixteen_peers_fight_on_a_megabit_each_for_ten_minutes() {
    let (hits, troubles) = crowd_on_slow_lines(1_000_000, 600);
    assert!(hits.share() >= 0.99 && troubles == 0);
    for bits in [500_000, 256_000, 160_000] {
        crowd_on_slow_lines(bits, 60);
    }
}

#[test]
fn forwarded_links_share_their_relay_in_both_directions() {
    let mut fight = Skirmish::new(0, 8, clean(60));
    let seats = fight.game.seats.clone();
    seats[2..].iter().for_each(|&other| fight.game.set_link(seats[1], other, cut()));
    fight.play(4000);
    seats
        .iter()
        .for_each(|&seat| fight.game[seat].events.retain(|e| matches!(e, Event::Joined { .. })));
    fight.game.sim.set_uplink(seats[0], Line::new(2_000_000)).unwrap();
    seats[1..3].iter().for_each(|&seat| send_large(&mut fight.game, seat));
    fight.until(|game| count(game, |event| matches!(event, Event::Message { .. })) == 14);
    let hits = fight.take_hits();
    assert!(hits.share() >= 0.98 && troubles(&fight.game) == 0, "{hits:?}");
}

#[test]
fn a_bandwidth_parses_and_a_useless_line_is_an_error() {
    for (text, bits) in [("256kbit", 256_000), (" 2.5 Mbit/s", 2_500_000), ("9600bit", 9600)] {
        assert_eq!(text.parse::<Line>().unwrap(), Line::new(bits));
    }
    for text in ["", "256", "-1kbit", "nankbit", "infmbit", "0bit", "256kB"] {
        assert!(text.parse::<Line>().is_err(), "{text}");
    }
    let mut game = Match::new(0, 1, clean(0));
    for line in [Line::new(0), Line::new(1000).queue(Duration::MAX)] {
        assert!(game.sim.set_uplink(game.seats[0], line).is_err());
    }
}

#[test]
fn fake_lag_lets_datagrams_out_at_the_uplinks_rate_and_loses_what_overflows() {
    use jostle::{FakeLag, Transport};
    let network = jostle::sim::Network::new(0);
    let (mut slow, mut far) =
        (FakeLag::new(network.socket(), clean(0), 0).unwrap(), network.socket());
    slow.control().set_uplink(Line::new(80_000)).unwrap();
    // With its headers, each takes 100 ms.
    (0..20).for_each(|_| slow.send(&far.address(), &[0; 972]).unwrap());
    let arrived = [550, 5000].map(|time| {
        slow.advance(ms(time));
        std::iter::from_fn(|| far.receive(&mut [0; 8]).unwrap()).count()
    });
    assert_eq!(arrived, [5, 5]);
}
