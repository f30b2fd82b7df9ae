//! What a text says according to yaml-rust2, which shares no code with our parser.

use serde_json::Value as Json;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;
use yaml_rust2::{Yaml, YamlLoader};
use yamlkeep::syntax::{self, Kind, Node};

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
    for root in syntax::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}")).roots() {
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
    syntax::parse(text).unwrap().comment_texts().map(str::to_owned).collect()
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// Formats `text`, and proves same data, same comments and no change on a second run.
pub fn format_and_prove(text: &str, style: &str) -> String {
    let formatted = super::promises::formats_stably(text, style);
    let order =
        |items: Vec<String>| if style.contains("key-order") { sorted(items) } else { items };
    if let Some(before) = events(text).filter(|before| *before == our_events(text)) {
        assert!(
            events(&formatted).map(order) == Some(order(before)),
            "[{style}] changed the data of\n{text}\n=== to\n{formatted}"
        );
    }
    assert_eq!(order(comments(&formatted)), order(comments(text)), "[{style}]\n{text}");
    formatted
}
