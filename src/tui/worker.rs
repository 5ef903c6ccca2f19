//! Work that the screen never waits for.
//!
//! A `Task` answers one kind of question on a thread of its own. The newest question wins and cancels the
//! one before, and a slow kind, such as a user's query, cannot hold up a flip.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use crate::progress::Progress;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Pace {
    /// As `Frame`, unless it has to read the snapshots first. Esc stops it once it is slow.
    Reading,
    /// Worth holding a frame back for a moment, so that a key's whole effect appears at once.
    Frame,
    Soon,
    /// Leaves a core free for the quicker ones.
    Background,
    /// In the background, and Esc stops it.
    Stoppable,
}

/// A job under way.
#[derive(Clone)]
pub struct Job {
    pub label: &'static str,
    pub pace: Pace,
    pub progress: Arc<Progress>,
    pub started: Instant,
}

impl Job {
    /// A job that is over sooner would only make its bar flicker, and nobody waits for one in the background.
    pub fn is_slow(&self) -> bool {
        self.started.elapsed()
            > Duration::from_millis(if self.pace == Pace::Background { 1_000 } else { 120 })
    }

    pub fn is_stoppable(&self) -> bool {
        self.pace == Pace::Stoppable || (self.pace == Pace::Reading && self.is_slow())
    }
}

/// What one round of asking found.
#[derive(Default)]
pub struct Jobs {
    pub running: Vec<Job>,
    pub has_news: bool,
}

impl Jobs {
    pub fn any_as_urgent_as(&self, pace: Pace) -> bool {
        self.running.iter().any(|job| job.pace <= pace)
    }

    /// True if there was a job to stop.
    pub fn stop(&self) -> bool {
        let stoppable = self.running.iter().filter(|job| job.is_stoppable() && !job.progress.is_cancelled());
        stoppable.inspect(|job| job.progress.cancel()).count() > 0
    }
}

/// Part of a question that is the same only if it is the very same value, which is quick to tell.
pub struct Same<T>(pub Arc<T>);

pub fn same<T>(value: &Arc<T>) -> Same<T> {
    Same(Arc::clone(value))
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        same(&self.0)
    }
}

impl<T> Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub struct Task<Q, A> {
    running: Option<Running<Q, A>>,
    /// The last good one, which stays on screen until there is a better one.
    answer: Option<(Q, A)>,
    failure: Option<(Q, Failure)>,
    is_fresh: bool,
}

enum Failure {
    Stopped(String),
    Error(String),
}

struct Running<Q, A> {
    question: Q,
    job: Job,
    thread: Option<JoinHandle<Result<A>>>,
    is_withdrawn: bool,
}

impl<Q, A> Running<Q, A> {
    fn is_stopped(&self) -> bool {
        self.job.progress.is_cancelled() && !self.is_withdrawn
    }
}

impl<Q, A> Drop for Running<Q, A> {
    fn drop(&mut self) {
        self.job.progress.cancel();
    }
}

impl<Q, A> Default for Task<Q, A> {
    fn default() -> Self {
        Self { running: None, answer: None, failure: None, is_fresh: false }
    }
}

impl<Q: Clone + PartialEq + Send + 'static, A: Send + 'static> Task<Q, A> {
    /// Call it again and again: it starts `work` only if `question` is new. True when an answer has just come.
    pub fn ask(
        &mut self,
        jobs: &mut Jobs,
        (label, pace): (&'static str, Pace),
        question: Q,
        work: impl FnOnce(&Q, &Arc<Progress>) -> Result<A> + Send + 'static,
    ) -> bool {
        // The user stops whatever is asked now, and need not wait for the thread to notice.
        if self.running.take_if(|running| running.is_stopped()).is_some() {
            self.failure = Some((
                question.clone(),
                Failure::Stopped(format!("{label} was cancelled. R starts it again.")),
            ));
        }
        if self.running.as_ref().is_some_and(|running| running.question != question) {
            self.withdraw();
        }
        let is_answered = self.collect(jobs);
        self.failure.take_if(|(failed, _)| *failed != question);
        self.is_fresh = self.answer.as_ref().is_some_and(|(answered, _)| *answered == question);
        if self.running.is_none() && !self.is_fresh && self.failure.is_none() {
            let job = Job { label, pace, progress: Arc::default(), started: Instant::now() };
            let (asked, progress) = (question.clone(), Arc::clone(&job.progress));
            let thread = thread::spawn(move || at_pace(pace, move || work(&asked, &progress)));
            self.running = Some(Running { question, job, thread: Some(thread), is_withdrawn: false });
        }
        jobs.running.extend(self.running.as_ref().map(|running| running.job.clone()));
        is_answered
    }

    /// Cancels the job under way, since nobody needs its answer now.
    pub fn withdraw(&mut self) {
        if let Some(running) = &mut self.running {
            running.is_withdrawn = true;
            running.job.progress.cancel();
        }
    }

    fn collect(&mut self, jobs: &mut Jobs) -> bool {
        let is_finished = |running: &mut Running<Q, A>| running.thread.iter().all(JoinHandle::is_finished);
        let Some(mut running) = self.running.take_if(is_finished) else { return false };
        jobs.has_news = true;
        let Some(thread) = running.thread.take().filter(|_| !running.is_withdrawn) else { return false };
        let question = running.question.clone();
        match thread.join().unwrap_or_else(|panic| Err(crash(&*panic))) {
            Ok(answer) => self.answer = Some((question, answer)),
            Err(error) => self.failure = Some((question, Failure::Error(format!("{error:#}")))),
        }
        self.failure.is_none()
    }

    /// The question that is being worked on.
    pub fn pending(&self) -> Option<&Q> {
        self.running
            .as_ref()
            .filter(|running| !running.job.progress.is_cancelled())
            .map(|running| &running.question)
    }

    /// The last good answer with its question, which may be an earlier one.
    pub fn last(&self) -> Option<(&Q, &A)> {
        self.answer.as_ref().map(|(question, answer)| (question, answer))
    }

    /// The answer to the question that was last asked.
    pub fn fresh(&self) -> Option<&A> {
        self.last().filter(|_| self.is_fresh).map(|(_, answer)| answer)
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_ref().map(|(_, Failure::Stopped(words) | Failure::Error(words))| words.as_str())
    }

    pub fn was_stopped(&self) -> bool {
        matches!(self.failure, Some((_, Failure::Stopped(_))))
    }
}

fn crash(panic: &(dyn Any + Send)) -> anyhow::Error {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    anyhow!(
        "scdtui has a fault of its own: {}. Your changes are kept, and R tries again.",
        cause.unwrap_or("a panic")
    )
}

/// In the shared pool, a flip's few microseconds of parallel work would queue behind a slow job's.
fn at_pace<A: Send>(pace: Pace, work: impl FnOnce() -> Result<A> + Send) -> Result<A> {
    if pace <= Pace::Soon {
        return work();
    }
    let spare = usize::from(pace == Pace::Background);
    let threads = (rayon::current_num_threads() - spare).max(1);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Question 0 runs until it is cancelled.
    fn ask(task: &mut Task<u32, u32>, question: u32) -> Jobs {
        let mut jobs = Jobs::default();
        task.ask(&mut jobs, ("", Pace::Soon), question, |&question, progress| {
            while question == 0 && progress.advance(0).is_ok() {
                thread::yield_now();
            }
            progress.advance(0).map(|()| question * 2)
        });
        jobs
    }

    fn settle(task: &mut Task<u32, u32>, question: u32) {
        while !ask(task, question).running.is_empty() {
            thread::yield_now();
        }
    }

    #[test]
    fn the_newest_question_cancels_the_one_before() {
        let mut task = Task::default();
        ask(&mut task, 0);
        settle(&mut task, 21);
        assert_eq!((task.fresh(), task.failure()), (Some(&42), None));
    }

    #[test]
    fn a_panic_is_that_jobs_failure_and_the_next_one_runs() {
        let mut task = Task::default();
        while task.failure().is_none() {
            task.ask(&mut Jobs::default(), ("", Pace::Background), 1, |one, _| panic!("row {one} is odd"));
        }
        assert!(task.failure().is_some_and(|failure| failure.contains("row 1 is odd")));
        settle(&mut task, 21);
        assert_eq!((task.fresh(), task.failure()), (Some(&42), None));
    }

    #[test]
    fn a_stopped_job_stays_stopped_and_keeps_the_last_answer() {
        let mut task = Task::default();
        settle(&mut task, 1);
        ask(&mut task, 0).running[0].progress.cancel();
        settle(&mut task, 0);
        assert!(task.was_stopped());
        assert_eq!((task.fresh(), task.last()), (None, Some((&1, &2))));
    }
}
