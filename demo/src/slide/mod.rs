//! `slide`: scripted scenes that show what each collision rule makes of lag.

mod film;
mod heat_map;
pub mod outcome;
mod picture;
mod plot;
pub mod recording;
mod run;
pub mod scene;
mod scripted;
mod sweep;

use std::path::Path;

use anyhow::Result;
use jostle::Rule;
use serde::Serialize;

use crate::cli::Slide;
use crate::conditions::Conditions;
use crate::output::file::OutputFile;
use crate::output::trace::Trace;
use crate::output::{note, print, print_json};
use crate::units::Millis;
use crate::window::display::Display;
use crate::window::watch::Watch;
use outcome::Outcome;
use run::Setup;
use scene::Scene;

/// Enough lag for the slide to be plain to see.
const DEFAULT_RTT: Millis = Millis(200.0);

pub fn run(args: &Slide) -> Result<()> {
    let setup = Setup {
        scene: args.scene,
        gap: args.gap.unwrap_or(args.scene.usual_gap()),
        swap_ids: args.swap_ids,
        push_limit: !args.rules.no_push_limit,
        anticipation: args.rules.anticipates(),
        predict_reactions: args.rules.predicts_reactions(),
        conditions: args.lag.over(Conditions { rtt: DEFAULT_RTT, ..Conditions::default() }),
        seed: args.lag.seed,
    };
    let rules = args.rules.rule.as_ref().map_or(Rule::ALL, std::slice::from_ref);
    if args.sweep { sweep(args, &setup, rules) } else { compare(args, &setup, rules) }
}

fn switches(setup: &Setup) -> String {
    let notes = [
        (!setup.push_limit, ", no push limit"),
        (setup.anticipation, ", anticipation"),
        (setup.scene == Scene::Punch && setup.predict_reactions, ", predicted reactions"),
    ];
    notes.into_iter().filter_map(|(on, note)| on.then_some(note)).collect()
}

fn compare(args: &Slide, setup: &Setup, rules: &[Rule]) -> Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        #[serde(flatten)]
        setup: &'a Setup,
        rules: &'a [Outcome],
    }

    let mut trace = Trace::create(args.output.trace.as_deref())?;
    let plot = args.plot.as_deref().map(OutputFile::create).transpose()?;
    let film = args.film.as_deref().map(OutputFile::create).transpose()?;
    let display = args.watch.then(|| Display::open("jostle slide", None)).transpose()?;
    let runs = rules.iter().map(|&rule| run::play(setup, rule, &mut trace));
    let runs = runs.collect::<Result<Vec<_>>>()?;
    trace.finish()?;

    let Setup { scene, gap, conditions, .. } = setup;
    let ids = if setup.swap_ids { ", ids swapped" } else { "" };
    let title_of = |setup| format!("{scene}: gap {gap}, {conditions}{ids}{}", switches(setup));
    let title = title_of(setup);
    let without = Setup { anticipation: false, ..*setup };
    // Anticipation avoids most clashes, so what a rule does about one is only seen without it.
    let mut unanticipated = Vec::new();
    if setup.anticipation {
        for &rule in rules {
            unanticipated.push(run::play(&without, rule, &mut Trace::default())?);
        }
    }
    let mut panels = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        panels.extend(unanticipated.get(index).cloned());
        panels.push(run.clone());
    }
    if let Some(mut file) = plot {
        file.line(plot::draw(&title, &panels)?);
        file.finish()?;
    }
    if let Some(mut file) = film {
        let (mut recordings, start) = run::record(setup, rules[0])?;
        file.line(film::draw(&format!("{title}, rule {}", rules[0]), &mut recordings, start)?);
        file.finish()?;
    }
    let outcomes: Vec<_> = runs.iter().map(Outcome::of).collect();
    if args.output.json {
        print_json(&Json { setup, rules: &outcomes })?;
    } else {
        let (pushes, pictures) = (outcome::table(&outcomes), outcome::picture_table(&outcomes));
        print(format_args!("{title}\n\n{pushes}\n\n{pictures}"))?;
        if setup.anticipation {
            let outcomes: Vec<_> = unanticipated.iter().map(Outcome::of).collect();
            print(format_args!("\nWithout anticipation:\n\n{}", outcome::table(&outcomes)))?;
        }
    }
    display.map_or(Ok(()), |display| display.run(Watch::new(title_of(&without), panels)))
}

fn sweep(args: &Slide, setup: &Setup, rules: &[Rule]) -> Result<()> {
    let path = args.plot.as_deref().unwrap_or(Path::new("sweep.svg"));
    let mut file = OutputFile::create(path)?;
    let by_rule = sweep::run(setup, rules)?;

    let Conditions { jitter, loss, .. } = setup.conditions;
    let title = format!("{}: jitter ±{jitter}, loss {loss}{}", setup.scene, switches(setup));
    file.line(heat_map::draw(&title, &by_rule)?);
    file.finish()?;
    note(format_args!("The heat map is in {}", path.display()));

    let summaries: Vec<_> = by_rule.iter().map(sweep::RuleRuns::summary).collect();
    if args.output.json {
        print_json(&serde_json::json!({ "scene": setup.scene, "rules": summaries }))
    } else {
        print(format_args!("{title}\n\n{}", sweep::table(&summaries)))
    }
}
