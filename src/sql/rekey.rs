//! Points each fact at the version of its member that was valid at its time.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::context::{Alias, SqlContext, TGT};
use super::load::statements::{Update, update_from};
use super::script::{self, Action, Step};
use super::syntax::{Expr, Select, Sql, any, bracketed, case, choose, comment, not, window};
use crate::model::HousekeepingColumn::{SurrogateKey, ValidFrom, ValidTo};
use crate::model::{End, FactTable, FactTime, Grain};
use crate::value::ValueType::{Date, Integer, Timestamp};

const FACT: Alias = "FACT";
/// The version that a fact points at, and one that it should.
const OLD: Alias = "WRONG";
const NEW: Alias = "VALID";
const FIX: Alias = "FIX";

pub fn rekey(cx: &SqlContext) -> Result<Sql> {
    let model = cx.model;
    ensure!(
        model.facts.iter().any(|facts| facts.time.is_some()),
        "there are no facts to rekey; list a table under `facts` in the model, with its `key` and its `time`"
    );
    ensure!(
        cx.has(ValidFrom) && cx.has(ValidTo),
        "nothing says when a version was valid; add `valid_from` and `valid_to` under `housekeeping`"
    );
    let step = |facts: &FactTable| {
        let why = format!("Rekey {} by its {}", facts.name, facts.time.as_ref()?.name);
        Some(Step::new(why, Action::Write(update(cx, facts, facts.time.as_ref()?), None)))
    };
    let undated = model.facts.iter().filter(|facts| facts.time.is_none());
    let notes = [
        "Run it after the load. A second run changes nothing.".to_owned(),
        "A fact keeps its key if no version has that key, or if its member had no version at its time."
            .to_owned(),
    ];
    let notes =
        notes.into_iter().chain(undated.map(|it| format!("{} has no `time`, so it is left out.", it.name)));
    let title = format!("Point facts at the version of {} that was valid at their time", model.table);
    let steps = model.facts.iter().filter_map(step).collect_vec();
    Ok(script::with_header(
        cx,
        &title,
        notes.map(|note| comment(&note)),
        script::in_shell(cx, Vec::new(), &steps),
    ))
}

/// Facts need have no key of their own, so those with one surrogate key and one time are changed together.
fn update(cx: &SqlContext, facts: &FactTable, time: &FactTime) -> Sql {
    let is_same_fact = cx
        .column(TGT, &facts.key)
        .equals(Expr::column(FIX, "old_key"))
        .and(cx.column(TGT, &time.name).equals(Expr::column(FIX, "fact_time")));
    let on = vec![is_same_fact.and(Expr::column(FIX, "choice").equals("1"))];
    let set = vec![(cx.quoted(&facts.key), Expr::column(FIX, "new_key"))];
    let (table, fixes) = (cx.table_name(&facts.table), bracketed(fixes(cx, facts, time)));
    let update = Update::new("", (String::new(), FIX), Vec::new(), set);
    update_from(cx, &table, cx.dialect.statements.on_conflict, fixes, &update, on)
}

/// Each misplaced fact beside the versions that were valid at its time, of which the earliest is the first choice.
fn fixes(cx: &SqlContext, facts: &FactTable, time: &FactTime) -> Select {
    let key = |alias| cx.column(alias, cx.model.housekeeping.name(SurrogateKey).unwrap_or_default());
    let [old_key, fact_time] = ["old_key", "fact_time"].map(|name| Expr::column(FACT, name));
    let order = cx.housekeeping(NEW, ValidFrom).into_iter().chain([key(NEW)]);
    let choice = window("ROW_NUMBER()", vec![old_key.clone(), fact_time.clone()], order);
    let columns =
        [old_key.clone().into(), fact_time.into(), key(NEW).named("new_key"), choice.named("choice")];
    // NOT would leave out a fact for which the test is NULL.
    let is_wrong = choose(was_valid(cx, OLD, time), "0", "1").equals("1");
    Select::stacked(columns)
        .from(bracketed(dated(cx, facts, time)), FACT)
        .join(
            "JOIN",
            cx.dimension(),
            OLD,
            [key(OLD).equals(old_key)].into_iter().chain(cx.is_member(OLD)).collect(),
        )
        .join("JOIN", cx.dimension(), NEW, cx.versions_of(NEW, cx.stored_key(OLD), []))
        .filter([is_wrong, was_valid(cx, NEW, time)])
}

/// The facts that have a time, with that time in the forms in which it meets a start and an end.
fn dated(cx: &SqlContext, facts: &FactTable, time: &FactTime) -> Select {
    let (key, own) = (cx.column(TGT, &facts.key), cx.column(TGT, &time.name));
    let mut columns = vec![key.named("old_key"), own.clone().named("fact_time")];
    if time.stored_as != Some(Integer) {
        let exact = (cx.dialect.time.widened)(own.clone());
        columns.push(cx.housekeeping_time(ValidFrom, exact.clone(), Timestamp).named("exact_time"));
        columns.push(cx.as_stored(cx.at_grain(exact.clone(), Timestamp)).named("time_at_grain"));
        let whole_day = case([(is_midnight(cx, exact.clone()), day(cx, exact))], None);
        columns.extend(meets_timestamps_as_a_date(cx, time).then(|| whole_day.named("whole_day")));
    }
    Select::stacked(columns).from(cx.table_name(&facts.table), TGT).filter([own.is_not_null()])
}

fn meets_timestamps_as_a_date(cx: &SqlContext, time: &FactTime) -> bool {
    time.may_be_a_date() && cx.model.timeline.stored_type() == Timestamp
}

/// A date fits every version that was valid at some time of that day.
fn was_valid(cx: &SqlContext, version: Alias, time: &FactTime) -> Expr {
    let (housekeeping, timeline) = (&cx.model.housekeeping, &cx.model.timeline);
    let [start, end] =
        [ValidFrom, ValidTo].map(|it| cx.column(version, housekeeping.name(it).unwrap_or_default()));
    let plain = |stored: &Expr| cx.interval_time(stored.clone(), ValidFrom).0;
    let (fact, before) =
        (|name| Expr::column(FACT, name), if timeline.end == End::Inclusive { "<=" } else { "<" });
    let is_date = meets_timestamps_as_a_date(cx, time);

    let (has_begun, goes_on) = if time.stored_as == Some(Integer) {
        // A date key such as -1 is no date, so it is the interval that is converted.
        let number = |stored: &Expr| match timeline.stored_type() {
            Integer => stored.clone(),
            _ => (cx.dialect.time.day_number)(plain(stored)),
        };
        let ends_that_day = (is_date && timeline.end == End::Exclusive)
            .then(|| fact("fact_time").equals(number(&end)).and(not(is_midnight(cx, plain(&end)))));
        let ends_later = fact("fact_time").is(before, number(&end));
        (fact("fact_time").is(">=", number(&start)), any([ends_later].into_iter().chain(ends_that_day)))
    } else {
        let begins_that_day = is_date.then(|| fact("whole_day").equals(day(cx, plain(&start))));
        let began_before = fact("exact_time").is(">=", &start);
        (any([began_before].into_iter().chain(begins_that_day)), fact("time_at_grain").is(before, &end))
    };
    start.is_null().or(has_begun).and(end.is_null().or(goes_on))
}

fn day(cx: &SqlContext, time: Expr) -> Expr {
    (cx.dialect.time.cut)(time, Timestamp, Grain::Day)
}

fn is_midnight(cx: &SqlContext, time: Expr) -> Expr {
    (cx.dialect.time.cut)(day(cx, time.clone()), Date, Grain::Microsecond).equals(time)
}
