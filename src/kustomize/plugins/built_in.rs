//! Configs with `apiVersion: builtin`, which reach kustomize's own steps with no default tables.

use crate::kustomize::config::{Config, Pairs, Strictness, Text, config, unknown_keys};
use crate::kustomize::data::json;
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::generate::{self, Made, helm};
use crate::kustomize::kustomization::{
    self, Generator, HelmChart, HelmGlobals, Image, Metadata, Patch, Replacement, Replicas,
};
use crate::kustomize::layer::Layer;
use crate::kustomize::resource::Resource;
use crate::kustomize::transform::names::{self, Affix, Namespacing, Subjects};
use crate::kustomize::transform::value_add::{self, ValueAdd};
use crate::kustomize::transform::{images, labels, patches, replacements, replicas};
use crate::text::{Report, Result, Severity};
use crate::yaml::Value;

config! {
    /// The fields of all the plugins that are not those of a kustomization's entry.
    pub struct Fields {
        metadata: Metadata,
        field_specs: Option<Vec<kustomization::FieldSpec>>,
        unset_only: bool,
        set_role_binding_subjects: Text,
        prefix: Text,
        suffix: Text,
        labels: Pairs,
        annotations: Pairs,
        image_tag: Image,
        replica: Replicas,
        paths: Vec<Text>,
        patches: Text,
        json_op: Text,
        replacements: Vec<Replacement>,
        cloud: Text,
        kubernetes_service: Metadata,
        service_account: GoogleAccount,
    }

    pub struct GoogleAccount { name: Text, project_id: Text }
}

/// Each resource that the config makes, with its `behavior`.
pub fn generate(config: &Resource, layer: &mut Layer<'_>) -> Result<Vec<(Resource, Text)>> {
    if config.id().kind == helm::PLUGIN {
        return inflate_chart(config, layer);
    }
    let (value, fields) = read(config, layer)?;
    let made = match &*config.id().kind {
        "ConfigMapGenerator" => Made::ConfigMap,
        "SecretGenerator" => Made::Secret,
        "IAMPolicyGenerator" => {
            return Ok(vec![(layer.resource(service_account(&fields)?), Text::default())]);
        }
        _ => return Err(unknown(config, "generator")),
    };
    let mut generator = Generator::read(&value, Strictness::Lenient)?;
    generator.name = generator.name.or(&fields.metadata.name).clone();
    generator.namespace = generator.namespace.or(&fields.metadata.namespace).clone();
    Ok(vec![(generate::make(made, &generator, &Default::default(), layer)?, generator.behavior)])
}

fn inflate_chart(config: &Resource, layer: &mut Layer<'_>) -> Result<Vec<(Resource, Text)>> {
    let value = json::as_list_item(config.value())?;
    let known =
        [&["api_version", "kind", "metadata"], HelmChart::FIELDS, HelmGlobals::FIELDS].concat();
    layer
        .log
        .warnings
        .extend(unknown_keys(&value, &known).map(|it| it.with_severity(Severity::Warning)));
    let chart = HelmChart::read(&value, Strictness::Lenient)?;
    let resources =
        helm::inflate(&chart, &HelmGlobals::read(&value, Strictness::Lenient)?, "", layer)?;
    Ok(resources.into_iter().map(|it| (it, Text::default())).collect())
}

pub fn transform(config: &Resource, layer: &mut Layer<'_>) -> Result<()> {
    let (value, fields) = read(config, layer)?;
    let specs = FieldSpec::of_all(fields.field_specs.as_deref().unwrap_or_default())?;
    let kind = config.id().kind.as_str();
    match kind {
        "NamespaceTransformer" if fields.metadata.namespace.is_empty() => Ok(()),
        "NamespaceTransformer" => {
            names::set_namespace(&fields.metadata.namespace, &specs, namespacing(&fields)?, layer)
        }
        "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
            if fields.field_specs.is_none() {
                return Err(config.error("this plugin needs `fieldSpecs`"));
            }
            for (word, affix, text) in [
                ("Prefix", Affix::Prefix, &fields.prefix),
                ("Suffix", Affix::Suffix, &fields.suffix),
            ] {
                if kind.contains(word) {
                    names::add_affix(affix, text, &specs, layer)?;
                }
            }
            Ok(())
        }
        "LabelTransformer" | "AnnotationsTransformer" => {
            if specs.is_empty() {
                layer.warn(
                    config
                        .error("with no `fieldSpecs`, this plugin does nothing")
                        .with_severity(Severity::Warning),
                );
            }
            labels::set(
                if kind == "LabelTransformer" { &fields.labels } else { &fields.annotations },
                &specs,
                layer,
            )
        }
        "ImageTagTransformer" => images::set(&[fields.image_tag], &specs, layer),
        "ReplicaCountTransformer" => replicas::set(&fields.replica, &specs, layer),
        "PatchTransformer" => patches::either(&Patch::read(&value, Strictness::Lenient)?, layer),
        "PatchStrategicMergeTransformer" => {
            let entries: Vec<Text> = fields
                .paths
                .into_iter()
                .chain([fields.patches])
                .filter(|it| !it.is_empty())
                .collect();
            if entries.is_empty() {
                return Err(config.error("this plugin needs `paths` or `patches`"));
            }
            patches::strategic_merge(&entries, layer)
        }
        "PatchJson6902Transformer" => patches::json_6902(
            &Patch { patch: fields.json_op, ..Patch::read(&value, Strictness::Lenient)? },
            layer,
        ),
        "ReplacementTransformer" => replacements::apply(&fields.replacements, layer),
        "HashTransformer" => generate::add_hashes(layer.resources),
        "ValueAddTransformer" => {
            value_add::apply(&ValueAdd::read(&value, Strictness::Lenient)?, layer)
        }
        _ => Err(unknown(config, "transformer")),
    }
}

/// The config as a plugin gets it, which is after it has been printed.
fn read(config: &Resource, layer: &mut Layer<'_>) -> Result<(Value, Fields)> {
    let value = json::as_list_item(config.value())?;
    let known = [
        &["api_version", "kind"],
        Fields::FIELDS,
        Generator::FIELDS,
        Patch::FIELDS,
        ValueAdd::FIELDS,
    ]
    .concat();
    layer
        .log
        .warnings
        .extend(unknown_keys(&value, &known).map(|it| it.with_severity(Severity::Warning)));
    let fields = Fields::read(&value, Strictness::Lenient)?;
    Ok((value, fields))
}

fn unknown(config: &Resource, role: &str) -> Report {
    config.error(format!("kustomize has no built-in {role} `{}`", config.id().kind))
}

fn namespacing(fields: &Fields) -> Result<Namespacing> {
    let word = &fields.set_role_binding_subjects;
    let subjects = match &**word {
        "" | "defaultOnly" => Subjects::NamedDefault,
        "allServiceAccounts" => Subjects::ServiceAccounts,
        "none" => Subjects::None,
        _ => return Err(word.error("this must be `defaultOnly`, `allServiceAccounts` or `none`")),
    };
    Ok(Namespacing { unset_only: fields.unset_only, subjects })
}

fn service_account(fields: &Fields) -> Result<Value> {
    if &*fields.cloud != "gke" {
        return Err(fields.written.error("`cloud` must be `gke`"));
    }
    let (service, google) = (&fields.kubernetes_service, &fields.service_account);
    let address = format!("{}@{}.iam.gserviceaccount.com", google.name, google.project_id);
    let annotations =
        Value::map([("iam.gke.io/gcp-service-account", google.name.with(&address).0)]);
    let metadata = [
        ("annotations", annotations),
        ("name", service.name.0.clone()),
        ("namespace", service.namespace.0.clone()),
    ];
    let account = [
        ("apiVersion", Value::string("v1")),
        ("kind", Value::string("ServiceAccount")),
        ("metadata", Value::sparse_map(metadata)),
    ];
    Ok(Value::map(account).caused_by(&fields.written))
}
