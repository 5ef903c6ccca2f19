//! Times the real app from a key to the drawn frame: `cargo bench --bench screen -- MODEL`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use crossterm::event::{Event, KeyCode};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use scdtui::model::{Change, Model, ModelFile};
use scdtui::tui::{Launch, Session, Start};

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: usize = 21;
const SLOW_ROUNDS: usize = 5;
const FOR_EVER: Duration = Duration::MAX;

struct Bench {
    session: Session,
    terminal: Terminal<TestBackend>,
}

/// From the key to the frame with the counts, the list and the statement; and to the one with the script's rows.
type Times = [Duration; 2];

impl Bench {
    fn draw(&mut self) -> Result<()> {
        self.terminal.draw(|frame| self.session.draw(frame))?;
        Ok(())
    }

    fn frames(&mut self, started: Instant) -> Result<Times> {
        self.session.await_counts(FOR_EVER);
        self.draw()?;
        let counts = started.elapsed();
        self.session.await_rows(FOR_EVER);
        self.draw()?;
        Ok([counts, started.elapsed()])
    }

    /// Times the last key.
    fn press(&mut self, keys: &str) -> Result<Times> {
        let mut times = Times::default();
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                key => KeyCode::Char(key),
            };
            let started = Instant::now();
            self.session.handle(&Event::Key(code.into()));
            times = self.frames(started)?;
        }
        Ok(times)
    }

    /// Each round starts from rest, and ends with the keys that lead back.
    fn measure(&mut self, work: &str, rounds: usize, keys: &str, back: &str) -> Result<()> {
        let mut times = Vec::new();
        for _ in 0..rounds {
            self.session.await_everything(FOR_EVER);
            times.push(self.press(keys)?);
            self.press(back)?;
        }
        report(work, &times);
        Ok(())
    }

    /// A column of many values costs more than one of a few, so each Type 2 column is flipped.
    fn flips_with_facts(&mut self, model: &Model, started: Instant) -> Result<()> {
        self.session.await_everything(FOR_EVER);
        report("Sum and check the facts, in the background", &[self.frames(started)?]);
        for column in &model.columns {
            if column.change == Change::Type2 {
                self.session.await_everything(FOR_EVER);
                self.session.handle(&Event::Key(KeyCode::Char(' ').into()));
                self.session.await_counts(FOR_EVER);
                self.draw()?;
                self.expect("moves from")?;
                self.press("u")?;
                self.measure(&format!("Flip {}, with what it restates", column.name), ROUNDS, " ", "u")?;
            }
            self.press("j")?;
        }
        Ok(())
    }

    fn expect(&self, words: &str) -> Result<()> {
        let screen = self.terminal.backend().to_string();
        ensure!(screen.contains(words), "`{words}` is not on the screen:\n{screen}");
        Ok(())
    }
}

fn report(work: &str, times: &[Times]) {
    let [counts, rows] = [0, 1].map(|frame| {
        let mut times: Vec<f64> = times.iter().map(|times| times[frame].as_secs_f64() * 1e3).collect();
        times.sort_by(f64::total_cmp);
        format!("{:.1} ms ({:.1})", times[times.len() / 2], times[times.len() - 1])
    });
    println!("| {work} | {counts} | {rows} |");
}

fn main() -> Result<()> {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let started = Instant::now();
    let file = ModelFile::open(path.as_deref().unwrap_or("models/customer.yaml"))?;
    let model = file.model(&[])?;
    let type2 = model.columns.iter().position(|column| column.change == Change::Type2);
    let session = Session::open(Launch::new(Start::File(file)))?;
    let mut bench = Bench { session, terminal: Terminal::new(TestBackend::new(160, 50))? };
    println!(
        "| Work at 160x50: median (worst) | Counts, list and statement drawn | With the script's rows |\n|---|--:|--:|"
    );
    report("Open", &[bench.frames(started)?]);
    if path.is_some() && !model.facts.is_empty() {
        return bench.flips_with_facts(&model, started);
    }

    bench.press(&"j".repeat(type2.context("the model needs a Type 2 column to flip")?))?;
    bench.press(" ")?;
    bench.expect(if model.loader.is_none() { "Type 2→1" } else { "Flip diff" })?;
    bench.press("u")?;
    bench.measure("Flip Type 2 to Type 1", ROUNDS, " ", "u")?;
    bench.measure("Flip back at once", ROUNDS, "  ", "")?;
    bench.measure("Change pane, from Flip diff to Load", ROUNDS, " [", "u")?;
    bench.press("\t")?;
    bench.measure("Scroll a line", ROUNDS, "j", "")?;
    bench.measure("Jump to the end", ROUNDS, "G", "g")?;
    bench.measure("Open a member", ROUNDS, "j\n", "\x1b")?;
    bench.measure("Open its timeline", ROUNDS, "jv", "\x1b\x1b\t")?;
    bench.measure("List every member", SLOW_ROUNDS, "ogj\n", "\x1b")?;
    bench.measure("Search every member", SLOW_ROUNDS, "/0123", "\x1b")?;
    bench.measure("Sort the changed members", SLOW_ROUNDS, "Sgjj\n", "\x1b")?;
    bench.measure("Sort every member", SLOW_ROUNDS, "ogj\nSgjj\n", "\x1b")?;
    bench.expect("[Rows]")
}
