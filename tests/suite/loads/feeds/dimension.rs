//! A dimension that is loaded again and again through its files, with the preview held to the script each time.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use scdtui::model::{Edit, ModelFile};
use scdtui::plan::{Inputs, Plan, Previewer, Run, migrated_target, observe};
use scdtui::progress::Progress;
use scdtui::project::Adjustments;
use scdtui::snapshot;
use scdtui::sql::{self, Part, Request};
use scdtui::table::Table;

use crate::loads::properties::assert_the_script_stops_and_writes_nothing;
use crate::project::Project;

/// The cells that are not NULL, by column.
pub type Row = BTreeMap<String, String>;

pub struct Dimension {
    project: Project,
    file: ModelFile,
    loads: i64,
    pub rows: Vec<Row>,
}

impl Dimension {
    pub fn new(model: &str) -> Self {
        let project = Project::empty();
        let file = ModelFile::from_text(project.path("model.yaml"), model.to_owned()).unwrap();
        Self { project, file, loads: 0, rows: Vec::new() }
    }

    pub fn edit(&mut self, edit: Edit) {
        let text = self.file.edited_text(&[edit]).unwrap();
        self.file = ModelFile::from_text(self.file.path(), text).unwrap();
    }

    pub fn store(&self, csv: &str) {
        self.project.write("target.csv", csv);
    }

    pub fn plan(&self, source: &str) -> Plan {
        self.project.write("source.csv", source);
        let adjustments = Adjustments {
            source: Some(self.project.path("source.csv")),
            target: Some(self.project.path("target.csv")).filter(|path| path.exists()),
            load_time: Some(
                jiff::civil::date(2026, 3, 1).at(0, 0, 0, 0) + jiff::SignedDuration::from_hours(self.loads),
            ),
            ..Adjustments::default()
        };
        let model = adjustments.model(&self.file, &[]).unwrap();
        Previewer::default().plan(&model, &[], &Progress::default()).unwrap()
    }

    /// A load that stops leaves the rows as they were.
    pub fn load(&mut self, source: &str) -> Plan {
        let (plan, progress) = (self.plan(source), Progress::default());
        self.loads += 1;
        let after = Run::of(&plan).after(&progress).unwrap();
        let in_parts = Run::of(&plan).after_in_parts(2, &progress).unwrap();
        assert_eq!(rows(&in_parts), rows(&after), "a run in parts differs");
        assert_the_preview_query_agrees(&plan);
        if plan.stops() {
            assert_the_script_stops_and_writes_nothing(&plan);
            return plan;
        }
        let loaded = Run::of(&plan).loader(true).unwrap().run(&Run::of(&plan).whole_scope()).unwrap();
        let observed = observe(&plan, &migrated_target(&plan).unwrap(), &loaded);
        let story = format!("{source}\nbefore {:#?}\nafter {:#?}", self.rows, rows(&after));
        assert_eq!(observed, plan.summary, "the script did not do what the masks count:\n{story}");

        let again = Inputs { target: Arc::new(after.clone()), ..plan.inputs.clone() };
        let again = again.plan(&plan.model, &progress).unwrap();
        let damage = ["overlapping-history", "inverted-history", "repeated-surrogate-key", "open-end"];
        let is_sound = !again.stops() && !again.findings.iter().any(|finding| damage.contains(&finding.code));
        assert!(is_sound, "{:?}\n{story}", again.findings);
        assert_eq!(
            rows(&Run::of(&again).after(&progress).unwrap()),
            rows(&after),
            "a second run differs:\n{story}"
        );

        snapshot::write(&self.project.path("target.csv"), &after, "m").unwrap();
        self.rows = rows(&after);
        plan
    }
}

fn rows(table: &Table) -> Vec<Row> {
    let row = |row: scdtui::table::Row| {
        let cells = table.fields.iter().zip(row.texts());
        cells.filter_map(|(field, text)| Some((field.name.clone(), text?.to_owned()))).collect()
    };
    table.rows().map(row).sorted_by_key(|row: &Row| (row.get("k").cloned(), row.get("vf").cloned())).collect()
}

fn assert_the_preview_query_agrees(plan: &Plan) {
    let (loader, scope) = (Run::of(plan).loader(true).unwrap(), Run::of(plan).whole_scope());
    let request =
        Request { part: Part::Preview, load_time: Some(plan.inputs.load_time), ..Request::default() };
    let database = loader.prepare(&scope).unwrap();
    let mut query = database.connection.prepare(&sql::generate(&plan.model, &request).unwrap()).unwrap();
    let names = query.column_names().map(str::to_owned).collect_vec();
    let summary = serde_json::to_value(plan.summary).unwrap();
    let expected = names.iter().map(|name| match summary.get(name) {
        Some(count) => (name, count.as_i64().unwrap()),
        None => {
            let finding = plan.findings.iter().find(|finding| finding.code == name.replace('_', "-"));
            (name, finding.map_or(0, |finding| finding.count as i64))
        }
    });
    let counted =
        query.query_row([], |row| Ok(names.iter().map(|name| (name, row.get_unwrap(&**name))).collect_vec()));
    assert_eq!(counted.unwrap(), expected.collect_vec(), "the preview query counts otherwise");
}
