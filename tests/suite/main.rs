//! All tests outside the library, in one program so that they link once.
//!
//! Those in `cluster`, `kubectl`, `peers` and `yaml_test_suite` need other programs or outside data, so they
//! are marked `ignore`, and `.ci/run` runs them.

mod build;
#[cfg(unix)]
mod build_plugins;
#[cfg(unix)]
mod build_remote;
mod catalog;
#[cfg(feature = "json-schema")]
mod chart_values;
#[cfg(unix)]
mod cluster;
mod config;
#[cfg(all(feature = "cel", feature = "json-schema"))]
mod custom_resources;
#[cfg(unix)]
mod diff;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod external;
#[cfg(unix)]
mod faults;
mod fixtures;
mod fmt;
mod gate;
mod generators;
mod gitops;
mod go_syntax;
#[cfg(target_os = "linux")]
mod install;
#[cfg(unix)]
mod kubectl;
mod kustomize_edit;
mod kyaml;
mod layers;
mod limits;
mod merge;
mod merge_properties;
#[cfg(unix)]
mod peers;
#[cfg(unix)]
mod pkg;
mod properties;
#[cfg(feature = "jq")]
mod query;
#[cfg(unix)]
mod reconcile_git;
mod references;
mod regressions;
mod relations;
mod release;
mod render;
mod replacements;
mod repository;
mod roots;
mod saved_files;
#[cfg(all(unix, feature = "json-schema"))]
mod schemas;
mod secrets;
mod server;
mod setters;
mod shared_text;
mod skim;
mod stand_ins;
#[cfg(feature = "starlark")]
mod starlark;
mod steps;
mod support;
mod types;
mod validate;
mod validators;
mod yaml_test_suite;
