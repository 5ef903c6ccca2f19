//! The two values that each stored cell may have after a load, and which of them a load leaves.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::compare::{Comparison, MaskId, MemberId, Place};
use crate::migration::former_positions;
use crate::model::Change;
use crate::plan::{Plan, Run};
use crate::progress::Progress;
use crate::table::Table;
use crate::value::{ValueType, canonical};

/// The base's plan and the proposal's.
pub type Plans<'a> = [&'a Plan; 2];

pub(super) struct Readings {
    tables: [Arc<Table>; 2],
    /// For each proposed column, its place in both tables. `None` if no past report can have used it.
    places: Vec<Option<[Place; 2]>>,
    /// For each stored row whose readings differ, its kind and the row of its second reading.
    differing: Vec<Option<(u32, u32)>>,
    pub kinds: Vec<Kind>,
}

/// Versions to which any load does the same.
pub(super) struct Kind {
    /// Those in which the readings differ.
    pub columns: Vec<usize>,
    /// One of their members and whether they are current, if the routes choose between the readings.
    routed_as: Option<(MemberId, bool)>,
}

impl Kind {
    /// The reading that each plan leaves in one of its columns.
    pub fn left_by(&self, plans: Plans, column: usize) -> [usize; 2] {
        let Some((member, is_current)) = self.routed_as else { return [0, 1] };
        plans.map(|plan| usize::from(plan.overwrites(member, is_current, column)))
    }
}

impl Readings {
    /// The stored and the incoming values, which serve every flip. Without a source, the latest values come in.
    pub fn stored_and_incoming(comparison: &Comparison) -> Self {
        let (has_source, target) = (comparison.spec.has_source, &comparison.target);
        let (mut kinds, mut differing) = (IndexMap::<_, _, FixedState>::default(), vec![None; target.len()]);
        for member in comparison.members() {
            let incoming =
                if has_source { comparison.source_row(member) } else { comparison.latest_row(member) };
            let Some(incoming) = incoming else { continue };
            let mut expired = comparison.profile(member).expired.iter();
            for &row in comparison.target_rows(member) {
                let version = &comparison.versions[row as usize];
                let past = if version.is_current { None } else { expired.next() };
                let mask = past.filter(|_| !has_source).map_or(version.differs, |past| past.from_latest);
                if mask != MaskId::EMPTY {
                    let kind = kinds.entry((comparison.profile_id(member), version.is_current, mask));
                    differing[row as usize] = Some((kind.index() as u32, incoming as u32));
                    kind.or_insert(member);
                }
            }
        }
        let kind = |((_, is_current, mask), member)| Kind {
            columns: comparison.masks.columns(mask).collect(),
            routed_as: Some((member, is_current)),
        };
        let places = comparison.spec.columns.iter().map(|column| {
            column
                .target
                .field
                .and(Some([column.target, if has_source { column.source } else { column.target }]))
        });
        Self {
            tables: [target, if has_source { &comparison.source } else { target }].map(Arc::clone),
            places: places.collect(),
            differing,
            kinds: kinds.into_iter().map(kind).collect(),
        }
    }

    /// The values that the two scripts leave, for a change that the routes cannot follow.
    pub fn after_both([base, proposed]: Plans, progress: &Progress) -> Result<Self> {
        let stored = proposed.comparison.target.len();
        ensure!(
            base.comparison.target.len() == stored,
            "the target lacks a key column of one of the two models"
        );
        let place = |(at, former): (usize, Option<usize>)| {
            let (old, new) =
                (base.comparison.spec.columns[former?].target, proposed.comparison.spec.columns[at].target);
            old.field.and(new.field).and(Some([Place { field: old.field, ..new }, new]))
        };
        let places =
            former_positions(&proposed.model, &base.model).into_iter().enumerate().map(place).collect();
        let tables = [Arc::new(Run::of(base).after(progress)?), Arc::new(Run::of(proposed).after(progress)?)];
        let mut readings = Self { tables, places, differing: Vec::new(), kinds: Vec::new() };

        let attributes = proposed.model.columns.iter().positions(|it| it.change != Change::Key).collect_vec();
        let mut kinds = IndexSet::<Vec<usize>, FixedState>::default();
        let mut kind_of = |row: usize| {
            let differs = |&column: &usize| {
                let [old, new] = [0, 1].map(|side| readings.value(side, row, column));
                readings.place(column).is_some_and(|place| !place.same(old.as_deref(), new.as_deref()))
            };
            let is_untouched = readings.tables[0].row(row) == readings.tables[1].row(row);
            let columns = attributes.iter().copied().filter(|it| !is_untouched && differs(it)).collect_vec();
            (!columns.is_empty()).then(|| (kinds.insert_full(columns).0 as u32, row as u32))
        };
        readings.differing = (0..stored).map(&mut kind_of).collect();
        readings.kinds = kinds.into_iter().map(|columns| Kind { columns, routed_as: None }).collect();
        Ok(readings)
    }

    /// How the column's values are compared, if reports can have used it.
    pub fn place(&self, column: usize) -> Option<Place> {
        self.places[column].map(|[first, _]| first)
    }

    pub fn value_type(&self, column: usize) -> ValueType {
        let field = self.places[column].and_then(|[_, second]| second.field);
        field.map_or(ValueType::TEXT, |field| self.tables[1].fields[field].value_type)
    }

    /// A stored row's kind and the row of its second reading, if its readings differ.
    #[inline]
    pub fn second(&self, row: usize) -> Option<(usize, usize)> {
        self.differing[row].map(|(kind, row)| (kind as usize, row as usize))
    }

    /// A cell of the first or the second table, in the type of the second.
    #[inline]
    pub fn value(&self, side: usize, row: usize, column: usize) -> Option<Cow<'_, [u8]>> {
        let (table, places) = (&self.tables[side], self.places[column]?);
        let cell = places[side].in_row(table.row(row))?;
        let (own, wanted) = (table.fields[places[side].field?].value_type, self.value_type(column));
        let is_retyped = own != wanted && places[1].field.is_some();
        let converted = is_retyped.then(|| canonical(wanted, &String::from_utf8_lossy(cell)).ok()).flatten();
        Some(converted.map_or(cell.into(), |text| text.into_bytes().into()))
    }
}
