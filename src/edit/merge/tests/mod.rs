mod conflicts;
mod documents;
mod lists;
mod text;

use super::*;

struct Case<'a> {
    texts: Sides<&'a str>,
    prefer: Option<Side>,
}

fn merging<'a>(base: &'a str, ours: &'a str, theirs: &'a str) -> Case<'a> {
    Case { texts: Sides { base, ours, theirs }, prefer: None }
}

impl Case<'_> {
    fn preferring(self, side: Side) -> Self {
        Case { prefer: Some(side), ..self }
    }

    /// The merged text, and what was said of it.
    fn run(&self) -> (String, Vec<String>) {
        let markers = Markers { size: 3, ours: String::new(), theirs: String::new() };
        let merger = Merger { preference: &|_| self.prefer, markers: &markers };
        let merged = merger.yaml("".as_ref(), self.texts.map(str::as_bytes)).unwrap();
        let conflicts = merged.conflicts.iter().map(|it| it.cause.sentence(&it.place()));
        let said = conflicts.chain(merged.by_lines_because).collect();
        (String::from_utf8(merged.bytes).unwrap(), said)
    }

    #[track_caller]
    fn gives(&self, expected: &str) {
        assert_eq!(self.run(), (expected.to_owned(), vec![]));
    }

    /// For changes that give the same bytes whichever side made which.
    #[track_caller]
    fn gives_both_ways(&self, expected: &str) {
        self.gives(expected);
        merging(self.texts.base, self.texts.theirs, self.texts.ours).gives(expected);
    }

    #[track_caller]
    fn conflicts(&self, expected: &str, said: &str) {
        assert_eq!(self.run(), (expected.to_owned(), vec![said.to_owned()]));
    }
}

fn list(words: &str) -> String {
    let line = |word: &str| match word {
        "<<<" | "===" | ">>>" => format!("{word}\n"),
        _ => format!("- {word}\n"),
    };
    words.split(' ').map(line).collect()
}
