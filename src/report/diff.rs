//! The review of a change to a model.

use itertools::Itertools;
use serde_json::{Value, json};

use super::document::{Block, Document, Section};
use super::folder::Standing;
use super::sections;
use super::{Report, facts, growth, json, losses};
use crate::listing::at_most;
use crate::model::DialectName;
use crate::plan::Finding;
use crate::review::{Diff, Evidence, Gate, Move, Moved, Review};
use crate::words::grouped;

/// How many members stand for each kind of move.
const EXAMPLES_OF_A_MOVE: usize = 5;

pub struct DiffReport<'a> {
    pub review: &'a Review,
    /// What the change is held against, such as `git:main`.
    pub base_name: String,
    pub gate: Gate,
}

impl DiffReport<'_> {
    fn diff(&self) -> &Diff {
        &self.review.judgement.diff
    }

    pub fn standing(&self) -> Standing {
        match self.review.judgement.changes.is_empty() && self.review.statement.is_empty() {
            _ if self.diff().base.is_none() => Standing::New,
            true if self.review.judgement.losses.is_empty() => Standing::Unchanged,
            _ => Standing::Changed,
        }
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.diff().proposed.findings.iter().chain(&self.review.judgement.override_finding)
    }

    fn evidence(&self) -> Option<&[Evidence]> {
        (!self.diff().proposed.is_in_warehouse()).then_some(&self.review.evidence)
    }

    fn counts(&self) -> Block {
        let base = self.diff().base.as_ref().map(|base| base.summary).unwrap_or_default().labelled();
        let counts = base
            .into_iter()
            .zip(self.diff().proposed.summary.labelled())
            .filter(|((_, old), (_, new))| old + new > 0);
        let rows = counts.map(|((label, old), (_, new))| {
            let change = match new.cmp(&old) {
                std::cmp::Ordering::Equal => String::new(),
                std::cmp::Ordering::Greater => format!("+{}", grouped(new - old)),
                std::cmp::Ordering::Less => format!("-{}", grouped(old - new)),
            };
            vec![label.to_owned(), grouped(old), grouped(new), change]
        });
        Block::table(&["", "base", "proposed", "change"], 1..4, rows)
    }

    fn examples(&self, kind: &Move) -> &[Moved] {
        let members = &self.diff().moved[kind.members.clone()];
        &members[..members.len().min(at_most(EXAMPLES_OF_A_MOVE))]
    }

    fn moves(&self) -> [Section; 2] {
        let (diff, plan) = (self.diff(), &self.diff().proposed);
        let kinds = diff
            .moves
            .iter()
            .map(|kind| vec![kind.was.label(), kind.now.label(), grouped(kind.members.len())]);
        let examples = diff.moves.iter().flat_map(|kind| self.examples(kind)).map(|moved| {
            vec![
                plan.key(moved.member),
                moved.was.label(),
                moved.now.label(),
                sections::what_differs(plan, moved.member),
            ]
        });
        [
            Section::new(
                "Members whose outcome changes",
                [Block::table(&["was", "now", "members"], 2..3, kinds)],
            ),
            Section::new("Examples", [Block::table(&["key", "was", "now", "why"], 0..0, examples)]).folded(),
        ]
    }

    fn at_risk(&self) -> impl Iterator<Item = (&String, usize, usize)> {
        let columns = self.diff().proposed.model.columns.iter().zip(&self.diff().at_risk);
        columns
            .filter(|(_, (base, proposed))| base + proposed > 0)
            .map(|(column, &(base, proposed))| (&column.name, base, proposed))
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let base = self.diff().base.iter().filter(|base| base.stops());
        let stopped = base.map(|base| {
            format!(
                "The base's load would stop on these snapshots: {}.",
                sections::stop_codes(&base.findings)
            )
        });
        let has_override = self.diff().proposed.model.overrides.contains_key(&DialectName::Sqlite);
        self.review
            .judgement
            .notes
            .iter()
            .cloned()
            .chain(stopped)
            .chain(self.diff().overwritten_history_in_words())
            .chain(has_override.then(|| {
                "These counts are the generated load's; `scdtui plan` gives the override's.".to_owned()
            }))
    }
}

impl Report for DiffReport<'_> {
    fn document(&self) -> Document {
        let (diff, plan) = (self.diff(), &self.diff().proposed);
        let by_column =
            self.at_risk().map(|(name, base, proposed)| vec![name.clone(), grouped(base), grouped(proposed)]);
        let migration = diff.migration();
        let unused = migration
            .unused
            .iter()
            .filter(|name| diff.base.as_ref().is_some_and(|base| !base.migration.unused.contains(name)));
        let unused = Block::list(
            unused.map(|name| format!("{name} stays in the table, and is NULL on inserted rows")),
        );
        let code = |language, text: &str| [Block::Code { language, text: text.to_owned() }];
        let [moves, examples] = self.moves();
        let sections = [
            Section::new(
                format!("Changes since {}", self.base_name),
                [Block::list(self.review.judgement.changes.clone())],
            ),
            losses::accepted(&self.review.judgement),
            Section::new(
                sections::counts_title("The next load", plan),
                [self.counts()].into_iter().chain(self.notes().map(Block::Line)),
            ),
            Section::new(
                "How many past values each model erases",
                [Block::table(&["column", "base", "proposed"], 1..3, by_column)],
            ),
            Section::new(
                "Past values that would be erased",
                sections::past_values(diff.lost_values(), diff.lost_value_count()),
            ),
            losses::unaccepted(&self.review.judgement),
        ];
        let reports = facts::sections(diff, &self.review.ledgers, &self.review.restatements);
        let details = [
            growth::section(&self.review.growth),
            moves,
            examples,
            Section::new("Migration", [sections::migration(plan, &migration), unused]),
            Section::new("Migration script", code("sql", self.review.migrate.as_deref().unwrap_or_default()))
                .folded(),
            sections::evidence(&plan.model, self.evidence().unwrap_or_default()),
            Section::new("Findings", [sections::findings(self.findings())]).folded(),
            Section::new(
                format!("Statement: {}", self.review.statement.in_words()),
                code("diff", &self.review.statement.unified),
            )
            .folded(),
            Section::new("Snapshots", [sections::inputs(plan)]).folded(),
        ];
        Document::new(self.review.verdict(self.gate), sections.into_iter().chain(reports).chain(details))
    }

    fn json(&self) -> Value {
        let (diff, plan) = (self.diff(), &self.diff().proposed);
        let moves = diff.moves.iter().map(|kind| {
            let example = |moved: &Moved| json!({ "key": plan.key(moved.member), "why": sections::what_differs(plan, moved.member) });
            json!({
                "was": kind.was.outcome,
                "now": kind.now.outcome,
                "was_erasing_history": kind.was.erases_history,
                "now_erases_history": kind.now.erases_history,
                "members": kind.members.len(),
                "examples": self.examples(kind).iter().map(example).collect_vec(),
            })
        });
        let at_risk = self
            .at_risk()
            .map(|(name, base, proposed)| json!({ "column": name, "base": base, "proposed": proposed }));
        let mut report = json!({
            "passes": self.review.failure(self.gate).is_none(),
            "verdict": self.review.verdict(self.gate),
            "changes": self.review.judgement.changes,
            "losses": self.review.judgement.losses,
            "base": diff.base.as_ref().map(|base| base.summary).unwrap_or_default(),
            "proposed": plan.summary,
            "is_new_model": diff.base.is_none(),
            "moves": (!plan.is_in_warehouse()).then(|| moves.collect_vec()),
            "history_at_risk_by_column": at_risk.collect_vec(),
            "past_values": diff.lost_values().take(sections::examples()).collect_vec(),
            "facts": facts::json(&plan.model, &self.review.ledgers, &self.review.restatements),
            "growth": growth::json(&self.review.growth),
            "migration": json::migration(plan, &diff.migration()),
            "migration_script": self.review.migrate,
            "columns": json::columns(plan, self.evidence()),
            "findings": json::findings(self.findings()),
            "notes": self.notes().collect_vec(),
            "statement": { "added": self.review.statement.added, "removed": self.review.statement.removed, "diff": self.review.statement.unified },
        });
        json::extend(&mut report, json::inputs(plan));
        report
    }
}
