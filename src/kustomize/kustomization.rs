//! The kustomization file.

use std::path::PathBuf;

use foldhash::HashMap;

use super::config::{Config, Pairs, Strictness, Text, config};
use super::data::raw_text;
use crate::text::{Code, Report, Result};
use crate::yaml::Value;

config! {
    pub struct Kustomization {
        api_version: Text,
        kind: Text,
        metadata: Metadata,
        resources: Vec<Text>,
        components: Vec<Text>,
        crds: Vec<Text>,
        configurations: Vec<Text>,
        openapi: Pairs,
        config_map_generator: Vec<Generator>,
        secret_generator: Vec<Generator>,
        generator_options: GeneratorOptions,
        helm_charts: Vec<HelmChart>,
        helm_globals: HelmGlobals,
        generators: Vec<Text>,
        patches: Vec<Patch>,
        namespace: Text,
        name_prefix: Text,
        name_suffix: Text,
        labels: Vec<Labels>,
        common_annotations: Pairs,
        replicas: Vec<Replicas>,
        images: Vec<Image>,
        replacements: Vec<Replacement>,
        transformers: Vec<Text>,
        validators: Vec<Text>,
        sort_options: Option<SortOptions>,
        build_metadata: Vec<Text>,
        // The rest are deprecated.
        bases: Vec<Text>,
        common_labels: Pairs,
        image_tags: Vec<Image>,
        patches_json6902: Vec<Patch>,
        patches_strategic_merge: Vec<Text>,
        vars: Vec<Var>,
        helm_chart_inflation_generator: Vec<OldHelmChart>,
    }

    pub struct Metadata { name: Text, namespace: Text, labels: Pairs, annotations: Pairs }

    pub struct Generator {
        name: Text,
        namespace: Text,
        behavior: Text,
        envs: Vec<Text>,
        env: Text,
        literals: Vec<Text>,
        files: Vec<Text>,
        options: GeneratorOptions,
        /// Only a Secret has one.
        r#type: Text,
    }

    pub struct GeneratorOptions {
        labels: Pairs,
        annotations: Pairs,
        disable_name_suffix_hash: bool,
        immutable: bool,
    }

    pub struct HelmChart {
        name: Text,
        version: Text,
        repo: Text,
        release_name: Text,
        namespace: Text,
        values_file: Text,
        values_inline: Value,
        values_merge: Text,
        additional_values_files: Vec<Text>,
        include_c_r_ds: bool,
        skip_hooks: bool,
        skip_tests: bool,
        api_versions: Vec<Text>,
        kube_version: Text,
        name_template: Text,
        debug: bool,
        devel: bool,
    }

    pub struct HelmGlobals { chart_home: Text, config_home: Text }

    pub struct OldHelmChart {
        chart_name: Text,
        chart_version: Text,
        chart_repo_url: Text,
        chart_home: Text,
        chart_repo_name: Text,
        helm_bin: Text,
        helm_home: Text,
        values: Text,
        values_local: Value,
        values_merge: Text,
        release_name: Text,
        release_namespace: Text,
        extra_args: Vec<Text>,
    }

    pub struct Patch { path: Text, patch: Text, target: Option<Selector>, options: PatchOptions }

    pub struct PatchOptions { allow_name_change: bool, allow_kind_change: bool }

    pub struct Selector {
        group: Text,
        version: Text,
        kind: Text,
        name: Text,
        namespace: Text,
        label_selector: Text,
        annotation_selector: Text,
    }

    pub struct Labels {
        pairs: Pairs,
        include_selectors: bool,
        include_templates: bool,
        fields: Vec<FieldSpec>,
    }

    pub struct FieldSpec { group: Text, version: Text, kind: Text, path: Text, create: bool }

    pub struct Replicas { name: Text, count: Option<i64> }

    pub struct Image { name: Text, new_name: Text, new_tag: Text, digest: Text, tag_suffix: Text }

    pub struct Replacement {
        path: Text,
        source: Option<Source>,
        source_value: Option<Text>,
        targets: Vec<Target>,
    }

    pub struct Source {
        group: Text,
        version: Text,
        kind: Text,
        name: Text,
        namespace: Text,
        field_path: Text,
        options: FieldOptions,
    }

    pub struct Target {
        select: Option<Selector>,
        reject: Vec<Selector>,
        field_paths: Vec<Text>,
        options: FieldOptions,
    }

    pub struct FieldOptions { delimiter: Text, index: i64, encoding: Text, create: bool }

    pub struct SortOptions { order: Text, legacy_sort_options: Option<KindLists> }

    pub struct KindLists { order_first: Vec<Text>, order_last: Vec<Text> }

    pub struct Var { name: Text, objref: ObjectReference, fieldref: FieldReference }

    pub struct ObjectReference {
        api_version: Text,
        group: Text,
        version: Text,
        kind: Text,
        name: Text,
        namespace: Text,
    }

    pub struct FieldReference { field_path: Text }
}

impl HelmChart {
    /// The folder that holds the chart's own, from the kustomization's.
    pub fn home(&self, globals: &HelmGlobals) -> PathBuf {
        let mut home = PathBuf::from(&**globals.chart_home.or(&Text::new("charts")));
        if !self.repo.is_empty() && !self.version.is_empty() {
            home.push(format!("{}-{}", self.name, self.version));
        }
        home
    }
}

impl Kustomization {
    /// Reads the file's first document. Old fields that only have a new name are moved to that.
    pub fn parse(root: &Value, strictness: Strictness) -> Result<Kustomization> {
        let mut this = Kustomization::read(root, strictness)?;
        this.resources.append(&mut this.bases);
        this.images.append(&mut this.image_tags);
        for old in std::mem::take(&mut this.helm_chart_inflation_generator) {
            this.add_old_chart(old);
        }
        if strictness == Strictness::Strict
            && let Some(typed) = this.config_map_generator.iter().find(|it| !it.r#type.is_empty())
        {
            return Err(typed
                .r#type
                .error("only a `secretGenerator` has a `type`")
                .coded(Code::Config));
        }
        this.check_kind().map_err(|error| error.coded(Code::Config))?;
        Ok(this)
    }

    pub fn is_component(&self) -> bool {
        &*self.kind == "Component"
    }

    /// Each path or URL that it names. An entry that may be a path or a patch is one if it could be.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let lists = [
            &self.resources,
            &self.components,
            &self.crds,
            &self.configurations,
            &self.generators,
            &self.transformers,
            &self.validators,
            &self.patches_strategic_merge,
        ];
        let generators = || self.config_map_generator.iter().chain(&self.secret_generator);
        let texts = (lists.into_iter().flatten())
            .chain(self.patches.iter().chain(&self.patches_json6902).map(|it| &it.path))
            .chain(self.replacements.iter().map(|it| &it.path))
            .chain(self.openapi.0.iter().filter(|(key, _)| &**key == "path").map(|(_, path)| path))
            .chain(generators().flat_map(|it| it.envs.iter().chain([&it.env])))
            .chain(
                self.helm_charts
                    .iter()
                    .flat_map(|it| it.additional_values_files.iter().chain([&it.values_file])),
            );
        let files = generators().flat_map(|it| &it.files).filter_map(|it| it.rsplit('=').next());
        texts.map(|it| &**it).chain(files).filter(|it| !it.is_empty() && !it.contains('\n'))
    }

    pub fn runs_plugins(&self) -> bool {
        !self.helm_charts.is_empty()
            || [&self.generators, &self.transformers, &self.validators]
                .iter()
                .any(|it| !it.is_empty())
    }

    /// kustomize refuses a file that is.
    pub fn is_empty(&self) -> bool {
        let is_header = |key| ["apiVersion", "kind"].iter().any(|it| it.eq_ignore_ascii_case(key));
        self.written
            .pairs()
            .iter()
            .all(|(key, value)| is_header(raw_text(key)) || value.text() == Some(""))
    }

    /// Of a key that is written twice, kustomize takes the last.
    pub fn warn_of_repeated_keys(root: &Value) -> Vec<Report> {
        let Some(origin) = root.origin() else { return Vec::new() };
        let mut warnings = Vec::new();
        for map in origin.node().descendants().filter(|it| it.kind().is_map()) {
            let mut last = HashMap::default();
            for (key, _) in map.pairs() {
                if let Some(lost) = last.insert(key.source(), key) {
                    let warning =
                        Report::warning("this key comes again below, so kustomize ignores it here");
                    warnings.push(origin.document().origin(lost).locate(warning));
                }
            }
        }
        warnings
    }

    fn check_kind(&self) -> Result<()> {
        if !matches!(&*self.kind, "" | "Kustomization" | "Component") {
            return Err(self.kind.error("the kind must be `Kustomization` or `Component`"));
        }
        let version = if self.is_component() { "v1alpha1" } else { "v1beta1" };
        let api_version = format!("kustomize.config.k8s.io/{version}");
        if !self.api_version.is_empty() && *self.api_version != api_version {
            return Err(self
                .api_version
                .error(format!("for this kind, it must be `{api_version}`")));
        }
        Ok(())
    }

    fn add_old_chart(&mut self, old: OldHelmChart) {
        let globals = &mut self.helm_globals;
        globals.chart_home = globals.chart_home.or(&old.chart_home).clone();
        globals.config_home = globals.config_home.or(&old.helm_home).clone();
        self.helm_charts.push(HelmChart {
            written: old.written,
            name: old.chart_name,
            version: old.chart_version,
            repo: old.chart_repo_url,
            values_file: old.values,
            values_inline: old.values_local,
            values_merge: old.values_merge,
            release_name: old.release_name,
            ..HelmChart::default()
        });
    }
}
