//! The counts and the verdict that are always in view.

use itertools::Itertools;
use ratatui::text::Line;

use crate::model::DialectName;
use crate::tui::app::App;
use crate::tui::{counts, text, theme};

/// At least as many lines as a flip is likely to need, so that the panes do not jump.
pub fn lines(app: &App, width: u16) -> Vec<Line<'static>> {
    let mut lines = match app.workspace.preview.diff() {
        None if app.workspace.problem().is_some() => vec![text::line("x There is no preview.", theme::ERROR)],
        None => vec![text::line("Reading the snapshots…", theme::MUTED)],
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
                counts
                    .into_iter()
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
