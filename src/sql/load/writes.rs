//! The steps that change the dimension.

use itertools::Itertools;

use super::conditions::unless_hash_agrees;
use super::statements::{Assignment, Insert, Update};
use super::{fills, hash, source, work};
use crate::hash::covers;
use crate::model::HousekeepingColumn::{self, *};
use crate::model::{Change, Column, Fill, Missing, Role, TableColumn};
use crate::rules::Route;
use crate::sql::context::{Alias, SRC, SqlContext, TGT, WRK};
use crate::sql::syntax::{Expr, any, any_column, choose, exists, sql};
use crate::value::ValueType;

/// The updates give the same rows whether each sees the one before or all see the table as it was,
/// the last one winning. That lets a dialect fuse them into one `MERGE`.
pub struct Writes {
    pub expire: Option<Update>,
    /// The one update that can meet a row which another also changes.
    pub every_version: Option<Update>,
    /// These three are on a version that stays current. A row that fits several needs only the first.
    pub current_version: Option<Update>,
    pub rewrite: Option<Update>,
    pub rehash: Option<Update>,
    pub insert: Insert,
}

impl Writes {
    pub fn of(cx: &SqlContext) -> Self {
        Self {
            expire: counted(expire(cx), "rows_expired"),
            every_version: counted(overwrite_every_version(cx), "rows_overwritten"),
            current_version: counted(overwrite_current_version(cx), "current_rows_overwritten"),
            rewrite: counted(rewrite(cx), "rows_corrected"),
            rehash: counted(rehash(cx), "rows_rehashed"),
            insert: insert(cx),
        }
    }

    /// In the order in which they run one by one.
    pub fn updates(&self) -> impl Iterator<Item = &Update> {
        [&self.expire, &self.every_version, &self.current_version, &self.rewrite, &self.rehash]
            .into_iter()
            .flatten()
    }
}

fn counted(update: Option<Update>, name: &'static str) -> Option<Update> {
    update.filter(|update| !update.set.is_empty()).map(|update| Update { counts_as: Some(name), ..update })
}

fn work_table(cx: &SqlContext) -> (String, Alias) {
    (work::table(cx), WRK)
}

/// Every member of the source, also the unchanged ones.
fn every_member(cx: &SqlContext) -> (String, Alias) {
    if cx.fuses_writes() { work_table(cx) } else { (source::table(cx), SRC) }
}

/// Leaves out the rows `SRC` that are ignored as late.
fn is_not_late(cx: &SqlContext, from: Alias) -> Option<Expr> {
    let late = work::routed(cx, |route| route == Route::Late).filter(|_| from == SRC)?;
    Some(Expr::atom(sql!["NOT ", exists(late.filter(cx.same_member(cx.key(WRK), cx.key(SRC))))]))
}

fn copied(cx: &SqlContext, from: Alias, name: &str) -> Assignment {
    (cx.quoted(name), cx.column(from, name))
}

fn housekeeping(
    cx: &SqlContext,
    purpose: HousekeepingColumn,
    value: impl FnOnce() -> Expr,
) -> Option<Assignment> {
    Some((cx.housekeeping_name(purpose)?, value()))
}

pub fn stamp(cx: &SqlContext, purpose: HousekeepingColumn) -> Expr {
    cx.housekeeping_time(purpose, cx.load_time(), ValueType::Timestamp)
}

fn on_current_version(cx: &SqlContext, routes: impl Fn(Route) -> bool) -> Option<Vec<Expr>> {
    Some([work::is_routed(cx, routes)?].into_iter().chain(cx.is_current(TGT)).collect())
}

fn expire(cx: &SqlContext) -> Option<Update> {
    // Without a history there is nothing to expire into, so a tombstone is always rewritten.
    let when = on_current_version(cx, |route| route.expires() && cx.keeps_history())?;
    let set = [
        housekeeping(cx, ValidTo, || cx.end_before(work::change_time(cx))),
        housekeeping(cx, Current, || cx.current_flag(false)),
        housekeeping(cx, UpdatedAt, || stamp(cx, UpdatedAt)),
    ];
    Some(Update::new("Expire the current version", work_table(cx), when, set.into_iter().flatten().collect()))
}

/// What an overwritten row gets beside its new values.
fn audit_trail(cx: &SqlContext, from: Alias) -> impl Iterator<Item = Assignment> {
    let audit = cx.model.columns.iter().filter(|column| column.change == Change::Audit);
    let filled = cx.model.filled.iter().filter(|column| column.is_audit);
    audit
        .map(move |column| copied(cx, from, &column.name))
        .chain(filled.filter_map(move |column| fills::assignment(cx, column, from)))
        .chain(housekeeping(cx, UpdatedAt, || stamp(cx, UpdatedAt)))
}

fn overwrite_every_version(cx: &SqlContext) -> Option<Update> {
    let model = cx.model;
    // Without a history, a member that is not in the work table has nothing to overwrite.
    let input @ (_, from) = if cx.keeps_history() { every_member(cx) } else { work_table(cx) };
    let overwritten = model.columns.iter().filter_map(|column| match column.change {
        Change::Type6 => Some((column, &column.current_column)),
        _ => model.overwrites_history(column).then_some((column, &column.name)),
    });
    let overwritten = overwritten.collect_vec();
    let differences = overwritten.iter().map(|&(column, name)| {
        let stored = cx.like_staged(cx.column(TGT, name), column);
        (cx.has(Type1Hash) && covers(Type1Hash, column), cx.value_differs(stored, from, column))
    });
    // Only the hash of a version that stays current is trusted.
    let is_expiring = work::is_routed(cx, Route::expires).filter(|_| cx.fuses_writes());
    let hash_differs = cx
        .hash_differs(TGT, from, Type1Hash)
        .map(|differs| any(cx.is_expired(TGT).into_iter().chain(is_expiring).chain([differs])));
    let differs = Some(unless_hash_agrees(differences, hash_differs)?);

    let values = overwritten.iter().map(|&(column, name)| (cx.quoted(name), cx.column(from, &column.name)));
    let mut set = values.chain(audit_trail(cx, from)).collect_vec();
    // An expired version keeps some values of its own, so it cannot always take the incoming hash.
    let is_incoming = |column: &Column| column.change == Change::Key || model.overwrites_history(column);
    let is_own = |purpose| !model.columns.iter().filter(|column| covers(purpose, column)).all(is_incoming);
    let value = |column: &Column| match is_incoming(column) && is_own(Type1Hash) && cx.has(Type1Hash) {
        true => cx.column(from, &column.name),
        false => cx.stored(TGT, column),
    };
    set.extend(cx.hashes().map(|(purpose, name)| match is_own(purpose) {
        true => (cx.quoted(name), hash::expression(cx, purpose, value)),
        false => copied(cx, from, name),
    }));
    let apply = hash::encoding(cx, value).filter(|_| cx.hashes().any(|(purpose, _)| is_own(purpose)));
    let in_source = (from == WRK && (model.rules.closes_missing() || cx.routing.leads_to(Route::Late)))
        .then(|| work::is_routed(cx, Route::is_loaded));
    let when = in_source.flatten().into_iter().chain(is_not_late(cx, from)).collect();
    let why =
        if cx.keeps_history() { "Overwrite on every version" } else { "Overwrite the values that changed" };
    Some(Update { differs, apply, ..Update::new(why, input, when, set) })
}

fn overwrite_current_version(cx: &SqlContext) -> Option<Update> {
    let model = cx.model;
    let columns = model.columns.iter().filter(|column| model.keeps_last_value(column));
    let differs = Some(any_column(columns.clone().map(|column| cx.column_differs(TGT, WRK, column)))?);
    let moved_aside =
        columns.clone().filter(|column| column.change == Change::Type3).map(|it| &it.previous_column);
    let values = columns.map(|column| &column.name).chain(moved_aside).map(|name| copied(cx, WRK, name));
    let set = values.chain(audit_trail(cx, WRK)).chain(incoming_hashes(cx, WRK)).collect();
    let when = on_current_version(cx, |route| route == Route::Type1)?;
    Some(Update { differs, ..Update::new("Overwrite on the current version", work_table(cx), when, set) })
}

fn incoming_hashes(cx: &SqlContext, from: Alias) -> impl Iterator<Item = Assignment> {
    cx.hashes().map(move |(_, name)| copied(cx, from, name))
}

fn rewrite(cx: &SqlContext) -> Option<Update> {
    let when = on_current_version(cx, Route::rewrites)?;
    let is_kept = |column: &TableColumn| match column.role {
        Role::Modelled(at) => cx.model.columns[at].change == Change::Key,
        Role::Housekeeping(purpose) => {
            [SurrogateKey, ValidFrom, ValidTo, Current, Version, InsertedAt].contains(&purpose)
        }
        Role::Filled(at) => matches!(cx.model.filled[at].fill, Fill::Carry | Fill::Uuid),
        Role::Previous(_) | Role::Today(_) => false,
    };
    let set = cx.layout.iter().filter(|column| !is_kept(column)).filter_map(|column| new_version(cx, column));
    Some(Update::new("Correct the current version in place", work_table(cx), when, set.collect()))
}

fn rehash(cx: &SqlContext) -> Option<Update> {
    let input @ (_, from) = every_member(cx);
    let differs =
        Some(any_column(cx.hashes().filter_map(|(purpose, _)| cx.hash_differs(TGT, from, purpose)))?);
    let when = match cx.fuses_writes() {
        true => on_current_version(cx, |route| matches!(route, Route::Type1 | Route::Unchanged))?,
        false => cx.is_current(TGT).into_iter().chain(is_not_late(cx, from)).collect(),
    };
    let set = incoming_hashes(cx, from).collect();
    Some(Update { differs, ..Update::new("Replace hashes that are not this model's", input, when, set) })
}

fn insert(cx: &SqlContext) -> Insert {
    Insert {
        why: if cx.keeps_history() { "Insert the new versions" } else { "Insert the new members" },
        when: Vec::from_iter(work::is_routed(cx, |route| route.inserts(cx.model))),
        values: cx.layout.iter().filter_map(|column| new_version(cx, column)).collect(),
    }
}

/// What a new version holds in `column`; `None` where the engine fills it.
fn new_version(cx: &SqlContext, column: &TableColumn) -> Option<Assignment> {
    let (model, name) = (cx.model, cx.quoted(&column.name));
    let when_routed = |route: Route, then: Expr, otherwise: Expr| {
        Some(choose(work::is_routed(cx, |other| other == route)?, then, otherwise))
    };

    let value = match column.role {
        Role::Today(at) => cx.column(WRK, &model.columns[at].name),
        Role::Filled(at) => return fills::assignment(cx, &model.filled[at], WRK),
        Role::Housekeeping(SurrogateKey) if cx.model.hashes_surrogate_key() => hash::surrogate_key(cx),
        Role::Housekeeping(SurrogateKey) if column.value_type == ValueType::Uuid => fills::new_uuid(cx),
        Role::Housekeeping(SurrogateKey) if cx.uses_identity() => return None,
        Role::Housekeeping(SurrogateKey) if !work::holds_keys(cx) => work::next_key(cx, &name),
        Role::Housekeeping(ValidFrom) => {
            match (cx.as_stored(work::change_time(cx)), model.timeline.first_start) {
                (start, None) => start,
                (start, Some(first)) if work::counts_stored_rows(cx) => choose(
                    cx.own_column(WRK, work::STORED_ROWS).equals("0"),
                    cx.interval_literal(first),
                    start,
                ),
                (start, Some(first)) => when_routed(Route::New, cx.interval_literal(first), start)?,
            }
        }
        Role::Housekeeping(ValidTo) => cx.open_end(),
        Role::Housekeeping(ChangedAt) if cx.dates_changes() => {
            cx.housekeeping_time(ChangedAt, work::change_time(cx), model.timeline.grain.value_type())
        }
        Role::Housekeeping(ChangedAt) => "NULL".into(),
        Role::Housekeeping(Current) => cx.current_flag(true),
        Role::Housekeeping(Deleted) if model.rules.missing == Some(Missing::Tombstone) => {
            when_routed(Route::Missing, cx.flag(Deleted, true), cx.flag(Deleted, false))?
        }
        Role::Housekeeping(flag @ (Deleted | Inferred)) => cx.flag(flag, false),
        Role::Housekeeping(purpose @ (InsertedAt | UpdatedAt)) => stamp(cx, purpose),
        Role::Modelled(_) | Role::Previous(_) | Role::Housekeeping(_) => cx.column(WRK, &column.name),
    };
    Some((name, value))
}
