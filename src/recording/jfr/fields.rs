//! Reads values as the metadata describes them. Each takes a byte at least, so no count in the
//! file can cause more work than the file is long.

use super::cursor::{Cursor, Decoded};
use super::schema::{Encoding, Field, Role, Schema, Type};
use super::value::{Value, pass_string};

/// The JDK's own types nest three deep.
const MOST_NESTING: usize = 16;

impl Schema {
    /// Reads a value that has no fields.
    #[inline(always)]
    pub fn read_plain(&self, encoding: Encoding, cursor: &mut Cursor<'_>) -> Decoded<Value> {
        match encoding {
            Encoding::Number => cursor.number().map(Value::Number),
            Encoding::Byte => cursor.byte().map(|byte| Value::Number(byte.into())),
            Encoding::Fixed(size) => cursor.take(size.into()).map(|bytes| {
                bytes.try_into().map_or(Value::Absent, |it| Value::Float(u32::from_be_bytes(it)))
            }),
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
