//! `yamlkeep/fmt` and `yamlkeep/sort`: our own commands as steps of a pipeline.

use serde::Deserialize;

use crate::edit::sort::Keys;
use crate::format::{Collections, KeyOrder, Options, Rewrite, WithOptions};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, rewrite_files};
use crate::kube::KindOrder;
use crate::text::{Code, Result};
use crate::yaml::{Node, Spanned, deserialize};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SortData {
    keys: Spanned<String>,
    /// Kinds, with commas between them.
    first: String,
    last: String,
}

/// `yamlkeep/fmt` takes the formatter's options and nothing else.
#[derive(Deserialize)]
struct NoFields {}

pub fn format(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let options = match data(call) {
        None => Options::default(),
        Some(data) => call.configured(|_| read_options(data))?,
    };
    let mut reports = rewrite_files(resources, &Rewrite::Format, &options)?;
    // Only KYAML respells values. Other warnings are about what was there before.
    reports.retain(|it| it.code == Code::Skipped || options.collections == Collections::Kyaml);
    call.log.results.extend(reports);
    Ok(())
}

pub fn sort(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let (keys, kinds) = match data(call) {
        None => (None, KindOrder::new(Vec::new(), Vec::new())),
        Some(data) => call.configured(|_| read_orders(data))?,
    };
    let reports = rewrite_files(resources, &Rewrite::Sort { keys, kinds }, &Options::default())?;
    call.log.results.extend(reports.into_iter().filter(|it| it.code == Code::Skipped));
    Ok(())
}

/// The `data` of the step's ConfigMap. Neither stage needs one.
fn data<'a>(call: &Call<'a>) -> Option<Node<'a>> {
    call.config?.root().get("data")
}

fn read_options(data: Node<'_>) -> Result<Options> {
    let settings = deserialize::<WithOptions<NoFields>>(data)?.settings(data)?;
    Options::default().with(settings.iter().map(|(name, value)| (name.as_str(), value.as_str())))
}

fn read_orders(data: Node<'_>) -> Result<(Option<Keys>, KindOrder)> {
    let SortData { keys, first, last } = deserialize(data)?;
    let key_order = match keys.as_str() {
        "" => KeyOrder::Keep,
        word => KeyOrder::parse(word).ok_or_else(|| {
            let message = format!("`keys` takes `k8s` or `alpha`, not `{word}`");
            keys.error(data, message).suggest(word, ["k8s", "alpha"])
        })?,
    };
    let kinds = |list: &str| {
        list.split(',').map(str::trim).filter(|kind| !kind.is_empty()).map(str::to_owned).collect()
    };
    Ok((key_order.order(), KindOrder::new(kinds(&first), kinds(&last))))
}
