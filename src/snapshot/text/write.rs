//! Writes delimited text that reads back as it was.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::dialect::{DELIMITERS, name_needs_quotes};
use crate::snapshot::footer::{closing_line, ends_like_a_trailer, is_total_label};
use crate::snapshot::nulls;
use crate::table::Table;

/// Rows that one thread formats at a time.
const RUN: usize = 2048;

pub fn write(out: &mut (dyn Write + Send), table: &Table, delimiter: u8) -> Result<()> {
    let mut header = Vec::new();
    for &at in &table.origin.file_order {
        let name = &table.fields[at].name;
        push_text(&mut header, name.as_bytes(), name_needs_quotes(name));
        header.push(delimiter);
    }
    header.pop();
    header.push(b'\n');

    // One wave of runs is written while the next is formatted.
    let writer = Writer::new(table, delimiter);
    let runs = (0..table.len()).step_by(RUN).map(|start| start..table.len().min(start + RUN)).collect_vec();
    let mut ready = vec![header];
    for wave in runs.chunks(4 * rayon::current_num_threads()).chain([&[][..]]) {
        let written;
        (written, ready) = rayon::join(
            || ready.iter().try_for_each(|text| out.write_all(text)),
            || wave.par_iter().map(|rows| writer.format(rows.clone())).collect(),
        );
        written?;
    }
    Ok(())
}

struct Writer<'a> {
    table: &'a Table,
    delimiter: u8,
    /// The bytes for which a cell is quoted.
    special: [bool; 256],
}

impl<'a> Writer<'a> {
    fn new(table: &'a Table, delimiter: u8) -> Self {
        // A header of one name does not show the delimiter, so no cell may suggest another.
        let delimiters = if table.fields.len() == 1 { &DELIMITERS[..] } else { &[delimiter] };
        let special =
            std::array::from_fn(|byte| b"\"\r\n\x1a".iter().chain(delimiters).contains(&(byte as u8)));
        Self { table, delimiter, special }
    }

    fn format(&self, rows: Range<usize>) -> Vec<u8> {
        let (mut out, mut cells) = (Vec::with_capacity(rows.len() * 256), Vec::new());
        let order = &self.table.origin.file_order;
        for (at, row) in rows.clone().zip(self.table.read_ahead(rows)) {
            cells.clear();
            cells.extend(row.cells());
            if cells.iter().all(Option::is_none) {
                // A row of empty cells would be skipped.
                out.extend_from_slice(nulls::USUAL[0].as_bytes());
            }
            let at_edge = at == 0 || at + 2 >= self.table.len();
            let like_header = order
                .first()
                .is_some_and(|&first| cells[first] == Some(self.table.fields[first].name.as_bytes()));
            let like_trailer = at + 1 == self.table.len() && ends_like_a_trailer(self.table);
            for &field in order {
                if let Some(text) = cells[field] {
                    let text = self.table.fields[field].value_type.display_bytes(text);
                    let quoted = self.needs_quotes(text)
                        || like_header
                        || like_trailer
                        || at_edge && looks_like_furniture(text);
                    push_text(&mut out, text, quoted);
                }
                out.push(self.delimiter);
            }
            out.pop();
            out.push(b'\n');
        }
        out
    }

    #[inline]
    fn needs_quotes(&self, text: &[u8]) -> bool {
        text.iter().fold(false, |found, &byte| found | self.special[usize::from(byte)])
            || text.trim_ascii_start().is_empty()
            || nulls::USUAL.iter().any(|word| word.as_bytes() == text)
    }
}

/// Whether it could be taken for the dashes under a header or for a footer.
fn looks_like_furniture(text: &[u8]) -> bool {
    text.trim_ascii().iter().all(|byte| b"-+".contains(byte))
        || str::from_utf8(text).is_ok_and(|text| closing_line(text).is_some() || is_total_label(text))
}

#[inline]
fn push_text(out: &mut Vec<u8>, text: &[u8], quoted: bool) {
    if !quoted {
        return out.extend_from_slice(text);
    }
    out.push(b'"');
    for part in text.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(part);
        out.extend(part.ends_with(b"\"").then_some(b'"'));
    }
    out.push(b'"');
}
