//! The rules and the timeline, as far as the screen can change them.

use strum::VariantArray;

use crate::model::{Edit, End, Grain, Missing, Model, Overwrite};
use crate::report::time;
use crate::tui::document::Step;
use crate::tui::text::brief_time;
use crate::value::Moment;

#[derive(Clone)]
pub struct Setting {
    pub path: &'static str,
    /// Empty for the default.
    pub value: String,
    pub meaning: &'static str,
    /// Empty if the value is typed.
    pub words: Vec<String>,
}

impl Setting {
    fn one_of<T: VariantArray + ToString>(path: &'static str, value: &T, meaning: &'static str) -> Self {
        Self {
            path,
            value: value.to_string(),
            meaning,
            words: T::VARIANTS.iter().map(T::to_string).collect(),
        }
    }

    fn typed(path: &'static str, value: Option<String>, meaning: &'static str) -> Self {
        Self { path, value: value.unwrap_or_default(), meaning, words: Vec::new() }
    }

    pub fn step(&self, value: &str) -> Step {
        Step::Model(Edit::Setting { path: self.path.to_owned(), value: value.to_owned() })
    }
}

pub fn all(model: &Model) -> Vec<Setting> {
    let (rules, timeline) = (&model.rules, &model.timeline);
    let date = |moment: Option<Moment>| moment.map(|moment| brief_time(&time(moment)).to_owned());
    let mut settings = vec![
        Setting::one_of(
            "rules.missing",
            &rules.missing.unwrap_or(Missing::Keep),
            "a member that the source lacks",
        ),
        Setting::typed(
            "rules.max_missing",
            Some(rules.max_missing.to_string()),
            "the most that one load may close",
        ),
        Setting::one_of::<Overwrite>(
            "rules.overwrite",
            &rules.overwrite,
            "the versions that Type 1 rewrites",
        ),
        Setting::typed("rules.dedupe_by", rules.ranking(), "the column that picks among a key's rows"),
        Setting::one_of::<Grain>(
            "timeline.grain",
            &timeline.grain,
            "the smallest step of time between two versions",
        ),
        Setting::one_of::<End>("timeline.end", &timeline.end, "whether a version's end is in it"),
        Setting::typed("timeline.open_end", date(timeline.open_end), "the end of a current version"),
        Setting::typed("timeline.first_start", date(timeline.first_start), "the start of a first version"),
        Setting::typed("timeline.change_time", timeline.change_time.clone(), "the column that dates a row"),
        Setting::one_of("rules.late", &rules.late, "a row that is older than the history"),
    ];
    // A tool's own file has no place for the others.
    settings.retain(|it| model.definition.is_none() || it.path == "rules.missing");
    if let Some(feed) = model.change_feed() {
        settings.retain(|it| !["rules.missing", "rules.max_missing", "rules.dedupe_by"].contains(&it.path));
        let on_delete = Setting::one_of("feed.on_delete", &feed.on_delete, "what a delete does");
        settings
            .splice(..0, [on_delete, Setting::one_of("feed.nulls", &feed.nulls, "whether a NULL was sent")]);
    }
    settings
}
