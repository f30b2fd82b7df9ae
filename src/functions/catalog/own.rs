//! `yamlkeep/fmt` and `yamlkeep/sort`: our own commands as steps of a pipeline.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;

use crate::diagnostic::Result;
use crate::edit::Stream;
use crate::format::{self, KeyOrder, Options, PlaceInFile, Skip, WithOptions};
use crate::functions::{Call, Release};
use crate::krm::Resource;
use crate::sort::{Keys, KindOrder, has_ytt_control, sort_keys};
use crate::syntax::{self, Exemptions, Habits, Node};
use crate::value::{Spanned, deserialize};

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
    rewrite_files(resources, |file| format_file(file, &options))
}

pub fn sort(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let (keys, order) = match data(call) {
        None => (None, KindOrder::new(Vec::new(), Vec::new())),
        Some(data) => call.configured(|_| read_orders(data))?,
    };
    rewrite_files(resources, |file| sort_file(file, keys, &order))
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

/// Hands `rewrite` each file's resources in their order there, bar the files that `fmt` skips.
fn rewrite_files(
    resources: &mut [Resource],
    rewrite: impl Fn(&mut [&mut Resource]) -> Result<()> + Sync,
) -> Result<()> {
    let mut files: BTreeMap<String, Vec<&mut Resource>> = BTreeMap::new();
    for resource in resources {
        files.entry(resource.location.full_path()).or_default().push(resource);
    }
    let outcomes = files.into_par_iter().map(|(_, mut file)| {
        if file.iter().any(|resource| Skip::of(resource.tree()).is_some()) {
            return Ok(());
        }
        file.sort_by_key(|resource| resource.location.index.unwrap_or(usize::MAX));
        drop_exempt(&mut file)?;
        if file.is_empty() { Ok(()) } else { rewrite(&mut file) }
    });
    outcomes.collect::<Vec<Result<()>>>().into_iter().collect()
}

/// Leaves out the resources that a comment in an earlier one exempts, as `# yamlkeep: off` does.
fn drop_exempt(file: &mut Vec<&mut Resource>) -> Result<()> {
    if file.len() < 2 || !file.iter().any(|it| Exemptions::may_start_in(it.text())) {
        return Ok(());
    }
    let whole = syntax::parse_made(Stream::join(file.iter().map(|resource| resource.tree()))?)?;
    let mut markers = whole.documents().iter().map(|document| document.start_marker);
    file.retain(|_| !markers.next().flatten().is_some_and(|at| whole.exemptions().covers(at)));
    Ok(())
}

fn format_file(file: &mut [&mut Resource], options: &Options) -> Result<()> {
    // JSON has rules of its own, which a formatter of YAML would break.
    if file[0].location.path.ends_with(".json") {
        return Ok(());
    }
    let mut habits = Habits::default();
    file.iter().for_each(|resource| habits.absorb(&Habits::of(resource.tree())));
    let (options, count) = (options.settled_by(&habits), file.len());
    for (number, resource) in file.iter_mut().enumerate() {
        let place = PlaceInFile {
            starts_file: resource.location.index.unwrap_or(number) == 0,
            ends_file: number + 1 == count,
        };
        let formatted = format::format_tree(resource.tree(), &options, place);
        **resource = resource.with_tree(formatted.map_err(|error| resource.locate(error))?);
    }
    Ok(())
}

fn sort_file(file: &mut [&mut Resource], keys: Option<Keys>, order: &KindOrder) -> Result<()> {
    if let Some(keys) = keys {
        for resource in file.iter_mut() {
            let sorted = sort_keys(resource.tree(), keys);
            **resource = resource.with_tree(sorted.map_err(|error| resource.locate(error))?);
        }
    }
    if file.iter().any(|resource| has_ytt_control(resource.tree())) {
        return Ok(());
    }

    // The resources trade both their places in the list and their indexes in the file.
    let is_exempt =
        |resource: &Resource| resource.tree().exemptions().covers(resource.root().start());
    let slots: Vec<&mut &mut Resource> = file.iter_mut().filter(|it| !is_exempt(it)).collect();
    let mut sorted: Vec<Resource> = slots.iter().map(|it| Resource::clone(it)).collect();
    sorted.sort_by_cached_key(|resource| order.key(resource.root()));
    let mut next_index = 0;
    for (slot, mut resource) in slots.into_iter().zip(sorted) {
        let index = slot.location.index.unwrap_or(next_index);
        (resource.location.index, next_index) = (Some(index), index + 1);
        **slot = resource;
    }
    Ok(())
}
