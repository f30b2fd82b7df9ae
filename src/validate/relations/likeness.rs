//! Whether one name is a misspelling of another.

/// A shorter word is one slip from too many others, as `db-a` is from `db-b`.
const SHORTEST_WORD: usize = 4;

/// Whether the two differ in case alone, or by at most `slips` letters that are no part of a number.
pub(super) fn is_misspelt(written: &str, known: &str, slips: usize) -> bool {
    if written == known || written.len().abs_diff(known.len()) > slips {
        return false;
    }
    let letters = |name: &str| name.to_lowercase().replace(['-', '_', '.'], "");
    let digits = |name: &str| name.replace(|it: char| !it.is_ascii_digit(), "");
    let distance = strsim::damerau_levenshtein(written, known);
    let is_long = |(one, other): (&str, &str)| {
        one == other || one.len().max(other.len()) >= SHORTEST_WORD * distance
    };
    letters(written) == letters(known)
        || distance <= slips
            && digits(written) == digits(known)
            && written.split(['-', '.']).zip(known.split(['-', '.'])).all(is_long)
}

#[cfg(test)]
mod tests {
    use super::is_misspelt;

    #[test]
    fn slips_are_told_from_siblings() {
        for written in ["till-setings", "till-settigns", "till_settings", "Till-settings"] {
            assert!(is_misspelt(written, "till-settings", 1), "{written}");
        }
        for (one, other) in [("db-a", "db-b"), ("redis1", "redis2"), ("db-ro", "db-rw")] {
            assert!(!is_misspelt(one, other, 2), "{one}");
            assert!(!is_misspelt(one, other, 1), "{one}");
        }
        assert!(!is_misspelt("radarr-secret", "lidarr-secret", 2));
    }
}
