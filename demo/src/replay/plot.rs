//! `--plot`: each link's figures over the match, with a panel for each figure.

use anyhow::Result;
use plotters::prelude::*;

use super::reel::Reel;
use crate::measure::traffic::{Figure, Link, Reading};
use crate::output::page::{self, Area, FONT};
use crate::units::DT;

const PANEL: (u32, u32) = (960, 170);
/// The room that a link has in the legend, which is below the panels.
const ENTRY: (u32, u32) = (240, 22);
const COLOURS: [RGBColor; 6] = [
    RGBColor(222, 90, 40),
    RGBColor(20, 125, 175),
    RGBColor(40, 150, 90),
    RGBColor(150, 80, 190),
    RGBColor(200, 155, 0),
    RGBColor(90, 90, 90),
];

struct Curve<'a> {
    name: String,
    link: &'a Link,
    stroke: ShapeStyle,
}

fn seconds(reading: &Reading) -> f32 {
    reading.tick.number() as f32 * DT
}

pub fn draw(reels: &[Reel]) -> Result<String> {
    let links = reels.iter().flat_map(|reel| reel.traffic.links().map(move |link| (reel, link)));
    let curves = Vec::from_iter(links.zip(COLOURS.iter().cycle()).map(|((reel, link), colour)| {
        let name = format!("{} to {}", reel.name(), reel.name_of(link.peer));
        Curve { name, link, stroke: colour.stroke_width(2) }
    }));
    let columns = PANEL.0 / ENTRY.0;
    let panels_height = PANEL.1 * Figure::ALL.len() as u32;
    let size = (PANEL.0, panels_height + ENTRY.1 * (curves.len() as u32).div_ceil(columns) + 10);
    let note = "Each curve is one player's link to another. Traffic is both directions together.";
    let subtitle = |area: &Area<'_>| Ok(area.draw(&Text::new(note, (20, 45), (FONT, 15)))?);

    page::draw("The links over the match", size, subtitle, |body| {
        let (panels, legend) = body.split_vertically(panels_height);
        for (area, figure) in panels.split_evenly((Figure::ALL.len(), 1)).iter().zip(Figure::ALL) {
            panel(area, figure, &curves)?;
        }
        for (curve, index) in curves.iter().zip(0..) {
            let x = (64 + index % columns * (ENTRY.0 - 16)) as i32;
            let y = (index / columns * ENTRY.1) as i32;
            legend.draw(&PathElement::new([(x, y + 12), (x + 22, y + 12)], curve.stroke))?;
            legend.draw(&Text::new(curve.name.as_str(), (x + 28, y + 6), (FONT, 15)))?;
        }
        Ok(())
    })
}

fn panel(area: &Area<'_>, figure: Figure, curves: &[Curve<'_>]) -> Result<()> {
    let readings = || curves.iter().flat_map(|curve| &curve.link.readings);
    let start = readings().map(seconds).reduce(f32::min).unwrap_or(0.0);
    let end = readings().map(seconds).fold(start + 1.0, f32::max);
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .x_label_area_size(24)
        .y_label_area_size(52)
        .build_cartesian_2d(start..end, 0.0..figure.top(readings()))?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .y_labels(5)
        .x_label_formatter(&|seconds| format!("{seconds} s"))
        .y_label_formatter(&|value| format!("{value}"))
        .label_style((FONT, 14))
        .y_desc(format!("{} ({})", figure.name(), figure.unit()))
        .draw()?;
    for Curve { link, stroke, .. } in curves {
        let points = link.readings.iter().map(|reading| (seconds(reading), figure.of(reading)));
        chart.draw_series(LineSeries::new(points, *stroke))?;
    }
    Ok(())
}
