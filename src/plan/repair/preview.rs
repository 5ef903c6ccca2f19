//! The repaired dimension, from running the generated repair on SQLite, on the damaged members alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use strum::VariantArray;

use super::defects::{Defect, Inspector};
use super::fixes::Fixes;
use crate::compare::MemberId;
use crate::engine::{Repaired, Repairer};
use crate::model::HousekeepingColumn::SurrogateKey;
use crate::plan::load::{Inputs, Plan};
use crate::plan::page::{Page, Record, page_columns, record};
use crate::progress::Progress;
use crate::sql::Repairs;
use crate::table::{Table, sorted};
use crate::words::cell;

/// Members in one run of the script.
const MEMBERS_IN_A_RUN: usize = 4_096;

pub struct Repair {
    pub plan: Arc<Plan>,
    pub asked: Repairs,
    /// Those that the repair changes or must leave, in the target's order.
    pub members: Vec<RepairedMember>,
    /// How many rows still have a defect that is fixed only on request.
    pub unasked: BTreeMap<Defect, usize>,
    /// `old_key` and `new_key`, in the order of the first.
    pub key_map: Table,
    /// The damaged members' rows afterwards.
    after: Arc<Table>,
}

pub struct RepairedMember {
    pub member: MemberId,
    /// The earliest first.
    pub rows: Vec<RepairedRow>,
}

pub struct RepairedRow {
    /// Its position in the target.
    pub row: u32,
    /// `None` if it is removed.
    after: Option<u32>,
    /// If so, the surrogate key that takes the place of its own.
    pub new_key: Option<String>,
    pub fixed: Vec<Defect>,
    pub left: Vec<Defect>,
}

impl RepairedRow {
    pub fn is_removed(&self) -> bool {
        self.after.is_none()
    }
}

impl RepairedMember {
    pub fn is_changed(&self) -> bool {
        self.rows.iter().any(|row| !row.fixed.is_empty())
    }

    pub fn is_left(&self) -> bool {
        self.rows.iter().any(|row| !row.left.is_empty())
    }
}

/// The defects of a table, sorted by whether they were asked for.
#[derive(Default)]
struct Survey {
    /// The members that have a wanted defect.
    members: Vec<MemberId>,
    wanted: HashMap<u32, Vec<Defect>>,
    unasked: Vec<(MemberId, Defect)>,
}

impl Survey {
    fn of(inspector: &Inspector, asked: Repairs) -> Self {
        let mut survey = Self::default();
        for member in inspector.members_with(Defect::VARIANTS) {
            let (wanted, others): (Vec<_>, Vec<_>) =
                inspector.defects(member).into_iter().partition(|(_, it)| it.is_wanted(asked));
            survey.members.extend((!wanted.is_empty()).then_some(member));
            wanted.into_iter().for_each(|(row, defect)| survey.wanted.entry(row).or_default().push(defect));
            survey.unasked.extend(others.into_iter().map(|(_, defect)| (member, defect)));
        }
        survey
    }

    /// The target's rows for each run of the script, which sees that a key is repeated only within one run.
    fn runs(&self, plan: &Plan) -> Vec<Vec<u32>> {
        let rows = |member: &MemberId| plan.comparison.target_rows(*member);
        let is_badly_keyed =
            |row| self.wanted.get(row).is_some_and(|defects| defects.contains(&Defect::RepeatedKey));
        let (together, others): (Vec<_>, Vec<_>) =
            self.members.iter().partition(|member| rows(member).iter().any(is_badly_keyed));
        let together =
            together.iter().flat_map(rows).copied().chain(plan.comparison.placeholder_rows()).collect();
        let others = others.chunks(MEMBERS_IN_A_RUN).map(|run| run.iter().flat_map(rows).copied().collect());
        [together].into_iter().chain(others).collect()
    }
}

impl Repair {
    pub fn of(plan: &Arc<Plan>, asked: Repairs, progress: &Progress) -> Result<Self> {
        ensure_readable(plan)?;
        let (model, target) = (&plan.model, &plan.comparison.target);
        let before = Inspector::new(model, &plan.comparison);
        let damage = Survey::of(&before, asked);
        let Repaired { rows, key_map } = run(plan, asked, damage.runs(plan), progress)?;

        let repaired = Inputs { source: None, target: Arc::new(rows.table), ..plan.inputs.clone() };
        let compared = repaired.compare(model, &[], None, progress)?;
        let after = Inspector::new(model, &compared);
        let mut left = Survey::of(&after, asked);
        let places: HashMap<u32, u32> =
            rows.origins.into_iter().zip(0..).filter_map(|(row, at)| Some((row?, at))).collect();
        let new_keys: HashMap<_, _> = key_map.rows().map(|keys| (keys.cell(0), keys.text(1))).collect();
        let key = model.housekeeping.name(SurrogateKey).and_then(|name| target.position(name));
        let new_key = |row: u32| (*new_keys.get(&target.row(row as usize).cell(key?))?).map(str::to_owned);
        let fixes = Fixes { before: &before, after: &after, places: &places };
        let member = |&member: &MemberId| {
            let rows = before.in_order(member);
            let row = |(at, &row): (usize, &u32)| {
                let after = places.get(&row).copied();
                let left = after.and_then(|after| left.wanted.remove(&after)).unwrap_or_default();
                RepairedRow { row, after, new_key: new_key(row), fixed: fixes.of(row, &rows[at + 1..]), left }
            };
            RepairedMember { member, rows: rows.iter().enumerate().map(row).collect() }
        };
        let members = damage.members.iter().map(member).collect();
        let untouched =
            damage.unasked.iter().filter(|(member, _)| damage.members.binary_search(member).is_err());
        let unasked = untouched.chain(&left.unasked).counts_by(|&(_, defect)| defect).into_iter().collect();
        Ok(Self {
            plan: Arc::clone(plan),
            asked,
            members,
            unasked,
            key_map: in_key_order(&key_map),
            after: repaired.target,
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = &RepairedRow> {
        self.members.iter().flat_map(|member| &member.rows)
    }

    pub fn leaves_damage(&self) -> bool {
        self.members.iter().any(RepairedMember::is_left)
    }

    /// The whole dimension afterwards, in the target's order.
    pub fn table(&self) -> Table {
        let target = &self.plan.comparison.target;
        let places: HashMap<u32, Option<u32>> = self.rows().map(|row| (row.row, row.after)).collect();
        let mut table = Table::with_base_of(target.fields.clone(), target);
        table.origin.file_order.clone_from(&target.origin.file_order);
        for (at, stored) in (0..).zip(target.rows()) {
            let row = places.get(&at).map_or(Some(stored), |after| Some(self.after.row((*after)? as usize)));
            row.inspect(|&row| table.push_row(table.len() as u32 + 2, row));
        }
        table
    }

    /// The columns of the records, with no member.
    pub fn page(&self) -> Page {
        Page { columns: page_columns(&self.plan, &self.after.fields), members: Vec::new() }
    }

    /// A row before and after.
    pub fn records(&self, row: &RepairedRow) -> (Record, Option<Record>) {
        let (target, fields) = (&self.plan.comparison.target, &self.after.fields);
        let after = row.after.map(|after| record(fields, self.after.row(after as usize)));
        (record(fields, target.row(row.row as usize)), after)
    }
}

/// A repair that could not read the whole table would call damage what it has only misread.
fn ensure_readable(plan: &Plan) -> Result<()> {
    let (model, target, path) = (&plan.model, &plan.inputs.target, plan.inputs.target.origin.path.display());
    ensure!(
        model.snapshots.target.is_some(),
        "there is no table to repair; add `snapshots.target` or pass --target"
    );
    let layout = model.layout();
    let lacking =
        layout.iter().filter(|column| target.position(&column.name).is_none()).map(|it| &it.name).join(", ");
    ensure!(lacking.is_empty(), "{path} lacks {lacking}; migrate the table first, or correct the model");
    for (at, (field, flaws)) in target.fields.iter().zip(&target.flaws).enumerate() {
        if let Some(&row) = flaws.bad.first() {
            let (line, value) = (target.line(row as usize), cell(target.row(row as usize).text(at)));
            bail!("{path} line {line}, column {}: {value} does not fit: {}", field.name, flaws.reason);
        }
    }
    Ok(())
}

fn run(plan: &Plan, asked: Repairs, runs: Vec<Vec<u32>>, progress: &Progress) -> Result<Repaired> {
    let (target, nothing) = (&plan.comparison.target, Table::default());
    let model =
        plan.model.clone().with_other_columns(&target.fields.iter().map(|it| &*it.name).collect_vec());
    let repairer = Repairer::new(&model, asked, plan.inputs.load_time, &nothing, target)?;
    progress.expect(runs.len() as u64);
    let parts = runs.into_par_iter().map(|rows| progress.advance(1).and_then(|()| repairer.run(rows)));
    let joined = |mut all: Repaired, part: Repaired| {
        all.rows.table.extend(part.rows.table);
        all.rows.origins.extend(part.rows.origins);
        all.key_map.extend(part.key_map);
        all
    };
    parts.collect::<Result<Vec<_>>>()?.into_iter().reduce(joined).map_or_else(|| repairer.run(Vec::new()), Ok)
}

fn in_key_order(key_map: &Table) -> Table {
    let rows =
        sorted(key_map.rows().collect(), &[key_map.fields[0].value_type], false, |row, at| row.cell(at));
    let mut table = Table::new(key_map.fields.clone());
    (2..).zip(rows).for_each(|(line, row)| table.push_row(line, row));
    table
}
