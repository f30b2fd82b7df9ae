//! How the later lines of a flow scalar or flow collection follow their parent.

use super::printer::{BlockContext, Column, Printer, Role};
use crate::syntax::Node;
use crate::text;

/// Gives each later line of a node its new column.
///
/// If every line is a whole number of steps from the parent, each stays that many steps away.
/// Otherwise the author has lined them up with something, and they keep their distance in spaces.
///
/// ```yaml
/// spec:
///     ports: [
///         80,
///     ]
///     args: [a,
///            b]
/// ```
/// This becomes:
/// ```yaml
/// spec:
///   ports: [
///     80,
///   ]
///   args: [a,
///          b]
/// ```
#[derive(Clone, Copy)]
pub(super) struct Shift {
    parent: Column,
    rescale: Option<Rescale>,
}

#[derive(Clone, Copy)]
struct Rescale {
    old_step: usize,
    new_step: usize,
}

impl Shift {
    pub fn column(self, old: usize) -> usize {
        if let Some(Rescale { old_step, new_step }) = self.rescale
            && let Some(distance) = old.checked_sub(self.parent.old)
        {
            self.parent.new + distance / old_step * new_step
        } else {
            self.parent.carry(old)
        }
    }

    /// As [`Shift::column`], but never into column 0. Kubernetes accepts content that is no deeper
    /// than its parent, except there.
    pub fn content_column(self, old: usize) -> usize {
        let least = if old > 0 { 1 } else { 0 };
        self.column(old).max(least)
    }
}

impl<'t> Printer<'t> {
    pub fn shift_of(&self, node: Node<'t>, context: BlockContext) -> Shift {
        let parent = context.parent;
        if let Some(old_step) = self.old_indent
            && node.is_multiline()
            && context.role == Role::Value
            && is_in_whole_steps(node, parent.old, old_step)
        {
            Shift { parent, rescale: Some(Rescale { old_step, new_step: self.indent }) }
        } else {
            Shift { parent, rescale: None }
        }
    }
}

fn is_in_whole_steps(node: Node<'_>, parent_column: usize, step: usize) -> bool {
    let lines = node.source().lines().skip(1).filter(|line| !text::is_blank(line));
    lines
        .map(text::indentation)
        .all(|column| column >= parent_column && (column - parent_column).is_multiple_of(step))
}
