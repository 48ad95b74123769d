//! The few values of a session description (RFC 8841) and of an ICE candidate (RFC 8839) that matter.
//!
//! No text from the network reaches WebRTC's parsers: peers swap these values, and each writes its
//! own SDP. So a peer cannot ask for audio, or have a name looked up.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::url::is_made_of;

/// Browsers refuse candidates with a port below this.
const FIRST_PORT: u16 = 1024;

/// One end of a data channel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Description {
    ufrag: String,
    password: String,
    /// The SHA-256 hash of the DTLS certificate.
    fingerprint: [u8; 32],
    /// Whether an answerer leaves it to the offerer to start DTLS.
    passive: bool,
}

impl Description {
    pub(super) fn read(sdp: &str) -> Option<Self> {
        let value = |key| sdp.lines().find_map(|line| line.strip_prefix(key));
        let pairs = value("a=fingerprint:sha-256 ")?.split(':');
        let hash: Option<Vec<_>> = pairs.map(|pair| u8::from_str_radix(pair, 16).ok()).collect();
        Some(Self {
            ufrag: value("a=ice-ufrag:")?.into(),
            password: value("a=ice-pwd:")?.into(),
            fingerprint: hash?.try_into().ok()?,
            passive: value("a=setup:")? == "passive",
        })
    }

    pub(super) fn is_valid(&self) -> bool {
        is_ice_word(&self.ufrag, 4, 64) && is_ice_word(&self.password, 22, 128)
    }

    pub(super) fn as_offer(&self) -> String {
        self.write("actpass")
    }

    pub(super) fn as_answer(&self) -> String {
        self.write(if self.passive { "passive" } else { "active" })
    }

    fn write(&self, setup: &str) -> String {
        let Self { ufrag, password, .. } = self;
        let fingerprint = self.fingerprint.map(|byte| format!("{byte:02X}")).join(":");
        format!(
            "v=0\r\n\
             o=- 1 1 IN IP4 0.0.0.0\r\n\
             s=-\r\n\
             t=0 0\r\n\
             a=group:BUNDLE 0\r\n\
             m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\n\
             c=IN IP4 0.0.0.0\r\n\
             a=mid:0\r\n\
             a=ice-options:trickle\r\n\
             a=ice-ufrag:{ufrag}\r\n\
             a=ice-pwd:{password}\r\n\
             a=fingerprint:sha-256 {fingerprint}\r\n\
             a=setup:{setup}\r\n\
             a=sctp-port:5000\r\n"
        )
    }
}

/// A UDP socket at which a peer might be reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Candidate {
    foundation: String,
    priority: u32,
    /// An IP address, or the mDNS name behind which a browser hides a private one.
    host: String,
    port: u16,
    kind: String,
}

impl Candidate {
    pub(super) fn read(line: &str) -> Option<Self> {
        let words: Vec<_> = line.strip_prefix("candidate:")?.split(' ').collect();
        let [foundation, "1", "udp" | "UDP", priority, host, port, "typ", kind, ..] = words[..]
        else {
            return None;
        };
        Some(Self {
            foundation: foundation.into(),
            priority: priority.parse().ok()?,
            host: host.into(),
            port: port.parse().ok()?,
            kind: kind.into(),
        })
    }

    /// Any name but an mDNS one is refused, as it would be looked up in the DNS.
    pub(super) fn is_valid(&self) -> bool {
        let is_label = |label: &str| (1..64).contains(&label.len()) && is_made_of(label, "-");
        let names_one_machine = match self.host.parse::<IpAddr>().map(|ip| ip.to_canonical()) {
            Ok(IpAddr::V4(ip)) if ip.is_broadcast() => false,
            Ok(ip) => !ip.is_unspecified() && !ip.is_multicast(),
            Err(_) => self.kind == "host" && self.host.strip_suffix(".local").is_some_and(is_label),
        };
        names_one_machine
            && self.port >= FIRST_PORT
            && is_ice_word(&self.foundation, 1, 32)
            && (1..1 << 31).contains(&self.priority)
            && ["host", "srflx", "prflx", "relay"].contains(&self.kind.as_str())
    }

    pub(super) fn write(&self) -> String {
        let Self { foundation, priority, host, port, kind } = self;
        let base = if kind == "host" { "" } else { " raddr 0.0.0.0 rport 0" };
        format!("candidate:{foundation} 1 udp {priority} {host} {port} typ {kind}{base}")
    }
}

fn is_ice_word(text: &str, shortest: usize, longest: usize) -> bool {
    (shortest..=longest).contains(&text.len()) && is_made_of(text, "+/")
}
