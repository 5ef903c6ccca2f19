//! What a change to the columns costs in history, under the generated load.

use itertools::Itertools;

use super::diff::Diff;
use super::loss::{Loss, LossKind};
use crate::migration::{Migration, former_positions};
use crate::model::{Change, Column, HousekeepingColumn, Model, Role};
use crate::value::canonical;
use crate::words::{count, same_name};

/// The past values that the proposal erases and the base keeps. A base with another override than the
/// proposal's may have kept those that its model puts at risk.
pub fn erased(diff: &Diff, replaces_override: bool) -> impl Iterator<Item = Loss> {
    diff.proposed.model.columns.iter().zip(&diff.at_risk).filter_map(move |(column, &(before, now))| {
        let values = now.saturating_sub(if replaces_override { 0 } else { before });
        (values > 0).then(|| {
            let message =
                format!("{} of {} would be erased for good", count(values, "past value"), column.name);
            Loss::new(LossKind::Erased, names(column), &message)
        })
    })
}

/// The stored values that a narrower type would round or cut.
pub fn narrowed(diff: &Diff) -> Vec<Loss> {
    let Some(base) = &diff.base else { return Vec::new() };
    let (model, before, after) = (&diff.proposed.model, &base.inputs.target, &diff.proposed.inputs.target);
    let of_column = |(column, former): (&Column, Option<usize>)| {
        let old = &base.model.columns[former?];
        // Text that becomes a number is spelt otherwise, which loses nothing.
        if old.value_type == column.value_type || old.value_type.is_text() {
            return None;
        }
        if diff.proposed.is_in_warehouse()
            && !column.value_type.holds(old.value_type)
            && !column.value_type.is_text()
        {
            let message = format!(
                "it is not verified that the stored values of {} fit {}, since --in-warehouse reads no rows",
                column.name, column.value_type
            );
            return Some(Loss::new(LossKind::NotVerified, names(column), &message));
        }
        let (was, is) = (before.position(&old.name)?, after.position(&column.name)?);
        let values = before.rows().zip(after.rows()).filter_map(|(old, new)| old.text(was).zip(new.text(is)));
        let is_cut = |&(was, is): &(&str, &str)| canonical(old.value_type, is).is_ok_and(|back| back != was);
        let cut = Some(values.filter(is_cut).count()).filter(|&cut| cut > 0)?;
        let message = format!(
            "{} of {} would be cut to fit {}",
            count(cut, "stored value"),
            column.name,
            column.value_type
        );
        Some(Loss::new(LossKind::Erased, names(column), &message))
    };
    model.columns.iter().zip(former_positions(model, &base.model)).filter_map(of_column).collect()
}

/// The columns that are newly overwritten on every version, and whose past values `evidence` does not show.
pub fn unverified(proposed: &Model, base: &Model, evidence: Result<&Diff, &str>) -> Vec<Loss> {
    let of_column = |at: usize| {
        let why = match evidence {
            Err(why) => why,
            Ok(diff) if diff.proposed.migration.adds(Role::Modelled(at)) => "the target lacks that column",
            Ok(_) => return None,
        };
        let column = &proposed.columns[at];
        let message =
            format!("the overwriting of {} on every version is not verified, since {why}", column.name);
        Some(Loss::new(LossKind::NotVerified, names(column), &message))
    };
    let overwritten = Migration::from_base(proposed, base).erased;
    overwritten.iter().filter_map(|name| of_column(proposed.position(name)?)).collect()
}

/// The columns whose history ends with this change. The models alone tell.
pub fn untracked(proposed: &Model, base: &Model) -> Vec<Loss> {
    let former = former_positions(proposed, base);
    let migration = Migration::from_base(proposed, base);
    let added = former.iter().positions(Option::is_none).map(|at| &proposed.columns[at]).collect_vec();
    let of_column = |(at, old): (usize, &Column)| match former.iter().position(|&former| former == Some(at)) {
        Some(now) => no_longer_tracked(proposed, old, &proposed.columns[now], &migration),
        None => removed(base, old, &added),
    };
    base.columns.iter().enumerate().filter_map(of_column).collect()
}

/// The changes that a loader would stop seeing, in columns that the models do not tell apart.
pub fn unchecked(proposed: &Model, base: &Model) -> Option<Loss> {
    let tracks_all = |model: &Model| model.definition.as_ref().map(|it| it.tracks_every_column);
    let lists_columns = (tracks_all(base), tracks_all(proposed)) == (Some(true), Some(false));
    match &proposed.timeline.change_time {
        Some(stamp) if proposed.goes_by_stamp() && !base.goes_by_stamp() => {
            let message = format!("a change that comes without a newer {stamp} would no longer be tracked");
            Some(Loss::new(LossKind::Untracked, [&**stamp], &message))
        }
        _ if lists_columns && proposed.snapshots.source.is_none() && proposed.snapshots.target.is_none() => {
            let message = "the list of tracked columns is not verified, since only --source or --target shows which it leaves out";
            Some(Loss::new(LossKind::NotVerified, [&*proposed.name], message))
        }
        _ => None,
    }
}

fn no_longer_tracked(model: &Model, old: &Column, new: &Column, migration: &Migration) -> Option<Loss> {
    let ignores_changes = matches!(new.change, Change::Type0 | Change::Audit | Change::InsertOnly);
    let message = if tracks_changes(old) && ignores_changes {
        format!(
            "{} would no longer be tracked ({} → {})",
            new.name,
            old.change.label(),
            model.label(new.change)
        )
    } else if (old.change, new.change) == (Change::Type3, Change::Type3)
        && migration.unused.contains(&old.previous_column)
    {
        format!("the previous values of {} would be left behind in {}", new.name, old.previous_column)
    } else {
        return None;
    };
    Some(Loss::new(LossKind::Untracked, names(new), &message))
}

fn removed(base: &Model, old: &Column, added: &[&Column]) -> Option<Loss> {
    let reads_the_same = added.iter().find(|new| same_name(&new.source_name, &old.source_name));
    let is_alike = added.iter().find(|new| (new.change, new.value_type) == (old.change, old.value_type));
    let has_only_todays_value = match old.change {
        Change::Audit | Change::Fixed => true,
        Change::Type1 => !base.keeps_past_values(old),
        _ => false,
    };
    let name = &old.name;
    let message = match reads_the_same.or(is_alike) {
        Some(new) => format!(
            "{name} is removed and {} starts without its stored values (for a rename, add `renamed_from: {name}`)",
            new.name
        ),
        None if has_only_todays_value => return None,
        None => format!("{name} is removed, so it would no longer be tracked"),
    };
    let accept_as = [&**name].into_iter().chain(reads_the_same.map(|new| &*new.name));
    Some(Loss::new(LossKind::Untracked, accept_as, &message))
}

/// The stored columns that the base reads its history from, and that the proposal puts aside for new ones.
pub fn left_behind(diff: &Diff) -> Vec<Loss> {
    let Some(base) = &diff.base else { return Vec::new() };
    let (model, unused) = (&diff.proposed.model, diff.migration().unused);
    let is_left = |name: &str| unused.iter().any(|unused| same_name(unused, name));
    let is_new = |name: &str| !base.migration.unused.iter().any(|unused| same_name(unused, name));
    let columns =
        model.columns.iter().zip(former_positions(model, &base.model)).filter_map(|(new, former)| {
            let old = &base.model.columns[former?];
            let stored = names(old).find(|name| is_left(name) && is_new(name))?;
            let message = format!("the history of {} would be left behind in the table's {stored}", new.name);
            Some(Loss::new(LossKind::Untracked, [&*new.name, stored], &message))
        });
    let interval =
        [HousekeepingColumn::ValidFrom, HousekeepingColumn::ValidTo].into_iter().filter_map(|purpose| {
            let name = base.model.housekeeping.name(purpose).filter(|name| is_left(name))?;
            let message = format!("the dates of the versions would be left behind in {name}");
            Some(Loss::new(LossKind::Untracked, [name], &message))
        });
    columns.chain(interval).collect()
}

fn tracks_changes(column: &Column) -> bool {
    column.change.makes_version() || column.change == Change::Type3
}

fn names(column: &Column) -> impl Iterator<Item = &str> {
    [&*column.name].into_iter().chain(column.renamed_from.as_deref())
}
