//! `--plot`: both bodies' x over time on both screens, with a panel for each rule.

use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;

use super::outcome::Outcome;
use super::recording::{Run, Sample};
use super::scene::{LENGTH, Role};
use crate::output::page::{self, Area, FONT};
use crate::output::trace::ContactState;
use crate::units::DT;

const PANEL: (u32, u32) = (480, 300);
/// In ticks: half a second.
const REST_SHOWN: usize = 30;
const SUSPENDED: RGBColor = RGBColor(226, 218, 245);

pub fn colour_of(body: Role) -> RGBColor {
    match body {
        Role::Chaser => RGBColor(222, 90, 40),
        Role::Leader => RGBColor(20, 125, 175),
    }
}

/// A body's line: strong as its owner has it, and pale as the other peer sees it.
fn stroke(body: Role, screen: Role) -> ShapeStyle {
    let colour = colour_of(body);
    if body == screen { colour.stroke_width(2) } else { colour.mix(0.4).stroke_width(2) }
}

fn lines() -> impl Iterator<Item = (Role, Role)> {
    Role::BOTH.into_iter().flat_map(|body| [(body, body), (body, body.other())])
}

pub fn draw(title: &str, runs: &[Run]) -> Result<String> {
    let columns = runs.len().clamp(1, 2);
    let rows = runs.len().div_ceil(columns);
    let samples = runs.iter().flat_map(|run| Role::BOTH.map(|r| &run.screens.of(r).samples));
    let xs =
        samples.flatten().flat_map(|sample| [sample.centres.chaser.x, sample.centres.leader.x]);
    let (least, most) = xs.fold((0.0_f32, 0.0_f32), |(least, most), x| (least.min(x), most.max(x)));

    page::draw(title, (2 * PANEL.0, rows as u32 * PANEL.1), legend, |body| {
        for (area, run) in body.split_evenly((rows, columns)).iter().zip(runs) {
            panel(area, run, ticks_shown(runs), least - 20.0..most + 20.0)?;
        }
        Ok(())
    })
}

fn legend(area: &Area<'_>) -> Result<()> {
    let mut x = 20;
    for (body, screen) in lines() {
        let whose = if body == screen { "own".into() } else { format!("{screen}'s") };
        area.draw(&PathElement::new([(x, 51), (x + 22, 51)], stroke(body, screen)))?;
        area.draw(&Text::new(format!("{body}, {whose} screen"), (x + 28, 45), (FONT, 15)))?;
        x += if body == screen { 170 } else { 200 };
    }
    area.draw(&Rectangle::new([(x, 44), (x + 22, 58)], SUSPENDED.filled()))?;
    Ok(area.draw(&Text::new("suspended", (x + 28, 45), (FONT, 15)))?)
}

fn caption(run: &Run) -> String {
    let outcome = Outcome::of(run);
    let with = if run.anticipation { " with anticipation" } else { "" };
    format!(
        "{}{with}: pushed {}, overlap {}",
        run.rule,
        outcome.furthest_push(),
        outcome.deepest_overlap()
    )
}

/// How many ticks the plot needs, to show all movement and a moment of rest after it.
fn ticks_shown(runs: &[Run]) -> usize {
    let screens = runs.iter().flat_map(|run| Role::BOTH.map(|role| &run.screens.of(role).samples));
    let last_move = |samples: &Vec<Sample>| {
        let end = samples.last()?.centres;
        let moves =
            |it: &Sample| Role::BOTH.iter().any(|&r| it.centres.of(r).distance(*end.of(r)) > 0.5);
        samples.iter().rposition(moves)
    };
    (screens.filter_map(last_move).max().unwrap_or(0) + REST_SHOWN).min(LENGTH as usize)
}

fn panel(area: &Area<'_>, run: &Run, ticks: usize, xs: Range<f32>) -> Result<()> {
    let mut chart = ChartBuilder::on(area)
        .caption(caption(run), (FONT, 17))
        .margin(12)
        .x_label_area_size(36)
        .y_label_area_size(52)
        .build_cartesian_2d(0.0..ticks as f32 * DT, xs.clone())?;
    let timed = |screen| {
        (0_u16..).map(|tick| f32::from(tick) * DT).zip(&run.screens.of(screen).samples).take(ticks)
    };

    for screen in Role::BOTH {
        let samples: Vec<(f32, &Sample)> = timed(screen).collect();
        let spans = samples.chunk_by(|a, b| a.1.contact == b.1.contact);
        chart.draw_series(
            spans.filter(|span| span[0].1.contact == ContactState::Suspended).map(|span| {
                let (from, to) = (span[0].0, span[0].0 + span.len() as f32 * DT);
                Rectangle::new([(from, xs.start), (to, xs.end)], SUSPENDED.filled())
            }),
        )?;
    }
    let whole = |value: &f32| format!("{value:.0}");
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .x_labels(7)
        .y_labels(6)
        .x_label_formatter(&|seconds| format!("{seconds:.1}"))
        .y_label_formatter(&whole)
        .label_style((FONT, 14))
        .x_desc("time (s)")
        .y_desc("x (px)")
        .draw()?;
    for (body, screen) in lines() {
        let points = timed(screen).map(|(time, sample)| (time, sample.centres.of(body).x));
        chart.draw_series(LineSeries::new(points, stroke(body, screen)))?;
    }
    Ok(())
}
