//! The URLs of signalling and ICE servers.
//!
//! Only plain ones pass, which every browser and the native stack read alike. A browser makes no
//! connection at all if it cannot read one ICE server.

use std::net::Ipv6Addr;
use std::num::NonZeroU16;

use crate::values::Error;

/// With a URL of this length, an address takes 155 of its 255 bytes.
const MAX_URL: usize = 128;

/// Checks a URL that can go in an address.
pub(super) fn check_signalling(url: &str) -> Result<(), Error> {
    let fail = |problem| Err(Error::Parse { what: "signalling server URL", problem });
    let rest = url.strip_prefix("ws://").or(url.strip_prefix("wss://")).unwrap_or_default();
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    if url.len() > MAX_URL {
        fail("it is longer than 128 bytes")
    } else if rest.contains(['@', '?']) {
        fail("it holds a user name, a password or a query, which every peer would see")
    } else if !is_host_and_port(host) || !is_made_of(path, "-._~/") {
        fail("it must look like \"wss://signal.example.com\" or \"ws://127.0.0.1:3536\"")
    } else {
        Ok(())
    }
}

pub(super) fn check_stun(url: &str) -> Result<(), Error> {
    let problem = "it must look like \"stun:stun.example.com:3478\"";
    let plain = url.strip_prefix("stun:").is_some_and(is_host_and_port);
    plain.then_some(()).ok_or(Error::Parse { what: "STUN server URL", problem })
}

pub(super) fn check_turn(url: &str) -> Result<(), Error> {
    let problem = "it must look like \"turn:turn.example.com:3478\" or \
                   \"turns:turn.example.com:5349?transport=tcp\"";
    let rest = url.strip_prefix("turn:").or(url.strip_prefix("turns:")).unwrap_or_default();
    let host = rest.strip_suffix("?transport=udp").or(rest.strip_suffix("?transport=tcp"));
    let plain = is_host_and_port(host.unwrap_or(rest));
    plain.then_some(()).ok_or(Error::Parse { what: "TURN server URL", problem })
}

fn is_host_and_port(text: &str) -> bool {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
        _ => (text, None),
    };
    let is_host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        Some(ip) => ip.parse::<Ipv6Addr>().is_ok(),
        None => host.split('.').all(|label| !label.is_empty() && is_made_of(label, "-_")),
    };
    is_host && port.is_none_or(|port| is_made_of(port, "") && port.parse::<NonZeroU16>().is_ok())
}

/// Whether the text has only ASCII letters, digits and these marks.
pub(super) fn is_made_of(text: &str, marks: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}
