//! How a meeting looked on one peer's screen, measured from the drawn positions alone.

use serde::Serialize;

use super::recording::{Recording, Run, Sample};
use super::scene::Role;
use crate::units::{BODY, DT, Pixels, overlap};

/// A body that makes less than this share of the step that its player asks for has been stopped.
const STOPPED: f32 = 0.5;
/// A body that is slower than this, in px/s, stands still, and no speed is compared with its.
const STILL: f32 = 1.0;
/// The least move that a player can see, in pixels.
const VISIBLE: f32 = 1.0;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Picture {
    pub deepest_overlap: Pixels,
    /// The widest gap to the other body at which the own one was stopped, if it ever was.
    pub stopped_gap: Option<Pixels>,
    /// The other body's top speed in px/s, on this screen and on its owner's.
    pub other_drawn_speed: f32,
    pub other_real_speed: f32,
    /// From seeing its own punch land to seeing the other body move, if it saw both.
    pub reaction_ticks: Option<usize>,
}

impl Picture {
    pub fn of(run: &Run, screen: Role) -> Self {
        let (samples, other) = (&run.screens.of(screen).samples, screen.other());
        let depths = samples.iter().map(|it| overlap(it.centres.chaser - it.centres.leader));
        let stops = samples.windows(2).filter_map(|two| stopped_gap(screen, &two[0], &two[1]));
        Self {
            deepest_overlap: Pixels::rounded(depths.fold(0.0, f32::max)),
            stopped_gap: stops.reduce(f32::max).map(Pixels::rounded),
            other_drawn_speed: top_speed(samples, other),
            other_real_speed: top_speed(&run.screens.of(other).samples, other),
            reaction_ticks: reaction_ticks(run.screens.of(screen), other),
        }
    }

    /// How many times its real speed the other body was drawn at, unless it stood still.
    pub fn speed_ratio(&self) -> Option<f32> {
        let ratio = self.other_drawn_speed / self.other_real_speed;
        (self.other_real_speed >= STILL).then_some((ratio * 100.0).round() / 100.0)
    }
}

/// The gap that is left ahead of `body`, if it was stopped between these two ticks.
fn stopped_gap(body: Role, before: &Sample, now: &Sample) -> Option<f32> {
    let moved = now.centres.of(body).x - before.centres.of(body).x;
    let ahead = (now.centres.of(body.other()).x - now.centres.of(body).x) * now.wanted.signum();
    (now.wanted != 0.0 && moved / now.wanted < STOPPED).then_some((ahead - BODY.x).max(0.0))
}

fn reaction_ticks(recording: &Recording, victim: Role) -> Option<usize> {
    let since = &recording.samples[recording.saw_hit?..];
    let struck_at = *since[0].centres.of(victim);
    since.iter().position(|sample| sample.centres.of(victim).distance(struck_at) >= VISIBLE)
}

fn top_speed(samples: &[Sample], body: Role) -> f32 {
    let steps = samples.windows(2).map(|two| two[0].centres.of(body) - two[1].centres.of(body));
    (steps.map(|step| step.length()).fold(0.0, f32::max) / DT).round()
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use jostle::Rule;

    use super::*;
    use crate::output::trace::ContactState;
    use crate::slide::scene::Both;

    /// Each tick's x of the chaser and of the leader, while the player asks for 5 px a tick.
    fn screen(path: &[[f32; 2]]) -> Recording {
        let sample = |&[chaser, leader]: &[f32; 2]| Sample {
            centres: Both { chaser: Vec2::X * chaser, leader: Vec2::X * leader },
            wanted: 5.0,
            push: 0.0,
            contact: ContactState::None,
        };
        Recording { samples: path.iter().map(sample).collect(), ..Recording::default() }
    }

    #[test]
    fn an_invisible_wall_a_rush_and_an_overlap_are_each_seen() {
        let chaser = screen(&[[0.0, 70.0], [5.0, 60.0], [5.0, 57.0], [5.0, 30.0]]);
        let leader = screen(&[[0.0, 48.0], [0.0, 39.0], [0.0, 30.0], [0.0, 30.0]]);
        let run =
            Run { rule: Rule::Suspend, anticipation: false, screens: Both { chaser, leader } };
        let picture = Picture::of(&run, Role::Chaser);
        assert_eq!(picture.deepest_overlap, Pixels(7.0));
        assert_eq!(picture.stopped_gap, Some(Pixels(20.0)));
        assert_eq!(picture.speed_ratio(), Some(3.0));
    }
}
