//! The figures about facts, held to plain SQL on the table as each load leaves it.

use std::cell::Cell;
use std::path::Path;

use itertools::Itertools;
use jiff::SignedDuration;
use proptest::sample::{Index, select};
use rusqlite::Connection;
use scdtui::model::{Change, DialectName, Edit, End, Model, ModelFile};
use scdtui::plan::{Finding, Plan, Previewer, Run};
use scdtui::progress::Progress;
use scdtui::review::{self, Diff, Ledgers, Restater, Total, fact_keys};
use scdtui::sql::{self, Part, Request};
use scdtui::table::Table;
use scdtui::value::{Moment, parse_moment, timestamp_text};
use strum::VariantArray;

use super::properties::{Chain, for_random, meddled};
use super::scenario::{Meddling, scenarios};

/// Facts on every stored version, in a file beside the target and in a database of the test's own.
pub struct Sales {
    database: Connection,
    model: Model,
}

impl Sales {
    /// They lie at both ends of each version and within it. Some have no amount, no key, or a key of no version.
    pub fn on(plan: &Plan, folder: &Path) -> Option<Self> {
        let target = &plan.comparison.target;
        let key = target.position("sk").filter(|_| plan.model.snapshots.target.is_some())?;
        let time = |row: usize, name| parse_moment(target.row(row).text(target.position(name)?)?).ok();
        let mut facts = vec![(None, None, Some(7)), (Some("9999"), None, Some(11))];
        for row in 0..target.len() {
            let start = time(row, "vf").unwrap_or(plan.inputs.load_time);
            let end = time(row, "vt").filter(|end| end.year() < 9000);
            let later = (0..6).map(|step| plan.model.timeline.grain.unit() * (step * step));
            let times = later.chain([SignedDuration::from_hours(49)]).map(|later| start + later).chain(end);
            let is_within = |time: &Moment| {
                end.is_none_or(|end| {
                    *time < end || (*time == end && plan.model.timeline.end == End::Inclusive)
                })
            };
            let cents = |at: usize| (at != 1).then_some((row * 37 + at * 101) as i64 % 900 - 200);
            let key = target.row(row).text(key);
            facts.extend(times.filter(is_within).enumerate().map(|(at, time)| (key, Some(time), cents(at))));
        }
        let database = Connection::open_in_memory().unwrap();
        database.execute("CREATE TABLE fact_sales (sk INTEGER, at TEXT, cents INTEGER)", []).unwrap();
        let mut file = "sk,at,amount\n".to_owned();
        for (key, time, cents) in facts {
            let time = time.map(timestamp_text);
            database.execute("INSERT INTO fact_sales VALUES (?, ?, ?)", (key, &time, cents)).unwrap();
            let amount = cents.map(|cents| format!("{cents}e-2")).unwrap_or_default();
            file += &format!("{},{},{amount}\n", key.unwrap_or_default(), time.unwrap_or_default());
        }
        std::fs::write(folder.join("sales.csv"), file).unwrap();
        let text = "name: m\ncolumns: [{name: k, change: key}]\n\
                    facts: [{name: sales, path: sales.csv, key: sk, time: {name: at, type: timestamp}, measures: amount}]";
        let facts = ModelFile::from_text(folder.join("m.yaml"), text).unwrap().model(&[]).unwrap().facts;
        Some(Self { database, model: Model { facts, ..plan.model.clone() } })
    }

    /// With its values as people write them.
    fn store(&self, name: &str, table: &Table) {
        let columns = table
            .fields
            .iter()
            .map(|it| format!("{} {}", it.name, if it.name == "sk" { "INTEGER" } else { "TEXT" }));
        let create = format!("DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({})", columns.format(", "));
        self.database.execute_batch(&create).unwrap();
        let insert = format!("INSERT INTO {name} VALUES ({})", table.fields.iter().map(|_| "?").join(", "));
        for row in table.rows() {
            let cells =
                row.texts().zip(&table.fields).map(|(text, field)| match field.name.starts_with("c") {
                    true if field.trim => text.map(str::trim),
                    true => text.map(|text| field.value_type.display(text)),
                    false => text,
                });
            self.database.execute(&insert, rusqlite::params_from_iter(cells)).unwrap();
        }
    }

    /// The rows and the cents of the facts that fit.
    fn sum(&self, from_and_where: &str, values: &[&Option<String>]) -> (i64, i64) {
        let query = format!("SELECT COUNT(*), COALESCE(SUM(cents), 0) FROM fact_sales f {from_and_where}");
        let values = rusqlite::params_from_iter(values);
        self.database.query_row(&query, values, |row| Ok((row.get(0)?, row.get(1)?))).unwrap()
    }

    fn diff(&self, proposed: &Model) -> Diff {
        let (snapshots, facts) = (self.model.snapshots.clone(), self.model.facts.clone());
        let model = Model { snapshots, facts, ..proposed.clone() };
        let scenario = review::Scenario {
            model,
            base: Some(self.model.clone()),
            source_edits: Vec::new(),
            load_time: None,
        };
        scenario.diff(&mut Previewer::default(), &Progress::default()).unwrap()
    }

    /// Returns the diff, and the number of facts that it restates.
    pub fn assert_restated_as_by_a_join(&self, proposed: &Model) -> (Diff, usize) {
        let (diff, progress) = (self.diff(proposed), Progress::default());
        let ledgers = Ledgers::read(&diff.proposed, &|_| true, &progress).unwrap();
        let restatement = Restater::of(&diff, &ledgers, &progress).unwrap().restate(&diff).remove(0);
        self.store("before", &Run::of(diff.base.as_ref().unwrap()).after(&progress).unwrap());
        self.store("after", &Run::of(&diff.proposed).after(&progress).unwrap());
        let joined = |condition: &str, values: &[&Option<String>]| {
            self.sum(
                &format!("JOIN before b ON b.sk = f.sk JOIN after a ON a.sk = f.sk WHERE {condition}"),
                values,
            )
        };
        let figures = |total: &Total| {
            (total.rows() as i64, total.measures()[0].text(2).replace('.', "").parse().unwrap())
        };
        let columns = proposed.columns.iter().zip(&self.model.columns);
        let reported =
            columns.filter(|(new, old)| new.change != Change::Audit || old.change != Change::Audit);
        let differs = reported.map(|(it, _)| format!("b.{0} IS NOT a.{0}", it.name)).join(" OR ");
        assert_eq!(figures(&restatement.restated), joined(&differs, &[]));
        for report in &restatement.columns {
            let name = &proposed.columns[report.column].name;
            assert_eq!(figures(&report.restated), joined(&format!("b.{name} IS NOT a.{name}"), &[]));
            for shift in &report.shifts {
                let condition = format!("b.{name} IS ? AND a.{name} IS ?");
                assert_eq!(figures(&shift.total), joined(&condition, &[&shift.from, &shift.to]));
            }
            for (side, table) in ["b", "a"].iter().enumerate() {
                for value in &report.values {
                    assert_eq!(
                        figures(&value.totals[side]),
                        joined(&format!("{table}.{name} IS ?"), &[&value.value])
                    );
                }
                let shown = report.values.iter().map(|it| &it.totals).chain(&report.other_values);
                assert_eq!(shown.map(|totals| totals[side].rows() as i64).sum::<i64>(), joined("1", &[]).0);
            }
        }
        (diff, restatement.restated.rows())
    }

    /// Returns the number of facts that the load leaves on a wrong version, and that a rekey then corrects.
    pub fn assert_misplaced_as_by_a_join(&self) -> usize {
        let (plan, progress) = (self.diff(&self.model).proposed, Progress::default());
        if plan.stops() || plan.comparison.target.position("vt").is_none() {
            return 0;
        }
        let ledgers = Ledgers::read(&plan, &|_| true, &progress).unwrap();
        let counts = |findings: Vec<Finding>| {
            fact_keys::WRONG_KEYS
                .map(|code| findings.iter().find(|it| it.code == code).map_or(0, |it| it.count as i64))
        };
        assert_eq!(counts(fact_keys::as_stored(&plan, &ledgers, &progress).unwrap()), [1, 0, 0]);

        self.store("dim_m", &Run::of(&plan).after(&progress).unwrap());
        let timeline = &plan.model.timeline;
        let covers = |version: &str| {
            let [time, start, end] = ["f.at".to_owned(), format!("{version}.vf"), format!("{version}.vt")]
                .map(|time| format!("substr({time}, 1, {})", timeline.grain.width()));
            let before = if timeline.end == End::Inclusive { "<=" } else { "<" };
            format!("({start} <= {time} AND ({end} IS NULL OR {time} {before} {end}))")
        };
        let same_member = plan.model.keys().map(|key| format!("other.{0} = own.{0}", key.name)).join(" AND ");
        let misplaced = |has_another: &str| {
            let other = format!("SELECT 1 FROM dim_m other WHERE {same_member} AND {}", covers("other"));
            let condition = format!("own.sk > 0 AND NOT {} AND {has_another} ({other})", covers("own"));
            self.sum(&format!("JOIN dim_m own ON own.sk = f.sk WHERE {condition}"), &[]).0
        };
        let (wrong, outside) = (misplaced("EXISTS"), misplaced("NOT EXISTS"));
        assert_eq!(
            counts(fact_keys::after_the_load(&plan, &ledgers, &progress).unwrap()),
            [0, wrong, outside]
        );
        let rekey = Request { dialect: DialectName::Sqlite, part: Part::Rekey, ..Request::default() };
        self.database.execute_batch("CREATE TABLE as_it_was AS SELECT sk FROM fact_sales").unwrap();
        self.database.execute_batch(&sql::generate(&plan.model, &rekey).unwrap()).unwrap();
        assert_eq!((misplaced("EXISTS"), misplaced("NOT EXISTS")), (0, outside));
        assert_eq!(self.sum("JOIN as_it_was old ON old.rowid = f.rowid WHERE old.sk <> f.sk", &[]).0, wrong);
        wrong as usize
    }
}

#[test]
fn every_flip_restates_what_a_join_with_the_loaded_tables_does() {
    let changes = Change::VARIANTS.iter().copied().filter(|&change| change != Change::Key).collect_vec();
    let flips = proptest::collection::vec((proptest::prelude::any::<Index>(), select(changes)), 3);
    let (by_routes, by_running, misplaced) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_random((scenarios(), flips), 60, |(scenario, flips)| {
        let scenario = &scenario.crowded(1);
        let mut chain = Chain::new(scenario, scenario.loads.len() % 2 == 0);
        for load in 0..scenario.loads.len() {
            chain.flip(scenario, load);
            let plan = chain.plan(scenario, load);
            if let Some(sales) = Sales::on(&plan, &chain.project.path("")) {
                for &(column, change) in flips {
                    let flip =
                        Edit::Change { column: format!("c{}", column.index(scenario.width())), change };
                    let (diff, restated) =
                        sales.assert_restated_as_by_a_join(&chain.file.model(&[flip]).unwrap());
                    let way = if Restater::follows_routes(&diff) { &by_routes } else { &by_running };
                    way.set(way.get() + usize::from(restated > 0));
                }
                misplaced.set(misplaced.get() + sales.assert_misplaced_as_by_a_join());
            }
            if !plan.stops() {
                let meddling = scenario.loads.get(load + 1).map_or(Meddling::None, |next| next.meddling);
                chain.store(&meddled(&Run::of(&plan).after(&Progress::default()).unwrap(), meddling));
            }
        }
    });
    let seen = [by_routes, by_running, misplaced].map(Cell::into_inner);
    assert!(seen.iter().all(|&cases| cases >= 5), "too few cases have an effect: {seen:?}");
}
