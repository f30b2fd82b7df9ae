//! One finding, in each of the forms that programs read.

use std::hash::Hasher;

use crate::diagnostic::{Diagnostic, Severity};
use crate::text;
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct Finding<'a> {
    pub rule: &'a str,
    pub diagnostic: &'a Diagnostic,
}

impl Finding<'_> {
    fn line(self) -> Option<usize> {
        self.diagnostic.position.as_ref().map(|position| position.line)
    }

    pub fn json(self) -> Value {
        let Finding { rule, diagnostic } = self;
        let text = |text: &Option<String>| text.as_ref().map_or_else(Value::null, Value::string);
        Value::map([
            ("rule", Value::string(rule)),
            ("severity", Value::string(diagnostic.severity.to_string())),
            ("path", text(&diagnostic.path)),
            ("line", self.line().map_or_else(Value::null, Value::plain)),
            (
                "column",
                diagnostic
                    .position
                    .as_ref()
                    .map_or_else(Value::null, |position| Value::plain(position.column)),
            ),
            ("message", Value::string(&diagnostic.message)),
            ("help", text(&diagnostic.help)),
        ])
    }

    /// A workflow command. Escaping keeps any name or message inside it.
    pub fn github(self) -> String {
        let diagnostic = self.diagnostic;
        let data = |raw: &str| {
            text::printable(&raw.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
                .into_owned()
        };
        let file = diagnostic
            .path
            .iter()
            .map(|path| format!("file={},", data(path).replace(':', "%3A").replace(',', "%2C")));
        let position = diagnostic
            .position
            .iter()
            .map(|position| format!("line={},col={},", position.line, position.column));
        let message = diagnostic
            .help
            .as_ref()
            .map_or(diagnostic.message.clone(), |help| format!("{}\n{help}", diagnostic.message));
        format!(
            "::{} {}title=yamlkeep::{}\n",
            diagnostic.severity,
            file.chain(position).collect::<String>(),
            data(&message)
        )
    }

    /// An entry of a Code Quality report.
    pub fn gitlab(self) -> Value {
        let Finding { rule, diagnostic } = self;
        let (path, line) = (diagnostic.path.as_deref().unwrap_or("."), self.line().unwrap_or(1));
        // GitLab compares fingerprints between runs, so the hash must be the same everywhere.
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(format!("{rule}\0{path}\0{line}\0{}", diagnostic.message).as_bytes());
        Value::map([
            ("description", Value::string(&diagnostic.message)),
            ("check_name", Value::string(format!("yamlkeep/{rule}"))),
            ("fingerprint", Value::string(format!("{:016x}", hasher.finish()))),
            (
                "severity",
                Value::string(if diagnostic.severity == Severity::Error {
                    "major"
                } else {
                    "minor"
                }),
            ),
            (
                "location",
                Value::map([
                    ("path", Value::string(path)),
                    ("lines", Value::map([("begin", Value::plain(line))])),
                ]),
            ),
        ])
    }
}
