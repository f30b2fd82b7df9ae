//! The encodings that YAML allows: UTF-8, UTF-16 and UTF-32, with or without a byte order mark.
//!
//! The specification's table alone chooses among them. The standard library decodes UTF-8, and
//! `widestring` the other two; `encoding_rs` has no UTF-32 and cannot write UTF-16.

use widestring::{Utf16String, Utf32String};

use super::MAX_SIZE;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    scheme: Scheme,
    byte_order_mark: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Scheme {
    #[default]
    Utf8,
    Utf16Be,
    Utf16Le,
    Utf32Be,
    Utf32Le,
}

pub(super) fn decode(bytes: Vec<u8>) -> Result<(Encoding, String), DecodeError> {
    if bytes.len() > MAX_SIZE {
        return Err(DecodeError::TooLarge);
    }
    let scheme = detect(&bytes);
    let mut text = match scheme {
        Scheme::Utf8 => String::from_utf8(bytes).map_err(|error| {
            DecodeError::not_utf8(error.as_bytes(), error.utf8_error().valid_up_to())
        })?,
        Scheme::Utf16Be => decode_utf16(&bytes, u16::from_be_bytes)?,
        Scheme::Utf16Le => decode_utf16(&bytes, u16::from_le_bytes)?,
        Scheme::Utf32Be => decode_utf32(&bytes, u32::from_be_bytes)?,
        Scheme::Utf32Le => decode_utf32(&bytes, u32::from_le_bytes)?,
    };
    let byte_order_mark = text.starts_with(BYTE_ORDER_MARK);
    if byte_order_mark {
        text.remove(0);
    }
    Ok((Encoding { scheme, byte_order_mark }, text))
}

/// The table in section 5.2 of YAML 1.2.2, row for row. A stream must begin with a byte order mark
/// or with an ASCII character, whose zero bytes give the encoding away.
fn detect(bytes: &[u8]) -> Scheme {
    match bytes {
        [0, 0, 0xfe, 0xff, ..] => Scheme::Utf32Be,
        [0, 0, 0, 1..=0x7f, ..] => Scheme::Utf32Be,
        [0xff, 0xfe, 0, 0, ..] => Scheme::Utf32Le,
        [1..=0x7f, 0, 0, 0, ..] => Scheme::Utf32Le,
        [0xfe, 0xff, ..] => Scheme::Utf16Be,
        [0, 1..=0x7f, ..] => Scheme::Utf16Be,
        [0xff, 0xfe, ..] => Scheme::Utf16Le,
        [1..=0x7f, 0, ..] => Scheme::Utf16Le,
        _ => Scheme::Utf8,
    }
}

fn decode_utf16(bytes: &[u8], read: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let text = code_units(bytes, read).and_then(|units| Utf16String::from_vec(units).ok());
    text.map(String::from).ok_or(DecodeError::Malformed("UTF-16"))
}

fn decode_utf32(bytes: &[u8], read: fn([u8; 4]) -> u32) -> Result<String, DecodeError> {
    let text = code_units(bytes, read).and_then(|units| Utf32String::from_vec(units).ok());
    text.map(String::from).ok_or(DecodeError::Malformed("UTF-32"))
}

/// Reads each `N` bytes as a number. `None` if some are left over.
fn code_units<const N: usize, T>(bytes: &[u8], read: fn([u8; N]) -> T) -> Option<Vec<T>> {
    let (chunks, []) = bytes.as_chunks::<N>() else { return None };
    Some(chunks.iter().copied().map(read).collect())
}

impl Encoding {
    pub(super) fn encode(self, mut text: String) -> Vec<u8> {
        if self.byte_order_mark {
            text.insert(0, BYTE_ORDER_MARK);
        }
        let utf16 = || widestring::encode_utf16(text.chars());
        let utf32 = || widestring::encode_utf32(text.chars());
        match self.scheme {
            Scheme::Utf8 => text.into_bytes(),
            Scheme::Utf16Be => utf16().flat_map(u16::to_be_bytes).collect(),
            Scheme::Utf16Le => utf16().flat_map(u16::to_le_bytes).collect(),
            Scheme::Utf32Be => utf32().flat_map(u32::to_be_bytes).collect(),
            Scheme::Utf32Le => utf32().flat_map(u32::to_le_bytes).collect(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the input is larger than the limit of {} MiB", MAX_SIZE >> 20)]
    TooLarge,
    #[error("this is a binary file, not text")]
    Binary,
    #[error("the file starts as {0} but is not valid {0}")]
    Malformed(&'static str),
    #[error("the file is not UTF-8: byte 0x{byte:02X} suggests Latin-1 or Windows-1252")]
    NotUtf8 { byte: u8, text: String, offset: usize },
    #[error("YAML does not allow the control character U+{byte:04X}")]
    ControlCharacter { byte: u8, text: String, offset: usize },
}

impl DecodeError {
    pub(super) fn control_character(text: &str, offset: usize) -> DecodeError {
        if text.contains('\0') {
            return DecodeError::Binary;
        }
        let byte = text.as_bytes()[offset];
        DecodeError::ControlCharacter { byte, text: text.to_owned(), offset }
    }

    fn not_utf8(bytes: &[u8], offset: usize) -> DecodeError {
        if bytes.contains(&0) {
            return DecodeError::Binary;
        }
        // A space for each CR keeps the offset, and ends no line twice.
        let text = String::from_utf8_lossy(bytes).replace("\r\n", " \n");
        DecodeError::NotUtf8 { byte: bytes[offset], text, offset }
    }
}
