//! Changing the rules of a running match. Only the arbiter may, so any other peer asks it to.

use jostle::Error;

use super::Net;
use super::message::{Message, RuleChange};

/// Has the change made, by this peer or by the arbiter.
pub fn request(net: &mut Net, change: RuleChange) -> Result<(), Error> {
    match net.arbiter() {
        Some(arbiter) if Some(arbiter) != net.me() => {
            net.send_to(arbiter, &Message::AskArbiter(change))
        }
        _ => make(net, change),
    }
}

/// Grants a guest's request. A peer that was wrongly taken for the arbiter ignores it.
pub fn answer(net: &mut Net, change: RuleChange) -> Result<(), Error> {
    if net.arbiter() == net.me() { make(net, change) } else { Ok(()) }
}

fn make(net: &mut Net, change: RuleChange) -> Result<(), Error> {
    match change {
        RuleChange::Rule(rule) => net.set_rule(rule),
        RuleChange::LagCompensation(on) => net.set_lag_compensation(on),
    }
}
