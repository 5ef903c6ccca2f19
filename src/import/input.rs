//! A file or a pipe to draft from.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::HumanBytes;
use itertools::Itertools;
use tempfile::NamedTempFile;

use super::draft::DraftSnapshot;
use super::yaml::{self, Entry};
use super::{foreign, names};
use crate::model::{DeclaredTable, ModelFile, SnapshotFile};
use crate::progress::Progress;
use crate::snapshot;
use crate::table::Table;

/// How much of a pipe is held in memory.
const PIPE_LIMIT: u64 = 512 << 20;

pub struct Input {
    /// `source` or `target`.
    pub side: &'static str,
    pub path: PathBuf,
    /// Any of a model's file options, such as `encoding`.
    pub options: Vec<(String, String)>,
    /// Its columns in order, once it is known to have no header.
    pub header: Vec<String>,
    /// A draft reads its files twice, which a pipe does not allow.
    piped: Option<Vec<u8>>,
    /// A live table, and its rows as text.
    live: Option<(SnapshotFile, Table)>,
}

impl Input {
    /// The path `-` is standard input.
    pub fn open(side: &'static str, path: &Path, options: Vec<(String, String)>) -> Result<Self> {
        let piped = drain_pipe(path).with_context(|| format!("cannot read {}", path.display()))?;
        if piped.is_none() {
            foreign::refuse(path)?;
        }
        Ok(Self { side, path: path.to_owned(), options, header: Vec::new(), piped, live: None })
    }

    pub fn live(side: &'static str, file: SnapshotFile, texts: Table) -> Self {
        let path = file.path.clone();
        Self { side, path, options: Vec::new(), header: Vec::new(), piped: None, live: Some((file, texts)) }
    }

    pub fn live_file(&self) -> Option<SnapshotFile> {
        self.live.as_ref().map(|(file, _)| file.clone())
    }

    /// What the catalog says, if this is a live table.
    pub fn declared(&self) -> Option<&DeclaredTable> {
        self.live.as_ref()?.1.origin.declared.as_deref()
    }

    /// Whether a model's `connection` stands for it.
    pub fn is_connected(&self) -> bool {
        self.live.as_ref().is_some_and(|(file, _)| !file.is_on_disk())
    }

    pub fn has_option(&self, name: &str) -> bool {
        self.options.iter().any(|(key, _)| key == name)
    }

    pub fn is_headerless(&self) -> bool {
        self.file().is_ok_and(|file| file.options.headerless)
    }

    /// Every column as text.
    pub fn read(&self, progress: &Progress) -> Result<Table> {
        if let Some((_, texts)) = &self.live {
            return Ok(texts.clone());
        }
        let table = match &self.piped {
            Some(bytes) => snapshot::read_bytes(bytes, &self.file()?, &[], progress),
            None => snapshot::read(&self.file()?, &[], progress),
        };
        // There is no model yet in which to set the option that an error names.
        table.map_err(|error| match format!("{error:#}") {
            text if ["in the model", "`header: false`"].iter().any(|it| text.contains(it)) => {
                anyhow!("{text}\n`init` takes such an option as --{}-option KEY=VALUE", self.side)
            }
            _ => error,
        })
    }

    pub fn model_name(&self) -> String {
        let path = self.declared().map_or(&*self.path, |table| Path::new(table.name.bare()));
        if self.piped.is_some() { names::UNNAMED.to_owned() } else { names::model_name(path) }
    }

    /// For a model in `folder`.
    pub fn snapshot(&self, folder: &Path) -> Result<DraftSnapshot> {
        let path = self.piped.is_none().then(|| relative(&self.path, folder)).transpose()?;
        Ok(DraftSnapshot { path, options: self.options.clone(), header: self.header.clone() })
    }

    /// A file with what the pipe gave, if this is one.
    pub fn spool(&self) -> Result<Option<NamedTempFile>> {
        let Some(bytes) = &self.piped else { return Ok(None) };
        let mut file = tempfile::Builder::new().prefix("piped").tempfile()?;
        file.write_all(bytes)?;
        Ok(Some(file))
    }

    /// The options go through a model, so that they are checked and understood as they will be later.
    pub fn file(&self) -> Result<SnapshotFile> {
        let snapshot =
            DraftSnapshot { path: None, options: self.options.clone(), header: self.header.clone() };
        let snapshots = Entry::block("snapshots", [snapshot.entry("source")]);
        let text = yaml::document(&[vec![snapshots]]) + "name: m\ncolumns: [{name: k, change: key}]";
        let source = ModelFile::from_text("options", text)?.model(&[])?.snapshots.source;
        Ok(SnapshotFile { path: self.path.clone(), ..source.unwrap_or_default() })
    }
}

/// `None` for what can be read again.
fn drain_pipe(path: &Path) -> Result<Option<Vec<u8>>> {
    let pipe: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        Box::new(File::open(path)?)
    } else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    let length = pipe.take(PIPE_LIMIT).read_to_end(&mut bytes)? as u64;
    ensure!(
        length < PIPE_LIMIT,
        "it gives more than the limit of {} for a pipe; save it as a file",
        HumanBytes(PIPE_LIMIT)
    );
    Ok(Some(bytes))
}

/// The way from `folder` to `file`, with forward slashes; the whole path if they share only the root.
fn relative(file: &Path, folder: &Path) -> Result<String> {
    let real = |folder: &Path| {
        let folder = Path::new(".").join(folder);
        folder.canonicalize().with_context(|| format!("cannot find the folder {}", folder.display()))
    };
    let (from, to) = (real(folder)?, real(file.parent().unwrap_or(file))?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let unspellable = || format!("the path {} is not Unicode, so a model cannot hold it", file.display());
    if from.components().take(shared).collect::<PathBuf>().parent().is_none() {
        return std::path::absolute(file)?.to_str().map(str::to_owned).with_context(unspellable);
    }
    let up = from.iter().skip(shared).map(|_| Some(".."));
    let down = to.iter().skip(shared).chain(file.file_name()).map(|part| part.to_str());
    Ok(up.chain(down).collect::<Option<Vec<_>>>().with_context(unspellable)?.into_iter().join("/"))
}
