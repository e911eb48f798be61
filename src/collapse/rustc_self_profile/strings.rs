//! measureme's string table, in which a string may be made of others.

use ahash::HashMap;

use crate::diagnostics::{Error, Result};
use crate::engine::Stacks;
use crate::model::{NameId, UNKNOWN};

/// A number from here on is an address plus this. A lower one is looked up in the index.
const FIRST_ADDRESS: u64 = 100_000_003;
const END: u8 = 0xff;
const REFERENCE: u8 = 0xfe;
/// It comes before each argument of an event.
const SEPARATOR: u8 = 0x1e;
const MOST_PIECES: usize = 64;
const LONGEST_LABEL: usize = 4096;

pub(super) struct Strings {
    data: Vec<u8>,
    /// Each number with its address, in order.
    index: Vec<(u64, u64)>,
    id_size: usize,
    names: HashMap<u64, NameId>,
}

pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Strings {
    pub fn new(data: Vec<u8>, index: &[u8], id_size: usize) -> Self {
        let entry = |it: &[u8]| (little_endian(&it[..id_size]), little_endian(&it[id_size..]));
        let mut index = Vec::from_iter(index.chunks_exact(2 * id_size).map(entry));
        index.sort_unstable();
        Self { data, index, id_size, names: HashMap::default() }
    }

    fn address(&self, id: u64) -> Option<u64> {
        let listed =
            || self.index.binary_search_by_key(&id, |it| it.0).ok().map(|at| self.index[at].1);
        id.checked_sub(FIRST_ADDRESS).or_else(listed)
    }

    /// A string without its arguments. rustc leaves a few of its numbers without any.
    pub fn label(&self, id: u64) -> Result<Vec<u8>> {
        let missing = || {
            Error::malformed(
                "the name of an event is missing or damaged; rustc writes the names last, so let it finish",
            )
        };
        let text_of = |id| match self.address(id) {
            Some(address) => self.data.get(address as usize..).ok_or_else(missing),
            None if self.index.is_empty() => Err(missing()),
            None => Ok(&[END][..]),
        };
        let (mut label, mut pending) = (Vec::new(), vec![text_of(id)?]);
        for _ in 0..MOST_PIECES {
            let Some(text) = pending.pop() else { return Ok(label) };
            let at =
                memchr::memchr3(END, REFERENCE, SEPARATOR, &text[..text.len().min(LONGEST_LABEL)])
                    .ok_or_else(missing)?;
            label.extend_from_slice(&text[..at]);
            match text[at] {
                SEPARATOR => return Ok(label),
                REFERENCE => {
                    let (id, rest) =
                        text[at + 1..].split_at_checked(self.id_size).ok_or_else(missing)?;
                    pending.extend([rest, text_of(little_endian(id))?]);
                }
                _ => {}
            }
        }
        Err(missing())
    }

    pub fn name(&mut self, id: u64, stacks: &mut Stacks) -> Result<NameId> {
        let address = self.address(id).unwrap_or(u64::MAX);
        if let Some(&name) = self.names.get(&address) {
            return Ok(name);
        }
        let label = self.label(id)?;
        let name = stacks.intern(if label.is_empty() { UNKNOWN.as_bytes() } else { &label })?;
        Ok(*self.names.entry(address).or_insert(name))
    }
}
