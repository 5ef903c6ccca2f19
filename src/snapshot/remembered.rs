//! Remembers what was found in a file until it changes, since the screen asks again at every flip.

use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;

use crate::model::SnapshotFile;

pub struct Remembered<Q, A> {
    known: Mutex<Vec<(Question<Q>, A)>>,
    kept: usize,
}

#[derive(PartialEq)]
struct Question<Q> {
    /// Of the file, and of the log in which SQLite may hold its latest changes.
    versions: [Option<(SystemTime, u64)>; 2],
    file: SnapshotFile,
    about: Q,
}

impl<Q: PartialEq, A: Clone> Remembered<Q, A> {
    pub const fn keeping(answers: usize) -> Self {
        Self { known: Mutex::new(Vec::new()), kept: answers }
    }

    pub fn get(&self, file: &SnapshotFile, about: Q, read: impl FnOnce() -> Result<A>) -> Result<A> {
        let versions = ["", "-wal"].map(|suffix| {
            let mut path = file.path.clone().into_os_string();
            path.push(suffix);
            let metadata = std::fs::metadata(path).ok()?;
            Some((metadata.modified().ok()?, metadata.len()))
        });
        let question = Question { versions, file: file.clone(), about };
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, answer)) = known().iter().find(|(asked, _)| *asked == question) {
            return Ok(answer.clone());
        }
        let answer = read()?;
        let mut known = known();
        known.insert(0, (question, answer.clone()));
        known.truncate(self.kept);
        Ok(answer)
    }
}
