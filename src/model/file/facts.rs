//! The `facts` block: how it is read, and what it needs of the rest of the model.

use itertools::Itertools;

use super::checks::check_name;
use super::mistake::Mistakes;
use super::resolve::Resolver;
use super::spec::{FactSpec, OrderSpec, Texts};
use super::type_name::parse_type;
use crate::model::HousekeepingColumn::SurrogateKey;
use crate::model::{FactTable, FactTime, Housekeeping, Model};
use crate::value::ValueType;
use crate::words::same_name;

impl Resolver<'_> {
    pub(super) fn facts(&mut self, specs: Vec<FactSpec>, housekeeping: &Housekeeping) -> Vec<FactTable> {
        let fact_table = |(at, spec): (usize, FactSpec)| {
            let (at, name) = (at.to_string(), spec.name.trim().to_owned());
            let key = spec.key.as_deref().or(housekeeping.name(SurrogateKey)).unwrap_or("key");
            let names = |texts: Option<Texts>| {
                texts.into_iter().flat_map(Texts::into_vec).map(|it| it.trim().to_owned()).collect()
            };
            FactTable {
                table: self.table(&["facts", &at, "table"], spec.table, format!("fact_{name}")),
                file: spec.path.map(|file| self.snapshot(&["facts", &at, "path"], file)),
                key: key.trim().to_owned(),
                time: spec.time.map(|time| self.fact_time(&at, time)),
                measures: names(spec.measures),
                id: names(spec.id),
                name,
            }
        };
        specs.into_iter().enumerate().map(fact_table).collect()
    }

    fn fact_time(&mut self, at: &str, spec: OrderSpec) -> FactTime {
        let (name, type_name) = match spec {
            OrderSpec::Text(name) => (name, None),
            OrderSpec::Map(column) => (column.name, column.type_name),
        };
        let place = ["facts", at, "time", "type"];
        let parsed = type_name.and_then(|name| self.mistakes.check(&place, parse_type(&name, self.dialect)));
        let (stored_as, declared) = parsed.unzip();
        if let Some(other) =
            stored_as.filter(|it| !matches!(it, ValueType::Date | ValueType::Timestamp | ValueType::Integer))
        {
            let help = "give it the type `date` or `timestamp`, or `integer` if it reads YYYYMMDD";
            self.mistakes.add(&place, format!("`{name}` is {other}, so it cannot date a fact"), help);
        }
        FactTime { name: name.trim().to_owned(), stored_as, declared: declared.unwrap_or_default() }
    }
}

pub fn check(model: &Model, mistakes: &mut Mistakes) {
    let lacks_key =
        !model.housekeeping.has(SurrogateKey) && !mistakes.is_unreadable(&["housekeeping".into()]);
    if lacks_key && !model.facts.is_empty() {
        let help =
            format!("add `surrogate_key: {}` under `housekeeping`", SurrogateKey.usual_name(&model.name));
        mistakes.add(&["facts"], "facts point at a surrogate key, which the table lacks", help);
    }
    for (at, facts) in model.facts.iter().enumerate() {
        let place = |key: &str| ["facts".to_owned(), at.to_string(), key.to_owned()];
        check_name(&place("name"), &facts.name, mistakes);
        if model.facts[..at].iter().any(|earlier| same_name(&earlier.name, &facts.name)) {
            let problem = format!("two fact tables are named `{}`", facts.name);
            mistakes.add(&place("name"), problem, "give each a name of its own");
        }
        if [&model.table, &model.stage].iter().any(|it| same_name(&it.to_string(), &facts.table.to_string()))
        {
            let problem = format!("{} is the dimension or its stage table", facts.table);
            mistakes.add(&place("table"), problem, "name the table that holds the facts");
        }
        let columns = [("key", &facts.key)]
            .into_iter()
            .chain(facts.time.iter().map(|time| ("time", &time.name)))
            .chain(facts.measures.iter().map(|measure| ("measures", measure)));
        let id = facts.id.iter().map(|name| ("id", name));
        for (key, name) in
            id.clone().chain([("key", &facts.key)]).duplicates_by(|(_, name)| name.to_lowercase())
        {
            let help = "an `id` has each column once, and leaves out the key, which a repair changes";
            mistakes.add(&place(key), format!("`{name}` is named twice"), help);
        }
        for (key, name) in columns.clone().chain(id) {
            check_name(&place(key), name, mistakes);
        }
        for (key, name) in columns.duplicates_by(|(_, name)| name.to_lowercase()) {
            let help = "the key, the time and each measure are columns of their own";
            mistakes.add(&place(key), format!("`{name}` is named twice"), help);
        }
    }
}
