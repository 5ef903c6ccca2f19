//! Changes a stored table to what the model needs. It never drops a column.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::columns::{self, is_key};
use super::create::create_from;
use super::{fill, indexes, unknown_member};
use crate::hash::sha256;
use crate::migration::{Migration, old_name};
use crate::model::HousekeepingColumn::{Current, SurrogateKey, ValidFrom, ValidTo};
use crate::model::{Model, Role, TableColumn};
use crate::rules::Stop;
use crate::sql::context::{SqlContext, TGT};
use crate::sql::dialect::{Alterations, Guard, Retype, Transaction};
use crate::sql::load::{guards, source};
use crate::sql::script::{self, Action, Step};
use crate::sql::syntax::{Select, Sql, comment, indented, sql, stacked};
use crate::value::ValueType;

pub fn migrate(cx: &SqlContext, migration: &Migration) -> Result<Sql> {
    let unused = migration.unused.iter();
    let mut notes = unused
        .map(|name| format!("{name} is kept, and is NULL on new rows: make sure that it allows that."))
        .collect_vec();
    if cx.keeps_history() && !migration.had_history(cx.model) {
        notes.push(
            "A member can now have several rows: drop any unique key of your own on its business key.".into(),
        );
    }
    notes.extend(migration.unsettled.iter().map(|difference| format!("{difference}.")));
    let steps = steps(cx, migration)?;
    if !migration.is_empty() && cx.dialect.statements.transaction != Transaction::Anything {
        notes.push(
            "An ALTER TABLE commits by itself: if a later step fails, run the rest again without it.".into(),
        );
    }
    let body = match steps.is_empty() {
        true if !migration.unsettled.is_empty() => comment("No statement settles the differences above."),
        true => comment("Nothing to do: the table has what the model needs."),
        false => script::in_shell(cx, Vec::new(), &steps),
    };
    let title = format!("Migrate {}", cx.model.table);
    Ok(script::with_header(cx, &title, notes.iter().map(|note| comment(note)), body))
}

fn steps(cx: &SqlContext, migration: &Migration) -> Result<Vec<Step>> {
    refuse_what_cannot_be_added(cx, migration)?;
    let retypes: Vec<_> =
        migration.retyped.iter().map(|(column, old)| retype(cx, column, old)).flatten_ok().try_collect()?;
    let fills_from_source = cx.model.loader.is_none()
        && migration.added.iter().any(|column| matches!(column.role, Role::Modelled(_)));
    let mut steps =
        Vec::from_iter((fills_from_source && cx.model.feed.is_none()).then(|| source::step(cx, false)));
    let guards = fills_from_source
        .then(|| guards::duplicate_key(cx))
        .into_iter()
        .chain(undated_history(cx, migration));
    let guards = Some(guards.collect_vec()).filter(|guards| !guards.is_empty());
    let mut guards =
        guards.map(|guards| Step::new("Stop if the new columns cannot be filled", Action::Guards(guards)));
    // A rollback at the very end leaves a client that carries on nothing more to run.
    steps.extend(guards.take_if(|_| !cx.dialect.statements.may_carry_on));
    steps.extend(copy_erased_values(cx, migration));

    let remakes_indexes = remakes_indexes(cx, migration, !retypes.is_empty());
    steps.extend(indexes::drop(cx).filter(|_| remakes_indexes));
    let (table, syntax) = (cx.dimension(), &cx.dialect.tables);
    let alterations = Alterations {
        added: migration.added.iter().map(|column| (&*column.name, column.value_type)).collect(),
        renames: !migration.renamed.is_empty(),
        retyped: retypes.iter().map(|&(value_type, _)| value_type).collect(),
    };
    steps.extend(allow(cx, &alterations));
    let renames =
        migration.renamed.iter().map(|(old, new)| (syntax.rename_column)(cx.dialect, &table, old, new));
    steps.extend(
        renames.map(|rename| Step::define("The column keeps its history under its new name", rename)),
    );
    steps.extend(add_columns(cx, &migration.added));
    steps.extend(retypes.into_iter().map(|(_, step)| step));

    let mut late = if remakes_indexes { indexes::create(cx)? } else { Vec::new() };
    late.extend(fill::steps(cx, migration));
    late.extend(unknown_member::insert(cx).filter(|_| migration.adds_unknown_member));
    let why = "These statements are compiled only once the columns exist";
    steps.extend((!late.is_empty()).then(|| Step::new(why, Action::Late(late))));
    steps.extend(guards);
    Ok(steps)
}

pub fn allow(cx: &SqlContext, alterations: &Alterations) -> Option<Step> {
    let words = (cx.dialect.tables.allow)(alterations)?;
    Some(Step::define("Let the table take these changes", format!("ALTER TABLE {} {words}", cx.dimension())))
}

fn refuse_what_cannot_be_added(cx: &SqlContext, migration: &Migration) -> Result<()> {
    if let Some(key) = migration.added.iter().find(|column| is_key(cx, column)) {
        bail!("no stored row can be matched without the new key column {}; add and fill it first", key.name);
    }
    if migration.adds_housekeeping(SurrogateKey) && cx.numbered_key().is_none() {
        bail!("a migration can fill only a surrogate key that is an integer; add and fill the column first");
    }
    let is_rigid = cx.dialect.tables.identity.as_ref().is_some_and(|identity| !identity.is_flexible);
    if migration.adds_housekeeping(SurrogateKey) && cx.uses_identity() && is_rigid {
        bail!(
            "{} cannot add an identity column to a table; set `rules.surrogate_keys: max`",
            cx.dialect.title
        );
    }
    Ok(())
}

/// Nothing says when a version that is already expired began and ended.
fn undated_history(cx: &SqlContext, migration: &Migration) -> Option<Guard> {
    let was_stored = |purpose| cx.has(purpose) && !migration.adds_housekeeping(purpose);
    let is_expired = if was_stored(Current) { cx.is_expired(TGT) } else { cx.has_ended(TGT) };
    let expired = Select::one().from(cx.dimension(), TGT).filter(is_expired);
    let offenders = expired.filter(cx.has_member_key(TGT).filter(|_| was_stored(SurrogateKey)));
    migration.dates_history(cx.model).then(|| Guard::new(Stop::UndatedHistory, offenders))
}

/// Each choice of change types has a copy of its own, so that no later migration meets an earlier one's.
pub fn erased_values(cx: &SqlContext) -> String {
    cx.beside_dimension(&format!("backup_{}", fingerprint(&change_types(cx.model))))
}

pub fn change_types(model: &Model) -> String {
    model.columns.iter().map(|column| format!("{} {}", column.name, column.change)).join(",")
}

/// Six characters that set a table's name apart.
pub fn fingerprint(text: &str) -> String {
    String::from_utf8_lossy(&sha256(text.as_bytes())[..6]).into_owned()
}

fn copy_erased_values(cx: &SqlContext, migration: &Migration) -> Option<Step> {
    let identifies = |column: &&TableColumn| {
        is_key(cx, column)
            || matches!(column.role, Role::Housekeeping(SurrogateKey | ValidFrom | ValidTo | Current))
    };
    let stored = cx.layout.iter().filter(identifies).filter(|column| !migration.adds(column.role));
    let names = stored.map(|column| &column.name).chain(&migration.erased);
    let names = names.map(|name| old_name(&migration.renamed, name)).collect_vec();
    let select = Select::new(names.iter().map(|name| cx.column(TGT, name))).from(cx.dimension(), TGT);
    let statement = create_from(cx, &erased_values(cx), &names, select);
    let erased = migration.erased.join(", ");
    let why = format!(
        "The next load erases the past values of {erased}. This keeps a copy; leave it out if you need none"
    );
    (!migration.erased.is_empty()).then(|| Step::define(why, statement))
}

pub fn remakes_indexes(cx: &SqlContext, migration: &Migration, retypes: bool) -> bool {
    let blocks_changes = cx.dialect.tables.indexes.as_ref().is_some_and(|indexes| indexes.blocks_changes);
    let is_indexed = |column: &TableColumn| {
        is_key(cx, column) || matches!(column.role, Role::Housekeeping(ValidFrom | ValidTo | Current))
    };
    let renames_key = cx.keys.iter().any(|key| old_name(&migration.renamed, &key.name) != key.name);
    migration.changes_key
        || renames_key
        || migration.added.iter().any(is_indexed)
        || (retypes && migration.retyped.iter().any(|(column, _)| is_indexed(column)))
        || (blocks_changes && (retypes || !migration.renamed.is_empty()))
}

fn add_columns(cx: &SqlContext, added: &[TableColumn]) -> Option<Step> {
    let (table, syntax) = (cx.dimension(), &cx.dialect.tables);
    let clauses = added.iter().map(|column| {
        let words = [syntax.add_column.to_owned(), cx.quoted(&column.name), columns::type_name(cx, column)];
        words.into_iter().chain(columns::identity(cx, column)).join(" ")
    });
    let alter = match syntax.adds_at_once {
        true => sql!["ALTER TABLE ", &table, indented(stacked(clauses))],
        false => Sql::join(
            clauses.map(|clause| format!("ALTER TABLE {table} {clause}")),
            &sql![";", Sql::newline()],
        ),
    };
    (!added.is_empty()).then(|| Step::define("Add the new columns", alter))
}

/// `None` where the engine declares both types alike.
pub fn retype(cx: &SqlContext, column: &TableColumn, old: &TableColumn) -> Result<Option<(ValueType, Step)>> {
    let (dialect, value_type, old_type) = (cx.dialect, column.value_type, old.value_type);
    let type_name = columns::type_name(cx, column);
    let [was, is] = [old, column].map(TableColumn::type_in_words);
    let is_same_kind = old_type == value_type || (old_type.is_text() && value_type.is_text());
    let depends_on_grain = was == is && (dialect.time.timestamp_type)(0) != (dialect.time.timestamp_type)(6);
    if is_same_kind && !depends_on_grain && type_name == cx.type_name(old_type, &old.declared) {
        return Ok(None);
    }
    let change = if was == is { "to another grain".to_owned() } else { format!("from {was} to {is}") };
    if !(dialect.tables.can_retype)(old_type, value_type) {
        bail!(
            "{} cannot change the type of {} {change}; make a new table with `--part create` and copy the rows into it",
            dialect.title,
            column.name
        );
    }
    let is_required = columns::is_required(cx, column);
    let words = (dialect.tables.retype)(&Retype {
        column: cx.quoted(&column.name),
        value_type,
        type_name,
        is_required,
    });
    let why = if was == is { "The grain has changed".to_owned() } else { format!("It was {was}") };
    Ok(Some((value_type, Step::define(why, format!("ALTER TABLE {} ALTER COLUMN {words}", cx.dimension())))))
}
