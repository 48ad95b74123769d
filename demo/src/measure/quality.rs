//! The two figures that say how fair a run felt, over all its peers: blocks lost and hits counted.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::attacks::AttackCounts;
use super::contacts::ContactCounts;

#[derive(Debug, Default, Serialize)]
pub struct Quality {
    /// Each owner counts its own contacts.
    blocks: u64,
    /// Those that were suspended or leaked.
    blocks_lost: u64,
    blocks_lost_percent: Option<f64>,
    /// The hits on a shooter's screen, but for those whose target parried, dodged, died or left.
    hits_seen: u64,
    hits_counted: u64,
    hits_counted_percent: Option<f64>,
    /// Every denial by its reason, also those that `hits_seen` leaves out.
    hits_denied: BTreeMap<String, u64>,
}

/// To two decimals. There is no share of nothing.
fn percent(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| (10_000.0 * part as f64 / whole as f64).round() / 100.0)
}

impl Quality {
    pub fn of<'a>(peers: impl Iterator<Item = (&'a ContactCounts, &'a AttackCounts)>) -> Self {
        let mut sum = Self::default();
        for (contacts, attacks) in peers {
            sum.blocks += contacts.contacts;
            sum.blocks_lost += contacts.suspensions + contacts.leaks;
            sum.hits_seen += attacks.impacts_predicted - attacks.impacts_escaped;
            sum.hits_counted += attacks.impacts_confirmed;
            for (reason, count) in &attacks.impacts_denied {
                *sum.hits_denied.entry(reason.clone()).or_default() += count;
            }
        }
        sum.blocks_lost_percent = percent(sum.blocks_lost, sum.blocks);
        sum.hits_counted_percent = percent(sum.hits_counted, sum.hits_seen);
        sum
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |percent: Option<f64>| percent.map_or(String::new(), |it| format!(" ({it}%)"));
        let lost = share(self.blocks_lost_percent);
        writeln!(f, "Blocks lost: {} of {}{lost}.", self.blocks_lost, self.blocks)?;
        let counted = share(self.hits_counted_percent);
        writeln!(
            f,
            "Hits counted: {} of {}{counted}, leaving out targets that parried, dodged, died or left.",
            self.hits_counted, self.hits_seen,
        )?;
        let denials = self.hits_denied.iter().map(|(reason, count)| format!("{count} {reason}"));
        match denials.collect::<Vec<_>>().as_slice() {
            [] => write!(f, "Hits denied: none."),
            denials => write!(f, "Hits denied: {}.", denials.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shares_sum_all_peers_and_leave_out_the_targets_that_escaped() {
        let contacts =
            ContactCounts { contacts: 150, suspensions: 2, leaks: 1, ..Default::default() };
        let attacks = AttackCounts {
            impacts_predicted: 250,
            impacts_confirmed: 199,
            impacts_denied: [("Covered".to_owned(), 1), ("Refused".to_owned(), 50)].into(),
            impacts_escaped: 50,
            ..Default::default()
        };
        let text = Quality::of([(&contacts, &attacks); 2].into_iter()).to_string();
        assert!(text.contains("6 of 300 (2%)") && text.contains("398 of 400 (99.5%)"), "{text}");
        assert!(text.ends_with("2 Covered, 100 Refused."), "{text}");
    }

    #[test]
    fn a_run_in_which_nobody_meets_has_no_shares() {
        let quality = Quality::of(std::iter::empty());
        assert_eq!((quality.blocks_lost_percent, quality.hits_counted_percent), (None, None));
    }
}
