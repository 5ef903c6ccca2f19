//! A PostgreSQL connection's settings, from the places where psql looks for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;

use super::password_file;

#[derive(Default)]
pub struct Settings(BTreeMap<String, String>);

/// Those that the client's own `Config` takes, each with its environment variable.
const FOR_THE_CLIENT: [(&str, &str); 18] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_retries", ""),
    ("tcp_user_timeout", ""),
];
const OTHERS: [(&str, &str); 6] = [
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("passfile", "PGPASSFILE"),
    ("service", "PGSERVICE"),
];

fn known() -> impl Iterator<Item = (&'static str, &'static str)> {
    FOR_THE_CLIENT.into_iter().chain(OTHERS)
}

impl Settings {
    /// From what follows `postgresql://`.
    pub fn from_url(url: &str) -> Result<Self> {
        let (place, query) = url.split_once('?').unwrap_or((url, ""));
        let (login, place) = place.rsplit_once('@').unwrap_or(("", place));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (servers, dbname) = place.split_once('/').unwrap_or((place, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).unzip();
        ensure!(
            ports.iter().all(|port| port.is_empty() || port.parse::<u16>().is_ok()),
            "the port is no number; if the password has a sign such as ? or %, write it as %3F or %25"
        );
        let (host, port) = (hosts.join(","), ports.join(","));
        let parts =
            [("user", user), ("password", password), ("host", &host), ("port", &port), ("dbname", dbname)];
        let options =
            query.split('&').filter(|it| !it.is_empty()).map(|it| it.split_once('=').unwrap_or((it, "")));
        let mut settings = Self::default();
        for (key, value) in parts.into_iter().chain(options) {
            settings.set(key, &percent_decode_str(value).decode_utf8_lossy())?;
        }
        Ok(settings)
    }

    /// Whether a text starts like `host=localhost dbname=warehouse`.
    pub fn are_keywords(text: &str) -> bool {
        text.split_once('=').is_some_and(|(first, _)| known().any(|(key, _)| key == first.trim()))
    }

    pub fn from_keywords(mut text: &str) -> Result<Self> {
        let mut settings = Self::default();
        while !text.trim().is_empty() {
            let (key, rest) = text
                .split_once('=')
                .context("a setting has no `=`; put a value with spaces in single quotes")?;
            let quoted = rest.trim_start().strip_prefix('\'');
            let (mut letters, mut value) = (quoted.unwrap_or(rest.trim_start()).chars(), String::new());
            let ends = |letter: char| if quoted.is_some() { letter == '\'' } else { letter.is_whitespace() };
            while let Some(letter) = letters.next().filter(|&letter| !ends(letter)) {
                value.extend(if letter == '\\' { letters.next() } else { Some(letter) });
            }
            settings.set(key.trim(), &value)?;
            text = letters.as_str();
        }
        Ok(settings)
    }

    /// An empty value sets nothing.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        // What seems to be a key may be the end of a password.
        if known().all(|(known, _)| known != key) {
            bail!("it has a setting that is none of {}", known().map(|(key, _)| key).join(", "));
        }
        self.0.extend((!value.is_empty()).then(|| (key.to_owned(), value.to_owned())));
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    fn or_else(&mut self, key: &str, value: impl FnOnce() -> Option<String>) {
        if self.get(key).is_none() {
            self.0.extend(value().filter(|it| !it.is_empty()).map(|value| (key.to_owned(), value)));
        }
    }

    /// Fills in what is not yet set: from the service file, the environment, the defaults and the password file.
    pub fn complete(&mut self) -> Result<()> {
        let variable = |name: &str| std::env::var(name).ok();
        self.or_else("service", || variable("PGSERVICE"));
        if let Some(service) = self.get("service") {
            let file = variable("PGSERVICEFILE")
                .map_or_else(|| own_file(".pg_service.conf", ".pg_service.conf"), PathBuf::from);
            let found = Self::of_service(service, &file).with_context(|| format!("in {}", file.display()))?;
            found.0.into_iter().for_each(|(key, value)| self.or_else(&key, || Some(value)));
        }
        known()
            .filter(|(_, name)| !name.is_empty())
            .for_each(|(key, name)| self.or_else(key, || variable(name)));
        if self.get("hostaddr").is_none() {
            let sockets = ["/var/run/postgresql", "/tmp"].into_iter().filter(|_| cfg!(unix));
            self.or_else("host", || {
                sockets.chain(["localhost"]).find_or_last(|it| Path::new(it).is_dir()).map(String::from)
            });
        }
        self.or_else("user", || variable("USER").or_else(|| variable("USERNAME")));
        let user = self.get("user").map(String::from);
        self.or_else("dbname", || user);
        // Without the keepalives, a server that vanishes would keep a read waiting for two hours.
        let defaults = [
            ("port", "5432"),
            ("application_name", "scdtui"),
            ("connect_timeout", "15"),
            ("keepalives_idle", "30"),
            ("keepalives_interval", "10"),
        ];
        defaults.into_iter().for_each(|(key, value)| self.or_else(key, || Some(value.to_owned())));

        let file = self.get("passfile").map_or_else(|| own_file(".pgpass", "pgpass.conf"), PathBuf::from);
        let first = |key| self.get(key).and_then(|list| list.split(',').next()).map(String::from);
        let login = [first("host").or(first("hostaddr")), first("port"), first("dbname"), first("user")];
        self.or_else("password", || password_file::look_up(&file, &login.map(Option::unwrap_or_default)));
        Ok(())
    }

    fn of_service(name: &str, file: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(file)?;
        let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        ensure!(lines.any(|line| line == format!("[{name}]")), "there is no service {name}");
        let mut settings = Self::default();
        for (key, value) in
            lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='))
        {
            settings.set(key.trim(), value.trim())?;
        }
        Ok(settings)
    }

    pub fn config(&self) -> Result<Config> {
        let quoted = |value: &str| value.replace('\\', r"\\").replace('\'', r"\'");
        let setting = |(key, _): &(&str, &str)| Some(format!("{key}='{}'", quoted(self.get(key)?)));
        Ok(FOR_THE_CLIENT.iter().filter_map(setting).join(" ").parse()?)
    }
}

/// An IPv6 address stands in brackets.
fn host_and_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => (host, port.trim_start_matches(':')),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

/// One of the user's own PostgreSQL files.
pub fn own_file(in_home: &str, on_windows: &str) -> PathBuf {
    match cfg!(windows) {
        true => {
            Path::new(&std::env::var_os("APPDATA").unwrap_or_default()).join("postgresql").join(on_windows)
        }
        false => std::env::home_dir().unwrap_or_default().join(in_home),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(settings: Result<Settings>) -> String {
        settings.unwrap().0.iter().map(|(key, value)| format!("{key}={value}")).join(" ")
    }

    #[test]
    fn a_url_gives_each_of_its_parts() {
        assert_eq!(
            listed(Settings::from_url("me:p@ss/w%3F@[::1]:6,b:7/dw?sslmode=verify-full")),
            "dbname=dw host=::1,b password=p@ss/w? port=6,7 sslmode=verify-full user=me"
        );
        assert_eq!(listed(Settings::from_url("%2Frun%2Fpg/dw?user=a@b")), "dbname=dw host=/run/pg user=a@b");
        assert_eq!(listed(Settings::from_url("")), "");
    }

    #[test]
    fn keywords_may_have_quotes_and_escapes() {
        assert_eq!(
            listed(Settings::from_keywords(r"host = a password='x \'y' port=1")),
            "host=a password=x 'y port=1"
        );
    }

    #[test]
    fn a_password_that_breaks_the_address_is_not_quoted() {
        let broken =
            [Settings::from_url("me:hunter?2@host/dw"), Settings::from_keywords("password=a hunter=2")];
        for error in broken.map(|settings| format!("{:#}", settings.err().unwrap())) {
            assert!(!error.contains("hunter"), "{error}");
        }
    }
}
