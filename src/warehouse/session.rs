//! One connection, and the one read-only transaction in which all of its queries run.

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;

use super::address::Address;
use super::catalog::Located;
use super::driver::Driver;
use super::duckdb::DuckDb;
use super::engines::Engine;
use super::postgres::Postgres;
use crate::model::{Connection, DeclaredColumn, DialectName, Filler, LiveTable, TableName};
use crate::progress::{Cancelled, Progress};
use crate::sql::dialect::Dialect;
use crate::table::{Field, Required, Table};
use crate::value::{ValueType, canonical};
use crate::words::{same_name, visible};

pub struct Warehouse {
    /// The engine's own, whatever a model says.
    pub dialect: DialectName,
    connection: Connection,
    driver: Box<dyn Driver>,
    secrets: Vec<String>,
}

impl Warehouse {
    pub fn open(connection: &Connection, progress: &Progress) -> Result<Self> {
        let opened = Address::of(connection).and_then(|mut address| {
            if let Address::Postgres(settings) = &mut address {
                settings.complete()?;
            }
            let secrets = address.secrets();
            let (driver, dialect) = connect(&address, progress).map_err(|error| scrubbed(error, &secrets))?;
            let mut warehouse = Self { dialect, connection: connection.clone(), driver, secrets };
            Engine::of(dialect)
                .begin
                .iter()
                .try_for_each(|statement| warehouse.run(statement, progress).map(drop))?;
            Ok(warehouse)
        });
        opened.with_context(|| format!("cannot open {connection}"))
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// The rows of one query, each cell as the canonical text of its column's type.
    pub fn query(&mut self, sql: &str, types: &[ValueType], progress: &Progress) -> Result<Table> {
        let typed = self.run(sql, progress).and_then(|texts| {
            ensure!(texts.fields.len() == types.len(), "it has {} columns", texts.fields.len());
            let fields = texts.fields.iter().zip(types).map(|(field, &of)| Field::new(&field.name, of));
            let mut table = Table::new(fields.collect());
            for (line, row) in (1..).zip(texts.rows()) {
                let cells = row
                    .texts()
                    .zip(types)
                    .map(|(text, &of)| text.map(|text| canonical(of, text)).transpose());
                let cells: Vec<Option<String>> = cells.try_collect()?;
                table.push(line, cells.iter().map(|cell| cell.as_ref().map(String::as_bytes)));
            }
            Ok(table)
        });
        typed.with_context(|| format!("a query failed on {}", self.connection))
    }

    /// The same for columns of any type, which have these names and are first made readable.
    pub fn select(
        &mut self,
        sql: &str,
        columns: &[(String, ValueType)],
        progress: &Progress,
    ) -> Result<Table> {
        let readable = |(name, of): &(String, ValueType)| {
            let declared = DeclaredColumn { value_type: Some(*of), ..DeclaredColumn::default() };
            format!("{} AS {name}", (Engine::of(self.dialect).readable)(format!("RESULTS.{name}"), &declared))
        };
        let query = format!("SELECT {} FROM ({sql}) AS RESULTS", columns.iter().map(readable).format(", "));
        self.query(&query, &columns.iter().map(|(_, of)| *of).collect_vec(), progress)
    }

    /// The one row of a query whose columns are all counts. A NULL is 0.
    pub fn counts(&mut self, sql: &str, columns: usize, progress: &Progress) -> Result<Vec<usize>> {
        let table = self.query(sql, &vec![ValueType::Integer; columns], progress)?;
        let row = table.rows().next().context("a count gave no row")?;
        row.texts().map(|text| Ok(text.unwrap_or("0").parse()?)).collect()
    }

    pub fn locate(&mut self, table: &LiveTable, progress: &Progress) -> Result<Located> {
        self.about(&table.name, |warehouse| {
            let name = match warehouse.connection {
                Connection::File(_) => warehouse.choose(&table.name, progress)?,
                _ => table.name.clone(),
            };
            let (engine, mut located) =
                (Engine::of(warehouse.dialect), Located::named(name, table.quote_names, warehouse.dialect));
            let mut ask = |query: &str| warehouse.run(&located.fill(query), progress);
            let (header, columns) = (ask("SELECT * FROM {table} WHERE 1 = 0")?, ask(engine.columns)?);
            let keys = engine.unique.map(ask).transpose()?.unwrap_or_default();
            located.describe(&header, &columns, &keys);
            Ok(located)
        })
    }

    /// A file that stands in for an export may hold its table under another schema or name than the model's.
    fn choose(&mut self, name: &TableName, progress: &Progress) -> Result<TableName> {
        let listed = self
            .run("SELECT table_schema, table_name FROM information_schema.tables ORDER BY 1, 2", progress)?;
        let all = listed
            .rows()
            .map(|row| TableName(row.texts().flatten().map(String::from).collect()))
            .collect_vec();
        let shared = |it: &&TableName| {
            it.0.iter().rev().zip(name.0.iter().rev()).take_while(|(a, b)| same_name(a, b)).count()
        };
        match all.iter().max_set_by_key(shared)[..] {
            [only] => Ok(only.clone()),
            [] => bail!("the file has no tables"),
            ref tied => bail!(
                "any of {} could be meant; correct the model's `table` and `stage`, or set `table` for this file",
                visible(&tied.iter().take(20).join(", "))
            ),
        }
    }

    pub fn count(&mut self, table: &Located, progress: &Progress) -> Result<u64> {
        let function = if matches!(self.dialect, DialectName::SqlServer | DialectName::Fabric) {
            "COUNT_BIG"
        } else {
            "COUNT"
        };
        Ok(self.counts(&format!("SELECT {function}(*) FROM {}", table.in_sql()), 1, progress)?[0] as u64)
    }

    /// About as many rows as it has.
    pub fn estimate(&mut self, table: &Located, progress: &Progress) -> Result<u64> {
        let Some(query) = Engine::of(self.dialect).estimate else { return self.count(table, progress) };
        let plan =
            self.about(&table.declared.name, |warehouse| warehouse.run(&table.fill(query), progress))?;
        let rows =
            plan.rows().find_map(|row| row.text(0)?.split_once("rows=")?.1.split(' ').next()?.parse().ok());
        Ok(rows.unwrap_or_default())
    }

    /// Every column, as the text that the engine prints. `clauses` choose the rows, and call the table `STG`.
    pub fn download(&mut self, table: &Located, clauses: &str, progress: &Progress) -> Result<Table> {
        let (declared, dialect) = (&table.declared, Dialect::named(self.dialect));
        let readable = Engine::of(self.dialect).readable;
        let columns =
            declared.columns.iter().map(|it| readable(format!("STG.{}", dialect.quoted(&it.name, true)), it));
        let query = format!("SELECT {} FROM {} AS STG {clauses}", columns.format(", "), table.in_sql());
        let names = declared.columns.iter().map(|column| &*column.name).collect_vec();
        let mut rows = self.about(&declared.name, |Self { driver, secrets, .. }| {
            driver.download(&query, &names, progress).map_err(|error| scrubbed(error, secrets))
        })?;

        let required = declared.columns.iter().filter(|column| column.not_null && !column.is_generated());
        let required = required.map(|it| Required {
            name: it.name.clone(),
            has_default: matches!(it.filler, Some(Filler::Default(_))),
        });
        let origin = &mut rows.origin;
        origin.required = required.collect();
        origin.zoned = declared.columns.iter().filter(|it| it.is_zoned).map(|it| it.name.clone()).collect();
        origin.notes = vec![match &self.connection {
            Connection::File(_) => format!("DuckDB, table {}", visible(&declared.name.to_string())),
            connection => format!("{}, {connection}", dialect.title),
        }];
        origin.declared = Some(declared.clone().into());
        Ok(rows)
    }

    fn about<T>(&mut self, table: &TableName, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        work(self)
            .with_context(|| format!("cannot read {} from {}", visible(&table.to_string()), self.connection))
    }

    fn run(&mut self, sql: &str, progress: &Progress) -> Result<Table> {
        self.driver.run(sql, progress).map_err(|error| scrubbed(error, &self.secrets))
    }
}

fn connect(address: &Address, progress: &Progress) -> Result<(Box<dyn Driver>, DialectName)> {
    Ok(match address {
        Address::Postgres(settings) => (Box::new(Postgres::connect(settings)?), DialectName::Postgres),
        Address::DuckDb { path, reads_from } => {
            (Box::new(DuckDb::open(path, reads_from.as_deref(), progress)?), DialectName::DuckDb)
        }
        #[cfg(feature = "odbc")]
        Address::Odbc(text) => {
            let (odbc, dialect) = super::odbc::Odbc::connect(text, progress)?;
            (Box::new(odbc), dialect)
        }
        #[cfg(not(feature = "odbc"))]
        Address::Odbc(_) => bail!(
            "this scdtui was built without ODBC; in its source folder, run `cargo install --locked --path . --features odbc`. \
             On Linux and macOS that needs unixODBC, such as Debian's package unixodbc-dev"
        ),
    })
}

fn scrubbed(error: anyhow::Error, secrets: &[String]) -> anyhow::Error {
    if error.is::<Cancelled>() {
        return error;
    }
    let message = secrets.iter().fold(format!("{error:#}"), |message, secret| message.replace(secret, "***"));
    anyhow!("{}", visible(&message))
}
