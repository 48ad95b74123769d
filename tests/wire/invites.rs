//! An invite survives being pasted, and says so when it has not.

use std::net::SocketAddr;

use jostle::{Address, Error, Invite, Limit, RoomKey};

const KEY: RoomKey = RoomKey::from_bytes(*b"thirty-two bytes of a test's key");

fn invites() -> Vec<Invite> {
    let socket = |text: &str| Address::from(text.parse::<SocketAddr>().unwrap());
    let longest = Address::from_bytes(&[0xab; Limit::AddressSize.max()]).unwrap();
    let addresses = [socket("192.0.2.7:7777"), socket("[2001:db8::1]:65535"), longest];
    addresses.iter().flat_map(|to| [Invite::new(to, None), Invite::new(to, KEY)]).collect()
}

fn pasted(word: &str) -> [String; 9] {
    let (start, end) = word.split_at(word.len() / 2);
    [
        word.to_string(),
        format!("  {word}\t"),
        format!("{word}\r\n"),
        format!("\"{word}\""),
        format!("'{word}'\n"),
        format!("“{word}”."),
        format!("<{word}>"),
        format!("{start}\r\n  {end}"),
        word.to_uppercase(),
    ]
}

/// Players keep invites, so every later release must read this one.
#[test]
fn an_invite_of_format_1_parses() {
    let word =
        "jostle-aeegs4gaaabaohtbaf2gq2lsor4s25dxn4qge6lumvzsa33gebqsa5dfon2co4zannsxscqs5ara";
    let host: SocketAddr = "192.0.2.7:7777".parse().unwrap();
    assert_eq!(word.parse::<Invite>().unwrap(), Invite::new(host, KEY));
}

#[test]
fn an_invite_survives_spaces_quotes_line_ends_and_capitals() {
    for invite in invites() {
        for text in pasted(&invite.to_string()) {
            assert_eq!(text.parse::<Invite>().unwrap(), invite, "{text:?}");
        }
    }
}

#[test]
fn a_key_survives_spaces_quotes_line_ends_and_capitals() {
    for text in pasted(&KEY.to_string()) {
        assert_eq!(text.parse::<RoomKey>().unwrap(), KEY, "{text:?}");
    }
}

#[test]
fn an_invite_that_is_cut_short_or_mistyped_is_an_error() {
    for text in invites().iter().map(Invite::to_string) {
        for place in 0..text.len() {
            let (start, end) = text.split_at(place);
            let typo =
                format!("{start}{}{}", if end.starts_with('a') { 'b' } else { 'a' }, &end[1..]);
            for damaged in [start, &typo] {
                let outcome = damaged.parse::<Invite>();
                assert!(matches!(outcome, Err(Error::Parse { .. })), "{damaged}: {outcome:?}");
            }
        }
    }
}

#[test]
fn debug_output_does_not_show_the_key() {
    let shown = format!("{:?}", Invite::new(Address::from_bytes(b"host").unwrap(), KEY));
    assert!(!shown.contains(&KEY.to_string()) && !shown.contains(&format!("{:?}", KEY.as_bytes())));
}
