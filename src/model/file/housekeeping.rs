//! From the `housekeeping` and `timeline` blocks to the table's conventions. The columns' types set the defaults.

use anyhow::{Result, bail, ensure};

use super::resolve::{Resolver, source_name};
use super::spec::{FlagValue, HousekeepingSpec, TimelineSpec};
use super::type_name::parse_type;
use crate::model::HousekeepingColumn::{self, *};
use crate::model::{Column, Declared, End, EndGap, FlagValues, Grain, Housekeeping, Limit, Timeline};
use crate::value::{ValueType, canonical};

/// Half of a hash is still enough that no two rows will ever share one.
const FEWEST_HASH_DIGITS: usize = 32;

impl Resolver<'_> {
    pub(super) fn housekeeping(&mut self, spec: HousekeepingSpec) -> Housekeeping {
        let mut housekeeping = Housekeeping::default();
        let short_values = spec.current_values.clone();
        for (purpose, column) in spec.columns() {
            let key = purpose.to_string();
            housekeeping.names.insert(purpose, column.name.trim().to_owned());
            let typed = column.type_name.map(|name| parse_type(&name, self.dialect)).transpose();
            let typed = self.mistakes.check(&["housekeeping", &key, "type"], typed).flatten();
            housekeeping.types.extend(typed.clone().map(|typed| (purpose, typed)));
            self.mistakes.check(&["housekeeping", &key, "type"], check_type(&housekeeping, purpose));

            let (pair, place) = match column.values {
                None if purpose == Current => (short_values.clone(), vec!["housekeeping", "current_values"]),
                pair => (pair, vec!["housekeeping", &key, "values"]),
            };
            let flag = match purpose {
                Current => &mut housekeeping.current_values,
                Deleted => &mut housekeeping.deleted_values,
                Inferred => &mut housekeeping.inferred_values,
                _ if pair.is_none() => continue,
                _ => {
                    self.mistakes.at_key(&place, format!("`{key}` is no flag"), "remove `values`");
                    continue;
                }
            };
            let values = flag_values(pair.as_deref(), typed.map(|(value_type, _)| value_type));
            let place = if pair.is_some() { place } else { vec!["housekeeping", &key, "type"] };
            *flag = self.mistakes.check(&place, values).unwrap_or_default();
        }
        if short_values.is_some() && !housekeeping.has(Current) {
            let problem = "`current_values` needs housekeeping that the table lacks";
            let help = "add `current: is_current` under `housekeeping`";
            self.mistakes.add(&["housekeeping", "current_values"], problem, help);
        }
        // An interval has one type, so either of its columns may give it.
        for (purpose, other) in [(ValidFrom, ValidTo), (ValidTo, ValidFrom)] {
            let Some(typed) = housekeeping.types.get(&other).cloned() else { continue };
            if housekeeping.types.entry(purpose).or_insert_with(|| typed.clone()).0 != typed.0
                && purpose == ValidTo
            {
                let problem = "the start and the end have different kinds of type";
                self.mistakes.add(
                    &["housekeeping", "valid_to", "type"],
                    problem,
                    "give both the same `type`",
                );
            }
        }
        housekeeping
    }

    pub(super) fn timeline(
        &mut self,
        spec: TimelineSpec,
        columns: &[Column],
        housekeeping: &Housekeeping,
    ) -> Timeline {
        let typed = |purpose| housekeeping.types.get(&purpose);
        let [finest, finest_end] =
            [ValidFrom, ValidTo].map(|it| typed(it).map_or(Grain::Microsecond, finest_grain));
        let finest = finest.max(finest_end);
        if spec.grain.is_some_and(|grain| grain < finest) {
            let problem = format!("the interval's type holds no step finer than a {finest}");
            self.mistakes.add(&["timeline", "grain"], problem, format!("write `grain: {finest}`"));
        }
        let grain = spec.grain.unwrap_or(finest);
        let has_ticks = housekeeping.declared(ValidTo).limit == Some(Limit::Ticks);
        let end = spec.end.unwrap_or(if spec.end_gap.is_some() { End::Inclusive } else { End::Exclusive });
        let usual_gap = (has_ticks && spec.grain.is_none()).then_some(EndGap::ThreeMilliseconds);
        let timeline = Timeline {
            grain,
            end,
            end_gap: spec.end_gap.or(usual_gap),
            stored_as: typed(ValidTo).map(|(value_type, _)| *value_type),
            open_end: self.moment(&["timeline", "open_end"], spec.open_end),
            first_start: self
                .moment(&["timeline", "first_start"], spec.first_start.filter(|it| it != "change_time")),
            change_time: spec.change_time.map(|name| source_name(&name, columns)),
            clock: spec.clock.unwrap_or_default(),
        };
        if let Some(gap) = spec.end_gap {
            let is_held =
                if has_ticks { gap >= EndGap::ThreeMilliseconds } else { gap.steps().1 >= finest_end };
            let checked = check_gap(&timeline, gap, is_held);
            self.mistakes.check(&["timeline", "end_gap"], checked);
        }
        timeline
    }
}

/// A start in a `datetime` is a whole second, since most milliseconds are not among its values.
fn finest_grain((value_type, declared): &(ValueType, Declared)) -> Grain {
    match (value_type, declared.limit) {
        (ValueType::Date | ValueType::Integer, _) | (_, Some(Limit::Minutes)) => Grain::Day,
        (_, Some(Limit::Ticks | Limit::Decimals(..3))) => Grain::Second,
        (_, Some(Limit::Decimals(_))) => Grain::Millisecond,
        _ => Grain::Microsecond,
    }
}

fn check_gap(timeline: &Timeline, gap: EndGap, is_held: bool) -> Result<()> {
    ensure!(
        timeline.end == End::Inclusive,
        "an exclusive end has no gap; write `end: inclusive`, or remove `end_gap`"
    );
    ensure!(
        is_held,
        "the type of `valid_to` cannot hold an end {gap} before a start; write a longer `end_gap`"
    );
    ensure!(
        gap.duration() <= timeline.grain.unit(),
        "a version that lasts one {} would end before it starts; write a coarser `grain`",
        timeline.grain
    );
    Ok(())
}

fn check_type(housekeeping: &Housekeeping, purpose: HousekeepingColumn) -> Result<()> {
    use ValueType::{Binary, Boolean, Date, Integer, Text, Timestamp, Uuid};
    let Some((value_type, declared)) = housekeeping.types.get(&purpose) else { return Ok(()) };
    let (fits, kinds) = match purpose {
        SurrogateKey => {
            (matches!(value_type, Integer | Uuid | Text(_) | Binary), "an integer, uuid, text or binary")
        }
        ValidFrom | ValidTo => {
            (matches!(value_type, Timestamp | Date | Integer), "a timestamp, date or integer")
        }
        Current | Deleted | Inferred => {
            (matches!(value_type, Boolean | Integer | Text(_)), "a boolean, integer or text")
        }
        Version => (*value_type == Integer, "an integer"),
        KeyHash | Type1Hash | Type2Hash => (matches!(value_type, Text(_) | Binary), "a text or binary"),
        InsertedAt | UpdatedAt => (matches!(value_type, Timestamp | Date), "a timestamp or date"),
        ChangedAt => {
            let is_uncut = matches!(declared.limit, None | Some(Limit::Decimals(6..)));
            (*value_type == Timestamp && is_uncut, "a microsecond timestamp")
        }
    };
    let written = declared.describe(*value_type);
    ensure!(fits, "`{purpose}` cannot be {written}; give it {kinds} type");
    if matches!(value_type, Text(_) | Binary) && !matches!(purpose, Current | Deleted | Inferred) {
        let is_too_long =
            matches!((value_type, declared.limit), (Text(Some(65..)), _) | (_, Some(Limit::Bytes(33..))));
        ensure!(
            housekeeping.hash_digits(purpose) >= FEWEST_HASH_DIGITS && !(declared.is_padded && is_too_long),
            "{written} cannot hold a hash, which takes 16 to 32 bytes or 32 to 64 characters; \
             move the column to `columns`, with a `fill`"
        );
    }
    Ok(())
}

fn flag_values(pair: Option<&[Option<FlagValue>]>, declared: Option<ValueType>) -> Result<FlagValues> {
    let typed = |value: &FlagValue| match value {
        FlagValue::Text(text) => (ValueType::Text(Some(text.chars().count().max(1) as u32)), text.clone()),
        FlagValue::Boolean(flag) => (ValueType::Boolean, flag.to_string()),
        FlagValue::Integer(number) => (ValueType::Integer, number.to_string()),
    };
    let (yes, no) = match (pair, declared) {
        (Some([Some(yes), no]), _) => (typed(yes), no.as_ref().map(typed)),
        (Some(_), _) => {
            bail!("a flag has one value where it is set and one where it is not; write [Y, N] or [1, null]")
        }
        (None, Some(ValueType::Integer)) => {
            (typed(&FlagValue::Integer(1)), Some(typed(&FlagValue::Integer(0))))
        }
        (None, Some(ValueType::Text(_))) => bail!("a flag of text needs its values; add `values: [Y, N]`"),
        (None, _) => return Ok(FlagValues::default()),
    };
    let value_type = match (declared, yes.0, no.as_ref().map_or(yes.0, |no| no.0)) {
        // YAML reads True as true, and its spelling would be lost.
        (Some(ValueType::Text(_)), ValueType::Boolean, _) => {
            bail!("a flag of text needs its values in quotes")
        }
        (Some(declared), ..) => declared,
        (_, ValueType::Text(a), ValueType::Text(b)) => ValueType::Text(a.max(b)),
        (_, a, b) if a == b => a,
        _ => bail!("the flag's two values differ in type; put both in quotes if they are texts"),
    };
    let (yes, no) = (canonical(value_type, &yes.1)?, no.map(|no| canonical(value_type, &no.1)).transpose()?);
    ensure!(
        no.as_ref() != Some(&yes),
        "the flag's two values are the same; write first the one where it is set, as in [Y, N]"
    );
    Ok(FlagValues { value_type, yes, no })
}
