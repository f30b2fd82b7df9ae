//! A parsed text that values can be read from, and the places in it that they come from.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Audience, Reading, Value, read};
use crate::text::{self, Place, Report, Result, display_path};
use crate::yaml::syntax::{Node, NodeId, Tree};

/// One tree, its file, and where in that file it starts.
#[derive(Debug)]
pub struct Document {
    tree: Arc<Tree<'static>>,
    /// As messages name it. `None` for a text that no file holds.
    file: Option<Arc<Path>>,
    lines_above: usize,
    /// The scalar whose text this is, as with a patch that is written inside a kustomization.
    within: Option<Origin>,
    reading: OnceLock<Reading>,
    keeps_repeated_keys: bool,
    is_read_by_kustomize: bool,
    is_json: OnceLock<bool>,
    alias_check: OnceLock<Result<()>>,
    // With these two, finding a place reads none of the text, however long its line.
    newlines: OnceLock<Vec<usize>>,
    /// The bytes that start no character.
    continuations: OnceLock<Vec<usize>>,
}

/// The node that a value was read from, or that asked for the value to be made.
#[derive(Clone, Debug)]
pub struct Origin {
    document: Arc<Document>,
    node: NodeId,
}

impl Document {
    pub fn new(
        tree: impl Into<Arc<Tree<'static>>>,
        file: Option<Arc<Path>>,
        lines_above: usize,
    ) -> Document {
        let (reading, is_json, alias_check, newlines, continuations) = Default::default();
        Document {
            tree: tree.into(),
            file,
            lines_above,
            within: None,
            reading,
            keeps_repeated_keys: false,
            is_read_by_kustomize: false,
            is_json,
            alias_check,
            newlines,
            continuations,
        }
    }

    /// `tree` is what the text of the scalar at `origin` parses to.
    pub fn within(tree: Tree<'static>, origin: Option<Origin>) -> Document {
        Document { within: origin, ..Document::new(tree, None, 0) }
    }

    pub fn read_as(self, reading: Reading) -> Document {
        Document { reading: reading.into(), ..self }
    }

    /// Makes its maps as Go's node trees have them: own keys beat merged ones, and a key that is
    /// written twice is there twice.
    pub fn keeping_repeated_keys(self) -> Document {
        Document { keeps_repeated_keys: true, ..self.read_as(Reading::Core) }
    }

    /// Adds no line break to a block scalar that the text ends inside.
    pub fn read_by_kustomize(self) -> Document {
        Document { is_read_by_kustomize: true, ..self }
    }

    pub fn tree(&self) -> &Tree<'static> {
        &self.tree
    }

    pub fn file(&self) -> Option<&Arc<Path>> {
        self.file.as_ref()
    }

    pub fn lines_above(&self) -> usize {
        self.lines_above
    }

    /// The reading that its values have: that of whoever its first document is for.
    pub fn reading(&self) -> Reading {
        let of_root = |root| Audience::of(root).reading();
        *self.reading.get_or_init(|| self.tree.root().map_or(Reading::Core, of_root))
    }

    /// Whether its first document is written as JSON.
    pub fn is_json(&self) -> bool {
        *self.is_json.get_or_init(|| self.tree.root().is_some_and(Node::is_json))
    }

    pub fn has(&self, node: Node<'_>) -> bool {
        std::ptr::eq(node.tree(), self.tree())
    }

    /// Refuses aliases that cannot be written out, which alone can keep a value from being read.
    pub fn check_aliases(&self) -> Result<()> {
        self.alias_check.get_or_init(|| read::check_aliases(&self.tree)).clone()
    }

    pub(super) fn is_read_by_kustomize(&self) -> bool {
        self.is_read_by_kustomize
    }

    pub(super) fn keeps_repeated_keys(&self) -> bool {
        self.keeps_repeated_keys
    }

    /// The value of each root. Their parts are read only when they are looked at, so whatever could
    /// stop that is refused here.
    pub fn values(self: &Arc<Document>) -> Result<Vec<Value>> {
        self.tree.roots().map(|root| self.value_at(root)).collect()
    }

    /// The value of one of its nodes, as [`Document::values`] reads it.
    pub fn value_at(self: &Arc<Document>, node: Node<'_>) -> Result<Value> {
        self.check_aliases().map_err(|error| self.locate(error))?;
        Ok(Value::unread(self, node))
    }

    /// The value of the first root, or a null if there is none.
    pub fn value(self: &Arc<Document>) -> Result<Value> {
        Ok(self.values()?.into_iter().next().unwrap_or_else(Value::null))
    }

    pub fn origin(self: &Arc<Document>, node: Node<'_>) -> Origin {
        Origin { document: self.clone(), node: node.id() }
    }

    /// Places in its file a report that points into this text.
    pub fn locate(&self, report: Report) -> Report {
        match (&self.within, &self.file) {
            _ if report.file.is_some() => report,
            (Some(scalar), _) => {
                let offset = report.position.as_ref().map_or(0, |it| it.span.start);
                scalar.locate_inside(report, self.tree.text(), offset)
            }
            (None, Some(file)) => report.below(self.lines_above).in_file(file),
            (None, None) => report.without_position(),
        }
    }

    /// The file and line of an offset in this text.
    fn place(&self, offset: usize) -> Option<Place> {
        let text = self.tree.text();
        if let Some(scalar) = &self.within {
            return scalar.document.place(scalar.offset_of(text, offset));
        }
        Some(Place { file: display_path(self.file.as_ref()?), line: self.line_of(offset) })
    }

    /// In its file, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.lines_above + self.newlines_before(offset).len() + 1
    }

    /// In characters, from 1.
    pub fn column_of(&self, offset: usize) -> usize {
        let text = self.tree.text();
        let continuations = self
            .continuations
            .get_or_init(|| (0..text.len()).filter(|&at| !text.is_char_boundary(at)).collect());
        let characters_before = |end: usize| end - continuations.partition_point(|&at| at < end);
        let line_start = self.newlines_before(offset).last().map_or(0, |newline| newline + 1);
        characters_before(offset) - characters_before(line_start) + 1
    }

    fn newlines_before(&self, offset: usize) -> &[usize] {
        let bytes = self.tree.text().as_bytes();
        let newlines = self.newlines.get_or_init(|| memchr::memchr_iter(b'\n', bytes).collect());
        &newlines[..newlines.partition_point(|&newline| newline < offset)]
    }
}

impl Origin {
    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    pub fn node(&self) -> Node<'_> {
        self.document.tree.node(self.node)
    }

    /// `None` in a text that no file holds.
    pub fn place(&self) -> Option<Place> {
        self.document.place(self.node().start())
    }

    /// Whether `word` may be in a key or a scalar of this node. It is quicker than reading them.
    pub fn may_hold(&self, word: &str) -> bool {
        let source = self.node().bytes();
        self.document.tree.has_properties()
            || memchr::memmem::find(source, word.as_bytes()).is_some()
            || memchr::memchr(b'\\', source).is_some()
    }

    /// Points `report` here, unless it has a file already.
    pub fn locate(&self, report: Report) -> Report {
        if report.file.is_some() {
            return report;
        }
        self.document.locate(report.over(self.document.tree.text(), self.node().span()))
    }

    /// Points `report` at an `offset` of `text`, which is this scalar's.
    pub fn locate_inside(&self, report: Report, text: &str, offset: usize) -> Report {
        self.document.locate(report.at(self.document.tree.text(), self.offset_of(text, offset)))
    }

    /// Only a literal block keeps its text line for line. Of any other scalar, this is the start.
    fn offset_of(&self, text: &str, offset: usize) -> usize {
        let scalar = self.node().resolve();
        let source = &self.document.tree.text()[..scalar.end()];
        let Some(before) = text.get(..offset).filter(|_| scalar.source().starts_with('|')) else {
            return scalar.start();
        };
        match text::lines_from(source, scalar.start()).nth(text::count_lines(before) + 1) {
            Some((start, line)) => {
                let column = scalar.content_indent() + text::column(text, offset);
                start + line.floor_char_boundary(column)
            }
            None => scalar.start(),
        }
    }
}
