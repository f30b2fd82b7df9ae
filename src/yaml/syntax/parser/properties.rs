//! Anchors, tags and aliases.

use foldhash::HashMap;

use super::Parser;
use crate::text::Result;
use crate::yaml::syntax::node::split_tag;
use crate::yaml::syntax::scan::{find_any, is_white};
use crate::yaml::syntax::tree::stored::{Properties, StoredIndex, StoredSpan};
use crate::yaml::syntax::{Kind, NodeId};

impl Parser<'_> {
    /// The anchor and tag at the cursor, as far as they are on this line, and the blanks after them.
    #[inline(always)]
    pub(super) fn properties(&mut self, in_flow: bool) -> Result<Properties> {
        let mut properties = Properties::default();
        while matches!(self.peek(), b'&' | b'!') {
            let property = self.property(in_flow)?;
            properties = self.combine(properties, property)?;
        }
        Ok(properties)
    }

    fn property(&mut self, in_flow: bool) -> Result<Properties> {
        let start = self.position;
        let mut property = Properties::default();
        if self.peek() == b'&' {
            self.name("an anchor")?;
            property.anchor = Some(StoredSpan::new(start, self.position));
        } else {
            self.tag()?;
            property.tag = Some(StoredSpan::new(start, self.position));
        }
        if !(is_white(self.peek()) || in_flow && matches!(self.peek(), b',' | b']' | b'}')) {
            return Err(self.error_here("a space must follow an anchor or a tag"));
        }
        self.skip_blanks();
        Ok(property)
    }

    fn tag(&mut self) -> Result<()> {
        let start = self.position;
        if self.byte_at(start + 1) == b'<' {
            self.position = find_any(self.bytes, start, *b"> \t\n");
            if self.peek() != b'>' {
                return Err(self.error(start, "this tag has no closing `>`"));
            }
            self.position += 1;
            return Ok(());
        }
        self.position = self.word_end(start);
        let (handle, _) = split_tag(&self.text[start..self.position]);
        if handle.len() > 2 && !self.tag_handles.contains_key(handle) {
            let message = format!("no %TAG directive in this document declares `{handle}`");
            return Err(self.error(start, message).help("if this is text, put it in quotes"));
        }
        Ok(())
    }

    fn word_end(&self, start: usize) -> usize {
        find_any(self.bytes, start, *b" \t\n,[]{}")
    }

    fn name(&mut self, what: &str) -> Result<()> {
        let start = self.position;
        self.position = self.word_end(start);
        if self.position == start + 1 {
            let error = self.error(start, format!("this starts {what}, but no name follows"));
            return Err(error.help("if this is text, put it in quotes"));
        }
        Ok(())
    }

    pub(super) fn alias(&mut self, indicator: Option<StoredIndex>) -> Result<usize> {
        let start = self.position;
        self.name("an alias")?;
        self.has_aliases = true;
        Ok(self.push(Kind::Alias, start..self.position, indicator))
    }

    /// Joins properties of one node, which may have only one anchor and one tag.
    #[inline]
    pub(super) fn combine(&self, first: Properties, second: Properties) -> Result<Properties> {
        if let (Some(_), Some(extra)) = (first.anchor, second.anchor) {
            return Err(self.error(extra.span().start, "a value can have only one anchor"));
        }
        if let (Some(_), Some(extra)) = (first.tag, second.tag) {
            return Err(self.error(extra.span().start, "a value can have only one tag"));
        }
        Ok(Properties { anchor: first.anchor.or(second.anchor), tag: first.tag.or(second.tag) })
    }

    #[inline(always)]
    pub(super) fn attach(&mut self, index: usize, properties: Properties) {
        if !properties.is_empty() {
            self.tables.nodes[index].has_properties = true;
            let id = NodeId(index as u32);
            let table = &mut self.tables.properties;
            table.insert(table.partition_point(|(other, _)| *other < id), (id, properties));
        }
    }

    /// Points each alias of a finished document at the latest anchor of its name.
    pub(super) fn link_aliases(&mut self, root: NodeId) -> Result<()> {
        if !std::mem::take(&mut self.has_aliases) {
            return Ok(());
        }
        let mut anchors: HashMap<&str, NodeId> = HashMap::default();
        let mut next_properties = self.tables.properties.partition_point(|(id, _)| *id < root);
        for index in root.0 as usize..self.tables.nodes.len() {
            let node = self.tables.nodes[index];
            if node.kind == Kind::Alias {
                if node.has_properties {
                    return Err(self.alias_with_properties(index));
                }
                let name = &self.text[node.start as usize + 1..node.end as usize];
                let Some(&target) = anchors.get(name) else {
                    return Err(self.unknown_alias(index, name, anchors.into_keys().collect()));
                };
                self.tables.nodes[index].set_alias_target(target);
            } else if node.has_properties {
                if let Some(anchor) = self.tables.properties[next_properties].1.anchor {
                    let anchor = anchor.span();
                    anchors.insert(&self.text[anchor.start + 1..anchor.end], NodeId(index as u32));
                }
                next_properties += 1;
            }
        }
        Ok(())
    }
}
