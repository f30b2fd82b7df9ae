//! The files that kustomizations use as patches, which are no whole resources.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::host::files;
use crate::kube::kustomization::patches_named_by;
use crate::text::Result;
use crate::yaml;

pub(super) struct Patches {
    current: PathBuf,
    /// Absolute.
    paths: HashSet<PathBuf>,
}

impl Patches {
    /// Those of the kustomizations in the folders of `inputs` and above, which a hook that is given
    /// only the changed files would otherwise not see.
    pub fn around<'a>(inputs: impl Iterator<Item = &'a Path>) -> Result<Patches> {
        let mut patches = Patches { current: files::current_folder()?, paths: HashSet::default() };
        let folders: HashSet<&Path> = inputs.map(files::folder_of).collect();
        let mut seen = HashSet::default();
        for folder in folders {
            for folder in files::absolute(folder, &patches.current).ancestors() {
                if !seen.insert(folder.to_owned()) {
                    break;
                }
                patches.add_those_named_in(folder);
            }
        }
        Ok(patches)
    }

    /// A kustomization that cannot be read is told of only if it is among the inputs itself.
    fn add_those_named_in(&mut self, folder: &Path) {
        let Some(file) = files::kustomization_in(folder) else { return };
        let Ok(tree) = files::read(&file).and_then(|source| yaml::parse(source.into_text())) else {
            return;
        };
        let comments = tree.comments_in(0..tree.text().len()).map(|span| &tree.text()[span]);
        let switched_off = comments.filter_map(patch_in_comment).map(str::to_owned);
        for name in tree.roots().flat_map(patches_named_by).chain(switched_off) {
            self.paths.insert(files::absolute(Path::new(&name), folder));
        }
    }

    pub fn includes(&self, file: &Path) -> bool {
        !self.paths.is_empty() && self.paths.contains(&files::absolute(file, &self.current))
    }
}

/// The file of an entry that is commented out, if its name says that it is a patch.
fn patch_in_comment(comment: &str) -> Option<&str> {
    let entry = comment.trim_start_matches(['#', ' ']).strip_prefix("- ")?;
    entry.trim_start_matches("path:").split_whitespace().next().filter(|it| it.contains("patch"))
}
