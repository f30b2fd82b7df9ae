//! The functions that the modules are written over. Their strings are [a script's](super::strings).

use anyhow::{Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose as alphabets;
use sha2::Digest;
use starlark::collections::SmallMap;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::float::UnpackFloat;
use starlark::values::tuple::UnpackTuple;
use starlark::values::{Heap, Value as Object};

use super::convert::{Typing, from_object, to_object};
use super::printing;
use super::strings::{from_bytes, to_bytes, to_lossy_text, to_text};
use crate::edit::{Layout, to_yaml};
use crate::text::{go_regex, within_limit};
use crate::yaml::{Data, Reading, Value};

#[starlark_module]
pub(super) fn natives(builder: &mut GlobalsBuilder) {
    fn _text(string: &str) -> anyhow::Result<String> {
        to_text(string)
    }

    fn _lossy_text(string: &str) -> anyhow::Result<String> {
        Ok(to_lossy_text(string))
    }

    fn _string(text: &str) -> anyhow::Result<String> {
        Ok(from_bytes(text))
    }

    fn _repr<'v>(value: Object<'v>, heap: Heap<'v>) -> anyhow::Result<String> {
        printing::to_repr(value, heap)
    }

    fn _percent<'v>(
        left: Object<'v>,
        right: Object<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<Object<'v>> {
        match left.unpack_str() {
            Some(template) => Ok(heap.alloc(printing::percent(template, right, heap)?)),
            None => left.percent(right, heap),
        }
    }

    fn _format<'v>(
        #[starlark(require = pos)] template: &str,
        #[starlark(args)] positional: UnpackTuple<Object<'v>>,
        #[starlark(kwargs)] named: SmallMap<&'v str, Object<'v>>,
        heap: Heap<'v>,
    ) -> anyhow::Result<String> {
        printing::format(template, &positional.items, &named, heap)
    }

    fn _yaml_loads<'v>(source: &str, heap: Heap<'v>) -> anyhow::Result<Object<'v>> {
        to_object(&parse(&to_text(source)?)?, Typing::Legacy, heap)
    }

    fn _yaml_dumps(source: Object) -> anyhow::Result<String> {
        let yaml = to_yaml(&with_sorted_keys(from_object(source)?), Layout::default());
        Ok(from_bytes(within_limit(yaml)?))
    }

    fn _is_json(string: &str) -> anyhow::Result<bool> {
        Ok(serde_json::from_str::<serde_json::Value>(string).is_ok())
    }

    fn _json_decode<'v>(string: &str, heap: Heap<'v>) -> anyhow::Result<Object<'v>> {
        let text = to_text(string)?;
        serde_json::from_str::<serde_json::Value>(&text)
            .map_err(|error| anyhow!("this is not valid JSON, {error}"))?;
        to_object(&parse(&text)?, Typing::Core, heap)
    }

    fn _json_string(string: &str) -> anyhow::Result<String> {
        let mut json = serde_json::to_string(&to_text(string)?)?;
        // Any other string goes through Go's own encoder, which makes it safe for HTML.
        if !string.chars().all(|byte| matches!(byte, ' '..='\x7f')) {
            for sign in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
                json = json.replace(sign, &format!("\\u{:04x}", u32::from(sign)));
            }
        }
        Ok(from_bytes(json))
    }

    fn _base64_encode(
        data: &str,
        #[starlark(default = "")] encoding: &str,
    ) -> anyhow::Result<String> {
        Ok(alphabet(encoding)?.encode(to_bytes(data)))
    }

    fn _base64_decode(
        data: &str,
        #[starlark(default = "")] encoding: &str,
    ) -> anyhow::Result<String> {
        Ok(from_bytes(alphabet(encoding)?.decode(data.replace(['\r', '\n'], ""))?))
    }

    fn _md5(string: &str) -> anyhow::Result<String> {
        Ok(hex(&md5::Md5::digest(to_bytes(string))))
    }

    fn _sha1(string: &str) -> anyhow::Result<String> {
        Ok(hex(&sha1::Sha1::digest(to_bytes(string))))
    }

    fn _sha256(string: &str) -> anyhow::Result<String> {
        Ok(hex(&sha2::Sha256::digest(to_bytes(string))))
    }

    /// For each match, where it starts and ends, and its groups.
    fn _matches(pattern: &str, string: &str) -> anyhow::Result<Vec<(usize, usize, Vec<String>)>> {
        let found = |groups: regex::Captures<'_>| {
            let whole = groups.get_match();
            let strings = groups.iter().map(|group| from_bytes(group.map_or("", |it| it.as_str())));
            (whole.start(), whole.end(), strings.collect())
        };
        Ok(compile(pattern)?.captures_iter(&to_text(string)?).map(found).collect())
    }

    fn _replace_matches(pattern: &str, replacement: &str, string: &str) -> anyhow::Result<String> {
        Ok(from_bytes(&*compile(pattern)?.replace_all(&to_text(string)?, to_text(replacement)?)))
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
        "remainder" => x - y * (x / y).round_ties_even(),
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
    go_regex::compile(&to_text(pattern)?).map_err(|error| {
        let drawing = error.to_string();
        let cause = drawing.lines().last().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("this is not a valid regular expression, {cause}")
    })
}

fn parse(text: &str) -> Result<Value> {
    let value = Value::parse(&text.replace("\r\n", "\n"), Reading::Kubernetes);
    Ok(value
        .map_err(|error| anyhow!("this is not valid YAML, {}", error.message))?
        .unwrap_or_default())
}

/// Go's encoders sort keys, and scripts store what they print.
fn with_sorted_keys(mut value: Value) -> Value {
    if let Data::Map(pairs) = value.data_mut() {
        pairs.sort_by(|(one, _), (other, _)| one.text().cmp(&other.text()));
    }
    for child in value.children_mut() {
        *child = with_sorted_keys(std::mem::replace(child, Value::null()));
    }
    value
}

fn alphabet(name: &str) -> Result<base64::engine::GeneralPurpose> {
    match name {
        "" | "standard" => Ok(alphabets::STANDARD),
        "standard_raw" => Ok(alphabets::STANDARD_NO_PAD),
        "url" => Ok(alphabets::URL_SAFE),
        "url_raw" => Ok(alphabets::URL_SAFE_NO_PAD),
        _ => Err(anyhow!("`{name}` is not one of standard, standard_raw, url and url_raw")),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
