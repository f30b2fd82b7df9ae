//! The encodings that YAML allows: UTF-8, UTF-16 and UTF-32, with or without a byte order mark.

use super::{MAX_SIZE, line_end};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    unit: Unit,
    big_endian: bool,
    byte_order_mark: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Unit {
    #[default]
    Utf8,
    Utf16,
    Utf32,
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the input is larger than the limit of {} MiB", MAX_SIZE >> 20)]
    TooLarge,
    #[error("this is a binary file, not text")]
    Binary,
    #[error("the file starts as {0} but is not valid {0}")]
    Malformed(&'static str),
    /// In this variant and the next, `text` runs to the end of the line that holds `offset`.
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
        let text = text[..line_end(text, offset)].to_owned();
        DecodeError::ControlCharacter { byte, text, offset }
    }

    fn not_utf8(bytes: &[u8], offset: usize) -> DecodeError {
        if bytes.contains(&0) {
            return DecodeError::Binary;
        }
        let rest = bytes[offset..].iter().take_while(|byte| !b"\r\n".contains(byte)).count();
        let text = String::from_utf8_lossy(&bytes[..offset + rest]).into_owned();
        DecodeError::NotUtf8 { byte: bytes[offset], text, offset }
    }
}

pub(super) fn decode(bytes: Vec<u8>) -> Result<(Encoding, String), DecodeError> {
    if bytes.len() > MAX_SIZE {
        return Err(DecodeError::TooLarge);
    }
    // Without a mark, the first character is ASCII, so its zero bytes give the encoding away.
    let (unit, big_endian) = match bytes[..] {
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => (Unit::Utf32, true),
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => (Unit::Utf32, false),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => (Unit::Utf16, true),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => (Unit::Utf16, false),
        _ => (Unit::Utf8, false),
    };
    let mut text = match unit {
        Unit::Utf8 => String::from_utf8(bytes).map_err(|error| {
            DecodeError::not_utf8(error.as_bytes(), error.utf8_error().valid_up_to())
        })?,
        Unit::Utf16 => decode_utf16(&bytes, big_endian).ok_or(DecodeError::Malformed("UTF-16"))?,
        Unit::Utf32 => decode_utf32(&bytes, big_endian).ok_or(DecodeError::Malformed("UTF-32"))?,
    };
    let byte_order_mark = text.starts_with(BYTE_ORDER_MARK);
    if byte_order_mark {
        text.remove(0);
    }
    Ok((Encoding { unit, big_endian, byte_order_mark }, text))
}

fn decode_utf16(bytes: &[u8], big_endian: bool) -> Option<String> {
    let (units, []) = bytes.as_chunks::<2>() else { return None };
    let read = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    char::decode_utf16(units.iter().copied().map(read)).map(Result::ok).collect()
}

fn decode_utf32(bytes: &[u8], big_endian: bool) -> Option<String> {
    let (units, []) = bytes.as_chunks::<4>() else { return None };
    let read = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    units.iter().copied().map(read).map(char::from_u32).collect()
}

impl Encoding {
    pub(super) fn encode(self, mut text: String) -> Vec<u8> {
        if self.byte_order_mark {
            text.insert(0, BYTE_ORDER_MARK);
        }
        match self.unit {
            Unit::Utf8 => text.into_bytes(),
            Unit::Utf16 => {
                let write = if self.big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                text.encode_utf16().flat_map(write).collect()
            }
            Unit::Utf32 => {
                let write = if self.big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
                text.chars().map(u32::from).flat_map(write).collect()
            }
        }
    }
}
