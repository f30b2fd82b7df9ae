//! Starlark, as the Go interpreter in kpt's catalog has it.

mod convert;
mod dialect;
mod failure;
mod modules;
mod natives;
mod printing;
mod spelling;
mod strings;

use starlark::PrintHandler;
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension, Module};
use starlark::eval::Evaluator;
use starlark::syntax::AstModule;
use starlark::values::Value as Object;
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::list::ListRef;
use starlark::values::structs::AllocStruct;

use self::convert::{Importer, Typing, export};
use self::dialect::Script;
pub use self::failure::ScriptFailure;
pub use self::modules::UNSUPPORTED;
use self::modules::{Loader, go_built_ins};
use crate::yaml::Value;

/// Function calls and turns of a loop. A script over thousands of resources takes about a million.
const MOST_OPERATIONS: u64 = 200_000_000;
const MOST_HEAP: usize = 1 << 30;
const MOST_CALLS_DEEP: usize = 200;

/// The collector moves objects, so the list is found again by a name that no script can spell.
const RESOURCE_LIST: &str = "resource list";

/// Runs a script over the ResourceList `list`, and gives the items that it leaves there.
pub fn evaluate(source: &str, list: &Value, print: fn(&str)) -> Result<Value, ScriptFailure> {
    Module::with_temp_heap(|module| {
        let replaced_methods = set_built_ins(&module)
            .map_err(|error| ScriptFailure { message: error.to_string(), line: None })?;
        let script = Script::new(source, &replaced_methods);
        let ast = script.parse().map_err(|error| ScriptFailure::in_full(&error, &script))?;
        run_in(&module, ast, list, &Printer(print)).map_err(|error| {
            let items = items_in(&module).and_then(ListRef::from_value);
            let items = items.map(ListRef::content).unwrap_or_default();
            ScriptFailure::without_values(&error, &script, list, &module, items)
        })
    })
}

struct Printer(fn(&str));

impl PrintHandler for Printer {
    fn println(&self, text: &str) -> starlark::Result<()> {
        self.0(text);
        Ok(())
    }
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

fn run_in(
    module: &Module<'_>,
    ast: AstModule,
    list: &Value,
    printer: &Printer,
) -> starlark::Result<Value> {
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
    evaluator.set_print_handler(printer);
    evaluator.set_max_tick_count(MOST_OPERATIONS)?;
    evaluator.set_max_heap_size(MOST_HEAP)?;
    evaluator.set_max_callstack_size(MOST_CALLS_DEEP)?;
    evaluator.eval_module(ast, &Globals::new())?;

    let items = items_in(module)
        .ok_or_else(|| anyhow::anyhow!("the script removed `items` from ctx.resource_list"))?;
    Ok(export(items, &spelling::recall(module))?)
}

fn items_in<'v>(module: &Module<'v>) -> Option<Object<'v>> {
    DictRef::from_value(module.get(RESOURCE_LIST)?)?.get_str("items")
}
