//! What a render leaves in the package's own files.

use super::discover::KPTFILE;
use super::{Failure, Package, Record, Rendered, with_status};
use crate::host::files::Change;
use crate::text::Result;

impl Rendered {
    /// A failed render changes nothing, unless the Kptfile asks for that, and never deletes a file.
    /// With `status`, those records go in the root Kptfile, whatever the outcome.
    pub fn changes(&self, package: &Package, status: Option<&[Record]>) -> Result<Vec<Change>> {
        let has_passed = self.failure.is_none();
        let mut resources = if has_passed || self.saves_on_failure {
            self.resources.clone()
        } else {
            package.resources.clone()
        };
        if let Some(records) = status
            && let Some(kptfile) =
                resources.iter_mut().find(|it| it.location.full_path() == KPTFILE)
        {
            let error = self.failure.as_ref().map(Failure::diagnostic);
            *kptfile = with_status(kptfile, records, error)?;
        }
        package.changes(&resources, has_passed)
    }
}
