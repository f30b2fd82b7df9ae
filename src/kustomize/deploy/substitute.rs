//! Flux's `postBuild` variables, and the `${NAME}` that they fill in.
//!
//! Flux prints a resource, substitutes in the text, and reads that as YAML 1.1, so `"${N}"` can
//! become a number. Here the same is done to each scalar by itself, so that the rest keep their
//! origins. What only the cluster knows stays as it is written.

use foldhash::HashMap;
use globset::Glob;

use crate::kustomize::data::{json, raw_text, with_children};
use crate::kustomize::output::{self, Printing};
use crate::text::{MAX_SIZE, Report, Result, ResultTooLarge};
use crate::yaml::{self, Data, Reading, Value};

/// How many expressions may lie inside each other.
const MOST_NESTED: usize = 32;

#[derive(Clone, Default)]
pub struct Variables {
    /// `None` for one that exists, and whose value is encrypted or must not be shown.
    values: HashMap<String, Option<String>>,
    /// Whether the cluster may have others.
    pub is_partial: bool,
}

impl Variables {
    pub fn insert(&mut self, name: &str, value: Option<&str>) {
        self.values.insert(name.to_owned(), value.map(|it| it.replace('\n', "")));
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && !self.is_partial
    }

    pub fn substitute(&self, resource: &Value, warnings: &mut Vec<Report>) -> Result<Value> {
        Ok(self.below(resource, warnings)?.unwrap_or_else(|| resource.clone()))
    }

    fn below(&self, value: &Value, warnings: &mut Vec<Report>) -> Result<Option<Value>> {
        if value.as_read().is_some_and(|origin| !origin.may_hold("$")) {
            return Ok(None);
        }
        if value.as_scalar().is_some() {
            return self.scalar(value, warnings);
        }
        let mut changed = with_children(value, |_, child| self.below(child, warnings))?;
        for (at, (key, _)) in value.pairs().iter().enumerate() {
            if let Some(key) = self.scalar(key, warnings)?
                && let Data::Map(pairs) = changed.get_or_insert_with(|| value.clone()).data_mut()
            {
                pairs[at].0 = Value::string(raw_text(&key)).caused_by(&key);
            }
        }
        Ok(changed)
    }

    fn scalar(&self, scalar: &Value, warnings: &mut Vec<Report>) -> Result<Option<Value>> {
        if !raw_text(scalar).contains("${") && !raw_text(scalar).contains("$$") {
            return Ok(None);
        }
        let printed =
            output::print(&Value::map([("key", scalar.clone())]), Printing::default())?.text;
        let mut expansion =
            Expansion { variables: self, rest: &printed, unset: Vec::new(), depth: 0 };
        let text = expansion.until(&[]).map_err(|error| scalar.locate(error))?.0;
        for name in expansion.unset {
            let warning = scalar.warning(format!(
                "no variable is named `{name}`, which Flux refuses or leaves empty"
            ));
            warnings.push(
                warning
                    .help(format!("write `$${{{name}}}` to keep it"))
                    .suggest(name, self.values.keys().map(String::as_str)),
            );
        }
        let no_yaml = |_| {
            scalar
                .error("with its variables filled in, this is no YAML")
                .help("put quotes inside the variable's value")
        };
        let tree = yaml::parse(&text).map_err(no_yaml)?;
        let node = tree.root().and_then(|root| root.get("key"));
        let value = node
            .map_or(Ok(Value::null()), |it| Value::of(it, Reading::Kubernetes))
            .map_err(no_yaml)?;
        Ok(Some(json::from_yaml_1_1(&value).caused_by(scalar)))
    }
}

struct Expansion<'e> {
    variables: &'e Variables,
    rest: &'e str,
    unset: Vec<&'e str>,
    depth: usize,
}

impl<'e> Expansion<'e> {
    /// Expands up to one of `ends`, and says whether all of that was known.
    fn until(&mut self, ends: &[char]) -> Result<(String, bool)> {
        let (mut text, mut is_known) = (String::new(), true);
        while let Some(character) = self.rest.chars().next().filter(|it| !ends.contains(it)) {
            let start = self.rest;
            if self.eat("${") {
                let value = self.expression()?;
                is_known &= value.is_some();
                text += value.as_deref().unwrap_or(&start[..start.len() - self.rest.len()]);
            } else if (ends.is_empty() || ends.contains(&'/')) && self.eat("$$") {
                text.push('$');
            } else if ends.contains(&'/') && (self.eat("\\/") || self.eat("\\\\")) {
                text += &start[1..2];
            } else {
                text.push(character);
                self.rest = &self.rest[character.len_utf8()..];
            }
            if text.len() > MAX_SIZE {
                return Err(ResultTooLarge.into());
            }
        }
        Ok((text, is_known))
    }

    /// What follows a `${`. `None` if only the cluster can tell.
    fn expression(&mut self) -> Result<Option<String>> {
        let is_length = self.eat("#");
        let length = self
            .rest
            .find(|it: char| !it.is_alphanumeric() && it != '_')
            .unwrap_or(self.rest.len());
        let name;
        (name, self.rest) = self.rest.split_at(length);
        const OPERATORS: [&str; 18] = [
            ":=", ":-", ":?", ":+", "=", ":", "^^", "^", ",,", ",", "##", "#", "%%", "%", "//",
            "/#", "/%", "/",
        ];
        let operator = OPERATORS.into_iter().find(|it| self.eat(it)).unwrap_or_default();
        self.depth += 1;
        if name.is_empty() || self.depth > MOST_NESTED {
            return Err(malformed());
        }
        let separator = if operator == ":" {
            ':'
        } else if operator.starts_with('/') {
            '/'
        } else {
            '}'
        };
        let (first, is_first_known) = if operator.is_empty() {
            (String::new(), true)
        } else {
            self.until(&[separator, '}'])?
        };
        let has_second = separator != '}' && self.eat(separator.encode_utf8(&mut [0; 4]));
        let (second, is_second_known) =
            if has_second { self.until(&['}'])? } else { (String::new(), true) };
        self.depth -= 1;
        if !self.eat("}") || separator == '/' && !has_second {
            return Err(malformed());
        }

        let has_default = OPERATORS[..5].contains(&operator);
        let value = match self.variables.values.get(name) {
            Some(Some(value)) => value.as_str(),
            None if !self.variables.is_partial && has_default => "",
            None if !self.variables.is_partial => {
                self.unset.push(name);
                return Ok(None);
            }
            _ => return Ok(None),
        };
        Ok(match () {
            () if is_length => Some(value.len().to_string()),
            () if has_default && !value.is_empty() => Some(value.to_owned()),
            () if has_default => is_first_known.then_some(first),
            () => (is_first_known && is_second_known)
                .then(|| apply(operator, value, &first, has_second.then_some(&second))),
        })
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }
}

fn malformed() -> Report {
    Report::error("Flux cannot read a `${…}` in this text")
        .help("write `$${`, or annotate the resource with `kustomize.toolkit.fluxcd.io/substitute: disabled`")
}

fn apply(operator: &str, value: &str, first: &str, second: Option<&str>) -> String {
    let (head, tail) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let new = second.unwrap_or_default();
    match operator {
        "^" => head.to_uppercase() + tail,
        "^^" => value.to_uppercase(),
        "," => head.to_lowercase() + tail,
        ",," => value.to_lowercase(),
        ":" => substring(value, first, second).unwrap_or(value).to_owned(),
        "#" | "##" | "%" | "%%" => without_match(value, first, operator).to_owned(),
        "/" => value.replacen(first, new, 1),
        "//" => value.replace(first, new),
        "/#" if !new.is_empty()
            && let Some(rest) = value.strip_prefix(first) =>
        {
            format!("{new}{rest}")
        }
        "/%" if !new.is_empty()
            && let Some(rest) = value.strip_suffix(first) =>
        {
            format!("{rest}{new}")
        }
        _ => value.to_owned(),
    }
}

fn substring<'v>(value: &'v str, start: &str, length: Option<&str>) -> Option<&'v str> {
    let start = match start.parse::<isize>().ok()? {
        from_end @ ..0 => value.len().saturating_add_signed(from_end),
        start => start.unsigned_abs().min(value.len()),
    };
    let length = length.map_or(Some(usize::MAX), |it| it.parse().ok())?;
    value.get(start..start.saturating_add(length).min(value.len()))
}

/// Without the prefix (`#`) or suffix (`%`) that `glob` matches: the shortest, or if doubled the longest.
fn without_match<'v>(value: &'v str, glob: &str, operator: &str) -> &'v str {
    let Ok(glob) = Glob::new(glob).map(|it| it.compile_matcher()) else { return value };
    let cuts =
        value.char_indices().map(|(at, _)| at).chain([value.len()]).map(|at| value.split_at(at));
    let cuts = cuts
        .map(|(head, tail)| if operator.starts_with('#') { (head, tail) } else { (tail, head) });
    let rests = cuts.filter(|(cut, _)| !cut.is_empty() && glob.is_match(cut)).map(|(_, rest)| rest);
    if operator.len() == 2 {
        rests.min_by_key(|it| it.len())
    } else {
        rests.max_by_key(|it| it.len())
    }
    .unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str, is_partial: bool) -> Option<String> {
        let mut variables = Variables { is_partial, ..Variables::default() };
        for (name, value) in [("v", Some("eu-west-1")), ("empty", Some("")), ("hidden", None)] {
            variables.insert(name, value);
        }
        let mut expansion =
            Expansion { variables: &variables, rest: text, unset: Vec::new(), depth: 0 };
        Some(expansion.until(&[]).ok()?.0)
    }

    #[test]
    fn each_form_gives_what_flux_gives() {
        for (text, result) in [
            ("${v} $v $(v) $${v} $$", "eu-west-1 $v $(v) ${v} $"),
            ("${no:=a} ${empty:-${v}} ${v=a} ${no:+a}", "a eu-west-1 eu-west-1 a"),
            (
                "${#v} ${v^} ${v^^} ${v:3} ${v:3:4} ${v:x}",
                "9 Eu-west-1 EU-WEST-1 west-1 west eu-west-1",
            ),
            ("${v#*-} ${v##*-} ${v%-*} ${v%%-*}", "west-1 1 eu-west eu"),
            ("${v/-/.} ${v//-/} ${v/#eu/us} ${v/%1/}", "eu.west-1 euwest1 us-west-1 eu-west-1"),
            ("${no} ${hidden:=a} ${no:=${hidden}}", "${no} ${hidden:=a} ${no:=${hidden}}"),
        ] {
            assert_eq!(expanded(text, false).as_deref(), Some(result));
        }
        assert_eq!(expanded("${no:=a} ${v}", true).as_deref(), Some("${no:=a} eu-west-1"));
        for text in ["${}", "${{ x }}", "${v-a}", "${a.b}", "${v", "${v/a}"] {
            assert_eq!(expanded(text, false), None, "{text}");
        }
    }
}
