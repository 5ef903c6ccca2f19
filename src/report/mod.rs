//! Reviews for reading away from the screen. Text and Markdown render one document; JSON is its own.

mod check;
mod diff;
mod document;
pub mod facts;
mod folder;
pub mod growth;
mod json;
mod losses;
mod markdown;
mod plan;
mod repair;
mod replay;
mod sections;
mod text;

use strum::{Display, EnumString, VariantArray};

pub use check::{CheckReport, Checked};
pub use diff::DiffReport;
pub use document::{Block, Document, Section};
pub use folder::{FolderReport, Reported};
pub use json::failure as failure_as_json;
pub use plan::PlanReport;
pub use repair::{RepairReport, repair_advice, repair_verdict};
pub use replay::ReplayReport;
pub use sections::{how_read, migration_steps, stop_codes, time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Json,
}

pub trait Report {
    fn document(&self) -> Document;

    fn json(&self) -> serde_json::Value;

    fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(&self.document()),
            Format::Markdown => markdown::render(&self.document()),
            Format::Json => json::render(self.json()),
        }
    }
}
