//! The questions that the generator asks of an engine.

use super::shell::Shell;
use crate::model::{Clock, Declared, Grain};
use crate::sql::request::Form;
use crate::sql::syntax::{Expr, Select, Sql};
use crate::value::ValueType;

pub struct Dialect {
    pub title: &'static str,
    /// How far its scripts are tested, for their header.
    pub verified: &'static str,
    /// What whoever runs a load must know, for its header.
    pub(in crate::sql) load_notes: &'static [&'static str],

    /// Quotes a name that holds no control character but a line break.
    pub(super) quote: fn(&str) -> String,
    /// The names of the columns that the engine adds to every table.
    pub(super) system_columns: &'static [&'static str],
    pub type_name: fn(ValueType) -> String,
    pub(in crate::sql) types: Types,
    pub(in crate::sql) values: Values,
    pub(in crate::sql) text: Text,
    pub(in crate::sql) time: Time,
    pub(in crate::sql) hash: Hash,
    pub(in crate::sql) tables: Tables,
    pub(in crate::sql) statements: Statements,

    pub(in crate::sql) script: Shell,
    /// Each of these two is the form, or why the engine lacks it.
    pub(in crate::sql) procedure: Result<Shell, &'static str>,
    pub(in crate::sql) merge: Result<Merge, &'static str>,
}

pub struct Types {
    /// The names, in lower case and between commas, that it takes as a model may spell them.
    pub native: &'static str,
    /// A timestamp with a zone.
    pub zoned: &'static str,
}

pub struct Values {
    /// From canonical text; never a boolean.
    pub literal: fn(ValueType, &str) -> Expr,
    /// False and true.
    pub booleans: [&'static str; 2],
    /// Null-safe inequality.
    pub differs: fn(Expr, Expr) -> Expr,
    /// Null-safe equality that a join can look up. The last argument is a value that neither side has.
    pub matches: fn(Expr, Expr, Expr) -> Expr,
    /// A comparable value in a form that sorts as it does in the preview.
    pub sortable: fn(Expr, ValueType) -> Expr,
    /// Greatest first, NULL last.
    pub descending: &'static str,
    /// A staged decimal at the model's precision and scale.
    pub round: fn(Expr, u8, u8) -> Expr,
    /// A UUID, JSON or binary value in a form that compares and groups by value; any other type as text.
    pub by_value: fn(Expr, ValueType) -> Expr,
    /// Whether that is so for JSON.
    pub compares_json: bool,
    pub parse_json: fn(Expr) -> Expr,
    pub new_uuid: &'static str,
}

/// Tells texts apart by case and by trailing spaces, whatever the collation of their column.
pub struct Text {
    /// The same text, rid of its column's collation.
    pub comparable: fn(Expr) -> Expr,
    /// Any text in a form that is quicker to group by than the comparable one, if there is such a form.
    pub grouped: Option<fn(Expr) -> Expr>,
    /// `None` unless the engine pads two texts with spaces to compare them.
    pub padding: Option<Padding>,
    /// Null-safe inequality of a stored and a comparable text, of at most this many characters.
    pub differs: fn(Expr, Expr, Option<u32>) -> Expr,
    /// Equality of a stored and a comparable key. The first condition can use the dimension's index.
    pub equals: fn(Expr, Expr) -> Vec<Expr>,
    /// Cuts spaces, and nothing else, from both ends.
    pub trim: fn(Expr) -> Expr,
    /// A comparable text in lower case, beyond ASCII too.
    pub lower: fn(Expr) -> Expr,
    /// Otherwise a dotted capital I becomes two characters.
    pub lowers_letter_by_letter: bool,
    /// For an engine that may have been built to know only ASCII: whether that would matter to this text.
    pub needs_unicode: Option<fn(Expr) -> Expr>,
}

pub struct Padding {
    /// Any text in a form that equals only itself.
    pub exact: fn(Expr) -> Expr,
    /// What tells apart two comparable texts that the engine takes for equal.
    pub length: fn(Expr) -> Expr,
    /// One value from several such lengths.
    pub lengths: fn(Vec<Expr>) -> Expr,
}

pub struct Time {
    /// A timestamp with no zone.
    pub now: fn(Clock) -> Expr,
    /// The type of a timestamp with this many decimals.
    pub timestamp_type: fn(usize) -> String,
    /// A timestamp of any precision, with or without a zone, as the model's timestamp. The session is in UTC.
    pub staged: fn(Expr) -> Expr,
    /// A column that may hold dates or any such timestamps, as the model's timestamp.
    pub widened: fn(Expr) -> Expr,
    /// Any timestamp in UTC, for a single query, which cannot set the session's zone.
    pub in_utc: fn(Expr) -> Expr,
    /// A date or timestamp cut down to the grain, as the interval's type.
    pub cut: fn(Expr, ValueType, Grain) -> Expr,
    /// So many units of a grain earlier, or later if the count is negative.
    /// Days are taken from a date, and the others from a timestamp.
    pub step_back: fn(Expr, i8, Grain) -> Expr,
    /// A date or timestamp as the integer `YYYYMMDD`.
    pub day_number: fn(Expr) -> Expr,
    /// The date of such an integer.
    pub numbered_day: fn(Expr) -> Expr,
    /// The timestamp that is so many milliseconds after the start of 1970.
    pub after_epoch: fn(Expr) -> Expr,
    /// A timestamp for a column that is so declared, where the engine does not convert it well itself.
    pub declared: fn(Expr, &Declared) -> Expr,
    /// The reverse, for a timestamp with a zone.
    pub unzoned: fn(Expr) -> Expr,
}

pub struct Hash {
    pub column_type: &'static str,
    /// Text as UTF-8, for an engine that stores it otherwise. The rest gets the texts in this form.
    pub encode: Option<fn(Expr) -> Expr>,
    /// A value's token, or NULL for a NULL.
    pub token: fn(Expr, ValueType) -> Expr,
    /// The function that gives its second argument for a NULL.
    pub coalesce: &'static str,
    pub concatenate: &'static str,
    /// What comes before the first operand of a chain of concatenations.
    pub start: Option<fn() -> Expr>,
    /// The text around a payload that hashes it.
    pub sha256: [&'static str; 2],
    /// A UUID as text in lower case.
    pub uuid_text: fn(Expr) -> Expr,
    /// Hexadecimal digits as bytes.
    pub unhex: fn(Expr) -> Expr,
    /// For the header of a load with hashes.
    pub note: Option<&'static str>,
    /// The text of the hash check, written in ASCII, for an engine whose hashes no test has seen.
    pub probe: Option<&'static str>,
}

pub struct Tables {
    pub identity: Option<Identity>,
    pub primary_key: PrimaryKey,
    /// What follows the columns of a `CREATE TABLE`, from their names.
    pub options: fn(&[&str]) -> String,
    pub indexes: Option<Indexes>,
    /// How many of a table's qualifiers the name of a procedure can have.
    pub procedure_qualifiers: usize,
    pub add_column: &'static str,
    /// Whether one `ALTER TABLE` takes a list of those.
    pub adds_at_once: bool,
    /// A statement from the quoted table, and a column's old and new name unquoted.
    pub rename_column: fn(&Dialect, &str, &str, &str) -> String,
    /// Whether a column can change from the first type to the second.
    pub can_retype: fn(ValueType, ValueType) -> bool,
    /// What follows `ALTER COLUMN`.
    pub retype: fn(&Retype) -> String,
    /// What follows `ALTER TABLE` and its name, before the table can take these changes.
    pub allow: fn(&Alterations) -> Option<String>,
    /// The words that make a table from a query; `None` for `SELECT ... INTO`.
    pub create_as: Option<&'static str>,
    /// A query for the foreign keys that act when a row of the first table is deleted, but for those of the others.
    pub cascades: Option<fn(&Catalogued, &[Catalogued]) -> Select>,
    /// Whether the quoted table does not exist, for an engine that has no `CREATE TABLE IF NOT EXISTS`.
    pub is_missing: Option<fn(&str) -> Expr>,
    /// What precedes the query of an insert that gives an identity column its values.
    pub overriding: &'static str,
}

/// A table, for a query on the engine's catalog.
pub struct Catalogued {
    pub quoted_parts: Vec<String>,
    pub bare_name: String,
}

pub struct Identity {
    pub declaration: &'static str,
    /// Whether its keys follow an `ORDER BY` and it can be added to a table that has rows.
    /// A model that does not choose then gets it.
    pub is_flexible: bool,
    /// Wraps an insert into this table that names its own key.
    pub explicit_insert: fn(&str, Sql) -> Sql,
    /// Whether such an insert must list its columns.
    pub lists_columns: bool,
    pub other_columns: Option<OtherColumns>,
}

/// A query for the columns of a table that have none of these names.
pub type OtherColumns = fn(&Catalogued, &[String]) -> Select;

pub enum PrimaryKey {
    /// These words after the column's type.
    Inline(&'static str),
    /// An `ALTER TABLE` of its own, with these words before and after the column.
    Added(&'static str, &'static str),
    None,
}

pub struct Indexes {
    /// `None` where an index would do harm, and is only dropped.
    pub create: Option<fn(&Index) -> Sql>,
    pub drop: fn(&Index) -> String,
    /// A timestamp in UTC as a constant that an index's filter can compare with a zoned column.
    pub instant: fn(Expr) -> Expr,
    /// The length that a text key without one gets, and the greatest that an index takes.
    pub text_key: Option<(u32, u32)>,
    /// Whether a unique index may take keys that differ only by case or trailing spaces for one.
    pub blurs_text: bool,
    /// Whether any index on a table keeps all of its columns from changing.
    pub blocks_changes: bool,
}

/// Every name is quoted.
pub struct Index {
    pub name: String,
    /// The table's qualifiers, each with its dot.
    pub schema: String,
    pub table: String,
    pub is_unique: bool,
    pub columns: Vec<String>,
    /// The column that says whether a row is current, if the index holds only those.
    pub marker: Option<String>,
    pub conditions: Vec<Expr>,
}

pub struct Retype {
    pub column: String,
    pub value_type: ValueType,
    pub type_name: String,
    pub is_required: bool,
}

/// What a migration does to a table's columns.
pub struct Alterations<'a> {
    pub added: Vec<(&'a str, ValueType)>,
    pub renames: bool,
    pub retyped: Vec<ValueType>,
}

pub struct Statements {
    pub temporary_prefix: &'static str,
    pub temporary: Temporary,
    /// Where `temporary` is a view: a table beside the dimension, for rows that a load reads many times.
    pub scratch: Option<Temporary>,
    pub staging: Staging,
    /// Whether one `DROP TABLE` takes a list.
    pub drops_at_once: bool,
    /// What follows a temporary table so that the planner knows its size.
    pub analyze: Option<&'static str>,
    /// The hint that keeps a named query's rows, for an engine that cannot otherwise join on an expression quickly.
    pub materialize: Option<&'static str>,
    pub intersect: &'static str,
    pub update: UpdateStyle,
    /// What identifies a row, for an engine that would scan a subquery's table once for each row of a `DELETE`.
    pub row_id: Option<&'static str>,
    /// Otherwise the named queries of an `INSERT` stand before its `SELECT`.
    pub with_precedes_insert: bool,
    /// Whether a foreign key points at the table of this name, for an engine that then deletes no row
    /// which a fact pointed at when the transaction began.
    pub holds_referenced_rows: Option<fn(Expr) -> Expr>,
    /// Whether only a `MERGE`, and no `INSERT`, clashes with another load.
    pub inserts_by_merge: bool,
    /// Whether a `SELECT` that numbers its rows takes a bare NULL for an integer, which most columns then refuse.
    pub numbering_types_null: bool,
    /// Whether the clauses of a `MERGE` take no variable and no random value, but only columns of its source.
    pub hides_variables: bool,
    /// After `INSERT` and `UPDATE`.
    pub on_conflict: &'static str,
    /// After the table of a `MERGE`.
    pub merge_hint: &'static str,
    pub transaction: Transaction,
    /// Whether a client may go on after an error, outside the transaction that the error has ended.
    pub may_carry_on: bool,
    /// Wraps statements that name a column which the same script has just added.
    pub compile_late: Option<fn(Sql) -> Sql>,
}

#[derive(Clone, Copy)]
pub enum Temporary {
    /// What precedes the query, from the table's name.
    Table(fn(&str) -> String),
    /// These words, the name, and `AS` the query.
    View(&'static str),
    SelectInto,
    /// These words make it empty before the transaction, which cannot hold them. An `INSERT` fills it.
    Declared(&'static str),
}

/// How a load reads the stage table.
#[derive(Clone, Copy)]
pub enum Staging {
    /// It copies the distinct rows.
    Distinct,
    /// Through a view that these words make, with any repeated rows: to copy or compare them all takes too long.
    View(&'static str),
}

pub enum UpdateStyle {
    /// `UPDATE dimension SET ... FROM work WHERE`
    From,
    /// `UPDATE alias SET ... FROM dimension JOIN work`
    Join,
    Merge,
}

/// What a transaction can hold.
#[derive(PartialEq, Eq)]
pub enum Transaction {
    Anything,
    /// Writes and temporary tables, but no change to a table's columns.
    Temporaries,
    Writes,
    /// There is none, so a load writes with a single `MERGE`.
    Nothing,
}

/// How the merge form inserts the version that follows an expired one.
#[derive(Clone, Copy)]
pub enum Merge {
    /// `INSERT ... FROM (MERGE ... OUTPUT)`, with a query for what rules it out, from a table's quoted parts.
    Output { obstacles: fn(&[String]) -> Sql },
    /// `WITH ... (MERGE ... RETURNING) INSERT`, which needs at least this version.
    Returning { since: &'static str },
    /// An `INSERT` after the `MERGE`, whose rows nothing can read.
    ThenInsert,
    /// One `MERGE` for every write, in whose source a member with a new version stands twice.
    Fused,
}

impl Dialect {
    /// A name as the engine reads it. A header can hold a line break, but nothing that a terminal would obey.
    pub fn identifier(&self, name: &str) -> String {
        let harmless = |line: &str| line.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
        match name.contains(char::is_control) {
            true => (self.quote)(&name.split("\r\n").map(harmless).collect::<Vec<_>>().join("\r\n")),
            false => (self.quote)(name),
        }
    }

    pub(in crate::sql) fn keeps_for_itself(&self, name: &str) -> bool {
        self.system_columns.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn has_form(&self, form: Form) -> bool {
        self.lacks(form).is_none()
    }

    /// Why the engine has no load in this form.
    pub fn lacks(&self, form: Form) -> Option<&'static str> {
        match form {
            Form::Script => None,
            Form::Procedure => self.procedure.as_ref().err().copied(),
            Form::Merge => self.merge.err(),
        }
    }
}
