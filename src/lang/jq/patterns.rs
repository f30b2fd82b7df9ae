//! Regular expressions in jq's dialect, which is Oniguruma's.

use std::cell::RefCell;
use std::rc::Rc;

use fancy_regex::{Match, Regex, RegexBuilder};
use foldhash::HashMap;
use jaq_core::{Error, ValR};

use super::val::{Contents, Val};

const MOST_BACKTRACKS: usize = 50_000_000;
const MOST_KEPT: usize = 64;

/// A pattern, its flags, and whether the text ends with a newline.
type Request = (String, String, bool);

thread_local! {
    /// Compiling takes far longer than matching.
    static COMPILED: RefCell<HashMap<Request, Rc<Regex>>> = RefCell::default();
}

/// `text` as a list of its matches, each as `match` gives it, between the strings that part them.
pub(super) fn split_matches(text: &str, pattern: &str, flags: &str) -> ValR<Val> {
    let regex = compiled(pattern, flags, text.ends_with('\n'))?;
    let mut pieces = Vec::new();
    let (mut from, mut copied, mut letters) = (0, 0, 0);
    while from <= text.len()
        && let Some(groups) = regex.captures_from_pos(text, from).map_err(Error::str)?
        && let Some(whole) = groups.get(0)
    {
        let is_empty = whole.range().is_empty();
        from = whole.end();
        if is_empty {
            from += text[from..].chars().next().map_or(1, char::len_utf8);
            if flags.contains('n') {
                continue;
            }
        }
        // A look-behind can start a group before its match.
        let offset = |found: Match<'_>| match text.get(copied..found.start()) {
            Some(skipped) => letters + skipped.chars().count(),
            None => letters - text[found.start()..copied].chars().count(),
        };
        let group = |(found, name): (Option<Match<'_>>, Option<&str>)| {
            let name = name.map_or_else(Val::null, |name| name.to_owned().into());
            let mut fields = fields_of(found.map(|it| (offset(it), it.as_str())));
            if found.is_none_or(|it| it.range().is_empty()) {
                // As jq prints them.
                fields.swap(1, 2);
            }
            object(fields, ("name", name))
        };
        let captures = groups.iter().zip(regex.capture_names()).skip(1).map(group).collect();
        let start = offset(whole);
        pieces.push(text.get(copied..whole.start()).unwrap_or_default().to_owned().into());
        pieces.push(object(fields_of(Some((start, whole.as_str()))), ("captures", captures)));
        (copied, letters) = (whole.end(), start + whole.as_str().chars().count());
        if !flags.contains('g') {
            break;
        }
    }
    pieces.push(text[copied..].to_owned().into());
    Ok(pieces.into_iter().collect())
}

fn fields_of(found: Option<(usize, &str)>) -> [(&'static str, Val); 3] {
    let (offset, length, string) = match found {
        Some((offset, text)) => (offset.into(), text.chars().count(), text.to_owned().into()),
        None => ((-1isize).into(), 0, Val::null()),
    };
    [("offset", offset), ("length", length.into()), ("string", string)]
}

fn object(fields: [(&str, Val); 3], last: (&str, Val)) -> Val {
    let pairs = fields.into_iter().chain([last]).map(|(key, it)| (key.to_owned().into(), it));
    Contents::Map(pairs.collect()).into()
}

/// Respells what the crate would read otherwise. To Oniguruma, `$` and `\Z` also match before the one
/// newline that ends the text, and in a class `[`, `&`, `~` and the dash of `\w-.` are themselves.
fn translate(pattern: &str, has_final_newline: bool) -> String {
    let outside_class = regex::regex!(r"\\.|\[\^?\]?(?:\[:[a-z^]+:\]|\\.|[^\]])*\]|\$");
    let in_class = regex::regex!(r"\[:[a-z^]+:\]|\\[wdsWDS]-|\\.|[\[&~]");
    let member = |found: &regex::Captures<'_>| match found[0].as_bytes() {
        [_] => format!(r"\{}", &found[0]),
        [b'\\', _, b'-'] => found[0].replace('-', r"\-"),
        _ => found[0].to_owned(),
    };
    let token = |found: &regex::Captures<'_>| match &found[0] {
        // Otherwise there is no difference, and a plain `$` is faster.
        "$" if has_final_newline => r"(?:$|(?=\n\z))".to_owned(),
        r"\Z" => r"(?=\n?\z)".to_owned(),
        class if class.starts_with('[') => {
            format!("[{}", in_class.replace_all(&class[1..], member))
        }
        other => other.to_owned(),
    };
    outside_class.replace_all(pattern, token).into_owned()
}

fn compiled(pattern: &str, flags: &str, has_final_newline: bool) -> ValR<Rc<Regex>, Val> {
    if let Some(flag) = flags.chars().find(|flag| !"gimnpsx".contains(*flag)) {
        return Err(Error::str(format_args!("the regex flag `{flag}` is not supported")));
    }
    COMPILED.with_borrow_mut(|kept| {
        let key = (pattern.to_owned(), flags.to_owned(), has_final_newline);
        if let Some(regex) = kept.get(&key) {
            return Ok(regex.clone());
        }
        let regex = RegexBuilder::new(&translate(pattern, has_final_newline))
            .oniguruma_mode(true)
            .case_insensitive(flags.contains('i'))
            .dot_matches_new_line(flags.contains(['m', 'p']))
            .ignore_whitespace(flags.contains('x'))
            .backtrack_limit(MOST_BACKTRACKS)
            .build()
            .map_err(|error| Error::str(format_args!("invalid regex: {error}")))?;
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        Ok(kept.entry(key).or_insert(regex.into()).clone())
    })
}
