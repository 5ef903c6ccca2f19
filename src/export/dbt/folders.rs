//! Where a dbt project keeps each kind of file, and what a new project needs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_yaml::Value;

use crate::export::bundle::File;

const PROJECT_FILE: &str = "dbt_project.yml";

const NEW_PROJECT: &str = "name: dimensions\nprofile: default\n";

const EXACT_SCHEMAS: &str = "\
{# A table goes into the schema that it names. dbt would put the target's schema before that name. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
";

pub struct Folders {
    pub models: PathBuf,
    pub snapshots: PathBuf,
    pub macros: PathBuf,
    pub tests: PathBuf,
    /// Whether the export starts the project.
    pub is_new: bool,
}

impl Folders {
    pub fn of(project: Option<&Path>) -> Result<Self> {
        let file = project.map(|folder| folder.join(PROJECT_FILE));
        let read = |path: &PathBuf| {
            let settings = || anyhow::Ok(serde_yaml::from_str::<Value>(&fs::read_to_string(path)?)?);
            settings().with_context(|| format!("cannot read {}", path.display()))
        };
        let settings = file.as_ref().filter(|path| path.exists()).map(read).transpose()?;
        let folder = |kind: &str| {
            let first = settings.as_ref().and_then(|settings| settings[format!("{kind}-paths")][0].as_str());
            first.map_or_else(|| format!("{kind}s").into(), PathBuf::from)
        };
        Ok(Self {
            models: folder("model"),
            snapshots: folder("snapshot"),
            macros: folder("macro"),
            tests: folder("test"),
            is_new: project.is_some() && settings.is_none(),
        })
    }

    pub fn starters(&self) -> Vec<File> {
        let files = [
            (PROJECT_FILE.into(), NEW_PROJECT),
            (self.macros.join("generate_schema_name.sql"), EXACT_SCHEMAS),
        ];
        files.into_iter().filter(|_| self.is_new).map(|(path, text)| File::starter(path, text)).collect()
    }
}
