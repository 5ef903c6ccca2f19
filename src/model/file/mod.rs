//! The model file: reading it, trying edits on it, and saving them.
//!
//! Text becomes a `tree`, which takes the edits. `deserializer` reads the tree into the `spec` types,
//! `resolve` turns those into a `Model`, and `checks` looks at the whole.

mod checks;
mod columns;
mod deserializer;
mod edit;
mod facts;
mod feed;
mod form;
mod housekeeping;
mod mistake;
mod ordering;
mod recast;
mod resolve;
mod shared;
mod spec;
mod text;
mod tree;
mod type_name;

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub use edit::Edit;
use mistake::Mistakes;
pub use recast::Part;
use resolve::Resolver;
use shared::Shared;
pub use spec::json_schema;
use tree::Node;
pub use type_name::parse_type;

use super::Model;

const MAX_BYTES: usize = 1 << 20;
const BOM: char = '\u{feff}';

/// A model file without mistakes.
#[derive(Clone, Debug)]
pub struct ModelFile {
    path: PathBuf,
    text: String,
    /// With the shared settings in it.
    tree: Node,
    shared: Shared,
    /// How the text is stored at `path`; `None` for a draft.
    stored_as: Option<&'static Encoding>,
}

impl ModelFile {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (text, encoding) =
            read(path).with_context(|| format!("cannot read the model {}", path.display()))?;
        Ok(Self { stored_as: Some(encoding), ..Self::sharing(path, text, Shared::around(path)?)? })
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
        let tree = shared.beneath(&own);
        build(&tree, &path, |mistakes| mistakes.in_file(&path, yaml))?;
        Ok(Self { path, text, tree, shared, stored_as: None })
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
        build(&edit::apply(&self.tree, edits)?.0, &self.path, Mistakes::in_brief)
    }

    /// The text that `save` would write.
    pub fn edited_text(&self, edits: &[Edit]) -> Result<String> {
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
        let encoding = self.stored_as.unwrap_or(UTF_8);
        crate::atomic::write_locked(&self.path, |file, _| {
            if self.is_draft() {
                ensure!(self.path.symlink_metadata().is_err(), "it already exists, so nothing was saved");
            } else {
                let unchanged = read(&self.path).is_ok_and(|(stored, _)| stored == self.text);
                ensure!(unchanged, "it has changed on disk since it was read, so nothing was saved");
            }
            Ok(file.write_all(&encode(&text, encoding))?)
        })?;
        Ok(Self { stored_as: Some(encoding), ..Self::sharing(&self.path, text, self.shared.clone())? })
    }
}

fn build(tree: &Node, path: &Path, report: impl FnOnce(&Mistakes) -> anyhow::Error) -> Result<Model> {
    let (spec, mut mistakes) = deserializer::from_tree::<spec::ModelSpec>(tree)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let model =
        Resolver { folder, dialect: spec.dialect.unwrap_or_default(), mistakes: &mut mistakes }.model(spec);
    checks::check(&model, &mut mistakes);
    if mistakes.is_empty() { Ok(model) } else { Err(report(&mistakes)) }
}

fn too_large() -> String {
    format!("it is larger than {} MB, so it is no model file", MAX_BYTES >> 20)
}

/// Windows PowerShell's `>` writes UTF-16, so `scdtui init > model.yaml` may well be that.
fn read(path: &Path) -> Result<(String, &'static Encoding)> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_BYTES, too_large());
    let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
    Ok((text.context("it is not UTF-8 text; save it as UTF-8")?.into_owned(), encoding))
}

/// encoding_rs reads UTF-16 but does not write it.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        it if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        it if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}
