//! The picture of a sweep: gap against round trip, for each rule and id order.

use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;

use super::sweep::{Axis, Cell, GAPS, ROUND_TRIPS, RuleRuns};
use crate::output::page::{self, Area, FONT};
use crate::units::Pixels;

const WIDTH: u32 = 1040;
const PANEL_HEIGHT: u32 = 320;
const DOT: RGBColor = RGBColor(45, 40, 90);
/// The colour of a push up to each distance. Up to one body's width is an ordinary slip off a head.
const BANDS: [(f32, &str, RGBColor); 5] = [
    (32.0, "pushed up to 32 px", RGBColor(240, 244, 240)),
    (64.0, "up to 64 px", RGBColor(253, 235, 170)),
    (128.0, "up to 128 px", RGBColor(250, 195, 105)),
    (300.0, "up to 300 px", RGBColor(238, 125, 70)),
    (f32::INFINITY, "further", RGBColor(200, 50, 55)),
];

fn colour(push: Pixels) -> RGBColor {
    BANDS.iter().find(|(most, ..)| push.0 <= *most).map_or(BLACK, |&(.., colour)| colour)
}

pub fn draw(title: &str, by_rule: &[RuleRuns]) -> Result<String> {
    page::draw(title, (WIDTH, 2 * PANEL_HEIGHT), legend, |body| {
        let panels =
            [false, true].into_iter().flat_map(|swap| by_rule.iter().map(move |s| (s, swap)));
        for (area, (rule_runs, swap_ids)) in
            body.split_evenly((2, by_rule.len())).iter().zip(panels)
        {
            panel(area, rule_runs, swap_ids)?;
        }
        Ok(())
    })
}

fn legend(area: &Area<'_>) -> Result<()> {
    let mut x = 20;
    for (_, label, colour) in BANDS {
        area.draw(&Rectangle::new([(x, 44), (x + 22, 58)], colour.filled()))?;
        area.draw(&Text::new(label, (x + 28, 45), (FONT, 15)))?;
        x += 50 + 7 * label.len() as i32;
    }
    area.draw(&Circle::new((x + 16, 51), 2, DOT.filled()))?;
    Ok(area.draw(&Text::new("suspended", (x + 28, 45), (FONT, 15)))?)
}

fn span(axis: &Axis) -> Range<f32> {
    let half = f32::from(axis.step) / 2.0;
    f32::from(*axis.values.start()) - half..f32::from(*axis.values.end()) + half
}

fn panel(area: &Area<'_>, rule_runs: &RuleRuns, swap_ids: bool) -> Result<()> {
    let order = if swap_ids { "higher" } else { "lower" };
    let mut chart = ChartBuilder::on(area)
        .caption(format!("{}, chaser's id {order}", rule_runs.rule), (FONT, 16))
        .margin(8)
        .x_label_area_size(36)
        .y_label_area_size(46)
        .build_cartesian_2d(span(&ROUND_TRIPS), span(&GAPS))?;
    let whole = |value: &f32| format!("{value:.0}");
    chart
        .configure_mesh()
        .disable_mesh()
        .x_labels(5)
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .label_style((FONT, 14))
        .x_desc("round trip (ms)")
        .y_desc("gap (px)")
        .draw()?;

    let cells = || rule_runs.cells.iter().filter(|cell| cell.setup.swap_ids == swap_ids);
    let centre = |cell: &Cell| (cell.setup.conditions.rtt.0 as f32, cell.setup.gap.0);
    let (dx, dy) = (f32::from(ROUND_TRIPS.step) / 2.0, f32::from(GAPS.step) / 2.0);
    chart.draw_series(cells().map(|cell| {
        let ((x, y), fill) = (centre(cell), colour(cell.outcome.furthest_push()).filled());
        Rectangle::new([(x - dx, y - dy), (x + dx, y + dy)], fill)
    }))?;
    let suspended = cells().filter(|cell| cell.outcome.was_suspended());
    chart.draw_series(suspended.map(|cell| Circle::new(centre(cell), 1, DOT.filled())))?;
    Ok(())
}
