//! The frame that some text of the input stands for, found for many rows at once.
//!
//! A look-up is two cache misses, one for its slot and one for its text. Each step is taken for a
//! group of rows before the next, so that their misses overlap. The text is always compared.

use std::sync::Arc;

use super::row::Row;
use crate::diagnostics::Result;
use crate::model::NameId;
use crate::scan::marks::Span;
use crate::scan::vector::{Hasher, Simd, WIDTH, are_equal, prefetch, vectorised};

/// Names past this are found by the tolerant reader's means.
const BUDGET_BYTES: usize = 16 << 20;
const MOST_PROBES: usize = 8;
const GROUP_ROWS: usize = 32;
/// An entry starts with its label and the lengths of its two pieces.
const HEADER_BYTES: usize = 12;

#[derive(Clone, Copy)]
pub(in crate::engine) struct Key {
    pub pieces: [Span; 2],
    pub hash: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// 0 if the slot is free.
    entry: u32,
}

#[derive(Clone)]
pub(in crate::engine) struct NameCache {
    slots: Vec<Slot>,
    count: usize,
    /// The first is not used, and padding follows the last.
    entries: Vec<u8>,
}

impl Default for NameCache {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); 64], count: 0, entries: vec![0; HEADER_BYTES + WIDTH] }
    }
}

impl NameCache {
    fn is_empty(&self) -> bool {
        self.count == 0
    }

    fn is_full(&self) -> bool {
        self.entries.len() > BUDGET_BYTES
    }

    /// An entry's label and its two pieces.
    #[inline(always)]
    fn entry(&self, at: usize) -> (u32, [Span; 2]) {
        let (words, _) = self.entries[at..at + HEADER_BYTES].as_chunks();
        let word = |index: usize| u32::from_le_bytes(words[index]);
        let start = (at + HEADER_BYTES) as u32;
        let (middle, end) = (start + word(1), start + word(1) + word(2));
        (word(0), [Span { start, end: middle }, Span { start: middle, end }])
    }

    /// The plain twin of `look_up`, for a key that has been through that.
    fn get(&self, key: Key, text: &[u8]) -> Option<u32> {
        let entry = self.slots[self.probe(key.hash)].entry as usize;
        let (label, pieces) = self.entry(entry);
        (entry > 0 && pieces.map(|it| it.of(&self.entries)) == key.pieces.map(|it| it.of(text)))
            .then_some(label)
    }

    /// The slot that has this hash, or else a free one, or else the last that was tried.
    #[inline(always)]
    fn probe(&self, hash: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        for _ in 0..MOST_PROBES {
            if self.slots[at].hash == hash || self.slots[at].entry == 0 {
                break;
            }
            at = (at + 1) & mask;
        }
        at
    }

    /// Does nothing if another key has the same hash.
    fn insert(&mut self, key: Key, label: u32, text: &[u8]) {
        if 3 * self.count > self.slots.len() {
            self.grow();
        }
        let at = self.probe(key.hash);
        if self.slots[at].entry == 0 {
            let [first, second] = key.pieces.map(|piece| piece.of(text));
            let header = [label, first.len() as u32, second.len() as u32].map(u32::to_le_bytes);
            self.entries.truncate(self.entries.len() - WIDTH);
            self.slots[at] = Slot { hash: key.hash, entry: self.entries.len() as u32 };
            for bytes in [header.as_flattened(), first, second, &[0; WIDTH]] {
                self.entries.extend_from_slice(bytes);
            }
            self.count += 1;
        }
    }

    fn learn(&mut self, other: &Self) {
        for &Slot { hash, entry } in other.slots.iter().filter(|slot| slot.entry > 0) {
            let (label, pieces) = other.entry(entry as usize);
            self.insert(Key { pieces, hash }, label, &other.entries);
        }
    }

    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|it| it.entry > 0)
        {
            let at = self.probe(slot.hash);
            self.slots[at] = slot;
        }
    }

    /// Fills in the keys' hashes, and the labels that are wanted and known.
    pub(in crate::engine) fn look_up(&self, text: &[u8], keys: &mut [Key], rows: &mut [Row]) {
        vectorised!(simd => {
            for (keys, rows) in keys.chunks_mut(GROUP_ROWS).zip(rows.chunks_mut(GROUP_ROWS)) {
                self.look_up_group(simd, text, keys, rows);
            }
        });
    }

    #[inline(always)]
    fn look_up_group<S: Simd>(&self, simd: S, text: &[u8], keys: &mut [Key], rows: &mut [Row]) {
        for key in keys.iter_mut() {
            let mut hasher = Hasher::new(simd);
            hasher.write(text, key.pieces[0].start as usize, key.pieces[0].len());
            if key.pieces[1].len() > 0 {
                hasher.write(text, key.pieces[1].start as usize, key.pieces[1].len());
            }
            key.hash = hasher.finish();
            prefetch(&self.slots, key.hash as usize & (self.slots.len() - 1));
        }
        let mut entries = [0; GROUP_ROWS];
        for (key, entry) in keys.iter().zip(&mut entries) {
            *entry = self.slots[self.probe(key.hash)].entry as usize;
            prefetch(&self.entries, *entry);
            prefetch(&self.entries, *entry + WIDTH);
        }
        for ((key, row), entry) in keys.iter().zip(rows).zip(entries) {
            let ((label, known), [first, second]) = (self.entry(entry), key.pieces);
            if (known[0].len(), known[1].len()) == (first.len(), second.len())
                && self.holds(simd, known[0], text, first)
                && (second.len() == 0 || self.holds(simd, known[1], text, second))
                && row.label == Row::LOOK_UP
                && entry > 0
            {
                row.label = label;
            }
        }
    }

    #[inline(always)]
    fn holds<S: Simd>(&self, simd: S, known: Span, text: &[u8], piece: Span) -> bool {
        are_equal(
            simd,
            (&self.entries, known.start as usize),
            (text, piece.start as usize),
            piece.len(),
        )
    }
}

/// A cache that learns while workers are reading it.
#[derive(Default)]
pub(in crate::engine) struct SharedNames {
    current: Arc<NameCache>,
    /// What `current` lacks.
    fresh: NameCache,
    /// An older copy, and what more it lacks. It catches up once no worker has it, and takes over.
    spare: Option<(Arc<NameCache>, NameCache)>,
}

impl SharedNames {
    pub fn lend(&mut self) -> Arc<NameCache> {
        let Self { current, fresh, spare } = self;
        if !fresh.is_empty() {
            let (spare, lacking) =
                spare.get_or_insert_with(|| (Arc::new((**current).clone()), NameCache::default()));
            if let Some(unused) = Arc::get_mut(spare) {
                unused.learn(lacking);
                unused.learn(fresh);
                *lacking = std::mem::take(fresh);
                std::mem::swap(current, spare);
            }
        }
        current.clone()
    }

    /// Has `intern` find the labels that a worker did not. Returns false if it refuses a key.
    #[inline]
    pub fn resolve(
        &mut self,
        rows: &mut [Row],
        keys: &[Key],
        text: &[u8],
        mut intern: impl FnMut([&[u8]; 2]) -> Result<Option<NameId>>,
    ) -> Result<bool> {
        for (row, &key) in rows.iter_mut().zip(keys).filter(|(row, _)| row.label >= Row::UNIQUE) {
            let may_repeat = row.label == Row::LOOK_UP;
            if may_repeat && let Some(label) = self.get(key, text) {
                row.label = label;
                continue;
            }
            let Some(NameId(label)) = intern(key.pieces.map(|it| it.of(text)))? else {
                return Ok(false);
            };
            if may_repeat {
                self.insert(key, label, text);
            }
            row.label = label;
        }
        Ok(true)
    }

    fn get(&self, key: Key, text: &[u8]) -> Option<u32> {
        self.current.get(key, text).or_else(|| self.fresh.get(key, text))
    }

    fn insert(&mut self, key: Key, label: u32, text: &[u8]) {
        if !self.current.is_full() {
            let alone = Arc::get_mut(&mut self.current).filter(|_| self.spare.is_none());
            alone.unwrap_or(&mut self.fresh).insert(key, label, text);
        }
    }
}
