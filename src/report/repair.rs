//! The preview of a repair.

use itertools::Itertools;
use serde_json::{Value, json};
use strum::VariantArray;

use super::document::{Block, Document, Section};
use super::{Report, json, sections};
use crate::model::HousekeepingColumn::SurrogateKey;
use crate::plan::{Defect, Repair, RepairedMember, RepairedRow};
use crate::words::{count, grouped};

pub struct RepairReport<'a> {
    pub repair: &'a Repair,
    /// How many members each list shows.
    pub most: usize,
}

struct Counts {
    members_repaired: usize,
    members_left: usize,
    rows_changed: usize,
    rows_removed: usize,
}

impl Counts {
    fn of(repair: &Repair) -> Self {
        Self {
            members_repaired: repair.members.iter().filter(|member| member.is_changed()).count(),
            members_left: repair.members.iter().filter(|member| member.is_left()).count(),
            rows_changed: repair.rows().filter(|row| !row.fixed.is_empty() && !row.is_removed()).count(),
            rows_removed: repair.rows().filter(|row| row.is_removed()).count(),
        }
    }
}

pub fn repair_verdict(repair: &Repair) -> String {
    let Counts { members_repaired, members_left, rows_changed, rows_removed } = Counts::of(repair);
    let removes =
        if rows_removed == 0 { String::new() } else { format!(" and removes {}", grouped(rows_removed)) };
    let fixes = match (members_repaired, members_left) {
        (0, 0) => "There is nothing to repair.".to_owned(),
        (0, _) => "The repair changes nothing.".to_owned(),
        _ => format!(
            "The repair changes {}{removes}, in {}.",
            count(rows_changed, "row"),
            count(members_repaired, "member")
        ),
    };
    match members_left {
        0 => fixes,
        _ => format!("{fixes} It leaves damage in {}.", count(members_left, "member")),
    }
}

/// What to know before running it, and what it would do on request.
pub fn repair_advice(repair: &Repair) -> Vec<String> {
    let (model, unasked) = (&repair.plan.model, |defect| repair.unasked.get(&defect).copied());
    let removes_keys = model.housekeeping.has(SurrogateKey) && repair.rows().any(RepairedRow::is_removed);
    let shortens = repair.rows().any(|row| row.fixed.contains(&Defect::Overlap));
    let advice = [
        (repair.plan.comparison.audit.other_convention.count > 0).then(|| {
            "Most versions end in another way than the model says. Check `timeline.end` and `timeline.grain` before you repair.".to_owned()
        }),
        (removes_keys && model.facts.is_empty()).then(|| {
            "The model lists no facts to repoint, so a fact that points at a removed row would join to nothing. \
            List the tables under `facts`, or repoint them from --key-map."
                .to_owned()
        }),
        (shortens && !model.facts.is_empty()).then(|| {
            "A fact that is dated in an overlap may point at the version that loses it. Run `--part rekey` after the repair.".to_owned()
        }),
        unasked(Defect::Gap).map(|rows| format!("--close-gaps would close {}. A gap is right if its member left and returned.", count(rows, "gap"))),
        unasked(Defect::Identical).map(|rows| format!("--merge-identical would remove {} that no tracked column sets apart.", count(rows, "version"))),
    ];
    advice.into_iter().flatten().collect()
}

impl RepairReport<'_> {
    /// Each defect that was found, with the rows in which it is fixed and left.
    fn defects(&self) -> impl Iterator<Item = (Defect, usize, usize)> {
        let tally = |&defect: &Defect| {
            let rows = || self.repair.rows();
            let fixed = rows().filter(|row| row.fixed.contains(&defect)).count();
            (defect, fixed, rows().filter(|row| row.left.contains(&defect)).count())
        };
        Defect::VARIANTS.iter().map(tally).filter(|(_, fixed, left)| fixed + left > 0)
    }

    fn members(&self, title: &str, is_left: bool) -> Section {
        let members = || self.repair.members.iter().filter(|member| member.is_left() == is_left);
        let item =
            |member: &RepairedMember| (self.repair.plan.key(member.member), self.repair.sentences(member));
        let listed = Block::List(members().take(self.most).map(item).collect());
        Section::new(title, [listed, Block::more(members().count(), self.most, "member")])
    }

    fn row_json(&self, row: &RepairedRow) -> Value {
        let codes = |defects: &[Defect]| defects.iter().map(|defect| defect.code()).collect_vec();
        let changes = self.repair.changes(row).into_iter();
        json!({
            "line": self.repair.plan.comparison.target.line(row.row as usize),
            "fixed": codes(&row.fixed),
            "left": codes(&row.left),
            "removed": row.is_removed(),
            "new_key": row.new_key,
            "changes": changes.map(|(column, old, new)| json!({ "column": column, "from": old, "to": new })).collect_vec(),
        })
    }
}

impl Report for RepairReport<'_> {
    fn document(&self) -> Document {
        let (repair, plan) = (self.repair, &self.repair.plan);
        let read = format!("{} is read from {}", plan.model.table, sections::how_read(&plan.inputs.target));
        let tally = self
            .defects()
            .map(|(defect, fixed, left)| vec![defect.label().to_owned(), grouped(fixed), grouped(left)]);
        let asked = repair.asked;
        let options = [
            (asked.close_gaps, " --close-gaps"),
            (asked.merge_identical, " --merge-identical"),
            (asked.remove_empty, " --remove-empty"),
        ];
        let options = options.iter().filter(|(is_given, _)| *is_given).map(|(_, option)| option).join("");
        let how = format!(
            "This preview changes no table. `scdtui sql MODEL --part repair{options}` prints the script that does."
        );
        let how = repair.members.iter().any(RepairedMember::is_changed).then_some(how);
        let sections = [
            Section::new(
                "",
                [Block::Line(read), Block::table(&["damage", "rows fixed", "rows left"], 1..3, tally)],
            ),
            self.members("Repaired", false),
            self.members("Left for you to decide", true),
            Section::new("Next", [Block::list(repair_advice(repair).into_iter().chain(how))]),
        ];
        Document::new(repair_verdict(repair), sections)
    }

    fn json(&self) -> Value {
        let (repair, counts) = (self.repair, Counts::of(self.repair));
        let member = |member: &RepairedMember| {
            let rows = member.rows.iter().filter(|row| !row.fixed.is_empty() || !row.left.is_empty());
            json!({ "key": repair.plan.key(member.member), "rows": rows.map(|row| self.row_json(row)).collect_vec() })
        };
        let defects = self
            .defects()
            .map(|(defect, fixed, left)| json!({ "code": defect.code(), "fixed": fixed, "left": left }));
        let mut report = json::inputs(&repair.plan);
        json::extend(
            &mut report,
            json!({
                "verdict": repair_verdict(repair),
                "summary": {
                    "members_repaired": counts.members_repaired,
                    "members_left": counts.members_left,
                    "rows_changed": counts.rows_changed,
                    "rows_removed": counts.rows_removed,
                },
                "damage": defects.collect_vec(),
                "advice": repair_advice(repair),
                "members": repair.members.iter().take(self.most).map(member).collect_vec(),
            }),
        );
        report
    }
}
