//! The pieces that the JSON reports share.

use itertools::Itertools;
use serde_json::{Value, json};

use super::sections::time;
use crate::migration::Migration;
use crate::plan::{Finding, Plan};
use crate::review::Evidence;
use crate::table::Table;

/// Rises when a field is removed or changes its meaning; fields may be added at any time.
const FORMAT_VERSION: u32 = 1;

pub fn render(report: Value) -> String {
    let mut versioned = json!({ "format_version": FORMAT_VERSION });
    extend(&mut versioned, report);
    format!("{versioned:#}\n")
}

/// In place of a report that could not be made.
pub fn failure(message: &str) -> String {
    render(json!({ "passes": false, "error": message }))
}

pub fn extend(object: &mut Value, with: Value) {
    if let (Value::Object(object), Value::Object(with)) = (object, with) {
        object.extend(with);
    }
}

pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Value {
    let finding = |finding: &Finding| {
        let first = finding.examples.first().map(|example| format!(" ({example})")).unwrap_or_default();
        json!({
            "severity": finding.severity,
            "code": finding.code,
            "count": finding.count,
            "message": format!("{}{first}", finding.message),
            "examples": finding.examples,
            "remedy": finding.remedy,
        })
    };
    findings.into_iter().map(finding).collect()
}

/// What was loaded, and when.
pub fn inputs(plan: &Plan) -> Value {
    let file = |table: &Table| json!({ "path": table.origin.path.to_string_lossy(), "rows": table.rows_in_all(), "read_as": table.origin.notes });
    let mut inputs = json!({
        "model": plan.model.name,
        "load_time": time(plan.inputs.load_time),
        "source": plan.inputs.source.as_deref().map(file),
        "target": plan.model.snapshots.target.as_ref().map(|_| file(&plan.inputs.target)),
    });
    extend(&mut inputs, json!(plan.sample().map(|share| json!({ "sample": share.to_string() }))));
    extend(&mut inputs, json!(plan.is_in_warehouse().then(|| json!({ "in_warehouse": true }))));
    inputs
}

pub fn columns(plan: &Plan, evidence: Option<&[Evidence]>) -> Value {
    let columns =
        plan.model.columns.iter().zip(plan.at_risk_by_column()).enumerate().map(|(at, (column, at_risk))| {
            let mut value = json!({
                "name": column.name,
                "change": column.change,
                "differing": (!plan.is_in_warehouse()).then(|| plan.comparison.differing[at]),
                "history_at_risk": at_risk,
            });
            evidence.inspect(|evidence| extend(&mut value, json!({ "evidence": evidence[at] })));
            value
        });
    columns.collect()
}

pub fn migration(plan: &Plan, migration: &Migration) -> Value {
    let mut value = json!({
        "added": migration.added.iter().map(|column| &column.name).collect_vec(),
        "renamed": migration.renamed.iter().map(|(old, new)| json!({ "from": old, "to": new })).collect_vec(),
        "erased": migration.erased,
        "retyped": migration.retyped.iter().map(|(column, _)| &column.name).collect_vec(),
        "unused": migration.unused,
    });
    extend(&mut value, json!(plan.fill()));
    value
}
