//! Saying why a script failed, without a value from the resources.
//!
//! The interpreter's messages quote their operands, so `r.pop("spec")` would print a whole Secret.
//! Searching a message for the Secret's values would miss one that the script has decoded or cut.
//! So it is the other way round: a message keeps only what is known to be harmless.
//!
//! ```text
//! Key `"spec"` not found in dictionary `{"apiVersion": "v1", "kind": "Secret", "data": …}`
//! Key `"spec"` not found in dictionary `v1/Secret/db`
//! ```

use foldhash::HashSet;
use regex::Regex;
use serde::Deserialize;
use starlark::ErrorKind;
use starlark::environment::Module;
use starlark::values::Value as Object;
use starlark::values::dict::DictRef;

use super::dialect::Script;
use super::modules::UNSUPPORTED;
use super::strings::to_lossy_text;
use crate::text::{Identity, spliced};
use crate::yaml::Value;

/// Why a script gave no items.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ScriptFailure {
    pub message: String,
    /// In the script, from 0.
    pub line: Option<usize>,
}

/// The interpreter's wordings that are worth keeping whole. The first that fits is used, and each of
/// its groups may be a value.
const WORDINGS: [&str; 20] = [
    r"Key `(.*?)` not found in dictionary `(.*)`",
    r"Key `(.*)` was not found",
    r"(?:Element|Substring) '(.*?)' not found in (?:list )?'(.*)'",
    r"`(.*?)` not found in `(.*)`",
    r"Index `(.*)` is out of bound",
    r"Cannot parse `(.*)` as an integer(?: in base \d+)?",
    r"(.*) is not a valid number: (.*)",
    r"ord\(\): (.*) is not a single character string",
    r"Operation `\.(.*)` not supported on type `(.*)`",
    r"Operation `[^`]{1,12}` not supported for types `(.*?)` and `(.*)`",
    r"Operation `[^`]{1,12}` not supported on type `(.*)`",
    r"Object of type `(.*?)` has no attribute `(.*?)`(?:, did you mean `\w+`\?)?",
    r"Type of parameter `\w+` doesn't match, expected `[^`]*`, actual `\w+(?: \(repr: (.*)\))?`",
    r"Missing (?:required |named-only |positional-only )?parameter `\w+`(?: for call to `[\w.]+`)?",
    r"Found \d+ extra positional argument\(s\) for call to [\w.]+",
    r"Wrong number of positional arguments, expected [\w ]+, got \d+",
    r"Unpacked \d+ values but expected \d+",
    r"Execution duration limit of \d+ ticks has been exceeded",
    r"Heap memory limit of \d+ bytes exceeded\.[\w\s,.]*",
    r"the module `(.*?)` is not offered by yamlkeep's built-in Starlark, which has [\w/., ]+",
];

const TYPE_NAMES: &str = "NoneType bool dict float function int list range set string struct tuple";
const HIDDEN: &str = "…";

impl ScriptFailure {
    /// For an error that can quote nothing but the script.
    pub(super) fn in_full(error: &starlark::Error, script: &Script<'_>) -> ScriptFailure {
        let line = lines_of(error, script).last();
        ScriptFailure { message: error.without_diagnostic().to_string(), line }
    }

    /// For an error of a script that ran in `module`, over the ResourceList `input`.
    pub(super) fn without_values<'v>(
        error: &starlark::Error,
        script: &Script<'_>,
        input: &Value,
        module: &Module<'v>,
        items: &[Object<'v>],
    ) -> ScriptFailure {
        let mut failure = ScriptFailure::in_full(error, script);
        // What `fail` says is the author's choice. A `Scope` error comes before the script runs, when
        // its variables cannot be read yet. A `Parser` error is not safe: `int(x)` gives one.
        if matches!(error.kind(), ErrorKind::Fail(_) | ErrorKind::Scope(_)) {
            return failure;
        }
        if failure.message.contains("has no attribute `open_api`") {
            failure.message = format!("`ctx.open_api` {UNSUPPORTED}");
            return failure;
        }
        failure.message = Censor::new(script.source, input, items).rewrite(&failure.message);
        if let Some((variable, resource)) = resource_in_use(error, script, module)
            && !failure.message.contains(&resource)
        {
            failure.message += &format!(" (`{variable}` is {resource})");
        }
        failure
    }

    pub fn to_value(&self) -> Value {
        let line = self.line.map_or_else(Value::null, Value::plain);
        Value::map([("line", line), ("message", Value::string(&self.message))])
    }
}

struct Censor<'a, 'v> {
    /// The names of types, the resources' keys, and the script's own words and strings.
    harmless: HashSet<&'a str>,
    items: &'a [Object<'v>],
}

impl<'a, 'v> Censor<'a, 'v> {
    fn new(script: &'a str, input: &'a Value, items: &'a [Object<'v>]) -> Censor<'a, 'v> {
        let mut harmless: HashSet<&str> = TYPE_NAMES.split(' ').collect();
        harmless.extend(words(script));
        harmless.extend(script.split(['"', '\'']));
        add_keys(input, &mut harmless);
        Censor { harmless, items }
    }

    fn rewrite(&self, message: &str) -> String {
        for wording in WORDINGS {
            let Ok(regex) = Regex::new(&format!("(?s)^{wording}$")) else { continue };
            let Some(groups) = regex.captures(message) else { continue };
            let operands = groups.iter().skip(1).flatten();
            return spliced(message, operands.map(|it| (it.range(), self.shown(it.as_str()))));
        }
        self.harmless_start(message)
    }

    fn shown(&self, operand: &str) -> String {
        if self.harmless.contains(operand.trim_matches('"')) {
            return operand.to_owned();
        }
        if operand.starts_with('{')
            && let Some(&item) = self.items.iter().find(|item| item.to_repr() == operand)
            && let Some(name) = resource_name(item)
        {
            return name;
        }
        HIDDEN.to_owned()
    }

    /// A message of unknown wording, up to the first quote, digit or sign that may start a value.
    fn harmless_start(&self, message: &str) -> String {
        let is_prose = |it: char| it.is_ascii_alphabetic() || " ,.()_".contains(it);
        let mut rest = message.trim_start_matches(is_prose);
        while let Some(quoted) = rest.strip_prefix('`')
            && let Some((word, after)) = quoted.split_once('`')
            && self.harmless.contains(word)
            && !after.starts_with(char::is_alphanumeric)
        {
            rest = after.trim_start_matches(is_prose);
        }
        let start = &message[..message.len() - rest.len()];
        if rest.is_empty() {
            start.to_owned()
        } else if start.is_empty() {
            "an operation failed on a value that is not shown".to_owned()
        } else {
            format!("{} {HIDDEN}", start.trim_end())
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

fn add_keys<'a>(value: &'a Value, keys: &mut HashSet<&'a str>) {
    for (key, child) in value.entries() {
        keys.extend(key.and_then(Value::text));
        add_keys(child, keys);
    }
}

/// The script's lines that led to an error, from the outermost call inwards.
fn lines_of(error: &starlark::Error, script: &Script<'_>) -> impl Iterator<Item = usize> {
    let calls = error.call_stack().frames.iter().filter_map(|frame| frame.location.as_ref());
    calls.chain(error.span()).filter_map(|span| script.line_of(span))
}

/// A global that holds a resource, and that the failing top-level line names: as a rule, the
/// variable of the loop over the items.
fn resource_in_use<'s>(
    error: &starlark::Error,
    script: &Script<'s>,
    module: &Module<'_>,
) -> Option<(&'s str, String)> {
    words(script.source.lines().nth(lines_of(error, script).next()?)?)
        .find_map(|word| Some((word, resource_name(module.get(word)?)?)))
}

fn resource_name(object: Object<'_>) -> Option<String> {
    let text = |map: Object<'_>, key: &str| {
        DictRef::from_value(map)?.get_str(key)?.unpack_str().map(to_lossy_text)
    };
    let metadata = DictRef::from_value(object)?.get_str("metadata")?;
    let identity = Identity {
        api_version: text(object, "apiVersion")?,
        kind: text(object, "kind")?,
        namespace: text(metadata, "namespace").unwrap_or_default(),
        name: text(metadata, "name")?,
    };
    Some(identity.to_string())
}
