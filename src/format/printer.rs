//! One pass over the tree, in text order, that decides the white space between tokens.
//!
//! This file holds the printer's state, walks the documents, and chooses the line on which a node
//! starts. Each kind of node is then written by the file that is named for it.
//!
//! The *cursor* is [`Output::position`]: how far into the source the printer has come. A *gap* is
//! the white space and comments between two tokens.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use super::block_scalars::LastBlockScalar;
use super::gaps::{BreakBefore, has_tool_comment};
use super::options::{Flow, Indent, LineWidth, Options};
use super::output::Output;
use super::placement::PlacementRules;
use crate::text::{self, Span};
use crate::yaml::{BlockHeader, Exemptions, Habits, Kind, Node, Tree, starts_like_marker};

/// Formats `tree` with options that have no `auto` left. `ends_file` is false for a part of a stream
/// that another `---` follows.
pub(super) fn print<'t>(
    tree: &'t Tree<'t>,
    options: &Options,
    habits: &Habits,
    ends_file: bool,
) -> Cow<'t, str> {
    let exemptions = tree.exemptions();
    let indent = if let Indent::Count(indent) = options.indent { indent } else { 2 };
    let mut printer = Printer {
        tree,
        text: tree.text(),
        options: *options,
        rules: PlacementRules::of(options.placement),
        exemptions,
        output: Output::new(tree.text()),
        indent,
        // Exempt text keeps its old indent, which would make each run rescale again.
        old_indent: habits.indent().filter(|&old| old != indent && exemptions.is_empty()),
        open_blocks: Vec::with_capacity(16),
        last_block_scalar: None,
        value_column: None,
        moved_comment: None,
        exempt_end: None,
        last_root: None,
        body_start: 0,
    };
    printer.stream(ends_file);
    printer.output.finish()
}

pub(super) struct Printer<'t> {
    pub tree: &'t Tree<'t>,
    pub text: &'t str,
    pub options: Options,
    pub rules: PlacementRules,
    pub exemptions: &'t Exemptions,
    pub output: Output<'t>,
    /// The output's indent.
    pub indent: usize,
    /// The source's indent, if it differs from `indent`.
    pub old_indent: Option<usize>,
    /// The block collections that were open at the last token, outermost first. One that has ended
    /// stays until the next token, because comments may still belong to it.
    pub open_blocks: Vec<Column>,
    pub last_block_scalar: Option<LastBlockScalar>,
    /// If the last token ended a value that comments may line up with, their column.
    pub value_column: Option<usize>,
    /// Where a comment starts that was moved out of the flow collection that is being written.
    pub moved_comment: Option<usize>,
    /// Where the last exempt entry ended.
    pub exempt_end: Option<usize>,
    /// The content of the document that has been written since the last marker.
    pub last_root: Option<Node<'t>>,
    /// Where the last marker ended.
    pub body_start: usize,
}

/// The column of something, in the source and in the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Column {
    pub old: usize,
    pub new: usize,
}

impl Column {
    /// Where something in column `old` goes if it moves as far as this column does.
    pub fn carry(self, old: usize) -> usize {
        (old + self.new).saturating_sub(self.old)
    }
}

/// Where a node stands among the block collections.
#[derive(Clone, Copy)]
pub(super) struct BlockContext {
    pub role: Role,
    /// The column of the entries of the enclosing collection.
    pub parent: Column,
    /// How many block collections enclose the node.
    pub depth: usize,
}

/// What a node is to its parent, told by what introduces it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Root,
    /// After `key:`.
    Value,
    /// After `-`, `?`, or the `:` that answers a `?`.
    Item,
}

impl<'t> Printer<'t> {
    fn stream(&mut self, ends_file: bool) {
        let mut markers = self.tree.markers().peekable();
        for root in self.tree.roots() {
            while let Some(marker) = markers.next_if(|marker| marker.start < root.outer_start()) {
                self.marker(marker);
            }
            self.root(root);
            self.last_root =
                Some(root).filter(|root| !root.span().is_empty() || root.has_properties());
        }
        for marker in markers {
            self.marker(marker);
        }
        let before = if ends_file { BreakBefore::End } else { BreakBefore::Marker };
        self.break_line(self.text.len(), Column::default(), 0, before);
    }

    fn marker(&mut self, marker: Span) {
        self.break_line(marker.start, Column::default(), 0, BreakBefore::Marker);
        self.output.keep(marker.end);
        self.last_root = None;
        self.body_start = marker.end;
    }

    fn root(&mut self, root: Node<'t>) {
        let context = BlockContext { role: Role::Root, parent: Column::default(), depth: 0 };
        let is_exempt = self.exemptions.covers(root.outer_start());
        if is_exempt && !root.kind().is_block_collection() && root.kind() != Kind::Empty {
            self.finish_exempt(root.end(), root.last_leaf(), context.parent);
        } else {
            self.node(root, context);
        }
    }

    /// Writes a node in block context, from just after its indicator.
    #[inline]
    pub fn node(&mut self, node: Node<'t>, context: BlockContext) {
        // By far the commonest case: ` value`, which needs no decision.
        let is_simple =
            node.kind() == Kind::Plain && !node.is_multiline() && !node.has_properties();
        if is_simple
            && node.start() == self.output.position() + 1
            && self.text.as_bytes()[node.start() - 1] == b' '
            && context.role != Role::Root
            && !self.rules.groups_value_with_comment_below
        {
            self.output.keep(node.end());
            return;
        }
        self.any_node(node, context);
        if self.rules.groups_value_with_comment_below && !node.kind().is_block_collection() {
            // In a block scalar's column, a comment would be a part of the text.
            self.value_column =
                if node.kind().is_block_scalar() { None } else { Some(self.child_column(context)) };
        }
    }

    fn any_node(&mut self, node: Node<'t>, context: BlockContext) {
        let kind = node.kind();
        if kind.is_flow_collection()
            && self.options.flow != Flow::Keep
            && self.try_reflow(node, context)
        {
            return;
        }
        let mut own_line = self.wants_own_line(node, context);
        for property in node.property_spans() {
            self.gap_before(property.start, context, own_line);
            self.output.keep(property.end);
            own_line = false;
        }
        match kind {
            Kind::Empty => {}
            Kind::BlockMap | Kind::BlockSeq => self.block_collection(node, context),
            _ => {
                self.gap_before(node.start(), context, own_line);
                self.inline_content(node, context);
            }
        }
    }

    /// Writes a scalar, alias or flow collection from its first byte.
    pub fn inline_content(&mut self, node: Node<'t>, context: BlockContext) {
        match node.kind() {
            Kind::Literal | Kind::Folded => self.block_scalar(node, context),
            kind if kind.is_flow_collection() => self.flow_collection(node, context),
            _ => {
                let shift = self.shift_of(node, context);
                self.flow_scalar(node, context, shift, self.rules.scalar_lines);
            }
        }
    }

    /// Writes the gap before a token that starts no entry: one space, or a line break if the source
    /// has one or `own_line` asks for one.
    ///
    /// ```yaml
    /// name:     web
    /// image:
    ///         shop/web
    /// ```
    /// This becomes:
    /// ```yaml
    /// name: web
    /// image:
    ///   shop/web
    /// ```
    pub fn gap_before(&mut self, start: usize, context: BlockContext, own_line: bool) {
        let gap = &self.text[self.output.position()..start];
        let has_break = self.output.position() == 0 || gap.contains('\n');
        if own_line || has_break && !self.pulls_up(gap, context) {
            let least = if self.looks_like_marker(start) { 1 } else { 0 };
            let column = Column {
                old: text::column(self.text, start),
                new: self.child_column(context).max(least),
            };
            self.open_blocks.truncate(context.depth);
            self.break_line(start, column, context.depth, self.break_before_value(context, false));
        } else {
            self.output.whitespace(start, 0, 1);
        }
    }

    /// The column of a node that starts a line of its own.
    pub fn child_column(&self, context: BlockContext) -> usize {
        match context.role {
            Role::Root => 0,
            Role::Value => context.parent.new + self.indent,
            Role::Item => context.parent.new + "- ".len(),
        }
    }

    /// Whether the token at `start` must keep out of column 0, where `---` and `...` are markers.
    pub fn looks_like_marker(&self, start: usize) -> bool {
        starts_like_marker(&self.text[start..])
    }

    /// Whether a node on a later line moves up beside its indicator. `gap` starts at the cursor.
    pub fn pulls_up(&self, gap: &str, context: BlockContext) -> bool {
        self.rules.pulls_values_up && context.role != Role::Root && self.may_join(gap)
    }

    /// Whether the lines around `gap` can become one. They cannot if a comment lies between them,
    /// or if an ignore comment ends the second, which would then exempt the first as well.
    pub fn may_join(&self, gap: &str) -> bool {
        !gap.contains('#') && !self.exemptions.covers(self.output.position() + gap.len())
    }

    pub fn break_before_value(&self, context: BlockContext, after_properties: bool) -> BreakBefore {
        let pulls_up = self.rules.pulls_comments_up;
        match context.role {
            Role::Root => BreakBefore::Root,
            Role::Value if pulls_up && after_properties => BreakBefore::ValuePullingLoneComment,
            Role::Item if pulls_up => BreakBefore::ValuePullingComment,
            _ => BreakBefore::Value,
        }
    }

    /// Whether a rule starts `node` on the line below its key, or below its `---`.
    #[inline]
    pub fn wants_own_line(&self, node: Node<'t>, context: BlockContext) -> bool {
        match context.role {
            Role::Root => {
                self.rules.moves_root_below_marker
                    && (node.kind() != Kind::Empty || node.has_properties())
                    && self.exemptions.is_empty()
            }
            Role::Value => {
                let is_flow_scalar =
                    matches!(node.kind(), Kind::Plain | Kind::Alias) || node.kind().is_quoted();
                self.moves_down_for_length(node)
                    || is_flow_scalar && self.moves_down_to_comment(node, context)
            }
            Role::Item => false,
        }
    }

    #[inline]
    fn moves_down_for_length(&self, node: Node<'t>) -> bool {
        self.rules.moves_long_values_down
            && self.opening_width(node).is_some_and(|width| !self.fits_beside_key(width))
    }

    pub fn fits_beside_key(&self, width: usize) -> bool {
        self.fits(self.output.column() + 1 + width)
    }

    /// The width of what a value of several lines puts on its key's line. `None` for a value that
    /// stays there however long it is, or that puts nothing there.
    fn opening_width(&self, node: Node<'t>) -> Option<usize> {
        let lone_comment_width = |span: Span| {
            let mut comments = self.tree.comments_in(span);
            let lone = comments.next().filter(|_| comments.next().is_none());
            lone.map_or(0, |comment| 1 + self.text[comment].width())
        };
        let properties = properties_length(node);
        let kind = node.kind();
        if kind.is_block_scalar() {
            let header = node.start()..text::line_end(self.text, node.start());
            let length = BlockHeader::read(node.source()).length;
            Some(properties + length + lone_comment_width(header))
        } else if kind.is_block_collection() {
            let last_property = node.property_spans().next_back()?;
            Some(properties - 1 + lone_comment_width(last_property.end..node.start()))
        } else if kind.is_scalar() && node.is_multiline() {
            let source = self.requoted(node);
            Some(properties + source.lines().next().unwrap_or_default().trim_end().width())
        } else {
            None
        }
    }

    #[inline]
    pub fn moves_down_to_comment(&self, node: Node<'t>, context: BlockContext) -> bool {
        self.rules.groups_value_with_comment_below && self.has_comment_below(node, context)
    }

    /// Whether the next comment is on a line of its own and deeper than the node's key.
    fn has_comment_below(&self, node: Node<'t>, context: BlockContext) -> bool {
        let mut lines = text::lines_from(self.text, node.end()).map(|(_, line)| line);
        // A setter or image comment stays on its key's line, where every tool finds it.
        if lines.next().is_some_and(has_tool_comment) {
            return false;
        }
        let Some(line) = lines.find(|line| !text::is_blank(line)) else { return false };
        text::is_blank_or_comment(line)
            && line.find('#').is_some_and(|column| column > context.parent.old)
    }

    /// Whether a line of this width is short enough.
    pub fn fits(&self, width: usize) -> bool {
        match self.options.line_width {
            LineWidth::Unlimited => true,
            LineWidth::Count(most) => width <= most,
        }
    }
}

/// The length of a node's anchor and tag, each with a space after it.
pub(super) fn properties_length(node: Node<'_>) -> usize {
    node.property_spans().map(|span| span.len() + 1).sum()
}

/// Whether a `:` or `,` directly after `node` would be read as a part of it, as in `*name: 1`.
pub(super) fn swallows_colon(node: Node<'_>) -> bool {
    node.kind() == Kind::Alias || node.kind() == Kind::Empty && node.has_properties()
}
