//! The context itself, and the names of tables and columns.

use std::collections::HashSet;

use itertools::Itertools;

use crate::model::{Column, Declared, HousekeepingColumn, Model, SurrogateKeys, TableColumn, TableName};
use crate::rules::Routing;
use crate::sql::dialect::{Dialect, Merge, Shell, Temporary, Transaction};
use crate::sql::request::{Form, Part, Request};
use crate::sql::syntax::Expr;
use crate::value::{Moment, ValueType};

/// What a statement calls a table.
pub type Alias = &'static str;

/// The stage table.
pub const STG: Alias = "STG";
/// An incoming row in comparable form.
pub const SRC: Alias = "SRC";
/// Any version in the dimension.
pub const TGT: Alias = "TGT";
/// A member's current version.
pub const CUR: Alias = "CUR";
/// The last version of a member that has no current one.
pub const PAST: Alias = "PAST";
/// A member's row of the work table.
pub const WRK: Alias = "WRK";
/// For a statement that reads one table.
pub const BARE: Alias = "";

pub struct SqlContext<'a> {
    pub model: &'a Model,
    pub dialect: &'static Dialect,
    pub routing: Routing,
    pub keys: Vec<&'a Column>,
    pub layout: Vec<TableColumn>,
    /// What holds the statements; `None` for a single query, which can have no temporary table.
    pub(in crate::sql) shell: Option<&'static Shell>,
    /// The shape of the `MERGE` with which a load writes, if it does.
    pub(in crate::sql) merge: Option<Merge>,
    pub(super) load_time: Option<Moment>,
    is_model_dialect: bool,
    is_about_repair: bool,
    taken_names: HashSet<String>,
}

impl<'a> SqlContext<'a> {
    pub fn new(model: &'a Model, request: &Request) -> Self {
        let dialect = Dialect::named(request.dialect);
        let shell = match (request.part, request.form) {
            (Part::Load, Form::Procedure) => dialect.procedure.as_ref().ok(),
            (
                Part::Load
                | Part::Migrate
                | Part::Rollback
                | Part::Rekey
                | Part::Repair
                | Part::RepairRollback,
                _,
            ) => Some(&dialect.script),
            _ => None,
        };
        let must_merge =
            request.form == Form::Merge || dialect.statements.transaction == Transaction::Nothing;
        let layout = model.layout();
        let names = layout.iter().map(|column| &*column.name).chain([model.table.bare(), model.stage.bare()]);
        Self {
            model,
            dialect,
            routing: Routing::of(model),
            keys: model.keys().collect(),
            shell,
            merge: dialect.merge.ok().filter(|_| must_merge && request.part == Part::Load),
            load_time: request.load_time,
            is_model_dialect: request.dialect == model.dialect,
            is_about_repair: request.part.is_about_repair(),
            taken_names: names.map(str::to_lowercase).collect(),
            layout,
        }
    }

    /// Whether the engine makes the surrogate keys.
    pub fn uses_identity(&self) -> bool {
        let chosen = self.model.rules.surrogate_keys.map(|keys| keys == SurrogateKeys::Identity);
        let identity = self.dialect.tables.identity.as_ref();
        self.model.housekeeping.numbered_key().is_some()
            && identity.is_some_and(|it| chosen.unwrap_or(it.is_flexible))
    }

    /// Whether one `MERGE` makes every write.
    pub(in crate::sql) fn fuses_writes(&self) -> bool {
        matches!(self.merge, Some(Merge::Fused))
    }

    pub fn has(&self, purpose: HousekeepingColumn) -> bool {
        self.model.housekeeping.has(purpose)
    }

    pub fn keeps_history(&self) -> bool {
        self.model.housekeeping.keeps_history()
    }

    /// Whether the model's types are spelled for this warehouse.
    pub fn is_model_dialect(&self) -> bool {
        self.is_model_dialect
    }

    /// The type as the model spells it if this is the warehouse that it means, and else the nearest one.
    pub fn type_name(&self, value_type: ValueType, declared: &Declared) -> String {
        let types = &self.dialect.types;
        let is_known = |name: String| types.native.split(',').any(|native| native == name);
        let is_native = declared.name().is_some_and(is_known)
            || (value_type == ValueType::Other && !types.native.is_empty());
        match &declared.spelling {
            Some(spelling) if is_native && self.is_model_dialect => spelling.clone(),
            _ if declared.is_zoned => types.zoned.to_owned(),
            _ => (self.dialect.type_name)(value_type),
        }
    }

    /// The type of a value on its way to the column with this quoted name, which checks its length itself.
    pub fn temporary_type(&self, name: &str, value_type: ValueType) -> String {
        let column = || self.layout.iter().find(|column| self.quoted(&column.name) == name);
        match Some(value_type).filter(|of| of.is_opaque()).and_then(|_| column()) {
            Some(column) => self.type_name(value_type, &column.declared),
            None => (self.dialect.type_name)(if value_type.is_text() { ValueType::TEXT } else { value_type }),
        }
    }

    /// A procedure's argument, as its head declares it.
    pub fn argument(&self, name: &str) -> Option<String> {
        Some(format!("{}{name}", self.shell?.argument_prefix?))
    }

    /// The same, as a statement reads it.
    pub fn parameter(&self, name: &str) -> Option<Expr> {
        Some((self.shell?.variable)(self.argument(name)?.trim_start_matches('@')))
    }

    /// The quoted name of a surrogate key that counts up.
    pub fn numbered_key(&self) -> Option<String> {
        self.model.housekeeping.numbered_key().map(|name| self.quoted(name))
    }

    pub fn quoted(&self, name: &str) -> String {
        self.dialect.quoted(name, self.model.quote_names)
    }

    pub fn table_name(&self, table: &TableName) -> String {
        table.0.iter().map(|part| self.quoted(part)).join(".")
    }

    pub fn dimension(&self) -> String {
        self.table_name(&self.model.table)
    }

    /// The dimension's qualifiers, each with its dot.
    pub fn schema(&self) -> String {
        self.model.table.qualifiers().iter().map(|part| self.quoted(part) + ".").collect()
    }

    /// A table in the dimension's schema, named after it.
    pub fn beside_dimension(&self, suffix: &str) -> String {
        self.schema() + &self.quoted(&format!("{}_{suffix}", self.model.table.bare()))
    }

    /// A name of the script's own, unlike that of any of the user's tables or columns.
    pub fn own(&self, name: impl ToString) -> String {
        let mut name = name.to_string();
        while self.taken_names.contains(&name) {
            name.push('_');
        }
        name
    }

    /// The steps of a feed read each other many times, and views would work their rows out each time.
    /// A repair's number must not change as the repair writes.
    pub(in crate::sql) fn scratch(&self) -> Option<Temporary> {
        self.dialect
            .statements
            .scratch
            .filter(|_| (self.model.feed.is_some() || self.is_about_repair) && self.shell.is_some())
    }

    /// A temporary table, or in a single query the named query that stands for it.
    pub fn temporary(&self, name: &str) -> String {
        if self.scratch().is_some() {
            return self.beside_dimension(name);
        }
        format!("{}{}", self.shell.map_or("", |_| self.dialect.statements.temporary_prefix), self.own(name))
    }

    pub fn column(&self, alias: Alias, name: &str) -> Expr {
        Expr::column(alias, &self.quoted(name))
    }

    pub fn own_column(&self, alias: Alias, name: &str) -> Expr {
        Expr::column(alias, &self.own(name))
    }

    /// A housekeeping column's quoted name, if the table has it.
    pub fn housekeeping_name(&self, purpose: HousekeepingColumn) -> Option<String> {
        self.model.housekeeping.name(purpose).map(|name| self.quoted(name))
    }

    /// The hash columns that the table has, with their names.
    pub fn hashes(&self) -> impl Iterator<Item = (HousekeepingColumn, &'a str)> + use<'a> {
        let housekeeping = &self.model.housekeeping;
        HousekeepingColumn::HASHES
            .into_iter()
            .filter_map(|purpose| Some((purpose, housekeeping.name(purpose)?)))
    }
}
