//! Results to standard output; progress and errors to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

use super::status::Status;
use crate::atomic;
use crate::progress::Progress;
use crate::report::failure_as_json;
use crate::warehouse;
use crate::words::visible;

pub fn print(text: &str) -> Result<()> {
    to_stdout(|stdout| Ok(stdout.write_all(text.as_bytes())?))
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn to_stdout(write: impl FnOnce(&mut io::Stdout) -> Result<()>) -> Result<()> {
    let mut stdout = io::stdout();
    match write(&mut stdout).and_then(|()| Ok(stdout.flush()?)) {
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        written => written.context("cannot write to standard output"),
    }
}

pub fn note(text: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", text.lines().map(visible).join("\n"));
}

pub fn complain(error: &anyhow::Error) {
    let message = format!("{error:#}");
    note(&if message.starts_with("error") { message } else { format!("error: {message}") });
}

/// A pipeline that asks for JSON gets it also when there is no report, even for a mistake in the command line.
pub fn fail_in_json(message: &str) {
    let mut pairs = std::env::args_os().tuple_windows();
    if pairs.any(|(option, value)| value == "--format=json" || (option == "--format" && value == "json")) {
        // The error is on standard error too.
        let _ = print(&failure_as_json(message));
    }
}

/// Writes are atomic, so leaving at once loses nothing.
pub fn exit_on_interrupt() -> Result<()> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&is_interrupted))?;
    // A signal handler may not delete files.
    std::thread::spawn(move || {
        while !is_interrupted.load(Relaxed) {
            std::thread::sleep(Duration::from_millis(10));
        }
        warehouse::cancel_all();
        atomic::abandon_and_exit(Status::Interrupted as i32)
    });
    Ok(())
}

/// Runs `job`, with a bar on a terminal if it takes long enough to wait for.
pub fn with_progress<T>(what: &str, job: impl FnOnce(&Arc<Progress>) -> Result<T>) -> Result<T> {
    let progress = Arc::new(Progress::default());
    if !io::stderr().is_terminal() {
        return job(&progress);
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}")?;
    let (running, finished) = mpsc::channel::<()>();
    let watched = &progress;
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut bar = None;
            while finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                let new = || {
                    ProgressBar::new(1_000).with_style(style.clone()).with_message(visible(what).into_owned())
                };
                bar.get_or_insert_with(new).set_position((watched.fraction() * 1_000.0) as u64);
            }
            bar.inspect(ProgressBar::finish_and_clear);
        });
        let result = job(&progress);
        drop(running);
        result
    })
}
