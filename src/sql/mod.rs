//! The one generator of SQL, for every dialect. Knows the model and no data.

mod backup;
pub(crate) mod context;
mod ddl;
pub mod dialect;
mod load;
mod queries;
mod rekey;
mod repair;
mod request;
mod script;
pub(crate) mod syntax;
mod tally;

use std::collections::HashSet;

use anyhow::{Result, bail};

use crate::model::{Column, DeclaredTable, Fill, FilledColumn, Model};
use crate::value::{Moment, ValueType};
use context::SqlContext;
pub use ddl::{Drift, drift, unknown_value};
pub use queries::{BadCells, Counting, Counts, LiveFacts, sample};
pub use request::{Form, Part, Repairs, Request};
use syntax::Sql;

/// The generated script. The form applies only to the load.
///
/// Fails, with the reason, for a form, a name or a migration that the dialect does not allow.
pub fn generate(model: &Model, request: &Request) -> Result<String> {
    Ok(format!("{}\n", script(model, request)?))
}

/// The lines of the script that belong to its hashes, without their indentation.
pub fn hash_lines(model: &Model, request: &Request) -> HashSet<String> {
    script(model, request).map(|script| script.hash_lines().collect()).unwrap_or_default()
}

/// The query for the keys that a table's repairs have removed, each with the key that took its place.
pub fn removed_keys(model: &Model, request: &Request) -> Option<String> {
    repair::key_map(&SqlContext::new(model, request)).map(|query| query.to_string())
}

/// The queries that count a load in these live tables. Without a stage they are about the stored history alone.
pub fn counting<'a>(
    model: &Model,
    load_time: Moment,
    stage: Option<&'a DeclaredTable>,
    dimension: &'a DeclaredTable,
) -> Result<Counting<'a>> {
    let request = Request {
        dialect: dimension.dialect,
        part: Part::Preview,
        load_time: Some(load_time),
        ..Request::default()
    };
    refuse_what_it_cannot_compare_or_carry(&SqlContext::new(model, &request))?;
    Ok(Counting::new(model, request, stage, dimension))
}

fn script(model: &Model, request: &Request) -> Result<Sql> {
    let cx = &SqlContext::new(model, request);
    let dialect = cx.dialect;
    if let Some(column) = cx.layout.iter().find(|column| dialect.keeps_for_itself(&column.name)) {
        bail!(
            "{} keeps the name {} for itself; give the column another `name`, and keep this one as its `source_column`",
            dialect.title,
            column.name
        );
    }
    if matches!(request.part, Part::Load | Part::Preview | Part::Migrate) || request.repairs.merge_identical {
        refuse_what_it_cannot_compare_or_carry(cx)?;
    }
    Ok(match request.part {
        Part::Load => match dialect.lacks(request.form) {
            Some(reason) => {
                bail!("{} has no {} form: {reason}; use `--form script`", dialect.title, request.form)
            }
            None => model.feed.as_ref().map_or_else(|| load::script(cx), |feed| load::feed::script(cx, feed)),
        },
        Part::Create => ddl::create(cx)?,
        Part::Stage => ddl::stage(cx, request),
        Part::Preview => model
            .feed
            .as_ref()
            .map_or_else(|| queries::preview(cx), |feed| load::feed::tally(cx, feed).script(cx, None)),
        Part::Lookup => queries::lookup(cx),
        Part::Rekey => rekey::rekey(cx)?,
        Part::Migrate => ddl::migrate(cx, &request.migration)?,
        Part::Repair => repair::repair(cx, request.repairs)?,
        Part::RepairRollback => repair::rollback(cx, request)?,
        Part::Backup => backup::backup(cx, &request.migration),
        Part::Rollback => backup::rollback(cx, request)?,
    })
}

fn refuse_what_it_cannot_compare_or_carry(cx: &SqlContext) -> Result<()> {
    let (model, dialect) = (cx.model, cx.dialect);
    let is_compared_json =
        |column: &&Column| column.value_type == ValueType::Json && column.change.is_compared();
    if let Some(column) =
        model.columns.iter().find(is_compared_json).filter(|_| !dialect.values.compares_json)
    {
        bail!("{} cannot compare JSON by value; give {} the type `text`", dialect.title, column.name);
    }
    let is_untyped = |column: &&FilledColumn| column.position.is_none() && column.fill == Fill::Carry;
    let needs_types = matches!(dialect.statements.temporary, dialect::Temporary::Declared(_));
    if let Some(column) = model.filled.iter().find(is_untyped).filter(|_| needs_types) {
        bail!(
            "{} needs the type of {} to carry it; add it to `columns` with its `type` and `fill: carry`",
            dialect.title,
            column.name
        );
    }
    Ok(())
}
