//! One connection: each side states its address on a stream, and from then on only datagrams flow.

use std::time::Duration;

use iroh::endpoint::{Connection, Incoming, VarInt};
use iroh::{Endpoint, EndpointAddr, EndpointId};
use tokio::sync::mpsc::Sender;
use tokio::time::{sleep, timeout};

use super::contact;
use crate::transport::address::Address;
use crate::values::{Limit, MAX_DATAGRAM};

/// Names this greeting and address format. The session checks its own version.
pub(super) const ALPN: &[u8] = b"jostle/1";

/// Long enough for a lookup, a connection to the peer's relay and a few lost packets.
const OPEN_TIMEOUT: Duration = Duration::from_secs(10);

/// Without a pause, a dial that fails at once would be repeated for every datagram.
const REDIAL_PAUSE: Duration = Duration::from_millis(250);

/// The way that datagrams take to a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IrohPath {
    /// Straight to the peer, over UDP.
    Direct,
    /// Through a relay, over TCP: slower, and one lost packet holds up those behind it.
    Relayed,
}

/// A connection whose other side has stated its address.
#[derive(Clone, Debug)]
pub(super) struct PeerConnection {
    connection: Connection,
    address: Address,
    /// The free space in the send buffer when nothing waits in it.
    idle_space: usize,
}

impl PeerConnection {
    pub(super) async fn dial(endpoint: Endpoint, to: EndpointAddr, own: Address) -> Option<Self> {
        let open = async { Self::greet(endpoint.connect(to, ALPN).await.ok()?, &own).await };
        let greeted = timeout(OPEN_TIMEOUT, open).await.ok().flatten();
        if greeted.is_none() {
            sleep(REDIAL_PAUSE).await;
        }
        greeted
    }

    pub(super) async fn accept(incoming: Incoming, own: Address) -> Option<Self> {
        let open = async { Self::greet(incoming.await.ok()?, &own).await };
        timeout(OPEN_TIMEOUT, open).await.ok().flatten()
    }

    /// A connection shows only the path in use, and a third peer may need another.
    async fn greet(connection: Connection, own: &Address) -> Option<Self> {
        let mut ours = connection.open_uni().await.ok()?;
        ours.write_all(own.as_bytes()).await.ok()?;
        ours.finish().ok()?;
        let mut theirs = connection.accept_uni().await.ok()?;
        let bytes = theirs.read_to_end(Limit::AddressSize.max()).await.ok()?;
        let address = Address::from_bytes(&bytes).ok()?;
        // The handshake proved the id. Unchecked, a peer could send under another's address.
        let honest = contact::read(&address).ok()?.id == connection.remote_id();
        let idle_space = connection.datagram_send_buffer_space();
        honest.then_some(Self { connection, address, idle_space })
    }

    /// Queues the peer's datagrams for the game until the connection ends.
    pub(super) async fn listen(self, queue: Sender<(Address, Vec<u8>)>) -> EndpointId {
        while let Ok(datagram) = self.connection.read_datagram().await {
            if datagram.len() <= MAX_DATAGRAM {
                // A full queue loses the datagram, as a full socket buffer would.
                let _ = queue.try_send((self.address.clone(), datagram.to_vec()));
            }
        }
        self.id()
    }

    pub(super) fn send(&self, datagram: Vec<u8>) {
        // A failure is one more loss, and `listen` notices a connection that has ended.
        let _ = self.connection.send_datagram(datagram.into());
    }

    pub(super) fn close(&self) {
        self.connection.close(VarInt::from_u32(0), b"");
    }

    pub(super) fn id(&self) -> EndpointId {
        self.connection.remote_id()
    }

    pub(super) fn dialled_here(&self) -> bool {
        self.connection.side().is_client()
    }

    pub(super) fn is_closed(&self) -> bool {
        self.connection.close_reason().is_some()
    }

    pub(super) fn is_flushed(&self) -> bool {
        self.connection.datagram_send_buffer_space() >= self.idle_space
    }

    pub(super) fn path(&self) -> Option<IrohPath> {
        let paths = self.connection.paths();
        let path = paths.iter().find(|path| path.is_selected())?;
        Some(if path.is_relay() { IrohPath::Relayed } else { IrohPath::Direct })
    }
}
