//! One line of text that the user types.

use tui_input::Input;

use crate::report::time;
use crate::table::Field;
use crate::tui::command::Output;
use crate::tui::output::usual_name;
use crate::tui::panes::Panes;
use crate::tui::settings::Setting;
use crate::tui::text::brief_time;
use crate::tui::workspace::Workspace;
use crate::value::Moment;

#[derive(Clone)]
pub enum Purpose {
    Search,
    AsOf,
    Query,
    LoadTime,
    Setting(Setting),
    ColumnOption { option: &'static str, value: String },
    Constant { column: String, value: String },
    SourceCell { line: u32, field: Field, value: Option<String> },
    Write(Output),
}

pub struct Prompt {
    pub purpose: Purpose,
    pub label: String,
    pub input: Input,
}

impl Prompt {
    /// Filled in with what is now the case.
    pub fn new(workspace: &Workspace, panes: &Panes, purpose: Purpose) -> Self {
        let load_time = workspace.preview.plan().map(|plan| plan.inputs.load_time);
        let date =
            |moment: Option<Moment>| moment.map(|it| brief_time(&time(it)).to_owned()).unwrap_or_default();
        let (label, text) = match &purpose {
            Purpose::Search => ("Search".to_owned(), String::new()),
            Purpose::AsOf => ("As of".to_owned(), date(panes.as_of.time.or(load_time))),
            Purpose::Query => ("SQL".to_owned(), panes.query.sql.clone()),
            Purpose::LoadTime => ("What if the load ran at".to_owned(), date(load_time)),
            Purpose::Setting(setting) => (setting.path.to_owned(), setting.value.clone()),
            Purpose::ColumnOption { option, value } => {
                (format!("{option} of {}", workspace.column().name), value.clone())
            }
            Purpose::Constant { column, value } => (format!("Every new row's {column}"), value.clone()),
            Purpose::SourceCell { field, value, .. } => {
                let text =
                    value.as_deref().map_or("", |text| if text.is_empty() { EMPTY_TEXT } else { text });
                (format!("What if {} were", field.name), text.to_owned())
            }
            Purpose::Write(output @ Output::Statement) => {
                ("Write the SQL to".to_owned(), usual_name(*output, &workspace.document, &panes.statement))
            }
            Purpose::Write(output @ Output::Review) => {
                ("Write the review to".to_owned(), usual_name(*output, &workspace.document, &panes.statement))
            }
        };
        Self { purpose, label, input: Input::new(text) }
    }

    pub fn advice(&self) -> &'static str {
        match self.purpose {
            Purpose::Search => "Part of a column's name, a key or a value, in any case",
            Purpose::AsOf | Purpose::LoadTime => "As in 2026-03-01 or 2026-03-01 02:00:00",
            Purpose::Query => "A SELECT over the tables source, target and after",
            Purpose::Setting(_) | Purpose::ColumnOption { .. } => "Leave it empty for the default",
            Purpose::Constant { .. } => "A value of the column's type, without quotes",
            Purpose::SourceCell { .. } => "Leave it empty for NULL; \"\" is empty text",
            Purpose::Write(Output::Statement) => "A path from the current folder",
            Purpose::Write(Output::Review) => "Markdown, unless it ends in .txt or .json",
        }
    }
}

/// How an empty text is typed, since an empty prompt means NULL.
pub const EMPTY_TEXT: &str = "\"\"";
