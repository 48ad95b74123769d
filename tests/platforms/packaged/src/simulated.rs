//! A long match in virtual time, on a bad network. A fourth peer joins late, and the host leaves.

use std::time::Duration;

use jostle::sim::Sim;
use jostle::{Error, Lag, Status};

use crate::arena::raft;
use crate::peer::Peer;
use crate::rules::{RingOut, config};
use crate::{Outcome, ensure};

fn run(sim: &mut Sim<RingOut>, peers: &mut [Peer], seconds: u64) -> Result<(), Error> {
    sim.play(Duration::from_secs(seconds), |seat, net, now| peers[seat.index()].frame(net, now))
}

pub fn play(seed: u64) -> Outcome {
    let (mut sim, mut peers) = (Sim::new(seed), <[Peer; 4]>::default());
    let lag = Lag::round_trip(Duration::from_millis(150)).jitter(Duration::from_millis(10));
    sim.set_lag(lag.loss(0.05))?;
    let host = sim.host(config())?;
    let (second, third) = (sim.join(host, config())?, sim.join(host, config())?);
    run(&mut sim, &mut peers, 30)?;

    let late = sim.join(third, config())?;
    run(&mut sim, &mut peers, 20)?;
    sim[host].leave();
    run(&mut sim, &mut peers, 20)?;
    peers.iter_mut().for_each(|peer| peer.resting = true);
    run(&mut sim, &mut peers, 10)?;

    let stayers = [second, third, late].map(|seat| &sim[seat]);
    let score = sim[late].match_state();
    let contacts: u32 = peers.iter().map(|peer| peer.contacts).sum();
    let blocked: u32 = peers.iter().map(|peer| peer.shots_blocked).sum();
    println!("sim: {contacts} contacts, {blocked} shots blocked, {score:?}");

    ensure(sim[host].status() == Status::Closed, "the host has left")?;
    for net in stayers {
        ensure(net.match_state() == score, "the scores agree")?;
        ensure(net.start() == sim[late].start(), "the starts agree")?;
        let raft = raft(net).ok_or("the raft has gone with the host")?;
        ensure(Some(raft.owner()) == net.arbiter(), "the new arbiter has the raft")?;
        ensure(raft.velocity()[0] != 0.0, "the raft drifts on")?;
    }
    ensure(contacts > 0 && blocked > 0, "archers touch, and shields block")?;
    ensure(score.headshots > 0 && score.blasts > 0, "arrows and bombs hit")?;
    ensure(!score.falls.is_empty(), "someone falls")
}
