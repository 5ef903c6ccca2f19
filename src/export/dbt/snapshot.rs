//! A plain dbt snapshot, for a model whose rows it leaves as the preview does.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::template::{config, escaped, location, placeholder};
use crate::export::fit::{self, when};
use crate::export::flow::Flow;
use crate::model::HousekeepingColumn::{self, Deleted, SurrogateKey, ValidFrom, ValidTo};
use crate::model::{Change, Clock, Column, DialectName, Missing, Model};
use crate::value::ValueType;

/// dbt's name for each column that it fills.
const META_COLUMNS: [(HousekeepingColumn, &str); 4] = [
    (SurrogateKey, "dbt_scd_id"),
    (ValidFrom, "dbt_valid_from"),
    (ValidTo, "dbt_valid_to"),
    (Deleted, "dbt_is_deleted"),
];

/// What the model asks for and a snapshot cannot do.
pub fn misfits(flow: &Flow) -> Vec<String> {
    let model = flow.model;
    let kept =
        META_COLUMNS.into_iter().map(|(purpose, _)| purpose).filter(|&it| fills(model, it)).collect_vec();
    let has_interval = [ValidFrom, ValidTo].iter().all(|&purpose| model.housekeeping.has(purpose));
    let is_blurred = |column: &Column| {
        let is_compared = column.change == Change::Key || column.change.is_compared();
        is_compared
            && column.value_type.is_text()
            && matches!(model.dialect, DialectName::SqlServer | DialectName::Fabric)
    };
    // dbt renders these names more than once, and puts some of them into other names.
    let is_odd = |name: &str| !name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let odd = model.layout().into_iter().map(|column| column.name).filter(|name| is_odd(name)).join(", ");
    let own = [
        when(!model.columns.iter().any(|column| column.change == Change::Type2), "no Type 2 column"),
        when(!has_interval, "no valid_from or valid_to"),
        flow.naming("text that differs only by case or trailing spaces", is_blurred),
        when(!odd.is_empty(), format!("names with spaces or signs: {odd}")),
    ];
    let rows = fit::of_rows(flow, &[Change::Type2, Change::InsertOnly, Change::Audit]);
    [rows, fit::of_table(flow, &kept), fit::of_timeline(model), own.into_iter().flatten().collect()].concat()
}

/// Whether dbt would write what this column is to hold.
fn fills(model: &Model, purpose: HousekeepingColumn) -> bool {
    let flag = &model.housekeeping.deleted_values;
    match purpose {
        SurrogateKey => model.housekeeping_type(purpose).is_text(),
        Deleted => {
            model.rules.missing == Some(Missing::Tombstone)
                && (flag.text(true), flag.text(false)) == (Some("True"), Some("False"))
        }
        _ => !model.housekeeping.declared(purpose).is_zoned,
    }
}

pub fn text(flow: &Flow, name: &str, source: &str) -> String {
    let (model, cx) = (flow.model, &flow.cx);
    let named = |change| {
        let columns = model.columns.iter().filter(|column| column.change == change);
        columns.map(|column| cx.quoted(&column.name)).collect::<Value>()
    };
    let hard_deletes = match model.rules.missing {
        None | Some(Missing::Keep) => "ignore",
        Some(Missing::Close) => "invalidate",
        Some(Missing::Tombstone) => "new_record",
    };
    let renamed = META_COLUMNS.into_iter().filter_map(|(purpose, usual)| {
        Some((usual.to_owned(), json!(model.housekeeping.name(purpose).filter(|&name| name != usual)?)))
    });
    let renamed = Some(Map::from_iter(renamed)).filter(|names| !names.is_empty());
    let open_end = model.timeline.open_end_text().map(|end| cx.literal(ValueType::Timestamp, Some(&end)));
    let settings = [
        ("strategy", Some(json!("check"))),
        ("unique_key", Some(named(Change::Key))),
        ("check_cols", Some(named(Change::Type2))),
        ("hard_deletes", Some(json!(hard_deletes))),
        ("dbt_valid_to_current", open_end.map(|end| json!(end.to_string()))),
        ("snapshot_meta_column_names", renamed.map(Value::Object)),
    ];
    let settings = location(flow).chain(settings.into_iter().filter_map(|(key, value)| Some((key, value?))));
    let stage = placeholder(model, "stage");
    let query =
        escaped(&fit::source_query(flow, &stage)).replace(&stage, &format!("{{{{ ref('{source}') }}}}"));
    format!("{{% snapshot {name} %}}\n\n{}\n\n{query}\n\n{{% endsnapshot %}}", config(settings))
}

pub fn unkept(flow: &Flow) -> Vec<(Option<String>, &'static str)> {
    let own = [
        (flow.filling(&[SurrogateKey]), "It holds dbt's own hash of the key and the time."),
        (
            when(flow.model.timeline.clock == Clock::Utc, "timeline.clock: utc"),
            "Some adapters read the clock in the session's time zone. Keep that at UTC.",
        ),
    ];
    own.into_iter().chain(fit::unkept_stops(flow.model)).collect()
}
