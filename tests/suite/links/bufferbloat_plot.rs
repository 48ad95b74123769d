//! Draws `docs/bufferbloat.svg` from the runs that `lines.rs` checks.

use plotters::prelude::*;

use super::lines::{STEP_TIME, STEPS, bufferbloat, variable_capacity};
use crate::support::*;

/// The seconds that each point stands for.
const BIN: f64 = 0.25;

#[test]
#[ignore = "writes docs/bufferbloat.svg"]
fn plot_bufferbloat() -> Result<(), Box<dyn std::error::Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/bufferbloat.svg");
    let page = SVGBackend::new(path, (960, 480)).into_drawing_area();
    page.fill(&WHITE)?;
    let runs = [
        ("A 256 KiB message on 256 kbit/s", bufferbloat(0, 256_000, clean(50)).1, &[256_000][..]),
        ("Eight peers, and a capacity that steps", variable_capacity(0), &STEPS),
    ];
    for ((title, sent, capacities), column) in runs.into_iter().zip(page.split_evenly((1, 2))) {
        let age = |datagram: &Departed| (datagram.time - sent[0].time).as_secs_f64();
        let bins =
            Vec::from_iter(sent.chunk_by(|a, b| (age(a) / BIN) as u32 == (age(b) / BIN) as u32));
        let series = |value: &dyn Fn(&[Departed]) -> f64| {
            Vec::from_iter(bins[..bins.len() - 1].iter().map(|bin| (age(&bin[0]), value(bin))))
        };
        let rate = series(&|bin| bin.iter().map(|d| d.bits).sum::<usize>() as f64 / BIN / 1000.0);
        let delay = series(&|bin| {
            bin.iter().map(|d| d.queue_delay.as_secs_f64() * 1000.0).fold(0.0, f64::max)
        });
        let capacity = series(&|bin| {
            capacities[(age(&bin[0]) / STEP_TIME.as_secs_f64()) as usize] as f64 / 1000.0
        });
        let panels = [
            ("kbit/s", "sent", rate, "capacity", capacity),
            ("ms in the queue", "longest wait", delay, "60 ms", series(&|_| 60.0)),
        ];
        let areas = column.titled(title, ("sans-serif", 18))?.split_evenly((2, 1));
        for ((unit, name, measured, bound_name, bound), area) in panels.into_iter().zip(areas) {
            let top = measured.iter().chain(&bound).map(|point| point.1).fold(0.0, f64::max);
            let mut chart = ChartBuilder::on(&area)
                .margin(10)
                .x_label_area_size(32)
                .y_label_area_size(55)
                .build_cartesian_2d(0.0..measured[measured.len() - 1].0, 0.0..top * 1.45)?;
            let whole = |value: &f64| format!("{value:.0}");
            chart
                .configure_mesh()
                .disable_mesh()
                .x_desc("seconds")
                .y_desc(unit)
                .y_labels(6)
                .x_label_formatter(&whole)
                .y_label_formatter(&whole)
                .draw()?;
            for (name, points, colour) in [(bound_name, bound, RED), (name, measured, BLUE)] {
                let sample = move |(x, y)| PathElement::new([(x, y), (x + 16, y)], colour);
                chart.draw_series(LineSeries::new(points, colour))?.label(name).legend(sample);
            }
            chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).draw()?;
        }
    }
    Ok(page.present()?)
}
