//! How many offenders, members or values a list shows. It is one setting for the whole process, like a verbosity.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static SHOWS_ALL: AtomicBool = AtomicBool::new(false);

pub fn show_all(is_wanted: bool) {
    SHOWS_ALL.store(is_wanted, Relaxed);
}

/// The length of a list that has `usual` items unless a user asks for all of them.
pub fn at_most(usual: usize) -> usize {
    if SHOWS_ALL.load(Relaxed) { usize::MAX } else { usual }
}
