//! Draws `docs/burst.svg` from a run that `gaps.rs` checks.

use jostle::View;
use plotters::prelude::*;

use super::gaps::run_through_burst;

#[test]
#[ignore = "writes docs/burst.svg"]
fn plot_burst() -> Result<(), Box<dyn std::error::Error>> {
    let frames = run_through_burst(2, View::Interpolated, 400);
    let start = frames[0][1];
    let series = |index: usize| {
        (0..).zip(&frames).map(move |(n, frame)| (n as f32 * 1000.0 / 60.0, frame[index] - start))
    };
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/burst.svg");
    let page = SVGBackend::new(path, (720, 360)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption("A runner through 400 ms of loss, at a round trip of 50 ms", ("sans-serif", 18))
        .margin(12)
        .x_label_area_size(36)
        .y_label_area_size(50)
        .build_cartesian_2d(0.0..1400.0_f32, 0.0..450.0_f32)?;
    let whole = |value: &f32| format!("{value:.0}");
    chart
        .configure_mesh()
        .disable_mesh()
        .x_desc("milliseconds")
        .y_desc("pixels")
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .draw()?;
    let shade = BLACK.mix(0.08).filled();
    (chart.draw_series([Rectangle::new([(300.0, 0.0), (700.0, 450.0)], shade)])?)
        .label("every datagram is lost")
        .legend(move |(x, y)| Rectangle::new([(x, y - 5), (x + 16, y + 5)], shade));
    let is_shown = |&(time, _): &(f32, f32)| time <= 1400.0;
    (chart.draw_series(LineSeries::new(series(0).filter(is_shown), RED))?)
        .label("on its owner's screen")
        .legend(|(x, y)| PathElement::new([(x, y), (x + 16, y)], RED));
    (chart.draw_series(series(1).filter(is_shown).map(|at| Circle::new(at, 2, BLUE.filled())))?)
        .label("on the other screen, in each frame")
        .legend(|(x, y)| Circle::new((x + 8, y), 2, BLUE.filled()));
    chart.configure_series_labels().position(SeriesLabelPosition::LowerRight).draw()?;
    Ok(page.present()?)
}
