//! What keeps a datagram secret and shows that it is genuine: Noise, under the room key.

use blake2::Blake2sMac256;
use blake2::digest::{KeyInit, Mac};
use snow::{Builder, HandshakeState, StatelessTransportState};

use super::greeting::{Cookie, WIRE_VERSION};
use crate::codec::Malformed;
use crate::identity::{HandshakeHash, RoomKey};
use crate::values::{MAX_DATAGRAM, Token};

/// Fresh ephemeral keys on both sides, authenticated by the room key from the first message on.
const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// The size of Noise's authentication tag.
pub(super) const TAG: usize = 16;

/// The keys of one link, one for each direction.
pub(super) struct Seal(Box<StatelessTransportState>);

impl Seal {
    /// Encrypts `plain` into `sealed`, which must be [`TAG`] bytes longer, and returns how many
    /// bytes it wrote. The packet number is the nonce, and is never used twice.
    pub(super) fn close(&self, number: u64, plain: &[u8], sealed: &mut [u8]) -> usize {
        self.0.write_message(number, plain, sealed).unwrap_or(0)
    }

    /// Decrypts `sealed` into the start of `plain`. It fails if the datagram is not genuine.
    pub(super) fn open<'a>(
        &self,
        number: u64,
        sealed: &[u8],
        plain: &'a mut [u8],
    ) -> Result<&'a [u8], Malformed> {
        let length = self.0.read_message(number, sealed, plain).map_err(|_| Malformed)?;
        Ok(&plain[..length])
    }
}

#[derive(Clone, Copy)]
pub(super) enum HandshakeRole {
    Dialer,
    Listener,
}

/// The two messages that lead to a seal. Ephemeral keys always come from the operating system.
pub(super) struct KeyExchange(Box<HandshakeState>);

impl KeyExchange {
    pub(super) fn new(role: HandshakeRole, key: &RoomKey) -> Option<Self> {
        let prologue = [b"jostle".as_slice(), &WIRE_VERSION.to_le_bytes()].concat();
        let builder = Builder::new(PATTERN.parse().ok()?).psk(0, key.as_bytes()).ok()?;
        let builder = builder.prologue(&prologue).ok()?;
        let noise = match role {
            HandshakeRole::Dialer => builder.build_initiator(),
            HandshakeRole::Listener => builder.build_responder(),
        };
        Some(Self(Box::new(noise.ok()?)))
    }

    pub(super) fn write(&mut self, payload: &[u8]) -> Option<Vec<u8>> {
        let mut message = vec![0; MAX_DATAGRAM];
        let length = self.0.write_message(payload, &mut message).ok()?;
        message.truncate(length);
        Some(message)
    }

    pub(super) fn read(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        let mut payload = vec![0; message.len()];
        let length = self.0.read_message(message, &mut payload).ok()?;
        payload.truncate(length);
        Some(payload)
    }

    pub(super) fn finish(self) -> Option<(Seal, HandshakeHash)> {
        let hash = HandshakeHash(self.0.get_handshake_hash().try_into().ok()?);
        let keys = self.0.into_stateless_transport_mode().ok()?;
        Some((Seal(Box::new(keys)), hash))
    }
}

/// What ends a hello's offer, and shows which key it was made with. The cookie names the caller's
/// address, so a recorded hello is of no use from another, or once the cookie has expired.
pub(super) fn hello_tag(key: &RoomKey, dial: Token, cookie: Cookie, offer: &[u8]) -> Blake2sMac256 {
    <Blake2sMac256 as KeyInit>::new(key.as_bytes().into())
        .chain_update(b"jostle hello")
        .chain_update(dial.0)
        .chain_update(cookie.0)
        .chain_update(offer)
}
