//! What a load does, in a few lines above it.

use std::borrow::Cow;

use itertools::Itertools;

use crate::model::{Change, Column, Feed, Late, Missing, OnDelete};
use crate::rules::Condition;
use crate::sql::context::SqlContext;
use crate::sql::syntax::{Sql, comment, lines, sql};
use crate::words::visible;

/// How many characters of names a line of the header takes.
const LIST_WIDTH: usize = 96;

pub fn title(cx: &SqlContext) -> String {
    let model = cx.model;
    let missing = match model.rules.missing {
        None | Some(Missing::Keep) => "is kept",
        Some(Missing::Close) => "is closed",
        Some(Missing::Tombstone) => "gets a tombstone",
    };
    let key = cx.keys.iter().map(|key| &key.name).join(", ");
    if let Some(feed) = model.change_feed() {
        return feed_title(cx, feed, &key);
    }
    let late = if model.rules.late == Late::Insert { " A late row is slotted into the history." } else { "" };
    format!(
        "Load {} from {} by the key {key}. A member that the source lacks {missing}.{late}",
        model.table, model.stage
    )
}

pub fn notes(cx: &SqlContext, about_form: Option<String>) -> Vec<Sql> {
    let model = cx.model;
    let listed = |sentence: &str, wanted: &dyn Fn(&Column) -> bool| {
        let names =
            model.columns.iter().filter(|column| wanted(column)).map(|it| visible(&it.name)).collect_vec();
        match names.as_slice() {
            [] => None,
            [name] => Some(comment(&format!("{sentence} {name}"))),
            // A list has lines of its own, so that a flip changes little.
            _ => {
                let mut width = 0;
                let fits = |name: &&Cow<str>| {
                    width += name.chars().count() + 2;
                    width <= LIST_WIDTH
                };
                let shown = names.iter().take_while(fits).collect_vec();
                let more =
                    (shown.len() < names.len()).then(|| format!(" and {} more", names.len() - shown.len()));
                Some(lines([comment(sentence), sql!["--     ", shown.iter().join(", "), more]]))
            }
        }
    };
    let everywhere = if cx.keeps_history() {
        "A change is overwritten on every version:"
    } else {
        "A change is overwritten:"
    };
    let columns = [
        model.loader.map(|it| {
            comment(&format!("It loads as {0} does, and {0} can take the table back.", it.name.title()))
        }),
        listed("A newer timestamp makes a new version:", &|it| {
            model.goes_by_stamp() && model.stamp_column() == Some(it)
        }),
        listed("A change makes a new version:", &|it| Condition::Type2Differs.watches(model, it)),
        listed(everywhere, &|it| model.overwrites_history(it)),
        listed("A change is overwritten on the current version:", &|it| model.keeps_last_value(it)),
        listed("A change stops the load:", &|it| it.change == Change::Fixed),
    ];
    let hashes = cx.dialect.hash.note.filter(|_| cx.hashes().next().is_some());
    let for_operators =
        about_form.as_deref().into_iter().chain(hashes).chain(cx.dialect.load_notes.iter().copied());
    columns.into_iter().flatten().chain(for_operators.map(comment)).collect()
}

fn feed_title(cx: &SqlContext, feed: &Feed, key: &str) -> String {
    let model = cx.model;
    let deletes = match (feed.deletes(), feed.on_delete) {
        (true, OnDelete::Tombstone) => " A delete adds a tombstone.",
        (true, _) => " A delete closes its member.",
        (false, _) => "",
    };
    let late = match model.rules.late {
        Late::Stop => "stops the load",
        Late::Ignore => "is ignored",
        Late::Insert => "is slotted into the history",
    };
    format!(
        "Load {} from the events in {} by the key {key}.{deletes} A late event {late}.",
        model.table, model.stage
    )
}
