//! The model file as it is written. These types give its keys, its words and its JSON Schema, and their
//! comments are the help that an editor shows.
//!
//! A setting is a field: a `String`, `bool`, `i64` or `u32`, an enum of words, or a list, map or struct of those.
//! One with a short and a long form is an enum whose variants are named after their `Form`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::model::{
    Change, Clock, Compare, DialectName, End, EndGap, Grain, HousekeepingColumn, Late, LoaderName, Missing,
    Nulls, OnDelete, OtherColumns, Overwrite, Strategy, SurrogateKeys,
};

/// The JSON Schema of a model file, for editors.
pub fn json_schema() -> serde_json::Value {
    let settings = schemars::generate::SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<ModelSpec>().to_value()
}

/// A slowly changing dimension and its load.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "scdtui model", deny_unknown_fields)]
pub struct ModelSpec {
    /// The model's name.
    pub name: String,
    /// The dimension, such as dim.Customer. Default: dim_ and the model's name.
    pub table: Option<String>,
    /// The table that the load reads. Default: stg_ and the model's name.
    pub stage: Option<String>,
    /// The warehouse that the SQL is written for. Default: sqlite.
    pub dialect: Option<DialectName>,
    /// Whether names keep their case on PostgreSQL and Snowflake, as in a table that was created with quoted ones.
    pub quote_names: Option<bool>,
    /// The name of a connection, such as dw. The preview then reads `stage` and `table` in that warehouse.
    pub connection: Option<String>,
    /// The tool that loads the table, if it is not the generated SQL. The preview then shows what that tool does.
    pub loader: Option<LoaderName>,
    /// How the loader tells a change. Default: timestamp if there is a timeline.change_time, and else check.
    pub strategy: Option<Strategy>,
    pub snapshots: Option<SnapshotsSpec>,
    /// The columns that come from the source, and those with a fill. At least one is a key.
    pub columns: Vec<ColumnSpec>,
    pub housekeeping: Option<HousekeepingSpec>,
    pub timeline: Option<TimelineSpec>,
    pub feed: Option<FeedSpec>,
    pub rules: Option<RulesSpec>,
    /// The fact tables that point at this dimension.
    pub facts: Option<Vec<FactSpec>>,
    /// For each dialect, a SQL file that replaces the generated load.
    #[serde(rename = "override")]
    #[schemars(with = "Option<BTreeMap<DialectName, String>>")]
    pub overrides: Option<BTreeMap<String, String>>,
    /// By column, the reason for losing its history. It counts in the change that adds it, and in no later one.
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub accept_loss: Option<BTreeMap<String, Option<String>>>,
}

/// The files that the preview reads. Paths are relative to the model file.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct SnapshotsSpec {
    /// The incoming rows.
    pub source: Option<SnapshotSpec>,
    /// The dimension before the load. Absent: a first load.
    pub target: Option<SnapshotSpec>,
    /// Such as 2026-03-01 02:00:00. Default: now.
    pub load_time: Option<String>,
    /// Dated source snapshots to replay: a folder, or a list of files, folders and FILE@TIME.
    pub history: Option<Texts>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum SnapshotSpec {
    Text(String),
    Map(FileSpec),
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct FileSpec {
    pub path: String,
    /// One character, or the word tab.
    pub delimiter: Option<String>,
    /// Such as windows-1252. Default: UTF-8, or UTF-16 after a byte-order mark.
    pub encoding: Option<String>,
    /// The unquoted cells that mean NULL.
    #[serde(default, deserialize_with = "null_as_text")]
    #[schemars(with = "Texts", skip_serializing_if = "Option::is_none")]
    pub null_text: Option<Texts>,
    /// Whether the file names its columns, or their names in order if it does not. Default: true.
    pub header: Option<HeaderSpec>,
    /// How many rows at the end are not data.
    pub skip_footer: Option<u32>,
    /// How dates are written, such as '%d/%m/%Y'.
    pub date_format: Option<String>,
    pub decimal_mark: Option<DecimalMark>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The table of a SQLite or DuckDB file.
    pub table: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum HeaderSpec {
    Boolean(bool),
    List(Vec<String>),
}

/// `null_text: NULL` is the word, where `Option` would see no value.
fn null_as_text<'de, D: Deserializer<'de>, T: Deserialize<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[repr(u8)]
pub enum DecimalMark {
    #[serde(rename = ".")]
    Point = b'.',
    #[serde(rename = ",")]
    Comma = b',',
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum Texts {
    Text(String),
    List(Vec<String>),
}

impl Texts {
    pub fn into_vec(self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text],
            Self::List(texts) => texts,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ColumnSpec {
    /// The column's name in the dimension.
    pub name: String,
    /// text (the default), text(n), integer, decimal(p,s), numeric, float, boolean, date, time, timestamp,
    /// timestamptz, uuid, json, binary, or the type as the warehouse spells it.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// Whether the column refuses NULL.
    pub not_null: Option<bool>,
    /// Required, unless the column has a fill.
    pub change: Option<Change>,
    /// For a column that the source lacks, what a new row holds: load_time, change_time, uuid, carry, default,
    /// null, a constant or a parameter.
    #[serde(default, deserialize_with = "null_as_text")]
    #[schemars(with = "Option<FillSpec>", skip_serializing_if = "Option::is_none")]
    pub fill: Option<FillSpec>,
    /// The column's name in the source, where that differs.
    pub source_column: Option<String>,
    /// Whether spaces are cut from both ends of a text.
    pub trim: Option<bool>,
    /// For text: ignore_case takes Oslo and OSLO for one value, and exact says that such keys are two members.
    pub compare: Option<Compare>,
    /// The column's earlier name in the dimension. The migration renames it, so its history stays.
    pub renamed_from: Option<String>,
    /// For type1: which versions a change rewrites. Default: rules.overwrite.
    pub overwrite: Option<Overwrite>,
    /// For type3: the column that keeps the old value. Default: the name and _previous.
    pub previous_column: Option<String>,
    /// For type6: the column that has today's value on every version. Default: the name and _current.
    pub current_column: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum FillSpec {
    Text(String),
    Map(FillValueSpec),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct FillValueSpec {
    /// The same value on every row.
    pub constant: Option<Literal>,
    /// The name of an argument of the procedure. --param gives its value to a script and to the preview.
    pub parameter: Option<String>,
}

/// The columns that the load writes itself. Only those named exist.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct HousekeepingSpec {
    /// A number, UUID or hash that identifies a version and never changes.
    surrogate_key: Option<HousekeepingColumnSpec>,
    /// When a version starts.
    valid_from: Option<HousekeepingColumnSpec>,
    /// When a version ends.
    valid_to: Option<HousekeepingColumnSpec>,
    /// The flag of a member's current version.
    current: Option<HousekeepingColumnSpec>,
    /// What the flag holds on a current and on an expired row, such as Y and N. The second may be null.
    pub current_values: Option<Vec<Option<FlagValue>>>,
    /// 1, 2, 3 within a member.
    version: Option<HousekeepingColumnSpec>,
    /// True on a tombstone.
    deleted: Option<HousekeepingColumnSpec>,
    /// True on a placeholder that a fact load inserted.
    inferred: Option<HousekeepingColumnSpec>,
    /// A hash of the business key.
    key_hash: Option<HousekeepingColumnSpec>,
    /// A hash of the type1 and type3 columns.
    type1_hash: Option<HousekeepingColumnSpec>,
    /// A hash of the type2 and type6 columns.
    type2_hash: Option<HousekeepingColumnSpec>,
    /// The load time at which a row was inserted.
    inserted_at: Option<HousekeepingColumnSpec>,
    /// The load time at which a row was last inserted, expired or overwritten.
    updated_at: Option<HousekeepingColumnSpec>,
    /// The uncut time of the newest event that was applied to a version.
    changed_at: Option<HousekeepingColumnSpec>,
}

impl HousekeepingSpec {
    pub fn columns(self) -> impl Iterator<Item = (HousekeepingColumn, TypedColumnSpec)> {
        let columns = [
            (HousekeepingColumn::SurrogateKey, self.surrogate_key),
            (HousekeepingColumn::ValidFrom, self.valid_from),
            (HousekeepingColumn::ValidTo, self.valid_to),
            (HousekeepingColumn::Current, self.current),
            (HousekeepingColumn::Version, self.version),
            (HousekeepingColumn::Deleted, self.deleted),
            (HousekeepingColumn::Inferred, self.inferred),
            (HousekeepingColumn::KeyHash, self.key_hash),
            (HousekeepingColumn::Type1Hash, self.type1_hash),
            (HousekeepingColumn::Type2Hash, self.type2_hash),
            (HousekeepingColumn::InsertedAt, self.inserted_at),
            (HousekeepingColumn::UpdatedAt, self.updated_at),
            (HousekeepingColumn::ChangedAt, self.changed_at),
        ];
        columns.into_iter().filter_map(|(purpose, column)| match column? {
            HousekeepingColumnSpec::Text(name) => {
                Some((purpose, TypedColumnSpec { name, type_name: None, values: None }))
            }
            HousekeepingColumnSpec::Map(column) => Some((purpose, column)),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum HousekeepingColumnSpec {
    Text(String),
    Map(TypedColumnSpec),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct TypedColumnSpec {
    pub name: String,
    /// The type as the table declares it.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// For a flag: what it holds where it is set and where it is not, such as Y and N. The second may be null.
    pub values: Option<Vec<Option<FlagValue>>>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum FlagValue {
    Text(String),
    Boolean(bool),
    Integer(i64),
}

/// How versions are dated.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct TimelineSpec {
    pub grain: Option<Grain>,
    pub end: Option<End>,
    pub end_gap: Option<EndGap>,
    /// The end of a current version, such as 9999-12-31. Default: NULL.
    pub open_end: Option<String>,
    /// Where a new member's first version starts, such as 1900-01-01. Default: the change time.
    pub first_start: Option<String>,
    /// A source column that dates each row. Default: the load time.
    pub change_time: Option<String>,
    pub clock: Option<Clock>,
}

/// What the load does in the harder cases.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct RulesSpec {
    pub overwrite: Option<Overwrite>,
    pub compare: Option<Compare>,
    #[serde(default, deserialize_with = "null_as_text")]
    #[schemars(with = "Option<OtherColumns>", skip_serializing_if = "Option::is_none")]
    pub other_columns: Option<OtherColumns>,
    pub missing: Option<Missing>,
    /// The greatest share of the current members that one load may close. Default: 10%.
    pub max_missing: Option<String>,
    pub late: Option<Late>,
    /// A source column, or a list: of several rows with one key, the one with the greatest values is loaded.
    pub dedupe_by: Option<RankingSpec>,
    pub surrogate_keys: Option<SurrogateKeys>,
    /// Whether the table starts with a row for facts that match no member.
    pub unknown_member: Option<UnknownMemberSpec>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum UnknownMemberSpec {
    Boolean(bool),
    Map(UnknownRowSpec),
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct UnknownRowSpec {
    /// Its surrogate key, 0 or less. Default: -1.
    pub key: Option<i64>,
    /// Values by column, in place of Unknown in text columns and NULL in the others.
    pub values: Option<BTreeMap<String, Literal>>,
}

/// Any scalar, as it was typed.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("type" = ["string", "number", "boolean", "null"]))]
pub struct Literal(pub Option<String>);

/// Makes each source row an event, so that a member can have several.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct FeedSpec {
    /// Source columns that order the events of one time.
    pub order_by: Option<Vec<OrderSpec>>,
    /// A source column that says what kind of event a row is.
    pub operation: Option<String>,
    /// The operations that mean a delete, or the word not_null.
    pub delete: Option<DeleteSpec>,
    /// The operations whose rows are disregarded.
    pub skip: Option<Vec<FlagValue>>,
    pub on_delete: Option<OnDelete>,
    pub nulls: Option<Nulls>,
    /// Whether the change time is a count of milliseconds since 1970, as Debezium's is.
    pub epoch_ms: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum DeleteSpec {
    Text(String),
    List(Vec<FlagValue>),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum RankingSpec {
    Text(String),
    List(Vec<OrderSpec>),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
pub enum OrderSpec {
    Text(String),
    Map(TypedSpec),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct TypedSpec {
    /// The column's name in the source or the fact table.
    pub name: String,
    /// Its type, unless it is under `columns`.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct FactSpec {
    /// What reports call these facts, such as sales.
    pub name: String,
    /// The table in the warehouse, such as fact.Sales. Default: fact_ and the name.
    pub table: Option<String>,
    /// An extract of the table, in any format that a snapshot can have.
    pub path: Option<SnapshotSpec>,
    /// The column that holds the surrogate key. Default: the surrogate key's own name.
    pub key: Option<String>,
    /// The column that says when a fact happened.
    pub time: Option<OrderSpec>,
    /// The columns that reports add up.
    pub measures: Option<Texts>,
    /// The columns that tell one fact from another, by which a repair's rollback finds it again.
    pub id: Option<Texts>,
}
