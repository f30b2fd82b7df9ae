//! What a cluster holds that Flux consults: sources, and the values of variables.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;

use crate::kustomize::Resource;
use crate::kustomize::data::raw_text;
use crate::kustomize::deploy::{Variables, flux};
use crate::yaml::Value;

const CONSULTED: [&str; 4] = ["ConfigMap", "Secret", "GitRepository", "ArtifactGenerator"];

/// By kind and name.
#[derive(Clone, Default)]
pub struct Holdings(HashMap<(String, String), Vec<Value>>);

impl Holdings {
    pub fn add(&mut self, resources: &[Resource]) {
        for resource in resources.iter().filter(|it| CONSULTED.contains(&&*it.id().kind)) {
            let key = (resource.id().kind.to_string(), resource.id().name.to_string());
            self.0.entry(key).or_default().push(resource.value().clone());
        }
    }

    /// A namespace that is empty has been left to a parent, or to kubectl, and may be any.
    fn get(&self, kind: &str, name: &str, namespace: &str) -> Option<&Value> {
        let namesakes = self.0.get(&(kind.to_owned(), name.to_owned()))?;
        let fits = |wanted: &str| {
            namesakes.iter().find(|it| it.text_at(&["metadata", "namespace"]) == wanted)
        };
        fits(namespace).or_else(|| if namespace.is_empty() { namesakes.first() } else { fits("") })
    }

    /// The address of a Flux Kustomization's GitRepository, without its scheme, user and `.git`.
    pub fn repository_of(&self, object: &Value) -> Option<String> {
        let reference = object
            .at(&["spec", "sourceRef"])
            .filter(|it| it.text_at(&["kind"]) == "GitRepository")?;
        let namespace = reference.get("namespace").or(object.at(&["metadata", "namespace"]));
        let source = self.get(
            "GitRepository",
            reference.text_at(&["name"]),
            namespace.map_or("", raw_text),
        )?;
        Some(plain_address(source.text_at(&["spec", "url"])))
    }

    /// Each generator of the artifact `name`, with each of the copies that fill it.
    fn copies_to(&self, name: &str) -> impl Iterator<Item = (&Value, &Value)> {
        let generators = self.0.iter().filter(|((kind, _), _)| kind == "ArtifactGenerator");
        generators.flat_map(|(_, it)| it).flat_map(move |generator| {
            let artifacts = generator.items_at(&["spec", "artifacts"]).iter();
            let named = artifacts.filter(move |it| it.text_at(&["name"]) == name);
            named.flat_map(|it| it.items_at(&["copy"])).map(move |copy| (generator, copy))
        })
    }

    /// Whether the artifact is whole folders of the repository that Flux was bootstrapped from, none of
    /// which is put below `path`.
    pub fn has_all_of_artifact(&self, name: &str, path: &Path) -> bool {
        let is_plain = |(generator, copy): (&Value, &Value)| {
            let to = Path::new(copy.text_at(&["to"]).trim_start_matches("@artifact/"));
            generator
                .items_at(&["spec", "sources"])
                .iter()
                .all(|it| it.text_at(&["name"]) == "flux-system")
                && copy.text_at(&["from"]).strip_suffix("/**").is_some_and(|it| !it.contains('*'))
                && (to == path || !to.starts_with(path))
        };
        self.copies_to(name).next().is_some() && self.copies_to(name).all(is_plain)
    }

    /// Where in the repository an ArtifactGenerator takes `path` of its artifact `name` from.
    pub fn source_of_artifact(&self, name: &str, path: &Path) -> Option<PathBuf> {
        let sources = self.copies_to(name).filter_map(|(_, copy)| {
            let [from, to] = ["from", "to"]
                .map(|key| copy.text_at(&[key]).split_once('/').map_or("", |(_, path)| path));
            let from = from
                .strip_suffix("**")
                .or(from.strip_suffix('*'))
                .filter(|it| !it.contains('*'))?;
            Some((to.len(), Path::new(from).join(path.strip_prefix(to).ok()?)))
        });
        sources.max().map(|(_, source)| source)
    }

    /// Those of a Flux Kustomization. `None` if it substitutes nothing.
    pub fn variables_of(&self, object: &Value, reveals_secrets: bool) -> Option<Variables> {
        let settings = object.at(&["spec", "postBuild"])?;
        let mut variables = Variables::default();
        for reference in settings.get("substituteFrom").map_or(&[][..], Value::items) {
            let kind = reference.text_at(&["kind"]);
            let Some(provider) = self.get(
                kind,
                reference.text_at(&["name"]),
                object.text_at(&["metadata", "namespace"]),
            ) else {
                variables.is_partial = true;
                continue;
            };
            let is_readable =
                !flux::is_encrypted(provider) && (kind != "Secret" || reveals_secrets);
            for key in ["data", "stringData"] {
                for (name, value) in provider.get(key).map_or(&[][..], Value::pairs) {
                    let text = if kind == "Secret" && key == "data" {
                        decoded(raw_text(value))
                    } else {
                        value.text().map(str::to_owned)
                    };
                    variables.insert(
                        raw_text(name),
                        text.as_deref().filter(|it| is_readable && !it.starts_with("ENC[")),
                    );
                }
            }
        }
        for (name, value) in settings.get("substitute").map_or(&[][..], Value::pairs) {
            variables.insert(raw_text(name), value.text());
        }
        (!variables.is_empty() || settings.text_at(&["substituteStrategy"]) == "Always")
            .then_some(variables)
    }
}

fn decoded(text: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(text.replace('\n', "")).ok()?).ok()
}

pub fn plain_address(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let rest = rest.split_once('@').map_or(rest, |(_, rest)| rest);
    rest.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1).to_lowercase()
}
