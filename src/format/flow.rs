//! Flow collections with the author's line breaks and padding.

use super::options::Placement;
use super::printer::{Printer, Slot, swallows_colon};
use super::scalars::Shift;
use crate::syntax::{Kind, Node};
use crate::text;

/// What a gap becomes if it has no line break.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    None,
    One,
    /// Padding inside a bracket, or a space whose absence some parser would read differently.
    AsWritten,
}

#[derive(Clone, Copy)]
struct Context {
    slot: Slot,
    shift: Shift,
}

impl<'t> Printer<'t> {
    pub fn flow_collection(&mut self, node: Node<'t>, slot: Slot) {
        self.brackets(node, Context { slot, shift: self.shift_of(node, slot) });
    }

    fn brackets(&mut self, node: Node<'t>, context: Context) {
        let closer = node.end() - 1;
        self.output.keep(node.start() + 1);
        let mut spacing = Spacing::AsWritten;
        for entry in node.entries() {
            match entry.key {
                Some(key) => self.flow_pair(key, entry.value, spacing, context),
                None => self.flow_node(entry.value, spacing, context),
            }
            let next = self.next_token(closer);
            if next < closer {
                // `{a: , b}` and `[!t , b]` need their space.
                let is_open = entry.value.last_leaf().kind() == Kind::Empty
                    && entry.value.last_leaf().end() == entry.end();
                let is_bare_key = entry
                    .key
                    .is_some_and(|key| key.kind() != Kind::Empty && key.end() == entry.end());
                self.flow_gap(
                    next,
                    if is_open && !is_bare_key { Spacing::AsWritten } else { Spacing::None },
                    context,
                );
                self.output.keep(next + 1);
            }
            spacing = Spacing::One;
        }
        self.flow_gap(closer, Spacing::AsWritten, context);
        self.output.keep(node.end());
    }

    fn flow_pair(
        &mut self,
        key: Node<'t>,
        value: Node<'t>,
        mut spacing: Spacing,
        context: Context,
    ) {
        if let Some(question_mark) = key.indicator() {
            self.flow_gap(question_mark, spacing, context);
            self.output.keep(question_mark + 1);
            spacing = Spacing::One;
        }
        self.flow_node(key, spacing, context);
        if let Some(colon) = value.indicator() {
            let before = match key.kind() {
                _ if swallows_colon(key) => Spacing::One,
                Kind::Empty => spacing,
                _ => Spacing::None,
            };
            self.flow_gap(colon, before, context);
            self.output.keep(colon + 1);
            self.flow_node(value, Spacing::One, context);
        }
    }

    fn flow_node(&mut self, node: Node<'t>, mut spacing: Spacing, context: Context) {
        for property in node.property_spans() {
            self.flow_gap(property.start, std::mem::replace(&mut spacing, Spacing::One), context);
            self.output.keep(property.end);
        }
        match node.kind() {
            Kind::Empty => {}
            Kind::FlowPair => {
                node.pairs().for_each(|(key, value)| self.flow_pair(key, value, spacing, context))
            }
            kind => {
                self.flow_gap(node.start(), spacing, context);
                if kind.is_collection() {
                    self.brackets(node, context);
                } else {
                    self.flow_scalar(node, context.slot, context.shift, Placement::Keep);
                }
            }
        }
    }

    /// The first byte from the cursor on that is neither white space nor in a comment.
    fn next_token(&self, limit: usize) -> usize {
        let mut at = self.output.position();
        while at < limit {
            match self.text.as_bytes()[at] {
                b' ' | b'\t' | b'\n' => at += 1,
                b'#' => at = text::line_end(self.text, at),
                _ => break,
            }
        }
        at
    }

    fn flow_gap(&mut self, to: usize, spacing: Spacing, context: Context) {
        loop {
            let step = self.step(to);
            if step.breaks > 0 {
                let line_start = text::line_start(self.text, step.end);
                let old = step.end - line_start;
                let column = match self.text.as_bytes()[step.end] {
                    b']' | b'}' | b'#' => context.shift.column(old),
                    _ => context.shift.content_column(old),
                };
                self.output.white(step.end, self.breaks(&step, true), column);
            } else if step.comment.is_some() {
                self.space_before_comment(&step);
            } else if spacing == Spacing::AsWritten {
                self.output.keep(to);
            } else {
                self.output.white(to, 0, usize::from(spacing == Spacing::One));
            }
            match step.comment {
                Some(comment) => self.output.keep(comment.end),
                None => return,
            }
        }
    }
}
