//! Whether a version was valid at a fact's time. `sql::rekey` asks the warehouse the same.

use crate::compare::{DAY, Micros, cut};
use crate::model::{End, FactTime, Model};

/// A version's start and end as they are stored. NULL is the least or the greatest time.
pub(super) type Interval = [Micros; 2];

#[derive(Clone, Copy)]
pub(super) struct Validity {
    unit: Micros,
    end: End,
    /// Whether a time of midnight stands for its whole day.
    takes_dates: bool,
}

impl Validity {
    pub fn new(model: &Model, time: &FactTime) -> Self {
        let timeline = &model.timeline;
        Self {
            unit: timeline.grain.unit().as_micros() as Micros,
            end: timeline.end,
            takes_dates: time.may_be_a_date(),
        }
    }

    /// A date fits every version that was valid at some time of that day.
    #[inline]
    pub fn covers(self, [start, end]: Interval, time: Micros) -> bool {
        let latest = if self.takes_dates && time % DAY == 0 { time + DAY - 1 } else { time };
        let earliest = cut(time, self.unit);
        start <= latest && (earliest < end || (earliest == end && self.end == End::Inclusive))
    }

    /// Whether it surely covers every fact from the first to the last.
    pub fn covers_all(self, interval: Interval, span: [Micros; 2], are_dates: bool) -> bool {
        let surely = Self { takes_dates: self.takes_dates && are_dates, ..self };
        span.iter().all(|&time| surely.covers(interval, time))
    }
}
