//! Finding a member by the room's name.
//!
//! The name gives a few key pairs. Each of the first members in line runs a second endpoint, its
//! *beacon*, under one of them, and a joiner sends its query to all. The member answers from its
//! own endpoint. A beacon is on the relay alone, so it gives away no address.

use std::time::Duration;

use blake2::{Blake2s256, Digest};
use iroh::{EndpointAddr, SecretKey};
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep;

use super::options::CheckedOptions;
use super::peers::SharedPeers;
use super::switchboard::Switchboard;
use crate::identity::RoomName;
use crate::transport::address::Address;

/// With this many, two members can crash at once and the code still works without a pause.
const BEACONS: u8 = 3;
const RETRY_PAUSE: Duration = Duration::from_secs(1);

fn key(room: &RoomName, place: u8) -> SecretKey {
    let hash = Blake2s256::new().chain_update(room.to_bytes()).chain_update([place]).finalize();
    SecretKey::from_bytes(&hash.into())
}

/// Where a room's beacons are, if there is a relay. Of several, all players pick the first.
pub(super) fn addresses(room: &RoomName, options: &CheckedOptions) -> Option<Vec<EndpointAddr>> {
    let relay = options.relays().into_iter().next()?;
    let address =
        |place| EndpointAddr::new(key(room, place).public()).with_relay_url(relay.clone());
    Some((0..BEACONS).map(address).collect())
}

/// The options for the beacon of the member at this place in line, if that runs one.
pub(super) fn options(
    room: &RoomName,
    place: usize,
    own: &CheckedOptions,
) -> Option<CheckedOptions> {
    let place = u8::try_from(place).ok().filter(|&place| place < BEACONS)?;
    let relay = Some(own.relays().into_iter().next()?);
    let key = Some(key(room, place));
    Some(CheckedOptions { relay, key, socket: None, relay_only: true, ..own.clone() })
}

/// Passes what the beacon hears to the game, until `stopping` is dropped.
pub(super) async fn run(
    options: CheckedOptions,
    to_game: mpsc::Sender<(Address, Vec<u8>)>,
    mut stopping: oneshot::Receiver<()>,
) {
    let open = async {
        loop {
            match Switchboard::open(options.clone(), SharedPeers::default(), to_game.clone()).await
            {
                Ok(board) => return board,
                Err(error) => tracing::warn!(%error, "the room code does not lead here yet"),
            }
            sleep(RETRY_PAUSE).await;
        }
    };
    let board = tokio::select! {
        board = open => board,
        _ = &mut stopping => return,
    };
    let (_, nothing_to_send) = mpsc::channel(1);
    board.run(nothing_to_send, stopping).await;
}
