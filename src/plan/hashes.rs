//! Holds the stored hashes of current rows against the hashes of their source rows.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use crate::compare::{Comparison, Mask, MemberId, MemberStatus};
use crate::hash::RowHash;
use crate::model::{HousekeepingColumn, Model};
use crate::progress::Progress;
use crate::value::ValueType;

/// Members, in order.
#[derive(Default)]
pub struct HashAudit {
    /// With a stored hash that equals the incoming one, although its columns differ.
    pub stale: Vec<(MemberId, Vec<HousekeepingColumn>)>,
    /// With a stored hash that this model would not give their row.
    pub foreign: Vec<MemberId>,
    /// With a stored hash, or a NULL, that is not the incoming hash.
    pub outdated: Vec<MemberId>,
}

struct Stored {
    purpose: HousekeepingColumn,
    hash: RowHash,
    covered: Mask,
    field: Option<usize>,
    /// What precedes the digits in the column's canonical text, and how many it holds.
    spelling: (&'static [u8], usize),
}

impl HashAudit {
    pub fn of(model: &Model, comparison: &Comparison, progress: &Progress) -> Result<Self> {
        let stored = |&purpose: &HousekeepingColumn| {
            let (name, hash) = (model.housekeeping.name(purpose)?, RowHash::of(model, purpose));
            let covered = Mask::of(model.columns.len(), |at| hash.columns.binary_search(&at).is_ok());
            let prefix = if model.housekeeping_type(purpose) == ValueType::Binary { &b"0x"[..] } else { b"" };
            let spelling = (prefix, model.housekeeping.hash_digits(purpose));
            Some(Stored { purpose, hash, covered, field: comparison.target.position(name), spelling })
        };
        let hashes = HousekeepingColumn::HASHES.iter().filter_map(stored).collect_vec();
        let members = comparison.members().collect_vec();
        let parts = members.par_chunks(8_192).map(|members| {
            progress.advance(0)?;
            Ok(Self::of_members(model, comparison, &hashes, members))
        });
        let mut audit = Self::default();
        for part in parts.collect::<Result<Vec<Self>>>()? {
            audit.stale.extend(part.stale);
            audit.foreign.extend(part.foreign);
            audit.outdated.extend(part.outdated);
        }
        Ok(audit)
    }

    fn of_members(model: &Model, comparison: &Comparison, hashes: &[Stored], members: &[MemberId]) -> Self {
        let mut audit = Self::default();
        let (mut row_cells, mut source_cells, mut cells, mut payload) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // A stored row shares most of its cells with its source row.
        let source_rows =
            members.iter().map(|&it| comparison.source_row(it).map(|row| row as u32)).collect_vec();
        for (&member, incoming) in members.iter().zip(comparison.source.fetched(&source_rows)) {
            let profile = comparison.profile(member);
            let current = comparison.latest_row(member).filter(|&row| comparison.versions[row].is_current);
            let Some((row, incoming)) = current.zip(incoming) else { continue };
            if profile.status != MemberStatus::InSource {
                continue;
            }
            row_cells.clear();
            row_cells.extend(comparison.target.row(row).cells());
            let (mut stale, mut is_foreign, mut is_outdated) = (Vec::new(), false, false);
            for Stored { purpose, hash, covered, field, spelling: (prefix, digits) } in hashes {
                let Some(stored) = field.and_then(|field| row_cells[field]) else {
                    is_outdated = true;
                    continue;
                };
                cells.clear();
                cells.extend(comparison.spec.columns.iter().map(|column| column.target.in_cells(&row_cells)));
                let stored = stored.strip_prefix(*prefix).unwrap_or_default();
                let is_own =
                    stored.len() == *digits && hash.value(model, &cells, &mut payload).starts_with(stored);
                let differs = comparison.masks.meets(profile.latest, covered);
                let is_stale = differs && !is_own && {
                    source_cells.clear();
                    source_cells.extend(incoming.cells());
                    cells.clear();
                    cells.extend(
                        comparison.spec.columns.iter().map(|column| column.source.in_cells(&source_cells)),
                    );
                    *stored == hash.value(model, &cells, &mut payload)[..*digits]
                };
                stale.extend(is_stale.then_some(*purpose));
                is_foreign |= !is_own && !is_stale;
                is_outdated |= differs || !is_own;
            }
            audit.stale.extend((!stale.is_empty()).then_some((member, stale)));
            audit.foreign.extend(is_foreign.then_some(member));
            audit.outdated.extend(is_outdated.then_some(member));
        }
        audit
    }
}
