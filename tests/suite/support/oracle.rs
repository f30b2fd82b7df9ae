//! What a text says according to yaml-rust2, which shares no code with our parser.
//!
//! It cannot judge an input that it refuses or reads differently. So each test states how many of those
//! it allows, with `Oracle::skipping_at_most`, and fails beyond that.

use serde_json::Value as Json;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;
use yaml_rust2::{Yaml, YamlLoader};
use yamlkeep::yaml::{self, Kind, Node};

use super::promises;

/// One line for each node and each end of a collection, or `None` if yaml-rust2 refuses the text.
pub fn events(text: &str) -> Option<Vec<String>> {
    let mut parser = Parser::new_from_str(text);
    let mut events = Vec::new();
    let head = |anchor: usize, has_tag: bool| {
        format!("{}{}", if anchor > 0 { "&" } else { "" }, if has_tag { "!" } else { "" })
    };
    loop {
        events.push(match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(events),
            Event::DocumentStart => "document".to_owned(),
            Event::Alias(_) => "alias".to_owned(),
            Event::Scalar(text, style, anchor, tag) => {
                format!("{} {} {text:?}", head(anchor, tag.is_some()), style == TScalarStyle::Plain)
            }
            Event::SequenceStart(anchor, tag) => format!("{} list", head(anchor, tag.is_some())),
            Event::MappingStart(anchor, tag) => format!("{} map", head(anchor, tag.is_some())),
            Event::SequenceEnd | Event::MappingEnd => "end".to_owned(),
            _ => continue,
        });
    }
}

/// The same lines from our own parser.
pub fn our_events(text: &str) -> Vec<String> {
    fn push(node: Node, events: &mut Vec<String>) {
        let head =
            format!("{}{}", node.anchor().map_or("", |_| "&"), node.tag().map_or("", |_| "!"));
        match node.kind() {
            Kind::Alias => events.push("alias".to_owned()),
            kind if kind.is_scalar() => events.push(format!(
                "{head} {} {:?}",
                matches!(kind, Kind::Plain | Kind::Empty),
                node.scalar().unwrap()
            )),
            kind => {
                events.push(format!("{head} {}", if kind.is_map() { "map" } else { "list" }));
                node.children().for_each(|child| push(child, events));
                events.push("end".to_owned());
            }
        }
    }
    let mut events = Vec::new();
    for root in yaml::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}")).roots() {
        events.push("document".to_owned());
        push(root, &mut events);
    }
    events
}

/// The data of a text's first document, which must be such as JSON can hold.
pub fn data(text: &str) -> Json {
    fn to_json(yaml: &Yaml) -> Json {
        match yaml {
            Yaml::Null => Json::Null,
            Yaml::Boolean(value) => Json::from(*value),
            Yaml::Integer(value) => Json::from(*value),
            Yaml::Real(_) => Json::from(yaml.as_f64()),
            Yaml::String(value) => Json::from(value.as_str()),
            Yaml::Array(items) => items.iter().map(to_json).collect(),
            Yaml::Hash(map) => {
                map.iter().map(|(key, value)| (key.as_str().unwrap(), to_json(value))).collect()
            }
            other => panic!("JSON cannot hold {other:?}"),
        }
    }
    let documents =
        YamlLoader::load_from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    documents.first().map_or(Json::Null, to_json)
}

pub fn comments(text: &str) -> Vec<String> {
    yaml::parse(text).unwrap().comment_texts().map(str::to_owned).collect()
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// Proves the formatter's promises, and counts the inputs whose data yaml-rust2 cannot judge.
pub struct Oracle {
    allowance: usize,
    unjudged: Vec<String>,
}

impl Oracle {
    /// Fails the test once more than `allowance` inputs have gone unjudged.
    pub fn skipping_at_most(allowance: usize) -> Oracle {
        Oracle { allowance, unjudged: Vec::new() }
    }

    /// Formats `text` in each style, and proves same data, same comments and no change on a second
    /// run. The data goes unjudged if yaml-rust2 refuses `text`, or reads it differently from us.
    pub fn prove(&mut self, name: &str, text: &str, styles: &[&str]) {
        let ours = our_events(text);
        let theirs = events(text);
        let can_judge = theirs.as_ref() == Some(&ours);
        if !can_judge {
            let reason = if theirs.is_none() { "refuses it" } else { "reads it differently" };
            self.skip(name, &format!("yaml-rust2 {reason}"));
        }
        for style in styles {
            let formatted = promises::formats_stably(text, style);
            // Sorting keys moves nodes and comments, so only their presence can be compared.
            let order = |items| if style.contains("key-order") { sorted(items) } else { items };
            if can_judge {
                assert!(
                    events(&formatted).map(order) == Some(order(ours.clone())),
                    "[{style}] changed the data of {name}\n{text}\n=== to\n{formatted}"
                );
            }
            let (before, after) = (comments(text), comments(&formatted));
            assert_eq!(order(after), order(before), "[{style}] {name}\n{text}");
        }
    }

    /// Counts an input as unjudged.
    pub fn skip(&mut self, name: &str, reason: &str) {
        self.unjudged.push(format!("{name}: {reason}"));
        assert!(
            self.unjudged.len() <= self.allowance,
            "more than {} inputs went unjudged:\n{}",
            self.allowance,
            self.unjudged.join("\n")
        );
    }
}

#[test]
#[should_panic = "more than 1 inputs went unjudged"]
fn the_oracle_fails_a_test_that_it_cannot_judge() {
    let mut oracle = Oracle::skipping_at_most(1);
    // YAML allows a tab after a colon, but yaml-rust2 does not.
    oracle.prove("first", "a:\t1\n", &[""]);
    oracle.prove("second", "b:\t2\n", &[""]);
}
