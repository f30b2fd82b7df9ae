//! Who wins where both sides changed one thing.

use super::Snapshot;
use super::setters::LocalSetters;
use crate::edit::merge::{Cause, Conflict, Side};
use crate::kpt::functions::setters::is_marked;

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
    /// With none, open conflicts are only listed, and the merged files are not written.
    pub choice: Option<OnConflict>,
    pub setters: LocalSetters,
}

impl Policy {
    pub fn new(choice: Option<OnConflict>, local: &Snapshot) -> Policy {
        Policy { choice, setters: LocalSetters::of(local) }
    }

    /// The side that wins a conflict. `None` leaves it open.
    pub fn winner(&self) -> Option<Side> {
        match self.choice {
            None | Some(OnConflict::Mark) => None,
            Some(OnConflict::Ours) => Some(Side::Ours),
            Some(OnConflict::Theirs) => Some(Side::Theirs),
        }
    }

    pub fn preferred_side(&self, conflict: &Conflict<'_>) -> Option<Side> {
        let is_deletion = matches!(conflict.cause, Cause::DeletedBy(_));
        // A marked field goes if upstream removes it, but the value stays in its config.
        let is_setter_value = conflict
            .ours
            .is_some_and(|ours| self.setters.is_setting(ours) || (is_marked(ours) && !is_deletion));
        if is_setter_value && conflict.cause != Cause::Comments {
            Some(Side::Ours)
        } else {
            self.winner()
        }
    }
}
