//! Which outside services the transport may use.

use std::net::SocketAddr;
use std::time::Duration;

use iroh::{RelayMap, RelayUrl, SecretKey};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;

use super::contact;
use crate::values::{Error, require};

/// How an [`Iroh`](crate::Iroh) finds its peers. The values are checked when it binds.
///
/// ```
/// let lan = jostle::IrohOptions::offline().relay("http://192.168.1.10:3340");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct IrohOptions {
    internet: bool,
    relay: Option<String>,
    certificate: Option<Vec<u8>>,
    socket: Option<SocketAddr>,
    relay_only: bool,
    relay_timeout: Duration,
}

/// Options that have passed their checks.
#[derive(Clone, Debug)]
pub(super) struct CheckedOptions {
    pub(super) internet: bool,
    pub(super) relay: Option<RelayUrl>,
    pub(super) socket: Option<SocketAddr>,
    pub(super) relay_only: bool,
    pub(super) relay_timeout: Duration,
    pub(super) certificates: Vec<CertificateDer<'static>>,
    /// The identity, unless that is a new one.
    pub(super) key: Option<SecretKey>,
}

impl CheckedOptions {
    pub(super) fn uses_public_relays(&self) -> bool {
        self.internet && self.relay.is_none()
    }

    /// The only relays that may be contacted, whatever a peer names. They are in order of URL.
    pub(super) fn relays(&self) -> Vec<RelayUrl> {
        let public = self.uses_public_relays().then(iroh::defaults::prod::default_relay_map);
        let mut urls: Vec<_> = public.unwrap_or_else(RelayMap::empty).urls();
        urls.extend(self.relay.clone());
        urls.sort();
        urls
    }
}

impl IrohOptions {
    /// Uses the public relays and address lookup of n0, the makers of iroh, and asks the router to
    /// map a port. Those services see the player's IP address and public key, but cannot read the
    /// traffic. Name lookups may fall back on the DNS servers of Cloudflare, Google and Quad9.
    ///
    /// n0's relays are rate-limited and meant for development, so a released game should name a
    /// [`relay`](Self::relay) of its own.
    pub fn internet() -> Self {
        Self { internet: true, ..Self::offline() }
    }

    /// For a relay that has an IP address and no name, a LAN or a test: no public relay, address lookup, port mapping or DNS. It talks only to
    /// peers, and to the [`relay`](Self::relay) if it is given one.
    pub fn offline() -> Self {
        // iroh may spend 5 s on choosing a relay before it starts to connect.
        let relay_timeout = Duration::from_secs(10);
        Self {
            internet: false,
            relay: None,
            certificate: None,
            socket: None,
            relay_only: false,
            relay_timeout,
        }
    }

    /// Uses the relay at this URL, of up to 128 bytes, and none of n0's services. Every player must
    /// name the same one. With [`offline`](Self::offline), its host must be an IP address.
    ///
    /// Only an `https` relay tells players their public addresses, on UDP port 7842. With an `http`
    /// one, players in different homes stay relayed.
    pub fn relay(self, url: &str) -> Self {
        Self { relay: Some(url.into()), ..self }
    }

    /// Trusts this certificate of the relay's, in PEM form, beside those of the public authorities. A
    /// game that ships its relay's certificate needs no domain name.
    pub fn relay_certificate(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { certificate: Some(pem.into()), ..self }
    }

    /// Uses this one UDP socket. The default is a free port on every interface, IPv4 and IPv6.
    pub fn bind(self, socket: SocketAddr) -> Self {
        Self { socket: Some(socket), ..self }
    }

    /// Sends everything through the relay and tells peers none of this machine's IP addresses. It
    /// needs a relay, and cannot be combined with [`bind`](Self::bind).
    pub fn relay_only(self) -> Self {
        Self { relay_only: true, ..self }
    }

    /// How long [`Iroh::bind`](crate::Iroh::bind) waits for a relay to answer. The default is 10 s.
    pub fn relay_timeout(self, timeout: Duration) -> Self {
        Self { relay_timeout: timeout, ..self }
    }

    pub(super) fn check(self) -> Result<CheckedOptions, Error> {
        let Self { internet, relay, certificate, socket, relay_only, relay_timeout } = self;
        let relay = relay.as_deref().map(contact::relay_url).transpose()?;
        require(
            internet || relay.as_ref().is_none_or(|url| url.domain().is_none()),
            "offline() has no DNS, so the relay's URL must hold an IP address and not a name",
        )?;
        require(!relay_only || internet || relay.is_some(), "relay_only() needs a relay")?;
        require(!relay_only || socket.is_none(), "relay_only() has no socket for bind() to set")?;
        require(!relay_timeout.is_zero(), "relay_timeout() must be above zero")?;
        let certificates = certificate.as_deref().map(read_pem).transpose()?.unwrap_or_default();
        Ok(CheckedOptions {
            internet,
            relay,
            socket,
            relay_only,
            relay_timeout,
            certificates,
            key: None,
        })
    }
}

fn read_pem(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    let problem = "it must be the text of a file that starts with \"-----BEGIN CERTIFICATE-----\"";
    found
        .ok()
        .filter(|all| !all.is_empty())
        .ok_or(Error::Parse { what: "relay certificate", problem })
}
