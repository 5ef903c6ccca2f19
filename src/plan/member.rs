//! One member of a plan in words: its key, why it is routed so, and the values behind that.

use itertools::Itertools;

use super::finding::Example;
use super::load::Plan;
use crate::compare::{MemberId, Place};
use crate::model::HousekeepingColumn;
use crate::rules::{Condition, Route};
use crate::table::{Cell, Table};
use crate::words;

const NAMED_IN_A_REASON: usize = 5;

/// A difference that the load acts on. Values are as people write them.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    /// A position in `Model::columns`.
    pub column: usize,
    pub old: Option<String>,
    pub new: Option<String>,
    /// The expired version's start, if the difference is there and not on the latest version.
    pub in_version: Option<String>,
}

/// A value that only an expired version still holds, in a column that is overwritten on every version.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct PastValue {
    pub key: String,
    pub column: String,
    pub value: Option<String>,
    /// The latest version's value.
    pub latest: Option<String>,
    /// The start of the version that holds it.
    pub since: String,
}

impl Cause {
    /// `Retail → Online`
    pub fn arrow(&self) -> String {
        let version =
            self.in_version.as_ref().map(|start| format!(" in the version of {start}")).unwrap_or_default();
        format!("{} → {}{version}", words::cell(self.old.as_deref()), words::cell(self.new.as_deref()))
    }
}

impl Plan {
    /// The member's business key, its parts joined by ` | `.
    pub fn key(&self, member: MemberId) -> String {
        match (self.comparison.source_row(member), self.comparison.latest_row(member)) {
            (Some(row), _) => self.source_key(row),
            (None, row) => row.map(|row| self.target_key(row)).unwrap_or_default(),
        }
    }

    /// The incoming value, else the latest stored one.
    pub(crate) fn value(&self, member: MemberId, column: usize) -> Cell<'_> {
        let (comparison, places) = (&self.comparison, &self.comparison.spec.columns[column]);
        match comparison.source_row(member) {
            Some(row) => places.source.in_row(comparison.source.row(row)),
            None => places.target.in_row(comparison.target.row(comparison.latest_row(member)?)),
        }
    }

    pub(super) fn source_key(&self, row: usize) -> String {
        key_in(&self.comparison.source, row, &self.comparison.spec.source_key)
    }

    pub(super) fn target_key(&self, row: usize) -> String {
        key_in(&self.comparison.target, row, &self.comparison.spec.target_key)
    }

    /// Why the member has its outcome, as a sentence.
    pub fn reason(&self, member: MemberId) -> String {
        if self.model.feed.is_some() && !self.route(member).is_missing() {
            let causes = self.causes(member);
            let names = causes.iter().map(|cause| &self.model.columns[cause.column].name).collect_vec();
            let differ =
                format!(" Its newest values differ in {}.", words::column_list(&names, NAMED_IN_A_REASON));
            return self.feed_reason(member) + if names.is_empty() { "" } else { &differ };
        }
        let routed = self.routed(member);
        let conditions = routed.because.iter().map(|&it| self.condition_in_words(member, it)).join(", and ");
        let why = match routed.route {
            Route::Stop(stop) if conditions.is_empty() => stop.cause(),
            Route::Missing | Route::Kept => "it is current and the source lacks it",
            Route::Unchanged if self.model.goes_by_stamp() => {
                "its timestamp is no newer than that of its current version"
            }
            Route::Unchanged if conditions.is_empty() => "no compared value differs",
            Route::Absent => "it is not in the source, and not a current member",
            _ => &conditions,
        };
        let then = match routed.route {
            Route::Stop(stop) => &format!("the load stops with {}", stop.code()),
            Route::New => "its first version is inserted",
            Route::Returned if routed.because.contains(&Condition::ReturnsEarly) => {
                "a new version is inserted, which overlaps the old one"
            }
            Route::Returned => "a new version is inserted, and the gap stays",
            Route::Undeleted => "the tombstone is closed and a new version is inserted",
            Route::UndeletedInPlace | Route::Corrected => "that row is rewritten in place",
            Route::Type2 => "that version is expired and a new one is inserted",
            Route::Type1 => "the value is overwritten",
            Route::Missing if routed.route.inserts(&self.model) => "it is closed and gets a tombstone",
            Route::Missing | Route::Deleted => "it is closed",
            Route::Late => "its row is late, and is ignored",
            Route::Kept if self.model.rules.closes_missing() => {
                "it stays open, as it began at or after the load time"
            }
            Route::Kept => "it is kept as it is",
            Route::Unchanged | Route::Absent => "its values stay",
        };
        format!("Because {why}, {then}.")
    }

    /// A difference is told by the names of its columns.
    fn condition_in_words(&self, member: MemberId, condition: Condition) -> String {
        let is_on_expired = condition == Condition::HistoryDiffers;
        let causes = self.causes(member).into_iter().filter(|it| it.in_version.is_some() == is_on_expired);
        let columns = causes.map(|cause| &self.loadable.columns[cause.column]);
        let columns = columns.filter(|column| condition.watches(&self.loadable, column));
        let names = columns.map(|it| format!("{} ({})", it.name, self.model.label(it.change))).collect_vec();
        let version = match condition {
            _ if names.is_empty() => return condition.in_words().to_owned(),
            Condition::HistoryDiffers => "an expired version",
            Condition::UncheckedDiffers => "its current version, and the loader does not compare that",
            _ => "its current version",
        };
        let verb = if names.len() == 1 { "differs" } else { "differ" };
        format!("{} {verb} from {version}", words::column_list(&names, NAMED_IN_A_REASON))
    }

    /// The member that a finding's example points at. It looks at every member.
    pub fn member_of(&self, example: &Example) -> Option<MemberId> {
        let comparison = &self.comparison;
        let has_the_row = |&member: &MemberId| {
            let incoming = comparison.source_rows(member).iter().map(|&row| row as usize);
            let stored = comparison.target_rows(member).iter().map(|&row| row as usize);
            let incoming = incoming.filter(|&row| comparison.source.line(row) == example.line);
            let stored = stored.filter(|&row| comparison.target.line(row) == example.line);
            let keys = incoming.map(|row| self.source_key(row)).chain(stored.map(|row| self.target_key(row)));
            { keys }.any(|key| key == example.key)
        };
        // A row that is dropped or repeated belongs to no member, but has a member's key.
        let has_the_key = |&member: &MemberId| self.key(member) == example.key;
        comparison.members().find(has_the_row).or_else(|| comparison.members().find(has_the_key))
    }

    /// The member that has a stored version with this surrogate key. It looks at every member.
    pub fn member_with_version(&self, surrogate_key: &str) -> Option<MemberId> {
        let target = &self.comparison.target;
        let field = target.position(self.model.housekeeping.name(HousekeepingColumn::SurrogateKey)?)?;
        let row = target.rows().position(|row| row.text(field) == Some(surrogate_key))? as u32;
        self.comparison.members().find(|&member| self.comparison.target_rows(member).contains(&row))
    }

    /// The compared columns in which the member differs from the source, those that decide its route first.
    pub fn causes(&self, member: MemberId) -> Vec<Cause> {
        let comparison = &self.comparison;
        let Some((source_row, latest)) = comparison.source_row(member).zip(comparison.latest_row(member))
        else {
            return Vec::new();
        };
        let cause = |column: usize, row: usize| Cause {
            column,
            old: shown(&comparison.target, row, comparison.spec.columns[column].target),
            new: shown(&comparison.source, source_row, comparison.spec.columns[column].source),
            in_version: (row != latest).then(|| self.start_of(row)),
        };
        // An event that is old, or that deletes, has no values to differ in.
        let differs = |column: usize, row: usize| match comparison.profile(member).story {
            Some(_) => row == latest && comparison.masks.has(comparison.profile(member).latest, column),
            None => comparison.masks.has(comparison.versions[row].differs, column),
        };
        let because = self.routed(member).because;
        let mut causes = Vec::new();
        for (at, column) in self.loadable.columns.iter().enumerate() {
            let is_filled = comparison.spec.columns[at].target.field.is_none() && self.model.loader.is_none();
            let decides = because.iter().any(|condition| condition.watches(&self.loadable, column));
            if !(column.change.is_compared() || decides) || is_filled {
                continue;
            }
            let expired = comparison.target_rows(member).iter().rev().map(|&row| row as usize);
            let overwritten = expired.filter(|_| Condition::HistoryDiffers.watches(&self.loadable, column));
            let row = [latest].into_iter().chain(overwritten).find(|&row| differs(at, row));
            causes.extend(row.map(|row| (!decides, cause(at, row))));
        }
        causes.into_iter().sorted_by_key(|(is_aside, _)| *is_aside).map(|(_, cause)| cause).collect()
    }

    /// `Segment: Retail → Online; City: NULL → Oslo`
    pub fn causes_in_words(&self, member: MemberId) -> String {
        let name = |cause: &Cause| words::visible(&self.model.columns[cause.column].name).into_owned();
        self.causes(member).iter().map(|cause| format!("{}: {}", name(cause), cause.arrow())).join("; ")
    }

    /// The past values that this model's load would erase, in the columns that are `wanted`.
    pub fn past_values<W: Fn(usize) -> bool + Copy>(
        &self,
        wanted: W,
    ) -> impl Iterator<Item = PastValue> + use<'_, W> {
        let masks = &self.comparison.masks;
        let at_risk =
            move |at: &usize| wanted(*at) && self.model.overwrites_history(&self.model.columns[*at]);
        let members = self.select(move |profile, routed| {
            routed.history_at_risk > 0
                && profile
                    .expired
                    .iter()
                    .any(|expired| masks.columns(expired.from_latest).any(|at| at_risk(&at)))
        });
        members.flat_map(move |member| {
            let comparison = &self.comparison;
            let rows = comparison.target_rows(member).iter().map(|&row| row as usize);
            let expired = rows
                .filter(|&row| !comparison.versions[row].is_current)
                .zip(&comparison.profile(member).expired);
            let cells = expired.flat_map(move |(row, expired)| {
                masks.columns(expired.from_latest).filter(at_risk).map(move |at| (row, at))
            });
            cells.map(move |(row, at)| {
                let value = |row| shown(&comparison.target, row, comparison.spec.columns[at].target);
                PastValue {
                    key: self.key(member),
                    column: self.model.columns[at].name.clone(),
                    value: value(row),
                    latest: comparison.latest_row(member).and_then(value),
                    since: self.start_of(row),
                }
            })
        })
    }

    /// A housekeeping value of a stored row.
    pub(crate) fn stored(&self, row: usize, purpose: HousekeepingColumn) -> Option<String> {
        let field = self.comparison.target.position(self.model.housekeeping.name(purpose)?);
        shown(&self.comparison.target, row, Place::exact(field))
    }

    fn start_of(&self, row: usize) -> String {
        match self.stored(row, HousekeepingColumn::ValidFrom) {
            Some(start) => start.trim_end_matches(" 00:00:00").to_owned(),
            None => format!("line {}", self.comparison.target.line(row)),
        }
    }
}

/// A cell as people write it.
pub(super) fn shown(table: &Table, row: usize, place: Place) -> Option<String> {
    let text = str::from_utf8(place.in_row(table.row(row))?).ok()?;
    Some(table.fields[place.field?].value_type.display(text).to_owned())
}

fn key_in(table: &Table, row: usize, places: &[Place]) -> String {
    places.iter().map(|&place| words::cell(shown(table, row, place).as_deref())).join(" | ")
}
