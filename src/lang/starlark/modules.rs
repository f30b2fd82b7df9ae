//! What a script can `load`, and the built-ins that it starts with. None of it touches files, the
//! network, the clock or the environment.

use anyhow::anyhow;
use starlark::environment::{FrozenModule, GlobalsBuilder, LibraryExtension, Module};
use starlark::eval::{Evaluator, FileLoader};
use starlark::syntax::{AstModule, Dialect};

use super::natives::natives;

pub const UNSUPPORTED: &str = "is not offered by yamlkeep's built-in Starlark";

/// Each module is Starlark itself, over a few native functions.
const MODULES: [(&str, &str); 8] = [
    ("krmfn.star", include_str!("modules/krmfn.star")),
    ("encoding/yaml.star", "yaml = struct(loads = _yaml_loads, dumps = _yaml_dumps)"),
    ("encoding/json.star", include_str!("modules/json.star")),
    ("encoding/base64.star", "base64 = struct(encode = _base64_encode, decode = _base64_decode)"),
    ("encoding/csv.star", include_str!("modules/csv.star")),
    ("re.star", include_str!("modules/re.star")),
    ("hash.star", "hash = struct(md5 = _md5, sha1 = _sha1, sha256 = _sha256)"),
    ("math.star", include_str!("modules/math.star")),
];

pub(super) struct Loader;

impl FileLoader for Loader {
    fn load(&self, path: &str) -> starlark::Result<FrozenModule> {
        let Some((_, source)) = MODULES.iter().find(|(name, _)| *name == path) else {
            return Err(anyhow!(
                "the module `{path}` {UNSUPPORTED}, which has {}",
                MODULES.map(|(name, _)| name).join(", ")
            )
            .into());
        };
        evaluate(path, source)
    }
}

/// The module that has `BUILT_INS` and `REPLACED_METHODS`.
pub(super) fn go_built_ins() -> starlark::Result<FrozenModule> {
    evaluate("go.star", include_str!("modules/go.star"))
}

fn evaluate(path: &str, source: &str) -> starlark::Result<FrozenModule> {
    use LibraryExtension::{Partial, Print, SetType, StructType};
    let globals =
        GlobalsBuilder::extended_by(&[Partial, Print, SetType, StructType]).with(natives).build();
    let dialect = Dialect { enable_keyword_only_arguments: true, ..Dialect::Standard };
    Module::with_temp_heap(|module| {
        let ast = AstModule::parse(path, source.to_owned(), &dialect)?;
        Evaluator::new(&module).eval_module(ast, &globals)?;
        Ok(module.freeze()?)
    })
}
