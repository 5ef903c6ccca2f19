//! The reports on a folder's models as one, with one verdict.

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::document::{Block, Document, Section};
use super::{Report, json};
use crate::words::{count, grouped};

/// How many models a verdict names.
const MODELS_IN_A_VERDICT: usize = 5;

/// What a review finds of a model, or what a load would do to its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Unreadable,
    Stops,
    Changed,
    New,
    Deleted,
    Unchanged,
}

/// One model's report. It holds no rows, so a folder needs the memory of its largest model.
pub struct Reported {
    name: String,
    standing: Standing,
    passes: bool,
    document: Document,
    json: Value,
}

pub struct FolderReport {
    models: Vec<Reported>,
    /// What the models are held against; `None` for the previews of their loads.
    base_name: Option<String>,
}

impl Reported {
    pub fn new(path: &Path, standing: Standing, passes: bool, report: &dyn Report) -> Self {
        Self {
            name: path.display().to_string(),
            standing,
            passes,
            document: report.document(),
            json: report.json(),
        }
    }

    pub fn unreadable(path: &Path, error: &anyhow::Error) -> Self {
        let text = format!("{error:#}");
        let json = json!({ "error": text });
        let section = Section::new("Error", [Block::Code { language: "text", text }]);
        let document =
            Document::new("It could not be read, so nothing is known of it.".to_owned(), [section]);
        Self {
            name: path.display().to_string(),
            standing: Standing::Unreadable,
            passes: false,
            document,
            json,
        }
    }

    pub fn deleted(path: &Path, passes: bool) -> Self {
        let verdict = format!(
            "{}: the model is deleted. Its table keeps its rows, and no later change is recorded.",
            if passes { "PASS" } else { "FAIL" }
        );
        let json = json!({ "verdict": verdict });
        Self {
            name: path.display().to_string(),
            standing: Standing::Deleted,
            passes,
            document: Document::new(verdict, []),
            json,
        }
    }
}

impl FolderReport {
    /// Changed models come first, and among them those that fail.
    pub fn new(mut models: Vec<Reported>, base_name: Option<String>) -> Self {
        models.sort_by_key(|model| (model.standing == Standing::Unchanged, model.passes, model.standing));
        Self { models, base_name }
    }

    pub fn passes(&self) -> bool {
        self.models.iter().all(|model| model.passes)
    }

    pub fn has_unreadable(&self) -> bool {
        self.models.iter().any(|model| model.standing == Standing::Unreadable)
    }

    fn in_words(&self, standing: Standing) -> &'static str {
        match (standing, self.base_name.is_some()) {
            (Standing::Unreadable, _) => "unreadable",
            (Standing::Stops, _) => "would stop",
            (Standing::Changed, true) => "changed",
            (Standing::Changed, false) => "would write",
            (Standing::New, _) => "new",
            (Standing::Deleted, _) => "deleted",
            (Standing::Unchanged, true) => "unchanged",
            (Standing::Unchanged, false) => "would write nothing",
        }
    }

    fn verdict(&self) -> String {
        let standings = self.models.iter().map(|model| model.standing).sorted().dedup_with_count();
        let tally = standings
            .map(|(models, standing)| format!("{} {}", grouped(models), self.in_words(standing)))
            .join(", ");
        let against = self.base_name.as_ref().map(|base| format!(" against {base}")).unwrap_or_default();
        let models = format!("{}{against}: {tally}.", count(self.models.len(), "model"));

        let mut failing = self.models.iter().filter(|model| !model.passes).map(|model| &model.name);
        let named = failing.by_ref().take(MODELS_IN_A_VERDICT).join(", ");
        match failing.count() {
            _ if named.is_empty() => format!("PASS. {models}"),
            0 => format!("FAIL {named}. {models}"),
            more => format!("FAIL {named} and {} more. {models}", grouped(more)),
        }
    }
}

impl Report for FolderReport {
    fn document(&self) -> Document {
        let line = |it: &Reported| {
            (format!("{}: {}", it.name, self.in_words(it.standing)), vec![it.document.verdict.clone()])
        };
        let overview = Section::new("Models", [Block::List(self.models.iter().map(line).collect())]);
        let of_note =
            self.models.iter().filter(|model| model.standing != Standing::Unchanged || !model.passes);
        let details = of_note.flat_map(|model| {
            model.document.sections.iter().map(|section| {
                let title = [&model.name, &section.title].into_iter().filter(|it| !it.is_empty()).join(": ");
                Section { title, ..section.clone() }
            })
        });
        Document::new(self.verdict(), [overview].into_iter().chain(details))
    }

    fn json(&self) -> Value {
        let model = |model: &Reported| {
            let mut value = json!({ "path": model.name, "status": model.standing, "passes": model.passes });
            json::extend(&mut value, model.json.clone());
            value
        };
        json!({ "passes": self.passes(), "verdict": self.verdict(), "models": self.models.iter().map(model).collect_vec() })
    }
}
