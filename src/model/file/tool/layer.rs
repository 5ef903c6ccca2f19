//! The settings that one file gives a snapshot, each with its place in that file.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use itertools::Itertools;
use serde_yaml::Value;

use super::tokens::column_name;
use crate::model::file::mistake::snippet;
use crate::model::file::stored::{BOM, Reader};
use crate::model::file::tree::{Kind, Node};

pub const USE_MANIFEST: &str =
    "run `dbt parse`, and open target/manifest.json, in which dbt has worked it out";
/// The key under which a block's or a manifest's layer has its query.
pub const QUERY: &str = "query";
/// The key under which a manifest's layer names the warehouse.
pub const ADAPTER: &str = "adapter_type";
/// As many as a model has columns.
pub const MAX_ITEMS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Yaml,
    /// A `{% snapshot %}` block.
    Block,
    /// SQLMesh's `MODEL (...)`.
    Model,
}

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn new(path: &Path, text: &str) -> Arc<Self> {
        Arc::new(Self { path: path.to_owned(), text: text.trim_start_matches(BOM).to_owned() })
    }

    pub fn read(path: &Path, read: Reader) -> Result<Option<Arc<Self>>> {
        Ok(read(path)?.map(|text| Self::new(path, &text)))
    }

    pub fn mistake(&self, span: Range<usize>, problem: &str, help: &str) -> Error {
        anyhow!("{}", snippet(&self.path, &self.text, span, problem, help))
    }
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub key: String,
    /// What only Jinja could work out is a text in `{{ }}`.
    pub value: Node,
    pub source: Arc<Source>,
    pub span: Range<usize>,
    /// Of each item, if it is a list.
    pub items: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub source: Arc<Source>,
    pub syntax: Syntax,
    pub name: String,
    pub name_span: Range<usize>,
    pub settings: Vec<Setting>,
    pub opening: Opening,
}

/// Where a further setting goes.
#[derive(Clone, Debug)]
pub enum Opening {
    /// The path of a YAML map.
    Under(Vec<String>),
    /// After the argument with this span.
    After(Range<usize>),
    /// A block that has no `config()` gets one here.
    NewCall(usize),
}

impl Layer {
    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.key == key && !setting.value.is_null())
    }

    pub fn mistake(&self, problem: &str, help: &str) -> Error {
        self.source.mistake(self.name_span.clone(), problem, help)
    }
}

impl Setting {
    pub fn mistake(&self, problem: &str, help: &str) -> Error {
        self.source.mistake(self.span.clone(), problem, help)
    }

    /// `None` where Jinja stands in it.
    pub fn plain_text(&self) -> Option<&str> {
        self.value.text().filter(|text| !is_jinja(text))
    }

    pub fn text(&self) -> Result<&str> {
        self.text_of(&self.value)
    }

    pub fn text_of<'a>(&self, value: &'a Node) -> Result<&'a str> {
        let key = &self.key;
        match value.text() {
            Some(text) if is_jinja(text) => {
                Err(self.mistake(&format!("`{key}` comes from Jinja, which only dbt can run"), USE_MANIFEST))
            }
            Some(text) => Ok(text),
            None => Err(self.mistake(&format!("`{key}` must be one word or text"), "")),
        }
    }

    /// One text, or a list of them.
    pub fn texts(&self) -> Result<Vec<&str>> {
        let items = self.value.items().unwrap_or(std::slice::from_ref(&self.value));
        if items.is_empty() {
            return Err(self.mistake(&format!("`{}` is empty", self.key), "name at least one column"));
        }
        if items.len() > MAX_ITEMS {
            return Err(self.mistake(&format!("`{}` has more than {MAX_ITEMS} items", self.key), ""));
        }
        items.iter().map(|item| self.text_of(item)).collect()
    }

    pub fn flag(&self) -> Result<bool> {
        let text = self.text()?;
        let problem = || self.mistake(&format!("`{}` cannot be `{text}`", self.key), "write true or false");
        self.value.boolean().ok_or_else(problem)
    }

    /// The columns that `names` finds in each of its texts.
    pub fn columns(&self, names: fn(&str) -> Option<Vec<String>>) -> Result<Vec<String>> {
        self.texts()?
            .into_iter()
            .map(|sql| names(sql).ok_or_else(|| self.is_an_expression(sql)))
            .flatten_ok()
            .collect()
    }

    pub fn column(&self) -> Result<String> {
        let sql = self.text()?;
        column_name(sql).ok_or_else(|| self.is_an_expression(sql))
    }

    pub fn is_an_expression(&self, sql: &str) -> Error {
        self.mistake(
            &format!("`{}` holds the expression `{sql}`, and a preview can read only columns", self.key),
            "give it a name in the query, and write that name here",
        )
    }
}

fn is_jinja(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

pub fn text(text: impl Into<String>) -> Node {
    Node::Scalar(text.into(), Kind::Text)
}

/// dbt's files are not held to a model's limits: one description may be longer than all of a model.
pub fn node(value: &Value) -> Node {
    match value {
        Value::Null => Node::Scalar(String::new(), Kind::Null),
        Value::Bool(flag) => Node::Scalar(flag.to_string(), Kind::Boolean),
        Value::Number(number) => Node::Scalar(number.to_string(), Kind::Number),
        Value::String(string) => text(string),
        Value::Sequence(items) => Node::List(items.iter().map(node).collect()),
        // That is how YAML reads `{{ var('x') }}` without quotes.
        Value::Mapping(map) if map.keys().any(Value::is_mapping) => text("{{ }}"),
        Value::Mapping(map) => {
            let key = |key| node(key).typed().unwrap_or_default().to_owned();
            Node::Map(map.iter().map(|(name, value)| (key(name), node(value))).collect())
        }
        Value::Tagged(tagged) => node(&tagged.value),
    }
}
