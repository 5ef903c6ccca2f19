//! How the housekeeping columns are typed and spelt, and the rules that the stored rows show.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::explanation::Explanation;
use super::profile::{Profile, Shape, truth};
use crate::import::draft::{Draft, DraftHousekeeping};
use crate::import::names::{expired_word, opposite};
use crate::model::{Filler, FlagValues, Grain, HousekeepingColumn, Missing, SurrogateKeys, UnknownMember};
use crate::value::ValueType;

impl Explanation<'_> {
    pub fn add_housekeeping(&self, draft: &mut Draft) {
        use HousekeepingColumn::{Current, ValidFrom, ValidTo};
        let declared_kind =
            |purpose| self.sample.column(self.housekeeping.position(purpose)?).declared.as_ref()?.value_type;
        for (&purpose, &at) in &self.housekeeping.columns {
            let column = self.sample.column(at);
            let values = purpose.is_flag().then(|| self.flag_values(purpose, column)).flatten();
            if let Some(FlagValues { yes, .. }) =
                values.as_ref().filter(|_| column.filled == 0 && column.value_type.is_text())
            {
                draft.questions.push(format!(
                    "Is `{yes}` what `{}` holds when it is set? No stored row shows it.",
                    column.name
                ));
            }
            // An interval has one type, which a start that is a date takes from an end that is not.
            let follows_end = purpose == ValidFrom
                && declared_kind(ValidFrom) == Some(ValueType::Date)
                && declared_kind(ValidTo) == Some(ValueType::Timestamp);
            let declared = declared_type(purpose, column).filter(|_| !follows_end);
            let type_name = declared
                .or_else(|| self.housekeeping_type(purpose, column, values.as_ref(), draft.timeline.grain));
            draft.housekeeping.insert(
                purpose,
                DraftHousekeeping { name: column.name.clone(), type_name, values, reason: String::new() },
            );
        }
        if self.housekeeping.has(ValidTo)
            && !self.housekeeping.has(ValidFrom)
            && !self.housekeeping.has(Current)
        {
            draft.add_housekeeping(ValidFrom, "new: Type 2 needs it");
        }
    }

    /// `None` where the model's usual type fits the cells.
    fn housekeeping_type(
        &self,
        purpose: HousekeepingColumn,
        column: &Profile,
        values: Option<&FlagValues>,
        grain: Option<Grain>,
    ) -> Option<String> {
        use HousekeepingColumn::{SurrogateKey, ValidFrom, ValidTo};
        let is_interval = [ValidFrom, ValidTo].contains(&purpose);
        // An end that is NULL on every row has the type of its start.
        let start = self.housekeeping.position(ValidFrom).filter(|_| is_interval && column.filled == 0);
        let column = start.map_or(column, |at| self.sample.column(at));
        let name = match column.shape {
            _ if values.is_some_and(|it| it.value_type.is_text() && it.yes.eq_ignore_ascii_case("true")) => {
                "text"
            }
            Shape::DateNumber if is_interval => "integer",
            Shape::Clock { has_offset: true } => "timestamptz",
            Shape::Clock { .. } if is_interval && grain == Some(Grain::Day) => "timestamp",
            Shape::Plain if column.value_type == ValueType::Date && !is_interval => "date",
            Shape::Uuid => "uuid",
            Shape::Hex { digits, is_binary: true } => return Some(format!("binary({})", digits / 2)),
            Shape::Hex { digits, .. } => return Some(format!("text({digits})")),
            _ if purpose == SurrogateKey && column.value_type.is_text() && column.filled > 0 => {
                return Some(format!("text({})", column.longest.max(32)));
            }
            _ => return None,
        };
        Some(name.to_owned())
    }

    /// `None` for a plain boolean.
    fn flag_values(&self, purpose: HousekeepingColumn, column: &Profile) -> Option<FlagValues> {
        let seen = || column.few.iter().map(|(value, _)| value.as_str());
        let declared = column.declared.as_ref().and_then(|it| it.value_type);
        let usual = match declared {
            Some(ValueType::Text(Some(..5))) => "Y",
            Some(ValueType::Text(_)) if purpose == HousekeepingColumn::Current => "Y",
            Some(ValueType::Text(_)) => "True",
            Some(_) => "1",
            None => "true",
        };
        let yes = match purpose {
            HousekeepingColumn::Current => self.housekeeping.current_value.clone(),
            _ => seen().find(|value| truth(value) == Some(true)).map(str::to_owned),
        };
        let yes = yes.or_else(|| seen().find_map(opposite)).unwrap_or_else(|| usual.to_owned());
        let has_nulls = purpose == HousekeepingColumn::Current && column.filled < self.target().table.len();
        let no = seen()
            .find(|&value| value != yes)
            .map(str::to_owned)
            .or_else(|| expired_word(&yes).filter(|_| !has_nulls));
        // `t` is how PostgreSQL exports a boolean. dbt writes its deleted flag as the text `True`, which is also how
        // pandas exports a boolean, but then it does so with the current flag too.
        let is_spelt_alike = |at: usize| self.sample.column(at).few.iter().any(|(value, _)| value == "True");
        let is_dbt_text = purpose == HousekeepingColumn::Deleted
            && yes == "True"
            && !self.housekeeping.position(HousekeepingColumn::Current).is_some_and(is_spelt_alike);
        let is_boolean = match declared {
            Some(declared) => declared == ValueType::Boolean,
            None => (yes.eq_ignore_ascii_case("true") || yes == "t") && !is_dbt_text,
        };
        if is_boolean {
            let is_set = truth(&yes) != Some(false);
            let values = FlagValues {
                value_type: ValueType::Boolean,
                yes: is_set.to_string(),
                no: no.map(|_| (!is_set).to_string()),
            };
            return (values != FlagValues::default()).then_some(values);
        }
        let is_number = declared.map_or(column.is_whole_number(), |it| !it.is_text());
        let spelt = |flag: String| if is_number { column.plain(&flag).into_owned() } else { flag };
        Some(FlagValues {
            value_type: if is_number { ValueType::Integer } else { ValueType::TEXT },
            yes: spelt(yes),
            no: no.map(spelt),
        })
    }

    pub fn add_rules(&self, draft: &mut Draft) {
        let surrogate_key =
            self.housekeeping.position(HousekeepingColumn::SurrogateKey).map(|at| self.sample.column(at));
        let declared = surrogate_key
            .filter(|column| column.is_whole_number())
            .and_then(|column| column.declared.as_ref());
        draft.rules.surrogate_keys = declared.map(|column| match column.filler {
            Some(Filler::Identity) => SurrogateKeys::Identity,
            _ => SurrogateKeys::Max,
        });
        draft.rules.missing = self.housekeeping.keeps_history().then(|| self.missing()).flatten();
        draft.rules.unknown_member = self.unknown_member();
    }

    fn missing(&self) -> Option<(Missing, &'static str)> {
        let deleted =
            self.housekeeping.position(HousekeepingColumn::Deleted).map(|at| &self.sample.column(at).few);
        if deleted.is_some_and(|values| values.iter().any(|(value, _)| truth(value) == Some(true))) {
            return Some((Missing::Tombstone, "the target has tombstones"));
        }
        let is_alive = |row: crate::table::Row| {
            self.housekeeping.is_current(self.target(), |at| row.text(at)) || self.special_key(row).is_some()
        };
        // A closed member that the source has again is rare, so those in the sample will do.
        let mut absent = self.members.iter().filter(|member| member.incoming.is_none());
        let mut sampled = self.sample.members.iter().map(|member| &member.versions);
        let has_closed = sampled
            .any(|versions| !versions.iter().any(|&row| self.housekeeping.is_current_in(&self.sample, row)))
            || absent.any(|member| !member.versions.iter().rev().any(|it| is_alive(it.row)));
        has_closed.then_some((Missing::Close, "the target has closed members"))
    }

    fn unknown_member(&self) -> Option<UnknownMember> {
        let special = self.target().table.par_rows().filter_map(|row| Some((self.special_key(row)?, row)));
        let (key, row) = special.max_by_key(|&(key, _)| key)?;
        let (cells, mut values) = (row.texts().collect_vec(), BTreeMap::new());
        for (link, _) in &self.links {
            let (column, cell) = (self.sample.column(link.target), cells.get(link.target).copied().flatten());
            let default = (column.value_type.is_text() && !self.key.contains(link)).then_some("Unknown");
            if cell != default {
                let shown = |cell: &str| {
                    column
                        .canonical(cell)
                        .map_or(cell.to_owned(), |it| column.value_type.display(&it).to_owned())
                };
                values.insert(column.name.clone(), cell.map(shown));
            }
        }
        Some(UnknownMember { key, values })
    }
}

fn declared_type(purpose: HousekeepingColumn, column: &Profile) -> Option<String> {
    use HousekeepingColumn::{InsertedAt, UpdatedAt, ValidFrom, ValidTo};
    let declared = column.declared.as_ref()?;
    match declared.value_type? {
        // Snowflake prints every integer as NUMBER(38,0).
        ValueType::Decimal { .. } | ValueType::Numeric => Some("integer".to_owned()),
        // SQLite keeps its times as text.
        ValueType::Text(_) if [ValidFrom, ValidTo, InsertedAt, UpdatedAt].contains(&purpose) => None,
        _ => declared.type_name.clone(),
    }
}
