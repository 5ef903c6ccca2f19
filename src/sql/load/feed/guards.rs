//! The checks that stop a feed's load before its first write. Each is a query for its offenders.

use itertools::Itertools;

use super::events::{HAPPENED_AT, IS_LIVE, RECENCY, STARTS};
use super::missing;
use super::points::{IS_APPLIED, IS_LATE, ORIGIN_NO, POINTS};
use super::stored::{IS_CURRENT, IS_OPEN, NEXT_STARTS, STORED, STORED_START};
use super::terms::{FeedContext, POSITION, ROW};
use crate::model::{Change, HousekeepingColumn, Late};
use crate::rules::Stop;
use crate::sql::context::{Alias, WRK};
use crate::sql::dialect::Guard;
use crate::sql::load::guards::{self, null_keys, on_missing, two_current};
use crate::sql::load::source::SOURCE;
use crate::sql::syntax::{Expr, Select, Sql, any, union_all};

const ORIGIN: Alias = "ORIGIN";

pub fn all(cx: &FeedContext) -> Vec<Guard> {
    let mut guards = vec![
        Guard::new(Stop::NullKey, null_keys(cx)),
        Guard::new(Stop::DuplicateKey, ties(cx)),
        Guard::new(Stop::TwoCurrent, two_current(cx)),
    ];
    let of_members = of_members(cx).into_iter().chunk_by(|(stop, _)| *stop);
    guards.extend(
        of_members.into_iter().map(|(stop, offenders)| {
            Guard::new(stop, offenders.map(|(_, it)| it.compact()).reduce(union_all))
        }),
    );
    guards.extend(on_missing(cx, similar_keys(cx), missing::closed(cx, Select::one())));
    guards
}

fn rows(cx: &FeedContext, table: &str) -> Select {
    Select::one().from(cx.temporary(table), ROW)
}

/// A group (`ROW`) for each set of differing events that tie on every ordering.
pub fn ties(cx: &FeedContext) -> Select {
    let groups = cx.by_member(cx.key(ROW)).into_iter().chain([cx.at(RECENCY)]).collect();
    rows(cx, SOURCE).group_by(groups).having(Expr::from("COUNT(*)").is(">", "1"))
}

/// The keys that a snapshot's new members share with its missing ones.
pub fn similar_keys(cx: &FeedContext) -> Option<Sql> {
    let new = Select::one()
        .from(cx.temporary(SOURCE), WRK)
        .join("LEFT JOIN", cx.temporary(STORED), ROW, cx.same_member(cx.key(ROW), cx.key(WRK)))
        .filter([cx.is_absent(ROW)]);
    guards::similar_keys(cx, new, None).filter(|_| cx.feed.is_snapshot)
}

/// The other stops, in the order in which they are reported, each with rows (`ROW`) of the members at fault.
pub fn of_members(cx: &FeedContext) -> Vec<(Stop, Select)> {
    let mut stops = Vec::new();
    if cx.has(HousekeepingColumn::Current) {
        let is_last = cx.at(NEXT_STARTS).is_null();
        let offenders = [is_last, cx.is_set(ROW, IS_OPEN), cx.is_clear(ROW, IS_CURRENT)];
        stops.push((Stop::OpenButNotCurrent, rows(cx, STORED).filter(offenders)));
    }
    let too_far = cx.model.timeline.open_end.map(|end| cx.at(STARTS).is(">=", cx.time_literal(end)));
    let undated = any([cx.at(HAPPENED_AT).is_null()].into_iter().chain(too_far));
    let is_overtaken = cx.is_set(ROW, IS_CURRENT).and(cx.at(NEXT_STARTS).is_not_null());
    stops.push((Stop::LateData, rows(cx, SOURCE).filter([undated])));
    stops.push((Stop::LateData, rows(cx, STORED).filter([cx.at(STORED_START).is_null().or(is_overtaken)])));
    if cx.model.rules.late == Late::Stop {
        stops.push((Stop::LateData, rows(cx, POINTS).filter([cx.is_set(ROW, IS_LATE)])));
    }
    stops.extend(cx.any_differs(ORIGIN, ROW, cx.marked(Change::Fixed)).map(|differs| {
        let beside = cx.look_up(rows(cx, POINTS), POINTS, ORIGIN, POSITION, cx.at(ORIGIN_NO));
        (Stop::FixedChanged, beside.filter([cx.is_set(ROW, IS_APPLIED), cx.is_set(ROW, IS_LIVE), differs]))
    }));
    stops
}
