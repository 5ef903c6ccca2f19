//! The model's past snapshots loaded again, under the model on screen and under the baseline.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ratatui::layout::{Alignment, Constraint, Layout, Rect};
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::{Axis, Chart, Dataset, GraphType, Widget};

use crate::model::Model;
use crate::progress::Progress;
use crate::project::Dated;
use crate::report::{stop_codes, time};
use crate::review::{Replay, ReplayedLoad, Scenario};
use crate::tui::canvas::Canvas;
use crate::tui::grid::{Cells, Grid};
use crate::tui::pane::Pane;
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{counts, text, theme};
use crate::words::{count, grouped};

#[derive(Default)]
pub struct Replays {
    task: Task<Same<Scenario>, Replayed>,
}

struct Replayed {
    loads: Vec<ReplayedLoad>,
    /// Empty if the baseline is the same model.
    base: Vec<ReplayedLoad>,
    verdict: String,
}

impl Replayed {
    fn of(scenario: &Scenario, progress: &Arc<Progress>) -> Result<Self> {
        let files = Dated::list(&scenario.model.snapshots.history)?;
        let run = |model: &Model| Replay::run(model, &files, None, progress);
        let replay = run(&scenario.model)?;
        let base = scenario.base.as_ref().filter(|&base| *base != scenario.model).map(run).transpose()?;
        let rows = count(replay.table.len(), "row");
        let verdict = match &base {
            _ if replay.stops() => format!("The replay stops at {rows}."),
            None => format!("{rows} after {}.", count(replay.loads.len(), "load")),
            Some(base) if base.stops() => format!("{rows}; under the baseline the replay stops."),
            Some(base) => {
                format!("{rows} against {}: {}.", grouped(base.table.len()), replay.against(base).in_words())
            }
        };
        Ok(Self { loads: replay.loads, base: base.map(|base| base.loads).unwrap_or_default(), verdict })
    }

    fn cells(&self, at: usize) -> Cells {
        let (load, base) = (&self.loads[at], self.base.get(at).unwrap_or(&self.loads[at]));
        let number = |of: fn(&ReplayedLoad) -> usize| match (of(base), of(load)) {
            (before, after) if before == after => text::line(grouped(after), theme::PLAIN),
            (before, after) => text::line(format!("{}→{}", grouped(before), grouped(after)), theme::STRONG),
        };
        vec![
            text::line(date(load), if load.stops { theme::ERROR } else { theme::PLAIN }),
            if load.stops { text::line("x stops", theme::ERROR) } else { number(|load| load.rows) },
            number(|load| load.summary.new),
            number(|load| load.summary.type2),
            number(|load| load.summary.type1),
            number(|load| load.summary.missing),
        ]
    }

    fn chart(&self, canvas: &mut Canvas, area: Rect, cursor: usize) {
        let points = |loads: &[ReplayedLoad]| {
            (0..).zip(loads).map(|(at, load)| (f64::from(at), load.rows as f64)).collect_vec()
        };
        let rows = self.loads.iter().chain(&self.base).map(|load| load.rows);
        let (least, most) = rows.minmax().into_option().unwrap_or_default();
        let most = most.max(least + 1);
        let (own, base) = (points(&self.loads), points(&self.base));
        let marked = [least, most].map(|rows| (cursor as f64, rows as f64));
        let line = |points, marker, style| {
            Dataset::default().data(points).graph_type(GraphType::Line).marker(marker).style(style)
        };
        let lines = vec![
            line(&marked[..], Marker::Braille, theme::MUTED),
            line(&base, Marker::Dot, theme::HISTORY),
            line(&own, Marker::Braille, theme::ACCENT),
        ];
        let ends = [self.loads.first(), self.loads.last()].into_iter().flatten().map(date);
        let last = (own.len().max(base.len()).max(2) - 1) as f64;
        Chart::new(lines)
            .x_axis(
                Axis::default()
                    .bounds([0.0, last])
                    .labels(ends)
                    .labels_alignment(Alignment::Right)
                    .style(theme::MUTED),
            )
            .y_axis(
                Axis::default()
                    .bounds([least as f64, most as f64])
                    .labels([least, most].map(grouped))
                    .style(theme::MUTED),
            )
            .render(area, canvas.buffer);
    }
}

fn date(load: &ReplayedLoad) -> String {
    text::brief_time(&time(load.file.time)).to_owned()
}

fn draw(workspace: &Workspace, replayed: &Replayed, canvas: &mut Canvas, area: Rect) {
    let cursor = workspace.cursor(Pane::Replay).min(replayed.loads.len() - 1);
    let mut legend =
        Line::from(vec![text::span("⠤⠤", theme::ACCENT), text::span(" rows under this model", theme::MUTED)]);
    if !replayed.base.is_empty() {
        legend.extend([
            text::span("   ••", theme::HISTORY),
            text::span(format!(" under {}", workspace.document.base_name()), theme::MUTED),
        ]);
    }
    let area = canvas.lines(
        area,
        text::wrapped(&replayed.verdict, area.width, theme::STRONG).into_iter().chain([legend]).collect(),
    );
    let list = Constraint::Length((replayed.loads.len() + 1).min(usize::from(area.height) * 2 / 5) as u16);
    let [chart, list, detail] = Layout::vertical([
        Constraint::Fill(1),
        list,
        Constraint::Length(if area.height > 20 { 2 } else { 1 }),
    ])
    .areas(area);
    replayed.chart(canvas, chart, cursor);
    let header = ["load", "rows", "new", "expired", "Type 1", "missing"].map(str::to_owned).into();
    Grid { pane: Pane::Replay, header, frozen: 1, rows: replayed.loads.len() }
        .draw(canvas, list, |at| replayed.cells(at));
    let (load, base) =
        (&replayed.loads[cursor], replayed.base.get(cursor).unwrap_or(&replayed.loads[cursor]));
    match load.stops {
        true => canvas.failure(detail, &format!("It stops with {}.", stop_codes(&load.findings))),
        false if detail.height > 1 => {
            _ = canvas
                .lines(detail, text::flowed(counts::compared(&base.summary, &load.summary), area.width, "  "))
        }
        false => canvas.remark(detail, &load.file.path.file_name().unwrap_or_default().to_string_lossy()),
    }
}

impl Replays {
    pub fn catch_up(&mut self, workspace: &Workspace, jobs: &mut Jobs) {
        let task = &mut self.task;
        if workspace.tab != Pane::Replay || workspace.document.model().snapshots.history.is_empty() {
            return task.withdraw();
        }
        task.ask(
            jobs,
            ("Replaying", Pace::Stoppable),
            same(&workspace.document.scenario),
            |scenario, progress| Replayed::of(scenario, progress),
        );
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        let task = &self.task;
        if workspace.document.model().snapshots.history.is_empty() {
            let words = "Replay loads past snapshots in order, to show what a flip does over time.\n\n\
            List dated files, or a folder of them, under `snapshots.history` in the model. E opens it.";
            return canvas.remark(area, words);
        }
        match (task.failure(), task.last()) {
            (Some(failure), _) => canvas.failure(area, failure),
            (None, None) => canvas.remark(area, "Replaying…"),
            (None, Some((_, replayed))) => draw(workspace, replayed, canvas, area),
        }
        // The last replay stays, greyed, so that a flip does not blank the pane.
        if task.pending().is_some() {
            canvas.buffer.set_style(area, theme::MUTED.not_bold());
        }
    }
}
