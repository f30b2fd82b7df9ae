//! `namespace`, `namePrefix` and `nameSuffix`.

use crate::kustomize::config::Text;
use crate::kustomize::data::{insert, raw_text, scalars, with_children};
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::layer::Layer;
use crate::kustomize::resource::Id;
use crate::text::Result;
use crate::yaml::Value;

#[derive(Clone, Copy, Default)]
pub struct Namespacing {
    /// Whether a namespace that is there stays.
    pub unset_only: bool,
    pub subjects: Subjects,
}

/// Which subjects of a role binding are moved.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Subjects {
    #[default]
    NamedDefault,
    ServiceAccounts,
    None,
}

pub fn set_namespace(
    namespace: &Text,
    specs: &[FieldSpec],
    how: Namespacing,
    layer: &mut Layer<'_>,
) -> Result<()> {
    let own_field = FieldSpec::new(Default::default(), "metadata/namespace", true);
    let mut set = |old: &Value| {
        if how.unset_only && !old.is_blank() {
            return Ok(None);
        }
        scalars::overwrite(old, &namespace.0).map(Some)
    };
    layer.resources.change_each(|resource| {
        if resource.bookkeeping.is_from_helm {
            let id = resource.id();
            let stays_elsewhere = !id.namespace.is_empty() && id.namespace != **namespace;
            if stays_elsewhere && !id.is_cluster_scoped && !how.unset_only {
                let warning = namespace.warning(format!("kustomize does not move a chart's {id}"));
                let warning = warning.related_to(resource.value().place(), "the chart is here");
                layer
                    .log
                    .warnings
                    .push(warning.help("set the chart's namespace, or use a JSON patch"));
            }
            return Ok(());
        }
        resource.remember_id()?;
        let (id, mut value) = (resource.id(), resource.value().clone());
        if !id.is_cluster_scoped {
            own_field.change(&mut value, Some(&namespace.0), &mut set)?;
        }
        let is_binding = matches!(&*id.kind, "RoleBinding" | "ClusterRoleBinding");
        if let Some(subjects) = value.get("subjects").filter(|_| is_binding)
            && let Some(moved) = with_children(subjects, |_, it| move_subject(it, namespace, how))?
        {
            value.set(&["subjects"], moved);
        }
        let is_done = |spec: &FieldSpec| match &*spec.path {
            "metadata/namespace" => true,
            "metadata/name" => id.api_version != "v1",
            "subjects" | "subjects/namespace" => is_binding,
            _ => false,
        };
        for spec in specs.iter().filter(|spec| spec.kinds.include(id) && !is_done(spec)) {
            spec.change(&mut value, Some(&namespace.0), &mut set)?;
        }
        resource.set(value);
        Ok(())
    })?;
    let check = layer.resources.check_all_are_unique();
    check.map_err(|error| error.related_to(namespace.0.place(), "this puts both in one namespace"))
}

fn move_subject(subject: &Value, namespace: &Text, how: Namespacing) -> Result<Option<Value>> {
    let is_meant = match how.subjects {
        Subjects::NamedDefault => subject.text_at(&["name"]) == "default",
        Subjects::ServiceAccounts => subject.text_at(&["kind"]) == "ServiceAccount",
        Subjects::None => false,
    };
    let old = subject.get("namespace").cloned().unwrap_or_default();
    if !is_meant || how.unset_only && !old.is_blank() {
        return Ok(None);
    }
    let mut subject = subject.clone();
    let key = Value::string("namespace").caused_by(&namespace.0);
    insert(&mut subject, key, scalars::overwrite(&old, &namespace.0)?);
    Ok(Some(subject))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Affix {
    Prefix,
    Suffix,
}

pub fn add_affix(
    affix: Affix,
    text: &Text,
    specs: &[FieldSpec],
    layer: &mut Layer<'_>,
) -> Result<()> {
    let mut add = |old: &Value| {
        let name = raw_text(old);
        let name =
            if affix == Affix::Prefix { format!("{text}{name}") } else { format!("{name}{text}") };
        scalars::overwrite(old, &scalars::untagged(name).caused_by(&text.0)).map(Some)
    };
    layer.resources.change_each(|resource| {
        let id = resource.original_id().clone();
        for spec in specs.iter().filter(|spec| spec.kinds.include(&id) && !has_fixed_name(&id)) {
            if &*spec.path == "metadata/name" && !text.is_empty() {
                resource.remember_id()?;
                let books = &mut resource.bookkeeping;
                if affix == Affix::Prefix { &mut books.prefixes } else { &mut books.suffixes }
                    .push((**text).into());
            }
            let mut value = resource.value().clone();
            if spec.kinds.include(resource.id()) {
                spec.change(&mut value, Some(&text.0), &mut add)?;
            }
            resource.set(value);
        }
        Ok(())
    })
}

fn has_fixed_name(id: &Id) -> bool {
    matches!(&*id.kind, "CustomResourceDefinition" | "Namespace")
        || id.kind == "APIService" && id.group() == "apiregistration.k8s.io"
}
