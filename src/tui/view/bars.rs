//! The first line of the screen and the last.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::tabs;
use crate::report::time;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::keys::{self, Hint};
use crate::tui::worker::Job;
use crate::tui::{text, theme};
use crate::words::count;

const SHORTEST_NAME: usize = 8;

/// The model's name, the tabs, as many facts as fit, and what is unsaved.
pub fn header(app: &App, canvas: &mut Canvas, area: Rect) {
    let width = area.width;
    let (document, model) = (&app.workspace.document, app.workspace.document.model());
    let load_time =
        app.workspace.preview.plan().map(|plan| plan.inputs.load_time).or(model.snapshots.load_time);
    let load_time = load_time.map(|moment| {
        let moment = time(moment);
        format!("load {}", text::brief_time(&moment).get(..16).unwrap_or(&moment[..10]))
    });
    let (changes, what_ifs) = (document.unsaved_changes(), document.scenario.what_ifs());
    let state = [
        document.base().map(|base| text::span(format!("  against {base}"), theme::PLAIN)),
        (what_ifs > 0).then(|| text::span(format!("  ◆ {}", count(what_ifs, "what-if")), theme::WARNING)),
        match document.file.is_draft() {
            true => Some(text::span("  ● unsaved draft", theme::WARNING)),
            false => (changes > 0)
                .then(|| text::span(format!("  ● {}", count(changes, "unsaved change")), theme::WARNING)),
        },
    ];
    let room = usize::from(width) - tabs::topics_width();
    let state = text::clipped(state.into_iter().flatten().collect(), room - SHORTEST_NAME);
    let mut facts = text::clipped(text::line(&model.name, theme::ACCENT), room - state.width());
    tabs::topics(app, canvas, area, &mut facts);
    let tables = format!("{} → {}", model.stage, model.table);
    let loader = model.loader.map(|loader| format!("loaded by {}", loader.name.title()));
    let others = [loader, load_time, Some(tables), Some(model.dialect.to_string())];
    for fact in others.into_iter().flatten().map(|fact| text::span(format!("  {fact}"), theme::MUTED)) {
        if facts.width() + fact.width() + state.width() <= width.into() {
            facts.push_span(fact);
        }
    }
    canvas.line(area, spread(facts, state, width));
}

/// `right` at the right edge, and as much of `left` as fits.
fn spread(left: Line<'static>, right: Line<'static>, width: u16) -> Line<'static> {
    let mut line = text::padded(left, usize::from(width).saturating_sub(right.width()));
    line.extend(right.spans);
    line
}

pub fn footer(app: &App, width: u16) -> Vec<Line<'static>> {
    if let Some((words, style)) = &app.notice {
        return text::wrapped(words, width, *style);
    }
    let job = app.jobs.running.iter().find(|job| job.is_slow());
    let progress = job.map(progress).unwrap_or_default();
    let room = usize::from(width).saturating_sub(progress.width());
    vec![spread(if app.modal.is_some() { Line::default() } else { hints(app, room) }, progress, width)]
}

fn progress(job: &Job) -> Line<'static> {
    let mut line = text::line(format!("  {} ", job.label), theme::PLAIN);
    match job.progress.fraction() {
        fraction if fraction > 0.0 && fraction < 1.0 => {
            let bar = crate::words::bar(fraction, 12).replace(' ', "·");
            line.push_span(text::span(format!("{bar} {:3.0}%", fraction * 100.0), theme::FOCUS));
        }
        _ => {
            line.push_span(text::span(format!("{:.1} s", job.started.elapsed().as_secs_f64()), theme::FOCUS))
        }
    }
    line.extend(job.is_stoppable().then(|| text::span("  esc cancels", theme::ACCENT)));
    line
}

fn hints(app: &App, room: usize) -> Line<'static> {
    let spans = |hint: &Hint| {
        [text::span(&hint.keys, theme::ACCENT), Span::raw(format!(" {}", hint.word)), Span::raw("  ")]
    };
    let line = |hints: &[Hint]| hints.iter().flat_map(spans).collect::<Line>();
    let mut hints = keys::hints(app.workspace.focus());
    while line(&hints).width() > room + 2 && !hints.is_empty() {
        hints.remove(hints.iter().rposition(|hint| !hint.is_vital).unwrap_or(0));
    }
    let mut line = line(&hints);
    line.spans.pop();
    line
}
