//! The table of built-in functions, and which releases each stands for.

use self::Run::{Edit, Reshape};
use super::{Call, Release, Stage, catalog, setters};
use crate::kpt::krm::Resource;
use crate::text::{Report, Result};

enum Run {
    /// Changes resources, and keeps their number.
    Edit(fn(&mut [Resource], &mut Call<'_>, Release) -> Result<()>),
    /// May add and remove them too.
    Reshape(fn(&mut Vec<Resource>, &mut Call<'_>, Release) -> Result<()>),
}

pub struct BuiltIn {
    pub name: &'static str,
    /// The last release of each minor series that we implement, ascending. Empty for a function
    /// that has no image.
    pub series: &'static [Release],
    pub summary: &'static str,
    run: Run,
}

const fn function(
    name: &'static str,
    series: &'static [Release],
    run: Run,
    summary: &'static str,
) -> BuiltIn {
    BuiltIn { name, series, summary, run }
}

const V0_1_0: &[Release] = &[Release(0, 1, 0)];

pub const BUILT_IN: &[BuiltIn] = &[
    function(
        "apply-replacements",
        &[Release(0, 1, 2)],
        Edit(catalog::apply_replacements::run),
        "Copy a field's value to other fields",
    ),
    function(
        "apply-setters",
        &[Release(0, 1, 1), Release(0, 2, 1)],
        Edit(setters::apply::run),
        "Set the fields that kpt-set comments mark",
    ),
    function(
        "create-setters",
        V0_1_0,
        Edit(setters::create::run),
        "Mark the fields that hold given values",
    ),
    function(
        "enable-gcp-services",
        V0_1_0,
        Reshape(catalog::enable_gcp_services::run),
        "Generate a Service for each entry of a ProjectServiceSet",
    ),
    function(
        "ensure-name-substring",
        &[Release(0, 1, 1), Release(0, 2, 0)],
        Edit(catalog::ensure_name_substring::run),
        "Give names a prefix or suffix",
    ),
    function("format", V0_1_0, Edit(catalog::format::run), "Put fields in kustomize's order"),
    #[cfg(feature = "rego")]
    function(
        "gatekeeper",
        &[Release(0, 1, 3), Release(0, 2, 1)],
        Edit(super::gatekeeper::run),
        "Check resources against the package's Rego policies",
    ),
    function(
        "gen-pkg-context",
        &[],
        Reshape(catalog::gen_pkg_context::run),
        "Write the package's name to package-context.yaml",
    ),
    function(
        "generate-folders",
        &[Release(0, 1, 1)],
        Reshape(catalog::generate_folders::run),
        "Generate the Folders of a ResourceHierarchy",
    ),
    function(
        "kubeconform",
        &[Release(0, 1, 1)],
        Edit(catalog::schema_validators::kubeconform),
        "Check resources against their schemas",
    ),
    function(
        "kubeval",
        &[Release(0, 1, 2), Release(0, 2, 1), Release(0, 3, 0)],
        Edit(catalog::schema_validators::kubeval),
        "Check resources against their schemas",
    ),
    function("list-setters", V0_1_0, Edit(setters::list::run), "Report the package's setters"),
    function("no-op", V0_1_0, Edit(|_, _, _| Ok(())), "Do nothing"),
    function(
        "remove-local-config-resources",
        V0_1_0,
        Reshape(catalog::remove_local_config::run),
        "Drop resources marked as local config",
    ),
    function(
        "search-replace",
        &[Release(0, 2, 0)],
        Edit(catalog::search_replace::run),
        "Find fields by path or value, and change them",
    ),
    function(
        "set-annotations",
        &[Release(0, 1, 4)],
        Edit(catalog::set_annotations::run),
        "Set annotations",
    ),
    function(
        "set-enforcement-action",
        V0_1_0,
        Edit(catalog::set_enforcement_action::run),
        "Set what Gatekeeper does about a violation",
    ),
    function(
        "set-image",
        &[Release(0, 1, 1)],
        Edit(catalog::set_image::run),
        "Change an image's name, tag or digest",
    ),
    function(
        "set-labels",
        &[Release(0, 1, 5), Release(0, 2, 1)],
        Edit(catalog::set_labels::run),
        "Set labels and selectors",
    ),
    function(
        "set-namespace",
        &[Release(0, 1, 4), Release(0, 2, 0), Release(0, 3, 4), Release(0, 4, 1)],
        Edit(catalog::set_namespace::run),
        "Move resources to a namespace",
    ),
    function(
        "set-project-id",
        &[Release(0, 2, 0)],
        Edit(catalog::set_project_id::run),
        "Give Config Connector resources a project",
    ),
    #[cfg(feature = "starlark")]
    function(
        "starlark",
        &[Release(0, 3, 0), Release(0, 4, 3), Release(0, 5, 1)],
        Reshape(super::starlark::run),
        "Run a Starlark script",
    ),
    function(
        "upsert-resource",
        &[Release(0, 2, 0)],
        Reshape(catalog::upsert_resource::run),
        "Add a resource, or replace it",
    ),
    #[cfg(feature = "jq")]
    function(
        "yamlkeep/edit",
        &[],
        Reshape(catalog::edit::run),
        "Change resources with a jq filter, as `edit` does",
    ),
    function("yamlkeep/fmt", &[], Edit(catalog::own::format), "Format resources, as `fmt` does"),
    function(
        "yamlkeep/sort",
        &[],
        Edit(catalog::own::sort),
        "Order each file's resources, as `sort` does",
    ),
    function(
        "yamlkeep/validate",
        &[],
        Edit(catalog::validate::run),
        "Say what an API server would refuse, as `validate` does",
    ),
];

impl BuiltIn {
    pub fn named(name: &str) -> Option<&'static BuiltIn> {
        BUILT_IN.iter().find(|function| function.name == name)
    }

    pub fn unknown(name: &str) -> Report {
        Report::error(format!("`{name}` is not a built-in function"))
            .help("`yamlkeep function --list` names them")
            .suggest(name, BUILT_IN.iter().map(|function| function.name))
    }

    /// This function as `tag` pins it, or `None` for a release that we do not implement.
    pub fn pinned(&'static self, tag: &str) -> Option<Pinned> {
        let newest = Pinned { function: self, release: Release::NEWEST };
        let Some(last) = self.series.last() else { return Some(newest) };
        if matches!(tag, "" | "latest" | "unstable") {
            return Some(newest);
        }
        let parts = tag.strip_prefix('v').unwrap_or(tag).split('.');
        let numbers: Vec<u64> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let in_series =
            |known: &&Release| [known.0, known.1].starts_with(&numbers[..numbers.len().min(2)]);
        let release = match (self.series.iter().rfind(in_series), &numbers[..]) {
            (_, &[major, minor, patch]) if Release(major, minor, patch) > *last => {
                return Some(newest);
            }
            (Some(_), &[major, minor, patch]) => Release(major, minor, patch),
            (Some(known), [_] | [_, _]) => *known,
            (None, [_] | [_, _]) if numbers[..] > [last.0, last.1][..] => return Some(newest),
            _ => return None,
        };
        Some(Pinned { function: self, release })
    }

    /// Every release that we implement.
    pub fn releases(&self) -> impl Iterator<Item = Release> {
        self.series.iter().flat_map(|last| (0..=last.2).map(|patch| Release(last.0, last.1, patch)))
    }
}

#[derive(Clone, Copy)]
pub struct Pinned {
    function: &'static BuiltIn,
    release: Release,
}

impl Stage for Pinned {
    fn run(&self, resources: &mut Vec<Resource>, call: &mut Call<'_>) -> Result<()> {
        match self.function.run {
            Edit(run) => run(resources, call, self.release),
            Reshape(run) => run(resources, call, self.release),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_picks_a_release() {
        let release =
            |tag| BuiltIn::named("set-namespace").unwrap().pinned(tag).map(|pinned| pinned.release);
        assert_eq!(release("v0.1"), Some(Release(0, 1, 4)));
        assert_eq!(release("v0"), Some(Release(0, 4, 1)));
        assert_eq!(release("v0.4.0"), Some(Release(0, 4, 0)));
        for newest in ["", "latest", "unstable", "v0.4.2", "v0.5", "v1", "v1.0.0"] {
            assert_eq!(release(newest), Some(Release::NEWEST), "{newest}");
        }
        for elsewhere in ["v0.0.4", "v0.0", "my-fork"] {
            assert_eq!(release(elsewhere), None, "{elsewhere}");
        }
    }
}
