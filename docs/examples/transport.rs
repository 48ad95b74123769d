//! A transport over a platform's own messaging, which knows players by a 64-bit id as Steam does.
//!
//!     cargo run --example transport

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jostle::{Address, Config, Error, Session, Transport};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PlayerId(u64);

type Mailbox = VecDeque<(PlayerId, Vec<u8>)>;

/// Stands in for the platform's client library.
struct Platform {
    me: PlayerId,
    mail: Arc<Mutex<HashMap<PlayerId, Mailbox>>>,
}

impl Platform {
    fn send_unreliable(&self, to: PlayerId, bytes: &[u8]) {
        self.mail.lock().unwrap().entry(to).or_default().push_back((self.me, bytes.to_vec()));
    }

    fn poll(&self) -> Option<(PlayerId, Vec<u8>)> {
        self.mail.lock().unwrap().get_mut(&self.me)?.pop_front()
    }
}

fn address(player: PlayerId) -> Result<Address, Error> {
    Address::from_bytes(&player.0.to_le_bytes())
}

impl Transport for Platform {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let id = to.as_bytes().try_into().map_err(io::Error::other)?;
        self.send_unreliable(PlayerId(u64::from_le_bytes(id)), datagram);
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        let Some((from, bytes)) = self.poll() else { return Ok(None) };
        let length = bytes.len().min(buffer.len());
        buffer[..length].copy_from_slice(&bytes[..length]);
        Ok(Some((address(from).map_err(io::Error::other)?, length)))
    }

    fn own_address(&self) -> io::Result<Address> {
        address(self.me).map_err(io::Error::other)
    }
}

struct Lobby;

impl jostle::Game for Lobby {
    type State = ();
    type Message = ();
    type Shot = ();
    type Match = ();
}

/// Three sessions after a second together.
fn meet() -> Result<[Session<Lobby>; 3], Error> {
    let mail = Arc::default();
    let platform = |id| Platform { me: PlayerId(id), mail: Arc::clone(&mail) };
    let config = Config::new("lobby", "1");
    let host = Session::host(platform(100), config.clone())?;
    let invite = host.invite()?;
    let mut sessions = [
        host,
        Session::join(platform(200), &invite, config.clone())?,
        Session::join(platform(300), &invite, config)?,
    ];
    for frame in 0..60 {
        for net in &mut sessions {
            net.receive(Duration::from_secs(frame) / 60)?;
            for _ in 0..net.ticks_due() {
                net.tick();
            }
            net.send()?;
        }
    }
    Ok(sessions)
}

fn main() -> Result<(), Error> {
    for net in meet()? {
        println!("{:?} is in a match of {}", net.me(), net.peers().count());
    }
    Ok(())
}

#[test]
fn every_peer_hears_every_other_directly() -> Result<(), Error> {
    for net in meet()? {
        let links = net.peers().filter_map(|peer| net.peer_stats(peer));
        let direct = links.filter(|link| link.packets_received > 0 && link.forwarded_by.is_none());
        assert_eq!(direct.count(), 2);
    }
    Ok(())
}
