//! `--sweep`: a scene at every gap, round trip and id order.

use std::ops::RangeInclusive;
use std::thread;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use jostle::Rule;
use serde::Serialize;

use super::outcome::{Outcome, ticks, times};
use super::run::{Setup, play};
use crate::conditions::Conditions;
use crate::output::{self, or_dash, trace::Trace};
use crate::units::{Millis, Percent, Pixels};

/// Evenly spaced values.
pub struct Axis {
    pub values: RangeInclusive<u16>,
    pub step: u16,
}

/// From touching, to about as far as the chaser's jump reaches.
pub const GAPS: Axis = Axis { values: 32..=168, step: 4 };
pub const ROUND_TRIPS: Axis = Axis { values: 0..=300, step: 25 };
/// The round trips that most matches have, over which suspensions are counted.
const COMMON: RangeInclusive<Millis> = Millis(50.0)..=Millis(200.0);

impl Axis {
    fn each(&self) -> impl Iterator<Item = u16> {
        self.values.clone().step_by(self.step.into())
    }
}

pub struct Cell {
    pub setup: Setup,
    pub outcome: Outcome,
}

/// All the runs of one rule.
pub struct RuleRuns {
    pub rule: Rule,
    pub cells: Vec<Cell>,
}

fn setups(base: &Setup) -> Vec<Setup> {
    let mut setups = Vec::new();
    for swap_ids in [false, true] {
        for (gap, rtt) in GAPS.each().flat_map(|gap| ROUND_TRIPS.each().map(move |rtt| (gap, rtt)))
        {
            let conditions = Conditions { rtt: Millis(rtt.into()), ..base.conditions };
            // With one seed for all, every run would lose the same datagrams.
            let seed = base.seed.wrapping_shl(16).wrapping_add(setups.len() as u64);
            setups.push(Setup { gap: Pixels(gap.into()), swap_ids, conditions, seed, ..*base });
        }
    }
    setups
}

pub fn run(base: &Setup, rules: &[Rule]) -> Result<Vec<RuleRuns>> {
    let setups = setups(base);
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left")?;
    let bar = ProgressBar::new((setups.len() * rules.len()) as u64).with_style(style);
    let rule_runs = |rule| {
        let cell = |&setup| {
            let outcome = Outcome::of(&play(&setup, rule, &mut Trace::default())?);
            bar.inc(1);
            Ok(Cell { setup, outcome })
        };
        Ok(RuleRuns { rule, cells: setups.iter().map(cell).collect::<Result<_>>()? })
    };
    let by_rule = thread::scope(|scope| {
        let workers: Vec<_> =
            rules.iter().map(|&rule| scope.spawn(move || rule_runs(rule))).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined.map(|rule_runs| rule_runs.map_err(|_| anyhow!("a run panicked"))?).collect()
    });
    bar.finish_and_clear();
    by_rule
}

#[derive(Serialize)]
pub struct Summary {
    rule: String,
    runs: usize,
    furthest_push: Pixels,
    /// Of the runs from 50 to 200 ms.
    suspended_percent: Percent,
    passed_through: usize,
    /// The worst of each, on either screen.
    deepest_overlap: Pixels,
    stopped_gap: Option<Pixels>,
    other_speed_ratio: Option<f32>,
    reaction_ticks: Option<usize>,
}

impl RuleRuns {
    pub fn summary(&self) -> Summary {
        let common =
            || self.cells.iter().filter(|cell| COMMON.contains(&cell.setup.conditions.rtt));
        let suspended = common().filter(|cell| cell.outcome.was_suspended()).count();
        let pushes = self.cells.iter().map(|cell| cell.outcome.furthest_push().0);
        let pictures = || self.cells.iter().flat_map(|cell| cell.outcome.pictures());
        Summary {
            rule: self.rule.to_string(),
            runs: self.cells.len(),
            furthest_push: Pixels(pushes.fold(0.0, f32::max)),
            suspended_percent: Percent::of(suspended, common().count()),
            passed_through: self.cells.iter().filter(|cell| cell.outcome.passed_through).count(),
            deepest_overlap: Pixels(pictures().map(|it| it.deepest_overlap.0).fold(0.0, f32::max)),
            stopped_gap: pictures()
                .filter_map(|it| it.stopped_gap)
                .max_by(|a, b| a.0.total_cmp(&b.0)),
            other_speed_ratio: pictures().filter_map(|it| it.speed_ratio()).reduce(f32::max),
            reaction_ticks: pictures().filter_map(|it| it.reaction_ticks).max(),
        }
    }
}

pub fn table(summaries: &[Summary]) -> comfy_table::Table {
    let header = [
        "rule",
        "runs",
        "furthest push",
        "suspended, 50 to 200 ms",
        "passed through",
        "deepest overlap",
        "stopped at",
        "other's speed",
        "reaction",
    ];
    let row = |summary: &Summary| {
        [
            summary.rule.clone(),
            summary.runs.to_string(),
            summary.furthest_push.to_string(),
            summary.suspended_percent.to_string(),
            summary.passed_through.to_string(),
            summary.deepest_overlap.to_string(),
            or_dash(summary.stopped_gap),
            or_dash(summary.other_speed_ratio.map(times)),
            or_dash(summary.reaction_ticks.map(ticks)),
        ]
    };
    output::table(header, summaries.iter().map(row))
}
