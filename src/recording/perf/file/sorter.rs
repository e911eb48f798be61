//! Puts records in the order of their times.
//!
//! perf copies one processor's buffer after another, and marks the end of each round. Whatever is
//! no later than the last record of one round has been written by the end of the next.

use std::collections::VecDeque;

use super::tape::Record;

/// A longer round is ended here, so that memory is bounded.
const MOST_ROUND_BYTES: usize = 64 << 20;
/// What waiting costs a record, besides its bytes.
const ENTRY_BYTES: usize = size_of::<(u64, Record)>();

#[derive(Default)]
pub(crate) struct Sorter {
    records: VecDeque<(u64, Record)>,
    /// How many at the front are in their final order.
    ready: usize,
    latest: u64,
    latest_of_last_round: u64,
    round_bytes: usize,
    /// Whether a round was ended early, so that the order may be wrong.
    pub was_hurried: bool,
}

impl Sorter {
    #[inline]
    pub fn push(&mut self, time: u64, record: Record) {
        self.latest = self.latest.max(time);
        let size = record.size();
        self.records.push_back((time, record));
        self.count(ENTRY_BYTES + size);
    }

    /// Counts bytes that were read, since waiting records keep their neighbours in memory.
    #[inline]
    pub fn count(&mut self, bytes: usize) {
        self.round_bytes += bytes;
        if self.round_bytes > MOST_ROUND_BYTES {
            self.was_hurried = true;
            self.end_round();
        }
    }

    pub fn end_round(&mut self) {
        let limit = std::mem::replace(&mut self.latest_of_last_round, self.latest);
        let records = self.records.make_contiguous();
        records.sort_by_key(|&(time, _)| time);
        self.ready = records.partition_point(|&(time, _)| time <= limit);
        self.round_bytes = 0;
    }

    pub fn end_input(&mut self) {
        self.latest_of_last_round = u64::MAX;
        self.end_round();
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(u64, Record)> {
        self.ready = self.ready.checked_sub(1)?;
        self.records.pop_front()
    }
}
