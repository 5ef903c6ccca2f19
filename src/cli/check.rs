//! `scdtui check`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::arguments::{ExamplesArgument, FormatArgument, WhatIf};
use super::output::{print, with_progress};
use super::status::Status;
use crate::model::ModelFile;
use crate::plan::{Finding, Previewer};
use crate::project::{Withheld, models_in, open_for_review, statement};
use crate::report::{CheckReport, Checked, Report};
use crate::review::{check, shared_table};
use crate::sql::Request;

#[derive(clap::Args)]
pub struct Arguments {
    /// Model files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    what_if: WhatIf,
    #[command(flatten)]
    format: FormatArgument,
    #[command(flatten)]
    examples: ExamplesArgument,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.examples.apply();
    let mut checked = Vec::new();
    for path in &arguments.paths {
        match if path.is_dir() { models_in(path) } else { Ok(models_of(path)) } {
            Ok(models) => checked
                .extend(models.into_iter().map(|path| outcome(check_one(&path, &arguments.what_if), path))),
            Err(error) => checked.push(outcome(Err(error), path.clone())),
        }
    }
    note_shared_tables(&mut checked, &arguments.what_if);
    let status = |model: &Checked| {
        if model.findings.is_err() { Status::Unreadable } else { Status::failing_if(!model.passes()) }
    };
    let worst = checked.iter().map(status).max().unwrap_or(Status::Fine);
    print(&CheckReport(checked).render(arguments.format.format))?;
    Ok(worst)
}

fn note_shared_tables(checked: &mut [Checked], what_if: &WhatIf) {
    let open = |it: &Checked| {
        Some((it.path.clone(), what_if.adjustments().model(&open_for_review(&it.path).ok()?, &[]).ok()?))
    };
    let models: Vec<_> = checked.iter().filter_map(open).collect();
    for Checked { path, findings, .. } in checked {
        if let (Ok(findings), Some(finding)) = (findings, shared_table(path, &models)) {
            findings.insert(0, finding);
        }
    }
}

/// Each snapshot in a file that has several.
fn models_of(file: &Path) -> Vec<PathBuf> {
    Some(ModelFile::addresses_in(file)).filter(|all| all.len() > 1).unwrap_or(vec![file.to_owned()])
}

fn outcome(result: Result<(&'static str, Vec<Finding>)>, path: PathBuf) -> Checked {
    let extent = result.as_ref().map_or("nothing", |&(extent, _)| extent);
    Checked { path, extent, findings: result.map(|(_, findings)| findings) }
}

fn check_one(path: &Path, what_if: &WhatIf) -> Result<(&'static str, Vec<Finding>)> {
    let model = what_if.adjustments().model(&open_for_review(path)?, &what_if.set)?;
    for &dialect in model.overrides.keys().chain([&model.dialect]) {
        statement(&model, &Request { dialect, ..Request::default() })?;
    }
    let withheld =
        Withheld::of(path, &model.snapshots, None, &what_if.adjustments()).with_facts(path, &model);
    let checked = with_progress(&format!("Checking {}", path.display()), |progress| {
        let plan = Previewer::default().plan(&model, &[], progress)?;
        let extent = match (&model.snapshots.source, &model.snapshots.target) {
            (Some(_), _) if !plan.stops() => "the model, its snapshots and two runs of its load",
            (Some(_), _) => "the model and its snapshots",
            (None, Some(_)) => "the model and its target",
            (None, None) => "the model, which names no snapshots",
        };
        Ok((extent, check(&plan, progress)?))
    });
    let (extent, mut findings) = checked.map_err(|error| withheld.redact(&model.snapshots, error))?;
    if let Some(note) = withheld.note(&model.snapshots) {
        findings = findings.iter().map(|finding| finding.redacted(&note)).collect();
    }
    Ok((extent, findings))
}
