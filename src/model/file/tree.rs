//! A YAML document as a tree whose scalars stay as they were typed, so that `007` is not 7.

use std::cell::Cell;
use std::fmt;
use std::str::FromStr;

use serde::de::{self, Deserialize, DeserializeSeed, MapAccess, SeqAccess, Visitor};

/// Aliases count as often as they are used, so a small file cannot unfold into a huge one.
const MAX_VALUES: usize = 100_000;
const MAX_VALUE_BYTES: usize = 4096;
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Scalar(String, Kind),
    List(Vec<Node>),
    /// In the file's order, repeated keys included.
    Map(Vec<(String, Node)>),
}

/// What YAML itself takes a scalar for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Boolean,
    Number,
    Text,
}

impl Node {
    pub fn parse(text: &str) -> Result<Self, serde_yaml::Error> {
        // serde gives a scalar's kind or its text, never both: the first pass tells the second where to ask.
        let read = |guide| {
            Reader { guide, values: &Cell::new(0), depth: 0 }
                .deserialize(serde_yaml::Deserializer::from_str(text))
        };
        refuse_deep_brackets(text)?;
        match read(None)? {
            empty if empty.is_null() => Ok(empty),
            outline => read(Some(&outline)),
        }
    }

    pub fn get(&self, step: &str) -> Option<&Self> {
        match self {
            Self::Map(entries) => entries.iter().find(|(key, _)| key == step).map(|(_, node)| node),
            Self::List(items) => items.get(step.parse::<usize>().ok()?),
            Self::Scalar(..) => None,
        }
    }

    pub fn at(&self, place: &[impl AsRef<str>]) -> Option<&Self> {
        place.iter().try_fold(self, |node, step| node.get(step.as_ref()))
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn entries(&self) -> Option<&[(String, Self)]> {
        if let Self::Map(entries) = self { Some(entries) } else { None }
    }

    /// A scalar's text, also where YAML would read it as null.
    pub fn typed(&self) -> Option<&str> {
        if let Self::Scalar(text, _) = self { Some(text) } else { None }
    }

    /// As `typed`, unless nothing at all was typed.
    pub fn text(&self) -> Option<&str> {
        self.typed().filter(|text| !(text.is_empty() && self.is_null()))
    }

    pub fn boolean(&self) -> Option<bool> {
        match self.typed()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    pub fn number<T: FromStr>(&self) -> Option<T> {
        self.typed()?.parse().ok()
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Scalar(_, Kind::Null))
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        match &assignment.value {
            Some(value) => self.set(&assignment.place, value.clone()),
            None => self.remove(&assignment.place),
        }
    }

    fn remove(&mut self, place: &[String]) {
        let position = |step: &String, length| step.parse().ok().filter(|&at: &usize| at < length);
        match (self, place) {
            (Self::Map(entries), [key]) => entries.retain(|(own, _)| own != key),
            (Self::Map(entries), [key, rest @ ..]) => {
                entries.iter_mut().filter(|(own, _)| own == key).for_each(|(_, node)| node.remove(rest));
            }
            (Self::List(items), [step]) => _ = position(step, items.len()).map(|at| items.remove(at)),
            _ => {}
        }
    }

    /// Puts `value` at `place`, and makes the maps that lead there.
    fn set(&mut self, place: &[String], value: Self) {
        let Some((step, rest)) = place.split_first() else { return *self = value };
        match self {
            Self::List(items) if step.parse() == Ok(items.len()) => items.push(Self::nested(rest, value)),
            Self::List(items) => match step.parse().ok().and_then(|at: usize| items.get_mut(at)) {
                Some(item) => item.set(rest, value),
                None => *self = Self::nested(place, value),
            },
            Self::Map(entries) => match entries.iter_mut().find(|(key, _)| key == step) {
                Some((_, node)) => node.set(rest, value),
                None => entries.push((step.clone(), Self::nested(rest, value))),
            },
            Self::Scalar(..) => *self = Self::nested(place, value),
        }
    }

    fn nested(place: &[String], value: Self) -> Self {
        place.iter().rfold(value, |node, key| Self::Map(vec![(key.clone(), node)]))
    }
}

/// A value for one place in the file. The place after a list's last item appends one.
pub struct Assignment {
    pub place: Vec<String>,
    /// `None` removes what is there.
    pub value: Option<Node>,
}

impl Assignment {
    pub fn new<'a>(place: impl IntoIterator<Item = &'a str>, value: &str) -> Self {
        let kind = match value {
            "" | "null" | "NULL" => Kind::Null,
            "true" | "false" => Kind::Boolean,
            _ => Kind::Text,
        };
        Self::of(place, Some(Node::Scalar(value.into(), kind)))
    }

    pub fn of<'a>(place: impl IntoIterator<Item = &'a str>, value: Option<Node>) -> Self {
        Self { place: place.into_iter().map(str::to_owned).collect(), value }
    }

    pub fn changes(&self, tree: &Node) -> bool {
        match tree.at(&self.place).filter(|node| !node.is_null()) {
            Some(node) => node.typed() != self.value.as_ref().and_then(Node::typed),
            None => self.value.as_ref().is_some_and(|value| !value.is_null()),
        }
    }
}

/// The YAML scanner's time grows with the square of the nesting, before `Reader` can refuse anything.
pub fn refuse_deep_brackets(text: &str) -> Result<(), serde_yaml::Error> {
    let mut open = 0_usize;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' if open > 16 * MAX_DEPTH => return Err(too_deep()),
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

fn too_deep<E: de::Error>() -> E {
    E::custom(format_args!("values are nested more than {MAX_DEPTH} deep"))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    guide: Option<&'a Node>,
    values: &'a Cell<usize>,
    depth: usize,
}

impl Reader<'_> {
    fn child(self, at: usize) -> Self {
        let guide = self.guide.and_then(|guide| match guide {
            Node::List(items) => items.get(at),
            Node::Map(entries) => entries.get(at).map(|(_, node)| node),
            Node::Scalar(..) => None,
        });
        Self { guide, depth: self.depth + 1, ..self }
    }
}

fn bounded<E: de::Error>(text: String) -> Result<String, E> {
    if text.len() > MAX_VALUE_BYTES {
        return Err(E::custom(format_args!("a key or value is longer than {MAX_VALUE_BYTES} bytes")));
    }
    Ok(text)
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, yaml: D) -> Result<Node, D::Error> {
        if self.values.replace(self.values.get() + 1) >= MAX_VALUES {
            let problem = format_args!("the file holds more than {MAX_VALUES} values, aliases included");
            return Err(de::Error::custom(problem));
        }
        match self.guide {
            _ if self.depth > MAX_DEPTH => Err(too_deep()),
            Some(Node::Scalar(_, kind)) => Ok(Node::Scalar(bounded(String::deserialize(yaml)?)?, *kind)),
            _ => yaml.deserialize_any(self),
        }
    }
}

macro_rules! note_kind {
    ($($visit:ident($($value:ty)?) => $kind:ident),* $(,)?) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<Node, E> {
            Ok(Node::Scalar(String::new(), Kind::$kind))
        }
    )*};
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value without a `!` tag")
    }

    note_kind! {
        visit_none() => Null, visit_unit() => Null, visit_bool(bool) => Boolean, visit_str(&str) => Text,
        visit_i64(i64) => Number, visit_u64(u64) => Number, visit_f64(f64) => Number,
        visit_i128(i128) => Number, visit_u128(u128) => Number,
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self.child(items.len()))? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key()? {
            entries.push((bounded(key)?, map.next_value_seed(self.child(entries.len()))?));
        }
        Ok(Node::Map(if self.guide.is_some() { merged(entries) } else { entries }))
    }
}

/// Replaces `<<: *defaults` with those of its entries that the map does not have itself.
fn merged(mut entries: Vec<(String, Node)>) -> Vec<(String, Node)> {
    let Some(at) = entries.iter().position(|(key, node)| key == "<<" && node.typed().is_none()) else {
        return entries;
    };
    let sources = match entries.remove(at).1 {
        Node::List(sources) => sources,
        source => vec![source],
    };
    for source in sources {
        match source {
            Node::Map(mut defaults) => {
                defaults.retain(|(key, _)| entries.iter().all(|(own, _)| own != key));
                entries.append(&mut defaults);
            }
            other => entries.push(("<<".to_owned(), other)),
        }
    }
    entries
}
