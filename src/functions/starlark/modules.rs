//! What a script can `load`. None of it touches files, the network or the environment.

use anyhow::{Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose as alphabets;

use sha2::Digest;
use starlark::environment::{FrozenModule, Globals, GlobalsBuilder, LibraryExtension, Module};
use starlark::eval::{Evaluator, FileLoader};
use starlark::starlark_module;
use starlark::syntax::{AstModule, Dialect};
use starlark::values::float::UnpackFloat;
use starlark::values::{Heap, Value as Object};

use super::convert::{Typing, from_object, to_object};
use crate::edit::{Layout, to_yaml};
use crate::go_regex;
use crate::syntax;
use crate::text::within_limit;
use crate::value::{Data, Reading, Value, to_json};

pub(super) const UNSUPPORTED: &str = "is not offered by yamlkeep's built-in Starlark";

/// Each module is Starlark itself, over the few native functions below.
const MODULES: [(&str, &str); 7] = [
    ("krmfn.star", include_str!("modules/krmfn.star")),
    ("encoding/yaml.star", "yaml = struct(loads = _yaml_loads, dumps = _yaml_dumps)"),
    ("encoding/json.star", include_str!("modules/json.star")),
    ("encoding/base64.star", "base64 = struct(encode = _base64_encode, decode = _base64_decode)"),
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
        let globals: Globals =
            GlobalsBuilder::extended_by(&[LibraryExtension::StructType]).with(natives).build();
        Module::with_temp_heap(|module| {
            Evaluator::new(&module).eval_module(
                AstModule::parse(path, source.to_string(), &Dialect::Standard)?,
                &globals,
            )?;
            Ok(module.freeze()?)
        })
    }
}

#[starlark_module]
fn natives(builder: &mut GlobalsBuilder) {
    fn _yaml_loads<'v>(text: &str, heap: Heap<'v>) -> anyhow::Result<Object<'v>> {
        to_object(&parse(text)?, Typing::Legacy, heap)
    }

    fn _yaml_dumps(value: Object) -> anyhow::Result<String> {
        Ok(within_limit(to_yaml(&with_sorted_keys(from_object(value)?), Layout::default()))?)
    }

    fn _json_decode<'v>(text: &str, heap: Heap<'v>) -> anyhow::Result<Object<'v>> {
        serde_json::from_str::<serde_json::Value>(text)
            .map_err(|error| anyhow!("this is not valid JSON, {error}"))?;
        to_object(&parse(text)?, Typing::Core, heap)
    }

    fn _json_encode(value: Object, indent: u32) -> anyhow::Result<String> {
        let indent = if indent > 0 { Some(indent as usize) } else { None };
        Ok(within_limit(to_json(&with_sorted_keys(from_object(value)?), indent))?)
    }

    fn _base64_encode(
        src: &str,
        #[starlark(default = "standard")] encoding: &str,
    ) -> anyhow::Result<String> {
        Ok(alphabet(encoding)?.encode(src))
    }

    fn _base64_decode(
        src: &str,
        #[starlark(default = "standard")] encoding: &str,
    ) -> anyhow::Result<String> {
        Ok(String::from_utf8(alphabet(encoding)?.decode(src)?)?)
    }

    fn _md5(text: &str) -> anyhow::Result<String> {
        Ok(hex(&md5::Md5::digest(text)))
    }

    fn _sha1(text: &str) -> anyhow::Result<String> {
        Ok(hex(&sha1::Sha1::digest(text)))
    }

    fn _sha256(text: &str) -> anyhow::Result<String> {
        Ok(hex(&sha2::Sha256::digest(text)))
    }

    /// For each match, where it starts and ends, in characters, and its groups.
    fn _matches(pattern: &str, text: &str) -> anyhow::Result<Vec<(u32, u32, Vec<String>)>> {
        let mut offset = 0;
        let mut count = 0;
        let mut characters = |to: usize| {
            count += text[offset..to].chars().count() as u32;
            offset = to;
            count
        };
        let found = |groups: regex::Captures<'_>| {
            let whole = groups.get_match();
            (
                characters(whole.start()),
                characters(whole.end()),
                groups.iter().map(|group| group.map_or("", |it| it.as_str()).to_owned()).collect(),
            )
        };
        Ok(compile(pattern)?.captures_iter(text).map(found).collect())
    }

    fn _replace(
        pattern: &str,
        replacement: &str,
        text: &str,
        count: u32,
    ) -> anyhow::Result<String> {
        Ok(compile(pattern)?.replacen(text, count as usize, replacement).into_owned())
    }

    fn _math(
        name: &str,
        x: UnpackFloat,
        #[starlark(default = UnpackFloat(0.0))] y: UnpackFloat,
    ) -> anyhow::Result<f64> {
        math(name, x.0, y.0).ok_or_else(|| anyhow!("math has no function `{name}`"))
    }
}

fn math(name: &str, x: f64, y: f64) -> Option<f64> {
    Some(match name {
        "acos" => x.acos(),
        "acosh" => x.acosh(),
        "asin" => x.asin(),
        "asinh" => x.asinh(),
        "atan" => x.atan(),
        "atan2" => x.atan2(y),
        "atanh" => x.atanh(),
        "ceil" => x.ceil(),
        "copysign" => x.copysign(y),
        "cos" => x.cos(),
        "cosh" => x.cosh(),
        "degrees" => x.to_degrees(),
        "exp" => x.exp(),
        "fabs" => x.abs(),
        "floor" => x.floor(),
        "hypot" => x.hypot(y),
        "log" => x.ln(),
        "mod" => x % y,
        "pow" => x.powf(y),
        "radians" => x.to_radians(),
        "round" => x.round(),
        "sin" => x.sin(),
        "sinh" => x.sinh(),
        "sqrt" => x.sqrt(),
        "tan" => x.tan(),
        "tanh" => x.tanh(),
        _ => return None,
    })
}

/// The library's error draws the pattern, which may be a resource's value. Its last line is the cause.
fn compile(pattern: &str) -> Result<regex::Regex> {
    go_regex::compile(pattern).map_err(|error| {
        let drawing = error.to_string();
        let cause = drawing.lines().last().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("this is not a valid regular expression, {cause}")
    })
}

fn parse(text: &str) -> Result<Value> {
    let unreadable =
        |error: crate::diagnostic::Report| anyhow!("this is not valid YAML, {}", error.message);
    let tree = syntax::parse(text.replace("\r\n", "\n")).map_err(unreadable)?;
    tree.root()
        .map_or(Ok(Value::null()), |root| Value::of(root, Reading::Kubernetes))
        .map_err(unreadable)
}

/// Go's encoders sort keys, and scripts store what they print.
fn with_sorted_keys(mut value: Value) -> Value {
    if let Data::Map(pairs) = &mut value.data {
        pairs.sort_by(|(one, _), (other, _)| one.text().cmp(&other.text()));
    }
    for child in value.children_mut() {
        *child = with_sorted_keys(std::mem::replace(child, Value::null()));
    }
    value
}

fn alphabet(name: &str) -> Result<base64::engine::GeneralPurpose> {
    match name {
        "standard" => Ok(alphabets::STANDARD),
        "standard_raw" => Ok(alphabets::STANDARD_NO_PAD),
        "url" => Ok(alphabets::URL_SAFE),
        "url_raw" => Ok(alphabets::URL_SAFE_NO_PAD),
        _ => Err(anyhow!("`{name}` is not one of standard, standard_raw, url and url_raw")),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
