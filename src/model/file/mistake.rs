//! Mistakes in a model file, and how they are shown.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::anyhow;
use itertools::Itertools;

use super::text::Layout;
use crate::words::{count, nearest, visible};

const MAX_SHOWN: usize = 30;

#[derive(Clone)]
struct Mistake {
    /// The keys and list positions that lead to it.
    place: Vec<String>,
    on_key: bool,
    problem: String,
    help: String,
}

#[derive(Default)]
pub struct Mistakes {
    found: Vec<Mistake>,
    /// Places whose value is stood in for, so that nothing more is worth saying about them.
    unreadable: HashSet<Vec<String>>,
}

impl Mistakes {
    pub fn add(&mut self, place: &[impl ToString], problem: impl Into<String>, help: impl Into<String>) {
        self.push(place, false, problem.into(), help.into());
    }

    pub fn at_key(&mut self, place: &[impl ToString], problem: impl Into<String>, help: impl Into<String>) {
        self.push(place, true, problem.into(), help.into());
    }

    pub fn unreadable(&mut self, place: &[String], problem: impl Into<String>, help: impl Into<String>) {
        self.add(place, problem, help);
        self.unreadable.insert(place.to_vec());
    }

    pub fn is_unreadable(&self, place: &[String]) -> bool {
        (0..=place.len()).any(|depth| self.unreadable.contains(&place[..depth]))
    }

    fn push(&mut self, place: &[impl ToString], on_key: bool, problem: String, help: String) {
        let place = place.iter().map(ToString::to_string).collect_vec();
        if !self.is_unreadable(&place[..place.len() - usize::from(on_key)]) {
            self.found.push(Mistake { place, on_key, problem, help });
        }
    }

    /// Notes the error of a parser whose messages read `cause; way out`.
    pub fn check<T>(&mut self, place: &[impl ToString], parsed: anyhow::Result<T>) -> Option<T> {
        let note = |error: anyhow::Error| {
            let message = format!("{error:#}");
            let (problem, help) = message.rsplit_once("; ").unwrap_or((&message, ""));
            self.add(place, problem, help);
        };
        parsed.map_err(note).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Those at the places that are `wanted`.
    pub fn only(&self, wanted: impl Fn(&[String]) -> bool) -> Self {
        let found = self.found.iter().filter(|it| wanted(&it.place)).cloned().collect();
        Self { found, ..Self::default() }
    }

    /// One line, for mistakes that come from edits and so stand in no file.
    pub fn in_brief(&self) -> anyhow::Error {
        let sentence =
            |it: &Mistake| [&it.problem, &it.help].iter().filter(|part| !part.is_empty()).join("; ");
        anyhow!("{}", visible(&self.found.iter().map(sentence).join(". ")))
    }

    pub fn in_file(&self, path: &Path, text: &str) -> anyhow::Error {
        let layout = Layout::of(text);
        let found = self.found.iter().take(MAX_SHOWN).map(|it| (layout.span(&it.place, it.on_key), it));
        let mut shown = found
            .sorted_by_key(|(span, _)| span.start)
            .map(|(span, mistake)| snippet(path, text, span, &mistake.problem, &mistake.help));
        let heading = match self.found.len() {
            1 => String::new(),
            total => {
                let cut =
                    if total > MAX_SHOWN { format!(", of which {MAX_SHOWN} follow") } else { String::new() };
                format!("{} in {}{cut}\n\n", count(total, "mistake"), visible(&path.to_string_lossy()))
            }
        };
        anyhow!("{heading}{}", shown.join("\n\n"))
    }
}

/// The nearest valid word if there is one, and all of them if they are few.
pub fn choices<'a>(word: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let valid = valid.into_iter().collect_vec();
    let more = if valid.len() > 13 { ", ..." } else { "" };
    let listed = valid.iter().take(13).map(|word| format!("`{word}`")).join(", ");
    match nearest(word, valid.iter().copied()) {
        Some(meant) if valid.len() > 9 => format!("did you mean `{meant}`?"),
        Some(meant) => format!("did you mean `{meant}`? The choices are {listed}"),
        None => format!("the choices are {listed}{more}"),
    }
}

/// Text that is not YAML at all.
pub fn syntax_error(path: &Path, text: &str, error: &serde_yaml::Error) -> anyhow::Error {
    let message = error.to_string();
    // The error for a control character has its place only in words.
    let in_words = message.rsplit_once(" at position ").and_then(|(_, at)| at.parse().ok());
    let at = text.floor_char_boundary(in_words.or(error.location().map(|it| it.index())).unwrap_or(0));
    let line = &text[line_around(text, at)];
    let value = line.split_once(": ").map_or("", |(_, value)| value.trim());
    let help = if line.trim_start_matches([' ', '-']).starts_with('\t') {
        "indent with spaces; YAML allows no tabs there".to_owned()
    } else if let Some(at) =
        text.lines().position(|line| line.contains(":\u{a0}") || line.starts_with('\u{a0}'))
    {
        format!("line {} has a no-break space, as text from a web page does; type an ordinary one", at + 1)
    } else if line.starts_with("```") {
        "remove the Markdown fence around the model".to_owned()
    } else if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| text.contains(&format!("\n{mark}"))) {
        "the file holds an unresolved merge conflict".to_owned()
    } else if value.starts_with(['%', '@', '`', ',', '|', '*', '"', '[']) || value.contains(": ") {
        "if this value is one text, put all of it in single quotes".to_owned()
    } else if message.contains(" at line ") {
        "check the indentation, quotes and brackets here and on the line above".to_owned()
    } else {
        String::new()
    };
    anyhow!("{}", snippet(path, text, at..at, &message, &help))
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    start..text[at..].find(['\n', '\r']).map_or(text.len(), |end| at + end)
}

/// An address that was put in a model by mistake must not reach a build's log.
fn may_hold_a_secret(line: &str) -> bool {
    let line = line.trim_start().to_lowercase();
    line.starts_with("connection")
        || ["://", "odbc:", "password:", "password=", "pwd="].iter().any(|it| line.contains(it))
}

pub fn snippet(path: &Path, text: &str, span: Range<usize>, problem: &str, help: &str) -> String {
    let line = line_around(text, span.start);
    let end = span.end.min(line.end);
    let [before, marked, after] =
        [line.start..span.start, span.start..end, end..line.end].map(|part| visible(&text[part]));
    let is_secret = may_hold_a_secret(&text[line.clone()]);
    let [before, marked, after] = if is_secret {
        ["", "(this line is not shown)", ""].map(Into::into)
    } else {
        [before, marked, after]
    };
    let problem = if is_secret && problem.contains("://") { "a model holds no address" } else { problem };
    let source = Snippet::source(format!("{before}{marked}{after}\n"))
        .line_start(text[..line.start].matches('\n').count() + 1)
        .path(visible(&path.to_string_lossy()).into_owned())
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let report = Level::ERROR
        .no_name()
        .primary_title(visible(problem))
        .element(source)
        .elements((!help.is_empty()).then(|| Level::HELP.message(visible(help))));
    Renderer::plain().render(&[report])
}
