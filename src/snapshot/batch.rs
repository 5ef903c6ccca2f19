//! Turns a run of a file's rows into canonical cells, and keeps a tally of those that need a second look.

use std::collections::BTreeMap;

use super::schema::Schema;
use crate::table::Segment;
use crate::value::{Convention, Misfit, Parser, Reading, ValueType, WINDOW};

/// Rows are filled cell by cell, in the order of the schema's columns.
pub struct Batch<'a> {
    schema: &'a Schema,
    pub segment: Segment,
    /// By column. Few have one.
    pub tallies: BTreeMap<usize, Tally>,
    /// For each column, its type once `ValueType::spell_quickly` may be believed.
    pub trusted: Vec<Option<ValueType>>,
    scratch: Vec<u8>,
    /// Room in which the rows become patches.
    patches: Segment,
}

/// Rows are counted from the start of the batch.
#[derive(Clone, Default)]
pub struct Tally {
    /// The first cell that showed each convention.
    pub evidence: Vec<(Convention, u32, String)>,
    /// Cells that keep the file's text until the whole column has been seen.
    pub ambiguous: Vec<u32>,
    pub bad: Vec<(u32, Misfit)>,
    pub rounded: Vec<u32>,
    pub is_zoned: bool,
}

impl<'a> Batch<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            segment: Segment::default(),
            tallies: BTreeMap::new(),
            trusted: trusted_at_first(schema),
            scratch: Vec::new(),
            patches: Segment::default(),
        }
    }

    /// Moves the rows so far to a batch of their own. They stay whole if `assemble` is to read some of them.
    pub fn take(&mut self) -> Self {
        if !self.is_ambiguous() {
            self.check_capacities();
        }
        let is_settled = !self.is_ambiguous() && self.tallies.values().all(|tally| tally.bad.is_empty());
        let segment = match self.schema.base.as_deref().filter(|_| is_settled) {
            Some(index) => self.segment.take_as_patches(index, &mut self.patches),
            None => self.segment.take(),
        };
        self.trusted = trusted_at_first(self.schema);
        let (trusted, scratch, patches) = Default::default();
        Self {
            schema: self.schema,
            segment,
            tallies: std::mem::take(&mut self.tallies),
            trusted,
            scratch,
            patches,
        }
    }

    fn is_ambiguous(&self) -> bool {
        self.tallies.values().any(|tally| !tally.ambiguous.is_empty())
    }

    /// Appends a typed cell that is not empty, if it has a common spelling.
    #[inline]
    pub fn try_push(&mut self, value_type: ValueType, text: &[u8]) -> bool {
        let mut window = [0; WINDOW];
        let Some(start) = window.get_mut(..text.len()) else { return false };
        start.copy_from_slice(text);
        self.segment.pack(|packer| packer.try_push(value_type, &window, text.len()))
    }

    /// Appends a cell as someone wrote it.
    #[inline(always)]
    pub fn push_text(&mut self, field: usize, text: &[u8]) {
        let trusted = self.trusted[field];
        match trusted {
            Some(ValueType::Text(most))
                if most.is_none_or(|most| text.len() <= most as usize)
                    && memchr::memchr(0, text).is_none() =>
            {
                self.segment.push_cell(Some(text));
            }
            Some(ValueType::Text(_)) => self.push_parsed(field, text),
            Some(ValueType::Binary) if text.is_empty() => self.push_parsed(field, text),
            _ if text.trim_ascii().is_empty() => self.segment.push_cell(None),
            Some(value_type) if self.try_push(value_type, text) => {}
            _ => self.push_parsed(field, text),
        }
    }

    fn push_parsed(&mut self, field: usize, text: &[u8]) {
        let column = &self.schema.columns[field];
        self.scratch.clear();
        let outcome = column.parser.parse(text, &mut self.scratch);
        match (outcome, column.shown.get()) {
            (Err(Misfit::Ambiguous), Some(&shown)) => return self.push_under(shown, field, text),
            (Ok(Reading { shows: Some(convention), .. }), _) => self.witness(field, convention, text),
            _ => {}
        }
        self.record(field, text, outcome);
    }

    /// Appends a cell whose convention is beyond doubt, such as a number that the file stores as one.
    pub fn push_under(&mut self, convention: Convention, field: usize, text: &[u8]) {
        self.scratch.clear();
        let parser = Parser { convention: Some(convention), ..self.schema.columns[field].field.parser() };
        let outcome = parser.parse(text, &mut self.scratch);
        self.record(field, text, outcome);
    }

    fn witness(&mut self, field: usize, convention: Convention, text: &[u8]) {
        let (column, tally) = (&self.schema.columns[field], self.tallies.entry(field).or_default());
        if tally.evidence.iter().all(|(seen, ..)| *seen != convention) {
            tally.evidence.push((
                convention,
                self.segment.len() as u32,
                String::from_utf8_lossy(text).into(),
            ));
            column.shown.get_or_init(|| convention);
            if convention == Convention::DecimalPoint {
                self.trusted[field] = Some(column.field.value_type);
            }
        }
    }

    fn record(&mut self, field: usize, text: &[u8], outcome: Result<Reading, Misfit>) {
        if !matches!(outcome, Ok(Reading { rounded: false, is_zoned: false, .. })) {
            let (row, tally) = (self.segment.len() as u32, self.tallies.entry(field).or_default());
            match outcome {
                Ok(Reading { rounded: true, .. }) => tally.rounded.push(row),
                Ok(_) => tally.is_zoned = true,
                Err(Misfit::Ambiguous) => tally.ambiguous.push(row),
                Err(misfit) => tally.bad.push((row, misfit)),
            }
        }
        self.segment.push_cell(Some(if outcome.is_ok() { &self.scratch } else { text }));
    }

    /// Finds the cells that fit their type but not their column. A pass of its own keeps this off the hot loop.
    fn check_capacities(&mut self) {
        let capacities = self.schema.columns.iter().map(|column| column.field.capacity);
        let Some(last) = capacities.clone().rposition(|capacity| capacity.needs_check()) else { return };
        let capacities: Vec<_> = capacities.take(last + 1).collect();
        for (at, row) in (0..).zip(self.segment.rows()) {
            for (field, (capacity, cell)) in capacities.iter().zip(row.cells()).enumerate() {
                if let Err(misfit) = capacity.check(cell) {
                    self.tallies.entry(field).or_default().bad.push((at, misfit));
                }
            }
        }
        for tally in self.tallies.values_mut() {
            tally.bad.sort_by_key(|(row, _)| *row);
            tally.bad.dedup_by_key(|(row, _)| *row);
        }
    }

    /// Reads the ambiguous cells again, now that each column's convention is known.
    pub fn settle(&mut self, conventions: &[Convention]) {
        if !self.is_ambiguous() {
            return;
        }
        let old = std::mem::take(&mut self.segment);
        let mut waiting = vec![Vec::new().into_iter().peekable(); self.schema.columns.len()];
        for (&field, tally) in &mut self.tallies {
            waiting[field] = std::mem::take(&mut tally.ambiguous).into_iter().peekable();
        }
        for (at, row) in old.rows().enumerate() {
            for (field, cell) in row.cells().enumerate() {
                match waiting[field].next_if_eq(&(at as u32)).and(cell) {
                    Some(text) => self.push_under(conventions[field], field, text),
                    None => self.segment.push_cell(cell),
                }
            }
            self.segment.end_row(old.line(at));
        }
        self.segment = self.segment.take();
        self.check_capacities();
        for tally in self.tallies.values_mut() {
            tally.bad.sort_by_key(|(row, _)| *row);
            tally.rounded.sort_unstable();
        }
    }
}

fn trusted_at_first(schema: &Schema) -> Vec<Option<ValueType>> {
    let trusted = |parser: &Parser| {
        // The first canonical decimal is evidence of a decimal point, so it has to be parsed.
        let has_mark = matches!(parser.value_type, ValueType::Decimal { scale: 1.., .. } | ValueType::Float);
        let is_plain = parser.date_format.is_none() && parser.capacity.rounding.keeps_microseconds();
        (!has_mark && is_plain).then_some(parser.value_type)
    };
    schema.columns.iter().map(|column| trusted(&column.parser)).collect()
}
