//! The distinct frames of a profile. A tree's labels are their numbers.

use super::frame::{Frame, FrameKind, Parts};
use super::interner::Interner;
use crate::diagnostics::{Limit, Result, limits, quote};

const NO_PARTS: u32 = u32::MAX;
/// A packed frame starts with its kind, its line, its start and the lengths of its five texts.
const NUMBERS: usize = 9;

/// A frame without parts costs only its name. Several frames with parts may have one name.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrameTable {
    /// By label. Look-up finds only the frames without parts.
    pub names: Interner,
    /// Each frame with parts as one string, so that finding it is one look-up.
    packed: Interner,
    label_of_packed: Vec<u32>,
    /// It ends at the last frame that has parts.
    packed_of_label: Vec<u32>,
    /// Some name had a NUL or invalid UTF-8.
    pub has_lost_bytes: bool,
    scratch: Vec<u8>,
}

fn pack(name: &[u8], parts: &Parts<'_>, into: &mut Vec<u8>) {
    let function = if parts.function == name { b"" } else { parts.function };
    let texts = [name, function, parts.module, parts.file, parts.context];
    let [row, column] = parts.start.map_or([0, 0], |[row, column]| [row.saturating_add(1), column]);
    let [a, b, c, d, e] = texts.map(|it| it.len() as u32);
    let numbers = [parts.kind as u32, parts.line, row, column, a, b, c, d, e];
    into.clear();
    into.extend_from_slice(numbers.map(u32::to_le_bytes).as_flattened());
    texts.iter().for_each(|text| into.extend_from_slice(text));
}

fn unpack(packed: &[u8]) -> Frame<'_> {
    let (numbers, mut rest) = packed.split_at(4 * NUMBERS);
    let [kind, line, row, column, lengths @ ..]: [u32; NUMBERS] =
        std::array::from_fn(|at| u32::from_le_bytes(numbers.as_chunks().0[at]));
    let [name, function, module, file, context] = lengths.map(|length| {
        let text = rest.split_off(..length as usize).filter(|text| !text.is_empty())?;
        str::from_utf8(text).ok()
    });
    let name = name.unwrap_or_default();
    let (line, kind) = (Some(line).filter(|&line| line > 0), FrameKind::ALL[kind as usize]);
    let start = row.checked_sub(1).map(|row| [row, column]);
    Frame { name, function: function.unwrap_or(name), module, file, line, kind, context, start }
}

impl FrameTable {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn has_parts(&self) -> bool {
        !self.label_of_packed.is_empty()
    }

    /// The name and parts as bytes, which order frames of one name. Empty if it has no parts.
    pub fn packed(&self, label: u32) -> &[u8] {
        let id = self.packed_of_label.get(label as usize).filter(|&&id| id != NO_PARTS);
        id.map_or(b"", |&id| self.packed.get(id))
    }

    pub fn get(&self, label: u32) -> Frame<'_> {
        match self.packed(label) {
            [] => Frame::named(self.names.text(label)),
            packed => unpack(packed),
        }
    }

    /// As `get`, but a frame that was given as a name alone is read as folded text would be.
    pub fn get_or_infer(&self, label: u32) -> Frame<'_> {
        match self.packed(label) {
            [] => Frame::from_folded_name(self.names.text(label)),
            packed => unpack(packed),
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Frame<'_>> {
        self.names.ids().map(|label| self.get(label))
    }

    #[inline]
    pub fn intern(&mut self, name: &[u8]) -> Result<u32> {
        self.names.find(name).map_or_else(|| self.intern_new(name), Ok)
    }

    fn intern_new(&mut self, name: &[u8]) -> Result<u32> {
        match self.repair(name)? {
            true => self.names.intern(&self.scratch),
            false => self.names.push(name),
        }
    }

    /// If `name` could break folded text or drive a terminal, leaves one that cannot in `scratch` and returns true.
    #[inline]
    fn repair(&mut self, name: &[u8]) -> Result<bool> {
        if name.len() > limits::NAME_BYTES {
            return Err(Limit::Name.into());
        }
        let is_suspect = |byte: u8| byte == b';' || byte.wrapping_add(1) as i8 <= b' ' as i8;
        if !name.iter().fold(false, |found, &byte| found | is_suspect(byte)) {
            return Ok(false);
        }
        self.scratch.clear();
        self.has_lost_bytes |= name.contains(&0) || str::from_utf8(name).is_err();
        let mut previous = 0;
        for byte in quote::without_controls(&String::from_utf8_lossy(name)).bytes() {
            match byte {
                b';' => self.scratch.push(b':'),
                b'\n' if previous == b'\r' => {}
                b'\n' | b'\r' => self.scratch.push(b' '),

                _ => self.scratch.push(byte),
            }
            previous = byte;
        }
        Ok(true)
    }

    pub fn intern_parts(&mut self, name: &[u8], parts: &Parts<'_>) -> Result<u32> {
        pack(name, parts, &mut self.scratch);
        match self.packed.find(&self.scratch) {
            Some(id) => Ok(self.label_of_packed[id as usize]),
            None => self.intern_new_parts(name, parts),
        }
    }

    #[cold]
    fn intern_new_parts(&mut self, name: &[u8], parts: &Parts<'_>) -> Result<u32> {
        let name = if self.repair(name)? { self.scratch.clone() } else { name.to_vec() };
        let texts =
            [parts.function, parts.module, parts.file, parts.context].map(String::from_utf8_lossy);
        let [function, module, file, context] = texts.each_ref().map(|text| text.as_bytes());
        let mut packed = Vec::new();
        pack(&name, &Parts { function, module, file, context, ..*parts }, &mut packed);
        self.intern_packed(&name, &packed)
    }

    fn intern_packed(&mut self, name: &[u8], packed: &[u8]) -> Result<u32> {
        let id = self.packed.intern(packed)?;
        if id as usize == self.label_of_packed.len() {
            self.packed_of_label.resize(self.len(), NO_PARTS);
            self.label_of_packed.push(self.names.push_unfindable(name)?);
            self.packed_of_label.push(id);
        }
        Ok(self.label_of_packed[id as usize])
    }

    /// The label here of a frame of `other`.
    pub fn adopt_one(&mut self, other: &Self, label: u32) -> Result<u32> {
        match other.packed(label) {
            [] => self.names.intern(other.names.get(label)),
            packed => self.intern_packed(other.names.get(label), packed),
        }
    }

    /// The label here of each frame of `other`.
    pub fn adopt(&mut self, other: &Self) -> Result<Vec<u32>> {
        self.has_lost_bytes |= other.has_lost_bytes;
        other.names.ids().map(|label| self.adopt_one(other, label)).collect()
    }

    /// For each label, the lowest label that has the same name.
    pub fn first_of_each_name(&self) -> Vec<u32> {
        if !self.has_parts() {
            return self.names.ids().collect();
        }
        let mut first = ahash::HashMap::default();
        self.names.ids().map(|label| *first.entry(self.names.get(label)).or_insert(label)).collect()
    }
}
