//! `yamlkeep/fmt` and `yamlkeep/sort`: our own commands as steps of a pipeline.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::diagnostic::Result;
use crate::format::{self, DocumentStart, KeyOrder, Options, Outcome};
use crate::functions::{Call, Release};
use crate::krm::{Resource, expect_keys, string_map, text_field};
use crate::sort::{KindOrder, has_ytt_control, sort_keys};
use crate::syntax::{self, Exemptions, Habits, Node};

fn data<'a>(call: &Call<'a>) -> Option<Node<'a>> {
    call.config?.root().get("data")
}

/// The indexes of each file's resources.
fn by_file(resources: &[Resource]) -> Vec<Vec<usize>> {
    let mut files: HashMap<String, Vec<usize>> = HashMap::default();
    resources.iter().enumerate().for_each(|(index, resource)| {
        files.entry(resource.location.full_path()).or_default().push(index)
    });
    let mut files: Vec<Vec<usize>> = files.into_values().collect();
    files.iter_mut().for_each(|file| {
        file.sort_by_key(|&index| resources[index].location.index.unwrap_or(usize::MAX))
    });
    files.sort();
    files
}

pub fn format(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let options = match data(call) {
        None => Options::default(),
        Some(data) => call.configured(|_| Options::default().with_map(data, &[]))?,
    };
    let format_file = |file: &Vec<usize>| {
        let mut habits = Habits::default();
        file.iter().for_each(|&index| habits.absorb(&Habits::of(resources[index].tree())));
        let options = options.settled_by(&habits);
        let formatted = file.iter().enumerate().map(|(place, &index)| {
            let resource = &resources[index];
            let is_first = resource.location.index.unwrap_or(place) == 0;
            let document_start =
                if is_first { options.document_start } else { DocumentStart::Keep };
            let has_next = place + 1 < file.len();
            let formatted = format::format_part(
                resource.text(),
                &Options { document_start, ..options },
                !has_next,
            )
            .map_err(|error| resource.locate(error))?;
            Ok(match formatted.outcome {
                Outcome::Changed(text) => {
                    Some((index, resource.with_tree(Some(syntax::parse(text)?))))
                }
                _ => None,
            })
        });
        formatted.collect::<Result<Vec<_>>>()
    };
    // JSON has rules of its own, which a formatter of YAML would break.
    let files = by_file(resources)
        .into_par_iter()
        .filter(|file| !resources[file[0]].location.path.ends_with(".json"));
    let formatted: Vec<Result<_>> = files.map(|file| format_file(&file)).collect();
    for (index, resource) in
        formatted.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().flatten()
    {
        resources[index] = resource;
    }
    Ok(())
}

pub fn sort(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let (keys, order) = match data(call) {
        None => (None, KindOrder::new(Vec::new(), Vec::new())),
        Some(data) => call.configured(|_| {
            expect_keys(data, "the config", &["keys", "first", "last"])?;
            let kinds = |key: &str| {
                text_field(data, key).map(|list| {
                    list.split(',')
                        .map(|kind| kind.trim().to_owned())
                        .filter(|kind| !kind.is_empty())
                        .collect()
                })
            };
            let keys = string_map(Some(data))?
                .into_iter()
                .find(|(key, _)| key == "keys")
                .map_or("keep".to_owned(), |(_, keys)| keys);
            let keys = KeyOrder::parse(&keys).ok_or_else(|| {
                data.get("keys")
                    .unwrap_or(data)
                    .error(format!("`keys` takes `k8s` or `alpha`, not `{keys}`"))
            })?;
            Ok((keys.order(), KindOrder::new(kinds("first")?, kinds("last")?)))
        })?,
    };
    let is_ours = |resource: &Resource| {
        !resource.tree().is_encrypted() && !Exemptions::of(resource.tree()).whole_file
    };
    for file in by_file(resources) {
        if !file.iter().all(|&index| is_ours(&resources[index])) {
            continue;
        }
        for (keys, &index) in
            keys.iter().flat_map(|keys| file.iter().map(move |index| (*keys, index)))
        {
            let resource = &resources[index];
            resources[index] = resource.with_tree(
                sort_keys(resource.tree(), keys, &Exemptions::of(resource.tree()))
                    .map_err(|error| resource.locate(error))?,
            );
        }
        if file.iter().any(|&index| has_ytt_control(resources[index].tree())) {
            continue;
        }
        // The resources trade both their places in the list and their indexes in the file.
        let mut sorted: Vec<Resource> =
            file.iter().map(|&index| resources[index].clone()).collect();
        sorted.sort_by_cached_key(|resource| order.key(resource.root()));
        let mut last_index = None;
        for (&slot, mut resource) in file.iter().zip(sorted) {
            last_index = resources[slot]
                .location
                .index
                .or(Some(last_index.map_or(0, |last: usize| last + 1)));
            resource.location.index = last_index;
            resources[slot] = resource;
        }
    }
    Ok(())
}
