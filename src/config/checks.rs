//! The ranges that a config's values must lie in.

use std::time::Duration;

use super::Config;
use crate::values::{Error, Limit, Part, Rect, Span, require};

impl Config {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let within = |time: Duration, least: u64, most: u64| {
            (Duration::from_millis(least)..=Duration::from_millis(most)).contains(&time)
        };
        let length = |value: f32| (0.0..=self.step.range()).contains(&value);
        let peers = 1..=Limit::Peers.max();
        require((10..=240).contains(&self.rate.0), "tick_rate must be 10 to 240")?;
        require((1e-6..=1e3).contains(&self.step.0), "position_step must be 0.000001 to 1000")?;
        for (span, name) in self.wrap.0.iter().zip(["wrap_x", "wrap_y"]) {
            let is_sound = |Span { start, length: size }| {
                length(start.abs()) && length((start + size).abs()) && size >= self.step.pixels(1.0)
            };
            let problem =
                format!("{name} must be a rising range of coordinates, of 16 steps or more");
            require(span.is_none_or(is_sound), problem)?;
        }
        let push = self.push_per_second();
        require(length(push) && push > 0.0, "push_speed must be above zero")?;
        require(within(self.rewind_cap, 0, 1000), "rewind_cap must be at most 1 s")?;
        require(length(self.tolerance()), "hit_tolerance must be zero or more")?;
        require(length(self.position_error()), "position_tolerance must be zero or more")?;
        require(length(self.muzzle()), "muzzle_reach must be zero or more")?;
        require(peers.contains(&self.max_peers), "max_peers must be 1 to 16")?;
        require(peers.contains(&self.min_ready), "min_peers must be 1 to 16")?;
        require(self.min_ready <= self.max_peers.max(2), "min_peers must be at most max_peers")?;
        require(within(self.countdown, 0, 600_000), "countdown must be at most 10 minutes")?;
        require(within(self.timeout, 1000, 60_000), "timeout must be 1 to 60 s")?;
        require(
            within(self.stall_after, 300, 60_000) && self.stall_after <= self.timeout,
            "stall_after must be from 300 ms to the timeout",
        )?;
        require(self.move_sync <= 15, "move_sync must be at most 15 ticks")?;
        require(within(self.history, 0, 60_000), "history must be at most 60 s")?;
        require(within(self.killcam, 0, 600_000), "killcam must be at most 10 minutes")?;
        require(self.packet_budget > 0, "packet_budget must be above zero")?;
        require(self.cull_distance.is_none_or(|d| d > 0.0), "cull_distance must be above zero")?;
        Limit::JoinData.check(self.admission.join_data.len())?;
        Limit::MatchName.check(self.admission.match_name.len())?;
        require(
            within(self.admission.seat_hold, 0, 3_600_000),
            "seat_hold must be at most an hour",
        )?;
        for (id, weapon) in &self.weapons {
            weapon.validate(&format!("weapon {id}"), self.step)?;
        }
        for (id, hitboxes) in &self.poses {
            let sound = |(_, rect): &(Part, Rect)| {
                rect.centre().iter().all(|c| length(c.abs()))
                    && rect.size().iter().all(|&s| length(s) && s > 0.0)
            };
            require(
                hitboxes.iter().all(sound),
                format!("pose {id}: each hitbox must be finite and have an area"),
            )?;
        }
        Ok(())
    }
}
