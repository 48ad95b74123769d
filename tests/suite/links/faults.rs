//! The faults of a line do what their docs say, on `sim` and under `FakeLag`.

use std::time::Duration;

use jostle::sim::{Network, Socket};
use jostle::{Error, FakeLag, Lag, LagControl, Line, Recording, Transport};

use crate::support::*;

/// A machine under fake lag, and one with a perfect connection.
struct Probe {
    near: FakeLag<Socket>,
    far: Socket,
}

/// The delay in milliseconds of the datagram of each millisecond, unless it was lost.
type Delays = Vec<Option<u64>>;

impl Probe {
    fn new(seed: u64, set_up: impl FnOnce(&LagControl)) -> Self {
        let network = Network::new(0);
        let near = FakeLag::new(network.socket(), Lag::default(), seed).unwrap();
        set_up(&near.control());
        Self { near, far: network.socket() }
    }

    fn on(seed: u64, line: Line) -> Self {
        Self::new(seed, |control| control.set_line(line).unwrap())
    }

    /// Sends a datagram of `size` bytes each way every `gap` ms. Gives the uplink's delays, and the
    /// downlink's.
    fn run(mut self, millis: u64, gap: u64, size: usize) -> [Delays; 2] {
        let addresses = [self.far.address(), self.near.own_address().unwrap()];
        let mut delays = [(); 2].map(|()| vec![None; (millis / gap) as usize]);
        let mut buffer = vec![0; size];
        for now in 0..millis + 2000 {
            self.near.advance(ms(now));
            if now < millis && now % gap == 0 {
                buffer[..8].copy_from_slice(&now.to_le_bytes());
                self.near.send(&addresses[0], &buffer).unwrap();
                self.far.send(&addresses[1], &buffer).unwrap();
            }
            let receivers: [&mut dyn Transport; 2] = [&mut self.far, &mut self.near];
            for (receiver, delays) in receivers.into_iter().zip(&mut delays) {
                while receiver.receive(&mut buffer).unwrap().is_some() {
                    let sent = u64::from_le_bytes(buffer[..8].try_into().unwrap());
                    delays[(sent / gap) as usize] = Some(now - sent);
                }
            }
        }
        delays
    }
}

fn is_in_order(delays: &Delays, gap: u64) -> bool {
    (0..).zip(delays).filter_map(|(index, delay)| Some(index * gap + (*delay)?)).is_sorted()
}

/// The length of each run of datagrams of which `is_hit` holds.
fn runs(delays: &Delays, is_hit: impl Fn(Option<u64>) -> bool) -> Vec<usize> {
    let runs = delays.chunk_by(|&a, &b| is_hit(a) == is_hit(b));
    runs.filter(|run| is_hit(run[0])).map(<[_]>::len).collect()
}

#[test]
fn loss_bursts_come_once_a_period_and_hit_both_directions_together() {
    let line = Line::new(20_000_000).loss_bursts(ms(3000), ms(100)..=ms(500));
    let [up, down] = Probe::on(1, line).run(120_000, 2, 8);
    assert_eq!(up, down);
    let bursts = runs(&up, |delay| delay.is_none());
    assert_eq!(bursts.len(), 40);
    assert!(bursts.iter().all(|lost| (50..=250).contains(lost)), "{bursts:?}");
    assert!(bursts.iter().any(|&lost| lost < 75) && bursts.iter().any(|&lost| lost > 225));
}

#[test]
fn a_delay_spike_holds_everything_until_it_ends_and_loses_nothing() {
    let line = Line::new(20_000_000).delay_spikes(ms(2000), ms(100)..=ms(300));
    let [up, down] = Probe::on(1, line).run(80_000, 2, 8);
    assert!(up == down && up.iter().all(Option::is_some) && is_in_order(&up, 2));
    let spikes = runs(&up, |delay| delay > Some(1));
    assert_eq!(spikes.len(), 40);
    assert!(spikes.iter().all(|held| (49..=150).contains(held)), "{spikes:?}");
    assert!((Some(270)..=Some(301)).contains(up.iter().max().unwrap()));
}

#[test]
fn the_wifi_preset_is_what_its_docs_say() {
    let stated = Line::new(20_000_000)
        .loss_bursts(ms(3000), ms(100)..=ms(500))
        .delay_spikes(ms(2000), ms(100)..=ms(300));
    assert_eq!(Line::wifi(), stated);
    let [up, _] = Probe::on(2, stated).run(300_000, 10, 8);
    let lost = up.iter().filter(|delay| delay.is_none()).count();
    assert!((2700..3300).contains(&lost), "{lost} of 30,000");
}

#[test]
fn the_mobile_preset_has_a_heavy_tail_and_keeps_the_order() {
    let [up, down] = Probe::on(1, Line::mobile()).run(600_000, 20, 8);
    assert_ne!(up, down);
    for delays in [up, down] {
        assert!(delays.iter().all(Option::is_some) && is_in_order(&delays, 20));
        let longer_than = |millis| runs(&delays, |delay| delay > Some(millis)).len();
        // About every 2 s and every 13 s.
        assert!((250..400).contains(&longer_than(100)), "{}", longer_than(100));
        assert!((30..65).contains(&longer_than(300)), "{}", longer_than(300));
        let mut sorted = delays.clone();
        sorted.sort();
        assert!((Some(5)..Some(9)).contains(&sorted[sorted.len() / 2]));
        assert!((Some(700)..=Some(1001)).contains(&sorted[sorted.len() - 1]));
    }
}

#[test]
fn a_policer_passes_its_bucket_and_then_its_rate_and_delays_nothing() {
    // With its headers each datagram has 1,000 bytes, and the bucket gains 100 between two.
    for delays in Probe::on(0, Line::new(80_000).policer(4550)).run(10_000, 10, 972) {
        assert!(delays.iter().flatten().all(|&delay| delay == 0));
        assert_eq!(runs(&delays, |delay| delay.is_some())[0], 4);
        assert_eq!(delays.iter().flatten().count(), 104);
    }
}

#[test]
fn the_same_seed_gives_the_same_faults_whatever_is_sent() {
    let lost = |seed, size| {
        let [up, _] = Probe::on(seed, Line::wifi().queue(ms(10))).run(20_000, 10, size);
        Vec::from_iter(up.iter().map(Option::is_none))
    };
    assert_eq!(lost(1, 8), lost(1, 20));
    assert_ne!(lost(1, 8), lost(2, 8));
}

#[test]
fn each_direction_follows_its_recording_and_starts_again_at_its_end() {
    let up: Recording = "30\n30\n100".parse().unwrap();
    let down: Recording = "0\n250".parse().unwrap();
    assert_eq!(up.duration(), ms(100));
    let probe = |size| {
        let probe = Probe::new(0, |control| {
            control.set_uplink_recording(&up);
            control.set_downlink_recording(&down);
        });
        probe.run(300, 50, size).map(|delays| Vec::from_iter(delays.into_iter().flatten()))
    };
    assert_eq!(probe(8), [[30, 50, 0, 50, 0, 50], [0, 200, 150, 100, 50, 0]]);
    // Three of these fit in two slots, so the second spills over and the fourth waits a lap.
    assert_eq!(probe(972), [[30, 50, 30, 50, 30, 50], [0, 200, 150, 100, 300, 250]]);
}

#[test]
fn a_recording_loads_as_people_save_it() {
    let clean: Recording = "0\n48\n48\n1250\n".parse().unwrap();
    for text in [
        "0\n48\n48\n1250",
        "0\r\n48\r\n48\r\n1250\r\n",
        "0\r48\r48\r1250\r",
        "\u{feff}0\r\n48\r\n\r\n48\r\n1250\r\n\r\n\r\n",
        "\n  0\n\t48 \n48\u{a0}\n   \n01250\n",
        "# On the train\n0\n48 # a tunnel\n48\n1250\n",
    ] {
        assert_eq!(text.parse::<Recording>().unwrap(), clean, "{text:?}");
    }
}

#[test]
fn a_bad_recording_is_an_error_that_names_its_line() {
    let junk = "x".repeat(100_000);
    for (text, at, cause) in [
        ("ms\n1\n", 1, "\"ms\" is not one whole number"),
        ("1\r\n\r\n2.5\r\n", 3, "\"2.5\""),
        ("1\r1,250\r", 2, "\"1,250\""),
        ("1\n2 3\n", 2, "\"2 3\""),
        ("5\n-7\n", 2, "\"-7\""),
        ("5\n9\n8\n", 3, "8 comes after 9"),
        ("1700000000000\n", 1, "over a day"),
        ("", 1, "no time above 0"),
        ("0\n0\n", 2, "no time above 0"),
        (&junk, 1, "xxx"),
    ] {
        let error = text.parse::<Recording>().unwrap_err();
        assert!(matches!(error, Error::Recording { line, .. } if line == at), "{error}");
        let message = error.to_string();
        assert!(message.contains(&format!("line {at}")) && message.contains(cause), "{message}");
        assert!(message.len() < 150, "{message}");
    }
}

#[test]
fn a_preset_parses_by_its_name_and_an_unknown_one_is_named() {
    for (text, line) in
        [("wifi", Line::wifi()), (" Wi-Fi\r\n", Line::wifi()), ("MOBILE", Line::mobile())]
    {
        assert_eq!(text.parse::<Line>().unwrap(), line);
    }
    let message = "wfi".parse::<Line>().unwrap_err().to_string();
    assert!(message.contains("\"wfi\"") && message.contains("wifi, mobile"), "{message}");
}

#[test]
fn a_line_that_makes_no_sense_is_an_error_that_names_the_direction_and_the_fault() {
    let mut game = Match::new(0, 1, clean(0));
    let [host] = game.first();
    let control = Probe::new(0, |_| {}).near.control();
    let wifi = Line::wifi();
    for (line, fault) in [
        (wifi.policer(1000), "policer"),
        (wifi.loss_bursts(ms(0), ms(0)..=ms(0)), "loss bursts"),
        (wifi.loss_bursts(ms(100), ms(50)..=ms(101)), "loss bursts"),
        (wifi.delay_spikes(ms(1000), ms(300)..=ms(100)), "spikes"),
        (wifi.delay_spikes(Duration::MAX, ms(0)..=Duration::MAX), "spikes"),
        (wifi.heavy_tail(ms(50), ms(5)), "heavy tail"),
        (wifi.heavy_tail(ms(5), Duration::MAX), "heavy tail"),
    ] {
        for (name, outcome) in [
            ("line", game.sim.set_line(host, line)),
            ("uplink", game.sim.set_uplink(host, line)),
            ("downlink", game.sim.set_downlink(host, line)),
            ("line", control.set_line(line)),
            ("uplink", control.set_uplink(line)),
            ("downlink", control.set_downlink(line)),
        ] {
            let message = outcome.unwrap_err().to_string();
            assert!(message.contains(&format!("the {name}'s {fault}")), "{message}");
        }
    }
}

#[test]
fn the_most_extreme_lines_and_times_cause_no_panic() {
    let longest = ms(59_999);
    let recording: Recording = "1\n1\n1".parse().unwrap();
    for period in [longest, Duration::MAX] {
        let line = Line::new(u64::MAX)
            .policer(u32::MAX)
            .competing(u64::MAX)
            .loss_bursts(period, ms(0)..=ms(0))
            .delay_spikes(period, longest..=longest)
            .heavy_tail(longest, longest);
        let Probe { mut near, mut far } = Probe::on(0, line);
        near.control().set_uplink_recording(&recording);
        for now in [ms(0), ms(1), ms(u64::MAX), Duration::MAX] {
            near.advance(now);
            near.send(&far.address(), &[0; 8]).unwrap();
        }
        drop(near);
        assert_eq!(std::iter::from_fn(|| far.receive(&mut [0; 8]).unwrap()).count(), 4);
    }
}

/// The longest that each of three machines goes without a datagram from the next, in milliseconds.
fn longest_silences(set_up: impl FnOnce(&mut Match)) -> [u64; 3] {
    let mut fight = Skirmish::new(0, 3, clean(50));
    set_up(&mut fight.game);
    let mut counts = [0; 3];
    let mut silences = [0; 3];
    let mut longest = [0; 3];
    for _ in 0..1500 {
        fight.play(20);
        let game = &fight.game;
        for index in 0..3 {
            let next = game.peer(game.seats[(index + 1) % 3]);
            let count = game.sim[game.seats[index]].peer_stats(next).unwrap().packets_received;
            silences[index] = if count == counts[index] { silences[index] + 20 } else { 0 };
            counts[index] = count;
            longest[index] = longest[index].max(silences[index]);
        }
    }
    longest
}

#[test]
fn on_sim_a_line_or_a_recording_hits_all_of_one_machines_traffic_and_no_others() {
    let [from_second, from_third, from_first] =
        longest_silences(|game| game.sim.set_line(game.seats[1], Line::wifi()).unwrap());
    assert!(from_second > 400 && from_third > 400 && from_first < 150);

    let gappy: Recording = "1\n1\n1\n1\n1\n1\n1\n1\n400".parse().unwrap();
    let up = longest_silences(|game| game.sim.set_uplink_recording(game.seats[1], &gappy).unwrap());
    assert!(up[0] > 350 && up[1] < 150 && up[2] < 150, "{up:?}");
    let down =
        longest_silences(|game| game.sim.set_downlink_recording(game.seats[1], &gappy).unwrap());
    assert!(down[0] < 150 && down[1] > 350 && down[2] < 150, "{down:?}");

    let lifted = longest_silences(|game| {
        let seat = game.seats[1];
        game.sim.set_line(seat, Line::wifi()).unwrap();
        game.sim.set_uplink_recording(seat, &gappy).unwrap();
        game.sim.set_line(seat, None).unwrap();
        game.sim.set_uplink_recording(seat, None).unwrap();
    });
    assert!(lifted.iter().all(|&silence| silence < 150), "{lifted:?}");
}
