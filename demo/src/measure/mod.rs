//! What `sim`, `host` and `join` count while a peer plays.

mod attacks;
mod contacts;
pub mod report;

use std::time::Duration;

use jostle::Event;

use crate::brawl::fighter::Stride;
use crate::brawl::{Brawl, Net};
use crate::output::trace::Trace;
use attacks::AttackMeter;
use contacts::ContactMeter;
use report::{PeerReport, Standing};

/// Attacks stop this long before the end, so that every shot lands and every count settles.
const TRUCE: Duration = Duration::from_secs(3);
/// The standing is read this long before the end, when nobody has left yet.
const ROLL_CALL: Duration = Duration::from_secs(1);

/// Whether bots still attack, with this much time left.
pub fn is_hostile(left: Duration) -> bool {
    left > TRUCE
}

/// One peer's counts.
#[derive(Debug, Default)]
pub struct Meter {
    contacts: ContactMeter,
    attacks: AttackMeter,
    standing: Option<Standing>,
}

impl Meter {
    pub fn ticked(&mut self, net: &Net, strides: &[Stride], trace: &mut Trace) {
        self.contacts.observe(net, strides);
        trace.record(net, |id| strides.iter().find(|s| s.fighter == id).map_or(0.0, |s| s.push));
    }

    pub fn event(&mut self, net: &Net, event: &Event<Brawl>) {
        self.attacks.observe(net, event);
    }

    /// Reads the standing once, when little enough time is left.
    pub fn call_roll(&mut self, net: &Net, left: Duration) {
        if left <= ROLL_CALL && self.standing.is_none() {
            self.standing = Standing::read(net);
        }
    }

    /// There is no report of a peer that was not in the match at the roll call.
    pub fn report(self, net: &Net, elapsed: Duration) -> Option<PeerReport> {
        let stats = net.stats();
        Some(PeerReport {
            standing: self.standing?,
            contacts: self.contacts.counts(),
            attacks: self.attacks.into_counts(),
            shots_rejected: stats.shots_rejected,
            packets_sent: stats.packets_sent,
            bytes_sent: stats.bytes_sent,
            bytes_per_second: (stats.bytes_sent as f64 / elapsed.as_secs_f64()).round() as u64,
        })
    }
}
