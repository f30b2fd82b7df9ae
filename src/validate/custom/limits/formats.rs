//! The formats of strings that the server checks. They are looser than JSON Schema's of the same
//! names, and where one is hard to follow, ours is looser still.

use crate::text::go_url;
use crate::text::regexes::matches;
use crate::validate::rules::syntax::{parse_cidr, parse_ip};

pub(super) type Checker = fn(&str) -> bool;

/// `None` for a format that the server ignores, and for `isbn`, `creditcard` and `rgbcolor`.
pub(super) fn checker(format: &str) -> Option<Checker> {
    Some(match &*format.replace('-', "") {
        "byte" => |text| text.len() % 4 == 0 && matches(text, "^[A-Za-z0-9+/]+={0,2}$"),
        "date" => is_date,
        "datetime" => is_date_time,
        "duration" => is_duration,
        "ipv4" => |text| text.contains('.') && parse_ip(text).is_some(),
        "ipv6" => |text| text.contains(':') && parse_ip(text).is_some(),
        "cidr" => |text| parse_cidr(text).is_some(),
        "mac" => |text| {
            matches(
                text,
                "^(?i)[0-9a-f]{2}([:-][0-9a-f]{2}){5,19}$|^[0-9a-f]{4}([.][0-9a-f]{4}){2,9}$",
            )
        },
        "hostname" => is_hostname,
        "uri" => |text| go_url::parse(text).is_some(),
        "email" => |text| matches(text, ".@[^@]"),
        "uuid" | "uuid3" | "uuid4" | "uuid5" => {
            |text| matches(text, "^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$")
        }
        "bsonobjectid" => |text| matches(text, "^(?i)[0-9a-f]{24}$"),
        "hexcolor" => |text| matches(text, "^(?i)#?([0-9a-f]{3}){1,2}$"),
        "ssn" => |text| matches(text, r"^\d{3}[- ]?\d{2}[- ]?\d{4}$"),
        _ => return None,
    })
}

fn is_date(text: &str) -> bool {
    if !matches(text, r"^\d{4}-\d\d-\d\d$") {
        return false;
    }
    let [year, month, day] =
        [&text[..4], &text[5..7], &text[8..]].map(|it| it.parse().unwrap_or(0));
    let is_leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        2 => 28 + u32::from(is_leap_year),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (1..=12).contains(&month) && (1..=days).contains(&day)
}

fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    let time = r"^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?([Zz]|[+-]\d\d:\d\d)$";
    parts.next().is_some_and(is_date) && parts.next().is_some_and(|it| matches(it, time))
}

/// Go's `1h30m`, or any text with the likes of `3 days` in it.
fn is_duration(text: &str) -> bool {
    let short = "(ns|us|µs|μs|ms|s|m|h|hr|d|w|wk)([^a-z]|$)";
    let long = "nano|micro|milli|sec|min|hour|day|week";
    matches(text, &format!(r"(?i)^[+-]?0$|\d\.?\s*({short}|{long})"))
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| label.len() <= 63 && matches(label, r"^[0-9\pS\pL][0-9\pS\pL-]*$");
    // Of several labels, the last has only letters.
    let ends_well = text.rsplit_once('.').is_none_or(|(_, last)| matches(last, r"^\pL{2,}$"));
    text.len() <= 255 && text.split('.').all(is_label) && ends_well
}
