//! A parsed text that values can be read from, and the places in it that they come from.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Audience, Reading, Value, read};
use crate::text::{self, Place, Report, Result, display_path};
use crate::yaml::syntax::{Node, NodeId, Tree};

/// One tree, its file, and where in that file it starts.
#[derive(Debug)]
pub struct Document {
    tree: Tree<'static>,
    /// As messages name it. `None` for a text that no file holds.
    file: Option<Arc<Path>>,
    lines_above: usize,
    /// The scalar whose text this is, as with a patch that is written inside a kustomization.
    within: Option<Origin>,
    reading: OnceLock<Reading>,
    keeps_repeated_keys: bool,
    newlines: OnceLock<Vec<usize>>,
}

/// The node that a value was read from, or that asked for the value to be made.
#[derive(Clone, Debug)]
pub struct Origin {
    document: Arc<Document>,
    node: NodeId,
}

impl Document {
    pub fn new(tree: Tree<'static>, file: Option<Arc<Path>>, lines_above: usize) -> Document {
        let (reading, newlines) = Default::default();
        Document {
            tree,
            file,
            lines_above,
            within: None,
            reading,
            keeps_repeated_keys: false,
            newlines,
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

    pub(super) fn keeps_repeated_keys(&self) -> bool {
        self.keeps_repeated_keys
    }

    /// The value of each root. Their parts are read only when they are looked at, so whatever could
    /// stop that is refused here.
    pub fn values(self: &Arc<Document>) -> Result<Vec<Value>> {
        read::check_aliases(&self.tree).map_err(|error| self.locate(error))?;
        Ok(self.tree.roots().map(|root| Value::unread(self, root)).collect())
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
        let newlines =
            self.newlines.get_or_init(|| memchr::memchr_iter(b'\n', text.as_bytes()).collect());
        let line = self.lines_above + newlines.partition_point(|&newline| newline < offset) + 1;
        Some(Place { file: display_path(self.file.as_ref()?), line })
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
