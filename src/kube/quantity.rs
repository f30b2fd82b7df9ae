//! Quantities, such as `500m`, `2Gi` and `1e3`.

/// The amount that a quantity stands for, or `None` if the server would not take the text for one.
pub fn parse_quantity(text: &str) -> Option<f64> {
    let text = text.trim();
    if text.is_empty() {
        return None;
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let length =
        unsigned.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(unsigned.len());
    let (digits, suffix) = unsigned.split_at(length);
    // The server takes missing digits for a zero.
    let amount: f64 = format!("0{digits}").parse().ok()?;
    let scaled = match suffix {
        "Ki" | "Mi" | "Gi" | "Ti" | "Pi" | "Ei" => {
            amount * 1024f64.powi(1 + "KMGTPE".find(&suffix[..1])? as i32)
        }
        "" => amount,
        "n" | "u" | "m" => amount / 1000f64.powi(1 + "mun".find(suffix)? as i32),
        "k" | "M" | "G" | "T" | "P" | "E" => {
            amount * 1000f64.powi(1 + "kMGTPE".find(suffix)? as i32)
        }
        _ => amount * 10f64.powf(suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as f64),
    };
    Some(if text.starts_with('-') { -scaled } else { scaled })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_are_binary_decimal_or_an_exponent() {
        for (text, amount) in [
            ("500m", 0.5),
            ("1.5Ki", 1536.0),
            ("2k", 2e3),
            ("1E", 1e18),
            ("1E3", 1e3),
            ("-.5", -0.5),
            ("m", 0.0),
        ] {
            assert_eq!(parse_quantity(text), Some(amount), "{text}");
        }
        for text in ["", "1K", "1mi", "1GB", "1 Gi", "1.2.3", "1e", "lots"] {
            assert_eq!(parse_quantity(text), None, "{text}");
        }
    }
}
