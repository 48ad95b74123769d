//! The cryptography of a link, written down a second time.

use blake2::Blake2sMac256;
use blake2::digest::{KeyInit, Mac};
use curve25519_dalek::MontgomeryPoint;
use data_encoding::HEXLOWER;
use jostle::PlayerKey;
use snow::{Builder, HandshakeState, StatelessTransportState};

use super::format::{Greeting, PREFIX, Profile, VERSION, encode};

pub type Key = [u8; 32];

/// What a joiner with no room key calls with.
pub const WELL_KNOWN: Key = *b"jostle: the key that all may use";
pub const TAG: usize = 16;
/// What a handshake message adds to its payload: an ephemeral key and a tag.
const HANDSHAKE_OVERHEAD: usize = 32 + TAG;

/// One end of a handshake.
pub struct Handshake(HandshakeState);

impl Handshake {
    fn builder(key: &Key) -> Builder<'_> {
        const PROLOGUE: [u8; 8] = {
            let [low, high] = VERSION.to_le_bytes();
            [b'j', b'o', b's', b't', b'l', b'e', low, high]
        };
        let pattern = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s".parse().unwrap();
        Builder::new(pattern).psk(0, key).unwrap().prologue(&PROLOGUE).unwrap()
    }

    /// The caller's end, and its message.
    pub fn call(key: &Key, offer: &[u8]) -> (Self, Vec<u8>) {
        let mut caller = Self(Self::builder(key).build_initiator().unwrap());
        let message = caller.write(offer);
        (caller, message)
    }

    /// The listener's end and the offer, if a hello's `tagged` message was made with this key.
    pub fn listen(key: &Key, tagged: &[u8]) -> Option<(Self, Vec<u8>)> {
        let mut listener = Self(Self::builder(key).build_responder().unwrap());
        let offer = listener.read(tagged.split_last_chunk::<TAG>()?.0)?;
        Some((listener, offer))
    }

    pub fn write(&mut self, payload: &[u8]) -> Vec<u8> {
        let mut message = vec![0; payload.len() + HANDSHAKE_OVERHEAD];
        self.0.write_message(payload, &mut message).unwrap();
        message
    }

    pub fn read(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        let mut payload = vec![0; message.len()];
        let length = self.0.read_message(message, &mut payload).ok()?;
        payload.truncate(length);
        Some(payload)
    }

    pub fn finish(self) -> Cipher {
        let hash = self.0.get_handshake_hash().try_into().unwrap();
        Cipher { hash, keys: self.0.into_stateless_transport_mode().unwrap() }
    }
}

/// One end of an open link. It holds for the link's first 65,535 datagrams.
pub struct Cipher {
    pub hash: [u8; 32],
    keys: StatelessTransportState,
}

impl Cipher {
    /// Encrypts all but the prefix, and appends the tag.
    pub fn seal(&self, plain: &[u8]) -> Vec<u8> {
        let Some((prefix, body)) = plain.split_first_chunk() else { return plain.to_vec() };
        let mut sealed = vec![0; body.len() + TAG];
        self.keys.write_message(nonce(prefix), body, &mut sealed).unwrap();
        [&prefix[..], &sealed].concat()
    }

    pub fn open(&self, datagram: &[u8]) -> Option<Vec<u8>> {
        let (prefix, sealed) = datagram.split_first_chunk()?;
        let mut body = vec![0; sealed.len()];
        let length = self.keys.read_message(nonce(prefix), sealed, &mut body).ok()?;
        Some([prefix, &body[..length]].concat())
    }
}

fn nonce(&[.., low, high]: &[u8; PREFIX]) -> u64 {
    u16::from_le_bytes([low, high]).into()
}

fn mac(key: &Key, parts: &[&[u8]]) -> [u8; 32] {
    let mac = <Blake2sMac256 as KeyInit>::new(key.into());
    mac.chain_update(parts.concat()).finalize().into_bytes().into()
}

/// The hello that carries a caller's handshake message.
pub fn hello(key: &Key, dial: [u8; 8], cookie: [u8; 16], message: &[u8]) -> Greeting {
    let tag = mac(key, &[b"jostle hello", &dial, &cookie, message]);
    Greeting::Hello { dial, cookie, version: VERSION, offer: [message, &tag[..TAG]].concat() }
}

/// What shows, on the link with this hash, that a joiner has the key of the player that it names.
pub fn proof(player: &PlayerKey, challenge: Key, hash: [u8; 32], profile: &Profile) -> [u8; 32] {
    let secret = HEXLOWER.decode(player.to_string().as_bytes()).unwrap().try_into().unwrap();
    let shared = MontgomeryPoint(challenge).mul_clamped(secret);
    mac(&shared.0, &[b"jostle player", &hash, &encode(profile)])
}
