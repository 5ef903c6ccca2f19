//! The `timeline` block of a model: how versions are dated.

use schemars::JsonSchema;
use serde::Deserialize;
use strum::{Display, EnumString, VariantArray};

use crate::value::{Moment, ValueType, timestamp_text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    pub grain: Grain,
    pub end: End,
    /// `None` is one unit of the grain.
    pub end_gap: Option<EndGap>,
    /// The type of the interval's columns, if the file gives one. An integer is a date as `YYYYMMDD`.
    pub stored_as: Option<ValueType>,
    /// `None` is NULL.
    pub open_end: Option<Moment>,
    /// `None` is the change time.
    pub first_start: Option<Moment>,
    /// A column's name in the source; `None` is the load time.
    pub change_time: Option<String>,
    pub clock: Clock,
}

impl Timeline {
    /// The earliest open end in use is in 2079, where SQL Server's `smalldatetime` ends.
    pub const FAR_FUTURE: Moment = jiff::civil::datetime(2079, 1, 1, 0, 0, 0, 0);

    pub fn stored_type(&self) -> ValueType {
        self.stored_as.unwrap_or(self.grain.value_type())
    }

    /// `moment` cut down to the grain, as the interval's columns hold it.
    pub fn stored_text(&self, moment: Moment) -> String {
        time_text(self.grain.cut(moment), self.stored_type())
    }

    /// The open end as a current version holds it. It is not cut to the grain, since it is often the greatest
    /// value of its type.
    pub fn open_end_text(&self) -> Option<String> {
        self.open_end.map(|end| time_text(end, self.stored_type()))
    }

    /// From when on an end is open. A zone may have moved a stored open end into the day before.
    pub fn open_from(&self) -> Option<Moment> {
        let day = self.open_end?.date();
        let is_timestamp = self.stored_type() == ValueType::Timestamp;
        Some(day.yesterday().ok().filter(|_| is_timestamp).unwrap_or(day).at(0, 0, 0, 0))
    }

    /// From when on an end is somebody's open end, if not this model's.
    pub fn any_open_from(&self) -> Moment {
        self.open_from().map_or(Self::FAR_FUTURE, |open| open.min(Self::FAR_FUTURE))
    }

    /// How far a version's end lies before the start of the next one.
    pub fn gap(&self) -> Option<EndGap> {
        let unit = match self.grain {
            Grain::Microsecond => EndGap::Microsecond,
            Grain::Millisecond => EndGap::Millisecond,
            Grain::Second => EndGap::Second,
            Grain::Day => EndGap::Day,
        };
        (self.end == End::Inclusive).then(|| self.end_gap.unwrap_or(unit))
    }

    /// How many decimals of a second the interval's columns need.
    pub fn decimals(&self) -> usize {
        let of_open_end =
            self.open_end_text().map_or(0, |end| end.trim_end_matches('0').len().saturating_sub(20));
        self.gap().map_or(self.grain, |gap| gap.steps().1).decimals().max(of_open_end)
    }

    /// Where the unknown member starts, and rows that were stored before the table had an interval.
    pub fn earliest_start(&self) -> Moment {
        self.first_start.unwrap_or(jiff::civil::datetime(1900, 1, 1, 0, 0, 0, 0))
    }
}

/// A time as the canonical text of a timestamp, of a date, or of an integer that reads `YYYYMMDD`.
fn time_text(moment: Moment, value_type: ValueType) -> String {
    match value_type {
        ValueType::Date => Grain::Day.text(moment),
        ValueType::Integer => Grain::Day.text(moment).replace('-', "").trim_start_matches('0').to_owned(),
        _ => timestamp_text(moment),
    }
}

/// The smallest step of a version's interval.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grain {
    #[default]
    Microsecond,
    Millisecond,
    Second,
    Day,
}

impl Grain {
    /// The type of a time at this grain.
    pub fn value_type(self) -> ValueType {
        if self == Self::Day { ValueType::Date } else { ValueType::Timestamp }
    }

    /// How many leading characters of a canonical timestamp count at this grain.
    pub fn width(self) -> usize {
        match self {
            Self::Microsecond => 26,
            Self::Millisecond => 23,
            Self::Second => 19,
            Self::Day => 10,
        }
    }

    /// How many decimals of a second count at this grain.
    pub fn decimals(self) -> usize {
        self.width().saturating_sub(20)
    }

    pub fn unit(self) -> jiff::SignedDuration {
        jiff::SignedDuration::from_micros(match self {
            Self::Microsecond => 1,
            Self::Millisecond => 1_000,
            Self::Second => 1_000_000,
            Self::Day => 86_400_000_000,
        })
    }

    pub fn cut(self, moment: Moment) -> Moment {
        let (second, nanoseconds) = (moment.second(), moment.subsec_nanosecond());
        let at = |nanoseconds| moment.date().at(moment.hour(), moment.minute(), second, nanoseconds);
        match self {
            Self::Day => moment.start_of_day(),
            _ => at(nanoseconds - nanoseconds % self.unit().as_nanos() as i32),
        }
    }

    /// The canonical text of `moment` at this grain.
    pub fn text(self, moment: Moment) -> String {
        let mut text = timestamp_text(self.cut(moment));
        text.truncate(if self == Self::Day { self.width() } else { text.len() });
        text
    }
}

/// How far an inclusive end lies before the next start.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    VariantArray,
)]
pub enum EndGap {
    #[serde(rename = "1us")]
    #[strum(serialize = "1us")]
    Microsecond,
    #[serde(rename = "1ms")]
    #[strum(serialize = "1ms")]
    Millisecond,
    #[serde(rename = "3ms")]
    #[strum(serialize = "3ms")]
    ThreeMilliseconds,
    #[serde(rename = "1s")]
    #[strum(serialize = "1s")]
    Second,
    #[serde(rename = "1d")]
    #[strum(serialize = "1d")]
    Day,
}

impl EndGap {
    /// So many units of a grain.
    pub fn steps(self) -> (i8, Grain) {
        match self {
            Self::Microsecond => (1, Grain::Microsecond),
            Self::Millisecond => (1, Grain::Millisecond),
            Self::ThreeMilliseconds => (3, Grain::Millisecond),
            Self::Second => (1, Grain::Second),
            Self::Day => (1, Grain::Day),
        }
    }

    pub fn duration(self) -> jiff::SignedDuration {
        let (count, grain) = self.steps();
        grain.unit() * i32::from(count)
    }
}

/// Whether a version ends at the next one's start, or just before it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum End {
    #[default]
    Exclusive,
    Inclusive,
}

/// Which "now" is read when no load time is given.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Clock {
    #[default]
    Utc,
    Local,
}

impl Clock {
    pub fn now(self) -> Moment {
        match self {
            Self::Utc => jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()),
            Self::Local => jiff::ZonedDateTime::now().datetime(),
        }
    }
}
