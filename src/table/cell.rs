//! How cells are packed: one byte of length, and then the text.

/// A value's canonical text, as UTF-8; `None` is NULL.
pub type Cell<'a> = Option<&'a [u8]>;

/// These lengths mean something else. After `LONG` come four bytes of length.
pub(super) const NULL: u8 = 255;
pub(super) const LONG: u8 = 254;
/// It starts a row that is stored as a patch, and no cell.
pub(super) const PATCH: u8 = 253;

/// Cells that lie one after the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Packed<'a>(pub &'a [u8]);

impl<'a> Iterator for Packed<'a> {
    type Item = Cell<'a>;

    #[inline]
    fn next(&mut self) -> Option<Cell<'a>> {
        let (&mark, rest) = self.0.split_first()?;
        let (length, rest) = match mark {
            NULL => (0, rest),
            LONG => {
                rest.split_first_chunk().map(|(length, rest)| (u32::from_le_bytes(*length) as usize, rest))?
            }
            length => (usize::from(length), rest),
        };
        let (text, rest) = rest.split_at_checked(length)?;
        self.0 = rest;
        Some((mark != NULL).then_some(text))
    }
}

/// How many bytes the two begin alike with.
#[inline]
pub fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let mut length = 0;
    for (&a, &b) in words {
        match u64::from_le_bytes(a) ^ u64::from_le_bytes(b) {
            0 => length += 8,
            unlike => return length + unlike.trailing_zeros() as usize / 8,
        }
    }
    length + a[length..].iter().zip(&b[length..]).take_while(|(a, b)| a == b).count()
}
