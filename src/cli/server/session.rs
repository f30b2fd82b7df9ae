//! The documents that a client has open, and what each of its messages does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Notification, ResponseError};
use lsp_types::Range;
use serde_json::{Value as Json, json};

use super::diagnostics::{self, Finding};
use super::document::TextDocument;
use super::line_index::PositionEncoding;
use super::params::{self, DocumentParams};
use super::{
    ResponseResult, code_actions, completion, definition, formatting, recovery, response_error,
    symbols,
};
use crate::host::files;
use crate::kpt::pipeline;
use crate::workspace::LiveValidator;

pub struct Session {
    encoding: PositionEncoding,
    supports_symbol_hierarchy: bool,
    /// By URI.
    open: BTreeMap<String, OpenDocument>,
    validator: LiveValidator,
    /// What the client is still to be told.
    notifications: Vec<Notification>,
}

struct OpenDocument {
    document: TextDocument,
    version: Option<i32>,
    findings: Vec<Finding>,
    freshness: Freshness,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Freshness {
    /// The client gets findings, even if they are the same as before.
    Edited,
    /// Something that they depend on may have changed.
    Stale,
    Fresh,
}

impl Session {
    /// `params` are those of `initialize`.
    pub fn new(params: &Json) -> Session {
        let capabilities = &params["capabilities"];
        let encodings = capabilities["general"]["positionEncodings"].as_array();
        let supports_utf8 = encodings.is_some_and(|it| it.contains(&json!("utf-8")));
        let symbols = &capabilities["textDocument"]["documentSymbol"];
        let mut validator = LiveValidator::default();
        validator.crds.roots = params::folders(&params["workspaceFolders"]);
        if validator.crds.roots.is_empty() {
            let root = params["rootUri"].as_str().and_then(params::path_of);
            validator.crds.roots.extend(root.or(params["rootPath"].as_str().map(PathBuf::from)));
        }
        Session {
            encoding: if supports_utf8 { PositionEncoding::Utf8 } else { PositionEncoding::Utf16 },
            supports_symbol_hierarchy: symbols["hierarchicalDocumentSymbolSupport"] == true,
            open: BTreeMap::new(),
            validator,
            notifications: Vec::new(),
        }
    }

    pub fn capabilities(&self) -> Json {
        let encoding = if self.encoding == PositionEncoding::Utf8 { "utf-8" } else { "utf-16" };
        let incremental = lsp_types::TextDocumentSyncKind::INCREMENTAL;
        json!({
            "serverInfo": {"name": "yamlkeep", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": {"openClose": true, "change": incremental, "save": true},
                "documentFormattingProvider": true,
                "documentRangeFormattingProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "completionProvider": {},
                "documentSymbolProvider": true,
                "definitionProvider": true,
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    /// A notification gets no response, so one that we cannot use is passed over.
    pub fn handle_notification(&mut self, Notification { method, params }: Notification) {
        match method.as_str() {
            "workspace/didChangeWorkspaceFolders" => {
                let (roots, event) = (&mut self.validator.crds.roots, &params["event"]);
                roots.retain(|root| !params::folders(&event["removed"]).contains(root));
                roots.extend(params::folders(&event["added"]));
                self.on_disk_change();
            }
            "textDocument/didSave"
            | "workspace/didChangeWatchedFiles"
            | "workspace/didChangeConfiguration" => self.on_disk_change(),
            method => match (method, serde_json::from_value(params)) {
                ("textDocument/didOpen", Ok(params)) => self.did_open(params),
                ("textDocument/didChange", Ok(params)) => self.did_change(params),
                ("textDocument/didClose", Ok(params)) => self.did_close(params),
                _ => {}
            },
        }
    }

    pub fn on_disk_change(&mut self) {
        self.validator.distrust_disk();
        self.mark_all_stale();
    }

    /// Checks the documents that need it, and gives what the client does not know yet.
    pub fn take_notifications(&mut self) -> Vec<Notification> {
        for (uri, open) in self.open.iter_mut().filter(|it| it.1.freshness != Freshness::Fresh) {
            let findings = diagnostics::findings(&open.document, &mut self.validator);
            let old = open.findings.iter().map(|it| &it.diagnostic);
            let is_same = old.eq(findings.iter().map(|it| &it.diagnostic));
            if open.freshness == Freshness::Edited || !is_same {
                self.notifications.push(publish_diagnostics(uri, open.version, &findings));
            }
            (open.findings, open.freshness) = (findings, Freshness::Fresh);
        }
        std::mem::take(&mut self.notifications)
    }

    pub fn handle_request(&mut self, method: &str, params: Json) -> ResponseResult {
        let handle: fn(&mut Session, DocumentParams) -> ResponseResult = match method {
            "textDocument/formatting" => |session, it| session.format(&it, None),
            "textDocument/rangeFormatting" => {
                |session, it| session.format(&it, Some(required(it.range, "range")?))
            }
            "textDocument/codeAction" => Session::code_actions,
            "textDocument/completion" => Session::complete,
            "textDocument/documentSymbol" => Session::symbols,
            "textDocument/definition" => Session::definition,
            _ => {
                let message = format!("no method `{method}`");
                return Err(response_error(ErrorCode::MethodNotFound, message));
            }
        };
        let params: DocumentParams = serde_json::from_value(params)
            .map_err(|error| response_error(ErrorCode::InvalidParams, error))?;
        if !self.open.contains_key(&params.text_document.uri) {
            return Ok(Json::Null);
        }
        handle(self, params)
    }

    fn did_open(&mut self, params: DocumentParams) {
        let params::TextDocumentItem { uri, version, text } = params.text_document;
        let Some(text) = text else { return };
        let document = match params::path_of(&uri) {
            Some(path) => TextDocument::new(path, true, text, self.encoding),
            None => TextDocument::new(self.name_for_untitled(), false, text, self.encoding),
        };
        let open =
            OpenDocument { document, version, findings: Vec::new(), freshness: Freshness::Edited };
        self.open.insert(uri.clone(), open);
        self.validator.distrust_disk();
        self.share_text(&uri);
    }

    fn did_change(&mut self, params: DocumentParams) {
        let Some(open) = self.open.get_mut(&params.text_document.uri) else { return };
        open.document.change(params.content_changes);
        (open.version, open.freshness) = (params.text_document.version, Freshness::Edited);
        self.share_text(&params.text_document.uri);
    }

    fn did_close(&mut self, params: DocumentParams) {
        let uri = &params.text_document.uri;
        let Some(open) = self.open.remove(uri) else { return };
        self.notifications.push(publish_diagnostics(uri, None, &[]));
        if self.validator.drop_unsaved(&open.document.path) {
            self.on_disk_change();
        }
    }

    /// One that no other document has.
    fn name_for_untitled(&self) -> PathBuf {
        let root = self.validator.crds.roots.first().cloned();
        let folder = root.or(files::current_folder().ok()).unwrap_or_default();
        let mut names = (1..).map(|number| folder.join(format!("untitled-{number}.yaml")));
        names.find(|name| self.opened_as(name).is_none()).unwrap_or_default()
    }

    fn opened_as(&self, path: &Path) -> Option<(&String, &TextDocument)> {
        self.open.iter().map(|(uri, open)| (uri, &open.document)).find(|it| it.1.path == path)
    }

    fn share_text(&mut self, uri: &str) {
        let document = &self.open[uri].document;
        if let Ok(source) = document.source()
            && self.validator.set_unsaved(&document.path, source.text())
        {
            self.mark_all_stale();
        }
    }

    fn mark_all_stale(&mut self) {
        for open in self.open.values_mut() {
            open.freshness = open.freshness.min(Freshness::Stale);
        }
    }

    fn format(&self, params: &DocumentParams, range: Option<Range>) -> ResponseResult {
        let edits = formatting::edits(&self.open[&params.text_document.uri].document, range);
        Ok(json!(edits.map_err(|error| response_error(ErrorCode::RequestFailed, error))?))
    }

    fn code_actions(&mut self, params: DocumentParams) -> ResponseResult {
        let is_wanted = |kind: &String| kind.is_empty() || kind == "quickfix";
        if params.context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
            return Ok(json!([]));
        }
        let uri = &params.text_document.uri;
        let OpenDocument { document, findings, .. } = &self.open[uri];
        let range = required(params.range, "range")?;
        Ok(json!(code_actions::quick_fixes(uri, &document.lines(), findings, range)))
    }

    fn complete(&mut self, params: DocumentParams) -> ResponseResult {
        let document = &self.open[&params.text_document.uri].document;
        let lines = document.lines();
        let cursor = lines.offset(required(params.position, "position")?);
        let Ok(file) = document.file() else { return Ok(json!([])) };
        let (types, _) = self.validator.crds.types_for(&file);
        let version = LiveValidator::options(&file).version;
        let items = completion::items(&document.path, &lines, cursor, &types, version);
        Ok(json!(items.unwrap_or_default()))
    }

    fn symbols(&mut self, params: DocumentParams) -> ResponseResult {
        let uri = &params.text_document.uri;
        let hierarchy = symbols::of(&self.open[uri].document.lines());
        if self.supports_symbol_hierarchy {
            return Ok(json!(hierarchy));
        }
        let mut flat = Vec::new();
        symbols::flatten(&hierarchy, None, uri, &mut flat);
        Ok(Json::Array(flat))
    }

    fn definition(&mut self, params: DocumentParams) -> ResponseResult {
        let uri = &params.text_document.uri;
        let document = &self.open[uri].document;
        let lines = document.lines();
        let cursor = lines.offset(required(params.position, "position")?);
        let Some(tree) = recovery::parse(lines.text, None) else { return Ok(Json::Null) };
        if let Some(span) = definition::anchor(&tree, cursor) {
            return Ok(json!([{"uri": uri, "range": lines.range(span)}]));
        }
        if let Some(file) = definition::named_file(&document.path, &tree, cursor) {
            return Ok(json!([{"uri": params::uri_of(&file), "range": Range::default()}]));
        }
        let names = definition::setter_names(&tree, cursor);
        if names.is_empty() {
            return Ok(Json::Null);
        }
        let unsaved = |path: &Path| self.opened_as(path)?.1.source().ok().cloned();
        let sources = pipeline::setter_sources(&document.path, &names, &unsaved);
        Ok(sources.iter().filter_map(|(path, place)| self.location(path, place)).collect())
    }

    fn location(&self, path: &Path, place: &crate::text::Position) -> Option<Json> {
        let range_in = |document: &TextDocument| {
            let lines = document.lines();
            let start = lines.offset_of(place);
            lines.range(start..lines.text.floor_char_boundary(start + place.span.len()))
        };
        if let Some((uri, document)) = self.opened_as(path) {
            return Some(json!({"uri": uri, "range": range_in(document)}));
        }
        let text = files::read(path).ok()?.into_text();
        let saved = TextDocument::new(path.into(), true, text, self.encoding);
        Some(json!({"uri": params::uri_of(path)?, "range": range_in(&saved)}))
    }
}

fn publish_diagnostics(uri: &str, version: Option<i32>, findings: &[Finding]) -> Notification {
    let diagnostics: Vec<_> = findings.iter().map(|it| &it.diagnostic).collect();
    let mut params = json!({"uri": uri, "diagnostics": diagnostics});
    if let Some(version) = version {
        params["version"] = json!(version);
    }
    Notification { method: "textDocument/publishDiagnostics".to_owned(), params }
}

/// A field that this method's params must have.
fn required<T>(field: Option<T>, name: &str) -> Result<T, ResponseError> {
    field.ok_or_else(|| response_error(ErrorCode::InvalidParams, format!("missing field `{name}`")))
}
