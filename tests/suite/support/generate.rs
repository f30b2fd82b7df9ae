//! Seeded, untidy documents with comments in every position. No two comments or keys are alike.

use fastrand::Rng;
use yamlkeep::yaml::{Data, Value};

pub const HARD_TEXTS: [&str; 18] = [
    "a: b", "# x", "*x", "---", "${y}", "on", "1.10", "", " x ", "l1\nl2\n", "l1\n\n", " l1\nl2",
    "it's", "a, b", "- a", "é🍐", "\"q\"\\", "\x1b[0m",
];

const WORDS: [&str; 12] = [
    "pear",
    "two words",
    "12",
    "1.0",
    "true",
    "~",
    "a#b",
    "http://x/y",
    "-x",
    "'it''s'",
    "\"q \\\" \\n\"",
    "'é #'",
];

pub struct Generator {
    pub rng: Rng,
    text: String,
    serial: usize,
    anchors: Vec<String>,
    /// Whether to write anchors, aliases, merge keys and tags.
    has_properties: bool,
    /// A comment right after a block scalar must stay left of its content.
    comment_limit: usize,
}

impl Generator {
    pub fn new(seed: u64, has_properties: bool) -> Generator {
        Generator {
            rng: Rng::with_seed(seed),
            text: String::new(),
            serial: 0,
            anchors: Vec::new(),
            has_properties,
            comment_limit: 8,
        }
    }

    pub fn stream(&mut self) -> String {
        let count = self.rng.usize(1..4);
        (0..count)
            .map(|index| {
                if index > 0 || self.one_in(3) { "---\n" } else { "" }.to_owned() + &self.document()
            })
            .collect()
    }

    pub fn document(&mut self) -> String {
        self.anchors.clear();
        self.comment_limit = 0;
        let is_map = !self.one_in(5);
        self.collection(0, 0, is_map, false);
        self.between_entries();
        std::mem::take(&mut self.text)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    fn unique(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{}{}", self.rng.lowercase(), self.serial)
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn spaces(&mut self, count: usize) {
        self.push(&" ".repeat(count));
    }

    fn gap(&mut self) {
        let count = if self.one_in(5) { 3 } else { 1 };
        self.spaces(count);
    }

    fn comment(&mut self) {
        let comment = self.unique("# c");
        self.push(&comment);
    }

    fn end_line(&mut self) {
        if self.one_in(4) {
            self.gap();
            self.comment();
        }
        let end = if self.one_in(8) { "  \n" } else { "\n" };
        self.push(end);
    }

    fn between_entries(&mut self) {
        while self.one_in(4) {
            if !self.one_in(3) {
                let column = self.rng.usize(..=self.comment_limit);
                self.spaces(column);
                self.comment();
                self.comment_limit = 8;
            }
            self.push("\n");
        }
        self.comment_limit = 8;
    }

    fn collection(&mut self, column: usize, depth: usize, is_map: bool, is_placed: bool) {
        for index in 0..self.rng.usize(1..5) {
            if index > 0 || !is_placed {
                self.between_entries();
                self.spaces(column);
            }
            let merged = self.anchors.iter().rfind(|name| name.starts_with('m')).cloned();
            if let Some(name) = merged.filter(|_| is_map && index == 0 && self.one_in(3)) {
                self.push(&format!("<<: *{name}\n"));
                continue;
            }
            let key = self.unique("");
            let head = match self.rng.usize(..12) {
                _ if !is_map => "-".to_owned(),
                0 => format!("\"{key}\":"),
                1 => format!("{key} :"),
                2 => format!("? {key}\n{}:", " ".repeat(column)),
                _ => format!("{key}:"),
            };
            self.push(&head);
            self.value(column, depth + 1, is_map);
        }
    }

    fn value(&mut self, parent: usize, depth: usize, under_key: bool) {
        let choice = self.rng.usize(..if depth > 3 { 9 } else { 15 });
        if choice == 0 && !self.anchors.is_empty() {
            let name = self.rng.choice(&self.anchors).unwrap().clone();
            self.push(&format!(" *{name}"));
            return self.end_line();
        }
        let anchor = (self.has_properties && self.one_in(6))
            .then(|| self.unique(if choice > 11 { "m" } else { "a" }));
        let has_tag = self.has_properties && self.one_in(12);
        anchor.iter().for_each(|name| self.push(&format!(" &{name}")));
        self.push(if has_tag { " !tag" } else { "" });
        let column = parent + self.rng.usize(1..5);
        match choice {
            0..=3 => self.inline(column, |this| this.word()),
            4 => self.end_line(),
            5 => {
                let quote = self.rng.choice(["", "\"", "'"]).unwrap();
                let (indent, blank) = (" ".repeat(column), if self.one_in(3) { "\n" } else { "" });
                self.inline(column, |this| {
                    this.push(&format!("{quote}first line\n{blank}{indent}second{quote}"))
                });
            }
            6 => self.block_scalar(parent, column),
            7 | 8 => self.inline(column, |this| this.flow(column, 0)),
            _ if !under_key && anchor.is_none() && !has_tag && !self.one_in(4) => {
                self.spaces(column - parent);
                self.collection(column + 1, depth, choice > 11, true);
            }
            _ => {
                self.end_line();
                let is_compact = under_key && choice <= 11 && self.one_in(2);
                self.collection(
                    if is_compact { parent } else { column },
                    depth,
                    choice > 11,
                    false,
                );
            }
        }
        self.anchors.extend(anchor);
    }

    fn inline(&mut self, column: usize, write: impl FnOnce(&mut Generator)) {
        if self.one_in(10) {
            self.end_line();
            self.spaces(column);
        } else {
            self.gap();
        }
        write(self);
        self.end_line();
    }

    fn word(&mut self) {
        let word = self.rng.choice(WORDS).unwrap();
        self.push(word);
    }

    fn block_scalar(&mut self, parent: usize, column: usize) {
        let digit = if self.one_in(4) { (column - parent).to_string() } else { String::new() };
        let header = format!(
            " {}{digit}{}",
            self.rng.choice(["|", ">"]).unwrap(),
            self.rng.choice(["", "-", "+"]).unwrap()
        );
        self.push(&header);
        self.end_line();
        for index in 0..self.rng.usize(1..4) {
            let line = if index == 0 {
                "text"
            } else {
                self.rng.choice(["  deeper", "# no comment", "key: x ", "more\n"]).unwrap()
            };
            self.push(&format!("{}{line}\n", " ".repeat(column)));
        }
        self.comment_limit = column - 1;
    }

    fn flow(&mut self, column: usize, depth: usize) {
        let (is_map, has_lines) = (self.one_in(2), self.one_in(3));
        let pad = |this: &mut Generator| match has_lines {
            true => {
                this.end_line();
                this.spaces(column);
            }
            false => {
                let count = this.rng.usize(..2);
                this.spaces(count);
            }
        };
        self.push(if is_map { "{" } else { "[" });
        let count = self.rng.usize(..4);
        for index in 0..count {
            pad(self);
            let key = self.unique("") + ": ";
            self.push(if is_map { &key } else { "" });
            if depth < 2 && self.one_in(4) {
                self.flow(column, depth + 1)
            } else {
                self.word()
            }
            if index + 1 < count || self.one_in(4) {
                self.push(",");
            }
        }
        pad(self);
        self.push(if is_map { "}" } else { "]" });
    }

    pub fn new_value(&mut self, depth: usize) -> Value {
        let count = self.rng.usize(..3);
        match self.rng.usize(..if depth > 1 { 5 } else { 7 }) {
            0 => Value::plain(self.rng.u8(..)),
            1 => Value::null(),
            2..=4 => Value::string(self.rng.choice(HARD_TEXTS).unwrap()),
            5 => Value::seq((0..count).map(|_| self.new_value(depth + 1)).collect::<Vec<_>>()),
            _ => Value::map(
                (0..count)
                    .map(|_| (self.unique("new"), self.new_value(depth + 1)))
                    .collect::<Vec<_>>(),
            ),
        }
    }

    /// Changes `value` somewhere: a new value, an entry added or removed, or a list shuffled.
    pub fn mutate(&mut self, value: &mut Value) {
        let count = value.entries().count();
        if count > 0 && !self.one_in(3) {
            let index = self.rng.usize(..count);
            return self.mutate(value.children_mut().nth(index).unwrap());
        }
        let (new, at) = (self.new_value(0), self.rng.usize(..=count));
        match (value.data_mut(), self.rng.usize(..4)) {
            (Data::Map(pairs), 0) => {
                pairs.insert(at, (Value::string(self.unique(HARD_TEXTS[at])), new))
            }
            (Data::Map(pairs), 1) if at < count => _ = pairs.remove(at),
            (Data::Seq(items), 0) => items.insert(at, new),
            (Data::Seq(items), 1) if at < count => _ = items.remove(at),
            (Data::Seq(items), 2) => self.rng.shuffle(items),
            _ => *value = new,
        }
    }
}
