//! Numbers distinct pieces of the input, many at once.
//!
//! A look-up is two cache misses, one for its slot and one for its text. Each step is taken for a
//! group of keys before the next, so that their misses overlap. The text is always compared.

use crate::scan::marks::Span;
use crate::scan::vector::{Hasher, Simd, WIDTH, are_equal, prefetch, vectorised};

/// Keys past this get no number.
pub(super) const BUDGET_BYTES: usize = 16 << 20;
const MOST_PROBES: usize = 8;
const GROUP_KEYS: usize = 32;
/// An entry starts with its number and the lengths of its two pieces.
const HEADER_BYTES: usize = 12;

/// Two pieces of padded text. The second may be empty.
pub(super) type Key = [Span; 2];

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Counted from 0.
    pub number: u32,
    /// In the table's own text.
    pub pieces: Key,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// 0 if the slot is free.
    entry: u32,
}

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

    /// Calls `found` with the item of each key that has an entry. A new key gets one if its item
    /// `is_wanted`, and there is room.
    #[inline(always)]
    pub fn look_up<T>(
        &mut self,
        text: &[u8],
        (keys, items): (&[Key], &mut [T]),
        is_wanted: impl Fn(&T) -> bool,
        found: impl Fn(&mut T, Entry),
    ) {
        vectorised!(simd => {
            for (keys, items) in keys.chunks(GROUP_KEYS).zip(items.chunks_mut(GROUP_KEYS)) {
                let guesses = self.guess(simd, text, keys);
                for ((&key, item), Slot { hash, entry }) in keys.iter().zip(items).zip(guesses) {
                    let known = self.entry(entry);
                    if self.holds(simd, known.pieces, text, key) && entry > 0 {
                        found(item, known);
                    } else if is_wanted(item) && let Some(entry) = self.find_or_add(hash, text, key) {
                        found(item, entry);
                    }
                }
            }
        });
    }

    /// Each key's hash, and the first entry that has it.
    #[inline(always)]
    fn guess<S: Simd>(&self, simd: S, text: &[u8], keys: &[Key]) -> [Slot; GROUP_KEYS] {
        let mut guesses = [Slot::default(); GROUP_KEYS];
        for ([first, second], guess) in keys.iter().zip(&mut guesses) {
            let mut hasher = Hasher::new(simd);
            hasher.write(text, first.start as usize, first.len());
            if second.len() > 0 {
                hasher.write(text, second.start as usize, second.len());
            }
            guess.hash = hasher.finish();
            prefetch(&self.slots, guess.hash as usize & (self.slots.len() - 1));
        }
        for Slot { hash, entry } in &mut guesses[..keys.len()] {
            let found = self.probe(*hash, |slot| slot.hash == *hash);
            *entry = found.map_or(0, |at| self.slots[at].entry);
            prefetch(&self.entries, *entry as usize);
            prefetch(&self.entries, *entry as usize + WIDTH);
            prefetch(&self.entries, *entry as usize + 2 * WIDTH);
        }
        guesses
    }

    #[inline(always)]
    fn entry(&self, at: u32) -> Entry {
        let (words, _) = self.entries[at as usize..][..HEADER_BYTES].as_chunks();
        let word = |index: usize| u32::from_le_bytes(words[index]);
        let start = at + HEADER_BYTES as u32;
        let (middle, end) = (start + word(1), start + word(1) + word(2));
        Entry {
            number: word(0),
            pieces: [Span { start, end: middle }, Span { start: middle, end }],
        }
    }

    #[inline(always)]
    fn holds<S: Simd>(&self, simd: S, known: Key, text: &[u8], key: Key) -> bool {
        let ours = |piece: usize| (&self.entries[..], known[piece].start as usize);
        let theirs = |piece: usize| (text, key[piece].start as usize);
        (known[0].len(), known[1].len()) == (key[0].len(), key[1].len())
            && are_equal(simd, ours(0), theirs(0), key[0].len())
            && (key[1].len() == 0 || are_equal(simd, ours(1), theirs(1), key[1].len()))
    }

    /// The first slot that matches or is free, if one is near.
    #[inline(always)]
    fn probe(&self, hash: u32, matches: impl Fn(Slot) -> bool) -> Option<usize> {
        let mut places =
            (0..MOST_PROBES).map(|step| (hash as usize + step) & (self.slots.len() - 1));
        places.find(|&at| self.slots[at].entry == 0 || matches(self.slots[at]))
    }

    #[inline(never)]
    fn find_or_add(&mut self, hash: u32, text: &[u8], key: Key) -> Option<Entry> {
        if 3 * self.count > self.slots.len() {
            self.grow();
        }
        let [first, second] = key.map(|piece| piece.of(text));
        let text_of = |slot: Slot| self.entry(slot.entry).pieces.map(|it| it.of(&self.entries));
        let at = self.probe(hash, |slot| slot.hash == hash && text_of(slot) == [first, second])?;
        if self.slots[at].entry == 0 {
            if self.entries.len() + first.len() + second.len() > BUDGET_BYTES {
                return None;
            }
            let header =
                [self.count, first.len(), second.len()].map(|it| (it as u32).to_le_bytes());
            self.entries.truncate(self.entries.len() - WIDTH);
            self.slots[at] = Slot { hash, entry: self.entries.len() as u32 };
            for bytes in [header.as_flattened(), first, second, &[0; WIDTH]] {
                self.entries.extend_from_slice(bytes);
            }
            self.count += 1;
        }
        Some(self.entry(self.slots[at].entry))
    }

    /// A key that finds no slot gets another number when it comes again.
    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.entry > 0
                && let Some(at) = self.probe(slot.hash, |_| false)
            {
                self.slots[at] = slot;
            }
        }
    }
}
