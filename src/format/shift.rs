//! How the later lines of a flow scalar or flow collection follow their parent.

use super::printer::{BlockContext, Column, Printer, Role};
use crate::text;
use crate::yaml::Node;

/// Gives each later line of a node its new column.
///
/// If every line is a whole number of indents from the parent, each stays that many indents away.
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
    old_indent: usize,
    new_indent: usize,
}

impl Shift {
    pub fn column(self, old: usize) -> usize {
        if let Some(Rescale { old_indent, new_indent }) = self.rescale
            && let Some(distance) = old.checked_sub(self.parent.old)
        {
            self.parent.new + distance / old_indent * new_indent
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
        if !node.is_multiline() {
            return Shift { parent: context.parent, rescale: None };
        }
        let parent = self.own_first_column(node, context).unwrap_or(context.parent);
        if let Some(old_indent) = self.old_indent
            && context.role == Role::Value
            && is_in_whole_indents(node, parent.old, old_indent)
        {
            Shift { parent, rescale: Some(Rescale { old_indent, new_indent: self.indent }) }
        } else {
            Shift { parent, rescale: None }
        }
    }

    /// The column of a value that starts below its key or dash, if no later line lies left of it.
    /// Those lines then follow the first, in place of the parent.
    ///
    /// ```yaml
    /// note:
    ///      shut until
    ///      dawn
    /// ```
    /// This becomes:
    /// ```yaml
    /// note:
    ///   shut until
    ///   dawn
    /// ```
    fn own_first_column(&self, node: Node<'t>, context: BlockContext) -> Option<Column> {
        let line_start = text::line_start(self.text, node.start());
        if self.rules.pulls_values_up || line_start <= node.indicator()? {
            return None;
        }
        let old = text::indentation(&self.text[line_start..]);
        let is_leftmost = later_columns(node).all(|column| column >= old);
        is_leftmost.then(|| Column { old, new: self.child_column(context) })
    }
}

fn later_columns(node: Node<'_>) -> impl Iterator<Item = usize> {
    node.source().lines().skip(1).filter(|line| !text::is_blank(line)).map(text::indentation)
}

fn is_in_whole_indents(node: Node<'_>, parent_column: usize, indent: usize) -> bool {
    later_columns(node)
        .all(|column| column >= parent_column && (column - parent_column).is_multiple_of(indent))
}
