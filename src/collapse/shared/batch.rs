//! What the scouts of tree formats find in a block: rows, each below the last that is less deep.

use super::name_cache::{Key, NameCache};
use crate::scan::marks::Span;

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub weight: u64,
    /// A frame's label, `LOOK_UP` or `UNIQUE`.
    pub label: u32,
    pub depth: u16,
    /// Whether the stack is written even if its weight is 0.
    pub is_listed: bool,
}

impl Row {
    /// The label is not known yet.
    pub const LOOK_UP: u32 = u32::MAX;
    /// The same, for a name that will not come again.
    pub const UNIQUE: u32 = u32::MAX - 1;
    /// Deeper rows are left to the plain parser.
    pub const MOST_DEPTH: usize = u16::MAX as usize;

    /// A row that is written only if it has weight.
    #[inline(always)]
    pub fn new(depth: usize, weight: u64) -> Self {
        Self { weight, label: Self::LOOK_UP, depth: depth as u16, is_listed: weight > 0 }
    }
}

#[derive(Default)]
pub(crate) struct Batch {
    pub rows: Vec<Row>,
    /// For each row, the text that decides its frame.
    pub keys: Vec<Key>,
}

impl Batch {
    pub fn truncate(&mut self, length: usize) {
        self.rows.truncate(length);
        self.keys.truncate(length);
    }

    #[inline(always)]
    pub fn push(&mut self, row: Row, pieces: [Span; 2]) {
        self.rows.push(row);
        self.keys.push(Key { pieces, hash: 0 });
    }

    /// Drops the rows from `first` on that have no weight in or below them, except the last row and
    /// its ancestors. Returns where the rows with weight end.
    pub fn prune(&mut self, first: usize) -> usize {
        let (rows, keys) = (&mut self.rows[first..], &mut self.keys[first..]);
        let (mut kept_from, mut child_depth) = (rows.len(), u32::MAX);
        for at in (0..rows.len()).rev() {
            let (row, key) = (rows[at], keys[at]);
            let is_kept = row.is_listed | (u32::from(row.depth) < child_depth);
            (rows[kept_from - 1], keys[kept_from - 1]) = (row, key);
            kept_from -= usize::from(is_kept);
            child_depth = std::hint::select_unpredictable(is_kept, row.depth.into(), child_depth);
        }
        self.rows.drain(first..first + kept_from);
        self.keys.drain(first..first + kept_from);
        first + self.rows[first..].iter().rposition(|row| row.is_listed).map_or(0, |last| last + 1)
    }

    pub fn look_up(&mut self, cache: &NameCache, text: &[u8]) {
        cache.look_up(text, &mut self.keys, &mut self.rows);
    }
}
