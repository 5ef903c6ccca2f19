//! Text without its case, as `compare: ignore_case` sees it.

/// The two letters whose lower case differs between engines, and what the SQL puts in their place.
pub const DOTTED_I: [&str; 2] = ["\u{130}", "i"];
pub const FINAL_SIGMA: [&str; 2] = ["\u{3c2}", "\u{3c3}"];

/// One character for each of the text's own.
pub fn without_case(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).map(lower_case)
}

pub fn is_same_but_for_case(a: &[u8], b: &[u8]) -> bool {
    a.eq_ignore_ascii_case(b) || !(a.is_ascii() && b.is_ascii()) && without_case(a).eq(without_case(b))
}

pub fn lower_case(letter: char) -> char {
    match letter {
        '\u{3c2}' => '\u{3c3}',
        _ => letter.to_lowercase().next().unwrap_or(letter),
    }
}
