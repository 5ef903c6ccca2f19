//! `scdtui snapshot`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueHint;

use super::arguments::{ModelArguments, SampleArgument};
use super::output::{note, with_progress};
use super::status::Status;
use crate::model::Extent;
use crate::plan::as_declared;
use crate::snapshot;
use crate::words::count;

#[derive(clap::Args)]
#[command(mut_args = |argument| match argument.get_id().as_str() {
    "set" | "load_time" | "max_missing" | "parameters" => argument.hide(true),
    _ => argument,
})]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    sample: SampleArgument,
    /// The folder for source.parquet and target.parquet
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (file, mut model) = arguments.model.open()?;
    model.snapshots.extent = arguments.sample.sample.unwrap_or(Extent::Whole);
    let sides = [&model.snapshots.source, &model.snapshots.target];
    ensure!(
        sides.into_iter().flatten().any(|side| side.live.is_some()),
        "{} names no live table; add `connection` or pass --connection",
        file.path().display()
    );
    let tables = with_progress("Reading", |progress| as_declared(&model, progress))?;
    let folder = &arguments.out;
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    for (name, table) in ["source", "target"].into_iter().zip(tables) {
        let Some(table) = table else { continue };
        let path = folder.join(name).with_extension("parquet");
        snapshot::write(&path, &table, name)?;
        let sample = table
            .origin
            .sample
            .map(|share| format!(", a sample of {share} of the members"))
            .unwrap_or_default();
        note(&format!(
            "Wrote {}: {} of {}{sample}.",
            path.display(),
            count(table.len(), "row"),
            table.origin.path.display()
        ));
    }
    Ok(Status::Fine)
}
