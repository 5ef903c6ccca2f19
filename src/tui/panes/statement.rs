//! The SQL in a chosen dialect, form and part, and its diff against the baseline's.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;
use similar::ChangeTag;
use strum::VariantArray;

use super::hash_changes::HashChanges;
use crate::migration::Migration;
use crate::model::DialectName;
use crate::project::Base;
use crate::project::statement;
use crate::review::{DiffLine, Scenario, StatementDiff};
use crate::sql::{Form, Part, Repairs, Request};
use crate::tui::canvas::Canvas;
use crate::tui::document::Document;
use crate::tui::highlight::highlighted;
use crate::tui::pane::{Pane, cycled};
use crate::tui::worker::{Jobs, Pace, Same, Task, same};
use crate::tui::workspace::Workspace;
use crate::tui::{text, theme};

/// Lines kept in view above a change or a match that is jumped to.
const LEAD: usize = 2;

#[derive(Default)]
pub struct Statement {
    /// `None` is the model's.
    dialect: Option<DialectName>,
    form: Form,
    part: Part,
    /// Whether the user has left a tool's own file for the SQL that would do the same.
    wants_sql: bool,
    pub search: String,
    /// For the repair and its preview.
    pub repairs: Repairs,
    /// The requests are the proposal's and the base's, which differ in their migration.
    script: Task<(Same<Scenario>, Option<[Request; 2]>), Script>,
}

pub struct Script {
    text: String,
    pub diff: StatementDiff,
    pub hashes: HashChanges,
}

impl Script {
    /// Without requests it is the tool's own file.
    fn of(scenario: &Scenario, base: Option<&Base>, requests: Option<&[Request; 2]>) -> Result<Self> {
        let Some([new, old]) = requests else {
            let [old, new] = scenario.definitions().unwrap_or_default();
            return Ok(Self {
                text: new.to_owned(),
                diff: StatementDiff::between(old, new),
                hashes: HashChanges::default(),
            });
        };
        let text = statement(&scenario.model, new)?;
        let diff = StatementDiff::between(&scenario.base_statement(base, old)?, &text);
        let hashes =
            scenario.base.as_ref().map(|base| HashChanges::between((base, old), (&scenario.model, new)));
        // An override or a table's definition may hold no hash at all.
        let hashes =
            hashes.filter(|hashes| diff.lines.iter().any(|line| is_changed(line) && hashes.covers(line)));
        Ok(Self { text, diff, hashes: hashes.unwrap_or_default() })
    }
}

impl Statement {
    /// A what-if load time is no part of a script that may be deployed.
    pub fn request(&self, document: &Document) -> Request {
        Request {
            dialect: self.dialect.unwrap_or(document.model().dialect),
            form: if self.part == Part::Load { self.form } else { Form::default() },
            part: self.part,
            repairs: if self.part == Part::Repair { self.repairs } else { Repairs::default() },
            load_time: document.adjustments.load_time,
            ..Request::default()
        }
    }

    pub fn shows_definition(&self, document: &Document) -> bool {
        !self.wants_sql && document.model().definition.is_some()
    }

    pub fn cycle_dialect(&mut self, document: &Document, step: isize) {
        self.wants_sql = true;
        self.dialect = Some(cycled(DialectName::VARIANTS, self.request(document).dialect, step));
    }

    pub fn show_part(&mut self, part: Part) {
        (self.part, self.wants_sql) = (part, true);
    }

    pub fn cycle_form(&mut self) {
        (self.form, self.part, self.wants_sql) = (cycled(Form::VARIANTS, self.form, 1), Part::Load, true);
    }

    /// A tool's own file comes before the load.
    pub fn cycle_part(&mut self, document: &Document, step: isize) {
        let file = document.model().definition.iter().map(|_| None);
        let parts = file.chain(Part::VARIANTS.iter().copied().map(Some)).collect_vec();
        let next = cycled(&parts, (!self.shows_definition(document)).then_some(self.part), step);
        (self.part, self.wants_sql) = (next.unwrap_or_default(), next.is_some());
    }

    pub fn text(&self) -> Result<&str> {
        if let Some(failure) = self.script.failure() {
            bail!("there is no statement: {failure}");
        }
        Ok(&self.script.fresh().context("the statement is not ready yet")?.text)
    }

    fn matches(&self, line: &DiffLine) -> bool {
        !self.search.is_empty() && line.text.to_lowercase().contains(&self.search.to_lowercase())
    }

    /// Where to scroll for the match, else the change, after or before the one that `from` shows. It goes round.
    pub fn next_place(&self, from: Option<usize>, step: isize) -> Option<usize> {
        let lines = &self.script.last()?.1.diff.lines;
        let is_place = |&at: &usize| match self.search.is_empty() {
            true => is_changed(&lines[at]) && (at == 0 || !is_changed(&lines[at - 1])),
            false => self.matches(&lines[at]),
        };
        let places = (0..lines.len()).filter(is_place).map(|at| at.saturating_sub(LEAD)).collect_vec();
        match step > 0 {
            true => places.iter().find(|&&place| Some(place) > from).or(places.first()).copied(),
            false => places.iter().rfind(|&&place| Some(place) < from).or(places.last()).copied(),
        }
    }

    pub fn line(&self, line: &DiffLine) -> Line<'static> {
        let sql = line.text.replace('\t', "    ");
        let mut shown = match line.tag {
            ChangeTag::Insert => text::line(format!("+ {sql}"), theme::ADDED),
            ChangeTag::Delete => text::line(format!("- {sql}"), theme::REMOVED),
            ChangeTag::Equal => highlighted(&format!("  {sql}")).into(),
        };
        if self.matches(line) {
            shown.spans.iter_mut().for_each(|span| span.style = span.style.bold().underlined());
        }
        shown
    }

    pub fn catch_up(&mut self, workspace: &mut Workspace, jobs: &mut Jobs) {
        let document = &workspace.document;
        let (mut request, mut base_request) = (self.request(document), self.request(document));
        if request.part == Part::Stage {
            let source = workspace.preview.plan().and_then(|plan| plan.inputs.source.as_ref());
            request.zoned = source.map(|source| source.origin.zoned.clone()).unwrap_or_default();
            base_request.zoned.clone_from(&request.zoned);
        }
        if request.part.needs_migration() {
            let from_base = |base| Migration::from_base(document.model(), base);
            let diff = workspace
                .preview
                .diff()
                .filter(|diff| diff.proposed.model.columns == document.model().columns);
            request.migration = diff
                .map(|diff| diff.migration())
                .or(document.scenario.base.as_ref().map(from_base))
                .unwrap_or_default();
            base_request.migration = diff
                .and_then(|diff| diff.base.as_ref())
                .map(|base| Migration { renamed: Vec::new(), ..base.migration.clone() })
                .unwrap_or_default();
        }
        let requests = (!self.shows_definition(document)).then_some([request, base_request]);
        let (question, base) = ((same(&document.scenario), requests), document.base().cloned());
        let shown = self.script.last().map(|(_, script)| (script.text.len(), script.diff.lines.len()));
        let is_new = self.script.ask(
            jobs,
            ("Writing the SQL", Pace::Frame),
            question,
            move |(scenario, requests), _| Script::of(scenario, base.as_ref(), requests.as_ref()),
        );
        // A what-if or a reload that leaves the statement as it was must not move it.
        if is_new
            && shown != self.script.last().map(|(_, script)| (script.text.len(), script.diff.lines.len()))
        {
            workspace.scrolls.retain(|pane, _| ![Pane::Sql, Pane::Statement].contains(pane));
        }
    }

    /// `sqlserver script`, `postgres create`, `sqlite override`
    fn variant(&self, workspace: &Workspace) -> String {
        let Request { dialect, form, part, .. } = self.request(&workspace.document);
        match part {
            _ if self.shows_definition(&workspace.document) => {
                workspace.document.path().file_name().unwrap_or_default().display().to_string()
            }
            Part::Load if workspace.document.model().overrides.contains_key(&dialect) => {
                format!("{dialect} override")
            }
            Part::Load => format!("{dialect} {form}"),
            part => format!("{dialect} {part}"),
        }
    }

    /// Says which script made the rows, if it is not the one shown.
    pub fn provenance(&self, workspace: &Workspace) -> Option<&'static str> {
        let dialect = self.request(&workspace.document).dialect;
        match workspace.document.model().overrides.contains_key(&dialect) {
            _ if self.shows_definition(&workspace.document) => Some("p shows SQL that does the same"),
            true => Some("rows from the generated load on SQLite"),
            false => (dialect != DialectName::Sqlite).then_some("rows from this load, run on SQLite"),
        }
    }

    /// Draws the reason if there is none.
    pub fn script_or_reason(&self, canvas: &mut Canvas, area: Rect) -> Option<&Script> {
        let task = &self.script;
        task.failure()
            .inspect(|failure| canvas.failure(area, &format!("{failure}\nd, f and p choose another.")));
        task.last().filter(|_| task.failure().is_none()).map(|(_, script)| script)
    }

    pub fn title(&self, workspace: &Workspace) -> Line<'static> {
        let task = &self.script;
        let diff = task
            .last()
            .map(|(_, script)| &script.diff)
            .filter(|diff| !diff.is_empty() && task.failure().is_none());
        let mut title = text::line(format!("Statement: {}", self.variant(workspace)), theme::STRONG);
        if let Some(diff) = diff {
            title.push_span(text::span(format!(", +{}", diff.added), theme::ADDED));
            title.push_span(text::span(format!(" -{}", diff.removed), theme::REMOVED));
            title.push_span(" lines");
        }
        title
    }

    pub fn view(&self, workspace: &Workspace, canvas: &mut Canvas, area: Rect) {
        let mut title = self.title(workspace);
        if let Some((_, script)) = self.script.last().filter(|_| !self.search.is_empty()) {
            let found = script.diff.lines.iter().filter(|line| self.matches(line)).count();
            title.push_span(text::span(format!(" · {found} with \"{}\"", self.search), theme::PLAIN));
        }
        let area = canvas.lines(area, vec![title]);
        let Some(lines) = self.script_or_reason(canvas, area).map(|script| &script.diff.lines) else {
            return;
        };
        let start = self.next_place(None, 1).unwrap_or(0);
        canvas.long_text(Pane::Sql, area, (start, lines.len()), |at| self.line(&lines[at]));
    }
}

pub fn is_changed(line: &DiffLine) -> bool {
    line.tag != ChangeTag::Equal
}
