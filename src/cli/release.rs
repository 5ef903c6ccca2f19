//! `scdtui sql --out DIR`: the scripts that deploy each changed model, and the way back.

use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::arguments::{StatementArguments, WhatIf};
use super::output::print;
use super::script::{script, stored_migration};
use crate::atomic;
use crate::migration::Migration;
use crate::model::{Model, ModelFile};
use crate::project::{Base, Baseline, Entry, Present, statement};
use crate::sql::{Form, Part, Request};
use crate::words::{count, same_name, visible};

const GUIDE: &str = "README.txt";
const HOW_TO_RUN: &str = "\
Stage each model's source. Then run the numbered files of its folder in order, and stop at the first error.
Run rollback.sql only to undo that model's release; it also undoes every load since the backup.";

/// One model's share of a release.
struct Deployment {
    /// `None` if there is nothing to run.
    model: Option<Model>,
    heading: String,
    /// Each file's name and text.
    files: Vec<(String, String)>,
    notes: Vec<String>,
}

pub struct Release<'a> {
    pub what_if: &'a WhatIf,
    pub statement: &'a StatementArguments,
}

impl Release<'_> {
    /// Writes all of it or nothing.
    pub fn write(&self, entries: Vec<Entry>, out: &Path) -> Result<()> {
        let (mut deployments, mut loaded) = (Vec::new(), Vec::<(String, Model)>::new());
        for Entry { path, found } in entries {
            let name = path.display().to_string();
            let Some(Present { file, baseline }) = found? else {
                let note =
                    "The model is deleted. Its table stays as it is, so take its load off your schedule.";
                deployments.push(Deployment::without_scripts(name, note));
                continue;
            };
            let model = self.what_if.adjustments().model(&file, &self.what_if.set)?;
            if let Some((other, _)) = loaded.iter().find(|(_, other)| other.shares_table_with(&model)) {
                bail!(
                    "{other} and {name} both load {}, so there is no release; keep one of them",
                    model.table
                );
            }
            let deployment =
                self.deployment(&file, &model, baseline).with_context(|| format!("in {name}"))?;
            deployments.extend(deployment);
            loaded.push((name, model));
        }
        let (mut files, mut folders, mut guide) = (Vec::new(), Vec::new(), Vec::new());
        for Deployment { model, heading, files: scripts, notes } in deployments {
            let folder = model.map(|model| free_name(&model.name, &folders)).unwrap_or_default();
            let scripts =
                scripts.into_iter().map(|(name, text)| (format!("{folder}/{name}"), text)).collect_vec();
            let lines =
                scripts.iter().map(|(name, _)| name).chain(&notes).map(|line| format!("  {}", visible(line)));
            guide.push([visible(&heading).into_owned()].into_iter().chain(lines).join("\n"));
            folders.extend((!scripts.is_empty()).then_some(folder));
            files.extend(scripts);
        }
        let opening = match folders.len() {
            0 => "No load has changed, so this release has nothing to run.".to_owned(),
            models => format!("This release deploys {}.\n{HOW_TO_RUN}", count(models, "model")),
        };
        let guide = [opening].into_iter().chain(guide).join("\n\n") + "\n";
        files.push((GUIDE.to_owned(), guide.clone()));
        atomic::write_folder(out, &files)?;
        print(&format!(
            "Wrote {} to {}.\n\n{guide}",
            count(files.len(), "file"),
            visible(&out.to_string_lossy())
        ))
    }

    /// `None` if the base deploys the same.
    fn deployment(
        &self,
        file: &ModelFile,
        model: &Model,
        baseline: Option<Baseline>,
    ) -> Result<Option<Deployment>> {
        let request = self.statement.request(model, self.what_if);
        let (base, base_file) = match &baseline {
            Some((base, earlier)) => (Some(base), earlier.as_ref()),
            None => (None, Some(file).filter(|_| !self.what_if.set.is_empty())),
        };
        let earlier = base_file.map(|file| self.what_if.adjustments().base_model(file, model)).transpose()?;
        let heading = format!("{} loads {} on {}", file.path().display(), model.table, request.dialect);
        if let Some(loader) = model.loader {
            let note =
                format!("{} runs this load, so the release has no scripts for it.", loader.name.title());
            return Ok((earlier.as_ref() != Some(model)).then(|| Deployment::without_scripts(heading, &note)));
        }

        let is_same_table = |old: &Model| same_name(&old.table.to_string(), &model.table.to_string());
        let mut notes = Vec::from_iter(earlier.as_ref().filter(|old| !is_same_table(old)).map(|old| {
            format!("The model loaded {} before. First rename that table, or make a new one with `--part create`.", old.table)
        }));
        let old_load = earlier.as_ref().map(|old| load_at(base, old, &request)).transpose()?;
        let migration = match &earlier {
            Some(old) => Some(Migration::from_base(model, old)),
            None => stored_migration(model)?,
        };
        let has_steps = migration.as_ref().is_none_or(|it| !it.is_empty() || !it.erased.is_empty());
        if !has_steps && old_load == Some(statement(model, &request)?) {
            return Ok(None);
        }

        let parts: &[Part] = match migration {
            Some(_) => &[Part::Backup, Part::Migrate, Part::Load, Part::Rollback],
            None => &[Part::Create, Part::Load],
        };
        let of_part = |(number, &part): (usize, &Part)| {
            let migration = migration.clone().filter(|_| part.needs_migration()).unwrap_or_default();
            // It has no number, so that running the numbered files cannot undo them.
            let name =
                if part == Part::Rollback { format!("{part}.sql") } else { format!("{number}-{part}.sql") };
            anyhow::Ok((name, script(model, &Request { part, migration, ..request.clone() })?))
        };
        let mut files: Vec<_> = (1..).zip(parts).map(of_part).try_collect()?;
        if request.form == Form::Procedure {
            notes.push("The load's file only installs the procedure. Call it afterwards.".to_owned());
            files.extend(old_load.map(|load| ("rollback_procedure.sql".to_owned(), load)));
        }
        notes.extend(migration.is_none().then(|| "The table is new, so to undo this, drop it.".to_owned()));
        notes.extend(earlier.and_then(|old| new_in_stage(model, &old)));
        Ok(Some(Deployment { model: Some(model.clone()), heading, files, notes }))
    }
}

impl Deployment {
    fn without_scripts(heading: String, note: &str) -> Self {
        Self { model: None, heading, files: Vec::new(), notes: vec![note.to_owned()] }
    }
}

fn load_at(base: Option<&Base>, model: &Model, request: &Request) -> Result<String> {
    base.map_or_else(|| statement(model, request), |base| base.statement(model, request))
}

fn new_in_stage(model: &Model, earlier: &Model) -> Option<String> {
    let known = earlier.stage_columns();
    let columns = model.stage_columns().into_iter().map(|column| column.name);
    let added = columns.filter(|name| !known.iter().any(|old| same_name(&old.name, name))).join(", ");
    (!added.is_empty()).then(|| format!("First give {} these columns of the source: {added}.", model.stage))
}

/// A folder's name that no system reads as a path, and that is unlike those `taken` in any case.
fn free_name(model: &str, taken: &[String]) -> String {
    let plain: String = model.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    let mut names = [plain.clone()].into_iter().chain((2..).map(|number| format!("{plain}-{number}")));
    names.find(|name| !taken.iter().any(|other| same_name(other, name))).unwrap_or_default()
}
