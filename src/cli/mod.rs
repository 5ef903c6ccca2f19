//! The command line: one file for each command.

mod app;
mod arguments;
mod check;
mod completions;
mod demo;
mod diff;
mod export;
mod folder;
mod init;
mod out;
mod output;
mod plan;
mod release;
mod repair;
mod replay;
mod schema;
mod script;
mod snapshot;
mod sql;
mod status;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::status::Status;

/// Preview a slowly changing dimension's load, flip a column's change type, and see the rows and the SQL change.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
#[command(
    after_help = "Exit status: 0 fine; 1 the load would stop or a gate tripped; 2 something could not be read; 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    app: app::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Print the preview of a load
    Plan(plan::Arguments),
    /// Review a change to a model: what it does to the rows, the history and the SQL
    Diff(diff::Arguments),
    /// Load dated snapshots in order, and show the history that they build
    Replay(replay::Arguments),
    /// Print a model's SQL, or write the scripts of a release
    Sql(sql::Arguments),
    /// Validate models, audit their targets and run their loads twice
    Check(check::Arguments),
    /// Preview the repair of a damaged history, member by member
    Repair(repair::Arguments),
    /// Write a model as files for dbt or SQLMesh, or as a sheet for SSIS or DataStage
    Export(export::Arguments),
    /// Print a first model for a file, or adopt an existing dimension
    Init(init::Arguments),
    /// Save the live stage and dimension as Parquet, for a review without the warehouse
    Snapshot(snapshot::Arguments),
    /// Open the built-in sample, or write it out as a starter project
    Demo(demo::Arguments),
    /// Print the JSON Schema of model files, for completion in editors
    Schema,
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() {
            output::fail_in_json(error.to_string().trim_start_matches("error: ").trim_end());
        }
        error.exit()
    });
    let status = run(cli).unwrap_or_else(|error| {
        output::complain(&error);
        output::fail_in_json(&format!("{error:#}"));
        Status::Unreadable
    });
    ExitCode::from(status as u8)
}

fn run(cli: Cli) -> Result<Status> {
    let Some(command) = cli.command else { return app::run(cli.app) };
    // The app has a terminal to give back first.
    if !matches!(command, Command::Demo(_)) {
        output::exit_on_interrupt()?;
    }
    match command {
        Command::Plan(arguments) => plan::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Sql(arguments) => sql::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Repair(arguments) => repair::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Snapshot(arguments) => snapshot::run(&arguments),
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Schema => schema::run(),
        Command::Completions(arguments) => completions::run(&arguments, Cli::command()),
    }
}
