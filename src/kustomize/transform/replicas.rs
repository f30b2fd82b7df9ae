//! `replicas`.

use crate::kustomize::data::scalars;
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::kustomization::Replicas;
use crate::kustomize::layer::Layer;
use crate::text::Result;
use crate::yaml::Value;

pub fn set(entry: &Replicas, specs: &[FieldSpec], layer: &mut Layer<'_>) -> Result<()> {
    let cause = entry.written.get("count").unwrap_or(&entry.written);
    let count = Value::plain(entry.count.unwrap_or(0)).caused_by(cause);
    if entry.count.is_none() {
        layer.warn(entry.written.warning("with no `count`, kustomize sets the replicas to 0"));
    }
    let mut has_matched = false;
    for spec in specs {
        let named = layer.resources.named(&entry.name);
        let fits = named
            .filter(|(_, it)| it.ids().any(|id| id.name == *entry.name && spec.kinds.include(id)));
        for slot in fits.map(|(slot, _)| slot).collect::<Vec<_>>() {
            has_matched = true;
            layer.resources.change(slot, |resource| {
                let mut value = resource.value().clone();
                spec.change(&mut value, Some(cause), &mut |old| {
                    layer.log.warnings.extend(scalars::warn_of_new_type(old, &count));
                    scalars::overwrite(old, &count).map(Some)
                })?;
                resource.set(value);
                Ok(())
            })?;
        }
    }
    if has_matched {
        return Ok(());
    }
    let scalable = layer
        .resources
        .iter()
        .map(|(_, it)| it.id())
        .filter(|id| specs.iter().any(|it| it.kinds.include(id)));
    let error =
        entry.written.error(format!("no resource named `{}` has replicas to set", entry.name));
    Err(error.suggest(&entry.name, scalable.map(|id| id.name.as_str())))
}
