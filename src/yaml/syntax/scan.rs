//! Searches over bytes, sixteen at a time.
//!
//! Most YAML tokens are shorter than one vector, so these inline where `memchr` would pay for a
//! call and a dispatch.

use wide::u8x16;

/// The offset of the first of `needles` at or after `from`, or the length of `bytes`.
#[inline(always)]
pub fn find_any<const N: usize>(bytes: &[u8], mut from: usize, needles: [u8; N]) -> usize {
    while let Some(chunk) = bytes.get(from..).and_then(<[u8]>::first_chunk::<16>) {
        let chunk = u8x16::from_array(*chunk);
        let matches = |needle: u8| chunk.simd_eq(u8x16::splat(needle));
        let hits = needles.into_iter().fold(u8x16::splat(0), |hits, it| hits | matches(it));
        match hits.to_bitmask() {
            0 => from += 16,
            mask => return from + mask.trailing_zeros() as usize,
        }
    }
    (from..bytes.len()).find(|&at| needles.contains(&bytes[at])).unwrap_or(bytes.len())
}

/// The offset of the first byte at or after `from` that is not a space.
#[inline(always)]
pub fn skip_spaces(bytes: &[u8], mut from: usize) -> usize {
    while let Some(chunk) = bytes.get(from..).and_then(<[u8]>::first_chunk::<16>) {
        match u8x16::from_array(*chunk).simd_eq(u8x16::splat(b' ')).to_bitmask().trailing_ones() {
            16 => from += 16,
            count => return from + count as usize,
        }
    }
    while bytes.get(from) == Some(&b' ') {
        from += 1;
    }
    from
}

#[inline(always)]
pub(super) fn is_white(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}

#[inline(always)]
pub(super) fn is_flow_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

/// Whether `line` begins with `---` or `...` as a word of its own. At the start of a line, that is
/// a marker whatever surrounds it.
#[inline]
pub fn is_document_marker(line: &[u8]) -> bool {
    matches!(line, [b'-', b'-', b'-', rest @ ..] | [b'.', b'.', b'.', rest @ ..]
        if rest.first().is_none_or(|&byte| is_white(byte)))
}

/// Whether `token` must keep out of column 0, where a space after its start would make a marker.
pub fn starts_like_marker(token: &str) -> bool {
    token.starts_with("---") || token.starts_with("...")
}
