//! jq's filters over YAML, for `query` and `edit`. The language is the jaq crates'.
//!
//! What is ours is the value that filters work on. A [`val::Val`] shows a [`Value`] as JSON, as far
//! as a filter looks into it. So what a filter leaves alone costs nothing, keeps its spelling, and can
//! be printed as its own text.

mod anchors;
mod answer;
mod bare_names;
mod builtins;
mod deleting;
mod document;
mod edit;
mod fragments;
mod indexing;
mod items;
mod limits;
mod operators;
mod patterns;
mod updates;
mod val;
mod writing;

use std::cell::RefCell;
use std::sync::Arc;

use jaq_core::load::parse::Def;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars};

pub use answer::{Answer, Form};
pub use builtins::Host;
pub use document::document;

use crate::edit::{Layout, new_document};
use crate::kube::secrets::holds_secret;
use crate::text::{Code, Report, Result};
use crate::yaml::{Document, Tree, Value};
use builtins::{Context, Yaml};
use document::root_of;
use fragments::{Stages, is_fragment};
use val::Val;

/// More of a value than this would bury the rest of an error.
const LONGEST_MESSAGE: usize = 300;

pub struct Filter {
    compiled: jaq_core::Filter<Yaml>,
    variables: Vec<Value>,
    host: Option<Host>,
    stages: Stages,
}

/// What a filter makes of a document.
#[expect(clippy::large_enum_variant, reason = "a box would cost each edit an allocation")]
pub enum Edit {
    /// It gave no result, or found nothing to set or delete.
    Unmatched,
    /// What it set was so already.
    Unchanged,
    Changed(Tree<'static>),
    Deleted,
}

/// What a filter is run on.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Null,
    Document(&'a Arc<Document>),
    /// As one list.
    All(&'a [Arc<Document>]),
}

impl Filter {
    /// With no `host`, the filter can read neither files nor the environment.
    pub fn compile(
        code: &str,
        mut variables: Vec<(String, Value)>,
        host: Option<Host>,
    ) -> Result<Filter> {
        if let Some(host) = &host
            && code.contains("$ENV")
        {
            variables.insert(0, ("ENV".to_owned(), host.environment()));
        }
        let names: Vec<String> = variables.iter().map(|(name, _)| format!("${name}")).collect();
        let (compiled, stages) =
            limits::compiling(code, || Ok((compile(code, &names)?, Stages::of(code))))?;
        // With a text of its own, a variable is printed and copied as a document's parts are.
        let variables = variables.into_iter().map(|(_, value)| {
            document(new_document(&value.restyled(), Layout::default())?, None, 0)?.value()
        });
        Ok(Filter { compiled, variables: variables.collect::<Result<_>>()?, host, stages })
    }

    pub fn query(&self, input: Input<'_>, form: Form) -> Result<Vec<Answer>> {
        let document = if let Input::Document(document) = input { Some(document) } else { None };
        self.run(input, |results| {
            results.map(|result| Answer::of(&result?, document, form)).collect()
        })
    }

    pub fn edit(&self, document: &Arc<Document>, fallback: Layout) -> Result<Edit> {
        self.run(Input::Document(document), |results| {
            let Some(result) = results.next().transpose()? else { return Ok(Edit::Unmatched) };
            if results.next().transpose()?.is_some() {
                return Err(self.stages.refuse_several());
            }
            let root = root_of(document);
            if result.untouched() == Some(root) {
                return Ok(Edit::Unmatched);
            }
            if result.is_deleted_document() && result.node() == Some(root) {
                return Ok(Edit::Deleted);
            }
            let is_meant = self.stages.replaces_document && result.scalar().is_none();
            if !is_meant && is_fragment(&result, document) {
                return Err(self.stages.refuse_fragment(&result));
            }
            Ok(edit::apply(document, &result, fallback)?.map_or(Edit::Unchanged, Edit::Changed))
        })
    }

    /// `finish` takes the results as they come, and is held to the same limits as the filter.
    fn run<T>(
        &self,
        input: Input<'_>,
        finish: impl FnOnce(&mut dyn Iterator<Item = Result<Val>>) -> Result<T>,
    ) -> Result<T> {
        let documents = match input {
            Input::Null => &[],
            Input::Document(document) => std::slice::from_ref(document),
            Input::All(documents) => documents,
        };
        let size = documents.iter().map(|it| it.tree().nodes().len()).sum();
        let outcome = limits::running(size, || {
            let value = match input {
                Input::Null => Val::null(),
                Input::Document(document) => Val::of_root(document)?,
                Input::All(documents) => {
                    documents.iter().map(Val::of_root).collect::<Result<_>>()?
                }
            };
            let file =
                if let Input::Document(it) = input { it.file().map(|file| &**file) } else { None };
            let loaded = &RefCell::default();
            let context =
                Context { lut: &self.compiled.lut, host: self.host.as_ref(), file, loaded };
            let has_secret = || {
                loaded.borrow().iter().chain(documents).any(|it| holds_secret(it.tree().nodes()))
            };
            let variables = Vars::new(self.variables.iter().map(Val::from));
            let results = self.compiled.id.run((Ctx::<Yaml>::new(context, variables), value));
            finish(&mut results.map(|result| result.map_err(|error| failure(error, has_secret()))))
        });
        outcome.map_err(|error| match input {
            Input::Document(document) => document::locate(error.coded(Code::Filter), document),
            _ => error.coded(Code::Filter),
        })
    }
}

fn failure(exception: jaq_core::Exn<'_, Val>, has_secret: bool) -> Report {
    let Ok(error) = exception.get_err() else { return Report::error("the filter halted") };
    if has_secret {
        return Report::error("the filter failed, in words that could show a Secret's values")
            .help("to see them, query `try (FILTER) catch .`");
    }
    let mut message = error.into_val().text();
    if message.len() > LONGEST_MESSAGE {
        let ends = [
            message.floor_char_boundary(LONGEST_MESSAGE / 2),
            message.floor_char_boundary(message.len() - LONGEST_MESSAGE / 2),
        ];
        message.replace_range(ends[0]..ends[1], " … ");
    }
    Report::error(format!("the filter failed: {message}"))
}

fn compile(code: &str, variables: &[String]) -> Result<jaq_core::Filter<Yaml>> {
    let error_at = |part: &str, message: String| {
        // The parser gives the end of the filter as a text that is no part of it.
        let is_inside = code.as_bytes().as_ptr_range().contains(&part.as_ptr());
        let start = if is_inside { load::span(code, part).start } else { code.len() };
        Report::error(message).at(code, start).coded(Code::Filter)
    };
    let (arena, bare_names) = (Arena::default(), bare_names::definitions(code)?);
    let no_filter = || error_at(code, "this is no filter".to_owned());
    let unreadable = |errors: load::Errors<&str, ()>| {
        let expected = |what: &str, at: &str| error_at(at, format!("expected {what}"));
        let first = errors.into_iter().find_map(|(_, error)| match error {
            load::Error::Lex(errors) => errors.first().map(|(it, at)| expected(it.as_str(), at)),
            load::Error::Parse(errors) => errors.first().map(|(it, at)| expected(it.as_str(), at)),
            load::Error::Io(errors) => errors
                .first()
                .map(|(at, _)| error_at(at, "a filter cannot import modules".to_owned())),
        });
        first.unwrap_or_else(no_filter)
    };
    // A loader tells of faults, but lets no one rewrite what it parsed. So the filter becomes a definition.
    Loader::new([]).load(&arena, File { code, path: () }).map_err(unreadable)?;
    let mut body = load::parse(code, |parser| parser.term()).ok_or_else(no_filter)?;
    updates::rewrite(&mut body);
    let mut definitions = builtins::definitions(&bare_names);
    definitions.push(Def { name: "_filter", args: Vec::new(), body });
    let main = File { code: "_filter", path: () };
    let modules = Loader::new(definitions).load(&arena, main).map_err(unreadable)?;
    let compiler = Compiler::default().with_funs(builtins::functions());
    let compiler = compiler.with_global_vars(variables.iter().map(String::as_str));
    compiler.compile(modules).map_err(|errors| {
        let Some((name, what)) = errors.into_iter().flat_map(|(_, errors)| errors).next() else {
            return no_filter();
        };
        let error = error_at(name, format!("there is no {} `{name}`", what.as_str()));
        let jaq_core::compile::Undefined::Filter(count) = what else { return error };
        let known = builtins::names();
        if known.contains(&name) {
            return error_at(name, format!("`{name}` does not take {count} argument(s)"));
        }
        let help = "a text needs double quotes, and so does a key with a dash: `.\"a-b\"`";
        error.help(help).suggest(name, known)
    })
}

#[cfg(test)]
mod tests;
