//! Tables of rows at random, most of them far worse than any load would leave. The engine tests damage sound ones.

use std::sync::Arc;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;
use rusqlite::Connection;
use rusqlite::types::Value;
use scdtui::engine::{Loader, Scope};
use scdtui::migration::Migration;
use scdtui::model::{Model, ModelFile};
use scdtui::plan::{Inputs, Plan, Previewer, Repair, Severity};
use scdtui::progress::Progress;
use scdtui::review::check;
use scdtui::sql::{self, Part, Repairs, Request};
use scdtui::table::Table;

use crate::loads::properties::for_random;
use crate::project::{COLUMNS, Project};

const HOUSEKEEPING: [&str; 7] = [
    "surrogate_key: sk, valid_from: since, valid_to: until, current: live, version: number",
    "surrogate_key: sk, valid_from: since, valid_to: until",
    "surrogate_key: {name: sk, type: text}, valid_from: since, valid_to: until, current: live, version: number",
    "valid_from: since, valid_to: until, current: live, version: number",
    "surrogate_key: sk, current: live, version: number",
    "surrogate_key: {name: sk, type: text}, current: live, version: number",
    "valid_from: since, current: live",
];
const TIMELINES: [&str; 4] = [
    "",
    "grain: day, end: inclusive, open_end: 9999-12-31",
    "grain: second, end: inclusive",
    "grain: day, open_end: 2999-01-01",
];
const STARTS: [&str; 8] =
    ["", "2025-01-01", "2025-01-02", "2025-01-03", "2025-01-05", "2025-01-06", "2025-01-08", "2025-01-09"];
const ENDS: [&str; 4] = ["", "2030-01-01", "2999-01-01", "9999-12-31"];

/// A member, a name, a city, a start, an end, a flag and a number.
fn row() -> impl Strategy<Value = String> {
    let end = select([&STARTS[..], &ENDS[..]].concat());
    (0..8, 0..2, 0..2, select(&STARTS[..]), end, select(&["true", "false", "false", ""][..]), 1..4).prop_map(
        |(member, name, city, start, end, flag, number)| {
            format!("K{member},N{name},C{city},{start},{end},{flag},{number}")
        },
    )
}

fn plan_of(housekeeping: &str, timeline: &str, rows: &[String], repeats_a_key: bool) -> Plan {
    let facts = if housekeeping.contains("sk") { "facts: [{name: sales, id: id}]" } else { "" };
    let key = |at: usize| if repeats_a_key && at == 5 { 1 } else { at + 1 };
    let rows = rows.iter().enumerate().map(|(at, row)| format!("{},{row}\n", key(at))).join("");
    let project = Project::new(
        &format!("{COLUMNS}housekeeping: {{{housekeeping}}}\ntimeline: {{{timeline}}}\n{facts}"),
        "",
        &format!("sk,code,name,city,since,until,live,number\n{rows}"),
    );
    let mut model = ModelFile::open(project.path("model.yaml")).unwrap().model(&[]).unwrap();
    model.snapshots.source = None;
    Previewer::default().plan(&model, &[], &Progress::default()).unwrap()
}

fn script(plan: &Plan, part: Part, repairs: Repairs) -> String {
    sql::generate(
        &plan.model,
        &Request { part, repairs, load_time: Some(plan.inputs.load_time), ..Request::default() },
    )
    .unwrap()
}

fn query(connection: &Connection, query: &str) -> Vec<String> {
    let mut statement = connection.prepare(query).unwrap();
    let columns = statement.column_count();
    let rows = statement.query_map([], |row| {
        Ok(format!("{:?}", (0..columns).map(|at| row.get_unwrap::<_, Value>(at)).collect_vec()))
    });
    rows.unwrap().map(Result::unwrap).sorted().collect()
}

fn texts(table: &Table) -> Vec<String> {
    table.rows().map(|row| row.texts().map(Option::unwrap_or_default).join(",")).collect()
}

fn fails_check(model: &Model, inputs: Inputs) -> bool {
    let findings = check(&inputs.plan(model, &Progress::default()).unwrap(), &Progress::default()).unwrap();
    findings
        .iter()
        .any(|it| it.severity == Severity::Error || ["open-end", "version-numbers"].contains(&it.code))
}

#[test]
fn the_preview_is_the_whole_script_which_can_run_again_and_be_undone() {
    let table = (select(&HOUSEKEEPING[..]), select(&TIMELINES[..]), prop::collection::vec(row(), 0..24));
    for_random(
        (table, prop::bool::weighted(0.1), any::<[bool; 3]>()),
        200,
        |((housekeeping, timeline, rows), repeats_a_key, options)| {
            let [close_gaps, merge_identical, remove_empty] = *options;
            let asked = Repairs { close_gaps, merge_identical, remove_empty };
            let plan = Arc::new(plan_of(housekeeping, timeline, rows, *repeats_a_key));
            let repair = Repair::of(&plan, asked, &Progress::default()).unwrap();
            assert!(repair.members.iter().all(|member| !repair.sentences(member).is_empty()));

            let (target, nothing) = (&plan.comparison.target, Table::default());
            let loader =
                Loader::new(&plan.model, &Migration::default(), plan.inputs.load_time, &nothing, target)
                    .unwrap();
            let scope = Scope { target_rows: (0..target.len() as u32).collect(), ..Scope::default() };
            let database = loader.prepare(&scope).unwrap();
            let connection = &database.connection;
            connection
                .execute_batch("CREATE TABLE fact_sales AS SELECT rowid AS id, sk, code FROM dim_customer")
                .unwrap();
            let state = || {
                ["dim_customer", "fact_sales"]
                    .map(|table| query(connection, &format!("SELECT * FROM {table}")))
            };
            let damaged = state();

            connection.execute_batch(&script(&plan, Part::Repair, asked)).unwrap();
            assert_eq!(texts(&loader.read_back(&database, &scope).unwrap().table), texts(&repair.table()));
            let astray = "SELECT id FROM fact_sales AS f WHERE (SELECT COUNT(*) FROM dim_customer AS d WHERE d.sk = f.sk AND d.code = f.code) <> 1";
            assert!(plan.model.facts.is_empty() || *repeats_a_key || query(connection, astray).is_empty());
            if !repair.leaves_damage() {
                let model = Model { facts: Vec::new(), ..plan.model.clone() };
                let repaired = Inputs { target: Arc::new(repair.table()), ..plan.inputs.clone() };
                assert!(!fails_check(&model, repaired));
            }

            let repaired = state();
            connection.execute_batch(&script(&plan, Part::Repair, asked)).unwrap();
            assert_eq!(state(), repaired);
            let rolled_back = connection.execute_batch(&script(&plan, Part::RepairRollback, asked));
            assert_eq!(rolled_back.is_ok(), repaired != damaged, "{rolled_back:?}");
            assert_eq!(state(), damaged);
        },
    );
}
