//! The options for a relay that `start` runs. `tests/transports/rooms` plays through one with them.

use jostle::IrohOptions;

/// `url` is such as `https://203.0.113.7`. `certificate` is `relay.crt`, which a game can include.
pub fn own_relay(url: &str, certificate: &[u8]) -> IrohOptions {
    IrohOptions::offline().relay(url).relay_certificate(certificate)
}
