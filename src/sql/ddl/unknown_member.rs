//! The row that facts with no match point to.

use crate::model::HousekeepingColumn::{
    Current, Deleted, Inferred, SurrogateKey, ValidFrom, ValidTo, Version,
};
use crate::model::{Change, Fill, Model, Role, TableColumn, UnknownMember};
use crate::sql::context::SqlContext;
use crate::sql::script::{Action, Step};
use crate::sql::syntax::{Select, bracketed, lines, list, sql};
use crate::value::ValueType;

pub fn insert(cx: &SqlContext) -> Option<Step> {
    let (model, table) = (cx.model, cx.dimension());
    let unknown = model.rules.unknown_member.as_ref()?;
    let names = cx.layout.iter().map(|column| cx.quoted(&column.name));
    let values = cx.layout.iter().map(|column| {
        cx.declared_literal(
            column.value_type,
            &column.declared,
            unknown_value(model, unknown, column).as_deref(),
        )
        .named(&cx.quoted(&column.name))
    });
    let mut insert =
        lines([sql!["INSERT INTO ", &table, " ", bracketed(list(names))], Select::stacked(values).into()]);
    if let Some(identity) = cx.dialect.tables.identity.as_ref().filter(|_| cx.uses_identity()) {
        insert = (identity.explicit_insert)(&table, insert);
    }
    Some(Step::new("The unknown member, which facts with no match point to", Action::Write(insert, None)))
}

/// The canonical text that the unknown member has in `column`.
pub fn unknown_value(model: &Model, unknown: &UnknownMember, column: &TableColumn) -> Option<String> {
    let (timeline, required) =
        (&model.timeline, || model.stand_in(column.value_type).filter(|_| column.declared.not_null));
    match column.role {
        Role::Modelled(at) | Role::Previous(at) | Role::Today(at) => {
            let modelled = &model.columns[at];
            match (unknown.values.get(&modelled.name), modelled.value_type) {
                (Some(value), _) => value.clone(),
                (None, ValueType::Text(_)) if modelled.change != Change::Key => {
                    model.stand_in(column.value_type)
                }
                (None, _) => required(),
            }
        }
        Role::Filled(at) => match &model.filled[at].fill {
            Fill::Constant(value) => value.clone(),
            _ => required(),
        },
        Role::Housekeeping(SurrogateKey) => Some(unknown.key.to_string()),
        Role::Housekeeping(ValidFrom) => Some(timeline.stored_text(timeline.earliest_start())),
        Role::Housekeeping(ValidTo) => timeline.open_end_text(),
        Role::Housekeeping(Current) => Some(model.housekeeping.current_values.yes.clone()),
        Role::Housekeeping(Version) => Some("1".to_owned()),
        Role::Housekeeping(flag @ (Deleted | Inferred)) => model.housekeeping.values(flag).no.clone(),
        Role::Housekeeping(_) => None,
    }
}
