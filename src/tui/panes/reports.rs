//! What the change does to past reports, and how the table will grow.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::facts::Facts;
use crate::compare::Comparison;
use crate::report::facts::{self as words, Chart, ChartRow};
use crate::report::growth;
use crate::review::{Diff, Estimate, Growth, Restatement, StoredPace};
use crate::tui::canvas::{Canvas, Panel};
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};
use crate::words::bar;

const LONGEST_BAR: usize = 40;

#[derive(Default)]
pub struct Reports {
    pub facts: Facts,
    pace: Task<Same<Comparison>, Arc<StoredPace>>,
    growth: Task<Same<Diff>, Growth>,
}

impl Reports {
    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs) {
        self.facts.catch_up(workspace, jobs);
        let Some(diff) = workspace.preview.diff().filter(|_| workspace.tab == Pane::Reports) else {
            return self.growth.withdraw();
        };
        let plan = Arc::clone(&diff.proposed);
        self.pace.ask(
            jobs,
            ("Reading the history", Pace::Background),
            same(&plan.comparison),
            move |_, _| Ok(Arc::new(StoredPace::of(&plan))),
        );
        let Some(pace) = self.pace.fresh().cloned() else { return };
        self.growth.ask(
            jobs,
            ("Estimating the growth", Pace::Stoppable),
            same(diff),
            move |diff, progress| Estimate::of(diff, &pace, &|_| true, progress),
        );
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        let Some(diff) = workspace.preview.diff() else { return };
        let is_change = workspace.document.scenario.is_change();
        let mut lines = self.past_reports(workspace, diff, area.width);
        lines.extend([Line::default(), text::line("Growth", theme::STRONG)]);
        let sentences = match (self.growth.failure().or(self.pace.failure()), self.growth.last()) {
            (Some(failure), _) => vec![failure.to_owned()],
            (_, Some((of, growth))) if *of == same(diff) => growth::in_words(growth, is_change),
            _ => vec!["Estimating…".to_owned()],
        };
        for (at, sentence) in sentences.iter().enumerate() {
            lines.extend(text::wrapped(
                sentence,
                area.width,
                if at == 0 { theme::PLAIN } else { theme::MUTED },
            ));
        }
        canvas.text(Pane::Reports, area, lines);
    }

    fn past_reports(&self, workspace: &Workspace, diff: &Diff, width: u16) -> Vec<Line<'static>> {
        let remark = |words: &str| text::wrapped(words, width, theme::MUTED);
        if diff.proposed.model.facts.is_empty() {
            return remark(
                "To see how a flip restates past reports, list the fact tables under `facts` in the model. E opens it.",
            );
        }
        let (ledgers, restatements) =
            match (self.facts.failure(), self.facts.ledgers(), self.facts.restatements(workspace)) {
                (Some(failure), ..) => return text::wrapped(failure, width, theme::REMOVED),
                (_, Some(ledgers), Some(restatements)) => (ledgers, restatements),
                _ => return remark("The figures come when the facts are summed. Keys work meanwhile."),
            };
        let tables = restatements.iter().map(|it| match it.columns.is_empty() {
            true => remark(&format!(
                "Flip a column to see how past reports on {} would be restated.",
                it.ledger.facts.name
            )),
            false => [vec![title(it)], body(diff, it, width)].concat(),
        });
        let unread = words::unread(ledgers).map(|why| text::wrapped(&why, width, theme::WARNING));
        Itertools::intersperse(tables.chain(unread), vec![Line::default()]).flatten().collect()
    }

    /// The first fact table that the change restates.
    fn restated(&self, workspace: &Workspace) -> Option<&Restatement> {
        self.facts.restatements(workspace)?.iter().find(|it| it.restated.rows() > 0)
    }

    /// Its largest move, for the summary.
    pub fn in_brief(&self, workspace: &Workspace) -> Option<Line<'static>> {
        // Silence would read as "nothing is restated".
        if self.facts.restatements(workspace).is_none() && self.facts.awaits_the_pane(workspace) {
            return Some(text::line("Open Reports to see what this change restates.", theme::MUTED));
        }
        let restatement = self.restated(workspace)?;
        let mut shifts = restatement.columns.iter().flat_map(|it| words::shifts(&restatement.ledger, it));
        let (first, has_more) = (shifts.next()?, shifts.next().is_some());
        Some(text::line(first + if has_more { " Reports has more." } else { "" }, theme::HISTORY))
    }

    /// Its first chart, for a strip under a list of members.
    pub fn strip_lines(&self, workspace: &Workspace, width: u16) -> Option<Vec<Line<'static>>> {
        let (restatement, model) = (self.restated(workspace)?, &workspace.preview.plan()?.model);
        let report = restatement.columns.iter().find(|it| it.restated.rows() > 0)?;
        Some(chart_lines(words::charts(model, &restatement.ledger, report).first()?, width.into()))
    }

    pub fn strip(
        &self,
        workspace: &Workspace,
        canvas: &mut Canvas,
        panel: &Panel,
        lines: Vec<Line<'static>>,
    ) {
        let Some(restatement) = self.restated(workspace) else { return };
        let inside = canvas.panel(panel, Pane::Reports, title(restatement), "");
        canvas.lines(inside, lines);
    }
}

fn title(restatement: &Restatement) -> Line<'static> {
    let style = if restatement.restated.rows() > 0 { theme::HISTORY } else { theme::ADDED };
    text::line(words::headline(restatement), style.bold())
}

fn body(diff: &Diff, restatement: &Restatement, width: u16) -> Vec<Line<'static>> {
    let (mut lines, ledger) = (Vec::new(), &restatement.ledger);
    for report in &restatement.columns {
        lines.extend((!lines.is_empty()).then(Line::default));
        for chart in words::charts(&diff.proposed.model, ledger, report) {
            lines.extend(chart_lines(&chart, width.into()));
            lines.push(Line::default());
        }
        lines.extend(
            words::shifts(ledger, report).iter().flat_map(|it| text::wrapped(it, width, theme::PLAIN)),
        );
        lines.extend(text::wrapped(&words::outlook(diff, report), width, theme::MUTED));
    }
    lines.extend(
        words::caveats(diff, restatement).iter().flat_map(|it| text::wrapped(it, width, theme::MUTED)),
    );
    lines
}

/// A value that changes has two bars, one above the other.
fn chart_lines(chart: &Chart, width: usize) -> Vec<Line<'static>> {
    let widest = |of: fn(&ChartRow) -> usize| chart.rows.iter().map(of).max().unwrap_or(0);
    let label_width = widest(|row| row.label.width()).min(width / 3);
    let (sum_width, change_width) =
        (widest(|row| row.bars[0].0.len().max(row.bars[1].0.len())), widest(|row| row.change.len()));
    let bar_width =
        width.saturating_sub(label_width + sum_width + change_width + " before   ".len()).min(LONGEST_BAR);
    let line = |label: &str, when: &str, (sum, share): &(String, f64), change: &str, style| {
        let mut line = text::padded(text::line(label, theme::PLAIN), label_width);
        line.extend([
            text::span(format!(" {when:6} "), theme::MUTED),
            text::span(bar(*share, bar_width), style),
            text::span(format!(" {sum:>sum_width$}"), theme::PLAIN),
            text::span(format!(" {change:>change_width$}"), theme::STRONG),
        ]);
        line
    };
    let rows = chart.rows.iter().flat_map(|ChartRow { label, bars: [before, after], change }| {
        match change.is_empty() {
            true => vec![line(label, "same", after, "", theme::MUTED)],
            false => vec![
                line(label, "before", before, "", theme::MUTED),
                line("", "after", after, change, theme::HISTORY),
            ],
        }
    });
    [text::line(&chart.title, theme::STRONG)].into_iter().chain(rows).collect()
}
