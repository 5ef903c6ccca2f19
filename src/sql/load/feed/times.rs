//! Between the times that the tables hold and those of the timeline, which have no zone.

use super::terms::FeedContext;
use crate::model::{Grain, HousekeepingColumn};
use crate::sql::syntax::Expr;
use crate::value::ValueType;

impl FeedContext<'_> {
    /// The name of a column without which a model cannot have a feed.
    pub fn required(&self, purpose: HousekeepingColumn) -> &str {
        self.model.housekeeping.name(purpose).unwrap_or_default()
    }

    pub fn as_timestamp(&self, time: Expr, value_type: ValueType) -> Expr {
        (self.dialect.time.cut)(time, value_type, Grain::Microsecond)
    }

    /// The first moment of a time at the grain.
    pub fn first_moment(&self, unit: Expr) -> Expr {
        self.as_timestamp(unit, self.model.timeline.grain.value_type())
    }

    pub fn unit_after(&self, unit: Expr) -> Expr {
        (self.dialect.time.step_back)(unit, -1, self.model.timeline.grain)
    }

    pub fn unit_before(&self, unit: Expr) -> Expr {
        (self.dialect.time.step_back)(unit, 1, self.model.timeline.grain)
    }

    pub fn start_at_grain(&self, start: Expr) -> Expr {
        let (start, of) = self.interval_time(start, HousekeepingColumn::ValidFrom);
        self.at_grain(start, of)
    }

    /// The first unit after a stored end.
    pub fn start_after(&self, end: Expr) -> Expr {
        let timeline = &self.model.timeline;
        let (end, of) = self.interval_time(end, HousekeepingColumn::ValidTo);
        match timeline.gap() {
            None => self.at_grain(end, of),
            Some(gap) if gap.duration() <= timeline.grain.unit() => self.unit_after(self.at_grain(end, of)),
            Some(gap) => {
                let (count, unit) = gap.steps();
                self.at_grain((self.dialect.time.step_back)(end, -count, unit), of)
            }
        }
    }
}
