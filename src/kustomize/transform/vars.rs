//! `vars`, and the `$(NAME)` that they fill in.

use foldhash::HashMap;

use crate::kustomize::data::scalars::{self, Typed};
use crate::kustomize::data::{lookup, raw_text, with_children};
use crate::kustomize::kustomization::Var;
use crate::kustomize::resource::Id;
use crate::kustomize::resources::Resources;
use crate::kustomize::tables::Tables;
use crate::text::{Report, Result, group_and_version};
use crate::yaml::{Path, Value};

/// Ties each var to its resource, which may yet be renamed.
pub fn bind(vars: &[Var], resources: &mut Resources) -> Result<()> {
    for var in vars {
        let object = &var.objref;
        let wanted = if object.api_version.is_empty() {
            (&*object.group, &*object.version)
        } else {
            group_and_version(&object.api_version)
        };
        let fits = |id: &Id| {
            (id.group(), id.version()) == wanted
                && id.kind == *object.kind
                && id.name == *object.name
                && (object.namespace.is_empty()
                    || id.is_cluster_scoped
                    || id.effective_namespace() == &*object.namespace)
        };
        let found = resources.named(&object.name).filter(|(_, it)| it.ids().any(fits));
        match found.map(|(slot, _)| slot).collect::<Vec<_>>()[..] {
            [] => {}
            [slot] => resources.change(slot, |resource| {
                resource.bookkeeping.vars.push((*var.name).into());
                resource.rebuild_annotations()
            })?,
            _ => return Err(object.written.error("several resources fit this")),
        }
    }
    Ok(())
}

pub fn substitute(
    vars: &[Var],
    resources: &mut Resources,
    tables: &Tables,
    warnings: &mut Vec<Report>,
) -> Result<()> {
    if vars.is_empty() {
        return Ok(());
    }
    let mut expander = Expander { values: HashMap::default(), warnings };
    for var in vars {
        expander.values.insert(&*var.name, (value_of(var, resources)?, false));
    }
    resources.change_each(|resource| {
        let mut value = resource.value().clone();
        for spec in tables.var_reference.iter().filter(|spec| spec.kinds.include(resource.id())) {
            spec.change(&mut value, None, &mut |field| expander.field(field))?;
        }
        resource.set(value);
        Ok(())
    })?;
    let unused = vars.iter().filter(|var| !expander.values[&*var.name].1);
    let unused: Vec<Report> = unused
        .map(|var| var.name.warning("no field that kustomize expands uses this var"))
        .collect();
    warnings.extend(unused);
    Ok(())
}

fn value_of(var: &Var, resources: &Resources) -> Result<Value> {
    let mut all = resources.iter().map(|(_, it)| it);
    let Some(resource) = all.find(|it| it.bookkeeping.vars.iter().any(|name| *name == *var.name))
    else {
        return Err(var
            .objref
            .written
            .locate(var.name.error("no resource fits this var's `objref`")));
    };
    let path = &var.fieldref.field_path;
    // `a[0]` is `a.0`.
    let parts = path.split('.').map(|part| {
        match part.strip_suffix(']').and_then(|it| it.split_once('[')) {
            Some((key, index)) if index.parse::<usize>().is_ok() => format!("{key}.{index}"),
            _ => part.to_owned(),
        }
    });
    let text = if path.is_empty() {
        "metadata.name".to_owned()
    } else {
        parts.collect::<Vec<_>>().join(".")
    };
    let found = lookup(resource.value(), &Path::parse_kustomize(&text).segments);
    found
        .cloned()
        .ok_or_else(|| path.or(&var.name).error(format!("{} has no `{text}`", resource.id())))
}

struct Expander<'e> {
    /// Each var's value, and whether it has been used.
    values: HashMap<&'e str, (Value, bool)>,
    warnings: &'e mut Vec<Report>,
}

impl Expander<'_> {
    fn field(&mut self, field: &Value) -> Result<Option<Value>> {
        if field.as_scalar().is_some() {
            return Ok(self.scalar(field));
        }
        with_children(field, |key, child| {
            if key.is_none() && !is_string(child) {
                return Err(child
                    .error("once there are `vars`, kustomize takes only strings in this list")
                    .help("quote it"));
            }
            Ok(self.scalar(child))
        })
    }

    fn scalar(&mut self, scalar: &Value) -> Option<Value> {
        let text = Some(raw_text(scalar)).filter(|text| text.contains('$') && is_string(scalar))?;
        let whole = text.strip_prefix("$(").and_then(|it| it.strip_suffix(')'));
        if let Some(value) = whole.and_then(|name| self.value(name)) {
            let typed = if is_string(&value) {
                scalars::string(raw_text(&value))
            } else {
                Value::plain(raw_text(&value))
            };
            return Some(typed.caused_by(&value));
        }
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let reference = after.strip_prefix('(').and_then(|it| it.split_once(')'));
            if let Some((name, after)) = reference {
                expanded += &self
                    .value(name)
                    .map_or_else(|| format!("$({name})"), |it| raw_text(&it).to_owned());
                rest = after;
            } else {
                if after.starts_with('$') && !after.starts_with("$(") {
                    self.warnings.push(
                        scalar.warning(
                            "since the build has `vars`, kustomize turns `$$` into `$` here",
                        ),
                    );
                }
                expanded.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            }
        }
        Some(scalars::string(&(expanded + rest)).caused_by(scalar))
    }

    /// Only a scalar is filled in.
    fn value(&mut self, name: &str) -> Option<Value> {
        let (value, is_used) = self.values.get_mut(name)?;
        *is_used = true;
        Some(value.clone()).filter(|it| it.as_scalar().is_some())
    }
}

fn is_string(value: &Value) -> bool {
    matches!(Typed::of(value, false), Ok(Typed::Str(_)))
}
