//! Everything to know before the load: what is broken, stops and warnings, the migration, and how the files were read.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::checks::Checks;
use super::erased::Erasure;
use super::member::Offender;
use crate::plan::{Example, Finding, Severity};
use crate::report::{how_read, migration_steps};
use crate::review::{Loss, LossKind};
use crate::sql::Part;
use crate::tui::canvas::Canvas;
use crate::tui::pane::Pane;
use crate::tui::remedy::Remedy;
use crate::tui::scroll::Viewport;
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};

/// What the cursor moves over.
pub struct Paragraph {
    words: String,
    style: Style,
    pub kind: Kind,
    /// Its own, else the first of its finding.
    pub offender: Option<Offender>,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Heading,
    Text,
    /// Says which remedy the key applies.
    Offer,
}

fn paragraph(words: impl Into<String>, style: Style) -> Paragraph {
    Paragraph { words: words.into(), style, kind: Kind::Text, offender: None, remedy: None }
}

fn plain(words: impl IntoIterator<Item = impl Into<String>>) -> Vec<Paragraph> {
    words.into_iter().map(|words| paragraph(words, theme::PLAIN)).collect()
}

/// Empty without a body.
fn section(title: &str, style: Style, body: Vec<Paragraph>, remedy: Option<Remedy>) -> Vec<Paragraph> {
    if body.is_empty() {
        return body;
    }
    let first = body.iter().find_map(|paragraph| paragraph.offender.clone());
    let heading = Paragraph { kind: Kind::Heading, ..paragraph(title, style.bold()) };
    let offer = remedy.as_ref().map(|remedy| Paragraph {
        kind: Kind::Offer,
        ..paragraph(format!("Press A here to {}.", remedy.action()), theme::ACCENT)
    });
    let all = [heading].into_iter().chain(body).chain(offer);
    all.map(|it| Paragraph { offender: it.offender.or(first.clone()), remedy: remedy.clone(), ..it })
        .collect()
}

fn of_loss(loss: &Loss, workspace: &Workspace) -> Vec<Paragraph> {
    let message = loss.message.clone();
    if let Some(reason) = &loss.accepted {
        return section(
            "An accepted loss",
            theme::HISTORY,
            plain([message, format!("Reason: {reason}")]),
            None,
        );
    }
    let name = &loss.accept_as[0];
    let how = format!("To accept this, give the reason under `accept_loss` in the model, as {name}.");
    let is_overwritten = Erasure::on_screen(workspace).is_some_and(|it| it.columns.contains(name));
    let remedy = Remedy::keeping_history(vec![name.clone()], workspace.document.model());
    let remedy = remedy.filter(|_| loss.kind == LossKind::Erased && is_overwritten);
    section("! The review fails", theme::HISTORY, plain([message, how]), remedy)
}

fn of_finding(finding: &Finding, fails_check: bool, workspace: &Workspace) -> Vec<Paragraph> {
    let example = |example: &Example| Paragraph {
        offender: Some(Offender::of(finding, example)),
        ..paragraph(format!("  {}", text::shortened(&example.to_string(), 400)), theme::MUTED)
    };
    let mut body = plain([&finding.message]);
    body.extend(finding.examples.iter().map(example).chain(plain([&finding.remedy])));
    let fails =
        if fails_check && finding.severity == Severity::Warning { ", which fails `check`" } else { "" };
    let title = format!("{} {}{fails}", finding.severity, finding.code);
    section(&title, theme::severity(finding.severity), body, Remedy::of(finding, workspace.document.model()))
}

pub fn paragraphs(
    workspace: &Workspace,
    findings: &[Finding],
    checks: &Checks,
    losses: &[Loss],
) -> Vec<Paragraph> {
    let problem = plain(workspace.problem().unwrap_or_default().lines());
    let mut all = section("x The files cannot be previewed as they are", theme::ERROR, problem, None);
    let Some(diff) = workspace.preview.diff() else { return all };
    let (plan, reservation) = (&diff.proposed, checks.reservation(workspace));
    all.extend(losses.iter().flat_map(|loss| of_loss(loss, workspace)));
    if findings.is_empty() && losses.is_empty() && reservation.is_none() {
        let words = plain(["Nothing stops this load, and the checks find nothing wrong."]);
        all.extend(section("No findings", theme::ADDED, words, None));
    }
    all.extend(findings.iter().flat_map(|it| of_finding(it, checks.fails_on(it, workspace), workspace)));
    all.extend(section("There may be more", theme::WARNING, plain(reservation), None));
    let changes = format!("Changes since {}", workspace.document.base_name());
    all.extend(section(&changes, theme::PLAIN, plain(&diff.model_changes), None));
    let steps = plain(migration_steps(plan, &diff.migration()));
    all.extend(section("Migration", theme::WARNING, steps, Some(Remedy::Script(Part::Migrate))));
    let target = plan.model.snapshots.target.as_ref().map(|_| &plan.inputs.target);
    let files = plain(plan.inputs.source.iter().chain(target).map(|table| how_read(table)));
    all.extend(section("Snapshots", theme::PLAIN, files, None));
    all
}

/// Scrolls by whole paragraphs, and keeps the selected one in view.
pub fn view(paragraphs: &[Paragraph], canvas: &mut Canvas, area: Rect) {
    let Some(last) = paragraphs.len().checked_sub(1) else { return };
    let wrapped: Vec<_> =
        paragraphs.iter().map(|it| text::wrapped(&it.words, area.width, it.style)).collect();
    let has_gap = |at: usize| paragraphs.get(at + 1).is_some_and(|next| next.kind == Kind::Heading);
    let height = |at: usize| wrapped[at].len() + usize::from(has_gap(at));
    let top_for = |bottom: usize| {
        let fits = |&top: &usize| (top..=bottom).map(height).sum::<usize>() <= area.height.into();
        (0..bottom).rev().take_while(fits).last().unwrap_or(bottom)
    };
    let scroll = canvas.scroll(Pane::Findings);
    let cursor = scroll.cursor.min(last);
    let top = scroll.top.min(top_for(last)).clamp(top_for(cursor), cursor);
    let (mut rest, mut shown) = (area, 0);
    for (at, lines) in wrapped.iter().enumerate().skip(top) {
        if rest.is_empty() {
            break;
        }
        let below = canvas.lines(rest, lines.clone());
        let own = Rect { height: rest.height - below.height, ..rest };
        if at == cursor && canvas.focus == Pane::Findings {
            canvas.buffer.set_style(own, theme::SELECTED_LINE);
        }
        canvas.drawn.items.push((own, Pane::Findings, at));
        (rest, shown) = (canvas.lines(below, vec![Default::default(); has_gap(at).into()]), shown + 1);
    }
    canvas.scroll_bar(area, (0..top).map(height).sum(), (0..=last).map(height).sum());
    let viewport = Viewport { area: Rect { height: shown, ..area }, top, last, rightmost: 0 };
    canvas.drawn.viewports.insert(Pane::Findings, viewport);
}
