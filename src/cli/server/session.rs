//! The buffers that an editor has open, and what each of its messages does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Notification};
use lsp_types::{Position, Range};
use serde_json::{Value as Json, json};

use super::buffer::Buffer;
use super::diagnostics::{self, Finding};
use super::lines::Unit;
use super::params::{self, DocumentParams};
use super::{Answer, completion, definition, fixes, formatting, refusal, salvage, symbols};
use crate::host::files;
use crate::kpt::pipeline::{self};
use crate::workspace::LiveValidator;

pub struct Session {
    unit: Unit,
    takes_symbol_trees: bool,
    /// By URI.
    open: BTreeMap<String, Open>,
    validator: LiveValidator,
    /// What the editor is still to be told.
    news: Vec<Notification>,
}

struct Open {
    buffer: Buffer,
    version: Option<i32>,
    findings: Vec<Finding>,
    freshness: Freshness,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Freshness {
    /// The editor gets findings, even if they are the same as before.
    Edited,
    /// Something that they depend on may have changed.
    InDoubt,
    Fresh,
}

impl Session {
    /// `params` are those of `initialize`.
    pub fn new(params: &Json) -> Session {
        let abilities = &params["capabilities"];
        let encodings = abilities["general"]["positionEncodings"].as_array();
        let takes_utf8 = encodings.is_some_and(|it| it.contains(&json!("utf-8")));
        let symbols = &abilities["textDocument"]["documentSymbol"];
        let mut validator = LiveValidator::default();
        validator.crds.roots = params::folders(&params["workspaceFolders"]);
        if validator.crds.roots.is_empty() {
            let root = params["rootUri"].as_str().and_then(params::path_of);
            validator.crds.roots.extend(root.or(params["rootPath"].as_str().map(PathBuf::from)));
        }
        Session {
            unit: if takes_utf8 { Unit::Utf8 } else { Unit::Utf16 },
            takes_symbol_trees: symbols["hierarchicalDocumentSymbolSupport"] == true,
            open: BTreeMap::new(),
            validator,
            news: Vec::new(),
        }
    }

    pub fn capabilities(&self) -> Json {
        let incremental = lsp_types::TextDocumentSyncKind::INCREMENTAL;
        json!({
            "serverInfo": {"name": "yamlkeep", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": if self.unit == Unit::Utf8 { "utf-8" } else { "utf-16" },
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

    /// A notification gets no answer, so one that we cannot use is passed over.
    pub fn take_note(&mut self, Notification { method, params }: Notification) {
        match method.as_str() {
            "workspace/didChangeWorkspaceFolders" => {
                let (roots, event) = (&mut self.validator.crds.roots, &params["event"]);
                roots.retain(|root| !params::folders(&event["removed"]).contains(root));
                roots.extend(params::folders(&event["added"]));
                self.distrust_disk();
            }
            "textDocument/didSave"
            | "workspace/didChangeWatchedFiles"
            | "workspace/didChangeConfiguration" => self.distrust_disk(),
            method => match (method, serde_json::from_value(params)) {
                ("textDocument/didOpen", Ok(params)) => self.open(params),
                ("textDocument/didChange", Ok(params)) => self.change(params),
                ("textDocument/didClose", Ok(params)) => self.close(params),
                _ => {}
            },
        }
    }

    pub fn distrust_disk(&mut self) {
        self.validator.distrust_disk();
        self.doubt_all();
    }

    /// Judges the buffers that need it, and gives what the editor does not know yet.
    pub fn news(&mut self) -> Vec<Notification> {
        for (uri, open) in self.open.iter_mut().filter(|it| it.1.freshness != Freshness::Fresh) {
            let findings = diagnostics::findings(&open.buffer, &mut self.validator);
            let old = open.findings.iter().map(|it| &it.diagnostic);
            let is_same = old.eq(findings.iter().map(|it| &it.diagnostic));
            if open.freshness == Freshness::Edited || !is_same {
                self.news.push(publication(uri, open.version, &findings));
            }
            (open.findings, open.freshness) = (findings, Freshness::Fresh);
        }
        std::mem::take(&mut self.news)
    }

    pub fn answer(&mut self, method: &str, params: Json) -> Answer {
        let handle: fn(&mut Session, DocumentParams) -> Answer = match method {
            "textDocument/formatting" => |session, it| session.format(&it, None),
            "textDocument/rangeFormatting" => |session, it| session.format(&it, Some(range(&it)?)),
            "textDocument/codeAction" => Session::code_actions,
            "textDocument/completion" => Session::complete,
            "textDocument/documentSymbol" => Session::symbols,
            "textDocument/definition" => Session::definition,
            _ => return Err(refusal(ErrorCode::MethodNotFound, format!("no method `{method}`"))),
        };
        let params: DocumentParams = serde_json::from_value(params)
            .map_err(|error| refusal(ErrorCode::InvalidParams, error))?;
        if !self.open.contains_key(&params.text_document.uri) {
            return Ok(Json::Null);
        }
        handle(self, params)
    }

    fn open(&mut self, params: DocumentParams) {
        let params::Document { uri, version, text: Some(text) } = params.text_document else {
            return;
        };
        let buffer = match params::path_of(&uri) {
            Some(path) => Buffer::new(path, true, text, self.unit),
            None => Buffer::new(self.name_for_untitled(), false, text, self.unit),
        };
        let open = Open { buffer, version, findings: Vec::new(), freshness: Freshness::Edited };
        self.open.insert(uri.clone(), open);
        self.validator.distrust_disk();
        self.share_crds(&uri);
    }

    fn change(&mut self, params: DocumentParams) {
        let Some(open) = self.open.get_mut(&params.text_document.uri) else { return };
        open.buffer.change(params.content_changes);
        (open.version, open.freshness) = (params.text_document.version, Freshness::Edited);
        self.share_crds(&params.text_document.uri);
    }

    fn close(&mut self, params: DocumentParams) {
        let uri = &params.text_document.uri;
        let Some(open) = self.open.remove(uri) else { return };
        self.news.push(publication(uri, None, &[]));
        if self.validator.crds.drop_unsaved(&open.buffer.path) {
            self.distrust_disk();
        }
    }

    /// One that no other buffer has.
    fn name_for_untitled(&self) -> PathBuf {
        let root = self.validator.crds.roots.first().cloned();
        let folder = root.or(files::current_folder().ok()).unwrap_or_default();
        let mut names = (1..).map(|number| folder.join(format!("untitled-{number}.yaml")));
        names.find(|name| self.opened_as(name).is_none()).unwrap_or_default()
    }

    fn opened_as(&self, path: &Path) -> Option<(&String, &Buffer)> {
        self.open.iter().map(|(uri, open)| (uri, &open.buffer)).find(|it| it.1.path == path)
    }

    fn share_crds(&mut self, uri: &str) {
        let buffer = &self.open[uri].buffer;
        if let Ok(source) = buffer.source()
            && self.validator.crds.set_unsaved(&buffer.path, source.text())
        {
            self.doubt_all();
        }
    }

    fn doubt_all(&mut self) {
        for open in self.open.values_mut() {
            open.freshness = open.freshness.min(Freshness::InDoubt);
        }
    }

    fn format(&self, params: &DocumentParams, range: Option<Range>) -> Answer {
        match formatting::edits(&self.open[&params.text_document.uri].buffer, range) {
            Ok(edits) => Ok(json!(edits)),
            Err(error) => Err(refusal(ErrorCode::RequestFailed, error)),
        }
    }

    fn code_actions(&mut self, params: DocumentParams) -> Answer {
        let is_wanted = |kind: &String| kind.is_empty() || kind == "quickfix";
        if params.context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
            return Ok(json!([]));
        }
        let uri = &params.text_document.uri;
        let Open { buffer, findings, .. } = &self.open[uri];
        Ok(json!(fixes::code_actions(uri, &buffer.lines(), findings, range(&params)?)))
    }

    fn complete(&mut self, params: DocumentParams) -> Answer {
        let buffer = &self.open[&params.text_document.uri].buffer;
        let lines = buffer.lines();
        let cursor = lines.offset(position(&params)?);
        let Ok(file) = buffer.file() else { return Ok(json!([])) };
        let (types, _) = self.validator.crds.types_for(&file);
        let version = LiveValidator::options(&file).version;
        Ok(json!(completion::items(&lines, cursor, &types, version).unwrap_or_default()))
    }

    fn symbols(&mut self, params: DocumentParams) -> Answer {
        let uri = &params.text_document.uri;
        let outline = symbols::outline(&self.open[uri].buffer.lines());
        if self.takes_symbol_trees {
            return Ok(json!(outline));
        }
        let mut flat = Vec::new();
        symbols::flatten(&outline, None, uri, &mut flat);
        Ok(Json::Array(flat))
    }

    fn definition(&mut self, params: DocumentParams) -> Answer {
        let uri = &params.text_document.uri;
        let buffer = &self.open[uri].buffer;
        let lines = buffer.lines();
        let cursor = lines.offset(position(&params)?);
        let Some(tree) = salvage::parse(lines.text, None) else { return Ok(Json::Null) };
        if let Some(span) = definition::anchor(&tree, cursor) {
            return Ok(json!([{"uri": uri, "range": lines.range(span)}]));
        }
        let names = definition::setter_names(&tree, cursor);
        if names.is_empty() {
            return Ok(Json::Null);
        }
        let unsaved = |path: &Path| self.opened_as(path)?.1.source().ok().cloned();
        let sources = pipeline::setter_sources(&buffer.path, &names, &unsaved);
        Ok(sources.iter().filter_map(|(path, place)| self.location(path, place)).collect())
    }

    fn location(&self, path: &Path, place: &crate::text::Position) -> Option<Json> {
        let range_in = |buffer: &Buffer| {
            let lines = buffer.lines();
            let start = lines.offset_of(place);
            lines.range(start..lines.text.floor_char_boundary(start + place.span.len()))
        };
        if let Some((uri, buffer)) = self.opened_as(path) {
            return Some(json!({"uri": uri, "range": range_in(buffer)}));
        }
        let saved = Buffer::new(path.into(), true, files::read(path).ok()?.into_text(), self.unit);
        Some(json!({"uri": params::uri_of(path)?, "range": range_in(&saved)}))
    }
}

fn publication(uri: &str, version: Option<i32>, findings: &[Finding]) -> Notification {
    let diagnostics: Vec<_> = findings.iter().map(|it| &it.diagnostic).collect();
    let mut params = json!({"uri": uri, "diagnostics": diagnostics});
    if let Some(version) = version {
        params["version"] = json!(version);
    }
    Notification { method: "textDocument/publishDiagnostics".to_owned(), params }
}

fn position(params: &DocumentParams) -> Result<Position, lsp_server::ResponseError> {
    params.position.ok_or_else(|| refusal(ErrorCode::InvalidParams, "missing field `position`"))
}

fn range(params: &DocumentParams) -> Result<Range, lsp_server::ResponseError> {
    params.range.ok_or_else(|| refusal(ErrorCode::InvalidParams, "missing field `range`"))
}
