//! The two scripts, with what their headers say.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::terms::{RepairContext, is_set};
use super::{journal, undo, writes};
use crate::model::HousekeepingColumn::{Current, SurrogateKey, ValidFrom};
use crate::sql::backup::copies::BAK;
use crate::sql::context::SqlContext;
use crate::sql::dialect::Transaction;
use crate::sql::request::{Repairs, Request};
use crate::sql::script;
use crate::sql::syntax::{Select, Sql, comment};

pub fn repair(cx: &SqlContext, asked: Repairs) -> Result<Sql> {
    let rx = &context(cx, asked)?;
    let mut steps = rx.create_journals(rx.removes_rows());
    steps.extend([rx.number_step("This repair's number", 1), rx.fill_journal()]);
    steps.extend(writes::steps(rx));
    let clock = if rx.has_interval() && rx.has(Current) { cx.clock() } else { Vec::new() };
    let title = format!("Repair the history of {}.", cx.model.table);
    let notes = notes(rx).into_iter().map(|note| comment(&note));
    Ok(script::with_header(cx, &title, notes, script::in_shell(cx, clock, &steps)))
}

pub fn rollback(cx: &SqlContext, request: &Request) -> Result<Sql> {
    let rx = &context(cx, Repairs::default())?;
    let columns = cx.layout.iter().map(|column| &column.name).chain(&request.stored_columns);
    let steps = undo::steps(rx, &columns.unique_by(|name| name.to_lowercase()).cloned().collect_vec());
    let title = format!("Undo the latest repair of {}, from {}.", cx.model.table, journal::name(cx));
    let note = comment("Each further run undoes the repair before that one.");
    Ok(script::with_header(cx, &title, [note], script::in_shell(cx, Vec::new(), &steps)))
}

/// The query for each removed key and the one that takes its place. `None` without a surrogate key.
pub fn key_map(cx: &SqlContext) -> Option<Sql> {
    let rx = RepairContext { cx, asked: Repairs::default() };
    let keys = [rx.housekeeping(BAK, SurrogateKey)?, rx.new_value(SurrogateKey)?];
    Some(Select::new(keys).from(rx.journal(), BAK).filter([is_set(rx.noted("is_removed"))]).into())
}

fn context<'a>(cx: &'a SqlContext<'a>, asked: Repairs) -> Result<RepairContext<'a>> {
    let table = &cx.model.table;
    ensure!(
        cx.keeps_history(),
        "{table} keeps no history to repair, since `housekeeping` has no `valid_to` or `current`"
    );
    ensure!(
        cx.has(SurrogateKey) || cx.has(ValidFrom),
        "nothing tells the versions of {table} apart; name its `surrogate_key` or `valid_from` under `housekeeping`"
    );
    Ok(RepairContext { cx, asked })
}

fn notes(rx: &RepairContext) -> Vec<String> {
    let facts = rx.model.facts.iter().map(|facts| &facts.table).unique_by(ToString::to_string).join(", ");
    let about_facts = match (rx.removes_rows(), facts.is_empty()) {
        (false, true) => "The model lists no facts to repoint. No row is removed, so every fact keeps its key.".to_owned(),
        (false, false) => "No row is removed, so every fact keeps its key.".to_owned(),
        (true, true) => {
            "WARNING: the model lists no facts to repoint. A fact that points at a removed row will join to nothing: \
            list its table under `facts`, or repoint it from `scdtui repair --key-map`."
                .to_owned()
        }
        (true, false) => {
            format!("The facts of a removed row are repointed in {facts}, and in no other table.")
        }
    };
    let (has_interval, asked) = (rx.has_interval(), rx.asked);
    let backup = format!(
        "It backs up the rows that it touches to {}, and `--part repair-rollback` undoes it.",
        journal::name(rx)
    );
    let notes = [
        (
            has_interval,
            "Where versions overlap, the later start wins. Flags and version numbers follow the intervals.",
        ),
        (!has_interval, "Of several current versions, the latest stays current."),
        (
            has_interval && asked.close_gaps,
            "A version that is followed by a gap is extended to the next start.",
        ),
        (
            rx.removes_empty(),
            "A version that is valid at no time, and has no place in the history, is removed.",
        ),
        (
            asked.merge_identical,
            "Adjacent versions that agree in every tracked column are merged into the earliest.",
        ),
        (true, &about_facts),
        (
            has_interval && !facts.is_empty(),
            "Run `--part rekey` next, for the facts that are dated in a time which a version has lost.",
        ),
        (true, &backup),
        (
            writes::commits_facts_first(rx).is_some(),
            "If a foreign key points at the table, the rows can be removed only after the rest has been committed.",
        ),
        (
            rx.dialect.statements.transaction == Transaction::Nothing,
            "Each statement commits by itself. Let no load run meanwhile, and after a failure run the rollback.",
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect()
}
