//! From a changed model to the settings of the tool that say the same.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::dbt::HARD_DELETES;
use super::file::ToolFile;
use super::layer::{Setting, Syntax};
use super::outline::has;
use super::rewrite::{replaced, with_item_after, without_item};
use super::tokens::{column_name, identifier};
use super::yaml;
use crate::model::file::tree::Node;
use crate::model::{Change, DialectName, Missing, Model, Strategy};

impl ToolFile {
    /// The file with the key, the tracked columns and the rule for missing members that `wanted` has.
    pub fn rewritten(&self, wanted: &Model) -> Result<Self> {
        let marked =
            |change| wanted.columns.iter().filter(move |it| it.change == change).map(|it| it.name.clone());
        let (mut file, outline) = (self.clone(), &self.outline);
        let key = marked(Change::Key).collect_vec();
        if key.len() != outline.key.len() || !key.iter().all(|name| has(&outline.key, name)) {
            file.set_columns("unique_key", &key, wanted.dialect)?;
        }
        let is_tracked = |name: &String| outline.tracked.as_ref().is_none_or(|tracked| has(tracked, name));
        let is_as_saved = marked(Change::Type2).all(|it| is_tracked(&it))
            && !marked(Change::InsertOnly).any(|it| is_tracked(&it));
        if outline.strategy == Strategy::Check && !is_as_saved {
            let listed_keys = outline.tracked.iter().flatten().filter(|name| has(&key, name)).cloned();
            let tracked = listed_keys.chain(marked(Change::Type2)).collect_vec();
            ensure!(
                !tracked.is_empty(),
                "{} needs at least one tracked column; track another one first",
                outline.loader.title()
            );
            let setting = if self.own.syntax == Syntax::Model { "columns" } else { "check_cols" };
            file.set_columns(setting, &tracked, wanted.dialect)?;
        }
        if let Some(missing) = wanted.rules.missing.filter(|&missing| missing != outline.missing) {
            file.set_missing(missing)?;
        }
        file.read_outline()?;
        ensure!(
            file.other_snapshots() == self.other_snapshots(),
            "another snapshot shares that setting through an anchor (&name); change it in an editor"
        );
        Ok(file)
    }

    fn other_snapshots(&self) -> Vec<Node> {
        let entries = yaml::snapshots(&self.own.source).unwrap_or_default().into_iter();
        entries.filter(|entry| yaml::name_of(entry) != Some(self.name())).collect()
    }

    /// The file's own setting, which it gets first if it only inherits one.
    fn own_setting(&mut self, key: &str) -> Result<Setting> {
        if self.own.syntax == Syntax::Yaml
            && let Some(block) = self
                .dbt_settings()
                .layers
                .first()
                .filter(|it| it.syntax == Syntax::Block && it.get(key).is_some())
        {
            bail!("`{key}` is set in {}; open that file to change it", block.source.path.display());
        }
        if self.own.get(key).is_none() {
            self.set_text(&self.own.with_new(key)?)?;
        }
        self.own
            .get(key)
            .cloned()
            .with_context(|| format!("cannot add `{key}` to this file; add it in an editor"))
    }

    fn set_word(&mut self, key: &str, word: impl FnOnce(&Self, &Setting) -> String) -> Result<()> {
        let setting = self.own_setting(key)?;
        self.set_text(&replaced(self.text(), setting.span.clone(), &word(self, &setting)))
    }

    /// A list keeps its layout and its comments, and the items that stay keep their place and spelling.
    fn set_columns(&mut self, key: &str, names: &[String], dialect: DialectName) -> Result<()> {
        let quote =
            if matches!(dialect, DialectName::BigQuery | DialectName::Databricks) { '`' } else { '"' };
        let listed = |setting: &Setting| {
            let texts = setting.texts().unwrap_or_default().into_iter();
            texts.map(|sql| column_name(sql).unwrap_or_default()).collect_vec()
        };
        let setting = self.own_setting(key)?;
        if setting.items.is_empty() || listed(&setting) == [""] {
            let names = names.iter().map(|name| identifier(name, quote)).collect_vec();
            return self.set_word(key, |file, old| file.own.spelled_list(&names, Some(&old.span)));
        }
        ensure!(
            setting.items.iter().all(|item| *item != setting.span),
            "`{key}` is an alias (*name); change it in an editor"
        );
        let old = listed(&setting);
        for name in names.iter().filter(|name| !has(&old, name)) {
            let Some(last) = self.own_setting(key)?.items.pop() else { break };
            let item = self.own.spelled(&identifier(name, quote), Some(&last));
            self.set_text(&with_item_after(self.text(), &last, &item))?;
        }
        for at in old.iter().positions(|name| !has(names, name)).rev() {
            let items = self.own_setting(key)?.items;
            ensure!(at < items.len(), "cannot change `{key}` as it is written; change it in an editor");
            self.set_text(&without_item(self.text(), &items, at))?;
        }
        Ok(())
    }

    fn set_missing(&mut self, missing: Missing) -> Result<()> {
        const OLDER: &str = "invalidate_hard_deletes";
        if self.own.syntax != Syntax::Model && self.dbt_settings().get(OLDER).is_none() {
            let word =
                HARD_DELETES.into_iter().find(|(_, meant)| *meant == missing).map_or("", |(word, _)| word);
            return self.set_word("hard_deletes", |file, old| file.own.spelled(word, Some(&old.span)));
        }
        ensure!(
            missing != Missing::Tombstone,
            "`{OLDER}` writes no tombstone; replace it with `hard_deletes` in an editor"
        );
        self.set_word(OLDER, |_, _| (missing == Missing::Close).to_string())
    }
}
