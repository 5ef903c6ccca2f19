//! The counts and the verdict that are always in view.

use itertools::Itertools;
use ratatui::text::Line;

use crate::model::DialectName;
use crate::plan::Plan;
use crate::tui::app::App;
use crate::tui::exact::{Counts, Exact};
use crate::tui::{counts, text, theme};
use crate::words::count;

/// At least as many lines as a flip is likely to need, so that the panes do not jump.
pub fn lines(app: &App, width: u16) -> Vec<Line<'static>> {
    let mut lines = match app.workspace.preview.diff() {
        None if app.workspace.problem().is_some() => vec![text::line("x There is no preview.", theme::ERROR)],
        None => vec![text::line("Reading the snapshots…", theme::MUTED)],
        Some(_) if let Some(exact) = app.workspace.preview.exact.counts() => {
            text::flowed(exactly(exact), width, "   ")
        }
        Some(diff) => {
            let (plan, base) = (&diff.proposed, diff.base.as_ref().unwrap_or(&diff.proposed));
            let counts = match plan.inputs.source {
                Some(_) => counts::compared(&base.summary, &plan.summary),
                None => vec![text::line(
                    "There is no source, so only the stored history is reviewed.",
                    theme::PLAIN,
                )],
            };
            text::flowed(
                sampled(app, plan)
                    .into_iter()
                    .chain(counts)
                    .chain(counts::verdict(&app.panes.findings(&app.workspace)))
                    .chain(
                        app.panes
                            .losses
                            .in_brief(&app.workspace)
                            .map(|loss| text::line(loss, theme::HISTORY)),
                    )
                    .chain(app.panes.reports.in_brief(&app.workspace))
                    .chain(caveats(app)),
                width,
                "   ",
            )
        }
    };
    lines.resize(lines.len().max(if width < 138 { 2 } else { 1 }), Line::default());
    lines
}

/// Stands before the counts of a sample.
fn sampled(app: &App, plan: &Plan) -> Option<Line<'static>> {
    let way_out = match app.workspace.preview.exact.failure() {
        Some(failure) => format!(" (no exact counts: {failure})"),
        None if Exact::is_possible(plan) => " (= counts all)".to_owned(),
        None => String::new(),
    };
    Some(text::line(format!("Sample of {}{way_out}:", plan.sample()?), theme::WARNING))
}

fn exactly(exact: &Counts) -> impl Iterator<Item = Line<'static>> {
    let erased = format!("! {} would be erased", count(exact.lost_values, "past value"));
    [text::line("All members (the panes show a sample):", theme::PLAIN)]
        .into_iter()
        .chain(counts::compared(&exact.before, &exact.after))
        .chain(counts::verdict(&exact.findings))
        .chain((exact.lost_values > 0).then(|| text::line(erased, theme::HISTORY)))
}

/// A model with its own SQL deploys something other than what is counted here.
fn caveats(app: &App) -> Vec<Line<'static>> {
    let overrides = &app.workspace.document.model().overrides;
    let others = overrides.keys().filter(|&&dialect| dialect != DialectName::Sqlite).join(", ");
    let others =
        (!others.is_empty()).then(|| format!("This previews the generated load, not the {others} override."));
    let sqlite =
        overrides.contains_key(&DialectName::Sqlite).then(|| app.panes.override_run.in_brief(&app.workspace));
    others.into_iter().chain(sqlite).map(|words| text::line(words, theme::WARNING)).collect()
}
