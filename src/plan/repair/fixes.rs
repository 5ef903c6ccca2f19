//! Names what the script did to a row, from the row before and after.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::defects::{Defect, Inspector};

pub struct Fixes<'a> {
    pub before: &'a Inspector<'a>,
    pub after: &'a Inspector<'a>,
    /// Where each row that was not removed is afterwards.
    pub places: &'a HashMap<u32, u32>,
}

impl Fixes<'_> {
    /// `later` are the member's rows after this one.
    pub fn of(&self, row: u32, later: &[u32]) -> Vec<Defect> {
        let Self { before, after, places } = self;
        let Some(&place) = places.get(&row) else {
            return vec![if before.is_empty(row) { Defect::Empty } else { Defect::Identical }];
        };
        let next = later.iter().find(|&&next| !before.is_empty(next) || places.contains_key(&next));
        let end = after.version(place).end;
        let interval = match end.cmp(&before.version(row).end) {
            _ if next.is_some_and(|next| !places.contains_key(next)) => Some(Defect::Identical),
            Ordering::Equal => None,
            _ if before.is_empty(row) => Some(Defect::Empty),
            _ if after.is_open(end) => Some(Defect::OpenEnd),
            Ordering::Less => Some(Defect::Overlap),
            Ordering::Greater => Some(Defect::Gap),
        };
        // A flag that only follows its new end is no defect of its own.
        let flag = (before.flag(row) != after.flag(place) && interval.is_none_or(|it| it == Defect::OpenEnd))
            .then_some(if before.has_interval { Defect::Flag } else { Defect::TwoCurrent });
        let number = (before.number(row) != after.number(place)).then_some(Defect::Number);
        [interval, flag, number].into_iter().flatten().collect()
    }
}
