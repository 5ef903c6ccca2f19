//! What a reader is asked for.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use crate::model::FileOptions;
use crate::progress::Progress;
use crate::table::{BaseIndex, Field, NameIndex};
use crate::words::{same_name, visible};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub wanted: &'a [Field],
    pub options: &'a FileOptions,
    /// Expects `size` units of work.
    pub progress: &'a Progress,
    /// Of the file, in bytes.
    pub size: u64,
    pub base: Option<&'a Arc<dyn BaseIndex>>,
}

impl Request<'_> {
    /// Picks a sheet or table: the `chosen` one, else the one with the most wanted columns. `kind` is also
    /// the name of the option.
    pub fn choose<'n>(
        &self,
        kind: &str,
        chosen: Option<&str>,
        names: &'n [String],
        mut columns: impl FnMut(&str) -> Result<Vec<String>>,
    ) -> Result<&'n str> {
        let list =
            |names: &[&String]| names.iter().take(20).map(|name| format!("`{}`", visible(name))).join(", ");
        if let Some(chosen) = chosen {
            let all = list(&names.iter().collect_vec());
            let found = names.iter().find(|name| same_name(name, chosen));
            return Ok(
                found.with_context(|| format!("it has no {kind} `{}`; it has {all}", visible(chosen)))?
            );
        }
        if let [only] = names {
            return Ok(only);
        }
        let mut scored = Vec::new();
        for name in names {
            let columns = columns(name)?;
            let index = NameIndex::new(columns.iter().map(String::as_str));
            let has = |field: &&Field| index.position(&field.name).is_some();
            if !columns.is_empty() {
                scored.push((self.wanted.iter().filter(has).count(), name));
            }
        }
        let best = scored.into_iter().max_set_by_key(|(score, _)| *score).into_iter().map(|(_, name)| name);
        match &best.collect_vec()[..] {
            [] => bail!("it has no {kind} with anything in it"),
            [only] => Ok(only),
            [first, ..] if self.wanted.is_empty() => Ok(first),
            tied => bail!("any of {} could be meant; set `{kind}` for this file in the model", list(tied)),
        }
    }
}
