//! The parts of messages that we read.
//!
//! `lsp_types` refuses a whole message for a URI with a `[` or an `é`, which editors do send. Here a
//! URI is a string, and goes back as it came.

use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, TextDocumentContentChangeEvent};
use serde::Deserialize;
use serde_json::Value as Json;
use url::Url;

/// Any message about one document. Each method has some of these.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: TextDocumentItem,
    pub position: Option<Position>,
    pub range: Option<Range>,
    #[serde(default)]
    pub content_changes: Vec<TextDocumentContentChangeEvent>,
    #[serde(default)]
    pub context: CodeActionContext,
}

#[derive(Deserialize)]
pub struct TextDocumentItem {
    pub uri: String,
    pub version: Option<i32>,
    pub text: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct CodeActionContext {
    /// The kinds of code action that are wanted, if not all.
    pub only: Option<Vec<String>>,
}

/// `None` for a text that is no file, such as an untitled one.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub fn uri_of(path: &Path) -> Option<String> {
    Url::from_file_path(path).ok().map(String::from)
}

/// The paths in a list of workspace folders.
pub fn folders(list: &Json) -> Vec<PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|it| path_of(it["uri"].as_str()?)).collect()
}
