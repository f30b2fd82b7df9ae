//! Field specs, and the walk that changes what they name.
//!
//! The catalog's functions have their own in [`crate::kube::fields`]: they edit text, pass over
//! what is in the way, and know more places than kustomize does.

use std::sync::Arc;

use compact_str::CompactString;

use super::data::{insert, with_children};
use super::kustomization;
use super::resource::Id;
use crate::kube::fields::check_depth;
use crate::text::{Identity, Result};
use crate::yaml::{Data, Value};

/// Group, version and kind. A part that is empty fits anything.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Kinds(pub [CompactString; 3]);

impl Kinds {
    pub fn include(&self, id: &Id) -> bool {
        let [group, version, kind] = &self.0;
        (kind.is_empty() || kind == id.kind)
            && (group.is_empty() || group == id.group())
            && (version.is_empty() || version == id.version())
    }

    pub fn include_all(&self, other: &Kinds) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own.is_empty() || own == other)
    }

    pub fn identity(&self) -> Identity {
        let [group, version, kind] = &self.0;
        Identity {
            api_version: format!("{group}/{version}"),
            kind: kind.to_string(),
            ..Identity::default()
        }
    }
}

#[derive(Clone)]
pub struct FieldSpec {
    pub kinds: Kinds,
    pub path: Arc<str>,
    pub keys: Arc<[CompactString]>,
    pub create: bool,
    /// Null for one of kustomize's own.
    pub written: Value,
}

/// Gives a field's new value, or `None` to leave it. A field that has just been made is null.
pub type Change<'c> = dyn FnMut(&Value) -> Result<Option<Value>> + 'c;

impl FieldSpec {
    pub fn new(kinds: Kinds, path: &str, create: bool) -> FieldSpec {
        let mut keys: Vec<CompactString> = Vec::new();
        for part in path.strip_prefix('/').unwrap_or(path).split('/') {
            match keys.last_mut() {
                Some(last) if last.ends_with('\\') => {
                    last.pop();
                    last.extend(["/", part]);
                }
                _ => keys.push(part.into()),
            }
        }
        FieldSpec { kinds, path: path.into(), keys: keys.into(), create, written: Value::default() }
    }

    pub fn of_all(specs: &[kustomization::FieldSpec]) -> Result<Vec<FieldSpec>> {
        let of = |spec: &kustomization::FieldSpec| {
            check_depth(spec.path.split('/').count())
                .map_err(|error| spec.written.locate(error))?;
            let kinds = Kinds([&spec.group, &spec.version, &spec.kind].map(|it| (**it).into()));
            Ok(FieldSpec {
                written: spec.written.clone(),
                ..FieldSpec::new(kinds, &spec.path, spec.create)
            })
        };
        specs.iter().map(of).collect()
    }

    /// Changes each field at this path, whatever the kind of `resource`. What is made on the way
    /// takes the origin of `cause`. Without one, nothing is.
    pub fn change(
        &self,
        resource: &mut Value,
        cause: Option<&Value>,
        change: &mut Change<'_>,
    ) -> Result<()> {
        let mut walk = Walk { spec: self, cause: cause.filter(|_| self.create), change };
        if let Some(changed) = walk.below(resource, &self.keys)? {
            *resource = changed;
        }
        Ok(())
    }
}

struct Walk<'w, 'c> {
    spec: &'w FieldSpec,
    cause: Option<&'w Value>,
    change: &'w mut Change<'c>,
}

impl Walk<'_, '_> {
    fn below(&mut self, value: &Value, keys: &[CompactString]) -> Result<Option<Value>> {
        let Some((key, rest)) = keys.split_first() else { return (self.change)(value) };
        match value.data() {
            Data::Seq(_) => with_children(value, |_, item| self.below(item, keys)),
            Data::Map(_) => self.field(value, key, rest),
            Data::Scalar(_) if value.is_null() => Ok(None),
            Data::Scalar(_) => {
                let message = format!(
                    "kustomize looks for `{}`, and needs a map or a list here",
                    self.spec.path
                );
                Err(value.error(message))
            }
        }
    }

    fn field(&mut self, map: &Value, key: &str, rest: &[CompactString]) -> Result<Option<Value>> {
        let (key, is_list) = key.strip_suffix("[]").map_or((key, false), |key| (key, true));
        if key.is_empty() {
            return Err(self
                .spec
                .written
                .error("a field spec's path cannot be empty, or have an empty part"));
        }
        let old = map.get(key);
        let made = match (old, self.cause) {
            (Some(old), _) if !old.is_null() => None,
            (Some(null), _) if is_list => Some(null.with_data(Data::Seq(Vec::new()))),
            (_, Some(cause)) if !is_list && !rest.is_empty() => {
                Some(Value::empty_map().caused_by(cause))
            }
            (None, Some(cause)) if !is_list => Some(Value::plain("").caused_by(cause)),
            _ => None,
        };
        let Some(start) = made.as_ref().or(old) else { return Ok(None) };
        let Some(new) = self.below(start, rest)?.or(made) else { return Ok(None) };
        let mut map = map.clone();
        match map.get_mut(key) {
            Some(old) => *old = new,
            None => insert(&mut map, Value::plain(key).caused_by(&new), new),
        }
        Ok(Some(map))
    }
}
