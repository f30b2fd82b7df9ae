//! One pass over the tree, in text order, that decides the white space between tokens.
//!
//! This file walks documents and block collections. `gaps` writes what lies between two lines'
//! tokens, and `scalars`, `flow` and `wrap` write the nodes that they are named for.

use std::borrow::Cow;

use super::gaps::Break;
use super::options::{Flow, Indent, Options, Placement, SeqIndent};
use super::output::Output;
use crate::syntax::{
    Entry, Exemptions, Habits, Kind, Node, PRETTIER_IGNORE, Tree, starts_like_marker,
};
use crate::text;

/// The column of a block collection's entries, in the source and in the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Level {
    pub old: usize,
    pub new: usize,
}

/// What introduces a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Root,
    /// `key:`
    Value,
    /// `-`, `?`, or the `:` that answers a `?`.
    Item,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub place: Place,
    pub parent: Level,
    /// How many block collections enclose the node.
    pub depth: usize,
}

pub(super) struct Printer<'t> {
    pub tree: &'t Tree<'t>,
    pub text: &'t str,
    pub options: Options,
    pub exemptions: &'t Exemptions,
    pub output: Output<'t>,
    pub indent: usize,
    /// The source's step of indentation, if it is another than `indent`.
    pub old_indent: Option<usize>,
    /// The collections that were open at the last token, outermost first. One that has ended stays
    /// until the next token, because comments may still belong to it.
    pub levels: Vec<Level>,
    /// Where the last block scalar ended, and the column from which a line would be its content.
    pub block_scalar: Option<(usize, usize)>,
    /// If the last token ended a value that Prettier lets comments follow, their column.
    pub value_column: Option<usize>,
    /// A comment that was moved out of the flow collection that is being written.
    pub lifted_comment: Option<usize>,
    /// Where the last exempt entry ended.
    pub exempt_end: Option<usize>,
}

/// Formats `tree` with options that have no `auto` left. `is_last` is false for a part of a stream
/// that another `---` follows.
pub(super) fn print<'t>(
    tree: &'t Tree<'t>,
    options: &Options,
    habits: &Habits,
    is_last: bool,
) -> Cow<'t, str> {
    let (options, exemptions) = (*options, tree.exemptions());
    let indent = if let Indent::Count(indent) = options.indent { indent } else { 2 };
    let mut printer = Printer {
        tree,
        text: tree.text(),
        options,
        exemptions,
        output: Output::new(tree.text()),
        indent,
        // Exempt text keeps its old step, which would make each run rescale again.
        old_indent: habits.indent().filter(|&old| old != indent && exemptions.is_empty()),
        levels: Vec::with_capacity(16),
        block_scalar: None,
        value_column: None,
        lifted_comment: None,
        exempt_end: None,
    };
    printer.stream(is_last);
    printer.output.finish()
}

impl<'t> Printer<'t> {
    fn stream(&mut self, is_last: bool) {
        let mut markers = self.tree.markers().peekable();
        let mut roots = self.tree.roots().peekable();
        loop {
            let root_start = roots.peek().map_or(usize::MAX, |root| root.outer_start());
            if let Some(marker) = markers.next_if(|marker| marker.start < root_start) {
                self.break_line(marker.start, Level::default(), 0, Break::Marker);
                self.output.keep(marker.end);
            } else if let Some(root) = roots.next() {
                self.root(root);
            } else {
                let kind = if is_last { Break::End } else { Break::Marker };
                return self.break_line(self.text.len(), Level::default(), 0, kind);
            }
        }
    }

    fn root(&mut self, root: Node<'t>) {
        let slot = Slot { place: Place::Root, parent: Level::default(), depth: 0 };
        let is_exempt = self.exemptions.covers(root.outer_start());
        if is_exempt && !root.kind().is_block_collection() && root.kind() != Kind::Empty {
            self.output.keep(root.end());
            self.note_exempt(root.end(), root.last_leaf(), slot.parent);
        } else {
            self.node(root, slot);
        }
    }

    /// Writes a node in block context, from just after its indicator.
    #[inline]
    fn node(&mut self, node: Node<'t>, slot: Slot) {
        // By far the commonest case: ` value`, which needs no decision.
        let is_simple =
            node.kind() == Kind::Plain && !node.is_multiline() && !node.has_properties();
        if is_simple
            && node.start() == self.output.position() + 1
            && self.text.as_bytes()[node.start() - 1] == b' '
            && slot.place != Place::Root
            && self.options.placement != Placement::Prettier
        {
            return self.output.keep(node.end());
        }
        self.any_node(node, slot);
        if self.options.placement == Placement::Prettier && !node.kind().is_block_collection() {
            self.value_column =
                Some(self.child_column(slot)).filter(|_| !node.kind().is_block_scalar());
        }
    }

    fn any_node(&mut self, node: Node<'t>, slot: Slot) {
        let kind = node.kind();
        if kind.is_flow_collection() && self.options.flow != Flow::Keep && self.reflow(node, slot) {
            return;
        }
        let mut own_line = self.wants_own_line(node, slot);
        for property in node.property_spans() {
            self.lead_up_to(property.start, slot, std::mem::take(&mut own_line));
            self.output.keep(property.end);
        }
        match kind {
            Kind::Empty => {}
            Kind::BlockMap | Kind::BlockSeq => self.block_collection(node, slot),
            _ => {
                self.lead_up_to(node.start(), slot, own_line);
                self.inline_content(node, slot);
            }
        }
    }

    /// Writes a scalar, alias or flow collection from its first byte.
    pub fn inline_content(&mut self, node: Node<'t>, slot: Slot) {
        match node.kind() {
            Kind::Literal | Kind::Folded => self.block_scalar(node, slot),
            kind if kind.is_flow_collection() => self.flow_collection(node, slot),
            _ => self.flow_scalar(node, slot, self.shift_of(node, slot), self.options.placement),
        }
    }

    /// The column of a node that starts a line of its own.
    pub fn child_column(&self, slot: Slot) -> usize {
        match slot.place {
            Place::Root => 0,
            Place::Value => slot.parent.new + self.indent,
            Place::Item => slot.parent.new + 2,
        }
    }

    /// Writes the gap before a token that is not an entry: a space, or a break if one is needed.
    pub fn lead_up_to(&mut self, start: usize, slot: Slot, own_line: bool) {
        let gap = &self.text[self.output.position()..start];
        let has_break = self.output.position() == 0 || gap.contains('\n');
        if own_line || has_break && !self.pulls_up(gap, slot) {
            let new = self.child_column(slot).max(usize::from(self.looks_like_marker(start)));
            let level = Level { old: text::column(self.text, start), new };
            self.levels.truncate(slot.depth);
            self.break_line(start, level, slot.depth, self.first_break(slot, false));
        } else {
            self.output.white(start, 0, 1);
        }
    }

    /// Whether the token at `start` must keep out of column 0, where `---` and `...` are markers.
    pub fn looks_like_marker(&self, start: usize) -> bool {
        starts_like_marker(&self.text[start..])
    }

    /// Whether a node on a later line moves up beside its indicator. `gap` starts at the cursor.
    fn pulls_up(&self, gap: &str, slot: Slot) -> bool {
        self.options.placement != Placement::Keep && slot.place != Place::Root && self.may_join(gap)
    }

    /// Whether the lines around `gap` can become one. An ignore comment that ends the second would
    /// then exempt the first as well.
    pub fn may_join(&self, gap: &str) -> bool {
        !gap.contains('#') && !self.exemptions.covers(self.output.position() + gap.len())
    }

    fn first_break(&self, slot: Slot, after_properties: bool) -> Break {
        let lifts = self.options.placement == Placement::Prettier;
        match slot.place {
            Place::Root => Break::Root,
            Place::Value if lifts && after_properties => Break::LiftingOnlyComment,
            Place::Item if lifts => Break::LiftingComment,
            _ => Break::First,
        }
    }

    fn block_collection(&mut self, node: Node<'t>, slot: Slot) {
        let old = node.column();
        let is_compact = node.kind() == Kind::BlockSeq
            && slot.place == Place::Value
            && match self.options.seq_indent {
                SeqIndent::Keep => old == slot.parent.old,
                choice => choice == SeqIndent::Compact,
            };
        let mut level =
            Level { old, new: if is_compact { slot.parent.new } else { self.child_column(slot) } };
        let is_stuck = || {
            self.exemptions.covers(node.start())
                || old > 0 && node.entries().any(|entry| self.looks_like_marker(entry.start()))
        };
        if slot.place == Place::Root && is_stuck() {
            level.new = old;
        }
        self.levels.truncate(slot.depth);
        self.levels.push(level);

        let gap = &self.text[self.output.position()..node.start()];
        let shares_line = slot.place == Place::Item
            && (gap.len() <= old && !gap.contains('\n')
                || !node.has_properties() && self.pulls_up(gap, slot));
        if shares_line {
            self.output.white(node.start(), 0, 1);
        } else {
            let kind = self.first_break(slot, node.has_properties());
            self.break_line(node.start(), level, slot.depth + 1, kind);
        }

        // To Prettier, an ignore comment above a collection's first entry means all of them.
        let all_exempt = self.options.placement == Placement::Prettier
            && self.exemptions.covers(node.start())
            && self.text[..node.start()].trim_end().ends_with(PRETTIER_IGNORE);
        for (index, entry) in node.entries().enumerate() {
            let start = entry.start();
            if index > 0 {
                self.break_line(start, level, slot.depth + 1, Break::Entry);
            }
            if all_exempt || self.exemptions.covers(start) {
                self.exempt_entry(entry, level);
            } else {
                self.entry(entry, level, slot.depth + 1);
            }
        }
    }

    #[inline]
    fn entry(&mut self, entry: Entry<'t>, parent: Level, depth: usize) {
        let item = Slot { place: Place::Item, parent, depth };
        let Some(key) = entry.key else {
            self.output.keep(self.output.position() + 1);
            return self.node(entry.value, item);
        };
        let value = Slot { place: Place::Value, ..item };
        match (key.indicator(), entry.value.indicator()) {
            (None, colon) => {
                if key.kind() == Kind::Plain && !key.has_properties() {
                    self.output.keep(key.end());
                } else {
                    self.implicit_key(key, value);
                }
                self.colon(key, colon.unwrap_or(key.end()));
                self.node(entry.value, value);
            }
            (Some(_), colon) if self.makes_implicit(key, colon) => {
                self.output.drop(key.outer_start());
                self.implicit_key(key, value);
                self.output.replace(colon.map_or(key.end(), |colon| colon + 1), ":");
                self.node(entry.value, value);
            }
            (Some(question_mark), colon) => {
                self.output.keep(question_mark + 1);
                self.explicit_key(key, item);
                if let Some(colon) = colon {
                    self.break_line(colon, parent, depth, Break::Entry);
                    self.output.keep(colon + 1);
                    self.node(entry.value, item);
                }
            }
        }
    }

    /// A scalar that is joined or pulled up would let a second run make its key implicit.
    fn explicit_key(&mut self, key: Node<'t>, slot: Slot) {
        let placement = self.options.placement;
        if key.kind() == Kind::Plain || key.kind().is_quoted() {
            self.options.placement = Placement::Keep;
        }
        self.node(key, slot);
        self.options.placement = placement;
    }

    fn implicit_key(&mut self, key: Node<'t>, slot: Slot) {
        let mut spaces = 0;
        for property in key.property_spans() {
            self.output.white(property.start, 0, std::mem::replace(&mut spaces, 1));
            self.output.keep(property.end);
        }
        if key.kind() != Kind::Empty {
            self.output.white(key.start(), 0, spaces);
            self.inline_content(key, slot);
        }
    }

    #[inline]
    fn colon(&mut self, key: Node<'t>, colon: usize) {
        if colon != self.output.position() {
            self.output.white(colon, 0, usize::from(swallows_colon(key)));
        }
        self.output.keep(colon + 1);
    }

    /// Whether `? key` becomes `key:`.
    fn makes_implicit(&self, key: Node<'t>, colon: Option<usize>) -> bool {
        // Past these lengths, kustomize's library and YAML itself need the explicit form.
        let longest = if self.options.placement == Placement::Kustomize { 128 } else { 1000 };
        let end = colon.unwrap_or(key.end());
        self.options.placement != Placement::Keep
            && self.exemptions.is_empty()
            && !self.looks_like_marker(key.start())
            && (key.kind() == Kind::Plain || key.kind().is_quoted())
            && key.property_spans().map(|it| it.len() + 1).sum::<usize>() + key.span().len()
                <= longest
            && !self.text[key.outer_start()..key.end()].contains('\n')
            && self.tree.comments_in(self.output.position()..end).len() == 0
    }

    /// Copies an entry. It still moves with its collection, or the text would not parse.
    fn exempt_entry(&mut self, entry: Entry<'t>, level: Level) {
        let start = self.output.position();
        // Inside these, only a closing bracket or a comment may stand in column 0.
        let nodes = entry.head().descendants().chain(entry.value.descendants());
        let inline: Vec<Node<'t>> =
            nodes.filter(|node| node.is_multiline() && !node.kind().is_block_scalar()).collect();
        for (line_start, line) in text::lines_from(&self.text[..entry.end()], start).skip(1) {
            if level.old != level.new && !line.is_empty() {
                let old = text::indentation(line);
                let new = (old + level.new).saturating_sub(level.old);
                self.output.keep(line_start);
                let is_inside = new == 0
                    && old > 0
                    && inline.iter().any(|node| {
                        node.span().contains(&line_start)
                            && (node.kind().is_scalar()
                                || !line[old..].starts_with([']', '}', '#']))
                    });
                // A last line with no newline may exist only through its spaces.
                let is_last = line_start + old == self.text.len();
                self.output.white(line_start + old, 0, new.max(usize::from(is_inside || is_last)));
            }
        }
        self.output.keep(entry.end());
        self.note_exempt(entry.end(), entry.last_leaf(), level);
    }

    fn note_exempt(&mut self, end: usize, last: Node<'t>, level: Level) {
        self.exempt_end = Some(end);
        if last.kind().is_block_scalar() {
            let content = (last.content_indent() + level.new).saturating_sub(level.old);
            let is_empty =
                text::is_blank(last.source().split_once('\n').map_or("", |(_, body)| body));
            self.block_scalar = Some((last.end(), if is_empty { level.new + 1 } else { content }));
        }
    }
}

/// Whether a `:` or `,` directly after `node` would be read as a part of it.
pub(super) fn swallows_colon(node: Node<'_>) -> bool {
    node.kind() == Kind::Alias || node.kind() == Kind::Empty && node.has_properties()
}
