//! The losses of a change in its review: those that it accepts, and how to accept the others.

use itertools::Itertools;

use super::document::{Block, Section};
use crate::model::LoaderName;
use crate::review::Judgement;

pub fn accepted(judgement: &Judgement) -> Section {
    let losses = judgement.losses.iter().filter_map(|loss| {
        Some((loss.message.clone(), vec![format!("Reason: {}", loss.accepted.as_ref()?)]))
    });
    Section::new("Accepted losses", [Block::List(losses.collect())])
}

pub fn unaccepted(judgement: &Judgement) -> Section {
    let (losses, model) = (judgement.unaccepted().collect_vec(), &judgement.diff.proposed.model);
    if losses.is_empty() {
        return Section::new("", []);
    }
    let keys = losses.iter().filter_map(|loss| loss.accept_as.first()).unique();
    let entries = keys.map(|key| format!("{}: your reason", as_yaml(key))).collect_vec();
    let under = |head: &str, indent: &str| {
        format!("{head}:\n{}", entries.iter().map(|it| format!("{indent}{it}\n")).join(""))
    };
    let (language, text) = match model.definition.as_ref().and(model.loader).map(|loader| loader.name) {
        Some(LoaderName::SqlMesh) => ("sql", format!("-- scdtui: accept_loss: {{{}}}\n", entries.join(", "))),
        Some(_) => ("yaml", under("config:\n  meta:\n    scdtui:\n      accept_loss", "        ")),
        None => ("yaml", under("accept_loss", "  ")),
    };
    let is_spent = losses.iter().any(|loss| loss.reasons_in(model).next().is_some());
    let how = match is_spent {
        true => {
            "An entry of accept_loss counts only in the change that adds it. To accept this too, give a new reason:"
        }
        false => "To accept this on purpose, give the reason in the model, in the same change:",
    };
    Section::new(
        "Losses that are not accepted",
        [
            Block::list(losses.iter().map(|loss| loss.message.clone())),
            Block::Line(how.to_owned()),
            Block::Code { language, text },
        ],
    )
}

fn as_yaml(key: &str) -> String {
    serde_yaml::to_string(key).map_or_else(|_| key.to_owned(), |quoted| quoted.trim_end().to_owned())
}
