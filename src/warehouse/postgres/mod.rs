//! PostgreSQL's own protocol.

mod copy;
mod password_file;
mod settings;
mod tls;

use std::pin::{Pin, pin};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures_util::TryStreamExt;
use tokio::runtime::Runtime;
use tokio::time::timeout;
use tokio_postgres::{Client, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

pub use self::settings::Settings;
use super::cancel::watched;
use super::driver::{Driver, Rows, failure};
use crate::progress::Progress;
use crate::table::Table;

const CANCEL_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Postgres {
    client: Client,
    tls: MakeRustlsConnect,
    runtime: Runtime,
}

impl Postgres {
    pub fn connect(settings: &Settings) -> Result<Self> {
        let (mut config, (mode, tls), runtime) = (settings.config()?, tls::connector(settings)?, runtime()?);
        config.ssl_mode(mode);
        // The client's own limit ends with the TCP handshake.
        let hosts = config.get_hosts().len().max(1) as u32;
        let limit = config.get_connect_timeout().map_or(Duration::MAX, |limit| limit.saturating_mul(hosts));
        let connected = runtime.block_on(async { timeout(limit, config.connect(tls.clone())).await });
        let connected = connected
            .ok()
            .context("the server did not answer in time; check the address, or raise connect_timeout")?;
        let (client, connection) = connected.map_err(explained)?;
        runtime.spawn(connection);
        Ok(Self { client, tls, runtime })
    }

    async fn rows(&self, sql: &str, progress: &Progress) -> Result<Table> {
        let mut messages = pin!(self.client.simple_query_raw(sql).await.map_err(explained)?);
        let mut rows = Rows::new([""; 0], progress);
        while let Some(message) = messages.try_next().await.map_err(explained)? {
            match message {
                SimpleQueryMessage::RowDescription(columns) => {
                    rows = Rows::new(columns.iter().map(|column| column.name()), progress);
                }
                // The server checks that what it sends is UTF-8.
                SimpleQueryMessage::Row(row) => {
                    rows.push((0..row.len()).map(|at| row.get(at).map(str::as_bytes)))?;
                }
                _ => {}
            }
        }
        Ok(rows.finish())
    }

    /// Unlike a query's rows, those of `COPY` are not taken apart cell by cell in the client.
    async fn copied(&self, query: &str, names: &[&str], progress: &Progress) -> Result<Table> {
        let copy = format!("COPY ({query}) TO STDOUT");
        let mut lines = pin!(self.client.copy_out(&copy).await.map_err(explained)?);
        let mut rows = Rows::new(names.iter().copied(), progress);
        while let Some(line) = lines.try_next().await.map_err(explained)? {
            copy::push_row(&mut rows, &line)?;
        }
        Ok(rows.finish())
    }

    fn await_rows(
        &self,
        progress: &Progress,
        rows: Pin<&mut dyn Future<Output = Result<Table>>>,
    ) -> Result<Table> {
        let (token, tls) = (self.client.cancel_token(), &self.tls);
        let request = || async { timeout(CANCEL_TIMEOUT, token.cancel_query(tls.clone())).await };
        let cancel = || drop(runtime().map(|runtime| runtime.block_on(request())));
        watched(progress, &cancel, || self.runtime.block_on(rows))
    }
}

impl Driver for Postgres {
    fn run(&mut self, sql: &str, progress: &Progress) -> Result<Table> {
        self.await_rows(progress, pin!(self.rows(sql, progress)))
    }

    fn download(&mut self, query: &str, names: &[&str], progress: &Progress) -> Result<Table> {
        self.await_rows(progress, pin!(self.copied(query, names, progress)))
    }
}

fn runtime() -> Result<Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}

fn explained(error: tokio_postgres::Error) -> anyhow::Error {
    if let Some(refusal) = error.as_db_error() {
        return failure(refusal.code().code(), refusal.message());
    }
    match format!("{:#}", anyhow!(error)) {
        text if text.contains("password missing") => anyhow!(
            "the server asks for a password; put it in the address, in PGPASSWORD, or in a password file that only you can read"
        ),
        text if text.contains("TLS") => anyhow!("{text}; check sslmode and sslrootcert"),
        text => failure("08000", &text),
    }
}
