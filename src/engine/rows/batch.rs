//! What a tokeniser finds in one block: runs of rows whose names are still pieces of its text.

use std::ops::Range;

use super::row::{Demand, Row, RowRange, Rows};
use crate::engine::text_table::{Key, TextTable};
use crate::model::NameId;
use crate::scan::marks::Span;

/// What decides a row's frame.
#[derive(Clone, Copy)]
pub(crate) struct RowName {
    label: u32,
    pieces: [Span; 2],
}

impl RowName {
    /// The reader makes a frame of the two pieces, once for each distinct pair.
    #[inline(always)]
    pub fn of(pieces: [Span; 2]) -> Self {
        Self { label: Row::LOOK_UP, pieces }
    }

    /// As `of`, for a name that will not come again, and so is not worth remembering.
    #[inline(always)]
    pub fn unique(pieces: [Span; 2]) -> Self {
        Self { label: Row::UNIQUE, pieces }
    }

    #[inline(always)]
    pub fn known(name: NameId) -> Self {
        Self { label: name.0, pieces: Default::default() }
    }
}

/// Whole lines, and the rows that they hold.
#[derive(Clone, Default)]
pub(crate) struct Run {
    pub bytes: Range<usize>,
    pub lines: u64,
    pub records: u64,
    pub rows: Range<usize>,
    /// The most by which the producer rounded a value of the main metric, if that matters.
    pub rounding: u64,
}

#[derive(Default)]
pub(crate) struct Batch {
    pub(in crate::engine) rows: Rows,
    /// For each row.
    pub(in crate::engine) keys: Vec<Key>,
    pub(in crate::engine) runs: Vec<(Run, RowRange)>,
    /// By metric.
    demands: Vec<Demand>,
    main: usize,
    lists_zeros: bool,
    wants_only_main: bool,
    further: Vec<(usize, Demand)>,
    /// With their sums since the last run ended.
    summed: Vec<(usize, u64)>,
}

impl Batch {
    /// Empties it, for a block of which this is wanted of each metric.
    pub(in crate::engine) fn start(&mut self, demands: &[Demand]) {
        self.rows.clear();
        self.keys.clear();
        self.runs.clear();
        self.further.clear();
        self.summed.clear();
        demands.clone_into(&mut self.demands);
        for (metric, &demand) in demands.iter().enumerate() {
            match demand {
                Demand::Main { keeps_zeros } => {
                    (self.main, self.lists_zeros) = (metric, keeps_zeros)
                }
                Demand::Further { .. } => self.further.push((metric, demand)),
                Demand::Sum => self.summed.push((metric, 0)),
                Demand::Nothing => {}
            }
        }
        self.wants_only_main = self.further.is_empty() && self.summed.is_empty();
    }

    #[inline(always)]
    pub fn main(&self) -> usize {
        self.main
    }

    #[inline(always)]
    pub fn wants(&self, metric: usize) -> bool {
        self.demands[metric] != Demand::Nothing
    }

    #[inline(always)]
    pub fn wants_only_main(&self) -> bool {
        self.wants_only_main
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Adds a row without values, and returns its place.
    #[inline(always)]
    pub fn push(&mut self, depth: usize, RowName { label, pieces }: RowName) -> usize {
        self.rows.push(depth, label);
        self.keys.push(Key { pieces, hash: 0 });
        self.keys.len() - 1
    }

    /// Gives a row its value in the main metric, in any order.
    #[inline(always)]
    pub fn put_main(&mut self, row: usize, weight: u64) {
        self.rows.put(row, self.main, Demand::Main { keeps_zeros: self.lists_zeros }, weight);
    }

    #[inline(always)]
    pub fn main_value(&self, row: usize) -> u64 {
        self.rows.list[row].weight
    }

    /// Gives a row one value. Rows must get theirs in order.
    #[inline(always)]
    pub fn put(&mut self, row: usize, metric: usize, weight: u64) {
        self.rows.put(row, metric, self.demands[metric], weight);
    }

    /// Gives a row its value in each metric that is wanted. If one that is kept is unreadable, it
    /// drops that row and those after it, and returns `None`.
    #[inline(always)]
    pub fn put_each(&mut self, row: usize, value: impl Fn(usize) -> Option<u64>) -> Option<()> {
        let Some(weight) = value(self.main) else {
            self.truncate(row);
            return None;
        };
        self.put_main(row, weight);
        if self.wants_only_main {
            return Some(());
        }
        for &(metric, demand) in &self.further {
            let Some(weight) = value(metric) else {
                self.truncate(row);
                return None;
            };
            self.rows.put(row, metric, demand, weight);
        }
        for (metric, sum) in &mut self.summed {
            *sum = sum.saturating_add(value(*metric).unwrap_or(0));
        }
        Some(())
    }

    /// Drops the last rows, with their further values.
    #[cold]
    pub fn truncate(&mut self, length: usize) {
        let Rows { list, further, .. } = &mut self.rows;
        for _ in list.drain(length..).filter(|row| row.has_further) {
            while further.pop().is_some_and(|value| !value.starts_row) {}
        }
        self.keys.truncate(length);
    }

    /// Drops the rows from `first` on that have no value in or below them, except the last row and
    /// its ancestors. Their names then need no look-up.
    pub fn prune(&mut self, first: usize) {
        let (rows, keys) = (&mut self.rows.list[first..], &mut self.keys[first..]);
        let (mut kept_from, mut child_depth) = (rows.len(), u32::MAX);
        for at in (0..rows.len()).rev() {
            let (row, key) = (rows[at], keys[at]);
            let is_kept = row.has_values() | (u32::from(row.depth) < child_depth);
            (rows[kept_from - 1], keys[kept_from - 1]) = (row, key);
            kept_from -= usize::from(is_kept);
            child_depth = std::hint::select_unpredictable(is_kept, row.depth.into(), child_depth);
        }
        self.rows.list.drain(first..first + kept_from);
        self.keys.drain(first..first + kept_from);
    }

    /// The run has all values that were given since the last one.
    pub fn end_run(&mut self, run: Run) {
        if run.rows.is_empty() {
            return;
        }
        let sums = self.summed.iter_mut().map(|(metric, sum)| (*metric, std::mem::take(sum)));
        self.rows.sums.extend(sums);
        let (further, sums) =
            self.runs.last().map_or((0, 0), |(_, last)| (last.further.end, last.sums.end));
        let (further, sums) = (further..self.rows.further.len(), sums..self.rows.sums.len());
        let range = self.rows.range(run.rows.clone(), further, sums);
        self.runs.push((run, range));
    }

    pub(in crate::engine) fn look_up(&mut self, names: &TextTable, text: &[u8]) {
        names.look_up(text, &mut self.keys, &mut self.rows.list, |row, entry| {
            if row.label == Row::LOOK_UP {
                row.label = entry.value;
            }
        });
    }
}
