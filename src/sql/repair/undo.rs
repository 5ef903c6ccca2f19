//! The rollback of the latest repair, from the journal.

use itertools::Itertools;

use super::journal::{NUMBER, THIS_REPAIR};
use super::terms::{RepairContext, as_flag, equal_or_null, is_clear, is_set};
use crate::model::HousekeepingColumn::{Current, SurrogateKey, ValidFrom, ValidTo, Version};
use crate::model::{Column, FactTable};
use crate::sql::backup::copies::{self, BAK, FACT, Partnered};
use crate::sql::context::{Alias, TGT};
use crate::sql::dialect::{Failure, Guard, Transaction};
use crate::sql::script::{Action, Step};
use crate::sql::syntax::{Expr, Select, Sql, all, any, any_column, bracketed, call, union_all};

/// A row of the journal, where `BAK` is a removed row.
const LOG: Alias = "LOG";

const NO_REPAIR: Failure = Failure { code: "no-repair", cause: "no repair of this table is backed up" };
const CHANGED_SINCE: Failure = Failure {
    code: "changed-since",
    cause: "a repaired row has changed since, or a removed key is in use again; roll back the later loads first",
};
const LOOKALIKE_FACTS: Failure = Failure {
    code: "lookalike-facts",
    cause: "a repointed fact cannot be told from another; give its table an id under facts and generate this script again",
};

/// `columns` are the dimension's, as far as they are known.
pub fn steps(rx: &RepairContext, columns: &[String]) -> Vec<Step> {
    let mut steps = rx.create_journals(true);
    steps.push(rx.number_step("The latest repair", 0));
    let guards = [
        Some(Guard::new(
            NO_REPAIR,
            Select::one().from(rx.temporary(THIS_REPAIR), BAK).filter([is_clear(rx.own_column(BAK, NUMBER))]),
        )),
        Some(Guard::new(CHANGED_SINCE, changed_since(rx))),
        rx.model
            .facts
            .iter()
            .map(|facts| lookalikes(rx, facts))
            .reduce(union_all)
            .map(|it| Guard::new(LOOKALIKE_FACTS, it)),
        copies::unknown_columns(rx, columns, missing_rows(rx)),
    ];
    steps.push(Step::new(
        "Stop before any change if the rows cannot be restored",
        Action::Guards(guards.into_iter().flatten().collect()),
    ));

    let on = vec![rx.is_new_row(), is_set(rx.noted("takes_values"))];
    steps.extend(rx.update_dimension("A merged version gets its own values back", on, rx.copied_values()));
    let old = |purpose| rx.housekeeping_name(purpose).zip(rx.housekeeping(BAK, purpose));
    let whys = ["Give the versions their old ends, flags and numbers", "Then those that the repair expired"];
    steps.extend(rx.in_turns().into_iter().rev().zip(whys).filter_map(|(turn, why)| {
        let on = [rx.is_new_row(), is_clear(rx.noted("is_removed"))].into_iter().chain(turn);
        rx.update_dimension(
            why,
            on.collect(),
            [ValidTo, Current, Version].into_iter().filter_map(old).collect(),
        )
    }));
    steps.push(copies::insert_again(rx, columns, missing_rows(rx)));
    steps.extend(rx.model.facts.iter().filter_map(|facts| point_back(rx, facts)));
    steps.extend(forget(rx));
    steps
}

/// Whether the journal's row `logged` is that of the removed row `copy`. A removed key may be used again.
fn is_removed_row(rx: &RepairContext, copy: Alias, logged: Alias) -> Expr {
    let times = [ValidFrom, ValidTo].into_iter().filter(|_| rx.has(SurrogateKey));
    let times =
        times.filter_map(|it| Some(equal_or_null(rx.housekeeping(copy, it)?, rx.housekeeping(logged, it)?)));
    let member = rx.has(SurrogateKey).then(|| rx.stored_has_key(copy, rx.stored_key(logged)));
    let is_removed = is_set(rx.own_column(logged, "scd_is_removed"));
    all([is_removed, rx.is_same_row(copy, logged)].into_iter().chain(member).chain(times))
}

fn removed_rows(rx: &RepairContext) -> Select {
    let rows = Select::one().from(rx.removed_rows(), BAK);
    rows.join("JOIN", rx.own_rows(&rx.journal()), LOG, vec![is_removed_row(rx, BAK, LOG)])
}

/// A repair that failed half-way may have left some of them in the table.
fn missing_rows(rx: &RepairContext) -> Select {
    removed_rows(rx)
        .join("LEFT JOIN", rx.dimension(), TGT, vec![rx.is_same_row(TGT, BAK)])
        .filter([rx.is_absent(TGT)])
}

fn changed_since(rx: &RepairContext) -> Sql {
    let is_as = |end: Option<Expr>, flag: Option<Expr>| {
        let end = rx.housekeeping(TGT, ValidTo).zip(end).map(|(stored, end)| equal_or_null(stored, end));
        all(end.into_iter().chain(rx.flag_state(TGT).zip(flag).map(|(stored, flag)| stored.equals(flag))))
    };
    let as_repaired = is_as(rx.new_value(ValidTo), Some(rx.noted("new_flag")));
    // Without a transaction, the repair may have failed before it came to a row.
    let as_before = (rx.dialect.statements.transaction == Transaction::Nothing)
        .then(|| is_as(rx.housekeeping(BAK, ValidTo), rx.flag_state(BAK)));
    let is_row = rx.is_row(TGT, rx.stored_key(BAK), |it| rx.housekeeping(BAK, it).filter(|_| it != ValidTo));
    let journal = || Select::one().from(rx.own_rows(&rx.journal()), BAK);
    let changed = journal()
        .join("LEFT JOIN", rx.dimension(), TGT, vec![is_row, any([as_repaired].into_iter().chain(as_before))])
        .filter([is_clear(rx.noted("is_removed")), rx.is_absent(TGT)]);
    let reused = rx.has(SurrogateKey).then(|| {
        let rows = journal().join("JOIN", rx.dimension(), TGT, vec![rx.is_same_row(TGT, BAK)]);
        rows.filter([is_set(rx.noted("is_removed")), is_clear(as_flag(is_removed_row(rx, TGT, BAK)))])
    });
    let marks = rx.marks().into_iter().filter_map(|purpose| rx.housekeeping(BAK, purpose));
    let removed_twice = removed_rows(rx)
        .group_by(rx.by_stored_member(BAK).into_iter().chain(marks).collect())
        .having(Expr::from("COUNT(*)").is(">", "1"));
    reused.into_iter().chain(overwritten_since(rx)).fold(union_all(changed, removed_twice), union_all)
}

/// The merged versions on which a load has overwritten a value, which their old rows would take back.
fn overwritten_since(rx: &RepairContext) -> Option<Select> {
    let differs = |column: &Column| rx.value_differs(rx.column(TGT, &column.name), BAK, column);
    let is_overwritten =
        any_column(rx.model.columns.iter().filter(|it| it.change.overwrites()).map(differs))?;
    let merged = Select::one().from(rx.own_rows(&rx.journal()), BAK).join(
        "JOIN",
        rx.dimension(),
        TGT,
        vec![rx.is_new_row()],
    );
    // Without a transaction, the repair may have failed before it copied the values.
    (rx.dialect.statements.transaction != Transaction::Nothing)
        .then(|| merged.filter([is_set(rx.noted("gives_values")), is_overwritten]))
}

/// Whether the fact `alias` looks like the repointed one `BAK`.
fn is_fact(rx: &RepairContext, facts: &FactTable, alias: Alias) -> Vec<Expr> {
    let (key, columns) = (rx.column(alias, &facts.key), facts.identifying_columns());
    let same = columns.map(|name| equal_or_null(rx.column(alias, name), rx.column(BAK, name)));
    [key.equals(rx.noted("new_key"))].into_iter().chain(same).collect()
}

fn looks(rx: &RepairContext, facts: &FactTable) -> Vec<Expr> {
    [rx.noted("new_key")]
        .into_iter()
        .chain(facts.identifying_columns().map(|it| rx.column(BAK, it)))
        .collect()
}

/// Facts that look alike now, and did not all point at one row.
fn lookalikes(rx: &RepairContext, facts: &FactTable) -> Sql {
    let keys = call!("COUNT", Expr::atom(format!("DISTINCT {}", rx.column(BAK, &facts.key))));
    let counts = [Expr::from("COUNT(*)").named("scd_facts"), keys.named("scd_keys")];
    let repointed = Select::new(looks(rx, facts).into_iter().map(Sql::from).chain(counts))
        .from(rx.own_rows(&rx.repointed(facts)), BAK)
        .group_by(looks(rx, facts));
    let [count, keys] = ["scd_facts", "scd_keys"].map(|name| Expr::column(BAK, name));
    Select::one()
        .from(bracketed(repointed), BAK)
        .join("JOIN", rx.table_name(&facts.table), FACT, is_fact(rx, facts, FACT))
        .group_by([looks(rx, facts), vec![count.clone(), keys.clone()]].concat())
        .having(Expr::from("COUNT(*)").is(">", count).or(keys.is(">", "1")))
        .into()
}

fn point_back(rx: &RepairContext, facts: &FactTable) -> Option<Step> {
    let old_key = rx.column(BAK, &facts.key);
    let rows = Select::new(looks(rx, facts).into_iter().chain([old_key.clone()])).distinct(true);
    let rows = bracketed(rows.from(rx.own_rows(&rx.repointed(facts)), BAK)).to_string();
    let set = vec![(rx.quoted(&facts.key), old_key)];
    rx.update(
        "Point the facts at their old versions",
        &rx.table_name(&facts.table),
        rows,
        is_fact(rx, facts, TGT),
        set,
    )
}

/// The next rollback then undoes the repair before this one.
fn forget(rx: &RepairContext) -> Vec<Step> {
    let removed = Partnered {
        table: rx.own_rows(&rx.journal()),
        alias: BAK,
        on: is_removed_row(rx, TGT, BAK),
        unless_found: None,
    };
    let numbered = |journal: String| {
        let on = rx.own_column(TGT, NUMBER).equals(rx.own_column(BAK, NUMBER));
        Partnered { table: rx.temporary(THIS_REPAIR), alias: BAK, on, unless_found: None }
            .delete(rx, &journal)
    };
    let journals = rx.model.facts.iter().map(|facts| rx.repointed(facts)).chain([rx.journal()]);
    let deletes = [removed.delete(rx, &rx.removed_rows())].into_iter().chain(journals.map(numbered));
    let whys = ["This repair's backup is used up"].into_iter().chain(std::iter::repeat(""));
    whys.zip(deletes).map(|(why, delete)| Step::new(why, Action::Write(delete, None))).collect_vec()
}
