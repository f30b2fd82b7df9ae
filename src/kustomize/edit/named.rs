//! `set image` and `set replicas`.
//!
//! kustomize keeps the first entry of each name, and sorts the list. Entries run in order, so that
//! can change the build. Here a list is sorted only if it might.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::draft::{Draft, field_mut, items_mut, items_of, remove_field, remove_items, text_of};
use super::fix::IMAGE_TAGS;
use crate::kustomize::transform::images::parts;
use crate::text::{Report, Result};
use crate::yaml::Value;

/// For a part of an image, this keeps what the entry has.
const KEEP: &str = "*";

impl Draft {
    pub fn set_images(&mut self, arguments: &[String]) -> Result<()> {
        let lists = ["images", "imageTags"];
        let new: IndexMap<_, _> = arguments.iter().map(|it| image(it)).collect::<Result<_>>()?;
        for (name, [new_name, tag, digest]) in new {
            self.change_entry(&lists, name, |entry| {
                for (key, text) in
                    [("newName", new_name), ("newTag", tag), ("digest", digest), ("tagSuffix", "")]
                {
                    match text {
                        KEEP => {}
                        "" => remove_field(entry, key),
                        _ => *field_mut(entry, key) = Value::string(text),
                    }
                }
            })?;
        }
        if self.depends_on_order(&lists, |a, b| may_feed(a, b) || may_feed(b, a)) {
            self.move_field(&IMAGE_TAGS)?;
            self.sort("images");
        }
        Ok(())
    }

    pub fn set_replicas(&mut self, arguments: &[String]) -> Result<()> {
        for argument in arguments {
            let pair = argument.split_once('=').filter(|(name, _)| !name.is_empty());
            let Some((name, Ok(count))) = pair.map(|(name, it)| (name, it.parse::<i64>())) else {
                return Err(Report::error(format!("`{argument}` is not `NAME=COUNT`")));
            };
            let set = |entry: &mut Value| *field_mut(entry, "count") = Value::plain(count);
            self.change_entry(&["replicas"], name, set)?;
        }
        // A resource answers to its name with a prefix or a suffix, and without.
        let may_share =
            |a: &Value, b: &Value| name(a).contains(name(b)) || name(b).contains(name(a));
        if self.depends_on_order(&["replicas"], may_share) {
            self.sort("replicas");
        }
        Ok(())
    }

    /// Changes the entry of that name in one of `lists`, or else a new one in the first.
    fn change_entry(
        &mut self,
        lists: &[&str],
        wanted: &str,
        change: impl FnOnce(&mut Value),
    ) -> Result<()> {
        let (mut seen, mut found) = (HashSet::default(), None);
        for list in lists {
            remove_items(&mut self.root, list, |it| !seen.insert(name(it).to_owned()));
            let at = items_of(&self.root, list).iter().position(|it| name(it) == wanted);
            found = found.or(at.map(|at| (*list, at)));
        }
        let (list, at) = found.unwrap_or_else(|| {
            let entries = items_mut(&mut self.root, lists[0]);
            let is_sorted = entries.iter().map(name).is_sorted();
            let at = entries.partition_point(|it| !is_sorted || name(it) < wanted);
            entries.insert(at, Value::map([("name", Value::string(wanted))]));
            (lists[0], at)
        });
        change(&mut items_mut(&mut self.root, list)[at]);
        self.settle_keeping_comments(list, at)
    }

    /// Whether two entries that sorting would swap may touch the same field.
    fn depends_on_order(&self, lists: &[&str], meet: impl Fn(&Value, &Value) -> bool) -> bool {
        let all: Vec<&Value> = lists.iter().flat_map(|it| items_of(&self.root, it)).collect();
        all.iter()
            .enumerate()
            .any(|(at, a)| all[at..].iter().any(|b| name(a) > name(b) && meet(a, b)))
    }

    fn sort(&mut self, list: &str) {
        items_mut(&mut self.root, list).sort_by(|a, b| name(a).cmp(name(b)));
    }
}

fn name(entry: &Value) -> &str {
    text_of(entry, "name")
}

/// An entry's name, with its new name, tag and digest.
fn image(argument: &str) -> Result<(&str, [&str; 3])> {
    match (argument.split_once('='), parts(argument)) {
        (Some((name, new)), _) if !name.is_empty() => Ok((name, parts(new))),
        (None, [name, tag, digest]) if !name.is_empty() && name != argument => {
            Ok((name, ["", tag, digest]))
        }
        _ => Err(Report::error(format!("`{argument}` does not say which image becomes what"))
            .help("give NAME=NEW[:TAG][@DIGEST], NAME:TAG or NAME@DIGEST")),
    }
}

/// Whether `second` may match an image that `first` matches or makes. A name is a regular expression.
fn may_feed(first: &Value, second: &Value) -> bool {
    let is_simple =
        name(second).bytes().all(|it| it.is_ascii_alphanumeric() || b"._-/:@".contains(&it));
    let [pattern, ..] = parts(name(second));
    let may_match = |image: &str| {
        let [image, ..] = parts(image);
        let (shorter, longer) =
            if image.len() < pattern.len() { (image, pattern) } else { (pattern, image) };
        // A dot matches any character, and so the colon before a tag too.
        shorter.bytes().zip(longer.bytes()).all(|(a, b)| a == b || a == b'.' || b == b'.')
            && matches!(longer.as_bytes().get(shorter.len()), None | Some(b'.'))
    };
    !is_simple || may_match(name(first)) || may_match(text_of(first, "newName"))
}
