//! What the commands that take a folder of models share.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::{Arg, ValueHint};

use super::arguments::WhatIf;
use super::output::print;
use super::status::Status;
use crate::project::{Base, Entry, Present};
use crate::report::{FolderReport, Format, Report, Reported};

pub fn refuse_options_for_one(folder: &Path, what_if: &WhatIf) -> Result<()> {
    ensure!(
        what_if.set.is_empty() && what_if.source.is_none() && what_if.target.is_none(),
        "--set, --source and --target are about one model; name one in {}",
        folder.display()
    );
    Ok(())
}

/// Goes on after a model that cannot be read.
pub fn report(
    entries: Vec<Entry>,
    base: Option<&Base>,
    format: Format,
    reported: &dyn Fn(&Path, Option<Present>) -> Result<Reported>,
) -> Result<Status> {
    let of_entry = |Entry { path, found }| {
        found
            .and_then(|found| reported(&path, found))
            .unwrap_or_else(|error| Reported::unreadable(&path, &error))
    };
    let report =
        FolderReport::new(entries.into_iter().map(of_entry).collect(), base.map(ToString::to_string));
    print(&report.render(format))?;
    Ok(if report.has_unreadable() { Status::Unreadable } else { Status::failing_if(!report.passes()) })
}

/// The help of a command's first argument.
pub fn or_a_folder(model: Arg) -> Arg {
    let help = format!("{}. Or a folder of models", model.get_help().cloned().unwrap_or_default());
    model.value_name("MODEL|DIR").value_hint(ValueHint::AnyPath).help(help)
}
