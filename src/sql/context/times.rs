//! The clock, and times in the forms in which the dimension's columns hold them.

use super::names::SqlContext;
use crate::model::HousekeepingColumn::{self, InsertedAt, UpdatedAt, ValidFrom, ValidTo};
use crate::model::{Declared, End, Fill, Grain};
use crate::sql::dialect::{Variable, variable_in_table};
use crate::sql::syntax::{Cte, Expr, Select, call};
use crate::value::{Moment, ValueType, timestamp_text};

const LOAD_TIME: &str = "scd_load_time";
const LOAD_START: &str = "scd_load_start";

impl SqlContext<'_> {
    /// A time at the grain, to meet a change time.
    pub fn time_literal(&self, moment: Moment) -> Expr {
        let grain = self.model.timeline.grain;
        self.literal(grain.value_type(), Some(&grain.text(moment)))
    }

    /// The same to meet a stored start or end.
    pub fn interval_literal(&self, moment: Moment) -> Expr {
        self.housekeeping_literal(ValidTo, Some(&self.model.timeline.stored_text(moment)))
    }

    /// The end of a current version.
    pub fn open_end(&self) -> Expr {
        self.housekeeping_literal(ValidTo, self.model.timeline.open_end_text().as_deref())
    }

    /// Whether a load needs to know when each change happened.
    pub fn dates_changes(&self) -> bool {
        self.has(ValidFrom) || self.has(ValidTo) || self.model.fills_with(&Fill::ChangeTime)
    }

    /// The load time where no caller gives one; `None` for a table that stores no time.
    pub fn default_load_time(&self) -> Option<Expr> {
        let stamps_rows =
            self.has(InsertedAt) || self.has(UpdatedAt) || self.model.fills_with(&Fill::LoadTime);
        let dates_keys = self.model.hashes_surrogate_key() && self.keeps_history();
        (self.dates_changes() || stamps_rows || dates_keys).then(|| match self.load_time {
            Some(moment) => self.literal(ValueType::Timestamp, Some(&timestamp_text(moment))),
            None => (self.dialect.time.now)(self.model.timeline.clock),
        })
    }

    /// What `load_time` and `load_start` read. The clock is read once.
    pub(in crate::sql) fn clock(&self) -> Vec<Variable> {
        let Some(default) = self.default_load_time() else { return Vec::new() };
        let value = match self.argument("load_time") {
            Some(argument) => call!("COALESCE", Expr::atom(argument), default),
            None => default,
        };
        let start = self.cuts_load_time().then(|| Variable {
            name: self.own(LOAD_START),
            value_type: self.model.timeline.grain.value_type(),
            value: self.at_grain(self.load_time(), ValueType::Timestamp),
        });
        let time = Variable { name: self.own(LOAD_TIME), value_type: ValueType::Timestamp, value };
        [time].into_iter().chain(start).collect()
    }

    /// The same for a single query, which has no variables.
    pub(in crate::sql) fn clock_queries(&self) -> Vec<Cte> {
        let reading = |it: Variable| {
            Cte::new(it.name, "The clock is read once", Select::new([it.value.named("reading")]))
        };
        self.clock().into_iter().map(reading).collect()
    }

    fn cuts_load_time(&self) -> bool {
        self.model.timeline.grain != Grain::Microsecond && self.dates_changes()
    }

    fn variable(&self, name: &str) -> Expr {
        self.shell.map_or(variable_in_table as fn(&str) -> Expr, |shell| shell.variable)(&self.own(name))
    }

    pub fn load_time(&self) -> Expr {
        self.variable(LOAD_TIME)
    }

    /// The load time at the grain of the interval.
    pub fn load_start(&self) -> Expr {
        self.variable(if self.cuts_load_time() { LOAD_START } else { LOAD_TIME })
    }

    /// A date or timestamp cut down to the model's grain.
    pub fn at_grain(&self, time: Expr, value_type: ValueType) -> Expr {
        (self.dialect.time.cut)(time, value_type, self.model.timeline.grain)
    }

    /// A date or timestamp as a column of this type holds it. An integer reads `YYYYMMDD`.
    pub fn time_as(&self, time: Expr, of: ValueType, column: ValueType, declared: &Declared) -> Expr {
        let syntax = &self.dialect.time;
        match column {
            ValueType::Integer => (syntax.day_number)(time),
            ValueType::Date => (syntax.cut)(time, of, Grain::Day),
            _ => (syntax.declared)((syntax.cut)(time, of, Grain::Microsecond), declared),
        }
    }

    pub fn housekeeping_time(&self, purpose: HousekeepingColumn, time: Expr, of: ValueType) -> Expr {
        self.time_as(
            time,
            of,
            self.model.housekeeping_type(purpose),
            &self.model.housekeeping.declared(purpose),
        )
    }

    /// A time at the grain, as the interval's columns hold it.
    pub fn as_stored(&self, time: Expr) -> Expr {
        self.housekeeping_time(ValidFrom, time, self.model.timeline.grain.value_type())
    }

    /// The end of a version whose successor starts at this time.
    pub fn end_before(&self, start: Expr) -> Expr {
        let (timeline, syntax) = (&self.model.timeline, &self.dialect.time);
        let of = timeline.grain.value_type();
        let (end, of) = match timeline.gap().map(|gap| gap.steps()) {
            None => (start, of),
            Some((count, Grain::Day)) => ((syntax.step_back)(start, count, Grain::Day), of),
            Some((count, unit)) => (
                (syntax.step_back)((syntax.cut)(start, of, Grain::Microsecond), count, unit),
                ValueType::Timestamp,
            ),
        };
        self.housekeeping_time(ValidTo, end, of)
    }

    /// Whether a version with this stored end is still valid at `time`.
    pub fn is_before_end(&self, time: Expr, end: Expr) -> Expr {
        self.as_stored(time).is(if self.model.timeline.end == End::Inclusive { "<=" } else { "<" }, end)
    }

    /// Whether a time at the grain is before the day that precedes that of the timestamp `now`.
    pub fn is_before_yesterday(&self, time: Expr, now: Expr) -> Expr {
        let day = |time, value_type| (self.dialect.time.cut)(time, value_type, Grain::Day);
        let yesterday = (self.dialect.time.step_back)(day(now, ValueType::Timestamp), 1, Grain::Day);
        day(time, self.model.timeline.grain.value_type()).is("<", yesterday)
    }

    /// A stored start or end as a date or a timestamp with no zone, and which of the two it is.
    pub fn interval_time(&self, stored: Expr, purpose: HousekeepingColumn) -> (Expr, ValueType) {
        match self.model.timeline.stored_type() {
            ValueType::Integer => ((self.dialect.time.numbered_day)(stored), ValueType::Date),
            of => (self.unzoned(stored, &self.model.housekeeping.declared(purpose)), of),
        }
    }

    /// A column's timestamp with no zone, for an engine that never mixes the two kinds.
    pub fn unzoned(&self, time: Expr, declared: &Declared) -> Expr {
        if declared.is_zoned { (self.dialect.time.unzoned)(time) } else { time }
    }
}
