//! A document for a terminal.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::document::{Block, Document, Table, shortened};
use crate::words::visible;

const LONGEST_CELL: usize = 240;
const LONGEST_LINE: usize = 600;

pub fn render(document: &Document) -> String {
    let sections = document.sections.iter().map(|section| {
        let body = section.blocks.iter().flat_map(lines);
        match section.title.as_str() {
            "" => body.collect_vec().join("\n"),
            title => format!(
                "{}\n{}",
                visible(title),
                body.map(|line| format!("  {line}").trim_end().to_owned()).join("\n")
            ),
        }
    });
    [visible(&document.verdict).into_owned()].into_iter().chain(sections).join("\n\n") + "\n"
}

fn lines(block: &Block) -> Vec<String> {
    let line = |text: &str| shortened(&visible(text), LONGEST_LINE);
    match block {
        Block::Line(text) => vec![line(text)],
        Block::List(items) => (items.iter())
            .flat_map(|(item, below)| {
                [line(item)].into_iter().chain(below.iter().map(|text| format!("    {}", line(text))))
            })
            .collect(),
        Block::Table(table) => table_lines(table),
        Block::Code { text, .. } => {
            text.lines().map(|line| visible(&line.replace('\t', "    ")).into_owned()).collect()
        }
    }
}

fn table_lines(table: &Table) -> Vec<String> {
    let has_header = table.header.iter().any(|name| !name.is_empty());
    let rows = has_header.then_some(&table.header).into_iter().chain(&table.rows);
    let rows = rows
        .map(|row| row.iter().map(|cell| shortened(&visible(cell), LONGEST_CELL)).collect_vec())
        .collect_vec();
    let widths = (0..table.header.len())
        .map(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0))
        .collect_vec();
    let line = |row: &Vec<String>| {
        let mut cells = row.iter().zip(&widths).enumerate().map(|(at, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if table.numeric.contains(&at) { padding + cell } else { format!("{cell}{padding}") }
        });
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
