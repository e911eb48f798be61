//! Reads values as the metadata describes them. Each takes a byte at least, so no count in the
//! file can cause more work than the file is long.

use super::cursor::{Cursor, Decoded};
use super::schema::{Encoding, Field, Role, Schema, Type};

/// The JDK's own types nest three deep.
const MOST_NESTING: usize = 16;

const NULL: u8 = 0;
const EMPTY: u8 = 1;
const POOLED: u8 = 2;
const UTF_8: u8 = 3;
const UTF_16: u8 = 4;
const LATIN_1: u8 = 5;

/// What is large is not decoded, but known by its offset in the chunk.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Absent,
    Number(u64),
    Constant { type_id: u64, key: u64 },
    String { at: usize },
    Array { type_id: u64, at: usize },
}

impl Value {
    /// It is 0 for anything else.
    pub fn number(self) -> i64 {
        if let Self::Number(number) = self { number.cast_signed() } else { 0 }
    }
}

/// Decodes a string into UTF-8. One that is in a pool adds nothing.
pub(super) fn append_string(cursor: &mut Cursor<'_>, text: &mut Vec<u8>) -> Decoded<()> {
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

fn pass_string(cursor: &mut Cursor<'_>, string_id: u64) -> Decoded<Value> {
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

impl Schema {
    /// Reads a value that has no fields.
    #[inline(always)]
    pub fn read_plain(&self, encoding: Encoding, cursor: &mut Cursor<'_>) -> Decoded<Value> {
        match encoding {
            Encoding::Number => cursor.number().map(Value::Number),
            Encoding::Byte => cursor.byte().map(|byte| Value::Number(byte.into())),
            Encoding::Fixed(size) => cursor.take(size.into()).map(|_| Value::Absent),
            Encoding::String => pass_string(cursor, self.string_id),
            Encoding::Fields => Err(cursor.fault("a value has a type without fields")),
        }
    }

    /// Reads a value of `of`, and returns the fields that have these roles.
    #[inline(always)]
    pub fn pick<const N: usize>(
        &self,
        of: &Type,
        roles: [Role; N],
        cursor: &mut Cursor<'_>,
    ) -> Decoded<[Value; N]> {
        let mut values = [Value::Absent; N];
        if of.fields.is_empty() {
            return self.read_plain(of.encoding, cursor).map(|_| values);
        }
        for field in &of.fields {
            let value = self.read_field(field, cursor)?;
            for (slot, role) in values.iter_mut().zip(roles) {
                if field.role == Some(role) {
                    *slot = value;
                }
            }
        }
        Ok(values)
    }

    #[inline(always)]
    fn read_field(&self, field: &Field, cursor: &mut Cursor<'_>) -> Decoded<Value> {
        let (type_id, at) = (field.type_id, cursor.at);
        match field.encoding {
            _ if field.is_array => {
                self.pass_nested(field, cursor).map(|()| Value::Array { type_id, at })
            }
            _ if field.is_constant => Ok(Value::Constant { type_id, key: cursor.number()? }),
            None | Some(Encoding::Fields) => {
                self.pass_nested(field, cursor).map(|()| Value::Absent)
            }
            Some(encoding) => self.read_plain(encoding, cursor),
        }
    }

    /// Passes over a field of any shape.
    fn pass_nested(&self, field: &Field, cursor: &mut Cursor<'_>) -> Decoded<()> {
        /// The fields of a type, those that are left of this value, and how many values follow.
        type Level<'a> = (&'a [Field], &'a [Field], u64);
        let mut outer: [Level<'_>; MOST_NESTING] = Default::default();
        let (mut level, mut depth): (Level<'_>, _) = ((&[], std::slice::from_ref(field), 0), 0);
        loop {
            let (all, left, values_left) = &mut level;
            let Some(field) = left.split_off_first() else {
                if *values_left > 0 {
                    (*left, *values_left) = (*all, *values_left - 1);
                } else if depth > 0 {
                    depth -= 1;
                    level = outer[depth];
                } else {
                    return Ok(());
                }
                continue;
            };
            let count = if field.is_array { cursor.number()? } else { 1 };
            match field.encoding {
                Some(Encoding::Fields) | None => {
                    let fields = self.get(field.type_id).map_or(&[][..], |it| &it.fields);
                    if fields.is_empty() || depth == MOST_NESTING {
                        return Err(cursor.fault("a value's type is empty, unknown or endless"));
                    }
                    outer[depth] = std::mem::replace(&mut level, (fields, &[], count));
                    depth += 1;
                }
                Some(plain) => {
                    (0..count).try_for_each(|_| self.read_plain(plain, cursor).map(drop))?
                }
            }
        }
    }
}
