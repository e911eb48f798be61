//! One run of the compiler: its phases and its collector pauses.

use std::ops::Range;

use crate::occurrences::Interner;

/// Which column a [`Phase`] takes its value from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Wall,
    Cpu,
    User,
    Allocation,
}

pub(crate) struct Phase {
    pub is_background: bool,
    /// Readings of a clock with an arbitrary origin.
    pub span_ns: Range<i64>,
    /// Numbers in [`Run::names`]. Only background rows keep a purpose.
    pub phase: u32,
    pub purpose: Option<u32>,
    pub value: u64,
    pub idle_ns: u64,
}

/// Reused from run to run. A pause may be written after the phase that it interrupted, so a run
/// is held until the next begins.
#[derive(Default)]
pub(crate) struct Run {
    pub id: i64,
    pub output: Vec<u8>,
    pub rows: Vec<Phase>,
    /// Sorted and disjoint, once `merge_pauses` has been called.
    pub pauses_ns: Vec<Range<i64>>,
    /// Shared by all runs of an input.
    pub names: Interner,
}

impl Run {
    /// The intervals are estimates and overlap, so adding them up would count time twice.
    pub(super) fn merge_pauses(&mut self) {
        self.pauses_ns.retain(|pause| !pause.is_empty());
        self.pauses_ns.sort_unstable_by_key(|pause| pause.start);
        self.pauses_ns.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
    }

    /// The parts of a phase during which the collector had stopped the compiler.
    pub fn pauses_in(&self, phase: &Phase) -> impl Iterator<Item = Range<i64>> {
        let Range { start, end } = phase.span_ns;
        let first = self.pauses_ns.partition_point(|pause| pause.end <= start);
        self.pauses_ns[first..]
            .iter()
            .map(move |pause| pause.start.max(start)..pause.end.min(end))
            .take_while(|part| !part.is_empty())
    }

    pub fn paused_ns(&self, phase: &Phase) -> u64 {
        self.pauses_in(phase).map(|part| part.end.abs_diff(part.start)).sum()
    }
}
