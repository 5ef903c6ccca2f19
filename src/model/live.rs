//! Tables that are read in their warehouse, and how much of them.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use super::TableName;

/// The name under which a user keeps a warehouse's address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConnectionName(String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Connection {
    Named(ConnectionName),
    /// A DuckDB file that is given in place of an export.
    File(PathBuf),
    Dbt(DbtTarget),
}

/// One of the `outputs` of a dbt profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DbtTarget {
    /// `profiles.yml`.
    pub file: PathBuf,
    pub project: PathBuf,
    pub profile: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LiveTable {
    pub connection: Connection,
    pub name: TableName,
    pub quote_names: bool,
}

/// How much of the two tables a preview reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Whole,
    Sample(SampleSize),
    /// A sample of live tables that are too large to wait for, and all of any other.
    SampleIfLarge,
    /// No rows: the warehouse does the counting.
    InWarehouse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleSize {
    Share(Share),
    /// About this many of the larger table.
    Rows(u64),
}

/// A part of a dimension's members, and never all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    millionths: u32,
}

const MILLION: u32 = 1_000_000;

/// The error does not quote the text, which may be an address with its password.
impl FromStr for ConnectionName {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        ensure!(
            (1..=64).contains(&text.len()) && text.chars().all(is_plain),
            "a connection is given by its name, such as dw, and never by its address; \
             put the address in the environment variable SCDTUI_CONNECTION_DW"
        );
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for ConnectionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(f, "connection {name}"),
            Self::File(path) => path.display().fmt(f),
            Self::Dbt(target) => write!(f, "dbt's target {}", target.name),
        }
    }
}

impl SampleSize {
    /// `None` if that is all of a table with so many rows.
    pub fn share_of(self, rows: u64) -> Option<Share> {
        match self {
            Self::Share(share) => Some(share),
            Self::Rows(wanted) if wanted >= rows => None,
            Self::Rows(wanted) => {
                let exact = (u128::from(wanted) * u128::from(MILLION) / u128::from(rows)).max(1) as u32;
                // Two digits read well, and keep the sample the same while the table grows a little.
                let unit = 10_u32.pow(exact.ilog10().saturating_sub(1));
                Some(Share { millionths: exact / unit * unit })
            }
        }
    }
}

/// What `--sample` takes.
impl FromStr for Extent {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let rows = || text.parse().ok().filter(|&rows| rows > 0).map(SampleSize::Rows);
        match text {
            "100%" => Some(Self::Whole),
            _ => text.parse().ok().map(SampleSize::Share).or_else(rows).map(Self::Sample),
        }
        .context("expected a share from 0.0001% to 100%, or a number of rows")
    }
}

impl Share {
    /// A member is in the sample if the hash of its key sorts before these hexadecimal digits.
    pub fn bound(self) -> String {
        format!("{:08x}", (u64::from(self.millionths) << 32) / u64::from(MILLION))
    }

    pub fn of(self, rows: u64) -> u64 {
        (u128::from(rows) * u128::from(self.millionths) / u128::from(MILLION)) as u64
    }
}

impl FromStr for Share {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let percent: f64 = text.strip_suffix('%').context("a share ends in a percent sign")?.parse()?;
        let millionths = (percent * 10_000.0).round() as u32;
        ensure!((1..MILLION).contains(&millionths), "a share lies between 0% and 100%");
        Ok(Self { millionths })
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", f64::from(self.millionths) / 10_000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_of_rows_becomes_a_round_share_of_a_larger_table() {
        let share = |wanted, rows| SampleSize::Rows(wanted).share_of(rows).map(|share| share.to_string());
        assert_eq!(share(200_000, 13_000_000).as_deref(), Some("1.5%"));
        assert_eq!(share(1, u64::MAX).as_deref(), Some("0.0001%"));
        assert_eq!(share(40, 40), None);
    }

    #[test]
    fn a_sample_of_nothing_or_of_more_than_everything_is_refused() {
        for text in ["0", "0%", "-1%", "101%", "NaN%", "0.5", ""] {
            assert!(text.parse::<Extent>().is_err(), "{text}");
        }
    }
}
