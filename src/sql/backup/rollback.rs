//! Restores the dimension from its backup, and undoes the migration.
//!
//! It changes the rows in place, so the table keeps its grants, its identity and the foreign keys to it.

use anyhow::Result;
use itertools::Itertools;

use super::copies::{self, BAK, FACT, Partnered};
use super::{stops, whole};
use crate::migration::{Migration, new_name, old_name};
use crate::model::HousekeepingColumn::SurrogateKey;
use crate::model::TableColumn;
use crate::sql::context::{Alias, SqlContext, TGT};
use crate::sql::ddl::{indexes, migrate};
use crate::sql::dialect::{Alterations, Failure, Guard, Transaction};
use crate::sql::load::statements::{self, Assignment, Update};
use crate::sql::request::Request;
use crate::sql::script::{self, Action, Step};
use crate::sql::syntax::{Expr, Select, Sql, all, comment, lines, sql, union_all};
use crate::words::same_name;

const NEWER_FACTS: Failure = Failure {
    code: "newer-facts",
    cause: "a fact points at a row that the backup lacks; delete such facts or point them at an older version first",
};
const REPEATED_KEY: Failure = Failure {
    code: "repeated-key",
    cause: "two rows have one key, so they cannot be matched with the backup",
};

struct Rollback<'a> {
    /// The table as it is.
    now: &'a SqlContext<'a>,
    /// The table as it was, and is again once its columns are changed back.
    cx: &'a SqlContext<'a>,
    migration: &'a Migration,
    backup: String,
    /// The backup's columns, as far as they are known.
    columns: Vec<String>,
}

pub fn rollback(now: &SqlContext, request: &Request) -> Result<Sql> {
    let (migration, stored) = (&request.migration, request.migration.stored_model(now.model));
    let (cx, name) = (&SqlContext::new(&stored, request), whole::name(now, migration));
    let named =
        cx.layout.iter().map(|column| &column.name).chain(&migration.unused).chain(&request.stored_columns);
    let is_added = |name: &str| migration.added.iter().any(|it| same_name(&it.name, name));
    let columns =
        named.filter(|name| !is_added(name)).map(|name| old_name(&migration.renamed, name).to_owned());
    let columns = columns.unique_by(|name| name.to_lowercase()).collect();
    let rollback = Rollback { now, cx, migration, backup: copies::table(cx, &name), columns };
    let title = format!(
        "Restore {} from {name}, and then drop that backup. Every load since the backup is undone.",
        stored.table
    );
    let notes = rollback.notes().into_iter().map(|note| comment(&note));
    Ok(script::with_header(cx, &title, notes, script::in_shell(cx, Vec::new(), &rollback.steps()?)))
}

impl Rollback<'_> {
    fn alters_in_transaction(&self) -> bool {
        self.cx.dialect.statements.transaction == Transaction::Anything
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = vec![
            "It needs the table that `--part backup` made. To undo a repair, use `--part repair-rollback`."
                .to_owned(),
        ];
        if self.now.model.facts.is_empty() && self.now.has(SurrogateKey) {
            notes.push("The model lists no facts, so only a foreign key keeps this from deleting a row that a fact points at.".into());
        }
        if !self.alters_in_transaction() && !self.columns_back().is_empty() {
            notes.push(
                "An ALTER TABLE commits by itself: if a later step fails, run the rest again without it."
                    .into(),
            );
        }
        let kept = self.migration.retyped.iter().filter(|_| !self.alters_in_transaction());
        notes.extend(kept.map(|(_, old)| format!("{} keeps its wider type.", old.name)));
        notes
    }

    fn steps(&self) -> Result<Vec<Step>> {
        let (cx, migration) = (self.cx, self.migration);
        let retypes = self.retypes()?;
        let remakes_indexes = migrate::remakes_indexes(self.now, migration, !retypes.is_empty());
        let mut writes = Vec::from_iter(indexes::drop(cx).filter(|_| remakes_indexes));
        writes.extend(self.columns_back());

        let mut rows = vec![self.delete_added()];
        if !retypes.is_empty() {
            rows.extend(self.restore_values("The old values fit the old types", self.as_retyped()));
            rows.extend(retypes);
        }
        rows.extend(self.restore_values("Give the other rows their old values", self.old_values()));
        rows.push(copies::insert_again(cx, &self.columns, self.removed_rows()));
        rows.extend(if remakes_indexes { indexes::create(cx)? } else { Vec::new() });
        match migration.is_empty() {
            true => writes.extend(rows),
            false => writes.push(Step::new(
                "These are compiled only once the columns are as they were",
                Action::Late(rows),
            )),
        }

        let (guards, drops) = (self.guards(), self.drops());
        if cx.dialect.statements.may_carry_on {
            return Ok(stops::at_the_end(cx, &guards, writes, self.differences(), drops));
        }
        let guards = (!guards.is_empty()).then(|| {
            Step::new("Stop before any change if the table cannot be restored", Action::Guards(guards))
        });
        Ok(guards.into_iter().chain(writes).chain(drops).collect())
    }

    /// Whether a member has one row in both tables, and nothing else tells the rows apart.
    fn matches_by_member(&self) -> bool {
        !(self.cx.has(SurrogateKey)
            || self.cx.keeps_history()
            || self.now.keeps_history()
            || self.migration.changes_key)
    }

    /// Whether a row (`TGT`) is one of the backup's. `None` if nothing says so, and every row is replaced.
    fn is_same_row(&self) -> Option<Expr> {
        let cx = self.cx;
        match cx.housekeeping_name(SurrogateKey) {
            Some(key) => Some(Expr::column(TGT, &key).equals(Expr::column(BAK, &key))),
            None => self.matches_by_member().then(|| cx.stored_has_key(TGT, cx.stored_key(BAK))),
        }
    }

    /// The column that is never NULL on a row which `is_same_row` has matched.
    fn identity(&self, alias: Alias) -> Option<Expr> {
        let member = || Some(self.cx.column(alias, &self.cx.keys.first()?.name));
        self.cx.housekeeping(alias, SurrogateKey).or_else(member)
    }

    fn added_rows(&self) -> Option<Partnered> {
        let (on, unless_found) = (self.is_same_row()?, self.identity(BAK));
        Some(Partnered { table: self.backup.clone(), alias: BAK, on, unless_found })
    }

    /// The rows that are deleted, before any column is changed back. If in doubt, every row.
    fn doomed_rows(&self, can_tell: bool) -> Select {
        let (table, added) = (self.now.dimension(), self.added_rows().filter(|_| can_tell));
        added.map_or_else(|| Select::one().from(&table, TGT), |added| added.rows(&table))
    }

    fn removed_rows(&self) -> Select {
        let rows = Select::one().from(&self.backup, BAK);
        match self.is_same_row() {
            Some(same) => rows
                .join("LEFT JOIN", self.cx.dimension(), TGT, vec![same])
                .filter(self.identity(TGT).map(Expr::is_null)),
            None => rows,
        }
    }

    fn guards(&self) -> Vec<Guard> {
        let (now, cx) = (self.now, self.cx);
        let repeated = |cx: &SqlContext, table: &str, alias: Alias| {
            let (groups, known) = match self.cx.housekeeping(alias, SurrogateKey) {
                Some(key) => (vec![key.clone()], vec![key.is_not_null()]),
                None => (cx.by_stored_member(alias), cx.has_key(alias)),
            };
            Select::one()
                .from(table, alias)
                .filter(known)
                .group_by(groups)
                .having(Expr::from("COUNT(*)").is(">", "1"))
        };
        let repeated = self
            .is_same_row()
            .map(|_| union_all(repeated(cx, &self.backup, BAK), repeated(now, &now.dimension(), TGT)));
        let newer_facts = now.model.facts.iter().filter_map(|facts| {
            let on = vec![now.column(FACT, &facts.key).equals(now.housekeeping(TGT, SurrogateKey)?)];
            // Keys that the migration made go with their column.
            let rows = self.doomed_rows(!self.migration.adds_housekeeping(SurrogateKey));
            Some(Sql::from(rows.join("JOIN", now.table_name(&facts.table), FACT, on)))
        });
        let known =
            self.columns.iter().chain(now.layout.iter().map(|it| &it.name)).unique().cloned().collect_vec();
        let guards = [
            repeated.map(|offenders| Guard::new(REPEATED_KEY, offenders)),
            newer_facts.reduce(union_all).map(|offenders| Guard::new(NEWER_FACTS, offenders)),
            copies::cascade(now, self.doomed_rows(cx.has(SurrogateKey) || self.migration.renamed.is_empty())),
            copies::unknown_columns(cx, &known, self.removed_rows()),
        ];
        guards.into_iter().flatten().collect()
    }

    fn columns_back(&self) -> Vec<Step> {
        let (cx, Migration { added, renamed, .. }) = (self.cx, self.migration);
        let table = cx.dimension();
        // An engine that maps columns to rename one also does so to drop one.
        let renames = !added.is_empty() || !renamed.is_empty();
        let allow = migrate::allow(cx, &Alterations { added: Vec::new(), renames, retyped: Vec::new() });
        let drops = added.iter().map(|column| {
            Step::define(
                "The migration added it",
                format!("ALTER TABLE {table} DROP COLUMN {}", cx.quoted(&column.name)),
            )
        });
        let renames = renamed.iter().map(|(old, new)| {
            Step::define(
                "The migration renamed it",
                (cx.dialect.tables.rename_column)(cx.dialect, &table, new, old),
            )
        });
        allow.into_iter().chain(drops).chain(renames).collect()
    }

    /// The other engines change a type only to a wider one, which holds the old values too.
    fn retypes(&self) -> Result<Vec<Step>> {
        let retyped = self.migration.retyped.iter().filter(|_| self.alters_in_transaction());
        let back = |(new, old): &(TableColumn, TableColumn)| migrate::retype(self.cx, old, new);
        retyped.map(back).flatten_ok().map_ok(|(_, step)| step).collect()
    }

    fn delete_added(&self) -> Step {
        let (why, delete) = match self.added_rows() {
            Some(added) => {
                ("Delete the rows that were added since", added.delete(self.cx, &self.cx.dimension()))
            }
            None => (
                "No key tells the versions apart, so every row is replaced",
                format!("DELETE FROM {} WHERE 1 = 1", self.cx.dimension()).into(),
            ),
        };
        Step::new(why, Action::Write(delete, None))
    }

    fn as_retyped(&self) -> Vec<Assignment> {
        let cast = |(new, old): &(TableColumn, TableColumn)| {
            let value =
                self.cx.column(BAK, &old.name).cast(&self.now.type_name(new.value_type, &new.declared));
            (self.cx.quoted(&old.name), value)
        };
        self.migration.retyped.iter().filter(|(_, old)| !self.identifies(&old.name)).map(cast).collect()
    }

    fn old_values(&self) -> Vec<Assignment> {
        let changeable = self.columns.iter().filter(|name| !self.identifies(name));
        changeable.map(|name| (self.cx.quoted(name), self.cx.column(BAK, name))).collect()
    }

    /// No load changes such a column, and to set an indexed one is to delete its row on some engines.
    fn identifies(&self, name: &str) -> bool {
        let name_now = new_name(&self.migration.renamed, name);
        let is_retyped = self.migration.retyped.iter().any(|(new, _)| same_name(&new.name, name_now));
        self.cx.model.housekeeping.name(SurrogateKey) == Some(name)
            || (!is_retyped && self.now.keys.iter().any(|key| same_name(&key.name, name_now)))
    }

    fn restore_values(&self, why: &'static str, set: Vec<Assignment>) -> Option<Step> {
        let on = vec![all([self.is_same_row().filter(|_| !set.is_empty())?])];
        let update = Update::new(why, (self.backup.clone(), BAK), Vec::new(), set);
        Some(statements::update_table(self.cx, &self.cx.dimension(), "", &update, on))
    }

    /// The rows that only one of the two tables has.
    fn differences(&self) -> Vec<Sql> {
        let rows = |table: String| {
            Select::new(self.columns.iter().map(|it| self.cx.column(TGT, it))).from(table, TGT).compact()
        };
        let [stored, copied] = [self.cx.dimension(), self.backup.clone()].map(rows);
        [[&stored, &copied], [&copied, &stored]]
            .map(|[these, those]| lines([these, &sql!["EXCEPT"], those]))
            .into()
    }

    /// Either would keep the release from being run again.
    fn drops(&self) -> Vec<Step> {
        let erased = (!self.migration.erased.is_empty()).then(|| {
            (
                "The past values that the migration copied are back",
                format!("DROP TABLE IF EXISTS {}", migrate::erased_values(self.now)),
            )
        });
        let backup = ("The table now holds what the backup did", format!("DROP TABLE {}", self.backup));
        let action = match self.cx.dialect.statements.transaction {
            Transaction::Anything | Transaction::Nothing => Action::Define,
            Transaction::Temporaries | Transaction::Writes => Action::Afterwards,
        };
        erased.into_iter().chain([backup]).map(|(why, drop)| Step::new(why, action(drop.into()))).collect()
    }
}
