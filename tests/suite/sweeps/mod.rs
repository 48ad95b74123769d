//! Many seeded random runs. Each has a quick subset, and a long form that is ignored by default.

mod aim;
mod bad_lines;
mod chaos;
mod disturbances;
mod encounters;
mod outages;
mod stacks;
mod verdicts;
