//! The notations in which other tools' configs and results name fields.

use regex::Regex;

use super::{ItemFilter, Path, Step};

impl Path {
    /// search-replace's `by-path`, such as `spec.**.containers[*].image`. A `*` is one key with
    /// any indexes after it, and a `**` is any number of those.
    pub fn parse_search(text: &str) -> Path {
        let mut steps = Vec::new();
        for segment in text.split('.') {
            match segment {
                "**" if steps.last() == Some(&Step::AnySteps) => {}
                "**" => steps.extend([Step::AnyKeys, Step::AnySteps]),
                "*" => steps.extend([Step::AnyKey, Step::AnyItems]),
                _ => steps.extend(indexed_key(segment).unwrap_or(vec![Step::Key(segment.into())])),
            }
        }
        Path { steps }
    }

    /// The field of a function's result, such as `spec.containers[0].image`. Some functions write
    /// `containers.0` or `labels[app]`.
    pub fn parse_result(text: &str) -> Path {
        let parts = text.split(['.', '[', ']']).filter(|part| !part.is_empty());
        Path { steps: parts.map(key_or_index).collect() }
    }

    /// kustomize's field path, such as `spec.containers.[name=app].env.0.[a.b/c]`, where it names
    /// one field. `-` is a list's last item.
    pub fn parse_kustomize(text: &str) -> Path {
        kustomize_path(text, ("-", Step::LastItem), |_| None)
    }

    /// The same where it may name many. `*` is every item, and the text of a filter is a regular
    /// expression too, if `compile` takes it.
    pub fn parse_kustomize_pattern(text: &str, compile: impl Fn(&str) -> Option<Regex>) -> Path {
        kustomize_path(text, ("*", Step::AnyItem), compile)
    }

    /// A field spec's path, such as `spec/containers/image`, which passes through lists unasked.
    /// `\/` is a slash, and a key that ends in `[]` or `!` is never made. With alternatives, as in
    /// `a|b/c`, there is a path for each.
    pub fn parse_field_spec(text: &str) -> Vec<Path> {
        let mut paths = vec![Path::default().with(Step::ThroughLists)];
        for part in split_unescaped(text.trim_start_matches('/').trim_end_matches('/'), '/') {
            let keys = part.trim_end_matches("[]").trim_end_matches('!');
            let step = if keys == part { Step::Key } else { Step::ExistingKey };
            let extended = |path: &Path, key: &str| {
                path.clone().with(step(key.to_owned())).with(Step::ThroughLists)
            };
            paths = paths
                .iter()
                .flat_map(|path| keys.split('|').map(move |key| extended(path, key)))
                .collect();
        }
        paths
    }
}

/// `key[0][*]`.
fn indexed_key(segment: &str) -> Option<Vec<Step>> {
    let mut parts = segment.split('[');
    let mut steps = vec![match parts.next()? {
        "*" => Step::AnyKey,
        key => Step::Key(key.to_owned()),
    }];
    for part in parts {
        steps.push(match part.strip_suffix(']')? {
            "*" => Step::AnyItem,
            digits => Step::Index(digits.parse().ok()?),
        });
    }
    Some(steps)
}

fn key_or_index(part: &str) -> Step {
    let step = if part.parse::<usize>().is_ok() { Step::KeyOrIndex } else { Step::Key };
    step(part.to_owned())
}

fn kustomize_path(
    text: &str,
    (sign, step_of_sign): (&str, Step),
    compile: impl Fn(&str) -> Option<Regex>,
) -> Path {
    let mut parts: Vec<String> = Vec::new();
    for piece in split_unescaped(text.trim_start_matches('.'), '.') {
        match parts.last_mut() {
            // A dot inside brackets separates nothing.
            Some(last) if last.starts_with('[') && !last.ends_with(']') => {
                last.extend([".", &piece])
            }
            _ => parts.push(piece),
        }
    }
    let step = |part: &String| {
        let inner = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or("");
        if let Some((field, text)) = inner.split_once('=') {
            let (field, text, regex) = (field.to_owned(), text.to_owned(), compile(text));
            Step::Matching(Box::new(ItemFilter { field, text, regex, prefers_exact: false }))
        } else if inner.contains('.') {
            Step::Key(inner.to_owned())
        } else if part == sign {
            step_of_sign.clone()
        } else {
            key_or_index(part)
        }
    };
    Path { steps: parts.iter().map(step).collect() }
}

/// Splits at each `separator` that no backslash precedes.
fn split_unescaped(text: &str, separator: char) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for piece in text.split(separator) {
        match parts.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.pop();
                last.push(separator);
                last.push_str(piece);
            }
            _ => parts.push(piece.to_owned()),
        }
    }
    parts
}
