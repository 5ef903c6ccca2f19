//! A report's content, before it has a format. All of its text is plain; a format escapes it.

#[derive(Clone)]
pub struct Document {
    /// The one line that a hurried reader needs.
    pub verdict: String,
    pub sections: Vec<Section>,
}

#[derive(Clone)]
pub struct Section {
    /// Empty for the opening lines.
    pub title: String,
    pub blocks: Vec<Block>,
    /// Long parts start folded where the format can fold.
    pub is_folded: bool,
}

#[derive(Clone)]
pub enum Block {
    Line(String),
    /// Each item with the lines below it.
    List(Vec<(String, Vec<String>)>),
    Table(Table),
    Code {
        language: &'static str,
        text: String,
    },
}

#[derive(Clone)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The columns that hold numbers.
    pub numeric: std::ops::Range<usize>,
}

impl Document {
    pub fn new(verdict: String, sections: impl IntoIterator<Item = Section>) -> Self {
        Self {
            verdict,
            sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect(),
        }
    }
}

impl Section {
    /// Empty blocks are left out, and a document leaves out a section that has no others.
    pub fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self {
            title: title.into(),
            blocks: blocks.into_iter().filter(|block| !block.is_empty()).collect(),
            is_folded: false,
        }
    }

    pub fn folded(self) -> Self {
        Self { is_folded: true, ..self }
    }
}

impl Block {
    pub fn list(items: impl IntoIterator<Item = String>) -> Self {
        Self::List(items.into_iter().map(|item| (item, Vec::new())).collect())
    }

    pub fn table(
        header: &[&str],
        numeric: std::ops::Range<usize>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(|&name| name.to_owned()).collect();
        Self::Table(Table { header, rows: rows.into_iter().collect(), numeric })
    }

    /// Says how much of a list was left out.
    pub fn more(total: usize, shown: usize, noun: &str) -> Self {
        let left_out = total.saturating_sub(shown);
        Self::Line(if left_out == 0 {
            String::new()
        } else {
            format!("and {}", crate::words::count(left_out, &format!("more {noun}")))
        })
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Line(text) | Self::Code { text, .. } => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
        }
    }
}

/// Cuts a text that no reader wants whole, such as a cell of a megabyte.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
