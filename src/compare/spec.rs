//! All that a comparison takes from a model, with names resolved to fields of the two tables.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::time::{DAY, Micros, cut, micros, micros_of};
use crate::model::{
    Change, DLT_LOAD_ID, End, Feed, FlagValues, HousekeepingColumn, Late, Loader, Model, Nulls, OnDelete,
    Operation, StageColumn,
};
use crate::table::{Cell, Row, Table};
use crate::value::{Moment, ValueType, is_same_but_for_case, trim_spaces, without_case};

/// Where a value is in a row, and how it is read for comparing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// `None` where the table lacks the column; it is then NULL.
    pub field: Option<usize>,
    pub trim: bool,
    pub ignores_case: bool,
}

impl Place {
    pub fn exact(field: Option<usize>) -> Self {
        Self { field, trim: false, ignores_case: false }
    }

    /// Whether two of its cells are the same value.
    #[inline]
    pub fn same(self, a: Cell, b: Cell) -> bool {
        a == b || (self.ignores_case && a.zip(b).is_some_and(|(a, b)| is_same_but_for_case(a, b)))
    }

    /// The cell in a form that orders and hashes as `same` compares.
    pub fn by_value(self, cell: Cell<'_>) -> Option<Cow<'_, [u8]>> {
        let lower = |text| without_case(text).collect::<String>().into_bytes().into();
        cell.map(|text| if self.ignores_case { lower(text) } else { text.into() })
    }

    #[inline]
    pub fn in_row<'a>(self, row: Row<'a>) -> Cell<'a> {
        self.trimmed(row.cell(self.field?))
    }

    #[inline]
    pub fn in_cells<'a>(self, cells: &[Cell<'a>]) -> Cell<'a> {
        self.trimmed(*cells.get(self.field?)?)
    }

    #[inline]
    pub(super) fn trimmed(self, cell: Cell<'_>) -> Cell<'_> {
        if self.trim { cell.map(trim_spaces) } else { cell }
    }
}

/// By the first of these places in which the rows differ. NULL is lowest.
pub(super) fn order(places: impl IntoIterator<Item = (Place, ValueType)>, a: Row, b: Row) -> Ordering {
    let mut orders =
        places.into_iter().map(|(place, value_type)| match [a, b].map(|row| place.in_row(row)) {
            [Some(a), Some(b)] => value_type.order(a, b),
            [a, b] => a.is_some().cmp(&b.is_some()),
        });
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Compared {
    pub source: Place,
    pub target: Place,
    pub value_type: ValueType,
}

/// Two models with an equal spec share one comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct CompareSpec {
    /// In the order of `Model::columns`.
    pub columns: Vec<Compared>,
    pub source_key: Vec<Place>,
    pub target_key: Vec<Place>,
    /// Without a source, no member is missing.
    pub has_source: bool,
    pub feed: Option<FeedSpec>,
    /// How another tool tells and dates a change.
    pub(super) loader: Option<Loader>,
    pub(super) change_time: Option<Place>,
    /// In the target, if the loader holds a timestamp against that and not against the start.
    pub(super) stored_stamp: Option<Place>,
    pub(super) dedupe_by: Vec<(Place, ValueType)>,
    pub(super) stored: StoredFields,
    /// Of the `current`, the `deleted` and the `inferred` flag.
    pub(super) flags: [FlagValues; 3],
    /// A table that counts in finer steps than the grain may hold such starts from another loader.
    pub(super) allows_finer_starts: bool,
    pub(super) unknown_key: Option<i64>,
    pub(super) load_time: Micros,
    /// The start of the day before the load's.
    pub(super) yesterday: Micros,
    /// From here on an end is open.
    pub(super) open_end: Option<Micros>,
    /// The open end that the load writes, which may be finer than the grain.
    pub(super) written_open_end: Option<Micros>,
    /// Where rows start if the target has no start column.
    pub(super) earliest_start: Micros,
    pub(super) unit: Micros,
    pub(super) end: End,
    /// From an end to the next start.
    pub(super) gap: Micros,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FeedSpec {
    pub(super) order_by: Vec<(Place, ValueType)>,
    pub(super) operation: Option<(Place, Operation)>,
    /// `None` if no event ends a member.
    pub on_delete: Option<OnDelete>,
    pub(super) keeps_nulls: bool,
    pub(super) inserts_late: bool,
    pub(super) epoch_ms: bool,
    /// The uncut load time, if the events are the rows of a snapshot.
    pub(super) snapshot_at: Option<Micros>,
}

impl FeedSpec {
    fn new(feed: &Feed, late: Late, load_time: Moment, place: impl Fn(&StageColumn) -> Place) -> Self {
        Self {
            order_by: feed.order_by.iter().map(|column| (place(column), column.value_type)).collect(),
            operation: feed.operation.clone().map(|operation| (place(&operation.column), operation)),
            on_delete: feed.deletes().then_some(feed.on_delete),
            keeps_nulls: feed.nulls == Nulls::Keep,
            inserts_late: late == Late::Insert,
            epoch_ms: feed.epoch_ms,
            snapshot_at: feed.is_snapshot.then(|| micros_of(load_time)),
        }
    }
}

/// The housekeeping fields that the target has.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct StoredFields {
    pub surrogate_key: Option<usize>,
    pub start: Option<usize>,
    pub end: Option<usize>,
    pub current: Option<usize>,
    pub deleted: Option<usize>,
    pub inferred: Option<usize>,
    pub changed_at: Option<usize>,
    pub dlt_load_id: Option<usize>,
}

impl CompareSpec {
    pub fn new(model: &Model, source: Option<&Table>, target: &Table, load_time: Moment) -> Self {
        let incoming = |name: &str, trim| Place {
            trim,
            ..Place::exact(source.and_then(|source| source.position(name)))
        };
        let columns: Vec<Compared> = (model.columns.iter())
            .map(|column| {
                let source = Place {
                    ignores_case: column.ignores_case(),
                    ..incoming(&column.source_name, column.trim)
                };
                Compared {
                    source,
                    target: Place { field: target.position(&column.name), ..source },
                    value_type: column.value_type,
                }
            })
            .collect();
        let keys = || columns.iter().zip(&model.columns).filter(|(_, column)| column.change == Change::Key);
        let stamp = |name: &String| {
            let staged = model
                .stage_columns()
                .into_iter()
                .find(|column| crate::words::same_name(&column.name, name))?;
            Some((incoming(name, staged.trim), staged.value_type))
        };
        let field = |purpose| target.position(model.housekeeping.name(purpose)?);
        let timeline = &model.timeline;
        let unit = timeline.grain.unit().as_micros() as Micros;
        let at_grain = |moment| cut(micros_of(moment), unit);
        Self {
            source_key: keys().map(|(key, _)| key.source).collect(),
            target_key: keys().map(|(key, _)| key.target).collect(),
            has_source: source.is_some(),
            feed: (model.feed.as_ref()).map(|feed| {
                FeedSpec::new(feed, model.rules.late, load_time, |it| incoming(&it.name, it.trim))
            }),
            loader: model.loader,
            stored_stamp: (model.loader.filter(|loader| loader.compares_stored_stamp()))
                .and_then(|_| Some(Place::exact(target.position(&model.stamp_column()?.name)))),
            change_time: timeline.change_time.as_ref().and_then(stamp).map(|(place, _)| place),
            dedupe_by: model.rules.dedupe_by.iter().filter_map(|column| stamp(&column.name)).collect(),
            stored: StoredFields {
                surrogate_key: model.housekeeping.numbered_key().and_then(|name| target.position(name)),
                start: field(HousekeepingColumn::ValidFrom),
                end: field(HousekeepingColumn::ValidTo),
                current: field(HousekeepingColumn::Current),
                deleted: field(HousekeepingColumn::Deleted),
                inferred: field(HousekeepingColumn::Inferred),
                changed_at: field(HousekeepingColumn::ChangedAt),
                dlt_load_id: model.loader.and(target.position(DLT_LOAD_ID)),
            },
            flags: [HousekeepingColumn::Current, HousekeepingColumn::Deleted, HousekeepingColumn::Inferred]
                .map(|flag| model.housekeeping.values(flag).clone()),
            allows_finer_starts: timeline.stored_as.is_some(),
            gap: timeline.gap().map_or(0, |gap| gap.duration().as_micros() as Micros),
            unknown_key: model.rules.unknown_member.as_ref().map(|unknown| unknown.key),
            load_time: at_grain(load_time),
            yesterday: cut(micros_of(load_time), DAY) - DAY,
            open_end: timeline.open_from().map(micros_of),
            written_open_end: timeline.open_end_text().and_then(|end| micros(end.as_bytes())),
            earliest_start: at_grain(timeline.earliest_start()),
            unit,
            end: timeline.end,
            columns,
        }
    }

    /// Whether a row with its housekeeping in these fields is current, and no tombstone.
    pub fn is_live(&self, row: Row, field: impl Fn(HousekeepingColumn) -> Option<usize>) -> bool {
        let [current, deleted, _] = &self.flags;
        let is_set =
            |purpose, flag: &FlagValues| Some(row.cell(field(purpose)?) == Some(flag.yes.as_bytes()));
        let end = field(HousekeepingColumn::ValidTo).and_then(|at| micros(row.cell(at)?));
        let is_open = end.is_none_or(|end| self.open_end.is_some_and(|open_end| end >= open_end));
        is_set(HousekeepingColumn::Current, current).unwrap_or(is_open)
            && is_set(HousekeepingColumn::Deleted, deleted) != Some(true)
    }

    /// Of a target row; 0 unless it is a number.
    pub(super) fn surrogate_key(&self, row: Row) -> i64 {
        self.stored.surrogate_key.and_then(|at| atoi::atoi(row.cell(at)?)).unwrap_or_default()
    }

    /// Whether a member that has no source row is missing.
    pub(super) fn lacks_members(&self) -> bool {
        self.has_source && self.feed.as_ref().is_none_or(|feed| feed.snapshot_at.is_some())
    }

    /// The first unit after a stored end.
    pub(super) fn start_after(&self, end: Micros) -> Micros {
        cut(end + if self.gap == 0 { 0 } else { self.gap.max(self.unit) }, self.unit)
    }

    /// Whether a version with this end is still valid at `time`.
    pub(super) fn is_before_closing(&self, time: Micros, end: Micros) -> bool {
        time < end || (self.end == End::Inclusive && time == end)
    }
}
