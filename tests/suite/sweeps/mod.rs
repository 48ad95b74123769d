//! Many seeded random runs. Each has a quick subset, and a long form that is ignored by default.

mod aim;
mod arsenal;
mod bad_lines;
mod chaos;
mod disturbances;
mod encounters;
mod everything;
mod fates;
mod meddler;
mod outages;
mod partitions;
mod promises;
mod stacks;
mod verdicts;
