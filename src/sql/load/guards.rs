//! The checks that stop a load before its first write. Each is a query for its offenders.

use super::{classify, source, work};
use crate::model::MaxMissing;
use crate::rules::{Route, Stop};
use crate::sql::context::{CUR, SRC, SqlContext, WRK};
use crate::sql::dialect::{Failure, Guard};
use crate::sql::syntax::{Expr, Select, Sql, all, any, any_column, bracketed, call, exists, lines, sql};

/// The stops that are routes of a member, in the order in which they are reported.
pub const ROUTED: [Stop; 3] = [Stop::OpenButNotCurrent, Stop::LateData, Stop::FixedChanged];

const CASE_CHECK: Failure =
    Failure { code: "case-check", cause: "lower() knows only ASCII here; load an extension such as ICU" };

pub fn case_check(cx: &SqlContext) -> Option<Guard> {
    let (needs_unicode, columns) = (cx.dialect.text.needs_unicode?, cx.model.columns.iter());
    let texts =
        columns.filter(|column| column.ignores_case()).map(|it| needs_unicode(cx.column(SRC, &it.name)));
    let knows_only_ascii = (cx.dialect.text.lower)("'\u{c5}'".into()).is("<>", "'\u{e5}'");
    let offenders = Select::one().from(source::table(cx), SRC).filter([knows_only_ascii, any_column(texts)?]);
    Some(Guard::new(CASE_CHECK, offenders))
}

pub fn on_data(cx: &SqlContext) -> Vec<Guard> {
    let routed = |stop| Some(Guard::new(stop, work::routed(cx, |route| route == Route::Stop(stop))?));
    let new_members = work::routed(cx, |route| route == Route::New);
    let similar = new_members.and_then(|new| similar_keys(cx, new, work::routed(cx, Route::is_missing)));
    let closing = work::routed(cx, |route| route == Route::Missing);
    let guards = [
        Guard::new(Stop::NullKey, null_keys(cx)),
        duplicate_key(cx),
        Guard::new(Stop::TwoCurrent, two_current(cx)),
    ];
    (guards.into_iter().chain(ROUTED.into_iter().filter_map(routed)))
        .chain(on_missing(cx, similar, closing))
        .collect()
}

/// `closing` has the members that the load would close.
pub fn on_missing(
    cx: &SqlContext,
    similar: Option<Sql>,
    closing: Option<Select>,
) -> impl Iterator<Item = Guard> {
    let too_many = closing.and_then(|closing| too_many_missing(cx, closing));
    (similar.map(|offenders| Guard::new(Stop::SimilarKeys, offenders)).into_iter())
        .chain(too_many.map(|offenders| Guard::new(Stop::TooManyMissing, offenders)))
}

pub fn null_keys(cx: &SqlContext) -> Select {
    Select::one().from(source::table(cx), SRC).filter([any(cx.key(SRC).into_iter().map(Expr::is_null))])
}

pub fn duplicate_key(cx: &SqlContext) -> Guard {
    let mut offenders = repeated_keys(cx, source::table(cx).into());
    if source::may_repeat(cx) {
        // Whole rows are compared only if some key repeats, which keeps the usual case quick.
        let rows = Select::new(["*"]).distinct(true).from(source::table(cx), SRC).filter([exists(offenders)]);
        offenders = repeated_keys(cx, bracketed(rows));
    }
    Guard::new(Stop::DuplicateKey, offenders)
}

/// A group for each key that several of these rows (`SRC`) have.
pub fn repeated_keys(cx: &SqlContext, rows: Sql) -> Select {
    Select::one().from(rows, SRC).group_by(cx.by_member(cx.key(SRC))).having(several())
}

/// A group for each member (`CUR`) with several current versions.
pub fn two_current(cx: &SqlContext) -> Select {
    current_versions(cx).group_by(cx.by_stored_member(CUR)).having(several())
}

pub fn current_versions(cx: &SqlContext) -> Select {
    Select::one().from(cx.dimension(), CUR).filter(cx.is_current(CUR)).filter(cx.is_member(CUR))
}

fn several() -> Expr {
    Expr::from("COUNT(*)").is(">", "1")
}

/// The keys that a new member (`WRK`) and a missing one share, once case and edge spaces are set aside.
/// `missing` has those members as `WRK`, if a query has already found them.
pub fn similar_keys(cx: &SqlContext, new: Select, missing: Option<Select>) -> Option<Sql> {
    cx.keys.iter().find(|key| key.stops_on_similar())?;
    let folded = |key: Vec<Expr>| {
        cx.parts(key).map(|(key, part)| {
            let part =
                if key.stops_on_similar() { call!("LOWER", (cx.dialect.text.trim)(part)) } else { part };
            if cx.shell.is_some() { part.into() } else { part.named(&cx.quoted(&key.name)) }
        })
    };
    let missing = match missing {
        Some(missing) => missing.selecting(folded(cx.key(WRK))),
        None => classify::missing_members(cx, Select::new(folded(cx.stored_key(CUR)))),
    };
    let [new, missing] = [new.selecting(folded(cx.key(WRK))), missing].map(Select::compact);
    Some(lines([new, sql![cx.dialect.statements.intersect], missing]))
}

fn too_many_missing(cx: &SqlContext, closing: Select) -> Option<Select> {
    let is_over = is_over_limit(cx, "CLOSING.members".into(), "LIVE.members".into())?;
    let closing = closing.selecting(["COUNT(*) AS members"]);
    let counts = Select::one().from(bracketed(closing), "CLOSING");
    Some(counts.join("CROSS JOIN", bracketed(live_members(cx)), "LIVE", Vec::new()).filter([is_over]))
}

pub fn live_members(cx: &SqlContext) -> Select {
    Select::new(["COUNT(*) AS members"]).from(cx.dimension(), CUR).filter(cx.is_live_member(CUR))
}

/// `MaxMissing::is_exceeded` over two counts; `None` where there is no limit.
pub fn is_over_limit(cx: &SqlContext, closing: Expr, live: Expr) -> Option<Expr> {
    let rules = &cx.model.rules;
    let limit = Some(rules.max_missing).filter(|limit| rules.closes_missing() && !limit.is_off())?;
    // As decimals, because the products can overflow SQL Server's counts.
    let decimal = |number: u32| Expr::atom(format!("{number}.0"));
    let is_over_share = closing
        .clone()
        .times(decimal(MaxMissing::WHOLE))
        .is(">", live.clone().times(decimal(limit.basis_points)));
    let closes_all = all([closing.clone().is(">", "0"), closing.clone().equals(live)]);
    Some(closes_all.or(closing.is(">", MaxMissing::ALWAYS_ALLOWED).and(is_over_share)))
}
