//! What a joiner sends on its new link to ask for a place, and what the arbiter keeps of it.

use blake2::digest::Mac;
use serde::{Deserialize, Serialize};

use crate::values::{Config, Limit, PlayerId, PlayerKey, Profile, Refusal, Token};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Application {
    profile: Profile,
    /// Shows that the joiner has the key of the player that its profile names.
    proof: Option<[u8; 32]>,
}

impl Application {
    pub(super) fn new(config: &Config, token: Token, challenge: Option<PlayerId>) -> Self {
        let (profile, key) = (config.admission.profile.clone(), &config.admission.player_key);
        let proof = key
            .as_ref()
            .zip(challenge)
            .map(|(key, challenge)| key.proof(challenge, token, &profile));
        Self { proof: proof.map(|proof| proof.finalize().into_bytes().into()), profile }
    }
}

/// How far the arbiter's game has got with a joiner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Screening {
    Unasked,
    Asked,
    Accepted,
}

/// How far a joiner's application has got, on either end of its link.
#[derive(Default)]
pub(super) enum Candidacy {
    #[default]
    None,
    /// On the joiner: it rides in every datagram until the welcome begins.
    Sending(Application),
    /// On the arbiter: the secret half of the challenge.
    Challenged(PlayerKey),
    Verified(Profile, Screening),
    /// The game's reason, which rides with the goodbye.
    Declined(String),
}

impl Candidacy {
    /// Checks an application, if one is awaited.
    pub(super) fn receive(
        &mut self,
        token: Token,
        Application { profile, proof }: Application,
    ) -> Result<(), Refusal> {
        let Self::Challenged(secret) = self else { return Ok(()) };
        let proven = |player| {
            proof.is_some_and(|proof| {
                secret.proof(player, token, &profile).verify_slice(&proof).is_ok()
            })
        };
        if profile.data.len() > Limit::JoinData.max() {
            return Err(Refusal::OverLimit(Limit::JoinData));
        } else if !profile.player.is_none_or(proven) {
            return Err(Refusal::PlayerKey);
        }
        *self = Self::Verified(profile, Screening::Unasked);
        Ok(())
    }
}
