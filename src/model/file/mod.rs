//! The model file: reading it, trying edits on it, and saving them.
//!
//! Text becomes a `tree`, which takes the edits. `deserializer` reads the tree into the `spec` types,
//! `resolve` turns those into a `Model`, and `checks` looks at the whole. `tool` makes such a tree from the file of
//! another tool.

mod checks;
mod columns;
mod definition;
mod deserializer;
mod edit;
mod facts;
mod feed;
mod form;
mod housekeeping;
mod loader;
mod mistake;
mod ordering;
mod recast;
mod resolve;
mod shared;
mod spec;
mod stored;
mod text;
mod tool;
mod tree;
mod type_name;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8};

pub use edit::Edit;
use mistake::Mistakes;
pub use recast::Part;
use resolve::Resolver;
use shared::Shared;
pub use spec::json_schema;
use stored::{BOM, MAX_BYTES, Reader, encode, on_disk, read, too_large};
pub use tool::{Address, DbtSnapshot, DbtSource, SeenColumn};
use tool::{Found, ToolFile};
use tree::Node;
pub use type_name::parse_type;

use super::Model;

/// A model file without mistakes.
#[derive(Clone, Debug)]
pub struct ModelFile {
    /// With `#NAME`, if that picks one of its snapshots.
    path: PathBuf,
    text: String,
    /// With the shared settings in it.
    tree: Node,
    shared: Shared,
    /// Set if it is dbt's or SQLMesh's own file.
    tool: Option<Box<ToolFile>>,
    /// How the text is stored at `path`; `None` for a draft.
    stored_as: Option<&'static Encoding>,
}

impl ModelFile {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, address) = (path.as_ref(), Address::of(path.as_ref()));
        let stored = match tool::is_manifest(&address.file) {
            true => tool::read_manifest(&address.file).map(|text| (text, UTF_8)),
            false => read(&address.file),
        };
        let (text, encoding) =
            stored.with_context(|| format!("cannot read the model {}", address.file.display()))?;
        let file = match ToolFile::find(&address, &text, &on_disk)? {
            Found::Tool(tool) => Self::of_tool(path, &text, *tool, Shared::around(path)?)?,
            Found::Others(names) => return Err(Found::refusal(&address, &names)),
            Found::ModelFile => Self::sharing(&address.file, text, Shared::around(path)?)?,
        };
        Ok(Self { stored_as: Some(encoding), ..file })
    }

    /// A model as it was at some time; `None` for a snapshot that its file did not yet have.
    /// `text_at` gives another file as it then was, if there was one.
    pub fn earlier(path: &Path, text: String, text_at: Reader) -> Result<Option<Self>> {
        let shared = Shared::read(path, text_at)?;
        Ok(match ToolFile::find(&Address::of(path), &text, text_at)? {
            Found::Tool(tool) => Some(Self::of_tool(path, &text, *tool, shared)?),
            Found::Others(_) => None,
            Found::ModelFile => Some(Self::sharing(path, text, shared)?),
        })
    }

    /// A model that is not at `path`, such as a draft. Its relative paths start there, and it shares no settings.
    pub fn from_text(path: impl AsRef<Path>, text: impl Into<String>) -> Result<Self> {
        Self::sharing(path.as_ref(), text.into(), Shared::default())
    }

    fn sharing(path: &Path, text: String, shared: Shared) -> Result<Self> {
        let path = path.to_owned();
        ensure!(text.len() <= MAX_BYTES, "{}: {}", path.display(), too_large());
        let yaml = text.trim_start_matches(BOM);
        let own = Node::parse(yaml).map_err(|error| mistake::syntax_error(&path, yaml, &error))?;
        let has_loader = own.get("loader").is_some_and(|loader| !loader.is_null());
        let shared = if has_loader { shared.without_blocks() } else { shared };
        let tree = shared.beneath(&own);
        build(&tree, &path, |mistakes| shared.report(mistakes, &path, yaml, &own))?;
        Ok(Self { path, text, tree, shared, tool: None, stored_as: None })
    }

    /// A draft with the settings that it will share once it is saved.
    pub fn in_its_folder(self) -> Result<Self> {
        Self::sharing(&self.path, self.text, Shared::around(&self.path)?)
    }

    /// The same model and settings, with relative paths that start at `path`.
    pub fn moved_to(&self, path: &Path) -> Self {
        Self { path: path.to_owned(), stored_as: None, ..self.clone() }
    }

    /// Whether the two have the same text, and so have their shared settings.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.text == other.text && self.shared == other.shared
    }

    /// Each place where a file of settings would count for this model.
    pub fn shared_places(model: &Path) -> impl Iterator<Item = PathBuf> {
        shared::places(model)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether `save` would create the file.
    pub fn is_draft(&self) -> bool {
        self.stored_as.is_none()
    }

    /// The model with `edits` made, and with any housekeeping columns that they need.
    pub fn model(&self, edits: &[Edit]) -> Result<Model> {
        match &self.tool {
            Some(tool) => self.tools_model(tool, edits),
            None => build(&edit::apply(&self.tree, edits)?.0, &self.path, Mistakes::in_brief),
        }
    }

    /// The text that `save` would write.
    pub fn edited_text(&self, edits: &[Edit]) -> Result<String> {
        if let Some(tool) = &self.tool {
            return self.tools_text(tool, edits);
        }
        let (tree, assignments) = edit::apply(&self.tree, edits)?;
        if assignments.is_empty() {
            return Ok(self.text.clone());
        }
        let wanted = build(&tree, &self.path, Mistakes::in_brief)?;
        let yaml = self.text.trim_start_matches(BOM);
        let assignments = self.shared.own_assignments(&Node::parse(yaml)?, &tree, assignments);
        // An anchor would carry a change to its aliases, so only a text that reads back right will do.
        let reads_back = |text: &String| {
            Self::sharing(&self.path, text.clone(), self.shared.clone())
                .and_then(|file| file.model(&[]))
                .is_ok_and(|model| model == wanted)
        };
        let rewritten = text::rewrite(yaml, &assignments).ok().filter(reads_back).with_context(|| {
            format!(
                "cannot make these changes in {} without changing more, as when a value has an anchor (&name); \
                 make them in an editor",
                self.path.display()
            )
        })?;
        Ok([&self.text[..self.text.len() - yaml.len()], &rewritten].concat())
    }

    /// Writes the edits into the file, and returns the file as it then is.
    pub fn save(&self, edits: &[Edit]) -> Result<Self> {
        let text = self.edited_text(edits)?;
        let (encoding, path) = (self.stored_as.unwrap_or(UTF_8), Address::of(&self.path).file);
        crate::atomic::write_locked(&path, |file, _| {
            if self.is_draft() {
                ensure!(path.symlink_metadata().is_err(), "it already exists, so nothing was saved");
            } else {
                let unchanged = read(&path).is_ok_and(|(stored, _)| stored == self.text);
                ensure!(unchanged, "it has changed on disk since it was read, so nothing was saved");
            }
            Ok(file.write_all(&encode(&text, encoding))?)
        })?;
        if self.tool.is_some() {
            return Self::open(&self.path);
        }
        Ok(Self { stored_as: Some(encoding), ..Self::sharing(&self.path, text, self.shared.clone())? })
    }
}

fn build(tree: &Node, path: &Path, report: impl FnOnce(&Mistakes) -> anyhow::Error) -> Result<Model> {
    let (spec, mut mistakes) = deserializer::from_tree::<spec::ModelSpec>(tree)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let model =
        Resolver { folder, dialect: spec.dialect.unwrap_or_default(), mistakes: &mut mistakes }.model(spec);
    checks::check(&model, &mut mistakes);
    facts::check(&model, &mut mistakes);
    if mistakes.is_empty() { Ok(model) } else { Err(report(&mistakes)) }
}
