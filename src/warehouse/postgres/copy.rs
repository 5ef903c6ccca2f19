//! The text form of `COPY`: a tab between cells, `\N` for NULL, and a backslash before a special character.

use anyhow::Result;
use itertools::Itertools;

use crate::warehouse::driver::Rows;

pub fn push_row(rows: &mut Rows, line: &[u8]) -> Result<()> {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let mut start = 0;
    let cells = memchr::memchr_iter(b'\t', line).chain([line.len()]).map(|end| {
        let cell = &line[std::mem::replace(&mut start, end + 1)..end];
        (cell != br"\N").then_some(cell)
    });
    if memchr::memchr_iter(b'\\', line).all(|at| line.get(at + 1) == Some(&b'N')) {
        return rows.push(cells);
    }
    rows.push(cells.map(|cell| cell.map(unescaped)).collect_vec().iter().map(Option::as_deref))
}

fn unescaped(cell: &[u8]) -> Vec<u8> {
    let escaped = |letter: u8| match letter {
        b'b' => 8,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 11,
        other => other,
    };
    let next = |bytes: &mut dyn Iterator<Item = u8>| match bytes.next()? {
        b'\\' => bytes.next().map(escaped),
        byte => Some(byte),
    };
    cell.iter().copied().batching(|bytes| next(bytes)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Progress;

    #[test]
    fn only_a_bare_backslash_and_n_is_null() {
        let progress = Progress::default();
        let mut rows = Rows::new(["a", "b", "c"], &progress);
        for line in ["\\N\t\tN\n", "\\\\N\t\\N\ta\\tb\\r\\n\n"] {
            push_row(&mut rows, line.as_bytes()).unwrap();
        }
        let table = rows.finish();
        let cells = table.rows().flat_map(|row| row.texts()).collect_vec();
        assert_eq!(cells, [None, Some(""), Some("N"), Some("\\N"), None, Some("a\tb\r\n")]);
    }
}
