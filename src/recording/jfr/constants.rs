//! A chunk's constants: the stacks, methods, classes, threads and strings that events refer to.

use std::cell::Cell;

use ahash::HashMap;

use super::cursor::{Cursor, Decoded};
use super::schema::{Encoding, Role, Schema};
use super::value::{Value, append_string};

/// A class leads to a symbol, that to a pooled string, and that to its text.
const MOST_HOPS: usize = 4;
/// The values of an enumeration are numbered from 0, and are fewer than this.
const ENUM_KEYS: u64 = 16;

/// Only where each constant lies is kept, since a metric needs few of them.
pub(crate) struct Constants<'a> {
    pub schema: &'a Schema,
    bytes: &'a [u8],
    /// By type and key.
    offsets: HashMap<(u64, u64), usize>,
    /// Constants can refer to each other many times over, so this can outgrow the chunk.
    bytes_decoded: Cell<u64>,
}

impl<'a> Constants<'a> {
    pub fn new(schema: &'a Schema, bytes: &'a [u8]) -> Self {
        Self { schema, bytes, offsets: HashMap::default(), bytes_decoded: Cell::new(0) }
    }

    /// Takes the body of a checkpoint record. After a fault, what came before it is kept.
    pub fn add_checkpoint(&mut self, mut cursor: Cursor<'_>) -> Decoded<()> {
        // Its time, its duration, the way to the one before, and why it was written.
        (0..3).try_for_each(|_| cursor.number().map(drop))?;
        cursor.byte()?;
        for _ in 0..cursor.number()? {
            let type_id = cursor.number()?;
            let unknown = cursor.fault("constants have a type that the metadata does not declare");
            let of = self.schema.get(type_id).ok_or(unknown)?;
            for _ in 0..cursor.number()? {
                let (key, at) = (cursor.number()?, cursor.at);
                self.schema.pick(of, [], &mut cursor)?;
                // As in the JDK's reader, a thread that was renamed keeps its first name.
                self.offsets.entry((type_id, key)).or_insert(at);
            }
        }
        Ok(())
    }

    pub fn bytes_decoded(&self) -> u64 {
        self.bytes_decoded.get()
    }

    /// Decodes what was checked when its record was read.
    fn decode<T>(&self, at: usize, read: impl FnOnce(&mut Cursor<'a>) -> Decoded<T>) -> Option<T> {
        let mut cursor = Cursor::new(self.bytes, at);
        let decoded = read(&mut cursor);
        self.bytes_decoded.update(|bytes| bytes.saturating_add((cursor.at - at) as u64));
        decoded.ok()
    }

    /// The first of a type's constants that has this name, among those with the lowest keys.
    pub fn find_named(&self, type_id: u64, name: &[u8]) -> Option<Value> {
        let mut text = Vec::new();
        (0..ENUM_KEYS).map(|key| Value::Constant { type_id, key }).find(|&constant| {
            text.clear();
            self.append_name(constant, &mut text) && text == name
        })
    }

    /// Some fields of a constant; `None` if it is not defined.
    pub fn pick<const N: usize>(&self, constant: Value, roles: [Role; N]) -> Option<[Value; N]> {
        let Value::Constant { type_id, key } = constant else { return None };
        let (of, &at) = (self.schema.get(type_id)?, self.offsets.get(&(type_id, key))?);
        self.decode(at, |cursor| self.schema.pick(of, roles, cursor))
    }

    /// Adds some fields of each item of an array to `items`, but of no more than `most`.
    pub fn pick_each<const N: usize>(
        &self,
        array: Value,
        roles: [Role; N],
        most: usize,
        items: &mut Vec<[Value; N]>,
    ) -> Option<()> {
        let Value::Array { type_id, at } = array else { return None };
        let of = self.schema.get(type_id)?;
        self.decode(at, |cursor| {
            for _ in (0..cursor.number()?).take(most) {
                items.push(self.schema.pick(of, roles, cursor)?);
            }
            Ok(())
        })
    }

    /// Appends a string, or the name of a constant. Returns whether that was defined.
    pub fn append_name(&self, mut value: Value, text: &mut Vec<u8>) -> bool {
        for _ in 0..MOST_HOPS {
            let next = match value {
                Value::String { at } => {
                    return self.decode(at, |cursor| append_string(cursor, text)).is_some();
                }
                Value::Constant { type_id, key } if type_id == self.schema.string_id => {
                    let read = |it: &mut Cursor<'_>| self.schema.read_plain(Encoding::String, it);
                    self.offsets.get(&(type_id, key)).and_then(|&at| self.decode(at, read))
                }
                _ => self.pick(value, [Role::Name]).map(|[name]| name),
            };
            let Some(next) = next else { break };
            value = next;
        }
        false
    }
}
