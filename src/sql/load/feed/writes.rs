//! The work table holds whole rows, so one update and one insert write them.

use itertools::Itertools;

use super::events::IS_LIVE;
use super::points::LAST_STORED;
use super::terms::{FeedContext, word};
use super::versions::OPENS;
use super::work::{ACTION, CONFIRM, CORRECT, INSERT, IS_LAST, OLD_MARK, OVERWRITE, is_drawn, mark};
use crate::model::HousekeepingColumn::*;
use crate::model::{Change, Fill, FilledColumn, Role, TableColumn};
use crate::sql::context::{TGT, WRK};
use crate::sql::load::statements::{
    self, Assignment, Insert, Update, merge_into, when_matched, when_not_matched,
};
use crate::sql::load::writes::stamp;
use crate::sql::load::{fills, hash, work};
use crate::sql::script::{Action, Step};
use crate::sql::syntax::{Expr, choose, lines};
use crate::value::ValueType;

pub fn steps(cx: &FeedContext) -> Vec<Step> {
    let (update, insert) = (update(cx), insert(cx));
    let on = || cx.versions_of(TGT, cx.key(WRK), update.when.clone());
    let merge = |why, inserts: Vec<Expr>| {
        let merge = merge_into(cx, work::table(cx).into(), WRK, on());
        let statement = lines([merge, when_matched(Vec::new(), &update), when_not_matched(inserts, &insert)]);
        Step::new(why, Action::Write(statement, Some("rows_merged")))
    };
    // An index lets a member have one current row, so its old one must have ended before its new one comes.
    let last_stored = || cx.own_column(WRK, LAST_STORED);
    match cx.merge {
        None => vec![statements::update_on(cx, &update, on()), inserted(cx, &insert)],
        Some(_) if cx.fuses_writes() => vec![merge("Write everything in one statement", insert.when.clone())],
        Some(_) => {
            let when = [insert.when.clone(), vec![last_stored().is_not_null()]].concat();
            let further = Insert { why: "Insert the other members' new versions", when, ..insert.clone() };
            let merge =
                merge("Update the stored rows, and insert the new members", vec![last_stored().is_null()]);
            vec![merge, inserted(cx, &further)]
        }
    }
}

/// In the order in which the preview gives out surrogate keys, where the engine does that.
fn inserted(cx: &FeedContext, insert: &Insert) -> Step {
    let order = cx.key_order(cx.key(WRK)).into_iter().chain([cx.own_column(WRK, OPENS)]);
    statements::insert_in_order(cx, insert, order.collect())
}

fn acts(cx: &FeedContext, action: &str) -> Expr {
    cx.own_column(WRK, ACTION).equals(word(action))
}

fn update(cx: &FeedContext) -> Update {
    let is_same_row = cx.housekeeping(TGT, mark(cx)).map(|mark| mark.equals(cx.own_column(WRK, OLD_MARK)));
    let assignment = |column: &TableColumn| {
        let ((name, value), own) = (new_version(cx, column)?, cx.column(TGT, &column.name));
        let value = match column.role {
            Role::Modelled(at) if cx.model.columns[at].change == Change::Key => return None,
            Role::Housekeeping(SurrogateKey | InsertedAt) => return None,
            Role::Filled(at) => match &cx.model.filled[at] {
                FilledColumn { fill: Fill::Carry | Fill::Uuid, .. } => return None,
                FilledColumn { is_audit: true, .. } => {
                    choose(acts(cx, CORRECT).or(acts(cx, OVERWRITE)), value, own)
                }
                _ => choose(acts(cx, CORRECT), value, own),
            },
            Role::Housekeeping(Deleted | Inferred) => choose(acts(cx, CORRECT), value, own),
            Role::Housekeeping(UpdatedAt) => choose(acts(cx, CONFIRM), own, value),
            _ => value,
        };
        Some((name, value))
    };
    let set = cx.layout.iter().filter_map(assignment).collect_vec();
    let update =
        Update::new("Update the stored rows", (work::table(cx), WRK), Vec::from_iter(is_same_row), set);
    Update { counts_as: Some("rows_updated"), ..update }
}

fn insert(cx: &FeedContext) -> Insert {
    Insert {
        why: "Insert the new versions",
        when: vec![acts(cx, INSERT)],
        values: cx.layout.iter().filter_map(|column| new_version(cx, column)).collect(),
    }
}

/// `None` where the engine fills the column.
fn new_version(cx: &FeedContext, column: &TableColumn) -> Option<Assignment> {
    let value = match column.role {
        _ if is_drawn(cx, column) => cx.column(WRK, &column.name),
        Role::Filled(at) => return fills::assignment(cx, &cx.model.filled[at], WRK),
        Role::Housekeeping(SurrogateKey) if cx.uses_identity() => return None,
        Role::Housekeeping(SurrogateKey) if cx.model.hashes_surrogate_key() => hash::surrogate_key(cx),

        Role::Housekeeping(ChangedAt) => {
            cx.housekeeping_time(ChangedAt, cx.column(WRK, &column.name), ValueType::Timestamp)
        }
        Role::Housekeeping(Current) => {
            choose(cx.is_set(WRK, IS_LAST), cx.current_flag(true), cx.current_flag(false))
        }
        Role::Housekeeping(Deleted) => {
            choose(cx.is_set(WRK, IS_LIVE), cx.flag(Deleted, false), cx.flag(Deleted, true))
        }
        Role::Housekeeping(Inferred) => cx.flag(Inferred, false),
        Role::Housekeeping(purpose @ (InsertedAt | UpdatedAt)) => stamp(cx, purpose),
        _ => cx.column(WRK, &column.name),
    };
    Some((cx.quoted(&column.name), value))
}
