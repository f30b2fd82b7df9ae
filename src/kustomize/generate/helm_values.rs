//! A chart's `valuesInline`, merged with its values file.

use crate::kustomize::data::{json, raw_text};
use crate::kustomize::kustomization::HelmChart;
use crate::kustomize::layer::Layer;
use crate::kustomize::load::File;
use crate::kustomize::output::{self, Printing};
use crate::kustomize::schema::Schema;
use crate::kustomize::transform::merge::Merger;
use crate::text::{Report, Result};
use crate::yaml::{Data, Kind, Style, Value};

/// What helm is to be given as its first values file.
pub(super) fn text(
    chart: &HelmChart,
    layer: &mut Layer<'_>,
    read_file: impl FnOnce(&mut Layer<'_>) -> Result<File>,
) -> Result<Vec<u8>> {
    let mut inline = json::from_yaml_1_1(&chart.values_inline);
    if inline.is_blank() {
        return Ok(read_file(layer)?.bytes);
    }
    if &*chart.values_merge == "replace" {
        return print(&inline);
    }
    let file = read_file(layer)?;
    let (shown, input) = (file.shown.clone(), file.input()?);
    if input.text().lines().all(crate::text::is_blank_or_comment) {
        let error = Report::error("kustomize cannot merge `valuesInline` into an empty file");
        return Err(error.in_file(shown).help("write `{}` in it"));
    }
    let file = input.documents(&mut Vec::new())?.into_iter().next();
    let mut losses =
        Losses { warnings: &mut layer.log.warnings, is_default: chart.values_file.is_empty() };
    let file =
        file.map_or_else(Value::empty_map, |it| losses.without_aliases(&it, Some(&mut inline)));
    print(&merged(chart, file, inline)?)
}

/// The values of a `file` with the `inline` ones, as the chart's `valuesMerge` has it.
pub fn merged(chart: &HelmChart, file: Value, inline: Value) -> Result<Value> {
    let (weaker, stronger) = match &*chart.values_merge {
        "replace" => return Ok(inline),
        "merge" => (inline, file),
        _ => (file, inline),
    };
    // The merge's own warnings are about resources.
    let merged =
        Merger::new(&Schema::default(), &mut Vec::new()).resource(&unquoted(weaker), &stronger)?;
    Ok(merged.unwrap_or_else(Value::empty_map))
}

/// In a resource, a number that replaces a quoted string becomes a string. Here it does not.
fn unquoted(mut value: Value) -> Value {
    match value.data_mut() {
        Data::Scalar(scalar) if scalar.style != Style::Plain => scalar.style = Style::Any,
        _ => value.children_mut().for_each(|child| *child = unquoted(child.clone())),
    }
    value
}

fn print(values: &Value) -> Result<Vec<u8>> {
    // As on the way to a folder, the values are not printed and read again first.
    let printing = Printing { is_for_folder: true, ..Printing::default() };
    Ok(output::print(values, printing)?.text.into_bytes())
}

struct Losses<'w> {
    warnings: &'w mut Vec<Report>,
    /// Whether the file is the chart's own, from which helm takes back whatever is lost.
    is_default: bool,
}

impl Losses<'_> {
    /// kustomize's merge drops a field that is an alias in the file, from the `inline` values too.
    fn without_aliases(&mut self, value: &Value, mut inline: Option<&mut Value>) -> Value {
        let Some(map) = value.origin().map(|it| it.node()).filter(|_| value.is_map()) else {
            return value.clone();
        };
        let merges_alias =
            map.pairs().any(|(key, it)| key.is_merge_key() && it.kind() == Kind::Alias);
        let mut pairs = Vec::new();
        for (key, child) in value.pairs() {
            let (name, own) = (raw_text(key), map.own(raw_text(key)));
            if own.map_or(!merges_alias, |it| it.kind() != Kind::Alias) {
                let inline = inline.as_deref_mut().and_then(|it| it.get_mut(name));
                pairs.push((key.clone(), self.without_aliases(child, inline)));
                continue;
            }
            let lost = own.and_then(|_| inline.as_deref_mut()?.remove(name));
            if let Some(lost) = lost.as_ref().or(Some(key).filter(|_| !self.is_default)) {
                let message =
                    format!("kustomize drops `{name}`, which the values file gives by an alias");
                self.warnings.push(lost.warning(message).help("set it in `additionalValuesFiles`"));
            }
        }
        value.with_data(Data::Map(pairs))
    }
}
