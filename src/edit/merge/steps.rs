//! What tells a Kptfile's steps apart. Most have no `name`, and an update changes their images.

use foldhash::HashSet;

use super::Sides;
use super::entry_text::EntryText;
use super::identity::hash;
use crate::kube::kpt::KPTFILE;
use crate::yaml::Node;

pub(super) struct Steps {
    /// The keys that some side has twice.
    repeated: HashSet<u64>,
}

impl Steps {
    /// `None` unless `list` is a Kptfile's mutators or validators.
    pub fn of(list: Node<'_>, items: Sides<&[EntryText<'_>]>) -> Option<Steps> {
        let pipeline = list.parent()?;
        if pipeline.key()?.text()? != "pipeline" || pipeline.parent()?.text_at(&["kind"]) != KPTFILE
        {
            return None;
        }
        let mut repeated = HashSet::default();
        for items in items.all() {
            let mut seen = HashSet::default();
            let keys = items.iter().map(|item| key_of(item.value()));
            repeated.extend(keys.filter(|&key| !seen.insert(key)));
        }
        Some(Steps { repeated })
    }

    /// `None` for a step that only its data tells from another.
    pub fn key(&self, step: Node<'_>) -> Option<u64> {
        Some(key_of(step)).filter(|key| !self.repeated.contains(key))
    }
}

fn key_of(step: Node<'_>) -> u64 {
    let name = step.text_at(&["name"]);
    if name.is_empty() {
        hash((function_of(step), step.text_at(&["configPath"])))
    } else {
        hash(name)
    }
}

/// Without its registry and version.
pub(super) fn function_of(step: Node<'_>) -> String {
    let image = step.text_at(&["image"]);
    if image.is_empty() {
        return step.text_at(&["exec"]).into_owned();
    }
    let last = image.rsplit('/').next().unwrap_or(&image);
    last.split([':', '@']).next().unwrap_or(last).to_owned()
}
