//! An open model: its file, and the steps taken since, which can be undone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use hashbrown::HashMap;
use itertools::Itertools;

use crate::model::{Address, Edit, Model, ModelFile};
use crate::plan::SourceEdit;
use crate::project::{Adjustments, Base, Baseline};
use crate::report;
use crate::review::{Proposal, Scenario};
use crate::value::Moment;
use crate::words::cell;

/// Only a step of the model is ever saved.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Model(Edit),
    Source(SourceEdit),
    LoadTime(Moment),
}

impl Step {
    pub fn in_words(&self) -> String {
        let or_default =
            |value: &str| if value.is_empty() { "the default".to_owned() } else { value.to_owned() };
        match self {
            Self::Model(Edit::Change { column, change }) => format!("{column} as {}", change.label()),
            Self::Model(Edit::ColumnOption { column, option, value }) => {
                format!("{option} of {column} as {}", or_default(value))
            }
            Self::Model(Edit::Part { column, part }) => format!("{column} as {part}"),
            Self::Model(Edit::Setting { path, value }) => format!("{path} as {}", or_default(value)),
            Self::Source(SourceEdit::Set { line, column, value }) => {
                format!("{column} on source line {line} as {}", cell(value.as_deref()))
            }
            Self::Source(SourceEdit::Drop { line }) => format!("source line {line} dropped"),
            Self::LoadTime(time) => format!("the load at {}", report::time(*time)),
        }
    }
}

#[derive(Clone)]
pub struct Document {
    pub file: ModelFile,
    pub adjustments: Adjustments,
    pub baseline: Option<Baseline>,
    pub scenario: Arc<Scenario>,
    saved: Model,
    /// The baseline before the last save moved it.
    before_save: Option<Model>,
    steps: Vec<Step>,
    undone: Vec<Step>,
}

impl Document {
    pub fn new(
        file: ModelFile,
        adjustments: Adjustments,
        baseline: Option<Baseline>,
        steps: Vec<Step>,
    ) -> Result<Self> {
        let file = adjustments.fitted(&file)?.into_owned();
        let model = adjustments.model(&file, &edits(&steps))?;
        let base_file = baseline.as_ref().map_or(Some(&file), |(_, file)| file.as_ref());
        let base = base_file.map(|file| adjustments.base_model(file, &model)).transpose()?;
        let mut scenario = Scenario { model, base, source_edits: Vec::new(), load_time: None };
        for step in &steps {
            match step {
                Step::Model(_) => {}
                Step::Source(edit) => scenario.source_edits.push(edit.clone()),
                Step::LoadTime(time) => scenario.load_time = Some(*time),
            }
        }
        let (saved, scenario) = (adjustments.model(&file, &[])?, Arc::new(scenario));
        Ok(Self {
            file,
            adjustments,
            baseline,
            scenario,
            saved,
            before_save: None,
            steps,
            undone: Vec::new(),
        })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn model(&self) -> &Model {
        &self.scenario.model
    }

    /// The model as its file has it.
    pub fn saved(&self) -> &Model {
        &self.saved
    }

    pub fn base(&self) -> Option<&Base> {
        self.baseline.as_ref().map(|(base, _)| base)
    }

    pub fn base_name(&self) -> String {
        self.base().map_or("the saved model".to_owned(), ToString::to_string)
    }

    pub fn proposal(&self, scenario: Scenario) -> Proposal {
        let (adjustments, baseline) = (self.adjustments.clone(), self.baseline.clone());
        Proposal { scenario, path: self.path().to_owned(), adjustments, baseline }
    }

    /// What a review is of, and the name of its base. As in `scdtui diff`, there are no what-ifs.
    /// Right after a save it is of what was saved, since a review of no change would help nobody.
    pub fn under_review(&self) -> (Scenario, String) {
        let scenario = self.scenario.without_what_ifs();
        match self.before_save.clone().filter(|_| !scenario.is_change() && self.baseline.is_none()) {
            Some(earlier) => {
                let Model { snapshots, facts, .. } = scenario.model.clone();
                let base = Some(Model { snapshots, facts, ..earlier });
                (Scenario { base, ..scenario }, "the model before it was saved".to_owned())
            }
            None => (scenario, self.base_name()),
        }
    }

    /// Changes nothing if the steps do not fit the file.
    fn rebuild(&mut self, file: ModelFile, steps: Vec<Step>) -> Result<()> {
        self.replace_with(Self::new(file, self.adjustments.clone(), self.baseline.clone(), steps)?);
        Ok(())
    }

    fn replace_with(&mut self, rebuilt: Self) {
        *self = Self {
            undone: std::mem::take(&mut self.undone),
            before_save: self.before_save.take(),
            ..rebuilt
        };
    }

    fn push(&mut self, step: Step) -> Result<()> {
        self.rebuild(self.file.clone(), self.steps.iter().cloned().chain([step]).collect())
    }

    /// A step that changes nothing is not kept, so that each undo shows something.
    pub fn take(&mut self, step: Step) -> Result<()> {
        let mut next = self.clone();
        next.push(step)?;
        if next.scenario != self.scenario {
            *self = Self { undone: Vec::new(), ..next };
        }
        Ok(())
    }

    pub fn undo(&mut self) -> Result<Option<Step>> {
        let Some((last, earlier)) = self.steps.split_last() else { return Ok(None) };
        let last = last.clone();
        self.rebuild(self.file.clone(), earlier.to_vec())?;
        self.undone.push(last.clone());
        Ok(Some(last))
    }

    pub fn redo(&mut self) -> Result<Option<Step>> {
        let Some(step) = self.undone.last().cloned() else { return Ok(None) };
        self.push(step)?;
        Ok(self.undone.pop())
    }

    /// Takes the same steps from the file as it now is.
    pub fn rebase(&mut self, file: ModelFile, baseline: Option<Baseline>) -> Result<()> {
        self.replace_with(Self::new(file, self.adjustments.clone(), baseline, self.steps.clone())?);
        Ok(())
    }

    /// A what-if knows its row by the line, which means nothing in another file. True if there was one.
    pub fn forget_source_edits(&mut self) -> Result<bool> {
        let had_some = !self.scenario.source_edits.is_empty();
        let stays = |step: &Step| !matches!(step, Step::Source(_));
        self.undone.retain(stays);
        self.rebuild(self.file.clone(), self.steps.iter().filter(|step| stays(step)).cloned().collect())?;
        Ok(had_some)
    }

    pub fn edits(&self) -> Vec<Edit> {
        edits(&self.steps)
    }

    /// `file` now holds the edits, so only the what-ifs are left as steps.
    pub fn saved_as(&mut self, file: ModelFile) -> Result<()> {
        self.before_save = self.scenario.base.clone();
        self.rebuild(
            file,
            self.steps.iter().filter(|step| !matches!(step, Step::Model(_))).cloned().collect(),
        )
    }

    /// How many columns and settings differ from the file.
    pub fn unsaved_changes(&self) -> usize {
        let (saved, model) = (&self.saved, self.model());
        let recast = self.steps.iter().filter_map(|step| match step {
            Step::Model(Edit::Part { column, .. }) if saved != model => Some(column),
            _ => None,
        });
        let before: HashMap<_, _> = saved.columns.iter().map(|column| (&column.name, column)).collect();
        let changed = model.columns.iter().filter(|now| before.get(&now.name) != Some(now));
        let columns = changed.map(|column| &column.name).chain(recast).unique().count();
        let paths = self.steps.iter().filter_map(|step| match step {
            Step::Model(Edit::Setting { path, .. }) => Some(path),
            _ => None,
        });
        let has_other_settings = saved.rules != model.rules || saved.timeline != model.timeline;
        columns + if has_other_settings { paths.unique().count() } else { 0 }
    }

    pub fn is_unsaved(&self) -> bool {
        self.file.is_draft() || self.unsaved_changes() > 0
    }

    /// The model's file and the base's, and where their shared settings are or may appear.
    pub fn model_paths(&self) -> Vec<PathBuf> {
        let base = self.base().and_then(Base::file).map(|path| Address::of(path).file);
        let models = self.file.files().into_iter().chain(base).collect_vec();
        models
            .iter()
            .flat_map(|model| ModelFile::shared_places(model))
            .chain(models.clone())
            .unique()
            .collect()
    }
}

fn edits(steps: &[Step]) -> Vec<Edit> {
    steps
        .iter()
        .filter_map(|step| if let Step::Model(edit) = step { Some(edit.clone()) } else { None })
        .collect()
}
