//! The order of a map's keys in the output: `_x`, `9`, `10`, `B`, `a`, `a1`, `a2`, `a10`, `aB`.

/// The order is not total (`1a`, `2`, `10`, `1a`), for which the standard sorts may panic.
pub fn sort<T: Clone>(entries: &mut [T], key: &impl Fn(&T) -> &str) {
    if entries.is_sorted_by(|one, next| !precedes(key(next), key(one))) {
        return;
    }
    let mut first_half = entries[..entries.len() / 2].to_vec();
    let mut second = first_half.len();
    sort(&mut first_half, key);
    sort(&mut entries[second..], key);
    let mut to = 0;
    for entry in first_half {
        while entries.get(second).is_some_and(|other| precedes(key(other), key(&entry))) {
            entries.swap(to, second);
            (to, second) = (to + 1, second + 1);
        }
        entries[to] = entry;
        to += 1;
    }
}

fn precedes(one: &str, other: &str) -> bool {
    let shared = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let (before, one_rest) = one.split_at(one.floor_char_boundary(shared));
    let other_rest = &other[before.len()..];
    let (Some(a), Some(b)) = (one_rest.chars().next(), other_rest.chars().next()) else {
        return one.len() < other.len();
    };
    match (a.is_alphabetic(), b.is_alphabetic()) {
        (true, true) => return a < b,
        (true, false) => return false,
        (false, true) => return true,
        (false, false) => {}
    }
    // A zero in the middle of a number is no leading zero.
    let mut digits_before = before.bytes().rev().take_while(u8::is_ascii_digit);
    let start = i64::from((a == '0' || b == '0') && digits_before.any(|digit| digit != b'0'));
    let number_and_length = |text: &str| {
        text.bytes().take_while(u8::is_ascii_digit).fold((start, 0), |(number, length), digit| {
            (number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1)
        })
    };
    (number_and_length(one_rest), a) < (number_and_length(other_rest), b)
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_count_as_numbers_and_precede_letters() {
        let sorted = [
            "", "_x", "9", "10", "B", "a", "a-b", "a.b", "a/b", "a_b", "a1", "a01", "a2", "a10",
            "aB",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let mut keys = sorted;
            random.shuffle(&mut keys);
            super::sort(&mut keys, &|key| *key);
            assert_eq!(keys, sorted);
        }
    }
}
