//! Turns the options into a running iroh endpoint.

use std::io;
use std::time::Duration;

use iroh::dns::DnsResolver;
use iroh::endpoint::{Builder, PortmapperConfig, QuicTransportConfig, VarInt, presets};
use iroh::tls::CaTlsConfig;
use iroh::{Endpoint, NetReportConfig, RelayConfig, RelayMode, Watcher};
use tokio::time::timeout;

use super::connection::ALPN;
use super::contact;
use super::options::CheckedOptions;
use crate::values::Error;

/// Bytes of arrived datagrams that QUIC holds per connection before it drops the oldest.
const RECEIVE_BUFFER: usize = 64 * 1024;

/// The same for datagrams to send. QUIC carries about 33 kB/s at 200 ms and 5% loss, so this is a
/// quarter of a second there. More would only deliver stale states.
const SEND_BUFFER: usize = 8 * 1024;

/// A dead direct path must give way to the relay well before a session's timeout. iroh waits 15 s.
const PATH_TIMEOUT: Duration = Duration::from_secs(3);

/// Several of these fit in `PATH_TIMEOUT`, so that loss alone does not end an idle path.
const PATH_KEEP_ALIVE: Duration = Duration::from_millis(500);

/// Bytes of stream data that a peer can make wait. The only stream carries one address.
const STREAM_BUFFER: u32 = 1024;

/// Listing the machine's own addresses needs no answer from the network.
const LOCAL_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) async fn bind(options: &CheckedOptions) -> Result<Endpoint, Error> {
    let fail = |cause| match options.socket {
        Some(socket) => Error::io(format!("cannot bind {socket}"), cause),
        None => Error::io("cannot start iroh", cause),
    };
    let mut builder = if options.uses_public_relays() { public(options) } else { private(options) };
    if let Some(key) = &options.key {
        builder = builder.secret_key(key.clone());
    }
    if options.relay_only {
        builder = builder.clear_ip_transports().portmapper_config(PortmapperConfig::Disabled);
    }
    if let Some(socket) = options.socket {
        builder = builder.clear_ip_transports().bind_addr(socket).map_err(|e| fail(flatten(&e)))?;
    }
    let builder = builder.alpns(vec![ALPN.to_vec()]).transport_config(quic());
    builder.bind().await.map_err(|error| fail(flatten(&error)))
}

/// Waits until the endpoint's address is one that a peer could dial.
pub(super) async fn reachable(endpoint: &Endpoint, options: &CheckedOptions) -> Result<(), Error> {
    if options.internet || options.relay.is_some() {
        return timeout(options.relay_timeout, endpoint.online()).await.map_err(|_| {
            let action = match &options.relay {
                Some(url) => format!("cannot reach the relay {url}"),
                None => "cannot reach a public relay".into(),
            };
            Error::io(action, io::ErrorKind::TimedOut.into())
        });
    }
    let mut address = endpoint.watch_addr();
    while !address.get().ip_addrs().any(contact::is_dialable) {
        if !matches!(timeout(LOCAL_TIMEOUT, address.updated()).await, Ok(Ok(_))) {
            let cause = io::ErrorKind::AddrNotAvailable.into();
            return Err(Error::io("cannot find an IP address that peers could dial", cause));
        }
    }
    Ok(())
}

fn public(options: &CheckedOptions) -> Builder {
    let builder = Endpoint::builder(presets::N0);
    // A lookup gives whichever relay a peer has published, which could be that peer's own.
    if options.relay_only { builder.clear_address_lookup() } else { builder }
}

/// An endpoint that contacts no server but the relay of the options.
fn private(options: &CheckedOptions) -> Builder {
    // The HTTP probe stays: it goes only to our own relay, which iroh will not use without it.
    let mut probes = NetReportConfig::minimal();
    probes.https_probes = true;
    let relay = options.relay.clone().map(|url| match url.scheme() {
        // This asks the relay for the public address too, which takes TLS.
        "https" => RelayConfig::from(url),
        _ => RelayConfig::new(url, None),
    });
    let builder = Endpoint::builder(presets::Minimal)
        .relay_mode(relay.map_or(RelayMode::Disabled, |relay| RelayMode::Custom(relay.into())))
        .ca_tls_config(CaTlsConfig::embedded().with_extra_roots(options.certificates.clone()))
        .net_report_config(probes)
        .dns_resolver(dns(options));
    if options.internet { builder } else { builder.portmapper_config(PortmapperConfig::Disabled) }
}

/// Left without name servers, a resolver would fall back on public ones.
fn dns(options: &CheckedOptions) -> DnsResolver {
    let resolver = DnsResolver::builder().disable_fallback();
    if options.internet { resolver.with_system_defaults() } else { resolver }.build()
}

fn quic() -> QuicTransportConfig {
    QuicTransportConfig::builder()
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(VarInt::from_u32(1))
        .stream_receive_window(STREAM_BUFFER.into())
        .receive_window(STREAM_BUFFER.into())
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER))
        .datagram_send_buffer_size(SEND_BUFFER)
        .default_path_max_idle_timeout(PATH_TIMEOUT)
        .default_path_keep_alive_interval(PATH_KEEP_ALIVE)
        .build()
}

/// Keeps the words and the system's error kind, and lets none of iroh's types out.
fn flatten(error: &(dyn std::error::Error + 'static)) -> io::Error {
    let chain = || std::iter::successors(Some(error), |error| error.source());
    let system = chain().find_map(|error| error.downcast_ref::<io::Error>());
    let words: Vec<_> = chain().map(ToString::to_string).collect();
    io::Error::new(system.map_or(io::ErrorKind::Other, io::Error::kind), words.join(": "))
}
