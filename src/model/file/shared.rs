//! `scdtui.yaml`: the settings that the models in a folder, and below it, have unless they say otherwise.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use serde::Deserialize;

use super::deserializer;
use super::mistake::{self, Mistakes};
use super::spec::{HousekeepingSpec, RulesSpec, TimelineSpec};
use super::stored::{BOM, MAX_BYTES, Reader, read, too_large};
use super::tree::{Assignment, Kind, Node};
use crate::model::DialectName;
use crate::words::visible;

const SHARED_FILE: &str = "scdtui.yaml";
const HOUSEKEEPING: &str = "housekeeping";
/// A model overrides these key by key, and any other setting whole.
const BLOCKS: [&str; 3] = [HOUSEKEEPING, "timeline", "rules"];

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is read to find mistakes; the values reach a model through its tree")]
struct SharedSpec {
    dialect: Option<DialectName>,
    quote_names: Option<bool>,
    connection: Option<String>,
    housekeeping: Option<HousekeepingSpec>,
    timeline: Option<TimelineSpec>,
    rules: Option<RulesSpec>,
}

/// The files of settings above one model, the nearest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shared(Vec<SharedFile>);

#[derive(Clone, Debug, PartialEq)]
struct SharedFile {
    path: PathBuf,
    text: String,
    tree: Node,
}

/// Whether this file holds shared settings, and no model.
pub fn holds_settings(path: &Path) -> bool {
    path.ends_with(SHARED_FILE) && !read(path).is_ok_and(|(text, _)| is_a_model(&text))
}

/// Where settings for this model can be: in its folder and each one above, up to the root of its repository.
pub fn places(model: &Path) -> impl Iterator<Item = PathBuf> {
    let above = |folder: &PathBuf| {
        let is_root = Path::new(".").join(folder).canonicalize().is_ok_and(|it| it.parent().is_none());
        match folder.parent().filter(|_| folder.file_name().is_some() && !folder.is_symlink()) {
            _ if is_root || folder.join(".git").exists() => None,
            Some(parent) => Some(parent.to_owned()),
            None => Some(folder.join("..")).filter(|parent| parent.is_dir()),
        }
    };
    std::iter::successors(model.parent().map(Path::to_owned), above).map(|it| it.join(SHARED_FILE))
}

impl Shared {
    pub fn around(model: &Path) -> Result<Self> {
        ensure!(
            !holds_settings(model),
            "{} holds shared settings and is no model; name a model, or the folder",
            model.display()
        );
        Self::read(model, &|path| {
            let text = path.symlink_metadata().is_ok().then(|| read(path).map(|(text, _)| text));
            text.transpose().with_context(|| format!("cannot read the settings {}", path.display()))
        })
    }

    pub(super) fn read(model: &Path, text_at: Reader) -> Result<Self> {
        let mut files = Vec::new();
        for path in places(model) {
            if let Some(text) = text_at(&path)?.filter(|text| !is_a_model(text)) {
                files.push(SharedFile::parse(path, text.trim_start_matches(BOM))?);
            }
        }
        Ok(Self(files))
    }

    /// The settings about the warehouse alone, for a model whose load another tool decides.
    pub(super) fn without_blocks(&self) -> Self {
        let outside_blocks = |file: &SharedFile| {
            let entries = file.tree.entries().unwrap_or_default().iter();
            let entries = entries.filter(|(key, _)| !BLOCKS.contains(&key.as_str()));
            SharedFile { tree: Node::Map(entries.cloned().collect()), ..file.clone() }
        };
        Self(self.0.iter().map(outside_blocks).collect())
    }

    /// A model's own tree, with every setting that it does not make itself.
    pub(super) fn beneath(&self, own: &Node) -> Node {
        self.0.iter().fold(own.clone(), |tree, file| inherit(tree, &file.tree))
    }

    /// What `own` needs so that, with these settings beneath it, it becomes `edited`.
    pub(super) fn own_assignments(
        &self,
        own: &Node,
        edited: &Node,
        made: Vec<Assignment>,
    ) -> Vec<Assignment> {
        let shared = self.beneath(&Node::Map(Vec::new()));
        let outright = |place: &[String]| {
            let value = edited.at(place).cloned().unwrap_or(Node::Scalar("null".into(), Kind::Null));
            Assignment { place: place.to_vec(), value: Some(value) }
        };
        // A block that gets its first column is no longer the empty one that turns the shared columns down.
        let opens_block = is_empty_map(own.get(HOUSEKEEPING)) && !is_empty_map(edited.get(HOUSEKEEPING));
        let columns = shared.get(HOUSEKEEPING).and_then(Node::entries).filter(|_| opens_block);
        let columns = columns.unwrap_or_default().iter();
        let turned_down = columns.map(|(key, _)| outright(&[HOUSEKEEPING.to_owned(), key.clone()]));
        let own_form = |assignment: Assignment| match assignment.place.get(..2) {
            // What is inherited cannot be removed or changed in part, but only replaced.
            Some(setting)
                if shared.at(setting).is_some()
                    && (assignment.value.is_none() || assignment.place.len() > 2) =>
            {
                outright(setting)
            }
            _ => assignment,
        };
        turned_down.chain(made.into_iter().map(own_form)).collect()
    }

    /// Shows each mistake in the file that makes its setting.
    pub(super) fn report(&self, mistakes: &Mistakes, path: &Path, text: &str, own: &Node) -> anyhow::Error {
        let trees = || [own].into_iter().chain(self.0.iter().map(|file| &file.tree));
        let layer = |place: &[String]| {
            let is_block = place.first().is_some_and(|key| BLOCKS.contains(&key.as_str()));
            let setting = &place[..place.len().min(1 + usize::from(is_block))];
            trees().position(|tree| tree.at(setting).is_some()).unwrap_or(0)
        };
        let in_layer = |at| Some(mistakes.only(|place| layer(place) == at)).filter(|found| !found.is_empty());
        let inherited = self.0.iter().zip(1..).filter_map(|(file, at)| {
            Some(format!(
                "{}\n\nThe model {} takes that from the shared settings. It can set another value, or null.",
                in_layer(at)?.in_file(&file.path, &file.text),
                visible(&path.to_string_lossy())
            ))
        });
        let own = in_layer(0).map(|found| found.in_file(path, text).to_string());
        anyhow!("{}", own.into_iter().chain(inherited).join("\n\n"))
    }
}

impl SharedFile {
    fn parse(path: PathBuf, text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_BYTES, "{}: {}", path.display(), too_large());
        let tree = Node::parse(text).map_err(|error| mistake::syntax_error(&path, text, &error))?;
        if !tree.is_null() {
            let (_, mistakes) = deserializer::from_tree::<SharedSpec>(&tree)?;
            ensure!(mistakes.is_empty(), mistakes.in_file(&path, text));
        }
        Ok(Self { path, text: text.to_owned(), tree })
    }
}

/// A model may have the name of the settings' file.
fn is_a_model(text: &str) -> bool {
    let tree = Node::parse(text.trim_start_matches(BOM));
    tree.is_ok_and(|tree| tree.get("name").is_some() && tree.get("columns").is_some())
}

fn inherit(mut tree: Node, shared: &Node) -> Node {
    let Node::Map(own) = &mut tree else { return tree };
    for (key, value) in shared.entries().unwrap_or_default() {
        match own.iter_mut().find(|(name, _)| name == key).map(|(_, node)| node) {
            None => own.push((key.clone(), value.clone())),
            Some(_) if !BLOCKS.contains(&key.as_str()) => {}
            Some(block) if block.is_null() => *block = value.clone(),
            Some(block) if key == HOUSEKEEPING && is_empty_map(Some(block)) => {}
            Some(block) => inherit_keys(block, value),
        }
    }
    tree
}

fn inherit_keys(block: &mut Node, shared: &Node) {
    let has_no_flag = block.get("current").is_some_and(Node::is_null);
    let is_wanted = |key: &str| block.get(key).is_none() && !(has_no_flag && key == "current_values");
    let inherited = shared.entries().unwrap_or_default().iter().filter(|(key, _)| is_wanted(key));
    let inherited = inherited.cloned().collect_vec();
    if let Node::Map(own) = block {
        own.extend(inherited);
    }
}

fn is_empty_map(node: Option<&Node>) -> bool {
    node.and_then(Node::entries).is_some_and(<[_]>::is_empty)
}
