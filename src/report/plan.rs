//! The preview of one load.

use itertools::Itertools;
use serde_json::{Value, json};
use strum::VariantArray;

use super::document::{Block, Document, Section};
use super::folder::Standing;
use super::sections;
use super::{Report, json};
use crate::compare::MemberId;
use crate::migration::Migration;
use crate::plan::{Finding, OverrideRun, Plan, Record, Summary};
use crate::review::Evidence;
use crate::rules::Outcome;
use crate::words::{cell, count, grouped};

pub struct PlanReport<'a> {
    pub plan: &'a Plan,
    pub override_run: Option<&'a OverrideRun>,
    pub evidence: Option<Vec<Evidence>>,
}

impl PlanReport<'_> {
    /// Of the load that would really run.
    fn summary(&self) -> Summary {
        self.override_run.map_or(self.plan.summary, |override_run| override_run.summary)
    }

    fn findings(&self) -> Vec<Finding> {
        self.plan.findings.iter().cloned().chain(self.override_run.and_then(OverrideRun::finding)).collect()
    }

    pub fn standing(&self) -> Standing {
        let Summary { rows_inserted, rows_expired, type1, corrected, late_rows, .. } = self.summary();
        match rows_inserted + rows_expired + type1 + corrected + late_rows {
            _ if self.plan.stops() => Standing::Stops,
            0 if self.migration().is_empty() => Standing::Unchanged,
            _ => Standing::Changed,
        }
    }

    fn migration(&self) -> Migration {
        self.plan.live_migration().unwrap_or_else(|| self.plan.migration.clone())
    }

    fn verdict(&self) -> String {
        if self.plan.stops() {
            return format!(
                "The load would stop and write nothing: {}.",
                sections::stop_codes(&self.plan.findings)
            );
        }
        let summary = self.summary();
        let load = if self.override_run.is_some() { "override" } else { "load" };
        let (inserted, expired) = (count(summary.rows_inserted, "row"), grouped(summary.rows_expired));
        let in_place = count(summary.type1 + summary.corrected, "member");
        let erased = (summary.history_at_risk > 0).then(|| {
            format!(" {} would be erased.", count(self.plan.at_risk_by_column().iter().sum(), "past value"))
        });
        let the = self
            .plan
            .sample()
            .map_or("The".to_owned(), |share| format!("In a sample of {share} of the members, the"));
        format!(
            "{the} {load} would insert {inserted}, expire {expired}, and change {in_place} in place.{}",
            erased.unwrap_or_default()
        )
    }

    fn counts(&self) -> Block {
        let generated = self.plan.summary.labelled();
        let rows = self
            .summary()
            .labelled()
            .into_iter()
            .zip(generated)
            .filter(|((_, ran), (_, generated))| ran + generated > 0);
        let rows = rows
            .map(|((label, ran), (_, generated))| vec![label.to_owned(), grouped(ran), grouped(generated)]);
        match self.override_run {
            Some(_) => Block::table(&["", "override", "generated"], 1..3, rows),
            None => Block::table(&["", ""], 1..2, rows.update(|row| row.truncate(2))),
        }
    }

    fn columns(&self) -> Block {
        if self.plan.is_in_warehouse() {
            let at_risk = self.plan.model.columns.iter().zip(self.plan.at_risk_by_column());
            let rows =
                at_risk.map(|(it, rows)| vec![it.name.clone(), it.change.label().to_owned(), grouped(rows)]);
            return Block::table(&["column", "change", "past values erased"], 2..3, rows);
        }
        let columns = self.plan.model.columns.iter().zip(&self.plan.comparison.differing);
        let rows = columns.map(|(column, &differing)| {
            vec![column.name.clone(), self.plan.model.label(column.change).to_owned(), grouped(differing)]
        });
        Block::table(&["column", "change", "differ"], 2..3, rows)
    }

    /// The first members of each outcome that the load acts on, and why they have it.
    fn listed(&self) -> Vec<(MemberId, String)> {
        let plan = self.plan;
        let outcomes = Outcome::VARIANTS
            .iter()
            .filter(|outcome| !matches!(outcome, Outcome::Unchanged | Outcome::Absent));
        let members = outcomes.flat_map(|&outcome| plan.members(outcome, None).take(sections::examples()));
        let why = |member| match plan.effect(member).outcome {
            Outcome::New => String::new(),
            _ => sections::what_differs(plan, member),
        };
        members.map(|member| (member, why(member))).collect()
    }

    fn members(&self) -> Section {
        let (plan, members) = (self.plan, self.listed());
        let rows = members
            .iter()
            .map(|(member, why)| vec![plan.effect(*member).label(), plan.key(*member), why.clone()]);
        let Summary { new, returned, corrected, type2, type1, deleted, missing, stopped, .. } = plan.summary;
        let total = new + returned + corrected + type2 + type1 + deleted + missing + stopped;
        let title = if self.override_run.is_some() { "Members, under the generated load" } else { "Members" };
        Section::new(
            title,
            [
                Block::table(&["outcome", "key", "why"], 0..0, rows),
                Block::more(if plan.is_in_warehouse() { 0 } else { total }, members.len(), "member"),
            ],
        )
        .folded()
    }
}

impl Report for PlanReport<'_> {
    fn document(&self) -> Document {
        let plan = self.plan;
        let at_risk =
            sections::past_values(plan.past_values(|_| true), plan.at_risk_by_column().iter().sum());
        let sections = [
            Section::new("", [sections::inputs(plan)]),
            Section::new(sections::counts_title("Summary", plan), [self.counts()]),
            Section::new("Columns", [self.columns()]).folded(),
            self.members(),
            Section::new("Past values that would be erased", at_risk),
            Section::new("Migration", [sections::migration(plan, &self.migration())]),
        ];
        let evidence = self.evidence.as_ref().map(|evidence| sections::evidence(&plan.model, evidence));
        let findings = Section::new("Findings", [sections::findings(&self.findings())]);
        Document::new(
            self.verdict(),
            sections
                .into_iter()
                .chain(self.override_run.map(disagreements))
                .chain(evidence)
                .chain([findings]),
        )
    }

    fn json(&self) -> Value {
        let plan = self.plan;
        let mut report = json!({ "summary": self.summary(), "findings": json::findings(&self.findings()), "stops": plan.stops() });
        json::extend(&mut report, json::inputs(plan));
        report["columns"] = json::columns(plan, self.evidence.as_deref());
        report["migration"] = json::migration(plan, &self.migration());
        let member = |(member, why)| json!({ "outcome": plan.effect(member).outcome, "key": plan.key(member), "why": why });
        report["members"] = self.listed().into_iter().map(member).collect();
        report["past_values"] = json!(plan.past_values(|_| true).take(sections::examples()).collect_vec());
        if let Some(override_run) = self.override_run {
            report["override"] = json!({
                "path": override_run.path.to_string_lossy(),
                "generated_summary": plan.summary,
                "members_differing": override_run.disagreements.len(),
                "examples": override_run.disagreements.iter().take(sections::examples()).map(|member| &member.key).collect_vec(),
            });
        }
        report
    }
}

fn disagreements(override_run: &OverrideRun) -> Section {
    let members = &override_run.disagreements;
    let row = |load: &str, record: &Record| {
        [load.to_owned()].into_iter().chain(record.iter().map(|value| cell(value.as_deref()))).collect_vec()
    };
    let rows = members.iter().take(sections::examples()).flat_map(|member| {
        let generated = member.generated.iter().map(|record| row("generated", record));
        generated.chain(member.overridden.iter().map(|record| row("override", record)))
    });
    let header = ["only after"]
        .into_iter()
        .chain(override_run.columns.iter().map(|column| column.field.name.as_str()))
        .collect_vec();
    Section::new(
        "Where the override differs",
        [Block::table(&header, 0..0, rows), Block::more(members.len(), sections::examples(), "member")],
    )
}
