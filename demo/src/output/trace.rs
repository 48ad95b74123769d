//! `--trace`: every object in every tick, as each peer sees it.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use jostle::{Game, ObjectId, Picture};

use super::file::OutputFile;

/// What an own body's contacts amount to in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ContactState {
    None,
    Solid,
    Suspended,
}

impl ContactState {
    /// Of several contacts, a suspended one counts, since it is the rarer news.
    pub fn of<G: Game>(net: &impl Picture<G>, body: ObjectId) -> Self {
        let contacts = net.contacts().filter(|contact| contact.own == body);
        let touches = contacts.map(|c| c.suspended.map_or(Self::Solid, |_| Self::Suspended));
        touches.max().unwrap_or(Self::None)
    }
}

impl fmt::Display for ContactState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Solid => "solid",
            Self::Suspended => "suspended",
        })
    }
}

/// The trace file, if one was asked for.
#[derive(Default)]
pub struct Trace(Option<OutputFile>);

impl Trace {
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let mut file = path.map(OutputFile::create).transpose()?;
        if let Some(file) = &mut file {
            file.line("rule,tick,peer,object,own,x,y,push,contact");
        }
        Ok(Self(file))
    }

    /// Writes one peer's rows for the tick that it has just run. A recording has no pushes.
    pub fn record<G: Game>(
        &mut self,
        net: &impl Picture<G>,
        push_of: impl Fn(ObjectId) -> Option<f32>,
    ) {
        let (Some(file), Some(peer)) = (&mut self.0, net.me()) else { return };
        let (rule, tick) = (net.rule(), net.current_tick());
        for object in net.objects() {
            let (id, own, [x, y]) = (object.id(), u8::from(object.is_own()), object.position());
            let push = push_of(id).map_or(String::new(), |push| format!("{push:.3}"));
            let touch = ContactState::of(net, id);
            file.line(format_args!("{rule},{tick},{peer},{id},{own},{x:.3},{y:.3},{push},{touch}"));
        }
    }

    pub fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), OutputFile::finish)
    }
}
