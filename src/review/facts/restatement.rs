//! How the reports on one fact table differ between the base's load and the proposal's.

use std::sync::Arc;

use super::ledger::Ledger;
use super::totals::Total;

pub struct Restatement {
    pub ledger: Arc<Ledger>,
    /// The facts that join to another value in any column. Each counts once.
    pub restated: Total,
    /// The others that would, if their member were in the load.
    pub rows_waiting: usize,
    /// The flipped columns, and then any other in which facts are restated.
    pub columns: Vec<ColumnReport>,
}

/// A report that groups the facts by one column.
pub struct ColumnReport {
    /// A position in the proposal's columns.
    pub column: usize,
    /// Those between which most moves, and the largest.
    pub values: Vec<ValueTotals>,
    pub other_values: Option<[Total; 2]>,
    /// The largest, and how many more there are.
    pub shifts: Vec<Shift>,
    pub more_shifts: usize,
    pub restated: Total,
}

pub struct ValueTotals {
    pub value: Option<String>,
    /// After the base's load, and after the proposal's.
    pub totals: [Total; 2],
}

/// The facts that have one value after the base's load, and another after the proposal's.
pub struct Shift {
    pub from: Option<String>,
    pub to: Option<String>,
    pub total: Total,
}
