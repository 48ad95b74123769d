//! The whole receive path of a live match, in which one member follows a script of faults.
//!
//! An input is a byte that picks the faulty member, and then postcard-encoded [`Step`]s. Every peer
//! keeps ticking, colliding and shooting, and reads all that a game can read.

use std::hint::black_box;
use std::time::Duration;

use jostle::{Address, Config, Error, Event, Lag, Motion, Rule, Session, View};
use serde::{Deserialize, Serialize};

use crate::model::brawl::{self, Brawl, Mood};
use crate::model::format::take;
use crate::model::member::{Edit, Fault};
use crate::model::party::Party;

/// Bounds on one input's work, so that a timeout means a hang in the crate.
const MAX_STEPS: usize = 48;
const MAX_FRAMES: u32 = 240;
const MAX_PEERS: usize = 5;
/// Frames after the script, in which its last faults arrive and take effect.
const AFTERMATH: u32 = 16;

/// Peers are named by their place, modulo how many there are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Play(u8),
    ToAll(Fault),
    ToOne(u8, Fault),
    /// Raw bytes from an address that is not in the match.
    Stranger(u8, Vec<u8>),
    /// The datagram that was sent this many before the last, changed and not sealed again.
    Replay(u16, Edit),
    Honest(u8, Act),
}

/// What happens in any match, and what faults must mix with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Act {
    Invite,
    Leave,
    Crash,
    Kick,
    Request,
    Despawn,
    Respawn,
    Ride,
    Ready,
    Align,
    Uncompensate,
    Predict,
    CutPath,
}

/// Short waits, so that a stall, a timeout and a start all fit in one input.
fn config() -> Config {
    let ms = Duration::from_millis;
    let config = brawl::config().move_sync(4).cull_distance(300.0).countdown(ms(100));
    config.stall_after(ms(300)).timeout(ms(1000)).min_peers(2)
}

pub fn party(faulty: usize) -> Party {
    Party::new(0, &config(), Mood::Wild, Some(faulty)).gather()
}

pub fn run(input: &[u8]) {
    let Some((&faulty, script)) = input.split_first() else { return };
    perform(&mut party(usize::from(faulty) % 3), script);
}

pub fn perform(party: &mut Party, mut script: &[u8]) {
    let (mut steps, mut frames) = (0, MAX_FRAMES);
    while steps < MAX_STEPS && !script.is_empty() {
        let Some(step) = take(&mut script) else {
            script = &script[1..];
            continue;
        };
        steps += 1;
        let count = party.seats.len();
        let place = |number: u8| usize::from(number) % count;
        match step {
            Step::Play(wanted) => {
                let allowed = frames.min(u32::from(wanted % 64));
                frames -= allowed;
                play(party, allowed);
            }
            Step::ToAll(fault) => party.commit(None, fault),
            Step::ToOne(to, fault) => party.commit(Some(place(to)), fault),
            Step::Stranger(to, bytes) => {
                let from = Address::from_bytes(&[to]).expect("one byte is a valid address");
                party.sim.network().inject(&from, &party.address(place(to)), &bytes);
            }
            Step::Replay(back, edit) => {
                let sent = party.traffic.len();
                let mut old = party.traffic[sent - 1 - usize::from(back) % sent].clone();
                edit.apply(&mut old.bytes);
                party.sim.network().inject(&old.from, &old.to, &old.bytes);
            }
            // A peer that is out of the match cannot act, and says so.
            Step::Honest(who, what) => drop(act(party, place(who), what)),
        }
    }
    play(party, AFTERMATH);
}

fn play(party: &mut Party, frames: u32) {
    for _ in 0..frames {
        party.play(1);
        party.seats.iter().for_each(|&seat| look(&party.sim[seat]));
        party.events.iter_mut().flat_map(|log| log.drain(..)).for_each(|event| hear(&event));
    }
}

/// No peer may hand a game a number that would poison its own physics.
fn finite(what: &str, vector: [f32; 2]) {
    assert!(vector.iter().all(|part| part.is_finite()), "{what} is {vector:?}");
}

fn hear(event: &Event<Brawl>) {
    let vectors = match event {
        Event::Fired(fired) => [fired.origin, fired.direction],
        Event::Impact(impact) => [impact.origin, impact.point],
        Event::Hit(hit) | Event::HitProposed { hit, .. } => [hit.point, hit.direction],
        _ => return,
    };
    vectors.into_iter().for_each(|vector| finite("a vector in an event", vector));
}

/// Reads what a game draws.
fn look(net: &Session<Brawl>) {
    for drawn in net.objects() {
        let earlier = net.history(drawn.id(), net.match_time() - 7.5);
        for object in [Some(drawn), earlier].into_iter().flatten() {
            finite("an object's position", object.smooth_position());
            finite("an object's velocity", object.velocity());
            finite("an object's latest position", object.latest_motion().position());
            black_box((object.state(), object.latest_state(), object.hitboxes().count()));
        }
    }
    for shot in net.projectiles() {
        finite("a projectile's position", shot.smooth_position);
        finite("a projectile's velocity", shot.velocity);
    }
    black_box((net.contacts().count(), net.stats(), net.drawn_time(), net.rate_hint()));
    black_box(net.peers().filter_map(|peer| net.peer_stats(peer)).count());
}

fn act(party: &mut Party, place: usize, what: Act) -> Result<(), Error> {
    let (seat, next) = (party.seats[place], party.seats[(place + 1) % party.seats.len()]);
    let fighter = party.players[place].fighter.ok_or(Error::NotInMatch)?;
    let neighbour = party.sim[next].me().ok_or(Error::NotInMatch);
    let net = &mut party.sim[seat];
    let last_of = |net: &Session<Brawl>, own: bool| {
        let last = net.objects().filter(|object| object.is_own() == own).last();
        last.map(|object| object.id()).ok_or(Error::NotInMatch)
    };
    match what {
        Act::Invite if party.seats.len() < MAX_PEERS => drop(party.join(place, config())),
        Act::Invite => {}
        Act::Leave => net.leave(),
        Act::Crash => party.sim.crash(seat)?,
        Act::Kick => net.kick(neighbour?, "")?,
        Act::Request => net.request(last_of(net, false)?)?,
        Act::Despawn => net.despawn(last_of(net, true)?)?,
        Act::Respawn => net.respawn(fighter, [0.0, 0.0])?,
        Act::Ride => {
            let motion = Motion::at([0.0, -80.0]).with_platform(last_of(net, false)?);
            net.update(last_of(net, true)?, motion, &[1; 4])?;
        }
        Act::Ready => net.set_ready(true)?,
        Act::Align => net.set_rule(Rule::Aligned)?,
        Act::Uncompensate => net.set_lag_compensation(false)?,
        Act::Predict => net.set_view(View::Predicted),
        Act::CutPath => party.sim.set_path(seat, next, Lag::default().loss(1.0))?,
    }
    Ok(())
}
