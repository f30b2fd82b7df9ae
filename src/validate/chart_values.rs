//! What helm says of a chart's values, by the chart's JSON schema.

use foldhash::HashMap;

use super::{JsonSchema, Rule, Violation};
use crate::text::{Code, Report, Result, Severity};
use crate::yaml::{self, Data, Node, Reading, Value, to_json_under};

pub struct Chart {
    schema: JsonSchema,
    /// The keys below which helm adds the defaults of subcharts, which we do not read.
    subcharts: Vec<String>,
    /// Whether a subchart's values can turn up anywhere.
    imports_values: bool,
}

/// What goes over a chart's defaults.
#[derive(Clone, Copy)]
pub enum Given<'v> {
    /// The defaults are judged alone, and a user may yet add what they lack.
    Nothing,
    /// The cluster has more.
    Some(&'v Value),
    /// `asker` is to blame for what is missing.
    All { values: &'v Value, asker: &'v Value },
}

impl Chart {
    /// `manifest` is its `Chart.yaml`, and `unpacked` are the names in its folder `charts`.
    pub fn new(
        schema: JsonSchema,
        manifest: &Value,
        unpacked: impl Iterator<Item = String>,
    ) -> Chart {
        let listed = manifest.get("dependencies").map_or(&[][..], Value::items);
        let names = listed.iter().filter_map(|it| it.get("alias").or(it.get("name"))?.text());
        Chart {
            schema,
            subcharts: names.map(str::to_owned).chain(unpacked).collect(),
            imports_values: listed.iter().any(|it| it.get("import-values").is_some()),
        }
    }

    pub fn check(&self, defaults: &Value, given: Given<'_>) -> Result<Vec<Report>> {
        let own = match given {
            Given::Nothing => &Value::null(),
            Given::Some(values) | Given::All { values, .. } => values,
        };
        let values = coalesced(defaults, own);
        let tree = yaml::parse_made(to_json_under(Reading::Kubernetes, &values, None))?;
        let Some(root) = tree.root() else { return Ok(Vec::new()) };
        let violations = self.schema.check(root)?;
        Ok(violations.iter().filter_map(|it| self.report(it, &values, own, given)).collect())
    }

    /// `None` if what we cannot see may put it right.
    fn report(
        &self,
        violation: &Violation<'_>,
        values: &Value,
        own: &Value,
        given: Given<'_>,
    ) -> Option<Report> {
        let node = violation.place.value;
        let (key, value) = entry_at(values, node)?;
        let is_own = entry_at(own, node).is_some();
        // More values cannot fix an unknown key, and take nothing from a scalar or a list.
        let is_final = violation.rule == Rule::UnknownField || !value.is_map();
        let field = violation.field().to_string();
        let top_key = field.split(['.', '[']).next().unwrap_or_default();
        let may_gain = self.imports_values || self.subcharts.iter().any(|it| it == top_key);
        let is_placeholder = violation.rule != Rule::UnknownField
            && value.text().is_some_and(|it| it.contains("${"));
        if is_placeholder || may_gain && !is_final {
            return None;
        }

        let mut report =
            violation.report.clone().in_field(field).coded(Code::Rule(Rule::Values.name()));
        report.message = report.message.replace("Kubernetes reads", "helm reads");
        let is_about_key = violation.rule == Rule::UnknownField || value.is_map() || value.is_seq();
        let place = key.filter(|_| is_about_key).unwrap_or(value);
        match given {
            Given::Some(_) if !is_own || !is_final => None,
            Given::Nothing if violation.rule == Rule::Required && !is_final => {
                let help = "`helm lint` fails on it, and each release must give it";
                Some(place.locate(report.with_severity(Severity::Warning).help(help)))
            }
            Given::All { asker, .. } if !is_final && (!is_own || key.is_none()) => {
                Some(asker.locate(report))
            }
            Given::All { asker, .. } if !is_own => Some(
                place.locate(report).related_to(asker.place(), "this leaves the default as it is"),
            ),
            _ => Some(place.locate(report)),
        }
    }
}

/// One values file over another: maps are merged, and all else is replaced.
pub fn merged(weaker: &Value, stronger: &Value) -> Value {
    if !weaker.is_map() || !stronger.is_map() {
        return if stronger.is_null() { weaker } else { stronger }.clone();
    }
    merge_maps(weaker, stronger, |weaker, stronger| match (weaker, stronger) {
        (Some(weaker), Some(stronger)) if !stronger.is_null() => Some(merged(weaker, stronger)),
        _ => stronger.or(weaker).cloned(),
    })
}

/// The same over a chart's defaults, where a null, given or default, removes the default.
fn coalesced(defaults: &Value, given: &Value) -> Value {
    merge_maps(defaults, given, |default, given| match (default, given) {
        (Some(default), _) if given.unwrap_or(default).is_null() => None,
        (Some(default), _) if default.is_map() && given.is_none_or(Value::is_map) => {
            Some(coalesced(default, given.unwrap_or(&Value::null())))
        }
        _ => given.or(default).cloned(),
    })
}

/// `choose` gets what the two have under each key.
fn merge_maps(
    weaker: &Value,
    stronger: &Value,
    choose: impl Fn(Option<&Value>, Option<&Value>) -> Option<Value>,
) -> Value {
    fn by_name(map: &Value) -> HashMap<std::borrow::Cow<'_, str>, &Value> {
        map.pairs().iter().map(|(key, value)| (key.key_name(Reading::Kubernetes), value)).collect()
    }
    let (mut weak, mut strong) = (by_name(weaker), by_name(stronger));
    let mut pairs = Vec::new();
    for (key, _) in stronger.pairs().iter().chain(weaker.pairs()) {
        let name = key.key_name(Reading::Kubernetes);
        pairs.extend(choose(weak.remove(&name), strong.remove(&name)).map(|it| (key.clone(), it)));
    }
    if stronger.is_map() { stronger } else { weaker }.with_data(Data::Map(pairs))
}

/// The key and the value that `root` has where `node` is in its own document.
fn entry_at<'v>(root: &'v Value, node: Node<'_>) -> Option<(Option<&'v Value>, &'v Value)> {
    let Some(parent) = node.parent() else { return Some((None, root)) };
    let (_, collection) = entry_at(root, parent)?;
    let Some(name) = node.key().and_then(Node::scalar) else {
        return collection.items().get(node.place()).map(|item| (Some(item), item));
    };
    let (key, value) =
        collection.pairs().iter().rfind(|(key, _)| key.key_name(Reading::Kubernetes) == name)?;
    Some((Some(key), value))
}
