//! Who wins where both sides changed one thing.

use super::Snapshot;
use super::setters::LocalSetters;
use crate::functions::setters::is_marked;
use crate::merge::{Cause, Clash, Side};

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    /// Leave git's markers, and exit 1
    Mark,
    /// Keep the local change
    Ours,
    /// Take upstream's change
    Theirs,
}

pub struct Policy {
    choice: Option<OnConflict>,
    pub setters: LocalSetters,
}

impl Policy {
    pub fn new(choice: Option<OnConflict>, local: &Snapshot) -> Policy {
        Policy { choice, setters: LocalSetters::of(local) }
    }

    /// For a file's lines, and for the deletion of a resource, a file or a subpackage. Unless the
    /// user says otherwise these stay as they are locally. `None` asks for markers.
    pub fn outside_fields(&self) -> Option<Side> {
        self.chosen_or(Side::Ours)
    }

    pub fn judge(&self, clash: &Clash<'_>) -> Option<Side> {
        let is_deletion = matches!(clash.cause, Cause::DeletedBy(_));
        let is_document = clash.ours.or(clash.theirs).is_some_and(|it| it.parent().is_none());
        // A marked field goes if upstream removes it, but the value stays in its config.
        let is_setter_value = clash
            .ours
            .is_some_and(|ours| self.setters.is_setting(ours) || (is_marked(ours) && !is_deletion));
        if is_setter_value && clash.cause != Cause::Comments {
            Some(Side::Ours)
        } else if is_deletion && is_document {
            self.outside_fields()
        } else {
            self.chosen_or(Side::Theirs)
        }
    }

    fn chosen_or(&self, default: Side) -> Option<Side> {
        match self.choice {
            None => Some(default),
            Some(OnConflict::Mark) => None,
            Some(OnConflict::Ours) => Some(Side::Ours),
            Some(OnConflict::Theirs) => Some(Side::Theirs),
        }
    }
}
