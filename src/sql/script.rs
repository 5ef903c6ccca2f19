//! A script as steps, and the text that a dialect and a form make of them.

use itertools::Itertools;

use super::context::SqlContext;
use super::dialect::{Body, Guard, Shell, Temporary, Transaction, Variable};
use super::syntax::{Cte, Expr, Select, Sql, bracketed, comment, lines, list, paragraphs, sql, with};
use crate::value::ValueType;

pub struct Step {
    /// The comment above it.
    why: String,
    action: Action,
}

pub enum Action {
    Temporary {
        name: &'static str,
        kind: Temporary,
        query: Box<Query>,
    },
    /// Stops the script at the first guard whose query has a row.
    Guards(Vec<Guard>),
    /// Makes or changes a table. Like `Write`, it has no semicolon.
    Define(Sql),
    /// With the name under which its rows are reported.
    Write(Sql, Option<&'static str>),
    /// Steps that name a column which an earlier step has added.
    Late(Vec<Step>),
    /// A statement that the transaction cannot hold, and that runs only once it has committed.
    Afterwards(Sql),
}

pub struct Query {
    pub with: Vec<Cte>,
    pub select: Select,
    /// Quoted, for an engine that must declare them.
    pub columns: Vec<(String, ValueType)>,
}

/// A value in a `SELECT`, under a quoted name.
#[derive(Clone)]
pub struct Selected {
    pub value: Expr,
    pub name: String,
    pub value_type: ValueType,
}

impl Selected {
    pub fn item(&self) -> Sql {
        self.value.clone().named(&self.name)
    }

    pub fn declaration(&self) -> (String, ValueType) {
        (self.name.clone(), self.value_type)
    }
}

impl Step {
    pub fn new(why: impl Into<String>, action: Action) -> Self {
        Self { why: why.into(), action }
    }

    pub fn define(why: impl Into<String>, statement: impl Into<Sql>) -> Self {
        Self::new(why, Action::Define(statement.into()))
    }

    pub fn temporary(cx: &SqlContext, why: impl Into<String>, name: &'static str, query: Query) -> Self {
        Self::new(
            why,
            Action::Temporary {
                name,
                kind: cx.scratch().unwrap_or(cx.dialect.statements.temporary),
                query: query.into(),
            },
        )
    }
}

/// The steps inside the dialect's transaction or procedure.
pub fn in_shell(cx: &SqlContext, variables: Vec<Variable>, steps: &[Step]) -> Sql {
    let shell = cx.shell.unwrap_or(&cx.dialect.script);
    let holds = &cx.dialect.statements.transaction;
    let is_outside = |step: &Step| {
        matches!((holds, &step.action), (Transaction::Temporaries | Transaction::Writes, Action::Define(_)))
    };
    let (steps, afterwards) =
        steps.split_at(steps.partition_point(|it| !matches!(it.action, Action::Afterwards(_))));
    let (outside, inside) = steps.split_at(steps.iter().rposition(is_outside).map_or(0, |at| at + 1));
    let (table, is_time) = (&cx.model.table, |of| matches!(of, ValueType::Timestamp | ValueType::Date));
    let schema = table.qualifiers().iter().rev().take(cx.dialect.tables.procedure_qualifiers).rev();
    let mut parameters = cx.model.parameters().into_iter().filter_map(|(name, column)| {
        Some(format!(
            "{} {}, ",
            cx.argument(name)?,
            cx.temporary_type(&cx.quoted(&column.name), column.value_type)
        ))
    });
    let mut body = Body {
        table: cx.dimension(),
        procedure: schema.chain([&format!("load_{}", table.bare())]).map(|part| cx.quoted(part)).join("."),
        lock_table: cx.beside_dimension("lock"),
        key: cx.keys.first().map(|key| cx.quoted(&key.name)).unwrap_or_default(),
        parameters: parameters.join(""),
        variables,
        has_times: cx.dates_changes() || cx.layout.iter().any(|column| is_time(column.value_type)),
        before: Sql::default(),
        statements: Sql::default(),
        after: Sql::default(),
        drops: Sql::default(),
        failures: Vec::new(),
        counts: Vec::new(),
    };
    let mut printer = Printer { cx, shell, body: &mut body, declarations: Vec::new(), drops: Vec::new() };
    let [before, statements, after] = [outside, inside, afterwards].map(|steps| printer.steps(steps));
    let Printer { declarations, drops, .. } = printer;
    let drops = drops.rchunks(if cx.dialect.statements.drops_at_once { usize::MAX } else { 1 });
    let drops =
        drops.map(|run| format!("DROP {} {};", run[0].0, run.iter().map(|(_, name)| name).join(", ")));
    let before = paragraphs([lines(declarations), before]);
    (shell.wrap)(&Body { before, statements, after, drops: lines(drops), ..body })
}

/// Statements with nothing around them.
pub fn plain(steps: &[Step]) -> Sql {
    paragraphs(steps.iter().filter_map(|step| match &step.action {
        Action::Define(statement) | Action::Write(statement, _) => {
            Some(explained(step, sql![statement, ";"]))
        }
        _ => None,
    }))
}

/// `sql` under a title, some notes and a line that says where it came from.
pub fn with_header(cx: &SqlContext, title: &str, notes: impl IntoIterator<Item = Sql>, sql: Sql) -> Sql {
    let made = format!("Generated by scdtui for {}: {}.", cx.dialect.title, cx.dialect.verified);
    let header = [comment(title)].into_iter().chain(notes).chain([comment(&made)]);
    paragraphs([lines(header), sql])
}

fn explained(step: &Step, statement: Sql) -> Sql {
    lines([comment(&step.why), statement])
}

/// Prints steps, and notes what the shell must declare and drop for them.
struct Printer<'a> {
    cx: &'a SqlContext<'a>,
    shell: &'a Shell,
    body: &'a mut Body,
    /// Of the temporary tables that are made empty before the transaction.
    declarations: Vec<Sql>,
    /// Each temporary object's kind and name.
    drops: Vec<(&'static str, String)>,
}

impl Printer<'_> {
    fn steps(&mut self, steps: &[Step]) -> Sql {
        paragraphs(steps.iter().map(|step| self.step(step)).collect_vec())
    }

    fn step(&mut self, step: &Step) -> Sql {
        let statement = match &step.action {
            Action::Temporary { name, kind, query } => self.temporary(&self.cx.temporary(name), *kind, query),
            Action::Guards(guards) => {
                self.body.failures.extend(guards.iter().map(|guard| guard.failure));
                (self.shell.guards)(guards)
            }
            Action::Define(statement) | Action::Afterwards(statement) => sql![statement, ";"],
            Action::Write(statement, name) => {
                let count = self.shell.count.zip(name.map(|name| self.cx.own(name)));
                self.body.counts.extend(count.clone().map(|(_, name)| name));
                lines([sql![statement, ";"], count.map(|(note, name)| note(&name)).into()])
            }
            Action::Late(steps) => match self.cx.dialect.statements.compile_late {
                // What is temporary in there is gone when that code ends.
                Some(compile_late) => {
                    let outer_drops = self.drops.len();
                    let code = self.steps(steps);
                    self.drops.truncate(outer_drops);
                    compile_late(code)
                }
                None => return self.steps(steps),
            },
        };
        explained(step, statement)
    }

    fn temporary(&mut self, name: &str, kind: Temporary, query: &Query) -> Sql {
        let (syntax, select) = (&self.cx.dialect.statements, query.select.clone());
        let is_view = matches!(kind, Temporary::View(_));
        self.drops.push((if is_view { "VIEW" } else { "TABLE" }, name.to_owned()));
        let start = match kind {
            Temporary::Table(create) => create(name),
            Temporary::View(create) => format!("{create} {name} AS"),
            Temporary::SelectInto => String::new(),
            Temporary::Declared(create) => {
                let columns = query
                    .columns
                    .iter()
                    .map(|(name, of)| format!("{name} {}", self.cx.temporary_type(name, *of)));
                self.declarations.push(sql![create, " ", name, " ", bracketed(list(columns)), ";"]);
                format!("INSERT INTO {name}")
            }
        };
        let select = if matches!(kind, Temporary::SelectInto) { select.into_table(name) } else { select };
        let fill = lines([start.into(), with(&query.with, select)]);
        let analyze = syntax.analyze.filter(|_| !is_view).map(|analyze| format!("{analyze} {name};"));
        lines([sql![fill, ";"], analyze.into()])
    }
}
