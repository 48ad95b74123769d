//! What a joiner sends on its new link to ask for a place, and what the arbiter keeps of it.

use blake2::digest::Mac;
use serde::{Deserialize, Serialize};

use crate::identity::{HandshakeHash, Identity, PlayerId, PlayerKey, Profile};
use crate::values::{Limit, Refusal};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Application {
    profile: Profile,
    /// Shows that the joiner has the key of the player that its profile names.
    proof: [u8; 32],
}

impl Application {
    pub(super) fn new(identity: &Identity, challenge: PlayerId, link: HandshakeHash) -> Self {
        let proof = identity.key.proof(challenge, link, &identity.profile);
        Self { profile: identity.profile.clone(), proof: proof.finalize().into_bytes().into() }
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
    /// On the arbiter: the secret half of the challenge, and the link that the proof must name.
    Challenged(PlayerKey, HandshakeHash),
    Verified(Profile, Screening),
    /// The game's reason, which rides with the goodbye.
    Declined(String),
}

impl Candidacy {
    /// Checks an application, if one is awaited.
    pub(super) fn receive(&mut self, application: Application) -> Result<(), Refusal> {
        let Self::Challenged(secret, link) = self else { return Ok(()) };
        let Application { profile, proof } = application;
        if profile.data.len() > Limit::JoinData.max() {
            return Err(Refusal::OverLimit(Limit::JoinData));
        }
        let expected = secret.proof(profile.player, *link, &profile);
        expected.verify_slice(&proof).map_err(|_| Refusal::PlayerKey)?;
        *self = Self::Verified(profile, Screening::Unasked);
        Ok(())
    }
}
