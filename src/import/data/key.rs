//! Chooses the business key: the one that explains most of the target's history.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::candidates::{Candidates, holders};
use super::explanation::Explanation;
use super::export::Export;
use super::mapping::namesakes;
use super::members::{Link, Members, identifies};
use crate::import::names::{
    are_alike, is_bare_key, is_business_key_name, suggests_business_key, suggests_housekeeping,
};
use crate::value::ValueType;
use crate::words::{same_name, visible};

/// About how many rows are grouped in all, by however many candidates that makes.
const EFFORT: usize = 2_000_000;
const FEWEST_TRIED: usize = 3;
const MOST_TRIED: usize = 60;

/// How much better another key must do to replace one that a name or a constraint suggests.
const MARGIN: f64 = 1.05;

/// `COLUMN`, or `SOURCE_COLUMN=TARGET_COLUMN`.
#[derive(Clone, Debug)]
pub struct KeyPart(String);

impl FromStr for KeyPart {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text.to_owned()))
    }
}

impl KeyPart {
    /// In the source and in the target.
    pub fn names(&self) -> (String, String) {
        let (source, target) = self.0.split_once('=').unwrap_or((&self.0, &self.0));
        (source.to_owned(), target.to_owned())
    }

    /// Its position in the source, and its name in the target if that was given.
    fn resolve(&self, source: &Export) -> Result<(usize, Option<&str>)> {
        match (source.position(&self.0), self.0.split_once('=')) {
            (Err(_), Some((name, stored))) => Ok((source.position(name)?, Some(stored))),
            (found, _) => Ok((found?, None)),
        }
    }
}

/// For a first load: positions in the source, and whether they identify its rows.
pub fn of_source(source: &Export, named: &[KeyPart]) -> Result<(Vec<usize>, bool)> {
    if !named.is_empty() {
        let key: Vec<_> = named.iter().map(|part| part.resolve(source).map(|(at, _)| at)).try_collect()?;
        let is_unique = identifies(source, &key);
        return Ok((key, is_unique));
    }
    let candidates = Candidates::of(source, |_| false);
    let found = candidates.unique().into_iter().take(MOST_TRIED).find(|key| identifies(source, key));
    Ok(found
        .map_or_else(|| (vec![candidates.columns.first().copied().unwrap_or(0)], false), |key| (key, true)))
}

/// The best explanation of the target, and a question if another key may be the right one.
pub fn explain<'a>(
    source: &'a Export,
    target: &'a Export,
    declared: &[Vec<String>],
    named: &[KeyPart],
) -> Result<(Explanation<'a>, Option<String>)> {
    let search = Search::new(source, target, declared);
    let keys = if named.is_empty() { search.proposals() } else { search.named(named)? };
    let rows = source.table.len() + target.table.len();
    let (mut best, mut rival) = (None::<Trial>, None);
    for key in keys.into_iter().take((EFFORT / rows.max(1)).clamp(FEWEST_TRIED, MOST_TRIED)) {
        let margin = if best.as_ref().is_some_and(|it| it.is_hinted) && !search.is_hinted(&key) {
            MARGIN
        } else {
            1.0
        };
        let to_beat = best.as_ref().map_or(-1.0, |it| it.score * margin);
        let Some(trial) = search.trial(key, to_beat / MARGIN) else { continue };
        if trial.score > to_beat {
            let beaten = best.replace(trial);
            rival = beaten
                .filter(|it| best.as_ref().is_some_and(|best| it.rivals(best)))
                .map(|it| it.explanation.key);
        } else if best.as_ref().is_some_and(|best| trial.rivals(best)) {
            rival.get_or_insert(trial.explanation.key);
        }
        if best
            .as_ref()
            .is_some_and(|it| it.is_hinted && it.score * MARGIN > target.table.len() as f64 && it.is_unique)
        {
            break;
        }
    }
    let Trial { explanation, .. } = best.context(
        "no column of the source has the name or the values of one in the table, so which is the key? \
         Name it with --key SOURCE_COLUMN=TARGET_COLUMN",
    )?;
    let question = named.is_empty().then(|| search.question(&explanation, rival.as_deref())).flatten();
    Ok((explanation, question))
}

struct Trial<'a> {
    explanation: Explanation<'a>,
    /// About how many of the target's rows the key explains.
    score: f64,
    is_hinted: bool,
    is_unique: bool,
}

impl Trial<'_> {
    /// Whether it does about as well as `best`, and is not just `best` with a part more.
    fn rivals(&self, best: &Self) -> bool {
        self.score * MARGIN >= best.score
            && best.explanation.key.iter().any(|part| !self.explanation.key.contains(part))
    }
}

struct Search<'a> {
    source: &'a Export,
    target: &'a Export,
    namesakes: Vec<Link>,
    /// The target's columns in each of its unique constraints, without those that only tell versions apart.
    declared: Vec<Vec<usize>>,
}

impl<'a> Search<'a> {
    fn new(source: &'a Export, target: &'a Export, declared: &[Vec<String>]) -> Self {
        let could_be_part = |&at: &usize| {
            let column = &target.columns[at];
            !column.is_generated() && !suggests_housekeeping(&column.name)
        };
        let positions = |names: &Vec<String>| {
            names.iter().filter_map(|name| target.position(name).ok()).filter(could_be_part).collect_vec()
        };
        let declared = declared.iter().map(positions).filter(|key| !key.is_empty()).collect();
        Self { source, target, namesakes: namesakes(source, target), declared }
    }

    /// `None` as soon as it is plain that the key scores below `least`.
    fn trial(&self, key: Vec<Link>, least: f64) -> Option<Trial<'a>> {
        let is_opaque = |link: &Link| {
            self.target.columns[link.target]
                .declared
                .as_ref()
                .and_then(|it| it.value_type)
                .is_some_and(ValueType::is_opaque)
        };
        let members = (!key.iter().any(is_opaque)).then(|| Members::group(self.source, self.target, &key))?;
        let covered = Some(members.covered_rows() as f64).filter(|&rows| rows >= least)?;
        let (is_hinted, is_unique) = (self.is_hinted(&key), members.identifies_source(self.source));
        // Where the target's rows cannot decide, the source's do. A date of birth is unique only by chance.
        let has_date = key.iter().any(|link| self.source.columns[link.source].value_type == ValueType::Date);
        let tie_break = f64::from(is_unique) * 1e-3 + f64::from(!has_date || is_hinted) * 1e-4;
        let explanation = Explanation::new(self.source, self.target, key, members, &self.namesakes);
        Some(Trial {
            score: covered * explanation.soundness() + tie_break,
            explanation,
            is_hinted,
            is_unique,
        })
    }

    fn is_hinted(&self, key: &[Link]) -> bool {
        key.iter().all(|link| {
            self.is_declared(link.target)
                || [self.source.name(link.source), self.target.name(link.target)]
                    .into_iter()
                    .any(suggests_business_key)
        })
    }

    fn is_declared(&self, at: usize) -> bool {
        self.declared.iter().any(|key| key.contains(&at))
    }

    fn named(&self, parts: &[KeyPart]) -> Result<Vec<Vec<Link>>> {
        let parts: Vec<_> = parts.iter().map(|part| part.resolve(self.source)).try_collect()?;
        let key = parts.iter().map(|&(at, _)| at).collect_vec();
        let mut partners = self.partners(&key);
        for (at, stored) in parts {
            if let Some(stored) = stored {
                partners.insert(at, vec![self.target.position(stored)?]);
            }
            let name = visible(self.source.name(at));
            ensure!(
                !partners[&at].is_empty(),
                "the table has no column with the name or the values of `{name}`; name it with --key {name}=COLUMN"
            );
        }
        Ok(linked(&key, &partners).collect())
    }

    fn proposals(&self) -> Vec<Vec<Link>> {
        let source_of =
            |at: &usize| self.namesakes.iter().find(|link| link.target == *at).map(|link| link.source);
        let declared = self
            .declared
            .iter()
            .filter_map(|key| key.iter().map(source_of).collect::<Option<Vec<_>>>())
            .collect_vec();
        let candidates = Candidates::of(self.source, |at| declared.iter().any(|key| key.contains(&at)));
        let partners = self.partners(
            &[candidates.columns.clone(), declared.concat()].concat().into_iter().unique().collect_vec(),
        );
        let mut unique = candidates.unique().into_iter();
        // The likeliest of the flawed ones is tried early, since a large table allows few tries.
        let mut flawed = candidates.flawed().map(|at| vec![at]);
        let first = [unique.next(), flawed.next()];
        let keys =
            declared.iter().cloned().chain(first.into_iter().flatten()).chain(unique.interleave(flawed));
        keys.unique().flat_map(|key| linked(&key, &partners).collect_vec()).collect()
    }

    /// For each of these columns of the source, the target's columns that it may feed.
    fn partners(&self, sources: &[usize]) -> HashMap<usize, Vec<usize>> {
        let (source, target) = (self.source, self.target);
        let namesake =
            |at: usize| self.namesakes.iter().find(|link| link.source == at).map(|link| link.target);
        let taken: HashSet<_> = self.namesakes.iter().map(|link| link.target).collect();
        let spare = (0..target.columns.len())
            .filter(|at| !taken.contains(at) && !target.columns[*at].is_generated())
            .collect_vec();
        let unsettled = sources
            .iter()
            .copied()
            .filter(|&at| namesake(at).is_none() || is_bare_key(source.name(at)))
            .collect_vec();
        let mut holders = holders(source, &unsettled, target, &spare);
        let alike = |at: usize| {
            let is_key_like = |&stored: &usize| {
                suggests_business_key(source.name(at))
                    && (self.is_declared(stored) || is_business_key_name(target.name(stored)))
            };
            let named =
                spare.iter().copied().filter(|&stored| are_alike(source.name(at), target.name(stored)));
            named.chain(spare.iter().copied().filter(is_key_like)).next()
        };
        let mut partners_of = |at: usize| {
            let found = namesake(at).into_iter().chain(holders.remove(&at).unwrap_or_default()).collect_vec();
            if found.is_empty() { alike(at).into_iter().collect() } else { found }
        };
        sources.iter().map(|&at| (at, partners_of(at))).collect()
    }

    fn question(&self, chosen: &Explanation, rival: Option<&[Link]>) -> Option<String> {
        let names = |key: &[Link]| {
            key.iter().map(|link| format!("`{}`", self.source.name(link.source))).join(" with ")
        };
        let is_renamed = chosen
            .key
            .iter()
            .any(|link| !same_name(self.source.name(link.source), self.target.name(link.target)));
        let has_rows = !self.source.table.is_empty() && !self.target.table.is_empty();
        let doubt = match rival {
            _ if has_rows && chosen.members.covered_rows() == 0 => {
                "The two files share no value of it".to_owned()
            }
            _ if !has_rows
                && (is_renamed || !chosen.key.iter().all(|link| self.is_declared(link.target))) =>
            {
                "There are no stored rows to check it on".to_owned()
            }
            Some(rival) if !self.is_hinted(&chosen.key) => {
                format!("{} explains the table as well", names(rival))
            }
            _ => return None,
        };
        Some(format!("Is {} the key? {doubt}. If not, name the key with --key.", names(&chosen.key)))
    }
}

/// Each way to give the key's columns partners of their own.
fn linked(key: &[usize], partners: &HashMap<usize, Vec<usize>>) -> impl Iterator<Item = Vec<Link>> {
    let choices =
        key.iter().map(|&source| partners[&source].iter().map(move |&target| Link { source, target }));
    choices.multi_cartesian_product().filter(|links| links.iter().map(|link| link.target).all_unique())
}
