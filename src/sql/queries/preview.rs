//! The summary of a load as one read-only query, for a dimension that cannot leave the warehouse.

use itertools::Itertools;

use crate::model::Column;
use crate::rules::{Condition, Outcome, Route, Stop};
use crate::sql::context::{Alias, CUR, SRC, SqlContext, TGT, WRK};
use crate::sql::load::work::{self, OUTCOME};
use crate::sql::load::{classify, conditions, guards, source};
use crate::sql::syntax::{Cte, Expr, Select, Sql, any_column, bracketed, call, case, choose, union_all};
use crate::sql::tally::{Tally, keys_by_name, keys_of};

/// The members of the source that each count of the same name covers.
const OUTCOMES: [Outcome; 6] =
    [Outcome::New, Outcome::Returned, Outcome::Corrected, Outcome::Type2, Outcome::Type1, Outcome::Unchanged];

const OUTDATED: Alias = "OUTDATED";
const STOPPED: Alias = "STOPPED";
const VERSIONS: &str = "scd_versions";

pub fn preview(cx: &SqlContext) -> Sql {
    tally(cx).script(cx, cx.dialect.hash.note.filter(|_| cx.hashes().next().is_some()))
}

pub fn tally(cx: &SqlContext) -> Tally {
    let mut queries = cx.clock_queries();
    queries.extend(source::inline(cx));
    let current = guards::current_versions(cx).selecting(named_key(cx, cx.stored_key(CUR)));
    let [duplicates, two_current] = [source::table(cx).into(), bracketed(current)]
        .map(|rows| guards::repeated_keys(cx, rows).selecting(named_key(cx, cx.grouped(cx.key(SRC)))));
    queries.push(Cte::new(cx.own("scd_duplicates"), "Keys with differing source rows", duplicates));
    queries.push(Cte::new(cx.own("scd_two_current"), "Members with two current versions", two_current));
    queries.extend(outcomes(cx));

    let totals =
        Select::stacked(totals(cx).iter().map(|(name, total)| total.clone().named(&format!("n_{name}"))));
    queries.push(Cte::new(cx.own("scd_totals"), "The members by outcome", totals.from(work::table(cx), WRK)));
    let totals = Select::default().from(cx.own("scd_totals"), "TOTALS").join(
        "CROSS JOIN",
        bracketed(guards::live_members(cx)),
        "LIVE",
        Vec::new(),
    );
    let inserting = routed(cx, |route| route.inserts(cx.model));
    Tally { queries, counts: counts(cx), totals, offenders: offenders(cx), inserting }
}

fn routed(cx: &SqlContext, wanted: impl Fn(Route) -> bool) -> Option<Sql> {
    Some(keys_of(cx, work::routed(cx, wanted)?, cx.key(WRK)))
}

fn offenders(cx: &SqlContext) -> Vec<(Stop, Sql)> {
    let listed = |name| keys_of(cx, Select::one().from(cx.own(name), SRC), cx.key(SRC));
    let mut offenders = vec![
        (Stop::NullKey, keys_of(cx, guards::null_keys(cx), cx.key(SRC))),
        (Stop::DuplicateKey, listed("scd_duplicates")),
        (Stop::TwoCurrent, listed("scd_two_current")),
    ];
    let of_route = |stop, route| Some((stop, routed(cx, |it| it == route)?));
    offenders.extend(guards::ROUTED.into_iter().filter_map(|stop| of_route(stop, Route::Stop(stop))));
    offenders.extend(similar_keys(cx).map(|keys| (Stop::SimilarKeys, keys_by_name(cx, keys))));
    offenders.extend(of_route(Stop::TooManyMissing, Route::Missing));
    offenders
}

fn similar_keys(cx: &SqlContext) -> Option<Sql> {
    let members = |is_wanted| Select::default().from(work::table(cx), WRK).filter(is_wanted);
    let new = members(work::is_routed(cx, |route| route == Route::New));
    guards::similar_keys(cx, new, Some(members(Some(is_missing(cx)))))
}

fn named_key(cx: &SqlContext, key: Vec<Expr>) -> Vec<Sql> {
    // `is_found` and `has_key` read the key's own name.
    let names = |key: &Column| [cx.key_name(key), cx.quoted(&key.name)].into_iter().dedup();
    cx.parts(key).flat_map(|(key, part)| names(key).map(move |name| part.clone().named(&name))).collect()
}

/// The queries that end in the work table. A member that a guard stops before it is routed is in no other count.
fn outcomes(cx: &SqlContext) -> Vec<Cte> {
    let outdated = outdated(cx);
    let versions = outdated.as_ref().map(|_| cx.own_column(OUTDATED, VERSIONS));
    let row = |key, outcome: Expr, versions: Expr| {
        Select::stacked(
            [named_key(cx, key), vec![outcome.named(&cx.own(OUTCOME)), versions.named(&cx.own(VERSIONS))]]
                .concat(),
        )
    };
    let outcome = conditions::outcome(cx, versions.clone().map(|versions| versions.is(">", "0")));
    let (mut queries, mut incoming) =
        classify::beside_history(cx, row(cx.key(SRC), outcome, versions.unwrap_or("0".into())));
    if let Some(outdated) = outdated {
        incoming = incoming.join(
            "LEFT JOIN",
            &outdated.name,
            OUTDATED,
            cx.same_member(cx.key(OUTDATED), cx.key(SRC)),
        );
        queries.push(outdated);
    }
    let missing =
        classify::missing_members(cx, row(cx.stored_key(CUR), classify::missing_outcome(cx), "0".into()));
    let [duplicates, two_current] =
        ["scd_duplicates", "scd_two_current"].map(|name| Select::new(["*"]).from(cx.own(name), STOPPED));
    let stopped = bracketed(union_all(duplicates, two_current));
    let sound = Select::new(["WRK.*"])
        .from(cx.own("scd_outcomes"), WRK)
        .join("LEFT JOIN", stopped, STOPPED, cx.same_member(cx.key(STOPPED), cx.key(WRK)))
        .filter([cx.is_absent(STOPPED)])
        .filter(cx.has_key(WRK));
    let why = "The first line that fits decides. Below them come the members that the source lacks";
    queries.push(Cte::new(cx.own("scd_outcomes"), why, union_all(incoming, missing)));
    queries.push(Cte::new(work::table(cx), "The members that no guard has stopped", sound));
    queries
}

fn outdated(cx: &SqlContext) -> Option<Cte> {
    cx.routing.uses(Condition::HistoryDiffers).then_some(())?;
    let differs = any_column(
        conditions::watched(cx, Condition::HistoryDiffers).map(|it| cx.column_differs(TGT, SRC, it)),
    )?;
    let select = Select::new(
        named_key(cx, cx.grouped(cx.key(SRC)))
            .into_iter()
            .chain([Expr::from("COUNT(*)").named(&cx.own(VERSIONS))]),
    )
    .from(source::table(cx), SRC)
    .join("JOIN", cx.dimension(), TGT, cx.versions_of(TGT, cx.key(SRC), cx.is_expired(TGT)))
    .filter([differs])
    .group_by(cx.by_member(cx.key(SRC)));
    Some(Cte::new(
        cx.own("scd_outdated"),
        "How many expired versions of each member would be overwritten",
        select,
    ))
}

fn is_missing(cx: &SqlContext) -> Expr {
    cx.own_column(WRK, OUTCOME).is_among([Route::Missing, Route::Kept].map(work::code).into())
}

fn totals(cx: &SqlContext) -> Vec<(String, Expr)> {
    let count = |is_counted: Option<Expr>| {
        is_counted.map_or("0".into(), |it| call!("COUNT", case([(it, "1".into())], None)))
    };
    let routed = |name: String, wanted: &dyn Fn(Route) -> bool| (name, count(work::is_routed(cx, wanted)));
    let overwritten = work::is_routed(cx, Route::is_loaded).map(|it| (it, cx.own_column(WRK, VERSIONS)));
    let mut totals =
        OUTCOMES.map(|outcome| routed(outcome.to_string(), &|route| route.outcome() == outcome)).to_vec();
    totals.extend([
        ("missing".into(), count(Some(is_missing(cx)))),
        routed("rows_inserted".into(), &|route| route.inserts(cx.model)),
        routed("rows_expired".into(), &Route::expires),
        ("history_overwritten".into(), call!("COALESCE", call!("SUM", case(overwritten, None)), "0")),
        routed("closed".into(), &|route| route == Route::Missing),
    ]);
    totals.extend(
        cx.routing.leads_to(Route::Late).then(|| routed("late_rows".into(), &|route| route == Route::Late)),
    );
    totals.extend(guards::ROUTED.map(|stop| routed(stop.column(), &|route| route == Route::Stop(stop))));
    totals
}

/// The summary's ten counts, and then one for each stop.
fn counts(cx: &SqlContext) -> Vec<(String, Expr)> {
    let total = |name: String| (name.clone(), Expr::column("TOTALS", &format!("n_{name}")));
    let rows_of = |rows: Sql| Expr::atom(bracketed(Select::new(["COUNT(*)"]).from(rows, "OFFENDERS")));
    let closed = total("closed".into()).1;
    let is_over = guards::is_over_limit(cx, closed.clone(), "LIVE.members".into());
    let rows = ["missing", "rows_inserted", "rows_expired", "history_overwritten"].map(str::to_owned);
    let mut counts = OUTCOMES.iter().map(Outcome::to_string).chain(rows).map(total).collect_vec();
    counts.extend(cx.routing.leads_to(Route::Late).then(|| total("late_rows".into())));
    counts.extend([
        (Stop::NullKey.column(), Expr::atom(bracketed(guards::null_keys(cx).selecting(["COUNT(*)"])))),
        (Stop::DuplicateKey.column(), rows_of(cx.own("scd_duplicates").into())),
        (Stop::TwoCurrent.column(), rows_of(cx.own("scd_two_current").into())),
    ]);
    counts.extend(guards::ROUTED.map(Stop::column).map(total));
    counts.extend([
        (Stop::SimilarKeys.column(), similar_keys(cx).map_or("0".into(), |keys| rows_of(bracketed(keys)))),
        (Stop::TooManyMissing.column(), is_over.map_or("0".into(), |is_over| choose(is_over, closed, "0"))),
    ]);
    counts
}
