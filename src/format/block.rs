//! Block maps and block lists.

use super::gaps::BreakBefore;
use super::options::SeqIndent;
use super::placement::PlacementRules;
use super::printer::{BlockContext, Column, Printer, Role, properties_length, swallows_colon};
use crate::yaml::{Entry, Kind, Node, PRETTIER_IGNORE};

impl<'t> Printer<'t> {
    /// Writes a block collection, from just after its indicator or its anchor and tag.
    ///
    /// ```yaml
    /// spec:
    ///      ports:
    ///         -   name : http
    ///             port : 80
    /// ```
    /// With `--seq-indent compact`, this becomes:
    /// ```yaml
    /// spec:
    ///   ports:
    ///   - name: http
    ///     port: 80
    /// ```
    pub fn block_collection(&mut self, node: Node<'t>, context: BlockContext) {
        let column = self.entry_column(node, context);
        let depth = context.depth + 1;
        self.open_blocks.truncate(context.depth);
        self.open_blocks.push(column);

        let gap = &self.text[self.output.position()..node.start()];
        let shares_line = context.role == Role::Item
            && (gap.len() <= column.old && !gap.contains('\n')
                || !node.has_properties() && self.pulls_up(gap, context));
        if shares_line {
            self.output.whitespace(node.start(), 0, 1);
        } else {
            let before = self.break_before_value(context, node.has_properties());
            self.break_line(node.start(), column, depth, before);
        }

        let all_exempt = self.rules.ignore_comment_covers_collection
            && self.exemptions.covers(node.start())
            && self.text[..node.start()].trim_end().ends_with(PRETTIER_IGNORE);
        for (index, entry) in node.entries().enumerate() {
            let start = entry.start();
            if index > 0 {
                self.break_line(start, column, depth, BreakBefore::NextEntry);
            }
            if all_exempt || self.exemptions.covers(start) {
                self.exempt_entry(entry, column);
            } else {
                self.entry(entry, column, depth);
            }
        }
    }

    /// The column of a collection's keys or dashes.
    #[inline]
    fn entry_column(&self, node: Node<'t>, context: BlockContext) -> Column {
        let old = node.column();
        let is_compact_list = node.kind() == Kind::BlockSeq
            && context.role == Role::Value
            && match self.options.seq_indent {
                SeqIndent::Keep => old == context.parent.old,
                choice => choice == SeqIndent::Compact,
            };
        let new = if is_compact_list {
            context.parent.new
        } else if context.role == Role::Root && self.root_must_stay(node, old) {
            old
        } else {
            self.child_column(context)
        };
        Column { old, new }
    }

    /// An indented root moves to column 0, unless it is exempt or a key would be a `---` there.
    fn root_must_stay(&self, root: Node<'t>, column: usize) -> bool {
        self.exemptions.covers(root.start())
            || column > 0 && root.entries().any(|entry| self.looks_like_marker(entry.start()))
    }

    #[inline]
    fn entry(&mut self, entry: Entry<'t>, parent: Column, depth: usize) {
        let as_item = BlockContext { role: Role::Item, parent, depth };
        let as_value = BlockContext { role: Role::Value, parent, depth };
        let Some(key) = entry.key else {
            self.output.keep(self.output.position() + "-".len());
            self.node(entry.value, as_item);
            return;
        };
        let colon = entry.value.indicator();
        match key.indicator() {
            None => {
                if key.kind() == Kind::Plain && !key.has_properties() {
                    self.output.keep(key.end());
                } else {
                    self.implicit_key(key, as_value);
                }
                self.colon(key, colon.unwrap_or(key.end()));
                self.node(entry.value, as_value);
            }
            Some(_) if self.drops_question_mark(key, colon) => {
                self.output.drop(key.outer_start());
                self.implicit_key(key, as_value);
                self.output.replace(colon.map_or(key.end(), |colon| colon + 1), ":");
                self.node(entry.value, as_value);
            }
            Some(question_mark) => {
                self.output.keep(question_mark + 1);
                self.explicit_key(key, as_item);
                if let Some(colon) = colon {
                    self.break_line(colon, parent, depth, BreakBefore::NextEntry);
                    self.output.keep(colon + 1);
                    self.node(entry.value, as_item);
                }
            }
        }
    }

    /// Writes the key after a `?`. A scalar keeps its lines: if it were joined or pulled up, a
    /// second run would drop the `?`.
    fn explicit_key(&mut self, key: Node<'t>, context: BlockContext) {
        let rules = self.rules;
        if key.kind() == Kind::Plain || key.kind().is_quoted() {
            self.rules = PlacementRules::AS_WRITTEN;
        }
        self.node(key, context);
        self.rules = rules;
    }

    /// Writes a key that has no `?`, with one space after its anchor and its tag.
    fn implicit_key(&mut self, key: Node<'t>, context: BlockContext) {
        let mut spaces = 0;
        for property in key.property_spans() {
            self.output.whitespace(property.start, 0, spaces);
            self.output.keep(property.end);
            spaces = 1;
        }
        if key.kind() != Kind::Empty {
            self.output.whitespace(key.start(), 0, spaces);
            self.inline_content(key, context);
        }
    }

    #[inline]
    fn colon(&mut self, key: Node<'t>, colon: usize) {
        if colon != self.output.position() {
            let spaces = if swallows_colon(key) { 1 } else { 0 };
            self.output.whitespace(colon, 0, spaces);
        }
        self.output.keep(colon + 1);
    }

    /// Whether `? key` becomes `key:`.
    fn drops_question_mark(&self, key: Node<'t>, colon: Option<usize>) -> bool {
        let Some(longest) = self.rules.longest_key_made_implicit else { return false };
        let end = colon.unwrap_or(key.end());
        self.exemptions.is_empty()
            && !self.looks_like_marker(key.start())
            && (key.kind() == Kind::Plain || key.kind().is_quoted())
            && properties_length(key) + key.span().len() <= longest
            && !self.text[key.outer_start()..key.end()].contains('\n')
            && self.tree.comments_in(self.output.position()..end).len() == 0
    }
}
