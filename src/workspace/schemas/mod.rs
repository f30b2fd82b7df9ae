//! The CRDs and JSON schemas that a repository keeps copies of.
//!
//! ```text
//! .yamlkeep/schemas/sources.json                 where each copy is from
//! .yamlkeep/schemas/example.com/till_v1.json     a JSON schema, laid out as for kubeconform
//! .yamlkeep/schemas/example.com/safe.crd         a CRD, under a name that Flux and Argo CD never deploy
//! ```

mod comments;
mod source;
mod subject;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use subject::Subject;

use super::config::SCHEMA_STORE;
use super::{Action, FileOutcome, PackageOutcome};
use crate::host::files::{self, Change};
use crate::text::{Code, Report, Result, Severity, without_credentials};
use crate::yaml;
use source::{Content, Copied, Source};

const INDEX: &str = "sources.json";

pub struct Store {
    /// The folder that holds `.yamlkeep`, from the current one. Recorded paths start there.
    top: PathBuf,
    /// By the name of the copy's file.
    records: BTreeMap<String, Record>,
    /// What is to be written, and as `None` to be deleted, by the same names.
    planned: BTreeMap<String, Option<String>>,
    warnings: Vec<Report>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Record {
    pub subject: Subject,
    /// A URL, a path, or `-`.
    pub source: String,
    /// Of all that the source held.
    pub sha256: String,
}

impl Store {
    /// The nearest folder that has a store, or else the repository's root, or else the current folder.
    pub fn find_top() -> Result<PathBuf> {
        let current = files::current_folder()?;
        let is_top = |it: &&Path| it.join(SCHEMA_STORE).is_dir() || it.join(".git").exists();
        Ok(files::relative(current.ancestors().find(is_top).unwrap_or(&current), &current))
    }

    pub fn open(top: PathBuf) -> Result<Store> {
        let mut store =
            Store { top, records: BTreeMap::new(), planned: BTreeMap::new(), warnings: Vec::new() };
        let index = store.path_of(INDEX);
        if index.exists() {
            let read = |text: &str| -> Result<Vec<Record>> {
                let tree = yaml::parse(text)?;
                yaml::deserialize(tree.root().ok_or_else(|| Report::error("the file is empty"))?)
            };
            let records = read(files::read(&index)?.text())
                .map_err(|it| it.coded(Code::Config).in_file(index))?;
            store.records.extend(records.into_iter().map(|it| (it.subject.file_name(), it)));
        }
        Ok(store)
    }

    /// Each record, and whether its copy is there.
    pub fn records(&self) -> impl Iterator<Item = (&Record, bool)> {
        self.records.iter().map(|(name, record)| (record, self.path_of(name).is_file()))
    }

    /// Takes what is at each URL or path, or for `-` on stdin. `subject` is that of JSON schemas.
    pub fn add(&mut self, locations: &[String], subject: Option<&Subject>) -> Result<()> {
        let read = |location: &String| {
            let content = Source::at(location, Path::new(".")).read()?;
            Ok((content.copies(subject.cloned().as_slice())?, content))
        };
        for read in locations.par_iter().map(read).collect::<Vec<Result<_>>>() {
            let (copies, content) = read?;
            self.plan(copies, &content)?;
        }
        Ok(())
    }

    /// Takes the schemas that the comments in the files at `paths` name, for kinds that have no copy.
    /// The errors are of those that cannot be had, which with `keeps_going` are only warnings.
    pub fn add_from_comments(
        &mut self,
        paths: &[PathBuf],
        keeps_going: bool,
    ) -> Result<Vec<Report>> {
        let mut wanted = comments::search(paths, &mut self.warnings)?;
        let is_stored = |it: Subject| self.path_of(&it.file_name()).is_file();
        wanted.retain(|(it, _)| !is_stored(it.clone()) && !is_stored(it.in_all_versions()));
        let mut errors = Vec::new();
        let reads: Vec<_> = wanted
            .par_iter()
            .map(|(subject, mentions)| comments::read_first(subject, mentions))
            .collect();
        for read in reads {
            match read {
                Ok((copies, content)) => self.plan(copies, &content)?,
                Err(error) if keeps_going => {
                    self.warnings.push(error.with_severity(Severity::Warning))
                }
                Err(error) => errors.push(error.help("`--keep-going` takes the others without it")),
            }
        }
        Ok(errors)
    }

    /// Reads again each source that has one of `words` in it, or with no words all.
    pub fn update(&mut self, words: &[String]) -> Result<()> {
        let mut locations: BTreeSet<String> =
            self.records.values().map(|it| it.source.clone()).collect();
        if let Some(word) = words.iter().find(|word| !locations.iter().any(|it| it.contains(*word)))
        {
            let error =
                Report::error(format!("no source has `{}` in it", without_credentials(word)));
            return Err(error.help("`yamlkeep schemas list` shows them"));
        }
        locations.retain(|it| words.is_empty() || words.iter().any(|word| it.contains(word)));
        let mut sources = Vec::new();
        for location in locations {
            let source = Source::at(&location, &self.top);
            match source.why_gone() {
                None => sources.push((location, source)),
                Some(reason) => {
                    let warning = Report::warning(format!("not updated, because {reason}"));
                    self.warnings.push(warning.in_file(source.name()).help("add it again"));
                }
            }
        }
        let contents: Vec<_> = sources.par_iter().map(|(_, source)| source.read()).collect();
        for ((location, _), content) in sources.iter().zip(contents) {
            self.replace(location, &content?)?;
        }
        Ok(())
    }

    /// A kind that another source has taken over stays that one's.
    fn replace(&mut self, location: &str, content: &Content) -> Result<()> {
        let mut subjects = Vec::new();
        for (name, record) in self.records.extract_if(.., |_, it| it.source == location) {
            self.planned.insert(name, None);
            subjects.extend(Some(record.subject).filter(|it| it.version.is_some()));
        }
        let mut copies = content.copies(&subjects)?;
        copies.retain(|it| !self.records.contains_key(&it.subject.file_name()));
        self.plan(copies, content)
    }

    fn plan(&mut self, copies: Vec<Copied>, content: &Content) -> Result<()> {
        let source = content.source.as_recorded(&self.top)?;
        for Copied { subject, text } in copies {
            let name = subject.file_name();
            self.planned.insert(name.clone(), Some(text));
            self.records.insert(
                name,
                Record { subject, source: source.clone(), sha256: content.sha256.clone() },
            );
        }
        Ok(())
    }

    /// Makes the planned changes, all or none, unless this is a dry run.
    pub fn save(mut self, action: Action) -> Result<PackageOutcome> {
        if !self.planned.is_empty() {
            let index = serde_json::to_string_pretty(&Vec::from_iter(self.records.values()));
            self.planned.insert(INDEX.to_owned(), Some(index.map_err(Report::bug)? + "\n"));
        }
        let mut changes = Vec::new();
        for (name, text) in &self.planned {
            let path = self.path_of(name);
            let before = path.exists().then(|| files::read_bytes(&path)).transpose()?;
            // git may have checked it out with other line ends.
            let old_text =
                before.as_deref().map(|it| String::from_utf8_lossy(it).replace("\r\n", "\n"));
            if old_text != *text {
                changes.push(Change { path, before, after: text.clone().map(String::into_bytes) });
            }
        }
        if action == Action::Write {
            files::commit(&changes)?;
        }
        Ok(PackageOutcome {
            warnings: self.warnings,
            unchanged: self.planned.len() - changes.len(),
            changed: changes.iter().map(|change| FileOutcome::changed(change, action)).collect(),
        })
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.top.join(SCHEMA_STORE).join(name)
    }
}
