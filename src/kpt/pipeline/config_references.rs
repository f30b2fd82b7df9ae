//! Keeping a Kptfile's `configRef`s pointed at the configs that a step has renamed.

use foldhash::HashMap;

use super::StepKind;
use crate::kpt::krm::{ConfigReference, Identity, ReferencedConfigs, Resource};
use crate::text::Result;
use crate::yaml::{Field, Node, Path, Segment, deserialize};

/// The new identities of the resources that a step renamed or moved, by their places in its input.
pub(super) struct Renames(HashMap<usize, Identity>);

impl Renames {
    /// `output` is the function's own, without the resources that were not selected.
    pub fn of(input: &[Resource], output: &[Resource]) -> Renames {
        let has_references = |it: &Resource| it.is_kptfile() && it.text().contains("configRef");
        let mut renames = HashMap::default();
        if input.iter().any(has_references) {
            // Of a resource and its copies, the first counts.
            for resource in output.iter().rev() {
                renames.extend(resource.input_position.map(|at| (at, resource.identity().clone())));
            }
            renames.retain(|&at, new| input.get(at).is_some_and(|old| old.identity() != new));
        }
        Renames(renames)
    }

    /// Fixes the Kptfiles among `output`, whether they were selected or not.
    pub fn follow(&self, input: &[Resource], output: &mut [Resource]) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let configs = ReferencedConfigs::among(input);
        for kptfile in output.iter_mut().filter(|it| it.is_kptfile()) {
            let (fixed, ()) = kptfile.edit(|editor, root| {
                for field in references_in(root) {
                    let Ok(reference) = deserialize::<ConfigReference>(field.value) else {
                        continue;
                    };
                    let config = configs.find(&reference, kptfile);
                    let Some(new) = config.and_then(|at| self.0.get(&at)) else { continue };
                    field.set(editor, &["name"], &new.name)?;
                    if !field.value.text_at(&["namespace"]).is_empty() {
                        field.set(editor, &["namespace"], &new.namespace)?;
                    }
                }
                Ok(())
            })?;
            *kptfile = fixed;
        }
        Ok(())
    }
}

fn references_in(kptfile: Node<'_>) -> impl Iterator<Item = Field<Node<'_>>> {
    [StepKind::Mutator, StepKind::Validator].into_iter().flat_map(move |kind| {
        let steps = Path::of_keys(&["pipeline", kind.key()]).with(Segment::AnyItem);
        steps.with_keys(&["configRef"]).find(kptfile)
    })
}
