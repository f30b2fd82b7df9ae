//! The child process that runs one script.

use std::io::{Read, Write};

use starlark::PrintHandler;
use starlark::environment::{GlobalsBuilder, LibraryExtension, Module};
use starlark::eval::Evaluator;
use starlark::syntax::{AstModule, Dialect};
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::structs::AllocStruct;

use super::convert::{Importer, Typing, export};
use super::modules::{Loader, UNSUPPORTED};
use super::spelling;
use crate::diagnostic::{Report, Result};
use crate::edit::to_flow_yaml;
use crate::syntax;
use crate::value::{Reading, Value};

/// Function calls and turns of a loop. A script over thousands of resources takes about a million.
const MOST_STEPS: u64 = 200_000_000;
const MOST_HEAP: usize = 1 << 30;
const MOST_CALLS_DEEP: usize = 200;

/// Reads `[script, ResourceList]` from stdin. Prints a list of the items, or `{error: …}`.
pub fn serve() -> Result<()> {
    limit_memory();
    let failed = |error: std::io::Error| Report::error(error.to_string());
    let mut request = String::new();
    std::io::stdin().read_to_string(&mut request).map_err(failed)?;
    let request = syntax::parse(request)?
        .root()
        .map(|root| Value::of(root, Reading::Kubernetes))
        .transpose()?
        .unwrap_or_else(Value::null);
    let [script, list] = request.items() else {
        return Err(Report::error("this command is for yamlkeep's own use"));
    };
    let script = script.text().unwrap_or_default();
    let answer = match evaluate(script, list) {
        Ok(items) => Value::map([("kind", Value::string("ResourceList")), ("items", items)]),
        Err(error) => Value::map([("error", describe(&error, script))]),
    };
    std::io::stdout().write_all(to_flow_yaml(&answer).as_bytes()).map_err(failed)
}

/// Past this an allocation fails and the process ends, however the memory was asked for.
fn limit_memory() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        const MOST_MEMORY: u64 = 3 << 30;
        let limit = getrlimit(Resource::Data);
        _ = setrlimit(
            Resource::Data,
            Rlimit {
                current: Some(limit.current.map_or(MOST_MEMORY, |it| it.min(MOST_MEMORY))),
                ..limit
            },
        );
        _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    }
}

struct Stderr;

impl PrintHandler for Stderr {
    fn println(&self, text: &str) -> starlark::Result<()> {
        writeln!(std::io::stderr(), "{text}").map_err(starlark::Error::new_other)
    }
}

fn evaluate(script: &str, list: &Value) -> starlark::Result<Value> {
    let dialect = Dialect {
        enable_top_level_stmt: true,
        enable_keyword_only_arguments: true,
        ..Dialect::Standard
    };
    let ast = AstModule::parse("source", script.to_owned(), &dialect)?;
    let globals = GlobalsBuilder::extended_by(&[
        LibraryExtension::Print,
        LibraryExtension::SetType,
        LibraryExtension::StructType,
    ])
    .build();
    Module::with_temp_heap(|module| {
        let heap = module.heap();
        let mut importer = Importer { typing: Typing::Core, heap, plain_words: Default::default() };
        let (sent, list) =
            (list.get("items").map(Value::items).unwrap_or_default(), importer.object(list)?);
        spelling::remember(&module, importer.plain_words);
        // The host's environment is not the script's to see.
        module.set(
            "ctx",
            heap.alloc(AllocStruct([
                ("resource_list", list),
                ("environment", heap.alloc(AllocDict::EMPTY)),
            ])),
        );
        // The collector moves objects, so the list is found again by a name that no script can spell.
        module.set("resource list", list);
        let mut evaluator = Evaluator::new(&module);
        evaluator.set_loader(&Loader);
        evaluator.set_print_handler(&Stderr);
        evaluator.set_max_tick_count(MOST_STEPS)?;
        evaluator.set_max_heap_size(MOST_HEAP)?;
        evaluator.set_max_callstack_size(MOST_CALLS_DEEP)?;
        evaluator.eval_module(ast, &globals)?;
        let items = module
            .get("resource list")
            .and_then(|list| DictRef::from_value(list)?.get_str("items"));
        let items = items
            .ok_or_else(|| anyhow::anyhow!("the script removed `items` from ctx.resource_list"))?;
        let mut items = export(items, &spelling::recall(&module))?;
        spelling::restore_letters(&mut items, sent);
        Ok(items)
    })
}

fn describe(error: &starlark::Error, script: &str) -> Value {
    let line = error.span().map(|span| span.resolve_span().begin.line);
    let message = error.without_diagnostic().to_string();
    let is_while = line
        .and_then(|line| script.lines().nth(line))
        .is_some_and(|line| line.trim_start().starts_with("while"));
    let message = match () {
        () if is_while && message.contains("while") => format!("`while` {UNSUPPORTED}"),
        () if message.contains("`open_api`") => format!("`ctx.open_api` {UNSUPPORTED}"),
        () => message,
    };
    Value::sparse_map([
        ("line", line.map_or_else(Value::null, Value::plain)),
        (
            "unsupported",
            if message.contains(UNSUPPORTED) { Value::plain(true) } else { Value::null() },
        ),
        ("message", Value::string(message)),
    ])
}
