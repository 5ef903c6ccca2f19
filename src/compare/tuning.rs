//! The sizes of the pieces in which a comparison works.

/// Rows for one core at a time. A smaller table is not worth a second thread.
pub const CHUNK_ROWS: usize = 16_384;
/// Rows whose source rows are fetched together, so that their cache misses overlap.
pub const BATCH_ROWS: usize = 256;
