//! Lines that drop whatever exceeds their rate, and lines that only look like that.

use jostle::{Event, Line};

use crate::support::*;

#[test]
fn a_large_message_behind_a_policer_takes_only_what_is_spare() {
    for seed in 0..3 {
        let mut fight = Skirmish::new(seed, 4, clean(50).jitter(ms(2)));
        let [sender, receiver] = fight.game.first();
        fight.game.sim.set_uplink(sender, Line::new(128_000).policer(16_000)).unwrap();
        let (to, sent) = (fight.game.peer(receiver), fight.watch(sender));
        fight.game.sim[sender].send_to(to, &Note::Blob(vec![7; 100_000])).unwrap();
        let took = fight.until(|game| !game[receiver].notes().is_empty());
        let offered = sent().iter().map(|it| it.bits).sum::<usize>() as f64 / took.as_secs_f64();
        let hits = fight.take_hits();
        println!("{offered:.0} bit/s for {took:.1?}, {hits:?}");
        assert!(offered < 1.25 * 128_000.0 && hits.share() >= 0.98, "seed {seed}");
    }
}

#[test]
fn messages_get_through_a_policer_that_the_states_alone_would_fill() {
    // The longest wait of a message in each run, in ms.
    let mut waits = Vec::new();
    let mut total = Hits::default();
    for seed in 0..20 {
        let mut fight = Skirmish::new(seed, 4, clean(50).jitter(ms(1)));
        let [others @ .., sender] = fight.game.first::<4>();
        fight.game.sim.set_uplink(sender, Line::new(64_000).policer(3000)).unwrap();
        let mut longest = 0;
        for count in 1..=100_usize {
            fight.game.sim[sender].broadcast(&Note::Number(0)).unwrap();
            fight.play(200);
            let fewest = others.iter().map(|&seat| fight.game[seat].notes().len()).min().unwrap();
            longest = longest.max(200 * (count - fewest));
        }
        let hits = fight.take_hits();
        total.confirmed += hits.confirmed;
        total.denied += hits.denied;
        waits.push(longest);
    }
    waits.sort_unstable();
    println!("{waits:?}, {total:?}");
    assert!(total.share() >= 0.98);
    assert!(waits[waits.len() / 2] <= 2000 && waits[waits.len() - 1] <= 6000, "{waits:?}");
}

#[test]
fn random_loss_and_bursts_of_loss_do_not_slow_a_sender() {
    let lines = [(0.0, None), (0.1, None), (0.2, None), (0.3, None), (0.05, Some(Line::wifi()))];
    for seed in 0..4 {
        let rates = lines.map(|(loss, line)| {
            let mut fight = Skirmish::new(seed, 2, clean(50).loss(loss));
            let [_, guest] = fight.game.first();
            fight.game.sim.set_line(guest, line).unwrap();
            let sent = fight.watch(guest);
            fight.play(120_000);
            sent().len() as f64 / 120.0
        });
        println!("{rates:.1?} datagrams a second");
        assert!(rates.iter().all(|&rate| rate > 0.98 * rates[0]), "seed {seed}");
    }
}

#[test]
fn a_link_that_passes_no_message_is_stalled_until_it_does() {
    let mut game = Match::new(1, 2, clean(50));
    let [host, guest] = game.first();
    game.sim.network().set_filter(|datagram| datagram.bytes.len() < 100);
    game.sim[guest].broadcast(&Note::Blob(vec![7; 200])).unwrap();
    let has_stalled = |game: &Match| !seen!(game[guest], Event::Stalled { .. } => ()).is_empty();
    assert!(game.until("the stall", has_stalled) < 3500);
    game.sim.network().set_filter(|_| true);
    game.wait(1000);
    assert_eq!(seen!(game[guest], Event::Resumed { .. } => ()).len(), 1);
    assert_eq!(game[host].notes().len(), 1);
}
