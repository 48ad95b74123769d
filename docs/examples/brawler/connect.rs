//! Making a session: a private match and its invite, a public match, and joining either.

use jostle::{Error, Session, Udp};

use crate::game::{Brawl, config};

pub fn host(bind: &str) -> Result<Session<Brawl>, Error> {
    let net = Session::host(Udp::bind(bind)?, config())?;
    println!("Send this to a friend: {}", net.invite()?);
    Ok(net)
}

pub fn join(bind: &str, pasted: &str) -> Result<Session<Brawl>, Error> {
    Session::join(Udp::bind(bind)?, pasted, config())
}

pub fn host_in_public(bind: &str) -> Result<Session<Brawl>, Error> {
    Session::host(Udp::bind(bind)?, config().public(true))
}
