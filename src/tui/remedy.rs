//! What one key can do about a warning.

use super::settings::{self, Setting};
use crate::model::Model;
use crate::plan::Finding;
use crate::sql::{Part, Repairs};

#[derive(Clone)]
pub enum Remedy {
    /// Gives each column that option.
    Columns {
        names: Vec<String>,
        option: ColumnOption,
    },
    Setting(Setting),
    Mapping,
    Repair(Repairs),
    Script(Part),
}

#[derive(Clone, Copy)]
pub struct ColumnOption {
    pub name: &'static str,
    pub value: &'static str,
    action: &'static str,
}

const CURRENT_ROW_ONLY: ColumnOption =
    ColumnOption { name: "overwrite", value: "current", action: "overwrite the current row only" };
const TRIM: ColumnOption =
    ColumnOption { name: "trim", value: "true", action: "cut the spaces at either end" };
const IGNORE_CASE: ColumnOption =
    ColumnOption { name: "compare", value: "ignore_case", action: "ignore case in this column" };

impl Remedy {
    /// `None` where the data needs mending, and not the model.
    pub fn of(finding: &Finding, model: &Model) -> Option<Self> {
        let columns = |option| Self::for_columns(finding.columns.clone(), option, model);
        let setting = |path| settings::all(model).into_iter().find(|it| it.path == path).map(Self::Setting);
        let repair = |repairs| model.housekeeping.keeps_history().then_some(Self::Repair(repairs));
        let usual = Repairs::default();
        match finding.code {
            "missing-members" => setting("rules.missing"),
            "two-current"
            | "open-not-current"
            | "overlapping-history"
            | "inverted-history"
            | "version-numbers" => repair(usual),
            "history-gaps" => repair(Repairs { close_gaps: true, ..usual }),
            "identical-versions" => repair(Repairs { merge_identical: true, ..usual }),
            "facts-on-wrong-version" => Some(Self::Script(Part::Rekey)),
            // Another tool's load has none of the settings below.
            _ if model.loader.is_some() => None,
            "history-erased" => columns(CURRENT_ROW_ONLY),
            "space-only-change" => columns(TRIM),
            "case-only-change" => columns(IGNORE_CASE),
            "too-many-missing" => setting("rules.max_missing"),
            "duplicate-key" => setting("rules.dedupe_by"),
            "late-data" | "late-rows-ignored" => setting("rules.late"),
            "corrections" => setting("timeline.grain"),
            "end-convention" => setting("timeline.end"),
            "open-end" => setting("timeline.open_end"),
            "missing-column" | "unmodelled-columns" | "name-case" => Some(Self::Mapping),
            "new-column" => Some(Self::Script(Part::Migrate)),
            _ => None,
        }
    }

    /// Lets the expired rows keep their values of these Type 1 columns.
    pub fn keeping_history(names: Vec<String>, model: &Model) -> Option<Self> {
        Self::for_columns(names, CURRENT_ROW_ONLY, model)
    }

    fn for_columns(names: Vec<String>, option: ColumnOption, model: &Model) -> Option<Self> {
        (model.definition.is_none() && !names.is_empty()).then_some(Self::Columns { names, option })
    }

    /// What follows "Press A to".
    pub fn action(&self) -> String {
        match self {
            Self::Columns { option, .. } => option.action.to_owned(),
            Self::Setting(setting) => format!("set {}", setting.path),
            Self::Mapping => "correct the table's columns".to_owned(),
            Self::Repair(_) => "preview the repair".to_owned(),
            Self::Script(part) => format!("see the {part} script"),
        }
    }
}
