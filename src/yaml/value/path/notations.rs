//! The notations in which other tools' configs and results name fields.

use regex::Regex;

use super::{ItemFilter, Path, Segment};

impl Path {
    /// search-replace's `by-path`, such as `spec.**.containers[*].image`. A `*` is one key with
    /// any indexes after it, and a `**` is any number of those.
    pub fn parse_search(text: &str) -> Path {
        let mut segments = Vec::new();
        for segment in text.split('.') {
            match segment {
                "**" if segments.last() == Some(&Segment::AnySegments) => {}
                "**" => segments.extend([Segment::AnyKeys, Segment::AnySegments]),
                "*" => segments.extend([Segment::AnyKey, Segment::AnyItems]),
                _ => segments
                    .extend(indexed_key(segment).unwrap_or(vec![Segment::Key(segment.into())])),
            }
        }
        Path { segments }
    }

    /// The field of a function's result, such as `spec.containers[0].image`. Some functions write
    /// `containers.0` or `labels[app]`.
    pub fn parse_result(text: &str) -> Path {
        let parts = text.split(['.', '[', ']']).filter(|part| !part.is_empty());
        Path { segments: parts.map(key_or_index).collect() }
    }

    /// kustomize's field path, such as `spec.containers.[name=app].env.0.[a.b/c]`, where it names
    /// one field. `-` is a list's last item.
    pub fn parse_kustomize(text: &str) -> Path {
        kustomize_path(text, ("-", Segment::LastItem), |_| None)
    }

    /// The same where it may name many. `*` is every item, and the text of a filter is a regular
    /// expression too, if `compile` takes it.
    pub fn parse_kustomize_pattern(text: &str, compile: impl Fn(&str) -> Option<Regex>) -> Path {
        kustomize_path(text, ("*", Segment::AnyItem), compile)
    }

    /// A field spec's path, such as `spec/containers/image`, which passes through lists unasked.
    /// `\/` is a slash, and a key that ends in `[]` or `!` is never made. With alternatives, as in
    /// `a|b/c`, there is a path for each.
    pub fn parse_field_spec(text: &str) -> Vec<Path> {
        let mut paths = vec![Path::default().with(Segment::ThroughLists)];
        for part in split_unescaped(text.trim_start_matches('/').trim_end_matches('/'), '/') {
            let keys = part.trim_end_matches("[]").trim_end_matches('!');
            let segment = if keys == part { Segment::Key } else { Segment::ExistingKey };
            let extended = |path: &Path, key: &str| {
                path.clone().with(segment(key.to_owned())).with(Segment::ThroughLists)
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
fn indexed_key(segment: &str) -> Option<Vec<Segment>> {
    let mut parts = segment.split('[');
    let mut segments = vec![match parts.next()? {
        "*" => Segment::AnyKey,
        key => Segment::Key(key.to_owned()),
    }];
    for part in parts {
        segments.push(match part.strip_suffix(']')? {
            "*" => Segment::AnyItem,
            digits => Segment::Index(digits.parse().ok()?),
        });
    }
    Some(segments)
}

fn key_or_index(part: &str) -> Segment {
    let segment = if part.parse::<usize>().is_ok() { Segment::KeyOrIndex } else { Segment::Key };
    segment(part.to_owned())
}

fn kustomize_path(
    text: &str,
    (sign, segment_of_sign): (&str, Segment),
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
    let segment = |part: &String| {
        let inner = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or("");
        if let Some((field, text)) = inner.split_once('=') {
            let (field, text, regex) = (field.to_owned(), text.to_owned(), compile(text));
            Segment::Matching(Box::new(ItemFilter { field, text, regex, prefers_exact: false }))
        } else if inner.contains('.') {
            Segment::Key(inner.to_owned())
        } else if part == sign {
            segment_of_sign.clone()
        } else {
            key_or_index(part)
        }
    };
    Path { segments: parts.iter().map(segment).collect() }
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
