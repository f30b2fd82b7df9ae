//! The entries of `configMapGenerator` and `secretGenerator`.

use std::path::Path;

use super::draft::{Draft, field_mut, items_mut, items_of, remove_items, text_of};
use super::lists::Missing;
use super::paths;
use crate::kustomize::config::{Config, Strictness, Text};
use crate::kustomize::kustomization::{Generator, Kustomization};
use crate::kustomize::load::Disk;
use crate::kustomize::{Builder, Loaded, Options};
use crate::text::{Report, Result};
use crate::yaml::Value;

/// Which generator is meant.
pub struct Wanted<'w> {
    /// The key of its list.
    pub list: &'static str,
    pub name: &'w str,
    pub namespace: &'w str,
}

/// What `add` gives a generator. What is not given is empty.
#[derive(Default)]
pub struct NewSources<'s> {
    pub literals: &'s [String],
    /// Each is `[KEY=]PATTERN`.
    pub files: &'s [String],
    pub env_file: &'s str,
    pub behavior: &'s str,
    /// Only a new entry takes this.
    pub secret_type: &'s str,
    pub disables_hash: bool,
}

impl Wanted<'_> {
    fn is(&self, entry: &Value) -> bool {
        let namespaces = [self.namespace, text_of(entry, "namespace")];
        let [wanted, own] = namespaces.map(|it| if it.is_empty() { "default" } else { it });
        text_of(entry, "name") == self.name && wanted == own
    }

    fn absence(&self) -> String {
        let namespace = if self.namespace.is_empty() { "default" } else { self.namespace };
        format!("`{}` has no `{}` in the namespace `{namespace}`", self.list, self.name)
    }
}

impl Draft {
    pub fn add_generator(&mut self, wanted: &Wanted<'_>, new: &NewSources<'_>) -> Result<()> {
        let files = self.expand_files(new.files)?;
        let envs = Vec::from_iter((!new.env_file.is_empty()).then(|| new.env_file.to_owned()));
        let sources = [("literals", new.literals), ("files", &files[..]), ("envs", &envs[..])];
        if sources.iter().all(|(_, texts)| texts.is_empty()) {
            return Err(Report::error("there is nothing to add")
                .help("give --from-literal, --from-file or --from-env-file"));
        }
        let entries = items_mut(&mut self.root, wanted.list);
        let at = entries.iter().position(|it| wanted.is(it)).unwrap_or_else(|| {
            let texts =
                [("name", wanted.name), ("namespace", wanted.namespace), ("type", new.secret_type)];
            entries.push(Value::sparse_map(texts.map(|(key, text)| (key, Value::string(text)))));
            entries.len() - 1
        });
        let entry = &mut entries[at];
        if !new.behavior.is_empty() {
            *field_mut(entry, "behavior") = Value::string(new.behavior);
        }
        for (key, texts) in sources.iter().filter(|(_, texts)| !texts.is_empty()) {
            items_mut(entry, key).extend(texts.iter().map(|it| Value::string(it.as_str())));
        }
        if new.disables_hash {
            *field_mut(field_mut(entry, "options"), "disableNameSuffixHash") = Value::plain(true);
        }
        check_sources(entry, &self.path)
    }

    /// Each of `literals` is `KEY=VALUE`, for a key that is there.
    pub fn set_generator(
        &mut self,
        wanted: &Wanted<'_>,
        literals: &[String],
        new_namespace: &str,
    ) -> Result<()> {
        if literals.is_empty() && new_namespace.is_empty() {
            let error = Report::error("there is nothing to set");
            return Err(error.help("give --from-literal or --new-namespace"));
        }
        let Some(at) = items_of(&self.root, wanted.list).iter().position(|it| wanted.is(it)) else {
            return Err(self.error(wanted.absence()));
        };
        let entry = &mut items_mut(&mut self.root, wanted.list)[at];
        for literal in literals {
            let Some((key, _)) = literal.split_once('=') else {
                return Err(Report::error("a literal must be `KEY=VALUE`"));
            };
            let has_key =
                |it: &Value| it.text().is_some_and(|it| it.split('=').next() == Some(key));
            let Some(place) = items_of(entry, "literals").iter().position(has_key) else {
                let error = Report::error(format!("`{}` has no literal `{key}`", wanted.name));
                return Err(error.in_file(&self.path));
            };
            // With its origin, it is known to be the same item.
            let old = &mut items_mut(entry, "literals")[place];
            *old = Value::string(literal.as_str()).caused_by(old);
        }
        if !new_namespace.is_empty() {
            *field_mut(entry, "namespace") = Value::string(new_namespace);
        }
        Ok(())
    }

    /// It is enough that one of them is there.
    pub fn remove_generators(
        &mut self,
        list: &'static str,
        names: &[String],
        namespace: &str,
    ) -> Result<()> {
        let all = names.iter().map(|name| Wanted { list, name, namespace });
        let absent: Vec<_> =
            all.filter(|wanted| !remove_items(&mut self.root, list, |it| wanted.is(it))).collect();
        if let Some(first) = absent.first().filter(|_| absent.len() == names.len()) {
            return Err(self.error(first.absence()));
        }
        absent.iter().for_each(|it| self.note(it.absence()));
        Ok(())
    }

    fn expand_files(&mut self, sources: &[String]) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for source in sources {
            let (key, pattern) = source.split_at(source.find('=').map_or(0, |at| at + 1));
            let found = paths::expand(pattern)?;
            if found.is_empty() {
                let missing = if key.is_empty() { Missing::Skipped } else { Missing::Refused };
                self.tell_of_no_match(pattern, missing)?;
            }
            files.extend(found.iter().map(|path| format!("{key}{path}")));
        }
        Ok(files)
    }
}

/// Runs the generator by itself, which finds a repeated key or a file that cannot be read.
fn check_sources(entry: &Value, file: &Path) -> Result<()> {
    let mut generator = Generator::read(entry, Strictness::Strict)?;
    generator.behavior = Text::default();
    generator.options.disable_name_suffix_hash = true;
    let builder = Builder::new(Options::default(), Disk::default())?;
    let folder = builder.loader().root(Path::new("."))?;
    let kustomization = Kustomization { secret_generator: vec![generator], ..Default::default() };
    let loaded =
        Loaded { kustomization, file: folder.real.join(file), folder, warnings: Vec::new() };
    builder.build_loaded(&loaded).map(drop)
}
