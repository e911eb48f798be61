//! Numbers for byte strings.

use std::hash::{BuildHasher, Hasher};

use ahash::RandomState;
use hashbrown::HashTable;

use crate::diagnostics::{Limit, Result, limits};
use crate::scan::vector::prefetch;

/// Numbers distinct byte strings from 0, and stores each once, in one arena.
#[derive(Clone, Debug)]
pub(crate) struct Interner {
    arena: Vec<u8>,
    /// String `n` is `arena[offsets[n]..offsets[n + 1]]`.
    offsets: Vec<usize>,
    /// Each string's hash and number. With the hash here, growing never reads the strings.
    table: HashTable<(u32, u32)>,
    state: RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        let (table, state) = Default::default();
        Self { arena: Vec::new(), offsets: vec![0], table, state }
    }
}

#[inline]
fn hash(state: &RandomState, bytes: &[u8]) -> u32 {
    let mut hasher = state.build_hasher();
    hasher.write(bytes);
    hasher.finish() as u32
}

/// A table takes its tags from the high bits, and its places from the low.
#[inline]
pub(crate) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        &self.arena[self.offsets[id as usize]..self.offsets[id as usize + 1]]
    }

    /// A string with all that follow it, and its length.
    #[inline(always)]
    pub fn get_padded(&self, id: u32) -> (&[u8], usize) {
        let start = self.offsets[id as usize];
        (&self.arena[start..], self.offsets[id as usize + 1] - start)
    }

    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        prefetch(&self.arena, self.offsets[id as usize]);
        prefetch(&self.arena, self.offsets[id as usize + 1]);
    }

    /// For strings that are known to be UTF-8.
    pub fn text(&self, id: u32) -> &str {
        str::from_utf8(self.get(id)).unwrap_or("\u{FFFD}")
    }

    pub fn ids(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<u32> {
        let hash = hash(&self.state, bytes);
        self.table.find(widen(hash), |it| it.0 == hash && self.get(it.1) == bytes).map(|it| it.1)
    }

    /// As `find`, for strings that tend to come back in the order in which they first came.
    #[inline(always)]
    pub fn find_after(&self, previous: u32, bytes: &[u8]) -> Option<u32> {
        let next = previous + 1;
        if (next as usize) < self.len() && self.get(next) == bytes {
            Some(next)
        } else {
            self.find(bytes)
        }
    }

    #[inline]
    pub fn intern(&mut self, bytes: &[u8]) -> Result<u32> {
        self.find(bytes).map_or_else(|| self.push(bytes), Ok)
    }

    /// Numbers a string that may be there already. `find` does not find it.
    pub fn push_unfindable(&mut self, bytes: &[u8]) -> Result<u32> {
        if self.len() >= limits::IDS {
            return Err(Limit::Size.into());
        }
        limits::reserve(&mut self.arena, bytes.len())?;
        limits::reserve(&mut self.offsets, 1)?;
        self.arena.extend_from_slice(bytes);
        self.offsets.push(self.arena.len());
        Ok(self.len() as u32 - 1)
    }

    /// Adds a string that `find` did not find.
    pub fn push(&mut self, bytes: &[u8]) -> Result<u32> {
        let id = self.push_unfindable(bytes)?;
        let hash = hash(&self.state, bytes);
        self.table.insert_unique(widen(hash), (hash, id), |it| widen(it.0));
        Ok(id)
    }
}
