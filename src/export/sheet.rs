//! A document of numbered steps.

use serde_json::{Value, json};

use crate::report::{Block, Document, Report, Section};

pub struct Sheet(Document);

impl Sheet {
    pub fn new(title: String) -> Self {
        Self(Document::new(title, []))
    }

    pub fn step(&mut self, title: &str, blocks: impl IntoIterator<Item = Block>) {
        self.0.sections.push(Section::new(format!("{}. {title}", self.0.sections.len() + 1), blocks));
    }

    pub fn finish<'a>(mut self, unkept: impl IntoIterator<Item = (Option<String>, &'a str)>) -> Document {
        self.0.sections.push(unkept_rules(unkept));
        self.0
    }
}

/// A finished sheet.
pub struct Printed(pub Document);

impl Report for Printed {
    fn document(&self) -> Document {
        self.0.clone()
    }

    fn json(&self) -> Value {
        json(&self.0)
    }
}

/// Each rule that the model has and the tool does not keep, and what happens in its place.
pub fn unkept_rules<'a>(unkept: impl IntoIterator<Item = (Option<String>, &'a str)>) -> Section {
    let item =
        |(rule, instead): (Option<String>, &str)| Some((rule?, instead.lines().map(str::to_owned).collect()));
    let rules = Block::List(unkept.into_iter().filter_map(item).collect());
    Section::new("Rules of this model that are not kept", [rules])
}

pub fn line(text: impl Into<String>) -> Block {
    Block::Line(text.into())
}

pub fn sql(text: impl ToString) -> Block {
    Block::Code { language: "sql", text: text.to_string() }
}

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Block {
    Block::table(&header, 0..0, rows.into_iter().map(Vec::from))
}

pub fn json(document: &Document) -> Value {
    let block = |block: &Block| match block {
        Block::Line(text) => json!({ "text": text }),
        Block::Code { text, .. } => json!({ "code": text }),
        Block::Table(table) => json!({ "header": table.header, "rows": table.rows }),
        Block::List(items) => json!({ "items": items }),
    };
    let section =
        |it: &Section| json!({ "title": it.title, "blocks": Value::from_iter(it.blocks.iter().map(block)) });
    json!({ "title": document.verdict, "sections": Value::from_iter(document.sections.iter().map(section)) })
}
