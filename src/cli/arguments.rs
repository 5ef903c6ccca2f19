//! The arguments that several commands take.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use strum::VariantArray;

use crate::listing;
use crate::model::{DialectName, Edit, Extent, Model, ModelFile};
use crate::project::{Adjustments, Base, ensure_not_an_input, open_for_review};
use crate::report::Format;
use crate::sql::{Form, Request};
use crate::value::{Moment, parse_moment};

/// Takes one of an enum's words, and lists them in help and completions.
pub fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Display + FromStr<Err = strum::ParseError> + Clone + Send + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(ToString::to_string)).try_map(|word| word.parse())
}

#[derive(Args)]
pub struct ModelArguments {
    /// The model file, or dbt's or SQLMesh's own; FILE#NAME picks one of several snapshots
    #[arg(value_hint = ValueHint::FilePath)]
    pub model: PathBuf,
    #[command(flatten)]
    pub what_if: WhatIf,
}

#[derive(Args)]
pub struct WhatIf {
    /// Give a column another change type, as in City=type1; the file is not changed
    #[arg(long, value_name = "COLUMN=CHANGE")]
    pub set: Vec<Edit>,
    /// The source snapshot, in place of the model's
    #[arg(long, value_name = "FILE")]
    pub source: Option<PathBuf>,
    /// The dimension as it is now, in place of the model's target
    #[arg(long, value_name = "FILE")]
    pub target: Option<PathBuf>,
    /// Read the stage and the dimension in this warehouse, whose address is in SCDTUI_CONNECTION_<NAME>
    #[arg(long, value_name = "NAME")]
    pub connection: Option<String>,
    /// The time of the load, as in 2026-03-01 or "2026-03-01 02:00:00"
    #[arg(long, value_name = "TIME", value_parser = parse_moment)]
    pub load_time: Option<Moment>,
    /// The share of the current members that one load may close; 100% turns the guard off
    #[arg(long, value_name = "PERCENT")]
    pub max_missing: Option<String>,
    /// The value of a parameter that a column is filled with, such as batch_id=7; may be repeated
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter)]
    pub parameters: Vec<(String, String)>,
    /// The dated snapshots that `replay` was given.
    #[arg(skip)]
    pub history: Vec<PathBuf>,
}

#[derive(Args)]
pub struct SampleArgument {
    /// Read only some of the members: a share such as 1%, or about so many rows
    #[arg(long, value_name = "PERCENT|ROWS")]
    pub sample: Option<Extent>,
}

#[derive(Args)]
pub struct ExtentArguments {
    #[command(flatten)]
    sample: SampleArgument,
    /// Have the warehouse do the counting, and download no table
    #[arg(long, conflicts_with_all = ["sample", "all"])]
    in_warehouse: bool,
}

impl ExtentArguments {
    pub fn extent(&self) -> Extent {
        if self.in_warehouse { Extent::InWarehouse } else { self.sample.sample.unwrap_or_default() }
    }
}

#[derive(Args)]
pub struct FormatArgument {
    /// Markdown fits a pull request's comment
    #[arg(long, default_value_t, value_parser = word::<Format>())]
    pub format: Format,
}

#[derive(Args)]
pub struct ExamplesArgument {
    /// List every offender, member and past value, and not only the first few
    #[arg(long)]
    all: bool,
}

#[derive(Args)]
pub struct BaseArgument {
    /// The earlier model or folder: a copy of it, or git:REV for the same one at a revision
    #[arg(long, value_name = "PATH|git:REV")]
    pub base: Option<Base>,
}

#[derive(Args)]
pub struct StatementArguments {
    /// In place of the model's dialect
    #[arg(long, value_parser = word::<DialectName>())]
    pub dialect: Option<DialectName>,
    /// How the load is packaged
    #[arg(long, default_value_t, value_parser = word::<Form>())]
    pub form: Form,
}

impl ExamplesArgument {
    pub fn apply(&self) {
        listing::show_all(self.all);
    }
}

fn parameter(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE, such as batch_id=7")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl WhatIf {
    pub fn adjustments(&self) -> Adjustments {
        let (source, target, max_missing) =
            (self.source.clone(), self.target.clone(), self.max_missing.clone());
        Adjustments {
            source,
            target,
            connection: self.connection.clone(),
            extent: Extent::Whole,
            history: self.history.clone(),
            load_time: self.load_time,
            max_missing,
            parameters: self.parameters.clone(),
        }
    }
}

impl ModelArguments {
    /// The file, and its model with every argument applied.
    pub fn open(&self) -> Result<(ModelFile, Model)> {
        let file = open_for_review(&self.model)?;
        let model = self.what_if.adjustments().model(&file, &self.what_if.set)?;
        Ok((file, model))
    }

    /// The model at `base`, or else as it is saved. `None` if it is new since the base.
    pub fn base_model(
        &self,
        base: Option<&Base>,
        file: &ModelFile,
        proposed: &Model,
    ) -> Result<Option<Model>> {
        let file = base.map_or_else(|| Ok(Some(file.clone())), |base| base.open(&self.model))?;
        file.map(|file| self.what_if.adjustments().base_model(&file, proposed)).transpose()
    }

    /// Neither the model's own files nor those given in their place may be overwritten.
    pub fn ensure_writable<'a>(
        &'a self,
        out: &Path,
        file: &ModelFile,
        others: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let given = [&self.what_if.source, &self.what_if.target].into_iter().flatten().chain([&self.model]);
        let settings: Vec<_> = ModelFile::shared_places(&self.model).collect();
        let others = others.into_iter().map(Path::to_owned).chain(settings).collect::<Vec<_>>();
        ensure_not_an_input(out, &file.model(&[])?, given.chain(&others).map(PathBuf::as_path))
    }
}

impl StatementArguments {
    /// A script carries a load time only if the command line gives one.
    pub fn request(&self, model: &Model, what_if: &WhatIf) -> Request {
        Request {
            dialect: self.dialect.unwrap_or(model.dialect),
            form: self.form,
            load_time: what_if.load_time,
            ..Request::default()
        }
    }
}
