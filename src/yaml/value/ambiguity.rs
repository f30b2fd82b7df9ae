//! Which strings need quotes, because some common parser would take them for something else.

use super::reading::{is_digits, unsigned};
use super::{Meaning, Reading};

/// Whether either reading, or a full YAML 1.1 parser such as PyYAML, reads plain `text` as anything
/// but that string.
pub fn is_ambiguous(text: &str) -> bool {
    Reading::BOTH.iter().any(|reading| !matches!(reading.of_plain(text), Meaning::Str(_)))
        || matches!(text, "<<" | "=")
        || is_legacy_number(text)
        || is_timestamp(text)
}

/// Such as `6:30`, which is in base sixty, and numbers that are too long for Go.
fn is_legacy_number(text: &str) -> bool {
    if !unsigned(text).starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return false;
    }
    let bare = unsigned(text).replace('_', "").to_ascii_lowercase();
    bare.strip_prefix("0b").is_some_and(|bits| is_digits(bits, 2))
        || is_base_sixty(&bare)
        || !matches!(Reading::Core.of_plain(&bare), Meaning::Str(_))
}

fn is_base_sixty(text: &str) -> bool {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    let is_below_sixty = |part: &str| part.len() == 1 || part.len() == 2 && part < "60";
    is_digits(first, 10)
        && rest.split(':').all(|part| is_digits(part, 10) && is_below_sixty(part))
        && (fraction.is_empty() || is_digits(fraction, 10))
}

fn is_timestamp(text: &str) -> bool {
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return false;
    }
    let (date, time) = match text.split_once(['T', 't', ' ']) {
        Some((date, time)) => (date, Some(time.trim_start())),
        None => (text, None),
    };
    let parts: Vec<&str> = date.splitn(4, '-').collect();
    let [year, month, day] = parts[..] else { return false };
    let has_hour = |time: &str| time.split_once(':').is_some_and(|(hour, _)| is_digits(hour, 10));
    year.len() == 4
        && month.len() <= 2
        && day.len() <= 2
        && parts.iter().all(|part| is_digits(part, 10))
        && time.is_none_or(has_hour)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_some_parser_would_misread_is_ambiguous() {
        let ambiguous = "on y 1.10 0755 1e3 1_000 1_0e3 0O17 0X1F 0B11 0b-1 -_1 6:30 0b1 \
            2021-03-04 2021-03-04T1:00:00Z ~ .5 -.inf";
        for text in ambiguous.split(' ').chain([""]) {
            assert!(is_ambiguous(text), "{text}");
        }
        for text in "only 1.2.3 8080:80 v1 1e - . 2021-03 10m 1-2 + inf _1".split(' ') {
            assert!(!is_ambiguous(text), "{text}");
        }
    }
}
