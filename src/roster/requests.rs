//! This peer's requests to the arbiter, which are kept until a decree answers them.

use std::collections::VecDeque;

use super::ledger::{Change, Ledger, Office, Order};
use super::message::Request;
use crate::values::{Error, Limit, Prize};

#[derive(Clone, Debug)]
pub(super) struct PendingRequests {
    /// Oldest first.
    requests: VecDeque<Request>,
    /// The arbiter that they were last sent to.
    office: Office,
}

impl PendingRequests {
    pub(super) fn new(office: Office) -> Self {
        Self { requests: VecDeque::new(), office }
    }

    pub(super) fn check_room(&self) -> Result<(), Error> {
        Limit::Requests.check(self.requests.len() + 1)
    }

    pub(super) fn add(&mut self, request: Request) -> Result<(), Error> {
        self.check_room()?;
        self.requests.push_back(request);
        Ok(())
    }

    pub(super) fn any(&self, matches: impl Fn(&Request) -> bool) -> bool {
        self.requests.iter().any(matches)
    }

    /// The latest pending change to the same setting as `change`.
    pub(super) fn latest_like(&self, change: Change) -> Option<Change> {
        let setting = std::mem::discriminant(&change);
        self.requests.iter().rev().find_map(|request| match request {
            Request::Change(asked) if std::mem::discriminant(asked) == setting => Some(*asked),
            _ => None,
        })
    }

    pub(super) fn orders(&self) -> impl DoubleEndedIterator<Item = &Order> {
        self.requests.iter().filter_map(|request| match request {
            Request::Order(order) => Some(order),
            _ => None,
        })
    }

    /// If `office` is a new one, returns all that the old one did not decree, to be asked again.
    pub(super) fn redirect(&mut self, office: Office) -> Option<VecDeque<Request>> {
        (std::mem::replace(&mut self.office, office) != office).then(|| self.requests.clone())
    }

    /// Closes the oldest request that a decree answers.
    pub(super) fn close_first(&mut self, is_answered: impl Fn(&Request) -> bool) {
        if let Some(index) = self.requests.iter().position(is_answered) {
            self.requests.remove(index);
        }
    }

    /// Closes the claims to prizes that have been granted to anyone, and returns those prizes.
    pub(super) fn close_decided_claims(&mut self, ledger: &Ledger) -> Vec<Prize> {
        let mut decided = Vec::new();
        self.requests.retain(|request| match *request {
            Request::Claim { prize, .. } if ledger.is_decided(prize) => {
                decided.push(prize);
                false
            }
            _ => true,
        });
        decided
    }
}
