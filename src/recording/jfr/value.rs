//! One value of a record, and the encodings of strings.

use super::cursor::{Cursor, Decoded};

const NULL: u8 = 0;
const EMPTY: u8 = 1;
const POOLED: u8 = 2;
const UTF_8: u8 = 3;
const UTF_16: u8 = 4;
const LATIN_1: u8 = 5;

/// What is large is not decoded, but known by its offset in the chunk.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Absent,
    Number(u64),
    /// The bits of an `f32`.
    Float(u32),
    Constant {
        type_id: u64,
        key: u64,
    },
    String {
        at: usize,
    },
    Array {
        type_id: u64,
        at: usize,
    },
}

impl Value {
    /// It is 0 for anything else.
    pub fn number(self) -> i64 {
        if let Self::Number(number) = self { number.cast_signed() } else { 0 }
    }
}

/// Decodes a string into UTF-8. One that is in a pool adds nothing.
pub(crate) fn append_string(cursor: &mut Cursor<'_>, text: &mut Vec<u8>) -> Decoded<()> {
    let mut start = *cursor;
    pass_string(cursor, 0)?;
    let encoding = start.byte()?;
    if matches!(encoding, NULL | EMPTY | POOLED) {
        return Ok(());
    }
    let length = start.number()?;
    match encoding {
        UTF_8 => append_joining_surrogates(start.take(length)?, text),
        UTF_16 => append_utf_16((0..length).map_while(|_| Some(start.number().ok()? as u16)), text),
        _ => append_utf_16(start.take(length)?.iter().map(|&byte| byte.into()), text),
    }
    Ok(())
}

fn append_utf_16(units: impl IntoIterator<Item = u16>, text: &mut Vec<u8>) {
    for decoded in char::decode_utf16(units) {
        let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
}

/// The JVM's UTF-8 spells a character above U+FFFF as two surrogates of three bytes each.
fn append_joining_surrogates(mut bytes: &[u8], text: &mut Vec<u8>) {
    let unit = |high: u8, low: u8| 0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f);
    while let Some(at) = memchr::memchr(0xed, bytes) {
        let (before, rest) = bytes.split_at(at);
        text.extend_from_slice(before);
        if let [_, a @ 0xa0..=0xaf, b, 0xed, c @ 0xb0..=0xbf, d, ref after @ ..] = *rest {
            append_utf_16([unit(a, b), unit(c, d)], text);
            bytes = after;
        } else {
            text.push(0xed);
            bytes = &rest[1..];
        }
    }
    text.extend_from_slice(bytes);
}

pub(super) fn pass_string(cursor: &mut Cursor<'_>, string_id: u64) -> Decoded<Value> {
    let at = cursor.at;
    match cursor.byte()? {
        NULL => return Ok(Value::Absent),
        EMPTY => {}
        POOLED => return Ok(Value::Constant { type_id: string_id, key: cursor.number()? }),
        UTF_8 | LATIN_1 => _ = cursor.number().and_then(|length| cursor.take(length))?,
        UTF_16 => (0..cursor.number()?).try_for_each(|_| cursor.number().map(drop))?,
        _ => return Err(cursor.fault("a string has an unknown encoding")),
    }
    Ok(Value::String { at })
}
