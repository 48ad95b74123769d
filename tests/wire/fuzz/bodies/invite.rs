//! The parsers of invites, room codes and room keys.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use data_encoding::BASE32_NOPAD;
use jostle::{Address, Invite, RoomCode, RoomKey};

/// If `text` parses, what it gave must print as something that parses to the same.
fn check<T: FromStr + Display + Debug + PartialEq>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
}

pub fn run(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    check::<Invite>(&text);
    check::<RoomCode>(&text);
    check::<RoomKey>(&text);

    // No mutation gets past the checksum, so the input is also tried behind a correct one.
    let summed = [input, &crc32fast::hash(input).to_le_bytes()].concat();
    check::<Invite>(&format!("jostle-{}", BASE32_NOPAD.encode(&summed)));

    if let Ok(address) = Address::from_bytes(input) {
        assert!(address.to_string().is_ascii());
        let invite = Invite::new(address, input.first_chunk().copied().map(RoomKey::from_bytes));
        assert_eq!(format!(" \"{invite}\"\r\n").parse().ok(), Some(invite));
    }
}

/// Inputs to start from.
pub fn samples() -> Vec<Vec<u8>> {
    let key = RoomKey::from_bytes(std::array::from_fn(|i| i as u8 * 7));
    let address = Address::from(std::net::SocketAddr::from(([192, 0, 2, 7], 7777)));
    vec![
        format!("“{}”\n", Invite::new(&address, key.clone())).into_bytes(),
        Invite::new(&address, None).to_string().into_bytes(),
        b"join K7QF-9XMD-2PHK!".to_vec(),
        format!("0x{key}").into_bytes(),
        [&[1, 8], address.as_bytes(), &[1], key.as_bytes()].concat(),
        address.as_bytes().to_vec(),
    ]
}
