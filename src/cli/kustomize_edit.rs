//! `yamlkeep kustomize edit`.

use std::path::PathBuf;

use clap::Subcommand;

use super::Exit;
use super::build::KustomizeFlags;
use super::mode::Mode;
use super::summary::Summary;
use crate::host::files;
use crate::kustomize::edit::{Draft, Missing, NewSources, PatchEntry, Place, Wanted};
use crate::text::{Report, Result};
use crate::workspace::{FileOutcome, FileStatus};

const CONFIG_MAPS: &str = "configMapGenerator";
const SECRETS: &str = "secretGenerator";
const BUILD_METADATA: &str = "buildMetadata";

pub fn example(words: &str) -> String {
    format!("Example:\n  yamlkeep kustomize {words}")
}

#[derive(clap::Args)]
#[command(after_help = example("edit set image shop:1.5 --diff"), mut_args(|it| it.global(true)))]
pub struct Args {
    #[command(subcommand)]
    command: EditCommand,
    #[command(flatten)]
    mode: Mode,
}

#[derive(Subcommand)]
enum EditCommand {
    /// Add an entry
    #[command(subcommand, after_help = example("edit add resource service.yaml"))]
    Add(Add),
    /// Set a value
    #[command(subcommand, after_help = example("edit set namespace staging"))]
    Set(Set),
    /// Remove an entry, with its comments
    #[command(subcommand, after_help = example("edit remove resource service.yaml"))]
    Remove(Remove),
    /// Move deprecated fields to their successors, unless the build would change
    Fix(Box<FixArgs>),
}

#[derive(clap::Args)]
#[command(after_help = example("edit fix"))]
#[command(mut_arg("output", |it| it.hide(true).value_parser(no_output)))]
struct FixArgs {
    #[arg(long, hide = true)]
    vars: bool,
    #[command(flatten)]
    flags: KustomizeFlags,
}

fn no_output(_: &str) -> Result<PathBuf, &'static str> {
    Err("`fix` keeps no build")
}

#[derive(Subcommand)]
enum Add {
    /// Add to `resources`
    #[command(after_help = example("edit add resource 'jobs/*.yaml'"))]
    Resource {
        #[command(flatten)]
        paths: Paths,
        /// Take the paths as they are, whether or not they exist
        #[arg(long)]
        no_verify: bool,
    },
    /// Add folders to `resources`
    #[command(after_help = example("edit add base ../base"))]
    Base(Names),
    /// Add to `components`
    #[command(after_help = example("edit add component ../tracing"))]
    Component(Paths),
    /// Add to `generators`
    #[command(after_help = example("edit add generator keys.yaml"))]
    Generator(Paths),
    /// Add to `transformers`
    #[command(after_help = example("edit add transformer prefix.yaml"))]
    Transformer(Paths),
    /// Add to `patches`
    #[command(after_help = example("edit add patch --path memory.yaml --kind Deployment"))]
    Patch(PatchFlags),
    /// Add to `commonLabels` or `labels`
    #[command(after_help = example("edit add label --without-selector tier:web"))]
    Label {
        #[command(flatten)]
        pairs: NewPairs,
        /// Add to `labels`, and leave selectors alone
        #[arg(long)]
        without_selector: bool,
        /// Label pod templates too
        #[arg(long, requires = "without_selector")]
        include_templates: bool,
    },
    /// Add to `commonAnnotations`
    #[command(after_help = example("edit add annotation owner:shop"))]
    Annotation(NewPairs),
    /// Add to `configMapGenerator`
    #[command(after_help = example("edit add configmap settings --from-literal mode=fast"))]
    Configmap {
        #[command(flatten)]
        sources: SourceFlags,
        /// What becomes of a base's ConfigMap of this name
        #[arg(long, value_parser = ["create", "merge", "replace"])]
        behavior: Option<String>,
    },
    /// Add to `secretGenerator`
    #[command(after_help = example("edit add secret keys --from-env-file keys.env"))]
    Secret {
        #[command(flatten)]
        sources: SourceFlags,
        /// The type of a new Secret [default: Opaque]
        #[arg(long = "type", value_name = "TYPE")]
        secret_type: Option<String>,
    },
    /// Add to `buildMetadata`
    #[command(after_help = example("edit add buildmetadata originAnnotations"))]
    Buildmetadata(MetadataOptions),
}

#[derive(Subcommand)]
enum Set {
    /// Set entries of `images`; a `*` keeps that part
    #[command(after_help = example("edit set image shop=example.com/shop:1.5"))]
    Image {
        #[arg(value_name = "NAME[=NEW][:TAG][@DIGEST]", required = true)]
        images: Vec<String>,
    },
    /// Set entries of `replicas`
    #[command(after_help = example("edit set replicas shop=3"))]
    Replicas {
        #[arg(value_name = "NAME=COUNT", required = true)]
        counts: Vec<String>,
    },
    /// Set `namespace`
    #[command(after_help = example("edit set namespace staging"))]
    Namespace { namespace: String },
    /// Set `namePrefix`
    #[command(after_help = example("edit set nameprefix dev-"))]
    Nameprefix { prefix: String },
    /// Set `nameSuffix`
    #[command(after_help = example("edit set namesuffix -- -dev"))]
    Namesuffix { suffix: String },
    /// Set pairs of `commonLabels`
    #[command(after_help = example("edit set label tier:web"))]
    Label(Pairs),
    /// Set pairs of `commonAnnotations`
    #[command(after_help = example("edit set annotation owner:shop"))]
    Annotation(Pairs),
    /// Change an entry of `configMapGenerator`
    #[command(after_help = example("edit set configmap settings --from-literal mode=slow"))]
    Configmap(GeneratorChange),
    /// Change an entry of `secretGenerator`
    #[command(after_help = example("edit set secret keys --new-namespace shop"))]
    Secret(GeneratorChange),
    /// Replace `buildMetadata`
    #[command(after_help = example("edit set buildmetadata originAnnotations"))]
    Buildmetadata(MetadataOptions),
}

#[derive(Subcommand)]
enum Remove {
    /// Remove from `resources`
    #[command(after_help = example("edit remove resource 'jobs/*.yaml'"))]
    Resource(Paths),
    /// Remove from `transformers`
    #[command(after_help = example("edit remove transformer prefix.yaml"))]
    Transformer(Paths),
    /// Remove the entry of `patches` that has just these fields
    #[command(after_help = example("edit remove patch --path memory.yaml --kind Deployment"))]
    Patch(PatchFlags),
    /// Remove from `commonLabels`
    #[command(after_help = example("edit remove label tier,stage"))]
    Label(OldKeys),
    /// Remove from `commonAnnotations`
    #[command(after_help = example("edit remove annotation owner"))]
    Annotation(OldKeys),
    /// Remove from `configMapGenerator`
    #[command(after_help = example("edit remove configmap settings"))]
    Configmap(OldGenerators),
    /// Remove from `secretGenerator`
    #[command(after_help = example("edit remove secret keys"))]
    Secret(OldGenerators),
    /// Remove from `buildMetadata`
    #[command(after_help = example("edit remove buildmetadata originAnnotations"))]
    Buildmetadata(MetadataOptions),
}

#[derive(clap::Args)]
struct Paths {
    /// Paths, or patterns with *, ? and [a-z]
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<String>,
}

#[derive(clap::Args)]
struct Names {
    #[arg(value_name = "NAME,...", required = true, value_delimiter = ',')]
    names: Vec<String>,
}

#[derive(clap::Args)]
struct MetadataOptions {
    #[arg(value_name = "OPTION,...", required = true, value_delimiter = ',')]
    #[arg(value_parser = ["originAnnotations", "transformerAnnotations", "managedByLabel"])]
    options: Vec<String>,
}

#[derive(clap::Args)]
struct Pairs {
    #[arg(value_name = "KEY:VALUE", required = true)]
    pairs: Vec<String>,
}

#[derive(clap::Args)]
struct NewPairs {
    #[arg(value_name = "KEY:VALUE", required = true)]
    pairs: Vec<String>,
    /// Replace the value of a key that is there
    #[arg(short, long)]
    force: bool,
}

#[derive(clap::Args)]
struct OldKeys {
    #[command(flatten)]
    keys: Names,
    /// Pass over a key that is not there
    #[arg(short, long)]
    ignore_non_existence: bool,
}

#[derive(clap::Args)]
struct PatchFlags {
    /// The patch's file
    #[arg(long, conflicts_with = "patch")]
    path: Option<String>,
    /// The patch itself
    #[arg(long, allow_hyphen_values = true)]
    patch: Option<String>,
    /// The target's API group
    #[arg(long)]
    group: Option<String>,
    /// The target's API version
    #[arg(long)]
    version: Option<String>,
    /// The target's kind
    #[arg(long)]
    kind: Option<String>,
    /// The target's name
    #[arg(long)]
    name: Option<String>,
    /// The target's namespace
    #[arg(long)]
    namespace: Option<String>,
    /// The target's labels
    #[arg(long, value_name = "SELECTOR")]
    label_selector: Option<String>,
    /// The target's annotations
    #[arg(long, value_name = "SELECTOR")]
    annotation_selector: Option<String>,
}

#[derive(clap::Args)]
struct GeneratorName {
    name: String,
    /// The entry's namespace
    #[arg(long)]
    namespace: Option<String>,
}

#[derive(clap::Args)]
struct SourceFlags {
    #[command(flatten)]
    generator: GeneratorName,
    /// Add a key with its value
    #[arg(long, value_name = "KEY=VALUE")]
    from_literal: Vec<String>,
    /// Add files
    #[arg(long, value_name = "[KEY=]PATH", value_delimiter = ',')]
    from_file: Vec<String>,
    /// Add a file of KEY=VALUE lines
    #[arg(long, value_name = "PATH", conflicts_with_all = ["from_literal", "from_file"])]
    from_env_file: Option<String>,
    /// Put no hash after the name
    #[arg(long = "disableNameSuffixHash")]
    disable_name_suffix_hash: bool,
}

#[derive(clap::Args)]
struct GeneratorChange {
    #[command(flatten)]
    generator: GeneratorName,
    /// Give a literal another value
    #[arg(long, value_name = "KEY=VALUE")]
    from_literal: Vec<String>,
    /// Move the entry to this namespace
    #[arg(long, value_name = "NAMESPACE")]
    new_namespace: Option<String>,
}

#[derive(clap::Args)]
struct OldGenerators {
    #[command(flatten)]
    entries: Names,
    /// The entries' namespace
    #[arg(long)]
    namespace: Option<String>,
}

pub fn run(Args { command, mode }: Args) -> Result<Exit> {
    mode.validate(false)?;
    let _lock = mode.lock(&["."]);
    let mut draft = Draft::open()?;
    match &command {
        EditCommand::Add(what) => add(what, &mut draft)?,
        EditCommand::Set(what) => set(what, &mut draft)?,
        EditCommand::Remove(what) => remove(what, &mut draft)?,
        EditCommand::Fix(args) if args.vars => {
            return Err(Report::error("yamlkeep does not turn `vars` into `replacements`")
                .help("without `--vars`, the other fields are fixed, and `vars` still builds"));
        }
        EditCommand::Fix(args) => draft.fix(&args.flags.options())?,
    }
    let mut summary = Summary::new(mode, "kustomize edit");
    summary.tell_all(&draft.reports);
    let change = draft.finish()?;
    if mode.writes() {
        files::commit(change.as_slice())?;
    }
    summary.add_all([match &change {
        Some(change) => FileOutcome::changed(change, mode.action()),
        None => FileOutcome { status: FileStatus::Unchanged, reports: Vec::new() },
    }])?;
    summary.finish(false)
}

fn add(what: &Add, draft: &mut Draft) -> Result<()> {
    match what {
        Add::Resource { paths, no_verify } => {
            let missing = if *no_verify { Missing::Added } else { Missing::Refused };
            draft.add_paths("resources", &paths.paths, missing)
        }
        Add::Base(it) => draft.add_bases(&it.names),
        Add::Component(it) => draft.add_paths("components", &it.paths, Missing::Refused),
        Add::Generator(it) => draft.add_paths("generators", &it.paths, Missing::Skipped),
        Add::Transformer(it) => draft.add_paths("transformers", &it.paths, Missing::Skipped),
        Add::Patch(flags) => draft.add_patch(&flags.entry()),
        Add::Label { pairs, without_selector, include_templates } => {
            let own = Place::Labels { includes_templates: *include_templates };
            let place = if *without_selector { own } else { Place::CommonLabels };
            draft.add_pairs(place, &pairs.pairs, pairs.force)
        }
        Add::Annotation(it) => draft.add_pairs(Place::CommonAnnotations, &it.pairs, it.force),
        Add::Configmap { sources, behavior } => {
            let new = NewSources { behavior: text(behavior), ..sources.sources() };
            draft.add_generator(&sources.generator.wanted(CONFIG_MAPS), &new)
        }
        Add::Secret { sources, secret_type } => {
            let new = NewSources { secret_type: text(secret_type), ..sources.sources() };
            draft.add_generator(&sources.generator.wanted(SECRETS), &new)
        }
        Add::Buildmetadata(it) => {
            it.options.iter().try_for_each(|option| draft.add_new(BUILD_METADATA, option))
        }
    }
}

fn set(what: &Set, draft: &mut Draft) -> Result<()> {
    match what {
        Set::Image { images } => draft.set_images(images)?,
        Set::Replicas { counts } => draft.set_replicas(counts)?,
        Set::Namespace { namespace } => draft.set_text("namespace", namespace),
        Set::Nameprefix { prefix } => draft.set_text("namePrefix", prefix),
        Set::Namesuffix { suffix } => draft.set_text("nameSuffix", suffix),
        Set::Label(it) => draft.add_pairs(Place::CommonLabels, &it.pairs, true)?,
        Set::Annotation(it) => draft.add_pairs(Place::CommonAnnotations, &it.pairs, true)?,
        Set::Configmap(it) => it.make(CONFIG_MAPS, draft)?,
        Set::Secret(it) => it.make(SECRETS, draft)?,
        Set::Buildmetadata(it) => draft.set_list(BUILD_METADATA, &it.options),
    }
    Ok(())
}

fn remove(what: &Remove, draft: &mut Draft) -> Result<()> {
    match what {
        Remove::Resource(it) => draft.remove_matching("resources", &it.paths)?,
        Remove::Transformer(it) => draft.remove_matching("transformers", &it.paths)?,
        Remove::Patch(flags) => draft.remove_patch(&flags.entry()),
        Remove::Label(it) => {
            draft.remove_pairs(Place::CommonLabels, &it.keys.names, it.ignore_non_existence)?
        }
        Remove::Annotation(it) => {
            draft.remove_pairs(Place::CommonAnnotations, &it.keys.names, it.ignore_non_existence)?
        }
        Remove::Configmap(it) => {
            draft.remove_generators(CONFIG_MAPS, &it.entries.names, text(&it.namespace))?
        }
        Remove::Secret(it) => {
            draft.remove_generators(SECRETS, &it.entries.names, text(&it.namespace))?
        }
        Remove::Buildmetadata(it) => draft.remove_matching(BUILD_METADATA, &it.options)?,
    }
    Ok(())
}

/// To kustomize, a flag that is not given is empty.
fn text(flag: &Option<String>) -> &str {
    flag.as_deref().unwrap_or_default()
}

impl PatchFlags {
    fn entry(&self) -> PatchEntry<'_> {
        let target = [
            ("group", text(&self.group)),
            ("version", text(&self.version)),
            ("kind", text(&self.kind)),
            ("name", text(&self.name)),
            ("namespace", text(&self.namespace)),
            ("labelSelector", text(&self.label_selector)),
            ("annotationSelector", text(&self.annotation_selector)),
        ];
        PatchEntry { path: text(&self.path), patch: text(&self.patch), target }
    }
}

impl GeneratorName {
    fn wanted(&self, list: &'static str) -> Wanted<'_> {
        Wanted { list, name: &self.name, namespace: text(&self.namespace) }
    }
}

impl SourceFlags {
    fn sources(&self) -> NewSources<'_> {
        NewSources {
            literals: &self.from_literal,
            files: &self.from_file,
            env_file: text(&self.from_env_file),
            disables_hash: self.disable_name_suffix_hash,
            ..NewSources::default()
        }
    }
}

impl GeneratorChange {
    fn make(&self, list: &'static str, draft: &mut Draft) -> Result<()> {
        let wanted = self.generator.wanted(list);
        draft.set_generator(&wanted, &self.from_literal, text(&self.new_namespace))
    }
}
