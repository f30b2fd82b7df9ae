//! What `query` and `edit` share: the filter, its variables, and the texts to run it over.

use std::path::{Path, PathBuf};

use super::console;
use super::input::{asks_for_stdin, stdin_has_input, stdin_name};
use super::selection::SelectionFlags;
use crate::host::files;
use crate::lang::jq::Filter;
use crate::text::{self, Code, Report, Result, Source};
use crate::workspace;
use crate::yaml::{Reading, Value};

#[derive(clap::Args)]
pub struct FilterFlags {
    /// A filter in jq's language
    #[arg(required_unless_present = "from_file")]
    filter: Option<String>,
    /// Files and folders, or - for stdin [default: stdin if it has text, or else .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read the filter from a file
    #[arg(short, long, value_name = "FILE")]
    from_file: Option<PathBuf>,
    /// Set $NAME to a string
    #[arg(long, num_args = 2, value_names = ["NAME", "TEXT"], allow_hyphen_values = true)]
    arg: Vec<String>,
    /// Set $NAME to a value in JSON
    #[arg(long, num_args = 2, value_names = ["NAME", "JSON"], allow_hyphen_values = true)]
    argjson: Vec<String>,
    /// The name of stdin in messages
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

pub enum Inputs<'a> {
    Stdin(&'a Path, Source),
    Paths(Vec<PathBuf>),
}

impl FilterFlags {
    pub fn compile(&self) -> Result<Filter> {
        let mut variables = Vec::new();
        for [name, text] in self.arg.as_chunks().0 {
            variables.push((name.clone(), Value::string(text)));
        }
        for [name, text] in self.argjson.as_chunks().0 {
            let value =
                json_value(text).map_err(|error| error.prefixed(&format!("--argjson {name}: ")))?;
            variables.push((name.clone(), value));
        }
        let (name, code) = match &self.from_file {
            Some(path) => (path.as_path(), files::read(path)?.into_text()),
            None => (Path::new("<filter>"), self.filter.clone().unwrap_or_default()),
        };
        let host = workspace::local_host(|text| console::styled(&text::printable(text)));
        Filter::compile(&code, variables, Some(host)).map_err(|error| error.in_file(name))
    }

    pub fn inputs(&self) -> Result<Inputs<'_>> {
        let first = self.filter.iter().filter(|_| self.from_file.is_some()).map(PathBuf::from);
        let paths: Vec<PathBuf> = first.chain(self.paths.iter().cloned()).collect();
        let name = stdin_name(self.stdin_filename.as_deref());
        if asks_for_stdin(&paths, self.stdin_filename.as_deref())? {
            return Ok(Inputs::Stdin(name, files::read_stdin(name)?));
        }
        if !paths.is_empty() {
            return Ok(Inputs::Paths(paths));
        }
        // Programs often start us with a pipe that they never write to.
        let piped = if stdin_has_input() { files::read_stdin(name)? } else { Source::default() };
        Ok(if piped.text().is_empty() {
            Inputs::Paths(vec![".".into()])
        } else {
            Inputs::Stdin(name, piped)
        })
    }
}

fn json_value(text: &str) -> Result<Value> {
    serde_json::from_str::<serde::de::IgnoredAny>(text)
        .map_err(|error| Report::error(format!("this is not JSON: {error}")).coded(Code::Filter))?;
    Ok(Value::parse(text, Reading::Core)?.unwrap_or_default())
}
