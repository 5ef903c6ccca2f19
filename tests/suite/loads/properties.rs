//! What must hold after every load of every model. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rayon::ThreadPoolBuilder;
use scdtui::model::{End, HousekeepingColumn, Model, ModelFile, SnapshotFile};
use scdtui::plan::{Inputs, Plan, Previewer, Run, Severity, migrated_target, observe};
use scdtui::progress::Progress;
use scdtui::project::{Adjustments, Dated};
use scdtui::review::Replay;
use scdtui::snapshot::{self};
use scdtui::sql::{self, Request};
use scdtui::table::Table;

use super::scenario::{Meddling, Scenario, scenarios};
use crate::project::Project;

pub fn for_random<S: Strategy>(values: S, cases: u32, check: impl Fn(&S::Value)) {
    let is_set = |name| std::env::var_os(name).is_some();
    let mut config = Config { failure_persistence: None, max_shrink_iters: 300, ..Config::default() };
    config.cases = if is_set("PROPTEST_CASES") { config.cases } else { cases };
    config.rng_seed = if is_set("PROPTEST_RNG_SEED") { config.rng_seed } else { RngSeed::Fixed(2026) };
    let result = TestRunner::new(config).run(&values, |value| {
        check(&value);
        Ok(())
    });
    result.unwrap();
}

/// A dimension that is loaded again and again through its files, as by `plan --out`.
pub struct Chain {
    pub project: Project,
    pub file: ModelFile,
    has_target: bool,
}

impl Chain {
    pub fn new(scenario: &Scenario, with_hashes: bool) -> Self {
        let project = Project::empty();
        let file = ModelFile::from_text(project.path("model.yaml"), scenario.model(with_hashes)).unwrap();
        Self { project, file, has_target: false }
    }

    pub fn flip(&mut self, scenario: &Scenario, load: usize) {
        let text = self.file.edited_text(&scenario.edits(load)).unwrap();
        self.file = ModelFile::from_text(self.file.path(), text).unwrap();
    }

    pub fn plan(&self, scenario: &Scenario, load: usize) -> Plan {
        let source = format!("source{load}.csv");
        self.project.write(&source, &scenario.source(load));
        let adjustments = Adjustments {
            source: Some(self.project.path(&source)),
            target: self.has_target.then(|| self.project.path("target.csv")),
            load_time: Some(scenario.load_time(load)),
            ..Adjustments::default()
        };
        Previewer::default()
            .plan(&adjustments.model(&self.file, &[]).unwrap(), &[], &Progress::default())
            .unwrap()
    }

    pub fn store(&mut self, table: &Table) {
        snapshot::write(&self.project.path("target.csv"), table, "m").unwrap();
        self.has_target = true;
    }
}

type Rows = Vec<Vec<Option<String>>>;

/// The named columns of every row.
fn columns(table: &Table, names: &[&str]) -> Rows {
    let fields = names.iter().map(|name| table.position(name)).collect_vec();
    table
        .rows()
        .map(|row| fields.iter().map(|field| row.text((*field)?).map(str::to_owned)).collect())
        .collect()
}

fn rows_without(table: &Table, left_out: &[&str]) -> Rows {
    let names = table.fields.iter().map(|field| field.name.as_str()).filter(|name| !left_out.contains(name));
    columns(table, &names.sorted().collect_vec())
}

fn rows(table: &Table) -> Rows {
    rows_without(table, &[])
}

#[test]
fn every_load_keeps_the_dimension_sound() {
    let (seen, widest) = (Mutex::new(BTreeSet::new()), Cell::new(0));
    for_random(scenarios(), 120, |scenario| {
        widest.set(scenario.width().max(widest.get()));
        let mut chains = [Chain::new(scenario, false), Chain::new(scenario, true)];
        for load in 0..scenario.loads.len() {
            let [plain, hashed] = chains.each_mut().map(|chain| {
                chain.flip(scenario, load);
                let plan = chain.plan(scenario, load);
                seen.lock()
                    .unwrap()
                    .extend(plan.comparison.members().map(|member| plan.route(member).code()));
                let after = checked_load(&plan)?;
                let meddling = scenario.loads.get(load + 1).map_or(Meddling::None, |next| next.meddling);
                chain.store(&meddled(&after, meddling));
                Some((plan.summary, rows_without(&after, &["hk", "h1", "h2"])))
            });
            assert_eq!(plain, hashed, "hashes changed the result of load {load}");
        }
    });
    let routes = "absent corrected duplicate-key fixed-changed kept late-data missing new null-key returned type1 type2 \
                  unchanged undeleted undeleted_in_place";
    assert_eq!(
        seen.into_inner().unwrap().into_iter().join(" "),
        routes,
        "the scenarios no longer reach every route"
    );
    assert!(widest.get() > 64);
}

/// A comparison gives each core a shard of the keys, once a table has more than 16,384 rows.
#[test]
fn the_counts_are_the_scripts_also_when_the_comparison_is_sharded() {
    let (cores, sharded) = (ThreadPoolBuilder::new().num_threads(3).build().unwrap(), Cell::new(0));
    for_random(scenarios(), 4, |scenario| {
        let scenario = scenario.crowded(6000);
        let mut chain = Chain::new(&scenario, false);
        for load in 0..scenario.loads.len().min(3) {
            chain.flip(&scenario, load);
            let plan = cores.install(|| chain.plan(&scenario, load));
            if !plan.stops() {
                let is_sharded = plan.comparison.source.len().min(plan.comparison.target.len()) > 16_384;
                sharded.set(sharded.get() + u32::from(is_sharded));
                chain.store(&assert_the_script_does_what_is_counted(&plan));
            }
        }
    });
    assert!(sharded.get() >= 3, "only {} loads were sharded", sharded.get());
}

/// Returns the dimension after the script.
fn assert_the_script_does_what_is_counted(plan: &Plan) -> Table {
    let loaded = Run::of(plan).loader(true).unwrap().run(&Run::of(plan).whole_scope()).unwrap();
    assert_eq!(
        observe(plan, &migrated_target(plan).unwrap(), &loaded),
        plan.summary,
        "the script did not do what the masks count"
    );
    loaded.table
}

/// The dimension after the load; `None` if it stops.
fn checked_load(plan: &Plan) -> Option<Table> {
    let progress = Progress::default();
    let after = Run::of(plan).after(&progress).unwrap();
    assert_eq!(
        rows(&Run::of(plan).after_in_parts(2, &progress).unwrap()),
        rows(&after),
        "a run in parts differs"
    );
    if plan.stops() {
        assert_the_script_stops_and_writes_nothing(plan);
        return None;
    }
    assert_the_script_does_what_is_counted(plan);

    let before = columns(&plan.inputs.target, &["sk", "k"]);
    assert_eq!(columns(&after, &["sk", "k"])[..before.len()], before, "a stored row changed its keys");
    assert!(after.position("sk").is_none() || columns(&after, &["sk"]).iter().all_unique());
    assert_history_is_sound(&plan.model, &after);

    let again = Inputs { target: Arc::new(after.clone()), ..plan.inputs.clone() }
        .plan(&plan.model, &progress)
        .unwrap();
    let worries = ["foreign-hash", "stale-hash", "new-column", "open-end"];
    assert!(
        !again.stops() && !again.findings.iter().any(|finding| worries.contains(&finding.code)),
        "{:?}",
        again.findings
    );
    assert_eq!(
        rows(&Run::of(&again).after(&progress).unwrap()),
        rows(&after),
        "a second run changed something"
    );
    Some(after)
}

/// Even for a client that carries on after an error.
pub fn assert_the_script_stops_and_writes_nothing(plan: &Plan) {
    let (loader, scope) = (Run::of(plan).loader(true).unwrap(), Run::of(plan).whole_scope());
    let database = loader.prepare(&scope).unwrap();
    let before = rows(&loader.read_back(&database, &scope).unwrap().table);
    let script =
        sql::generate(&plan.model, &Request { load_time: Some(plan.inputs.load_time), ..Request::default() })
            .unwrap();
    let errors = script
        .split(";\n")
        .filter_map(|statement| database.connection.execute_batch(statement).err())
        .collect_vec();
    let mut stops = plan.findings.iter().filter(|finding| finding.severity == Severity::Error);
    assert!(
        stops.any(|stop| errors[0].to_string().contains(stop.code)),
        "{errors:?} against {:?}",
        plan.findings
    );
    assert_eq!(rows(&loader.read_back(&database, &scope).unwrap().table), before);
}

fn assert_history_is_sound(model: &Model, table: &Table) {
    let name = |purpose| model.housekeeping.name(purpose).unwrap_or("");
    let (yes, timeline) = (Some(model.housekeeping.current_values.yes.clone()), &model.timeline);
    let open_end = timeline.open_end.map(|end| timeline.grain.text(end));
    let rows = columns(
        table,
        &[
            "k",
            "outcome",
            name(HousekeepingColumn::ValidFrom),
            name(HousekeepingColumn::ValidTo),
            name(HousekeepingColumn::Current),
            "ver",
        ],
    );
    for versions in
        rows.iter().filter(|row| row[0].is_some()).into_group_map_by(|row| &row[..2]).into_values()
    {
        for (at, version) in versions.iter().enumerate() {
            let [_, _, start, end, flag, number] = &version[..] else { unreachable!() };
            let (is_dated, has_flag) = (start.is_some(), model.housekeeping.has(HousekeepingColumn::Current));
            let is_open = if is_dated { *end == open_end } else { !has_flag || *flag == yes };
            let next = versions.get(at + 1);
            let is_valid_at = |time| time < end || (timeline.end == End::Inclusive && time == end);
            assert!(!has_flag || (*flag == yes) == is_open, "flag and end disagree: {versions:?}");
            assert!(!is_open || next.is_none(), "only the last version may be current: {versions:?}");
            if is_dated {
                assert!(is_open || is_valid_at(start), "an empty or inverted interval: {versions:?}");
                assert!(next.is_none_or(|next| !is_valid_at(&next[2])), "an overlap: {versions:?}");
            }
            assert!(
                number.as_ref().is_none_or(|number| *number == (at + 1).to_string()),
                "misnumbered: {versions:?}"
            );
        }
    }
}

pub fn meddled(table: &Table, meddling: Meddling) -> Table {
    let mut meddled = Table::new(table.fields.clone());
    for (at, row) in table.rows().enumerate() {
        let cells =
            row.texts().zip(&table.fields).map(|(text, field)| match (meddling, field.name.as_str()) {
                (Meddling::SetsHashes(hash), "hk" | "h1" | "h2") => hash,
                (Meddling::Infers(row), "inf") if row == at => Some("true"),
                _ => text,
            });
        meddled.push(0, cells.map(|text| text.map(str::as_bytes)));
    }
    meddled
}

#[test]
fn a_replay_equals_chained_plans() {
    for_random(scenarios(), 60, |scenario| {
        let mut chain = Chain::new(scenario, scenario.loads.len() % 2 == 0);
        chain.flip(scenario, 0);
        let (mut files, mut summaries) = (Vec::new(), Vec::new());
        for load in 0..scenario.loads.len() {
            let plan = chain.plan(scenario, load);
            files.push(Dated {
                path: chain.project.path(&format!("source{load}.csv")),
                time: plan.inputs.load_time,
            });
            summaries.push(plan.summary);
            if plan.stops() {
                break;
            }
            chain.store(&Run::of(&plan).after(&Progress::default()).unwrap());
        }
        let replay =
            Replay::run(&chain.file.model(&[]).unwrap(), &files, None::<SnapshotFile>, &Arc::default())
                .unwrap();
        assert_eq!(replay.loads.iter().map(|load| load.summary).collect_vec(), summaries);
        if chain.has_target {
            snapshot::write(&chain.project.path("replayed.csv"), &replay.table, "m").unwrap();
            assert_eq!(chain.project.read("replayed.csv"), chain.project.read("target.csv"));
        }
    });
}
