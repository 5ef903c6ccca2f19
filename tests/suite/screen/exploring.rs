//! Filters, search, sort, the timeline, dates, queries and the mouse.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::{Driver, PATIENCE, customers, events};
use crate::project::Project;

const ENDLESS: &str =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

impl Driver {
    /// The keys of the sample's members, from the top of the screen down.
    fn listed(&self) -> Vec<String> {
        self.screen().lines().filter_map(|line| Some(line[line.find("│C-")?..][3..9].to_owned())).collect()
    }

    fn mouse(&mut self, kind: MouseEventKind, words: &str) -> &mut Self {
        let screen = self.screen();
        let (row, line) = screen.lines().enumerate().find(|(_, line)| line.contains(words)).unwrap();
        let column = line[..line.find(words).unwrap()].chars().count() as u16;
        self.send(&Event::Mouse(MouseEvent { kind, column, row: row as u16, modifiers: KeyModifiers::NONE }))
    }

    /// For a key that starts a job which never ends.
    fn press_and_go_on(&mut self, key: &str) -> &mut Self {
        self.session.handle(&events(key)[0]);
        self.session.await_rows(PATIENCE);
        self.draw()
    }
}

#[test]
fn filters_by_outcome_and_by_the_marked_column() {
    let mut app = Driver::sample(120, 40);
    assert_eq!(app.press("o j j j enter").listed(), ["C-1040", "C-1041", "C-1042"]);
    app.press("esc j j c").shows(&["of 4 members · differing in Segment"]);
    app.press("j").shows(&["of 3 members · differing in City", "Bristol → Bath"]);
    app.press("esc").shows(&["of 19 members"]);
}

#[test]
fn search_finds_a_column_else_members_whatever_their_outcome() {
    let mut app = Driver::sample(120, 40);
    app.press("/ tier enter").shows(&["▸Tier"]);
    app.press("/ juniper enter").shows(&["1 unchanged", "C-1010", "of 1 member"]);
    assert!(app.press("/ MALMÖ").listed().contains(&"C-1010".to_owned()));
    app.press("zzz").shows(&["No member fits"]).press("esc").shows(&["of 19 members"]);
}

#[test]
fn sorts_numbers_by_value_and_reverses() {
    let columns = "columns: [{name: code, change: key}, {name: points, type: integer, change: type1}]";
    let project = Project::new(columns, "code,points\nC-0001,10\nC-0002,\nC-0003,9\n", "code,points\n");
    let mut app = Driver::on(&project);
    assert_eq!(app.press("S G enter").listed(), ["C-0002", "C-0003", "C-0001"]);
    assert_eq!(app.press("S enter").listed(), ["C-0001", "C-0003", "C-0002"]);
}

#[test]
fn the_key_stays_while_the_other_columns_scroll() {
    let mut app = Driver::sample(80, 24);
    app.press("tab a").shows(&["key Name"]).press(&"l ".repeat(20)).shows(&["RowHashType2", "C-1040"]);
}

#[test]
fn a_timeline_shows_gaps_and_overlaps() {
    let target = "1,K1,Ada,Oslo,2025-01-01,2025-03-01,false\n2,K1,Ada,Rome,2025-02-01,2025-04-01,false\n\
                  3,K1,Ada,Bern,2025-05-01,,true\n";
    let mut app = Driver::on(&Project::of_customers("", "K1,Ada,Riga\n", target));
    app.press("v").shows(&[
        "2025-02-01 2025-03-01 overlap",
        "2025-04-01 2025-05-01 gap",
        "▶ 4 2026-03-01 city Riga",
    ]);
}

#[test]
fn inclusive_ends_that_meet_are_no_gap() {
    let mut app = Driver::sample(120, 40);
    app.press("/ C-1020 enter v")
        .shows(&["Before", "first version Retail", "Segment Online"])
        .lacks("gap")
        .lacks("overlap");
}

#[test]
fn a_fact_joins_to_the_version_that_starts_on_its_date() {
    let mut app = Driver::on(&customers(""));
    app.press("@").answer("2025-05-31 23:59:59").shows(&["joins to 1 row", "K2 Bo Rome"]);
    app.press("@").answer("2025-06-01").shows(&["joins to 1 row", "K2 Bo Bern"]);
    app.press("@").answer("2026-03-01").shows(&["joins to 3 rows", "K1 Ada Riga"]);
    app.press("/ lyon enter").shows(&["joins to 1 row", "K4 Di"]);
}

#[test]
fn the_prompt_reads_but_never_writes_and_follows_a_flip() {
    let mut app = Driver::on(&customers(""));
    app.press(":").answer("SELECT (SELECT count(*) FROM after) || ' from ' || count(*) FROM target");
    app.shows(&["5 from 3"]).press("esc G space").shows(&["4 from 3"]);
    app.press(":").answer("DELETE FROM target").shows(&["only reads"]);
}

#[test]
fn an_endless_query_is_cancelled_with_esc() {
    let mut app = Driver::on(&customers(""));
    app.press(":").answer("SELECT 1").press(": ctrl-u").send(&Event::Paste(ENDLESS.to_owned()));
    app.press_and_go_on("enter").shows(&["Running"]).press("esc").shows(&["was cancelled"]);
    app.press(":").answer("SELECT 6 * 7").shows(&["42"]);
}

#[test]
fn a_sqlite_override_is_held_against_the_generated_load() {
    let project = customers("override: {sqlite: load.sql}");
    project.write("load.sql", "UPDATE dim_customer SET city = 'Riga' WHERE code = 'K1';\n");
    let mut app = Driver::new(super::launch(project.path("model.yaml")), 80, 24);
    app.shows(&["The sqlite override differs on 2 members", "Statement: sqlite override"]);
    insta::assert_snapshot!("override", app.press("[").screen());
}

#[test]
fn an_endless_override_holds_up_no_flip_and_can_be_cancelled() {
    let project = customers("override: {sqlite: load.sql}");
    project.write("load.sql", "SELECT 1;");
    let mut app = Driver::on(&project);
    project.write("load.sql", &format!("CREATE TEMP TABLE t AS {ENDLESS};"));
    app.press("G").press_and_go_on("space").shows(&["- 1 → 0 expired", "The sqlite override is running"]);
    app.press("esc").shows(&["The sqlite override was cancelled"]);
}

#[test]
fn a_cancelled_check_for_lost_history_does_not_look_like_a_pass() {
    let project = customers("override: {sqlite: load.sql}");
    project.write("load.sql", "SELECT 1;");
    let mut app = Driver::on(&project);
    project.write("load.sql", &format!("CREATE TEMP TABLE t AS {ENDLESS};"));
    app.press("G").press_and_go_on("space").press("esc").shows(&["Not checked for lost history"]);
    app.press_and_go_on("u").lacks("Not checked");
}

#[test]
fn another_dialects_override_is_said_not_to_be_previewed() {
    let project = customers("dialect: postgres\noverride: {postgres: load.sql}");
    project.write("load.sql", "CALL my_own_load();\n");
    Driver::on(&project)
        .shows(&["previews the generated load, not the postgres override", "CALL my_own_load"]);
}

#[test]
fn the_flip_diff_works_in_every_dialect_form_and_part() {
    let mut app = Driver::on(&customers(""));
    app.lacks("run on SQLite").press("G space");
    for dialect in ["sqlserver", "fabric", "postgres", "duckdb", "snowflake", "databricks", "bigquery"] {
        app.press("d").shows(&[&format!("Statement: {dialect} script, +"), "run on SQLite"]);
    }
    app.press("d f")
        .shows(&["sqlite procedure", "choose another"])
        .press("y")
        .shows(&["there is no statement"]);
    app.press("d").shows(&["sqlserver procedure, +"]).press("f").shows(&["sqlserver merge, +"]);
    app.press("p").shows(&["sqlserver create"]).press("p p").shows(&["sqlserver preview, +"]);
}

#[test]
fn the_mouse_picks_and_scrolls_until_it_is_given_back() {
    let (mut app, click) = (Driver::sample(80, 24), MouseEventKind::Down(MouseButton::Left));
    app.mouse(click, "Tier ").shows(&["▸Tier"]).mouse(MouseEventKind::ScrollDown, "Tier ").shows(&["▸Phone"]);
    app.mouse(click, "C-1041")
        .shows(&["2 of 19 members"])
        .mouse(click, "History")
        .shows(&["C-1041 + new", "After"]);
    assert_eq!(app.press("M M").demands, ["Mouse(false)", "Mouse(true)"]);
}

#[test]
fn a_large_dimension_is_paged_and_its_hashes_are_checked_afterwards() {
    let source: String = (0..3_000).map(|at| format!("K{at},Ada,Riga\n")).collect();
    let stored = (0..3_000).map(|at| format!("{at},K{at},Ada,Oslo,2026-01-01,,foreign\n"));
    let settings = "housekeeping: {surrogate_key: sk, valid_from: since, valid_to: until, type2_hash: hash}";
    let project = Project::of_customers(settings, &source, "");
    project
        .write("target.csv", &format!("sk,code,name,city,since,until,hash\n{}", stored.collect::<String>()));
    let mut app = Driver::on(&project);
    app.shows(&["- 3,000 expired", "1 warning"])
        .press("tab a G")
        .shows(&["K2999 Oslo → Riga Ada 2999 → new"]);
}
