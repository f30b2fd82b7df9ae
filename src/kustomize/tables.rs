//! The tables that tell each transformer where its fields are: kustomize's own, and those that
//! `configurations` and `crds` add.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;

use super::config::{Config, Strictness, Text, config};
use super::data::raw_text;
use super::fields::{FieldSpec, Kinds};
use super::kustomization;
use crate::kube::KindOrder;
use crate::text::{Code, Report, Result};
use crate::yaml::Value;

#[derive(Clone, Default)]
pub struct Tables {
    pub name_prefix: Vec<FieldSpec>,
    pub name_suffix: Vec<FieldSpec>,
    pub namespace: Vec<FieldSpec>,
    pub common_labels: Vec<FieldSpec>,
    pub labels: Vec<FieldSpec>,
    pub template_labels: Vec<FieldSpec>,
    pub common_annotations: Vec<FieldSpec>,
    pub images: Vec<FieldSpec>,
    pub replicas: Vec<FieldSpec>,
    pub var_reference: Vec<FieldSpec>,
    /// Kinds, and the fields that name a resource of those.
    pub name_reference: Vec<(Kinds, Vec<FieldSpec>)>,
}

config! {
    pub struct Configuration {
        name_prefix: Vec<kustomization::FieldSpec>,
        name_suffix: Vec<kustomization::FieldSpec>,
        namespace: Vec<kustomization::FieldSpec>,
        common_labels: Vec<kustomization::FieldSpec>,
        labels: Vec<kustomization::FieldSpec>,
        template_labels: Vec<kustomization::FieldSpec>,
        common_annotations: Vec<kustomization::FieldSpec>,
        images: Vec<kustomization::FieldSpec>,
        replicas: Vec<kustomization::FieldSpec>,
        var_reference: Vec<kustomization::FieldSpec>,
        name_reference: Vec<NameReference>,
    }

    pub struct NameReference { group: Text, version: Text, kind: Text, field_specs: Vec<kustomization::FieldSpec> }
}

static DEFAULTS: LazyLock<Arc<Tables>> = LazyLock::new(|| {
    let mut sections = read_sections(include_str!("tables.txt"));
    let mut take = |name: &str| sections.shift_remove(name).unwrap_or_default();
    let mut tables = Tables {
        name_prefix: take("namePrefix"),
        name_suffix: take("nameSuffix"),
        namespace: take("namespace"),
        common_labels: take("commonLabels"),
        labels: Vec::new(),
        template_labels: take("templateLabels"),
        common_annotations: take("commonAnnotations"),
        images: take("images"),
        replicas: take("replicas"),
        var_reference: take("varReference"),
        name_reference: Vec::new(),
    };
    for (heading, specs) in sections.iter().filter(|(name, _)| !name.starts_with('$')) {
        tables
            .name_reference
            .extend(expand(heading).iter().map(|it| (parse_kinds(it), specs.clone())));
    }
    sort(&mut tables.name_reference, |(kinds, _)| kinds);
    Arc::new(tables)
});

impl Tables {
    pub fn defaults() -> Arc<Tables> {
        DEFAULTS.clone()
    }

    /// From a file of `configurations`.
    pub fn read(file: &Value) -> Result<Tables> {
        let file = Configuration::read(file, Strictness::Strict)?;
        let mut name_reference = Vec::new();
        for row in &file.name_reference {
            let kinds = Kinds([&row.group, &row.version, &row.kind].map(|it| (**it).into()));
            name_reference.push((kinds, FieldSpec::of_all(&row.field_specs)?));
        }
        Ok(Tables {
            name_prefix: FieldSpec::of_all(&file.name_prefix)?,
            name_suffix: FieldSpec::of_all(&file.name_suffix)?,
            namespace: FieldSpec::of_all(&file.namespace)?,
            common_labels: FieldSpec::of_all(&file.common_labels)?,
            labels: FieldSpec::of_all(&file.labels)?,
            template_labels: FieldSpec::of_all(&file.template_labels)?,
            common_annotations: FieldSpec::of_all(&file.common_annotations)?,
            images: FieldSpec::of_all(&file.images)?,
            replicas: FieldSpec::of_all(&file.replicas)?,
            var_reference: FieldSpec::of_all(&file.var_reference)?,
            name_reference,
        })
    }

    /// From a file of `crds`, which maps each type's name to its OpenAPI schema.
    pub fn read_crds(file: &Value) -> Result<Tables> {
        if let Some((key, _)) = file.pairs().iter().find(|(_, it)| !it.is_map() && !it.is_null()) {
            let help = "list a CustomResourceDefinition under `resources`";
            return Err(key
                .error("a file of `crds` maps the names of types to their schemas")
                .help(help));
        }
        let mut tables = Tables::default();
        for (name, _) in file.pairs() {
            let name = raw_text(name);
            let properties = properties_of(file, name);
            if ["kind", "apiVersion", "metadata"]
                .iter()
                .all(|it| properties.iter().any(|(key, _)| raw_text(key) == *it))
            {
                let kind = name.rsplit('.').next().unwrap_or_default();
                tables.add_crd_fields(file, &parse_kinds(kind), &mut vec![name], "")?;
            }
        }
        Ok(tables)
    }

    fn add_crd_fields<'f>(
        &mut self,
        file: &'f Value,
        kinds: &Kinds,
        types: &mut Vec<&'f str>,
        above: &str,
    ) -> Result<()> {
        for (key, property) in properties_of(file, types[types.len() - 1]) {
            let path = format!("{above}{}", raw_text(key));
            let extension =
                |name: &str| property.get(&format!("x-kubernetes-{name}")).map(raw_text);
            let tables = [
                ("annotation", &mut self.common_annotations),
                ("label-selector", &mut self.common_labels),
                ("identity", &mut self.name_prefix),
            ];
            for (_, table) in tables.into_iter().filter(|(name, _)| extension(name).is_some()) {
                table.push(FieldSpec::new(kinds.clone(), &path, false));
            }
            if let (Some(version), Some(kind)) =
                (extension("object-ref-api-version"), extension("object-ref-kind"))
            {
                let path = format!("{path}/{}", extension("object-ref-name-key").unwrap_or("name"));
                let named = Kinds(["".into(), version.into(), kind.into()]);
                self.name_reference
                    .push((named, vec![FieldSpec::new(kinds.clone(), &path, false)]));
            }
            let Some(inner) = property.get("$ref").map(raw_text) else { continue };
            if types.contains(&inner) || types.len() > 16 {
                return Err(property
                    .error("these types refer to each other without end")
                    .coded(Code::Limit));
            }
            types.push(inner);
            self.add_crd_fields(file, kinds, types, &format!("{path}/"))?;
            types.pop();
        }
        Ok(())
    }

    /// `self` and then `other`, in order of kinds.
    pub fn merged(&self, other: &Tables, warnings: &mut Vec<Report>) -> Result<Tables> {
        let mut merge = |old: &[FieldSpec], new: &[FieldSpec]| {
            let mut specs = combined(old, new, warnings)?;
            sort(&mut specs, |spec| &spec.kinds);
            Ok::<_, Report>(specs)
        };
        let mut name_reference = self.name_reference.clone();
        for (kinds, specs) in &other.name_reference {
            match name_reference.iter_mut().find(|(old, _)| old == kinds) {
                Some((_, old)) => *old = combined(old, specs, &mut Vec::new())?,
                None => name_reference.push((kinds.clone(), specs.clone())),
            }
        }
        sort(&mut name_reference, |(kinds, _)| kinds);
        Ok(Tables {
            name_prefix: merge(&self.name_prefix, &other.name_prefix)?,
            name_suffix: merge(&self.name_suffix, &other.name_suffix)?,
            namespace: merge(&self.namespace, &other.namespace)?,
            common_labels: merge(&self.common_labels, &other.common_labels)?,
            labels: merge(&self.labels, &other.labels)?,
            template_labels: merge(&self.template_labels, &other.template_labels)?,
            common_annotations: merge(&self.common_annotations, &other.common_annotations)?,
            images: merge(&self.images, &other.images)?,
            replicas: merge(&self.replicas, &other.replicas)?,
            var_reference: merge(&self.var_reference, &other.var_reference)?,
            name_reference,
        })
    }
}

/// `old`, and each of `new` that includes no spec before it. So a narrow spec keeps a wide one out.
pub fn combined(
    old: &[FieldSpec],
    new: &[FieldSpec],
    warnings: &mut Vec<Report>,
) -> Result<Vec<FieldSpec>> {
    let mut specs = old.to_vec();
    for spec in new {
        match specs.iter().find(|it| it.path == spec.path && spec.kinds.include_all(&it.kinds)) {
            None => specs.push(spec.clone()),
            Some(rival) if rival.create != spec.create => {
                let message =
                    format!("two field specs for `{}` disagree about `create`", spec.path);
                let users = if spec.written.is_null() { rival } else { spec };
                return Err(users.written.error(message).coded(Code::Config));
            }
            Some(rival)
                if spec.kinds == Kinds::default()
                    && rival.kinds != spec.kinds
                    && spec.written.is_null() =>
            {
                let message =
                    format!("this turns off kustomize's own `{}` for every other kind", spec.path);
                warnings.push(
                    rival
                        .written
                        .warning(message)
                        .help("remove it: kustomize's own covers this kind too"),
                );
            }
            Some(_) => {}
        }
    }
    Ok(specs)
}

fn sort<T>(rows: &mut [T], kinds: impl Fn(&T) -> &Kinds) {
    static ORDER: LazyLock<KindOrder> = LazyLock::new(|| KindOrder::new(Vec::new(), Vec::new()));
    rows.sort_by_cached_key(|row| ORDER.key_of(&kinds(row).identity()));
}

fn properties_of<'f>(file: &'f Value, type_name: &str) -> &'f [(Value, Value)] {
    let schema =
        ["Schema", "schema"].iter().find_map(|key| file.at(&[type_name, key, "properties"]));
    schema.map_or(&[], Value::pairs)
}

/// The head of `tables.txt` gives its format.
fn read_sections(text: &str) -> IndexMap<&str, Vec<FieldSpec>> {
    let mut sections: IndexMap<&str, Vec<FieldSpec>> = IndexMap::new();
    let mut name = "";
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            name = heading.trim_end_matches(']');
            continue;
        }
        let (line, create) = line.strip_suffix(" +").map_or((line, false), |line| (line, true));
        let (start, paths) = line.rsplit_once(' ').unwrap_or((line, ""));
        let starts = match sections.get(start) {
            Some(specs) => specs.clone(),
            None => {
                expand(start).iter().map(|it| FieldSpec::new(parse_kinds(it), "", create)).collect()
            }
        };
        for path in expand(paths) {
            for start in &starts {
                let path = format!("{}/{path}", start.path);
                let spec =
                    FieldSpec::new(start.kinds.clone(), path.trim_matches('/'), start.create);
                sections.entry(name).or_default().push(spec);
            }
        }
    }
    sections
}

fn expand(text: &str) -> Vec<String> {
    let braces =
        text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = braces else { return vec![text.to_owned()] };
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}

fn parse_kinds(text: &str) -> Kinds {
    let mut parts = text.trim_start_matches('*').rsplit('/');
    let [kind, version, group] = std::array::from_fn(|_| parts.next().unwrap_or_default().into());
    Kinds([group, version, kind])
}
