//! Name references: a field that names a resource follows it to its final name.

use std::cell::OnceCell;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use crate::kustomize::data::{insert, raw_text, scalars, with_children};
use crate::kustomize::fields::{FieldSpec, Kinds};
use crate::kustomize::resource::Resource;
use crate::kustomize::resources::{Resources, Slot};
use crate::kustomize::tables::Tables;
use crate::text::{Report, Result};
use crate::yaml::Value;

pub fn follow(
    resources: &mut Resources,
    tables: &Tables,
    warnings: &mut Vec<Report>,
) -> Result<()> {
    let mut follower =
        Follower { resources, moves: OnceCell::new(), followed: HashSet::default(), warnings };
    let mut rows_by_type: HashMap<[&str; 2], Vec<(&Kinds, &FieldSpec)>> = HashMap::default();
    let mut changed = Vec::new();
    for (slot, referrer) in resources.iter() {
        let id = referrer.original_id();
        let rows = rows_by_type.entry([&id.api_version, &id.kind]).or_insert_with(|| {
            let rows = tables
                .name_reference
                .iter()
                .flat_map(|(kinds, specs)| specs.iter().map(move |it| (kinds, it)));
            rows.filter(|(_, spec)| spec.kinds.include(id)).collect()
        });
        let mut value = referrer.value().clone();
        for &(kinds, spec) in rows.iter().filter(|(_, spec)| spec.kinds.include(referrer.id())) {
            spec.change(&mut value, None, &mut |field| {
                follower.field(field, Reference { referrer, kinds, spec })
            })?;
        }
        if !value.is(referrer.value()) {
            changed.push((slot, value));
        }
    }
    let followed = follower.followed;
    for (slot, value) in changed {
        resources.change(slot, |resource| {
            resource.set(value);
            Ok(())
        })?;
    }
    warn_of_unknown_references(resources, &followed, warnings);
    Ok(())
}

struct Follower<'f> {
    resources: &'f Resources,
    /// For each original namespace, those that its resources are in now.
    moves: OnceCell<HashMap<&'f str, HashSet<&'f str>>>,
    followed: HashSet<Slot>,
    warnings: &'f mut Vec<Report>,
}

#[derive(Clone, Copy)]
struct Reference<'r> {
    referrer: &'r Resource,
    /// What it may name.
    kinds: &'r Kinds,
    spec: &'r FieldSpec,
}

impl<'f> Follower<'f> {
    /// A name, a map with a `name`, or a list of either.
    fn field(&mut self, field: &Value, reference: Reference<'_>) -> Result<Option<Value>> {
        if field.is_seq() {
            return with_children(field, |_, item| self.field(item, reference));
        }
        if field.is_null() {
            return Ok(None);
        }
        let name = match field.get("name") {
            None if field.is_map() => {
                return Err(
                    field.error("kustomize takes this for a reference, which needs a `name`")
                );
            }
            name => name.unwrap_or(field),
        };
        let Some(named) = self.find(name, field.get("namespace"), field.is_map(), reference)?
        else {
            return Ok(None);
        };
        let renamed = |key: &str, old: Option<&Value>| {
            let new = named.value().at(&["metadata", key]).filter(|it| !it.is_blank())?;
            let is_same = old.is_some_and(|old| raw_text(old) == raw_text(new));
            let untagged = || scalars::untagged(raw_text(new)).caused_by(new);
            (!is_same).then(|| scalars::in_style_of(old.unwrap_or(&Value::default()), &untagged()))
        };
        if !field.is_map() {
            return Ok(renamed("name", Some(name)));
        }
        let mut map = field.clone();
        for key in ["name", "namespace"] {
            if let Some(new) = renamed(key, field.get(key)) {
                insert(&mut map, Value::string(key).caused_by(&new), new);
            }
        }
        if matches!(field.text_at(&["kind"]), "User" | "Group") && !map.is(field) {
            let message =
                format!("kustomize takes this subject for {}, and changes it to match", named.id());
            self.warnings.push(name.warning(message));
        }
        Ok(Some(map))
    }

    fn find(
        &mut self,
        name: &Value,
        namespace: Option<&Value>,
        is_map: bool,
        reference: Reference<'_>,
    ) -> Result<Option<&'f Resource>> {
        let (text, referrer) = (raw_text(name), reference.referrer);
        let mut candidates: Vec<(Slot, &Resource)> = self.resources.named(text).collect();
        candidates.retain(|(_, it)| {
            let previous = &it.bookkeeping.previous_ids;
            previous.iter().any(|id| id.name == text)
                && previous.iter().any(|id| reference.kinds.include(id))
        });
        let generated =
            candidates.iter().map(|(_, it)| *it).find(|it| it.bookkeeping.hash_asked_by.is_some());
        if let Some(namespace) = namespace.filter(|_| !candidates.is_empty()).map(raw_text) {
            let mut moved_to = self.moves().get(namespace).into_iter().flatten();
            let is_original = moved_to.any(|it| sees_namespace(referrer, it));
            candidates.retain(|(_, it)| {
                if is_original { it.original_id() } else { it.id() }.effective_namespace()
                    == namespace
            });
        }
        candidates.retain(|(_, it)| may_name(reference, it));
        for empty_agrees in [true, false] {
            if candidates.len() > 1 {
                candidates.retain(|(_, it)| affixes_agree(it, referrer, empty_agrees));
            }
        }
        let Some(&(slot, first)) = candidates.first() else {
            self.warnings.extend(
                generated.and_then(|it| warn_of_stale_name(name, it, reference, self.resources)),
            );
            return Ok(None);
        };
        let differs = |it: &Resource| {
            it.id().name != first.id().name || is_map && it.id().namespace != first.id().namespace
        };
        if let Some((_, second)) = candidates.iter().find(|(_, it)| differs(it)) {
            let error = name.error(format!("this could mean {} or {}", first.id(), second.id()));
            return Err(error
                .related_to(first.value().place(), "the one")
                .related_to(second.value().place(), "the other"));
        }
        self.followed.insert(slot);
        Ok(Some(first))
    }

    fn moves(&self) -> &HashMap<&'f str, HashSet<&'f str>> {
        self.moves.get_or_init(|| {
            let mut moves: HashMap<_, HashSet<_>> = HashMap::default();
            for (_, it) in self.resources.iter().filter(|(_, it)| !it.id().is_cluster_scoped) {
                moves
                    .entry(it.original_id().effective_namespace())
                    .or_default()
                    .insert(it.id().effective_namespace());
            }
            moves
        })
    }
}

/// A role binding also sees the namespaces of its service accounts.
fn sees_namespace(referrer: &Resource, namespace: &str) -> bool {
    let id = referrer.id();
    let mut subjects = referrer.value().get("subjects").into_iter().flat_map(Value::items);
    id.is_cluster_scoped
        || id.effective_namespace() == namespace
        || id.kind == "RoleBinding"
            && subjects.any(|it| {
                it.text_at(&["kind"]) == "ServiceAccount" && it.text_at(&["namespace"]) == namespace
            })
}

fn may_name(Reference { referrer, spec, .. }: Reference<'_>, candidate: &Resource) -> bool {
    if spec.path.ends_with("roleRef/name")
        && let [Some(group), Some(kind)] =
            ["apiGroup", "kind"].map(|key| referrer.value().at(&["roleRef", key]))
    {
        let role = Kinds([raw_text(group).into(), "".into(), raw_text(kind).into()]);
        if !candidate.bookkeeping.previous_ids.iter().any(|id| role.include(id)) {
            return false;
        }
    }
    let (own, id) = (referrer.id(), candidate.id());
    own.is_cluster_scoped
        || id.is_cluster_scoped
        || own.effective_namespace() == id.effective_namespace()
        || id.kind == "ServiceAccount" && sees_namespace(referrer, &id.namespace)
}

/// Whether the outermost prefixes of the two are the same, and the outermost suffixes too.
fn affixes_agree(one: &Resource, other: &Resource, empty_agrees: bool) -> bool {
    let agree = |one: &[CompactString], other: &[CompactString]| {
        (one.ends_with(other) || other.ends_with(one))
            && (empty_agrees || one.is_empty() == other.is_empty())
    };
    let (one, other) = (&one.bookkeeping, &other.bookkeeping);
    agree(&one.prefixes, &other.prefixes) && agree(&one.suffixes, &other.suffixes)
}

/// For a reference that kustomize knows, and did not tie to the `generated` resource of its name.
fn warn_of_stale_name(
    name: &Value,
    generated: &Resource,
    reference: Reference<'_>,
    resources: &Resources,
) -> Option<Report> {
    let (own, text) = (reference.referrer.id(), raw_text(name));
    let is_there = resources
        .named(text)
        .any(|(_, it)| it.id().name == text && reference.kinds.include(it.id()));
    let is_elsewhere = !own.namespace.is_empty()
        && !generated.id().namespace.is_empty()
        && own.namespace != generated.id().namespace;
    if is_there || is_elsewhere || reference.spec.path.ends_with("resourceNames") {
        return None;
    }
    let warning = name.warning(format!("this name does not get the hash of {}", generated.id()));
    Some(
        warning
            .related_to(generated.value().place(), "it is generated here")
            .help("give the two one namespace, and the same prefixes"),
    )
}

/// For a generated resource that nothing was seen to name, looks for a field that does.
fn warn_of_unknown_references(
    resources: &Resources,
    followed: &HashSet<Slot>,
    warnings: &mut Vec<Report>,
) {
    fn visit(value: &Value, path: [&str; 2], found: &mut impl FnMut(&Value, [&str; 2])) {
        found(value, path);
        for (key, child) in value.entries() {
            visit(child, key.map_or(path, |key| [path[1], raw_text(key)]), found);
        }
    }
    let unnamed = resources
        .iter()
        .filter(|(slot, it)| it.bookkeeping.hash_asked_by.is_some() && !followed.contains(slot));
    let unnamed: HashMap<&str, &Resource> =
        unnamed.map(|(_, it)| (it.original_id().name.as_str(), it)).collect();
    let custom =
        |it: &&Resource| it.id().group().contains('.') && !it.id().group().ends_with(".k8s.io");
    for referrer in
        resources.iter().map(|(_, it)| it).filter(custom).filter(|_| !unnamed.is_empty())
    {
        visit(referrer.value(), ["", ""], &mut |value, path| {
            let Some(generated) = unnamed.get(raw_text(value)) else { return };
            let words = path.concat().to_lowercase();
            if words.contains(&*generated.id().kind.to_lowercase()) || words.contains("valuesfrom")
            {
                let warning = value
                    .warning(format!("kustomize does not know that this names {}", generated.id()));
                warnings.push(warning.help(
                    "add a `nameReference` under `configurations`, or set `disableNameSuffixHash`",
                ));
            }
        });
    }
}
