//! The copy of the whole dimension.

use itertools::Itertools;

use super::copies;
use crate::migration::Migration;
use crate::sql::context::{SqlContext, TGT};
use crate::sql::ddl::create_from;
use crate::sql::ddl::migrate::change_types;
use crate::sql::script::{self, Step};
use crate::sql::syntax::{Select, Sql, comment};

pub fn backup(cx: &SqlContext, migration: &Migration) -> Sql {
    let (name, stored) = (name(cx, migration), migration.stored_model(cx.model).layout());
    let columns =
        stored.iter().map(|column| &*column.name).chain(migration.unused.iter().map(String::as_str));
    let rows = Select::new(["*"]).from(cx.dimension(), TGT);
    let copy = create_from(cx, &copies::table(cx, &name), &columns.collect_vec(), rows);
    let notes = [
        "Run it before the migration and the load. `--part rollback`, with the same options, restores the table from it.",
        "It fails if that table exists, so it never replaces an earlier backup. Drop the backup once you no longer need it.",
    ];
    let title = format!("Back up {} to {name}.", cx.model.table);
    script::with_header(cx, &title, notes.map(comment), script::plain(&[Step::define("", copy)]))
}

/// Each change has a backup of its own, so that a rollback cannot take another release's.
pub fn name(cx: &SqlContext, migration: &Migration) -> String {
    let models = migration.base.as_deref().into_iter().chain([cx.model]);
    let mut described = models.map(|model| {
        let columns = model.layout().into_iter().map(|it| format!("{} {}", it.name, it.value_type)).join(",");
        format!("{columns} {}", change_types(model))
    });
    copies::name(cx, "before", &described.join(" to "))
}
