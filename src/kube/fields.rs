//! Field specs: tables that say where, in which kinds, a transformer finds its fields.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::text::{Identity, Report, Result};
use crate::yaml::{Field, MAX_DEPTH, Node, Path, Segment, Spanned, Walkable, deserialize};

/// How many paths one field spec may stand for. Each `a|b` in it doubles their number.
const MOST_ALTERNATIVES: usize = 256;

/// The path's notation is that of [`Path::parse_field_spec`]. `kinds` may be several, as in `A|B`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FieldSpec {
    group: Cow<'static, str>,
    version: Cow<'static, str>,
    #[serde(rename = "kind")]
    kinds: Cow<'static, str>,
    path: Cow<'static, str>,
    pub create: bool,
    /// Whether the field is a map, so that a list in its place is found, and not passed through.
    #[serde(skip)]
    is_map: bool,
    /// `path`, parsed on first use.
    #[serde(skip)]
    parsed: OnceLock<Vec<Path>>,
}

/// As a group, the core group alone. An empty one matches any.
pub const CORE: &str = "core";

/// A field that is used only where it exists.
pub const fn field(group: &'static str, kinds: &'static str, path: &'static str) -> FieldSpec {
    FieldSpec {
        group: Cow::Borrowed(group),
        version: Cow::Borrowed(""),
        kinds: Cow::Borrowed(kinds),
        path: Cow::Borrowed(path),
        create: false,
        is_map: false,
        parsed: OnceLock::new(),
    }
}

/// A field that is made if it is missing.
pub const fn created(group: &'static str, kinds: &'static str, path: &'static str) -> FieldSpec {
    let mut spec = field(group, kinds, path);
    spec.create = true;
    spec
}

/// Where a pod spec may be. Custom kinds put theirs where the built-in ones do, so any kind counts.
pub static POD_SPECS: [FieldSpec; 5] = [
    field("", "", "spec"),
    field("", "", "spec/template|podTemplate/spec"),
    field("", "", "spec/jobTemplate/spec/template/spec"),
    field(CORE, "PodTemplate", "template/spec"),
    field("keda.sh", "ScaledJob", "spec/jobTargetRef/template/spec"),
];

impl FieldSpec {
    /// The same, for a field that is a map.
    pub const fn map(mut self) -> FieldSpec {
        self.is_map = true;
        self
    }

    /// Reads a config's `additional…Fields`, or the older `fieldSpecs`.
    pub fn read_all(config: Node<'_>, key: &str) -> Result<Vec<FieldSpec>> {
        let list = match (config.get(key), config.get("fieldSpecs")) {
            (None, None) => return Ok(Vec::new()),
            (Some(list), None) | (None, Some(list)) => list,
            (Some(_), Some(old)) => {
                let message = format!("`fieldSpecs` is the old name of `{key}`; give only one");
                return Err(old.error(message));
            }
        };
        let mut specs = Vec::new();
        for spec in deserialize::<Vec<Spanned<FieldSpec>>>(list)? {
            spec.check_path().map_err(|error| spec.locate(error, config))?;
            specs.push(spec.value);
        }
        Ok(specs)
    }

    fn check_path(&self) -> Result<()> {
        if self.path.is_empty() {
            return Err(Report::error("a field spec needs a `path`"));
        }
        check_depth(self.path.split('/').count())?;
        let mut alternatives: usize = 1;
        for segment in self.path.replace(r"\/", "").split('/') {
            alternatives = alternatives.saturating_mul(segment.split('|').count());
        }
        if alternatives > MOST_ALTERNATIVES {
            let message = format!(
                "with its `|`, this path stands for more than the limit of {MOST_ALTERNATIVES} paths"
            );
            return Err(Report::error(message).help("split it into several field specs"));
        }
        Ok(())
    }

    pub fn applies_to(&self, identity: &Identity) -> bool {
        let fits_group = if self.group == CORE {
            identity.group().is_empty()
        } else {
            self.group.is_empty() || self.group == identity.group()
        };
        fits_group
            && (self.kinds.is_empty() || self.kinds.split('|').any(|kind| kind == identity.kind))
            && (self.version.is_empty() || self.version == identity.version())
    }

    /// The fields at this spec's path below `start`, whatever the resource's kind. An empty path
    /// is `start` itself.
    pub fn find<'t, T: Walkable<'t>>(&self, start: &Field<T>) -> Vec<Field<T>> {
        let fields = self.paths().iter().flat_map(|path| path.find_below(start, self.create));
        fields.filter(|field| self.create || !field.value.is_absent()).collect()
    }

    pub fn paths(&self) -> &[Path] {
        self.parsed.get_or_init(|| self.parse())
    }

    fn parse(&self) -> Vec<Path> {
        if self.path.is_empty() {
            return vec![Path::default()];
        }
        let mut paths = Path::parse_field_spec(&self.path);
        for path in &mut paths {
            path.segments.pop_if(|segment| self.is_map && *segment == Segment::ThroughLists);
        }
        paths
    }
}

/// Refuses a user's path of so many `segments` that it leads deeper than any document can be.
pub fn check_depth(segments: usize) -> Result<()> {
    if segments > MAX_DEPTH {
        let message = format!("this path goes deeper than the limit of {MAX_DEPTH} levels");
        return Err(Report::error(message));
    }
    Ok(())
}

/// Every field that `specs` name in a resource, with the spec that found it.
pub fn find_all<'s, 't, T: Walkable<'t>>(
    specs: impl IntoIterator<Item = &'s FieldSpec>,
    identity: &Identity,
    root: T,
) -> Vec<(&'s FieldSpec, Field<T>)> {
    find_all_below(specs, identity, &Field::root(root))
}

/// As [`find_all`], for specs whose paths begin at `start`.
pub fn find_all_below<'s, 't, T: Walkable<'t>>(
    specs: impl IntoIterator<Item = &'s FieldSpec>,
    identity: &Identity,
    start: &Field<T>,
) -> Vec<(&'s FieldSpec, Field<T>)> {
    let specs = specs.into_iter().filter(|spec| spec.applies_to(identity));
    specs.flat_map(|spec| spec.find(start).into_iter().map(move |field| (spec, field))).collect()
}
