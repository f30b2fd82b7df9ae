//! The promises of a pipeline's step for any input, as assertions. A fuzzer uses them too.

use std::path::Path;

use yamlkeep::kpt::functions::{BuiltIn, Call, Stage};
use yamlkeep::kpt::krm::{self, Envelope, Request, Resource, Returned};
use yamlkeep::kpt::pipeline::{Package, Scope};
use yamlkeep::text::{Result, Source};
use yamlkeep::yaml::{self, Value};

/// A built-in function and its config, in which `$` is the value. `exec` and `pipe` stand for a
/// trip through another program.
pub const STEPS: [&str; 15] = [
    "set-labels app=$",
    "set-annotations $=$",
    "set-namespace namespace=$",
    "set-image name=nginx newTag=$",
    "ensure-name-substring prepend=$",
    "apply-setters v=$",
    "create-setters v=$",
    "search-replace by-value-regex=x put-value=$ put-comment=$",
    "search-replace by-path=spec.a.b put-value=$",
    "format",
    "remove-local-config-resources",
    "yamlkeep/fmt style=kustomize",
    "yamlkeep/sort keys=k8s",
    "exec",
    "pipe",
];

/// The step may refuse its input, but never sets off the check before writing. The file that it
/// leaves holds the data that it made. Returns that file, unless the step refused.
pub fn runs_soundly(text: &str, step: &str, value: &str) -> Option<String> {
    let context = || format!("[{step}] with {value:?} on {text:?}");
    let run = || -> Result<String> {
        let package = read(text.into())?;
        let mut resources = package.resources.clone();
        resources.iter().try_for_each(Resource::check)?;
        let before = data(&resources)?;
        match step {
            "exec" => resources = through_a_function(&resources)?,
            "pipe" => resources = through_a_pipe(&resources)?,
            _ => run_built_in(&mut resources, step, value)?,
        }
        resources.iter().try_for_each(Resource::check)?;
        assert!(step != "exec" || data(&resources)? == before, "{}", context());
        assert!(step != "pipe" || resources.len() == before.len(), "{}", context());

        let change = package.changes(&resources, true)?.pop();
        let bytes = change.map_or(text.into(), |change| change.after.unwrap_or_default());
        let stored = read(bytes.clone()).unwrap_or_else(|error| panic!("{error}\n{}", context()));
        assert!(data(&stored.resources)? == data(&resources)?, "{}", context());
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let outcome = run().inspect_err(|error| {
        assert!(!error.message.contains("own check"), "{error}\n{}", context());
    });
    outcome.ok()
}

fn read(bytes: Vec<u8>) -> Result<Package> {
    Package::of_file(Path::new("a.yaml"), Source::decode(bytes)?, Scope::Resources)
}

fn data(resources: &[Resource]) -> Result<Vec<Value>> {
    resources.iter().map(Resource::value).collect()
}

fn run_built_in(resources: &mut Vec<Resource>, step: &str, value: &str) -> Result<()> {
    let mut words = step.split(' ');
    let stage = BuiltIn::named(words.next().unwrap()).unwrap().pinned("").unwrap();
    let pairs = words.map(|pair| pair.split_once('=').unwrap());
    let pairs = pairs.map(|(key, text)| (key.replace('$', value), text.replace('$', value)));
    let config = krm::config_map("ConfigMap", pairs)?;
    let mut call = Call::alone(Some(&config), Envelope::Flat);
    stage.run(resources, &mut call)
}

/// As a function that changes nothing, but whose output is not known for its input.
fn through_a_function(resources: &[Resource]) -> Result<Vec<Resource>> {
    let request = Request::new(resources, None, Envelope::Flat, None)?;
    let tree =
        yaml::parse(&*request.text).unwrap_or_else(|error| panic!("{error}\n{}", request.text));
    krm::read_response(&Returned::of(&tree)?, resources, None, Envelope::Flat, "")
}

fn through_a_pipe(resources: &[Resource]) -> Result<Vec<Resource>> {
    let list = krm::write_list(resources, None, &[], Envelope::Flat)?;
    let tree = yaml::parse(&list).unwrap_or_else(|error| panic!("{error}\n{list}"));
    Ok(krm::read_list(&tree, Path::new("-"), Envelope::Flat)?.resources)
}
