//! Model files: what they mean, their mistakes, and edits.

mod edits;
mod mistakes;
mod reading;
mod shared;

use scdtui::model::{Model, ModelFile};

const COLUMNS: &str = "name: customer
columns:
  - name: code
    change: key
  - name: city
    change: type1
";

fn file(text: &str) -> ModelFile {
    ModelFile::from_text("models/m.yaml", text).unwrap_or_else(|error| panic!("{error:#}"))
}

/// `more` follows the last column of a small model.
fn model_with(more: &str) -> Model {
    file(&format!("{COLUMNS}{more}")).model(&[]).unwrap()
}

fn refusal(text: &str) -> String {
    format!("{:#}", ModelFile::from_text("m.yaml", text).unwrap_err())
}

fn column_names(model: &Model) -> Vec<String> {
    model.layout().into_iter().map(|column| column.name).collect()
}
