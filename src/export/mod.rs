//! A model in another tool's terms: a sheet to build a job from, or the files of a project.

mod bundle;
mod datastage;
mod dbt;
mod fit;
mod flow;
mod sheet;
mod sqlmesh;
pub mod ssis;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use strum::{Display, EnumString, VariantArray};

use crate::model::{Late, Model};
use crate::report::Report;
use bundle::Bundle;
use sheet::Printed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    Ssis,
    DataStage,
    Dbt,
    SqlMesh,
}

/// The SQL in it is in the model's dialect.
pub struct Export<'a> {
    pub model: &'a Model,
    pub tool: Tool,
    /// Whether dbt may load the table with a snapshot of its own, where one fits.
    pub allows_snapshot: bool,
}

impl Export<'_> {
    /// The sheet, or the files with their text.
    pub fn shown(&self) -> Result<Box<dyn Report>> {
        let sheet = match self.tool {
            Tool::Ssis => ssis::sheet,
            Tool::DataStage => datastage::sheet,
            Tool::Dbt | Tool::SqlMesh => return Ok(Box::new(self.bundle(None)?)),
        };
        ensure!(
            self.model.feed.is_none() && self.model.rules.late == Late::Stop,
            "a job of that tool cannot load a feed or late rows as the preview does; have it run the script of `scdtui sql`"
        );
        Ok(Box::new(Printed(sheet(self.model))))
    }

    /// Writes the files into the tool's project, and says what became of each.
    pub fn write(&self, project: &Path) -> Result<Box<dyn Report>> {
        Ok(Box::new(self.bundle(Some(project))?.write(project)?))
    }

    fn bundle(&self, project: Option<&Path>) -> Result<Bundle> {
        match self.tool {
            Tool::Dbt => dbt::bundle(self.model, self.allows_snapshot, project),
            Tool::SqlMesh => sqlmesh::bundle(self.model),
            tool => bail!("the export to {tool} is one sheet and no files; leave out --out, and redirect it"),
        }
    }
}
