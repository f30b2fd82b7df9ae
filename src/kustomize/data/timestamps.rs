//! The plain scalars that Go's YAML libraries read as times.

use std::sync::LazyLock;

use regex::Regex;

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let date = "([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})";
    let time = "([0-9]{1,2}):([0-9]{1,2}):([0-9]{1,2})(?:[.,]([0-9]+))?";
    let zone = "(Z|[-+](?:[01][0-9]|2[0-4]):[0-5][0-9])?";
    Regex::new(&format!("^{date}(?:([Tt]| +){time}{zone})?$")).expect("the pattern is valid")
});

/// The time that `text` stands for, as Go writes it in JSON.
pub fn to_rfc_3339(text: &str) -> Option<String> {
    if !matches!(text.as_bytes(), [b'0'..=b'9', _, _, b'0'..=b'9', b'-', _, _, _, ..]) {
        return None;
    }
    let parts = TIMESTAMP.captures(text)?;
    let part = |at| parts.get(at).map_or("", |part| part.as_str());
    let [year, month, day, hour, minute, second] =
        [1, 2, 3, 5, 6, 7].map(|at| part(at).parse::<u32>().unwrap_or(0));
    let needs_zone = matches!(part(4), "T" | "t");
    let is_real = (1..=days_in(year, month)).contains(&day) && hour < 24 && minute.max(second) < 60;
    if !is_real || needs_zone == part(9).is_empty() {
        return None;
    }
    let nanoseconds = part(8)[..part(8).len().min(9)].trim_end_matches('0');
    let point = if nanoseconds.is_empty() { "" } else { "." };
    let zone = if matches!(part(9), "" | "+00:00" | "-00:00") { "Z" } else { part(9) };
    let date = format!("{year:04}-{month:02}-{day:02}");
    Some(format!("{date}T{hour:02}:{minute:02}:{second:02}{point}{nanoseconds}{zone}"))
}

fn days_in(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_real_times_count() {
        for (text, time) in [
            ("2020-1-2", Some("2020-01-02T00:00:00Z")),
            ("2020-01-01 10:00:00", Some("2020-01-01T10:00:00Z")),
            ("2020-01-01t10:00:00.500+00:00", Some("2020-01-01T10:00:00.5Z")),
            ("2020-02-29T1:2:3-02:30", Some("2020-02-29T01:02:03-02:30")),
            ("2020-01-01T10:00:00", None),
            ("2020-01-01 10:00:00Z", None),
            ("2021-02-29", None),
        ] {
            assert_eq!(super::to_rfc_3339(text).as_deref(), time, "{text}");
        }
    }
}
