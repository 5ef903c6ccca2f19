//! Gives a column of the table another part in the load, which moves it between `columns` and `housekeeping`.

use std::fmt;

use strum::VariantArray;

use super::tree::{Assignment, Kind, Node};
use crate::model::{Change, FlagValues, Housekeeping, HousekeepingColumn};
use crate::words::same_name;

/// What a column of the table is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Source {
        column: String,
        change: Change,
    },
    /// With its values, if it is a flag that is no boolean.
    Housekeeping(HousekeepingColumn, Option<FlagValues>),
    /// One of the words that `fill` takes.
    Fill(&'static str),
    Constant(String),
    /// The model does not mention it.
    None,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source { column, .. } => write!(f, "the source's {column}"),
            Self::Housekeeping(purpose, _) => write!(f, "{purpose}"),
            Self::Fill(word) => write!(f, "fill {word}"),
            Self::Constant(value) => write!(f, "constant {value}"),
            Self::None => f.write_str("not in the model"),
        }
    }
}

/// A tree, and the assignments that have made it what it is.
pub struct Editor {
    pub tree: Node,
    pub assignments: Vec<Assignment>,
}

/// A column that was taken out of the model.
struct Taken {
    name: String,
    /// Its keys and their values.
    entry: Node,
    type_name: Option<Node>,
    purpose: Option<HousekeepingColumn>,
}

impl Editor {
    pub fn assign(&mut self, assignment: Assignment) {
        self.tree.assign(&assignment);
        self.assignments.push(assignment);
    }

    pub fn has_loader(&self) -> bool {
        self.tree.get("loader").is_some_and(|loader| !loader.is_null())
    }

    /// A column that had the same housekeeping purpose takes this one's old purpose, or else is carried.
    pub fn recast(&mut self, name: &str, part: &Part) {
        self.spell_out_housekeeping();
        let column = self.take(name);
        if let Part::Housekeeping(purpose, _) = part
            && let Some(holder) = self.holder(*purpose)
        {
            let displaced = self.take(&holder);
            let is_swap = |own: &HousekeepingColumn| !own.is_flag() && !purpose.is_flag();
            let swapped = column.purpose.filter(is_swap).map(|own| Part::Housekeeping(own, None));
            self.put(&displaced, &swapped.unwrap_or(Part::Fill("carry")));
        }
        self.put(&column, part);
    }

    /// Without a block the table has the usual columns, and with one only those that it names.
    fn spell_out_housekeeping(&mut self) {
        if self.tree.get("housekeeping").is_none_or(Node::is_null) && !self.has_loader() {
            let model = self.tree.get("name").and_then(Node::typed).unwrap_or_default().trim().to_owned();
            for purpose in Housekeeping::DEFAULT_COLUMNS {
                self.assign(Assignment::new(
                    ["housekeeping", &purpose.to_string()],
                    &purpose.usual_name(&model),
                ));
            }
        }
    }

    fn holder(&self, purpose: HousekeepingColumn) -> Option<String> {
        name_of(self.tree.at(&["housekeeping", &purpose.to_string()])?).map(str::to_owned)
    }

    fn take(&mut self, name: &str) -> Taken {
        let is_it = |own: Option<&str>| own.is_some_and(|own| same_name(own, name));
        let listed = self.tree.get("columns").and_then(Node::items).unwrap_or_default();
        let position = listed.iter().position(|column| is_it(name_of(column)));
        let purpose =
            HousekeepingColumn::VARIANTS.iter().copied().find(|&it| is_it(self.holder(it).as_deref()));
        let entry = match (position, purpose) {
            (Some(at), _) => self.remove(&["columns", &at.to_string()]),
            (_, Some(purpose)) => self.remove(&["housekeeping", &purpose.to_string()]),
            _ => None,
        };
        let entry = entry.unwrap_or(Node::Map(Vec::new()));
        let short_values = (purpose == Some(HousekeepingColumn::Current))
            .then(|| self.remove(&["housekeeping", "current_values"]));
        let values = entry.get("values").cloned().or(short_values.flatten());
        let implied = purpose.map(|purpose| text(self.implied_type(purpose, values.as_ref())));
        Taken { name: name.to_owned(), type_name: entry.get("type").cloned().or(implied), entry, purpose }
    }

    /// The type that a housekeeping column has without saying so, and must keep under `columns`.
    fn implied_type(&self, purpose: HousekeepingColumn, values: Option<&Node>) -> &'static str {
        use HousekeepingColumn::{SurrogateKey, ValidFrom, ValidTo, Version};
        let is_daily = self
            .tree
            .at(&["timeline", "grain"])
            .and_then(Node::typed)
            .is_some_and(|it| it.eq_ignore_ascii_case("day"));
        match (purpose, values.and_then(|values| values.get("0"))) {
            (SurrogateKey | Version, _) | (_, Some(Node::Scalar(_, Kind::Number))) => "integer",
            (_, Some(Node::Scalar(_, Kind::Text))) => "text",
            (ValidFrom | ValidTo, _) if is_daily => "date",
            _ if purpose.is_flag() => "boolean",
            _ if HousekeepingColumn::HASHES.contains(&purpose) => "text(64)",
            _ => "timestamp",
        }
    }

    fn remove(&mut self, place: &[&str]) -> Option<Node> {
        let node = self.tree.at(place)?.clone();
        self.assign(Assignment::of(place.iter().copied(), None));
        Some(node)
    }

    fn put(&mut self, Taken { name, entry, type_name, .. }: &Taken, part: &Part) {
        let kept = |key: &str| Some((key.to_owned(), entry.get(key)?.clone()));
        let new = |key: &str, value: Node| Some((key.to_owned(), value));
        let typed = || new("type", type_name.clone()?);
        let listed =
            |more: Vec<_>| map([new("name", text(name)), typed(), kept("not_null")].into_iter().chain(more));
        let end = self.tree.get("columns").and_then(Node::items).map_or(0, <[_]>::len).to_string();
        let append = |item| Assignment::of(["columns", &end], Some(item));
        match part {
            Part::Source { column, change } => {
                let source_column = new("source_column", text(column)).filter(|_| !same_name(column, name));
                return self
                    .assign(append(listed(vec![source_column, new("change", text(&change.to_string()))])));
            }
            Part::Fill(word) => self.assign(append(listed(vec![new("fill", text(word))]))),
            Part::Constant(value) => {
                self.assign(append(listed(vec![new("fill", map([new("constant", text(value))]))])))
            }
            Part::Housekeeping(purpose, values) => {
                // A draft gives `text` to a column that has no values to go by.
                let declared =
                    typed().filter(|(_, written)| values.is_some() || written.typed() != Some("text"));
                let details =
                    [declared, values.as_ref().and_then(|values| new("values", flag_values(values)))];
                let value = match details.iter().any(Option::is_some) {
                    true => map([new("name", text(name))].into_iter().chain(details)),
                    false => text(name),
                };
                self.assign(Assignment::of(["housekeeping", &purpose.to_string()], Some(value)));
                // A start that comes from the source goes on doing so.
                if *purpose == HousekeepingColumn::ValidFrom
                    && entry.get("change").is_some()
                    && entry.get("fill").is_none()
                {
                    let source = entry.get("source_column").and_then(Node::typed).unwrap_or(name);
                    self.assign(Assignment::new(["timeline", "change_time"], source));
                }
            }
            Part::None => {}
        }
        self.remove(&["rules", "unknown_member", "values", name]);
    }
}

/// Of a column in its short or its long form.
fn name_of(column: &Node) -> Option<&str> {
    column.get("name").unwrap_or(column).text()
}

fn text(text: &str) -> Node {
    Node::Scalar(text.to_owned(), Kind::Text)
}

fn map(entries: impl IntoIterator<Item = Option<(String, Node)>>) -> Node {
    Node::Map(entries.into_iter().flatten().collect())
}

fn flag_values(values: &FlagValues) -> Node {
    let kind = if values.value_type.is_text() { Kind::Text } else { Kind::Number };
    let no = values.no.clone().map_or(Node::Scalar("null".into(), Kind::Null), |no| Node::Scalar(no, kind));
    Node::List(vec![Node::Scalar(values.yes.clone(), kind), no])
}
