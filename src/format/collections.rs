//! The `collections` option: whole files as KYAML, or in block style.

use super::{
    BlankLines, Collections, CommentGap, DocumentStart, Indent, Options, PlaceInFile, markers,
    tidy, verify,
};
use crate::edit::open_end::{self, OpenEnd};
use crate::edit::{Converted, Spacing, to_block, to_kyaml};
use crate::text::{Positions, Report, Result};
use crate::yaml::{Habits, Kind, Node, Reading, Tree, kyaml};

/// More of these in one file tell the reader nothing new.
const MOST_WARNINGS: usize = 50;

/// Formats a whole file, with its collections as the options want them.
pub(super) fn format(original: &Tree<'_>, options: &Options) -> Result<Converted> {
    let tidy = |tree: &Tree<'_>| tidy(tree, options, &Habits::of(tree), PlaceInFile::WHOLE_FILE);
    let (tree, warnings) = match options.collections {
        Collections::Keep => (tidy(original)?, Vec::new()),
        Collections::Block => {
            let block = to_block(original)?;
            (tidy(block.as_ref().unwrap_or(original))?.or(block), Vec::new())
        }
        Collections::Kyaml if original.is_ytt_template() => {
            let message =
                "this file is not made KYAML, because ytt's `#@` comments need its layout";
            (tidy(original)?, vec![Report::warning(message)])
        }
        Collections::Kyaml => {
            let spacing = spacing(original, options);
            let Converted { mut tree, mut warnings } = to_kyaml(original, spacing)?;
            if let Some(converted) = &tree {
                warnings.extend(respelling_warnings(original, converted));
            }
            // The printer sorts keys and tidies what lies between documents. KYAML has the last word.
            if let Some(tidied) = tidy(tree.as_ref().unwrap_or(original))? {
                tree = Some(with_document_start(
                    to_kyaml(&tidied, spacing)?.tree.unwrap_or(tidied),
                    options.document_start,
                )?);
            }
            (tree.filter(|tree| tree.text() != original.text()), warnings)
        }
    };
    Ok(Converted { tree, warnings })
}

fn with_document_start(tree: Tree<'static>, wanted: DocumentStart) -> Result<Tree<'static>> {
    match markers::with_document_start(&tree, wanted) {
        Some(text) => verify(&tree, text),
        None => Ok(tree),
    }
}

fn spacing(tree: &Tree<'_>, options: &Options) -> Spacing {
    let own_indent = || Some(Spacing::of(tree.roots().find(|root| root.is_kyaml())?).indent);
    Spacing {
        indent: match options.indent {
            Indent::Count(count) => count,
            Indent::Auto => own_indent().or(Habits::of(tree).indent()).unwrap_or(2),
        },
        max_blank_lines: match options.max_blank_lines {
            BlankLines::Count(count) => Some(count),
            BlankLines::Keep => None,
        },
        comment_gap: match options.comment_gap {
            CommentGap::Count(count) => Some(count),
            CommentGap::Keep => None,
        },
    }
}

/// A warning for each scalar that now says what Kubernetes read, where others read something else.
fn respelling_warnings(original: &Tree<'_>, converted: &Tree<'_>) -> Vec<Report> {
    let text = original.text();
    let mut warnings = Vec::new();
    let mut positions = Positions::new(text);
    let pairs = original.nodes().zip(converted.nodes());
    let respelt = pairs.filter(|(old, new)| old.bytes() != new.bytes());
    let differing = respelt.filter_map(|(old, new)| Some((old, new, core_reading(old)?)));
    for (old, new, core) in differing.take(MOST_WARNINGS) {
        let (was, is) = (old.source(), new.source());
        let message = format!(
            "`{was}` is written as `{is}`, as Kubernetes reads it; YAML 1.2 reads `{core}`"
        );
        let help = "if you meant a string, write it in double quotes";
        warnings.push(positions.place(Report::warning(message).help(help), old.span()));
    }
    if open_end::scalar(converted).is_none() {
        warnings.extend(OpenEnd::of(text).map(|end| end.warning));
    }
    warnings
}

/// What YAML 1.2 reads in a scalar, if Kubernetes reads something else.
fn core_reading(node: Node<'_>) -> Option<String> {
    if node.kind() != Kind::Plain || node.has_string_tag() {
        return None;
    }
    let [core, kubernetes] = Reading::BOTH.map(|it| it.of_plain(node.source()));
    if core.in_json() == kubernetes.in_json() { None } else { Some(kyaml::scalar(core, 0)) }
}
