//! Stops a query on its server, which would otherwise work on for nobody.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::progress::Progress;

const TICK: Duration = Duration::from_millis(50);
/// How long an exit waits for a server that does not answer.
const PATIENCE: Duration = Duration::from_secs(2);

static IS_EXITING: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Runs `query`, and calls `cancel` from another thread once the job is no longer wanted.
pub fn watched<T>(
    progress: &Progress,
    cancel: &(dyn Fn() + Sync),
    query: impl FnOnce() -> Result<T>,
) -> Result<T> {
    progress.advance(0)?;
    RUNNING.fetch_add(1, SeqCst);
    let (running, finished) = mpsc::channel::<()>();
    let outcome = thread::scope(|scope| {
        scope.spawn(move || {
            // A server ignores a request that comes before the query, so it is repeated.
            while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if progress.is_cancelled() || IS_EXITING.load(SeqCst) {
                    cancel();
                }
            }
        });
        let _running = running;
        query()
    });
    if outcome.is_err() && progress.is_cancelled() {
        // The reader may have noticed first.
        cancel();
    }
    RUNNING.fetch_sub(1, SeqCst);
    // An error from here would race the exit for its status.
    while IS_EXITING.load(SeqCst) {
        thread::park();
    }
    progress.advance(0).and(outcome)
}

/// For a process that is about to exit. No query returns after this.
pub fn cancel_all() {
    IS_EXITING.store(true, SeqCst);
    let started = Instant::now();
    while RUNNING.load(SeqCst) > 0 && started.elapsed() < PATIENCE {
        thread::sleep(TICK / 10);
    }
}
