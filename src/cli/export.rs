//! `scdtui export`

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::arguments::{FormatArgument, word};
use super::output::print;
use super::status::Status;
use crate::export::{Export, Tool};
use crate::model::{DialectName, Edit, ModelFile};
use crate::project::Adjustments;

#[derive(clap::Args)]
pub struct Arguments {
    /// The model file
    #[arg(value_hint = ValueHint::FilePath)]
    model: PathBuf,
    /// The tool that is to load the table
    #[arg(long, value_name = "TOOL", value_parser = word::<Tool>())]
    to: Tool,
    /// Give a column another change type, as in City=type1; the file is not changed
    #[arg(long, value_name = "COLUMN=CHANGE")]
    set: Vec<Edit>,
    /// The dialect of the queries, in place of the model's
    #[arg(long, value_parser = word::<DialectName>())]
    dialect: Option<DialectName>,
    /// For dbt and SQLMesh: write the files into this project, which need not exist yet
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// For dbt: the dimension as it is now, whose columns `rules.other_columns` needs
    #[arg(long, value_name = "FILE")]
    target: Option<PathBuf>,
    /// The warehouse in which to read the dimension's columns, in place of the model's target
    #[arg(long, value_name = "NAME")]
    connection: Option<String>,
    /// For dbt: carry the generated load even where a plain snapshot would fit
    #[arg(long)]
    no_snapshot: bool,
    #[command(flatten)]
    format: FormatArgument,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let file = ModelFile::open(&arguments.model)?;
    let mut model = match arguments.to {
        Tool::Dbt => Adjustments {
            target: arguments.target.clone(),
            connection: arguments.connection.clone(),
            ..Adjustments::default()
        }
        .model(&file, &arguments.set)?,
        _ => file.model(&arguments.set)?,
    };
    model.dialect = arguments.dialect.unwrap_or(model.dialect);
    if let Some(tool) = model.loader.map(|loader| loader.name.title()) {
        anyhow::bail!(
            "{tool} loads this table already; export a model without `loader`, which `scdtui init` drafts"
        );
    }
    let export = Export { model: &model, tool: arguments.to, allows_snapshot: !arguments.no_snapshot };
    let report = arguments.out.as_deref().map_or_else(|| export.shown(), |project| export.write(project))?;
    print(&report.render(arguments.format.format))?;
    Ok(Status::Fine)
}
