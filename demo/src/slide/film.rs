//! `--film`: the same moments from both peers' recordings, side by side.

use anyhow::Result;
use jostle::{Picture, Rect, Replay, Tick};
use plotters::prelude::*;

use super::plot::colour_of;
use super::scene::{Both, Role};
use super::scripted::FlatGround;
use crate::output::page::{self, Area, FONT};
use crate::units::DT;

/// The ticks of the scene that are shown.
const MOMENTS: [i64; 5] = [0, 60, 120, 210, 288];
const STILL: (u32, u32) = (440, 76);
/// The room on the left, for each moment's time.
const GUTTER: u32 = 80;
const HEADING: u32 = 26;
/// How many of the scene's pixels are shown around the bodies.
const SURROUNDINGS: f32 = 24.0;

/// One peer's screen at one moment.
type Still = Vec<(Role, Rect)>;

fn still(recording: &mut Replay<FlatGround>, screen: Role, tick: Tick) -> Result<Still> {
    recording.seek(tick)?;
    let role = |is_own| if is_own { screen } else { screen.other() };
    Ok(recording.objects().map(|body| (role(body.is_own()), body.rect())).collect())
}

pub fn draw(title: &str, recordings: &mut Both<Replay<FlatGround>>, start: Tick) -> Result<String> {
    let mut stills = Vec::new();
    for moment in MOMENTS {
        for screen in Role::BOTH {
            stills.push((screen, still(recordings.of_mut(screen), screen, start + moment)?));
        }
    }
    let bodies = || stills.iter().flat_map(|(_, still)| still).map(|(_, body)| body);
    let left = bodies().map(|body| body.min()[0]).fold(0.0, f32::min) - SURROUNDINGS;
    let right = bodies().map(|body| body.max()[0]).fold(0.0, f32::max) + SURROUNDINGS;
    let height = -bodies().map(|body| body.min()[1]).fold(0.0, f32::min);
    let zoom = ((STILL.0 - 20) as f32 / (right - left)).min((STILL.1 - 12) as f32 / height);

    let size = (GUTTER + 2 * STILL.0, HEADING + STILL.1 * MOMENTS.len() as u32);
    let note = "Each player's own body is solid, and its picture of the other's is pale.";
    let subtitle = |area: &Area<'_>| Ok(area.draw(&Text::new(note, (20, 45), (FONT, 15)))?);
    page::draw(title, size, subtitle, |page| {
        for (screen, x) in Role::BOTH.into_iter().zip([GUTTER, GUTTER + STILL.0]) {
            let style = (FONT, 17).into_font().color(&colour_of(screen));
            page.draw(&Text::new(format!("the {screen}'s recording"), (x as i32, 4), style))?;
        }
        let (times, frames) = page.margin(HEADING, 0, 0, 0).split_horizontally(GUTTER);
        for (area, moment) in times.split_evenly((MOMENTS.len(), 1)).iter().zip(MOMENTS) {
            area.draw(&Text::new(format!("{:.1} s", moment as f32 * DT), (20, 50), (FONT, 16)))?;
        }
        for (area, (screen, still)) in frames.split_evenly((MOMENTS.len(), 2)).iter().zip(&stills) {
            let ground = STILL.1 as i32 - 8;
            let place = |[x, y]: [f32; 2]| (((x - left) * zoom) as i32, ground + (y * zoom) as i32);
            let horizon = [(0, ground), (STILL.0 as i32 - 20, ground)];
            area.draw(&PathElement::new(horizon, BLACK.mix(0.4)))?;
            if let Some(belief) = belief(*screen, still) {
                let style = (FONT, 15).into_font().color(&colour_of(*screen));
                area.draw(&Text::new(belief, (0, 24), style))?;
            }
            for &(role, body) in still {
                let fill = colour_of(role).mix(if role == *screen { 1.0 } else { 0.4 }).filled();
                area.draw(&Rectangle::new([place(body.min()), place(body.max())], fill))?;
            }
        }
        Ok(())
    })
}

/// Which side a peer has its own body on, if the two bodies are in each other.
fn belief(screen: Role, still: &Still) -> Option<String> {
    let body = |role| still.iter().find(|(it, _)| *it == role).map(|(_, body)| body);
    let (own, other) = body(screen).zip(body(screen.other()))?;
    let side = if own.centre()[0] < other.centre()[0] { "left" } else { "right" };
    own.overlaps(other).then(|| format!("the {screen} is on the {side}, so it moves {side}"))
}
