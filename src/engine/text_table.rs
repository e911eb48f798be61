//! A number for each distinct piece of the input, found for many pieces at once.
//!
//! A look-up is two cache misses, one for its slot and one for its text. Each step is taken for a
//! group of keys before the next, so that their misses overlap. The text is always compared.

use crate::scan::marks::Span;
use crate::scan::vector::{Hasher, Simd, WIDTH, are_equal, prefetch, vectorised};

/// It takes no more keys once it is this large.
pub(super) const BUDGET_BYTES: usize = 16 << 20;
const MOST_PROBES: usize = 8;
const GROUP_KEYS: usize = 32;
/// An entry starts with its value and the lengths of its two pieces.
const HEADER_BYTES: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Key {
    /// Of padded text. The second may be empty.
    pub pieces: [Span; 2],
    /// `look_up` fills it in.
    pub hash: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub value: u32,
    /// In the table's own text.
    pub pieces: [Span; 2],
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// 0 if the slot is free.
    entry: u32,
}

#[derive(Clone)]
pub(super) struct TextTable {
    slots: Vec<Slot>,
    count: usize,
    /// The first is not used, and padding follows the last.
    entries: Vec<u8>,
}

impl Default for TextTable {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); 64], count: 0, entries: vec![0; HEADER_BYTES + WIDTH] }
    }
}

impl TextTable {
    pub fn len(&self) -> usize {
        self.count
    }

    /// It is padded.
    #[inline(always)]
    pub fn text(&self) -> &[u8] {
        &self.entries
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() > BUDGET_BYTES
    }

    /// Calls `found` with the item of each key that it knows.
    #[inline(always)]
    pub fn look_up<T>(
        &self,
        text: &[u8],
        keys: &mut [Key],
        items: &mut [T],
        found: impl Fn(&mut T, Entry),
    ) {
        vectorised!(simd => {
            for (keys, items) in keys.chunks_mut(GROUP_KEYS).zip(items.chunks_mut(GROUP_KEYS)) {
                let places = self.guess(simd, text, keys);
                for ((key, item), place) in keys.iter().zip(items).zip(places) {
                    let entry = self.entry(place);
                    if self.holds(simd, entry.pieces, text, key.pieces) && place > 0 {
                        found(item, entry);
                    }
                }
            }
        });
    }

    /// Fills in the hashes, and returns where the entries that have them are.
    #[inline(always)]
    fn guess<S: Simd>(&self, simd: S, text: &[u8], keys: &mut [Key]) -> [u32; GROUP_KEYS] {
        for Key { pieces: [first, second], hash } in keys.iter_mut() {
            let mut hasher = Hasher::new(simd);
            hasher.write(text, first.start as usize, first.len());
            if second.len() > 0 {
                hasher.write(text, second.start as usize, second.len());
            }
            *hash = hasher.finish();
            prefetch(&self.slots, *hash as usize & (self.slots.len() - 1));
        }
        let mut places = [0; GROUP_KEYS];
        for (key, place) in keys.iter().zip(&mut places) {
            *place = self.slots[self.probe(key.hash)].entry;
            for line in 0..3 {
                prefetch(&self.entries, *place as usize + line * WIDTH);
            }
        }
        places
    }

    #[inline(always)]
    fn entry(&self, at: u32) -> Entry {
        let (words, _) = self.entries[at as usize..][..HEADER_BYTES].as_chunks();
        let word = |index: usize| u32::from_le_bytes(words[index]);
        let start = at + HEADER_BYTES as u32;
        let (middle, end) = (start + word(1), start + word(1) + word(2));
        Entry { value: word(0), pieces: [Span { start, end: middle }, Span { start: middle, end }] }
    }

    #[inline(always)]
    fn holds<S: Simd>(&self, simd: S, known: [Span; 2], text: &[u8], key: [Span; 2]) -> bool {
        let ours = |piece: usize| (&self.entries[..], known[piece].start as usize);
        let theirs = |piece: usize| (text, key[piece].start as usize);
        (known[0].len(), known[1].len()) == (key[0].len(), key[1].len())
            && are_equal(simd, ours(0), theirs(0), key[0].len())
            && (key[1].len() == 0 || are_equal(simd, ours(1), theirs(1), key[1].len()))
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

    /// The plain twin of `look_up`, for a key that has been through that.
    pub fn get(&self, key: Key, text: &[u8]) -> Option<Entry> {
        let place = self.slots[self.probe(key.hash)].entry;
        let entry = self.entry(place);
        let is_same =
            entry.pieces.map(|it| it.of(&self.entries)) == key.pieces.map(|it| it.of(text));
        (place > 0 && is_same).then_some(entry)
    }

    /// Does nothing if it is full, or if another key has the same hash.
    pub fn insert(&mut self, key: Key, value: u32, text: &[u8]) -> Option<Entry> {
        if 3 * self.count > self.slots.len() {
            self.grow();
        }
        let (at, [first, second]) = (self.probe(key.hash), key.pieces.map(|piece| piece.of(text)));
        if self.slots[at].entry > 0 || self.is_full() || first.len() + second.len() > BUDGET_BYTES {
            return None;
        }
        let header = [value, first.len() as u32, second.len() as u32].map(u32::to_le_bytes);
        self.entries.truncate(self.entries.len() - WIDTH);
        self.slots[at] = Slot { hash: key.hash, entry: self.entries.len() as u32 };
        for bytes in [header.as_flattened(), first, second, &[0; WIDTH]] {
            self.entries.extend_from_slice(bytes);
        }
        self.count += 1;
        Some(self.entry(self.slots[at].entry))
    }

    pub fn learn(&mut self, other: &Self) {
        for &Slot { hash, entry } in other.slots.iter().filter(|slot| slot.entry > 0) {
            let Entry { value, pieces } = other.entry(entry);
            self.insert(Key { pieces, hash }, value, &other.entries);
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
}
