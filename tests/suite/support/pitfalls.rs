//! Seeded resources that are full of what YAML 1.2 and Kubernetes read differently. They draw on few
//! keys, so that merges and a map's own entries often give the same field.

use fastrand::Rng;

/// The lines that make a document a resource.
pub const TYPE_LINES: &str = "apiVersion: example.com/v1\nkind: Thing\n";

/// Of two keys with one name and two types, such as `on` and `"true"`, kubectl takes either at
/// random. So no two of these are such a pair.
const KEYS: &str = "app name size zone b app name size on y true no 'on' \"no\" 010 8 1_000 2e3";
const STRINGS: &str =
    "pear plum 'yes' \"on\" '0644' \"1_000\" 'a:~b' !!str~yes !!str~010 two~words 1.2.3 \"\" 6:30";
const OTHER_SCALARS: &str =
    "yes no y N on Off true 0644 420 644 0o17 1_000 0b11 1e3 0x1F 1.10 1.0 089 null !!int~'7'";

/// What may stand in a place.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Any,
    Map,
    String,
    /// As labels are.
    MapOfStrings,
}

impl Shape {
    fn admits(self, other: Shape) -> bool {
        self == other || self == Shape::Any || (self, other) == (Shape::Map, Shape::MapOfStrings)
    }
}

/// In a block collection at this column, or in a flow collection.
#[derive(Clone, Copy, PartialEq)]
enum Parent {
    Block(usize),
    Flow,
}

pub struct Pitfalls {
    rng: Rng,
    anchors: Vec<(String, Shape)>,
    serial: usize,
}

impl Pitfalls {
    pub fn new(seed: u64) -> Pitfalls {
        Pitfalls { rng: Rng::with_seed(seed), anchors: Vec::new(), serial: 0 }
    }

    /// A document that lacks only [`TYPE_LINES`] to be a resource.
    pub fn body(&mut self) -> String {
        let (root, metadata) = (Parent::Block(0), Parent::Block(2));
        let mut text = format!("shared:{}", self.node(Shape::MapOfStrings, root, 1));
        text += &format!("common:{}", self.node(Shape::Map, root, 1));
        text += "metadata:\n  name: a\n";
        for field in ["labels", "annotations"] {
            if !self.one_in(5) {
                text += &format!("  {field}:{}", self.node(Shape::MapOfStrings, metadata, 1));
            }
        }
        text += &format!("spec:{}", self.node(Shape::Map, root, 0));
        if self.one_in(5) {
            text += &format!("data: {}\n  no newline follows", self.word("| > |+ |-"));
        }
        text
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    /// One of `words`, in which `~` stands for a space.
    fn word(&mut self, words: &str) -> String {
        let words: Vec<&str> = words.split(' ').collect();
        self.rng.choice(words).unwrap().replace('~', " ")
    }

    fn line_end(&mut self, parent: Parent) -> String {
        if parent == Parent::Flow {
            return String::new();
        }
        self.serial += 1;
        if self.one_in(5) { format!(" # c{}\n", self.serial) } else { "\n".to_owned() }
    }

    fn alias(&mut self, shape: Shape) -> Option<String> {
        let fitting: Vec<_> = self.anchors.iter().filter(|(_, it)| shape.admits(*it)).collect();
        self.rng.choice(fitting).map(|(name, _)| format!("*{name}"))
    }

    /// All that follows a `:` or `-`.
    fn node(&mut self, mut shape: Shape, parent: Parent, depth: usize) -> String {
        if self.one_in(4)
            && let Some(alias) = self.alias(shape)
        {
            return format!(" {alias}{}", self.line_end(parent));
        }
        if shape == Shape::Any && depth < 3 && self.one_in(3) {
            shape = Shape::Map;
        }
        if self.one_in(2) {
            return self.content(shape, parent, depth);
        }
        // Names recur, so that moving an alias can bind it to another anchor.
        let name = format!("a{}", self.rng.usize(..40));
        self.anchors.retain(|(other, _)| *other != name);
        let content = self.content(shape, parent, depth);
        if !content.contains(&format!("&{name} ")) && !content.contains(&format!("&{name}\n")) {
            self.anchors.push((name.clone(), shape));
        }
        format!(" &{name}{content}")
    }

    fn content(&mut self, shape: Shape, parent: Parent, depth: usize) -> String {
        let is_list = shape == Shape::Any && depth < 3 && self.one_in(4);
        if is_list || matches!(shape, Shape::Map | Shape::MapOfStrings) {
            return self.collection(shape, parent, depth);
        }
        if let Parent::Block(column) = parent
            && self.one_in(8)
        {
            let indent = " ".repeat(column + 2);
            return format!(" {}\n{indent}yes\n{indent}# text\n", self.word("| > |- |+"));
        }
        let words = if shape == Shape::String || self.one_in(3) { STRINGS } else { OTHER_SCALARS };
        format!(" {}{}", self.word(words), self.line_end(parent))
    }

    /// A list, if `shape` is `Any`.
    fn collection(&mut self, shape: Shape, parent: Parent, depth: usize) -> String {
        let inner = match parent {
            Parent::Block(column) if !self.one_in(4) => Parent::Block(column + 2),
            _ => Parent::Flow,
        };
        let (mut entries, mut keys) = (Vec::new(), Vec::new());
        for _ in 0..self.rng.usize(1..5) {
            let key = self.word(KEYS);
            if shape == Shape::Any {
                let dash = if inner == Parent::Flow { "" } else { "-" };
                entries.push(format!("{dash}{}", self.node(Shape::Any, inner, depth + 1)));
            } else if depth < 4 && self.one_in(4) {
                entries.push(format!("<<:{}", self.merged(shape, inner, depth)));
            } else if !keys.contains(&key) {
                let child = if shape == Shape::Map { Shape::Any } else { Shape::String };
                entries.push(format!("{key}:{}", self.node(child, inner, depth + 1)));
                keys.push(key);
            }
        }
        let end = self.line_end(parent);
        match inner {
            Parent::Block(column) => {
                entries.iter().fold(end, |text, entry| text + &" ".repeat(column) + entry)
            }
            Parent::Flow if shape == Shape::Any => format!(" [{} ]{end}", entries.join(",")),
            Parent::Flow => format!(" {{{} }}{end}", entries.join(", ")),
        }
    }

    /// The value of a `<<`: an alias, a map, or a list of those.
    fn merged(&mut self, shape: Shape, parent: Parent, depth: usize) -> String {
        let count = if self.one_in(4) { 2 } else { 1 };
        let mut sources = Vec::new();
        for _ in 0..count {
            match self.alias(shape) {
                Some(alias) if !self.one_in(5) => sources.push(alias),
                _ => sources.push(self.node(shape, Parent::Flow, depth + 2).trim().to_owned()),
            }
        }
        let end = self.line_end(parent);
        match &sources[..] {
            [only] => format!(" {only}{end}"),
            _ => format!(" [{}]{end}", sources.join(", ")),
        }
    }
}
