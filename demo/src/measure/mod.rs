//! What `sim`, `host` and `join` count while a peer plays.

mod attacks;
mod contacts;
mod quality;
pub mod report;
pub mod traffic;

use std::collections::BTreeMap;
use std::time::Duration;

use jostle::{ObjectId, Tick};

use crate::brawl::Net;
use crate::brawl::peer::Progress;
use crate::output::trace::Trace;
use attacks::AttackMeter;
use contacts::ContactMeter;
use report::{PeerReport, Standing};

/// Attacks stop this long before the end, so that every shot lands and every count settles.
const TRUCE: Duration = Duration::from_secs(3);
/// The standing is read this long before the end, when nobody has left yet.
const STANDING_READ_AT: Duration = Duration::from_secs(1);

/// Whether bots have stopped attacking, with this much time left.
pub fn is_truce(left: Duration) -> bool {
    left <= TRUCE
}

/// One peer's counts.
#[derive(Debug, Default)]
pub struct Meter {
    contacts: ContactMeter,
    attacks: AttackMeter,
    standing: Option<Standing>,
    /// The latest tick in the trace, and how far each own fighter has been pushed since.
    traced: Option<Tick>,
    pushes: BTreeMap<ObjectId, f32>,
}

impl Meter {
    pub fn observe(&mut self, net: &Net, progress: Progress<'_>, trace: &mut Trace) {
        match progress {
            Progress::Ticked(steps) => {
                self.contacts.observe(net, steps);
                self.pushes = steps.iter().map(|step| (step.fighter, step.push)).collect();
            }
            Progress::Drawn if net.me().is_some() && self.traced != Some(net.current_tick()) => {
                self.traced = Some(net.current_tick());
                let pushes = std::mem::take(&mut self.pushes);
                trace.record(net, |id| Some(pushes.get(&id).copied().unwrap_or(0.0)));
            }
            Progress::Drawn => {}
            Progress::Event(event) => self.attacks.observe(net, event),
        }
    }

    /// Reads the standing once, when little enough time is left.
    pub fn read_standing(&mut self, net: &Net, left: Duration) {
        if left <= STANDING_READ_AT && self.standing.is_none() {
            self.standing = Standing::read(net);
        }
    }

    /// There is no report of a peer that was not in the match when the standing was read.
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
