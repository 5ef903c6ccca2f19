//! `scdtui repair`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::arguments::{ExamplesArgument, FormatArgument, ModelArguments};
use super::out::OutArgument;
use super::output::with_progress;
use super::status::Status;
use crate::listing::at_most;
use crate::model::HousekeepingColumn::SurrogateKey;
use crate::plan::{Previewer, Repair};
use crate::report::{RepairReport, Report};
use crate::snapshot;
use crate::sql::Repairs;

/// How many members a list shows.
const MEMBERS: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    format: FormatArgument,
    #[command(flatten)]
    out: OutArgument,
    /// Write each removed surrogate key and the one that takes its place, as old_key,new_key
    #[arg(long, value_name = "FILE")]
    key_map: Option<PathBuf>,
    #[command(flatten)]
    examples: ExamplesArgument,
    #[command(flatten)]
    repairs: RepairArguments,
}

/// The fixes that are made only on request.
#[derive(clap::Args)]
#[command(next_help_heading = "Repair")]
pub struct RepairArguments {
    /// Extend each version that is followed by a gap to the next start
    #[arg(long)]
    close_gaps: bool,
    /// Join adjacent versions that agree in every tracked column, and keep the earliest key
    #[arg(long)]
    merge_identical: bool,
    /// Remove the rows that are valid at no time and have no place in the history
    #[arg(long)]
    remove_empty: bool,
}

impl RepairArguments {
    pub fn asked(&self) -> Repairs {
        Repairs {
            close_gaps: self.close_gaps,
            merge_identical: self.merge_identical,
            remove_empty: self.remove_empty,
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.examples.apply();
    let (file, mut model) = arguments.model.open()?;
    let (out, key_map) = (&arguments.out, arguments.key_map.as_deref());
    for path in out.file().into_iter().chain(key_map) {
        arguments.model.ensure_writable(path, &file, [])?;
    }
    if let Some(key_map) = key_map {
        ensure!(
            model.housekeeping.has(SurrogateKey),
            "there are no keys to map, since `housekeeping` has no `surrogate_key`"
        );
        ensure!(key_map != Path::new("-"), "--key-map needs a file, such as keys.csv");
        let is_out = |out: &Path| std::path::absolute(out).ok() == std::path::absolute(key_map).ok();
        ensure!(
            !out.file().is_some_and(is_out),
            "--out and --key-map both name {}; choose two files",
            key_map.display()
        );
    }
    model.snapshots.source = None;
    let plan =
        with_progress("Reading", |progress| Previewer::default().without_hash_check(&model, &[], progress))?;
    let repair = with_progress("Repairing", |progress| {
        Repair::of(&Arc::new(plan), arguments.repairs.asked(), progress)
    })?;
    // A table without its removed keys would be the worse half to be left with.
    if let Some(key_map) = key_map {
        snapshot::write(key_map, &repair.key_map, "key_map")?;
    }
    if out.is_given() {
        out.write(&repair.table(), model.table.bare())?;
    }
    let report = RepairReport { repair: &repair, most: at_most(MEMBERS) };
    out.print_report(&report.render(arguments.format.format))?;
    Ok(Status::failing_if(repair.leaves_damage()))
}
