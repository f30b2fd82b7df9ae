//! From a text to its resources, as kustomize cuts and reads it.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;
use rayon::prelude::*;

use crate::kube::misread_by_go;
use crate::kustomize::config::Text;
use crate::kustomize::data::json;
use crate::text::{self, Code, PARALLEL_FROM, Report, Result, Severity};
use crate::yaml::{self, Document, Kind, Reading, Tree, Value};

/// A text, and where it stands.
pub struct Input {
    text: String,
    home: Home,
}

enum Home {
    File(Arc<Path>),
    Scalar(Value),
}

impl Input {
    /// `file` is as messages name it.
    pub fn of_file(text: String, file: Arc<Path>) -> Input {
        Input { text, home: Home::File(file) }
    }

    /// YAML that is written inside a string, such as a patch.
    pub fn inline(scalar: &Text) -> Input {
        Input { text: scalar.replace("\r\n", "\n"), home: Home::Scalar(scalar.0.clone()) }
    }

    /// What a program has printed. All of it has the origin of the `cause` that ran the program.
    pub fn printed(bytes: Vec<u8>, cause: &Text) -> Result<Input> {
        let source = text::Source::decode(bytes).map_err(|it| cause.0.locate(it.into()))?;
        Ok(Input { text: source.into_text(), home: Home::Scalar(cause.0.clone()) })
    }

    /// Without the white space around it, but for the line breaks that keep its lines in place.
    pub fn trimmed(self) -> Input {
        let above = &self.text[..self.text.len() - self.text.trim_start().len()];
        Input { text: "\n".repeat(text::count_lines(above)) + self.text.trim(), ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The first document under YAML 1.1, as kustomize reads its own files. Null if there is none.
    pub fn config(&self, warnings: &mut Vec<Report>) -> Result<Value> {
        let document = Arc::new(self.parse(&self.text, 0)?.read_as(Reading::Kubernetes));
        warnings.extend(warn_of_second_document(&document));
        document.value()
    }

    /// Each document that says something, before any is required to be a resource.
    pub fn documents(&self, warnings: &mut Vec<Report>) -> Result<Vec<Value>> {
        let read = |&(piece, lines_above): &(&str, usize)| {
            let document = Arc::new(self.parse(piece, lines_above)?.keeping_repeated_keys());
            Ok((document.value()?, warn_of_second_document(&document)))
        };
        let pieces = self.pieces()?;
        let results: Vec<Result<_>> = if self.text.len() < PARALLEL_FROM {
            pieces.iter().map(read).collect()
        } else {
            pieces.par_iter().map(read).collect()
        };
        let mut documents = Vec::new();
        for result in results {
            let (value, warning) = result?;
            warnings.extend(warning);
            if !value.is_null() && (value.as_scalar().is_some() || !value.is_blank()) {
                documents.push(value);
            }
        }
        Ok(documents)
    }

    pub fn resources(&self, warnings: &mut Vec<Report>) -> Result<Vec<Value>> {
        resources_in(self.documents(warnings)?)
    }

    /// What lies between the lines that start with `---`, with the number of lines above each.
    fn pieces(&self) -> Result<Vec<(&str, usize)>> {
        let (text, mut pieces) = (self.text.as_str(), Vec::new());
        let (mut start, mut lines_above) = (0, 0);
        while let Some(length) = memmem::find(&text.as_bytes()[start..], b"\n---") {
            let marker = start + length + 1;
            let end = text::line_end(text, marker);
            if end == text.len() {
                break;
            }
            if !text::is_blank_or_comment(&text[marker + "---".len()..end]) {
                let error = Report::error("kustomize allows only a comment after a `---`");
                return Err(self.locate(error.coded(Code::Syntax).at(text, marker), 0));
            }
            pieces.push((&text[start..marker], lines_above));
            lines_above += text::count_lines(&text[start..=end]);
            start = end + 1;
        }
        pieces.push((&text[start..], lines_above));
        Ok(pieces)
    }

    fn parse(&self, piece: &str, lines_above: usize) -> Result<Document> {
        let tree = yaml::parse(self.padded(piece, lines_above)).and_then(as_go_reads_it);
        let tree = tree.map_err(|error| match &self.home {
            Home::File(_) => self.locate(error, lines_above),
            Home::Scalar(scalar) => locate_inside(scalar, error, &self.padded(piece, lines_above)),
        })?;
        Ok(self.document(tree, lines_above).read_by_kustomize())
    }

    /// Inside a scalar, a piece finds its lines by those that it has above it.
    fn padded(&self, piece: &str, lines_above: usize) -> String {
        match self.home {
            Home::File(_) => piece.to_owned(),
            Home::Scalar(_) => "\n".repeat(lines_above) + piece,
        }
    }

    fn document(&self, tree: Tree<'static>, lines_above: usize) -> Document {
        match &self.home {
            Home::File(file) => Document::new(tree, Some(file.clone()), lines_above),
            Home::Scalar(scalar) => Document::within(tree, scalar.origin().cloned()),
        }
    }

    /// Places a report that points into the text, below so many of its lines.
    pub fn locate(&self, report: Report, lines_above: usize) -> Report {
        match &self.home {
            Home::File(file) => report.below(lines_above).in_file(file),
            Home::Scalar(scalar) => locate_inside(scalar, report, &self.text),
        }
    }
}

/// Other data than kustomize's would be worse than an error.
fn as_go_reads_it(tree: Tree<'static>) -> Result<Tree<'static>> {
    if let Some((node, report)) = tree.root().and_then(|root| misread_by_go(root).next()) {
        let error = report.with_severity(Severity::Error).coded(Code::Syntax);
        return Err(error.at(tree.text(), node.outer_start()));
    }
    Ok(tree)
}

fn locate_inside(scalar: &Value, report: Report, text: &str) -> Report {
    let offset = report.position.as_ref().map_or(0, |it| it.span.start);
    match scalar.origin() {
        Some(origin) => origin.locate_inside(report, text, offset),
        None => report.without_position(),
    }
}

fn warn_of_second_document(document: &Arc<Document>) -> Option<Report> {
    let second = document.tree().roots().skip(1).find(|root| root.kind() != Kind::Empty)?;
    Some(document.origin(second).locate(Report::warning("kustomize does not read this document")))
}

/// Takes lists apart, and refuses what is no resource.
pub fn resources_in(documents: Vec<Value>) -> Result<Vec<Value>> {
    let mut waiting = VecDeque::from(documents);
    if let [only] = waiting.make_contiguous()
        && matches!(only.text_at(&["kind"]), "List" | "ResourceList")
        && let Some(items) = only.get("items").filter(|it| it.is_seq())
    {
        waiting = items.items().iter().filter(|it| !it.is_blank()).cloned().collect();
    }
    let mut resources = Vec::new();
    while let Some(document) = waiting.pop_front() {
        check_is_resource(&document)?;
        match document.get("items").filter(|_| document.text_at(&["kind"]).ends_with("List")) {
            None => resources.push(document),
            Some(items) if items.is_seq() || items.is_null() => {
                for item in items.items().iter().filter(|it| !it.is_blank()) {
                    waiting.push_back(json::as_list_item(item)?);
                }
            }
            Some(items) => return Err(items.error("the `items` of a list must be a list")),
        }
    }
    Ok(resources)
}

pub fn check_is_resource(document: &Value) -> Result<()> {
    let kind = document.text_at(&["kind"]);
    let lacking = if kind.is_empty() {
        "a `kind`"
    } else if !kind.ends_with("List") && document.text_at(&["metadata", "name"]).is_empty() {
        "a `metadata.name`"
    } else {
        return Ok(());
    };
    Err(document.error(format!("kustomize needs {lacking} in this document")).coded(Code::Resource))
}
