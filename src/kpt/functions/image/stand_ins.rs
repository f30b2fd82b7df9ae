//! What runs in place of an image, as a config's `functions` says.

use std::path::Path;

use globset::{Glob, GlobMatcher};

use super::{built_in, spellings};
use crate::kpt::functions::{BuiltIn, Exec, Pinned};
use crate::kube::Image;
use crate::text::{Report, Result};
use crate::yaml::Node;

/// In the order written. The first whose pattern matches counts.
#[derive(Clone, Default)]
pub struct StandIns(Vec<(GlobMatcher, StandIn)>);

#[derive(Clone)]
pub(super) enum StandIn {
    BuiltIn { function: &'static BuiltIn, tag: String },
    Program(Exec),
}

impl StandIns {
    /// A program's relative path starts from `folder`.
    pub fn read(section: Node<'_>, folder: &Path) -> Result<StandIns> {
        if !section.is_map() && !section.is_null() {
            return Err(section.error("`functions` must map images to what runs in their place"));
        }
        let mut stand_ins = Vec::new();
        for (pattern, target) in section.resolve().pairs() {
            let glob = Glob::new(&pattern.text().unwrap_or_default())
                .map_err(|error| pattern.error(error.to_string()))?;
            let stand_in = StandIn::read(target, folder)
                .map_err(|error| error.over(target.tree().text(), target.span()))?;
            stand_ins.push((glob.compile_matcher(), stand_in));
        }
        Ok(StandIns(stand_ins))
    }

    /// `reference` is as the step has it, and `image` has its registry and tag.
    pub(super) fn find(&self, reference: &str, image: &Image) -> Option<&StandIn> {
        let spellings = spellings(image, reference);
        let matches = |pattern: &GlobMatcher| spellings.iter().any(|it| pattern.is_match(it));
        self.0.iter().find(|(pattern, _)| matches(pattern)).map(|(_, stand_in)| stand_in)
    }
}

impl StandIn {
    fn read(target: Node<'_>, folder: &Path) -> Result<StandIn> {
        const FORMS: &str = "write a built-in function's name, or `{exec: COMMAND}` for a program";
        if let Some(command) = target.get("exec").and_then(Node::text)
            && target.resolve().pairs().count() == 1
        {
            return Ok(StandIn::Program(Exec::new(&command)?.found_from(folder)));
        }
        let Some(name) = target.text() else {
            return Err(Report::error("this names no function").help(FORMS));
        };
        let image = Image::split(&name);
        let Some(function) = built_in(&image) else {
            let error = BuiltIn::unknown(&image.name);
            return Err(if name.contains(['/', ' ']) { error.help(FORMS) } else { error });
        };
        if function.pinned(&image.tag).is_none() {
            return Err(Report::error(format!("`{name}` is not built in at this version")));
        }
        Ok(StandIn::BuiltIn { function, tag: image.tag })
    }
}

/// A copy of a catalog image under its own name keeps its tag. Another image's tag means nothing to us.
pub(super) fn pin(function: &'static BuiltIn, tag: &str, replaced: &Image) -> Option<Pinned> {
    let is_copy = replaced.short_name() == function.name;
    let tag = if tag.is_empty() && is_copy { &replaced.tag } else { tag };
    function.pinned(tag).or_else(|| function.pinned("latest"))
}
