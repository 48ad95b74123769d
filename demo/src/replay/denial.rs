//! A hit that did not count: what its shooter saw, where the target was, and why.

use glam::Vec2;
use jostle::{Denial, Error, MatchTime, Picture, Rect};

use super::reel::{Claim, Reel};
use crate::brawl::state::State;
use crate::units::{Pixels, TICK_RATE};

#[derive(Clone, Debug)]
pub struct DeniedHit {
    /// The index of the shooter's recording.
    pub reel: usize,
    pub claim: Claim,
    pub reason: Denial,
    /// Where the target's owner had it in that tick, if a recording tells.
    pub really_at: Option<Rect>,
    /// Such as "Ember's laser on Tide".
    pub attack: String,
}

impl DeniedHit {
    pub fn story(&self) -> String {
        let seen = Vec2::from(self.claim.seen_at.centre());
        let apart = self.really_at.map(|real| Pixels::rounded(seen.distance(real.centre().into())));
        let place = apart.map(|apart| format!(" It was {apart} from where the shooter saw it."));
        format!("{} did not count: {}.{}", self.attack, self.reason, place.unwrap_or_default())
    }
}

/// They are in order of time.
pub fn explain_all(reels: &mut [Reel]) -> Result<Vec<DeniedHit>, Error> {
    let mut all = Vec::new();
    for reel in 0..reels.len() {
        for (claim, reason) in std::mem::take(&mut reels[reel].denied) {
            let attack = attack(&mut reels[reel], &claim)?;
            let really_at = match as_its_owner_had_it(reels, &claim)? {
                None => as_it_was_drawn_later(&mut reels[reel], &claim)?,
                known => known,
            };
            all.push(DeniedHit { reel, claim, reason, really_at, attack });
        }
    }
    all.sort_by_key(|hit| hit.claim.tick);
    Ok(all)
}

fn attack(shooter: &mut Reel, claim: &Claim) -> Result<String, Error> {
    shooter.screening.replay.seek(claim.tick)?;
    let state = shooter.screening.replay.object(claim.target).map(|target| *target.state());
    let target = match (state, state.and_then(|state| state.contestant(claim.target))) {
        (_, Some(who)) => shooter.cast.name(who),
        (Some(State::Ball), _) => "the ball".into(),
        _ => "the creep".into(),
    };
    let weapon = claim.weapon.map_or("shot".into(), |it| format!("{it:?}").to_lowercase());
    Ok(format!("{}'s {weapon} on {target}", shooter.name()))
}

fn as_its_owner_had_it(reels: &mut [Reel], claim: &Claim) -> Result<Option<Rect>, Error> {
    let replays = reels.iter_mut().map(|reel| &mut reel.screening.replay);
    for replay in replays.filter(|replay| replay.span().contains(&claim.tick)) {
        replay.seek(claim.tick)?;
        if let Some(target) = replay.object(claim.target).filter(|target| target.is_own()) {
            return Ok(Some(target.rect()));
        }
    }
    Ok(None)
}

/// The shooter's own picture gets to that tick one view delay later.
fn as_it_was_drawn_later(shooter: &mut Reel, claim: &Claim) -> Result<Option<Rect>, Error> {
    let replay = &mut shooter.screening.replay;
    replay.seek(claim.tick)?;
    let link = replay.object(claim.target).and_then(|target| replay.peer_stats(target.owner()));
    let Some(link) = link else { return Ok(None) };
    let delay = link.view_delay.as_secs_f64() * TICK_RATE as f64;
    replay.seek(MatchTime::from(claim.tick) + delay.round())?;
    Ok(replay.object(claim.target).map(|target| target.rect()))
}
