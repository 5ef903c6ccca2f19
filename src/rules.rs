//! The routing of a load: one table from the conditions about a member to what happens to it.
//!
//! The preview evaluates this table over the snapshots, and the generator prints it as a `CASE`.

use serde::Serialize;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::model::{Change, Column, HousekeepingColumn, Late, Missing, Model};

/// Something that holds or not for a member of the source. `t` is its change time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Condition {
    /// `t` is NULL, or not before the open end.
    BadTime,
    /// It has no current version, but its last one has an open end.
    OpenButNotCurrent,
    /// It is not live, and `t` is before the time at which it was closed.
    ReturnsEarly,
    /// A `fixed` value differs from its latest version, which is not inferred.
    FixedDiffers,
    NoVersion,
    NoCurrentVersion,
    /// Its current version is a tombstone.
    Tombstone,
    /// Its current version is a placeholder.
    Placeholder,
    /// Its current version starts at `t`.
    StartsAtChange,
    StartsAfterChange,
    /// `t` is before the day that precedes the load's.
    ChangeIsOld,
    /// A Type 2 or Type 6 value differs from its current version.
    Type2Differs,
    /// A Type 1 or Type 3 value differs from its current version.
    Type1Differs,
    /// A value that is overwritten on every version differs from an expired one.
    HistoryDiffers,
    /// The loader goes by timestamps, and `t` is after that of its current version.
    StampIsNewer,
    /// The loader checks a column that the table lacks so far, and takes that for a change to every member.
    ColumnIsNew,
    /// A value that the loader does not compare differs from its current version.
    UncheckedDiffers,
}

/// Whose load a row of the routing belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Whose {
    Any,
    Ours,
    /// That of a model's `loader`.
    Tools,
}

/// The first row whose conditions all hold decides. A member that fits none is unchanged.
///
/// Rows that start with the same condition stand together, so that the SQL tests it once.
const ROUTING: &[(Whose, &[Condition], Route)] = {
    use Condition::*;
    use Whose::*;
    &[
        (Ours, &[BadTime], Route::Stop(Stop::LateData)),
        (Ours, &[OpenButNotCurrent], Route::Stop(Stop::OpenButNotCurrent)),
        (Ours, &[ReturnsEarly], Route::Stop(Stop::LateData)),
        (Ours, &[FixedDiffers], Route::Stop(Stop::FixedChanged)),
        (Any, &[NoVersion], Route::New),
        (Tools, &[NoCurrentVersion, ReturnsEarly], Route::Returned),
        (Any, &[NoCurrentVersion], Route::Returned),
        (Tools, &[Tombstone, BadTime], Route::Stop(Stop::LateData)),
        (Ours, &[Tombstone, StartsAtChange], Route::UndeletedInPlace),
        (Any, &[Tombstone], Route::Undeleted),
        (Ours, &[Placeholder], Route::Corrected),
        (Tools, &[StampIsNewer], Route::Type2),
        (Tools, &[ColumnIsNew, BadTime], Route::Stop(Stop::LateData)),
        (Tools, &[ColumnIsNew], Route::Type2),
        (Tools, &[Type2Differs, BadTime], Route::Stop(Stop::LateData)),
        (Ours, &[Type2Differs, StartsAfterChange], Route::Stop(Stop::LateData)),
        (Ours, &[Type2Differs, StartsAtChange, ChangeIsOld], Route::Stop(Stop::LateData)),
        (Ours, &[Type2Differs, StartsAtChange], Route::Corrected),
        (Any, &[Type2Differs], Route::Type2),
        (Ours, &[Type1Differs, StartsAfterChange], Route::Stop(Stop::LateData)),
        (Ours, &[Type1Differs], Route::Type1),
        (Ours, &[HistoryDiffers], Route::Type1),
        (Tools, &[UncheckedDiffers], Route::Unchanged),
    ]
};

/// The rows of the routing that can apply to one model.
#[derive(Clone, Debug)]
pub struct Routing(Vec<(&'static [Condition], Route)>);

impl Routing {
    pub fn of(model: &Model) -> Self {
        let other = if model.loader.is_some() { Whose::Ours } else { Whose::Tools };
        let possible = |(whose, conditions, _): &(Whose, &[Condition], Route)| {
            *whose != other && conditions.iter().all(|condition| condition.is_possible(model))
        };
        // A row with no usable time is not late, and always stops.
        let ignores =
            |conditions: &[Condition]| model.rules.late == Late::Ignore && conditions != [Condition::BadTime];
        let as_ruled = |(_, conditions, route)| match route {
            Route::Stop(Stop::LateData) if ignores(conditions) => (conditions, Route::Late),
            _ => (conditions, route),
        };
        Self(ROUTING.iter().copied().filter(possible).map(as_ruled).collect())
    }

    pub fn rows(&self) -> &[(&'static [Condition], Route)] {
        &self.0
    }

    /// The deciding conditions and the route of a member of the source.
    #[inline]
    pub fn decide(&self, holds: Conditions) -> (&'static [Condition], Route) {
        let fits = |(conditions, _): &&(&[Condition], Route)| {
            conditions.iter().all(|&condition| holds.has(condition))
        };
        self.0.iter().find(fits).copied().unwrap_or((&[], Route::Unchanged))
    }

    pub fn uses(&self, condition: Condition) -> bool {
        self.0.iter().any(|(conditions, _)| conditions.contains(&condition))
    }

    pub fn leads_to(&self, route: Route) -> bool {
        self.0.iter().any(|&(_, known)| known == route)
    }
}

impl Condition {
    /// Whether a difference in `column` makes this condition hold.
    pub fn watches(self, model: &Model, column: &Column) -> bool {
        match self {
            Self::FixedDiffers => column.change == Change::Fixed,
            Self::Type2Differs => column.change.makes_version() && !model.goes_by_stamp(),
            Self::UncheckedDiffers => {
                column.change == Change::InsertOnly
                    || (column.change.makes_version() && model.goes_by_stamp())
            }
            Self::Type1Differs => column.change.overwrites(),
            Self::HistoryDiffers => model.overwrites_history(column),
            _ => false,
        }
    }

    fn is_possible(self, model: &Model) -> bool {
        let (housekeeping, timeline) = (&model.housekeeping, &model.timeline);
        let watches_any = || model.columns.iter().any(|column| self.watches(model, column));
        let has_start = housekeeping.has(HousekeepingColumn::ValidFrom);
        match self {
            Self::BadTime => has_start && (timeline.change_time.is_some() || timeline.open_end.is_some()),
            Self::ReturnsEarly => housekeeping.has(HousekeepingColumn::ValidTo),
            Self::OpenButNotCurrent => {
                housekeeping.has(HousekeepingColumn::ValidTo) && housekeeping.has(HousekeepingColumn::Current)
            }
            Self::ChangeIsOld => timeline.change_time.is_some(),
            Self::NoVersion => true,
            Self::NoCurrentVersion => housekeeping.keeps_history(),
            Self::Tombstone => housekeeping.has(HousekeepingColumn::Deleted),
            Self::Placeholder => housekeeping.has(HousekeepingColumn::Inferred),
            Self::StartsAtChange | Self::StartsAfterChange => has_start,
            Self::FixedDiffers | Self::Type2Differs | Self::Type1Differs | Self::UncheckedDiffers => {
                watches_any()
            }
            Self::StampIsNewer => model.goes_by_stamp(),
            Self::ColumnIsNew => model.loader.is_some_and(|loader| loader.meets_new_column),
            Self::HistoryDiffers => housekeeping.keeps_history() && watches_any(),
        }
    }

    /// The condition as a clause of a sentence about the member.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::BadTime => "its change time is NULL or not before the open end",
            Self::ReturnsEarly => "it returns before the time at which it was closed",
            Self::OpenButNotCurrent => "its last version has an open end but is not flagged as current",
            Self::ChangeIsOld => "that time is more than a day before the load",
            Self::FixedDiffers => "a fixed value differs",
            Self::NoVersion => "the dimension has no version of it",
            Self::NoCurrentVersion => "it has no current version",
            Self::Tombstone => "its current version is a tombstone",
            Self::Placeholder => "its current version is an inferred placeholder",
            Self::StartsAtChange => "its current version starts at the change time",
            Self::StartsAfterChange => "its current version starts after the change time",
            Self::Type2Differs => "a Type 2 or Type 6 value differs from its current version",
            Self::Type1Differs => "a Type 1 or Type 3 value differs from its current version",
            Self::HistoryDiffers => "a Type 1 value differs on an expired version",
            Self::StampIsNewer => "its timestamp is newer than that of its current version",
            Self::ColumnIsNew => "the loader checks a column that the table lacks so far",
            Self::UncheckedDiffers => "only values differ that the loader does not compare",
        }
    }
}

/// The conditions that hold for one member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Conditions(u32);

impl Conditions {
    #[inline]
    #[must_use]
    pub fn with(self, condition: Condition, holds: bool) -> Self {
        Self(self.0 | u32::from(holds) << condition as u32)
    }

    #[inline]
    pub fn has(self, condition: Condition) -> bool {
        self.0 & 1 << condition as u32 != 0
    }
}

/// The way that one member takes through a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Route {
    Stop(Stop),
    New,
    Returned,
    Undeleted,
    UndeletedInPlace,
    Corrected,
    Type2,
    Type1,
    /// A live member whose newest event is a delete.
    Deleted,
    /// Its row is late, and is ignored.
    Late,
    /// A current member that the source lacks, and that the load closes.
    Missing,
    /// A current member that the source lacks, and that stays open.
    Kept,
    Unchanged,
    /// Not in the source, and closed, deleted or only inferred: the load does not look at it.
    Absent,
}

impl Route {
    /// Its name in the generated SQL.
    pub fn code(self) -> &'static str {
        match self {
            Self::Stop(stop) => stop.code(),
            route => route.into(),
        }
    }

    /// How it is counted and shown.
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Stop(_) => Outcome::Stopped,
            Self::New => Outcome::New,
            Self::Returned | Self::Undeleted | Self::UndeletedInPlace => Outcome::Returned,
            Self::Corrected => Outcome::Corrected,
            Self::Type2 => Outcome::Type2,
            Self::Type1 => Outcome::Type1,
            Self::Missing | Self::Kept => Outcome::Missing,
            Self::Deleted => Outcome::Deleted,
            Self::Unchanged | Self::Late => Outcome::Unchanged,
            Self::Absent => Outcome::Absent,
        }
    }

    pub fn expires(self) -> bool {
        matches!(self, Self::Type2 | Self::Undeleted | Self::Missing)
    }

    pub fn adds_version(self) -> bool {
        matches!(self, Self::New | Self::Returned | Self::Undeleted | Self::Type2)
    }

    /// A version or a tombstone.
    pub fn inserts(self, model: &Model) -> bool {
        self.adds_version() || (self == Self::Missing && model.rules.missing == Some(Missing::Tombstone))
    }

    /// Whether it is a live member that the source lacks.
    pub fn is_missing(self) -> bool {
        matches!(self, Self::Missing | Self::Kept)
    }

    /// Whether the current version is written again as a new one would be.
    pub fn rewrites(self) -> bool {
        matches!(self, Self::Corrected | Self::UndeletedInPlace)
    }

    /// Whether the member's values come from the source, and so reach all of its versions.
    pub fn is_loaded(self) -> bool {
        !matches!(self, Self::Stop(_) | Self::Late | Self::Missing | Self::Kept | Self::Absent)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Stopped,
    New,
    Returned,
    Corrected,
    Type2,
    Type1,
    Deleted,
    Missing,
    Unchanged,
    Absent,
}

impl Outcome {
    /// A mark and a word, so that colour is never the only sign.
    pub fn label(self) -> &'static str {
        match self {
            Self::Stopped => "x stopped",
            Self::New => "+ new",
            Self::Returned => "+ returned",
            Self::Corrected => "* corrected",
            Self::Type2 => "- expired",
            Self::Type1 => "~ Type 1",
            Self::Deleted => "- deleted",
            Self::Missing => "? missing",
            Self::Unchanged => "unchanged",
            Self::Absent => "absent",
        }
    }
}

/// A reason to write nothing at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Stop {
    MissingColumn,
    BadValue,
    NullKey,
    DuplicateKey,
    TwoCurrent,
    #[strum(serialize = "open-not-current")]
    OpenButNotCurrent,
    LateData,
    FixedChanged,
    SimilarKeys,
    TooManyMissing,
    UndatedHistory,
    UnmodelledColumns,
}

impl Stop {
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// Its count's name in the preview query.
    pub fn column(self) -> String {
        self.code().replace('-', "_")
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::MissingColumn => "a column of the model is not in the snapshot",
            Self::BadValue => "a cell does not fit its type",
            Self::NullKey => "a source row has a NULL in its key",
            Self::DuplicateKey => "a key has two differing source rows",
            Self::TwoCurrent => "a member has two current versions",
            Self::LateData => "a change does not follow the stored history, or has no usable date",
            Self::OpenButNotCurrent => "a last version has an open end but no current flag",
            Self::FixedChanged => "a fixed value has changed",
            Self::SimilarKeys => "a new key differs from a missing one only by case or spaces",
            Self::UndatedHistory => "the table has expired rows, and nothing says when they were valid",
            Self::UnmodelledColumns => "a new row would lack a value that the model says nothing about",
            Self::TooManyMissing => "the load would close too many members",
        }
    }
}
