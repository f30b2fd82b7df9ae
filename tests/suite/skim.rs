//! The formatter's shortcuts against its printer, on texts that are tidy or very nearly so.

use fastrand::Rng;
use yamlkeep::format::{self, Options};
use yamlkeep::text::PARALLEL_FROM;

use crate::properties::seeds;
use crate::support::generate::Generator;
use crate::support::promises::{self, takes_sound_shortcuts};

/// The options that the skimmer works under.
pub const STYLES: [&str; 7] = [
    "duplicate-keys=warn templates=skip",
    "duplicate-keys=error",
    "seq-indent=wide max-blank-lines=0",
    "seq-indent=compact max-blank-lines=keep",
    "seq-indent=keep indent=auto",
    "indent=4 duplicate-keys=warn",
    "indent=1",
];

const KEYS: [&str; 12] =
    ["a", "b", "c d", "e:f", "g#h", "-i", ".j", "<<", "\"a\"", "'k'", "\"l: #\"", "sops"];

/// `>>` stands for a line break and the indentation of a value's later line.
const VALUES: [&str; 24] = [
    "x",
    "x  y",
    "é",
    "xé🍐",
    "http://x#y",
    "--x",
    "-1",
    "${x}",
    "a{{ b }}",
    "x>>y",
    "x\n>>- 'y",
    "\"\"",
    "'it''s \\'",
    "\"\\\" \\x41\"",
    "\"x >>y\"",
    "'x\n\n>> y'",
    "\"x\\>>\\ y\"",
    "{}",
    "[]",
    "[a, \"b\"]",
    "[ 'a' ]",
    "|>>x",
    "|->>x \n>>  # y>> ",
    ">>>x\n\n>>y",
];

/// What a slip of the hand puts in.
const SLIPS: [&str; 40] = [
    " ",
    "  ",
    "\t",
    "\n",
    "\n\n",
    " \n",
    ":",
    ": ",
    " :",
    "#",
    " #",
    "-",
    "- ",
    "? ",
    "'",
    "\"",
    "\\",
    "[",
    "]",
    "{",
    "}",
    ",",
    "|",
    "+",
    "2",
    "&a ",
    "*a",
    "!t ",
    "%",
    "---",
    "--- ",
    "---\n",
    "...\n",
    "... ",
    "\u{feff}",
    "{{ x }}",
    "mac: x",
    "# yamlkeep: ignore-file\n",
    "# !yamlfmt!:ignore\n",
    "# yamlkeep: off\n",
];

struct Writer {
    rng: Rng,
    text: String,
    indent: usize,
    list_indent: usize,
}

impl Writer {
    fn new(seed: u64, options: &Options) -> Writer {
        let mut rng = Rng::with_seed(seed);
        let indent = if let format::Indent::Count(count) = options.indent { count } else { 2 };
        Writer { list_indent: indent * rng.usize(..2), rng, text: String::new(), indent }
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    fn document(&mut self) -> String {
        let is_list = self.one_in(4);
        self.block(0, is_list, false);
        self.between_entries();
        std::mem::take(&mut self.text)
    }

    fn between_entries(&mut self) {
        if self.one_in(8) {
            self.text += &format!("{}# note\n", " ".repeat(self.rng.usize(..6)));
        }
        if self.one_in(12) {
            self.text += "\n";
        }
    }

    fn block(&mut self, column: usize, is_list: bool, follows_dash: bool) {
        for index in 0..self.rng.usize(1..4) {
            if index > 0 || !follows_dash {
                self.between_entries();
                self.text += &" ".repeat(column);
            }
            let is_nested = column < 6 && self.one_in(3);
            if is_list {
                self.text += "- ";
                if is_nested {
                    self.block(column + 2, false, true)
                } else {
                    self.value(column + 2)
                }
                continue;
            }
            self.text += &format!("{}:", self.rng.choice(KEYS).unwrap());
            if !is_nested {
                self.text += " ";
                self.value(column + self.indent);
                continue;
            }
            self.end_line();
            match self.rng.usize(..5) {
                0 => {}
                1 | 2 => self.block(column + self.indent, false, false),
                _ => self.block(column + self.list_indent, true, false),
            }
        }
    }

    fn value(&mut self, column: usize) {
        let lines: Vec<&str> = self.rng.choice(VALUES).unwrap().rsplit(">>").collect();
        let lines: Vec<&str> = lines.into_iter().rev().collect();
        self.text += &lines.join(&format!("\n{}", " ".repeat(column)));
        self.end_line();
    }

    fn end_line(&mut self) {
        self.text += self.rng.choice(["\n", "\n", "\n", "\n", " # é\n", "   #\n"]).unwrap();
    }

    fn slip(&mut self, text: &mut String) {
        let at = text.floor_char_boundary(self.rng.usize(..=text.len()));
        if self.one_in(3) {
            text.drain(at..text.ceil_char_boundary(at + self.rng.usize(1..4)));
        } else {
            text.insert_str(at, self.rng.choice(SLIPS).unwrap());
        }
    }
}

#[test]
fn what_the_skimmer_passes_the_printer_leaves_alone() {
    let (mut all, mut passed) = (0, 0);
    for seed in seeds() {
        let options = promises::options(STYLES[seed as usize % STYLES.len()]);
        let mut writer = Writer::new(seed, &options);
        for round in 0..200 {
            let mut text = writer.document();
            if round % 5 == 0 {
                text += &format!("---\n{}", writer.document());
            }
            for _ in 0..round % 4 {
                writer.slip(&mut text);
            }
            all += 1;
            if format::is_tidy(&text, &options) {
                passed += 1;
                takes_sound_shortcuts(&text, &options);
            }
        }
    }
    assert!(passed > all / 10, "only {passed} of {all} texts were passed");
}

#[test]
fn a_stream_in_parts_gives_what_the_whole_gives() {
    for seed in seeds().step_by(15) {
        let options = promises::options(STYLES[seed as usize % STYLES.len()]);
        let mut writer = Writer::new(seed, &options);
        let mut untidy = Generator::new(seed, true);
        let mut text = String::new();
        while text.len() <= PARALLEL_FROM {
            // Either kind of document may have the most say in the file's habits.
            let is_untidy = writer.one_in(2 + seed as usize % 4 * 10);
            let mut document = if is_untidy { untidy.document() } else { writer.document() };
            writer.slip(&mut document);
            document = format!("---\n{document}\n");
            // One such document would send the whole stream to the printer.
            let tree = format::open(&document, options.templates);
            if tree.is_ok_and(|it| it.is_ok_and(|tree| tree.exemptions().is_empty())) {
                text +=
                    document.strip_suffix("\n\n").map_or(&*document, |it| &document[..=it.len()]);
            }
        }
        takes_sound_shortcuts(&text, &options);
    }
}

#[test]
fn the_skimmer_passes_what_manifests_are_made_of() {
    let text = "# Header\n---\nspec:\n  ports: # open\n  - name: http\n    \"note\": one\n      two\n\n  \
                args: [\"a\", b]\n  status: {}\n  script: |\n    make\n---\nkind: 'Job'\n";
    assert!(format::is_tidy(text, &Options::default()));
}
