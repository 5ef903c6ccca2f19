//! The counts and the verdict that are always in view.

use itertools::Itertools;
use ratatui::text::Line;

use crate::model::DialectName;
use crate::plan::Plan;
use crate::tui::app::App;
use crate::tui::exact::{Counts, Exact};
use crate::tui::pane::Pane;
use crate::tui::panes::erased::Erasure;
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
                    .chain(verdict(app))
                    .chain(
                        app.panes
                            .losses
                            .in_brief(&app.workspace)
                            .map(|loss| text::line(loss, theme::HISTORY)),
                    )
                    .chain(
                        diff.overwritten_history_in_words()
                            .into_iter()
                            .flat_map(|words| text::wrapped(&words, width, theme::WARNING)),
                    )
                    .chain(app.panes.reports.in_brief(&app.workspace))
                    .chain(caveats(app)),
                width,
                "   ",
            )
        }
    };
    lines.splice(..0, loss(app, width));
    lines.resize(lines.len().max(if width < 138 { 2 } else { 1 }), Line::default());
    lines
}

/// Stands before the counts of a sample.
fn sampled(app: &App, plan: &Plan) -> Option<Line<'static>> {
    let way_out = match app.workspace.preview.exact.failure() {
        Some(failure) => format!(" (no exact counts: {failure})"),
        None if Exact::is_possible(plan) => " (press = to count all)".to_owned(),
        None => String::new(),
    };
    Some(text::line(format!("Sample of {}{way_out}:", plan.sample()?), theme::WARNING))
}

fn exactly(exact: &Counts) -> impl Iterator<Item = Line<'static>> {
    [text::line("All members (the panes show a sample):", theme::PLAIN)]
        .into_iter()
        .chain(counts::compared(&exact.before, &exact.after))
        .chain(counts::verdict(&exact.findings))
}

/// The one figure for what is erased, and the key that keeps it.
fn loss(app: &App, width: u16) -> Vec<Line<'static>> {
    let (preview, erasure) = (&app.workspace.preview, Erasure::on_screen(&app.workspace));
    let words = match preview.exact.counts() {
        Some(exact) => (exact.lost_values > 0)
            .then(|| format!("{} would be erased.", count(exact.lost_values, "past value"))),
        None if preview.plan().is_some_and(|plan| plan.sample().is_some()) => {
            erasure.as_ref().map(|erasure| format!("In the sample: {}", erasure.in_words()))
        }
        None => erasure.as_ref().map(Erasure::in_words),
    };
    let Some(words) = words else { return Vec::new() };
    let mut lines = text::wrapped(&format!("! {words}"), width, theme::HISTORY.bold());
    // In the findings, the key is the selected one's.
    let remedy =
        erasure.and_then(|it| it.remedy(&app.workspace)).filter(|_| app.workspace.focus() != Pane::Findings);
    let Some(remedy) = remedy else { return lines };
    let [long, short] =
        [format!("Press A to {}, which keeps them.", remedy.action()), "Press A to keep them.".into()];
    let room = usize::from(width).saturating_sub(lines.last().map_or(0, Line::width));
    match ([&long, &short].into_iter().find(|offer| offer.len() < room), lines.last_mut()) {
        (Some(offer), Some(last)) => last.push_span(text::span(format!(" {offer}"), theme::ACCENT)),
        _ => lines.push(text::line(&long, theme::ACCENT)),
    }
    lines
}

fn verdict(app: &App) -> Option<Line<'static>> {
    let mut verdict = counts::verdict(&app.panes.findings(&app.workspace))?;
    verdict.push_span(text::span(" (press !)", theme::MUTED));
    Some(verdict)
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
