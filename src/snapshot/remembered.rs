//! Remembers what was found in a file until it changes, since the screen asks again at every flip.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;

use crate::model::SnapshotFile;

static READING: AtomicUsize = AtomicUsize::new(0);

/// Outdates all that is remembered of live tables.
pub fn forget_live_tables() {
    READING.fetch_add(1, Relaxed);
}

pub struct Remembered<Q, A> {
    known: Mutex<Vec<(Question<Q>, A)>>,
    kept: usize,
}

#[derive(PartialEq)]
struct Question<Q> {
    /// Of the file, and of the log in which SQLite may hold its latest changes.
    versions: [Option<(SystemTime, u64)>; 2],
    /// A live table has no such sign of a change.
    reading: usize,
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
        let question = Question {
            versions,
            reading: file.live.as_ref().map_or(0, |_| READING.load(Relaxed)),
            file: file.clone(),
            about,
        };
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
