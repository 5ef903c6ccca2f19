//! The statements of a repair that change the facts and the dimension, from the journal.

use super::journal::NUMBER;
use super::terms::{RepairContext, is_clear, is_set};
use crate::model::FactTable;
use crate::model::HousekeepingColumn::{Current, SurrogateKey, ValidTo, Version};
use crate::sql::backup::copies::{self, BAK, FACT, Partnered};
use crate::sql::context::TGT;
use crate::sql::dialect::{Failure, Guard};
use crate::sql::load::statements::{self, Assignment, Update};
use crate::sql::script::{Action, Step};
use crate::sql::syntax::{Expr, Select, all, case, clause, lines, not};
use crate::value::ValueType;

const STILL_REFERENCED: Failure = Failure {
    code: "not-removed",
    cause: "a row could not be removed; list every table that points at it under facts",
};

impl RepairContext<'_> {
    /// Changes the rows (`TGT`) of `table` that `on` joins to one of `rows` (`BAK`).
    pub fn update(
        &self,
        why: &'static str,
        table: &str,
        rows: String,
        on: Vec<Expr>,
        set: Vec<Assignment>,
    ) -> Option<Step> {
        let update = Some(Update::new(why, (rows, BAK), Vec::new(), set)).filter(|it| !it.set.is_empty())?;
        let on_conflict = self.dialect.statements.on_conflict;
        // All of it is the join, because a MERGE fails if a row joins several others.
        Some(statements::update_table(self, table, on_conflict, &update, vec![all(on)]))
    }

    pub fn update_dimension(&self, why: &'static str, on: Vec<Expr>, set: Vec<Assignment>) -> Option<Step> {
        self.update(why, &self.dimension(), self.own_rows(&self.journal()), on, set)
    }

    /// The rows that end up expired, and then those that end up current. An index that allows a member one
    /// current version checks each row as it is written.
    pub fn in_turns(&self) -> Vec<Option<Expr>> {
        let flag = || self.noted("new_flag");
        match self.dialect.tables.indexes.as_ref().is_some_and(|it| it.create.is_some()) {
            true => vec![Some(flag().is("<>", "1")), Some(is_set(flag()))],
            false => vec![None],
        }
    }

    pub fn copied_values(&self) -> Vec<Assignment> {
        self.latest_values().map(|it| (self.quoted(&it.name), self.column(BAK, &it.name))).collect()
    }
}

pub fn steps(rx: &RepairContext) -> Vec<Step> {
    let mut steps = Vec::new();
    if rx.removes_rows() {
        let rows =
            Select::one().from(rx.own_rows(&rx.journal()), BAK).filter([is_set(rx.noted("is_removed"))]);
        let guard = copies::cascade(rx, rows).map(|guard| Action::Guards(vec![guard]));
        steps.extend(guard.map(|guard| Step::new("Stop if a removal would reach into another table", guard)));
        let dimension = (rx.dimension(), TGT);
        steps.push(rx.copy_for_removal(
            "Keep the rows that are removed",
            rx.removed_rows(),
            Vec::new(),
            dimension,
            rx.is_same_row(TGT, BAK),
        ));
        steps.extend(rx.model.facts.iter().filter_map(|facts| repoint(rx, facts)).flatten());
        steps.push(remove(rx));
    }
    let whys = ["Mend the versions", "Then those that are current"];
    steps.extend(rx.in_turns().into_iter().zip(whys).filter_map(|(turn, why)| {
        let on = [rx.is_same_row(TGT, BAK), is_clear(rx.noted("is_removed"))].into_iter().chain(turn);
        rx.update_dimension(why, on.collect(), mended(rx))
    }));
    if rx.asked.merge_identical {
        let on = vec![rx.is_new_row(), is_set(rx.noted("gives_values"))];
        steps.extend(rx.update_dimension(
            "A merged version has the latest values of the other columns",
            on,
            rx.copied_values(),
        ));
    }
    steps.extend(still_referenced(rx));
    steps.extend(commits_facts_first(rx).map(|_| {
        let why = "Only now does a foreign key let go of the rows that the facts pointed at";
        Step::new(why, Action::Afterwards(removed(rx).delete(rx, &rx.dimension())))
    }));
    steps
}

fn mended(rx: &RepairContext) -> Vec<Assignment> {
    let flag = rx.housekeeping(TGT, Current).zip(rx.flag_state(TGT)).map(|(stored, state)| {
        let new = rx.noted("new_flag");
        case([(state.equals(&new), stored), (is_set(new), rx.current_flag(true))], rx.current_flag(false))
    });
    let values = [(ValidTo, rx.new_value(ValidTo)), (Current, flag), (Version, rx.new_value(Version))];
    values.into_iter().filter_map(|(purpose, value)| rx.housekeeping_name(purpose).zip(value)).collect()
}

fn repoint(rx: &RepairContext, facts: &FactTable) -> Option<[Step; 2]> {
    let (table, old_key, new_key) =
        (rx.table_name(&facts.table), rx.housekeeping(BAK, SurrogateKey)?, rx.new_value(SurrogateKey)?);
    let backup = rx.copy_for_removal(
        "Back up the facts that point at a removed row",
        rx.repointed(facts),
        vec![rx.own_column(BAK, NUMBER).into(), new_key.clone().into()],
        (table.clone(), FACT),
        rx.column(FACT, &facts.key).equals(&old_key),
    );
    let on = vec![rx.column(TGT, &facts.key).equals(old_key), is_set(rx.noted("is_removed"))];
    let set = vec![(rx.quoted(&facts.key), new_key)];
    Some([
        backup,
        rx.update("Point them at the version that stays", &table, rx.own_rows(&rx.journal()), on, set)?,
    ])
}

fn removed(rx: &RepairContext) -> Partnered {
    let on = rx.is_same_row(TGT, BAK).and(is_set(rx.noted("is_removed")));
    Partnered { table: rx.own_rows(&rx.journal()), alias: BAK, on, unless_found: None }
}

/// Whether a foreign key points at the dimension, on an engine where it holds on to a row until the commit.
pub fn commits_facts_first(rx: &RepairContext) -> Option<Expr> {
    let has_foreign_key = rx.dialect.statements.holds_referenced_rows?;
    let name = rx.literal(ValueType::TEXT, Some(rx.model.table.bare()));
    (rx.removes_rows() && !rx.model.facts.is_empty()).then(|| has_foreign_key(name))
}

fn remove(rx: &RepairContext) -> Step {
    let delete =
        lines([removed(rx).delete(rx, &rx.dimension()), clause("AND", commits_facts_first(rx).map(not))]);
    Step::new("Remove the rows", Action::Write(delete, Some("rows_removed")))
}

/// A foreign key fails only the one statement there, and a client may carry on.
fn still_referenced(rx: &RepairContext) -> Option<Step> {
    let offenders = removed(rx).rows(&rx.dimension());
    let is_needed = rx.dialect.statements.may_carry_on && rx.removes_rows() && rx.has(SurrogateKey);
    is_needed.then(|| {
        Step::new(
            "Undo all of it if a row is still there",
            Action::Guards(vec![Guard::new(STILL_REFERENCED, offenders)]),
        )
    })
}
