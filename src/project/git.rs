//! A file as a git revision has it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

const MOST_LINKS: usize = 8;

pub struct Committed {
    /// The nearest folder above the file that exists now.
    folder: PathBuf,
    /// From that folder.
    name: String,
    commit: String,
}

impl Committed {
    /// `None` if the revision has no such file. A link leads where it did then or, if it is new, where it does now.
    pub fn find(path: &Path, revision: &str) -> Result<Option<Self>> {
        let named = std::path::absolute(path)?;
        match Self::at(&named, revision, MOST_LINKS) {
            Ok(None) | Err(_) if path.is_symlink() => {
                Self::at(&path.canonicalize().unwrap_or(named), revision, MOST_LINKS)
            }
            found => found,
        }
    }

    /// The files in a folder and below it that the revision has, and that have changed or gone since.
    pub fn changed_in(folder: &Path, revision: &str) -> Result<Vec<PathBuf>> {
        let inside = Self::named(&std::path::absolute(folder)?.join("any"), revision)?;
        let options = ["diff", "--name-only", "--relative", "--no-renames", "--diff-filter=a", "-z"];
        let names = inside.output_of(&[&options[..], &[&inside.commit, "--"]].concat())?;
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(|name| folder.join(name)).collect())
    }

    fn at(path: &Path, revision: &str, links_left: usize) -> Result<Option<Self>> {
        let file = Self::named(path, revision)?;
        // An entry starts with its mode.
        match file.output_of(&["ls-tree", &file.commit, "--", &file.name])?.get(..3) {
            Some(b"100") => Ok(Some(file)),
            Some(b"120") if links_left > 0 => {
                Self::at(&path.with_file_name(text(&file.bytes()?)), revision, links_left - 1)
            }
            _ => Ok(None),
        }
    }

    fn named(path: &Path, revision: &str) -> Result<Self> {
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).context("it is in no folder")?;
        let repository = git(folder, &["rev-parse", "--git-dir"])?;
        ensure!(
            repository.status.success(),
            "git cannot use {} ({}); give the base as a file",
            folder.display(),
            text(&repository.stderr)
        );
        let commit = format!("{revision}^{{commit}}");
        let commit = git(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])?;
        ensure!(
            commit.status.success(),
            "git has no revision {revision}; a shallow clone may need `git fetch`, and then origin/{revision}"
        );
        let name = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
        Ok(Self { folder: folder.to_owned(), name, commit: text(&commit.stdout) })
    }

    /// As a checkout would write them.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.output_of(&["cat-file", "--filters", &format!("{}:./{}", self.commit, self.name)])
    }

    /// Whether the working tree has something else, or nothing.
    pub fn has_changed(&self) -> Result<bool> {
        Ok(!self.output_of(&["diff", "--name-only", &self.commit, "--", &self.name])?.is_empty())
    }

    fn output_of(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = git(&self.folder, arguments)?;
        ensure!(
            output.status.success(),
            "git cannot read {} at {}: {}",
            self.name,
            self.commit,
            text(&output.stderr)
        );
        Ok(output.stdout)
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Result<Output> {
    let output = Command::new("git").current_dir(folder).arg("--literal-pathspecs").args(arguments).output();
    output.context("cannot run git; install it, or give the base as a file")
}

fn text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim().to_owned()
}
