//! Sorts by cells' values, mostly without going back to the cells.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::cell::Cell;
use crate::value::ValueType;

/// Fewer rows than this are not worth a second thread.
pub const ROWS_FOR_A_THREAD: usize = 8_192;

/// A stable sort by one value of each of `types`, which `value` finds by its position among them.
pub fn sorted<'a, T: Copy + Send + Sync>(
    items: Vec<T>,
    types: &[ValueType],
    is_descending: bool,
    value: impl Fn(T, usize) -> Cell<'a> + Sync,
) -> Vec<T> {
    let Some(&first_type) = types.first() else { return items };
    let abbreviate = |(at, &item): (usize, &T)| {
        let short = abbreviated(first_type, value(item, 0));
        let short = if is_descending { !short } else { short };
        // In halves, since a `u128` would be padded.
        ((short >> 64) as u64, short as u64, at as u32)
    };
    let mut order: Vec<_> =
        items.par_iter().enumerate().with_min_len(ROWS_FOR_A_THREAD).map(abbreviate).collect();
    order.par_sort_unstable();
    let ties = order.par_chunk_by_mut(|a, b| (a.0, a.1) == (b.0, b.1));
    ties.filter(|tied| tied.len() > 1 && (types.len() > 1 || is_cut(tied[0].1) != is_descending)).for_each(
        |tied| {
            let item = |at: u32| items[at as usize];
            let mut valued: Vec<_> = tied.iter().map(|&(.., at)| (value(item(at), 0), at)).collect();
            valued.par_sort_by(|&(first_a, a), &(first_b, b)| {
                let by_part = |order: Ordering, at| {
                    order.then_with(|| in_order(types[at], value(item(a), at), value(item(b), at)))
                };
                let order = (1..types.len()).fold(in_order(first_type, first_a, first_b), by_part);
                if is_descending { order.reverse() } else { order }
            });
            tied.iter_mut().zip(valued).for_each(|(place, (_, at))| place.2 = at);
        },
    );
    order.into_par_iter().with_min_len(ROWS_FOR_A_THREAD).map(|(.., at)| items[at as usize]).collect()
}

/// NULL comes first.
fn in_order(value_type: ValueType, a: Cell, b: Cell) -> Ordering {
    a.zip(b).map_or(a.is_some().cmp(&b.is_some()), |(a, b)| value_type.order(a, b))
}

/// Orders as the values do, wherever two differ: a byte for sign and size, the first 14 bytes, and whether
/// there are more.
fn abbreviated(value_type: ValueType, cell: Cell) -> u128 {
    let Some(text) = cell else { return 0 };
    let is_number = matches!(value_type, ValueType::Integer | ValueType::Decimal { .. });
    let has_any_scale = matches!(value_type, ValueType::Float | ValueType::Numeric);
    let text = if has_any_scale { &[] } else { text };
    let mut bytes = [0; 16];
    bytes[0] = 128 + if is_number { text.len().min(126) as u8 } else { 0 };
    bytes[1..15].iter_mut().zip(text).for_each(|(byte, own)| *byte = *own);
    let start = u128::from_be_bytes(bytes);
    let start = if is_number && text.starts_with(b"-") { !start & !1 } else { start };
    start | u128::from(text.len() > 14 || has_any_scale)
}

fn is_cut(abbreviation: u64) -> bool {
    abbreviation & 1 == 1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn sorts_as_the_full_values_do(
            texts in proptest::collection::vec(proptest::option::of("0|-?1(0{13})?[01]{0,3}"), 0..30),
            is_descending: bool,
        ) {
            let value = |at: usize| texts[at].as_ref().map(String::as_bytes);
            for value_type in [ValueType::TEXT, ValueType::Integer, ValueType::Float] {
                let mut expected: Vec<usize> = (0..texts.len()).collect();
                let found = sorted(expected.clone(), &[value_type], is_descending, |at, _| value(at));
                let order = |a, b| in_order(value_type, value(a), value(b));
                expected.sort_by(|&a, &b| if is_descending { order(b, a) } else { order(a, b) });
                prop_assert_eq!(found, expected);
            }
        }
    }
}
