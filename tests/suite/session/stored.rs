//! Players keep invites and keys, so what earlier releases printed must open in every later one.
//!
//! Each text here was printed by release c7f48b3 or 248c3a8. None may ever be changed.

use std::net::SocketAddr;

use data_encoding::HEXLOWER;
use jostle::sim::Network;
use jostle::{Address, Invite, PlayerKey, RoomKey};

use crate::support::*;

fn room_key() -> RoomKey {
    RoomKey::from_bytes(std::array::from_fn(|index| index as u8 * 7))
}

fn socket(text: &str) -> Address {
    text.parse::<SocketAddr>().unwrap().into()
}

fn opaque(parts: &[&[u8]]) -> Address {
    Address::from_bytes(&parts.concat()).unwrap()
}

/// Fails unless the text opens to this address and key, and is still what they print as.
#[track_caller]
fn assert_opens(text: &str, address: Address, key: Option<RoomKey>) {
    let invite: Invite = text.parse().unwrap();
    assert_eq!((invite.address(), invite.key()), (&address, key));
    assert_eq!(invite.to_string(), text);
    Net::join(Network::new(0).socket(), text, config()).unwrap();
}

#[test]
fn a_stored_udp_invite_opens() {
    let ipv4 = "jostle-aeegs4gaaabaohtbaeaaodqvdqrsumjyh5de2vc3mjuxa536qwgjhgvbvcx3npoezpjntz2yy\
         wwa";
    assert_opens(ipv4, socket("192.0.2.7:7777"), Some(room_key()));
    let keyless = "jostle-aeegs4gaaabaohtbab42qgve";
    assert_opens(keyless, socket("192.0.2.7:7777"), None);
    let ipv6 = "jostle-aemgs4baaeg3qaaaaaaaaaaaaaaaaaahaaaaaaa6meaqabyocuocgkrrha7umtkulnrgs4dxp\
         2cyze42uguk7nv5ytf5fwo5cw6qq";
    assert_opens(ipv6, socket("[2001:db8::7]:7777"), Some(room_key()));
    let link_local = "jostle-aemgs4h6qaaaaaaaaaaaaaaaaaaaaaahaaaaaaa6meaqabyocuocgkrrha7umtkulnrgs4dxp\
         2cyze42uguk7nv5ytf5fwnn3jbwy";
    assert_opens(link_local, socket("[fe80::7]:7777"), Some(room_key()));
    // Only c7f48b3 kept the scope id.
    let scoped = "jostle-aemgs4h6qaaaaaaaaaaaaaaaaaaaaaahaaaaaay6meaqabyocuocgkrrha7umtkulnrgs4dxp\
         2cyze42uguk7nv5ytf5fwktugrqq";
    assert_opens(scoped, socket("[fe80::7%3]:7777"), Some(room_key()));
}

#[test]
fn a_stored_iroh_invite_opens() {
    let text = "jostle-afegs4tpndlvvgabqkyqvn6vjp7nhslea45a5yls6pnkmizfv4bbu2hxa5iruai2nb2hi4dth\
         ixs64tfnrqxsltfpbqw24dmmuxgg33nf4aqbqaaaid6cpabaadq4fi4emvdcob7izgviw3cnfyho7ufr\
         sjzviniv63l3rgl2lm43w4vii";
    let id = b"d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
    let relay = b"\x01\x1ahttps://relay.example.com/";
    // One socket, 192.0.2.7:7777.
    let sockets = [1, 0, 192, 0, 2, 7, 0xe1, 0x3c];
    let address = opaque(&[b"iroh", &HEXLOWER.decode(id).unwrap(), relay, &sockets]);
    assert_opens(text, address, Some(room_key()));
}

#[test]
fn a_stored_webrtc_invite_opens() {
    let text = "jostle-aezxe5ddaeaqcaibaeaqcaqcaibaeaqcaibaeaqcaibaeatxonztulzponuwo3tbnqxgk6dbn\
         vygyzjomnxw2aiaa4hbkhbdfiytqp2gjvkfwytjob3x5bmmsonkdkfpw264js6s3fvuia5y";
    let address = opaque(&[b"rtc", &[1; 8], &[2; 16], b"wss://signal.example.com"]);
    assert_opens(text, address, Some(room_key()));
}

#[test]
fn a_stored_invite_of_a_games_own_transport_opens() {
    let text = "jostle-aeegiaaaaaaaaaaaaeaaodqvdqrsumjyh5de2vc3mjuxa536qwgjhgvbvcx3npoezpjnsc2jk\
         fra";
    assert_opens(text, opaque(&[&100_u64.to_le_bytes()]), Some(room_key()));
}

#[test]
fn a_stored_room_key_opens() {
    let text = "00070e151c232a31383f464d545b626970777e858c939aa1a8afb6bdc4cbd2d9";
    assert_eq!(text.parse::<RoomKey>().unwrap(), room_key());
    assert_eq!(room_key().to_string(), text);
}

#[test]
fn a_stored_player_key_is_still_the_same_player() {
    let text = "fffcf9f6f3f0edeae7e4e1dedbd8d5d2cfccc9c6c3c0bdbab7b4b1aeaba8a5a2";
    let id = "308213612adb627bbdc6a88ba0acd51ed77ecccd408c4b8c376cbd057c20b301";
    let key: PlayerKey = text.parse().unwrap();
    assert_eq!(key, PlayerKey::from_bytes(std::array::from_fn(|index| 255 - index as u8 * 3)));
    assert_eq!(key.to_string(), text);
    let net = Net::host(Network::new(0).socket(), config().player_key(key)).unwrap();
    assert_eq!(net.player_id(net.me().unwrap()).unwrap().to_string(), id);
}
