//! The summary of a feed's load as one read-only query.

use itertools::Itertools;

use super::events::{self, IS_LIVE};
use super::points::{IS_LATE, POINTS};
use super::stored::{self, IS_CURRENT, STORED};
use super::terms::{FeedContext, ROW, Table, only_if, word};
use super::values::{TAKES_LAST, TAKES_NEWEST};
use super::work::{self, ACTION, CORRECT, INSERT, IS_LAST, IS_MOVED};
use super::{guards, missing, points};
use crate::model::Feed;
use crate::rules::{Outcome, Stop};
use crate::sql::context::{Alias, CUR, SRC, STG, SqlContext};
use crate::sql::load::classify::missing_members;
use crate::sql::load::guards::{
    ROUTED, current_versions, is_over_limit, live_members, null_keys, repeated_keys, two_current,
};
use crate::sql::load::source::SOURCE;
use crate::sql::script::Selected;
use crate::sql::syntax::{Cte, Expr, Select, Sql, bracketed, call, case, choose, sql, union_all};
use crate::sql::tally::{Tally, keys_by_name, keys_of};
use crate::value::ValueType;

const VERSIONS: &str = "scd_rows";
const FACTS: &str = "scd_facts";
const OUTCOME: &str = "outcome";
const MEMBER: Alias = "MEMBER";

/// The stops of a member, in the order in which they are reported.
const STOPS: [Stop; 5] = [Stop::DuplicateKey, Stop::TwoCurrent, ROUTED[0], ROUTED[1], ROUTED[2]];
/// What is added up for each member. Every row of `FACTS` has them all.
const SUMS: [&str; 11] = [
    "is_missing",
    "was_stored",
    "was_live",
    "ends_live",
    "rows_inserted",
    "rows_expired",
    "moved",
    "corrected",
    "overwritten",
    "history_overwritten",
    "late_rows",
];

pub fn tally(cx: &SqlContext, feed: &Feed) -> Tally {
    let cx = &FeedContext { cx, feed };
    let versions: Table = ("Every row that the members will have", VERSIONS, work::every_version(cx));
    let mut queries = if feed.is_snapshot { cx.clock_queries() } else { Vec::new() };
    for (why, name, query) in [events::table(cx), stored::table(cx), points::table(cx), versions] {
        queries.extend(query.with);
        queries.push(Cte::new(cx.temporary(name), why, query.select));
    }
    queries.push(Cte::new(cx.own(FACTS), "What each step says about a member", facts(cx)));
    queries.push(Cte::new(cx.own("scd_sums"), "Those facts for each member", sums(cx)));
    let outcomes = Select::new([sql![MEMBER, ".*"], outcome(cx).named(&cx.own(OUTCOME))]);
    let why = "The first line that fits decides";
    queries.push(Cte::new(cx.own("scd_outcomes"), why, outcomes.from(cx.own("scd_sums"), MEMBER)));
    let totals = Select::default().from(cx.own("scd_outcomes"), MEMBER);
    let inserted =
        Select::one().from(cx.temporary(VERSIONS), ROW).filter([cx.at(ACTION).equals(word(INSERT))]);
    let inserting = Some(keys_of(cx, inserted, cx.key(ROW)));
    Tally { queries, counts: counts(cx), totals, offenders: offenders(cx), inserting }
}

fn offenders(cx: &FeedContext) -> Vec<(Stop, Sql)> {
    let current = keys_of(cx, current_versions(cx), cx.stored_key(CUR));
    let mut offenders = vec![
        (Stop::NullKey, keys_of(cx, null_keys(cx), cx.key(SRC))),
        (Stop::DuplicateKey, keys_of(cx, guards::ties(cx), cx.grouped(cx.key(ROW)))),
        (Stop::TwoCurrent, keys_of(cx, repeated_keys(cx, bracketed(current)), cx.grouped(cx.key(SRC)))),
    ];
    offenders.extend(
        guards::of_members(cx).into_iter().map(|(stop, rows)| (stop, keys_of(cx, rows, cx.key(ROW)))),
    );
    offenders.extend(guards::similar_keys(cx).map(|keys| (Stop::SimilarKeys, keys_by_name(cx, keys))));
    let closed = missing::closed(cx, Select::one());
    offenders.extend(closed.map(|rows| (Stop::TooManyMissing, keys_of(cx, rows, cx.stored_key(CUR)))));
    offenders
}

fn name(stop: Stop) -> String {
    stop.column()
}

fn sum_name(cx: &FeedContext, name: &str) -> String {
    cx.own(format!("n_{name}"))
}

fn summed() -> impl Iterator<Item = String> {
    SUMS.into_iter().map(str::to_owned).chain(STOPS.map(name))
}

fn facts(cx: &FeedContext) -> Sql {
    let fact = |rows: Select, key: Vec<Expr>, known: Vec<(&str, Expr)>| {
        let key = cx.parts(key).map(|(key, part)| part.named(&cx.key_name(key)));
        let value = |name: &str| known.iter().find(|(known, _)| *known == name).map(|(_, it)| it.clone());
        let values = summed().map(|name| value(&name).unwrap_or("0".into()).named(&sum_name(cx, &name)));
        Sql::from(rows.selecting(key.chain(values).collect_vec()))
    };
    let one_if = |condition| choose(condition, "1", "0");
    let (is_set, is_clear) = (|flag| cx.is_set(ROW, flag), |flag| cx.is_clear(ROW, flag));
    let acts = |action| cx.at(ACTION).equals(word(action));
    let rewrites = |condition: Expr| one_if(cx.at(ACTION).is("<>", word(INSERT)).and(condition));
    let of = |table| Select::one().from(cx.temporary(table), ROW);
    let was_live = one_if(is_set(IS_CURRENT).and(is_set(IS_LIVE)));
    let mut facts = vec![
        fact(of(SOURCE), cx.key(ROW), Vec::new()),
        fact(of(STORED), cx.key(ROW), vec![("was_stored", "1".into()), ("was_live", was_live)]),
        fact(of(POINTS).filter([is_set(IS_LATE)]), cx.key(ROW), vec![("late_rows", "1".into())]),
        fact(
            of(VERSIONS),
            cx.key(ROW),
            vec![
                ("ends_live", one_if(is_set(IS_LAST).and(is_set(IS_LIVE)))),
                ("rows_inserted", one_if(acts(INSERT))),
                ("rows_expired", one_if(is_set(IS_CURRENT).and(is_clear(IS_LAST)))),
                ("moved", cx.at(IS_MOVED)),
                ("corrected", one_if(acts(CORRECT))),
                ("overwritten", rewrites(is_set(TAKES_NEWEST).or(is_set(TAKES_LAST)))),
                ("history_overwritten", rewrites(is_set(TAKES_NEWEST).and(is_clear(IS_CURRENT)))),
            ],
        ),
        fact(guards::ties(cx), cx.grouped(cx.key(ROW)), vec![(&name(Stop::DuplicateKey), "1".into())]),
    ];
    let twice = of(STORED).filter([is_set(IS_CURRENT)]);
    let two_current = name(Stop::TwoCurrent);
    facts.push(fact(twice, cx.key(ROW), vec![(&two_current, "1".into())]));
    if cx.feed.is_snapshot {
        // The current versions of those that are closed are counted above.
        let is_kept = one_if(missing::is_closed(cx).equals("0"));
        let known = vec![("is_missing", "1".into()), (&*two_current, is_kept)];
        facts.push(fact(missing_members(cx, Select::one()), cx.stored_key(CUR), known));
    }
    let stops = guards::of_members(cx).into_iter();
    facts.extend(stops.map(|(stop, rows)| fact(rows, cx.key(ROW), vec![(&name(stop), "1".into())])));
    facts.into_iter().reduce(union_all).into()
}

fn sums(cx: &FeedContext) -> Select {
    let sum = |name: String| {
        let name = sum_name(cx, &name);
        Selected { value: call!("SUM", Expr::column(ROW, &name)), name, value_type: ValueType::Integer }
            .item()
    };
    Select::stacked(summed().map(sum))
        .from(cx.own(FACTS), ROW)
        .filter(cx.key(ROW).into_iter().map(Expr::is_not_null))
        .group_by(cx.by_member(cx.key(ROW)))
}

fn outcome(cx: &FeedContext) -> Expr {
    let sum = |name: &str| Expr::column(MEMBER, &sum_name(cx, name));
    let (some, none) = (|name| sum(name).is(">", "0"), |name| sum(name).equals("0"));
    // Every current version counts towards `two_current`.
    let stops = STOPS
        .map(|stop| (sum(&name(stop)).is(">", usize::from(stop == Stop::TwoCurrent)), word(stop.code())));
    let outcomes = [
        (some("is_missing"), Outcome::Missing),
        (none("was_stored").and(some("rows_inserted")), Outcome::New),
        (some("was_live").and(none("ends_live")), Outcome::Deleted),
        (none("was_live").and(some("ends_live")), Outcome::Returned),
        (some("rows_inserted").or(some("moved")), Outcome::Type2),
        (some("corrected"), Outcome::Corrected),
        (some("overwritten"), Outcome::Type1),
    ];
    let outcomes = outcomes.map(|(when, outcome)| (when, word(&outcome.to_string())));
    case(stops.into_iter().chain(outcomes), word(&Outcome::Unchanged.to_string()))
}

/// The summary's counts, and then one for each stop.
fn counts(cx: &FeedContext) -> Vec<(String, Expr)> {
    use Outcome::*;
    let outcome = || cx.own_column(MEMBER, OUTCOME);
    let members = |code: &str| call!("COUNT", only_if(outcome().equals(word(code)), "1".into()));
    let outcomes =
        [New, Returned, Corrected, Type2, Type1, Unchanged, Missing, Deleted].map(|it| it.to_string());
    let is_loaded = outcome().is_among(outcomes.iter().map(|it| word(it)).collect());
    let total = |name: &str| {
        let value = only_if(is_loaded.clone(), Expr::column(MEMBER, &sum_name(cx, name)));
        (name.to_owned(), call!("COALESCE", call!("SUM", value), "0"))
    };
    let count = |rows: Select| Expr::atom(bracketed(rows.selecting(["COUNT(*)"])));
    let staged = |also: Option<Expr>| {
        let is_read = events::is_skipped(cx).map(|it| only_if(it, "1".into()).is_null());
        count(Select::one().from(cx.table_name(&cx.model.stage), STG).filter(is_read.into_iter().chain(also)))
    };
    let groups = |groups: Select| {
        count(Select::one().from(bracketed(groups.selecting(["COUNT(*) AS versions"])), "OFFENDERS"))
    };
    let mut counts = outcomes.iter().map(|it| (it.clone(), members(it))).collect_vec();
    counts.extend(["rows_inserted", "rows_expired", "history_overwritten", "late_rows"].map(total));
    counts.extend([
        ("events".to_owned(), staged(None)),
        ("deletes".to_owned(), events::is_delete(cx).map_or("0".into(), |it| staged(Some(it)))),
        (name(Stop::NullKey), count(null_keys(cx))),
    ]);
    counts.extend(STOPS.map(|stop| match stop {
        Stop::TwoCurrent => (name(stop), groups(two_current(cx))),
        _ => (name(stop), members(stop.code())),
    }));
    let similar =
        guards::similar_keys(cx).map(|keys| count(Select::one().from(bracketed(keys), "OFFENDERS")));
    let too_many = missing::closed(cx, Select::one()).map(count).and_then(|closed| {
        Some(choose(is_over_limit(cx, closed.clone(), count(live_members(cx)))?, closed, "0"))
    });
    counts.extend(similar.map(|keys| (name(Stop::SimilarKeys), keys)));
    counts.extend(too_many.map(|members| (name(Stop::TooManyMissing), members)));
    counts
}
