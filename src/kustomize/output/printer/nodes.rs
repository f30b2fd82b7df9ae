//! A short cut for what no step has changed: it is printed straight from its tree, and only a part
//! that needs thought becomes a value.

use std::sync::Arc;

use super::{LONGEST_SIMPLE_KEY, Printer, Spot};
use crate::kustomize::output::{key_order, strings};
use crate::text::Result;
use crate::yaml::{Document, Kind, MAX_DEPTH, Node};

impl Printer {
    /// Prints a block list, or a block map whose keys are distinct words. Says whether `node` is one.
    pub(super) fn try_node(
        &mut self,
        document: &Arc<Document>,
        node: Node<'_>,
        spot: Spot,
    ) -> Result<bool> {
        if !node.kind().is_block_collection() || self.depth >= MAX_DEPTH {
            return Ok(false);
        }
        let Some(pairs) = sorted_pairs(node) else { return Ok(false) };
        let inner = self.open(spot, node.kind().is_seq())?;
        for (at, item) in node.items().enumerate() {
            self.start_entry(at, inner);
            self.printed.text.push_str("- ");
            self.child(document, item, inner)?;
        }
        for (at, (key, value)) in pairs.into_iter().enumerate() {
            self.start_entry(at, inner);
            self.printed.text.extend([key, ":"]);
            self.child(document, value, Spot { follows_key: true, ..inner })?;
        }
        self.depth -= 1;
        Ok(true)
    }

    fn child(&mut self, document: &Arc<Document>, node: Node<'_>, spot: Spot) -> Result<()> {
        if let Some(word) = bare_word(node) {
            self.printed.text.extend([if spot.follows_key { " " } else { "" }, word]);
        } else if !self.try_node(document, node, spot)? {
            self.value(&document.value_at(node)?, spot)?;
        }
        Ok(())
    }
}

fn sorted_pairs(node: Node<'_>) -> Option<Vec<(&str, Node<'_>)>> {
    let mut pairs = Vec::new();
    for (key, value) in node.pairs() {
        pairs.push((bare_word(key).filter(|it| it.len() <= LONGEST_SIMPLE_KEY)?, value));
    }
    key_order::sort(&mut pairs, &|pair| pair.0);
    pairs.windows(2).all(|two| two[0].0 != two[1].0).then_some(pairs)
}

fn bare_word(node: Node<'_>) -> Option<&str> {
    let is_plain = node.kind() == Kind::Plain && !node.has_properties();
    Some(node.source()).filter(|text| is_plain && strings::is_bare_word(text))
}
