//! The child process that runs one script.

use std::io::{Read, Write};

use starlark::PrintHandler;
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension, Module};
use starlark::eval::Evaluator;
use starlark::syntax::AstModule;
use starlark::values::Value as Object;
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::list::ListRef;
use starlark::values::structs::AllocStruct;

use super::convert::{Importer, Typing, export};
use super::dialect::Script;
use super::failure::ScriptFailure;
use super::modules::{Loader, go_built_ins};
use super::spelling;
use crate::edit::to_flow_yaml;
use crate::kpt::functions::confined;
use crate::text::{Report, Result};
use crate::yaml::{self, Reading, Value};

/// Function calls and turns of a loop. A script over thousands of resources takes about a million.
const MOST_OPERATIONS: u64 = 200_000_000;
const MOST_HEAP: usize = 1 << 30;
const MOST_CALLS_DEEP: usize = 200;

/// The collector moves objects, so the list is found again by a name that no script can spell.
const RESOURCE_LIST: &str = "resource list";

/// Reads `[script, ResourceList]` from stdin. Prints a list of the items, or `{error: …}`.
pub fn serve() -> Result<()> {
    confined::enter();
    let failed = |error: std::io::Error| Report::error(error.to_string());
    let mut request = String::new();
    std::io::stdin().read_to_string(&mut request).map_err(failed)?;
    let request = match yaml::parse(request)?.root() {
        Some(root) => Value::of(root, Reading::Kubernetes)?,
        None => Value::null(),
    };
    let [script, list] = request.items() else {
        return Err(Report::error("this command is for yamlkeep's own use"));
    };
    let script = script.text().unwrap_or_default();
    let answer = match evaluate(script, list) {
        Ok(items) => Value::map([("kind", Value::string("ResourceList")), ("items", items)]),
        Err(failure) => Value::map([("error", failure.to_value())]),
    };
    std::io::stdout().write_all(to_flow_yaml(&answer).as_bytes()).map_err(failed)
}

struct Stderr;

impl PrintHandler for Stderr {
    fn println(&self, text: &str) -> starlark::Result<()> {
        writeln!(std::io::stderr(), "{text}").map_err(starlark::Error::new_other)
    }
}

fn evaluate(source: &str, list: &Value) -> Result<Value, ScriptFailure> {
    Module::with_temp_heap(|module| {
        let replaced_methods = set_built_ins(&module)
            .map_err(|error| ScriptFailure { message: error.to_string(), line: None })?;
        let script = Script::new(source, &replaced_methods);
        let ast = script.parse().map_err(|error| ScriptFailure::in_full(&error, &script))?;
        run_in(&module, ast, list).map_err(|error| {
            let items = items_in(&module).and_then(ListRef::from_value);
            let items = items.map(ListRef::content).unwrap_or_default();
            ScriptFailure::without_values(&error, &script, list, &module, items)
        })
    })
}

/// Makes each built-in a variable, since a script may use one and then take its name, as in
/// `list = list(x)`. Gives the names of the methods that are replaced.
fn set_built_ins(module: &Module<'_>) -> starlark::Result<Vec<String>> {
    let heap = module.heap();
    let extensions = [LibraryExtension::SetType, LibraryExtension::StructType];
    let standard = GlobalsBuilder::extended_by(&extensions).build();
    module.frozen_heap().add_reference(standard.heap());
    for (name, value) in standard.iter() {
        module.set(name, value.to_value());
    }
    let go = go_built_ins()?;
    let built_ins = heap.access_owned_frozen_value(&go.get("BUILT_INS")?);
    for name in built_ins.iterate(heap)? {
        module.set(&name.to_str(), built_ins.at(name, heap)?);
    }
    let methods = heap.access_owned_frozen_value(&go.get("REPLACED_METHODS")?);
    Ok(methods.iterate(heap)?.map(Object::to_str).collect())
}

fn run_in(module: &Module<'_>, ast: AstModule, list: &Value) -> starlark::Result<Value> {
    let heap = module.heap();
    let mut importer = Importer { typing: Typing::Core, heap, plain_words: Default::default() };
    let resource_list = importer.object(list)?;
    spelling::remember(module, importer.plain_words);
    // The host's environment is not the script's to see.
    let environment = heap.alloc(AllocDict::EMPTY);
    let ctx = AllocStruct([("resource_list", resource_list), ("environment", environment)]);
    module.set("ctx", heap.alloc(ctx));
    module.set(RESOURCE_LIST, resource_list);

    let mut evaluator = Evaluator::new(module);
    evaluator.set_loader(&Loader);
    evaluator.set_print_handler(&Stderr);
    evaluator.set_max_tick_count(MOST_OPERATIONS)?;
    evaluator.set_max_heap_size(MOST_HEAP)?;
    evaluator.set_max_callstack_size(MOST_CALLS_DEEP)?;
    evaluator.eval_module(ast, &Globals::new())?;

    let items = items_in(module)
        .ok_or_else(|| anyhow::anyhow!("the script removed `items` from ctx.resource_list"))?;
    let mut items = export(items, &spelling::recall(module))?;
    let sent = list.get("items").map(Value::items).unwrap_or_default();
    spelling::restore_letters(&mut items, sent);
    Ok(items)
}

fn items_in<'v>(module: &Module<'v>) -> Option<Object<'v>> {
    DictRef::from_value(module.get(RESOURCE_LIST)?)?.get_str("items")
}
