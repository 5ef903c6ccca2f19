//! Reads the `timeline` block off the stored intervals.

use itertools::Itertools;
use jiff::SignedDuration;
use strum::VariantArray;

use super::explanation::Explanation;
use super::members::Link;
use super::profile::{Profile, Shape, is_long_ago};
use super::sample::share;
use crate::import::draft::DraftTimeline;
use crate::import::names::suggests;
use crate::model::Filler;
use crate::model::HousekeepingColumn::{UpdatedAt, ValidFrom, ValidTo};
use crate::model::{End, EndGap, Grain, Limit};
use crate::value::{Moment, ValueType, parse_moment, timestamp_text};

/// How many different starts, all at midnight, show that a load dates its versions by the day.
const MIDNIGHTS: usize = 3;

impl Explanation<'_> {
    pub fn timeline(&self) -> DraftTimeline {
        let Some(column) = [ValidFrom, ValidTo].into_iter().find_map(|it| self.housekeeping.position(it))
        else {
            return DraftTimeline::default();
        };
        let gap = self.end_gap();
        let grain = self.grain(self.sample.column(column), gap);
        DraftTimeline {
            grain,
            end: Some(if gap.is_some() { End::Inclusive } else { End::Exclusive }),
            end_gap: gap.filter(|gap| grain.map(Grain::unit) != Some(gap.duration())),
            open_end: self.open_end(),
            first_start: self.first_start(),
            change_time: self.change_time().map(|at| self.source().name(at).to_owned()),
        }
    }

    fn start(&self, row: usize) -> Option<Moment> {
        self.housekeeping.moment(&self.sample, ValidFrom, row)
    }

    fn end(&self, row: usize) -> Option<Moment> {
        self.housekeeping.moment(&self.sample, ValidTo, row)
    }

    /// `None` if the table has no rows that tell, and its type allows any.
    fn grain(&self, column: &Profile, gap: Option<EndGap>) -> Option<Grain> {
        let is_declared_with_clock =
            column.declared.as_ref().is_some_and(|it| it.value_type == Some(ValueType::Timestamp));
        let has_clock = matches!(column.shape, Shape::Clock { .. }) || is_declared_with_clock;
        if !has_clock {
            return (!column.is_blank()).then_some(Grain::Day);
        }
        let closed_ends = self
            .sample
            .rows()
            .filter_map(|row| self.end(row))
            .filter(|&end| gap.is_none() && !self.housekeeping.is_open(Some(end)));
        let times =
            self.sample.rows().filter_map(|row| self.start(row)).chain(closed_ends).unique().collect_vec();
        let width = times
            .iter()
            .map(|&time| timestamp_text(time).trim_end_matches(['0', '.', ':', ' ']).len())
            .max()?;
        let seen = Grain::VARIANTS.iter().copied().rfind(|grain| width <= grain.width())?;
        let is_daily = times.iter().filter(|&&time| !is_long_ago(time)).count() >= MIDNIGHTS;
        let of_type = match column.declared.as_ref().and_then(|it| it.limit) {
            Some(Limit::Ticks) => Grain::Second,
            Some(Limit::Minutes) => Grain::Day,
            _ => Grain::Microsecond,
        };
        // A version lasts at least one unit, and must not end before it starts.
        let of_gap = Grain::VARIANTS
            .iter()
            .copied()
            .find(|grain| gap.is_none_or(|gap| gap.duration() <= grain.unit()))?;
        let usual = gap.map_or(Grain::Second, |gap| gap.steps().1.min(Grain::Second));
        Some(if seen == Grain::Day && is_daily { seen } else { seen.min(usual) }.max(of_type).max(of_gap))
    }

    /// By how much most versions end before the next one starts, if they do.
    fn end_gap(&self) -> Option<EndGap> {
        let gaps = self
            .sample
            .steps()
            .filter_map(|(earlier, later)| Some(self.start(later)?.duration_since(self.end(earlier)?)))
            .counts();
        let count = |gap: &SignedDuration| gaps.get(gap).copied().unwrap_or(0);
        // Only an exclusive table has versions that meet, while a gap of one unit may be an absence in either.
        let commonest = EndGap::VARIANTS.iter().copied().max_by_key(|gap| count(&gap.duration()));
        commonest.filter(|gap| count(&gap.duration()) > count(&SignedDuration::ZERO))
    }

    fn open_end(&self) -> Option<Moment> {
        let at = self.housekeeping.position(ValidTo)?;
        let open_ends =
            self.sample.rows().map(|row| self.end(row)).filter(|&end| self.housekeeping.is_open(end));
        if let Some((end, _)) = open_ends.counts().into_iter().max_by_key(|&(end, rows)| (rows, end)) {
            return end;
        }
        let declared = self.sample.column(at).declared.as_ref()?;
        let default = match &declared.filler {
            Some(Filler::Default(expression)) => {
                expression.split('\'').find_map(|part| parse_moment(part.trim_matches(['(', ')'])).ok())
            }
            _ => None,
        };
        default.or(declared.not_null.then(|| jiff::civil::date(9999, 12, 31).into()))
    }

    fn first_start(&self) -> Option<Moment> {
        let starts = self.sample.members.iter().map(|member| self.start(*member.versions.first()?));
        { starts }.all_equal_value().ok()?.filter(|&start| is_long_ago(start))
    }

    /// The column of the source that dates the versions, as in a dbt or SQLMesh load by timestamp.
    pub fn change_time(&self) -> Option<usize> {
        let source = self.source();
        let can_date = |&at: &usize| {
            let column = &source.columns[at];
            // Where no member has two versions, a signup date fits as well as a change time does.
            let can_be_proven = self.sample.steps().next().is_some() || suggests(&column.name, UpdatedAt);
            matches!(column.value_type, ValueType::Date | ValueType::Timestamp)
                && column.filled == source.table.len()
                && can_be_proven
        };
        let stored = self
            .links
            .iter()
            .map(|&(link, _)| link)
            .filter(|link| can_date(&link.source) && self.equals_every_start(link.target));
        let start = self.housekeeping.position(ValidFrom)?;
        let unstored = self.unlinked_sources().into_iter().filter(can_date);
        let mut unstored =
            unstored.filter(|&source| self.pairs.agreement(Link { source, target: start }) >= 0.5);
        self.start_in_source.or_else(|| stored.map(|link| link.source).next()).or_else(|| unstored.next())
    }

    pub fn equals_every_start(&self, at: usize) -> bool {
        let versions = self
            .sample
            .rows()
            .filter(|&row| !self.housekeeping.is_tombstone(|at| self.sample.cells(at)[row]));
        let dated =
            versions.filter_map(|row| Some((row, self.start(row).filter(|&start| !is_long_ago(start))?)));
        self.sample.column(at).is_time()
            && share(dated.map(|(row, start)| self.sample.moments(at)[row] == Some(start))) == 1.0
    }
}
