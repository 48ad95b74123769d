//! What makes a datagram genuine: Noise with a room key, a salted checksum without one.

use blake2::Blake2sMac256;
use blake2::digest::{KeyInit, Mac};
use snow::{Builder, HandshakeState, StatelessTransportState};

use super::greeting::{Cookie, WIRE_VERSION};
use crate::values::{MAX_DATAGRAM, Malformed, RoomKey, Token};

/// Fresh ephemeral keys on both sides, authenticated by the room key from the first message on.
const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// The size of Noise's authentication tag.
pub(super) const TAG: usize = 16;
/// For fewer bytes, as in most datagrams, crc32fast reads large tables that are not in the cache.
const CRC_BLOCK: usize = 16;

pub(super) enum Seal {
    /// Catches damaged datagrams, and those of a sender that did not see the handshake.
    /// It holds the salt of what is sent. That of the other direction is its inverse, so that a
    /// reflected datagram fails.
    Checksum(u32),
    Noise(Box<StatelessTransportState>),
}

fn checksum(salt: u32, number: u64, body: &[u8]) -> [u8; 4] {
    let (mut initial, mut body, mut block) = (salt ^ number as u32, body, [0; CRC_BLOCK]);
    // A register of zero stays so over leading zeros, and its real value can be added to the first
    // four bytes instead. So this gives the same sum.
    if let Some(start) = CRC_BLOCK.checked_sub(body.len())
        && let Some((&first, rest)) = body.split_first_chunk()
    {
        block[start..][..4].copy_from_slice(&(u32::from_le_bytes(first) ^ !initial).to_le_bytes());
        block[start + 4..].copy_from_slice(rest);
        (initial, body) = (!0, &block);
    }
    let mut hasher = crc32fast::Hasher::new_with_initial(initial);
    hasher.update(body);
    hasher.finalize().to_le_bytes()
}

impl Seal {
    /// Seals `datagram[from..]`. The packet number is the nonce, and is never used twice.
    #[inline]
    pub(super) fn close(&self, number: u64, datagram: &mut Vec<u8>, from: usize) {
        match self {
            Self::Checksum(ours) => {
                let sum = checksum(*ours, number, &datagram[from..]);
                datagram.extend_from_slice(&sum);
            }
            Self::Noise(noise) => {
                let mut sealed = [0; MAX_DATAGRAM];
                let length = noise.write_message(number, &datagram[from..], &mut sealed);
                datagram.truncate(from);
                datagram.extend_from_slice(&sealed[..length.unwrap_or(0)]);
            }
        }
    }

    #[inline]
    pub(super) fn open<'a>(
        &self,
        number: u64,
        sealed: &'a [u8],
        plain: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], Malformed> {
        match self {
            Self::Checksum(ours) => {
                let (body, sum) = sealed.split_last_chunk().ok_or(Malformed)?;
                (checksum(!*ours, number, body) == *sum).then_some(body).ok_or(Malformed)
            }
            Self::Noise(noise) => {
                plain.resize(sealed.len(), 0);
                let length = noise.read_message(number, sealed, plain).map_err(|_| Malformed)?;
                Ok(&plain[..length])
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HandshakeRole {
    Dialer,
    Listener,
}

/// The two messages that lead to a seal. Ephemeral keys always come from the operating system.
pub(super) struct KeyExchange {
    role: HandshakeRole,
    noise: Option<Box<HandshakeState>>,
}

impl KeyExchange {
    pub(super) fn new(role: HandshakeRole, key: Option<&RoomKey>) -> Option<Self> {
        let Some(key) = key else { return Some(Self { role, noise: None }) };
        let prologue = [b"jostle".as_slice(), &WIRE_VERSION.to_le_bytes()].concat();
        let builder = Builder::new(PATTERN.parse().ok()?).psk(0, key.as_bytes()).ok()?;
        let builder = builder.prologue(&prologue).ok()?;
        let noise = match role {
            HandshakeRole::Dialer => builder.build_initiator(),
            HandshakeRole::Listener => builder.build_responder(),
        };
        Some(Self { role, noise: Some(Box::new(noise.ok()?)) })
    }

    /// The first byte says whether the rest is encrypted.
    pub(super) fn write(&mut self, payload: &[u8]) -> Option<Vec<u8>> {
        let Some(noise) = &mut self.noise else { return Some([&[0], payload].concat()) };
        let mut message = vec![1; MAX_DATAGRAM];
        let length = noise.write_message(payload, &mut message[1..]).ok()?;
        message.truncate(1 + length);
        Some(message)
    }

    pub(super) fn read(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        match (&mut self.noise, message.split_first()?) {
            (None, (0, payload)) => Some(payload.to_vec()),
            (Some(noise), (1, sealed)) => {
                let mut payload = vec![0; sealed.len()];
                let length = noise.read_message(sealed, &mut payload).ok()?;
                payload.truncate(length);
                Some(payload)
            }
            _ => None,
        }
    }

    pub(super) fn finish(self, salt: u32) -> Option<Seal> {
        let ours = if self.role == HandshakeRole::Dialer { salt } else { !salt };
        match self.noise {
            None => Some(Seal::Checksum(ours)),
            Some(noise) => Some(Seal::Noise(Box::new(noise.into_stateless_transport_mode().ok()?))),
        }
    }
}

/// With a room key, what ends a hello's offer. The cookie names the caller's address, so a recorded
/// hello is of no use from another, or once the cookie has expired.
pub(super) fn hello_tag(key: &RoomKey, dial: Token, cookie: Cookie, offer: &[u8]) -> Blake2sMac256 {
    <Blake2sMac256 as KeyInit>::new(key.as_bytes().into())
        .chain_update(b"jostle hello")
        .chain_update(dial.0)
        .chain_update(cookie.0)
        .chain_update(offer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_of_a_short_body_is_its_plain_crc() {
        let bytes = Vec::from_iter(200..=240);
        for body in (0..bytes.len()).map(|length| &bytes[..length]) {
            let mut plain = crc32fast::Hasher::new_with_initial(0xdead_beef ^ 7);
            plain.update(body);
            assert_eq!(checksum(0xdead_beef, 7, body), plain.finalize().to_le_bytes());
        }
    }
}
