//! Formatting or sorting a file, with its own options.

use std::path::Path;
use std::sync::Arc;

use super::config::{ConfiguredFile, Job, Resolver};
use crate::format::{NewContent, Rewrite, Rewritten};
use crate::host::embedded::EmbeddedFiles;
use crate::text::{Result, Source};

pub struct Rewriter {
    pub rewrite: Rewrite,
    pub resolver: Arc<Resolver>,
    pub embedded: Arc<EmbeddedFiles>,
    pub is_piped: bool,
}

impl Rewriter {
    pub fn job(&self) -> Job {
        match self.rewrite {
            Rewrite::Format => Job::Fmt,
            Rewrite::Sort { .. } => Job::Sort,
        }
    }

    /// `name` is what messages call the file.
    pub fn rewrite(
        &self,
        source: &Source,
        file: &ConfiguredFile,
        name: &Path,
    ) -> Result<Rewritten<NewContent>> {
        let options = self.resolver.options(file)?;
        let mut surroundings = self.embedded.surroundings(&file.path, file.is_in_chart_templates());
        surroundings.is_piped = self.is_piped;
        let Rewritten { bytes, warnings } = self
            .rewrite
            .apply_unjoined(source, &options, &surroundings)
            .map_err(|error| error.in_file(name))?;
        let warnings = warnings.into_iter().map(|warning| warning.in_file(name)).collect();
        Ok(Rewritten { bytes, warnings })
    }
}
