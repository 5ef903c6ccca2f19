//! The surrogate key and the hashes.

use itertools::Itertools;

use super::found::{Housekeeping, number};
use crate::import::data::profile::{Profile, Shape};
use crate::import::data::sample::Sample;
use crate::import::names::{letters, suggests_hash, suggests_surrogate_key};
use crate::model::Filler;
use crate::model::HousekeepingColumn::{KeyHash, SurrogateKey, Type1Hash, Type2Hash};
use crate::table::Row;
use crate::value::ValueType;

/// Below this a key is a hash, and not that of the unknown member or its like.
const LOWEST_SPECIAL_KEY: i64 = -1_000;

impl Housekeeping {
    pub(super) fn find_surrogate_key(&mut self, sample: &Sample) {
        let has_history = sample.steps().next().is_some();
        self.claim_best(sample, SurrogateKey, |_, at| {
            let column = sample.column(at);
            let filler = column.declared.as_ref().and_then(|it| it.filler.as_ref());
            let is_key_shaped = matches!(column.shape, Shape::Uuid | Shape::Hex { .. })
                || column.value_type == ValueType::Uuid;
            let is_text = column.value_type.is_text() || column.value_type == ValueType::Binary;
            let is_named = suggests_surrogate_key(&column.name);
            let is_first = at == 0 && (has_history || !is_text || column.is_blank());
            let is_likely = match column.is_whole_number() {
                true => is_named || is_first || (has_history && is_dense(sample, at)),
                false if is_key_shaped => {
                    !suggests_hash(&column.name)
                        && (is_named || is_first || column.shape == Shape::Uuid && has_history)
                }
                false => is_text && is_named && (has_history || is_first),
            };
            let is_declared = column.declared.as_ref().is_some_and(|it| it.is_primary_key)
                && (column.is_whole_number() || is_key_shaped || is_text);
            let signs = [
                is_declared,
                filler == Some(&Filler::Identity),
                column.is_whole_number(),
                is_first,
                is_named,
            ];
            let can_be = (is_likely || signs[..2].contains(&true))
                && filler != Some(&Filler::Computed)
                && sample.is_distinct(at);
            can_be.then(|| signs.into_iter().fold(0.0, |sum, sign| sum * 2.0 + f64::from(sign)))
        });
    }

    pub(super) fn find_hashes(&mut self, sample: &Sample) {
        let is_hash = |column: &Profile| match column.shape {
            Shape::Hex { digits, .. } => digits >= 32 || suggests_hash(&column.name),
            _ => {
                column.filled == 0
                    && (column.value_type.is_text() || column.value_type == ValueType::Binary)
                    && suggests_hash(&column.name)
            }
        };
        let has_history = sample.steps().next().is_some();
        for purpose in [KeyHash, Type1Hash, Type2Hash] {
            self.claim_best(sample, purpose, |found, at| {
                let name = letters(&sample.column(at).name);
                let varies = sample.variation(at) > 0.0;
                let meant = match () {
                    () if name.contains("key") && !varies => KeyHash,
                    () if ["type1", "scd1", "t1"].iter().any(|it| name.contains(it))
                        || !found.keeps_history() =>
                    {
                        Type1Hash
                    }
                    // It may as well be a hash of the key as of the Type 1 columns, so it is carried.
                    () if has_history && !varies => return None,
                    () => Type2Hash,
                };
                (meant == purpose && is_hash(sample.column(at)) && (varies || suggests_hash(&name)))
                    .then_some(0.0)
            });
        }
    }
}

/// Whether its numbers could have been counted out, with the jumps that an identity makes.
fn is_dense(sample: &Sample, at: usize) -> bool {
    let range = sample.rows().filter_map(|row| number(sample, at, row)).minmax().into_option();
    range.is_some_and(|(lowest, highest)| {
        highest.abs_diff(lowest) <= 10 * sample.target.table.len() as u64 + 10_000
    })
}

/// The surrogate key at `at`, if the row is the unknown member or its like.
pub fn special_key(row: Row, at: usize) -> Option<i64> {
    // Some tables count their real members from 0.
    let says_unknown = || {
        let words = ["unknown", "n/a", "not applicable", "unspecified", "undefined"];
        row.texts().flatten().any(|text| words.iter().any(|word| text.to_lowercase().contains(word)))
    };
    let key = row.text(at).filter(|key| key.starts_with(['-', '0']))?.parse().ok()?;
    ((LOWEST_SPECIAL_KEY..0).contains(&key) || (key == 0 && says_unknown())).then_some(key)
}
