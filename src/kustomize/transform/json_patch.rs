//! JSON patches. kustomize's are RFC 6902's, but that they forgive a missing last key and count
//! negative indexes from the end.

use crate::kustomize::data::{insert, json, raw_text, scalars};
use crate::kustomize::load::Input;
use crate::text::{Allowance, Code, Report, Result};
use crate::yaml::{Data, MAX_DEPTH, Value};

pub struct JsonPatch(Vec<Value>);

impl JsonPatch {
    pub fn read(input: &Input) -> Result<JsonPatch> {
        if input.text().trim_start_matches('\n').starts_with('[')
            && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(input.text())
        {
            let line = crate::text::lines_from(input.text(), 0).nth(error.line().saturating_sub(1));
            let report = Report::error("a patch that starts with `[` must be strict JSON")
                .coded(Code::Syntax);
            return Err(
                input.locate(report.at(input.text(), line.map_or(0, |(start, _)| start)), 0)
            );
        }
        let operations = input.config(&mut Vec::new())?;
        if !operations.is_seq() && !operations.is_null() {
            return Err(operations.error("a JSON patch is a list of operations"));
        }
        Ok(JsonPatch(operations.items().iter().map(json::from_yaml_1_1).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, resource: &Value, warnings: &mut Vec<Report>) -> Result<Value> {
        let mut document = json::there_and_back(resource)?;
        let copied = Allowance::default();
        for operation in &self.0 {
            apply(operation, &mut document, &copied, warnings)?;
        }
        if !document.is_map() {
            return Err(document.error("the patch leaves no resource"));
        }
        Ok(document)
    }
}

fn apply(
    operation: &Value,
    document: &mut Value,
    copied: &Allowance,
    warnings: &mut Vec<Report>,
) -> Result<()> {
    let pointer =
        |key: &str| match operation.get(key).filter(|it| it.as_scalar().is_some() && !it.is_null())
        {
            Some(written) => Ok(Pointer(written)),
            None => Err(operation.error(format!("this operation needs a `{key}`"))),
        };
    let value =
        || operation.get("value").cloned().unwrap_or_else(|| Value::null().caused_by(operation));
    let path = pointer("path")?;
    let is_whole = raw_text(path.0).is_empty();
    match operation.text_at(&["op"]) {
        "add" => path.add(document, value()),
        "remove" => path.remove(document).map(drop),
        "replace" if is_whole => {
            *document = value();
            Ok(())
        }
        "replace" => path.replace(document, value(), warnings),
        "move" => {
            let moved = pointer("from")?.remove(document)?;
            path.add(document, moved)
        }
        "copy" => {
            let copy = pointer("from")?.get(document)?.caused_by(operation);
            json::spend(copied, &copy).map_err(|error| operation.locate(error))?;
            path.add(document, copy)
        }
        "test" => {
            let found = if is_whole { document.clone() } else { path.get(document)? };
            let is_equal = json::to_text(&found, false)? == json::to_text(&value(), false)?;
            if is_equal { Ok(()) } else { Err(operation.error("this test fails")) }
        }
        _ => {
            Err(operation
                .error("`op` must be `add`, `remove`, `replace`, `move`, `copy` or `test`"))
        }
    }
}

struct Pointer<'p>(&'p Value);

impl Pointer<'_> {
    /// The map or list that the pointer ends in, and its last part.
    fn parent<'d>(&self, document: &'d mut Value) -> Result<(&'d mut Value, String)> {
        let unescaped = |part: &str| part.replace("~1", "/").replace("~0", "~");
        let mut parts: Vec<String> = raw_text(self.0).split('/').skip(1).map(unescaped).collect();
        let last = parts.pop().ok_or_else(|| self.0.error("a path starts with `/`"))?;
        if parts.len() > MAX_DEPTH {
            return Err(self.0.error("this path is too deep").coded(Code::Limit));
        }
        let mut parent = document;
        for part in &parts {
            let at = self.existing(parent, part)?;
            parent = child_at(parent, at);
            if parent.as_scalar().is_some() {
                return Err(self.0.error(format!("the resource has no map or list at `{part}`")));
            }
        }
        Ok((parent, last))
    }

    fn existing(&self, parent: &Value, part: &str) -> Result<usize> {
        if parent.is_seq() {
            return self.index(part, parent.items().len());
        }
        let keys = || parent.pairs().iter().map(|(key, _)| raw_text(key));
        let missing = || {
            self.0.error(format!("the resource has no `{part}` on this path")).suggest(part, keys())
        };
        keys().position(|key| key == part).ok_or_else(missing)
    }

    fn index(&self, part: &str, length: usize) -> Result<usize> {
        let index = match part.parse::<isize>() {
            Ok(index @ ..0) => length.checked_add_signed(index),
            Ok(index) => usize::try_from(index).ok(),
            Err(_) => None,
        };
        index
            .filter(|it| *it < length)
            .ok_or_else(|| self.0.error(format!("the list on this path has no item `{part}`")))
    }

    fn get(&self, document: &Value) -> Result<Value> {
        let mut document = document.clone();
        let (parent, last) = self.parent(&mut document)?;
        if parent.is_map() {
            return Ok(parent.get(&last).cloned().unwrap_or_default());
        }
        Ok(parent.items()[self.existing(parent, &last)?].clone())
    }

    fn add(&self, document: &mut Value, value: Value) -> Result<()> {
        let (parent, last) = self.parent(document)?;
        match parent.data_mut() {
            Data::Seq(items) if last == "-" => items.push(value),
            Data::Seq(items) => items.insert(self.index(&last, items.len() + 1)?, value),
            _ => insert(parent, scalars::string(&last).caused_by(self.0), value),
        }
        Ok(())
    }

    fn remove(&self, document: &mut Value) -> Result<Value> {
        let (parent, last) = self.parent(document)?;
        let at = self.existing(parent, &last)?;
        match parent.data_mut() {
            Data::Seq(items) => Ok(items.remove(at)),
            _ => Ok(parent.remove(&last).unwrap_or_default()),
        }
    }

    fn replace(
        &self,
        document: &mut Value,
        value: Value,
        warnings: &mut Vec<Report>,
    ) -> Result<()> {
        let (parent, last) = self.parent(document)?;
        match self.existing(parent, &last) {
            Ok(at) => *child_at(parent, at) = value,
            Err(error) if parent.is_seq() => return Err(error),
            Err(_) => {
                let is_near =
                    |key: &&str| strsim::damerau_levenshtein(key, &last) == 1 && key.len() > 3;
                if let Some(near) =
                    parent.pairs().iter().map(|(key, _)| raw_text(key)).find(is_near)
                {
                    let warning = self
                        .0
                        .warning(format!("there is no `{last}` to replace, so kustomize adds it"));
                    warnings.push(warning.suggest(&last, [near]));
                }
                insert(parent, scalars::string(&last).caused_by(self.0), value);
            }
        }
        Ok(())
    }
}

fn child_at(parent: &mut Value, at: usize) -> &mut Value {
    parent.children_mut().nth(at).expect("the position is that of a child")
}
