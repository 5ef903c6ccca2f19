//! Replaces a file whole or not at all.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};

/// The temporary files that were begun. Those that have been renamed are no longer there.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// How the temporary file is named.
enum Draft {
    Unique,
    /// After the file that it replaces. As in git, creating it takes the lock and renaming it lets go.
    Lock,
}

/// Lets `fill` write a temporary file beside `path`, then renames it over `path`.
///
/// A link is followed, and an existing file keeps its permissions.
pub fn write(path: &Path, fill: impl FnOnce(&mut File, &Path) -> Result<()>) -> Result<()> {
    replace(path, Draft::Unique, fill).with_context(|| format!("cannot write {}", path.display()))
}

/// As `write`, but it fails while another process is in this function for the same file. So what `fill` finds
/// at `path` is what gets replaced.
pub fn write_locked(path: &Path, fill: impl FnOnce(&mut File, &Path) -> Result<()>) -> Result<()> {
    replace(path, Draft::Lock, fill).with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write(path, |file, _| Ok(std::io::Write::write_all(file, text.as_bytes())?))
}

/// Makes a folder with these files, each under its path from there. It replaces none but an empty one.
pub fn write_folder(path: &Path, files: &[(String, String)]) -> Result<()> {
    let write = || {
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if path.exists() && fs::read_dir(&path)?.next().is_some() {
            bail!("it is not empty, and nothing is replaced; name a new folder");
        }
        let parent = path.parent().context("it is not a folder's name")?;
        fs::create_dir_all(parent)?;
        // The temporary folder is private, and one made inside it gets the user's usual permissions.
        let scratch = tempfile::Builder::new().prefix(".scdtui-").tempdir_in(parent)?;
        let draft = scratch.path().join("draft");
        for (name, text) in files {
            let file = draft.join(name);
            fs::create_dir_all(file.parent().unwrap_or(&draft))?;
            fs::write(file, text)?;
        }
        // Windows renames nothing over a folder.
        if path.exists() {
            fs::remove_dir(&path)?;
        }
        Ok(fs::rename(draft, path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Ends the process at once, and leaves no half-written file behind.
pub fn abandon_and_exit(status: i32) -> ! {
    let drafts = drafts();
    drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
    std::process::exit(status)
}

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn replace(path: &Path, draft: Draft, fill: impl FnOnce(&mut File, &Path) -> Result<()>) -> Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().context("it is not a file's name")?;
    let existing = fs::metadata(&path).ok();
    if let Some(existing) = &existing {
        anyhow::ensure!(existing.is_file(), "it is not a regular file");
        anyhow::ensure!(!existing.permissions().readonly(), "it is read-only");
    }
    let (prefix, random) = match draft {
        Draft::Unique => (".scdtui-".to_owned(), 6),
        Draft::Lock => (format!(".{}.lock", path.file_name().unwrap_or_default().display()), 0),
    };
    // Unlike tempfile's own files, one opened here gets the user's usual permissions.
    let draft = tempfile::Builder::new().prefix(&prefix).rand_bytes(random).make_in(folder, |path| {
        let mut drafts = drafts();
        File::create_new(path).inspect(|_| drafts.push(path.to_owned()))
    });
    let draft = match draft {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("another scdtui is saving it; try again, and if none is running, remove {prefix} beside it")
        }
        draft => draft?,
    };
    let (mut file, draft_path) = draft.into_parts();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    fill(&mut file, &draft_path)?;
    file.sync_all()?;
    drop(file);
    Ok(draft_path.persist(&path)?)
}
