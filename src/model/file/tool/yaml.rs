//! dbt's settings in YAML: a snapshot's own entry, and the folders of `dbt_project.yml`.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::layer::{ADAPTER, Layer, MAX_ITEMS, Opening, QUERY, Setting, Source, Syntax, node};
use crate::model::file::mistake::syntax_error;
use crate::model::file::text::Layout;
use crate::model::file::tree::{Node, refuse_deep_brackets};

/// The settings that say what a snapshot's load does.
pub const LOAD_SETTINGS: [&str; 9] = [
    "strategy",
    "unique_key",
    "check_cols",
    "updated_at",
    "hard_deletes",
    "invalidate_hard_deletes",
    "dbt_valid_to_current",
    "snapshot_meta_column_names",
    "meta",
];
/// Those that say where it reads and writes.
const PLACES: [&str; 7] = ["target_database", "database", "target_schema", "schema", "alias", ADAPTER, QUERY];
/// The keys of an entry that count beside those of its `config`.
const PROPERTIES: [&str; 3] = ["relation", "columns", "meta"];

pub fn parse(text: &str) -> Result<Node, serde_yaml::Error> {
    refuse_deep_brackets(text)?;
    let mut value: serde_yaml::Value = serde_yaml::from_str(text)?;
    value.apply_merge()?;
    Ok(node(&value))
}

/// The entries of a file of dbt's. In a model file, `snapshots` is no list.
pub fn snapshots(source: &Source) -> Result<Vec<Node>> {
    let lines =
        source.text.lines().filter(|line| !line.trim_start().starts_with('#') && !line.trim().is_empty());
    let mut lines = lines.skip_while(|line| !line.starts_with("snapshots:"));
    let value = lines.next().and_then(|line| line["snapshots:".len()..].split('#').next()).map(str::trim);
    let start = value.and_then(|value| if value.is_empty() { lines.next() } else { Some(value) });
    if !start.is_some_and(|start| start.trim_start().starts_with(['-', '['])) || is_a_model(&source.text) {
        return Ok(Vec::new());
    }
    let document = parse(&source.text).map_err(|error| syntax_error(&source.path, &source.text, &error))?;
    Ok(entries(&document).to_vec())
}

pub fn names(source: &Source) -> Result<Vec<String>> {
    Ok(snapshots(source)?.iter().filter_map(name_of).map(str::to_owned).collect())
}

/// Also one with mistakes.
pub fn is_a_model(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("columns:"))
}

fn entries(document: &Node) -> &[Node] {
    document.get("snapshots").and_then(Node::items).unwrap_or_default()
}

pub fn name_of(entry: &Node) -> Option<&str> {
    entry.get("name")?.text()
}

pub fn layer(source: &Arc<Source>, name: &str) -> Option<Layer> {
    let file = Located::new(source, parse(&source.text).ok()?);
    let at = entries(&file.document).iter().position(|entry| name_of(entry) == Some(name))?.to_string();
    let place =
        |keys: &[&str]| ["snapshots", &at].iter().chain(keys).map(|&key| key.to_owned()).collect::<Vec<_>>();
    let mut settings = file.settings(&place(&[]), |key, _| PROPERTIES.contains(&key));
    settings.extend(file.settings(&place(&["config"]), |_, _| true));
    Some(Layer {
        source: Arc::clone(source),
        syntax: Syntax::Yaml,
        name: name.to_owned(),
        name_span: file.span(&place(&["name"])),
        settings,
        opening: Opening::Under(place(&["config"])),
    })
}

/// What a project says for the snapshot with this path of names, the most general first.
pub fn project_settings(source: &Arc<Source>, document: Node, path: &[String]) -> Vec<Setting> {
    let (file, place) = (Located::new(source, document), [&["snapshots".to_owned()], path].concat());
    // Without a plus sign, a map is a folder.
    let is_setting = |key: &str, value: &Node| key.starts_with('+') || value.entries().is_none();
    (1..=place.len()).flat_map(|depth| file.settings(&place[..depth], is_setting)).collect()
}

struct Located<'a> {
    source: &'a Arc<Source>,
    document: Node,
    layout: Layout,
}

impl<'a> Located<'a> {
    fn new(source: &'a Arc<Source>, document: Node) -> Self {
        Self { source, document, layout: Layout::of(&source.text) }
    }

    fn span(&self, place: &[String]) -> Range<usize> {
        self.layout.span(place, false)
    }

    fn settings(&self, place: &[String], is_wanted: fn(&str, &Node) -> bool) -> Vec<Setting> {
        let entries = self.document.at(place).and_then(Node::entries).unwrap_or_default();
        let setting = |(key, value): &(String, Node)| {
            let place = [place, std::slice::from_ref(key)].concat();
            let items = value.items().unwrap_or_default().iter().take_while(|item| item.typed().is_some());
            Setting {
                key: key.trim_start_matches('+').trim().to_owned(),
                value: value.clone(),
                source: Arc::clone(self.source),
                span: self.span(&place),
                items: (0..items.count().min(MAX_ITEMS))
                    .map(|at| self.span(&[&place[..], &[at.to_string()]].concat()))
                    .collect(),
            }
        };
        // Finding a place takes a search, which thousands of other keys must not each cost.
        let is_read = |key: &str| {
            [&LOAD_SETTINGS[..], &PLACES, &PROPERTIES].concat().contains(&key.trim_start_matches('+').trim())
        };
        entries.iter().filter(|(key, value)| is_read(key) && is_wanted(key, value)).map(setting).collect()
    }
}
