//! Making a session: in the open, or in a room that only an invite opens.

use std::net::SocketAddr;

use jostle::{Error, Invite, RoomKey, Session, Udp};

use crate::online::{Brawl, config};

pub fn host(bind: &str) -> Result<Session<Brawl>, Error> {
    Session::host(Udp::bind(bind)?, config())
}

pub fn join(bind: &str, host: &str) -> Result<Session<Brawl>, Error> {
    let udp = Udp::bind(bind)?;
    let host = udp.resolve(host)?;
    Session::join(udp, host, config())
}

pub fn host_room(udp: Udp, public: SocketAddr) -> Result<(Session<Brawl>, String), Error> {
    let key = RoomKey::generate()?;
    let invite = Invite::new(public, key.clone());
    Ok((Session::host(udp, config().key(key))?, invite.to_string()))
}

pub fn join_room(udp: Udp, pasted: &str) -> Result<Session<Brawl>, Error> {
    let invite: Invite = pasted.parse()?;
    Session::join(udp, invite.address(), config().key(invite.key()))
}
