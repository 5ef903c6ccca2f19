//! A SQLMesh model of the kind that fits.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::bundle::{Bundle, File, mark, node_name};
use super::fit::{self, when};
use super::flow::Flow;
use super::sheet::{line, unkept_rules};
use crate::model::HousekeepingColumn::{ValidFrom, ValidTo};
use crate::model::{Change, DialectName, Missing, Model};
use crate::report::Section;

struct Kind {
    name: &'static str,
    settings: Vec<String>,
    unkept: Vec<(Option<String>, &'static str)>,
}

const NOT_IN_THE_TABLE: &str = "The table will not have this.";

pub fn bundle(model: &Model) -> Result<Bundle> {
    let flow = Flow::new(model);
    let dialect = match model.dialect {
        DialectName::Sqlite => bail!("SQLMesh does not run on SQLite; name your warehouse with --dialect"),
        DialectName::SqlServer => "tsql".to_owned(),
        dialect => dialect.to_string(),
    };
    let is_versioned = model.columns.iter().any(|column| column.change.makes_version());
    let known: &[Change] = match is_versioned {
        true => &[Change::Type2, Change::InsertOnly, Change::Audit],
        false => &[Change::Type1, Change::Audit],
    };
    let misfits = fit::of_rows(&flow, known);
    ensure!(
        misfits.is_empty(),
        "no kind of SQLMesh model loads {} as the preview does. The nearest is {}, which has no way to do this:\n  {}\n\
         Try other change types with --set, or deploy the load of `scdtui sql`.",
        model.table,
        if is_versioned { "SCD_TYPE_2_BY_COLUMN" } else { "INCREMENTAL_BY_UNIQUE_KEY" },
        misfits.join("\n  ")
    );
    let Kind { name, settings, unkept } = if is_versioned { by_column(&flow) } else { by_unique_key(&flow) };
    let key = format!("unique_key ({})", model.keys().map(|key| flow.cx.quoted(&key.name)).join(", "));
    let text = format!(
        "MODEL (\n  name {},\n  dialect {dialect},\n  kind {name} (\n    {}\n  )\n);\n\n{}",
        flow.cx.dimension(),
        [key].into_iter().chain(settings).join(",\n    "),
        fit::source_query(&flow, &flow.cx.table_name(&model.stage))
    );
    ensure!(!text.contains('@'), "SQLMesh reads @ in a name as a macro; rename that table or column");

    let (mark, path) = (mark(model), Path::new("models").join(node_name(&model.table) + ".sql"));
    let advice = format!(
        "Run `sqlmesh plan`. SQLMesh keeps the rows in a table of its own and makes {} a view of it, \
         so move a table that has that name away first. Its history is not taken over.",
        model.table
    );
    Ok(Bundle {
        title: format!("SQLMesh model of kind {name} that loads {} from {}", model.table, model.stage),
        files: vec![File::generated(path, &mark, &text)],
        mark,
        obsolete: Vec::new(),
        sections: vec![
            Section::new("Before you run it", [line(advice)]),
            unkept_rules(unkept.into_iter().chain(fit::unkept_stops(model))),
        ],
    })
}

fn by_column(flow: &Flow) -> Kind {
    let (model, cx) = (flow.model, &flow.cx);
    let tracked = model.columns.iter().filter(|column| column.change == Change::Type2);
    let settings = [
        Some(format!("columns ({})", tracked.map(|column| cx.quoted(&column.name)).join(", "))),
        cx.housekeeping_name(ValidFrom).map(|name| format!("valid_from_name {name}")),
        cx.housekeeping_name(ValidTo).map(|name| format!("valid_to_name {name}")),
        Some(format!("invalidate_hard_deletes {}", model.rules.closes_missing())),
        Some("execution_time_as_valid_from true".to_owned()),
    ];
    let dating = fit::of_timeline(model)
        .into_iter()
        .chain(when(model.timeline.open_end.is_some(), "timeline.open_end"));
    let unkept = [
        (listed(fit::of_table(flow, &[ValidFrom, ValidTo])), NOT_IN_THE_TABLE),
        (
            listed(dating.collect()),
            "A version starts at the exact time of the run. It ends where the next one starts, and until then at NULL.",
        ),
        (
            when(model.rules.missing == Some(Missing::Tombstone), "rules.missing: tombstone"),
            "A member that the source lacks is closed, and gets no tombstone.",
        ),
        (
            Some("NULL in a stored row".to_owned()),
            "SQLMesh 0.236 replaces a NULL in the current version with the source's value, also as it expires that version.",
        ),
    ];
    Kind {
        name: "SCD_TYPE_2_BY_COLUMN",
        settings: settings.into_iter().flatten().collect(),
        unkept: unkept.into(),
    }
}

fn by_unique_key(flow: &Flow) -> Kind {
    let missing = flow.model.rules.missing.filter(|&missing| missing != Missing::Keep);
    let unkept = [
        (listed(fit::of_table(flow, &[])), NOT_IN_THE_TABLE),
        (missing.map(|missing| format!("rules.missing: {missing}")), "A member that the source lacks stays."),
        (flow.marked(Change::Audit), "It is written by every run, also where nothing else has changed."),
    ];
    Kind { name: "INCREMENTAL_BY_UNIQUE_KEY", settings: Vec::new(), unkept: unkept.into() }
}

fn listed(rules: Vec<String>) -> Option<String> {
    when(!rules.is_empty(), rules.join("; "))
}
