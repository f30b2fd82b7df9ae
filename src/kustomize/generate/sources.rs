//! A ConfigMap or a Secret from its env files, literals and files.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;

use crate::kustomize::config::{Pairs, Text};
use crate::kustomize::data::{insert, scalars};
use crate::kustomize::kustomization::{Generator, GeneratorOptions};
use crate::kustomize::layer::Layer;
use crate::kustomize::resource::Resource;
use crate::text::{Report, Result};
use crate::yaml::{Data, Value};

/// kustomize stops reading an env file at a line of this length.
const LONGEST_ENV_LINE: usize = 64 << 10;
const BASE64_LINE: usize = 70;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Made {
    ConfigMap,
    Secret,
}

/// Each key with its bytes, and the entry that gave them.
#[derive(Default)]
struct Contents(IndexMap<String, (Vec<u8>, Value)>);

pub fn make(
    made: Made,
    generator: &Generator,
    global: &GeneratorOptions,
    layer: &mut Layer<'_>,
) -> Result<Resource> {
    if generator.name.is_empty() {
        return Err(generator.written.error("a generator needs a `name`"));
    }
    let cause = &generator.written;
    let word = |text: &str| Value::string(text).caused_by(cause);
    let new_map = || Value::empty_map().caused_by(cause);
    let own = &generator.options;

    let mut metadata = new_map();
    for (key, text) in [("name", &generator.name), ("namespace", &generator.namespace)] {
        if !text.is_empty() {
            insert(&mut metadata, word(key), text.0.clone());
        }
    }
    for (key, pairs) in [
        ("labels", [&global.labels, &own.labels]),
        ("annotations", [&global.annotations, &own.annotations]),
    ] {
        let mut map = new_map();
        for (key, text) in pairs.into_iter().flat_map(|Pairs(pairs)| pairs) {
            insert(&mut map, Value::plain(key).caused_by(&key.0), text.0.clone());
        }
        if !map.is_blank() {
            insert(&mut metadata, word(key), map);
        }
    }

    let mut root = new_map();
    insert(&mut root, word("apiVersion"), word("v1"));
    insert(
        &mut root,
        word("kind"),
        word(if made == Made::Secret { "Secret" } else { "ConfigMap" }),
    );
    insert(&mut root, word("metadata"), metadata);
    let [data, binary_data] = Contents::of(generator, layer)?.into_pairs(made);
    for (key, pairs) in [("data", data), ("binaryData", binary_data)] {
        if !pairs.is_empty() || made == Made::Secret && key == "data" {
            insert(&mut root, word(key), Value::from(Data::Map(pairs)).caused_by(cause));
        }
    }
    if made == Made::Secret {
        insert(&mut root, word("type"), generator.r#type.or(&Text(word("Opaque"))).0.clone());
    }
    if global.immutable || own.immutable {
        let options = if own.immutable { &own.written } else { &global.written };
        insert(&mut root, word("immutable"), Value::plain(true).caused_by(options));
    }

    let mut resource = layer.resource(root);
    let has_hash = !global.disable_name_suffix_hash && !own.disable_name_suffix_hash;
    resource.bookkeeping.hash_asked_by = has_hash.then(|| generator.name.0.clone());
    Ok(resource)
}

impl Contents {
    fn of(generator: &Generator, layer: &mut Layer<'_>) -> Result<Contents> {
        let mut contents = Contents::default();
        for path in
            generator.envs.iter().chain([&generator.env].into_iter().filter(|it| !it.is_empty()))
        {
            contents.add_env_file(path, layer)?;
        }
        for literal in &generator.literals {
            let Some((key, value)) = literal.split_once('=').filter(|(key, _)| !key.is_empty())
            else {
                return Err(literal.error("a literal must be `KEY=VALUE`"));
            };
            contents.add(key, unquoted(value).into(), literal)?;
        }
        for entry in &generator.files {
            let (key, path) = match entry.split('=').collect::<Vec<_>>()[..] {
                [path] => (path.rsplit('/').next().unwrap_or(path), path),
                [key, path] if !key.is_empty() && !path.is_empty() => (key, path),
                _ => {
                    return Err(
                        entry.error("a file must be `PATH` or `KEY=PATH`, with no other `=`")
                    );
                }
            };
            contents.add(key, layer.read(&entry.with(path))?.bytes, entry)?;
        }
        Ok(contents)
    }

    /// No report shows a line of the file, which may be a password.
    fn add_env_file(&mut self, path: &Text, layer: &mut Layer<'_>) -> Result<()> {
        let file = layer.read(path)?;
        let mut has_warned = false;
        for (at, line) in file.bytes.split(|byte| *byte == b'\n').enumerate() {
            let here = |report: Report| report.in_file(&file.shown).on_line(at + 1);
            if line.len() >= LONGEST_ENV_LINE {
                layer.warn(here(Report::warning(
                    "kustomize stops reading at this line, which is 64 KiB or longer",
                )));
                break;
            }
            let line = str::from_utf8(line)
                .map_err(|_| here(Report::error("an env file must be UTF-8")))?;
            let line = line.strip_prefix('\u{feff}').filter(|_| at == 0).unwrap_or(line);
            let line = line.strip_suffix('\r').unwrap_or(line).trim_start();
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            if key.is_empty() || key.starts_with('#') {
                continue;
            }
            if !has_warned && (key.starts_with("export ") || unquoted(value) != value) {
                layer.warn(here(Report::warning(
                    "kustomize keeps an env file's quotes in the value, and `export` in the key",
                )));
                has_warned = true;
            }
            self.add(key, value.into(), path)?;
        }
        Ok(())
    }

    fn add(&mut self, key: &str, bytes: Vec<u8>, entry: &Text) -> Result<()> {
        match self.0.insert(key.to_owned(), (bytes, entry.0.clone())) {
            Some((_, first)) => Err(entry
                .error(format!("the generator has the key `{key}` twice"))
                .related_to(first.place(), "the first is here")),
            None => Ok(()),
        }
    }

    /// Those of `data`, and those of `binaryData`.
    fn into_pairs(self, made: Made) -> [Vec<(Value, Value)>; 2] {
        let (mut data, mut binary_data) = (Vec::new(), Vec::new());
        for (key, (bytes, entry)) in self.0 {
            let (pairs, text) = match (made, str::from_utf8(&bytes)) {
                (Made::ConfigMap, Ok(text)) => (&mut data, scalars::string(text)),
                (Made::ConfigMap, Err(_)) => (&mut binary_data, base64_lines(&bytes)),
                (Made::Secret, _) => (&mut data, base64_lines(&bytes)),
            };
            pairs.push((Value::plain(key).caused_by(&entry), text.caused_by(&entry)));
        }
        [data, binary_data]
    }
}

fn unquoted(text: &str) -> &str {
    ['"', '\'']
        .iter()
        .find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

fn base64_lines(bytes: &[u8]) -> Value {
    let encoded = BASE64_STANDARD.encode(bytes);
    if encoded.len() < BASE64_LINE {
        return scalars::string(&encoded);
    }
    let starts = (0..encoded.len()).step_by(BASE64_LINE);
    let lines =
        starts.flat_map(|start| [&encoded[start..encoded.len().min(start + BASE64_LINE)], "\n"]);
    Value::string(lines.collect::<String>())
}
