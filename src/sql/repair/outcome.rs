//! What becomes of each row: which are merged or removed, and the numbers of those that stay.

use super::terms::{RepairContext, as_flag};
use super::versions::LIVE;
use crate::model::HousekeepingColumn::{Current, SurrogateKey, ValidFrom, ValidTo, Version};
use crate::sql::syntax::{Cte, Expr, Sql, all, any, call, case, choose, sql};

const MEMBER: &[&str] = &["is_member"];

/// Adds the queries that end in a column for each of the journal's, `is_left` and `is_changed`.
pub fn add(rx: &RepairContext, queries: &mut Vec<Cte>) {
    let mut columns = if rx.removes_rows() { with_removals(rx, queries) } else { in_place(rx) };
    let is_tied =
        all([rx.is("is_tied")].into_iter().chain(rx.asked.merge_identical.then(|| rx.is_not("joins_next"))));
    let is_unclear = as_flag(rx.is("is_unclear").or(is_tied));
    columns.push(("is_left", rx.over(call!("MAX", is_unclear), MEMBER, Vec::new())));
    rx.add(
        queries,
        "scd_outcome",
        "A member is left as it is if its repair has no single right answer",
        columns,
    );
    if rx.has(Version) {
        let number = rx.in_order(call!("ROW_NUMBER"), &["is_member", "is_removed"]);
        rx.add(queries, "scd_numbered", "The versions that stay count from 1", vec![("new_version", number)]);
    }
}

/// The rows that the repair touches.
pub fn is_touched(rx: &RepairContext) -> Vec<Expr> {
    let differs = |(purpose, old, new)| {
        rx.has(purpose).then(|| (rx.dialect.values.differs)(rx.known(old), rx.known(new)))
    };
    let columns = [
        (ValidTo, "row_end", "new_end"),
        (Current, "row_flag", "new_flag"),
        (Version, "row_version", "new_version"),
    ];
    let changes = [rx.is("is_removed"), rx.is("takes_values")]
        .into_iter()
        .chain(columns.into_iter().filter_map(differs));
    vec![rx.is("is_member"), rx.is_not("is_left"), any(changes)]
}

/// The columns that say which row a version is afterwards, from the first and the last of the rows that make it.
fn new_version(
    rx: &RepairContext,
    first: impl Fn(&'static str) -> Expr,
    last: impl Fn(&'static str) -> Expr,
) -> Vec<(&'static str, Expr)> {
    let columns = [
        rx.has(SurrogateKey).then(|| ("new_key", first("row_key"))),
        rx.has(ValidFrom).then(|| ("new_start", first("row_start"))),
        rx.has(ValidTo).then(|| ("new_end", last("mended_end"))),
    ];
    columns.into_iter().flatten().collect()
}

fn in_place(rx: &RepairContext) -> Vec<(&'static str, Expr)> {
    let mut columns = new_version(rx, |name| rx.known(name), |name| rx.known(name));
    columns.push(("new_flag", rx.known("mended_flag")));
    columns.extend(["is_removed", "takes_values", "gives_values"].map(|flag| (flag, "0".into())));
    columns
}

/// Rows that become one version form a run. A void row is in the run that its facts go to.
fn with_removals(rx: &RepairContext, queries: &mut Vec<Cte>) -> Vec<(&'static str, Expr)> {
    let is_live = || rx.is_not("is_void");
    let (starts_run, ends_run) = match rx.asked.merge_identical {
        true => {
            let joins_previous =
                call!("COALESCE", rx.in_order(call!("LAG", rx.known("joins_next")), &LIVE), "0");
            (is_live().and(joins_previous.equals("0")), is_live().and(rx.is_not("joins_next")))
        }
        false => (is_live(), is_live()),
    };
    let columns = vec![("starts_run", as_flag(starts_run)), ("ends_run", as_flag(ends_run))];
    rx.add(queries, "scd_joined", "The rows that become one version form a run", columns);

    let count = |flag| call!("SUM", rx.known(flag));
    let columns = vec![
        ("runs_started", rx.in_order(count("starts_run"), MEMBER)),
        ("runs_ended", rx.in_order(count("ends_run"), MEMBER)),
        ("runs", rx.over(count("starts_run"), MEMBER, Vec::new())),
    ];
    rx.add(queries, "scd_counted", "", columns);

    let started = rx.known("runs_started");
    let run = match rx.removes_empty() {
        true => {
            let is_replaced = case(
                [(rx.has_room(rx.known("row_start"), rx.known("latest_end")), "0".into())],
                Expr::from("1"),
            );
            let goes_forward = all([
                rx.is("is_void"),
                rx.known("runs_ended").is("<", rx.known("runs")),
                is_replaced.equals("1").or(started.clone().equals("0")),
            ]);
            let keeps_apart = started.clone().equals("0");
            let forward = rx.known("runs_ended").infix("+", "1");
            case([(goes_forward, forward), (keeps_apart, apart(rx))], started)
        }
        false => choose(rx.is("is_void"), apart(rx), started),
    };
    let why =
        "A void row that is removed belongs to the run that is valid at its start, or else to the nearest";
    rx.add(queries, "scd_runs", why, vec![("run", run)]);

    let edge = |name, direction: &str| {
        let order: Vec<Sql> = vec![rx.known("is_void").into(), sql![rx.known("place"), direction]];
        rx.over(call!("FIRST_VALUE", rx.known(name)), &["is_member", "run"], order)
    };
    let mut columns = new_version(rx, |name| edge(name, ""), |name| edge(name, " DESC"));
    columns.extend([
        ("new_flag", rx.over(call!("MAX", rx.known("mended_flag")), &["is_member", "run"], Vec::new())),
        ("is_removed", as_flag(rx.is_not("starts_run").and(rx.known("run").is(">", "0")))),
        ("takes_values", as_flag(rx.is("starts_run").and(rx.is_not("ends_run")))),
        ("gives_values", as_flag(rx.is("ends_run").and(rx.is_not("starts_run")))),
    ]);
    columns
}

/// A run of its own, for a void row that stays.
fn apart(rx: &RepairContext) -> Expr {
    Expr::from("0").infix("-", rx.known("place"))
}
