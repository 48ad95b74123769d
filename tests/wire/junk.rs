//! Datagrams that no member sent are counted, and cost the match nothing.

use jostle::MAX_DATAGRAM;
use rand_chacha::ChaCha12Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::checks::{GUEST, HOST, OTHER, SECOND, SEEDS};
use crate::model::brawl::{Mood, config};
use crate::model::party::{Party, Tapped};

fn below(random: &mut ChaCha12Rng, bound: usize) -> usize {
    random.next_u32() as usize % bound
}

/// Shows `spoil` each datagram that the guest sends the host while it talks. The result reaches the
/// host `late` frames after the genuine one was sent, from the guest's address and a stranger's.
#[track_caller]
fn assert_harmless(late: usize, spoil: impl Fn(Vec<u8>, &mut ChaCha12Rng) -> Vec<u8>) {
    for seed in SEEDS {
        let config = config().public(seed % 2 == 1);
        let mut party = Party::new(seed, &config, Mood::Calm, None).gather();
        party.play(SECOND);
        let mut random = ChaCha12Rng::seed_from_u64(seed);
        let host = party.address(HOST);
        let guest = party.address(GUEST);
        let mut stranger = party.sim.network().socket();
        let before = party.net(HOST).stats().packets_dropped;
        let mut said = Vec::new();
        let mut spoilt = Vec::new();
        let mut injected = 0;
        for frame in 0..late + 2 * SECOND as usize {
            said.push(format!("line {frame}"));
            party.net(GUEST).broadcast(&said[frame]).unwrap();
            party.traffic.clear();
            party.play(1);
            let genuine = party.traffic.drain(..).filter(|t| t.from == guest && t.to == host);
            let spoil = |Tapped { bytes, .. }| spoil(bytes, &mut random);
            spoilt.push(genuine.map(spoil).collect::<Vec<_>>());
            for bytes in frame.checked_sub(late).map_or(&[][..], |then| &spoilt[then]) {
                for from in [&guest, &stranger.address()] {
                    party.sim.network().inject(from, &host, bytes);
                    injected += 1;
                }
            }
        }
        party.play(SECOND / 2);
        assert!(injected > 200, "only {injected} datagrams were injected");
        assert_eq!(party.net(HOST).stats().packets_dropped - before, injected);
        assert_eq!(party.heard(HOST), said);
        let answer = jostle::Transport::receive(&mut stranger, &mut [0; MAX_DATAGRAM]).unwrap();
        assert_eq!(answer, None);
        party.assert_playing(&[HOST, GUEST, OTHER]);
    }
}

#[test]
fn random_bytes_of_any_length_are_dropped() {
    assert_harmless(0, |_, random| {
        let mut bytes = vec![0; below(random, 2 * MAX_DATAGRAM)];
        random.fill_bytes(&mut bytes);
        bytes
    });
}

#[test]
fn truncated_datagrams_are_dropped() {
    assert_harmless(0, |bytes, random| bytes[..below(random, bytes.len())].to_vec());
}

#[test]
fn lengthened_datagrams_are_dropped() {
    assert_harmless(0, |bytes, random| [bytes, vec![0; 1 + below(random, MAX_DATAGRAM)]].concat());
}

#[test]
fn datagrams_with_one_bit_altered_are_dropped() {
    assert_harmless(0, |mut bytes, random| {
        let bit = below(random, 8 * bytes.len());
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
}

#[test]
fn datagrams_replayed_soon_are_dropped() {
    assert_harmless(5, |bytes, _| bytes);
}

#[test]
fn datagrams_replayed_from_beyond_the_replay_window_are_dropped() {
    assert_harmless(200, |bytes, _| bytes);
}

/// The copy is taken and the original dropped, but the link's traffic is not drawn to the copier.
#[test]
fn a_copy_that_overtakes_its_original_counts_once() {
    assert_harmless(0, |bytes, _| bytes);
}
