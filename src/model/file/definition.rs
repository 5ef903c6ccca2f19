//! A model that is read from dbt's or SQLMesh's own file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::mistake::Mistakes;
use super::stored::{BOM, Reader, on_disk};
use super::tool::{self, Address, DbtSnapshot, SeenColumn, ToolFile};
use super::tree::Node;
use super::{Edit, ModelFile, Shared, build, edit, shared};
use crate::model::{Definition, Model};

impl ModelFile {
    /// How to open each model in a file of some folder: none, the file itself, or `FILE#NAME` for each of several.
    pub fn addresses_in(path: &Path) -> Vec<PathBuf> {
        Self::addresses_when(path, &on_disk)
    }

    /// The same for the text that `text_at` gives. A file that cannot be read may be a model.
    pub fn addresses_when(path: &Path, text_at: Reader) -> Vec<PathBuf> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_yaml = ending == "yaml" || ending == "yml";
        if !(is_yaml || ending == "sql") || shared::holds_settings(path) {
            return Vec::new();
        }
        let text = text_at(path).ok().flatten().unwrap_or_default();
        let is_model = || tool::is_a_model(&text) || !tool::is_in_a_project(path);
        match tool::addresses_in(path, &text) {
            none if none.is_empty() && is_yaml && is_model() => vec![path.to_owned()],
            addresses => addresses,
        }
    }

    /// Whether a file that is no YAML holds a model, and not rows.
    pub fn is_a_tools_path(path: &Path) -> bool {
        let Address { file, name } = Address::of(path);
        name.is_some() || tool::is_sql(&file) || tool::is_manifest(&file)
    }

    pub fn is_manifest(path: &Path) -> bool {
        tool::is_manifest(path)
    }

    pub(super) fn of_tool(path: &Path, text: &str, tool: ToolFile, shared: Shared) -> Result<Self> {
        let text = if tool.is_manifest { tool.text() } else { text }.to_owned();
        let tree = shared.without_blocks().beneath(&tool.tree()?);
        build(&tree, path, Mistakes::in_brief).with_context(|| format!("in {}", path.display()))?;
        Ok(Self { path: path.to_owned(), text, tree, shared, tool: Some(Box::new(tool)), stored_as: None })
    }

    /// The snapshot's or the model's name, if this is a tool's own file.
    pub fn tools_name(&self) -> Option<&str> {
        self.tool.as_ref().map(|tool| tool.name())
    }

    /// Where the table and its source are, if this is a dbt snapshot.
    pub fn dbt_snapshot(&self) -> Option<DbtSnapshot> {
        self.tool.as_ref()?.dbt()
    }

    /// The file on disk, and those of its dbt project that it takes settings from.
    pub fn files(&self) -> Vec<PathBuf> {
        let others = self.tool.iter().flat_map(|tool| tool.other_files());
        [Address::of(&self.path).file].into_iter().chain(others).collect()
    }

    /// A tool's file lists no columns, and so takes those of the snapshots.
    pub fn with_columns(&self, seen: &[SeenColumn]) -> Result<Self> {
        let Some(tool) = &self.tool else { return Ok(self.clone()) };
        let file = Self::of_tool(&self.path, &self.text, tool.with_columns(seen), self.shared.clone())?;
        Ok(Self { stored_as: self.stored_as, ..file })
    }

    /// Refuses an edit that the tool's settings cannot say, so that all on the screen can be saved.
    pub(super) fn tools_model(&self, tool: &ToolFile, edits: &[Edit]) -> Result<Model> {
        let model = |tree: &Node| build(tree, &self.path, Mistakes::in_brief);
        // `--max-missing` is for one run, and is never saved.
        let is_for_run =
            |edit: &&Edit| matches!(edit, Edit::Setting { path, .. } if path == "rules.max_missing");
        let for_run = edits.iter().filter(is_for_run).cloned().collect_vec();
        let wanted = model(&edit::apply(&self.tree, edits)?.0)?;
        let rewritten = (edits.len() > for_run.len()).then(|| tool.rewritten(&wanted)).transpose()?;
        if let Some(rewritten) = &rewritten {
            let tree = self.shared.without_blocks().beneath(&rewritten.tree()?);
            ensure!(
                model(&edit::apply(&tree, &for_run)?.0)? == wanted,
                "{} takes only a change to its key, its tracked columns or its missing members from here; \
                 make any other in an editor",
                self.path.display()
            );
        }
        let tool = rewritten.as_ref().unwrap_or(tool);
        let definition =
            Definition { text: tool.text().to_owned(), tracks_every_column: tool.tracks_every_column() };
        Ok(Model { definition: Some(definition), ..wanted })
    }

    pub(super) fn tools_text(&self, tool: &ToolFile, edits: &[Edit]) -> Result<String> {
        ensure!(
            !tool.is_manifest,
            "dbt writes {} itself; copy the change from the statement pane into the snapshot's own file",
            Address::of(&self.path).file.display()
        );
        let text = self.tools_model(tool, edits)?.definition.map(|it| it.text).unwrap_or_default();
        Ok(if self.text.starts_with(BOM) { format!("{BOM}{text}") } else { text })
    }
}
