//! A digest of the shared parts of a config and of the game's types, which the handshake compares.

use serde::{Deserialize, Serialize};

use super::fingerprint::fingerprint;
use super::hash::{Hash, digest};
use crate::config::Config;
use crate::game::Game;
use crate::values::{GameType, Refusal, WeaponId};

/// One digest per topic, so that a refusal can say which topic differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ConfigDigest {
    game: Hash,
    build: Hash,
    state_type: Hash,
    message_type: Hash,
    shot_type: Hash,
    match_type: Hash,
    tick_rate: u16,
    units: Hash,
    weapons: Hash,
    poses: Hash,
    fairness: Hash,
    /// A byte of each weapon's digest by id, or 0 for no weapon. A hello has no room for more.
    each_weapon: Vec<u8>,
}

impl ConfigDigest {
    pub(crate) fn of<G: Game>(config: &Config) -> Self {
        let poses: Vec<(_, Vec<_>)> = (config.poses.iter())
            .map(|(id, boxes)| (id, boxes.iter().map(|(p, r)| (p, r.centre(), r.size())).collect()))
            .collect();
        let mut each_weapon = Vec::new();
        for (id, weapon) in &config.weapons {
            each_weapon.resize(id.number().into(), 0);
            each_weapon.push(digest(&weapon.terms())[0].max(1));
        }
        Self {
            each_weapon,
            game: digest(&config.game),
            build: digest(&config.build),
            state_type: fingerprint::<G::State>(),
            message_type: fingerprint::<G::Message>(),
            shot_type: fingerprint::<G::Shot>(),
            match_type: fingerprint::<G::Match>(),
            tick_rate: config.rate.0,
            units: digest(&(config.step.0, config.push_per_second(), config.wrap)),
            weapons: digest(&Vec::from_iter(config.weapons.iter().map(|(id, w)| (id, w.terms())))),
            poses: digest(&poses),
            fairness: digest(&(config.rewind_cap, config.tolerance(), config.muzzle())),
        }
    }

    /// The first weapon that differs. With one byte for each, one difference in 255 goes unnoticed.
    pub(crate) fn differing_weapon(&self, other: &Self) -> Option<WeaponId> {
        let byte = |of: &Self, id: u8| of.each_weapon.get(usize::from(id)).copied().unwrap_or(0);
        (0..=u8::MAX).find(|&id| byte(self, id) != byte(other, id)).map(WeaponId::new)
    }

    /// The first topic on which a joiner differs from this host.
    pub(crate) fn difference(&self, joiner: &Self) -> Option<Refusal> {
        let rates = Refusal::TickRate { host: self.tick_rate, joiner: joiner.tick_rate };
        [
            (self.game != joiner.game, Refusal::Game),
            (self.build != joiner.build, Refusal::Build),
            (self.state_type != joiner.state_type, Refusal::Types(GameType::State)),
            (self.message_type != joiner.message_type, Refusal::Types(GameType::Message)),
            (self.shot_type != joiner.shot_type, Refusal::Types(GameType::Shot)),
            (self.match_type != joiner.match_type, Refusal::Types(GameType::Match)),
            (self.tick_rate != joiner.tick_rate, rates),
            (self.units != joiner.units, Refusal::Units),
            (self.weapons != joiner.weapons, Refusal::Weapons),
            (self.poses != joiner.poses, Refusal::Poses),
            (self.fairness != joiner.fairness, Refusal::Fairness),
        ]
        .into_iter()
        .find_map(|(differs, refusal)| differs.then_some(refusal))
    }
}
