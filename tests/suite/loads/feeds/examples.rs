//! Short histories. An event is a letter for its values, or `delete`, and its day; `|` parts two loads.

use itertools::Itertools;
use scdtui::model::{Change, Edit, ModelFile};
use scdtui::plan::{Page, Plan};

use super::dimension::Dimension;

fn model(feed: &str, rest: &str) -> String {
    format!(
        "name: m\ncolumns: [{{name: k, change: key}}, {{name: v, change: type2}}]\n\
         housekeeping: {{surrogate_key: sk, valid_from: vf, valid_to: vt, deleted: del, inferred: inf, changed_at: seen}}\n\
         timeline: {{grain: day, change_time: at}}\nfeed: {{operation: op, delete: [D], {feed}}}\n{rest}"
    )
}

fn inserting(feed: &str) -> Dimension {
    Dimension::new(&model(feed, "rules: {late: insert}"))
}

/// `b3.2` is at two o'clock on the 3rd.
fn source(events: &str) -> String {
    let line = |event: &str| {
        let (values, time) = event.split_at(event.find(|c: char| c.is_ascii_digit()).unwrap());
        let (day, hour) = time.split_once('.').unwrap_or((time, "0"));
        format!(
            "A,{},{values},2026-01-{day:0>2} {hour:0>2}:00:00\n",
            if values == "delete" { "D" } else { "U" }
        )
    };
    format!("k,op,v,at\n{}", events.split_whitespace().map(line).format(""))
}

fn load(dimension: &mut Dimension, loads: &str) -> Plan {
    loads.split('|').map(|events| dimension.load(&source(events))).last().unwrap()
}

fn drawn(dimension: &Dimension) -> String {
    let version = |row: &super::dimension::Row| {
        let day = |name: &str| row.get(name).map_or("", |date| date[8..10].trim_start_matches('0'));
        format!("{}[{},{})", if row["del"] == "true" { "deleted" } else { &row["v"] }, day("vf"), day("vt"))
    };
    dimension.rows.iter().map(version).join(" ")
}

fn after(mut dimension: Dimension, loads: &str) -> String {
    load(&mut dimension, loads);
    drawn(&dimension)
}

fn keys(dimension: &Dimension) -> String {
    dimension.rows.iter().map(|row| &row["sk"]).join(" ")
}

fn finding(plan: &Plan, code: &str) -> String {
    let finding = plan.findings.iter().find(|finding| finding.code == code).unwrap();
    finding.examples.iter().map(|example| &example.detail).join("; ")
}

#[test]
fn a_delete_closes_its_member_until_it_returns() {
    assert_eq!(after(Dimension::new(&model("", "")), "c4 a1 delete3 b2"), "a[1,2) b[2,3) c[4,)");
}

#[test]
fn earlier_values_return_where_they_are_known_to_have_held_again() {
    let mut dimension = inserting("");
    let plan = load(&mut dimension, "a1 a5 | b3");
    assert_eq!(drawn(&dimension), "a[1,3) b[3,5) a[5,)");
    assert_eq!((plan.summary.late_rows, plan.summary.rows_inserted), (1, 2));
    assert_eq!(
        finding(&plan, "displaced-facts"),
        "surrogate key 1, from 2026-01-03 until 2026-01-05; surrogate key 1, from 2026-01-05 on"
    );
    assert_eq!(after(inserting(""), "a1 b8 | a5 | c3"), "a[1,3) c[3,5) a[5,8) b[8,)");
}

#[test]
fn a_late_delete_shortens_a_version() {
    assert_eq!(after(inserting(""), "a1 c8 | delete4"), "a[1,4) c[8,)");
}

#[test]
fn an_event_that_equals_the_following_version_moves_its_start_back() {
    let mut dimension = inserting("");
    load(&mut dimension, "a1 c8 | c5");
    assert_eq!((drawn(&dimension), keys(&dimension)), ("a[1,5) c[5,)".into(), "1 2".into()));
}

#[test]
fn a_late_event_stops_the_load_or_is_ignored() {
    let mut stopping = Dimension::new(&model("", ""));
    let plan = load(&mut stopping, "a1 a5 | b3 c9");
    assert_eq!(finding(&plan, "late-data"), "the stored history says otherwise at 2026-01-03");
    assert_eq!(drawn(&stopping), "a[1,)");

    let mut ignoring = Dimension::new(&model("", "rules: {late: ignore}"));
    assert_eq!(load(&mut ignoring, "a1 a5 | b3 c9").summary.late_rows, 1);
    assert_eq!(drawn(&ignoring), "a[1,9) c[9,)");
}

#[test]
fn a_delete_for_an_unknown_member_is_remembered_as_a_tombstone() {
    assert_eq!(after(inserting("on_delete: tombstone"), "delete5 | a2"), "a[2,5) deleted[5,)");
    assert_eq!(after(inserting("on_delete: keep"), "a2 delete5"), "a[2,)");
}

#[test]
fn a_delete_on_a_version_s_first_day_leaves_it_that_day() {
    assert_eq!(after(inserting(""), "a1 b3.1 | delete3.2"), "a[1,3) b[3,4)");
    assert_eq!(after(inserting(""), "a1 b3.1 | delete3.2 | c3.3"), "a[1,3) c[3,)");
    assert_eq!(after(inserting("on_delete: tombstone"), "a1 b3.1 | delete3.2"), "a[1,3) deleted[3,)");
}

#[test]
fn events_that_tie_on_every_ordering_stop_the_load_only_if_they_differ() {
    assert_eq!(after(inserting(""), "a1 a1"), "a[1,)");
    assert_eq!(finding(&load(&mut inserting(""), "a1 b1"), "duplicate-key"), "line 3 differs");
    assert_eq!(finding(&load(&mut inserting(""), "a1 delete1"), "duplicate-key"), "line 3 differs");

    let mut ordered = inserting("order_by: [lsn], skip: [before]");
    ordered.load("k,op,v,at,lsn\nA,U,b,2026-01-01,10\nA,before,c,2026-01-01,10\nA,U,a,2026-01-01,9\nA,U,d,2026-01-01,\n");
    assert_eq!(drawn(&ordered), "b[1,)");
}

#[test]
fn a_changed_fixed_value_or_an_event_with_no_time_stops_the_load() {
    let fixed = model("", "").replace("type2", "fixed");
    assert!(load(&mut Dimension::new(&fixed), "a1 b2 a3").stops());
    assert!(load(&mut Dimension::new(&fixed), "a1 delete2 | b3").stops());
    assert!(inserting("").load("k,op,v,at\nA,U,a,\n").stops());
}

#[test]
fn a_flip_to_type_2_gives_back_the_past_that_the_stage_has_kept() {
    let mut dimension = Dimension::new(&model("", "rules: {late: insert}").replace("type2", "type1"));
    load(&mut dimension, "a1 b3 c5");
    assert_eq!(drawn(&dimension), "c[1,)");
    dimension.edit(Edit::Change { column: "v".into(), change: Change::Type2 });
    let plan = load(&mut dimension, "a1 b3 c5");
    let page = Page::of(&plan, &plan.comparison.members().collect_vec()).unwrap();
    assert_eq!(
        page.members[0].rows.iter().map(|row| row.before.is_some()).collect_vec(),
        [false, false, true]
    );
    assert_eq!((drawn(&dimension), keys(&dimension)), ("a[1,3) b[3,5) c[5,)".into(), "2 3 1".into()));
}

#[test]
fn a_placeholder_takes_its_first_event_and_keeps_its_key() {
    for (events, expected) in
        [("delete1 a2 b4", "a[2,4) b[4,)"), ("a7 b8", "a[5,8) b[8,)"), ("delete7", "?[5,)")]
    {
        let mut dimension = Dimension::new(&model("", ""));
        dimension.store("sk,k,v,vf,vt,del,inf,seen\n7,A,?,2026-01-05,,false,true,\n");
        load(&mut dimension, events);
        assert_eq!((&*drawn(&dimension), &*dimension.rows[0]["sk"]), (expected, "7"));
    }
}

#[test]
fn a_table_without_changed_at_gets_it_from_its_starts() {
    let mut dimension = inserting("");
    dimension.store(
        "sk,k,v,vf,vt,del,inf\n1,A,a,2026-01-01,2026-01-08,false,false\n2,A,c,2026-01-08,,false,false\n",
    );
    load(&mut dimension, "b4");
    assert_eq!(drawn(&dimension), "a[1,4) b[4,8) c[8,)");
    assert_eq!(dimension.rows[2]["seen"], "2026-01-08 00:00:00.000000");
}

#[test]
fn only_a_new_member_s_first_version_starts_at_first_start() {
    let model = model("", "").replace("grain: day", "grain: day, first_start: 2026-01-01");
    assert_eq!(after(Dimension::new(&model), "a3 b4 | a3"), "a[1,4) b[4,)");
    assert_eq!(after(Dimension::new(&model), "delete2 a3"), "a[3,)");
}

#[test]
fn a_member_keeps_its_spelling_and_its_carried_values() {
    let model = model("", "rules: {late: insert, compare: ignore_case, other_columns: carry}");
    let mut dimension = Dimension::new(&model);
    dimension.store("sk,k,v,vf,vt,del,inf,seen,note\n1,a,X,2026-01-01,,false,false,2026-01-05,kept\n");
    load(&mut dimension, "b3 B3 x7");
    assert_eq!(drawn(&dimension), "X[1,3) B[3,5) X[5,)");
    assert!(dimension.rows.iter().all(|row| (&*row["k"], &*row["note"]) == ("a", "kept")));
}

#[test]
fn a_late_row_of_a_snapshot_is_ignored_or_slotted_in() {
    let snapshot = |late: &str| {
        let model = model("", "")
            .replace("feed: {operation: op, delete: [D], }", &format!("rules: {{late: {late}}}"));
        Dimension::new(&model.replace("change: type2}", "change: type2}, {name: op, change: type1}"))
    };
    assert_eq!(after(snapshot("insert"), "a1 | c8 | b4"), "a[1,4) b[4,8) c[8,)");
    let mut ignoring = snapshot("ignore");
    load(&mut ignoring, "a1 | c8");
    let before = ignoring.rows.clone();
    assert_eq!(ignoring.load("k,op,v,at\nA,other,b,2026-01-04\n").summary.late_rows, 1);
    assert_eq!(ignoring.rows, before);
}

#[test]
fn a_member_with_no_event_is_not_missing() {
    let mut dimension = Dimension::new(&model("", "rules: {missing: close}"));
    let plan = load(&mut dimension, "a1 | ");
    assert_eq!((drawn(&dimension).as_str(), plan.summary.missing), ("a[1,)", 0));
}

#[test]
fn a_change_time_may_count_milliseconds_since_1970() {
    let mut dimension = Dimension::new(&model("epoch_ms: true", ""));
    dimension.load("k,op,v,at\nA,U,b,1767348000001\nA,U,a,999999999999\n");
    let seen = dimension.rows.iter().map(|row| &row["seen"]).collect_vec();
    assert_eq!(seen, ["2001-09-09 01:46:39.999000", "2026-01-02 10:00:00.001000"]);
    for micros_by_mistake in ["1767348000001000", "-1"] {
        assert!(dimension.load(&format!("k,op,v,at\nA,U,c,{micros_by_mistake}\n")).stops());
    }
}

#[test]
fn an_interval_of_integers_takes_a_late_event() {
    let as_integers = |name| format!("{{name: {name}, type: integer}}");
    let model = model("", "rules: {late: insert}");
    let mut dimension =
        Dimension::new(&model.replace("vf", &as_integers("vf")).replace("vt", &as_integers("vt")));
    load(&mut dimension, "a1 c8 delete9 | b4");
    let intervals = dimension.rows.iter().map(|row| format!("{}-{}", row["vf"], row["vt"])).join(" ");
    assert_eq!(intervals, "20260101-20260104 20260104-20260108 20260108-20260109");
}

#[test]
fn an_unknown_member_s_tombstone_has_a_value_where_one_is_required() {
    for change in ["type1", "type2"] {
        let required = format!("change: {change}, not_null: true}}");
        let mut dimension =
            Dimension::new(&model("on_delete: tombstone", "").replace("change: type2}", &required));
        load(&mut dimension, "delete3");
        assert_eq!(dimension.rows[0]["v"], "Unknown");
    }
}

#[test]
fn a_model_that_cannot_load_its_feed_is_refused() {
    let refusal = |model: String| {
        let model = ModelFile::from_text("m.yaml", model).and_then(|file| file.model(&[]));
        format!("{:#}", model.unwrap_err())
    };
    assert!(
        refusal(model("", "").replace(", changed_at: seen", "")).contains("add `changed_at: changed_at`")
    );
    assert!(refusal(model("", "").replace(", change_time: at", "")).contains("timeline.change_time"));
    assert!(refusal(model("nulls: keep", "rules: {late: insert}")).contains("send whole rows"));
    assert!(refusal(model("", "").replace("operation: op,", "")).contains("has no column to look at"));
}
