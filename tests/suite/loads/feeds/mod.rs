//! Change feeds, and late rows.

mod dimension;
mod examples;
mod facts;
mod oracle;
mod properties;
mod scenario;
mod snapshots;
