//! The page that every picture is drawn on: a title and a legend above the panels.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub const FONT: &str = "sans-serif";
const HEADER: u32 = 70;

/// `width` and `height` are those of the panels together.
pub fn draw(
    title: &str,
    (width, height): (u32, u32),
    legend: impl FnOnce(&Area<'_>) -> Result<()>,
    panels: impl FnOnce(&Area<'_>) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (width, HEADER + height)).into_drawing_area();
        page.fill(&WHITE)?;
        let (header, body) = page.split_vertically(HEADER);
        header.draw(&Text::new(title, (20, 14), (FONT, 19)))?;
        legend(&header)?;
        panels(&body)?;
        page.present()?;
    }
    Ok(svg)
}
