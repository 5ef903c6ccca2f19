//! However a row is stored, it has the same cells.

use proptest::prelude::*;

use super::*;

/// Takes every row for a patch of the base's only one.
struct OnlyRow(Base);

impl BaseIndex for OnlyRow {
    fn base(&self) -> Base {
        self.0.clone()
    }

    fn likely_rows(&self, rows: &[Row]) -> Vec<Option<u32>> {
        vec![Some(0); rows.len()]
    }
}

fn cell() -> impl Strategy<Value = Option<String>> {
    proptest::option::of("[a\x01\x02]{0,2}|a{251,256}b?")
}

fn table(cells: &[Cell], index: Option<&OnlyRow>) -> Table {
    let (mut table, mut segment) =
        (Table::new(vec![Field::new("", ValueType::TEXT); cells.len()]), Segment::default());
    cells.iter().for_each(|&cell| segment.push_cell(cell));
    segment.end_row(7);
    table.base = index.map(OnlyRow::base);
    table.append(
        index.map_or(segment.clone(), |index| segment.take_as_patches(index, &mut Segment::default())),
    );
    table
}

proptest! {
    #[test]
    fn a_patch_reads_and_differs_as_the_whole_row_does(
        pairs in proptest::collection::vec((cell(), cell(), proptest::bool::weighted(0.8)), 1..12),
        own_fields in 0..3usize,
        base_has_more: bool,
    ) {
        let ours: Vec<Cell> = pairs.iter().map(|(ours, ..)| ours.as_ref().map(String::as_bytes)).collect();
        let theirs = pairs.iter().map(|(ours, other, is_same)| if *is_same { ours } else { other });
        let theirs: Vec<Cell> = theirs.map(|cell| cell.as_ref().map(String::as_bytes)).collect();
        let width = pairs.len().saturating_sub(own_fields);
        let base = table(&theirs[..if base_has_more { pairs.len() } else { width }], None);
        let expected: Vec<_> = (0..width).map(|at| (at, ours[at], theirs[at])).filter(|(_, a, b)| a != b).collect();
        let (index, whole, copy) = (base.as_base(width).map(OnlyRow), table(&ours, None), table(&theirs, None));

        for stored in [&whole, &table(&ours, index.as_ref())] {
            let row = stored.row(0);
            prop_assert_eq!(row.base_row().is_some(), stored.base.is_some() && expected.len() * 2 <= width);
            prop_assert_eq!((row, stored.line(0)), (whole.row(0), 7));
            for at in 0..=ours.len() {
                prop_assert_eq!(row.cells_from(at).collect::<Vec<_>>(), &ours[at..]);
            }
            for other in [&base, &copy] {
                let mut found = Vec::new();
                let rest = row.each_difference(other.row(0), width, |at, a, b| found.push((at, a, b)));
                prop_assert_eq!((&found, &rest.collect::<Vec<_>>()[..]), (&expected, &ours[width..]));
            }
            let mut elsewhere = Table::new(stored.fields.clone());
            elsewhere.extend(stored.clone());
            prop_assert_eq!(elsewhere.row(0), row);
        }
    }
}
