//! Whom a joiner calls, in whichever form the game has it.

use std::fmt;

use super::address::Address;
use super::invite::{Invite, mentions_invite};
use super::{Transport, host_port};
use crate::identity::{CodeSecret, RoomCode, RoomKey};
use crate::values::Error;

/// What [`Session::join`](crate::Session::join) calls. A game need not name this type, as it is made
/// from text, a [`RoomCode`], an [`Invite`], an [`Address`] or a `SocketAddr`.
///
/// Text is searched for an invite and for a room code. If it has neither, the transport looks it up as `host:port`.
#[derive(Clone)]
pub struct Destination(pub(super) Form);

#[derive(Clone)]
pub(super) enum Form {
    Text(String),
    Code(RoomCode),
    Invite(Invite),
    Address(Address),
}

/// Where a joiner starts.
pub(crate) enum Target {
    /// With the key, if there was an invite with one.
    Member(Address, Option<RoomKey>),
    Room(CodeSecret),
}

impl Destination {
    pub(crate) fn resolve(self, transport: &dyn Transport, game: &str) -> Result<Target, Error> {
        let (address, key) = match self.0 {
            Form::Text(text) => return read(&text, transport)?.resolve(transport, game),
            Form::Code(code) => return Ok(Target::Room(CodeSecret::new(&code, game))),
            Form::Address(address) => (address, None),
            Form::Invite(invite) => (invite.address().clone(), invite.key()),
        };
        address.check_callable()?;
        Ok(Target::Member(address, key))
    }

    pub(crate) fn into_address(self, transport: &dyn Transport) -> Result<Address, Error> {
        match self.resolve(transport, "")? {
            Target::Member(address, _) => Ok(address),
            Target::Room(_) => Err(Error::Parse { what: "address", problem: "it is a room code" }),
        }
    }
}

/// Nothing but `host:port` gets to the resolver or into an error, as a damaged invite or code still
/// holds most of a secret.
fn read(text: &str, transport: &dyn Transport) -> Result<Destination, Error> {
    let as_invite = match text.parse::<Invite>() {
        Ok(invite) => return Ok(invite.into()),
        Err(error) => error,
    };
    match (host_port::tidy(text), RoomCode::find(text)) {
        (Ok(name), _) => transport
            .look_up(&name)
            .map(Destination::from)
            .map_err(|cause| Error::io(format!("cannot resolve {name}"), cause)),
        (_, Some(Ok(code))) => Ok(code.into()),
        _ if mentions_invite(text) => Err(as_invite),
        (_, Some(Err(typo))) => Err(typo),
        (Err(problem), None)
            if text.contains(['.', ':']) || text.trim().chars().all(char::is_alphabetic) =>
        {
            Err(Error::Parse { what: "room code, invite or address", problem })
        }
        (Err(_), None) => text.parse::<RoomCode>().map(Destination::from),
    }
}

impl From<RoomCode> for Destination {
    fn from(code: RoomCode) -> Self {
        Self(Form::Code(code))
    }
}

impl From<&RoomCode> for Destination {
    fn from(code: &RoomCode) -> Self {
        code.clone().into()
    }
}

impl<T: Into<Address>> From<T> for Destination {
    fn from(address: T) -> Self {
        Self(Form::Address(address.into()))
    }
}

impl From<Invite> for Destination {
    fn from(invite: Invite) -> Self {
        Self(Form::Invite(invite))
    }
}

impl From<&Invite> for Destination {
    fn from(invite: &Invite) -> Self {
        invite.clone().into()
    }
}

impl From<String> for Destination {
    fn from(text: String) -> Self {
        Self(Form::Text(text))
    }
}

impl From<&String> for Destination {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&str> for Destination {
    fn from(text: &str) -> Self {
        text.to_string().into()
    }
}

/// The text is hidden, as it may hold a key.
impl fmt::Debug for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Text(_) | Form::Code(_) => f.write_str("Destination(..)"),
            Form::Invite(invite) => write!(f, "Destination({invite:?})"),
            Form::Address(address) => write!(f, "Destination({address})"),
        }
    }
}
