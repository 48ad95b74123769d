//! What one of a member's events refers to, and so must not overtake.

use smallvec::{SmallVec, smallvec};

use super::journal::JournalEvent;
use super::message::EventMessage;
use crate::codec::decode;
use crate::combat::message::{Bid, Blast, Message, Ruling};
use crate::game::Data;
use crate::roster::ledger::Epoch;
use crate::roster::message::Queued;
use crate::values::{ObjectId, ShotId};

/// It leaves out the sender's own objects and shots, which are earlier in the same stream.
#[derive(Default)]
pub(super) struct Names {
    pub(super) decree: Option<Epoch>,
    pub(super) objects: SmallVec<[ObjectId; 1]>,
    pub(super) shots: SmallVec<[ShotId; 1]>,
}

impl Names {
    pub(super) fn of<D: Data>(message: &EventMessage<D>) -> Self {
        match *message {
            EventMessage::After(epoch) => Self { decree: Some(epoch), ..Self::default() },
            EventMessage::Combat(
                Message::Deny { shot, .. }
                | Message::Catch { shot, .. }
                | Message::Bid(Bid { shot, .. })
                | Message::Blast(Blast { shot, .. }),
            ) => Self { shots: smallvec![shot], ..Self::default() },
            EventMessage::Combat(Message::CustomSpawn(_, ref extras)) => {
                Self { shots: extras.reflected().into_iter().collect(), ..Self::default() }
            }
            // An entry that cannot be read names nothing, and gets its sender dropped in its turn.
            EventMessage::Queued(Queued::Entry { ref body, .. }) => {
                decode::<JournalEvent<D>>(body).map(Self::of_entry).unwrap_or_default()
            }
            _ => Self::default(),
        }
    }

    fn of_entry<D>(entry: JournalEvent<D>) -> Self {
        let mut names = Self::default();
        match entry {
            JournalEvent::Verdict(verdict) => {
                names.objects.push(verdict.shooter);
                names.shots.push(verdict.shot);
            }
            JournalEvent::Landing { upper, .. } => names.objects.push(upper),
            // The first swing of a clash is the sender's.
            JournalEvent::Ruling(Ruling::Clash { shots, shooters, .. }) => {
                names.objects.push(shooters[1]);
                names.shots.push(shots[1]);
            }
            JournalEvent::Ruling(Ruling::Take { take, granted: true }) => {
                names.objects.push(take.by);
                names.shots.push(take.shot);
                names.shots.extend(take.reflected);
            }
            JournalEvent::Ruling(Ruling::Award { shot, .. }) => names.shots.push(shot),
            JournalEvent::Ruling(Ruling::Take { granted: false, .. })
            | JournalEvent::Spawn(_)
            | JournalEvent::LastState(_)
            | JournalEvent::Despawn(_) => {}
        }
        names
    }
}
