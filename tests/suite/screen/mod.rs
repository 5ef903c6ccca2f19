//! The terminal app: driven by keys and drawn to a buffer, and as the real binary in a pseudo-terminal.

mod commands;
mod correcting;
mod docs;
mod editing;
mod exploring;
mod facts;
mod files;
mod findings;
mod loaders;
mod panes;
#[cfg(unix)]
mod pty;
mod random;
mod reading;
#[cfg(unix)]
mod readme;
mod repair;
mod statement;
#[cfg(unix)]
mod stopping;
#[cfg(unix)]
mod terminal;

use std::path::Path;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use scdtui::model::ModelFile;
use scdtui::tui::{Launch, Session, Start};
use unicode_width::UnicodeWidthStr;

use crate::project::Project;

const PATIENCE: Duration = Duration::from_secs(60);
const SOURCE: &str = "K1,Ada,Riga\nK2,Bo,Bern\nK4,Di,Lyon\n";
const TARGET: &str = "1,K1,Ada,Oslo,2026-01-01,,true\n2,K2,Bo,Rome,2025-01-01,2025-06-01,false\n\
                      3,K2,Bo,Bern,2025-06-01,,true\n";

/// K1 moves, K2 has moved, and K4 is new.
fn customers(settings: &str) -> Project {
    Project::of_customers(settings, SOURCE, TARGET)
}

fn launch(model: impl AsRef<Path>) -> Launch {
    Launch::new(Start::File(ModelFile::open(model).unwrap()))
}

/// A key's name or, for any other word, its characters.
fn events(word: &str) -> Vec<Event> {
    let code = match word {
        "space" => KeyCode::Char(' '),
        "enter" => KeyCode::Enter,
        "tab" => KeyCode::Tab,
        "shift-tab" => KeyCode::BackTab,
        "esc" => KeyCode::Esc,
        "down" => KeyCode::Down,
        "pagedown" => KeyCode::PageDown,
        "ctrl-u" => return vec![Event::Key(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL))],
        _ => return word.chars().map(|character| Event::Key(KeyCode::Char(character).into())).collect(),
    };
    vec![Event::Key(code.into())]
}

struct Driver {
    session: Session,
    terminal: Terminal<TestBackend>,
    /// What the app has asked of the terminal, such as `Quit`.
    demands: Vec<String>,
}

impl Driver {
    fn new(launch: Launch, width: u16, height: u16) -> Self {
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let mut driver = Self { session: Session::open(launch).unwrap(), terminal, demands: Vec::new() };
        driver.settle();
        driver
    }

    fn sample(width: u16, height: u16) -> Self {
        Self::new(launch("models/customer.yaml"), width, height)
    }

    fn on(project: &Project) -> Self {
        Self::new(launch(project.path("model.yaml")), 120, 30)
    }

    fn draw(&mut self) -> &mut Self {
        self.terminal.draw(|frame| self.session.draw(frame)).unwrap();
        self
    }

    fn settle(&mut self) -> &mut Self {
        self.session.await_everything(PATIENCE);
        assert!(!self.session.is_busy(), "a job does not end");
        self.draw()
    }

    fn send(&mut self, event: &Event) -> &mut Self {
        self.demands.extend(self.session.handle(event).map(|demand| format!("{demand:?}")));
        self.settle()
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        keys.split(' ').flat_map(events).for_each(|event| _ = self.send(&event));
        self
    }

    /// Replaces the text of the open prompt and submits it.
    fn answer(&mut self, text: &str) -> &mut Self {
        self.press("ctrl-u").send(&Event::Paste(text.to_owned())).press("enter")
    }

    /// Runs the first command in the list that has these words.
    fn run(&mut self, words: &str) -> &mut Self {
        self.press("?").answer(words)
    }

    /// As two ticks of the event loop do.
    fn notice_files(&mut self) -> &mut Self {
        self.session.look_at_files();
        self.session.look_at_files();
        self.settle()
    }

    fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    fn screen(&self) -> String {
        let buffer = self.buffer();
        let line = |cells: &[ratatui::buffer::Cell]| {
            let (mut line, mut x) = (String::new(), 0);
            while let Some(cell) = cells.get(x) {
                line += cell.symbol();
                x += cell.symbol().width().max(1);
            }
            line.trim_end().replace("models\\", "models/") + "\n"
        };
        buffer.content.chunks(buffer.area.width.into()).map(line).collect()
    }

    /// Runs of spaces count as one, so that a test does not depend on column widths.
    fn has(&self, words: &str) -> bool {
        self.screen().split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").contains(words)
    }

    #[track_caller]
    fn shows(&mut self, all: &[&str]) -> &mut Self {
        for words in all {
            assert!(self.has(words), "`{words}` is not on the screen:\n{}", self.screen());
        }
        self
    }

    #[track_caller]
    fn lacks(&mut self, words: &str) -> &mut Self {
        assert!(!self.has(words), "`{words}` is on the screen:\n{}", self.screen());
        self
    }
}
