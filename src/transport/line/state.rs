//! What happens to a datagram on one direction of a line.

use std::time::Duration;

use super::Line;
use super::bottleneck::Bottleneck;
use super::recording::{Playback, Recording};
use crate::values::Random;

/// One direction of one machine's connection. With no line and no recording it does nothing.
#[derive(Clone, Debug)]
pub(crate) struct LineState {
    bottleneck: Bottleneck,
    playback: Option<Playback>,
    burst_seed: u64,
    spike_seed: u64,
    tail_seed: u64,
    /// When the last datagram that met a heavy tail got through. No later one overtakes it.
    held_until: Duration,
}

impl LineState {
    /// A machine's uplink and downlink, which have their bursts and spikes at the same moments.
    ///
    /// The faults of a radio draw on `seed` alone, so that they change no other random event of a run.
    pub(crate) fn pair(seed: u64) -> [Self; 2] {
        let mut random = Random::seeded(seed);
        let burst_seed = random.number();
        let spike_seed = random.number();
        std::array::from_fn(|_| Self {
            bottleneck: Bottleneck::default(),
            playback: None,
            burst_seed,
            spike_seed,
            tail_seed: random.number(),
            held_until: Duration::ZERO,
        })
    }

    pub(crate) fn set_line(&mut self, line: Option<Line>, now: Duration) {
        self.bottleneck.set_line(line, now);
    }

    /// Starts to follow a recording, unless it is doing so already.
    pub(crate) fn set_recording(&mut self, recording: Option<&Recording>, now: Duration) {
        match (recording, &self.playback) {
            (None, _) => self.playback = None,
            (Some(recording), Some(playback)) if playback.plays(recording) => {}
            (Some(recording), _) => self.playback = Some(Playback::new(recording.clone(), now)),
        }
    }

    pub(crate) fn is_limited(&self) -> bool {
        self.bottleneck.line().is_some() || self.playback.is_some()
    }

    /// How long a datagram that comes `now` waits for those ahead of it.
    pub(crate) fn wait(&mut self, now: Duration) -> Duration {
        let for_recording = self.playback.as_ref().map(|playback| playback.wait(now));
        self.bottleneck.wait(now).max(for_recording.unwrap_or_default())
    }

    /// How long a datagram takes to get through, unless it is lost.
    pub(crate) fn pass(
        &mut self,
        size: usize,
        now: Duration,
        random: &mut Random,
    ) -> Option<Duration> {
        let mut time = now.saturating_add(self.bottleneck.pass(size, now, random)?);
        if let Some(playback) = &mut self.playback {
            time = time.saturating_add(playback.pass(size, time)?);
        }
        if let Some(line) = self.bottleneck.line() {
            time = self.cross_radio(line, time)?;
        }
        Some(time - now)
    }

    /// When a datagram that leaves the queue at `time` has crossed the radio, unless it is lost.
    fn cross_radio(&mut self, line: Line, mut time: Duration) -> Option<Duration> {
        if let Some(bursts) = line.loss_bursts
            && bursts.left_at(time, self.burst_seed).is_some()
        {
            return None;
        }
        if let Some(spikes) = line.delay_spikes {
            time = time.saturating_add(spikes.left_at(time, self.spike_seed).unwrap_or_default());
        }
        if let Some(tail) = line.heavy_tail {
            time = time.saturating_add(tail.delay_at(time, self.tail_seed)).max(self.held_until);
            self.held_until = time;
        }
        Some(time)
    }
}
