//! Keys and other events, read on a thread of their own.
//!
//! On a terminal that has been closed, crossterm's `read` and `poll` never return, whatever the timeout.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{io, thread};

use anyhow::Result;
use crossterm::event::{self, Event};

use super::paste;

/// Reads only when asked, so that it takes no key from an editor that the last event has opened.
pub struct Input {
    requests: Sender<()>,
    events: Receiver<io::Result<Event>>,
    is_reading: bool,
}

impl Input {
    pub fn start() -> Self {
        let ((requests, requested), (sender, events)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || {
            let mut queue = VecDeque::new();
            requested.iter().for_each(|()| _ = sender.send(read(&mut queue)));
        });
        Self { requests, events, is_reading: false }
    }

    pub fn next_within(&mut self, wait: Duration) -> Result<Option<Event>> {
        if !self.is_reading {
            self.requests.send(())?;
        }
        let event = match self.events.recv_timeout(wait) {
            Err(mpsc::RecvTimeoutError::Timeout) => None,
            received => Some(received??),
        };
        self.is_reading = event.is_none();
        Ok(event)
    }
}

/// Only on Windows does crossterm deliver a paste as keys. Elsewhere, keys that come together were typed over a slow link.
fn read(queue: &mut VecDeque<Event>) -> io::Result<Event> {
    loop {
        match queue.pop_front() {
            Some(event) => return Ok(event),
            None if cfg!(windows) => queue.extend(paste::gathered(event::read()?, |wait| {
                event::poll(wait)?.then(event::read).transpose()
            })?),
            None => return event::read(),
        }
    }
}
